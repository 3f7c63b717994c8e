"""Where in a ruleset's files a word or a node stands."""

from typing import NamedTuple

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
