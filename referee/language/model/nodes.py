"""The base class of the nodes in a ruleset's tree, and their positions in the source file.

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
    """The text of a line and its continuation lines. `starts` has the place at which each begins."""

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
        """The place of the span, cut off at the end of its first line."""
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
    """A token that knows its position: a name, a number, or a string without its quotes."""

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
    # RANKING and EDGE are built in too, but a ruleset's own declaration of the same name shadows them.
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
    """What a name refers to. `node` is the id of the declaring node, or None if no node declares it."""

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
            # Without a docstring, dataclass() generates one, which would be half of its running time.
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
        """The values of the node's parsed fields, in order, with lists flattened."""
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
        """The direct children on the same line. Lines indented under this one are not included."""
        return [part for part in self.parts() if isinstance(part, Node)]

    def walk(self) -> list["Node"]:
        """This node and all its descendants on the same line, each before its children."""
        found, waiting = [], [self]
        while waiting:
            found.append(node := waiting.pop())
            waiting += reversed(node.children())
        return found

    def find(self, form: type[N]) -> list[N]:
        return [node for node in self.walk() if isinstance(node, form)]

    def signature(self, without: Collection["Node"] = ()) -> list[str]:
        """The node's classes and words as a flat list, for comparing nodes regardless of layout."""
        found = [type(self).__name__]
        for part in self.parts():
            if not isinstance(part, Node):
                found.append(part if isinstance(part, Word) else str(part))
            else:
                found += ["None"] if part in without else part.signature(without)
        return [*found, ")"]

    def with_names(self, word_for: Callable[[str], str]) -> str:
        """The node's `text`, with each unquoted word replaced by `word_for(word)`."""
        line_text, at, text = self.span.line_text, self.span.start, ""
        words = [word for node in self.walk() for word in node.words()]
        for word in sorted(words, key=lambda word: word.span.start):
            if not word.quoted and word.span.line_text is line_text:
                text += line_text.text[at : word.span.start] + word_for(word)
                at = word.span.stop
        return " ".join((text + line_text.text[at : self.span.stop]).split())
