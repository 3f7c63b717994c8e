"""Keeps a table and its lots in step: as items are taken from lists, and as values are shown."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from operator import is_
from typing import TYPE_CHECKING, TypeVar

from referee.engine.hidden.lots import Learnt, Lots, NoDeal
from referee.engine.hidden.routes import ANYWHERE
from referee.language.model.ruleset import Field
from referee.language.model.runtime import RuleBug, known, refilled, without
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import (
    Unknown,
    Unseen,
    Value,
    distinct,
    is_known,
    snapshot,
    unknowns_in,
    with_none,
)
from referee.limits import NESTING, STEPS, TRYING_STEPS

if TYPE_CHECKING:
    from referee.engine.state import State

T = TypeVar("T")
# What copying a table to try a value on is worth, in steps of the rules.
STEPS_A_CASE = 500


def to_change(state: "State") -> Lots:
    """The state's own lots, which it shares with no copy. `settle` must follow."""
    if not state.unsettled:
        state.lots, state.unsettled = state.lots.copy(), True
    return state.lots


def take(state: "State", items: list[Value], item: Value, rule: str | None, ordered: bool) -> list[Value]:
    """What can't be there is ignored."""
    lots = state.lots.copy()
    try:
        rest = lots.take(items, item, rule, ordered)
    except NoDeal:
        return items
    state.lots, state.unsettled = lots, True
    return rest


def must_hold(state: "State", items: list[Value], item: Value, rule: str | None) -> None:
    """Raises NoDeal unless some deal has the item in the list."""
    if type(item) is not Unknown:
        state.lots.copy().take(items, item, rule, ordered=False)
    elif item.among is not None and is_known(item.among) and is_known(items):
        item.among = [one for one in item.among if one in items] or item.among
    elif item.among is None and state.lots.lot_of(item) == ANYWHERE and not item.made_from:
        item.among = items


def holds(state: "State", items: list[Value], shown: list[Value], rule: str | None) -> None:
    """The known values are in the list, in any order. Raises NoDeal where they can't be."""
    seen, rest = known(items), [item for item in items if type(item) is Unknown]
    if not is_known(seen) or not (missing := without(shown, seen)):
        return
    if len(missing) > len(rest):
        raise NoDeal(missing[-1], rule)
    lots = to_change(state)
    if len(rest) == 1:
        lots.learn(rest[0], missing[0])
        return
    places = [
        (holder, at) for holder, at, field in _lists(state) if holder[at] is items and not field.ordered
    ]
    # With no list to note them in, they are only checked.
    lots = lots if places else lots.copy()
    for item in missing:
        rest = lots.take(rest, item, rule, ordered=False)
    for holder, at in places:
        holder[at] = refilled(items, [type(item) is Unknown for item in items], snapshot(missing) + rest)


def _lists(state: "State") -> Iterator[tuple[Value, Value, Field]]:
    """Each list on the table, as what holds it, its index or key there, and its field."""
    for _seat, field, holder in state.fields():
        value = holder[field.index]
        if field.type.is_list and type(value) is list:
            yield holder, field.index, field
        elif field.type.is_map and field.type.inner.is_list:
            yield from ((value, key, field) for key, items in value.items() if type(items) is list)


def settle(state: "State") -> Learnt:
    """Puts each value that has become known in its unknown's place, and gives them."""
    lots, state.unsettled = state.lots, False
    if lots.solved:
        unordered = [holder[at] for holder, at, field in _lists(state) if not field.ordered]
        lots.settle([*unordered, *lots.decks.values()])
    if learnt := lots.learnt:
        lots.learnt = {}
        machine, types = (
            state.setting.machine,
            {unknown.type.core.name for unknown, _value in learnt.values()},
        )
        for of_player, field, is_flat in machine.fields_holding(frozenset(types)):
            for holder in state.players if of_player else (state.game,):
                value = holder[field.index]
                if not (is_flat and type(value) is list and learnt.keys().isdisjoint(map(id, value))):
                    holder[field.index] = with_learnt(state, field.type, value, learnt)
        for name, cards in lots.decks.items():
            if not learnt.keys().isdisjoint(map(id, cards)):
                lots.decks[name] = [learnt[id(card)][1] if id(card) in learnt else card for card in cards]
        moves = state.setting.ruleset.moves
        state.owed = [
            ask
            if is_known(ask.choices)
            else ask._replace(
                choices=tuple(
                    (
                        name,
                        tuple(
                            with_learnt(state, *pair, learnt)
                            for pair in zip(moves[name].about, about, strict=True)
                        ),
                    )
                    for name, about in ask.choices
                )
            )
            for ask in state.owed
        ]
    return learnt


def close(state: "State") -> None:
    """At the end of a step, when no unknown is on its way from one place to another."""
    settle(state)
    if state.lots.needs_sweeping:
        state.lots.sweep([*unknowns_on(state), *unknowns_in(state.lots.decks)])


def with_learnt(state: "State", type_: Type, value: Value, learnt: Learnt) -> Value:
    if type(value) is Unknown:
        return snapshot(learnt[id(value)][1]) if id(value) in learnt else value
    if type(value) is dict:
        return {key: with_learnt(state, type_.inner, item, learnt) for key, item in value.items()}
    if type(value) is not list or is_known(value):
        return value
    if type_.is_list:
        items = [with_learnt(state, type_.inner, item, learnt) for item in value]
        return value if all(map(is_, items, value)) else items
    if learnt.keys().isdisjoint(map(id, unknowns_in(value))):
        return value
    piece = state.setting.ruleset.pieces[type_.name]
    # Moves may be owed about this very piece. Only a changeable one isn't shared with other states.
    value = value if piece.changeable else list(value)
    value[:] = [with_learnt(state, part.type, value[part.index], learnt) for part in piece.fields]
    for part in piece.fields:
        if part.initial and type(value[part.index]) is Unknown and value[part.index].made_from:
            with suppress(Unseen):
                value[part.index] = state.setting.machine.default(piece, value, part)
    return value


def unknowns_on(state: "State") -> list[Unknown]:
    """Every unknown on the table, always in the same order."""
    return list(unknowns_in([state.game, state.players, [ask.choices for ask in state.owed]]))


def could_be(state: "State", unknown: Unknown) -> list[Value] | None:
    """All the values that it can have and perhaps more, or None if they are too many to list."""
    if (values := state.lots.values_from(state.lots.lot_of(unknown))) is not None:
        return values
    if unknown.among and is_known(unknown.among):
        return distinct(unknown.among)
    type_ = unknown.type.or_none(False)
    if type_.name == PLAYER.name:
        return with_none([*range(len(state.players))], type_)
    try:
        return state.setting.machine.domain(type_)
    except RuleBug:
        return None


def every_case(state: "State", work: Callable[["State"], T], unseen: Unseen) -> Iterator[T]:
    """What work that changes nothing gives for all that the unknowns could be. Too many raise `unseen`."""
    steps_left = TRYING_STEPS

    def cases(table: "State", unknown: Unknown, depth: int) -> Iterator[T]:
        nonlocal steps_left
        values = could_be(table, unknown)
        if values is None or depth > NESTING or all(unknown is not other for other in unknowns_on(table)):
            raise unseen
        for value in values:
            with suppress(NoDeal):
                to_change(trial := table.copy()).learn(unknown, value)
                settle(trial)
                try:
                    found: Iterable[T] = [work(trial)]
                except Unseen as further:
                    found = cases(trial, further.unknown, depth + 1)
                if (steps_left := steps_left - STEPS_A_CASE - STEPS + trial.fuel) < 0:
                    raise unseen
                yield from found

    return cases(state, unseen.unknown, 1)
