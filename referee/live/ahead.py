"""The replay of a game that is still being played, and ways to look ahead from it, always on a copy.

Looking ahead is hypothetical, so it runs inside `Stepper.attempt`. A problem there, even a
ruleset's mistake, only ends the look-ahead. It is reported if real play gets that far.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from random import Random
from typing import NamedTuple, Self

from referee.engine import flow, judge
from referee.engine.state import State
from referee.engine.table import Offer
from referee.language.model.ruleset import MoveKind
from referee.logs.entries import Entry, Expect, Fix, Round
from referee.replay.driver import Replay
from referee.replay.events import EntryReached, Event, LeftOutAs, LeftOutMove, Moved, Notice
from referee.replay.plain import StopAt
from referee.replay.problems import Problem, ProblemFound, Verdict, is_reveal
from referee.replay.stepper import find_left_out_move, forced_pass, left_out_moves

_DECISIONS_AHEAD = 500
_FUTURES = 40


class SkippedPlayer(NamedTuple):
    """A player who could have acted, but was assumed not to so that `line` could be played."""

    line: int | None
    seat: int
    in_turn: bool


class LiveReplay(Replay):
    """A replay that keeps the `entries` given to `play`, and the written `moves` and `skipped` players."""

    entries: Sequence[Entry] = ()
    # These two cover only the last call to `play`, and aren't copied to a checkpoint.
    moves: Sequence[Event] = ()
    skipped: Sequence[SkippedPlayer] = ()

    @property
    def begun_round(self) -> int:
        """The last round that has begun, with a `round:` line or without."""
        return max([self.placer.begun_round, *(waiting.round for waiting in self.waiting)])

    def checkpoint(self) -> Self:
        twin = super().checkpoint()
        twin.entries = self.entries
        return twin

    def without(self, problem: Problem) -> Self | None:
        """A checkpoint without the waiting entry at fault or its player's later moves; None if none waits."""
        moves = [waiting.move for waiting in self.waiting]
        dropped: list[Entry] = [entry for entry in self.deferred if entry.line == problem.line]
        for index, move in enumerate(moves):
            if problem.move and move[:2] == problem.move[:2]:
                dropped = [later for later in moves[index:] if later.seat == move.seat]
                break
        (rest := self.checkpoint()).discard(dropped)
        return rest if dropped else None

    def play(self, entries: Sequence[Entry] = (), stop_at: StopAt = StopAt.LAST_ENTRY) -> Problem | None:
        """Plays more entries, with the verdict that they would get as part of the whole log."""
        earlier, reached, moves, skipped = self.entries, [], [], []

        def observe(notice: Notice) -> None:
            if isinstance(notice, EntryReached) and notice.entry:
                reached.append(notice.entry)
            elif isinstance(notice, Moved) and not notice.filled:
                moves.append(notice)
            elif isinstance(notice, LeftOutMove) and _is_choice(self.state, notice):
                in_turn = self.state.current_phase.in_turn
                skipped.append(SkippedPlayer(self.stepper.line, notice.seat, in_turn))

        problem = self.run(entries, stop_at, observe)
        self.entries, self.moves, self.skipped = [*earlier, *reached], moves, skipped
        if problem and entries and _round_has_expect_or_fix(earlier):
            # The `expect` or `fix` advanced the round before these entries existed, so replay it all.
            again, first = self.new_replay(), entries[0].line
            if again.play([*earlier, *entries], stop_at) is None:
                self.restore(again)
                self.entries = again.entries
                self.moves = [event for event in again.moves if (event.line or 0) >= first]
                self.skipped = [passed for passed in again.skipped if (passed.line or 0) >= first]
                return None
        return problem


def _round_has_expect_or_fix(entries: Sequence[Entry]) -> bool:
    """Whether there is an `expect` or a `fix` after the last `round:` line."""
    last = next((entry for entry in reversed(entries) if isinstance(entry, Round | Expect | Fix)), None)
    return isinstance(last, Expect | Fix)


def has_waiting_move(replay: Replay, seat: int) -> bool:
    """Whether the player has a move that waits for others."""
    return replay.placer.last_waiting(seat) is not None


def _is_choice(state: State, move: LeftOutMove) -> bool:
    """Whether the player could have done something else."""
    return move.why is LeftOutAs.OPTIONAL or (
        move.why is LeftOutAs.PASS and not forced_pass(state, move.seat)
    )


def _decisions(ahead: Replay) -> Iterator[State]:
    """Yields the table at each decision, which the caller must then make. Stops at an unknown value."""
    while not (problem := ahead.run((), StopAt.NEXT_DECISION)):
        if ahead.state.ended is not None or flow.next_transition(ahead.state):
            return
        yield ahead.state
    raise ProblemFound(problem)


def _skip_other_players(state: State, but: int) -> None:
    """Ends this phase for every player except `but`, as if they did nothing."""
    state.to_move, state.unsure = ([s for s in seats if s == but] for seats in (state.to_move, state.unsure))
    state.owed = [owed for owed in state.owed if owed.seat == but]


def _take_fixes(ahead: Replay) -> None:
    """Applies the movers' deferred fixes, as their next lines would, and drops other deferred entries."""
    if not flow.next_transition(ahead.state):
        for seat in [seat for seat in flow.movers(ahead.state) if not has_waiting_move(ahead, seat)]:
            ahead.apply_deferred_fixes([seat])
    ahead.discard(ahead.deferred)


