"""Finds each written move its place in play: which moves must wait, and what is filled in before them."""

from collections import deque
from collections.abc import Callable
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.flow import Transition, awaited_moves
from referee.engine.gaps import require_known_turn
from referee.engine.state import State
from referee.engine.table import Foul, Offer, Values
from referee.i18n import N_
from referee.language.model.values import Message, Unknown, Unseen
from referee.logs.entries import Round, WrittenMove
from referee.logs.position import Position
from referee.logs.sheets.cells import Order
from referee.replay import blame, problems
from referee.replay.blame import is_offered
from referee.replay.events import LeftOutAs, LeftOutMove, RoundBegun
from referee.replay.problems import (
    Problem,
    ProblemFound,
    SeveralPlayers,
    Turn,
    WrongRound,
    unknowns_to_reveal,
)
from referee.replay.stepper import Stepper, find_left_out_move, forced_pass

# How many turns are remembered, to say why a move comes too late: more than any round has.
_TURNS_KEPT = 200


class Waiting(NamedTuple):
    """A move that must wait for other players. `phase` is the first phase in which it could belong."""

    move: WrittenMove
    round: int
    phase: int


class RunOnLimit(Enum):
    """How far to play a round on without reading another line of the log."""

    # Only the engine's automatic steps, stopping before the game would end.
    ENGINE_ONLY = auto()
    # Also fills in left-out moves, but stops before an optional move or the game's end.
    CAUTIOUSLY = auto()
    # The same, but doesn't stop where a gap leaves it open whether the game ends.
    PAST_DOUBTS = auto()
    FULLY = auto()


