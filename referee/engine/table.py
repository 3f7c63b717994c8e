"""A table as plain data: what lies on it, where play stands, and when two tables are the same."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple, Self, TypeVar

from referee.engine.lots import Lots, NoDeal
from referee.engine.machine import BUGS, Machine, Namespace, as_ruleset_error
from referee.engine.trace import Tally, Trace
from referee.language.model.ruleset import Field, MoveKind, Phase, Ruleset, Step
from referee.language.model.terms import OVER
from referee.language.model.types import Type
from referee.language.model.values import Message, Unknown, Unseen, Value
from referee.limits import STEPS

# A move's values, one for each slot of its notation.
Values = tuple[Value, ...]
T = TypeVar("T")
AnyTable = TypeVar("AnyTable", bound="Table")
_NO_LOTS = Lots()


class MoveData(NamedTuple):
    """A move by one player."""

    seat: int
    kind: MoveKind
    values: Values


class OwedMove(NamedTuple):
    """A move that a rule has asked a player for. Each choice is a move's name and its arguments."""

    seat: int
    choices: tuple[tuple[str, Values], ...]

    def map_values(self, ruleset: Ruleset, change: Callable[[Type, Value], Value]) -> "OwedMove":
        """A copy with each argument of each choice replaced by `change(type, value)`."""
        moves = ruleset.moves
        choices = ((name, tuple(map(change, moves[name].about, about))) for name, about in self.choices)
        return OwedMove(self.seat, tuple(choices))


class Offer(NamedTuple):
    """A kind of move open to a player: an `owed_move`, part of their `step`, or else an any-time move."""

    kind: MoveKind
    about: Values
    owed_move: OwedMove | None
    step: Step | None

    @property
    def rule(self) -> str | None:
        """The rule that governs the move."""
        return (self.step and self.step.rule) or self.kind.rule


class Foul(NamedTuple):
    """The rule that refuses a move, and why. `wasnt_there` means the move names an unavailable value."""

    rule: str | None
    message: Message
    wasnt_there: bool = False


class RemarkKind(Enum):
    WARNING = auto()
    ASSUMED_RULE = auto()
    ASSUMED_VALUE = auto()
    # A `possibly` has passed, as the ruleset allows.
    UNCHECKED = auto()
    # A requirement has passed only because the log has a gap.
    UNJUDGED = auto()


class Remark(NamedTuple):
    """A rule's side note, such as a warning. `value` is an assumed value's kind, column and member."""

    what: RemarkKind
    rule: str | None
    message: Message | None = None
    value: tuple[str, str, str] | None = None


class PossibleMove(NamedTuple):
    """One of some kinds of move, which a player may have been due to make at a step, or asked for."""

    seat: int
    moves: tuple[str, ...]
    round: int
    phase: int
    step: Step | None = None


class Doubts(NamedTuple):
    """What a gap in a log leaves open about how far play has got. `cause` is the last unknown value met.

    `ending` is the table where the game may have ended. `noted` has the parts of pieces that rules may have
    set unseen, and not yet reset. `given_up` counts the lines of rules that couldn't be run.
    """

    cause: Unknown
    moves: tuple[PossibleMove, ...] = ()
    may_have_left: frozenset[int] = frozenset()
    ending: "Table | None" = None
    noted: frozenset[str] = frozenset()
    given_up: int = 0