# ---- The next decision that needs a line


def next_decision(replay: Replay, wanted: MoveKind | None = None) -> State:
    """The table that `go_to_decision` reaches, leaving `replay` unchanged."""
    go_to_decision(ahead := replay.checkpoint(), wanted)
    return ahead.state


def go_to_decision(ahead: Replay, wanted: MoveKind | None = None) -> None:
    """Plays past what nobody need write down: secret moves, implied ones, and passes that are forced.

    Given a `wanted` kind of move, it also skips optional moves until a phase offers that kind.
    """
    last_round = ahead.state.round + 1

    def play() -> None:
        _take_fixes(ahead)
        for state in takewhile(lambda state: state.round <= last_round, _decisions(ahead)):
            past_choices = wanted and wanted.name not in state.current_phase.offers
            moves = left_out_moves(state, flow.movers(state), secrets=True)
            if not (move := next((one for one in moves if past_choices or not _is_choice(state, one)), None)):
                return
            ahead.stepper.fill(move)

    ahead.stepper.attempt(play)


# ---- One player's next lines


class NextTurn(NamedTuple):
    """A point where a player could move next: the table, the offers, and whether a line is `needed`."""

    state: State
    offers: list[Offer]
    needed: bool


def next_turns(replay: Replay, seat: int) -> list[NextTurn]:
    """The turns that a player's next line could be for: now, after left-out moves, or in a later phase."""
    ahead, found = replay.checkpoint(), list[NextTurn]()
    ahead.stepper.attempt(lambda: found.extend(_next_turns(ahead, seat)))
    return found


def go_to_next_turn(ahead: Replay, seat: int, wanted: MoveKind | None = None) -> NextTurn | None:
    """Plays to the player's first turn that needs a line or offers `wanted`, or else as far as it can."""

    def fits(turn: NextTurn) -> bool:
        return any(offer.kind is wanted for offer in turn.offers) if wanted else turn.needed

    found: list[NextTurn] = []
    ahead.stepper.attempt(lambda: found.extend(islice(filter(fits, _next_turns(ahead, seat)), 1)))
    return found[0] if found else None


def _next_turns(ahead: Replay, seat: int) -> Iterator[NextTurn]:
    _take_fixes(ahead)
    # Once a player's choice has been `guessed`, the search stays within the first round.
    first_round, guessed = None, False
    for state in islice(_decisions(ahead), _DECISIONS_AHEAD):
        first_round = state.round if first_round is None else first_round
        if state.round > (first_round if guessed else first_round + 1):
            return
        mover = seat if seat in flow.movers(state) else flow.movers(state)[0]
        move = find_left_out_move(state, mover, secrets=True)
        is_choice = bool(move and _is_choice(state, move))
        is_secret = move and move.why is LeftOutAs.SECRET
        if mover == seat and not is_secret and not has_waiting_move(ahead, seat):
            yield NextTurn(twin := state.copy(), flow.offers(twin, seat), not move or is_choice)
        # Playing past a reveal would give its values away, so do so only if nobody can still act before it.
        if move and not (guessed and is_reveal(move.offer)):
            ahead.stepper.fill(move)
            guessed |= is_choice and (mover != seat or state.current_phase.in_turn)
        elif not move and mover != seat and not state.current_phase.in_turn:
            _skip_other_players(state, but=seat)
            guessed = True
        else:
            return


# ---- Fouls among moves that wait


def find_certain_foul(replay: LiveReplay, seat: int, lines: range) -> tuple[Problem, LiveReplay] | None:
    """Finds a foul among a player's waiting `lines` that seems to hold whatever the others do first.

    It is found with the others doing nothing, and then confirmed against a sample of their legal moves.
    """
    first = replay.checkpoint()
    problem = find_foul_ahead(first, seat, lines)
    in_futures = (find_foul_ahead(replay.checkpoint(), seat, lines, future) for future in range(_FUTURES))
    return (problem, first) if problem and all(in_futures) else None


def find_foul_ahead(ahead: Replay, seat: int, lines: range, future: int | None = None) -> Problem | None:
    """Finds a foul in a player's waiting `lines`. The others do nothing, or play sample number `future`."""
    # An `expect` describes the real table, so it doesn't apply to this hypothetical one.
    ahead.discard(entry for entry in ahead.deferred if isinstance(entry, Expect))

    def play() -> None:
        for step, state in enumerate(islice(_decisions(ahead), _DECISIONS_AHEAD)):
            others = [mover for mover in flow.movers(state) if mover != seat]
            if not (has_waiting_move(ahead, seat) and others):
                return
            if future is None:
                _skip_other_players(state, but=seat)
            elif not _play_some_move(ahead, others[0], future, step):
                return

    problem = ahead.stepper.attempt(play)
    return problem if problem and problem.verdict == Verdict.ILLEGAL and problem.line in lines else None


def _play_some_move(ahead: Replay, seat: int, future: int, step: int) -> bool:
    """Makes a legal move, if any. Each `future` picks the next one, so a short list is fully covered."""
    state = ahead.state
    moves = judge.legal_moves(state, [seat])
    if not moves:
        return False
    Random(step).shuffle(moves)
    _seat, offer, values = moves[future % len(moves)]
    if judge.is_undrawn(offer.kind, values) and not offer.kind.secret:
        values = judge.draw(state, seat, offer, values, Random(f"{future} {step}"))
    ahead.stepper.line = None
    return ahead.stepper.play(seat, offer, values) is None
