"""How values are represented at run time, and helpers for them.

A member of a kind is its name, a player is a seat number, a piece is a list of its fields,
a list is a list that is never changed in place, and a map is a dict.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

from referee.language.model.types import ANY, Type

Value = Any
# The types of the values that hold others, and of those that can neither be nor hold an unknown.
HOLDERS = frozenset((list, tuple, dict))
_PLAIN = frozenset((str, int, bool, type(None)))


class Unseen(Exception):
    """A rule looked at an unknown value."""

    def __init__(self, unknown: "Unknown") -> None:
        self.unknown = unknown


class Origin(NamedTuple):
    """Where an unknown came from: a move's slot or a position's key. `serial` numbers it in a replay."""

    serial: int
    seat: int | None
    name: str
    line: int | None
    round: int


class Unknown:
    """A value that nobody wrote down. It can be held and moved; looking at it raises Unseen.

    So compiled rules need no tests for it. For a move's value, `among` has the items that it could be.
    For a value that a rule computed, `made_from` has the unknowns that it depends on. It is `blurred` if
    they say more about it than is kept, so that only trying their values can tell what it may be.
    A value is `forgotten` if a gap in the log may have changed it. It could then be anything, even none.
    """

    __slots__ = ("among", "blurred", "forgotten", "made_from", "origin", "type")

    def __init__(
        self,
        type: Type = ANY,
        origin: Origin | None = None,
        made_from: tuple["Unknown", ...] = (),
        blurred: bool = False,
    ) -> None:
        self.type = type
        self.origin = origin
        self.made_from = made_from
        self.blurred = blurred
        self.forgotten = False
        self.among: list[Value] | None = None

    def _look(self, *_: object) -> NoReturn:
        raise Unseen(self)

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __bool__ = _look
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = _look
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = __index__ = _look
    __getitem__ = __setitem__ = __iter__ = __len__ = __contains__ = _look

    def __repr__(self) -> str:
        return "?"


class Fact(NamedTuple):
    """A snapshot of a value, with the ruleset's words for it as its `label`.

    In a trace, `node` is the id of the expression, or of the node that declared the name.
    """

    label: str
    type: Type
    value: Value
    node: int | None = None


class Message(NamedTuple):
    """A ruleset's text and the values for its {placeholders}, to be worded in the reader's language."""

    template: str
    facts: tuple[Fact, ...] = ()


def forgotten(cause: Unknown, type_: Type = ANY) -> Unknown:
    """Makes the value that stands for whatever a rule would have worked out from `cause`."""
    (value := Unknown(type_, cause.origin)).forgotten = True
    return value


def is_forgotten(value: Value) -> bool:
    return type(value) is Unknown and value.forgotten


def with_none(values: list[Value], type_: Type) -> list[Value]:
    """The values, followed by None if the type is optional."""
    return [*values, None] if type_.optional else values


def snapshot(value: Value) -> Value:
    """A copy that later play can't change."""
    if type(value) is list:
        return [snapshot(item) if type(item) is list else item for item in value]
    if type(value) is dict:
        return {key: snapshot(item) for key, item in value.items()}
    return value


def unknowns_in(value: Value) -> Iterator[Unknown]:
    if type(value) is Unknown:
        yield value
    elif type(value) in HOLDERS:
        for item in value.values() if type(value) is dict else value:
            yield from unknowns_in(item)


def is_known(value: Value) -> bool:
    # A plain loop, since `unknowns_in` or `all` would make checking a game with secrets up to 10% slower.
    if (kind := type(value)) not in HOLDERS:
        return kind is not Unknown
    for item in value.values() if kind is dict else value:  # noqa: SIM110
        if type(item) not in _PLAIN and not is_known(item):
            return False
    return True


def distinct(values: Iterable[Value]) -> list[Value]:
    return list({repr(value): value for value in values}.values())


def unmatched(items: list[Value], others: list[Value], key: Callable[[Value], object]) -> list[Value]:
    """The multiset difference `items` minus `others`, with items compared by `key`."""
    spare, left = Counter(map(key, others)), []
    for item in items:
        spare[key(item)] -= 1
        if spare[key(item)] < 0:
            left.append(item)
    return left


def replace_unknowns(value: Value, type_: Type, make: Callable[[Type], Value]) -> Value:
    """Replaces the value with `make(type)` if it is unknown, or likewise the items of a list or map."""
    if type(value) is Unknown:
        if type(made := make(type_)) is Unknown:
            made.among = value.among
        return made
    if type_.is_list:
        return [replace_unknowns(item, type_.inner, make) for item in value]
    if type_.is_map:
        return {key: replace_unknowns(item, type_.inner, make) for key, item in value.items()}
    return value


def mask(value: Value, type_: Type) -> Value:
    """Hides a value behind unknowns. A list keeps its length, since anybody can count a hand."""
    if type(value) is dict:
        return {key: mask(item, type_.inner) for key, item in value.items()}
    if type_.is_list and type(value) is list:
        return [Unknown(type_.inner) for _item in value]
    return Unknown(type_)


def identical(one: Value, other: Value) -> bool:
    """Whether two values are equal, counting any two unknowns as equal. It never raises Unseen."""
    if one is other or type(one) is not type(other):
        return one is other
    if type(one) in (list, tuple):
        return len(one) == len(other) and all(map(identical, one, other))
    if type(one) is dict:
        return all(identical(item, other[key]) for key, item in one.items())
    return type(one) is Unknown or bool(one == other)
