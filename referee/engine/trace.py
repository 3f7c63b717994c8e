"""What the rules did: a trace of all that each saw and changed, or only a tally of those that fired."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, NamedTuple

from referee.language.model.ruleset import Ruleset, Step
from referee.language.model.runtime import GameOver
from referee.language.model.terms import Function, Role, Weight
from referee.language.model.types import NUMBER, Type
from referee.language.model.values import Fact, Message, Value, identical, is_known, snapshot, unmatched
from referee.limits import STEPS

# A trace may use limits.STEPS of room between calls of `take`. Each record costs this plus its size.
_RECORD = 25
# Values with their names and types, and for a rule, the ids of their nodes.
_Given = tuple[tuple[str, Type, Value], ...]
_About = list[tuple[str, Type, Value, int]]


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


class Utterance(NamedTuple):
    """A saying recorded in a trace. `after` is the number of firings that had begun before it.

    If the subject is a changeable piece, it has a `number` and perhaps an `owner`. `pieces` maps the
    labels of the changeable pieces given to the saying to their numbers.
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
    """One rule, tried once. `fits` is whether its `when` held. Rules it triggers follow, at `depth` + 1.

    `about` is the values that the rule was given, and `pieces` numbers the changeable ones among them.
    `broke` and `requirement` are a failed `require`'s message and id. `cut` means the trace ran out of room.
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
    consulted: list[tuple[str, str]] = field(default_factory=list)
    outranked: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    utterances: list[Utterance] = field(default_factory=list)
    broke: Message | None = None
    requirement: int | None = None
    gave: Fact | None = None
    cut: bool = False

    @property
    def rulings(self) -> dict[str, str]:
        return dict(self.consulted)


class Trace:
    """The firings that the traced program reports.

    Records are charged to a budget of their own (`_room`), so tracing never uses up the rules' fuel.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.firings: list[Firing] = []
        self._open: list[Firing] = []
        self._room = STEPS
        self._probing = False
        self._changeable = {name for name, piece in ruleset.pieces.items() if piece.changeable}
        self._numbers: dict[int, int] = {}
        # Keeping a reference to each piece stops Python from reusing its id.
        self._held: list[Value] = []

    def take(self) -> list[Firing]:
        """Gives the firings so far, and starts afresh."""
        firings, self.firings, self._room = self.firings, [], STEPS
        return firings

    def _keeps(self, *values: Value) -> bool:
        """Reserves room for a record of these values. Returns False if it mustn't be recorded."""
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
        if type(value) is not list or type_.core.name not in self._changeable:
            return ()
        if type_.item is None:
            return (self._number(value),)
        return tuple([self._number(item) for item in value if type(item) is list])

    def _number(self, piece: Value) -> int:
        if (number := self._numbers.get(id(piece))) is None:
            number = self._numbers[id(piece)] = len(self._held)
            self._held.append(piece)
        return number

    def share_piece_numbers(self, pieces: Iterable[Value], copies: Iterable[Value]) -> None:
        """Gives each copy the number of its original."""
        for piece, twin in zip(pieces, copies, strict=True):
            self._numbers[id(twin)] = self._number(piece)
            self._held.append(twin)

    def rule(self, name: str, role: Role, seat: int | None, about: _About) -> "Trace":
        """Begins a firing, which lasts for the `with` block."""
        # Outermost rules are always recorded: they are few, and a verdict may depend on one.
        if self._open and not self._keeps():
            self._open.append(Firing("", role, None, 0, [], ()))
            return self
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
        """Notes a value that the rule looked at, and gives it back."""
        if not self._keeps(value):
            return value
        firing = self._open[-1]
        for fact in firing.saw[-20:]:
            if fact.label == label and identical(fact.value, value):
                return value
        firing.saw.append(Fact(label, type_, snapshot(value), node))
        firing.saw_pieces += self.numbers(type_, value)
        return value

    def consulted(self, ruling: str, reading: str) -> str:
        if self._open and not self._probing and (ruling, reading) not in self._open[-1].consulted:
            self._open[-1].consulted.append((ruling, reading))
        return reading

    def outranks(self, state: Any, later: list[tuple[str, Callable[[], bool]]]) -> None:
        """Notes the later rules that would have fitted too."""
        if not self._keeps():
            return
        self._probing = True
        for name, would_fit in later:
            fits, self._room = state.probe(self._room, would_fit)
            if fits:
                self._open[-1].outranked.append(name)
        self._probing = False

    def say(
        self, state: Any, seat: int | None, speech: Function, given: _Given, weight: Weight, if_fits: bool
    ) -> None:
        """Runs and records a saying of the open firing, if `if_fits` matches whether its rule fitted."""
        firing = self._open[-1]
        if firing.fits != if_fits or not self._keeps():
            return
        values = [value for _name, _type, value in given]
        found, self._room = state.probe(self._room, state.machine.fast[speech], state, seat, *values)
        if found is None:
            return
        about, message = found
        # An unknown card can be described as unseen, but a sentence about an unknown number is useless.
        quantities = [fact.value for fact in message.facts if fact.type.name == NUMBER.name]
        if weight is not Weight.NEWS and not is_known(quantities):
            return
        subject = number = owner = None
        if about:
            subject = Fact("", about[0], snapshot(about[1]))
            if numbers := self.numbers(*about):
                owners = list(state.owners(about[1]))
                number, owner = numbers[0], owners[0] if owners and seat not in owners else seat
        pieces = {name: n for name, type_, one in given if not type_.item for n in self.numbers(type_, one)}
        utterance = Utterance(len(self.firings), weight, message, subject, number, owner, pieces)
        firing.utterances.append(utterance)

    def broke(self, message: Message, requirement: int) -> None:
        self._open[-1].broke, self._open[-1].requirement = message, requirement

    def gave(self, type_: Type, value: Value) -> Value:
        if self._keeps(value):
            self._open[-1].gave = Fact("", type_, snapshot(value))
        return value

    def copy(self, piece: Value) -> Value:
        """Copies a piece before it changes, for `altered`. Returns None if the trace is out of room."""
        return snapshot(piece) if self._room >= 0 else None

    def changed(self, seat: int | None, name: str, key: Value, before: Value, after: Value) -> None:
        """Notes a change to a field, or to one key of it."""
        if not self._keeps(before, after) or identical(before, after):
            return
        what, type_ = ChangeKind.SET, self.ruleset.fields_of(seat)[name].type
        type_ = type_ if key is None else type_.inner
        if type_.is_list and type(before) is type(after) is list and any(items := _difference(before, after)):
            what, (before, after) = ChangeKind.LIST, items
        pieces = self.numbers(type_, before) + self.numbers(type_, after)
        self._add(Change(what, seat, name, type_, key, snapshot(before), snapshot(after), pieces))

    def altered(self, state: Any, type_: Type, piece: Value, before: Value) -> None:
        """Records a change to a piece, unless the piece isn't on the table (a copy, for example)."""
        if not self._keeps(piece) or identical(before, piece):
            return
        for holder in (state.game, *state.players):
            for held in holder:
                if type(held) is list:
                    self._room -= len(held)
        firing = self._open[-1]
        if not list(state.owners(piece)):
            return
        pieces, changes = self.numbers(type_, piece), firing.changes
        if changes and changes[-1].what is ChangeKind.PIECE and changes[-1].pieces == pieces:
            before = changes.pop().before
        after = snapshot(piece)
        self._add(Change(ChangeKind.PIECE, firing.seat, type_.name, type_, None, before, after, pieces))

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
        if type(item) is list and item:
            size += _size(item)
    return size


