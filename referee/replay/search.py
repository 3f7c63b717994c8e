"""One move's search for its place: at each decision, whether it is played, waits, or is refused."""

from collections import deque
from itertools import takewhile
from typing import NamedTuple, Protocol

from referee.engine import flow, judge
from referee.engine.state import State
from referee.engine.table import Foul
from referee.language.model.values import Unseen
from referee.logs.entries import WrittenMove
from referee.logs.sheets.cells import Order
from referee.replay import blame, problems
from referee.replay.blame import is_among
from referee.replay.events import LeftOutAs, LeftOutMove
from referee.replay.problems import Problem, Turn, unknowns_to_reveal, values_missing
from referee.replay.stepper import forced_pass


class Waiting(NamedTuple):
    """A move that must wait for other players. `phase` is the first phase in which it could belong."""

    move: WrittenMove
    round: int
    phase: int


# If a move isn't played at a decision, it waits, a move is filled in before it, or it is refused.
Instead = Waiting | LeftOutMove | Problem


class Placing(Protocol):
    """What a search asks of the `Placer`."""

    waiting: list[Waiting]
    turns: deque[Turn]
    named_round: int

    def last_waiting(self, seat: int | None) -> Waiting | None: ...
    def left_out(self, seats: list[int], *kinds: LeftOutAs) -> LeftOutMove | None: ...
    def gap(self, seats: list[int], may_reveal: bool = True) -> LeftOutMove | None: ...
    def check_reveals(self) -> None: ...
    def lacks_round_line(self, move: WrittenMove) -> bool: ...


