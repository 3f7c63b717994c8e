"""What a move's values say about where they came from, and the other way round."""

from contextlib import suppress
from typing import TYPE_CHECKING

from referee.engine.hidden import decks, tracking
from referee.engine.hidden.lots import NoDeal, TooTangled
from referee.engine.hidden.routes import ANYWHERE
from referee.language.model.ruleset import GIVEN, REVEALED, MoveKind, Slot
from referee.language.model.runtime import known
from referee.language.model.values import Unknown, Unseen, Value, distinct, is_known

if TYPE_CHECKING:
    from referee.engine.state import State, Values


def bring_in(state: "State", seat: int, kind: MoveKind, about: "Values", values: "Values") -> "Values":
    """Before the move's effects, puts what its values show on the table. Gives them with any now known."""
    # It is a foul only where a move is made unjudged, on a table that is a guess.
    with suppress(NoDeal):
        note(state, seat, kind, about, values)
    if state.unsettled and (learnt := tracking.settle(state)) and not is_known(values):
        pairs = zip(kind.slots, values, strict=True)
        return tuple(tracking.with_learnt(state, slot.type, value, learnt) for slot, value in pairs)
    return values


def is_plain(state: "State", seat: int, kind: MoveKind, about: "Values", values: "Values") -> bool:
    """Whether the move draws from no listed deck, and neither it nor its sources have an unknown value."""
    fast = state.setting.machine.fast
    try:
        for slot in kind.slots:
            held_to = slot.source and not slot.guessed and slot.supply is not GIVEN
            if held_to and (slot.deck or not is_known(fast[slot.source or ""](state, seat, about, values))):
                return False
    except Unseen:
        return False
    return is_known(values)


def note(state: "State", seat: int, kind: MoveKind, about: "Values", values: "Values") -> None:
    """Raises NoDeal where no deal gives the values."""
    fast = state.setting.machine.fast
    for slot, value in zip(kind.slots, values, strict=True):
        if slot.source is None or slot.supply is GIVEN or value is None:
            continue
        items = value if slot.type.is_list and type(value) is list else [value]
        try:
            if slot.deck:
                deck = state.setting.ruleset.decks[slot.deck]
                decks.draw(
                    state, seat, deck, slot.pile and fast[slot.pile](state, seat, about, values), items
                )
            elif not slot.guessed:
                _from_source(state, slot, fast[slot.source](state, seat, about, values), value, items)
        except NoDeal as error:
            error.rule, error.type = error.rule or slot.rule, slot.type.core
            raise
        except TooTangled:
            raise
        except Unseen:
            # Where the source itself can't be worked out, nothing follows from it.
            pass


def _from_source(state: "State", slot: Slot, source: Value, value: Value, items: list[Value]) -> None:
    if slot.supply is REVEALED:
        show(state, source, value, slot.type.is_list, slot.ordered, slot.rule)
    elif type(source) is list:
        for item in items:
            if type(item) is Unknown and slot.type.is_list is (item is not value) and not item.made_from:
                item.among = source
        if not is_known(source):
            shown = [item for item in items if is_known(item)]
            once = distinct(shown) if slot.repeats else shown
            tracking.holds(state, source, once, slot.rule)


def show(state: "State", held: Value, seen: Value, is_list: bool, ordered: bool, rule: str | None) -> None:
    """What is held has been seen, in whole or in part. The two must agree wherever both are known."""
    if is_known(held) or type(seen) is Unknown:
        return
    if type(held) is Unknown:
        if is_known(seen):
            tracking.to_change(state).learn(held, seen)
    elif is_list and ordered:
        for one, other in zip(held, seen, strict=False):
            show(state, one, other, False, False, rule)
    elif is_list:
        tracking.holds(state, held, [item for item in seen if is_known(item)], rule)


def keep_apart(state: "State", kind: MoveKind, values: "Values") -> None:
    """After the effects: values that were picked together from a list are different items of it."""
    for slot, items in zip(kind.slots, values, strict=True):
        if slot.type.is_list and not slot.repeats and type(items) is list and len(items) > 1:
            loose = [one for one in items if type(one) is Unknown and state.lots.lot_of(one) == ANYWHERE]
            if loose and (rest := loose[0].among) and is_known(rest) and len(rest) >= len(items):
                lots = tracking.to_change(state)
                for item in (*known(items), *loose):
                    rest = lots.take(rest, item, slot.rule, ordered=False)
