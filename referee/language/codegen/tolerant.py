"""Emits the tolerant program, which plays on where a rule looks at a value that the log doesn't give.

An effect that looks at one is given up, and all that it may change is forgotten. A `require` that looks at
one passes unchecked. Reading a forgotten value counts as looking at it, so none is ever copied elsewhere.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from referee.errors import RulesetError
from referee.language.codegen.code import Code
from referee.language.codegen.emit import Emitter
from referee.language.codegen.statements import Target
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Program
from referee.language.model.terms import Role
from referee.language.model.tree import Procedure, declarations_in
from referee.language.model.types import Type
from referee.language.model.writes import WritesFinder
from referee.language.syntax.mistakes import MistakeFound

# The built-in names whose value depends on who is still in the game, or on who is to move.
_ABOUT_PLAYERS = ("players", "next", "previous", "neighbour", "yet-to-move", "owing")


def emit_tolerant(writes: WritesFinder, traced: bool) -> Program:
    try:
        return _TolerantEmitter(writes, traced).program(test_early=False)
    except MistakeFound as found:
        raise RulesetError([found.mistake]) from None


class _TolerantEmitter(Emitter):
    def __init__(self, writes: WritesFinder, traced: bool) -> None:
        super().__init__(writes.ruleset, writes.tree, traced)
        self.writes = writes

    @contextmanager
    def caching(self, nodes: Iterable[Node], min_uses: int = 1) -> Iterator[None]:
        # Any line may forget what a cached value rests on.
        yield

    # ---- Going on past a line or a rule

    @contextmanager
    def around_rule(self, procedure: Procedure, index: int) -> Iterator[None]:
        if not _plays_on(procedure):
            yield
            return
        with self.block("try:"):
            yield
        # If it isn't known whether this rule fits, then any of the later ones may be the first that does.
        clauses = procedure.clauses[index : None if procedure.first_fit else index + 1]
        with self.block("except Unseen as unseen:"):
            self._give_up(procedure, str(clauses[0].rule.name), [one for c in clauses for one in c.lines])
            self.emit("return" if procedure.first_fit else "pass")

    def emit_block(self, procedure: Procedure, lines: list[ln.Line]) -> None:
        if not _plays_on(procedure):
            self.emit_lines(lines)
            return
        starts = [at for at, line in enumerate(lines) if not isinstance(line, ln.OtherwiseLine)]
        for start, stop in zip(starts, [*starts[1:], None], strict=False):
            with self.block("try:"):
                self.emit_lines(group := lines[start:stop])
            with self.block("except Unseen as unseen:"):
                if isinstance(group[0], ln.LetLine):
                    self.emit(f"v{group[0].id} = forgotten(unseen.unknown)")
                else:
                    self._give_up(procedure, self.rule, group)

    def _give_up(self, procedure: Procedure, rule: str | None, lines: list[ln.Line]) -> None:
        if procedure.role is Role.CHECK:
            self.emit(f"S.remark('UNJUDGED', {rule!r})" if procedure.move else "pass")
            return
        writes = self.writes.of_lines(lines)
        # The lines may change a piece that isn't on the table, but that later lines still read.
        used = declarations_in(line for top in lines for line in top.lines()) - {line.id for line in lines}
        changed = {
            name for name, one in self.ruleset.pieces.items() if writes.parts & {f.name for f in one.fields}
        }
        pieces = "".join(
            f", ({self.constant(shape.type)}, v{node})"
            for _name, shape, node in procedure.about
            if node in used and shape.type.name in changed
        )
        self.emit(f"S.forget(unseen.unknown, me, {self.constant(writes)}{pieces})")

    def _for_line(self, line: ln.ForLine) -> None:
        if not any(isinstance(inner, ln.DrawLine) for inner in line.lines()):
            super()._for_line(line)
            return
        # One thing that can't be drawn mustn't hide the others.
        with self.loop(self.value(line.over.source), line.over), self.if_unseen("pass"):
            if line.over.condition:
                self.emit(f"if not {self.text(line.over.condition)}: continue")
            self.emit_lines(line.body)

    # ---- Reading

    def _name(self, node: ex.Name) -> str:
        meaning, text = node.binding.meaning, super()._name(node)
        if meaning is Meaning.LOCAL or (meaning is Meaning.GAME_STATE and not node.type.is_map):
            return f"recall({text})"
        return _of_players(node, text)

    def _call(self, node: ex.Call) -> str:
        return _of_players(node, super()._call(node))

    def _for_seat(self, node: ex.Reference, arguments: list[ex.Expression], seat: str) -> str:
        text = super()._for_seat(node, arguments, seat)
        is_field = node.binding.meaning is Meaning.PLAYER_STATE and not node.type.is_map
        return f"recall({text})" if is_field else _of_players(node, text)

    def _part(self, owner: Code, node: ex.Dot) -> str:
        text = super()._part(owner, node)
        is_part = node.binding.meaning is Meaning.PART and not node.type.is_map
        return f"recall({text})" if is_part and self.ruleset.is_changeable(owner.type) else text

    def _lookup(self, node: ex.Lookup) -> str:
        text = super()._lookup(node)
        return f"recall({text})" if node.holder.type.is_map else text

    def _assign(self, target: Target, new: str) -> None:
        super()._assign(target._replace(code=target.code._replace(text=_unread(target.code.text))), new)

    def value_to_store(self, node: ex.Expression, wanted: Type, old: str = "None") -> str:
        return super().value_to_store(node, wanted, _unread(old))

    # ---- Logic in which a known part may settle the whole

    def _and(self, node: ex.Operation) -> str:
        tests = ", ".join(self._test(part, "") for part in (node.left, node.right))
        return f"settle({isinstance(node, ex.Or)}, ({tests}), call)"

    _or = _and

    def _some(self, node: ex.Search) -> str:
        if not (condition := (walk := node.over).condition):
            return super()._some(node)
        items = self.in_variable(self.value(walk.source)).text
        self.charge(f"len({items}) * {walk.charge}")
        with self.tracing_values(False):
            test = self._test(condition, f"v{walk.id}")
        found = f"settle({not isinstance(node, ex.Every)}, {items}, {test})"
        return f"(not {found})" if isinstance(node, ex.NoneOf) else found

    _none_of = _every = _some

    def _test(self, condition: ex.Expression, parameter: str) -> str:
        """Emits a function that gives the condition's value, and returns its name."""
        with self.block(f"def {(name := self.new_variable())}({parameter}):"):
            self.emit(f"return {self.text(condition)}")
        return name


def _plays_on(procedure: Procedure) -> bool:
    is_check = procedure.role is Role.CHECK and (procedure.move or isinstance(procedure.node, ln.RulePart))
    return procedure.role is Role.EFFECT or bool(is_check)


def _of_players(node: ex.Reference, text: str) -> str:
    meaning = node.binding.meaning
    if meaning is Meaning.RANKING or (meaning is Meaning.BUILT_IN and node.name in _ABOUT_PLAYERS):
        return f"S.if_all_stayed({text})"
    return text


def _unread(text: str) -> str:
    """The Python for something to assign to, given that for reading it."""
    return found[1] if (found := re.fullmatch(r"recall\((.*)\)", text)) else text
