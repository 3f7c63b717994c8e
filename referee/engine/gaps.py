"""Plays a table on past a gap in a log: forgets what it may have changed, and notes what it leaves open."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial

from referee.engine import hidden
from referee.engine.machine import Machine, Namespace
from referee.engine.table import AnyTable, Doubts, PossibleMove, Table, pieces_in
from referee.language.model.ruleset import Field, MoveKind, Reaction, Ruleset, Step, Writes
from referee.language.model.terms import Lifetime
from referee.language.model.types import Type
from referee.language.model.values import (
    Unknown,
    Unseen,
    Value,
    forgotten,
    identical,
    is_forgotten,
    is_known,
    unknowns_in,
)


class TolerantMachine(Machine):
    """A ruleset's tolerant program. It is emitted on first use."""

    def __init__(self, usual: Machine) -> None:
        # These are imported late, as a log with no gap needs neither the tree nor an emitter.
        from referee.language.codegen.tolerant import emit_tolerant
        from referee.language.model.writes import WritesFinder

        self.usual, ruleset = usual, usual.ruleset
        self.writes = finder = WritesFinder(ruleset)
        self.move_writes = {name: finder.of_move(kind) for name, kind in ruleset.moves.items()}
        self.routine_writes = cache(finder.of_routine)
        self._emit = partial(emit_tolerant, finder)
        super().__init__(replace(ruleset, fast=self._emit(traced=False)))

    @cached_property
    def traced(self) -> Namespace:
        return self._load(self._emit(traced=True))


_tolerant = lru_cache(maxsize=8)(TolerantMachine)


def tolerant_machine(state: Table) -> TolerantMachine:
    assert isinstance(state.machine, TolerantMachine)
    return state.machine


def begin(state: Table, cause: Unknown) -> None:
    """Has the table play on from now on, wherever a rule looks at an unknown value."""
    if not state.doubts:
        state.machine, state.doubts, state.has_unknowns = _tolerant(state.machine), Doubts(cause), True
        state.set_trace(state.trace)


def end_if_whole(state: Table) -> bool:
    """Goes back to the usual program if all values are known, and nothing is in doubt. Says if it has."""
    doubts = state.doubts
    if not doubts or doubts.moves or doubts.may_have_left or doubts.ending:
        return not doubts
    if is_known([state.game, state.players]):
        state.machine, state.doubts = tolerant_machine(state).usual, None
        state.set_trace(state.trace)
    return not state.doubts


def change(state: Table, **changes: Value) -> None:
    """Changes some of the table's doubts."""
    assert state.doubts
    state.doubts = state.doubts._replace(**changes)


# ---- Forgetting


def forget(
    state: Table, cause: Unknown, seat: int | None, writes: Writes, pieces: Iterable[tuple[Type, Value]] = ()
) -> None:
    """Forgets all that some lines may change for a player, with all that the moves they ask for may."""
    assert state.doubts
    ruleset, everybody = state.ruleset, range(len(state.players))
    for type_, piece in pieces:
        _forget_parts(ruleset, type_, piece, cause)
    for name, anybodys in writes.fields:
        if field := ruleset.game_fields.get(name):
            _forget_field(state, state.game, field, cause)
        for owner in () if field else everybody if anybodys or seat is None else [seat]:
            _forget_field(state, state.players[owner], ruleset.player_fields[name], cause)
    if state.lots.decks and writes.fields:
        hidden.writable_lots(state).decks = {}
    left = state.doubts.may_have_left | {seat} if writes.drops_out else state.doubts.may_have_left
    change(state, cause=cause, may_have_left=left, noted=state.doubts.noted | writes.parts)
    may_end = writes.ending is not None or (writes.drops_out and left >= {*state.seats})
    if may_end and not state.doubts.ending:
        (ending := state.copy()).ended = writes.ending or next(iter(ruleset.exits), "")
        change(state, ending=ending)
    for name, anybodys in sorted(writes.asks):
        for asked in state.seats if anybodys or seat is None else [seat]:
            may_make(state, PossibleMove(asked, (name,), state.round, state.phase))


def forget_all(state: Table) -> None:
    assert state.doubts
    for _seat, field, holder in state.fields():
        _forget_field(state, holder, field, state.doubts.cause)


def _forget_field(state: Table, holder: list[Value], field: Field, cause: Unknown) -> None:
    value = holder[field.index]
    if type(value) is not Unknown and state.ruleset.is_changeable(field.type):
        # Rules that are under way, and moves that are owed, still refer to the pieces.
        for piece in pieces_in(value, field):
            _forget_parts(state.ruleset, field.type.core, piece, cause)
    holder[field.index] = _forgotten(field.type, value, cause)
    for gap in field.gaps:
        holder[gap] = False


def _forget_parts(ruleset: Ruleset, type_: Type, piece: Value, cause: Unknown) -> None:
    if type(piece) is list and type_.name in ruleset.pieces:
        for part in ruleset.pieces[type_.name].fields:
            piece[part.index] = _forgotten(part.type, piece[part.index], cause)


def _forgotten(type_: Type, value: Value, cause: Unknown) -> Value:
    if type(value) is dict:
        return {key: forgotten(cause, type_.inner) for key in value}
    return forgotten(cause, type_)


