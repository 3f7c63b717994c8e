"""Finds each written move its place in play: which moves must wait, and what is filled in before them."""

from collections import deque
from collections.abc import Callable
from enum import Enum, auto

from referee.engine import flow
from referee.engine.flow import Transition, awaited_moves
from referee.engine.gaps import require_known_turn
from referee.engine.state import State
from referee.i18n import N_
from referee.language.model.values import Message, Unseen
from referee.logs.entries import Round, WrittenMove
from referee.logs.position import Position
from referee.replay.events import LeftOutAs, LeftOutMove, RoundBegun
from referee.replay.problems import (
    Problem,
    ProblemFound,
    Turn,
    WrongRound,
    unknowns_to_reveal,
    values_missing,
)
from referee.replay.search import Instead, MoveSearch, Waiting, first_phase_for, written_before
from referee.replay.stepper import Stepper, find_left_out_move

# How many turns are remembered, to say why a move comes too late: more than any round has.
_TURNS_KEPT = 200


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
        self.stepper, self._before_move, self._after_waiting = stepper, before_move, after_waiting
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
        waits, self.newest = self._place(move, None), None
        if waits:
            self.waiting.append(waits)
        elif self.waiting:
            self.play_waiting()

    def last_waiting(self, seat: int | None) -> Waiting | None:
        for waiting in reversed(self.waiting):
            if waiting.move.seat == seat:
                return waiting
        return None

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
                raise self.looked_at(unseen, waiting.move) from None
            if played:
                self.waiting = [other for other in self.waiting if other is not waiting]
                self._after_waiting()
            if played or before != _turn(state):
                progress, index, blocked = True, 0, set()
            else:
                blocked.add(waiting.move.seat)
        self.stepper.line = line
        return progress

    def _place(self, move: WrittenMove, waited: Waiting | None) -> Waiting | None:
        """Plays a move, after any left-out moves that it needs, or else says how it must wait."""
        stepper, search = self.stepper, MoveSearch(self, move, waited)
        while True:
            self._go_to_decision(move, waited)
            stepper.line = move.line
            if self.take_at_its_word(move, waited):
                return None
            decision = search.decide(state := stepper.state)
            round_, phase = state.round, state.phase
            if not isinstance(decision, Instead):
                seat, offer, values = decision
                if state.doubts and not offer.kind.any_time:
                    self.note_move(seat)
                if (foul := stepper.play(seat, offer, values)) is None:
                    self.turns.append(Turn(move, round_, phase, seat, offer.step))
                    if not offer.kind.any_time:
                        self.begun_round = self.played_round = round_
                    elif state.ended is not None:
                        self._drop_waiting_before(move)
                    return None
                decision = search.decide_after_foul(decision, foul)
            if isinstance(decision, Waiting):
                return decision
            if isinstance(decision, Problem):
                raise ProblemFound(decision)
            stepper.fill(decision)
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

    def _drop_waiting_before(self, move: WrittenMove) -> None:
        """The moves written before one that ends the game were made, but can't be judged any more."""
        earlier = written_before(self.waiting, move)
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

    def looked_at(self, unseen: Unseen, move: WrittenMove) -> ProblemFound:
        """The error for a waiting move that an unknown value holds up."""
        return ProblemFound(values_missing(self.state, move.line, [unseen.unknown], move, looked=True))

    def check_reveals(self) -> None:
        """Raises ProblemFound if a move is waiting on a reveal that the log has skipped."""
        state = self.state
        is_held_up = self.waiting and state.ended is None
        if is_held_up and (unknowns := unknowns_to_reveal(state, flow.movers(state))):
            move = self.waiting[0].move
            raise ProblemFound(values_missing(state, move.line, unknowns, move))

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

    def note_move(self, seat: int) -> None:
        """Called past a gap, once a player's written move has found its turn, before it is judged."""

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
            return values_missing(state, line, unknowns)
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


def _turn(state: State) -> object:
    return state.phase, state.round, state.current_phase.in_turn and state.to_move[:1]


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
