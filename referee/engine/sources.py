"""The sources of a move's values: listing them, checking values against them, and learning from them."""

from contextlib import suppress

from referee.engine import decks, gaps, hidden
from referee.engine.deals import ANYWHERE
from referee.engine.lots import NoDeal, NotInPile
from referee.engine.table import Foul, Offer, Remark, RemarkKind, Table, Values
from referee.errors import RulesetError
from referee.i18n import N_
from referee.language.model.ruleset import MoveKind, Slot, Supply
from referee.language.model.runtime import equal, known, without
from referee.language.model.terms import Role
from referee.language.model.types import NUMBER, PLAYER, list_of
from referee.language.model.values import (
    Fact,
    Message,
    Unknown,
    Unseen,
    Value,
    distinct,
    identical,
    is_known,
    unknowns_in,
)

# The most values that a foul's message lists: as alternatives that would fit, and as a source's contents.
_ALTERNATIVES_NAMED = 12
_SOURCE_ITEMS_NAMED = 30
_NOTHING_LEFT = Message(N_("there is nothing left to take"))


# ---- What a source can give


def open_value(state: Table, seat: int, offer: Offer, slot: Slot, values: Values = ()) -> Value:
    """The value for a slot that the move leaves open: the given or revealed one, or else unknown."""
    if slot.supply in (Supply.GIVEN, Supply.REVEALED) and (values or not slot.needs):
        return state.run(slot.source, seat, offer.about, values)
    if slot.count:
        try:
            count = state.within_budget(_count, state, seat, offer, slot, _or_unknown(values, slot))
        except Unseen:
            if not state.doubts:
                raise
            return Unknown(slot.type)
        return [Unknown(slot.type.inner) for _item in range(count)]
    return Unknown(slot.type)


def pool(
    state: Table, seat: int, about: Values, slot: Slot, values: Values = (), wanted: int = 1
) -> list[Value]:
    """What a random value can be drawn from."""
    values = _or_unknown(values, slot)
    if not slot.deck:
        found: list[Value] = state.run(slot.source, seat, about, values)
        return found
    pile = slot.pile and state.run(slot.pile, seat, about, values)
    return state.within_budget(decks.pool, state, state.ruleset.decks[slot.deck], pile, wanted)


def known_pool(state: Table, seat: int, about: Values, slot: Slot) -> list[Value]:
    """The known values that a draw can give. There are none if its source rests on an unknown value."""
    try:
        return list(filter(is_known, pool(state, seat, about, slot)))
    except Unseen:
        return []


def has_too_few(state: Table, seat: int, offer: Offer, slot: Slot, values: Values, drawn: Value) -> bool:
    """Whether a draw's source is known to have too few items, given the values that it depends on."""
    with suppress(Unseen):
        return len(pool(state, seat, offer.about, slot, values)) < _items_needed(slot, drawn)
    return False


def has_nothing_to_draw(state: Table, kind: MoveKind) -> bool:
    """Whether the move must draw a card from a listed deck that is empty."""
    singles = [slot.deck for slot in kind.slots if slot.deck and not (slot.guessed or slot.count)]
    try:
        return not state.within_budget(all, (decks.count(state, state.ruleset.decks[d]) for d in singles))
    except Unseen:
        if not state.doubts:
            raise
        return False


def fill_reveal(state: Table, seat: int, offer: Offer, values: Values) -> Values:
    """A reveal's values, with what is already known in place of any `?`."""
    merged = list(values)
    for index, slot in enumerate(offer.kind.slots):
        if slot.supply is Supply.REVEALED:
            held, value = _held(state, seat, offer, slot, values), values[index]
            is_one_blank = slot.type.is_list and type(held) is list and held and identical(value, [Unknown()])
            if is_one_blank or (type(value) is Unknown and (held is not None or slot.type.optional)):
                merged[index] = held
            elif slot.type.is_list and type(held) is list and len(held) == len(value):
                merged[index] = _in_order_held(slot, held, value)
    return tuple(merged)


def _held(state: Table, seat: int, offer: Offer, slot: Slot, values: Values) -> Value:
    """What is to be revealed, or None if the move's other values are such that its rules may refuse it."""
    try:
        return state.run(slot.source, seat, offer.about, values)
    except RulesetError:
        # The judge comes next. It reports the mistake, unless a `require` guards the source.
        return None
    except Unseen as unseen:
        if not state.doubts:
            raise
        return Unknown(slot.type, unseen.unknown.origin)


def _in_order_held(slot: Slot, held: list[Value], shown: list[Value]) -> list[Value]:
    if slot.ordered:
        return [old if type(new) is Unknown else new for old, new in zip(held, shown, strict=True)]
    with suppress(Unseen):
        if _agrees(slot, shown, held):
            fresh = without(known(shown), known(held)) + [one for one in shown if type(one) is Unknown]
            return [fresh.pop(0) if type(old) is Unknown else old for old in held] if known(fresh) else held
    return shown


def _or_unknown(values: Values, slot: Slot) -> Values:
    """Returns `values`, or if it is empty, unknown placeholders for those that the slot depends on."""
    return tuple(Unknown() for _at in range(slot.needs[-1] + 1)) if slot.needs and not values else values


