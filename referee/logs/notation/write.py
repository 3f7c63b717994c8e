"""Values, moves and a ruleset's own texts, in words."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import permutations

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting, Values
from referee.errors import Unreadable
from referee.i18n import ENGLISH, _, join_parts, language
from referee.language.model.ruleset import RANDOM, MoveKind, Piece, Ruleset
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.types import FLAG, PLAYER, TEXT, Type
from referee.language.model.values import Fact, Message, Unknown, Unseen, Value, identical, is_known
from referee.logs.notation.match import Match
from referee.logs.notation.vocabulary import Vocabulary, quoted, translate
from referee.text import plain

_PLURAL = re.compile(r"(?<=\w)\((e?s)\)")
_OPTIONAL = re.compile(r"\[([^][]*)\]")


def title(ruleset: Ruleset) -> str:
    return " + ".join(translate(ruleset, part, "title") for part in ruleset.title.split(" + "))


@lru_cache(maxsize=16)
def _written_pieces(machine: Machine, names: tuple[str, ...], tag: str) -> dict[tuple[str, bool, str], str]:
    """Finding a piece's shortest form is slow, and the same pieces come up in game after game."""
    return {}


@lru_cache(maxsize=16)
def _where_names_nest(machine: Machine, names: tuple[str, ...]) -> Vocabulary | None:
    """None unless one player's name begins with another's."""
    nest = any(one.startswith(other) for one, other in permutations(map(plain, names), 2))
    return Vocabulary(machine, names) if nest else None


@lru_cache(maxsize=4096)
def _filled(template: str, tag: str, *pairs: tuple[str, str]) -> str:
    parts, values = PLACEHOLDER.split(template), dict(pairs)
    for at in range(1, len(parts), 2):
        parts[at] = values[parts[at]]
        if "(" in parts[at + 1]:
            parts[at + 1] = _PLURAL.sub("" if parts[at] == "1" else r"\1", parts[at + 1])
    return join_parts(parts, tag)


