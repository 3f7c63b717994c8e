"""Finds an order of play that the rules allow, where a sheet leaves the order open."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product
from typing import NamedTuple

from referee import limits
from referee.engine import scoring
from referee.engine.state import State
from referee.errors import Unreadable
from referee.i18n import _
from referee.language.model.values import Unseen
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove
from referee.logs.order import must_precede
from referee.logs.resolve import ResolvedLog
from referee.logs.sheets.cells import Order, Sheet
from referee.replay.driver import Replay
from referee.replay.events import Moved, Notice
from referee.replay.plain import StopAt
from referee.replay.problems import BrokenRule, Problem, UnreadableInput

# Orders of all the entries, each with the places of the round that is changed.
_Orders = Iterator[tuple[list[Entry], range]]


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
    """The entries in one order, their problem, and how many moves of each seat were played before it."""

    entries: list[Entry]
    problem: Problem | None
    played: Counter[int | None]
    state: State

    def stopped_at(self) -> int | None:
        """The place of the problem's move, or else of the last entry of its line."""
        if not (problem := self.problem) or isinstance(problem, UnreadableInput):
            return None
        spot, entries = problem.move and problem.move[:2], self.entries
        moves = (at for at, one in enumerate(entries) if type(one) is WrittenMove and one[:2] == spot)
        lines = (at for at in reversed(range(len(entries))) if entries[at].line == problem.line)
        return next(chain(moves, lines), None)

    def played_by(self, seat: int | None) -> set[int]:
        """The ids of a player's moves that were played."""
        own = [id(one) for one in self.entries if type(one) is WrittenMove and one.seat == seat]
        return {*own[: self.played[seat]]}

    def gets_past(self, stuck: "_Trial", stopped: Entry) -> bool:
        """Whether more is played than in the trial that stopped at an entry, and nothing is given up."""
        if self.problem and self.played.total() <= stuck.played.total():
            return False
        if not self.problem or type(stopped) is not WrittenMove:
            return True
        if self.played_by(stopped.seat) >= stuck.played_by(stopped.seat) | {id(stopped)}:
            return True
        # Several other rows may have to be put right before the move can be played.
        changed = (pair for pair in zip(self.entries, stuck.entries, strict=True) if pair[0] is not pair[1])
        is_elsewhere = all(one.line == other.line != stopped.line for one, other in changed)
        return is_elsewhere and self.problem.order == (stopped.line, stopped.column)

    def is_nearer_the_cause(self, other: "_Trial") -> bool:
        """Whether this trial's problem is a better reason than that of another, whose move found no place.

        That move may break a rule once it has a place, or may have been waiting for a wrong one of its row.
        """
        mine, theirs = self.problem, other.problem
        if (
            not (mine and theirs and theirs.move)
            or isinstance(theirs, BrokenRule)
            or mine.line != theirs.line
        ):
            return False
        if mine.order == theirs.order:
            return isinstance(mine, BrokenRule)
        own, before = (trial.played_by(theirs.move.seat) for trial in (self, other))
        return own > before or (own == before and isinstance(mine, BrokenRule))


