"""The three uses of a position in a replay: as the starting table, in an `expect`, and in a `fix`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from operator import is_
from typing import NamedTuple

from referee.engine import flow, gaps, hidden, sources
from referee.engine.lots import NoDeal
from referee.engine.state import Setting, State
from referee.engine.table import pieces_in
from referee.errors import Unreadable
from referee.i18n import ENGLISH, N_
from referee.language.model import values
from referee.language.model.ruleset import Field
from referee.language.model.terms import OVER
from referee.language.model.types import FLAG, NUMBER, PLAYER, TEXT, Type, list_of
from referee.language.model.values import Unknown, Value, identical, is_forgotten, is_known, unknowns_in
from referee.logs import apply_position, impossible
from referee.logs.notation.write import Writer
from referee.logs.position import FieldValue, Position, format_owed
from referee.replay.events import Fixed
from referee.replay.placing import Placer
from referee.replay.problems import Difference, ImpossiblePosition, ProblemFound
from referee.replay.stepper import Stepper

# ---- Starting and fixing


def starting_table(stepper: Stepper, position: Position) -> State:
    """Builds the table that a log starts from. Raises ProblemFound if it can't exist."""
    state = apply_position.make_table(stepper.setting, position, stepper.new_unknown)
    for unknown in unknowns_in([state.game, state.players]) if position.after_a_gap else ():
        unknown.forgotten = True
        gaps.begin(state, unknown)
    refuse(impossible.find_impossibility(state, position), position)
    _name_the_ending(stepper, state, position)
    stepper.moved_in = (state.round, state.phase) if state.begun else None
    return state


def apply_fix(placer: Placer, position: Position) -> None:
    """Changes the keys that a `fix` gives, and warns of them and of any clash with the rest of the table."""
    stepper, state = placer.stepper, placer.stepper.state
    if not position.as_is:
        added = [FieldValue(one.seat, one.field, one.added, one.place) for one in position.list_changes]
        own = replace(position, values=position.values + added)
        _refuse_impossible_keys(stepper.setting, own, position.phase or state.phase_name)
    position = apply_position.with_whole_lists(state, position)
    fixed = state.copy()
    followed = apply_position.apply_fix(fixed, position, stepper.new_unknown)
    refuse(impossible.find_wrongly_owed(fixed, position), position)
    changed = _differences(state, replace(position, values=position.values + followed))
    changed = [difference for difference in changed if difference.sure]
    stepper.use(fixed)
    if fixed.doubts:
        gaps.change(fixed, may_have_left=fixed.doubts.may_have_left - {*position.dropped_out})
        gaps.change(fixed, **({"moves": (), "ending": None} if position.phase else {}))
    if not at_round_start(fixed):
        placer.begun_round = placer.played_round = fixed.round
    elif fixed.round != state.round:
        placer.begun_round = placer.played_round = fixed.round - 1
    if position.to_move is not None:
        stepper.moved_in = fixed.round, fixed.phase
    elif fixed.begun and not fixed.owed and stepper.moved_in != (fixed.round, fixed.phase):
        flow.restart(fixed)
    stepper.warn(changed)
    if clash := impossible.find_impossibility(fixed, position):
        stepper.warn(_impossible(clash, position), clash.rule)
    _name_the_ending(stepper, fixed, position)
    (event := stepper.event(Fixed)).differences = changed
    stepper.emit(event)


def _refuse_impossible_keys(setting: Setting, position: Position, phase: str) -> None:
    """Refuses keys that are impossible in isolation. A clash with other keys may be a real slip in play."""
    alone = Position(position.place, 0 if setting.ruleset.is_set_up(phase) else 1, phase, position.values)
    # This table is made up, so if it can't be built, leave the checks to the real one.
    with suppress(Unreadable):
        table = apply_position.make_table(setting, alone, lambda type_, *_whose: Unknown(type_))
        refuse(impossible.find_broken_rule(table), position)
        refuse(impossible.find_surplus_cards(table, unknown_too=False), position)


def at_round_start(state: State) -> bool:
    """Whether the table is at the start of its round, with nothing known to have been played."""
    ruleset = state.ruleset
    earlier = ruleset.phases[ruleset.first_phase if state.round else 0 : state.phase]
    skipped = all(phase.guard and not state.run_or(True, phase.guard, None) for phase in earlier)
    return skipped and not state.begun and state.ended is None


def _name_the_ending(stepper: Stepper, state: State, position: Position) -> None:
    """For a position of a finished game, finds the rule that ended it."""
    if position.phase == OVER or not state.seats:
        state.ended = impossible.ending_rule(state, position.ended_by)
        if not state.seats:
            state.ended = state.ended or next(iter(state.ruleset.exits), "")
        elif not state.ended:
            stepper.warn(
                values.Message(N_("no rule ends the game on this table, so it is scored as it stands"))
            )


def refuse(objection: impossible.Impossibility | None, position: Position) -> None:
    if objection:
        raise ProblemFound(_impossible(objection, position))


