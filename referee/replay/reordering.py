"""Finds an order of play that the rules allow, where a sheet leaves the order open."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from referee import limits
from referee.engine import scoring
from referee.engine.state import State
from referee.errors import Unreadable
from referee.i18n import _
from referee.language.model.values import Unseen
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove
from referee.logs.resolve import ResolvedLog
from referee.logs.sheets.cells import Order, Sheet
from referee.logs.sheets.order import must_precede
from referee.replay.driver import Replay
from referee.replay.events import Moved, Notice
from referee.replay.plain import StopAt
from referee.replay.problems import Problem, UnreadableInput

# In a row of more moves than this, only those nearest to the problem are shifted.
_MOST_IN_A_ROW = 30


def reordered(resolved: ResolvedLog, stop_at: StopAt = StopAt.END_OF_ROUND) -> ResolvedLog:
    """A sheet with its moves in an order that holds, or that gets to its first real problem.

    Any other log is returned as it is, and so is a sheet that no other order helps. Raises Unreadable
    if there are too many orders to try, or if the scores depend on when an any-time move was made.
    """
    if not isinstance(resolved.log.document, Sheet):
        return resolved
    search = _Search(resolved, stop_at)
    if not (best := search.mended(resolved.entries)).problem:
        search.check_timing(best)
    return resolved if best.entries is resolved.entries else replace(resolved, entries=best.entries)


class _Trial(NamedTuple):
    """The entries in one order, their problem, and the seat of each move that was played before it."""

    entries: list[Entry]
    problem: Problem | None
    seats: list[int]
    state: State


class _Search:
    """Shifts one move at a time, and keeps each shift that lets more moves be played."""

    def __init__(self, resolved: ResolvedLog, stop_at: StopAt) -> None:
        self.resolved, self.stop_at = resolved, stop_at
        self.moves_left = limits.MOVES_REORDERED + 10 * len(resolved.entries)
        # Trials start from here: a replay of the first `done` entries, which played the moves of `seats`.
        self.start, self.done, self.seats = Replay(resolved.setting, resolved.position), 0, list[int]()

    def play(self, entries: list[Entry], end: int | None = None) -> _Trial:
        """Tries an order. With an `end`, it plays only so far, and later trials start from there."""
        replay, seats = self.start.checkpoint(), list(self.seats)

        def count(notice: Notice) -> None:
            if isinstance(notice, Moved) and notice.move and not notice.filled:
                seats.append(notice.move.seat)

        stop_at = self.stop_at if end is None else StopAt.LAST_ENTRY
        problem = replay.run(entries[self.done : end], stop_at, count)
        self.moves_left -= 1 + len(seats) - len(self.seats) + len(replay.waiting)
        if end is not None and not problem:
            self.start, self.done, self.seats = replay, end, seats
        return _Trial(entries, problem, seats, replay.state)

    def mended(self, entries: list[Entry]) -> _Trial:
        self._start_from(entries, 0)
        best = self.play(entries)
        while best.problem and (better := self._past(best)):
            best = better
        return best

    def check_timing(self, found: _Trial) -> None:
        """Raises Unreadable if the sheet also holds, with other scores, with an any-time move elsewhere."""
        for at, move in _moves_in(entries := found.entries, 0, len(entries)).items():
            first, end = _round_at(entries, at) if move.any_time and move.order is Order.OWN else (0, 0)
            for target in (first, end - 1) if end else ():
                other = self.mended(self._shifted(entries, at, target))
                if not other.problem and _scores(other.state) != _scores(found.state):
                    message = _("the scores depend on when '{move}' came, which this sheet doesn't say")
                    raise self._refusal(message.format(move=move.text), move)

    def _refusal(self, message: str, entry: Entry) -> Unreadable:
        span = entry.span if type(entry) is WrittenMove else ()
        advice = _("; give each move a row of its own, in the order of play")
        return Unreadable(message + advice, self.resolved.log.document.at(entry.line, *span))

    def _start_from(self, entries: list[Entry], at: int) -> None:
        if at < self.done:
            self.start, self.done, self.seats = self.start.new_replay(), 0, []
        if at > self.done:
            self.play(entries, at)

    def _past(self, stuck: _Trial) -> _Trial | None:
        """An order that gets past a problem, or None. It may take several shifts of the player's moves."""
        assert stuck.problem
        if (
            isinstance(stuck.problem, UnreadableInput)
            or (at := _index_of(stuck.entries, stuck.problem)) is None
        ):
            return None
        stopped, trial = stuck.entries[at], stuck
        seat = stopped.seat if isinstance(stopped, WrittenMove) else None
        while True:
            for other in self._neighbours(trial.entries, stopped):
                if self.moves_left < 0:
                    raise self._refusal(_("this round's moves have too many orders to try"), stopped)
                if other.problem is None or _gets_past(other, stuck, stopped):
                    return other
                if seat is not None and other.seats.count(seat) > trial.seats.count(seat):
                    trial = other
                    break
            else:
                return None

    def _neighbours(self, entries: list[Entry], stopped: Entry) -> Iterator[_Trial]:
        """Tries the orders that differ by one shift, in the round of the entry or at an any-time move."""
        here = next(at for at, entry in enumerate(entries) if entry is stopped)
        any_time = [at for at, one in enumerate(entries[:here]) if type(one) is WrittenMove and one.any_time]
        for at in dict.fromkeys([here, *reversed(any_time)]):
            first, end = _round_at(entries, at)
            if not (shifts := list(self._shifts(entries, at, first, end))):
                continue
            self._start_from(entries, first)
            seen = {tuple(map(id, entries[first:end]))}
            for order in (self._shifted(entries, *shift) for shift in shifts):
                if (key := tuple(map(id, order[first:end]))) not in seen:
                    seen.add(key)
                    yield self.play(order)

    def _shifts(self, entries: list[Entry], at: int, first: int, end: int) -> Iterator[tuple[int, int]]:
        """From where to where to shift a move: within its player's row, and then past other players."""
        if type(move := entries[at]) is not WrittenMove:
            return
        ruleset, moves = self.resolved.setting.ruleset, _moves_in(entries, first, end)
        row = [index for index, other in moves.items() if (other.line, other.seat) == (move.line, move.seat)]
        if len({moves[index].heading for index in row}) > 1:
            row = sorted(row, key=lambda index: abs(index - at))[:_MOST_IN_A_ROW]
            for source, target in permutations(row, 2):
                if not must_precede(moves[min(source, target)], moves[max(source, target)], ruleset):
                    yield source, target
        if move.order is Order.OWN:
            firsts = {other.seat: index for index, other in reversed(moves.items())}
            targets = moves if move.any_time else (*sorted(firsts.values()), end - 1)
            yield from ((at, target) for target in targets)

    def _shifted(self, entries: list[Entry], source: int, target: int) -> list[Entry]:
        """Shifts a move, with all those on its way that must stay on the same side of it."""
        ruleset, is_later = self.resolved.setting.ruleset, target > source
        low, high = sorted((source, target))
        taken, passed = list[WrittenMove](), list[Entry]()
        for entry in entries[low : high + 1][:: 1 if is_later else -1]:
            if type(entry) is WrittenMove and (
                not taken
                or any(must_precede(*((one, entry) if is_later else (entry, one)), ruleset) for one in taken)
            ):
                taken.append(entry)
            else:
                passed.append(entry)
        return [*entries[:low], *[*passed, *taken][:: 1 if is_later else -1], *entries[high + 1 :]]


