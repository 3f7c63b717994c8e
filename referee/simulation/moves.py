"""Finding and making moves straight on a state, which is much faster than listing them all."""

from random import Random

from referee.engine import flow, forms, judge
from referee.engine.flow import Offer
from referee.engine.judge import Play
from referee.engine.state import State, Values
from referee.model.values import snapshot


def is_legal(state: State, play: Play) -> bool:
    seat, offer, values = play
    return bool(judge.legal(state, seat, offer, [values])) and judge.is_as_read(state, seat, offer, values)


def random_choice(state: State, seat: int, random: Random) -> Play | None:
    """Every legal move is equally likely. A few blind tries mostly find one without judging them all."""
    listings = [
        (offer, forms.candidates(state, seat, offer, sized=True)) for offer in flow.offers(state, seat)
    ]
    count = sum(len(listing) for _offer, listing in listings)
    for _try in range((count + 1) // 2):
        index = int(random.random() * count)
        for offer, listing in listings:
            if index < len(listing):
                choice = seat, offer, listing[index]
                if is_legal(state, choice):
                    return choice
                break
            index -= len(listing)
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
    return tuple(map(snapshot, values))
