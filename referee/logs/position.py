"""Reads a position from a log, and writes a table as one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from referee import limits
from referee.engine import flow
from referee.engine.flow import Transition
from referee.engine.state import Setting, State
from referee.engine.table import Values, same_progress
from referee.errors import Place, RulesetError, Unreadable
from referee.i18n import ENGLISH, _
from referee.language.model.ruleset import Field, Ruleset
from referee.language.model.terms import OVER
from referee.language.model.types import FLAG, NUMBER, PLAYER, TEXT, Type, list_of
from referee.language.model.values import Unknown, Unseen, Value, identical, is_known
from referee.logs.notation.read import get_reader
from referee.logs.notation.vocabulary import NONE, UNKNOWN, find_name, match_name, spellings, suggest_name
from referee.logs.notation.write import Writer
from referee.logs.read import NOTHING
from referee.logs.spelling import GAME_OVER, LIST_CHANGE_KEYS, POSITION_KEYS, PROGRESS_KEYS, fold_keys
from referee.text import fold, shorten
from referee.yamlfile import TOO_MANY_VALUES, Document, Located, Text, YamlList, YamlMap

AS_IS, AFTER_A_GAP = "as-is", "after-a-gap"
# The alternatives for one owed move: the name of each kind of move, with the values that it is about.
Choices = tuple[tuple[str, Values], ...]


class FieldValue(NamedTuple):
    """The value that a position gives to one field. For a map, it has only the keys that were written."""

    seat: int | None
    field: Field
    value: Value
    place: Place


class ListChange(NamedTuple):
    """The items that a `fix` takes out of a list and puts into it, leaving the others as they are."""

    seat: int | None
    field: Field
    removed: list[Value]
    added: list[Value]
    place: Place


@dataclass
class Position:
    """A table, or part of one, as a log writes it. The last five fields say how far play has got.

    With `as_is`, it is taken at its word even if play can't reach it.
    With `after_a_gap`, play goes on from it as past a gap, and so an unknown value may be none.
    """

    place: Place
    round: int | None = None
    phase: str | None = None
    values: list[FieldValue] = field(default_factory=list)
    list_changes: list[ListChange] = field(default_factory=list)
    as_is: bool = False
    after_a_gap: bool = False
    ended_by: str | None = None
    to_move: list[int] | None = None
    steps: dict[int, int] = field(default_factory=dict)
    owes: dict[int, list[Choices]] = field(default_factory=dict)
    dropped_out: dict[int, bool] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        progress = (self.round, self.phase, self.ended_by, self.to_move)
        given = (self.values, self.list_changes, self.steps, self.owes, self.dropped_out)
        return progress == (None,) * 4 and not any(given)

    def split(self, seats: list[int]) -> tuple["Position", "Position"]:
        """Splits the position in two: these players' fields and owed moves, and everything else."""
        own = Position(self.place, values=[given for given in self.values if given.seat in seats])
        own.owes = {seat: owed for seat, owed in self.owes.items() if seat in seats}
        rest = replace(self, values=[given for given in self.values if given.seat not in seats])
        rest.owes = {seat: owed for seat, owed in self.owes.items() if seat not in seats}
        own.list_changes = [one for one in self.list_changes if one.seat in seats]
        rest.list_changes = [one for one in self.list_changes if one.seat not in seats]
        return own, rest


def possible_keys(ruleset: Ruleset) -> set[str]:
    """Every key that a position can have."""
    return {*POSITION_KEYS, *PROGRESS_KEYS, *map(fold, ruleset.fields)}