def _impossible(objection: impossible.Impossibility, position: Position) -> ImpossiblePosition:
    """Builds the problem, pointing at a key that the objecting rule reads: one in its message, if any."""
    rule, message, seat, reads = objection
    given = [one for one in position.values if seat in (None, one.seat) or one.seat is None]
    given.sort(key=lambda one: (one.field.name not in message.template, not one.field.type.is_list))
    place = next((one.place for one in given if one.field.name in reads), position.place)
    return ImpossiblePosition(message, line=place.line, rule=rule, place=place)


# ---- Comparing


def compare(seen: Stepper, real: State, position: Position) -> list[Difference]:
    """Compares an `expect` with `seen`, a copy played on from `real`, and learns unknowns from it.

    Gives the keys that surely differ, or if there are none, those that couldn't be compared.
    """
    _skip_idle_phases(seen, position)
    resolve_doubts(state := seen.state, position)
    if state.doubts and state.doubts.ending:
        gaps.keep_common(state, [state.doubts.ending])
    if position.to_move is not None and not state.begun:
        flow.settle(state)
    found = _differences(state, position)
    return found and ([one for one in found if one.sure] or _learn(state, real, position) or found)


def resolve_doubts(state: State, position: Position) -> None:
    """Takes a position's word for whether the game is over and who has left, where a gap leaves that open."""
    if not (doubts := state.doubts):
        return
    for seat in doubts.may_have_left & {*position.dropped_out}:
        if position.dropped_out[seat]:
            state.drop_out(seat)
    gaps.change(state, may_have_left=doubts.may_have_left - {*position.dropped_out})
    if not (ending := doubts.ending):
        return
    if position.phase == OVER or position.ended_by or (not position.phase and position.round == ending.round):
        rounds = range(ending.round, state.round + 1)
        gaps.take_as_ended(state)
        state.round = position.round if position.round and position.round in rounds else state.round
        state.ended = position.ended_by or state.ended
    elif not position.phase and impossible.find_missed_ending(state):
        gaps.take_as_ended(state)
    elif position.phase or not impossible.ending_rule(state, None, ending.round):
        gaps.change(state, ending=None)


def is_wrong(differences: list[Difference]) -> bool:
    return any(difference.sure for difference in differences)


def may_be(one: Value, other: Value) -> bool:
    """Whether two values are equal as far as both are known."""
    if type(one) is type(other) is list:
        return len(one) == len(other) and all(map(may_be, one, other))
    return Unknown in (type(one), type(other)) or identical(one, other)


def _skip_idle_phases(stepper: Stepper, position: Position) -> None:
    """Goes past phases in which nobody moves, where the position names a later one of the round."""
    round_ = stepper.state.round
    names = [phase.name for phase in stepper.setting.ruleset.phases_of(round_)]
    if position.round in (None, round_):
        for state in stepper.play_on():
            if state.round != round_ or position.phase not in names[state.phase + 1 :]:
                break


class _Seen(NamedTuple):
    """One value that a position gives: a field's, or that of one `key` of a map."""

    given: FieldValue
    key: str | None
    type: Type
    value: Value

    def on(self, state: State) -> Value:
        """What a table has in its place."""
        held = state.field_values(self.given.seat)[self.given.field.index]
        return held if self.key is None else held[self.key]

    def agrees(self, state: State) -> bool | None:
        return _agree(state, self.type, self.value, self.on(state), self.given.field.ordered)

    def differs(self, held: Value, sure: bool = True) -> Difference:
        seat, field, _value, place = self.given
        return Difference(seat, field.name, self.key, self.type, self.value, held, sure, place)


def _seen_in(position: Position) -> Iterator[_Seen]:
    for given in position.values:
        if (type_ := given.field.type).is_map:
            yield from (_Seen(given, key, type_.inner, value) for key, value in given.value.items())
        else:
            yield _Seen(given, None, type_, given.value)


def _differences(state: State, position: Position) -> list[Difference]:
    """The keys where the table isn't as the position says, or where an unknown leaves that open."""
    found = _progress_differences(state, position)
    for seen in _seen_in(position):
        if not (agreed := seen.agrees(state)):
            found.append(seen.differs(values.snapshot(seen.on(state)), sure=agreed is False))
    return found


def _learn(later: State, state: State, position: Position) -> list[Difference]:
    """Notes what a position shows of unknown values. Gives the key that no deal agrees with, if any.

    `later` was played on from `state`, so `state` learns only the values that are the same in both.
    """
    unmoved = [seen for seen in _seen_in(position) if _is_unmoved(seen.on(later), seen.on(state))]
    for table, shown in ((later, _seen_in(position)), (state, unmoved)):
        for seen in shown:
            field, held = seen.given.field, seen.on(table)
            try:
                # An earlier key may have settled this one.
                if seen.agrees(table) is False:
                    return [seen.differs(held)]
                if is_forgotten(held):
                    _adopt(table, seen)
                elif not _learn_parts(table, field, held, seen.value):
                    sources.learn_from_sight(table, held, seen.value, seen.type.is_list, field.ordered, None)
            except NoDeal as error:
                error.type = seen.type.core
                cause = None if error.value is None else sources.why_no_deal(table, error)
                return [seen.differs(held)._replace(cause=cause)]
            if table.unsettled:
                hidden.apply_learnt(table)
    return []


