"""The one driver: it plays a log's entries on a table, and gives the first problem."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import Enum, auto
from typing import final

from referee.engine import flow
from referee.engine.flow import Work
from referee.engine.owing import owing
from referee.engine.state import Setting, State
from referee.errors import Unreadable
from referee.logs import position as positions
from referee.logs.position import Position
from referee.logs.script import Entry, Expect, Fix, Round, Unread, WrittenMove, WrittenNote
from referee.model.ruleset import OVER, SETUP
from referee.model.values import Unknown, Unseen
from referee.replay import problems
from referee.replay.compare import differences
from referee.replay.events import Event, Expected, Fixed, News, Noted, Reached, RoundBegun, Started
from referee.replay.filling import LeftOutAs, unrevealed
from referee.replay.placing import Placer, Waiting
from referee.replay.problems import Impossible, Lacking, Mismatch, Problem, Stopped, WrongRound
from referee.replay.stepper import Care, Observer, Stepper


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

    `begun` is false until the starting table has been set.
    """

    def __init__(self, setting: Setting, position: Position | None = None, care: Care = Care.FAST) -> None:
        self.setting = setting
        self.stepper = Stepper(setting)
        self.stepper.take_care(care)
        self.placer = Placer(self.stepper, self._look_if_due)
        # An `expect` or `fix` waits for the moves that were waiting when it came.
        self.deferred: list[Expect | Fix] = []
        self.begun = False
        self._position = position
        self._may_repeat_round = True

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
        twin = Replay.__new__(Replay)
        vars(twin).update(vars(self))
        twin.stepper, twin.deferred = self.stepper.copy(), list(self.deferred)
        twin.placer = placer = Placer(twin.stepper, twin._look_if_due)
        placer.waiting = list(self.waiting)
        placer.opened, placer.played = self.placer.opened, self.placer.played
        return twin

    def run(
        self,
        entries: Iterable[Entry] = (),
        ending: Ending = Ending.OPEN,
        observer: Observer | None = None,
        until: Callable[[News], bool] | None = None,
    ) -> Problem | None:
        """Plays on from where it stands, to the first problem, or until the condition holds of some news."""

        def watch(news: News) -> None:
            if observer:
                observer(news)
            if until and until(news):
                raise _Arrived

        stepper, entry = self.stepper, None
        stepper.observer = watch if until else observer
        try:
            if not self.begun:
                self._begin()
            for entry in entries:
                if stepper.observer:
                    stepper.observer(Reached(entry))
                self._play(entry)
            if stepper.observer:
                stepper.observer(Reached(None))
            if ending is not Ending.OPEN:
                stepper.care = max(stepper.care, Care.WHOLE)
                self._finish() if ending is Ending.RUN_ON else self._catch_up()
        except Stopped as stopped:
            return stopped.problem
        except Unseen as unseen:
            move = entry if isinstance(entry, WrittenMove) else None
            return problems.values_missing(self.state, stepper.line, [unseen.unknown], move)
        except Unreadable as error:
            return problems.not_read(error, stepper.line)
        except _Arrived:
            pass
        finally:
            stepper.observer = None
        return None

    def _begin(self) -> None:
        stepper, position = self.stepper, self._position
        stepper.line = position.place.line if position else None
        state = (
            positions.start(self.setting, position, stepper.unknown) if position else State.new(self.setting)
        )
        if position and (impossible := _impossible(state, position)):
            raise Stopped(impossible)
        state.remarks, self.begun = [], True
        stepper.use(state)
        self.placer.opened = state.round if position else 0
        # A position at the very start of a round is like a `round:` line, and isn't run on by itself.
        self.placer.played = state.round - 1 if state.round and self._at_round_start() else state.round
        stepper.tell(stepper.event(Started))

    def _play(self, entry: Entry) -> None:
        stepper = self.stepper
        stepper.line = entry.line
        if isinstance(entry, WrittenMove):
            self._may_repeat_round = False
            self.placer.take(entry)
        elif isinstance(entry, Round):
            self._round(entry)
        elif isinstance(entry, WrittenNote):
            (noted := stepper.event(Noted)).text = entry.text
            stepper.tell(noted)
        elif isinstance(entry, Unread):
            raise entry.error
        else:
            self._look(entry)

    def _finish(self) -> None:
        try:
            self._run_on()
            self.placer.check_reveals()
        except Unseen as unseen:
            if self.waiting:
                raise Stopped(self.placer.lacking(self.waiting[0].move, [unseen.unknown])) from None
            self.stepper.warn(Lacking(unseen.unknown))

    def _catch_up(self) -> None:
        placer = self.placer
        with suppress(Unseen):
            placer.settle()
            while self.waiting and (
                placer.play_waiting()
                or placer.fill(flow.movers(self.state), lambda f: f.why is LeftOutAs.IMPLIED)
            ):
                placer.settle()

    def _at_round_start(self) -> bool:
        state = self.state
        return (
            not state.begun
            and state.ended is None
            and (state.round == 0 or state.phase == self.setting.machine.first_phase)
        )

    def _run_on(self, until: Position | None = None, to_the_end: bool = True) -> None:
        """Plays all of this round that needs no line, or as far as a position.

        Unless `to_the_end`, it stops short of an optional move and of the game's end.
        """
        round_ = max(self.placer.played, self.waiting[0].round if self.waiting else 0)
        while self.state.ended is None and self.state.round == round_ and not self._has_reached(until):
            if self.waiting and self.placer.play_waiting():
                continue
            if work := flow.due(self.state):
                if not to_the_end and self._would_end(work):
                    return
                self.stepper.advance(work)
            elif not self.placer.fill(
                flow.movers(self.state), lambda found: to_the_end or found.why is not LeftOutAs.OPTIONAL
            ):
                return
        if self.waiting and not self._has_reached(until):
            self.placer.play_waiting()

    def _has_reached(self, position: Position | None) -> bool:
        """A position is at the start of the phase that it names, unless it says how far that has got."""
        state = self.state
        if position is None or state.current.name != position.phase or state.round < (position.round or 0):
            return False
        if position.to_move is None or (work := flow.due(state)) is Work.END:
            return True
        owed = sum(map(len, position.owes.values()))
        return (
            work is None
            and {*state.to_move} == {*position.to_move}
            and all(state.steps[seat] >= step for seat, step in position.steps.items())
            and (not position.owes or len(state.owed) <= owed)
        )

    def _would_end(self, work: Work) -> bool:
        if work is Work.FIND_MOVERS:
            return False
        flow.advance(trial := self.state.copy(), work)
        return trial.ended is not None

    def _round(self, entry: Round) -> None:
        if not (self._may_repeat_round and entry.number == self.state.round):
            self._run_on()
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

    def _look(self, entry: Expect | Fix) -> None:
        """An `expect` or a `fix` is a look at the real table."""
        if isinstance(entry, Fix) or not self.waiting:
            # An optional move may still be written after it, and a fix may keep the game from ending.
            self._run_on(entry.position, to_the_end=entry.position.phase == OVER and isinstance(entry, Fix))
        if self.waiting:
            self.deferred.append(entry)
        else:
            self._compare_or_fix(entry)

    def _look_if_due(self) -> None:
        while self.deferred and all(waiting.move.line > self.deferred[0].line for waiting in self.waiting):
            self._compare_or_fix(self.deferred.pop(0))

    def _compare_or_fix(self, entry: Expect | Fix) -> None:
        self.stepper.line = entry.line
        if isinstance(entry, Expect):
            self._compare(entry)
            return
        # Later lines may have come already, so nothing is filled in that they could still say.
        while (
            (work := flow.due(self.state))
            and self.state.round == self.placer.played
            and not self._has_reached(entry.position)
            and not self._would_end(work)
        ):
            self.stepper.advance(work)
        self._fix(entry)

    def _compare(self, entry: Expect) -> None:
        """What is left of running on is done on a copy, since later lines may yet say it otherwise."""
        seen, position = self, entry.position
        if self.state.round == self.placer.played and self.state.ended is None:
            seen = self.checkpoint()
            seen.placer.waiting, seen.deferred = [], []
            seen._run_on(position)
        state = seen.state
        if position.to_move is not None and not state.begun:
            flow.settle(state := state.copy())
        found = differences(state, position)
        if wrong := [difference for difference in found if difference.sure]:
            if seen is not self:
                self.placer.waiting, self.deferred = [], []
                self._run_on(position)
            raise Stopped(Mismatch(wrong, line=entry.line))
        for difference in found:
            self.stepper.warn(difference)
        self.stepper.tell(self.stepper.event(Expected))

    def _fix(self, entry: Fix) -> None:
        stepper, placer, state, position = self.stepper, self.placer, self.state, entry.position
        # Keys that are impossible by themselves are refused. A clash with the rest is the table's own slip.
        phase = position.phase or state.phase_name
        alone = Position(position.place, 0 if phase == SETUP else 1, phase, position.values)
        with suppress(Unreadable):
            table = positions.start(self.setting, alone, lambda type_, *_whose: Unknown(type_))
            if impossible := _impossible(table, position):
                raise Stopped(impossible)
        changed = [difference for difference in differences(state, position) if difference.sure]
        positions.fix(fixed := state.copy(), position, stepper.unknown)
        stepper.use(fixed)
        if not self._at_round_start():
            placer.opened = placer.played = fixed.round
        elif fixed.round != state.round:
            placer.opened = placer.played = fixed.round - 1
        stepper.warn(changed)
        if clash := _impossible(fixed, position):
            stepper.warn(clash, clash.rule)
        (event := stepper.event(Fixed)).differences = changed
        stepper.tell(event)


def _impossible(state: State, position: Position) -> Impossible | None:
    if (firing := positions.impossible(state)) is None or firing.broke is None:
        return None
    reads = state.setting.ruleset.rules[firing.rule].reads
    places = (
        given.place
        for given in position.values
        if given.seat in (None, firing.seat) and given.field.name in reads
    )
    place = next(places, position.place)
    return Impossible(firing.broke, line=place.line, rule=firing.rule, place=place)