def take_as_ended(state: Table) -> None:
    """Ends a game that may have ended, as the log says that it has."""
    if state.doubts and (ending := state.doubts.ending):
        keep_common(state, [ending])
        state.round, state.phase, state.ended, state.begun = ending.round, ending.phase, ending.ended, False
        state.to_move, state.unsure, state.owed = [], [], []
        change(state, moves=(), ending=None, noted=frozenset())


def lose_count(state: Table, cause: Unknown, kind: MoveKind) -> None:
    """Gives up counting the decks that a move draws from."""
    forget(state, cause, None, Writes(tolerant_machine(state).writes.of_draws(kind)))
    if kind.uses_a_deck:
        hidden.writable_lots(state).decks = {}


def in_common(tables: Sequence[AnyTable], cause: Unknown) -> AnyTable:
    """A copy of the first table, in which every value that differs on one of the others is forgotten."""
    begin(state := tables[0].copy(), cause)
    keep_common(state, tables[1:])
    return state


def keep_common(state: Table, others: Sequence[Table]) -> None:
    """Forgets every value that differs on one of the other tables, and who has left if that does."""
    assert state.doubts
    if left := {seat for other in others for seat in other.seats} - {*state.seats}:
        state.seats = sorted([*state.seats, *left])
        change(state, may_have_left=state.doubts.may_have_left | left)
    for seat, field, holder in state.fields():
        mine, theirs = holder[field.index], [other.field_values(seat)[field.index] for other in others]
        if type(mine) is dict:
            for key in [key for key in mine if not all(identical(mine[key], one[key]) for one in theirs)]:
                mine[key] = forgotten(state.doubts.cause, field.type.inner)
        elif len({_compared(field, value) for value in (mine, *theirs)}) > 1:
            _forget_field(state, holder, field, state.doubts.cause)


def _compared(field: Field, value: Value) -> object:
    is_bag = field.type.is_list and not field.ordered and type(value) is list
    return tuple(sorted(map(repr, value))) if is_bag else (repr(value), is_forgotten(value))


# ---- Moves that may have been made. Nobody waits for one: what it may change is forgotten at once.


def may_make(state: Table, move: PossibleMove) -> None:
    assert state.doubts
    if move.step or move not in state.doubts.moves:
        change(state, moves=(*state.doubts.moves, move))
        forget_move(state, move)


def forget_move(state: Table, move: PossibleMove) -> None:
    assert state.doubts
    for name in move.moves:
        forget(state, state.doubts.cause, move.seat, tolerant_machine(state).move_writes[name])


def may_take(
    state: Table, unseen: Unseen, seats: list[int], steps: list[Step], reactions: Sequence[Reaction] = ()
) -> None:
    """Notes that some players may have taken some steps. Raises `unseen` unless the table is past a gap."""
    if not state.doubts:
        raise unseen
    change(state, cause=unseen.unknown)
    for function, per_player in reactions:
        for seat in seats if per_player else (None,):
            may_run(state, function, seat)
    for seat in seats:
        for step in steps:
            may_make(state, PossibleMove(seat, step.moves, state.round, state.phase, step))


def may_run(state: Table, function: str, seat: int | None) -> None:
    assert state.doubts
    forget(state, state.doubts.cause, seat, tolerant_machine(state).routine_writes(function))


def doubt_owed(state: Table, seats: Iterable[int]) -> None:
    """Turns the moves that these players owe into moves that they may have made."""
    for owed in [owed for owed in state.owed if owed.seat in seats]:
        state.owed = [other for other in state.owed if other is not owed]
        for name, _about in owed.choices:
            may_make(state, PossibleMove(owed.seat, (name,), state.round, state.phase))


def forget_pending(state: Table) -> None:
    """Forgets again all that the moves which may still be made in this phase may change."""
    for move in state.doubts.moves if state.doubts and state.ended is None else ():
        if (move.round, move.phase) == (state.round, state.phase):
            forget_move(state, move)


def after_step(state: Table, before: Doubts) -> None:
    """Brings the doubts up to date, after a move or a transition that began with those `before`."""
    assert state.doubts
    if state.owed and not is_known([owed.choices for owed in state.owed]):
        lost = {owed.seat for owed in state.owed if any(map(is_forgotten, unknowns_in(owed.choices)))}
        doubt_owed(state, lost)
    # A move that may be made comes after all that this step has done.
    for move in state.doubts.moves if state.ended is None else ():
        if not (move.step or move in before.moves):
            forget_move(state, move)
    if not state.current_phase.in_turn:
        forget_pending(state)
    if not state.begun and state.doubts.noted:
        over = (Lifetime.PHASE, *[Lifetime.ROUND] * (state.phase == state.ruleset.first_phase))
        parts = (part for piece in state.ruleset.pieces.values() for part in piece.fields)
        change(state, noted=state.doubts.noted - {part.name for part in parts if part.noted in over})
    if state.ended is not None:
        keep_common(state, [state.doubts.ending] if state.doubts.ending else [])
        change(state, moves=(), ending=None)


def require_known_turn(state: Table) -> None:
    """Raises Unseen if it can't be told whose turn it is."""
    if state.doubts and any(move.step for move in state.doubts.moves):
        raise Unseen(state.doubts.cause)
