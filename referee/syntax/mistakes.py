"""The syntax tree. A node's `kind` and `parts` are those of its line in grammar/rules.lark."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import Any

from referee import limits
from referee.errors import Mistake, Place, suggest
from referee.i18n import _

_LIKELY = 30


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


class MistakeFound(Exception):
    """A mistake that stops one line from being understood. Reading goes on with the next."""

    def __init__(self, message: str, where: Node | Word | Place | None, other: Place | None = None) -> None:
        self.mistake = Mistake(message, where.place if isinstance(where, Node | Word) else where, other)


class PastLimit(MistakeFound):
    """A ruleset is past a limit. Reading stops."""


class Reported(Exception):
    """A line rests on something whose own mistake has been reported."""


class Mistakes(list[Mistake]):
    """Collects mistakes: `with mistakes:` notes one and goes on after the block."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool | None:
        if isinstance(error, PastLimit):
            return False
        if isinstance(error, MistakeFound) and error.fault not in self:
            if len(self) >= limits.MISTAKES:
                message = _("there are more than {limit} mistakes; mend these, and try again")
                raise PastLimit(message.format(limit=limits.MISTAKES), None)
            self.append(error.fault)
        # With nothing reported, going on would drop a line in silence.
        return isinstance(error, MistakeFound | Reported) and bool(self)


def items(node: Node | None) -> list[Any]:
    """The parts of a list such as `names`, which may have been left out."""
    return node.parts if node else []


def word_at(text: str, place: Place) -> Word:
    word = Word(text)
    word.place = place
    return word


def hint(word: str, choices: Iterable[str]) -> str:
    """`suggest`, which is slow among thousands of names, for only those with much the same letters."""
    letters = set(word)
    known = list(choices)
    if len(known) > _LIKELY:
        known = nsmallest(
            _LIKELY, known, key=lambda name: len(letters ^ set(name)) + abs(len(name) - len(word))
        )
        # Of two that differ only in case, `suggest` gives the later.
        known.reverse()
    return suggest(word, known)
