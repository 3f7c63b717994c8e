"""Makes a table from a position, or changes one by a `fix`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from referee.engine import decks, hidden
from referee.engine.lots import Lots
from referee.engine.machine import BUGS, as_ruleset_error
from referee.engine.state import Setting, State, close_gaps
from referee.engine.table import pieces_in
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
    unmatched,
)
from referee.logs.notation.write import Writer
from referee.logs.position import Choices, FieldValue, ListChange, Position

# Makes an unknown value, given its type, and the seat (None for the game) and name of its field.
MakeUnknown = Callable[[Type, int | None, str], Value]


def make_table(
    setting: Setting, position: Position, unknown: MakeUnknown = lambda type_, *_whose: Unknown(type_)
) -> State:
    """Builds a position's table. Omitted fields are as after a set-up with nothing drawn, or unknown."""
    state = State(setting)
    state.has_unknowns = True
    in_setup = setting.ruleset.is_set_up(position.phase) or position.round == 0
    if not in_setup:
        state.round, state.phase = 1, setting.machine.first_phase
    _set_round_and_phase(state, position)
    given = {(item.seat, item.field.name): item for item in position.values}
    for seat, field, holder in state.fields():
        item = given.get((seat, field.name))
        if item is None or field.type.is_map:
            value = _initial(state, (not in_setup and field.left_out) or field.initial, seat, field, position)
            holder[field.index] = _with_origins(value, seat, field, unknown)
        if item is not None:
            _set_field(state, item, unknown)
    _close_gaps(state)
    _set_progress(state, position)
    _update_decks(state, decks.set_up)
    return state


def _close_gaps(state: State) -> None:
    for _seat, field, holder in state.fields():
        close_gaps(holder, field)


def _update_decks(state: State, update: Callable[[State], None]) -> None:
    """Updates the decks to match the table, and fills in any unknown values that can then be deduced."""
    try:
        state.within_budget(update, state)
    except Unseen:
        # It can't be told which cards are in play.
        state.lots, state.unsettled = Lots(), False
    if state.unsettled:
        hidden.apply_learnt(state)


def _initial(state: State, function: str | None, seat: int | None, field: Field, position: Position) -> Value:
    try:
        return state.machine.fast[function or ""](state, seat)
    except BUGS as error:
        raise as_ruleset_error(error) from None
    except Unseen:
        message = _("'{key}' follows from a value that is unknown here, so the position must give it")
        raise Unreadable(message.format(key=field.name), position.place) from None


def _with_origins(value: Value, seat: int | None, field: Field, unknown: MakeUnknown) -> Value:
    """Replaces the unknowns in a value with ones that record which seat and field they came from."""
    return replace_unknowns(value, field.type, lambda type_: unknown(type_, seat, field.name))


def apply_fix(state: State, position: Position, unknown: MakeUnknown) -> list[FieldValue]:
    """Sets the fields that a `fix` gives. Also updates the remainder lists, and returns those changes."""
    before, state.has_unknowns = state.copy(), True
    if position.phase not in (None, state.phase_name):
        state.begun, state.to_move, state.unsure, state.owed = False, [], [], []
    _set_round_and_phase(state, position)
    for item in position.values:
        _set_field(state, item._replace(value=_with_notes(state, item)), unknown)
    # The fix may have replaced pieces, so point the owed moves at the equal new ones.
    was_owed, state.owed = state.owed, []
    for owed in was_owed:
        if owed.seat not in position.owes:
            _owe(state, owed.seat, owed.choices)
    _set_progress(state, position)
    followed = list(_remainders(before, state, position))
    for item in followed:
        _set_field(state, item, unknown)
    _close_gaps(state)
    _update_decks(state, partial(decks.update_after_fix, before))
    return followed


def with_whole_lists(state: State, position: Position) -> Position:
    """A `fix` with each list that it adds to or removes from written out, as that list is on this table."""
    values = [
        FieldValue(one.seat, one.field, _changed(state, one), one.place) for one in position.list_changes
    ]
    return replace(position, values=position.values + values, list_changes=[])