class Placer:
    """Gives moves to a stepper in the order of play, and keeps those that must wait for other players.

    It calls `before_move` when a move's turn may have come, and `after_waiting` once one that waited
    has been played.
    """

    def __init__(
        self,
        stepper: Stepper,
        before_move: Callable[[WrittenMove], None] = lambda move: None,
        after_waiting: Callable[[], None] = lambda: None,
    ) -> None:
        self.stepper = stepper
        self._before_move = before_move
        self._after_waiting = after_waiting
        self.waiting: list[Waiting] = []
        # The newest move, until it is played or left to wait.
        self.newest: WrittenMove | None = None
        # The last round that has begun, and the last in which anything has happened.
        self.begun_round = self.played_round = 0
        # The last round that had a `round:` line, and the latest turns.
        self.named_round = -1
        self.turns = deque[Turn](maxlen=_TURNS_KEPT)
        # The first `round:` line may repeat the starting position's round.
        self._may_repeat_round = True
        # Whether a reveal may be filled in, as a value is supposed for one that the log went past.
        self.fills_reveals = False

    def restore(self, other: "Placer") -> None:
        """Copies another placer's state into this one, including its stepper's."""
        self.stepper.restore(other.stepper)
        self.waiting, self.newest, self._may_repeat_round = list(other.waiting), None, other._may_repeat_round
        self.begun_round, self.played_round = other.begun_round, other.played_round
        self.named_round, self.turns = other.named_round, other.turns.copy()
        self.fills_reveals = other.fills_reveals

    @property
    def state(self) -> State:
        return self.stepper.state

    # ---- Moves

    def take(self, move: WrittenMove) -> None:
        """Plays a move, or keeps it until the other players have caught up."""
        self._may_repeat_round = self._may_repeat_round and move.any_time
        last = self.last_waiting(move.seat) if self.waiting else None
        if last and (phase := first_phase_for(self.state, move, last.phase)) is not None:
            self.waiting.append(Waiting(move, last.round, phase))
            return
        self.newest = move
        phase, self.newest = self._place(move, None), None
        if phase is not None:
            self.waiting.append(Waiting(move, self.state.round, phase))
        elif self.waiting:
            self.play_waiting()

    def last_waiting(self, seat: int | None) -> Waiting | None:
        for waiting in reversed(self.waiting):
            if waiting.move.seat == seat:
                return waiting
        return None

    def written_before(self, move: WrittenMove) -> list[WrittenMove]:
        """The waiting moves that stand before this one in the log."""
        return list(takewhile(lambda other: other is not move, (waiting.move for waiting in self.waiting)))

    def play_waiting(self) -> bool:
        """Plays the waiting moves that can now be played, and says whether anything happened."""
        line, progress, index = self.stepper.line, False, 0
        blocked: set[int | None] = set()
        while index < len(self.waiting):
            waiting = self.waiting[index]
            if waiting.move.seat in blocked:
                index += 1
                continue
            before = _turn(state := self.stepper.state)
            try:
                played = self._place(waiting.move, waiting) is None
            except Unseen as unseen:
                raise ProblemFound(self.values_missing(waiting.move, [unseen.unknown], looked=True)) from None
            if played:
                self.waiting = [other for other in self.waiting if other is not waiting]
                self._after_waiting()
            if played or before != _turn(state):
                progress, index, blocked = True, 0, set()
            else:
                blocked.add(waiting.move.seat)
        self.stepper.line = line
        return progress

    def _place(self, move: WrittenMove, waited: Waiting | None) -> int | None:
        """Plays a move, after any left-out moves it needs. If it must wait, returns the phase instead."""
        search = _Search(self, move, waited)
        while True:
            self._go_to_decision(move, waited)
            self.stepper.line = move.line
            if self.take_at_its_word(move, waited):
                return None
            decision = search.decide(state := self.stepper.state)
            round_, phase = state.round, state.phase
            if isinstance(decision, Play):
                self.before_play(decision)
                if (foul := self.stepper.play(*decision)) is None:
                    self.turns.append(Turn(move, round_, phase, decision.seat, decision.offer.step))
                    self._note_played(move, decision.offer)
                    return None
                decision = search.decide_after_foul(decision, foul)
            if isinstance(decision, _Wait):
                return decision.phase
            if isinstance(decision, Problem):
                raise ProblemFound(decision)
            self.stepper.fill(decision)
            self.turns.append(Turn(move, round_, phase, decision.seat, decision.offer.step, filled=True))

    def _go_to_decision(self, move: WrittenMove, waited: Waiting | None) -> None:
        """Advances to where the move can be tried. Waiting moves are played before a new one."""
        if waited:
            self._before_move(move)
            self._settle(None if move.any_time else waited.round, move)
            return
        while self.waiting:
            if self.last_waiting(move.seat) is None:
                self._before_move(move)
            if not (self.play_waiting() or self._settle(self.waiting[0].round)):
                return
        self._settle(move=move)

    def _note_played(self, move: WrittenMove, offer: Offer) -> None:
        if not offer.kind.any_time:
            self.begun_round = self.played_round = self.stepper.state.round
        elif self.state.ended is not None:
            # The moves that were written before it were made, but can't be judged any more.
            earlier = self.written_before(move)
            words = N_("this line was still waiting for other players when the game ended, and isn't judged")
            for line in dict.fromkeys(one.line for one in earlier):
                self.stepper.warn(Message(words), line=line)
            self.waiting = self.waiting[len(earlier) :]

    def lacks_round_line(self, move: WrittenMove) -> bool:
        """Whether the move would have found a place if a `round:` line had begun this round."""
        if self.begun_round == self.state.round:
            return False
        trial = Placer(self.stepper.copy())
        trial.begun_round = self.state.round
        return not (trial.stepper.attempt(lambda: trial.take(move)) or trial.waiting)

    def values_missing(self, move: WrittenMove, unknowns: list[Unknown], looked: bool = False) -> Problem:
        return problems.values_missing(self.state, move.line, unknowns, move, looked)

    def check_reveals(self) -> None:
        """Raises ProblemFound if a move is waiting on a reveal that the log has skipped."""
        state = self.state
        if (
            self.waiting
            and state.ended is None
            and (unknowns := unknowns_to_reveal(state, flow.movers(state)))
        ):
            raise ProblemFound(self.values_missing(self.waiting[0].move, unknowns))

    # ---- Gaps. This placer goes past none; GapPlacer does.

    def gap(self, seats: list[int], may_reveal: bool = True) -> LeftOutMove | None:
        """A move of one of these players that needs a line, but that the log may go past."""
        return None

    def has_arrived(self, move: WrittenMove) -> bool:
        """Whether a move may belong here, though play hasn't reached a decision."""
        return False

    def take_at_its_word(self, move: WrittenMove, waited: Waiting | None) -> bool:
        """Takes a line for a move that a gap may have called for, if there is one. Says whether there is."""
        return False

    def before_play(self, play: "Play") -> None:
        """Called once a written move has found its place, before it is judged."""

    # ---- Rounds

    def begin_round(self, entry: Round) -> None:
        """Plays a `round:` line: finishes the round in progress, and checks that this one comes next."""
        if not (self._may_repeat_round and entry.number == self.state.round):
            self.finish_round(entry)
            self.stepper.line = entry.line
            if problem := self._wrong_round(entry):
                raise ProblemFound(problem)
        self._may_repeat_round, self.begun_round, self.named_round = False, self.state.round, self.state.round
        self.stepper.emit(self.stepper.event(RoundBegun))

    def finish_round(self, entry: Round) -> None:
        self.run_on()

    def _wrong_round(self, entry: Round) -> Problem | None:
        state, (line, number) = self.state, entry
        if state.ended is not None:
            return WrongRound(number, ended=state.round, line=line, rule=state.ended or None)
        in_progress = self.begun_round >= state.round
        if number != state.round + in_progress:
            turns = (one for one in self.turns if self.named_round < one.round == number and not one.filled)
            return WrongRound(number, state.round + in_progress, line=line, opened_by=next(turns, None))
        if not in_progress:
            return None
        self._settle()
        self.check_reveals()
        if unknowns := unknowns_to_reveal(state, flow.movers(state)):
            return problems.values_missing(state, line, unknowns)
        owed = awaited_moves(state)
        return WrongRound(number, line=line, rule=owed.owed[0].rule if owed.owed else None, awaited=owed)

    # ---- Playing on without a line

    def left_out(self, seats: list[int], *kinds: LeftOutAs) -> LeftOutMove | None:
        """The first move that may be filled in for these seats, limited to `kinds` if any are given."""
        state = self.stepper.state
        for seat in seats:
            # A secret move that is filled in never begins a round.
            move = find_left_out_move(state, seat, self.begun_round == state.round, self.fills_reveals)
            if move and (not kinds or move.why in kinds):
                return move
        return None

    def _settle(self, round_: int | None = None, move: WrittenMove | None = None) -> bool:
        """Advances to the next decision or the move's place, within any round given. Says if it moved."""
        stepper, moved = self.stepper, False
        while round_ in (None, stepper.state.round) and (transition := flow.next_transition(stepper.state)):
            if move and self.has_arrived(move):
                break
            stepper.advance(transition)
            moved = True
        return moved

    def catch_up(self) -> None:
        """Advances to the next decision. Only implied moves are filled in, and only while moves wait."""

        def choose(state: State) -> LeftOutMove | None:
            return self.left_out(flow.movers(state), LeftOutAs.IMPLIED) if self.waiting else None

        for state in self.stepper.play_on(choose):
            if state.doubts and not self.waiting and flow.next_transition(state):
                require_known_turn(state)
            while not flow.next_transition(self.state) and self.play_waiting():
                pass

    def run_on(
        self, how: RunOnLimit = RunOnLimit.FULLY, until: Position | None = None, most: int | None = None
    ) -> int:
        """Plays on in this round, stopping at `until` or after `most` steps. Returns the steps taken."""
        with_moves = how is not RunOnLimit.ENGINE_ONLY
        round_ = max(self.played_round, self.waiting[0].round if self.waiting and with_moves else 0)
        kinds = () if how is RunOnLimit.FULLY else (LeftOutAs.PASS, LeftOutAs.SECRET, LeftOutAs.IMPLIED)

        def choose(state: State) -> LeftOutMove | None:
            return self.left_out(flow.movers(state), *kinds) if with_moves else None

        def far_enough() -> bool:
            state = self.stepper.state
            return state.ended is not None or state.round != round_ or is_at(state, until)

        for steps, _table in enumerate(self.stepper.play_on(choose)):
            while with_moves and self.waiting and not far_enough() and self.play_waiting():
                pass
            if far_enough():
                if with_moves and not is_at(self.state, until):
                    self.play_waiting()
                break
            if steps == most or (how is not RunOnLimit.FULLY and _ends_at_next_step(self.state, how)):
                break
        return steps


