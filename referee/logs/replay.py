"""Plays a log's entries on a table: where each line belongs, which must wait, and what is filled in."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple, Self

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.state import Setting, State, Values
from referee.errors import RulesetError, Unreadable
from referee.i18n import _
from referee.logs import position as positions
from referee.logs import stops
from referee.logs.compare import differences
from referee.logs.filling import Filling, filling, must_pass, unrevealed
from referee.logs.position import Position
from referee.logs.script import Entry, Expect, Fix, Line, Note, Round, Unread
from referee.logs.stops import Stop
from referee.logs.table import Care, Table, Warning
from referee.model.values import Unknown, Unseen, Value
from referee.notation.write import Writer


class Waiting(NamedTuple):
    """A line that has run ahead of the other players. `phase` is the first where it could belong."""

    line: Line
    round: int
    phase: int


class Replay(Table):
    """Call `begin`, `feed` each entry, and `finish` to run on. Each raises Stop at the first problem."""

    def __init__(
        self, setting: Setting, care: Care = Care.FAST, assume: Mapping[int, Value] | None = None
    ) -> None:
        super().__init__(setting, care, assume)
        self.waiting: list[Waiting] = []
        # An `expect` or `fix` waits for the lines that were waiting when it came.
        self.deferred: list[Expect | Fix] = []
        # The last round that has begun, and the last in which anything has happened.
        self._opened = self._played = 0
        self._may_repeat_round = True

    def copy(self) -> Self:
        twin = super().copy()
        twin.waiting, twin.deferred = list(self.waiting), list(self.deferred)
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
            self.warnings.append(Warning(self.line, None, message))
        except Unreadable as error:
            raise stops.unreadable(error, self.line) from None

    def catch_up(self) -> None:
        """Goes on to the next decision, for a view of the table. Only what has one answer is filled in, for lines that wait."""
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

    # ---- Lines

    def _feed_line(self, line: Line) -> None:
        if self.waiting:
            last = next((w for w in reversed(self.waiting) if w.line.seat == line.seat), None)
            if last and (phase := self._later_phase(line, last.phase)) is not None:
                self.waiting.append(Waiting(line, last.round, phase))
                return
        self._may_repeat_round = False
        if (phase := self._place(line, None)) is not None:
            self.waiting.append(Waiting(line, self.state.round, phase))
        elif self.waiting:
            self._drain()

    def _place(self, line: Line, since: Waiting | None) -> int | None:
        """Plays a line, filling in what it needs. If it must wait, gives the phase that it waits for."""
        first: tuple[int, int] | None = None
        excused: Stop | None = None
        while True:
            if since or not self.waiting:
                self._settle(since.round if since else None)
            elif self._drain() or self._settle(self.waiting[0].round):
                continue
            state, self.line = self.state, line.line
            if state.ended is not None:
                # A move too many in a phase is just that, even if filling in for it has ended the game.
                here = (
                    first
                    and self._later_phase(line, first[0]) == first[0] != self.setting.machine.first_phase
                )
                raise excused or (
                    stops.misfit(state, line, *first) if first and here else stops.after_the_end(state, line)
                )
            first = first or (state.phase, state.round)
            if state.round > (since.round if since else first[1] + 1):
                raise excused or stops.misfit(state, line, *first)
            behind = (
                since is None and any(w.line.seat == line.seat for w in self.waiting)
                if self.waiting
                else False
            )
            if not behind and (found := self._open(line)):
                seat, offer, values = found
                if (foul := self.play(seat, offer, values)) is None:
                    self._opened = self._played = state.round
                    return None
                refusal = stops.foul(state, line._replace(seat=seat), foul)
                if (forced := must_pass(state, seat)) is None:
                    raise refusal
                # The pass is filled in first. If the line then fits nowhere, this foul says best why.
                excused = excused or refusal
                self._fill_in(seat, forced)
                continue
            seats = flow.movers(state)
            if line.seat is not None and not state.current.in_turn and not behind:
                if line.seat in seats:
                    seats = [line.seat]
                elif (phase := self._later_phase(line, state.phase + 1)) is not None:
                    return phase
                elif since:
                    seats = []
            if not self._fill(seats):
                raise excused or self._stuck(line, seats, *first)

    def _open(self, line: Line) -> tuple[int, Offer, Values] | None:
        found = judge.openings(self.state, line.seat, line.readings)
        if len(found) > 1:
            raise stops.several(self.state, line, [seat for seat, _offer, _values in found])
        return found[0] if found else None

    def _later_phase(self, line: Line, earliest: int) -> int | None:
        """The first phase of this round, from `earliest` on, where the line's move can come up."""
        phases = self.setting.ruleset.phases
        for index in range(earliest, len(phases) if self.state.round else 1):
            for kind, _values in line.readings:
                if kind.name in phases[index].offers:
                    return index
        return None

    def _drain(self) -> bool:
        """Plays the waiting lines that can now be played, and says whether anything happened."""
        line, progress, index = self.line, False, 0
        held: set[int | None] = set()
        while index < len(self.waiting):
            waiting = self.waiting[index]
            if waiting.line.seat in held:
                index += 1
                continue
            state, before = self.state, (self.state.phase, self.state.round)
            try:
                played = self._place(waiting.line, waiting) is None
            except Unseen as unseen:
                raise self._undetermined(waiting.line.line, [unseen.unknown], waiting.line) from None
            if played:
                del self.waiting[index]
                self._look_at_deferred()
            if played or before != (state.phase, state.round):
                progress, index, held = True, 0, set()
            else:
                held.add(waiting.line.seat)
        self.line = line
        return progress

    def _settle(self, round_: int | None = None) -> bool:
        """Advances to the next decision, but not past the end of a given round. Says whether anything happened."""
        progress = False
        while (work := flow.due(self.state)) and round_ in (None, self.state.round):
            self.advance(work)
            progress = True
        return progress

    def _fill(self, seats: list[int], wanted: Callable[[Filling], bool] | None = None) -> bool:
        """Fills in one step for the first of these players who has one."""
        for seat in seats:
            found = filling(self.state, seat, secrets=self._opened == self.state.round)
            if found and (wanted is None or wanted(found)):
                self._fill_in(seat, found)
                return True
        return False

    def _fill_in(self, seat: int, found: Filling) -> None:
        if foul := self.fill(seat, found):
            text = Writer(self.setting).move(found.offer.kind, found.values)
            raise stops.foul(
                self.state, Line(self.line or 0, 0, seat, text, [(found.offer.kind, found.values)]), foul
            )

    def _stuck(self, line: Line, seats: list[int], phase: int, round_: int) -> Stop:
        self._check_reveals()
        unknowns = [unknown for seat in seats for unknown in unrevealed(self.state, seat)]
        if unknowns and self._later_phase(line, self.state.phase + 1) is not None:
            return self._undetermined(line.line, unknowns, line)
        return stops.misfit(self.state, line, phase, round_, self._lacks_round_line(line))

    def _check_reveals(self) -> None:
        """A line that waits behind a reveal which never came has gone past it."""
        if self.waiting and self.state.ended is None and (unknowns := self._unrevealed()):
            raise self._undetermined(self.waiting[0].line.line, unknowns, self.waiting[0].line)

    def _unrevealed(self) -> list[Unknown]:
        return [unknown for seat in flow.movers(self.state) for unknown in unrevealed(self.state, seat)]

    def _undetermined(self, line: int | None, unknowns: list[Unknown], move: Line | None = None) -> Stop:
        return stops.undetermined(self.state, line, unknowns, move)

    def _lacks_round_line(self, line: Line) -> bool:
        """Whether the line would have had its place, had the round been begun with `round:`."""
        if self._opened == self.state.round:
            return False
        trial = self.copy()
        trial._opened, trial.waiting = self.state.round, []
        try:
            return trial._place(line, None) is None
        except (Stop, Unseen, RulesetError) as error:
            return isinstance(error, Stop) and error.verdict == "illegal" and not error.misfit

    # ---- Rounds, and looks at the table

    def _at_round_start(self) -> bool:
        state = self.state
        return (
            not state.begun
            and state.ended is None
            and (state.round == 0 or state.phase == self.setting.machine.first_phase)
        )

    def _run_on(self, phase: str | None = None, wanted: Callable[[Filling], bool] | None = None) -> None:
        round_ = max(self._played, self.waiting[0].round if self.waiting else 0)
        while self.state.ended is None and self.state.round == round_ and self.state.current.name != phase:
            if self.waiting and self._drain():
                continue
            if work := flow.due(self.state):
                self.advance(work)
            elif not self._fill(flow.movers(self.state), wanted):
                return
        if self.waiting and self.state.current.name != phase:
            self._drain()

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
            # Going past an optional move is left to the comparison, so that the move may still be written.
            self._run_on(
                entry.position.phase,
                None if isinstance(entry, Fix) else lambda found: found.why != "optional",
            )
        if self.waiting:
            self.deferred.append(entry)
        else:
            self._compare_or_fix(entry)

    def _look_at_deferred(self) -> None:
        while self.deferred and all(waiting.line.line > self.deferred[0].line for waiting in self.waiting):
            self._compare_or_fix(self.deferred.pop(0))

    def _compare_or_fix(self, entry: Expect | Fix) -> None:
        """Later lines may have come already, so running on must fill in nothing that they could still say."""
        self.line = entry.line
        if isinstance(entry, Fix):
            while (
                (work := flow.due(self.state))
                and self.state.round == self._played
                and self.state.current.name != entry.position.phase
            ):
                self.advance(work)
            return self._fix(entry)
        seen = self
        if self.state.round == self._played and self.state.ended is None:
            seen = self.copy()
            seen.waiting, seen.deferred = [], []
            seen._run_on(entry.position.phase)
        state = seen.state
        if entry.position.to_move is not None and not state.begun:
            flow.settle(state := state.copy())
        found = differences(state, entry.position)
        if wrong := [difference for difference in found if difference.sure]:
            if seen is not self:
                self.waiting, self.deferred = [], []
                self._run_on(entry.position.phase)
            message = _("; ").join(stops.describe(state, difference) for difference in wrong)
            raise Stop("mismatch", message, entry.line, differences=wrong)
        self.warnings += [
            Warning(entry.line, None, stops.describe(state, difference)) for difference in found
        ]
        return self.mark("expect", entry.line)

    def _fix(self, entry: Fix) -> None:
        state, position = self.state, entry.position
        # Keys that can't be so in any position are refused. Keys that only clash with the rest are the table's own slip.
        alone = Position(position.place, values=position.values)
        with suppress(Unreadable):
            if refusal := self._impossible(
                positions.start(self.setting, alone, lambda type_, *_whose: Unknown(type_)), position
            ):
                raise refusal
        changed = _("; ").join(
            stops.describe(state, difference)
            for difference in differences(state, position)
            if difference.sure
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
        self.warnings.append(Warning(entry.line, None, message))
        if clash := self._impossible(fixed, position):
            self.warnings.append(Warning(entry.line, clash.rule, clash.message))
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
