"""Lists the single edits that might mend a log, each with how likely its slip is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import StrEnum
from functools import partial
from itertools import islice
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.state import State
from referee.engine.table import MoveData, Offer, Values
from referee.errors import RulesetError
from referee.explain.repair.trials import replay_to_edit
from referee.explain.repair.values import Alternatives
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import PASS
from referee.language.model.values import Unseen, is_known
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove, WrittenNote
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.events import AboutToJudge, EntryReached, Event, LeftOutAs, LeftOutMove, Moved, Notice
from referee.replay.outcome import decision_after
from referee.replay.plain import StopAt
from referee.replay.problems import Mismatch, Problem


class EditKind(StrEnum):
    CHANGE = "change"
    ADD = "add"
    PLAYER = "player"
    REMOVE = "remove"
    SWAP = "swap"
    EXPECT = "expect"
    FIX = "fix"

    @property
    def is_of_moves(self) -> bool:
        """Whether the slip is in the moves, and not in an `expect` or on the table."""
        return self not in (EditKind.EXPECT, EditKind.FIX)


# How common each slip is, relative to a wrong value. These are estimates, not counts of real slips.
_VALUE = 1.0
_MISSING = 0.6
_PLAYER = 0.5
_TWICE = 0.5
_OTHER_MOVE = 0.1
_EXTRA = 0.03
_ORDER = 0.03
_PART_OF_A_LINE = 0.1
_WRONG_EXPECT = 0.001
_DRIFT = 0.0002
# Leaving out a secret move is allowed, so it is seldom the slip.
_SECRET = 0.01
# How far back a `round:` line may be missing, in entries.
_ROUND_REACH = 12
# How many entries before the problem are looked at. More couldn't be tried within the budget.
_WINDOW = 1_500


class Decision(NamedTuple):
    """A player's decision. `at` is the index of the entry where its move is, or would be, written."""

    at: int
    state: State
    seat: int


class DecisionLog:
    """One replay of a log with a problem, with a checkpoint before each entry and a note of each decision.

    `written` has the decision that each line answered, `skipped` those that the log went past without a
    line, and `owed` those that were open when the replay stopped. `check_time` is called at each entry.
    """

    def __init__(self, resolved: ResolvedLog, problem: Problem, check_time: Callable[[], None]) -> None:
        self.resolved, self.problem, self.entries = resolved, problem, resolved.entries
        count = len(self.entries)
        near = next((i for i, entry in enumerate(self.entries) if entry.line >= (problem.line or 0)), count)
        # The indexes of the first entry that is looked at, and of the one at which the problem showed.
        self.first, self.last = max(0, near - _WINDOW), -1
        self.checkpoints: dict[int, Replay] = {}
        self.written: dict[int, Decision] = {}
        self.skipped: list[Decision] = []
        self.owed: list[Decision] = []
        self._unplayed: dict[int, WrittenMove] = {}
        self._replay = replay = replay_to_edit(resolved)
        self._check_time = check_time
        # The table before the written move that is being judged.
        self._before = replay.state
        replay.run_plain(self.entries, StopAt.END_OF_ROUND, self._observe)
        self.round = replay.state.round
        if state := decision_after(replay.state):
            for seat in flow.movers(state):
                self.owed += [Decision(index, state, seat) for index in self._gaps(seat, self.problem.line)]

    def _observe(self, notice: Notice) -> None:
        replay = self._replay
        match notice:
            case EntryReached(entry):
                self._check_time()
                self.last += 1
                if self.last >= self.first:
                    self.checkpoints[self.last] = replay.checkpoint()
                if isinstance(entry, WrittenMove):
                    self._unplayed[self.last] = entry
            case AboutToJudge():
                self._before = replay.state.copy()
            # Secret and implied moves are ignored here: omitting one only means that less is checked.
            case LeftOutMove(seat, LeftOutAs.PASS | LeftOutAs.OPTIONAL):
                gaps = self._gaps(seat, replay.stepper.line)
                self.skipped += [Decision(index, replay.state.copy(), seat) for index in gaps]
            case Event(move=MoveData(seat), filled=None):
                own = (at for at, move in self._unplayed.items() if move.line == notice.line)
                index = next((at for at in own if self._unplayed[at].seat in (seat, None)), -1)
                if index >= self.first:
                    self.written[index] = Decision(index, self._before, seat)
                if isinstance(notice, Moved):
                    self._unplayed.pop(index, None)

    def _gaps(self, seat: int, line: int | None) -> list[int]:
        """Where a move by this player would go: before their next line, or before an `expect` there."""
        later = (at for at, entry in self._unplayed.items() if entry.seat == seat or entry.line == line)
        earlier = index = next(later, self.last)
        while earlier and isinstance(self.entries[earlier - 1], Expect | WrittenNote):
            earlier -= 1
        return [gap for gap in dict.fromkeys((earlier, index)) if gap >= self.first]


