"""Where a rule has to look at an unknown value, the rest of the log is played with all that it could be."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from referee import limits
from referee.engine import scoring
from referee.engine.hidden import tracking
from referee.engine.hidden.blur import Blur, TablesDiffer
from referee.engine.hidden.lots import NoDeal
from referee.engine.state import State
from referee.language.model.values import Unknown, snapshot
from referee.logs.entries import Entry
from referee.replay.problems import BrokenRule, Mismatch, Problem, Supposed, Verdict

if TYPE_CHECKING:
    from referee.replay.driver import Ending, Replay


class Supposition(NamedTuple):
    """A value for an unknown, from the entry with this index on.

    The unknown has that `place` among those on the table. With none, it comes in with the entry.
    """

    entry: int
    place: int | None
    supposed: Supposed


class Possibility(NamedTuple):
    """The rest of the log, played under these suppositions from a `start` before an `entry`."""

    suppositions: tuple[Supposition, ...]
    start: "Replay"
    entry: int
    replay: "Replay"
    problem: Problem | None


class Agreement(NamedTuple):
    """What every case comes to: one as an example, and for several legal ones, what their tables share,
    with the lines and rules of the warnings that all of them have.
    """

    example: Possibility
    alone: bool
    table: State | None = None
    warnings: Collection[tuple[int | None, str | None]] = ()


class _CantTell(Exception):
    pass


def suppose(replay: "Replay", supposition: Supposition) -> None:
    """Raises NoDeal if it can't be so."""
    unknown, value = supposition.supposed
    if supposition.place is None:
        assert unknown.origin
        replay.stepper.assume = {**replay.stepper.assume, unknown.origin.serial: snapshot(value)}
    else:
        tracking.to_change(state := replay.state).learn(tracking.unknowns_on(state)[supposition.place], value)
        tracking.settle(state)


class Supposer:
    """`entries` are played from a replay that stands before the first, and then the `ending`."""

    def __init__(self, entries: Sequence[Entry], ending: "Ending") -> None:
        self.entries = entries
        self.ending = ending
        self.blur = Blur()
        self._steps_left = limits.TRYING_STEPS

    def agreement(self, start: "Replay") -> Agreement | None:
        """None unless the log is a foul in every case that can be so, or legal with one result in all."""
        legal: Possibility | None = None
        fouls: list[Possibility] = []
        disproved: list[Possibility] = []
        table, warnings = None, set[tuple[int | None, str | None]]()
        with suppress(_CantTell, TablesDiffer):
            for case in self._cases(start, 0, ()):
                if case.problem is None:
                    own = {warning[:2] for warning in case.replay.stepper.warnings}
                    table, warnings = (
                        (self._shared(table, legal, case), warnings & own) if legal else (None, own)
                    )
                    legal = legal or case
                elif case.problem.verdict in (Verdict.ILLEGAL, Verdict.MISMATCH):
                    (disproved if self._shows_otherwise(case.problem) else fouls).append(case)
                else:
                    return None
                while legal and fouls:
                    if not self._is_disproved_later(fouls.pop()):
                        return None
            if legal:
                return Agreement(legal, table is None, table, warnings)
            if disproved:
                fouls = [case for case in fouls if not self._is_disproved_later(case)] or fouls + disproved
            return Agreement(max(fouls, key=_order), len(fouls) == 1) if fouls else None
        return None

    def _is_disproved_later(self, case: Possibility) -> bool:
        """Whether a line after the foul shows that the value was another."""
        (trial := case.start.checkpoint()).stepper.forgiving = True
        problem = self._run(trial, case.entry)
        return problem is not None and self._shows_otherwise(problem)

    def _run(self, trial: "Replay", at: int) -> Problem | None:
        spent = trial.stepper.spent
        problem = trial.run(self.entries[at:], self.ending)
        self._steps_left -= trial.stepper.spent - spent + tracking.STEPS_A_CASE
        if self._steps_left < 0:
            raise _CantTell
        return problem

    def _shows_otherwise(self, problem: Problem) -> bool:
        """Whether a later line shows that the value wasn't this one, and so is no foul."""
        if isinstance(problem, Mismatch):
            return any(self.blur.is_tried(one.type, one.replayed) for one in problem.differences)
        return isinstance(problem, BrokenRule) and problem.wasnt_there

    def _shared(self, table: State | None, first: Possibility, case: Possibility) -> State:
        one, other = first.replay.state, case.replay.state
        if one.ended is not None and other.ended is not None:
            if (result := scoring.sure_result(one)) is None or result != scoring.sure_result(other):
                raise TablesDiffer
        elif len(first.replay.unchecked) != len(case.replay.unchecked):
            raise TablesDiffer
        return self.blur.shared(table or one, other)

    def _cases(
        self, start: "Replay", at: int, so_far: tuple[Supposition, ...], ways: int = 1
    ) -> Iterator[Possibility]:
        if len(so_far) > limits.NESTING:
            raise _CantTell
        problem = self._run(trial := start.checkpoint(), at)
        if trial.looked_at is None:
            # Where the others are like this one, they would be far too many.
            if (
                ways * (trial.stepper.spent - start.stepper.spent + tracking.STEPS_A_CASE)
                > 3 * limits.TRYING_STEPS
            ):
                raise _CantTell
            yield Possibility(so_far, start, at, trial, problem)
            return
        unknown, played = trial.looked_at
        if played:
            (start := start.checkpoint()).run_only(self.entries[at:], played)
            yield from self._cases(start, at + played, so_far, ways)
            return
        unknown, place = _to_try(start, unknown)
        if (values := tracking.could_be(start.state, unknown)) is None:
            raise _CantTell
        self.blur.note(start.state, unknown, values)
        for value in values:
            supposition, fork = Supposition(at, place, Supposed(unknown, value)), start.checkpoint()
            try:
                suppose(fork, supposition)
            except NoDeal:
                continue
            yield from self._cases(fork, at, (*so_far, supposition), ways * len(values))


def _order(case: Possibility) -> tuple[int, int]:
    """A log is wrong at the first line by which every case has failed."""
    assert case.problem
    return case.problem.line or 0, case.problem.move.column if case.problem.move else 0


def _to_try(start: "Replay", looked_at: Unknown) -> tuple[Unknown, int | None]:
    """The unknown or one that it was made from, with its place on the table if it is there yet."""
    places = {id(unknown): place for place, unknown in enumerate(tracking.unknowns_on(start.state))}
    found, seen = [looked_at], set[int]()
    for unknown in found:
        follows = len(unknown.made_from) == 1 and id(unknown.made_from[0]) in places
        if id(unknown) in places and not follows:
            return unknown, places[id(unknown)]
        if not unknown.made_from and unknown.origin and unknown.origin.serial > start.stepper.unknowns:
            return unknown, None
        found += [source for source in unknown.made_from if id(source) not in seen]
        seen.update(map(id, unknown.made_from))
    raise _CantTell
