"""Finds each written move its place in play: which moves must wait, and what is filled in before them."""

from collections.abc import Callable
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.state import State
from referee.errors import RulesetError
from referee.i18n import N_
from referee.language.model.ruleset import Phase
from referee.language.model.values import Message, Unknown, Unseen
from referee.logs.entries import WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.sheets.cells import Order
from referee.replay import problems
from referee.replay.filling import Filling, LeftOutAs, filling, must_pass, unrevealed
from referee.replay.problems import BrokenRule, Problem, SeveralPlayers, Stopped
from referee.replay.stepper import Stepper


class Waiting(NamedTuple):
    """A move that has run ahead of the other players. `phase` is the first where it could belong."""

    move: WrittenMove
    round: int
    phase: int


class Placer:
    """`opened` is the last round that has begun, and `played` the last in which anything has happened.

    It calls `before_placing` when a move's turn may have come, and `after_waiting` each time that a move
    which waited has been played. `in_hand` is the newest move, until it is played or left to wait.
    """

    def __init__(
        self,
        stepper: Stepper,
        before_placing: Callable[[WrittenMove], None] = lambda move: None,
        after_waiting: Callable[[], None] = lambda: None,
    ) -> None:
        self.stepper = stepper
        self.before_placing = before_placing
        self.after_waiting = after_waiting
        self.in_hand: WrittenMove | None = None
        self.waiting: list[Waiting] = []
        self.opened = self.played = 0

    def _last_waiting(self, seat: int | None) -> Waiting | None:
        for waiting in reversed(self.waiting):
            if waiting.move.seat == seat:
                return waiting
        return None

    def take(self, move: WrittenMove) -> None:
        """Plays a move, or keeps it until the other players have caught up."""
        last = self._last_waiting(move.seat) if self.waiting else None
        if last and (phase := self._later_phase(move, last.phase)) is not None:
            self.waiting.append(Waiting(move, last.round, phase))
            return
        self.in_hand = move
        phase, self.in_hand = self._place(move, None), None
        if phase is not None:
            self.waiting.append(Waiting(move, self.stepper.state.round, phase))
        elif self.waiting:
            self.play_waiting()

    def _place(self, move: WrittenMove, since: Waiting | None) -> int | None:
        """Plays a move, filling in what it needs, and gives None; or gives the phase that it must wait for.

        `since` is given for a move that has been waiting already.
        """
        stepper, any_time = self.stepper, move.any_time
        # The phase and round where it was first tried, and its first foul where a pass was forced.
        first: tuple[int, int] | None = None
        excused: Problem | None = None
        while True:
            if since or (self.waiting and self._last_waiting(move.seat) is None):
                self.before_placing(move)
            if since or not self.waiting:
                self.settle(since.round if since and not any_time else None)
            elif self.play_waiting() or self.settle(self.waiting[0].round):
                continue
            state, stepper.line = stepper.state, move.line
            if state.ended is not None:
                raise Stopped(excused or self._too_late(move, first))
            first = first or (state.phase, state.round)
            if move.round is not None and state.round > move.round + any_time:
                raise Stopped(excused or problems.past_its_round(state, move, first[0], move.round))
            if state.round > (since.round + any_time if since else first[1] + 1):
                raise Stopped(excused or problems.misfit(state, move, *first))
            behind = since is None and bool(self.waiting) and self._last_waiting(move.seat) is not None
            if any_time and not behind and self._written_before(move):
                # Those lines come first, as far as they can without a move that this player has yet to write.
                own = [seat for seat in flow.movers(state) if seat == move.seat]
                if not own and (phase := self._later_phase(move, state.phase + 1)) is not None:
                    return phase
                if any(kind.drops_out for kind, _values in move.parses) and self.fill(own):
                    continue
            if not behind and (found := judge.openings(state, move.seat, move.parses)):
                if len(found) > 1:
                    raise Stopped(SeveralPlayers([play[0] for play in found], line=move.line, move=move))
                seat, offer, values = found[0]
                if (foul := stepper.play(seat, offer, values)) is None:
                    if not offer.kind.any_time:
                        self.opened = self.played = state.round
                    elif state.ended is not None:
                        self._overtake(move)
                    return None
                broken = problems.broken_rule(move if offer.kind.nobodys else move._replace(seat=seat), foul)
                # If the move fits nowhere later either, this foul says best why.
                excused = excused or broken
                if forced := must_pass(state, seat):
                    self._fill_in(seat, forced)
                    continue
                # A move at any time may have come after something that the log leaves out.
                if not offer.kind.any_time:
                    raise Stopped(broken)
            elif any_time and not behind:
                raise Stopped(excused or problems.misfit(state, move, *first))
            seats, current = flow.movers(state), state.current
            may_wait = state.round == first[1] if current.once else not current.in_turn
            # Where its place in a sheet doesn't say that it came first, it waits for its turn.
            for_its_turn = current.in_turn and not current.once and self._runs_ahead(move)
            may_wait |= for_its_turn
            if may_wait and (move.seat is not None or move.nobodys) and not behind:
                if move.seat in seats and (state.owed or not current.once):
                    seats = [seat for seat in seats if seat == move.seat]
                elif for_its_turn and move.seat in state.to_move and _is_offered(move, current):
                    return state.phase
                elif excused and (state.round > first[1] or unrevealed(state, seats)):
                    # A foul doesn't wait for another chance in a later round, or past a reveal.
                    raise Stopped(excused)
                elif (phase := self._later_phase(move, state.phase + 1)) is not None:
                    return phase
                elif since and not current.once:
                    seats = []
            if not (self.fill(seats) or (any_time and self.fill(flow.movers(state), _is_secret))):
                raise Stopped(excused or self._stuck(move, seats, *first))

    def _runs_ahead(self, move: WrittenMove) -> bool:
        """Whether it may wait in a phase that goes in turn."""
        if move.order is not Order.WITHIN_A_PHASE:
            return move.order is Order.OWN
        state = self.stepper.state
        earlier = (one.move.seat for one in self._written_before(move))
        return not _is_offered(move, state.current) or not {*flow.movers(state)}.isdisjoint(earlier)

    def _written_before(self, move: WrittenMove) -> list[Waiting]:
        return [one for one in self.waiting if one.move[:2] < move[:2]]

    def _overtake(self, move: WrittenMove) -> None:
        """A move at any time has ended the game. Those written before it were made, but can't be judged."""
        if earlier := self._written_before(move):
            words = N_("this line was still waiting for other players when the game ended, and isn't judged")
            for line in dict.fromkeys(one.move.line for one in earlier):
                self.stepper.warn(Message(words), line=line)
            self.waiting = self.waiting[len(earlier) :]

    def _too_late(self, move: WrittenMove, first: tuple[int, int] | None) -> Problem:
        """A move too many in a phase is just that, even if filling in for it has ended the game."""
        state = self.stepper.state
        if first and self._later_phase(move, first[0]) == first[0] != state.setting.machine.first_phase:
            return problems.misfit(state, move, *first)
        return problems.after_the_end(state, move)

    def _later_phase(self, move: WrittenMove, earliest: int) -> int | None:
        """The first phase of this round, from `earliest` on, where the move can come up."""
        phases = self.stepper.setting.ruleset.phases_of(self.stepper.state.round)
        for index in range(earliest, len(phases)):
            if _is_offered(move, phases[index]):
                return index
        return None

    def play_waiting(self) -> bool:
        """Plays the waiting moves that can now be played, and says whether anything happened."""
        stepper = self.stepper
        line, progress, index = stepper.line, False, 0
        held: set[int | None] = set()
        while index < len(self.waiting):
            waiting = self.waiting[index]
            if waiting.move.seat in held:
                index += 1
                continue
            state, before = stepper.state, _turn(stepper.state)
            try:
                played = self._place(waiting.move, waiting) is None
            except Unseen as unseen:
                raise Stopped(self.lacking(waiting.move, [unseen.unknown], looked=True)) from None
            if played:
                self.waiting = [other for other in self.waiting if other is not waiting]
                self.after_waiting()
            if played or before != _turn(state):
                progress, index, held = True, 0, set()
            else:
                held.add(waiting.move.seat)
        stepper.line = line
        return progress

    def settle(self, round_: int | None = None) -> bool:
        """Advances to the next decision, within the round if one is given. Says whether it moved."""
        stepper, progress = self.stepper, False
        while (work := flow.due(stepper.state)) and round_ in (None, stepper.state.round):
            stepper.advance(work)
            progress = True
        return progress

    def fill(self, seats: list[int], wanted: Callable[[Filling], bool] | None = None) -> bool:
        """Fills in one step for the first of these players who has one."""
        state = self.stepper.state
        for seat in seats:
            found = filling(state, seat, secrets=self.opened == state.round)
            if found and (wanted is None or wanted(found)):
                self._fill_in(seat, found)
                return True
        return False

    def _fill_in(self, seat: int, found: Filling) -> None:
        if foul := self.stepper.fill(seat, found):
            parse = found.offer.kind, found.values
            text = Writer(self.stepper.setting).move(*parse)
            raise Stopped(
                problems.broken_rule(WrittenMove(self.stepper.line or 0, 0, seat, text, [parse]), foul)
            )

    def _stuck(self, move: WrittenMove, seats: list[int], phase: int, round_: int) -> Problem:
        # What waits in a sheet may be behind a reveal that is only further along the row.
        if move.order is Order.WRITTEN:
            self.check_reveals()
        state = self.stepper.state
        if (unknowns := unrevealed(state, seats)) and self._later_phase(move, state.phase + 1) is not None:
            return self.lacking(move, unknowns)
        return problems.misfit(state, move, phase, round_, self._lacks_round_line(move))

    def check_reveals(self) -> None:
        """A move that waits behind a reveal which never came has gone past it."""
        state = self.stepper.state
        if self.waiting and state.ended is None and (unknowns := unrevealed(state, flow.movers(state))):
            raise Stopped(self.lacking(self.waiting[0].move, unknowns))

    def lacking(self, move: WrittenMove, unknowns: list[Unknown], looked: bool = False) -> Problem:
        return problems.values_missing(self.stepper.state, move.line, unknowns, move, looked)

    def _lacks_round_line(self, move: WrittenMove) -> bool:
        """Whether the move would have had its place, had the round been begun with `round:`."""
        if self.opened == self.stepper.state.round:
            return False
        trial = Placer(self.stepper.copy())
        trial.opened = self.stepper.state.round
        try:
            return trial._place(move, None) is None
        except Stopped as stopped:
            return isinstance(stopped.problem, BrokenRule)
        except (Unseen, RulesetError):
            return False


def _turn(state: State) -> object:
    return state.phase, state.round, state.current.in_turn and state.to_move[:1]


def _is_offered(move: WrittenMove, phase: Phase) -> bool:
    return any(kind.name in phase.offers for kind, _values in move.parses)


def _is_secret(found: Filling) -> bool:
    return found.why is LeftOutAs.SECRET
