"""Which rules ran, what each saw, and what each changed. Only the traced program calls this."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from referee.engine.machine import BUGS
from referee.limits import STEPS
from referee.model.ruleset import Function, Role, Ruleset, Weight
from referee.model.runtime import GameOver
from referee.model.types import NUMBER, Type
from referee.model.values import Fact, Message, Unseen, Value, identical, is_known, left_over, snapshot

# A trace has room for limits.STEPS between two calls of `take`. A record takes this, plus its size.
_RECORD = 25
_Given = tuple[tuple[str, Type, Value], ...]


class ChangeKind(Enum):
    # `name`, or `name[key]`, went from `before` to `after`.
    SET = auto()
    # The list `name` lost the items `before` and gained the items `after`.
    LIST = auto()
    # A piece went from `before` to `after`.
    PIECE = auto()
    # The player came to owe the move `name`. `after` is what it is about, as facts.
    ASK = auto()
    DROP_OUT = auto()
    END = auto()


class Change(NamedTuple):
    """One change of state. `seat` is its owner, or None for the game.

    `pieces` numbers the changeable pieces involved; a piece keeps its number for life.
    An `alternative` is a move that may be made in place of the one asked for just before.
    """

    what: ChangeKind
    seat: int | None
    name: str = ""
    type: Type | None = None
    key: Value = None
    before: Value = None
    after: Value = None
    pieces: tuple[int, ...] = ()
    alternative: bool = False


class Said(NamedTuple):
    """A rule's own sentence, said once so many firings had begun. With a `subject`, it is what that did.

    A subject that is a changeable piece has a `number`, and perhaps an `owner`. `pieces` numbers those in
    the message, by their labels.
    """

    after: int
    weight: Weight
    message: Message
    subject: Fact | None
    number: int | None
    owner: int | None
    pieces: dict[str, int]


@dataclass
class Firing:
    """One rule, tried once. `fits` says whether its `when` held. Those that it set off follow, one deeper.

    `about` is the values that the rule was given, and `pieces` numbers the changeable ones among them.
    `requirement` is the id of the line that it `broke`. It is `cut` if more happened than there was room for.
    """

    rule: str
    role: Role
    seat: int | None
    depth: int
    about: list[Fact]
    pieces: tuple[int, ...]
    fits: bool = False
    saw: list[Fact] = field(default_factory=list)
    saw_pieces: list[int] = field(default_factory=list)
    rulings: dict[str, str] = field(default_factory=dict)
    outranked: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    said: list[Said] = field(default_factory=list)
    broke: Message | None = None
    requirement: int | None = None
    gave: Fact | None = None
    cut: bool = False


def set_off(firings: Sequence[Firing], at: int) -> range:
    """The indexes of all that one firing set off."""
    later = (index for index in range(at + 1, len(firings)) if firings[index].depth <= firings[at].depth)
    return range(at + 1, next(later, len(firings)))


class Trace:
    """It pays for its records from its own room, so that tracing never changes what the rules may do."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.firings: list[Firing] = []
        self._open: list[Firing] = []
        self._room = STEPS
        self._probing = False
        self._unkept = Firing("", Role.EFFECT, None, 0, [], ())
        # Holding each piece keeps its id from being used again.
        self._numbers: dict[int, tuple[int, Value]] = {}

    def take(self) -> list[Firing]:
        firings, self.firings, self._room = self.firings, [], STEPS
        return firings

    def _keeps(self, *values: Value) -> bool:
        """Whether to make a record that holds these values."""
        if self._probing:
            return False
        if self._room < 0:
            self._open[0].cut = True
            return False
        self._room -= _RECORD
        for value in values:
            if type(value) is list or type(value) is dict:
                self._room -= _size(value)
        return True

    def numbers(self, type_: Type, value: Value) -> tuple[int, ...]:
        """The number of each changeable piece in a value."""
        if not self.ruleset.is_changeable(type_) or type(value) is not list:
            return ()
        found = [item for item in value if type(item) is list] if type_.is_list else [value]
        return tuple(self._numbers.setdefault(id(item), (len(self._numbers), item))[0] for item in found)

    def same_pieces(self, pieces: Iterable[Value], copies: Iterable[Value]) -> None:
        """Gives each copy the number of its original."""
        for piece, twin in zip(pieces, copies, strict=True):
            self._numbers[id(twin)] = (
                self._numbers.setdefault(id(piece), (len(self._numbers), piece))[0],
                twin,
            )

    def rule(
        self, name: str, role: Role, seat: int | None, about: list[tuple[str, Type, Value, int]]
    ) -> "Trace":
        firing = self._unkept
        # The outermost rules are few, and a verdict may rest on one.
        if not self._open or self._keeps():
            firing = Firing(name, role, seat, len(self._open), [], ())
            for label, type_, value, node in about:
                if type(value) is list or type(value) is dict:
                    self._room -= _size(value)
                    firing.pieces += self.numbers(type_, value)
                    value = snapshot(value)
                firing.about.append(Fact(label, type_, value, node))
            self.firings.append(firing)
        self._open.append(firing)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        firing = self._open.pop()
        if isinstance(error, GameOver) and error.rule == firing.rule:
            firing.changes.append(Change(ChangeKind.END, None))

    def fits(self) -> None:
        self._open[-1].fits = True

    def saw(self, label: str, type_: Type, value: Value, node: int) -> Value:
        if self._keeps(value):
            firing = self._open[-1]
            if not any(fact.label == label and identical(fact.value, value) for fact in firing.saw[-20:]):
                firing.saw.append(Fact(label, type_, snapshot(value), node))
                firing.saw_pieces += self.numbers(type_, value)
        return value

    def consulted(self, ruling: str, reading: str) -> str:
        if self._open and not self._probing:
            self._open[-1].rulings[ruling] = reading
        return reading

    def outranks(self, state: Any, later: list[tuple[str, Callable[[], bool]]]) -> None:
        """Notes the later rules that would have fitted too. Asking them leaves no mark on the state."""
        if not self._keeps():
            return
        firing, fuel, remarks = self._open[-1], state.fuel, len(state.remarks)
        self._probing, state.fuel = True, self._room
        for name, would_fit in later:
            with suppress(Unseen, *BUGS):
                if would_fit():
                    firing.outranked.append(name)
        self._probing, self._room, state.fuel = False, state.fuel, fuel
        del state.remarks[remarks:]

    def say(
        self, state: Any, seat: int | None, speech: Function, given: _Given, weight: Weight, if_fits: bool
    ) -> None:
        """Finding the words leaves no mark on the state, and is paid for from the trace's room."""
        firing = self._open[-1]
        if firing.fits != if_fits or not self._keeps():
            return
        found, self._room = state.speak(speech, seat, [value for _name, _type, value in given], self._room)
        if found is None:
            return
        about, message = found
        # A card can be told as unseen, but a sentence round an unknown number would say nothing.
        if weight is not Weight.NEWS and any(
            f.type.name == NUMBER.name and not is_known(f.value) for f in message.facts
        ):
            return
        subject = number = owner = None
        if about:
            subject = Fact("", about[0], snapshot(about[1]))
            if numbers := self.numbers(*about):
                number, owner = numbers[0], next(state.holders(about[1]), seat)
        pieces = {
            name: n for name, type_, value in given if not type_.item for n in self.numbers(type_, value)
        }
        firing.said.append(Said(len(self.firings), weight, message, subject, number, owner, pieces))

    def broke(self, message: Message, requirement: int) -> None:
        self._open[-1].broke, self._open[-1].requirement = message, requirement

    def gave(self, type_: Type, value: Value) -> Value:
        if self._keeps(value):
            self._open[-1].gave = Fact("", type_, snapshot(value))
        return value

    def copy(self, piece: Value) -> Value:
        """A piece as it is before a change, for `altered`."""
        return snapshot(piece) if self._room >= 0 else None

    def changed(self, seat: int | None, name: str, key: Value, before: Value, after: Value) -> None:
        if not self._keeps(before, after):
            return None
        type_ = self.ruleset.fields_of(seat)[name].type
        type_ = type_ if key is None else type_.inner
        if identical(before, after):
            return None
        if type_.is_list and type(before) is list and type(after) is list:
            lost, gained = _difference(before, after)
            if lost or gained:
                pieces = self.numbers(type_, lost + gained)
                return self._add(
                    Change(ChangeKind.LIST, seat, name, type_, key, snapshot(lost), snapshot(gained), pieces)
                )
        pieces = self.numbers(type_, before) + self.numbers(type_, after)
        return self._add(
            Change(ChangeKind.SET, seat, name, type_, key, snapshot(before), snapshot(after), pieces)
        )

    def altered(self, state: Any, type_: Type, piece: Value, before: Value) -> None:
        """A change to a piece that isn't on the table, such as a copy, is no change to the game."""
        if not self._keeps(piece) or identical(before, piece):
            return
        self._room -= sum(
            len(held) for holder in (state.game, *state.players) for held in holder if type(held) is list
        )
        if not list(state.holders(piece)):
            return
        firing, pieces = self._open[-1], self.numbers(type_, piece)
        if (
            firing.changes
            and firing.changes[-1].what is ChangeKind.PIECE
            and firing.changes[-1].pieces == pieces
        ):
            before = firing.changes.pop().before
        self._add(
            Change(ChangeKind.PIECE, firing.seat, type_.name, type_, None, before, snapshot(piece), pieces)
        )

    def asked(self, seat: int, choices: tuple[tuple[str, tuple[Value, ...]], ...]) -> None:
        for index, (name, about) in enumerate(choices if self._keeps() else ()):
            pairs = list(zip(self.ruleset.moves[name].about, about, strict=True))
            pieces = tuple(number for type_, value in pairs for number in self.numbers(type_, value))
            facts = [Fact("", type_, snapshot(value)) for type_, value in pairs]
            self._add(Change(ChangeKind.ASK, seat, name, after=facts, pieces=pieces, alternative=index > 0))

    def dropped_out(self, seat: int) -> None:
        if self._keeps():
            self._add(Change(ChangeKind.DROP_OUT, seat))

    def _add(self, change: Change) -> None:
        # Every effect runs inside some rule: an action's own lines belong to the rule that set it off.
        self._open[-1].changes.append(change)


def _size(holder: Value) -> int:
    size = len(holder)
    for item in holder.values() if type(holder) is dict else holder:
        if type(item) is list:
            size += _size(item)
    return size


def _difference(before: list[Value], after: list[Value]) -> tuple[list[Value], list[Value]]:
    """What a list lost and gained. An item that stayed is the very same object, or else an equal one."""
    for key in (id, repr):
        before, after = left_over(before, after, key), left_over(after, before, key)
    return before, after
