"""Finding and making moves straight on a state, which is much faster than listing them all."""

from itertools import groupby, repeat
from operator import mod
from random import Random
from struct import Struct

from referee.engine import flow, forms, judge
from referee.engine.flow import Offer
from referee.engine.judge import Play
from referee.engine.state import State, Values
from referee.language.model.values import snapshot

# Blind tries are made sixteen at a time.
_TRIES = Struct("<16I")


def is_legal(state: State, play: Play) -> bool:
    seat, offer, values = play
    return judge.first_legal(state, seat, offer, iter([values])) is not None


def random_choice(state: State, seat: int, random: Random) -> Play | None:
    """Every legal move is equally likely. A few blind tries mostly find one without judging them all."""
    offers = flow.offers(state, seat)
    every, owners = forms.together(state, seat, offers)
    count = len(every)
    if count == 1:
        play = seat, offers[owners[0]], every[0]
        return play if is_legal(state, play) else None
    for _batch in range((count + 31) // 32):
        tries = map(mod, _TRIES.unpack(random.randbytes(_TRIES.size)), repeat(count))
        # Tries that follow each other in one offer are judged in one go.
        for at, run in groupby(tries, owners.__getitem__):
            values = judge.first_legal(state, seat, offers[at], map(every.__getitem__, run))
            if values is not None:
                return seat, offers[at], values
    choices = judge.legal_moves(state, [seat])
    return random.choice(choices) if choices else None


def in_random_order(state: State, random: Random) -> list[int]:
    """Who is to move. Where several are, no seat should gain by always moving first, or last."""
    seats = flow.movers(state)
    first = int(random.random() * len(seats)) if len(seats) > 1 else 0
    return seats[first:] + seats[:first]


def drawn(state: State, play: Play, chance: Random) -> Values:
    """The move's values with its random draws made."""
    seat, offer, values = play
    if offer.kind.drawn and judge.is_undrawn(offer.kind, values):
        return judge.draw(state, seat, offer, values, chance)
    return values


def make(state: State, seat: int, offer: Offer, values: Values) -> None:
    """Changes the state, up to the next decision. The values stay as they are, as if read from a log."""
    flow.apply(state, seat, offer, detached(values))
    flow.settle(state)


def detached(values: Values) -> Values:
    for value in values:
        if type(value) is list:
            return tuple(map(snapshot, values))
    return values
