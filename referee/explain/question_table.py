"""Sets up the table that a question describes, as far as the move that it tries."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, takewhile, zip_longest

from referee.engine import flow, judge
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.engine.table import Offer, Values, same_values
from referee.errors import Place, RulesetError, Undetermined, Unreadable
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Phrase, Ruleset, Stop
from referee.language.model.values import Origin, Unseen, Value, identical, mask, snapshot, unknowns_in
from referee.logs import apply_position
from referee.logs.impossible import find_broken_rule, find_unreachable
from referee.logs.notation.questions import ParsedQuestion
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import Writer
from referee.logs.position import FieldValue, Position
from referee.logs.resolve import Overrides
from referee.logs.setting import make_setting
from referee.replay.stepper import Recording, Stepper


class QuestionRefused(Unreadable):
    """The question's table can't be set up, or its move can't be made. `ask` adds a hint to the message."""


class NotOpen(QuestionRefused):
    """Nothing on the question's table calls for its move, or for that player to make it."""


def refuse_contradictions(setting: Setting, asked: ParsedQuestion) -> None:
    """Refuses a question in which a later part would silently take the place of an earlier one."""
    if asked.move:
        asked = asked._replace(question=replace(asked.question, start=_phases_of(setting, asked.move[1])[0]))
    for index, (phrase, values) in enumerate(parts := asked.parts):
        later = next((other for one, other in parts[index + 1 :] if one is phrase), values)
        if phrase.per_player or identical(values, later) or len({seat or 0 for seat in asked.seats}) > 1:
            continue
        rest = asked._replace(parts=[*parts[:index], *parts[index + 1 :]], seats=())
        with suppress(QuestionRefused, Unseen):
            if same_values(set_table(setting, asked).state, set_table(setting, rest).state):
                one, other = (Writer(setting).move(phrase.kind, each) for each in (values, later))
                message = _("the question has both '{one}' and '{other}'; keep one")
                raise Undetermined(message.format(one=one, other=other))


def player_count(ruleset: Ruleset, wanted: int) -> int:
    """The fewest players that a game allows, from `wanted` up. Past its most, it is `wanted`."""
    return next((allowed for allowed in ruleset.player_counts if allowed >= wanted), wanted)


def stand_in_names(given: Sequence[str], size: int, style: Callable[[str], str] = str) -> list[str]:
    """Names for so many seats. One that isn't given is "player N", in this style."""
    names = [*given, *[""] * size][:size]
    return [name or style(_("player {number}").format(number=seat + 1)) for seat, name in enumerate(names)]


def question_setting(machine: Machine, asked: ParsedQuestion, overrides: Overrides) -> Setting:
    """The setting for a question, with as many stand-in players as it and the game need."""
    ruleset = machine.ruleset
    (fewest, most), names = ruleset.players, [translate(ruleset, name) for name in asked.question.players]
    turns = sum(phrase.per_player for phrase, _values in asked.parts)
    wanted = max(fewest, min(most, max(len(names), 3 * bool(asked.move))), turns, len(asked.names))
    names = stand_in_names(asked.names or names, player_count(ruleset, wanted))
    return make_setting(machine, names, overrides.options, overrides.rulings)


def set_table(setting: Setting, asked: ParsedQuestion) -> Stepper:
    """Sets up the table that a question describes. Values that the question omits are unknown."""
    stepper, writer, turns = Stepper(setting), Writer(setting), count()
    position = Position(Place("", 0), 1, setting.ruleset.phases[asked.question.start].name)
    parts = [
        (phrase, values, next(turns) if phrase.per_player and seat is None else seat or 0)
        for (phrase, values), seat in zip_longest(asked.parts, asked.seats)
    ]
    position.values = _field_values(setting, parts)
    stepper.use(state := apply_position.make_table(setting, position, stepper.new_unknown))
    state.has_unknowns, owners = True, {seat for _phrase, _values, seat in parts}
    if asked.question.stop is Stop.SCORE and asked.names:
        parts[:1] = [(*parts[0][:2], seat) for seat in sorted(owners)]
    for phrase, values, seat in parts:
        if phrase.kind.apply and (refusal := state.run(phrase.kind.apply, seat, *snapshot(list(values)))):
            raise QuestionRefused(writer.message(refusal))
    for seat, part, holder in state.fields():
        if seat and asked.question.stop is Stop.SCORE and seat not in owners:
            holder[part.index] = mask(holder[part.index], part.type)
        for unknown in (one for one in unknowns_in(holder[part.index]) if one.origin is None):
            unknown.origin = Origin(0, seat, part.name, None, state.round)
            if holder[part.index] is unknown or not setting.ruleset.is_changeable(part.type):
                unknown.type = part.type.core
    # The table before a question's own move is made up for that move, and a final table may be any.
    is_mid_game = not asked.question.move and asked.question.stop is not Stop.SCORE
    if objection := find_broken_rule(state) or (is_mid_game and find_unreachable(state)):
        cause = writer.message(objection.message)
        raise Unreadable(_("this position can't exist: {cause}").format(cause=cause))
    state.remarks = []
    return stepper


def _field_values(setting: Setting, parts: list[tuple[Phrase, Values, int]]) -> list[FieldValue]:
    """The values of the parts that name a field. Those for one list or map add up."""
    found: dict[tuple[int | None, str], Value] = {}
    fields = setting.ruleset.fields
    for phrase, values, seat in (part for part in parts if not part[0].kind.apply and part[1]):
        name = phrase.kind.name
        key, type_ = (None if name in setting.ruleset.game_fields else seat, name), fields[name].type
        if type_.is_map:
            found[key] = found.get(key, {}) | {values[0]: values[1]}
        else:
            found[key] = found.get(key, []) + values[0] if type_.is_list else values[0]
    return [FieldValue(seat, fields[name], value, Place("", 0)) for (seat, name), value in found.items()]


def _phases_of(setting: Setting, kind: MoveKind) -> list[int]:
    """The phases of a round in which a move may come up."""
    ruleset = setting.ruleset
    phases = list(range(ruleset.first_phase, len(ruleset.phases)))
    return [at for at in phases if kind.name in ruleset.phases[at].offers] or phases


def reach_move(setting: Setting, asked: ParsedQuestion) -> tuple[Stepper, int, Offer]:
    """Sets the table in the first phase where the move is open, and finds who makes it."""
    assert asked.move
    (seat, kind, values), errors = asked.move, list[Exception]()
    for phase in _phases_of(setting, kind):
        try:
            stepper = set_table(setting, asked._replace(question=replace(asked.question, start=phase)))
            stepper.set_recording(Recording.TRACE)
            for state in takewhile(lambda state: state.round == 1, stepper.play_on()):
                if flow.next_transition(state):
                    continue
                if seat in state.to_move and state.current_phase.in_turn:
                    # The question says whose turn it is.
                    state.to_move = state.to_move[state.to_move.index(seat) :]
                for mover in state.seats if seat is None else [seat]:
                    if offer := judge.find_offer(state, mover, kind, values):
                        return stepper, mover, offer
        except RulesetError:
            raise
        except Unreadable as error:
            errors.append(error)
        except Unseen as unseen:
            errors.append(unseen)
    raise errors[0] if errors else NotOpen(_("these rules don't let that be played"))