class Play(NamedTuple):
    seat: int
    offer: Offer
    values: Values


class _Wait(NamedTuple):
    phase: int


# If a move isn't played at a decision, it waits, a move is filled in before it, or it is refused.
_Instead = _Wait | LeftOutMove | Problem


class _Search:
    """One move's search for its place. It decides what to do at each decision, and changes nothing."""

    # The table at the current decision.
    state: State

    def __init__(self, placer: Placer, move: WrittenMove, waited: Waiting | None) -> None:
        self.placer, self.move, self.waited = placer, move, waited
        self.any_time = move.any_time
        # The phase and round where it was first tried.
        self.first_phase = self.first_round = -1
        # If the move fits nowhere later either, its first foul says best why.
        self.first_foul: Problem | None = None

    def decide(self, state: State) -> Play | _Instead:
        self.state = state
        move, any_time = self.move, self.any_time
        if state.ended is not None:
            return self.first_foul or self._after_the_end()
        if self.first_phase < 0:
            self.first_phase, self.first_round = state.phase, state.round
        if move.round is not None and state.round > move.round + any_time:
            return self.first_foul or self._out_of_place()
        if state.round > (self.waited.round + any_time if self.waited else self.first_round + 1):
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
            return SeveralPlayers([play[0] for play in plays], line=move.line, move=move)
        if plays:
            return Play(*plays[0])
        return (self.first_foul or self._out_of_place()) if any_time else self._not_here()

    def decide_after_foul(self, play: Play, foul: Foul) -> _Instead:
        kind = play.offer.kind
        move = self.move if kind.for_the_table else self.move._replace(seat=play.seat)
        problem = problems.broken_rule(move, foul)
        self.first_foul = self.first_foul or problem
        # An any-time move may be legal after a move that the log leaves out, so keep looking.
        return forced_pass(self.state, play.seat) or (self._not_here() if kind.any_time else problem)

    def _after_earlier_lines(self) -> _Wait | LeftOutMove | None:
        """Lets earlier waiting lines go before an any-time move, as far as they can without its player."""
        state, move = self.state, self.move
        if not self.placer.written_before(move):
            return None
        if move.seat not in flow.movers(state):
            return self._later_phase()
        drops_out = any(kind.drops_out for kind, _values in move.parses)
        return self.placer.left_out(self._own_turn()) if drops_out else None

    # ---- When the move can't be played at this decision, by kind of phase

    def _not_here(self) -> _Instead:
        phase = self.state.current_phase
        if self.move.seat is None and not self.move.for_the_table:
            # A move with no player's name can't be queued behind that player's moves, so it can't wait.
            return self._fill_or_refuse(flow.movers(self.state))
        return self._once() if phase.once else self._in_turn() if phase.in_turn else self._all_at_once()

    def _all_at_once(self) -> _Instead:
        """Decides whether the move waits, needs a fill-in or is refused, where all move at once.

        Its player's own moves are filled in first. Once they finish the phase, it waits for the others.
        """
        if own := self._own_turn():
            return self._fill_or_refuse(own)
        return self._wait() or self._fill_or_refuse([] if self.waited else flow.movers(self.state))

    def _in_turn(self) -> _Instead:
        """Decides whether the move waits, needs a fill-in or is refused, in a phase played in turn.

        The written order is the order of play, except in a sheet whose layout doesn't give that.
        """
        state, move = self.state, self.move
        if self._is_in_order_of_play():
            return self._fill_or_refuse(flow.movers(state))
        if not self._own_turn() and move.seat in state.to_move and is_offered(move, state.current_phase):
            return _Wait(state.phase)
        return self._all_at_once()

    def _once(self) -> _Instead:
        """Decides whether the move waits, needs a fill-in or is refused, in a phase that is played once.

        The phase's move belongs to no player, so in the same round any player's line may wait past it.
        """
        movers = flow.movers(self.state)
        if self.state.round != self.first_round:
            return self._fill_or_refuse(movers)
        if self.state.owed and (own := self._own_turn()):
            return self._fill_or_refuse(own)
        return self._wait() or self._fill_or_refuse(movers)

    def _own_turn(self) -> list[int]:
        """`[seat]` if the move's player is to move, and otherwise an empty list."""
        seat = self.move.seat
        return [seat] if seat is not None and seat in flow.movers(self.state) else []

    def _is_in_order_of_play(self) -> bool:
        """Whether the move's place in the log shows that it came before the moves now awaited."""
        state, move = self.state, self.move
        if move.order is not Order.WITHIN_A_PHASE:
            return move.order is Order.WRITTEN
        earlier = {one.seat for one in self.placer.written_before(move)}
        return is_offered(move, state.current_phase) and earlier.isdisjoint(flow.movers(state))

    def _wait(self) -> _Wait | Problem | None:
        """Waits for a later phase. A move that has fouled can't wait in a later round or past a reveal."""
        state = self.state
        if self.first_foul and (
            state.round > self.first_round or unknowns_to_reveal(state, flow.movers(state))
        ):
            return self.first_foul
        return self._later_phase()

    def _later_phase(self) -> _Wait | None:
        phase = first_phase_for(self.state, self.move, self.state.phase + 1)
        return None if phase is None else _Wait(phase)

    def _fill_or_refuse(self, seats: list[int]) -> LeftOutMove | Problem:
        """A fill-in for one of `seats` (or any secret move, before an any-time move), else the problem."""
        left_out = self.placer.left_out(seats)
        if not left_out and self.any_time:
            left_out = self.placer.left_out(flow.movers(self.state), LeftOutAs.SECRET)
        if not (left_out or self.first_foul or self.any_time):
            left_out = self.placer.gap(seats, may_reveal=bool(self._later_phase()))
        return left_out or self.first_foul or self._stuck(seats)

    # ---- Why it is refused

    def _stuck(self, seats: list[int]) -> Problem:
        """The problem where these players owe a move that can't be filled in."""
        # In a sheet, the reveal that a move waits for may just be further along the same row.
        if self.move.order is Order.WRITTEN:
            self.placer.check_reveals()
        if (unknowns := unknowns_to_reveal(self.state, seats)) and self._later_phase():
            return self.placer.values_missing(self.move, unknowns)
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