class PositionReader:
    """Reads the positions of one document."""

    def __init__(self, setting: Setting, document: Document) -> None:
        self.ruleset = setting.ruleset
        self.reader = get_reader(setting)
        self.document = document
        # Unknown items so far, from lists given as counts. A few digits make a long list, so cap the total.
        self.unknown_items = 0

    def read(self, keys: YamlMap, is_fix: bool = False) -> Position:
        position = Position(self.document.place(keys))
        for key, value in self._keys(keys, POSITION_KEYS).items():
            if key == "round":
                position.round = self._known(NUMBER._replace(bounds=(0, limits.NUMBER)), value)
            elif key == "phase" and isinstance(value, Text) and fold(value) in self._unclaimed(GAME_OVER):
                position.phase = OVER
            elif key == "phase":
                names = [*(phase.name for phase in self.ruleset.phases), OVER]
                position.phase = self._name(value, names, "name", _("there is no phase called '{name}'"))
            elif key == "ended-by":
                missing = _("no rule called '{name}' ends the game")
                position.ended_by = self._name(value, self.ruleset.endings, "rule", missing)
            elif key == AS_IS and key not in self.ruleset.game_fields:
                position.as_is = self._known(FLAG, value)
            elif key == AFTER_A_GAP and key not in self.ruleset.game_fields:
                position.after_a_gap = self._known(FLAG, value)
            elif key == "to-move":
                position.to_move = list(dict.fromkeys(self._known(list_of(PLAYER), value)))
            elif key == "players":
                self._players(position, value)
            else:
                self._field(position, None, key, value)
        if position.list_changes and not is_fix:
            message = _("only a 'fix' can add to a list or remove from it; give the whole list here")
            raise Unreadable(message, position.list_changes[0].place)
        return position

    @contextmanager
    def _errors_at(self, value: Located) -> Iterator[None]:
        """Re-raises an `Unreadable` at this value's place. A `RulesetError` keeps its own place."""
        try:
            yield
        except RulesetError:
            raise
        except Unreadable as error:
            raise self.document.error(error.message, value) from None

    def _unclaimed(self, words: dict[str, str]) -> dict[str, str]:
        """Filters the log format's keywords, dropping any Chinese one that the ruleset uses as a name."""
        return {one: word for one, word in words.items() if one.isascii() or one not in self._own_words}

    @cached_property
    def _own_words(self) -> set[str]:
        names = (*self.ruleset.fields, *(phase.name for phase in self.ruleset.phases))
        return {fold(word) for name in names for word in spellings(self.ruleset, name, "name")}

    def _keys(self, value: Located, words: dict[str, str] | None = None) -> YamlMap:
        if isinstance(value, Text) and value in NOTHING:
            return YamlMap()
        if not isinstance(value, YamlMap):
            message = _("keys with their values belong here, like {{key: value}}")
            raise self.document.error(message.format(), value)
        return fold_keys(value, self.document, words and self._unclaimed(words))

    def _players(self, position: Position, players: Located) -> None:
        for name, keys in self._keys(players).items():
            with self._errors_at(name):
                seat = self.reader.seat(name)
            for key, value in self._keys(keys, PROGRESS_KEYS).items():
                if key == "step":
                    position.steps[seat] = self._known(NUMBER._replace(bounds=(1, limits.NUMBER)), value) - 1
                elif key == "dropped-out":
                    position.dropped_out[seat] = self._known(FLAG, value)
                elif key == "owes":
                    items = value if isinstance(value, YamlList) else [value]
                    position.owes[seat] = [*map(self._owed, items)]
                else:
                    self._field(position, seat, key, value)

    def _field(self, position: Position, seat: int | None, key: Text, value: Located) -> None:
        fields = self.ruleset.fields_of(seat)
        name = key if key in fields else match_name(self.ruleset, key, fields, "name")
        if name is None:
            message = _("'{key}' isn't a key that belongs here").format(key=shorten(key))
            if seat is None and key in self.ruleset.player_fields:
                raise self.document.error(message + _("; it goes under 'players' and a player's name"), key)
            others = ("round", "phase", "players") if seat is None else ()
            known = [(name, "name") for name in (*others, *fields)]
            raise self.document.error(message + suggest_name(self.ruleset, key, known), key)
        found, place = fields[name], self.document.place(key)
        may_be_a_change = found.type.is_list and isinstance(value, YamlMap)
        parts = self._keys(value, LIST_CHANGE_KEYS) if may_be_a_change else YamlMap()
        if parts and parts.keys() <= {"remove", "add"}:
            given = {str(part): self._known(found.type, items) for part, items in parts.items()}
            change = ListChange(seat, found, given.get("remove", []), given.get("add", []), place)
            position.list_changes.append(change)
        else:
            position.values.append(FieldValue(seat, found, self._value(found.type, value), place))

    def _name(self, value: Located, names: list[str], context: str, message: str) -> str:
        word = value if isinstance(value, Text) else ""
        return find_name(self.ruleset, word, names, context, message, self.document.place(value))

    def _known(self, type_: Type, value: Located) -> Any:
        if not is_known(read := self._value(type_, value)):
            raise self.document.error(_("this value can't be unknown"), value)
        return read

    def _value(self, type_: Type, value: Located) -> Value:
        if type_.key:
            if isinstance(value, Text) and fold(value) in UNKNOWN:
                return {key: Unknown() for key in self.ruleset.map_keys(type_, len(self.reader.names))}
            pairs = self._keys(value).items()
            return {self._known(type_.key, key): self._value(type_.inner, item) for key, item in pairs}
        if type_.is_list:
            return self._list(type_, value)
        if not isinstance(value, Text):
            raise self.document.error(_("one value belongs here, not a list or keys"), value)
        if type_.optional and value.plain and value in NOTHING:
            return None
        with self._errors_at(value):
            return self.reader.value(type_, value)

    def _list(self, type_: Type, value: Located) -> Value:
        if isinstance(value, YamlList):
            self.document.check_length(len(value), value)
            return [self._value(type_.inner, item) for item in value]
        word = fold(value) if isinstance(value, Text) else None
        if word in (*NOTHING, *NONE):
            return []
        if word in UNKNOWN:
            return Unknown(type_)
        if not (word and word.isascii() and word.isdigit()) or type_.inner.name in (NUMBER.name, PLAYER.name):
            message = _("a list belongs here: put it in square brackets, with commas between its items")
            raise self.document.error(message, value)
        self.document.check_length(count := int(word) if len(word) < 9 else limits.NUMBER, value)
        if self.unknown_items + count > limits.YAML_VALUES:
            raise self.document.error(_(TOO_MANY_VALUES).format(limit=limits.YAML_VALUES), value)
        self.unknown_items += count
        return [Unknown(type_.inner) for _item in range(count)]

    def _owed(self, value: Located) -> Choices:
        """Reads `name about & about | name`: the moves to choose from, and what each is about."""
        choices = []
        for choice in (value if isinstance(value, Text) else "").split(" | "):
            name, _space, rest = choice.strip().partition(" ")
            texts = rest.split(" & ") if rest else []
            with self._errors_at(value):
                if (kind := self.ruleset.moves.get(name)) is None or len(texts) != len(kind.about):
                    raise Unreadable(_("'{text}' isn't a move that can be owed").format(text=shorten(choice)))
                choices.append((name, tuple(map(self._about, kind.about, texts))))
        return tuple(choices)

    def _about(self, type_: Type, text: str) -> Value:
        if not type_.is_list:
            return self.reader.value(type_, text)
        return [self.reader.value(type_.inner, item) for item in text.split(",") if text != "nothing"]


