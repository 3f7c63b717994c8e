"""A table: what stays fixed for a game, and the plain data that changes as it is played."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple, TypeVar

from referee import limits
from referee.engine import places, ranking
from referee.engine.hidden import decks, tracking
from referee.engine.hidden.lots import Lots, NoDeal
from referee.engine.machine import BUGS, Machine, Namespace, blame
from referee.engine.tally import Tally
from referee.engine.trace import Trace
from referee.i18n import _
from referee.language.model.ruleset import Field, MoveKind, Phase
from referee.language.model.runtime import RuleBug
from referee.language.model.terms import OVER
from referee.language.model.types import Type
from referee.language.model.values import Message, Unknown, Unseen, Value

Values = tuple[Value, ...]
T = TypeVar("T")
_NO_LOTS = Lots()


class MoveData(NamedTuple):
    """`values` has one value for each slot of the move's notation."""

    seat: int
    kind: MoveKind
    values: Values


class Ask(NamedTuple):
    """A player owes one of `choices`: each is a move's name and what that move is about."""

    seat: int
    choices: tuple[tuple[str, Values], ...]


class RemarkKind(Enum):
    WARNING = auto()
    ASSUMED_RULE = auto()
    ASSUMED_VALUE = auto()
    UNCHECKED = auto()


class Remark(NamedTuple):
    """What a rule says beside its verdict. An assumed `value` is named by its kind, column and member."""

    what: RemarkKind
    rule: str | None
    message: Message | None = None
    value: tuple[str, str, str] | None = None


class Setting:
    """A ruleset with its players, options and rulings. `options[name][seat]` is a value."""

    __slots__ = ("machine", "names", "options", "ruleset", "rulings")

    def __init__(
        self,
        machine: Machine,
        names: Sequence[str],
        options: Mapping[str, Mapping[int, Value]] | None = None,
        rulings: Mapping[str, str] | None = None,
    ) -> None:
        self.machine = machine
        self.ruleset = ruleset = machine.ruleset
        self.names = list(names)
        self.rulings = {name: ruling.default for name, ruling in ruleset.rulings.items()} | dict(
            rulings or {}
        )
        self.options: dict[str, list[Value]] = {}
        for name, option in ruleset.options.items():
            given, state = (options or {}).get(name, {}), State(self)
            self.options[name] = [
                given[seat] if seat in given else state.initial(option.default, seat) for seat in state.seats
            ]

    def under(self, rulings: Mapping[str, str]) -> "Setting":
        return Setting(self.machine, self.names, self.options_by_seat(), self.rulings | dict(rulings))

    def __reduce__(self) -> tuple[object, ...]:
        return Setting, (self.machine, self.names, self.options_by_seat(), self.rulings)

    def options_by_seat(self) -> dict[str, dict[int, Value]]:
        return {name: dict(enumerate(values)) for name, values in self.options.items()}