def _turn(state: State) -> object:
    return state.phase, state.round, state.current_phase.in_turn and state.to_move[:1]


def first_phase_for(state: State, move: WrittenMove, earliest: int) -> int | None:
    """The first phase of this round, from `earliest` on, where the move can come up."""
    phases = state.ruleset.phases_of(state.round)
    for index in range(earliest, len(phases)):
        if is_offered(move, phases[index]):
            return index
    return None


def is_at(state: State, position: Position | None) -> bool:
    """Whether play has reached a position: the start of its phase, or the point in it that it gives."""
    if position is None or state.current_phase.name != position.phase or state.round < (position.round or 0):
        return False
    if position.to_move is None or (transition := flow.next_transition(state)) is Transition.END:
        return True
    owed = sum(map(len, position.owes.values()))
    return (
        transition is None
        and {*state.to_move} == {*position.to_move}
        and all(state.steps[seat] >= step for seat, step in position.steps.items())
        and (not position.owes or len(state.owed) <= owed)
    )


def _ends_at_next_step(state: State, how: RunOnLimit) -> bool:
    """Whether the engine's next transition would end the game, or past a gap, may."""
    if (transition := flow.next_transition(state)) is None or transition is Transition.FIND_MOVERS:
        return False
    flow.advance(trial := state.copy(), transition)
    endings = [table.doubts and table.doubts.ending for table in (state, trial)]
    return trial.ended is not None or (endings[0] is not endings[1] and how is not RunOnLimit.PAST_DOUBTS)