class Table:
    """A game at one moment. Every table is a `State`, which adds what compiled rules call.

    Copies share lists, so replace a list rather than mutate it, except `steps`, `game` and `players`.
    """

    __slots__ = (
        *("machine", "ruleset", "game", "players", "round", "phase", "begun", "ended", "seats", "to_move"),
        *("steps", "unsure", "owed", "lots", "unsettled", "has_unknowns", "fuel", "steps_given", "code"),
        *("trace", "tally", "remarks", "doubts"),
    )

    def __init__(self, machine: Machine, players: int) -> None:
        self.machine = machine
        self.ruleset = ruleset = machine.ruleset

        # The value of each field, by its index.
        self.game: list[Value] = [None] * len(ruleset.game_fields)
        self.players: list[list[Value]] = [[None] * len(ruleset.player_fields) for _seat in range(players)]

        self.round = 0 if machine.first_phase else 1
        self.phase = 0
        # Whether the phase's opening rules have run.
        self.begun = False
        # The rule that ended the game.
        self.ended: str | None = None
        # The seats of the players who haven't dropped out.
        self.seats = list(range(players))
        # The seats that haven't finished the phase, in turn order, and the step that each seat is at.
        self.to_move: list[int] = []
        self.steps = [0] * players
        # The seats whose current step has a `when` that hasn't been tested yet.
        self.unsure: list[int] = []
        self.owed: list[OwedMove] = []

        # What the unknown values could be. While `unsettled`, the fields may not show all that is known.
        self.lots = _NO_LOTS
        self.unsettled = False
        self.has_unknowns = ruleset.makes_unknowns
        # Set while the table is played on past a gap in a log, with the tolerant program as its `machine`.
        self.doubts: Doubts | None = None

        # `fuel` is what is left of the current budget; `steps_given - fuel` is the total spent so far.
        self.fuel = self.steps_given = STEPS
        self.code: Namespace = machine.fast
        self.trace: Trace | None = None
        self.tally: Tally | None = None
        self.remarks: list[Remark] = []

    def copy(self) -> Self:
        """An independent table, with no trace, no tally and no remarks."""
        machine, twin = self.machine, object.__new__(type(self))
        twin.machine, twin.ruleset = machine, self.ruleset
        twin.game, twin.players = self.game[:], [*map(list.copy, self.players)]
        twin.round, twin.phase, twin.begun, twin.ended = self.round, self.phase, self.begun, self.ended
        twin.seats, twin.to_move, twin.steps = self.seats, self.to_move, self.steps[:]
        twin.unsure, twin.owed, twin.doubts = self.unsure, self.owed, self.doubts
        twin.lots = self.lots.copy() if self.unsettled else self.lots
        twin.unsettled, twin.has_unknowns = self.unsettled, self.has_unknowns
        twin.fuel, twin.steps_given, twin.code = self.fuel, self.steps_given, machine.fast
        twin.trace, twin.tally, twin.remarks = None, None, []
        for of_player, index, copy in machine.copiers:
            for holder in twin.players if of_player else (twin.game,):
                holder[index] = copy(holder[index])
        if self.owed and machine.asks_about_pieces:
            twin.owed = self._owed_on(twin)
        return twin

    def _owed_on(self, twin: "Table") -> list[OwedMove]:
        """A copy of `owed` that refers to the pieces of `twin`, a copy of this table."""
        copies = {id(old): new for old, new in zip(self.pieces(), twin.pieces(), strict=True)}

        def counterpart(value: Value) -> Value:
            if id(value) in copies:
                return copies[id(value)]
            return [*map(counterpart, value)] if type(value) is list else value

        return [owed.map_values(self.ruleset, lambda _type, value: counterpart(value)) for owed in self.owed]

    @property
    def current_phase(self) -> Phase:
        return self.ruleset.phases[self.phase]

    @property
    def phase_name(self) -> str:
        return OVER if self.ended is not None else self.current_phase.name

    def field_values(self, seat: int | None) -> list[Value]:
        """The values of a player's fields, or with None, of the game's."""
        return self.game if seat is None else self.players[seat]

    def fields(self) -> Iterator[tuple[int | None, Field, list[Value]]]:
        """Each field with its owner, None for the game, and the list that holds it, in set-up order."""
        for field in self.ruleset.game_fields.values():
            yield None, field, self.game
        for field in self.ruleset.player_fields.values():
            for seat, holder in enumerate(self.players):
                yield seat, field, holder

    def pieces(self) -> list[list[Value]]:
        """Every changeable piece in play."""
        found = []
        for of_player, field in self.machine.piece_fields:
            for holder in self.players if of_player else (self.game,):
                found += pieces_in(holder[field.index], field)
        return found

    def owners(self, piece: Value) -> Iterator[int | None]:
        """Yields each holder of this piece, compared by identity: a seat, or None for the game."""
        for of_player, field in self.machine.piece_fields:
            for seat in range(len(self.players)) if of_player else (None,):
                if id(piece) in map(id, pieces_in(self.field_values(seat)[field.index], field)):
                    yield seat

    # ---- Running rules

    def set_trace(self, trace: Trace | None) -> None:
        """Starts recording rules in `trace`, or stops recording if it is None."""
        self.trace, self.code = trace, self.machine.traced if trace else self.machine.fast

    def refuel(self, fuel: int = STEPS) -> None:
        """Starts a new budget of steps."""
        self.steps_given += fuel - self.fuel
        self.fuel = fuel

    def within_budget(self, work: Callable[..., T], *args: object) -> T:
        """Calls `work` on a fresh budget of fuel, turning a bug in the rules into a RulesetError."""
        self.refuel()
        try:
            return work(*args)
        except BUGS as error:
            raise as_ruleset_error(error) from None

    def run(self, function: str | None, seat: int | None, *values: Value) -> Value:
        """Calls a compiled function that changes nothing, outside the trace."""
        if self.fuel != STEPS:
            self.refuel()
        try:
            return self.machine.fast[function or ""](self, seat, *values)
        except BUGS as error:
            raise as_ruleset_error(error) from None

    def run_or(self, if_unknown: Value, function: str | None, seat: int | None, *values: Value) -> Value:
        """Like `run`, but gives `if_unknown` where the function looks at an unknown value."""
        try:
            return self.run(function, seat, *values)
        except Unseen:
            return if_unknown

    def probe(self, fuel: int, work: Callable[..., T], *args: object) -> tuple[T | None, int]:
        """Runs rules only for an explanation. Returns the result (None on failure) and the fuel left."""
        own_fuel, remarks, self.fuel = self.fuel, len(self.remarks), fuel
        try:
            return work(*args), self.fuel
        except (Unseen, NoDeal):
            return None, self.fuel
        except BUGS:
            # Only explanations run this code, so a bug here mustn't make their verdict differ from `check`'s.
            return None, self.fuel
        finally:
            self.fuel = own_fuel
            del self.remarks[remarks:]

    def first_saying(self, speeches: list[str], seat: int | None, values: Sequence[Value]) -> Message | None:
        """The message of the first saying that fits, and has no unknown value in it."""
        found = (self.probe(STEPS, self.machine.fast[one], self, seat, *values)[0] for one in speeches)
        messages = (one[1] for one in found if one)
        return next((one for one in messages if all(type(f.value) is not Unknown for f in one.facts)), None)


