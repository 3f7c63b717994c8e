"""Lists or samples the forms of a move: the ways to fill in its values, whether legal or not."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import combinations, islice, product
from math import comb
from typing import TypeVar

from referee.engine import sources
from referee.engine.lots import NoDeal
from referee.engine.machine import BUGS
from referee.engine.state import Setting, State
from referee.engine.table import Offer, Values
from referee.errors import Mistake, RulesetError
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Piece, Supply
from referee.language.model.runtime import RuleBug
from referee.language.model.types import FLAG, NUMBER, PLAYER, Type
from referee.language.model.values import Unknown, Unseen, Value, distinct, with_none
from referee.limits import LIST_LENGTH, STEPS

T = TypeVar("T")
_SAMPLE_VALUES = 12
_SAMPLE_COMBINATIONS = 200


class TooManyForms(RulesetError):
    """A move has too many forms to list. Any one of them can still be judged."""


def candidates(state: State, seat: int, offer: Offer, sized: bool = False) -> list[Values]:
    """Every way to fill in the move, legal or not. What is random, or can't be known, is left unknown.

    If `sized`, a list may be left out where the move's rules refuse it for its length alone.
    """
    kind, cache = offer.kind, state.machine.fixed_forms
    if kind.name in cache:
        return cache[kind.name]
    found = list(product(*slot_choices(state, seat, offer, sized)))
    if not kind.has_sources:
        cache[kind.name] = found
    return _fill_dependent(state, seat, offer, found) if kind.dependent else found


def slot_choices(state: State, seat: int, offer: Offer, sized: bool) -> list[list[Value]]:
    """The possible values for each slot. A slot that depends on others gets `[None]` for now."""
    kind, cache = offer.kind, state.machine.fixed_choices
    if kind.name in cache:
        return cache[kind.name]
    found, count = [], 1
    for at, slot in enumerate(kind.slots):
        found.append([None] if slot.needs else _choices(state, seat, offer, at, (), sized))
        count *= len(found[at])
    if count > LIST_LENGTH:
        raise _too_many_forms(kind)
    if not kind.has_sources:
        cache[kind.name] = found
    return found


def try_shortcut(state: State, shortcut: Callable[..., T], *args: object) -> T | None:
    """Runs rules on many forms at once. None means that each form must be judged by itself instead."""
    if state.fuel != STEPS:
        state.refuel()
    try:
        return shortcut(state, *args)
    except (Unseen, NoDeal):
        # Only some of the forms may rest on the unknown value.
        return None
    except BUGS:
        # The judge will report the bug for the form that causes it, unless the shared budget just ran out.
        return None


def _fill_dependent(state: State, seat: int, offer: Offer, forms: list[Values]) -> list[Values]:
    """Expands the forms with the values of each dependent slot, after the slots that it depends on."""
    waiting, spent = {at: slot for at, slot in enumerate(offer.kind.slots) if slot.needs}, 0
    while waiting:
        at = next(at for at, slot in waiting.items() if not waiting.keys() & slot.needs)
        del waiting[at]
        longer: list[Values] = []
        for form in forms:
            values = _choices(state, seat, offer, at, form, False)
            longer += [(*form[:at], value, *form[at + 1 :]) for value in values]
            if len(longer) > LIST_LENGTH or (spent := spent + STEPS - state.fuel) > STEPS:
                raise _too_many_forms(offer.kind)
        forms = longer
    return forms


def _choices(state: State, seat: int, offer: Offer, at: int, values: Values, sized: bool) -> list[Value]:
    """The values that a slot can have. Its source needn't work where a `require` refuses the move."""
    try:
        return _from_source(state, seat, offer, at, values, sized)
    except RulesetError:
        slots, check = offer.kind.slots, offer.kind.check
        rest = tuple(values[one] if one in slots[at].needs else Unknown() for one in range(len(slots)))
        if check and try_shortcut(state, state.machine.fast[check], seat, offer.about, rest):
            return []
        raise


