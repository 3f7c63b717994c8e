"""Writing the table as a position, and comparing it with one."""

from contextlib import suppress
from typing import Any, NamedTuple

from referee.engine import flow
from referee.engine.flow import Work
from referee.engine.state import State
from referee.errors import Place
from referee.i18n import ENGLISH
from referee.logs.position import Choices, Position
from referee.model.ruleset import Field
from referee.model.types import FLAG, NUMBER, PLAYER, TEXT, Type, list_of
from referee.model.values import Unknown, Unseen, Value, identical
from referee.notation.write import Writer
from referee.text import fold


class Difference(NamedTuple):
    """`sure` is false where the two agree only because something is unknown."""

    seat: int | None
    name: str
    key: str | None
    type: Type
    seen: Value
    replayed: Value
    sure: bool
    place: Place


def write_position(state: State) -> dict[str, Any]:
    """Plain data for JSON or YAML. Pasted into a log, it plays on the same."""
    writer, ruleset, names = Writer(state.setting, ENGLISH), state.setting.ruleset, state.setting.names
    position: dict[str, Any] = {"round": state.round, "phase": state.phase_name}
    players: list[dict[str, Any]] = [{} for _name in names]
    if state.ended and state.ended != ruleset.endings[0]:
        position["ended-by"] = state.ended
    if _under_way(state):
        position["to-move"] = [names[seat] for seat in state.to_move]
    for seat, field, holder in state.fields():
        value = holder[field.index]
        if field.type.is_map:
            initial = _initial(state, field, seat) or {}
            value = {k: v for k, v in value.items() if not (_is_blank(v) and _is_blank(initial.get(k, True)))}
        if not field.noted or not identical(holder[field.index], _initial(state, field, seat, left_out=True)):
            (position if seat is None else players[seat])[field.name] = _data(writer, field.type, value)
    for seat, player in enumerate(players):
        if seat in state.to_move and state.steps[seat] and "to-move" in position:
            player["step"] = state.steps[seat] + 1
        if owed := [_owed_text(writer, ask.choices) for ask in state.owed if ask.seat == seat]:
            player["owes"] = owed
        if seat not in state.seats:
            player["dropped-out"] = True
    return position | {"players": dict(zip(names, players, strict=True))}


def _is_blank(value: Value) -> bool:
    return value is None or (type(value) is list and not value)


def _initial(state: State, field: Field, seat: int | None, left_out: bool = False) -> Value:
    with suppress(Unseen):
        return state.run((left_out and field.left_out) or field.initial, seat)
    return None


def _under_way(state: State) -> bool:
    """Whether the phase has got further than beginning it afresh would take it."""
    if not state.begun or state.owed:
        return state.begun
    fresh = state.copy()
    fresh.begun, fresh.to_move, fresh.unsure = False, [], []
    try:
        flow.advance(fresh, Work.BEGIN)
        if flow.due(fresh) is Work.FIND_MOVERS and flow.due(state) is not Work.FIND_MOVERS:
            flow.advance(fresh, Work.FIND_MOVERS)
    except Unseen:
        return True

    def summary(one: State) -> list[Value]:
        return [
            one.ended,
            one.seats,
            one.to_move,
            one.unsure,
            [one.steps[s] for s in one.to_move],
            len(one.owed),
            one.game,
            one.players,
        ]

    return not identical(summary(fresh), summary(state))


def _data(writer: Writer, type_: Type, value: Value) -> Any:
    taken = [fold(name) for name in writer.setting.names] if type_.name == PLAYER.name else []
    if type(value) is Unknown:
        return "?" if "unknown" in taken else "unknown"
    if value is None:
        return None if "none" in taken or type_.name == TEXT.name else "none"
    if type_.is_map:
        assert type_.key
        return {writer.value(type_.key, key): _data(writer, type_.inner, item) for key, item in value.items()}
    if type_.is_list:
        return [_data(writer, type_.inner, item) for item in value]
    return value if type_.name in (NUMBER.name, FLAG.name) else writer.value(type_, value, notes=True)


def _owed_text(writer: Writer, choices: Choices) -> str:
    texts = []
    for name, about in choices:
        types = writer.ruleset.moves[name].about
        values = [writer.value(type_, value, notes=True) for type_, value in zip(types, about, strict=True)]
        texts.append(f"{name} {' & '.join(values)}".strip())
    return " | ".join(texts)


def differences(state: State, position: Position) -> list[Difference]:
    """Where the table isn't as the position says, or can't be told to be."""
    found = _progress_differences(state, position)
    for seat, field, seen, place in position.values:
        held = (state.game if seat is None else state.players[seat])[field.index]
        pairs = (
            [(key, item, held[key]) for key, item in seen.items()]
            if field.type.is_map
            else [(None, seen, held)]
        )
        type_ = field.type.inner if field.type.is_map else field.type
        for key, wanted, value in pairs:
            if (agreed := _agree(state, type_, wanted, value, field.ordered)) is not True:
                found.append(Difference(seat, field.name, key, type_, wanted, value, agreed is False, place))
    return found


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
        held = sorted(_owed_text(writer, ask.choices) for ask in state.owed if ask.seat == seat)
        rows.append((seat, "owes", texts, sorted(_owed_text(writer, choices) for choices in owed), held))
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
        return _same(state, type_, seen, held)
    if len(seen) != len(held):
        return False
    if ordered:
        each = [_agree(state, type_.inner, one, other, False) for one, other in zip(seen, held, strict=True)]
        return False if False in each else None if None in each else True
    left = [item for item in held if type(item) is not Unknown]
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
