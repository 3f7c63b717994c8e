"""Where a move's values come from: holding them to their sources, and what the sources have to give."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import repeat

from referee.engine.flow import Foul, Offer
from referee.engine.hidden import decks, sources
from referee.engine.hidden.lots import NoDeal, NotInPile
from referee.engine.state import State, Values
from referee.i18n import N_
from referee.language.model.ruleset import GIVEN, REVEALED, MoveKind, Slot
from referee.language.model.runtime import equal, known, without
from referee.language.model.terms import Role
from referee.language.model.types import NUMBER, PLAYER, list_of
from referee.language.model.values import Fact, Message, Unknown, Unseen, Value, distinct, is_known

_VALUES_TO_NAME = 12


def stray(state: State, seat: int, offer: Offer, values: Values) -> Foul | None:
    """Holds each value to its source, so that no move is accepted that wouldn't be listed."""
    kind = offer.kind
    pairs: Iterable[tuple[Slot, Value]] = zip(kind.slots, values)  # noqa: B905 - the keyword doubles its cost
    # A value that depends on a stray one is a foul only for that.
    for slot, value in sorted(pairs, key=lambda pair: len(pair[0].needs)) if kind.dependent else pairs:
        if (slot.source or slot.type.name == PLAYER.name) and (
            foul := _outside(state, seat, offer, slot, value, values)
        ):
            return foul
    if (
        kind.tracked
        and (state.has_unknowns or kind.counted)
        and not sources.is_plain(state, seat, kind, offer.about, values)
    ):
        try:
            sources.note(state.copy(), seat, kind, offer.about, values)
        except NoDeal as error:
            return no_deal(state, kind, error)
    for slot in kind.slots if kind.counted else ():
        if slot.deck and not slot.guessed:
            rule = state.setting.ruleset.decks[slot.deck].rule
            if state.tally:
                state.tally.others.add((rule, None))
            if state.trace:
                with state.trace.rule(rule, Role.CHECK, seat, []):
                    state.trace.fits()
    return None


def no_deal(state: State, kind: MoveKind, error: NoDeal) -> Foul:
    return Foul(error.rule or kind.rule, why_no_deal(state, error), wasnt_there=True)


def why_no_deal(state: State, error: NoDeal) -> Message:
    value = Fact("value", error.type, error.value)
    if type(error.value) is Unknown:
        return Message(N_("there is nothing left to take"))
    if isinstance(error, NotInPile):
        return Message(N_("that pile can't have {value} left"), (value,))
    if any(deck.rule == error.rule for deck in state.setting.ruleset.decks.values()):
        return Message(N_("the box has no {value} that isn't somewhere else"), (value,))
    if 0 < len(values := error.instead()) <= _VALUES_TO_NAME:
        message = N_("from what has gone before, it can't be {value}, and can only be one of {values}")
        return Message(message, (value, Fact("values", list_of(error.type), values)))
    return Message(N_("from what has gone before, no {value} can be left there"), (value,))


def _outside(state: State, seat: int, offer: Offer, slot: Slot, value: Value, values: Values) -> Foul | None:
    """As far as the source is known."""
    fast = state.setting.machine.fast
    try:
        if slot.supply is GIVEN or value is None:
            return None
        if slot.count and len(value) != (count := _count(state, seat, offer, slot, values)):
            if slot.deck and not count:
                return Foul(
                    state.setting.ruleset.decks[slot.deck].rule, Message(N_("there is nothing left to take"))
                )
            counts = Fact("wanted", NUMBER, count), Fact("found", NUMBER, len(value))
            message = Message(N_("the number of values must be {wanted}, and the line has {found}"), counts)
            return Foul(slot.rule, message)
        if slot.guessed or slot.deck:
            return None
        source = fast[slot.source](state, seat, offer.about, values) if slot.source else state.seats
        if (
            _agrees(slot, value, source)
            if slot.supply is REVEALED
            else not slot.type.item and value in source
        ):
            return None
        given = Fact("value", slot.type, value)
        if slot.supply is REVEALED:
            message = Message(N_("it was {source}, not {value}"), (given, Fact("source", slot.type, source)))
        elif type(source) is list and len(source) < _taken(slot, value) and not is_known([value, source]):
            message = Message(
                N_("there is nothing left to take")
                if not source
                else N_("there are only {count} to take from"),
                (Fact("count", NUMBER, len(source)),),
            )
        elif is_known(source) and _strays(slot, known(value if slot.type.is_list else [value]), source):
            choices = Fact(
                "source", list_of(slot.type.core), (source if len(source) <= 30 else distinct(source))[:30]
            )
            message = Message(
                N_("the values to take from are {source}, which don't give {value}"), (given, choices)
            )
        else:
            return None
    except Unseen:
        return None
    return Foul(slot.rule, message, wasnt_there=True)


def _count(state: State, seat: int, offer: Offer, slot: Slot, values: Values) -> int:
    """How many values are drawn. A listed deck gives no more than it has."""
    count: int = state.setting.machine.fast[slot.count or ""](state, seat, offer.about, values)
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


def _taken(slot: Slot, value: Value) -> int:
    """How many items the source must have."""
    count = len(value) if slot.type.is_list else 1
    return min(1, count) if slot.repeats else count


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


def open_value(state: State, seat: int, offer: Offer, slot: Slot, values: Values = ()) -> Value:
    """A slot's value when nobody says what it is."""
    if slot.supply is GIVEN or slot.supply is REVEALED:
        return state.run(slot.source, seat, offer.about)
    if slot.count:
        count = state.within_budget(_count, state, seat, offer, slot, _or_unknown(values, slot))
        return list(map(Unknown, repeat(slot.type.inner, count)))
    return Unknown(slot.type)


def _or_unknown(values: Values, slot: Slot) -> Values:
    """The move's values. Where they aren't given, those that the slot depends on are unknown."""
    return tuple(Unknown() for _at in range(slot.needs[-1] + 1)) if slot.needs and not values else values


def lacks(state: State, seat: int, offer: Offer, slot: Slot, values: Values, drawn: Value) -> bool:
    """Whether, with the values that it depends on, a draw's source has too little."""
    with suppress(Unseen):
        return len(pool(state, seat, offer.about, slot, values)) < _taken(slot, drawn)
    return False


def has_nothing_to_draw(state: State, kind: MoveKind) -> bool:
    state.refuel()
    listed = state.setting.ruleset.decks
    return any(
        slot.deck and not (slot.guessed or slot.count or decks.count(state, listed[slot.deck]))
        for slot in kind.slots
    )


def pool(
    state: State, seat: int, about: Values, slot: Slot, values: Values = (), wanted: int = 1
) -> list[Value]:
    """What a random value can be drawn from."""
    values = _or_unknown(values, slot)
    if not slot.deck:
        found: list[Value] = state.run(slot.source, seat, about, values)
        return found
    deck, pile = (
        state.setting.ruleset.decks[slot.deck],
        slot.pile and state.run(slot.pile, seat, about, values),
    )
    return state.within_budget(decks.pool, state, deck, pile, wanted)


def known_pool(state: State, seat: int, about: Values, slot: Slot) -> list[Value]:
    """The known values that a draw can give. There are none if its source rests on an unknown value."""
    try:
        return list(filter(is_known, pool(state, seat, about, slot)))
    except Unseen:
        return []