def _scores(state: State) -> list[int | None] | None:
    with suppress(Unseen):
        return [score and score.total for score in scoring.scores(state)]
    return None


def _gets_past(trial: _Trial, stuck: _Trial, stopped: Entry) -> bool:
    """Whether more moves are played than before, among them the one at which the replay stopped."""
    if type(stopped) is not WrittenMove or stopped.seat is None:
        return len(trial.seats) > len(stuck.seats)
    own = [one for one in trial.entries if type(one) is WrittenMove and one.seat == stopped.seat]
    is_played = any(one is stopped for one in own[: trial.seats.count(stopped.seat)])
    return is_played and len(trial.seats) > len(stuck.seats)


def _index_of(entries: list[Entry], problem: Problem) -> int | None:
    """Where the problem's move is, or else the last entry of its line."""
    spot = problem.move and problem.move[:2]
    moves = (at for at, one in enumerate(entries) if type(one) is WrittenMove and one[:2] == spot)
    lines = (at for at in reversed(range(len(entries))) if entries[at].line == problem.line)
    return next(moves, next(lines, None))


def _round_at(entries: list[Entry], at: int) -> tuple[int, int]:
    """The slice of the entries around one in which no round begins, and nothing is expected or fixed."""
    first = next((one for one in range(at, 0, -1) if isinstance(entries[one - 1], Round | Expect | Fix)), 0)
    ends = (one for one in range(at, len(entries)) if isinstance(entries[one], Round | Expect | Fix))
    return first, next(ends, len(entries))


def _moves_in(entries: list[Entry], first: int, end: int) -> dict[int, WrittenMove]:
    return {at: move for at in range(first, end) if type(move := entries[at]) is WrittenMove}
