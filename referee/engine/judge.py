"""The one judge: whether a move is legal, which moves are, and what a random draw may be."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from itertools import product
from math import prod
from random import Random
from typing import NamedTuple

from referee.engine.flow import Offer, movers, offers
from referee.engine.hidden import decks, sources
from referee.engine.hidden.lots import NoDeal
from referee.engine.machine import BUGS, blame
from referee.engine.state import State, Values
from referee.engine.trace import Trace
from referee.errors import Mistake, RulesetError
from referee.i18n import N_, _
from referee.limits import LIST_LENGTH, STEPS
from referee.model.ruleset import CHOSEN, GIVEN, RANDOM, REVEALED, MoveKind, Role, Ruleset, Slot
from referee.model.runtime import RuleBug, equal, known, without
from referee.model.types import NUMBER, PLAYER, Type, list_of
from referee.model.values import Fact, Message, Unknown, Unseen, Value, identical, is_known, with_none

# A player's seat, the offer that they answer, and the move's values.
Play = tuple[int, Offer, Values]

_VALUES_TO_NAME = 12
_DRAW_TRIES = 2_000
_STEPS_A_CANDIDATE = 5_000


class Foul(NamedTuple):
    """A move that a rule refuses, and the rule's words for why. It may name a value that `wasnt_there`."""

    rule: str | None
    message: Message
    wasnt_there: bool = False


class TooManyForms(RulesetError):
    """A move can't be listed. It can still be judged."""


def find_offer(state: State, seat: int, kind: MoveKind, values: Values) -> Offer | None:
    """The offer that a move answers, if its kind is open to the player and it names what was asked about."""
    for offer in offers(state, seat):
        if offer.kind is kind and (
            not offer.about
            or all(
                identical(value, state.run(slot.source, seat, offer.about))
                for slot, value in zip(kind.slots, values, strict=True)
                if slot.supply is GIVEN
            )
        ):
            return offer
    return None


def openings(state: State, seat: int | None, parses: list[tuple[MoveKind, Values]]) -> list[Play]:
    """For the player, or for each who is to move, the first parse of a text that is open to them."""
    found = []
    for mover in movers(state) if seat is None else (seat,):
        for kind, values in parses:
            if offer := find_offer(state, mover, kind, values):
                found.append((mover, offer, values))
                break
    return found


def judge(state: State, seat: int, offer: Offer, values: Values) -> Foul | None:
    """Changes nothing. Raises Unseen where the answer rests on an unknown value."""
    kind = offer.kind
    state.fuel = STEPS
    try:
        try:
            broken = kind.check and state.code[kind.check](state, seat, offer.about, values)
        except NoDeal as error:
            return _no_deal(state, kind, error)
        except Unseen:
            # A value that can't have been there is a foul, whatever the rest were.
            if kind.sourced and (stray := _stray(state, seat, offer, values)):
                return stray
            raise
        foul = _foul(state, seat, offer, values) if broken else None
        if not kind.sourced or not (stray := _stray(state, seat, offer, values)):
            return foul
    except BUGS as error:
        raise blame(error) from None
    if foul is None or _is_a_decks_and_earlier(state.setting.ruleset, stray.rule, foul.rule):
        return stray
    return foul._replace(wasnt_there=stray.wasnt_there)


def _is_a_decks_and_earlier(ruleset: Ruleset, rule: str | None, other: str | None) -> bool:
    """A deck's rule has no `require`, but takes its turn among those that have."""
    if rule == other or all(deck.rule != rule for deck in ruleset.decks.values()):
        return False
    return next(name for name in ruleset.rules if name in (rule, other)) == rule


def _stray(state: State, seat: int, offer: Offer, values: Values) -> Foul | None:
    """Holds each value to its source, so that no move is accepted that wouldn't be listed."""
    kind = offer.kind
    for slot, value in zip(kind.slots, values, strict=True):
        if (slot.source or slot.type.name == PLAYER.name) and (
            foul := _outside(state, seat, offer, slot, value)
        ):
            return foul
    if kind.tracked and not sources.is_plain(state, seat, kind, offer.about, values):
        try:
            sources.note(state.copy(), seat, kind, offer.about, values)
        except NoDeal as error:
            return _no_deal(state, kind, error)
    for slot in kind.slots if state.trace else ():
        if slot.deck and not slot.guessed and state.trace:
            with state.trace.rule(state.setting.ruleset.decks[slot.deck].rule, Role.CHECK, seat, []):
                state.trace.fits()
    return None


