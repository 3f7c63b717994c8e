"""Which rules ran, what each saw, and what each changed. Only the traced program calls this."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from referee.model.ruleset import Ruleset
from referee.model.runtime import GameOver, RuleBug
from referee.model.types import Type
from referee.model.values import Fact, Message, Unseen, Value, identical, snapshot


class Change(NamedTuple):
    """One change of state. `seat` is its owner, or None for the game.

    - "set": `name`, or `name[key]`, went from `before` to `after`.
    - "list": the list `name` lost the items `before` and gained the items `after`.
    - "piece": a piece went from `before` to `after`.
    - "ask": the player came to owe the move `name`; `after` is what it is about, as facts.
    - "drop out" and "end" say no more.

    `pieces` numbers the changeable pieces involved; a piece keeps its number for life.
    """

    what: Literal["set", "list", "piece", "ask", "drop out", "end"]
    seat: int | None
    name: str = ""
    type: Type | None = None
    key: Value = None
    before: Value = None
    after: Value = None
    pieces: tuple[int, ...] = ()


@dataclass
class Firing:
    """One rule, tried once. `fits` says whether its `when` held. Those that it set off follow, one deeper.

    `role` is "check" (requirements), "effect", "value" (in a define), "step" (who moves) or "score".
    `about` is the values that the rule was given, and `pieces` numbers the changeable ones among them.
    """

    rule: str
    role: str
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
    broke: Message | None = None
    gave: Fact | None = None


class Trace:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.firings: list[Firing] = []
        self._open: list[Firing] = []
        self._probing = False
        # Holding each piece keeps its id from being used again.
        self._numbers: dict[int, tuple[int, Value]] = {}

    def take(self) -> list[Firing]:
        firings, self.firings = self.firings, []
        return firings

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

    def rule(self, name: str, role: str, seat: int | None, about: list[tuple[str, Type, Value]]) -> "Trace":
        facts = [Fact(label, type_, snapshot(value)) for label, type_, value in about]
        pieces = tuple(number for _label, type_, value in about for number in self.numbers(type_, value))
        self._open.append(firing := Firing(name, role, seat, len(self._open), facts, pieces))
        if not self._probing:
            self.firings.append(firing)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        firing = self._open.pop()
        if isinstance(error, GameOver) and error.rule == firing.rule:
            firing.changes.append(Change("end", None))

    def fits(self) -> None:
        self._open[-1].fits = True

    def saw(self, label: str, type_: Type, value: Value) -> Value:
        if not self._probing:
            firing = self._open[-1]
            if not any(fact.label == label and identical(fact.value, value) for fact in firing.saw[-20:]):
                firing.saw.append(Fact(label, type_, snapshot(value)))
                firing.saw_pieces += self.numbers(type_, value)
        return value

    def consulted(self, ruling: str, reading: str) -> str:
        if self._open and not self._probing:
            self._open[-1].rulings[ruling] = reading
        return reading

    def outranks(self, later: list[tuple[str, Callable[[], bool]]]) -> None:
        """Notes the later rules that would have fitted too. Their failures don't count."""
        if self._probing:
            return
        firing, self._probing = self._open[-1], True
        for name, would_fit in later:
            try:
                if would_fit():
                    firing.outranked.append(name)
            except (Unseen, RuleBug, TypeError, LookupError, ArithmeticError):
                pass
        self._probing = False

    def broke(self, message: Message) -> None:
        self._open[-1].broke = message

    def gave(self, type_: Type, value: Value) -> Value:
        self._open[-1].gave = Fact("", type_, snapshot(value))
        return value

    def changed(self, seat: int | None, name: str, key: Value, before: Value, after: Value) -> None:
        type_ = (self.ruleset.game_fields if seat is None else self.ruleset.player_fields)[name].type
        type_ = type_ if key is None else type_.inner
        if identical(before, after):
            return None
        if type_.is_list and type(before) is list and type(after) is list:
            lost, gained = _difference(before, after)
            if lost or gained:
                pieces = self.numbers(type_, lost + gained)
                return self._add(
                    Change("list", seat, name, type_, key, snapshot(lost), snapshot(gained), pieces)
                )
        pieces = self.numbers(type_, before) + self.numbers(type_, after)
        return self._add(Change("set", seat, name, type_, key, snapshot(before), snapshot(after), pieces))

    def altered(self, type_: Type, piece: Value, before: Value) -> None:
        if identical(before, piece):
            return
        firing, pieces = self._open[-1] if self._open else None, self.numbers(type_, piece)
        seat = firing.seat if firing else None
        if (
            firing
            and firing.changes
            and firing.changes[-1][0] == "piece"
            and firing.changes[-1].pieces == pieces
        ):
            before = firing.changes.pop().before
        self._add(Change("piece", seat, type_.name, type_, None, before, snapshot(piece), pieces))

    def asked(self, seat: int, choices: tuple[tuple[str, tuple[Value, ...]], ...]) -> None:
        for name, about in choices:
            pairs = list(zip(self.ruleset.moves[name].about, about, strict=True))
            pieces = tuple(number for type_, value in pairs for number in self.numbers(type_, value))
            facts = [Fact("", type_, snapshot(value)) for type_, value in pairs]
            self._add(Change("ask", seat, name, after=facts, pieces=pieces))

    def dropped_out(self, seat: int) -> None:
        self._add(Change("drop out", seat))

    def _add(self, change: Change) -> None:
        # Every effect runs inside some rule: an action's own lines belong to the rule that set it off.
        self._open[-1].changes.append(change)


def _difference(before: list[Value], after: list[Value]) -> tuple[list[Value], list[Value]]:
    """What a list lost and gained. An item that stayed is the very same object, or else an equal one."""
    for key in (id, repr):
        before, after = _less(before, after, key), _less(after, before, key)
    return before, after


def _less(items: list[Value], others: list[Value], key: Callable[[Value], object]) -> list[Value]:
    spare, left = Counter(map(key, others)), []
    for item in items:
        spare[key(item)] -= 1
        if spare[key(item)] < 0:
            left.append(item)
    return left
