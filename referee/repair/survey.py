"""One replay of a faulty log, with a checkpoint before each entry and a note of each decision."""

from contextlib import suppress
from typing import NamedTuple, Self

from referee.engine import flow
from referee.engine.flow import Offer
from referee.engine.judge import Foul
from referee.engine.state import State, Values
from referee.errors import Unreadable
from referee.logs.script import Expect, Line, Note, Script
from referee.model.values import Unseen
from referee.repair.budget import Budget
from referee.replay.compare import Difference
from referee.replay.driver import Replay
from referee.replay.filling import Filling
from referee.words.problems import Stop

# How many entries before the problem are looked at. More couldn't be tried within the budget.
WINDOW = 1_500


class Decision(NamedTuple):
    """A player's choice, `at` the index of the entry where it is written, or would have to be."""

    at: int
    state: State
    seat: int


class Survey:
    """`last` is the index of the entry at which the problem showed, or the number of entries if at the end.

    `written` has the decision that each line answered, `skipped` those that the log went past without a
    line, and `owed` those that were open when the replay stopped.
    """

    def __init__(self, script: Script, stop: Stop, budget: Budget) -> None:
        self.script, self.stop, self.entries = script, stop, script.entries
        count = len(self.entries)
        near = next((i for i, entry in enumerate(self.entries) if entry.line >= (stop.line or 0)), count)
        self.first = max(0, near - WINDOW)
        self.last = 0
        self.checkpoints: dict[int, Replay] = {}
        self.written: dict[int, Decision] = {}
        self.skipped: list[Decision] = []
        self.owed: list[Decision] = []
        self._unplayed: list[tuple[int, Line]] = []
        self._replay(budget)

    def _replay(self, budget: Budget) -> None:
        replay = _Watched(self.script.setting)
        replay.survey = self
        replay.begin(self.script.position)
        with suppress(Stop):
            for index, entry in enumerate([*self.entries, None]):
                self.last = index
                budget.check()
                if self.last >= self.first:
                    self.checkpoints[self.last] = replay.copy()
                if isinstance(entry, Line):
                    self._unplayed.append((self.last, entry))
                replay.feed(entry) if entry else replay.finish()
        self.round = replay.state.round
        with suppress(Unseen, Unreadable):
            flow.settle(state := replay.state.copy())
            for seat in flow.movers(state):
                self.owed += [Decision(index, state, seat) for index in self._gaps(seat, self.stop.line)]

    def note_move(self, replay: Replay, seat: int, before: State, legal: bool) -> None:
        for at, (index, line) in enumerate(self._unplayed):
            if line.line == replay.line and line.seat in (seat, None):
                if index >= self.first:
                    self.written[index] = Decision(index, before, seat)
                if legal:
                    del self._unplayed[at]
                return

    def note_skip(self, replay: Replay, seat: int) -> None:
        self.skipped += [
            Decision(index, replay.state.copy(), seat) for index in self._gaps(seat, replay.line)
        ]

    def _gaps(self, seat: int, line: int | None) -> list[int]:
        """Where a move by this player would go: before their next line, and before any look at the table."""
        index = next(
            (i for i, entry in self._unplayed if entry.seat == seat or entry.line == line), self.last
        )
        earlier = index
        while earlier and isinstance(self.entries[earlier - 1], Expect | Note):
            earlier -= 1
        return [gap for gap in dict.fromkeys((earlier, index)) if gap >= self.first]


class _Watched(Replay):
    """Tells the survey of each step. Its copies don't."""

    survey: Survey | None = None

    def copy(self) -> Self:
        twin = super().copy()
        twin.survey = None
        return twin

    def describe(self, state: State, difference: Difference) -> str:
        """Nobody reads these mismatches, and wording one takes longer than playing its round."""
        return ""

    def play(self, seat: int, offer: Offer, values: Values, filled: str | None = None) -> Foul | None:
        if self.survey is None or filled:
            return super().play(seat, offer, values, filled)
        before = self.state.copy()
        foul = super().play(seat, offer, values, filled)
        self.survey.note_move(self, seat, before, foul is None)
        return foul

    def fill(self, seat: int, filling: Filling) -> Foul | None:
        # Leaving out a secret or an implied move only ever loses something that could be checked.
        if self.survey and filling.why in ("pass", "optional"):
            self.survey.note_skip(self, seat)
        return super().fill(seat, filling)
