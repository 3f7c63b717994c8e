"""A text of headings, paragraphs and tables, to be printed in a terminal or as Markdown."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from shutil import get_terminal_size
from typing import NamedTuple

from referee.render.console import beside, narrowed, width_of, wrap
from referee.text import printable

_WIDEST = 110
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~]|^#|^[-+](?= )|(?<=^\d)[.)]")


class AsTyped(str):
    """A name or notation that must be typed exactly as shown. Markdown formats it as code."""


class Heading(NamedTuple):
    level: int
    text: str


class Paragraph(NamedTuple):
    text: str


class Listing(NamedTuple):
    """Lines of source code, which are never wrapped."""

    lines: Sequence[str]


class BulletList(NamedTuple):
    """A list, each of whose items has one or more lines."""

    items: Sequence[Sequence[str]]


# A cell is one text, or a list of lines.
Row = Sequence[str | Sequence[str]]


class Tabular(NamedTuple):
    """A table with a head for each column."""

    heads: Sequence[str]
    rows: Sequence[Row]

    @property
    def explains_itself(self) -> bool:
        return isinstance(self, Glossary)


class Glossary(Tabular):
    """A table of terms and their meanings, which needs no heads over it in a terminal."""


Block = Heading | Paragraph | Listing | BulletList | Tabular


def format_markdown(blocks: Iterable[Block]) -> str:
    """Formats blocks as Markdown, with all of their text escaped."""
    return "\n\n".join("\n".join(_markdown(block)) for block in blocks)


def _markdown(block: Block) -> Iterator[str]:
    match block:
        case Heading(level, text):
            yield f"{'#' * level} {_escape(text)}"
        case Paragraph(text):
            yield _escape(text)
        case Listing(lines):
            fence = "``" + _backticks("\n".join(lines))
            yield from (f"{fence}text", *lines, fence)
        case BulletList(items):
            yield from (f"- {'<br>'.join(map(_escape, lines))}" for lines in items)
        case Tabular():
            heads, rows = filled_cells(block)
            yield f"| {' | '.join(map(_escape, heads))} |"
            yield f"|{' --- |' * len(heads)}"
            for row in rows:
                yield f"| {' | '.join('<br>'.join(map(_escape, cell)) for cell in row)} |"


def _backticks(text: str) -> str:
    """A run of backticks one longer than the longest run in the text."""
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))


def _escape(text: str) -> str:
    if isinstance(text, AsTyped) and text:
        ticks, space = _backticks(text), " " if "`" in text else ""
        return f"{ticks}{space}{text}{space}{ticks}".replace("|", "\\|")
    return _MARKUP.sub(lambda found: "\\" + found[0], text)


def filled_cells(grid: Tabular) -> tuple[list[str], list[list[list[str]]]]:
    """The heads, and the lines of each cell, without the columns that are empty throughout."""
    kept = [index for index in range(len(grid.heads)) if any(row[index] for row in grid.rows)]
    cells = [[row[index] for index in kept] for row in grid.rows]
    rows = [[[cell] if isinstance(cell, str) else list(cell) for cell in row] for row in cells]
    return [grid.heads[index] for index in kept], rows


def format_text(blocks: Iterable[Block]) -> str:
    """Formats blocks as plain text: wrapped for a terminal, but not for a pipe, which may be searched."""
    width = min(get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else sys.maxsize
    lines, is_after_heading = list[str](), False
    for block in blocks:
        if lines and (isinstance(block, Heading) or not is_after_heading):
            lines.append("")
        lines += _text(block, width)
        is_after_heading = isinstance(block, Heading)
    return "\n".join(map(str.rstrip, lines))


def _text(block: Block, width: int) -> list[str]:
    match block:
        case Heading(level, text):
            underline = [] if level > 2 else ["=-"[level - 1] * width_of(text)]
            return _wrap([text, *underline], width)
        case Paragraph(text):
            return _wrap([text], width)
        case Listing(lines):
            return [f"  {line}" for line in lines]
        case BulletList(items):
            return [line for item in items for line in beside([["-"], _wrap(item, width - 2)], [1, 0], " ")]
    heads, rows = filled_cells(block)
    rows = rows if block.explains_itself else [[[head] for head in heads], *rows]
    columns = (_wrap(chain(*column), sys.maxsize) for column in zip(*rows, strict=True))
    widths = narrowed((max(map(width_of, column)) for column in columns), width - 2 * len(heads))
    return [f"  {line}" for row in rows for line in beside(map(_wrap, row, widths), widths, "  ")]


def _wrap(texts: Iterable[str], width: int) -> list[str]:
    return [part for text in texts for line in printable(text).split("\n") for part in wrap(line, width)]
