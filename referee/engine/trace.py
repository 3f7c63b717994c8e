"""Which rules ran, what each saw, and what each changed. Only the traced program calls this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple, TypeVar

from referee.engine.machine import BUGS
from referee.language.model.ruleset import Ruleset
from referee.language.model.runtime import GameOver
from referee.language.model.terms import Function, Role, Weight
from referee.language.model.types import NUMBER, Type
from referee.language.model.values import (
    Fact,
    Message,
    Unseen,
    Value,
    identical,
    is_known,
    left_over,
    snapshot,
)
from referee.limits import STEPS

# A trace has room for limits.STEPS between two calls of `take`. A record takes this, plus its size.
_RECORD = 25
_Given = tuple[tuple[str, Type, Value], ...]
_About = list[tuple[str, Type, Value, int]]
_FAILURES = (Unseen, *BUGS)
T = TypeVar("T")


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


@dataclass(slots=True)
class Firing:
    """One rule, tried once. `fits` says whether its `when` held. Those that it set off follow, one deeper.

    `about` is the values that the rule was given, and `pieces` numbers the changeable ones among them.
    `requirement` is the id of the line that it `broke`. It is `cut` if more happened than there was room for.
    Most firings don't fit, and a long log has a great many, so a list is made only for its first item.
    """

    rule: str
    role: Role
    seat: int | None
    depth: int
    about: Sequence[Fact]
    pieces: tuple[int, ...]
    fits: bool = False
    saw: Sequence[Fact] = ()
    saw_pieces: Sequence[int] = ()
    consulted: Sequence[tuple[str, str]] = ()
    outranked: Sequence[str] = ()
    changes: Sequence[Change] = ()
    said: Sequence[Said] = ()
    broke: Message | None = None
    requirement: int | None = None
    gave: Fact | None = None
    cut: bool = False

    @property
    def rulings(self) -> dict[str, str]:
        return dict(self.consulted)


def set_off(firings: Sequence[Firing], at: int) -> range:
    """The indexes of all that one firing set off."""
    end, depth = at + 1, firings[at].depth
    while end < len(firings) and firings[end].depth > depth:
        end += 1
    return range(at + 1, end)


class Trace:
    """It pays for its records from its own room, so that tracing never changes what the rules may do."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.firings: list[Firing] = []
        self._open: list[Firing] = []
        self._room = STEPS
        self._probing = False
        self._unkept = Firing("", Role.EFFECT, None, 0, [], ())
        self._changeable = {name for name, piece in ruleset.pieces.items() if piece.changeable}
        self._numbers: dict[int, int] = {}
        # Holding each piece keeps its id from being used again.
        self._held: list[Value] = []
        # Rules that are tried one after another are about the same values, until one of them fits.
        self._about: _About | None = None
        self._recorded: tuple[Sequence[Fact], tuple[int, ...], int] = (), (), 0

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
        if type(value) is not list:
            return ()
        if type_.item is None:
            return (self._number(value),) if type_.name in self._changeable else ()
        if type_.core.name not in self._changeable:
            return ()
        return tuple([self._number(item) for item in value if type(item) is list])

    def _number(self, piece: Value) -> int:
        if (number := self._numbers.get(id(piece))) is None:
            number = self._numbers[id(piece)] = len(self._held)
            self._held.append(piece)
        return number

    def same_pieces(self, pieces: Iterable[Value], copies: Iterable[Value]) -> None:
        """Gives each copy the number of its original."""
        if self._changeable:
            twins, number = list(copies), self._numbers.get
            numbers = [number(id(piece)) or self._number(piece) for piece in pieces]
            self._numbers.update(zip(map(id, twins), numbers, strict=True))
            self._held += twins

    def rule(self, name: str, role: Role, seat: int | None, about: _About) -> "Trace":
        open_ = self._open
        # The outermost rules are few, and a verdict may rest on one.
        if open_ and not self._keeps():
            open_.append(self._unkept)
            return self
        if about is not self._about:
            self._about, self._recorded = about, self._record(about)
        facts, pieces, size = self._recorded
        self._room -= size
        self.firings.append(firing := Firing(name, role, seat, len(open_), facts, pieces))
        open_.append(firing)
        return self

    def _record(self, about: _About) -> tuple[Sequence[Fact], tuple[int, ...], int]:
        """The values as they are now, the numbers of their pieces, and the room that they take."""
        facts, pieces, size = [], tuple[int, ...](), 0
        for label, type_, value, node in about:
            if type(value) is list or type(value) is dict:
                size += _size(value)
                pieces += self.numbers(type_, value)
                value = snapshot(value)
            facts.append(Fact(label, type_, value, node))
        return facts, pieces, size

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        firing = self._open.pop()
        if isinstance(error, GameOver) and error.rule == firing.rule:
            firing.changes = _plus(firing.changes, Change(ChangeKind.END, None))

    def fits(self) -> None:
        self._open[-1].fits, self._about = True, None

    def saw(self, label: str, type_: Type, value: Value, node: int) -> Value:
        if not self._keeps(value):
            return value
        firing = self._open[-1]
        for fact in firing.saw[-20:]:
            if fact.label == label and identical(fact.value, value):
                return value
        firing.saw = _plus(firing.saw, Fact(label, type_, snapshot(value), node))
        for number in self.numbers(type_, value):
            firing.saw_pieces = _plus(firing.saw_pieces, number)
        return value

    def consulted(self, ruling: str, reading: str) -> str:
        if self._open and not self._probing:
            firing = self._open[-1]
            if (ruling, reading) not in firing.consulted:
                firing.consulted = _plus(firing.consulted, (ruling, reading))
        return reading

    def outranks(self, state: Any, later: list[tuple[str, Callable[[], bool]]]) -> None:
        """Notes the later rules that would have fitted too. Asking them leaves no mark on the state."""
        if not self._keeps():
            return
        firing, fuel, remarks = self._open[-1], state.fuel, len(state.remarks)
        self._probing, state.fuel = True, self._room
        for name, would_fit in later:
            try:
                if would_fit():
                    firing.outranked = _plus(firing.outranked, name)
            except _FAILURES:
                continue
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
                number, owner = numbers[0], next(iter(_holders(state, seat, about[1])), seat)
        pieces = {
            name: n for name, type_, value in given if not type_.item for n in self.numbers(type_, value)
        }
        said = Said(len(self.firings), weight, message, subject, number, owner, pieces)
        firing.said = _plus(firing.said, said)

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
        for holder in (state.game, *state.players):
            for held in holder:
                if type(held) is list:
                    self._room -= len(held)
        firing = self._open[-1]
        if not _holders(state, firing.seat, piece):
            return
        pieces, changes = self.numbers(type_, piece), firing.changes
        if type(changes) is list and changes[-1].what is ChangeKind.PIECE and changes[-1].pieces == pieces:
            before = changes.pop().before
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
        self._open[-1].changes = _plus(self._open[-1].changes, change)


def _plus(items: Sequence[T], item: T) -> list[T]:
    if type(items) is not list:
        return [item]
    items.append(item)
    return items


def _holders(state: Any, seat: int | None, piece: Value) -> list[int | None]:
    """A piece lies in one place, which is nearly always a list of the player whose rule it is."""
    for held in state.holder(seat):
        if type(held) is list and held and type(held[0]) is list and id(piece) in map(id, held):
            return [seat]
    return list(state.holders(piece))


def _size(holder: Value) -> int:
    size = len(holder)
    for item in holder.values() if type(holder) is dict else holder:
        if type(item) is list and item:
            size += _size(item)
    return size


def _difference(before: list[Value], after: list[Value]) -> tuple[list[Value], list[Value]]:
    """What a list lost and gained. An item that stayed is the very same object, or else an equal one."""
    was, now = set(map(id, before)), set(map(id, after))
    if len(was) == len(before) and len(now) == len(after):
        before, after = (
            [one for one in before if id(one) not in now],
            [one for one in after if id(one) not in was],
        )
    else:
        before, after = left_over(before, after, id), left_over(after, before, id)
    if before and after:
        return left_over(before, after, repr), left_over(after, before, repr)
    return before, after
