"""Reading a position, and setting the table from one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from referee import limits
from referee.engine import places
from referee.engine.hidden import decks, tracking
from referee.engine.hidden.lots import Lots
from referee.engine.machine import BUGS, blame
from referee.engine.state import Setting, State, Values, pieces_in
from referee.errors import Place, Unreadable, suggest
from referee.i18n import _
from referee.logs.read import NOTHING, folded_keys
from referee.model.ruleset import OVER, SETUP, Field, Ruleset
from referee.model.runtime import without
from referee.model.types import FLAG, NUMBER, PLAYER, Type, list_of
from referee.model.values import Unknown, Unseen, Value, identical, is_known, replace_unknowns, snapshot
from referee.notation.read import reader
from referee.text import fold, shorten
from referee.yamlfile import Document, Items, Keys, Located, Text

# Makes the unknown of a type that stands in a player's, or the game's, named field.
MakeUnknown = Callable[[Type, int | None, str], Value]
Choices = tuple[tuple[str, Values], ...]


class Given(NamedTuple):
    """One key of a position. A map's value has only the keys given."""

    seat: int | None
    field: Field
    value: Value
    place: Place


@dataclass
class Position:
    """The keys given, and no others. The last five say how far a phase has got."""

    place: Place
    round: int | None = None
    phase: str | None = None
    values: list[Given] = field(default_factory=list)
    ended_by: str | None = None
    to_move: list[int] | None = None
    steps: dict[int, int] = field(default_factory=dict)
    owes: dict[int, list[Choices]] = field(default_factory=dict)
    dropped_out: dict[int, bool] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        clock = (self.round, self.phase, self.ended_by, self.to_move)
        return clock == (None,) * 4 and not (self.values or self.steps or self.owes or self.dropped_out)

    def split(self, seats: list[int]) -> tuple["Position", "Position"]:
        """The keys of these players, and the rest."""
        own = Position(self.place, values=[given for given in self.values if given.seat in seats])
        own.owes = {seat: owed for seat, owed in self.owes.items() if seat in seats}
        rest = replace(self, values=[given for given in self.values if given.seat not in seats])
        rest.owes = {seat: owed for seat, owed in self.owes.items() if seat not in seats}
        return own, rest


def keys_of(ruleset: Ruleset) -> set[str]:
    """Every key that a position can have."""
    progress = ("round", "phase", "ended-by", "to-move", "players", "step", "dropped-out", "owes")
    return {*progress, *map(fold, ruleset.game_fields), *map(fold, ruleset.player_fields)}


