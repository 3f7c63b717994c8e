"""Unknown values on a table: learning what they are, trying what they could be, and merging the outcomes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from operator import is_
from typing import TypeVar

from referee.engine.lots import Learnt, Lots, NoDeal
from referee.engine.table import AnyTable, Table, same_progress
from referee.language.model.runtime import RuleBug, known, refill, without
from referee.language.model.types import NUMBER, PLAYER, Type
from referee.language.model.values import (
    HOLDERS,
    Origin,
    Unknown,
    Unseen,
    Value,
    distinct,
    identical,
    is_known,
    snapshot,
    unknowns_in,
    with_none,
)
from referee.limits import NESTING, STEPS, TRYING_STEPS

T = TypeVar("T")
# What it costs to copy a table to try a value on, in steps of the rules.
STEPS_PER_CASE = 500
# A list with more unknowns than this is too slow to search for values that are certain.
_MOST_SEARCHED = 6


# ---- Learning


def writable_lots(state: Table) -> Lots:
    """The table's lots, copied first if shared. Call `apply_learnt` after changing them."""
    if not state.unsettled:
        state.lots, state.unsettled = state.lots.copy(), True
    return state.lots


def learn_items(state: Table, items: list[Value], shown: list[Value], rule: str | None) -> list[Unknown]:
    """Learns that the values shown are in the list, in any order. Raises NoDeal where they can't be.

    Gives the unknowns about which that couldn't be recorded.
    """
    seen, rest = known(items), [item for item in items if type(item) is Unknown]
    if not is_known(seen) or not (missing := without(shown, seen)):
        return []
    if len(missing) > len(rest):
        raise NoDeal(missing[-1], rule)
    lots = writable_lots(state)
    if len(rest) == 1:
        lots.learn(rest[0], missing[0])
        return []
    places = [(holder, at) for holder, at in _unordered_lists(state) if holder[at] is items]
    # If the list isn't on the table, there is nowhere to record the values, so only check them.
    lots = lots if places else lots.copy()
    for item in missing:
        rest = lots.take(rest, item, rule, ordered=False)
    for holder, at in places:
        holder[at] = refill(items, [type(item) is Unknown for item in items], snapshot(missing) + rest)
    return [] if places else list(unknowns_in(items))


def _unordered_lists(state: Table) -> Iterator[tuple[Value, Value]]:
    """Yields (container, index or key) for each list on the table whose order doesn't matter."""
    for _seat, field, holder in state.fields():
        if field.ordered:
            continue
        value = holder[field.index]
        if field.type.is_list and type(value) is list:
            yield holder, field.index
        elif field.type.is_map and field.type.inner.is_list:
            yield from ((value, key) for key, items in value.items() if type(items) is list)


def apply_learnt(state: Table) -> Learnt:
    """Replaces each newly known unknown on the table with its value, and returns what was learnt."""
    lots, state.unsettled = state.lots, False
    if lots.solved:
        lists = [*(holder[at] for holder, at in _unordered_lists(state)), *lots.decks.values()]
        lots.settle(lists, lambda item: sum(one is item for one in unknowns_on(state)) <= 1)
    if learnt := lots.learnt:
        lots.learnt, fill = {}, partial(with_learnt, state, learnt)
        for seat in None, *range(len(state.players)):
            holder = state.field_values(seat)
            for field in state.ruleset.fields_of(seat).values():
                if type(value := holder[field.index]) is Unknown or (type(value) in HOLDERS and value):
                    holder[field.index] = fill(field.type, value)
        for name, cards in lots.decks.items():
            lots.decks[name] = [learnt[id(card)][1] if id(card) in learnt else card for card in cards]
        state.owed = [
            owed if is_known(owed.choices) else owed.map_values(state.ruleset, fill) for owed in state.owed
        ]
    return learnt


def with_certain_values(state: AnyTable) -> AnyTable:
    """A copy to show, with each value filled in that every deal has in the same list or place."""
    if not state.lots.lots:
        return state
    state, lots = state.copy(), state.lots
    lists = [[item for item in holder[at] if type(item) is Unknown] for holder, at in _unordered_lists(state)]
    listed = {id(item) for items in lists for item in items}
    groups = [*lists, *([item] for item in unknowns_on(state) if id(item) not in listed)]
    # Within a list it makes no difference which is which, but it would to a copy that lies elsewhere.
    places = Counter(map(id, unknowns_on(state)))
    for items in (items for items in groups if 0 < len(items) <= _MOST_SEARCHED):
        if len(items) == 1 or all(places[id(item)] == 1 for item in items):
            found = zip(items, lots.certain_values(items), strict=False)
            writable_lots(state).learnt |= {id(item): (item, value) for item, value in found}
    apply_learnt(state)
    return state


def apply_and_prune(state: Table) -> None:
    """Runs `apply_learnt`, then drops unused lots. Don't call it while an unknown is being moved."""
    apply_learnt(state)
    if state.lots.needs_pruning:
        state.lots.prune([*unknowns_on(state), *unknowns_in(state.lots.decks)])


def with_learnt(state: Table, learnt: Learnt, type_: Type, value: Value) -> Value:
    """The value, with what has been learnt in place of its unknowns."""
    if type(value) is Unknown:
        return snapshot(learnt[id(value)][1]) if id(value) in learnt else value
    # Most lists are flat, so comparing ids shows that nothing in them changes, without recursing.
    is_flat = type(value) is list and HOLDERS.isdisjoint(map(type, value))
    if learnt.keys().isdisjoint(map(id, value)) if is_flat else is_known(value):
        return value
    if type(value) is dict:
        return {key: with_learnt(state, learnt, type_.inner, item) for key, item in value.items()}
    if type_.is_list:
        items = [with_learnt(state, learnt, type_.inner, item) for item in value]
        return value if all(map(is_, items, value)) else items
    if learnt.keys().isdisjoint(map(id, unknowns_in(value))):
        return value
    piece = state.ruleset.pieces[type_.name]
    # Update in place, as owed moves may refer to this piece. Copy an unchangeable one: tables share it.
    value = value if piece.changeable else list(value)
    value[:] = [with_learnt(state, learnt, part.type, value[part.index]) for part in piece.fields]
    for part in piece.fields:
        if part.initial and type(value[part.index]) is Unknown and value[part.index].made_from:
            with suppress(Unseen):
                value[part.index] = state.machine.default(piece, value, part)
    return value


