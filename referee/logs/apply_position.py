"""Laying the table from a position, or changing it by one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from referee.engine import places
from referee.engine.hidden import decks, tracking
from referee.engine.hidden.lots import Lots
from referee.engine.machine import BUGS, blame
from referee.engine.state import Setting, State, pieces_in
from referee.errors import Unreadable
from referee.i18n import _
from referee.language.model.ruleset import Field
from referee.language.model.runtime import without
from referee.language.model.terms import OVER
from referee.language.model.types import Type
from referee.language.model.values import (
    Unknown,
    Unseen,
    Value,
    identical,
    is_known,
    replace_unknowns,
    snapshot,
)
from referee.logs.position import Choices, Given, Position

# Makes the unknown of a type that stands in a player's, or the game's, named field.
MakeUnknown = Callable[[Type, int | None, str], Value]


def start(setting: Setting, position: Position, unknown: MakeUnknown) -> State:
    """The table at a position. What it leaves out is as after set-up with nothing drawn, or unknown."""
    state = State(setting)
    state.has_unknowns = True
    in_setup = setting.ruleset.is_set_up(position.phase) or position.round == 0
    if not in_setup:
        state.round, state.phase = 1, setting.machine.first_phase
    _set_clock(state, position)
    given = {(item.seat, item.field.name): item for item in position.values}
    for seat, field_, holder in state.fields():
        item = given.get((seat, field_.name))
        if item is None or field_.type.is_map:
            function = (not in_setup and field_.left_out) or field_.initial
            holder[field_.index] = _named(
                _initial(state, function, seat, field_, position), seat, field_, unknown
            )
        if item is not None:
            _set(state, item, unknown)
    for _seat, field_, holder in state.fields():
        places.close_up(holder, field_)
    _set_progress(state, position)
    _with_decks(state, decks.lay_out)
    return state


def _with_decks(state: State, work: Callable[[State], None]) -> None:
    try:
        state.within_budget(partial(work, state))
    except Unseen:
        # It can't be told which cards are in play.
        state.lots, state.unsettled = Lots(), False
    if state.unsettled:
        tracking.settle(state)


def _initial(
    state: State, function: str | None, seat: int | None, field_: Field, position: Position
) -> Value:
    try:
        return state.setting.machine.fast[function or ""](state, seat)
    except BUGS as error:
        raise blame(error) from None
    except Unseen:
        message = _("'{key}' follows from a value that is unknown here, so the position must give it")
        raise Unreadable(message.format(key=field_.name), position.place) from None


def _named(value: Value, seat: int | None, field_: Field, unknown: MakeUnknown) -> Value:
    return replace_unknowns(value, field_.type, lambda type_: unknown(type_, seat, field_.name))


def fix(state: State, position: Position, unknown: MakeUnknown) -> list[Given]:
    """Changes only the keys given, and what follows from them. Gives the keys that followed."""
    before, state.has_unknowns = state.copy(), True
    if position.phase not in (None, state.phase_name):
        state.begun, state.to_move, state.unsure, state.owed = False, [], [], []
    _set_clock(state, position)
    owed = state.owed
    for item in position.values:
        _set(state, item._replace(value=_with_notes(state, item)), unknown)
    # Moves that were owed about the old pieces are now about their equals.
    state.owed = []
    for ask in owed:
        if ask.seat not in position.owes:
            _owe(state, ask.seat, ask.choices)
    _set_progress(state, position)
    followed = list(_following(before, state, position))
    for item in followed:
        _set(state, item, unknown)
    for _seat, field_, holder in state.fields():
        places.close_up(holder, field_)
    _with_decks(state, partial(decks.exchange, before))
    return followed


def _following(before: State, state: State, position: Position) -> Iterator[Given]:
    """A list that starts as what isn't elsewhere loses what the `fix` has put elsewhere, if it must."""
    given = {(item.seat, item.field.name) for item in position.values}
    for seat, field_, holder in state.fields():
        if (
            field_.is_remainder
            and (seat, field_.name) not in given
            and is_known(held := holder[field_.index])
        ):
            with suppress(Unseen):
                was, now = (table.run(field_.initial, seat) for table in (before, state))
                if is_known([was, now]) and (gone := without(without(held, now), without(held, was))):
                    yield Given(seat, field_, without(held, gone), position.place)