def _from_source(state: State, seat: int, offer: Offer, at: int, values: Values, sized: bool) -> list[Value]:
    slot = offer.kind.slots[at]
    if slot.source is None:
        if slot.type.name == PLAYER.name:
            return with_none(state.seats, slot.type)
        try:
            return state.machine.domain(slot.type)
        except RuleBug as error:
            raise TooManyForms([Mistake(str(error), offer.kind.place)]) from None
    if slot.supply is Supply.RANDOM:
        value = sources.open_value(state, seat, offer, slot, values)
        return [] if slot.needs and sources.has_too_few(state, seat, offer, slot, values, value) else [value]
    try:
        source = state.run(slot.source, seat, offer.about, values)
        if slot.supply is not Supply.CHOSEN:
            # There is nothing to reveal where the source is none.
            return [] if source is None and not slot.type.optional else [source]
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
    """Allowed lengths for a list slot, ascending. Callers use only the first and last, as bounds."""
    finders = state.machine.finders.get(offer.kind.name)
    if not finders or at not in finders.sizes:
        return [0, most]
    fits, lengths = state.machine.fast[finders.sizes[at]], range(most + 1)
    found = try_shortcut(state, lambda on: [n for n in lengths if fits(on, seat, offer.about, [None] * n)])
    return [0, most] if found is None else found


def _selections(kind: MoveKind, values: list[Value], least: int, most: int) -> list[list[Value]]:
    """Every way to pick between `least` and `most` of the values. Equal values are interchangeable."""
    different = distinct(values)
    if least == most and len(different) == len(values):
        # The general way below would take quadratic time to pick one from a long list.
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


# ---- Samples, which need no table


def sample_values(setting: Setting, type_: Type) -> list[Value]:
    """A few values of a type, the first and the last among them. There are none of a text or a map."""
    ruleset = setting.ruleset
    if type_.is_list:
        items = sample_values(setting, type_.inner)
        return [items[:2], *([item] for item in items)] if items else []
    if piece := ruleset.pieces.get(type_.name):
        return _sample_pieces(setting, piece)
    if kind := ruleset.kinds.get(type_.name):
        return kind.members[:-1][: _SAMPLE_VALUES - 1] + kind.members[-1:]
    if type_.name == NUMBER.name:
        low, high = type_.bounds or (1, _SAMPLE_VALUES)
        return [*range(low, min(high, low + _SAMPLE_VALUES - 1)), high]
    if type_.name == PLAYER.name:
        return [*range(1, len(setting.names)), 0]
    return [True, False] if type_.name == FLAG.name else []


def _sample_pieces(setting: Setting, piece: Piece) -> list[Value]:
    machine, found = setting.machine, []
    parts = {
        field.name: with_none(sample_values(setting, field.type), field.type)
        for field in piece.fields
        if not field.initial or piece.is_written(field)
    }
    for values in islice(product(*parts.values()), _SAMPLE_COMBINATIONS):
        # The ruleset may well fail on a combination of parts that never occurs in play.
        with suppress(RulesetError):
            made = machine.make_piece(piece, dict(zip(parts, values, strict=True)))
            if not machine.check_piece(piece, made):
                found.append(made)
    return found[:_SAMPLE_VALUES]


def sample_moves(setting: Setting, kind: MoveKind) -> list[Values]:
    """A few sample forms of a move. They are well formed, but may never be legal."""
    choices = [
        with_none(sample_values(setting, slot.type), slot.type.or_none(slot.optional and slot.type.optional))
        for slot in kind.slots
    ]
    if not all(choices):
        return []
    # The first form is shown as an example, so slots of the same type get different values if possible.
    first = tuple(
        values[sum(other.type == slot.type for other in kind.slots[:index]) % len(values)]
        for index, (slot, values) in enumerate(zip(kind.slots, choices, strict=True))
    )
    return [first, *islice(product(*choices), _SAMPLE_COMBINATIONS), tuple(values[-1] for values in choices)]