def _count(state: Table, seat: int, offer: Offer, slot: Slot, values: Values) -> int:
    """How many values are drawn. A listed deck gives no more than it has."""
    count: int = state.machine.fast[slot.count or ""](state, seat, offer.about, values)
    if slot.deck and not slot.guessed:
        return min(count, decks.count(state, state.ruleset.decks[slot.deck]))
    return count


def _items_needed(slot: Slot, value: Value) -> int:
    count = len(value) if slot.type.is_list else 1
    return min(1, count) if slot.repeats else count


# ---- Checking values against their sources


def check_values(state: Table, seat: int, offer: Offer, values: Values) -> Foul | None:
    """Returns a foul if a value's source can't give it, so that only moves that are listed are accepted."""
    kind = offer.kind
    for at, slot in kind.sourced_slots:
        try:
            if values[at] is not None and (
                foul := _check_value(state, seat, offer, slot, values[at], values)
            ):
                return foul
        except Unseen:
            # A check that depends on an unknown value is left to `_learn`, below, except past a gap.
            if state.doubts and slot.supply is not Supply.REVEALED and not slot.guessed:
                state.remarks.append(Remark(RemarkKind.UNJUDGED, slot.rule))
    if is_tracked(state, kind):
        try:
            _learn(state.copy(), seat, offer, values)
        except NoDeal as error:
            return no_deal_foul(state, kind, error)
    for slot in kind.slots:
        if slot.deck and not slot.guessed:
            _fire_deck_rule(state, seat, state.ruleset.decks[slot.deck].rule)
    return None


def _fire_deck_rule(state: Table, seat: int, rule: str) -> None:
    """Records a deck's rule as fired in the tally and the trace, since it has no code to do so."""
    if state.tally:
        state.tally.others.add((rule, None))
    if state.trace:
        with state.trace.rule(rule, Role.CHECK, seat, []):
            state.trace.fits()


def _check_value(
    state: Table, seat: int, offer: Offer, slot: Slot, value: Value, values: Values
) -> Foul | None:
    if slot.count and len(value) != (count := _count(state, seat, offer, slot, values)):
        if slot.deck and not count:
            return Foul(state.ruleset.decks[slot.deck].rule, _NOTHING_LEFT)
        counts = Fact("wanted", NUMBER, count), Fact("found", NUMBER, len(value))
        message = Message(N_("the number of values must be {wanted}, and the line has {found}"), counts)
        return Foul(slot.rule, message)
    if slot.guessed or slot.deck:
        return None
    source = state.machine.fast[slot.source](state, seat, offer.about, values) if slot.source else state.seats
    reason = _why_not_from(slot, value, source)
    if reason and not slot.source:
        reason = Message(N_("{player} has left the game"), (Fact("player", PLAYER, value),))
    return reason and Foul(slot.rule, reason, wasnt_there=True)


def _why_not_from(slot: Slot, value: Value, source: Value) -> Message | None:
    """Why a source can't give the value, as far as both are known."""
    is_revealed = slot.supply is Supply.REVEALED
    if is_revealed and source is None:
        return Message(N_("there is nothing there to show"))
    if _agrees(slot, value, source) if is_revealed else not slot.type.item and value in source:
        return None
    given = Fact("value", slot.type, value)
    if is_revealed:
        return Message(N_("it was {source}, not {value}"), (given, Fact("source", slot.type, source)))
    if type(source) is list and len(source) < _items_needed(slot, value) and not is_known([value, source]):
        left = (Fact("count", NUMBER, len(source)),)
        return Message(N_("there are only {count} to take from") if source else _NOTHING_LEFT.template, left)
    if not is_known(source):
        return None
    items = known(value if slot.type.is_list else [value])
    if not (any(item not in source for item in items) if slot.repeats else without(items, source)):
        return None
    if not source:
        return Message(N_("there is no {value} to take"), (given,))
    named = source if len(source) <= _SOURCE_ITEMS_NAMED else distinct(source)[:_SOURCE_ITEMS_NAMED]
    facts = given, Fact("source", list_of(slot.type.core), named[:])
    return Message(N_("the values to take from are {source}, which don't give {value}"), facts)


def _agrees(slot: Slot, shown: Value, held: Value) -> bool:
    """Whether the revealed value is consistent with the value held, which may be partly unknown."""
    if not slot.type.is_list:
        return bool(shown == held)
    if slot.ordered:
        return equal(shown, held)
    return len(shown) == len(held) and len(without(known(shown), known(held))) <= len(held) - len(known(held))


def no_deal_foul(state: Table, kind: MoveKind, error: NoDeal) -> Foul:
    return Foul(error.rule or kind.rule, why_no_deal(state, error), wasnt_there=True)


