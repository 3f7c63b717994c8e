"""Writing the table as a position."""

from contextlib import suppress
from typing import Any

from referee.engine import flow
from referee.engine.flow import Work
from referee.engine.state import State
from referee.i18n import ENGLISH
from referee.language.model.ruleset import Field
from referee.language.model.types import FLAG, NUMBER, PLAYER, TEXT, Type
from referee.language.model.values import Unknown, Unseen, Value, identical, is_known
from referee.logs.notation.write import Writer
from referee.logs.position import Choices
from referee.text import fold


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
            (position if seat is None else players[seat])[field.name] = position_value(
                writer, field.type, value
            )
    for seat, player in enumerate(players):
        if (
            seat in state.to_move
            and "to-move" in position
            and (state.steps[seat] or _is_unexpected(state, seat))
        ):
            player["step"] = state.steps[seat] + 1
        if owed := [owes_text(writer, ask.choices) for ask in state.owed if ask.seat == seat]:
            player["owes"] = owed
        if seat not in state.seats:
            player["dropped-out"] = True
    return position | {"players": dict(zip(names, players, strict=True))}


def sorted_position(state: State) -> dict[str, Any]:
    """For comparing: two lists with the same things in them are alike, unless the ruleset orders them."""
    position = write_position(state)
    for seat, field, _holder in state.fields():
        keys = position if seat is None else position["players"][state.setting.names[seat]]
        if not field.ordered and type(keys.get(field.name)) is list:
            keys[field.name] = sorted(keys[field.name], key=str)
    return position


def _is_unexpected(state: State, seat: int) -> bool:
    """Whether the player is still to move only by a `when` that held earlier in the phase."""
    decided = not state.current.in_turn and seat not in state.unsure and not state.owed
    return decided and flow.has_a_step(state, seat) is False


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
            (one.ended, one.phase),
            one.seats,
            one.to_move,
            one.unsure,
            [one.steps[s] for s in one.to_move],
            len(one.owed),
            one.game,
            one.players,
        ]

    return not identical(summary(fresh), summary(state))


def position_value(writer: Writer, type_: Type, value: Value) -> Any:
    taken = [fold(name) for name in writer.setting.names] if type_.name == PLAYER.name else []
    if type(value) is Unknown:
        return "?" if "unknown" in taken else "unknown"
    if value is None:
        return None if "none" in taken or type_.name == TEXT.name else "none"
    if type_.is_map:
        assert type_.key
        return {
            writer.value(type_.key, key): position_value(writer, type_.inner, item)
            for key, item in value.items()
        }
    if type_.is_list:
        return [position_value(writer, type_.inner, item) for item in value]
    if not is_known(value):
        # A piece with an unknown part has no written form.
        return position_value(writer, type_, Unknown())
    return value if type_.name in (NUMBER.name, FLAG.name) else writer.value(type_, value, notes=True)


def owes_text(writer: Writer, choices: Choices) -> str:
    texts = []
    for name, about in choices:
        types = writer.ruleset.moves[name].about
        values = [writer.value(type_, value, notes=True) for type_, value in zip(types, about, strict=True)]
        texts.append(f"{name} {' & '.join(values)}".strip())
    return " | ".join(texts)