class PositionReader:
    def __init__(self, setting: Setting, document: Document) -> None:
        self.ruleset = setting.ruleset
        self.reader = reader(setting)
        self.document = document
        # A short number can stand for a long list, so all such lists in a log share one limit.
        self.counted = 0

    def read(self, keys: Keys) -> Position:
        position = Position(self.document.place(keys))
        for key, value in self._keys(keys).items():
            if key == "round":
                position.round = self._known(NUMBER._replace(bounds=(0, limits.NUMBER)), value)
            elif key == "phase":
                position.phase = self._one_of(
                    value,
                    [*(phase.name for phase in self.ruleset.phases), OVER],
                    _("there is no phase called '{name}'"),
                )
            elif key == "ended-by":
                position.ended_by = self._one_of(
                    value, self.ruleset.endings, _("no rule called '{name}' ends the game")
                )
            elif key == "to-move":
                position.to_move = list(dict.fromkeys(self._known(list_of(PLAYER), value)))
            elif key == "players":
                self._players(position, value)
            else:
                position.values.append(
                    self._field(None, key, value, self.ruleset.game_fields, ["round", "phase", "players"])
                )
        return position

    def _fail(self, message: str, value: Located) -> Unreadable:
        return Unreadable(message, self.document.place(value))

    def _keys(self, value: Located) -> Keys:
        if isinstance(value, Text) and value in NOTHING:
            return Keys()
        if not isinstance(value, Keys):
            raise self._fail(_("keys with their values belong here, like {{key: value}}").format(), value)
        return folded_keys(value, self.document)

    def _players(self, position: Position, players: Located) -> None:
        for name, keys in self._keys(players).items():
            try:
                seat = self.reader.seat(name)
            except Unreadable as error:
                raise self._fail(error.message, name) from None
            for key, value in self._keys(keys).items():
                if key == "step":
                    position.steps[seat] = self._known(NUMBER._replace(bounds=(1, limits.NUMBER)), value) - 1
                elif key == "dropped-out":
                    position.dropped_out[seat] = self._known(FLAG, value)
                elif key == "owes":
                    position.owes[seat] = [
                        self._owed(item) for item in (value if isinstance(value, Items) else [value])
                    ]
                else:
                    position.values.append(self._field(seat, key, value, self.ruleset.player_fields, []))

    def _field(
        self, seat: int | None, key: Text, value: Located, fields: dict[str, Field], others: list[str]
    ) -> Given:
        found = fields.get(key) or next(
            (f for f in fields.values() if key in map(fold, self.reader.spellings(f.name, "name"))), None
        )
        if found is None:
            message = _("'{key}' isn't a key that belongs here").format(key=shorten(key))
            if seat is None and key in self.ruleset.player_fields:
                raise self._fail(message + _("; it goes under 'players' and a player's name"), key)
            raise self._fail(message + suggest(key, [*others, *fields]), key)
        return Given(seat, found, self._value(found.type, value), self.document.place(key))

    def _one_of(self, value: Located, names: list[str], message: str) -> str:
        word = value if isinstance(value, Text) else ""
        for name in names:
            if fold(word) in map(fold, self.reader.spellings(name, "name")):
                return name
        raise self._fail(message.format(name=shorten(word)) + suggest(word, names), value)

    def _known(self, type_: Type, value: Located) -> Any:
        if not is_known(read := self._value(type_, value)):
            raise self._fail(_("this value can't be unknown"), value)
        return read

    def _value(self, type_: Type, value: Located) -> Value:
        if type_.key:
            if isinstance(value, Text) and fold(value) in ("?", "unknown"):
                return {member: Unknown() for member in self.ruleset.kinds[type_.key.name].members}
            return {
                self._known(type_.key, key): self._value(type_.inner, item)
                for key, item in self._keys(value).items()
            }
        if type_.is_list:
            return self._list(type_, value)
        if not isinstance(value, Text):
            raise self._fail(_("one value belongs here, not a list or keys"), value)
        try:
            return (
                None
                if type_.optional and value.plain and value in NOTHING
                else self.reader.value(type_, value)
            )
        except Unreadable as error:
            raise self._fail(error.message, value) from None

    def _list(self, type_: Type, value: Located) -> Value:
        word = fold(value) if isinstance(value, Text) else None
        if isinstance(value, Items) and len(value) <= limits.LIST_LENGTH:
            return [self._value(type_.inner, item) for item in value]
        if word in (*NOTHING, "none"):
            return []
        if word in ("?", "unknown"):
            return Unknown(type_)
        if word and word.isascii() and word.isdigit() and type_.inner.name not in (NUMBER.name, PLAYER.name):
            if len(word) < 9 and int(word) <= limits.LIST_LENGTH:
                if (counted := self.counted + int(word)) > limits.YAML_VALUES:
                    message = _("the file holds more than the limit of {limit:,} values")
                    raise self._fail(message.format(limit=limits.YAML_VALUES), value)
                self.counted = counted
                return [Unknown(type_.inner) for _item in range(int(word))]
        elif not isinstance(value, Items):
            raise self._fail(
                _("a list belongs here: put it in square brackets, with commas between its items"), value
            )
        raise self._fail(
            _("this list is longer than the limit of {limit:,} items").format(limit=limits.LIST_LENGTH), value
        )

    def _owed(self, value: Located) -> Choices:
        """`name about & about | name`: the moves to choose from, and what each is about."""
        choices = []
        for choice in (value if isinstance(value, Text) else "").split(" | "):
            name, _space, rest = choice.strip().partition(" ")
            texts = rest.split(" & ") if rest else []
            if (kind := self.ruleset.moves.get(name)) is None or len(texts) != len(kind.about):
                raise self._fail(
                    _("'{text}' isn't a move that can be owed").format(text=shorten(choice)), value
                )
            try:
                choices.append((name, tuple(map(self._about, kind.about, texts))))
            except Unreadable as error:
                raise self._fail(error.message, value) from None
        return tuple(choices)

    def _about(self, type_: Type, text: str) -> Value:
        if not type_.is_list:
            return self.reader.value(type_, text)
        return [self.reader.value(type_.inner, item) for item in text.split(",") if text != "nothing"]


def start(setting: Setting, position: Position, unknown: MakeUnknown) -> State:
    """The table at a position. What it leaves out is as after set-up with nothing drawn, or unknown."""
    state = State(setting)
    in_setup = position.phase == SETUP or position.round == 0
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
    state.fuel = limits.STEPS
    try:
        work(state)
    except Unseen:
        # It can't be told which cards are in play.
        state.lots, state.unsettled = Lots(), False
    except BUGS as error:
        raise blame(error) from None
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
    before = state.copy()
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
    holder = state.game if item.seat is None else state.players[item.seat]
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
    if state.ended is None and (state.round == 0) != (state.current.name == SETUP):
        raise Unreadable(_("round 0 is the set-up, and no other phase has that round"), position.place)


def _set(state: State, item: Given, unknown: MakeUnknown) -> None:
    seat, field_, value, _place = item
    holder = state.game if seat is None else state.players[seat]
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