def why_no_deal(state: Table, error: NoDeal) -> Message:
    """Says why no deal gives a value, and what it could be instead."""
    value = Fact("value", error.type, error.value)
    if type(error.value) is Unknown:
        return _NOTHING_LEFT
    if isinstance(error, NotInPile):
        return Message(N_("that pile can't have {value} left"), (value,))
    if any(deck.rule == error.rule for deck in state.ruleset.decks.values()):
        return Message(N_("the box has no {value} that isn't somewhere else"), (value,))
    if 0 < len(values := error.alternatives()) <= _ALTERNATIVES_NAMED:
        message = N_("from what has gone before, it can't be {value}, and can only be one of {values}")
        return Message(message, (value, Fact("values", list_of(error.type), values)))
    return Message(N_("from what has gone before, no {value} can be left there"), (value,))


# ---- Learning from a move's values


def is_tracked(state: Table, kind: MoveKind) -> bool:
    """Whether such a move can tell anything about unknown values or a deck."""
    return kind.tracked and (state.has_unknowns or kind.uses_a_deck)


def apply_and_learn(state: Table, seat: int, offer: Offer, values: Values) -> None:
    """Learns from a move's values, then runs its effects, with newly known values filled in."""
    kind = offer.kind
    unrecorded: list[Unknown] = []
    # NoDeal can only happen when a move is made without being judged, on a guessed table.
    with suppress(NoDeal):
        unrecorded = _learn(state, seat, offer, values)
    if state.unsettled and (learnt := hidden.apply_learnt(state)) and not is_known(values):
        pairs = zip(kind.slots, values, strict=True)
        values = tuple(hidden.with_learnt(state, learnt, slot.type, value) for slot, value in pairs)
    if kind.apply:
        state.code[kind.apply](state, seat, offer.about, values)
    # Only now, since effects that take a value out of its list do record that it was there.
    unknowns = [] if is_known(values) else list(unknowns_in(values))
    for item in unknowns:
        if (others := list(unknowns_in(item.among))) and not any(map(state.lots.is_blurred, others)):
            unrecorded.append(item)
    if unrecorded:
        hidden.writable_lots(state).lose_track(unrecorded)
    if unknowns:
        _learn_distinct(state, kind, values)


def _learn(state: Table, seat: int, offer: Offer, values: Values) -> list[Unknown]:
    """Takes each value out of its deck, or learns that its source has it. Raises NoDeal where it can't.

    Gives the unknowns about which that couldn't be recorded.
    """
    fast, unrecorded = state.machine.fast, list[Unknown]()
    for slot, value in zip(offer.kind.slots, values, strict=True):
        if slot.source is None or slot.supply is Supply.GIVEN or value is None:
            continue
        items = value if slot.type.is_list and type(value) is list else [value]
        try:
            if slot.deck:
                pile = slot.pile and fast[slot.pile](state, seat, offer.about, values)
                decks.draw(state, seat, state.ruleset.decks[slot.deck], pile, items)
            elif not slot.guessed:
                source = fast[slot.source](state, seat, offer.about, values)
                unrecorded += _learn_source(state, slot, source, value, items)
        except NoDeal as error:
            error.rule, error.type = error.rule or slot.rule, slot.type.core
            raise
        except Unseen as unseen:
            if state.doubts:
                gaps.lose_count(state, unseen.unknown, offer.kind)
                continue
            # The source rests on an unknown value. That matters only once a value from it is known.
            if slot.deck or any(type(item) is not Unknown for item in items):
                raise
            for item in items if slot.supply is not Supply.REVEALED else ():
                item.made_from, item.blurred = (unseen.unknown,), True
    return unrecorded


def _learn_source(state: Table, slot: Slot, source: Value, value: Value, items: list[Value]) -> list[Unknown]:
    if slot.supply is Supply.REVEALED:
        learn_from_sight(state, source, value, slot.type.is_list, slot.ordered, slot.rule)
    elif type(source) is list:
        for item in items:
            if type(item) is Unknown and slot.type.is_list is (item is not value) and not item.made_from:
                item.among = source
        if not is_known(source):
            shown = [item for item in items if is_known(item)]
            return hidden.learn_items(state, source, distinct(shown) if slot.repeats else shown, slot.rule)
    return []


def learn_from_sight(
    state: Table, held: Value, seen: Value, is_list: bool, ordered: bool, rule: str | None
) -> None:
    """Learns the unknowns in `held` from the value `seen`. The two must agree where both are known."""
    if is_known(held) or type(seen) is Unknown:
        return
    if type(held) is Unknown:
        if is_known(seen):
            hidden.writable_lots(state).learn(held, seen)
    elif is_list and ordered:
        for one, other in zip(held, seen, strict=False):
            learn_from_sight(state, one, other, False, False, rule)
    elif is_list:
        hidden.learn_items(state, held, [item for item in seen if is_known(item)], rule)


def _learn_distinct(state: Table, kind: MoveKind, values: Values) -> None:
    """Learns, after a move's effects, that values picked together from a list are different items of it."""
    for slot, items in zip(kind.slots, values, strict=True):
        if slot.type.is_list and not slot.repeats and type(items) is list and len(items) > 1:
            loose = [one for one in items if type(one) is Unknown and state.lots.lot_of(one) == ANYWHERE]
            if loose and (rest := loose[0].among) and is_known(rest) and len(rest) >= len(items):
                lots = hidden.writable_lots(state)
                for item in (*known(items), *loose):
                    rest = lots.take(rest, item, slot.rule, ordered=False)
