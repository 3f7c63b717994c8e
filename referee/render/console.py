"""Lays out lines for a terminal: colour, wrapping and columns, where a Chinese character is two wide.

Lines are plain strings with escape codes in them. rich could do this too, but takes a tenth of `show`'s
time to import.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from referee.text import indent_of, one_line

PIPE_WIDTH = 80
_NARROWEST = 20
_ESCAPE_CODE = re.compile("\x1b\\[[0-9;]*m")
# Black and white keep the terminal's own colour, since either may be its background.
_STYLES = {
    "bold": "1",
    "black": "1",
    "grey": "2",
    "red": "31",
    "green": "32",
    "yellow": "33",
    "purple": "35",
    "blue": "94",
    "brown": "38;5;94",
    "pink": "38;5;205",
    "orange": "38;5;208",
}


def line_width() -> int:
    """The width to fill: COLUMNS if it is set, or else the terminal's, or 80 in a pipe."""
    is_told = sys.stdout.isatty() or os.environ.get("COLUMNS", "").isdecimal()
    return max(shutil.get_terminal_size().columns, _NARROWEST) if is_told else PIPE_WIDTH


def paint(text: str, style: str) -> str:
    """Users' text on one line, in a colour or bold. Each word has its own codes, so that it can wrap."""
    code, text = _STYLES.get(style), one_line(text)
    return re.sub(r"\S+", f"\x1b[{code}m\\g<0>\x1b[0m", text) if code else text


def _unpainted(text: str) -> str:
    return _ESCAPE_CODE.sub("", text)


def width_of(text: str) -> int:
    return cell_len(_unpainted(text))


def wrap(text: str, width: int) -> list[str]:
    """Breaks a line between words, and inside a word that is too long, which then loses its paint."""
    if width_of(text) <= width:
        return [text.rstrip()]
    lines = [""]
    for word in re.findall(r"\s*\S+\s*", text):
        size = width_of(word.rstrip())
        if width_of(lines[-1]) + size <= width:
            lines[-1] += word
        else:
            lines += [word] if size <= width else chop_cells(_unpainted(word), width)
    return [line.rstrip() for line in lines if line.strip()]


def hanging(text: str, width: int, indent: int = 0, hang: int = 2) -> list[str]:
    """Wraps a line with a hanging indent. It may be painted, so users' text in it must be printable."""
    room = width if indent + width_of(text) <= width else max(width - indent - hang, _NARROWEST // 2)
    return [" " * (indent + hang if index else indent) + line for index, line in enumerate(wrap(text, room))]


def paragraph(text: str, width: int, indent: int = 0, style: str = "", hang: int = 2) -> list[str]:
    """Wraps users' text with a hanging indent, without the characters that could affect the terminal."""
    return [paint(line, style) for line in hanging(one_line(text), width, indent, hang)]


def beside(columns: Iterable[Sequence[str]], widths: Sequence[int], gap: str) -> list[str]:
    """Joins columns of lines side by side, each padded to its width."""
    return [
        gap.join(text + " " * (width - width_of(text)) for text, width in zip(row, widths, strict=False))
        for row in zip_longest(*columns, fillvalue="")
    ]


def narrowed(widths: Iterable[int], room: int) -> list[int]:
    """Narrows the widest columns until all fit in `room`, but leaves each room for a Chinese character."""
    found = list(widths)
    while sum(found) > room and max(found) > 2:
        found[found.index(max(found))] -= 1
    return found


def print_lines(lines: Iterable[str]) -> None:
    """Prints painted lines. A pipe gets plain text, and so does a terminal if NO_COLOR is set."""
    # Imported late, as the app's export has this module but no click.
    import click

    is_plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") in ("dumb", "unknown")
    if text := "".join(f"{line.rstrip()}\n" for line in lines):
        click.echo(text, nl=False, color=False if is_plain else None)


def print_wrapped(lines: Iterable[str]) -> None:
    """Prints lines of users' text, each of which keeps its indent where it wraps."""
    width = line_width()
    print_lines(part for line in lines for part in paragraph(line.lstrip(), width, indent_of(line), hang=4))
