"""When a rule needs an unknown value, plays the rest of the log with each value that it could have."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from referee import limits
from referee.engine import hidden, scoring
from referee.engine.hidden import TableMerger, TablesDiffer
from referee.engine.lots import NoDeal
from referee.engine.state import State
from referee.language.model.values import Unknown, Value, is_known, snapshot
from referee.logs.entries import Entry
from referee.replay.plain import PlainReplay, Run, StopAt, progress
from referee.replay.problems import BrokenRule, Mismatch, Problem, SupposedValue, Verdict

R = TypeVar("R", bound=PlainReplay)


class Supposition(NamedTuple):
    """A value for an unknown, from the entry with this index on.

    `place` is the unknown's index in `hidden.unknowns_on`, or None if it hasn't been created yet.
    """

    entry: int
    place: int | None
    supposed: SupposedValue


class Agreement(NamedTuple):
    """The outcome that all cases share, with one case's suppositions as an `example`.

    Unless it is the `only` case, legal cases share a merged `table` and `warnings`, as (line, rule).
    """

    example: Sequence[Supposition]
    only: bool
    table: State | None = None
    warnings: Collection[tuple[int | None, str | None]] = ()
    problem: Problem | None = None


class Disagreement(NamedTuple):
    """The replays of all the cases that are legal, and the rules that the other cases break."""

    legal: Sequence[PlainReplay]
    broken: Collection[str | None]


def with_each_value(
    start: R, unknown: Unknown, values: Iterable[Value], place: int | None = None, unshown: bool = False
) -> Iterator[tuple[Value, R]]:
    """Each value that some deal allows, with a checkpoint that supposes it. `place` is as in Supposition."""
    for value in values:
        try:
            suppose(fork := start.checkpoint(), place, SupposedValue(unknown, value, unshown))
        except NoDeal:
            continue
        yield value, fork


def suppose(replay: PlainReplay, place: int | None, supposed: SupposedValue) -> None:
    """Gives an unknown a value. Raises NoDeal if it can't have that one."""
    unknown, value, unshown = supposed
    replay.placer.fills_reveals |= unshown
    if place is None:
        assert unknown.origin
        replay.stepper.assumed[unknown.origin.serial] = snapshot(value)
    else:
        hidden.writable_lots(state := replay.state).learn(hidden.unknowns_on(state)[place], value)
        hidden.apply_learnt(state)


class _Case(NamedTuple):
    """One run of the rest of the log under some suppositions, from checkpoint `start` at index `entry`."""

    suppositions: tuple[Supposition, ...]
    start: PlainReplay
    entry: int
    replay: PlainReplay
    problem: Problem | None

    @property
    def is_exact(self) -> bool:
        """Whether each supposed value is a whole one."""
        return all(is_known(one.supposed.value) for one in self.suppositions)

    @property
    def is_unshown(self) -> bool:
        """Whether the log has gone past the reveal of a supposed value."""
        return any(one.supposed.unshown for one in self.suppositions)


class _GiveUp(Exception):
    """The values can't be listed, or not all tried within the budget."""


