"""What the referee may fill in for a player: a pass, a secret move, or an implied move with one answer."""

from enum import StrEnum
from typing import NamedTuple

from referee.engine import flow, judge, supply
from referee.engine.flow import Offer
from referee.engine.forms import TooManyForms
from referee.engine.state import State, Values
from referee.language.model.ruleset import REVEALED
from referee.language.model.terms import PASS
from referee.language.model.values import Unknown, is_known, unknowns_in


class LeftOutAs(StrEnum):
    """Why a log may leave a step out."""

    PASS = "pass"
    SECRET = "secret"
    IMPLIED = "implied"
    # The step is gone past with no move at all.
    OPTIONAL = "optional"


class Filling(NamedTuple):
    why: LeftOutAs
    offer: Offer
    values: Values = ()


def filling(state: State, seat: int, secrets: bool) -> Filling | None:
    offers = flow.offers(state, seat)
    for offer in offers:
        kind = offer.kind
        if offer.step and offer.step.optional and state.run(offer.step.optional, seat):
            return Filling(LeftOutAs.OPTIONAL, offer)
        if kind.name == PASS and judge.legal(state, seat, offer):
            return Filling(LeftOutAs.PASS, offer)
    for offer in offers:
        kind = offer.kind
        # Choosing between kinds of move is a real move, whatever else is secret or implied about it.
        if len(offer.ask.choices) > 1 if offer.ask else len(offers) > 1:
            continue
        if kind.secret and secrets:
            return Filling(
                LeftOutAs.SECRET,
                offer,
                tuple(supply.open_value(state, seat, offer, slot) for slot in kind.slots),
            )
        if kind.implied:
            answers = _some_ways(state, seat, offer, most=2)
            if len(answers) == 1 and is_known(answers[0]):
                return Filling(LeftOutAs.IMPLIED, offer, answers[0])
    return None


def _some_ways(state: State, seat: int, offer: Offer, most: int) -> list[Values]:
    """A move with too many forms to list is taken to have plenty of legal ones."""
    try:
        return judge.legal(state, seat, offer, most=most)
    except TooManyForms:
        return [()] * most


def must_pass(state: State, seat: int) -> Filling | None:
    """The pass, where it is the player's only legal move."""
    offers = flow.offers(state, seat)
    if all(offer.kind.name != PASS for offer in offers):
        return None
    possible = [offer for offer in offers if _some_ways(state, seat, offer, most=1)]
    return Filling(LeftOutAs.PASS, possible[0]) if [offer.kind.name for offer in possible] == [PASS] else None


def unrevealed(state: State, seats: list[int]) -> list[Unknown]:
    """The unknown values that the players' next moves would reveal."""
    return [
        unknown
        for seat in seats
        for offer in flow.offers(state, seat)
        for slot in offer.kind.slots
        if slot.supply is REVEALED
        for unknown in unknowns_in(state.run(slot.source, seat, offer.about))
    ]
