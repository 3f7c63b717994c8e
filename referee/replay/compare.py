"""Comparing the table with a position."""

from typing import NamedTuple

from referee.engine.hidden import sources, tracking
from referee.engine.hidden.lots import NoDeal
from referee.engine.state import State
from referee.engine.supply import why_no_deal
from referee.errors import Place
from referee.i18n import ENGLISH
from referee.language.model.types import FLAG, NUMBER, PLAYER, TEXT, Type, list_of
from referee.language.model.values import Message, Unknown, Value, identical, is_known, snapshot
from referee.logs.notation.write import Writer
from referee.logs.position import Given, Position, owes_text


class Difference(NamedTuple):
    """`sure` is false where the two agree only because something is unknown.

    Where no deal gives what was seen, `cause` says so.
    """

    seat: int | None
    name: str
    key: str | None
    type: Type
    seen: Value
    replayed: Value
    sure: bool
    place: Place
    cause: Message | None = None


def differences(state: State, position: Position) -> list[Difference]:
    """Where the table isn't as the position says, or can't be told to be."""
    found = _progress_differences(state, position)
    for seat, field, seen, place in position.values:
        held = state.holder(seat)[field.index]
        pairs = (
            [(key, item, held[key]) for key, item in seen.items()]
            if field.type.is_map
            else [(None, seen, held)]
        )
        type_ = field.type.inner if field.type.is_map else field.type
        for key, wanted, value in pairs:
            if (agreed := _agree(state, type_, wanted, value, field.ordered)) is not True:
                found.append(
                    Difference(seat, field.name, key, type_, wanted, snapshot(value), agreed is False, place)
                )
    return found


def learn(seen: State, state: State, position: Position) -> list[Difference]:
    """Notes what a position shows of unknown values. Gives the key that no deal agrees with, if any.

    It was compared with `seen`, which has run on from `state`. That learns of whatever hasn't moved since.
    """
    keys = [
        (given, key)
        for given in position.values
        for key in (given.value if given.field.type.is_map else [None])
    ]
    unmoved = [(given, key) for given, key in keys if _held(seen, given, key) is _held(state, given, key)]
    for table, shown in ((seen, keys), (state, unmoved)):
        for given, key in shown:
            field, held = given.field, _held(table, given, key)
            type_, value = (field.type, given.value) if key is None else (field.type.inner, given.value[key])
            try:
                # An earlier key may have settled this one.
                if _agree(table, type_, value, held, field.ordered) is False:
                    return [Difference(given.seat, field.name, key, type_, value, held, True, given.place)]
                sources.show(table, held, value, type_.is_list, field.ordered, None)
            except NoDeal as error:
                error.type = type_.core
                cause = why_no_deal(table, error)
                return [Difference(given.seat, field.name, key, type_, value, held, True, given.place, cause)]
            if table.unsettled:
                tracking.settle(table)
    return []


def _held(state: State, given: Given, key: str | None) -> Value:
    value = state.holder(given.seat)[given.field.index]
    return value if key is None else value[key]


def _progress_differences(state: State, position: Position) -> list[Difference]:
    writer, texts = Writer(state.setting, ENGLISH), list_of(TEXT)
    rows: list[tuple[int | None, str, Type, Value, Value]] = [
        (None, "round", NUMBER, position.round, state.round),
        (None, "phase", TEXT, position.phase, state.phase_name),
        (None, "ended-by", TEXT, position.ended_by, state.ended),
        (
            None,
            "to-move",
            list_of(PLAYER),
            position.to_move and sorted(position.to_move),
            sorted(state.to_move),
        ),
        *((seat, "step", NUMBER, step + 1, state.steps[seat] + 1) for seat, step in position.steps.items()),
        *(
            (seat, "dropped-out", FLAG, out, seat not in state.seats)
            for seat, out in position.dropped_out.items()
        ),
    ]
    for seat, owed in position.owes.items():
        held = sorted(owes_text(writer, ask.choices) for ask in state.owed if ask.seat == seat)
        rows.append((seat, "owes", texts, sorted(owes_text(writer, choices) for choices in owed), held))
    return [
        Difference(s, name, None, t, seen, held, True, position.place)
        for s, name, t, seen, held in rows
        if seen not in (None, held)
    ]


def _agree(state: State, type_: Type, seen: Value, held: Value, ordered: bool) -> bool | None:
    """None where an unknown value leaves it open."""
    if seen is None or held is None:
        return seen is held
    if Unknown in (type(seen), type(held)):
        return None
    if not type_.is_list:
        return _same(state, type_, seen, held) if is_known(held) else None
    if len(seen) != len(held):
        return False
    if ordered:
        each = [_agree(state, type_.inner, one, other, False) for one, other in zip(seen, held, strict=True)]
        return False if False in each else None if None in each else True
    left = [item for item in held if is_known(item)]
    unknown_held, missing = len(held) - len(left), 0
    for item in seen:
        if type(item) is not Unknown:
            index = next((i for i, other in enumerate(left) if identical(item, other)), None)
            if index is None:
                index = next(
                    (i for i, other in enumerate(left) if _same(state, type_.inner, item, other)), None
                )
            if index is None:
                missing += 1
            else:
                del left[index]
    return False if missing > unknown_held else None if left or unknown_held else True


def _same(state: State, type_: Type, seen: Value, held: Value) -> bool:
    """A piece's bookkeeping counts only where the position gives it."""
    if (piece := state.setting.ruleset.pieces.get(type_.name)) is None:
        return identical(seen, held)
    machine = state.setting.machine
    return all(
        identical(seen[f.index], held[f.index])
        or (f.noted and identical(seen[f.index], machine.default(piece, seen, f)))
        for f in piece.fields
    )
