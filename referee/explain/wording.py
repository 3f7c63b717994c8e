"""What a rule saw and changed, in a few words and without its bookkeeping."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property

from referee.engine.state import Setting, State
from referee.engine.trace import Change, Firing
from referee.errors import Unreadable
from referee.i18n import _
from referee.model.ruleset import Ruleset
from referee.model.types import CELL, Type
from referee.model.values import Fact, Unknown, Unseen, Value, identical
from referee.notation.write import Writer
from referee.text import shorten

NAME = re.compile(r"[^\W\d][\w-]*")
_CALL = re.compile(r"([^\W\d][\w-]*)([(\[])(.*)([)\]](?:\.[\w.-]+)?)")
_FACTS = 6
_FACT_LENGTH = 90


def is_blank(value: Value) -> bool:
    return value is None or value is False or (type(value) is list and not value)


def leaves(ruleset: Ruleset, type_: Type, value: Value) -> Iterator[tuple[Type, Value]]:
    """The plain values inside a list or a piece, but for bookkeeping."""
    if type(value) is list and type_.is_list:
        for item in value:
            yield from leaves(ruleset, type_.inner, item)
    elif type(value) is list and (piece := ruleset.pieces.get(type_.name)):
        for field in piece.fields:
            if not field.noted:
                yield from leaves(ruleset, field.type, value[field.index])
    else:
        yield type_, value


def cells_in(ruleset: Ruleset, type_: Type | None, value: Value) -> set[str]:
    found = leaves(ruleset, type_, value) if type_ else ()
    return {item for inner, item in found if inner.name == CELL.name and type(item) is str}


class Wording(Writer):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        ruleset = self.ruleset
        fields = [*ruleset.game_fields.values(), *ruleset.player_fields.values()]
        self.noted_state = {field.name for field in fields if field.noted}
        self.noted_parts = {f.name for piece in ruleset.pieces.values() for f in piece.fields if f.noted}
        # What the ruleset names itself, and looks things up in.
        self.lookups = {entry.name for entry in ruleset.declarations if entry.what == "define"}
        self.lookups |= {*ruleset.tables, *(field.name for field in fields if field.type.is_map)}

    def whose(self, seat: int | None, name: str, key: str = "") -> str:
        what = f"{self.name(name)} {key}".strip()
        if seat is None:
            return what
        return _("{player}'s {name}").format(player=self.setting.names[seat], name=what)

    def is_bookkeeping(self, change: Change) -> bool:
        if change.what == "piece":
            fields = self.ruleset.pieces[change.name].fields
            return all(f.noted or identical(change.before[f.index], change.after[f.index]) for f in fields)
        return change.what in ("set", "list") and change.name in self.noted_state

    def is_lookup(self, label: str) -> bool:
        return (call := _CALL.fullmatch(label)) is not None and call[1] in self.lookups

    # ---- Changes

    def changes(self, changes: Iterable[Change]) -> list[str]:
        """Keys of one map that changed alike are named together, and so are the moves of one choice."""
        groups: dict[object, list[Change]] = {}
        same: object = None
        for index, change in enumerate(changes):
            if self.is_bookkeeping(change):
                continue
            if change.key is not None:
                same = repr((change[:3], change.before, change.after))
            elif not self._is_alternative(groups.get(same, []), change):
                same = index
            groups.setdefault(same, []).append(change)
        return [self._together(group) for group in groups.values()]

    def _is_alternative(self, earlier: list[Change], change: Change) -> bool:
        """A trace has a change for each move of an `ask`. Only the ruleset says which went together."""
        if not earlier or any(other[:2] != ("ask", change.seat) for other in (*earlier, change)):
            return False
        names = [other.name for other in (*earlier, change)]
        return len(set(names)) == len(names) and any(choice >= set(names) for choice in self._choices)

    @cached_property
    def _choices(self) -> list[set[str]]:
        blocks = [
            *(r.logic for r in self.ruleset.rules.values()),
            *(d.lines for d in self.ruleset.declarations),
        ]
        lines = (NAME.findall(line) for block in blocks for line in block)
        return [set(words) for words in lines if words[:1] == ["ask"] and "or" in words]

    def _together(self, changes: list[Change]) -> str:
        if changes[0].what != "ask":
            return self.change(changes[0], ", ".join(map(self.key, changes)))
        moves = _(" or ").join(_("'{move}'").format(move=self._asked(change)) for change in changes)
        return _("{players} owes {moves}").format(
            players=self.setting.names[changes[0].seat or 0], moves=moves
        )

    def key(self, change: Change) -> str:
        if change.key is None:
            return ""
        fields = self.ruleset.game_fields if change.seat is None else self.ruleset.player_fields
        return self.value(fields[change.name].type.key or CELL, change.key)

    def change(self, change: Change, keys: str | None = None) -> str:
        if change.what == "end":
            return _("the game ends")
        if change.what == "ask":
            return self._together([change])
        if change.type is None:
            return _("{player} is out").format(player=self.setting.names[change.seat or 0])
        before, after = (self.value(change.type, value) for value in (change.before, change.after))
        if change.what == "piece":
            return f"{before} → {after}"
        what = self.whose(change.seat, change.name, self.key(change) if keys is None else keys)
        if change.what == "list" and not change.after:
            return _("{items} out of {what}").format(items=before, what=what)
        if change.what == "list" and not change.before:
            return _("{items} into {what}").format(items=after, what=what)
        return f"{what} {before} → {after}"

    def _asked(self, change: Change) -> str:
        kind, about, words = self.ruleset.moves[change.name], tuple(fact.value for fact in change.after), {}
        for slot in kind.slots:
            if slot.role == "given":
                with suppress(Unseen, Unreadable):
                    value = State(self.setting).run(slot.source, change.seat, about)
                    words[slot.name] = self.value(slot.type, value)
        return self.notation(kind, words)

    # ---- Values

    def saw(self, firing: Firing) -> list[str]:
        """The values that settled a rule. A lookup is shown with its arguments' values, in place of them."""
        known = {fact.label: fact for fact in (*firing.about, *firing.saw)}
        facts = [*self._given(firing), *firing.saw]
        calls = [call for fact in facts if (call := _CALL.fullmatch(fact.label))]
        arguments = {text for call in calls if call[1] in self.lookups for text in _arguments(call[3])}
        if firing.role != "value":
            # A list goes without saying beside its count or sum.
            arguments |= {call[3] for call in calls if call[3] in known and known[call[3]].type.is_list}
        looping = self._looping(firing)
        texts = [
            f"{self._label(fact.label, known)} = {self.value(fact.type, fact.value)}"
            for fact in facts
            if not (fact.label in arguments or type(fact.value) is Unknown)
            and not looping.intersection(NAME.findall(fact.label))
            and not self._is_noted(NAME.findall(fact.label))
            and not self._goes_without_saying(fact, firing)
        ]
        return [shorten(text, _FACT_LENGTH) for text in dict.fromkeys(texts)][:_FACTS]

    def _looping(self, firing: Firing) -> set[str]:
        """Names that take many values in a rule's loops. The trace doesn't say which value went with what."""
        names: set[str] = set()
        for words in map(NAME.findall, self.ruleset.rules[firing.rule].logic):
            if words[:2] == ["for", "each"]:
                names.add(words[2])
            elif words[:1] == ["let"] and names.intersection(words[2:]):
                names.add(words[1])
        return names - {fact.label for fact in firing.about}

    def _given(self, firing: Firing) -> list[Fact]:
        """A trace doesn't repeat what a rule was given, though that may be all that its `when` looks at."""
        if firing.role == "value":
            return [
                fact
                for index, fact in enumerate(firing.about)
                if not fact.type.is_list or not any(identical(fact[1:], o[1:]) for o in firing.about[:index])
            ]
        if firing.fits or firing.saw:
            return []
        whens = [line for line in self.ruleset.rules[firing.rule].logic if line.startswith("when ")]
        return [fact for fact in firing.about if fact.label in NAME.findall(" ".join(whens))]

    def _goes_without_saying(self, fact: Fact, firing: Firing) -> bool:
        label, given = fact.label, {other.label: other.type for other in firing.about}
        if firing.gave and "(" in label and identical(fact.value, firing.gave.value):
            return True
        if firing.role == "value":
            return not self.is_lookup(label) and any(label.endswith(f"({name})") for name in given)
        logic = self.ruleset.rules[firing.rule].logic
        if any(f"every {label} in " in line for line in logic):
            return True
        call = None if self.is_lookup(label) else _CALL.fullmatch(label)
        if (not firing.fits or firing.broke) and not call:
            return False
        if any(line.startswith(f"let {label} ") for line in logic):
            # One that only a requirement uses played no part in the effects.
            effects = [line for line in logic if not line.lstrip().startswith(("let ", "require ", "else "))]
            unused = firing.role == "effect" and label not in NAME.findall(" ".join(effects))
            return unused or is_blank(fact.value)
        # A part of the piece that the rule acts on is there to see in the piece.
        whole, dot, _part = (call[3] if call else label).partition(".")
        return bool(dot) and whole in given and given[whole].name in self.ruleset.pieces

    def _is_noted(self, names: list[str]) -> bool:
        return bool(self.noted_state.intersection(names) or self.noted_parts.intersection(names[1:]))

    def _label(self, label: str, known: dict[str, Fact]) -> str:
        call = _CALL.fullmatch(label)
        if not call or call[1] not in self.lookups:
            return NAME.sub(lambda found: self.name(found[0]), label)
        arguments = []
        for text in _arguments(call[3]):
            fact = known.get(text)
            short = fact and not (fact.type.is_list and type(fact.value) is list and len(fact.value) != 1)
            arguments.append(self.value(fact.type, fact.value) if fact and short else text)
        return f"{self.name(call[1])}{call[2]}{', '.join(arguments)}{call[4]}"


def _arguments(text: str) -> list[str]:
    parts, depth = [""], 0
    for char in text:
        depth += (char in "([") - (char in ")]")
        if char == "," and not depth:
            parts.append("")
        else:
            parts[-1] += char
    return [part.strip() for part in parts]
