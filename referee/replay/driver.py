"""The one driver: it plays a log's entries on a table, and gives the first problem."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from enum import Enum, auto
from functools import partial
from itertools import groupby, islice, tee
from typing import final

from referee.engine import flow
from referee.engine.owed import owing
from referee.engine.state import Setting, State
from referee.errors import Unreadable
from referee.i18n import N_
from referee.language.model.values import Message, Unknown, Unseen
from referee.logs.entries import Entry, Expect, Fix, Round, Unread, WrittenMove, WrittenNote
from referee.logs.position import Position
from referee.replay import expect_and_fix, problems
from referee.replay.events import Event, News, Noted, Reached, RoundBegun, Started
from referee.replay.filling import LeftOutAs, unrevealed
from referee.replay.placing import Placer, Waiting
from referee.replay.problems import Immaterial, Lacking, Problem, Stopped, ValuesMissing, WrongRound
from referee.replay.running import at_round_start, run_on
from referee.replay.stepper import Observer, Recording, Stepper
from referee.replay.supposing import Agreement, Supposer, suppose

# How far a look reads ahead, which is more than any round has.
_LINES_AHEAD = 200


class Ending(Enum):
    """What a replay does after its last entry."""

    # Nothing, since more may follow.
    OPEN = auto()
    # It goes on to the next decision. Moves that wait get only implied ones filled in for them.
    NEXT_DECISION = auto()
    # It takes the round in progress as far as it goes without another line.
    RUN_ON = auto()


class _Arrived(Exception):
    """`until` holds."""


@final
class Replay:
    """To learn what happens, give `run` an observer. To try something, run a `checkpoint`.

    `begun` is false until the starting table has been set. Where a rule looks at an unknown value, it
    `tries_values`; if that settles nothing, `looked_at` has the unknown and how many entries were played
    before. It is still `supposing` if it was stopped in the middle of one case.
    A game that is over whatever the values were is scored on one `example` table.
    """

    def __init__(
        self, setting: Setting, position: Position | None = None, care: Recording = Recording.FAST
    ) -> None:
        self.setting = setting
        self.stepper = Stepper(setting)
        self.stepper.take_care(care)
        self.placer = self._new_placer()
        # An `expect` or `fix` waits for the moves that were waiting when it came.
        self.deferred: list[Expect | Fix] = []
        self.begun = False
        self.tries_values = True
        self.supposing = False
        self.looked_at: tuple[Unknown, int] | None = None
        self.example: State | None = None
        self._coming: Iterator[Entry] = iter(())
        self._position = position
        self._may_repeat_round = True
        self._lacking: Unknown | None = None
        self._ran_out = False

    def _new_placer(self) -> Placer:
        return Placer(
            self.stepper, partial(expect_and_fix.fix_before, self), partial(expect_and_fix.look_if_due, self)
        )

    @property
    def state(self) -> State:
        return self.stepper.state

    @property
    def waiting(self) -> list[Waiting]:
        return self.placer.waiting

    @property
    def history(self) -> list[Event]:
        return self.stepper.history

    @property
    def unchecked(self) -> list[WrittenMove | Expect | Fix]:
        """The entries that still wait. They break no rule, but they haven't been shown to hold."""
        return [*(waiting.move for waiting in self.waiting), *self.deferred]

    def checkpoint(self) -> "Replay":
        """The replay as it stands, to be run on by itself. It is untraced, and has no history."""
        if not self.begun:
            return self.afresh()
        twin = Replay.__new__(Replay)
        twin._become(self, self.stepper.copy())
        return twin

    def afresh(self) -> "Replay":
        """A replay of the same game that has yet to begin."""
        return Replay(self.setting, self._position, min(self.stepper.care, Recording.ROLLBACK))

    def _become(self, other: "Replay", stepper: Stepper) -> None:
        vars(self).update(vars(other))
        self.stepper, self.deferred, self._coming = stepper, list(other.deferred), iter(())
        self.placer = placer = self._new_placer()
        placer.waiting = list(other.waiting)
        placer.opened, placer.played = other.placer.opened, other.placer.played

    def run(
        self,
        entries: Iterable[Entry] = (),
        ending: Ending = Ending.OPEN,
        observer: Observer | None = None,
        until: Callable[[News], bool] | None = None,
    ) -> Problem | None:
        """Plays on from where it stands, to the first problem, or until the condition holds of some news."""

        told = repeated = 0

        def watch(news: News) -> None:
            nonlocal told, repeated
            if repeated:
                repeated -= 1
                return
            told += 1
            if observer:
                observer(news)
            if until and until(news):
                raise _Arrived

        watcher = watch if observer or until else None
        if not self.tries_values:
            return self._run(entries, ending, watcher)
        entries, start, kept = list(entries), self.checkpoint(), len(self.history)
        problem = self._run(entries, ending, watcher)
        if self.looked_at is None:
            return problem
        if not start.begun:
            start.run_only(entries, 0)
            kept, told = min(1, len(self.history)), told - 1
        start.tries_values = False
        if (agreed := Supposer(entries, ending).agreement(start)) is None:
            return problem
        self.stepper.go_back(start.stepper, kept)
        self._become(start, self.stepper)
        # The observer has heard it all up to the look.
        self.tries_values, repeated = True, max(0, told)
        return self._run_example(agreed, entries, ending, watcher)

    def _run_example(
        self, agreed: Agreement, entries: list[Entry], ending: Ending, watcher: Observer | None
    ) -> Problem | None:
        """Plays one case again, so that it is told, and then forgets what only that case has."""
        stepper, played, suppositions = self.stepper, 0, agreed.example.suppositions
        before: State | None = None
        for index, group in groupby(suppositions, lambda one: one.entry):
            self.run_only(entries[played:], index - played, watcher)
            if not self._ran_out:
                return None
            before, played, self.supposing = before or self.state.copy(), index, not agreed.alone
            for supposition in group:
                suppose(self, supposition)
        line = entries[played].line if played < len(entries) else stepper.line
        problem = self._run(entries[played:], ending, watcher)
        if self.supposing and (table := before if problem else agreed.table if self._ran_out else None):
            example = [one.supposed for one in suppositions]
            if problem:
                problem.example = example
            else:
                stepper.warnings = [one for one in stepper.warnings if one[:2] in agreed.warnings]
                stepper.warn(Immaterial(example), line=line)
                self.example = self.state if self.state.ended is not None else None
            stepper.use(table)
            self.supposing = False
        return problem

    def run_only(
        self, entries: Iterable[Entry], count: int, watcher: Observer | None = None
    ) -> Problem | None:
        """Plays the first so many, in sight of the rest, and tries no values."""
        return self._run(entries, Ending.OPEN, watcher, count)

    def _run(
        self, entries: Iterable[Entry], ending: Ending, watcher: Observer | None, count: int | None = None
    ) -> Problem | None:
        stepper, entry, played = self.stepper, None, 0

        def play() -> None:
            nonlocal entry, played
            if not self.begun:
                self._begin()
            for entry in islice(self._coming, count):
                self.example = None
                if watcher:
                    watcher(Reached(entry))
                self._play(entry)
                played += 1
            if watcher and count is None:
                watcher(Reached(None))
            if ending is not Ending.OPEN:
                stepper.care = max(stepper.care, Recording.ROLLBACK)
                self._finish() if ending is Ending.RUN_ON else self._catch_up()
            self._ran_out = True

        (self._coming,) = tee(entries, 1)
        stepper.observer, self._ran_out, self._lacking = watcher, False, None
        try:
            problem = self.attempt(play)
        finally:
            stepper.observer = None
        if isinstance(problem, ValuesMissing) and problem.looked:
            problem.move = problem.move or (entry if isinstance(entry, WrittenMove) else None)
            self._lacking = problem.unknowns[0]
        self.looked_at = None if self._lacking is None else (self._lacking, played)
        return problem

    def attempt(self, work: Callable[[], None]) -> Problem | None:
        """Does some work on the replay, and gives the problem that stops it."""
        try:
            work()
        except Stopped as stopped:
            return stopped.problem
        except Unseen as unseen:
            return problems.values_missing(self.state, self.stepper.line, [unseen.unknown], looked=True)
        except Unreadable as error:
            return problems.not_read(error, self.stepper.line)
        except _Arrived:
            pass
        return None

    def next_lines(self) -> list[Entry]:
        """The moves that are written next, with the `round:` line that ends them. A `fix` ends them too."""
        lines: list[Entry] = [self.placer.in_hand] if self.placer.in_hand else []
        for entry in islice(copy(self._coming), _LINES_AHEAD):
            if isinstance(entry, WrittenMove) or (lines and isinstance(entry, Round)):
                lines.append(entry)
            if isinstance(entry, Round | Fix | Unread):
                break
        return lines

    def _begin(self) -> None:
        stepper, position = self.stepper, self._position
        stepper.line = position.place.line if position else None
        state = expect_and_fix.starting_table(stepper, position) if position else State.new(self.setting)
        state.remarks, self.begun = [], True
        stepper.use(state)
        self.placer.opened = state.round if position else 0
        # A position at the very start of a round is like a `round:` line, and isn't run on by itself.
        self.placer.played = state.round - 1 if state.round and at_round_start(state) else state.round
        stepper.tell(stepper.event(Started))

    def _play(self, entry: Entry) -> None:
        stepper = self.stepper
        stepper.line = entry.line
        stepper.keep_to_budget()
        if isinstance(entry, WrittenMove):
            self._may_repeat_round = self._may_repeat_round and entry.any_time
            self.placer.take(entry)
        elif isinstance(entry, Round):
            self._round(entry)
        elif isinstance(entry, WrittenNote):
            (noted := stepper.event(Noted)).text = entry.text
            stepper.tell(noted)
            if entry.move_at:
                words = N_("this line reads as a move, but it is part of the note above it, and isn't judged")
                stepper.warn(Message(words), line=entry.move_at)
        elif isinstance(entry, Unread):
            raise entry.error
        else:
            expect_and_fix.look(self, entry)

    def _finish(self) -> None:
        try:
            run_on(self.placer)
            self.placer.check_reveals()
        except Unseen as unseen:
            if self.waiting:
                raise Stopped(
                    self.placer.lacking(self.waiting[0].move, [unseen.unknown], looked=True)
                ) from None
            self.stepper.warn(Lacking(unseen.unknown))
            self._lacking = unseen.unknown

    def _catch_up(self) -> None:
        placer = self.placer
        with suppress(Unseen):
            placer.settle()
            while self.waiting and (
                placer.play_waiting()
                or placer.fill(flow.movers(self.state), lambda f: f.why is LeftOutAs.IMPLIED)
            ):
                placer.settle()

    def _round(self, entry: Round) -> None:
        if not (self._may_repeat_round and entry.number == self.state.round):
            run_on(self.placer)
            self.stepper.line, state = entry.line, self.state
            if state.ended is not None:
                raise Stopped(
                    WrongRound(entry.number, ended=state.round, line=entry.line, rule=state.ended or None)
                )
            if self.placer.opened >= state.round or entry.number != state.round:
                raise Stopped(self._wrong_round(entry))
        self._may_repeat_round = False
        self.placer.opened = self.state.round
        self.stepper.tell(self.stepper.event(RoundBegun))

    def _wrong_round(self, entry: Round) -> Problem:
        expected = self.state.round + 1 if self.placer.opened >= self.state.round else self.state.round
        if entry.number != expected:
            return WrongRound(entry.number, expected, line=entry.line)
        self.placer.settle()
        self.placer.check_reveals()
        if unknowns := unrevealed(self.state, flow.movers(self.state)):
            return problems.values_missing(self.state, entry.line, unknowns)
        owed = owing(self.state)
        return WrongRound(
            entry.number, line=entry.line, rule=owed.owed[0].rule if owed.owed else None, owing=owed
        )
