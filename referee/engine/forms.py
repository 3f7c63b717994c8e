"""The forms of a move: the ways to fill in its values, before any is judged."""

from collections import Counter
from contextlib import suppress
from itertools import combinations, product
from math import comb

from referee.engine import supply
from referee.engine.flow import Offer
from referee.engine.hidden.lots import NoDeal
from referee.engine.machine import BUGS
from referee.engine.state import State, Values
from referee.errors import Mistake, RulesetError
from referee.i18n import _
from referee.language.model.ruleset import CHOSEN, RANDOM, MoveKind
from referee.language.model.runtime import RuleBug
from referee.language.model.types import PLAYER
from referee.language.model.values import Unknown, Unseen, Value, distinct, with_none
from referee.limits import LIST_LENGTH, STEPS


class TooManyForms(RulesetError):
    """A move can't be listed. It can still be judged."""


def candidates(state: State, seat: int, offer: Offer, sized: bool = False) -> list[Values]:
    """Every way to fill in the move, legal or not. What is random, or can't be known, is left unknown.

    If `sized`, a list may be left out where the move's rules refuse it for its length alone.
    """
    kind, machine = offer.kind, state.setting.machine
    if (listing := machine.listings.get(kind.name)) is not None:
        return listing
    listing = list(product(*choices(state, seat, offer, sized)))
    if not kind.sourced:
        machine.listings[kind.name] = listing
    return _with_dependent(state, seat, offer, listing) if kind.dependent else listing


def together(state: State, seat: int, offers: list[Offer]) -> tuple[list[Values], list[int]]:
    """The likely forms of all the offers, and for each the index of its offer."""
    known, step = state.setting.machine.step_forms, offers[0].step if offers else None
    if step and (found := known.get(step.moves)):
        return found
    every: list[Values] = []
    owners: list[int] = []
    is_fixed = True
    for at, offer in enumerate(offers):
        every += (listing := candidates(state, seat, offer, sized=True))
        owners += [at] * len(listing)
        is_fixed = is_fixed and not offer.kind.sourced
    if step and is_fixed:
        known[step.moves] = every, owners
    return every, owners


def choices(state: State, seat: int, offer: Offer, sized: bool) -> list[list[Value]]:
    """What each value can be. One that depends on others is None for now."""
    kind, machine = offer.kind, state.setting.machine
    if (found := machine.choices.get(kind.name)) is not None:
        return found
    found, count = [], 1
    for at, slot in enumerate(kind.slots):
        found.append([None] if slot.needs else _choices(state, seat, offer, at, (), sized))
        count *= len(found[at])
    if count > LIST_LENGTH:
        raise _too_many_forms(kind)
    if not kind.sourced:
        machine.choices[kind.name] = found
    return found


def _with_dependent(state: State, seat: int, offer: Offer, listing: list[Values]) -> list[Values]:
    """Fills in each value that depends on others, once those are in."""
    waiting, spent = {at: slot for at, slot in enumerate(offer.kind.slots) if slot.needs}, 0
    while waiting:
        at = next(at for at, slot in waiting.items() if not waiting.keys() & slot.needs)
        del waiting[at]
        longer: list[Values] = []
        for way in listing:
            longer += [
                (*way[:at], one, *way[at + 1 :]) for one in _choices(state, seat, offer, at, way, False)
            ]
            if len(longer) > LIST_LENGTH or (spent := spent + STEPS - state.fuel) > STEPS:
                raise _too_many_forms(offer.kind)
        listing = longer
    return listing


def _choices(state: State, seat: int, offer: Offer, at: int, values: Values, sized: bool) -> list[Value]:
    slot = offer.kind.slots[at]
    if slot.source is None:
        if slot.type.name == PLAYER.name:
            return with_none(state.seats, slot.type)
        try:
            return state.setting.machine.domain(slot.type)
        except RuleBug as error:
            raise TooManyForms([Mistake(str(error), offer.kind.place)]) from None
    if slot.supply is RANDOM:
        value = supply.open_value(state, seat, offer, slot, values)
        return [] if slot.needs and supply.lacks(state, seat, offer, slot, values, value) else [value]
    try:
        source = state.run(slot.source, seat, offer.about, values)
        if slot.supply is not CHOSEN:
            return [source]
        if not slot.type.is_list:
            return with_none(distinct(source), slot.type)
        if slot.count:
            lengths = [state.run(slot.count, seat, offer.about, values)]
        else:
            lengths = _lengths(state, seat, offer, at, len(source)) if sized else [0, len(source)]
        return _selections(offer.kind, source, lengths[0], lengths[-1]) if lengths else []
    except Unseen:
        return [Unknown(slot.type)]


def _lengths(state: State, seat: int, offer: Offer, at: int, most: int) -> list[int]:
    """The lengths that a list may have, from the least to the most."""
    machine = state.setting.machine
    if (finders := machine.finders.get(offer.kind.name)) and at in finders.sizes:
        fits = machine.fast[finders.sizes[at]]
        state.refuel()
        # Whatever goes wrong will do so again, when the move is judged.
        with suppress(Unseen, NoDeal, *BUGS):
            return [length for length in range(most + 1) if fits(state, seat, offer.about, [None] * length)]
    return [0, most]


def _selections(kind: MoveKind, values: list[Value], least: int, most: int) -> list[list[Value]]:
    """Every way to pick from the least to the most of the values. Equal values are not told apart."""
    different = distinct(values)
    if least == most and len(different) == len(values):
        if comb(len(values), most) > LIST_LENGTH:
            raise _too_many_forms(kind)
        return list(map(list, combinations(values, most)))[::-1]
    copies, left, found = Counter(map(repr, values)), len(values), [list[Value]()]
    for value in different:
        left -= (held := copies[repr(value)])
        found = [
            picked + [value] * taken
            for picked in found
            for taken in range(held + 1)
            if least - left <= len(picked) + taken <= most
        ]
        if len(found) > LIST_LENGTH:
            raise _too_many_forms(kind)
    return found


def _too_many_forms(kind: MoveKind) -> TooManyForms:
    message = _("this move has more than the limit of {limit:,} forms").format(limit=LIST_LENGTH)
    return TooManyForms([Mistake(message, kind.place)])
