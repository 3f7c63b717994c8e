"""The syntax tree. A node's `kind` and `parts` are those of its line in grammar/rules.lark."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from referee.errors import Fault, Place


class Word(str):
    """A name, number or quoted text, which knows where it stands."""

    place: Place


@dataclass(eq=False)
class Node:
    """`body` is the lines indented under this one, and `text` is the node as written."""

    kind: str
    parts: list[Any]
    place: Place
    text: str
    body: list["Node"] = field(default_factory=list)

    @property
    def name(self) -> Word:
        word: Word = self.parts[0]
        return word

    def lines(self) -> Iterator["Node"]:
        """This line and all under it."""
        yield self
        for line in self.body:
            yield from line.lines()

    def written(self) -> list[str]:
        return [self.text] + [f"  {text}" for line in self.body for text in line.written()]


class Mistake(Exception):
    """A fault that stops one line from being understood. Reading goes on with the next."""

    def __init__(self, message: str, where: Node | Word | Place, other: Place | None = None) -> None:
        self.fault = Fault(message, where if isinstance(where, Place) else where.place, other)


class Reported(Exception):
    """A line rests on something whose own mistake has been reported."""


class Faults(list[Fault]):
    """Collects mistakes: `with faults:` notes one and goes on after the block."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool | None:
        if isinstance(error, Mistake) and error.fault not in self:
            self.append(error.fault)
        # With nothing reported, going on would drop a line in silence.
        return isinstance(error, Mistake | Reported) and bool(self)


def items(node: Node | None) -> list[Any]:
    """The parts of a list such as `names`, which may have been left out."""
    return node.parts if node else []