class _Search:
    """Gets past one problem at a time, by trying the other orders that the sheet allows."""

    def __init__(self, resolved: ResolvedLog, stop_at: StopAt) -> None:
        self.resolved, self.ruleset, self.stop_at = resolved, resolved.setting.ruleset, stop_at
        self.moves_left = limits.MOVES_REORDERED + 10 * len(resolved.entries)
        # Trials start from here: a replay of the first `done` entries, with the moves that it `played`.
        self.start, self.done = Replay.of(resolved), 0
        self.played = Counter[int | None]()

    def mended(self, entries: list[Entry]) -> _Trial:
        best = self._play(entries, 0)
        while (at := best.stopped_at()) is not None:
            likeliest = best
            for trial in self._trials(best, at):
                if trial.gets_past(best, best.entries[at]):
                    best = trial
                    break
                likeliest = trial if trial.is_nearer_the_cause(likeliest) else likeliest
            else:
                return likeliest
        return best

    def check_timing(self, found: _Trial) -> None:
        """Raises Unreadable if the sheet also holds, with other scores, with an any-time move elsewhere."""
        for at, move in _moves_in(entries := found.entries, range(len(entries))).items():
            if move.any_time and move.order is Order.OWN:
                for target in ((round_ := _round_at(entries, at))[0], round_[-1]):
                    other = self.mended(_shifted(entries, at, target))
                    if not other.problem and _scores(other.state) != _scores(found.state):
                        message = _("the scores depend on when '{move}' came, which this sheet doesn't say")
                        raise self._refusal(message.format(move=move.text), move)

    def _refusal(self, message: str, entry: Entry) -> Unreadable:
        span = entry.span if type(entry) is WrittenMove else ()
        advice = _("; give each move a row of its own, in the order of play")
        return Unreadable(message + advice, self.resolved.log.document.at(entry.line, *span))

    def _play(self, entries: list[Entry], same: int, end: int | None = None) -> _Trial:
        """Tries an order, whose first entries are the `same` as in the last trial."""
        if same < self.done:
            self.start, self.done, self.played = self.start.new_replay(), 0, Counter()
        if same > self.done:
            self._play(entries, self.done, same)
        replay, played = self.start.checkpoint(), self.played.copy()

        def count(notice: Notice) -> None:
            if isinstance(notice, Moved) and notice.move and not notice.filled:
                played[notice.move.seat] += 1

        problem = replay.run(entries[self.done : end], StopAt.LAST_ENTRY if end else self.stop_at, count)
        self.moves_left -= 1 + played.total() - self.played.total() + len(replay.waiting)
        if end and not problem:
            self.start, self.done, self.played = replay, end, played
        return _Trial(entries, problem, played, replay.state)

    def _trials(self, stuck: _Trial, here: int) -> Iterator[_Trial]:
        """Tries the orders that might get past a problem.

        The row in which a trial fails is searched in full, depth first. Other changes are made one at a time.
        """
        stopped, round_ = stuck.entries[here], _round_at(stuck.entries, here)
        places = {id(entry): at for at, entry in enumerate(stuck.entries)}
        seen = {(round_, tuple(map(id, stuck.entries[round_.start : round_.stop])))}
        stack = [self._changes(stuck, here, places), self._in_row(stuck, here, places)]
        while stack:
            entries, changed = next(stack[-1], None) or (None, round_)
            if entries is None:
                stack.pop()
            elif (key := (changed, tuple(map(id, entries[changed.start : changed.stop])))) not in seen:
                if self.moves_left < 0:
                    raise self._refusal(_("this round's moves have too many orders to try"), stopped)
                seen.add(key)
                yield (trial := self._play(entries, changed.start))
                if (at := trial.stopped_at()) is None or changed != round_ or at not in round_:
                    continue
                if len(stack) > 1 or entries[at] is not stopped or self.resolved.setting.machine.any_time:
                    stack.append(self._in_row(trial, at, places))

    def _in_row(self, trial: _Trial, here: int, places: dict[int, int]) -> _Orders:
        """The orders in which another move of its row takes the place of a move, or of an earlier one.

        The rest of the row goes by `places`, so that each way to begin the row is tried only once.
        """
        moves = _moves_in(trial.entries, round_ := _round_at(trial.entries, here))
        slots = [at for at, one in moves.items() if here in moves and _row(one) == _row(moves[here])]
        for kept in reversed(range(slots.index(here) + 1 if slots else 0)):
            rest = sorted((moves[at] for at in slots[kept:]), key=lambda move: places[id(move)])
            for index, move in enumerate(rest):
                if not any(must_precede(other, move, self.ruleset) for other in rest[:index]):
                    row = dict(zip(slots[kept:], [move, *rest[:index], *rest[index + 1 :]], strict=True))
                    yield [row.get(at, entry) for at, entry in enumerate(trial.entries)], round_

    def _changes(self, stuck: _Trial, here: int, places: dict[int, int]) -> _Orders:
        """The orders with a change in another row that has moves left, or between players."""
        moves = _moves_in(entries := stuck.entries, _round_at(entries, here))
        for seat in dict.fromkeys(move.seat for move in moves.values()):
            played = stuck.played_by(seat)
            for at in [at for at, move in moves.items() if move.seat == seat and id(move) not in played][:1]:
                yield from self._in_row(stuck, at, places)
        # When an any-time move was made may show only in a later round.
        any_time = [at for at, move in _moves_in(entries, range(here)).items() if move.any_time]
        for round_ in dict.fromkeys(_round_at(entries, at) for at in (here, *reversed(any_time))):
            yield from ((order, round_) for order in _between_players(entries, round_, here))


def _between_players(entries: list[Entry], round_: range, here: int) -> Iterator[list[Entry]]:
    """Each shift of the problem's move, or of an any-time move, past the moves of other players."""
    free = {at: move for at, move in _moves_in(entries, round_).items() if move.order is Order.OWN}
    late = entries
    for at in reversed(any_time := [at for at, move in free.items() if move.any_time]):
        late = _shifted(late, at, max(free))
    yield late
    firsts = {move.seat: at for at, move in reversed(free.items())}
    shifts = product([here], [*sorted(firsts.values()), max(free)]) if here in free else ()
    yield from (_shifted(entries, *shift) for shift in chain(shifts, product(any_time, free)))


def _shifted(entries: list[Entry], source: int, target: int) -> list[Entry]:
    """Shifts a move, and takes along those of its player that are in the way."""
    (low, high), way = sorted((source, target)), 1 if target > source else -1
    taken, passed = list[WrittenMove](), list[Entry]()
    for entry in entries[low : high + 1][::way]:
        if type(entry) is WrittenMove and (not taken or entry.seat == taken[0].seat):
            taken.append(entry)
        else:
            passed.append(entry)
    return [*entries[:low], *[*passed, *taken][::way], *entries[high + 1 :]]


def _scores(state: State) -> object:
    with suppress(Unseen):
        return state.ended is None, [score and score.total for score in scoring.scores(state)]
    return None


def _row(move: WrittenMove) -> tuple[int, int | None]:
    return move.line, move.seat


def _round_at(entries: list[Entry], at: int) -> range:
    """The places around an entry in which no round begins, and nothing is expected or fixed."""
    first = next((one for one in range(at, 0, -1) if isinstance(entries[one - 1], Round | Expect | Fix)), 0)
    ends = (one for one in range(at, len(entries)) if isinstance(entries[one], Round | Expect | Fix))
    return range(first, next(ends, len(entries)))


def _moves_in(entries: list[Entry], places: range) -> dict[int, WrittenMove]:
    return {at: move for at in places if type(move := entries[at]) is WrittenMove}
