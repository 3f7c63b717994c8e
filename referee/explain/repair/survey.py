"""One replay of a log with a problem, with a checkpoint before each entry and a note of each decision."""

from contextlib import suppress
from typing import NamedTuple

from referee.engine import flow
from referee.engine.state import MoveData, State
from referee.errors import Unreadable
from referee.explain.repair.budget import Budget
from referee.language.model.values import Unseen
from referee.logs.entries import Expect, WrittenMove, WrittenNote
from referee.logs.resolve import Script
from referee.replay.driver import Ending, Replay
from referee.replay.events import Deciding, Event, Moved, News, Reached
from referee.replay.filling import Filling, LeftOutAs
from referee.replay.problems import Problem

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

    def __init__(self, script: Script, problem: Problem, budget: Budget) -> None:
        self.script, self.problem, self.entries = script, problem, script.entries
        count = len(self.entries)
        near = next((i for i, entry in enumerate(self.entries) if entry.line >= (problem.line or 0)), count)
        self.first = max(0, near - WINDOW)
        self.last = -1
        self.checkpoints: dict[int, Replay] = {}
        self.written: dict[int, Decision] = {}
        self.skipped: list[Decision] = []
        self.owed: list[Decision] = []
        self._unplayed: list[tuple[int, WrittenMove]] = []
        self._replay = replay = Replay(script.setting, script.position)
        replay.tries_values = False
        # The table before the written move that is being judged.
        self._before = replay.state
        replay.run(budget.pace(self.entries), Ending.RUN_ON, self._observe)
        self.round = replay.state.round
        with suppress(Unseen, Unreadable):
            flow.settle(state := replay.state.copy())
            for seat in flow.movers(state):
                self.owed += [Decision(index, state, seat) for index in self._gaps(seat, self.problem.line)]

    def _observe(self, news: News) -> None:
        replay = self._replay
        match news:
            case Reached(entry):
                self.last += 1
                if self.last >= self.first:
                    self.checkpoints[self.last] = replay.checkpoint()
                if isinstance(entry, WrittenMove):
                    self._unplayed.append((self.last, entry))
            case Deciding(_seat, None):
                self._before = replay.state.copy()
            # Leaving out a secret or an implied move only ever loses something that could be checked.
            case Deciding(seat, Filling(LeftOutAs.PASS | LeftOutAs.OPTIONAL)):
                gaps = self._gaps(seat, replay.stepper.line)
                self.skipped += [Decision(index, replay.state.copy(), seat) for index in gaps]
            case Event(move=MoveData(seat), filled=None):
                self._note_move(seat, news.line, legal=isinstance(news, Moved))

    def _note_move(self, seat: int, line: int | None, legal: bool) -> None:
        for at, (index, move) in enumerate(self._unplayed):
            if move.line == line and move.seat in (seat, None):
                if index >= self.first:
                    self.written[index] = Decision(index, self._before, seat)
                if legal:
                    del self._unplayed[at]
                return

    def _gaps(self, seat: int, line: int | None) -> list[int]:
        """Where a move by this player would go: before their next line, and before any look at the table."""
        index = next(
            (i for i, entry in self._unplayed if entry.seat == seat or entry.line == line), self.last
        )
        earlier = index
        while earlier and isinstance(self.entries[earlier - 1], Expect | WrittenNote):
            earlier -= 1
        return [gap for gap in dict.fromkeys((earlier, index)) if gap >= self.first]
