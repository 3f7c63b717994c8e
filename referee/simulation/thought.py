"""Moves made in thought, and the budget that they are paid from."""

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, zip_longest
from random import Random

from referee.engine import flow, judge, random_moves, sources
from referee.engine.judge import Play
from referee.engine.state import State
from referee.engine.table import Values
from referee.language.model.ruleset import CHOSEN
from referee.simulation.outlook import Outlook


class MoveOption:
    """A move that can be tried on any guess of the table, and how it has done."""

    def __init__(self, seat: int, offer_index: int, values: Values) -> None:
        self.seat, self.offer_index, self.values = seat, offer_index, values
        self.outlooks: list[Outlook] = []

    @cached_property
    def name(self) -> str:
        """The same for the same move on another table."""
        return f"{self.offer_index} {self.values}"

    def on(self, state: State) -> Play | None:
        """The move on this table, where it is legal there."""
        offers = flow.offers(state, self.seat)
        if self.offer_index >= len(offers):
            return None
        offer = offers[self.offer_index]
        values = tuple(
            value if slot.supply is CHOSEN else sources.open_value(state, self.seat, offer, slot, self.values)
            for slot, value in zip(offer.kind.slots, self.values, strict=True)
        )
        choice = self.seat, offer, values
        # The judge also holds a value to its source, which may differ from one guess to the next.
        if (
            offer.kind.sourced
            and not judge.is_undrawn(offer.kind, values)
            and judge.judge(state.copy(), *choice)
        ):
            return None
        return choice if random_moves.is_legal(state, choice) else None

    def on_copy(self, twin: State) -> Play:
        """The move on a copy of the table that it was listed on, which needs no judging."""
        offer = flow.offers(twin, self.seat)[self.offer_index]
        return self.seat, offer, self.values


def options_of(state: State, seat: int, random: Random | None = None) -> list[MoveOption]:
    """The legal moves, from each kind in turn so that a rare kind isn't missed where few are tried."""
    by_offer = [
        [MoveOption(seat, index, values) for values in ways]
        for index, (_seat, _offer, ways) in enumerate(judge.legal_ways(state, [seat]))
    ]
    if random:
        for options in by_offer:
            random.shuffle(options)
        random.shuffle(by_offer)
    return [option for option in chain(*zip_longest(*by_offer)) if option]


def random_choices(state: State, random: Random) -> Iterator[Play]:
    for seat in random_moves.in_random_order(state, random):
        if choice := random_moves.random_choice(state, seat, random):
            yield choice


class MoveBudget:
    """What is `left` for one decision. A step of it is one move made in thought, or one aim worked out."""

    def __init__(self, steps: int) -> None:
        self.left = steps

    def make(self, state: State, choice: Play, chance: Random | None = None) -> None:
        self.left -= 1
        random_moves.make(
            state, *choice[:2], random_moves.with_draws(state, choice, chance) if chance else choice[2]
        )