def _no_deal(state: State, kind: MoveKind, error: NoDeal) -> Foul:
    types = [slot.type.core for slot in kind.slots if slot.supply is not GIVEN]
    pieces = state.setting.ruleset.pieces
    sourced = [slot.type.core for slot in kind.slots if slot.source and slot.supply is not GIVEN] or types
    type_ = next((one for one in sourced if (one.name in pieces) == (type(error.value) is list)), sourced[0])
    return Foul(error.rule or kind.rule, why_no_deal(state, type_, error), wasnt_there=True)


def why_no_deal(state: State, type_: Type, error: NoDeal) -> Message:
    value = Fact("value", type_, error.value)
    if type(error.value) is Unknown:
        return Message(N_("there is nothing left to take"))
    of_a_deck = any(deck.rule == error.rule for deck in state.setting.ruleset.decks.values())
    if not of_a_deck and 0 < len(values := error.instead()) <= _VALUES_TO_NAME:
        message = N_("from what has gone before, it can't be {value}, and can only be one of {values}")
        return Message(message, (value, Fact("values", list_of(type_), values)))
    return Message(N_("from what has gone before, no {value} can be left there"), (value,))


def _foul(state: State, seat: int, offer: Offer, values: Values) -> Foul:
    """Only the traced program words a foul, so a state that isn't being traced is judged again."""
    trace = state.trace
    if trace is None:
        state = state.copy()
        state.watch(trace := Trace(state.setting.ruleset))
        state.fuel = STEPS
        state.code[offer.kind.check or ""](state, seat, offer.about, values)
    firing = next(firing for firing in reversed(trace.firings) if firing.broke)
    assert firing.broke
    return Foul(firing.rule, firing.broke)


def _outside(state: State, seat: int, offer: Offer, slot: Slot, value: Value) -> Foul | None:
    """As far as the source is known."""
    fast = state.setting.machine.fast
    given = Fact("value", slot.type, value)
    try:
        if slot.supply is GIVEN or value is None:
            return None
        if slot.count and len(value) != (count := _count(state, seat, offer, slot)):
            counts = Fact("wanted", NUMBER, count), Fact("found", NUMBER, len(value))
            message = Message(N_("the number of values must be {wanted}, and the line has {found}"), counts)
            return Foul(slot.rule, message)
        if slot.guessed or slot.deck:
            return None
        source = fast[slot.source](state, seat, offer.about) if slot.source else state.seats
        if slot.supply is REVEALED:
            if _agrees(slot, value, source):
                return None
            message = Message(N_("it was {source}, not {value}"), (given, Fact("source", slot.type, source)))
        elif is_known(source) and _strays(slot, known(value if slot.type.is_list else [value]), source):
            choices = Fact(
                "source", list_of(slot.type.core), (source if len(source) <= 30 else _distinct(source))[:30]
            )
            message = Message(
                N_("the values to take from are {source}, which don't give {value}"), (given, choices)
            )
        else:
            return None
    except Unseen:
        return None
    return Foul(slot.rule, message, wasnt_there=True)


def _count(state: State, seat: int, offer: Offer, slot: Slot) -> int:
    """How many values are drawn. A listed deck gives no more than it has."""
    count: int = state.setting.machine.fast[slot.count or ""](state, seat, offer.about)
    if slot.deck and not slot.guessed:
        return min(count, decks.count(state, state.setting.ruleset.decks[slot.deck]))
    return count


def _agrees(slot: Slot, value: Value, source: Value) -> bool:
    if not slot.type.is_list:
        return bool(value == source)
    if slot.ordered:
        return equal(value, source)
    return len(value) == len(source) and len(without(known(value), known(source))) <= len(source) - len(
        known(source)
    )