def _changed(state: State, change: ListChange) -> Value:
    seat, field, removed, added, place = change
    held, writer = state.field_values(seat)[field.index], Writer(state.setting)
    if type(held) is not list:
        return held

    def seen(item: Value) -> str:
        return writer.value(field.type.inner, item)

    if not (absent := unmatched(removed, held, seen)):
        return [*snapshot(unmatched(held, removed, seen)), *added]
    if not is_known(held):
        # It can't be told which of the unknown items it was.
        return Unknown(field.type)
    message = _("this correction takes {item} from {list}, where there is none")
    raise Unreadable(message.format(item=seen(absent[0]), list=writer.field_name(seat, field.name)), place)


def _remainders(before: State, state: State, position: Position) -> Iterator[FieldValue]:
    """New values for the remainder lists (of all that isn't elsewhere), less the items that a `fix` moved."""
    given = {(item.seat, item.field.name) for item in position.values}
    for seat, field, holder in state.fields():
        if field.is_remainder and (seat, field.name) not in given and is_known(held := holder[field.index]):
            was, now = (table.run_or(Unknown(), field.initial, seat) for table in (before, state))
            if is_known([was, now]) and (gone := without(without(held, now), without(held, was))):
                yield FieldValue(seat, field, without(held, gone), position.place)


def _with_notes(state: State, item: FieldValue) -> Value:
    """The value to set, in which each unchanged piece keeps its `noted` parts, which players can't see."""
    piece = state.ruleset.pieces.get(item.field.type.core.name)
    if piece is None or not item.field.type.is_list or type(item.value) is not list:
        return item.value
    holder = state.field_values(item.seat)
    standing: dict[str, list[Value]] = {}
    for old in pieces_in(holder[item.field.index], item.field):
        seen = {part.name: old[part.index] for part in piece.fields if not part.noted}
        standing.setdefault(repr(state.machine.make_piece(piece, seen)), []).append(old)
    return [twins.pop(0) if (twins := standing.get(repr(new))) else new for new in item.value]


def _set_round_and_phase(state: State, position: Position) -> None:
    ruleset = state.ruleset
    names = [phase.name for phase in ruleset.phases]
    state.round = state.round if position.round is None else position.round
    if position.phase == OVER:
        state.ended, state.phase = position.ended_by or next(iter(ruleset.endings), ""), len(names) - 1
    elif position.phase is not None:
        state.ended, state.phase = None, names.index(position.phase)
    if state.ended is None and (state.round == 0) != (state.phase < ruleset.first_phase):
        raise Unreadable(_("round 0 is the set-up, and no other phase has that round"), position.place)


def _set_field(state: State, item: FieldValue, unknown: MakeUnknown) -> None:
    seat, field, value, _place = item
    holder = state.field_values(seat)
    if type(value) is Unknown and field.type.is_list and field.left_out:
        # A hand that is unknown still has its usual number of cards.
        value = value if is_known(usual := state.run_or([], field.left_out, seat)) else usual
    value = _with_origins(snapshot(value), seat, field, unknown)
    holder[field.index] = holder[field.index] | value if field.type.is_map else value


def _set_progress(state: State, position: Position) -> None:
    """Sets who has dropped out, what is owed, and who is to move at which step."""
    if not (state.seats or position.phase or all(position.dropped_out.values())):
        message = _("everybody had left; to bring a player back, give the 'phase' in which play goes on")
        raise Unreadable(message, position.place)
    for seat, dropped in position.dropped_out.items():
        state.seats = sorted({*state.seats, seat})
        if dropped:
            state.drop_out(seat)
    for seat, owed in position.owes.items():
        for choices in owed:
            _owe(state, seat, choices)
    steps = state.current_phase.steps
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
        who_owe = {owed.seat for owed in state.owed}
        waiting = [seat for seat in state.to_move if state.current_phase.in_turn or seat in who_owe]
        state.unsure = [seat for seat in waiting if steps[state.steps[seat]].guard]


def _owe(state: State, seat: int, choices: Choices) -> None:
    """Adds an owed move, linking any piece in it to an equal piece in play, preferably the player's own."""
    taken = [id(value) for owed in state.owed for _name, about in owed.choices for value in about]
    own = {id(item) for value in state.players[seat] if type(value) is list for item in (value, *value)}
    pieces = sorted(state.pieces(), key=lambda piece: (id(piece) not in own, id(piece) in taken))

    def in_play(value: Value) -> Value:
        return next((piece for piece in pieces if identical(piece, value)), snapshot(value))

    state.ask(seat, tuple((name, tuple(map(in_play, about))) for name, about in choices))
