"""The single edits that might mend a log, each with how likely its slip is."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.state import Values
from referee.errors import Unreadable
from referee.explain.repair.survey import Decision, Survey
from referee.explain.repair.values import Alternatives
from referee.language.model.ruleset import MoveKind
from referee.language.model.terms import PASS
from referee.language.model.values import Unseen, is_known
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove
from referee.replay.problems import Mismatch


class EditKind(StrEnum):
    CHANGE = "change"
    ADD = "add"
    PLAYER = "player"
    REMOVE = "remove"
    SWAP = "swap"
    EXPECT = "expect"
    FIX = "fix"

    @property
    def blames_a_look(self) -> bool:
        """Whether the moves are right, and the slip is in an `expect` or on the table."""
        return self in (EditKind.EXPECT, EditKind.FIX)


# How common each slip is, against a wrong value. These are judgments, not counts of real slips.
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


class Edit(NamedTuple):
    """Puts `entries` in place of those from `start` up to `stop`. A new move has no text yet."""

    kind: EditKind
    weight: float
    start: int
    stop: int
    entries: tuple[Entry, ...] = ()


class Site(NamedTuple):
    """Edits at one entry, listed only if the search gets to them. None weighs more than `weight`."""

    at: int
    seat: int | None
    weight: float
    edits: Callable[[], Iterator[Edit]]
    # The replay stopped here, for want of such a line.
    owed: bool = False


class Editor:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.entries = survey, survey.entries
        self.alternatives = Alternatives(survey.script, self.entries[survey.first : survey.last + 500])

    def sites(self) -> Iterator[Site]:
        survey = self.survey
        for index in range(survey.first, min(survey.last + 1, len(self.entries))):
            entry = self.entries[index]
            if isinstance(entry, WrittenMove):
                yield Site(index, entry.seat, _VALUE, partial(self._changes, index, entry))
                yield Site(index, None, _PLAYER, partial(self._players, index, entry))
                yield Site(index, entry.seat, _TWICE, partial(self._extras, index, entry))
                if decision := survey.written.get(index):
                    yield Site(index, entry.seat, _OTHER_MOVE, partial(self._other_moves, decision, entry))
                    if entry.seat is None:
                        # With no names, the line after a missing one is simply read as the wrong player's.
                        yield Site(index, None, _MISSING, partial(self._additions, decision))
            elif isinstance(entry, Expect) and entry.line == survey.problem.line:
                yield Site(index, None, _VALUE, partial(self._looks, index, entry), owed=True)
        for decisions, owed in ((survey.skipped, False), (survey.owed, True)):
            for decision in decisions:
                yield Site(decision.at, decision.seat, _MISSING, partial(self._additions, decision), owed)
        yield Site(survey.last, None, _VALUE, self._rounds)

    def _changes(self, index: int, line: WrittenMove) -> Iterator[Edit]:
        decision = self.survey.written.get(index)
        kind, values = line.parses[0]
        if decision and (found := judge.openings(decision.state, decision.seat, line.parses)):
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
        index = decision.at
        for share, kind, values in self._moves(decision, []):
            added = WrittenMove(self._line_at(index), 0, decision.seat, "", [(kind, values)])
            yield Edit(
                EditKind.ADD, _MISSING * share * (_SECRET if kind.secret else 1), index, index, (added,)
            )

    def _moves(self, decision: Decision, but: list[str]) -> Iterator[tuple[float, MoveKind, Values]]:
        """The legal moves of other kinds, each with its share of the likelihood."""
        _index, state, seat = decision
        offers = [offer for offer in flow.offers(state, seat) if offer.kind.name not in (PASS, *but)]
        for offer in offers:
            with suppress(Unseen, Unreadable):
                moves = self.alternatives.legal(state, seat, offer)
                for values in moves:
                    # A move with its values left open stands for all the ways to fill them in.
                    yield 1 / len(offers) / (len(moves) if is_known(values) else 1), offer.kind, values

    def _line_at(self, index: int) -> int:
        if index < len(self.entries):
            return self.entries[index].line
        return self.entries[-1].line + 1 if self.entries else 1

    def _whole(self, index: int) -> list[WrittenMove]:
        """The moves written as one entry, if it begins here."""
        line = self.entries[index]
        assert isinstance(line, WrittenMove)

        def belongs(at: int) -> bool:
            other = self.entries[at] if 0 <= at < len(self.entries) else None
            return isinstance(other, WrittenMove) and (other.line, other.seat) == (line.line, line.seat)

        stop = index
        while not belongs(index - 1) and belongs(stop):
            stop += 1
        return [entry for entry in self.entries[index:stop] if isinstance(entry, WrittenMove)]

    def _players(self, index: int, line: WrittenMove) -> Iterator[Edit]:
        seats = [seat for seat in range(len(self.survey.script.setting.names)) if seat != line.seat]
        whole = self._whole(index)
        for seat in seats if line.seat is not None else ():
            weight = _PLAYER / len(seats)
            if whole:
                given = tuple(move._replace(seat=seat) for move in whole)
                yield Edit(EditKind.PLAYER, weight, index, index + len(whole), given)
            if len(whole) != 1:
                yield Edit(
                    EditKind.PLAYER, weight * _PART_OF_A_LINE, index, index + 1, (line._replace(seat=seat),)
                )

    def _extras(self, index: int, line: WrittenMove) -> Iterator[Edit]:
        """A move or an entry too many, and two entries in the wrong order."""
        whole = self._whole(index)
        for count in {1, len(whole)} - {0}:
            mine, before = self.entries[index : index + count], self.entries[max(0, index - count) : index]
            twice = [_said(entry) for entry in mine] == [_said(entry) for entry in before]
            yield Edit(EditKind.REMOVE, _TWICE if twice else _EXTRA / count, index, index + count)
        after = index + len(whole)
        if whole and after < len(self.entries) and isinstance(self.entries[after], WrittenMove):
            following = self._whole(after)
            yield Edit(EditKind.SWAP, _ORDER, index, after + len(following), (*following, *whole))

    def _looks(self, index: int, expect: Expect) -> Iterator[Edit]:
        """The moves may all be right, and the slip in the `expect` or on the table."""
        if isinstance(problem := self.survey.problem, Mismatch):
            wrong = len(problem.differences)
            yield Edit(EditKind.EXPECT, max(_WRONG_EXPECT**wrong, _DRIFT), index, index + 1)
            yield Edit(EditKind.FIX, _DRIFT, index, index + 1, (Fix(expect.line, expect.position),))

    def _rounds(self) -> Iterator[Edit]:
        survey, last = self.survey, self.survey.last
        numbers = [number for number in (survey.round, survey.round + 1) if number]
        if last < len(self.entries) and isinstance(entry := self.entries[last], Round):
            for number in numbers:
                yield Edit(EditKind.CHANGE, _VALUE / 2, last, last + 1, (Round(entry.line, number),))
            yield Edit(EditKind.REMOVE, _EXTRA, last, last + 1)
        for index in range(min(last, len(self.entries) - 1), max(survey.first, last - _ROUND_REACH) - 1, -1):
            if isinstance(self.entries[index], WrittenMove) and self._whole(index):
                for number in numbers:
                    yield Edit(
                        EditKind.ADD, _MISSING / 2, index, index, (Round(self._line_at(index), number),)
                    )


def _may_be_legal(decision: Decision, kind: MoveKind, values: Values) -> bool:
    """Spares a replay for a move that is refused on the spot."""
    _index, state, seat = decision
    with suppress(Unseen, Unreadable):
        offer = judge.find_offer(state, seat, kind, values)
        return offer is None or bool(judge.legal(state, seat, offer, [values]))
    return False


def _said(entry: Entry) -> tuple[int | None, str] | None:
    return (entry.seat, entry.text) if isinstance(entry, WrittenMove) else None
