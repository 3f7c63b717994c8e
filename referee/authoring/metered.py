"""A random game that measures its effort, the same on every machine."""

from collections.abc import Iterator

from referee.engine.flow import STEPS_AN_ASK
from referee.engine.state import State
from referee.engine.table import Foul, Offer, Values
from referee.limits import STEPS
from referee.replay.random_game import RandomGame

# What a step costs besides the rules that it runs.
_OVERHEAD = 70


class MeteredGame(RandomGame):
    """`work` counts the steps spent."""

    work = 0

    def decisions(self) -> Iterator[State]:
        for state in super().decisions():
            self.count_work()
            yield state
        self.count_work()

    def make(self, seat: int, offer: Offer, values: Values) -> Foul | None:
        if (foul := super().make(seat, offer, values)) is None:
            self.count_work()
        return foul

    def count_work(self) -> None:
        self.work += STEPS - self.state.fuel + _OVERHEAD + STEPS_AN_ASK * len(self.state.owed)
        self.state.refuel()