class Writer:
    """Writes in the reader's language, unless given another. Positions and JSON values are always English."""

    def __init__(self, setting: Setting, tag: str | None = None) -> None:
        self.setting = setting
        self.ruleset = setting.ruleset
        self.tag = tag or language()
        self._pieces = _written_pieces(setting.machine, tuple(setting.names), self.tag)

    def text(self, text: str, context: str = "") -> str:
        return translate(self.ruleset, text, context, self.tag)

    def name(self, name: str) -> str:
        """A key, phase or other name of the ruleset's."""
        return self.text(name, "name")

    def word_for(self, name: str) -> str:
        """A name of the ruleset's, such as `draws-due` or `TrapKind`, as words."""
        word = self.name(name)
        return word if word != name else re.sub("[-_]|(?<=[a-z])(?=[A-Z])", " ", name).lower()

    def whose(self, seat: int | None, name: str, key: str = "") -> str:
        what = f"{self.name(name)} {key}".strip()
        if seat is None:
            return what
        return _("{player}'s {name}").format(player=self.setting.names[seat], name=what)

    def map_key(self, seat: int | None, name: str, key: Value) -> str:
        """One key of a map, if there is one."""
        type_ = None if key is None else self.ruleset.fields_of(seat)[name].type.key
        return self.value(type_, key) if type_ else ""

    def sentence(self, rule: str) -> str:
        return self.text(self.ruleset.rules[rule].sentence)

    def message(self, message: Message) -> str:
        template = self.text(message.template)
        if template == message.template and self.tag != ENGLISH:
            template = _(template)
        return self.filled(template, {fact.label: self.fact(fact) for fact in message.facts})

    def filled(self, template: str, values: dict[str, str]) -> str:
        """A word that ends in "(s)" agrees with the value before it."""
        return _filled(template, self.tag, *values.items())

    def fact(self, fact: Fact) -> str:
        return self.in_brief(fact, self.value)

    def in_brief(self, fact: Fact, word: Callable[[Type, Value], str]) -> str:
        if type(fact.value) is list and len(fact.value) > limits.LIST_TOLD and fact.type.is_list:
            return _("{items}, and more").format(items=self.value(fact.type, fact.value[: limits.LIST_TOLD]))
        return word(fact.type, fact.value)

    def value(self, type_: Type, value: Value, *, notes: bool = False) -> str:
        """For a sentence. `notes` adds a piece's bookkeeping."""
        english = self.tag == ENGLISH
        if type(value) is Unknown:
            return "?"
        if value is None:
            return "none" if english else _("none")
        if type_.key:
            pairs = ((self.value(type_.key, key), item) for key, item in value.items() if item is not None)
            return ", ".join(f"{key} {self.value(type_.inner, item)}" for key, item in pairs)
        if type_.is_list:
            items = [self.value(type_.inner, item, notes=notes) for item in value]
            return (", ".join(items) or "nothing") if english else _(", ").join(items) or _("nothing")
        if type_.name == FLAG.name:
            return ("yes" if value else "no") if english else _("yes") if value else _("no")
        if type_.name == PLAYER.name:
            return self.setting.names[value]
        if kind := self.ruleset.kinds.get(type_.name):
            word = self.text(value, "word")
            return word if word != value and not kind.written.get(value) else kind.written.get(value, word)
        if piece := self.ruleset.pieces.get(type_.name):
            key = (piece.name, notes, repr(value))
            if key not in self._pieces:
                self._pieces[key] = self._piece(piece, value, notes)
            return self._pieces[key]
        return self.text(value) if type_.name == TEXT.name else str(value)

    def _piece(self, piece: Piece, value: list[Value], notes: bool) -> str:
        """The form that leaves least to add, then the shortest. What it leaves out follows as words."""
        parts = {field.name: self._token(field.type, value[field.index]) for field in piece.fields}
        unusual = [
            f for f in piece.fields if (notes or not f.noted) and not self._is_default(piece, value, f.index)
        ]
        written = []
        for form in piece.forms:
            named = PLACEHOLDER.findall(form)
            words = [
                self.text(f.name, "word") if value[f.index] is True else f"{f.name}={parts[f.name]}"
                for f in unusual
                if f.name not in named
            ]
            text = " ".join([PLACEHOLDER.sub(lambda found: parts[found[1]], form), *words])
            gaps = sum(value[f.index] is None for f in piece.fields if f.name in named)
            written.append((gaps, len(words), len(text), text))
        return min(written)[-1]

    def _is_default(self, piece: Piece, value: list[Value], index: int) -> bool:
        field = piece.fields[index]
        try:
            return bool(field.initial) and identical(
                self.setting.machine.default(piece, value, field), value[index]
            )
        except Unseen:
            return False

    def _token(self, type_: Type, value: Value) -> str:
        """For a move or a piece, where a list has only spaces between its items."""
        if type_.is_list and type(value) is list:
            return " ".join(self.value(type_.inner, item) for item in value)
        return self.value(type_, value)

    def move(self, kind: MoveKind, values: Values) -> str:
        """Names are in quotes only where it could be read in two ways without them."""
        text = self._move(kind, values)
        if vocabulary := _where_names_nest(self.setting.machine, tuple(self.setting.names)):
            with suppress(Unreadable):
                if sum(one is kind for one, _values in Match(vocabulary, text).moves()) > 1:
                    return self._move(kind, values, quote=True)
        return text

    def _move(self, kind: MoveKind, values: Values, quote: bool = False) -> str:
        words = {}
        for slot, value in zip(kind.slots, values, strict=True):
            if slot.optional and (
                value is None or value is False or (type(value) is Unknown and slot.supply is RANDOM)
            ):
                words[slot.name] = ""
            elif slot.optional and value is True:
                words[slot.name] = self.text(slot.name, "word")
            elif quote and slot.type.core.name == PLAYER.name and value is not None and is_known(value):
                seats = value if slot.type.is_list else [value]
                words[slot.name] = " ".join(quoted(self.setting.names[seat]) for seat in seats)
            else:
                words[slot.name] = self._token(slot.type, value)
        return self.notation(kind, words)

    def notation(self, kind: MoveKind, words: dict[str, str] | None = None) -> str:
        """A move's pattern, such as `lures <card> to <target>`, with `words` for the settled slots."""
        words = words or {}

        def optional(found: re.Match[str]) -> str:
            names = PLACEHOLDER.findall(found[1])
            return (
                found[0]
                if any(name not in words for name in names)
                else found[1]
                if any(map(words.get, names))
                else ""
            )

        def slot_text(found: re.Match[str]) -> str:
            if found[1] in words:
                return words[found[1]]
            slot = next(slot for slot in kind.slots if slot.name == found[1])
            return (
                self.text(slot.name, "word")
                if slot.optional and slot.type == FLAG
                else f"<{self.name(slot.name).rpartition('.')[2]}>"
            )

        return " ".join(
            PLACEHOLDER.sub(slot_text, _OPTIONAL.sub(optional, self.text(kind.notation, "move"))).split()
        )