class Edit(NamedTuple):
    """An edit that replaces the log's entries[start:stop] with `entries`. A new move has no text yet."""

    kind: EditKind
    weight: float
    start: int
    stop: int
    entries: tuple[Entry, ...] = ()


class EditGroup(NamedTuple):
    """The edits at one entry, generated lazily. `weight` is an upper bound on their weights."""

    at: int
    seat: int | None
    weight: float
    find_edits: Callable[[], Iterator[Edit]]
    # Whether the replay stopped here, at a move that was owed or an `expect` that failed.
    owed: bool = False

    def edits(self) -> Iterator[Edit]:
        # These values aren't in the log, so ignore any ruleset mistake that they trigger.
        with suppress(RulesetError):
            yield from self.find_edits()


class EditFinder:
    """Lists the edits that might have been meant, at each entry and each decision before a problem."""

    def __init__(self, log: DecisionLog) -> None:
        self.log, self.entries = log, log.entries
        self.alternatives = Alternatives(log.resolved, self.entries[log.first : log.last + 500])

    def groups(self) -> Iterator[EditGroup]:
        log = self.log
        for index in range(log.first, min(log.last + 1, len(self.entries))):
            entry = self.entries[index]
            if isinstance(entry, WrittenMove):
                yield EditGroup(index, entry.seat, _VALUE, partial(self._changes, index, entry))
                yield EditGroup(index, None, _PLAYER, partial(self._players, index, entry))
                yield EditGroup(index, entry.seat, _TWICE, partial(self._extras, index, entry))
                if decision := log.written.get(index):
                    others = partial(self._other_moves, decision, entry)
                    yield EditGroup(index, entry.seat, _OTHER_MOVE, others)
                    if entry.seat is None:
                        # With no names, the line after a missing one is simply read as the wrong player's.
                        yield EditGroup(index, None, _MISSING, partial(self._additions, decision))
            elif isinstance(entry, Expect) and entry.line == log.problem.line:
                yield EditGroup(index, None, _VALUE, partial(self._wrong_expect, index, entry), owed=True)
        for decisions, owed in ((log.skipped, False), (log.owed, True)):
            for one in decisions:
                yield EditGroup(one.at, one.seat, _MISSING, partial(self._additions, one), owed)
        yield EditGroup(log.last, None, _VALUE, self._rounds)

    def _changes(self, index: int, line: WrittenMove) -> Iterator[Edit]:
        """Yields edits that change one of the move's values."""
        decision = self.log.written.get(index)
        kind, values = line.parses[0]
        if decision and (found := judge.matching_plays(decision.state, decision.seat, line.parses)):
            kind, values = found[0][1].kind, found[0][2]
        others = list(self.alternatives.instead_of(kind, values))
        total = sum(weight for weight, _values in others)
        # Kinds that share a notation are told apart only by where the line falls.
        types = [slot.type for slot in kind.slots]
        kinds = [one for one, _values in line.parses if [slot.type for slot in one.slots] == types]
        for weight, other in others:
            if decision is None or _may_be_legal(decision, kind, other):
                changed = line._replace(text="", parses=[(one, other) for one in kinds])
                yield Edit(EditKind.CHANGE, _VALUE * weight / total, index, index + 1, (changed,))

    def _other_moves(self, decision: Decision, line: WrittenMove) -> Iterator[Edit]:
        written = [kind.name for kind, _values in line.parses]
        for share, kind, values in self._moves(decision, written):
            other = line._replace(text="", parses=[(kind, values)])
            yield Edit(EditKind.CHANGE, _OTHER_MOVE * share, decision.at, decision.at + 1, (other,))

    def _additions(self, decision: Decision) -> Iterator[Edit]:
        index, end = decision.at, self.entries[-1].line + 1 if self.entries else 1
        line = self.entries[index].line if index < len(self.entries) else end
        for share, kind, values in self._moves(decision, []):
            added = WrittenMove(line, 0, decision.seat, "", [(kind, values)])
            weight = _MISSING * share * (_SECRET if kind.secret else 1)
            yield Edit(EditKind.ADD, weight, index, index, (added,))

    def _moves(self, decision: Decision, but: list[str]) -> Iterator[tuple[float, MoveKind, Values]]:
        """The legal moves, except passes and the kinds in `but`, each with its share of the likelihood."""
        _index, state, seat = decision
        offers = [offer for offer in flow.offers(state, seat) if offer.kind.name not in (PASS, *but)]
        for offer in offers:
            moves = _legal(decision, offer, self.alternatives.forms(state, seat, offer))
            for values in moves:
                # A move with its values left open stands for all the ways to fill them in.
                yield 1 / len(offers) / (len(moves) if is_known(values) else 1), offer.kind, values

    def _whole_entry(self, index: int) -> list[WrittenMove]:
        """All the moves written together as one entry, if the first is at `index`; otherwise []."""
        moves: list[WrittenMove] = []
        for entry in islice(self.entries, index, None):
            if not isinstance(entry, WrittenMove) or (moves and not _are_together(moves[0], entry)):
                break
            moves.append(entry)
        return [] if moves and index and _are_together(moves[0], self.entries[index - 1]) else moves

    def _players(self, index: int, line: WrittenMove) -> Iterator[Edit]:
        """Yields edits that give the move, or its whole entry, to another player."""
        seats = [seat for seat in range(len(self.log.resolved.setting.names)) if seat != line.seat]
        whole = self._whole_entry(index)
        for seat in seats if line.seat is not None else ():
            weight = _PLAYER / len(seats)
            if whole:
                given = tuple(move._replace(seat=seat) for move in whole)
                yield Edit(EditKind.PLAYER, weight, index, index + len(whole), given)
            if len(whole) != 1:
                given = (line._replace(seat=seat),)
                yield Edit(EditKind.PLAYER, weight * _PART_OF_A_LINE, index, index + 1, given)

    def _extras(self, index: int, line: WrittenMove) -> Iterator[Edit]:
        """Yields edits that remove this move or its whole entry, or swap the entry with the next."""
        whole = self._whole_entry(index)
        for count in {1, len(whole)} - {0}:
            mine, before = self.entries[index : index + count], self.entries[max(0, index - count) : index]
            twice = [_as_written(entry) for entry in mine] == [_as_written(entry) for entry in before]
            yield Edit(EditKind.REMOVE, _TWICE if twice else _EXTRA / count, index, index + count)
        if whole and (following := self._whole_entry(after := index + len(whole))):
            yield Edit(EditKind.SWAP, _ORDER, index, after + len(following), (*following, *whole))

    def _wrong_expect(self, index: int, expect: Expect) -> Iterator[Edit]:
        """Yields edits that remove the `expect` or make it a `fix`, since the moves may all be right."""
        if isinstance(problem := self.log.problem, Mismatch):
            wrong = len(problem.differences)
            yield Edit(EditKind.EXPECT, max(_WRONG_EXPECT**wrong, _DRIFT), index, index + 1)
            yield Edit(EditKind.FIX, _DRIFT, index, index + 1, (Fix(expect.line, expect.position),))

    def _rounds(self) -> Iterator[Edit]:
        """Yields edits that change, remove or add a `round:` line."""
        log, last = self.log, self.log.last
        numbers = [number for number in (log.round, log.round + 1) if number]
        if last < len(self.entries) and isinstance(entry := self.entries[last], Round):
            for number in numbers:
                yield Edit(EditKind.CHANGE, _VALUE / 2, last, last + 1, (Round(entry.line, number),))
            yield Edit(EditKind.REMOVE, _EXTRA, last, last + 1)
        for index in range(min(last, len(self.entries) - 1), max(log.first, last - _ROUND_REACH) - 1, -1):
            if self._whole_entry(index):
                for number in numbers:
                    added = Round(self.entries[index].line, number)
                    yield Edit(EditKind.ADD, _MISSING / 2, index, index, (added,))


def _legal(decision: Decision, offer: Offer, forms: Iterable[Values]) -> list[Values]:
    """The forms of a move that are legal at a decision. There are none if they can't be listed."""
    try:
        return judge.try_legal(decision.state, decision.seat, offer, list(forms)) or []
    except RulesetError:
        # Nobody has made this move, so a mistake in its rules only rules it out as a suggestion.
        return []


def _may_be_legal(decision: Decision, kind: MoveKind, values: Values) -> bool:
    """Whether a move isn't refused on the spot, and so is worth a replay."""
    with suppress(Unseen):
        offer = judge.find_offer(decision.state, decision.seat, kind, values)
        return offer is None or bool(_legal(decision, offer, [values]))
    return False


def _as_written(entry: Entry) -> tuple[int | None, str] | None:
    return (entry.seat, entry.text) if isinstance(entry, WrittenMove) else None


def _are_together(move: WrittenMove, other: Entry) -> bool:
    return isinstance(other, WrittenMove) and (other.line, other.seat) == (move.line, move.seat)
