"""Finds each line its place in play: which lines must wait, and what is filled in before them."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.state import Setting, Values
from referee.errors import RulesetError
from referee.logs.script import Line
from referee.model.values import Unknown, Unseen, Value
from referee.notation.write import Writer
from referee.replay.filling import Filling, filling, must_pass, unrevealed
from referee.replay.stepper import Care, Table
from referee.words import problems as stops
from referee.words.problems import Stop


class Waiting(NamedTuple):
    """A line that has run ahead of the other players. `phase` is the first where it could belong."""

    line: Line
    round: int
    phase: int


class Placing(Table):
    def __init__(self, setting: Setting, care: Care, assume: Mapping[int, Value] | None) -> None:
        super().__init__(setting, care, assume)
        self.waiting: list[Waiting] = []
        # The last round that has begun, and the last in which anything has happened.
        self._opened = self._played = 0

    def copy(self) -> Self:
        twin = super().copy()
        twin.waiting = list(self.waiting)
        return twin

    def _waiting_line_played(self) -> None:
        """For whatever waits with the lines."""

    def _last_waiting(self, seat: int | None) -> Waiting | None:
        for waiting in reversed(self.waiting):
            if waiting.line.seat == seat:
                return waiting
        return None

    def _feed_line(self, line: Line) -> None:
        last = self._last_waiting(line.seat)
        if last and (phase := self._later_phase(line, last.phase)) is not None:
            self.waiting.append(Waiting(line, last.round, phase))
            return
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
            behind = since is None and self._last_waiting(line.seat) is not None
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
                self._waiting_line_played()
            if played or before != (state.phase, state.round):
                progress, index, held = True, 0, set()
            else:
                held.add(waiting.line.seat)
        self.line = line
        return progress

    def _settle(self, round_: int | None = None) -> bool:
        """Advances to the next decision, within the round if one is given. Says whether it moved."""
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