def _strays(slot: Slot, values: list[Value], source: list[Value]) -> bool:
    return any(value not in source for value in values) if slot.repeats else bool(without(values, source))


def informed(state: State, seat: int, offer: Offer, values: Values) -> Values:
    """A reveal's values, with what is already known in place of any `?`."""
    merged = list(values)
    for index, slot in enumerate(offer.kind.slots):
        if slot.supply is REVEALED:
            held, value = state.run(slot.source, seat, offer.about), values[index]
            if type(value) is Unknown:
                merged[index] = held
            elif slot.type.is_list and type(held) is list and len(held) == len(value):
                merged[index] = _in_order_held(slot, held, value)
    return tuple(merged)


def _in_order_held(slot: Slot, held: list[Value], shown: list[Value]) -> list[Value]:
    if slot.ordered:
        return [old if type(new) is Unknown else new for old, new in zip(held, shown, strict=True)]
    with suppress(Unseen):
        if _agrees(slot, shown, held):
            news = without(known(shown), known(held)) + [one for one in shown if type(one) is Unknown]
            return held if not known(news) else [news.pop(0) if type(old) is Unknown else old for old in held]
    return shown


def candidates(state: State, seat: int, offer: Offer) -> list[Values]:
    """Every way to fill in the move, legal or not. What is random, or can't be known, is left unknown."""
    kind, machine = offer.kind, state.setting.machine
    if (listing := machine.listings.get(kind.name)) is not None:
        return listing
    try:
        choices = [_choices(state, seat, offer, slot) for slot in kind.slots]
        if prod(map(len, choices)) > LIST_LENGTH:
            raise _too_many_forms()
    except RuleBug as error:
        raise TooManyForms([Mistake(str(error), kind.place)]) from None
    listing = list(product(*choices))
    if not kind.sourced:
        machine.listings[kind.name] = listing
    return listing


def _choices(state: State, seat: int, offer: Offer, slot: Slot) -> list[Value]:
    if slot.source is None:
        return (
            with_none(state.seats, slot.type)
            if slot.type.name == PLAYER.name
            else state.setting.machine.domain(slot.type)
        )
    if slot.supply is RANDOM:
        return [open_value(state, seat, offer, slot)]
    try:
        source = state.run(slot.source, seat, offer.about)
        if slot.supply is not CHOSEN:
            return [source]
        return _selections(source) if slot.type.is_list else with_none(_distinct(source), slot.type)
    except Unseen:
        return [Unknown(slot.type)]


def open_value(state: State, seat: int, offer: Offer, slot: Slot) -> Value:
    """A slot's value when nobody says what it is."""
    if slot.supply in (GIVEN, REVEALED):
        return state.run(slot.source, seat, offer.about)
    if slot.count:
        state.fuel = STEPS
        try:
            return [Unknown(slot.type.inner) for _item in range(_count(state, seat, offer, slot))]
        except BUGS as error:
            raise blame(error) from None
    return Unknown(slot.type)


def _distinct(values: list[Value]) -> list[Value]:
    return list({repr(value): value for value in values}.values())


def _selections(values: list[Value]) -> list[list[Value]]:
    """Every way to pick some of the values, none and all included. Equal values are not told apart."""
    counts = Counter(map(repr, values))
    if prod(count + 1 for count in counts.values()) > LIST_LENGTH:
        raise _too_many_forms()
    shares = [[[value] * taken for taken in range(counts[repr(value)] + 1)] for value in _distinct(values)]
    return [[value for share in picked for value in share] for picked in product(*shares)]


def _too_many_forms() -> RuleBug:
    return RuleBug(_("this move has more than the limit of {limit:,} forms").format(limit=LIST_LENGTH))


