"""What every node of a ruleset's tree has, and where in a file it stands.

expressions.py and lines.py have a class for each form. The parser fills in a node's parts, and the checker
the fields marked `init=False`.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from typing import ClassVar, NamedTuple, TypeVar, dataclass_transform

from referee.errors import Place


class LineText(NamedTuple):
    """A line with the lines that continue it. `starts` has the place at which each begins."""

    text: str
    starts: tuple[Place, ...]

    def place(self, start: int, stop: int) -> Place:
        first = self.starts[self.text.count("\n", 0, start)]
        column = start - self.text.rfind("\n", 0, start) - 1
        width = len(self.text[start:stop].partition("\n")[0])
        return Place(first.file, first.line, first.column + column, width, first.source)


class Span(NamedTuple):
    """A part of a line, from `start` up to `stop`."""

    line_text: LineText
    start: int
    stop: int

    @property
    def place(self) -> Place:
        """As much of the span as is on its first line."""
        return self.line_text.place(self.start, self.stop)

    @property
    def end(self) -> Place:
        return self.line_text.place(self.stop, self.stop)

    @property
    def written(self) -> str:
        return self.line_text.text[self.start : self.stop].replace("\n", " ")

    def to(self, last: "Span") -> "Span":
        return Span(self.line_text, self.start, last.stop)


class Word(str):
    """A name, a number, or a text without its quotes."""

    span: Span
    quoted = False

    @property
    def place(self) -> Place:
        return self.span.place


def word_at(text: str, span: Span) -> Word:
    word = Word(text)
    word.span = span
    return word


N = TypeVar("N", bound="Node")


class Meaning(Enum):
    """What a name stands for."""

    LOCAL = auto()
    BUILT_IN = auto()
    # These two are built in as well, but give way to whatever a ruleset calls by the same name.
    RANKING = auto()
    EDGE = auto()
    LANDMARK = auto()
    MEMBER = auto()
    KIND = auto()
    COLUMN = auto()
    PIECE = auto()
    PART = auto()
    TABLE = auto()
    GAME_STATE = auto()
    PLAYER_STATE = auto()
    PLACE = auto()
    DEFINE = auto()
    OPTION = auto()
    ACTION = auto()
    MOVE = auto()


class Binding(NamedTuple):
    """What a name stands for. `node` is the id of what declares it, unless the language itself does."""

    meaning: Meaning
    node: int | None = None


UNBOUND = Binding(Meaning.BUILT_IN)


@dataclass_transform(eq_default=False, field_specifiers=(field,))
class _Record:
    """Makes each subclass a dataclass that is equal only to itself. `form` is its name in the grammar."""

    form: ClassVar[str]
    __match_args__: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls) -> None:
        cls.form = re.sub("(?<=.)(?=[A-Z])", "_", cls.__name__).lower()
        if cls.__annotations__:
            # Making up a docstring would be half of the time that this takes.
            cls.__doc__ = cls.__doc__ or cls.form
            dataclass(eq=False, repr=False)(cls)


class Node(_Record):
    _: KW_ONLY
    span: Span
    id: int = field(default=-1, init=False)

    @property
    def place(self) -> Place:
        return self.span.place

    @property
    def text(self) -> str:
        """The node as it was written, with one space between words. It is only for showing to people."""
        return " ".join(self.span.written.split())

    def parts(self) -> list["Node | Word | bool | None"]:
        """What the node was parsed from, in the order of its fields."""
        names: tuple[str, ...] = type(self).__match_args__
        found = []
        for name in names:
            part = getattr(self, name)
            if type(part) is list:
                found += part
            else:
                found.append(part)
        return found

    def words(self) -> list[Word]:
        return [part for part in self.parts() if isinstance(part, Word)]

    def children(self) -> list["Node"]:
        """The nodes on this one's own line, and not those under it."""
        return [part for part in self.parts() if isinstance(part, Node)]

    def walk(self) -> list["Node"]:
        """This node and all that is in it, each before its children."""
        found, waiting = [], [self]
        while waiting:
            found.append(node := waiting.pop())
            waiting += reversed(node.children())
        return found

    def find(self, form: type[N]) -> list[N]:
        return [node for node in self.walk() if isinstance(node, form)]

    def signature(self, without: Collection["Node"] = ()) -> list[str]:
        """Its forms and words. Two nodes that say the same have one signature, however they were typed."""
        found = [type(self).__name__]
        for part in self.parts():
            if not isinstance(part, Node):
                found.append(part if isinstance(part, Word) else str(part))
            else:
                found += ["None"] if part in without else part.signature(without)
        return [*found, ")"]

    def with_names(self, word_for: Callable[[str], str]) -> str:
        """Its `text`, with another word in place of each name."""
        line_text, at, text = self.span.line_text, self.span.start, ""
        words = [word for node in self.walk() for word in node.words()]
        for word in sorted(words, key=lambda word: word.span.start):
            if not word.quoted and word.span.line_text is line_text:
                text += line_text.text[at : word.span.start] + word_for(word)
                at = word.span.stop
        return " ".join((text + line_text.text[at : self.span.stop]).split())
