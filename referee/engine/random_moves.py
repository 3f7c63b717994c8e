"""Picking a legal move at random, without judging them all, and making it."""

from itertools import groupby, repeat
from operator import mod
from random import Random
from struct import Struct

from referee.engine import flow, forms, judge
from referee.engine.judge import Play
from referee.engine.state import State
from referee.engine.table import Offer, Values
from referee.language.model.values import snapshot

# Random forms are tried 16 at a time, up to about half of their number, before listing all legal ones.
_BATCH = Struct("<16I")
_FORMS_A_BATCH = 32


def is_legal(state: State, play: Play) -> bool:
    """Whether `legal_moves` would list this form of the move."""
    seat, offer, values = play
    return judge.first_legal(state, seat, offer, iter([values])) is not None


def random_choice(state: State, seat: int, random: Random) -> Play | None:
    """One of the player's legal moves, each as likely as any other, or None if there are none."""
    offers = flow.offers(state, seat)
    every: list[Values] = []
    offer_index: list[int] = []
    for at, offer in enumerate(offers):
        candidates = forms.candidates(state, seat, offer, sized=True)
        every += candidates
        offer_index += [at] * len(candidates)
    if (count := len(every)) == 1:
        play = seat, offers[offer_index[0]], every[0]
        return play if is_legal(state, play) else None
    for _batch in range(0, count, _FORMS_A_BATCH):
        tries = map(mod, _BATCH.unpack(random.randbytes(_BATCH.size)), repeat(count))
        for at, run in groupby(tries, offer_index.__getitem__):
            values = judge.first_legal(state, seat, offers[at], map(every.__getitem__, run))
            if values is not None:
                return seat, offers[at], values
    choices = judge.legal_moves(state, [seat])
    return random.choice(choices) if choices else None


def in_random_order(state: State, random: Random) -> list[int]:
    """The seats to move, rotated to a random start, so that none gains by always being first or last."""
    seats = flow.movers(state)
    first = int(random.random() * len(seats)) if len(seats) > 1 else 0
    return seats[first:] + seats[:first]


def with_draws(state: State, play: Play, chance: Random) -> Values:
    """The move's values, with its random draws made."""
    seat, offer, values = play
    if offer.kind.random_slots and judge.is_undrawn(offer.kind, values):
        return judge.draw(state, seat, offer, values, chance)
    return values


def apply_and_settle(state: State, seat: int, offer: Offer, values: Values) -> None:
    """Carries out a move without judging it, and advances to the next decision."""
    flow.apply(state, seat, offer, copy_values(values))
    flow.settle(state)


def copy_values(values: Values) -> Values:
    """A move's values with any pieces copied, so that, as in a log, they aren't the table's own objects."""
    for value in values:
        if type(value) is list:
            return tuple(map(snapshot, values))
    return values