def _with_notes(state: State, item: Given) -> Value:
    """A piece that is listed as it stands keeps what is noted about it, which nobody sees on the table."""
    piece = state.setting.ruleset.pieces.get(item.field.type.core.name)
    if piece is None or not item.field.type.is_list or type(item.value) is not list:
        return item.value
    holder = state.holder(item.seat)
    standing: dict[str, list[Value]] = {}
    for old in pieces_in(holder[item.field.index], item.field):
        seen = {part.name: old[part.index] for part in piece.fields if not part.noted}
        standing.setdefault(repr(state.setting.machine.make(piece, seen)), []).append(old)
    return [twins.pop(0) if (twins := standing.get(repr(new))) else new for new in item.value]


def _set_clock(state: State, position: Position) -> None:
    ruleset = state.setting.ruleset
    names = [phase.name for phase in ruleset.phases]
    state.round = state.round if position.round is None else position.round
    if position.phase == OVER:
        state.ended, state.phase = position.ended_by or next(iter(ruleset.endings), ""), len(names) - 1
    elif position.phase is not None:
        state.ended, state.phase = None, names.index(position.phase)
    if state.ended is None and (state.round == 0) != (state.phase < ruleset.first_phase):
        raise Unreadable(_("round 0 is the set-up, and no other phase has that round"), position.place)


def _set(state: State, item: Given, unknown: MakeUnknown) -> None:
    seat, field_, value, _place = item
    holder = state.holder(seat)
    if type(value) is Unknown and field_.type.is_list and field_.left_out:
        value = state.run(field_.left_out, seat)
    value = _named(snapshot(value), seat, field_, unknown)
    holder[field_.index] = holder[field_.index] | value if field_.type.is_map else value


def _set_progress(state: State, position: Position) -> None:
    for seat, dropped in position.dropped_out.items():
        state.seats = sorted({*state.seats, seat})
        if dropped:
            state.drop_out(seat)
    for seat, owed in position.owes.items():
        for choices in owed:
            _owe(state, seat, choices)
    steps = state.current.steps
    if position.to_move is not None:
        state.begun, state.to_move, state.steps = True, position.to_move, [0] * len(state.steps)
    for seat, step in position.steps.items():
        state.steps[seat] = step
    over = state.ended is not None
    if (
        any(state.steps[seat] >= len(steps) or seat not in state.seats for seat in state.to_move)
        or not {*position.steps} <= {*state.to_move}
        or (over and (state.begun or state.owed))
    ):
        raise Unreadable(_("'to-move', 'step' and 'owes' don't fit this phase"), position.place)
    if position.to_move is not None:
        waits = [
            seat
            for seat in state.to_move
            if state.current.in_turn or any(ask.seat == seat for ask in state.owed)
        ]
        state.unsure = [seat for seat in waits if steps[state.steps[seat]].guard]


def _owe(state: State, seat: int, choices: Choices) -> None:
    """A move that is owed about a piece in play must be about that very piece, at best the player's own."""
    taken = [id(value) for ask in state.owed for _name, about in ask.choices for value in about]
    own = {id(item) for value in state.players[seat] if type(value) is list for item in (value, *value)}
    pieces = sorted(state.pieces(), key=lambda piece: (id(piece) not in own, id(piece) in taken))

    def in_play(value: Value) -> Value:
        return next((piece for piece in pieces if identical(piece, value)), snapshot(value))

    state.ask(seat, tuple((name, tuple(map(in_play, about))) for name, about in choices))