# ---- Trying each value


def unknowns_on(state: Table) -> list[Unknown]:
    """Every unknown on the table, always in the same order."""
    return list(unknowns_in([state.game, state.players, [owed.choices for owed in state.owed]]))


def possible_values(state: Table, unknown: Unknown) -> list[Value] | None:
    """A superset of the values that an unknown can have, or None if there are too many to list."""
    if unknown.forgotten:
        return None
    if (values := state.lots.values_from(state.lots.lot_of(unknown))) is not None:
        return values
    if unknown.among and is_known(unknown.among):
        return distinct(unknown.among)
    type_ = unknown.type.or_none(False)
    if type_.name == PLAYER.name:
        return with_none([*range(len(state.players))], type_)
    try:
        return state.machine.domain(type_)
    except RuleBug:
        return None


def results_in_every_case(state: Table, work: Callable[[Table], T], unseen: Unseen) -> Iterator[T]:
    """Yields read-only `work`'s result for each value of the unknowns. Raises `unseen` if too many."""
    steps_left = TRYING_STEPS

    def cases(table: Table, unknown: Unknown, depth: int) -> Iterator[T]:
        nonlocal steps_left
        values = possible_values(table, unknown)
        if values is None or depth > NESTING or all(unknown is not other for other in unknowns_on(table)):
            raise unseen
        for value in values:
            with suppress(NoDeal):
                writable_lots(trial := table.copy()).learn(unknown, value, supposed=True)
                apply_learnt(trial)
                try:
                    found: Iterable[T] = [work(trial)]
                except Unseen as further:
                    found = cases(trial, further.unknown, depth + 1)
                if (steps_left := steps_left - STEPS_PER_CASE - STEPS + trial.fuel) < 0:
                    raise unseen
                yield from found

    return cases(state, unseen.unknown, 1)


# ---- Merging the outcomes


class TablesDiffer(Exception):
    """Tables differ in more than the values that were tried."""


class TableMerger:
    """Merges tables that were played on with different values in an unknown's place."""

    def __init__(self) -> None:
        # By type name: the values tried, and the origin of the first unknown of that type.
        self._tried: dict[str, tuple[set[str], Origin | None]] = {}
        self._before: Table | None = None
        self._finished = False

    def add_tried(self, before: Table, unknown: Unknown, values: list[Value]) -> None:
        """Records the values that are to be tried for an unknown on a table."""
        self._before = self._before or before
        self._tried.setdefault(unknown.type.name, (set(), unknown.origin))[0].update(map(repr, values))

    def _is_tried_item(self, type_: Type, value: Value) -> bool:
        if type(value) is Unknown or repr(value) in self._tried.get(type_.name, ((),))[0]:
            return True
        piece = self._before.ruleset.pieces.get(type_.name) if self._before and value else None
        return any(
            part.type.name != NUMBER.name and self._is_tried_item(part.type, value[part.index])
            for part in (piece.fields if piece else ())
        )

    def merge(self, one: AnyTable, other: Table) -> AnyTable:
        """Copies `one`, with unknowns where `other` differs. If both have ended, anything may differ."""
        assert self._before
        self._finished = one.ended is not None and other.ended is not None
        if not (self._finished or same_progress(one, other)):
            raise TablesDiffer
        table = one.copy()
        table.lots = Lots()
        for seat, field, holder in table.fields():
            mine, theirs, was = (t.field_values(seat)[field.index] for t in (table, other, self._before))
            # A number that was known before can't be the tried value itself, so it was derived from it.
            if type(was) is int and not self._finished and not identical(mine, theirs):
                raise TablesDiffer
            holder[field.index] = self._merge(field.type, mine, theirs, field.ordered)
        return table

    def _merge(self, type_: Type, one: Value, other: Value, ordered: bool = True) -> Value:
        if identical(one, other):
            return one
        if type(one) is dict:
            return {key: self._merge(type_.inner, item, other[key], ordered) for key, item in one.items()}
        if type_.is_list and type(one) is type(other) is list and len(one) == len(other):
            pairs = zip(one, other if ordered else _align(one, other), strict=True)
            return [self._merge(type_.inner, mine, theirs) for mine, theirs in pairs]
        if not self._finished and (
            type_.is_list or not (self._is_tried_item(type_, one) and self._is_tried_item(type_, other))
        ):
            raise TablesDiffer
        merged = Unknown(type_, self._tried.get(type_.name, next(iter(self._tried.values())))[1])
        mine, theirs = (value.among if type(value) is Unknown else [value] for value in (one, other))
        if mine and theirs and is_known([mine, theirs]) and not type_.is_list:
            merged.among = mine + [value for value in theirs if value not in mine]
        return merged


def _align(one: list[Value], other: list[Value]) -> list[Value]:
    """Reorders `other` so that each known item that it shares with `one` is at the same index."""
    left, matches = list(other), {}
    for place, item in enumerate(one):
        for index, theirs in enumerate(left):
            if type(item) is not Unknown and identical(item, theirs):
                matches[place] = left.pop(index)
                break
    return [matches[place] if place in matches else left.pop(0) for place in range(len(one))]
