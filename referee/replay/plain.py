"""Plays a log's entries in order, and finds where in play each `expect` and `fix` belongs.

Before each, the round is played on as far as possible without passing a move that later lines give.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from enum import Enum, auto
from functools import partial
from itertools import islice, tee
from math import inf
from typing import NamedTuple, Self

from referee.engine import flow, gaps
from referee.engine.state import Setting, State
from referee.i18n import N_
from referee.language.model.terms import OVER
from referee.language.model.values import Message, Unknown, Unseen
from referee.logs.entries import Entry, Expect, Fix, Round, UnreadableEntry, WrittenMove, WrittenNote
from referee.logs.position import Position
from referee.logs.resolve import ResolvedLog, Silence
from referee.replay import problems
from referee.replay.events import EntryReached, Event, Expected, Noted, Notice, Started
from referee.replay.expect_and_fix import apply_fix, at_round_start, compare, is_wrong, starting_table
from referee.replay.gaps import GapPlacer
from referee.replay.placing import Placer, RunOnLimit
from referee.replay.problems import Difference, Problem, ProblemFound
from referee.replay.search import Waiting, first_phase_for
from referee.replay.stepper import Observer, Recording, Stepper

# How many entries an `expect` or `fix` looks ahead: more than any round has.
_LINES_AHEAD = 200


class StopAt(Enum):
    """Where a run stops, if nothing stops it sooner."""

    # Just after the last entry, since more may follow.
    LAST_ENTRY = auto()
    # At the next decision. Only implied moves are filled in, and only to unblock waiting moves.
    NEXT_DECISION = auto()
    # As far as the round in progress goes without another line.
    END_OF_ROUND = auto()


class Run(NamedTuple):
    """How a plain run went. It is `complete` unless a problem or its observer stopped it."""

    problem: Problem | None
    complete: bool
    entries_played: int
    # The unknown value that a rule had to look at next, or whose reveal the log went past.
    needs: Unknown | None

    @property
    def skips_a_reveal(self) -> bool:
        return isinstance(self.problem, problems.ValuesMissing) and not self.problem.looked


class _Interrupted(Exception):
    """The observer has asked to stop."""


class PlainReplay:
    """A replay that stops where a rule looks at an unknown value. It has `begun` once its table is set."""

    def __init__(
        self,
        setting: Setting,
        position: Position | None = None,
        recording: Recording = Recording.FAST,
        silence: Silence | None = None,
    ) -> None:
        """It goes past gaps only if it is told which players are silent."""
        self.setting = setting
        self.stepper = Stepper(setting, recording)
        placer: Callable[..., Placer] = Placer if silence is None else partial(GapPlacer, silence)
        self.placer = placer(self.stepper, self._fix_before, self._carry_out_due)
        # An `expect` or `fix` waits here for the moves that were waiting when it came.
        self.deferred: list[Expect | Fix] = []
        self.begun = False
        self._position, self._silence = position, silence
        self._coming: Iterator[Entry] = iter(())

    @classmethod
    def of(cls, resolved: ResolvedLog, recording: Recording = Recording.FAST) -> Self:
        """A replay for a log, which goes past its gaps."""
        return cls(resolved.setting, resolved.position, recording, resolved.silence)

    @property
    def state(self) -> State:
        return self.stepper.state

    @property
    def waiting(self) -> Sequence[Waiting]:
        return self.placer.waiting

    @property
    def history(self) -> list[Event]:
        return self.stepper.history

    @property
    def unchecked(self) -> list[WrittenMove | Expect | Fix]:
        """The entries that are still waiting. They haven't failed, but they haven't been checked either."""
        return [*(waiting.move for waiting in self.waiting), *self.deferred]

    def discard(self, entries: Iterable[Entry]) -> None:
        """Drops entries that still wait, as if they had never been written."""
        dropped = {id(entry) for entry in entries}
        self.placer.waiting = [waiting for waiting in self.waiting if id(waiting.move) not in dropped]
        self.deferred = [entry for entry in self.deferred if id(entry) not in dropped]

    def new_replay(self) -> Self:
        """An untraced replay of the same game that has yet to begin."""
        recording = min(self.stepper.recording, Recording.ROLLBACK)
        return type(self)(self.setting, self._position, recording, self._silence)

    def checkpoint(self) -> Self:
        """An untraced copy of the replay in its current state, which can be run independently."""
        twin = self.new_replay()
        if self.begun:
            twin.restore(self)
        return twin

    def _without_waiting(self) -> Self:
        (twin := self.checkpoint()).discard(self.unchecked)
        return twin

    def restore(self, checkpoint: Self) -> None:
        """Restores the replay to a checkpoint's state."""
        self.placer.restore(checkpoint.placer)
        self.deferred, self.begun = list(checkpoint.deferred), checkpoint.begun

    # ---- Playing entries

    def run_plain(
        self,
        entries: Iterable[Entry],
        stop_at: StopAt = StopAt.LAST_ENTRY,
        observer: Observer | None = None,
        count: int | None = None,
        until_whole: bool = False,
    ) -> Run:
        """Plays the entries until the first problem, or until the observer returns True.

        `count` limits how many entries are played, but an `expect` or `fix` can still look at the rest.
        With `until_whole`, a run past a gap stops short as soon as the table is whole again.
        """
        entry, played, complete, needs = None, 0, False, None

        def notify(notice: Notice) -> None:
            if observer and observer(notice) is True:
                raise _Interrupted

        def play() -> None:
            nonlocal entry, played, complete, needs
            if not self.begun:
                self._begin()
            for entry in islice(self._coming, count):
                if observer:
                    notify(EntryReached(entry))
                self._play(entry)
                played += 1
                if until_whole and gaps.end_if_whole(self.state):
                    complete = True
                    return
            if count is None:
                notify(EntryReached(None))
            needs, complete = self._end(stop_at), True

        (self._coming,), self.stepper.observer = tee(entries, 1), observer and notify
        try:
            problem = self.stepper.attempt(play)
        except _Interrupted:
            problem = None
        finally:
            self.stepper.observer = None
        if isinstance(problem, problems.ValuesMissing):
            if problem.looked and isinstance(entry, WrittenMove):
                problem.move = problem.move or entry
            needs = problem.unknowns[0]
        return Run(problem, complete, played, needs)

    def _begin(self) -> None:
        stepper, position = self.stepper, self._position
        stepper.line = position.place.line if position else None
        state = starting_table(stepper, position) if position else State.new(self.setting)
        state.remarks, self.begun = [], True
        stepper.use(state)
        self.placer.begun_round = state.round if position else 0
        # A position at the very start of a round is like a `round:` line, and isn't run on by itself.
        self.placer.played_round = state.round - 1 if state.round and at_round_start(state) else state.round
        stepper.emit(stepper.event(Started))

    def _play(self, entry: Entry) -> None:
        stepper = self.stepper
        stepper.line = entry.line
        stepper.check_budget()
        if isinstance(entry, WrittenMove):
            self.placer.take(entry)
        elif isinstance(entry, Round):
            self.placer.begin_round(entry)
        elif isinstance(entry, WrittenNote):
            (noted := stepper.event(Noted)).text = entry.text
            stepper.emit(noted)
            if entry.move_at:
                words = N_("this line reads as a move, but it is part of the note above it, and isn't judged")
                stepper.warn(Message(words), line=entry.move_at)
        elif isinstance(entry, UnreadableEntry):
            raise entry.error
        else:
            self._take_expect_or_fix(entry)

    def _end(self, stop_at: StopAt) -> Unknown | None:
        """Plays on after the last entry. Returns the unknown, if any, that blocks the rest of the round."""
        if stop_at is StopAt.LAST_ENTRY:
            return None
        self.stepper.set_recording(max(self.stepper.recording, Recording.ROLLBACK))
        if stop_at is StopAt.NEXT_DECISION:
            # A later line may yet show the value.
            with suppress(Unseen):
                self.placer.catch_up()
            return None
        try:
            self.placer.run_on()
            self.placer.check_reveals()
        except Unseen as unseen:
            if self.waiting:
                raise self.placer.looked_at(unseen, self.waiting[0].move) from None
            self.stepper.warn(problems.NeededValue(unseen.unknown))
            return unseen.unknown
        return None

    # ---- Where an `expect` or `fix` belongs

    def _take_expect_or_fix(self, entry: Expect | Fix) -> None:
        """Plays on to the entry's place and carries it out, or defers it if moves are still waiting."""
        limit = None
        if isinstance(entry, Fix) or not self.waiting:
            # An optional move may still be written after it, and a fix may keep the game from ending.
            how = RunOnLimit.CAUTIOUSLY
            if isinstance(entry, Fix) and entry.position.phase == OVER:
                how = RunOnLimit.FULLY
            elif isinstance(entry, Fix) and isinstance(next(copy(self._coming), None), WrittenMove | Round):
                how = RunOnLimit.PAST_DOUBTS
            limit = self._step_limit(entry, how, self._next_lines())
            # Past a gap, an `expect` may belong at an earlier point.
            if isinstance(entry, Fix) or limit is not None or not self.state.doubts:
                self.placer.run_on(how, entry.position, limit)
        if self.waiting:
            self.deferred.append(entry)
        else:
            self._carry_out(entry, may_run_on=limit is None)

    def _carry_out_due(self) -> None:
        """Carries out each deferred entry that no longer has an earlier move to wait for."""
        while self.deferred and all(waiting.move.line > self.deferred[0].line for waiting in self.waiting):
            self._carry_out(self.deferred.pop(0), may_run_on=True)

    def _fix_before(self, move: WrittenMove) -> None:
        if self.deferred:
            seats = flow.movers(self.state) if move.seat is None else [move.seat]
            self.apply_deferred_fixes(seats, move.line)

    def apply_deferred_fixes(self, seats: list[int], before: float = inf) -> None:
        """Applies these seats' keys of each deferred `fix` above line `before`, ahead of their moves."""
        for entry in [one for one in self.deferred if isinstance(one, Fix) and one.line < before]:
            own, rest = entry.position.split(seats)
            if not own.is_empty:
                index = [one.line for one in self.deferred].index(entry.line)
                self.deferred[index : index + 1] = [] if rest.is_empty else [Fix(entry.line, rest)]
                self.stepper.line = entry.line
                apply_fix(self.placer, own)

    def _carry_out(self, entry: Expect | Fix, may_run_on: bool) -> None:
        self.stepper.line = entry.line
        if isinstance(entry, Fix):
            if may_run_on:
                # Later lines may have been read already, so don't fill in a move that one of them could give.
                how = RunOnLimit.ENGINE_ONLY
                self.placer.run_on(how, entry.position, self._step_limit_with_waiting(entry, how))
            apply_fix(self.placer, entry.position)
            return
        found, limit = self._differences(entry, may_run_on)
        if is_wrong(found):
            # The replay stops at the table that was compared.
            self.discard(self.unchecked)
            self.placer.run_on(RunOnLimit.FULLY, entry.position, limit)
            raise ProblemFound(problems.Mismatch(found, line=entry.line))
        for difference in found:
            self.stepper.warn(difference)
        self.stepper.emit(self.stepper.event(Expected))

    def _differences(self, entry: Expect, may_run_on: bool) -> tuple[list[Difference], int | None]:
        """Compares an `expect` after playing on in full, or failing that, as far as later lines allow.

        Gives the limit on the steps too.
        """
        limit = None if may_run_on else 0
        found = self._compare(entry.position, limit)
        if may_run_on and is_wrong(found):
            limit = self._step_limit_with_waiting(entry, RunOnLimit.FULLY)
            found = found if limit is None else self._compare(entry.position, limit)
        return found, limit

    def _compare(self, position: Position, limit: int | None) -> list[Difference]:
        """Compares the position with a copy that has played on, since later lines may give other moves."""
        return compare(self._played_on(position, limit).stepper, self.state, position)

    def _played_on(self, position: Position, limit: int | None, how: RunOnLimit = RunOnLimit.FULLY) -> Self:
        (twin := self._without_waiting()).placer.run_on(how, position, limit)
        return twin

    # ---- How far to play on before an `expect` or `fix`

    def _next_lines(self) -> list[Entry]:
        """The upcoming moves, up to and including the next `round:` line, or up to the next `fix`."""
        lines: list[Entry] = [self.placer.newest] if self.placer.newest else []
        for entry in islice(copy(self._coming), _LINES_AHEAD):
            if isinstance(entry, WrittenMove) or (lines and isinstance(entry, Round)):
                lines.append(entry)
            if isinstance(entry, Round | Fix | UnreadableEntry):
                break
        return lines

    def _step_limit_with_waiting(self, entry: Expect | Fix, how: RunOnLimit) -> int | None:
        """Like `_step_limit`, but treats the moves still waiting as lines written after the entry."""
        lines = [*(one.move for one in self.waiting), *self._next_lines()]
        return self._without_waiting()._step_limit(entry, how, lines)

    def _step_limit(self, entry: Expect | Fix, how: RunOnLimit, lines: list[Entry]) -> int | None:
        """A limit on the steps to play on, if going further would pass a move in `lines`; else None."""
        state, rounds = self.state, [self.placer.played_round, *(waiting.round for waiting in self.waiting)]
        at_stake = [
            move for move in first_moves(lines) if first_phase_for(state, move, state.phase) is not None
        ]
        if not at_stake or state.ended is not None or state.round > max(rounds):
            return None
        steps, problem = self._try_running_on(entry, how, None, lines)
        passed = problem and any(problem.move is move for move in at_stake)
        if not (passed or isinstance(problem, problems.OutOfPlace | problems.WrongRound)):
            return None
        # Of the limits that let the lines get furthest, the highest wins.
        best, limit = progress(problem), None
        for fewer in reversed(range(steps)):
            if (reached := progress(self._try_running_on(entry, how, fewer, lines)[1])) > best:
                best, limit = reached, fewer
            if best == progress(None):
                break
        return limit

    def _try_running_on(
        self, entry: Expect | Fix, how: RunOnLimit, limit: int | None, lines: list[Entry]
    ) -> tuple[int, Problem | None]:
        """On a copy, runs on up to the entry and then plays the lines. Gives the steps, and any problem."""
        (trial := self.checkpoint()).discard(self.deferred)
        steps, last_round = 0, self.state.round + 1

        def run_on() -> None:
            nonlocal steps
            steps = trial.placer.run_on(how, entry.position, limit)
            if isinstance(entry, Fix) and trial.waiting:
                trial.deferred.append(entry)
            elif isinstance(entry, Fix):
                apply_fix(trial.placer, entry.position)

        def far_enough(notice: Notice) -> bool:
            return isinstance(notice, EntryReached) and trial.placer.played_round > last_round

        if problem := trial.stepper.attempt(run_on):
            # With no limit, the real table is about to meet the same problem, and reports it.
            return (0, None) if limit is None else (steps, problem)
        return steps, trial.run_plain(lines, observer=far_enough).problem


def first_moves(lines: Sequence[Entry]) -> list[WrittenMove]:
    """Each player's first move among some entries."""
    return list({line.seat: line for line in reversed(lines) if isinstance(line, WrittenMove)}.values())


def progress(problem: Problem | None) -> tuple[float, int, bool]:
    """A sort key for how far the lines got. A foul counts as further than a move with no place."""
    return (*problem.order, isinstance(problem, problems.BrokenRule)) if problem else (inf, 0, True)