def pieces_in(value: Value, field: Field) -> list[list[Value]]:
    """The known pieces that a field of a piece type holds, whether one, a list or a map."""
    type_ = field.type
    if type_.key:
        held, of_lists = value.values(), type_.inner.is_list
        value = [item for items in held if type(items) is list for item in items] if of_lists else held
    elif type_.item is None or type(value) is not list:
        value = [value]
    return [item for item in value if type(item) is list]


# ---- Comparing tables. One unknown value counts as equal to another.


def table_key(state: Table, *, any_round: bool = False) -> str:
    """A key that two tables share exactly when `same_table` holds. `any_round` ignores the round."""
    return repr((None if any_round else state.round, _progress(state), state.game, state.players))


def same_table(one: Table, other: Table) -> bool:
    """Whether play stands at the same point on both, with equal values."""
    return same_values(one, other) and same_progress(one, other)


def same_progress(one: Table, other: Table) -> bool:
    """Whether play stands at the same point: the round and phase, who is to move, and what is owed."""
    return one.round == other.round and _equal(_progress(one), _progress(other))


def same_values(one: Table, other: Table, *, ignore_noted: bool = False) -> bool:
    """Whether all fields are equal. `ignore_noted` skips those that rules use only for bookkeeping."""
    if not ignore_noted:
        return _equal((one.game, one.players), (other.game, other.players))
    return all(
        field.noted or _equal(holder[field.index], other.field_values(seat)[field.index])
        for seat, field, holder in one.fields()
    )


def _progress(state: Table) -> tuple[object, ...]:
    steps = [state.steps[seat] for seat in state.to_move]
    return state.phase, state.begun, state.ended, state.seats, state.to_move, state.unsure, steps, state.owed


def _equal(one: object, other: object) -> bool:
    try:
        return one == other
    except Unseen:
        return repr(one) == repr(other)
