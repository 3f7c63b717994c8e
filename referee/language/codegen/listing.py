"""Emits the functions that find a move's legal forms. Only the untraced program has them.

Each `require` is tested as soon as its values are picked, and tests of a list's length limit the lists that
are tried. Without that, many a move would have too many forms to be listed at all.
"""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

from referee.language.codegen.code import Body
from referee.language.codegen.loops import LoopEmitter
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Node
from referee.language.model.ruleset import LegalFormFinders, MoveKind, Supply
from referee.language.model.tree import Procedure, declarations_in


class Test(NamedTuple):
    """A `let`, or one conjunct of a `require`, that can run once the first `picked` slots are filled."""

    rule: str
    line: ln.LetLine | ln.RequireLine
    value: ex.Expression
    picked: int


class MoveTests(NamedTuple):
    """A move's early `tests`. Unless they are `complete`, a form must also pass the full `check`."""

    move: ln.MoveLine
    check: Procedure
    tests: list[Test]
    complete: bool


def split_into_tests(move: ln.MoveLine, check: Procedure) -> MoveTests:
    """Splits a move's check into early tests, up to its first `if`, loop or conditional rule.

    The tests keep their order, since one may be what makes the next safe to run.
    """
    picked, tests = 0, list[Test]()
    for part, lines in check.clauses:
        for line in lines:
            if part.whens or part.changed_by or not isinstance(line, ln.LetLine | ln.RequireLine):
                return MoveTests(move, check, tests, complete=False)
            for value in [line.value] if isinstance(line, ln.LetLine) else ex.conjuncts(line.condition):
                used = declarations_in([value])
                picked = max([picked, *(count for count, gap in enumerate(move.slots, 1) if gap.id in used)])
                tests.append(Test(str(part.name), line, value, picked))
    return MoveTests(move, check, tests, complete=True)


def _length_tests(split: MoveTests, kind: MoveKind) -> dict[int, list[Test]]:
    """Maps the index of each list slot to the leading tests that look only at the list's length."""
    by_slot: dict[int, list[Test]] = {}
    slots: dict[int | None, int] = {gap.id: at for at, gap in enumerate(split.move.slots)}
    for test in split.tests:
        uses = [node for node in test.value.walk() if ex.local_id(node) in slots]
        used = {slots[ex.local_id(node)] for node in uses}
        counted = {call.arguments[0] for call in test.value.find(ex.Call) if call.is_built_in("count")}
        if isinstance(test.line, ln.LetLine) or len(used) > 1 or not counted.issuperset(uses):
            break
        for at in used:
            if kind.slots[at].supply is Supply.CHOSEN and not kind.slots[at].count:
                by_slot.setdefault(at, []).append(test)
    return by_slot


class ListingEmitter(LoopEmitter):
    """Emits the LegalFormFinders of a move."""

    def emit_finders(self, kind: MoveKind, split: MoveTests) -> LegalFormFinders:
        can_nest = split.tests and kind.slots and not (kind.random_slots or kind.dependent)
        return LegalFormFinders(
            self._emit_first(split),
            self._emit_every(split) if can_nest else None,
            {at: self._emit_size(split, at, tests) for at, tests in _length_tests(split, kind).items()},
        )

    def unpack_about(self, move: ln.MoveLine) -> None:
        if move.parameters:
            self.body.emit(f"{_variables(move.parameters)} = about")

    def _begin_finder(self, split: MoveTests, suffix: str, parameter: str) -> Body:
        body = self.begin_function(f"{split.check.name}_{suffix}", ["about", parameter], split.move.place)
        self.unpack_about(split.move)
        return body

    def _emit_first(self, split: MoveTests) -> str:
        body = self._begin_finder(split, "first", "forms")
        repeated = [*split.move.slots, *(test.line for test in split.tests)]
        with self.caching(repeated), body.block("for values in forms:"):
            with body.block("try:"):
                body.emit(f"[{_variables(split.move.slots)}] = values")
                self._emit_tests(split, split.tests, "continue")
                self._emit_check(split)
            body.emit("except Unseen: pass")
            body.emit("return values")
        return body.name

    def _emit_every(self, split: MoveTests) -> str:
        body = self._begin_finder(split, "all", "choices")
        body.emit("found = []")
        self._emit_tests(split, [test for test in split.tests if not test.picked], "return found")
        with ExitStack() as loops:
            for picked, gap in enumerate(split.move.slots, 1):
                repeated = [test.line for test in split.tests if test.picked >= picked]
                loops.enter_context(self.caching([*split.move.slots[picked - 1 :], *repeated]))
                loops.enter_context(body.block(f"for v{gap.id} in choices[{picked - 1}]:"))
                self._emit_tests(split, [test for test in split.tests if test.picked == picked], "continue")
            body.emit(f"values = {_variables(split.move.slots)}")
            self._emit_check(split)
            body.emit("found.append(values)")
        body.emit("return found")
        return body.name

    def _emit_size(self, split: MoveTests, at: int, tests: list[Test]) -> str:
        body = self._begin_finder(split, f"size{at}", "value")
        body.emit(f"v{split.move.slots[at].id} = value")
        self._emit_tests(split, tests, "return False")
        body.emit("return True")
        return body.name

    def _emit_tests(self, split: MoveTests, tests: list[Test], on_failure: str) -> None:
        if split.check.charge:
            self.body.charge(split.check.charge)
        for test in tests:
            self.body.rule, self.body.place = test.rule, test.line.place
            if isinstance(test.line, ln.LetLine):
                self.emit_lines([test.line])
            else:
                self.body.emit(f"if not {self.value(test.value).text}: {on_failure}")

    def _emit_check(self, split: MoveTests) -> None:
        """Emits a call to the move's full check, if the early tests don't cover every requirement."""
        if not split.complete:
            self.body.rule, self.body.place = None, split.move.place
            if split.check.charge:
                self.body.emit(f"S.fuel += {split.check.charge}")
            self.body.emit(f"if {split.check.name}(S, me, about, values): continue")


def _variables(nodes: Iterable[Node]) -> str:
    return "".join(f"v{node.id}, " for node in nodes)
