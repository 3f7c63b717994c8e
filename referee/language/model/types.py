"""The types of the rules language."""

from typing import NamedTuple


class Type(NamedTuple):
    """A type. Its `name` is built in, or a kind or piece. A list has an `item`; a map has a `key` too."""

    name: str
    item: "Type | None" = None
    key: "Type | None" = None
    optional: bool = False
    bounds: tuple[int, int] | None = None

    @property
    def is_list(self) -> bool:
        return self.name == "list"

    @property
    def is_map(self) -> bool:
        return self.name == "map"

    @property
    def inner(self) -> "Type":
        """The type of a list's or a map's values."""
        assert self.item is not None
        return self.item

    @property
    def core(self) -> "Type":
        """The innermost type, with all lists and maps unwrapped."""
        return self.item.core if self.item else self

    def or_none(self, optional: bool = True) -> "Type":
        return self._replace(optional=optional)

    def __str__(self) -> str:
        if self.is_list:
            return f"list of {self.item}"
        if self.is_map:
            return f"{self.key} to {self.item}"
        name = f"{self.bounds[0]} to {self.bounds[1]}" if self.bounds else self.name
        return f"{name} or none" if self.optional and self != NONE else name


NUMBER = Type("Number")
FLAG = Type("yes or no")
TEXT = Type("Text")
PLAYER = Type("Player")
CELL = Type("Cell")
DIRECTION = Type("Direction")
NONE = Type("none", optional=True)
# Fits every type: `unknown`, the items of `[]`, and an expression whose mistake is already reported.
ANY = Type("anything")


def list_of(item: Type) -> Type:
    return Type("list", item.or_none(False))


# The built-in names for teams and scores. Each maps to its type, and whether it is per player.
# The order matters: each may depend only on those before it.
RANKINGS = {
    "team": (list_of(PLAYER), True),
    "partner": (PLAYER.or_none(), True),
    "score": (NUMBER, True),
    "leaders": (list_of(PLAYER), False),
    "leader": (PLAYER.or_none(), False),
}

# The parameter types and result type of each built-in function, except those that take a list.
SIGNATURES = {
    "remainder": ([NUMBER, NUMBER], NUMBER),
    "next": ([PLAYER], PLAYER),
    "previous": ([PLAYER], PLAYER),
    "neighbour": ([DIRECTION], PLAYER),
    "distance": ([CELL, CELL], NUMBER),
    "opposite": ([DIRECTION], DIRECTION),
    "ray": ([CELL, DIRECTION], list_of(CELL)),
}


def unbounded(type_: Type) -> Type:
    return type_._replace(bounds=None, item=type_.item and unbounded(type_.item))


def fits(given: Type, wanted: Type) -> bool:
    """Whether `given` can be used as `wanted`. Bounds, and `or none`, are left to run-time checks."""
    if ANY.name in (given.name, wanted.name):
        return True
    if given == NONE:
        return wanted.optional
    if given.name != wanted.name or given.key != wanted.key:
        return False
    return given.item is None or fits(given.inner, wanted.inner)


def common(one: Type, other: Type) -> Type | None:
    """The type that can hold values of both types, or None if there is no such type."""
    if NONE in (one, other):
        known = other if one == NONE else one
        return None if known.item else known.or_none()
    if not fits(one, other):
        return None
    known = other if one == ANY or (one.core.name == ANY.name and other != ANY) else one
    bounds = one.bounds if one.bounds == other.bounds else None
    return known._replace(optional=one.optional or other.optional, bounds=bounds)
