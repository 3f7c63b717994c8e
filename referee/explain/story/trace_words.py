"""What a rule saw and changed, in a few words and without its bookkeeping."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from referee.engine.state import Setting, State
from referee.engine.trace import Change, ChangeKind, Firing
from referee.errors import Unreadable
from referee.explain.story.changes import is_bookkeeping
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning
from referee.language.model.ruleset import GIVEN, Role, Ruleset
from referee.language.model.tree import Tree, declarations_in
from referee.language.model.types import CELL, Type
from referee.language.model.values import Fact, Unknown, Unseen, Value, identical
from referee.logs.notation.write import Writer
from referee.text import shorten

_FACTS = 6
_FACT_LENGTH = 90
_NO_LOOKUPS = (Meaning.BUILT_IN, Meaning.PIECE, Meaning.LOCAL)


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
        self._loops: dict[str, set[int | None]] = {}
        # What the tree says of a value is the same each time that a rule sees it.
        self._calls: dict[int | None, _Applied | None] = {}
        self._left_out: dict[tuple[object, ...], bool] = {}

    @property
    def tree(self) -> Tree:
        return self.ruleset.tree

    def is_bookkeeping(self, change: Change) -> bool:
        return is_bookkeeping(self.ruleset, change)

    def expression(self, fact: Fact) -> ex.Expression | None:
        """What a rule worked out to get the fact, unless it is only a name that was given a value."""
        node = None if fact.node is None else self.tree.nodes[fact.node]
        return node if isinstance(node, ex.Expression) else None

    def is_lookup(self, fact: Fact) -> bool:
        """Whether it comes from a define, a table or a map, given some values."""
        call = self._call(fact)
        return call is not None and call.is_lookup

    def _call(self, fact: Fact) -> "_Applied | None":
        if fact.node not in self._calls:
            self._calls[fact.node] = _call_in(self.expression(fact))
        return self._calls[fact.node]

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
            elif not change.alternative:
                same = index
            groups.setdefault(same, []).append(change)
        return [self._together(group) for group in groups.values()]

    def _together(self, changes: list[Change]) -> str:
        if changes[0].what is not ChangeKind.ASK:
            return self.change(changes[0], ", ".join(map(self.key, changes)))
        moves = _(" or ").join(_("'{move}'").format(move=self._asked(change)) for change in changes)
        return _("{players} owes {moves}").format(
            players=self.setting.names[changes[0].seat or 0], moves=moves
        )

    def key(self, change: Change) -> str:
        if change.key is None:
            return ""
        fields = self.ruleset.fields_of(change.seat)
        return self.value(fields[change.name].type.key or CELL, change.key)

    def change(self, change: Change, keys: str | None = None) -> str:
        if change.what is ChangeKind.END:
            return _("the game ends")
        if change.what is ChangeKind.ASK:
            return self._together([change])
        if change.type is None:
            return _("{player} is out").format(player=self.setting.names[change.seat or 0])
        before, after = (self.value(change.type, value) for value in (change.before, change.after))
        if change.what is ChangeKind.PIECE:
            return f"{before} → {after}"
        what = self.whose(change.seat, change.name, self.key(change) if keys is None else keys)
        if change.what is ChangeKind.LIST and not change.after:
            return _("{items} out of {what}").format(items=before, what=what)
        if change.what is ChangeKind.LIST and not change.before:
            return _("{items} into {what}").format(items=after, what=what)
        return f"{what} {before} → {after}"

    def _asked(self, change: Change) -> str:
        kind, about, words = self.ruleset.moves[change.name], tuple(fact.value for fact in change.after), {}
        for slot in kind.slots:
            if slot.supply is GIVEN:
                with suppress(Unseen, Unreadable):
                    value = State(self.setting).run(slot.source, change.seat, about)
                    words[slot.name] = self.value(slot.type, value)
        return self.notation(kind, words)

    # ---- Values

    def saw(self, firing: Firing) -> list[str]:
        """The values that settled a rule. A lookup is shown with its arguments' values, in place of them."""
        if not (facts := [*self._given(firing), *firing.saw]):
            return []
        known = {fact.label: fact for fact in (*firing.about, *firing.saw)}
        calls = [call for fact in facts if (call := self._call(fact))]
        arguments = {node.text for call in calls if call.is_lookup for node in call.arguments}
        if firing.role is not Role.VALUE:
            # A list goes without saying beside its count or sum.
            alone = (call.arguments[0].text for call in calls if len(call.arguments) == 1)
            arguments |= {label for label in alone if label in known and known[label].type.is_list}
        texts = [
            f"{self._label(fact, known)} = {self.fact(fact)}"
            for fact in facts
            if not (fact.label in arguments or type(fact.value) is Unknown)
            and not self._is_left_out(fact, firing)
        ]
        return [shorten(text, _FACT_LENGTH) for text in dict.fromkeys(texts)][:_FACTS]

    def _is_left_out(self, fact: Fact, firing: Firing) -> bool:
        """The answer rests on the tree, and on no more of the firing than the key has."""
        is_result = bool(firing.gave and identical(fact.value, firing.gave.value))
        held = firing.fits and not firing.broke
        given = tuple([other.node for other in firing.about])
        key = firing.rule, firing.role, held, given, fact.node, is_result, is_blank(fact.value)
        if key not in self._left_out:
            self._left_out[key] = self._is_unsteady(fact, firing.rule) or self._goes_without_saying(
                fact, firing
            )
        return self._left_out[key]

    def _is_unsteady(self, fact: Fact, rule: str) -> bool:
        """Whether it is bookkeeping, or takes many values in a loop."""
        expression = self.expression(fact)
        used = declarations_in([expression]) if expression else {fact.node}
        lines = (self.tree.nodes[node] for node in used if node is not None)
        return bool(used & self._looping(rule)) or any(
            isinstance(line, ln.FieldLine) and line.noted for line in lines
        )

    def _looping(self, rule: str) -> set[int | None]:
        """The names of a rule's loops, and of the `let`s that follow from them."""
        if rule not in self._loops:
            found = self._loops[rule] = {line.over.id for line in self.tree.find(rule, ln.ForLine)}
            for line in self.tree.find(rule, ln.LetLine):
                if found & declarations_in([line]):
                    found.add(line.id)
        return self._loops[rule]

    def _given(self, firing: Firing) -> list[Fact]:
        """A trace doesn't repeat what a rule was given, though that may be all that its `when` looks at."""
        about = firing.about
        if firing.role is Role.VALUE:
            return [
                fact
                for index, fact in enumerate(about)
                if not fact.type.is_list
                or not any(
                    other.type == fact.type and identical(other.value, fact.value) for other in about[:index]
                )
            ]
        if firing.fits or firing.saw:
            return []
        used = declarations_in(self.tree.whens(firing.rule))
        return [fact for fact in about if fact.node in used]

    def _goes_without_saying(self, fact: Fact, firing: Firing) -> bool:
        tree, expression, lookup = self.tree, self.expression(fact), self.is_lookup(fact)
        given = {other.node: other.type for other in firing.about}
        calls = [node for node in (expression.walk() if expression else ()) if _arguments(node)]
        if firing.gave and calls and identical(fact.value, firing.gave.value):
            return True
        if firing.role is Role.VALUE:
            match _arguments(expression):
                case [ex.Name() as name]:
                    return not lookup and name.binding.node in given
            return False
        if any(search.over.id == fact.node for search in tree.find(firing.rule, ex.Every)):
            return True
        call = None if lookup else _call_in(expression)
        if (not firing.fits or firing.broke) and not call:
            return False
        logic = tree.logic(firing.rule)
        if any(line.id == fact.node for line in logic):
            # A `let` that only a requirement uses played no part in the effects.
            effects = (
                line
                for top in logic
                for line in top.lines()
                if not isinstance(line, ln.LetLine | ln.RequireLine)
            )
            return is_blank(fact.value) or (
                firing.role is Role.EFFECT and fact.node not in declarations_in(effects)
            )
        # A part of the piece that the rule acts on is there to see in the piece.
        owner = _first_owner(call.arguments[0] if call else expression)
        return owner in given and given[owner].name in self.ruleset.pieces

    def _label(self, fact: Fact, known: dict[str, Fact]) -> str:
        if (expression := self.expression(fact)) is None:
            return self.name(fact.label)
        if not ((call := self._call(fact)) and call.is_lookup):
            return expression.reworded(self.name)
        arguments = []
        for node in call.arguments:
            seen = known.get(node.text)
            short = seen and not (seen.type.is_list and type(seen.value) is list and len(seen.value) != 1)
            arguments.append(self.fact(seen) if seen and short else node.text)
        form = "{}({}){}" if isinstance(call.head, ex.Call) else "{}[{}]{}"
        return form.format(
            self.name(call.head.name), ", ".join(arguments), "".join(f".{p}" for p in call.parts)
        )


class _Applied(NamedTuple):
    """`head(arguments).part.part`, or the same with `[ ]`."""

    head: ex.Reference
    arguments: list[ex.Expression]
    parts: list[str]
    is_lookup: bool


def _call_in(node: ex.Expression | None) -> _Applied | None:
    parts: list[str] = []
    while isinstance(node, ex.Dot) and not node.arguments:
        parts.insert(0, node.name)
        node = node.owner
    match node:
        case ex.Call(_name, arguments):
            return _Applied(node, arguments, parts, node.binding.meaning not in _NO_LOOKUPS)
        case ex.Lookup(ex.Name() as holder, keys):
            return _Applied(holder, keys, parts, holder.binding.meaning not in _NO_LOOKUPS)
    return None


def _arguments(node: object) -> list[ex.Expression]:
    return node.arguments if isinstance(node, ex.Call | ex.Dot) else []


def _first_owner(node: ex.Expression | None) -> int | None:
    """What declares `name`, where the expression begins with `name.part`."""
    for dot in node.find(ex.Dot) if node else ():
        if node and isinstance(dot.owner, ex.Name) and dot.owner.span.start == node.span.start:
            return dot.owner.binding.node
    return None