class MoveSearch:
    """One move's search for its place. It decides what to do at each decision, and changes nothing."""

    # The table at the current decision.
    state: State

    def __init__(self, placer: Placing, move: WrittenMove, waited: Waiting | None) -> None:
        self.placer, self.move, self.waited = placer, move, waited
        # The phase and round where it was first tried.
        self.first_phase = self.first_round = -1
        # If the move fits nowhere later either, its first foul says best why.
        self.first_foul: Problem | None = None

    def decide(self, state: State) -> judge.Play | Instead:
        self.state, move, any_time = state, self.move, self.move.any_time
        if state.ended is not None:
            return self.first_foul or self._after_the_end()
        if self.first_phase < 0:
            self.first_phase, self.first_round = state.phase, state.round
        last_round = self.waited.round + any_time if self.waited else self.first_round + 1
        if state.round > last_round or (move.round is not None and state.round > move.round + any_time):
            return self.first_foul or self._out_of_place()
        if self.placer.waiting and not self.waited and self.placer.last_waiting(move.seat):
            # It can't overtake its player's own moves, nor wait behind them in this round.
            return self._fill_or_refuse(flow.movers(state))
        if any_time and (instead := self._after_earlier_lines()):
            return instead
        try:
            plays = judge.matching_plays(state, move.seat, move.parses)
        except Unseen:
            # It can't be told which of the moves that are owed this is.
            if not (state.doubts and (seats := self._own_turn() or flow.movers(state))):
                raise
            return LeftOutMove(seats[0], LeftOutAs.UNKNOWN, flow.offers(state, seats[0])[0])
        if len(plays) > 1:
            return problems.SeveralPlayers([play[0] for play in plays], line=move.line, move=move)
        if plays:
            return plays[0]
        return (self.first_foul or self._out_of_place()) if any_time else self._not_here()

    def decide_after_foul(self, play: judge.Play, foul: Foul) -> Instead:
        seat, kind = play[0], play[1].kind
        problem = problems.broken_rule(
            self.move if kind.for_the_table else self.move._replace(seat=seat), foul
        )
        self.first_foul = self.first_foul or problem
        # An any-time move may be legal after a move that the log leaves out, so keep looking.
        return forced_pass(self.state, seat) or (self._not_here() if kind.any_time else problem)

    def _after_earlier_lines(self) -> Waiting | LeftOutMove | None:
        """Lets earlier waiting lines go before an any-time move, as far as they can without its player."""
        state, move = self.state, self.move
        if not written_before(self.placer.waiting, move):
            return None
        if move.seat not in flow.movers(state):
            return self._later_phase()
        drops_out = any(kind.drops_out for kind, _values in move.parses)
        return self.placer.left_out(self._own_turn()) if drops_out else None

    def _not_here(self) -> Instead:
        """Decides what becomes of a move that can't be played at this decision."""
        state, move, own = self.state, self.move, self._own_turn()
        phase, movers = state.current_phase, flow.movers(state)
        if move.seat is None and not move.for_the_table:
            # A move with no player's name can't be queued behind that player's moves, so it can't wait.
            return self._fill_or_refuse(movers)
        if phase.once:
            # The phase's move belongs to no player, so in the same round any player's line may wait past it.
            if state.round != self.first_round:
                return self._fill_or_refuse(movers)
            return self._fill_or_refuse(own) if own and state.owed else self._wait_or_fill(movers)
        if phase.in_turn:
            # The written order is the order of play, except in a sheet whose layout doesn't give that.
            if self._is_in_order_of_play():
                return self._fill_or_refuse(movers)
            if not own and move.seat in state.to_move and is_among(move, phase.offers):
                return Waiting(move, state.round, state.phase)
        # Its player's own moves are filled in first. Once they finish the phase, it waits for the others.
        return self._fill_or_refuse(own) if own else self._wait_or_fill([] if self.waited else movers)

    def _own_turn(self) -> list[int]:
        """`[seat]` if the move's player is to move, and otherwise an empty list."""
        seat = self.move.seat
        return [seat] if seat is not None and seat in flow.movers(self.state) else []

    def _is_in_order_of_play(self) -> bool:
        """Whether the move's place in the log shows that it came before the moves now awaited."""
        state, move = self.state, self.move
        if move.order is not Order.WITHIN_A_PHASE:
            return move.order is Order.WRITTEN
        earlier = {one.seat for one in written_before(self.placer.waiting, move)}
        return is_among(move, state.current_phase.offers) and earlier.isdisjoint(flow.movers(state))

    def _wait_or_fill(self, seats: list[int]) -> Instead:
        """Waits for a later phase if it can. After a foul, it can't in a later round or past a reveal."""
        state, foul = self.state, self.first_foul
        if foul and (state.round > self.first_round or unknowns_to_reveal(state, flow.movers(state))):
            return foul
        return self._later_phase() or self._fill_or_refuse(seats)

    def _later_phase(self) -> Waiting | None:
        phase = first_phase_for(self.state, self.move, self.state.phase + 1)
        return None if phase is None else Waiting(self.move, self.state.round, phase)

    def _fill_or_refuse(self, seats: list[int]) -> LeftOutMove | Problem:
        """A fill-in for one of `seats` (or any secret move, before an any-time move), else the problem."""
        left_out = self.placer.left_out(seats)
        if not left_out and self.move.any_time:
            left_out = self.placer.left_out(flow.movers(self.state), LeftOutAs.SECRET)
        if not (left_out or self.first_foul or self.move.any_time):
            left_out = self.placer.gap(seats, may_reveal=bool(self._later_phase()))
        return left_out or self.first_foul or self._stuck(seats)

    # ---- Why it is refused

    def _stuck(self, seats: list[int]) -> Problem:
        """The problem where these players owe a move that can't be filled in."""
        # In a sheet, the reveal that a move waits for may just be further along the same row.
        if self.move.order is Order.WRITTEN:
            self.placer.check_reveals()
        if (unknowns := unknowns_to_reveal(self.state, seats)) and self._later_phase():
            return values_missing(self.state, self.move.line, unknowns, self.move)
        return self._out_of_place(self.placer.lacks_round_line(self.move))

    def _out_of_place(self, lacks_round_line: bool = False) -> Problem:
        placer, move, named = self.placer, self.move, self._named_round()
        round_ = self.first_round if named is None else named
        ahead = [Turn(*one, one.move.seat) for one in placer.waiting if not self.waited]
        turns = [turn for turn in (*placer.turns, *ahead) if turn.round == round_]
        phase = self.first_phase if round_ else 0
        problem = blame.out_of_place(self.state, move, phase, round_, turns, is_sure=named is not None)
        problem.missing_round = self.state.round if lacks_round_line else None
        return problem

    def _named_round(self) -> int | None:
        """The move's round, if it is given by its row, a `round:` line or an earlier move of its line."""
        placer, move = self.placer, self.move
        last = next((turn for turn in reversed(placer.turns) if not turn.filled), None)
        if move.round is None and last and last.round >= placer.named_round:
            return last.round if last.move.line == move.line or last.round == placer.named_round else None
        return move.round

    def _after_the_end(self) -> Problem:
        """The problem for a move left when the game ends: out of place, or else after the end."""
        state, first = self.state, self.first_phase
        in_mid_round = first not in (-1, state.ruleset.first_phase)
        if in_mid_round and first_phase_for(state, self.move, first) == first:
            return self._out_of_place()
        return blame.after_the_end(state, self.move)


def written_before(waiting: list[Waiting], move: WrittenMove) -> list[WrittenMove]:
    """The waiting moves that stand before this one in the log."""
    return list(takewhile(lambda other: other is not move, (one.move for one in waiting)))


def first_phase_for(state: State, move: WrittenMove, earliest: int) -> int | None:
    """The first phase of this round, from `earliest` on, where the move can come up."""
    phases = state.ruleset.phases_of(state.round)
    for index in range(earliest, len(phases)):
        if is_among(move, phases[index].offers):
            return index
    return None
