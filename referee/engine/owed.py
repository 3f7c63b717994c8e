"""Who is to do what."""

from typing import NamedTuple

from referee.engine import flow
from referee.engine.flow import Offer
from referee.engine.state import State
from referee.language.model.ruleset import GIVEN
from referee.language.model.values import Message, Value, snapshot


class Pattern(NamedTuple):
    """A move that is open, with the values that aren't asked for, by slot, and its `spoken` name."""

    offer: Offer
    settled: dict[str, Value]
    spoken: Message | None = None


class Owed(NamedTuple):
    """A player is to make one move of each of the `choices`, unless `free` to let the chance go."""

    seat: int
    choices: list[list[Pattern]]
    free: bool = False

    @property
    def rule(self) -> str | None:
        return self.choices[0][0].offer.rule


class Owing(NamedTuple):
    round: int
    phase: str
    owed: list[Owed]


def pattern(state: State, seat: int, offer: Offer) -> Pattern:
    given = [slot for slot in offer.kind.slots if slot.supply is GIVEN]
    settled = {slot.name: snapshot(state.run(slot.source, seat, offer.about)) for slot in given}
    return Pattern(offer, settled, state.spoken(offer.kind.spoken, seat, offer.about))


def owing(state: State) -> Owing:
    """At a decision, with an entry for each player's step and for each move that was asked for."""
    owed = []
    for seat in flow.movers(state):
        choices: dict[int, list[Pattern]] = {}
        for offer in flow.offers(state, seat):
            choices.setdefault(id(offer.ask), []).append(pattern(state, seat, offer))
        owed += [Owed(seat, [patterns]) for patterns in choices.values()]
    return Owing(state.round, state.current.name, owed)