def _difference(before: list[Value], after: list[Value]) -> tuple[list[Value], list[Value]]:
    """The items that a list lost and gained. Items are matched by identity first, and then by value."""
    lost, gained = unmatched(before, after, id), unmatched(after, before, id)
    return unmatched(lost, gained, repr), unmatched(gained, lost, repr)


class Tally:
    """Counts the rules that fire in untraced play, for a small part of what a trace costs.

    Each of the `effects` counts. The `others`, such as a requirement or a value, may be worked out several
    times for one move, so each counts once (or once per seat named), and only if its rule had no effect.
    `continued` has the effects that merely continue the rule that asked for the move.
    """

    def __init__(self) -> None:
        self.effects: list[str] = []
        self.others: set[tuple[str, int | None]] = set()
        self.continued: list[str] = []
        # Rule names, with one entry for each time that a rule is counted.
        self.fired: list[str] = []

    def count(self, asked_by: str | None = None, step: Step | None = None) -> None:
        """Adds one move's rules to `fired`. `asked_by` or `step` is what called for the move."""
        if asked_by and asked_by in self.fired:
            # That rule was already counted when it asked for the move.
            self.others.discard((asked_by, None))
        else:
            self.effects += self.continued
        if step and step.rule and not step.guard:
            # A rule that only says who moves has no code, unless it has a `when`.
            self.others.add((step.rule, None))
        self.fired += self.effects + [rule for rule, _seat in self.others if rule not in self.effects]
        self.effects, self.others, self.continued = [], set(), []
