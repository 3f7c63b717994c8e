"""The one loop that plays a game out by itself. Whoever uses it picks the moves."""

from collections.abc import Iterator, Mapping
from random import Random
from typing import Any

from referee.engine import flow, judge
from referee.engine.flow import Foul, Offer
from referee.engine.random_moves import detached, drawn
from referee.engine.state import MoveData, Setting, State, Values
from referee.engine.tally import Tally
from referee.i18n import ENGLISH
from referee.logs.notation.write import Writer
from referee.logs.transcript import transcript


class RandomGame:
    """`made` has each move with its round, and `trying` the one that is being judged."""

    def __init__(self, setting: Setting, chance: Random, tally: Tally | None = None) -> None:
        self.setting = setting
        self.chance = chance
        self.tally = tally
        self.state = State(setting)
        self.made: list[tuple[int, MoveData]] = []
        self.trying: MoveData | None = None
        self.settling = False

    def decisions(self) -> Iterator[State]:
        """Sets the table, and gives it at each decision until the game ends. Use `make` to move."""
        self.state = state = State.new(self.setting)
        state.tally = self.tally
        while True:
            self.settling = True
            flow.settle(state)
            self.settling = False
            if state.ended is not None:
                return
            state.remarks.clear()
            # The rules of a move that is only thought about haven't come up.
            state.tally = None
            yield state

    def make(self, seat: int, offer: Offer, values: Values) -> Foul | None:
        """Draws what is random in a move, and carries it out unless it is then a foul."""
        state, values = self.state, detached(drawn(self.state, (seat, offer, values), self.chance))
        self.trying = move = MoveData(seat, offer.kind, values)
        state.tally = self.tally
        foul = judge.judge(state, seat, offer, values, from_sources=True)
        self.trying = None
        if foul is None:
            self.made.append((state.round, move))
            flow.apply(state, seat, offer, values)
        return foul

    def log(self, header: Mapping[str, Any]) -> str:
        writer, names = Writer(self.setting, ENGLISH), self.setting.names
        return transcript(
            header,
            ((round_, names[seat], writer.move(kind, values)) for round_, (seat, kind, values) in self.made),
        )
