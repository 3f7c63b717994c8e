"""Plays a log's entries on a table: its lines, its rounds, and what was seen or fixed."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Self

from referee.engine import flow
from referee.engine.flow import Work
from referee.engine.state import Setting, State
from referee.errors import Unreadable
from referee.i18n import _
from referee.logs import position as positions
from referee.logs.position import Position
from referee.logs.script import Entry, Expect, Fix, Line, Note, Round, Unread
from referee.model.ruleset import OVER, SETUP
from referee.model.values import Unknown, Unseen, Value
from referee.notation.write import Writer
from referee.replay.compare import Difference, differences
from referee.replay.placing import Placing
from referee.replay.stepper import Care, Caution
from referee.words import problems as stops
from referee.words.problems import Stop


class Replay(Placing):
    """Call `begin`, `feed` each entry, and `finish` to run on. Each raises Stop at the first problem."""

    def __init__(
        self, setting: Setting, care: Care = Care.FAST, assume: Mapping[int, Value] | None = None
    ) -> None:
        super().__init__(setting, care, assume)
        # An `expect` or `fix` waits for the lines that were waiting when it came.
        self.deferred: list[Expect | Fix] = []
        self._may_repeat_round = True

    def copy(self) -> Self:
        twin = super().copy()
        twin.deferred = list(self.deferred)
        return twin

    def begin(self, position: Position | None = None) -> None:
        self.line = position.place.line if position else None
        try:
            self.use(
                positions.start(self.setting, position, self.unknown) if position else State.new(self.setting)
            )
            if position and (refusal := self._impossible(self.state, position)):
                raise refusal
        except Unreadable as error:
            self.state = State(self.setting)
            raise stops.unreadable(error, self.line) from None
        state = self.state
        state.remarks = []
        self._opened = state.round if position else 0
        # A position at the very start of a round is like a `round:` line, and isn't run on by itself.
        self._played = state.round - (state.round > 0 and self._at_round_start())
        self.mark("start", self.line)

    def feed(self, entry: Entry) -> None:
        self.line = entry.line
        try:
            if isinstance(entry, Line):
                self._may_repeat_round = False
                self._feed_line(entry)
            elif isinstance(entry, Round):
                self._round(entry)
            elif isinstance(entry, Note):
                self.mark("note", entry.line, entry.text)
            elif isinstance(entry, Unread):
                raise entry.error
            else:
                self._look(entry)
        except Unseen as unseen:
            raise self._undetermined(
                self.line, [unseen.unknown], entry if isinstance(entry, Line) else None
            ) from None
        except Unreadable as error:
            raise stops.unreadable(error, self.line) from None

    def finish(self) -> None:
        """Takes the round in progress as far as it goes without another line."""
        self.care = max(self.care, Care.WHOLE)
        try:
            self._run_on()
            self._check_reveals()
        except Unseen as unseen:
            if self.waiting:
                raise self._undetermined(
                    self.waiting[0].line.line, [unseen.unknown], self.waiting[0].line
                ) from None
            message = _("play can't go on from here without {value}").format(
                value=stops.name_unknown(self.state, unseen.unknown)
            )
            self.warnings.append(Caution(self.line, None, message))
        except Unreadable as error:
            raise stops.unreadable(error, self.line) from None

    def catch_up(self) -> None:
        """Goes on to the next decision. Lines that wait get only implied moves filled in for them."""
        self.care = max(self.care, Care.WHOLE)
        try:
            with suppress(Unseen):
                self._settle()
                while self.waiting and (
                    self._drain() or self._fill(flow.movers(self.state), lambda f: f.why == "implied")
                ):
                    self._settle()
        except Unreadable as error:
            raise stops.unreadable(error, self.line) from None

    def _at_round_start(self) -> bool:
        state = self.state
        return (
            not state.begun
            and state.ended is None
            and (state.round == 0 or state.phase == self.setting.machine.first_phase)
        )

    def _run_on(self, until: Position | None = None, to_the_end: bool = True) -> None:
        """Unless `to_the_end`, it stops short of an optional move and of the game's end."""
        round_ = max(self._played, self.waiting[0].round if self.waiting else 0)
        while self.state.ended is None and self.state.round == round_ and not self._has_reached(until):
            if self.waiting and self._drain():
                continue
            if work := flow.due(self.state):
                if not to_the_end and self._would_end(work):
                    return
                self.advance(work)
            elif not self._fill(flow.movers(self.state), lambda found: to_the_end or found.why != "optional"):
                return
        if self.waiting and not self._has_reached(until):
            self._drain()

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
            self.line, state = entry.line, self.state
            if state.ended is not None:
                message = _("there is no round {number}: the game ended in round {round}")
                raise Stop(
                    "illegal",
                    message.format(number=entry.number, round=state.round),
                    entry.line,
                    state.ended or None,
                )
            if self._opened >= state.round or entry.number != state.round:
                raise self._wrong_round(entry)
        self._may_repeat_round = False
        self._opened = self.state.round
        self.mark("round", entry.line)

    def _wrong_round(self, entry: Round) -> Stop:
        expected = self.state.round + (self._opened >= self.state.round)
        if entry.number != expected:
            message = _("round {number} can't begin here: the next round is {expected}")
            return Stop("illegal", message.format(number=entry.number, expected=expected), entry.line)
        self._settle()
        self._check_reveals()
        if unknowns := self._unrevealed():
            return self._undetermined(entry.line, unknowns)
        message = _("round {number} can't begin yet: {when}, {owed}")
        message = message.format(
            number=entry.number, when=stops.when(self.state), owed=stops.owed_text(self.state)
        )
        return Stop(
            "illegal", message, entry.line, next((owed.rule for owed in stops.owed(self.state)), None)
        )

    def _look(self, entry: Expect | Fix) -> None:
        if isinstance(entry, Fix) or not self.waiting:
            # An optional move may still be written after it, and a fix may keep the game from ending.
            self._run_on(entry.position, to_the_end=entry.position.phase == OVER and isinstance(entry, Fix))
        if self.waiting:
            self.deferred.append(entry)
        else:
            self._compare_or_fix(entry)

    def _waiting_line_played(self) -> None:
        while self.deferred and all(waiting.line.line > self.deferred[0].line for waiting in self.waiting):
            self._compare_or_fix(self.deferred.pop(0))

    def _compare_or_fix(self, entry: Expect | Fix) -> None:
        self.line = entry.line
        if isinstance(entry, Expect):
            self._compare(entry)
            return
        # Later lines may have come already, so nothing is filled in that they could still say.
        while (
            (work := flow.due(self.state))
            and self.state.round == self._played
            and not self._has_reached(entry.position)
            and not self._would_end(work)
        ):
            self.advance(work)
        self._fix(entry)

    def _compare(self, entry: Expect) -> None:
        """What is left of running on is done on a copy, since later lines may yet say it otherwise."""
        seen, position = self, entry.position
        if self.state.round == self._played and self.state.ended is None:
            seen = self.copy()
            seen.waiting, seen.deferred = [], []
            seen._run_on(position)
        state = seen.state
        if position.to_move is not None and not state.begun:
            flow.settle(state := state.copy())
        found = differences(state, position)
        if wrong := [difference for difference in found if difference.sure]:
            if seen is not self:
                self.waiting, self.deferred = [], []
                self._run_on(position)
            message = _("; ").join(self.describe(state, difference) for difference in wrong)
            raise Stop("mismatch", message, entry.line, differences=wrong)
        self.warnings += [Caution(entry.line, None, self.describe(state, difference)) for difference in found]
        self.mark("expect", entry.line)

    def describe(self, state: State, difference: Difference) -> str:
        """A search that throws its mismatches away overrides this, to spare the wording."""
        return stops.describe(state, difference)

    def _fix(self, entry: Fix) -> None:
        state, position = self.state, entry.position
        # Keys that are impossible by themselves are refused. A clash with the rest is the table's own slip.
        phase = position.phase or state.phase_name
        alone = Position(position.place, 0 if phase == SETUP else 1, phase, position.values)
        with suppress(Unreadable):
            if refusal := self._impossible(
                positions.start(self.setting, alone, lambda type_, *_whose: Unknown(type_)), position
            ):
                raise refusal
        changed = _("; ").join(
            self.describe(state, difference) for difference in differences(state, position) if difference.sure
        )
        round_ = state.round
        positions.fix(fixed := state.copy(), position, self.unknown)
        self.use(fixed)
        if fixed.round != round_:
            self._opened = self._played = fixed.round - self._at_round_start()
        elif not self._at_round_start():
            self._opened = self._played = fixed.round
        message = _("the replay goes on from the values given by 'fix'") + (
            _(" ({hint})").format(hint=changed) if changed else ""
        )
        self.warnings.append(Caution(entry.line, None, message))
        if clash := self._impossible(fixed, position):
            self.warnings.append(Caution(entry.line, clash.rule, clash.message))
        self.mark("fix", entry.line, changed)

    def _impossible(self, state: State, position: Position) -> Stop | None:
        if (firing := positions.impossible(state)) is None or firing.broke is None:
            return None
        reads = self.setting.ruleset.rules[firing.rule].reads
        places = [
            given.place
            for given in position.values
            if given.seat in (None, firing.seat) and given.field.name in reads
        ]
        place = places[0] if places else position.place
        message = _("this position can't exist: {cause}").format(
            cause=Writer(self.setting).message(firing.broke)
        )
        return Stop("unreadable", message, place.line, firing.rule, place, firing=firing)