class State:
    """A game at one moment. Its lists are replaced, never changed, but for `steps` and fields.

    `phase` has not `begun` until its opening rules have run. Then `to_move` lists the players who
    aren't through it, in turn order, and `steps` has the step that each is at. `unsure` lists those
    whose step may turn out not to apply to them. `lots` is what the unknown values could be, and while
    it is `unsettled`, the table may not show all that has been learnt. Until it `has_unknowns`, there is
    nothing to keep track of. Of all the steps that its rules have been `given`, it has `fuel` left for the
    work in hand. While nothing can change, `shared` has the values of some defines, with what each cost.
    """

    __slots__ = (
        *("begun", "code", "ended", "fuel", "game", "has_unknowns", "lots", "owed", "phase", "players"),
        *("given", "remarks", "round", "seats", "setting", "steps", "to_move", "trace", "unsettled"),
        *("shared", "tally", "unsure"),
    )

    def __init__(self, setting: Setting) -> None:
        ruleset, count = setting.ruleset, len(setting.names)
        self.setting = setting
        self.code: Namespace = setting.machine.fast
        self.trace: Trace | None = None
        self.tally: Tally | None = None
        self.shared: dict[object, tuple[Value, int]] | None = None
        self.fuel = self.given = limits.STEPS
        self.remarks: list[Remark] = []
        self.round = 0 if setting.machine.first_phase else 1
        self.phase = 0
        self.begun = False
        self.ended: str | None = None
        self.seats = list(range(count))
        self.to_move: list[int] = []
        self.unsure: list[int] = []
        self.steps = [0] * count
        self.owed: list[Ask] = []
        self.lots, self.unsettled, self.has_unknowns = _NO_LOTS, False, ruleset.makes_unknowns
        self.game: list[Value] = [None] * len(ruleset.game_fields)
        self.players: list[list[Value]] = [[None] * len(ruleset.player_fields) for _seat in self.seats]

    @classmethod
    def new(cls, setting: Setting) -> "State":
        (state := cls(setting)).set_out()
        return state

    def set_out(self) -> None:
        for seat, field, holder in self.fields():
            holder[field.index] = self.initial(field.initial, seat)

    def fields(self) -> Iterator[tuple[int | None, Field, list[Value]]]:
        """Each field with its owner, None for the game, and the list that holds it, in set-up order."""
        for field in self.setting.ruleset.game_fields.values():
            yield None, field, self.game
        for field in self.setting.ruleset.player_fields.values():
            for seat, holder in enumerate(self.players):
                yield seat, field, holder

    def holder(self, seat: int | None) -> list[Value]:
        return self.game if seat is None else self.players[seat]

    def refuel(self, fuel: int = limits.STEPS) -> None:
        self.given += fuel - self.fuel
        self.fuel = fuel

    def within_budget(self, work: Callable[..., T], *given: object) -> T:
        """For the engine's own work that calls rules."""
        self.refuel()
        try:
            return work(*given)
        except BUGS as error:
            raise blame(error) from None

    def run(self, function: str | None, seat: int | None, *values: Value) -> Value:
        """Calls a function that changes nothing, outside the trace."""
        self.refuel()
        try:
            return self.setting.machine.fast[function or ""](self, seat, *values)
        except BUGS as error:
            raise blame(error) from None

    def run_or(self, if_unknown: Value, function: str | None, seat: int | None, *values: Value) -> Value:
        """Like `run`, but gives `if_unknown` where the function looks at an unknown value."""
        try:
            return self.run(function, seat, *values)
        except Unseen:
            return if_unknown

    def initial(self, function: str | None, seat: int | None) -> Value:
        """A value to start with. All of them share one budget, and none may look at an unknown."""
        try:
            return self.setting.machine.fast[function or ""](self, seat)
        except (Unseen, *BUGS) as error:
            raise blame(error) from None

    def copy(self) -> "State":
        """An independent state, with no trace, no tally and no remarks."""
        machine = self.setting.machine
        twin = State.__new__(State)
        twin.setting, twin.code, twin.fuel = self.setting, machine.fast, self.fuel
        twin.trace, twin.tally, twin.shared, twin.remarks = None, None, None, []
        twin.round, twin.phase, twin.begun = self.round, self.phase, self.begun
        twin.seats, twin.to_move, twin.unsure = self.seats, self.to_move, self.unsure
        twin.ended, twin.owed, twin.given = self.ended, self.owed, self.given
        twin.steps, twin.has_unknowns = self.steps[:], self.has_unknowns
        twin.lots, twin.unsettled = self.lots.copy() if self.unsettled else self.lots, self.unsettled
        twin.game = game = self.game[:]
        twin.players = players = list(map(list.copy, self.players))
        for index, copy in machine.game_copiers:
            game[index] = copy(game[index])
        for index, copy in machine.player_copiers:
            for player in players:
                player[index] = copy(player[index])
        if self.owed and machine.asks_about_pieces:
            twin.owed = self._owed_in(twin)
        return twin

    def _owed_in(self, twin: "State") -> list[Ask]:
        """A move that is owed about a piece must be about that piece's copy."""
        copies = {id(old): new for old, new in zip(self.pieces(), twin.pieces(), strict=True)}

        def moved(value: Value) -> Value:
            return (
                copies[id(value)]
                if id(value) in copies
                else [*map(moved, value)]
                if type(value) is list
                else value
            )

        return [
            Ask(seat, tuple((name, tuple(map(moved, about))) for name, about in choices))
            for seat, choices in self.owed
        ]

    def pieces(self) -> list[list[Value]]:
        """Every changeable piece in play."""
        found = []
        for of_player, field in self.setting.machine.piece_fields:
            for holder in self.players if of_player else (self.game,):
                found += pieces_in(holder[field.index], field)
        return found

    def holders(self, piece: Value) -> Iterator[int | None]:
        """Whoever has this very piece: a seat, or None for the game."""
        for of_player, field in self.setting.machine.piece_fields:
            for seat in range(len(self.players)) if of_player else (None,):
                if id(piece) in map(id, pieces_in(self.holder(seat)[field.index], field)):
                    yield seat

    def speak(
        self, speech: str, seat: int | None, values: Sequence[Value], fuel: int = limits.STEPS
    ) -> tuple[Value, int]:
        """What a saying gives, and the fuel left. Words never stop a game, so one that fails gives None."""
        kept, remarks, found = self.fuel, len(self.remarks), None
        self.fuel = fuel
        with suppress(Unseen, NoDeal, *BUGS):
            found = self.setting.machine.fast[speech](self, seat, *values)
        fuel, self.fuel = self.fuel, kept
        del self.remarks[remarks:]
        return found, fuel

    def spoken(self, speeches: list[str], seat: int | None, values: Sequence[Value]) -> Message | None:
        """The first of the sayings that fits, with no value in it unknown."""
        found = (self.speak(speech, seat, values)[0] for speech in speeches)
        messages = (one[1] for one in found if one)
        return next((one for one in messages if all(type(f.value) is not Unknown for f in one.facts)), None)

    def watch(self, trace: Trace | None) -> None:
        machine = self.setting.machine
        self.trace, self.code = trace, machine.traced if trace else machine.fast

    @property
    def current(self) -> Phase:
        return self.setting.ruleset.phases[self.phase]

    @property
    def phase_name(self) -> str:
        return OVER if self.ended is not None else self.current.name

    # ---- Called by compiled rules

    def share(self, define: Callable[["State", int], Value], seat: int) -> Value:
        """It is paid for each time, and one that leaves a remark is worked out each time."""
        if self.shared is None:
            return define(self, seat)
        if (kept := self.shared.get(define)) and kept[1] <= self.fuel:
            self.fuel -= kept[1]
            return kept[0]
        fuel, remarks = self.fuel, len(self.remarks)
        value = define(self, seat)
        if len(self.remarks) == remarks:
            self.shared[define] = value, fuel - self.fuel
        return value

    def take(self, items: list[Value], item: Value, rule: str | None, ordered: bool) -> list[Value]:
        return tracking.take(self, items, item, rule, ordered)

    def must_hold(self, items: list[Value], item: Value, type_: Type, rule: str | None) -> bool:
        try:
            tracking.must_hold(self, items, item, rule)
        except NoDeal as error:
            error.type = type_
            raise
        return True

    def deck(self, name: str, pile: Value = None) -> list[Value]:
        deck = self.setting.ruleset.decks[name]
        return decks.cards(self, deck) if pile is None else decks.pile_cards(self, deck, pile)

    def _list(self, seat: int | None, name: str) -> tuple[list[Value], Field]:
        return self.holder(seat), self.setting.ruleset.fields_of(seat)[name]

    def in_places(self, seat: int | None, name: str) -> list[Value]:
        return places.in_places(*self._list(seat, name))

    def put(self, seat: int | None, name: str, place: int, value: Value) -> None:
        holder, field = self._list(seat, name)
        before = holder[field.index]
        places.put(holder, field, place, value)
        if self.trace:
            self.trace.changed(seat, name, None, before, holder[field.index])

    def close_up(self, seat: int | None, name: str) -> None:
        places.close_up(*self._list(seat, name), if_empty=True)

    def ask(self, seat: int, choices: tuple[tuple[str, Values], ...]) -> None:
        if len(self.owed) >= limits.OWED:
            message = _("more than the limit of {limit:,} moves are asked for at once")
            raise RuleBug(message.format(limit=limits.OWED))
        self.fuel -= len(self.owed)
        if seat in self.seats:
            self.owed = [*self.owed, Ask(seat, choices)]
            if self.trace:
                self.trace.asked(seat, choices)

    def ranking(self, name: str, seat: int) -> Value:
        return ranking.value(self, name, seat)

    def drop_out(self, seat: int) -> None:
        if self.current.once and seat in self.to_move and (others := [s for s in self.seats if s != seat]):
            self.to_move, self.steps[others[0]] = others[:1], self.steps[seat]
            self.unsure = others[:1] if self.unsure else []
        self.seats, self.to_move, self.unsure = (
            [s for s in seats if s != seat] for seats in (self.seats, self.to_move, self.unsure)
        )
        self.owed = [ask for ask in self.owed if ask.seat != seat]
        if self.trace:
            self.trace.dropped_out(seat)

    def warn(self, rule: str | None, message: Message) -> None:
        self.fuel -= 1_000
        self.remarks.append(Remark(RemarkKind.WARNING, rule, message))

    def assume(self, rule: str) -> None:
        self.remarks.append(Remark(RemarkKind.ASSUMED_RULE, rule))

    def assuming(self, member: str, assumed: set[str], kind: str, column: str) -> str:
        if member in assumed:
            self.remarks.append(Remark(RemarkKind.ASSUMED_VALUE, None, None, (kind, column, member)))
        return member

    def unchecked(self, rule: str | None) -> bool:
        self.remarks.append(Remark(RemarkKind.UNCHECKED, rule))
        return True