# ---- Writing


def write_position(state: State) -> dict[str, Any]:
    """Writes a table as plain data for JSON or YAML. A log that starts from it plays on identically."""
    writer, ruleset, names = Writer(state.setting, ENGLISH), state.ruleset, state.setting.names
    position: dict[str, Any] = {"round": state.round, "phase": state.phase_name}
    players: list[dict[str, Any]] = [{} for _name in names]
    if state.ended in ruleset.endings[1:]:
        position["ended-by"] = state.ended
    if is_under_way := _is_under_way(state):
        position["to-move"] = [names[seat] for seat in state.to_move]
    for seat, spec, holder in state.fields():
        value = holder[spec.index]
        if spec.noted and identical(value, state.run_or(None, spec.left_out or spec.initial, seat)):
            continue
        if spec.type.is_map:
            initial = state.run_or(None, spec.initial, seat) or {}
            value = {k: v for k, v in value.items() if not (_is_blank(v) and _is_blank(initial.get(k, True)))}
        (position if seat is None else players[seat])[spec.name] = position_value(writer, spec.type, value)
    for seat, player in enumerate(players):
        if is_under_way and seat in state.to_move and (state.steps[seat] or _guard_has_lapsed(state, seat)):
            player["step"] = state.steps[seat] + 1
        if owed := [format_owed(writer, one.choices) for one in state.owed if one.seat == seat]:
            player["owes"] = owed
        if seat not in state.seats:
            player["dropped-out"] = True
    return position | {"players": dict(zip(names, players, strict=True))}