def legal(
    state: State, seat: int, offer: Offer, among: list[Values] | None = None, most: int | None = None
) -> list[Values]:
    """The legal ways to make the move, up to `most`. One that rests on an unknown value is included."""
    kind, about, machine = offer.kind, offer.about, state.setting.machine
    if among is None:
        among = machine.listings.get(kind.name) or candidates(state, seat, offer)
    if kind.tracked and _has_nothing_to_draw(state, kind):
        return []
    if not kind.check:
        return among[:most]
    check, remarks, found = machine.fast[kind.check], len(state.remarks), []
    # Trying many moves may take longer than making one.
    state.fuel = STEPS + _STEPS_A_CANDIDATE * (len(among) - 1)
    for values in among:
        try:
            if check(state, seat, about, values) is not None:
                continue
        except NoDeal:
            continue
        except Unseen:
            pass
        except BUGS as error:
            raise blame(error) from None
        found.append(values)
        if most and len(found) == most:
            break
    if state.remarks:
        del state.remarks[remarks:]
    if state.fuel > STEPS:
        state.fuel = STEPS
    return found


def _has_nothing_to_draw(state: State, kind: MoveKind) -> bool:
    state.fuel, listed = STEPS, state.setting.ruleset.decks
    return any(
        slot.deck and not (slot.guessed or slot.count or decks.count(state, listed[slot.deck]))
        for slot in kind.slots
    )


def legal_moves(state: State, seats: Iterable[int] | None = None) -> list[Play]:
    """Every legal move of the players, or of all who are to move. A random draw is one move."""
    return [(seat, offer, values) for seat, offer, ways in legal_ways(state, seats) for values in ways]


def legal_ways(state: State, seats: Iterable[int] | None = None) -> list[tuple[int, Offer, list[Values]]]:
    """The same moves, together for each offer."""
    found = []
    for seat in movers(state) if seats is None else seats:
        for offer in offers(state, seat):
            ways = legal(state, seat, offer)
            if offer.ask:
                ways = list(filter(partial(is_as_read, state, seat, offer), ways))
            found.append((seat, offer, ways))
    return found


def is_as_read(state: State, seat: int, offer: Offer, values: Values) -> bool:
    """Where one text answers two things owed, a log means the first, so only that one is a move."""
    if (
        not offer.ask
        or sum(name == offer.kind.name for ask in state.owed for name, _about in ask.choices) < 2
    ):
        return True
    first = find_offer(state, seat, offer.kind, values)
    return first is not None and first.ask is offer.ask and first.about is offer.about


def is_undrawn(kind: MoveKind, values: Values) -> bool:
    """Whether the move is a random draw that has yet to be made."""
    return any(
        slot.supply is RANDOM and not is_known(value) for slot, value in zip(kind.slots, values, strict=True)
    )


def pool(state: State, seat: int, about: Values, slot: Slot, wanted: int = 1) -> list[Value]:
    """What a random value can be drawn from."""
    if not slot.deck:
        found: list[Value] = state.run(slot.source, seat, about)
        return found
    pile, state.fuel = slot.pile and state.run(slot.pile, seat, about), STEPS
    try:
        return decks.pool(state, state.setting.ruleset.decks[slot.deck], pile, wanted)
    except BUGS as error:
        raise blame(error) from None


def draw(state: State, seat: int, offer: Offer, values: Values, random: Random) -> Values:
    """Draws the open values, again and again if need be, until the move is legal or the tries run out."""
    slots = offer.kind.slots
    pools = {
        i: pool(state, seat, offer.about, slot, len(value) if slot.count and type(value) is list else 1)
        for i, (slot, value) in enumerate(zip(slots, values, strict=True))
        if slot.supply is RANDOM
    }
    drawn, spent = list(values), 0
    for _try in range(_DRAW_TRIES):
        for index, source in pools.items():
            value, many = values[index], slots[index].type.is_list
            wanted = value if many and type(value) is list else [value]
            given, repeats = known(wanted), slots[index].repeats
            left, count = (
                without(source, given) if given and not repeats else source,
                len(wanted) - len(given),
            )
            if len(left) < (min(1, count) if repeats else count):
                message = _("the ruleset has a mistake: this move must draw more than there is left to draw")
                raise RulesetError([Mistake(message, offer.kind.place)])
            picked = given + (random.choices(left, k=count) if repeats else random.sample(left, count))
            drawn[index] = picked if many else picked[0]
            spent += 50 * count
        if legal(state, seat, offer, [tuple(drawn)]) or (spent := spent + STEPS - state.fuel) > STEPS:
            break
    return tuple(drawn)