def _is_unmoved(one: Value, other: Value) -> bool:
    """Whether a value is the same on two tables, down to which unknowns it has."""
    return one is other or (identical(one, other) and all(map(is_, unknowns_in(one), unknowns_in(other))))


def _adopt(state: State, seen: _Seen) -> None:
    """Takes an `expect` at its word for a forgotten value. What rules may have noted on a piece stays so."""
    assert state.doubts
    if type(seen.value) is Unknown:
        return
    field, holder = seen.given.field, state.field_values(seen.given.seat)
    key, value = seen.key, values.snapshot(seen.value)
    holder[field.index] = value if key is None else holder[field.index] | {key: value}
    piece = state.ruleset.pieces.get(field.type.core.name)
    for part in piece.fields if piece and state.ended is None else ():
        if part.noted and part.name in state.doubts.noted:
            for one in pieces_in(value if key is None else {key: value}, field):
                if piece and state.machine.is_default(piece, one, part):
                    one[part.index] = values.forgotten(state.doubts.cause, part.type)


def _learn_parts(state: State, field: Field, held: Value, seen: Value) -> bool:
    """Learns the unknown parts of a list's pieces, where it is clear which of those seen they are.

    Says whether the list has such pieces.
    """
    if not (field.type.is_list and type(held) is type(seen) is list) or field.ordered:
        return False
    partly = [one for one in held if type(one) is list and not is_known(one)]
    others = values.unmatched(seen, held, repr)
    places = Counter(map(id, hidden.unknowns_on(state))) if partly else Counter[int]()
    for piece in values.distinct(partly) if is_known(others) and len(others) == len(partly) else ():
        alike = [one for one in partly if identical(one, piece)]
        fitting = [one for one in others if may_be(piece, one)]
        if len(fitting) < len(alike):
            raise NoDeal(None, None)
        # Alike pieces are interchangeable, unless one of their unknowns is somewhere else too.
        is_clear = len(alike) == 1 or all(places[id(one)] == 1 for one in unknowns_in(alike))
        if len(fitting) == len(alike) and is_clear:
            for unknown, value in zip(chain(*alike), chain(*fitting), strict=True):
                if type(unknown) is Unknown and not unknown.forgotten:
                    hidden.writable_lots(state).learn(unknown, value)
    return bool(partly)


def _progress_differences(state: State, position: Position) -> list[Difference]:
    """The differences in how far play has got: the round, the phase, who is to move and what is owed."""
    writer, texts = Writer(state.setting, ENGLISH), list_of(TEXT)
    to_move = position.to_move and sorted(position.to_move)
    rows: list[tuple[int | None, str, Type, Value, Value]] = [
        (None, "round", NUMBER, position.round, state.round),
        (None, "phase", TEXT, position.phase, state.phase_name),
        (None, "ended-by", TEXT, position.ended_by, state.ended),
        (None, "to-move", list_of(PLAYER), to_move, sorted(state.to_move)),
    ]
    for seat, step in position.steps.items():
        rows.append((seat, "step", NUMBER, step + 1, state.steps[seat] + 1))
    for seat, out in position.dropped_out.items():
        rows.append((seat, "dropped-out", FLAG, out, seat not in state.seats))
    for seat, owed in position.owes.items():
        held = sorted(format_owed(writer, ask.choices) for ask in state.owed if ask.seat == seat)
        rows.append((seat, "owes", texts, sorted(format_owed(writer, choices) for choices in owed), held))
    return [
        Difference(s, name, None, t, seen, held, True, position.place)
        for s, name, t, seen, held in rows
        if seen not in (None, held)
    ]


def _agree(state: State, type_: Type, seen: Value, held: Value, ordered: bool) -> bool | None:
    """Whether the table holds what was seen, or None where an unknown value leaves that open."""
    if (seen is None or held is None) and not is_forgotten(held):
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
    for item in (item for item in seen if type(item) is not Unknown):
        exact = (index for index, other in enumerate(left) if identical(item, other))
        alike = (index for index, other in enumerate(left) if _same(state, type_.inner, item, other))
        if (index := next(chain(exact, alike), None)) is None:
            missing += 1
        else:
            del left[index]
    return False if missing > unknown_held else None if left or unknown_held else True


def _same(state: State, type_: Type, seen: Value, held: Value) -> bool:
    """Whether two values are equal. A piece's noted parts are ignored where `seen` has their defaults."""
    if (piece := state.ruleset.pieces.get(type_.name)) is None:
        return identical(seen, held)
    machine = state.machine
    return all(
        identical(seen[f.index], held[f.index])
        or (f.noted and identical(seen[f.index], machine.default(piece, seen, f)))
        for f in piece.fields
    )
