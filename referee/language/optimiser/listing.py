"""Turns a move's `require`s into a way to list it: each is tested as soon as its values are picked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.ruleset import CHOSEN, MoveKind
from referee.language.model.tree import Procedure
from referee.language.optimiser.reuse import NO_REUSE, Reuse
from referee.language.optimiser.uses import Uses, counted_in, local_of


class Test(NamedTuple):
    """A `let`, or one part of a requirement, to be run once the first so many values are `picked`."""

    rule: str
    line: ln.LetLine | ln.RequireLine
    value: ex.Expression
    picked: int


class MoveTests(NamedTuple):
    """A move that passes the `tests` is legal if they are `complete`, and must otherwise still be judged.

    `sizes` has, for a list among the values, the opening tests that look only at its length.
    """

    tests: Sequence[Test] = ()
    complete: bool = False
    sizes: Mapping[int, list[Test]] = {}
    reuse: Reuse = NO_REUSE


def listing(check: Procedure, kind: MoveKind, uses: Uses) -> MoveTests:
    """The tests keep their order, since one may be what makes the next safe to run."""
    assert check.move
    gaps, picked, tests = [gap.id for gap in check.move.slots], 0, list[Test]()
    for rule, line in _lines(check):
        if not isinstance(line, ln.LetLine | ln.RequireLine):
            return MoveTests(tests, False, _sizes(tests, gaps, kind, uses))
        for value in [line.value] if isinstance(line, ln.LetLine) else ex.conjuncts(line.condition):
            picked = max([picked, *(gaps.index(gap) + 1 for gap in uses.of(value).locals if gap in gaps)])
            tests.append(Test(rule, line, value, picked))
    return MoveTests(tests, True, _sizes(tests, gaps, kind, uses))


def _lines(check: Procedure) -> Iterator[tuple[str, ln.Line]]:
    """A rule that doesn't always apply stands for its lines."""
    yield from (("", line) for line in check.lines)
    for part, lines in check.clauses:
        for line in [part] if part.whens or part.changed_by else lines:
            yield str(part.name), line


def _sizes(tests: list[Test], gaps: list[int], kind: MoveKind, uses: Uses) -> dict[int, list[Test]]:
    found: dict[int, list[Test]] = {}
    for test in tests:
        use = uses.of(test.value)
        picks = [node for node in test.value.walk() if local_of(node) in gaps]
        counted = {counted_in(node) for node in test.value.walk()}
        if isinstance(test.line, ln.LetLine) or len(use.locals & {*gaps}) > 1 or not counted >= {*picks}:
            break
        for at, (gap, slot) in enumerate(zip(gaps, kind.slots, strict=True)):
            if gap in use.locals and slot.supply is CHOSEN and not slot.count:
                found.setdefault(at, []).append(test)
    return found
