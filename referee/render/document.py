"""A text of headings, paragraphs and tables, to be printed in a terminal or as Markdown."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from shutil import get_terminal_size
from typing import NamedTuple

from rich.cells import cell_len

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
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    columns = min(get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else 100_000
    console = Console(file=(out := StringIO()), width=columns, color_system=None, force_terminal=False)
    before: Block | None = None
    for block in blocks:
        if before is not None and not (isinstance(before, Heading) and not isinstance(block, Heading)):
            console.print()
        match before := block:
            case Heading(level, text):
                console.print(Text(text if level > 2 else f"{text}\n{'=-'[level - 1] * cell_len(text)}"))
            case Paragraph(text):
                console.print(Text(text))
            case Listing(lines):
                console.print(Text("\n".join(f"  {line}" for line in lines)), soft_wrap=True)
            case BulletList(items):
                table = Table.grid(padding=(0, 1))
                table.add_column()
                table.add_column(overflow="fold")
                for lines in items:
                    table.add_row("-", Text("\n".join(lines)))
                console.print(table)
            case Tabular() as grid:
                heads, rows = filled_cells(grid)
                table = Table(box=None, show_header=not grid.explains_itself, pad_edge=False)
                for head in heads:
                    table.add_column(Text(head), overflow="fold")
                for row in rows:
                    table.add_row(*(Text("\n".join(cell)) for cell in row))
                console.print(Padding(table, (0, 0, 0, 2), expand=False))
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())