def sorted_position(state: State) -> dict[str, Any]:
    """Writes a table for comparing, with each list sorted unless the ruleset orders it."""
    position = write_position(state)
    for seat, spec, _holder in state.fields():
        keys = position if seat is None else position["players"][state.setting.names[seat]]
        if not spec.ordered and type(keys.get(spec.name)) is list:
            keys[spec.name] = sorted(keys[spec.name], key=str)
    return position


def _guard_has_lapsed(state: State, seat: int) -> bool:
    """Whether the player is still to move although their `when`, true earlier in the phase, is now false."""
    decided = not state.current_phase.in_turn and seat not in state.unsure and not state.owed
    return decided and flow.has_a_step(state, seat) is False


def _is_blank(value: Value) -> bool:
    return value is None or (type(value) is list and not value)


def _is_under_way(state: State) -> bool:
    """Whether the phase has progressed, so that restarting it would give a different table."""
    if not state.begun or state.owed:
        return state.begun
    fresh = state.copy()
    fresh.begun, fresh.to_move, fresh.unsure = False, [], []
    try:
        flow.advance(fresh, Transition.BEGIN)
        finds_movers = flow.next_transition(fresh) is Transition.FIND_MOVERS
        if finds_movers and flow.next_transition(state) is not Transition.FIND_MOVERS:
            flow.advance(fresh, Transition.FIND_MOVERS)
    except Unseen:
        return True
    same_fields = identical([fresh.game, fresh.players], [state.game, state.players])
    return not (same_fields and same_progress(fresh, state))


def position_value(writer: Writer, type_: Type, value: Value) -> Any:
    """Writes one value of a position as plain data."""
    # A player may be called None or Unknown.
    taken = [fold(name) for name in writer.setting.names] if type_.name == PLAYER.name else []
    if type(value) is Unknown:
        return "?" if "unknown" in taken else "unknown"
    if value is None:
        return None if "none" in taken or type_.name == TEXT.name else "none"
    if type_.key:
        return {writer.value(type_.key, k): position_value(writer, type_.inner, v) for k, v in value.items()}
    if type_.is_list:
        return [position_value(writer, type_.inner, item) for item in value]
    piece = writer.ruleset.pieces.get(type_.name)
    if piece and not is_known([value[part.index] for part in piece.fields if not part.noted]):
        # A piece with an unknown part has no written form.
        return position_value(writer, type_, Unknown())
    return value if type_.name in (NUMBER.name, FLAG.name) else writer.value(type_, value, notes=True)


def format_owed(writer: Writer, choices: Choices) -> str:
    """Writes one owed move as a position's `owes` has it."""
    texts = []
    for name, about in choices:
        types = writer.ruleset.moves[name].about
        values = [writer.value(type_, value, notes=True) for type_, value in zip(types, about, strict=True)]
        texts.append(f"{name} {' & '.join(values)}".strip())
    return " | ".join(texts)
