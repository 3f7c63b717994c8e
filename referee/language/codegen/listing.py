"""Emits the functions that find a move's legal forms. Only the untraced program has them.

Each `require` is tested as soon as its values are picked, and tests of a list's length limit the lists that
are tried. Without that, many a move would have too many forms to be listed at all.
"""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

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


def early_tests(move: ln.MoveLine, check: Procedure) -> tuple[list[Test], bool]:
    """Splits a move's check up to its first `if`, loop or conditional rule, and says if that is all of it.

    The tests keep their order, since one may be what makes the next safe to run.
    """
    picked, tests = 0, list[Test]()
    for part, lines in check.clauses:
        for line in lines:
            if part.whens or part.changed_by or not isinstance(line, ln.LetLine | ln.RequireLine):
                return tests, False
            for value in [line.value] if isinstance(line, ln.LetLine) else ex.conjuncts(line.condition):
                used = declarations_in([value])
                picked = max([picked, *(count for count, gap in enumerate(move.slots, 1) if gap.id in used)])
                tests.append(Test(str(part.name), line, value, picked))
    return tests, True


def _length_tests(move: ln.MoveLine, kind: MoveKind, tests: list[Test]) -> dict[int, list[Test]]:
    """Maps the index of each list slot to the leading tests that look only at the list's length."""
    by_slot: dict[int, list[Test]] = {}
    slots: dict[int | None, int] = {gap.id: at for at, gap in enumerate(move.slots)}
    for test in tests:
        uses = [node for node in test.value.walk() if ex.local_id(node) in slots]
        used = {slots[ex.local_id(node)] for node in uses}
        counted = {call.arguments[0] for call in test.value.find(ex.Call) if call.is_built_in("count")}
        if isinstance(test.line, ln.LetLine) or len(used) > 1 or not counted.issuperset(uses):
            break
        for at in used:
            if kind.slots[at].supply is Supply.CHOSEN and not kind.slots[at].count:
                by_slot.setdefault(at, []).append(test)
    return by_slot


def variables(nodes: Iterable[Node]) -> str:
    return "".join(f"v{node.id}, " for node in nodes)


class FinderEmitter:
    """Emits one move's LegalFormFinders. Without `test_early`, they run its whole check on each form."""

    def __init__(self, out: LoopEmitter, check: Procedure, test_early: bool) -> None:
        assert check.move
        self.out, self.check, self.move = out, check, check.move
        self.tests, self.complete = early_tests(check.move, check) if test_early else ([], False)

    def emit(self, kind: MoveKind) -> LegalFormFinders:
        can_nest = self.tests and kind.slots and not (kind.random_slots or kind.dependent)
        return LegalFormFinders(
            self._first(),
            self._every() if can_nest else None,
            {at: self._size(at, tests) for at, tests in _length_tests(self.move, kind, self.tests).items()},
        )

    @contextmanager
    def _function(self, suffix: str, parameter: str) -> Iterator[str]:
        with self.out.function(name := f"{self.check.name}_{suffix}", ["about", parameter], self.move.place):
            if self.move.parameters:
                self.out.emit(f"{variables(self.move.parameters)} = about")
            yield name

    def _first(self) -> str:
        out, repeated = self.out, [*self.move.slots, *(test.line for test in self.tests)]
        loop = out.block("for values in forms:")
        with self._function("first", "forms") as name, out.caching(repeated), loop:
            with out.if_unseen("pass"):
                out.emit(f"[{variables(self.move.slots)}] = values")
                self._run(self.tests, "continue")
                self._run_check()
            out.emit("return values")
        return name

    def _every(self) -> str:
        out, tests, slots = self.out, self.tests, self.move.slots
        with self._function("all", "choices") as name:
            out.emit("found = []")
            self._run([test for test in tests if not test.picked], "return found")
            with ExitStack() as loops:
                for at, gap in enumerate(slots):
                    repeated = [*slots[at:], *(test.line for test in tests if test.picked > at)]
                    loops.enter_context(out.caching(repeated))
                    loops.enter_context(out.block(f"for v{gap.id} in choices[{at}]:"))
                    self._run([test for test in tests if test.picked == at + 1], "continue")
                out.emit(f"values = {variables(slots)}")
                self._run_check()
                out.emit("found.append(values)")
            out.emit("return found")
        return name

    def _size(self, at: int, tests: list[Test]) -> str:
        with self._function(f"size{at}", f"v{self.move.slots[at].id}") as name:
            self._run(tests, "return False")
            self.out.emit("return True")
        return name

    def _run(self, tests: list[Test], on_failure: str) -> None:
        self.out.charge(self.check.charge)
        for test in tests:
            self.out.rule, self.out.place = test.rule, test.line.place
            if isinstance(test.line, ln.LetLine):
                self.out.emit_lines([test.line])
            else:
                self.out.emit(f"if not {self.out.text(test.value)}: {on_failure}")

    def _run_check(self) -> None:
        """Emits a call to the move's whole check, if the early tests don't cover every requirement."""
        if not self.complete:
            self.out.rule, self.out.place = None, self.move.place
            if self.check.charge:
                self.out.emit(f"S.fuel += {self.check.charge}")
            self.out.emit(f"if {self.check.name}(S, me, about, values): continue")