def pieces_in(value: Value, field: Field) -> list[list[Value]]:
    """The known pieces that a field of a piece type holds, whether one, a list or a map."""
    type_ = field.type
    if type_.key:
        value = [
            item
            for held in value.values()
            for item in (held if type_.inner.is_list and type(held) is list else [held])
        ]
    elif type_.item is None or type(value) is not list:
        value = [value]
    return [item for item in value if type(item) is list]


def table_key(state: State, *, any_round: bool = False) -> str:
    """A key that two tables share if they are the same: play stands at one point, with equal values.

    One unknown value counts as equal to another.
    """
    return repr((None if any_round else state.round, _progress(state), state.game, state.players))


def same_table(one: State, other: State) -> bool:
    """Whether two tables have the same `table_key`."""
    return same_values(one, other) and same_progress(one, other)


def same_progress(one: State, other: State) -> bool:
    """Whether play stands at the same point: the round and phase, who is to move, and what is owed."""
    return one.round == other.round and _equal(_progress(one), _progress(other))


def same_values(one: State, other: State, *, ignore_noted: bool = False) -> bool:
    """Whether all fields are equal, or all but those that rules only keep notes in."""
    if not ignore_noted:
        return _equal((one.game, one.players), (other.game, other.players))
    return all(
        field.noted or _equal(holder[field.index], other.holder(seat)[field.index])
        for seat, field, holder in one.fields()
    )


def _progress(state: State) -> tuple[object, ...]:
    steps = [state.steps[seat] for seat in state.to_move]
    return state.phase, state.begun, state.ended, state.seats, state.to_move, state.unsure, steps, state.owed


def _equal(one: object, other: object) -> bool:
    try:
        return one == other
    except Unseen:
        # As text, one unknown value is like another.
        return repr(one) == repr(other)
