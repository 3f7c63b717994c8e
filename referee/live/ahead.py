"""The replay of a game that is still being played, and ways to look ahead from it, always on a copy.

Looking ahead is hypothetical, so it runs inside `Stepper.attempt`. A problem there, even a
ruleset's mistake, only ends the look-ahead. It is reported if real play gets that far.
"""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, islice, takewhile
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
from referee.replay.problems import Problem, ProblemFound, Verdict, is_reveal, movers_now
from referee.replay.stepper import find_left_out_move, forced_pass, left_out_moves

_DECISIONS_AHEAD = 500
_FUTURES = 40
# The fewest entries between two checkpoints.
_ENTRIES_APART = 10


class SkippedPlayer(NamedTuple):
    """A player who could have acted, but was assumed not to so that `line` could be played."""

    line: int | None
    seat: int
    in_turn: bool


class LiveReplay(Replay):
    """A replay that keeps its `entries`, and checkpoints from which to resume when they are changed.

    Its `problem`, its written `moves` and its `skipped` players cover only the entries that it played last.
    """

    entries: Sequence[Entry] = ()
    # The index of a recent `round:` entry, and a checkpoint from just before it, which has the one before.
    round_start: "tuple[int, LiveReplay] | None" = None
    problem: Problem | None = None
    moves: Sequence[Event] = ()
    skipped: Sequence[SkippedPlayer] = ()

    @property
    def begun_round(self) -> int:
        """The last round that has begun, with a `round:` line or without."""
        return max([self.placer.begun_round, *(waiting.round for waiting in self.waiting)])

    def checkpoint(self) -> Self:
        twin = super().checkpoint()
        twin.entries, twin.round_start = self.entries, self.round_start
        twin.has_needed_values = self.has_needed_values
        return twin

    def without(self, problem: Problem) -> Self | None:
        """A checkpoint without the waiting entry at fault or its player's later moves; None if none waits."""
        place = problem.move and problem.move[:2]
        moves = [*dropwhile(lambda move: move[:2] != place, (waiting.move for waiting in self.waiting))]
        dropped: list[Entry] = [move for move in moves if move.seat == moves[0].seat]
        dropped = dropped or [entry for entry in self.deferred if entry.line == problem.line]
        (rest := self.checkpoint()).discard(dropped)
        return rest if dropped else None

    def then(self, entries: Sequence[Entry] = (), stop_at: StopAt = StopAt.LAST_ENTRY) -> Self:
        """A checkpoint that has played more entries, with the verdict that they get in the whole log."""
        after = self.checkpoint().play(entries, stop_at)
        last = (one for one in reversed(self.entries) if isinstance(one, Round | Expect | Fix))
        if not (after.problem and entries and isinstance(next(last, None), Expect | Fix)):
            return after
        # The `expect` or `fix` advanced the round before these entries existed, so replay it all.
        again = self.new_replay().play([*self.entries, *entries], stop_at)
        again.moves = [one for one in again.moves if (one.line or 0) >= entries[0].line]
        again.skipped = [one for one in again.skipped if (one.line or 0) >= entries[0].line]
        return after if again.problem else again

    def with_entries(self, entries: Sequence[Entry], same: int) -> "LiveReplay":
        """A replay of other entries, of which the first are the `same` as this one's."""
        start = self.round_start
        while start and start[0] >= same:
            start = start[1].round_start
        if start:
            (resumed := start[1].checkpoint()).entries = entries[: start[0]]
            if not resumed.play(entries[start[0] :]).has_needed_blurred:
                return resumed
        return self.new_replay().play(entries)

    def play(self, entries: Sequence[Entry], stop_at: StopAt = StopAt.LAST_ENTRY) -> Self:
        """Plays more entries, and returns itself."""
        reached, moves, skipped = list(self.entries), [], []

        def observe(notice: Notice) -> None:
            if isinstance(notice, EntryReached) and notice.entry:
                if isinstance(notice.entry, Round):
                    self._keep_round_start(len(reached))
                reached.append(notice.entry)
            elif isinstance(notice, Moved) and not notice.filled:
                moves.append(notice)
            elif isinstance(notice, LeftOutMove) and _is_choice(self.state, notice):
                skipped.append(
                    SkippedPlayer(self.stepper.line, notice.seat, self.state.current_phase.in_turn)
                )

        self.problem = self.run(entries, stop_at, observe)
        self.entries, self.moves, self.skipped = reached, moves, skipped
        return self

    def _keep_round_start(self, at: int) -> None:
        """Keeps a checkpoint, unless later entries may have had a say in what was made of an unknown."""
        is_due = at >= _ENTRIES_APART + (self.round_start[0] if self.round_start else 0)
        if is_due and not (self.has_needed_values or self.state.doubts):
            (start := self.checkpoint()).entries = ()
            self.round_start = at, start


def _is_choice(state: State, move: LeftOutMove) -> bool:
    """Whether the player could have done something else."""
    is_free_pass = move.why is LeftOutAs.PASS and not forced_pass(state, move.seat)
    return is_free_pass or move.why is LeftOutAs.OPTIONAL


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
    for seat in [seat for seat in movers_now(ahead.state) if not ahead.placer.last_waiting(seat)]:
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
    return (ahead := replay.checkpoint()).stepper.gather(_next_turns(ahead, seat))


def go_to_next_turn(ahead: Replay, seat: int, wanted: MoveKind | None = None) -> NextTurn | None:
    """Plays to the player's first turn that needs a line or offers `wanted`, or else as far as it can."""

    def fits(turn: NextTurn) -> bool:
        return any(offer.kind is wanted for offer in turn.offers) if wanted else turn.needed

    return next(iter(ahead.stepper.gather(islice(filter(fits, _next_turns(ahead, seat)), 1))), None)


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
        if mover == seat and not is_secret and not ahead.placer.last_waiting(seat):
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
            if not (ahead.placer.last_waiting(seat) and others):
                return
            if future is None:
                _skip_other_players(state, but=seat)
            elif not _play_some_move(ahead, others[0], future, step):
                return

    problem = ahead.stepper.attempt(play)
    return problem if problem and problem.verdict == Verdict.ILLEGAL and problem.line in lines else None


def _play_some_move(ahead: Replay, seat: int, future: int, step: int) -> bool:
    """Makes a legal move, if any. Each `future` picks the next one, so a short list is fully covered."""
    if not (moves := judge.legal_moves(state := ahead.state, [seat])):
        return False
    Random(step).shuffle(moves)
    _seat, offer, values = moves[future % len(moves)]
    if judge.is_undrawn(offer.kind, values) and not offer.kind.secret:
        values = judge.draw(state, seat, offer, values, Random(f"{future} {step}"))
    ahead.stepper.line = None
    return ahead.stepper.play(seat, offer, values) is None
