"""Finds a move whose result hangs on the order of a list, which a log is free to write in any order."""

from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

from referee.engine import flow, judge, scoring
from referee.engine.random_moves import copy_values
from referee.engine.state import State
from referee.engine.table import MoveData
from referee.engine.trace import Tally
from referee.errors import RulesetError
from referee.language.model.ruleset import Field, Rule, Ruleset
from referee.language.model.types import Type
from referee.language.model.values import Value
from referee.logs.position import sorted_position

# What a player's part of a position means by leaving these keys out.
_UNWRITTEN = {"dropped-out": False, "owes": []}


class OrderMatters(NamedTuple):
    """From `start`, where `field` is reversed, a move doesn't give the table that it gave in play.

    `expected` is the part of that table that differs, as a position. `rule` is the likeliest cause.
    """

    field: Field
    rule: Rule | None
    start: State
    expected: dict[str, Any]


def find_order_dependence(before: State, move: MoveData, after: State) -> OrderMatters | None:
    """Plays a move again with the unordered lists reversed. `after` is the table at the next decision."""
    ruleset = before.ruleset
    unordered = (field for field in ruleset.fields.values() if not field.ordered)
    lists = [field for field in unordered if (field.type.inner if field.type.is_map else field.type).is_list]
    if not lists or _is_same(_play(_reversed(before, lists), move), after):
        return None
    for field in lists:
        start, tally = _reversed(before, [field]), Tally()
        if not _is_same(other := _play(start.copy(), move, tally), after):
            _play(before.copy(), move, tally)
            fired = {*tally.effects, *tally.continued, *(name for name, _seat in tally.others)}
            expected = sorted_position(after)
            expected = _differing(expected, sorted_position(other)) if other else {}
            expected |= {"round": after.round, "phase": after.phase_name}
            return OrderMatters(field, _likeliest_rule(ruleset, field, fired), start, expected)
    return None


def _reversed(state: State, fields: Collection[Field]) -> State:
    state = state.copy()
    for field in fields:
        for holder in state.players if field.name in state.ruleset.player_fields else [state.game]:
            if type(value := holder[field.index]) is dict:
                holder[field.index] = {key: items[::-1] for key, items in value.items()}
            else:
                holder[field.index] = value[::-1]
    return state


def _play(state: State, move: MoveData, tally: Tally | None = None) -> State | None:
    """Makes the move and goes on to the next decision. Gives None if that can't be done on this table."""
    seat, kind, values = move
    state.tally, values = tally, copy_values(values)
    try:
        offer = judge.find_offer(state, seat, kind, values)
        if offer is None or judge.judge(state, seat, offer, values, from_sources=bool(kind.random_slots)):
            return None
        flow.apply(state, seat, offer, values)
        flow.settle(state)
    except RulesetError:
        # It worked in the other order, so this too hangs on the order.
        return None
    return state


def _is_same(one: State | None, other: State) -> bool:
    """Whether play goes on from two tables alike, but for the order of unordered lists and of owed moves."""
    if one is None or _progress(one) != _progress(other):
        return False
    for seat, field, holder in one.fields():
        mine, theirs = holder[field.index], other.field_values(seat)[field.index]
        key = partial(_sorted, one.ruleset, field.type, ordered=field.ordered)
        if mine != theirs and key(mine) != key(theirs):
            return False
    return True


def _progress(state: State) -> object:
    owed = sorted(repr(one.map_values(state.ruleset, partial(_sorted, state.ruleset))) for one in state.owed)
    result = state.ended is not None and scoring.sure_result(state)
    return state.round, state.phase_name, state.ended, state.seats, state.to_move, owed, result


def _sorted(ruleset: Ruleset, type_: Type, value: Value, ordered: bool = False) -> str:
    """A text for a value that is the same whatever the order of the unordered lists in it."""
    if type(value) is dict:
        return repr([_sorted(ruleset, type_.inner, one, ordered) for one in value.values()])
    piece = ruleset.pieces.get(type_.core.name)
    parts = piece.fields if piece and any(part.type.is_list for part in piece.fields) else []
    if type_.is_list:
        items = [_sorted(ruleset, type_.inner, one) for one in value] if parts else list(map(repr, value))
        return " ".join(items if ordered else sorted(items))
    if value is None or not parts:
        return repr(value)
    return repr([_sorted(ruleset, part.type, value[part.index], part.ordered) for part in parts])


def _differing(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """The keys of one position, and of its players, whose values the other doesn't have."""
    found = {key: value for key, value in one.items() if other.get(key) != value}
    if players := found.get("players"):
        differing = {
            name: _differing(_UNWRITTEN | own, _UNWRITTEN | other["players"][name])
            for name, own in players.items()
        }
        found["players"] = {name: own for name, own in differing.items() if own}
    return found


def _likeliest_rule(ruleset: Ruleset, field: Field, fired: set[str]) -> Rule | None:
    """Of the rules that fired, the last from the latest file, preferring those that read the list."""
    rules = [rule for rule in ruleset.rules.values() if rule.name in fired]
    rules.sort(key=lambda rule: (ruleset.files.index(rule.place.file), field.name in rule.reads))
    return rules[-1] if rules else None