class Search:
    """Plays every case of some entries, within one budget however often it is asked."""

    def __init__(self, stop_at: StopAt) -> None:
        self.stop_at = stop_at
        self.entries: Sequence[Entry] = ()
        self.merger = TableMerger()
        self.steps_left = limits.TRYING_STEPS
        # How much of the present question has been tried, and the steps that it has taken.
        self._share_done, self._spent = 0.0, 0
        # While one unknown has failed under every value so far, there is more time to prove the foul.
        self.spare_steps = limits.PROVING_STEPS - limits.TRYING_STEPS

    def try_values(
        self, start: PlainReplay, entries: Sequence[Entry], must_agree: bool
    ) -> Agreement | Disagreement | None:
        """Tries every value of the unknowns. Gives None if there are too many.

        If they `must_agree` to be of use, it also gives None as soon as it is clear that they won't.
        """
        self.entries, self.merger = entries, TableMerger()
        self._share_done, self._spent = 0.0, 0
        try:
            return self._compare_cases(start, must_agree)
        except _GiveUp:
            return None

    def _compare_cases(self, start: PlainReplay, must_agree: bool) -> Agreement | Disagreement | None:
        legal, fouls, disproved = list[_Case](), list[_Case](), list[_Case]()
        for case in self._cases(start, 0, ()):
            if case.problem is None:
                self.spare_steps = 0
                # A value that is tried in parts, or never shown, may prove a foul but nothing else.
                if not case.is_exact or (must_agree and case.is_unshown):
                    return None
                legal.append(case)
                if case.replay.stepper.unwritten or case.is_unshown:
                    # The log can't be legal, so all that is left to gain is more of the last table.
                    self.steps_left = min(self.steps_left, limits.TRYING_STEPS // 4)
            elif case.problem.verdict in (Verdict.ILLEGAL, Verdict.MISMATCH):
                (disproved if _shows_otherwise(case.problem) else fouls).append(case)
            else:
                return None
        if legal:
            problems = (case.problem for case in fouls if not self._is_disproved_later(case))
            broken = {problem.rule for problem in problems if problem}
            if not (broken or any(case.is_unshown for case in legal)):
                with suppress(TablesDiffer):
                    return self._agreement(*legal)
            return Disagreement([case.replay for case in legal], broken)
        if disproved:
            fouls = [case for case in fouls if not self._is_disproved_later(case)] or fouls + disproved
        # A log is wrong at the first line by which every case has failed.
        last = max(fouls, key=lambda case: progress(case.problem), default=None)
        return last and Agreement(last.suppositions, len(fouls) == 1 and last.is_exact, problem=last.problem)

    def _agreement(self, first: _Case, *others: _Case) -> Agreement:
        """What the legal cases share. Raises TablesDiffer if they differ too much."""
        table, warnings = None, {warning[:2] for warning in first.replay.stepper.warnings}
        for case in others:
            one, other = first.replay.state, case.replay.state
            if one.ended is not None and other.ended is not None:
                if (result := scoring.sure_result(one)) is None or result != scoring.sure_result(other):
                    raise TablesDiffer
            elif len(first.replay.unchecked) != len(case.replay.unchecked):
                raise TablesDiffer
            table = self.merger.merge(table or one, other)
            warnings &= {warning[:2] for warning in case.replay.stepper.warnings}
        return Agreement(first.suppositions, table is None, table, warnings)

    def _cases(
        self, start: PlainReplay, at: int, so_far: tuple[Supposition, ...], ways: int = 1
    ) -> Iterator[_Case]:
        """Yields every case from entry `at` on. `ways` estimates how many branches are like this one."""
        if len(so_far) > limits.NESTING or self._is_too_much(ways * hidden.STEPS_PER_CASE):
            raise _GiveUp
        if len(so_far) > 1:
            self.spare_steps = 0
        run, cost = self._run(trial := start.checkpoint(), at)
        if run.needs is None:
            # Give up early if the other branches, at this one's cost, would far exceed the budget.
            self._share_done += 1 / ways
            if self._is_too_much(ways * cost) or self._is_too_slow():
                raise _GiveUp
            yield _Case(so_far, start, at, trial, run.problem)
        # A blurred value is tried by way of those that it came from, so don't play on past them.
        elif run.entries_played and not trial.state.lots.is_blurred(run.needs):
            (start := start.checkpoint()).run_plain(self.entries[at:], count=run.entries_played)
            yield from self._cases(start, at + run.entries_played, so_far, ways)
        else:
            unknown, place = _unknown_to_try(start, run.needs)
            if place is None and any(one.supposed.unknown.origin == unknown.origin for one in so_far):
                # A part of a value can't be supposed before the value is on the table.
                raise _GiveUp
            if (values := hidden.possible_values(start.state, unknown)) is None:
                values = [_in_parts(start.state, unknown)]
            self.merger.add_tried(start.state, unknown, values)
            for value, fork in with_each_value(start, unknown, values, place, run.skips_a_reveal):
                supposition = Supposition(at, place, SupposedValue(unknown, value, run.skips_a_reveal))
                yield from self._cases(fork, at, (*so_far, supposition), ways * len(values))

    def _is_too_much(self, steps: int) -> bool:
        return steps > 3 * (limits.TRYING_STEPS + self.spare_steps)

    def _is_too_slow(self) -> bool:
        """Whether enough has been tried to see that the rest, at this pace, won't fit in the budget."""
        budget = self._spent + self.steps_left + self.spare_steps
        return self._spent > limits.TRYING_STEPS // 10 and self._spent > 1.5 * budget * self._share_done

    def _run(self, trial: PlainReplay, at: int) -> tuple[Run, int]:
        """Plays from an entry to the end, and gives the steps that it cost too."""
        before = trial.stepper.steps_spent
        run = trial.run_plain(self.entries[at:], self.stop_at)
        self.steps_left -= (cost := trial.stepper.steps_spent - before + hidden.STEPS_PER_CASE)
        self._spent += cost
        if self.steps_left + self.spare_steps < 0:
            raise _GiveUp
        return run, cost

    def _is_disproved_later(self, case: _Case) -> bool:
        """Whether a line after the foul shows that the supposed value was wrong."""
        (trial := case.start.checkpoint()).stepper.forgives_fouls = True
        return _shows_otherwise(self._run(trial, case.entry)[0].problem)


def _shows_otherwise(problem: Problem | None) -> bool:
    """Whether the problem only disproves the supposed value, and so isn't a player's foul."""
    return isinstance(problem, Mismatch) or (isinstance(problem, BrokenRule) and problem.wasnt_there)


def _in_parts(state: State, unknown: Unknown) -> Value:
    """A piece with an unknown for each part, so that only the parts which a rule reads need be tried."""
    piece = state.ruleset.pieces.get(unknown.type.name)
    if not piece or piece.changeable or unknown.forgotten or unknown.type.is_list:
        raise _GiveUp
    return [Unknown(part.type, unknown.origin) for part in piece.fields]


def _unknown_to_try(start: PlainReplay, needed: Unknown) -> tuple[Unknown, int | None]:
    """Picks the unknown to try (`needed` or one it came from), with its index if it is on the table."""
    places = {id(unknown): place for place, unknown in enumerate(hidden.unknowns_on(start.state))}
    found, seen = [needed], set[int]()
    for unknown in found:
        follows = len(unknown.made_from) == 1 and id(unknown.made_from[0]) in places
        if id(unknown) in places and not (follows or start.state.lots.is_blurred(unknown)):
            return unknown, places[id(unknown)]
        if not unknown.made_from and unknown.origin and unknown.origin.serial > start.stepper.unknowns_made:
            return unknown, None
        found += [source for source in unknown.made_from if id(source) not in seen]
        seen.update(map(id, unknown.made_from))
    raise _GiveUp
