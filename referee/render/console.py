"""The rich console that tables are drawn on, and lines that wrap well on it."""

import os
import sys
from collections.abc import Iterable
from typing import IO

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from referee.text import one_line

PIPE_WIDTH = 80
_NARROWEST = 20


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Raises BrokenPipeError. By default rich would exit with 1, which here means a verdict."""
        self.quiet = True
        raise BrokenPipeError


def make_console(file: IO[str] | None = None) -> Console:
    """A console that reads no markup.

    A pipe gets plain text in 80 columns, or COLUMNS. NO_COLOR turns every style off.
    """
    terminal = (file or sys.stdout).isatty()
    columns = os.environ.get("COLUMNS", "")
    width = max(int(columns), _NARROWEST) if columns.isascii() and columns.isdigit() else None
    return _Console(
        file=file,
        width=width or (None if terminal else PIPE_WIDTH),
        color_system=None if os.environ.get("NO_COLOR") or not terminal else "auto",
        markup=False,
        emoji=False,
        highlight=False,
    )


def safe_text(text: str, style: str = "") -> Text:
    """Users' text as a one-line rich Text, without control characters that could affect the terminal."""
    return Text(one_line(text), style)


class WrappedLine:
    """A line that wraps with a hanging indent."""

    def __init__(self, text: str | Text, indent: int = 0, hang: int = 2) -> None:
        self.text = safe_text(text) if isinstance(text, str) else text
        self.indent, self.hang = indent, hang

    def __rich_console__(self, terminal: Console, options: ConsoleOptions) -> RenderResult:
        width = options.max_width
        fits = self.indent + self.text.cell_len <= width
        room = max(width - self.indent - self.hang, _NARROWEST // 2)
        for index, line in enumerate([self.text.copy()] if fits else self.text.wrap(terminal, room)):
            line.rstrip()
            yield Text(" " * (self.indent + self.hang if index else self.indent)) + line


class WrappedList:
    """Items with dots between them, on indented lines that break only between items."""

    def __init__(self, items: list[str], indent: int) -> None:
        self.items, self.indent = items, indent

    def __rich_console__(self, terminal: Console, options: ConsoleOptions) -> RenderResult:
        lines, room = self.items[:1], min(options.max_width, PIPE_WIDTH)
        for item in self.items[1:]:
            if self.indent + cell_len(longer := f"{lines[-1]} · {item}") <= room:
                lines[-1] = longer
            else:
                lines.append(item)
        yield from (WrappedLine(line, self.indent) for line in lines)


def print_wrapped(lines: Iterable[str]) -> None:
    """Prints lines, each of which keeps its indent where it wraps."""
    terminal = make_console()
    for line in lines:
        text = line.lstrip(" ")
        terminal.print(WrappedLine(text, len(line) - len(text), 4))
