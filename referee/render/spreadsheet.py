"""Writes CSV in which users' text stays text, and is never taken for a formula."""

import codecs
import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import StringIO
from pathlib import Path

from referee.files import open_new
from referee.text import one_line

Row = Iterable[str | float | None]

# Matches where a formula could begin. Some spreadsheets split cells at semicolons in any CSV file.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[-=+@－＝＋＠])')


def text_cell(text: str) -> str:
    """Escapes a text for a cell."""
    return _FORMULA.sub(r"\1'", one_line(text))


def _line(row: Row, delimiter: str = ",") -> str:
    cells = (text_cell(cell) if isinstance(cell, str) else cell for cell in row)
    csv.writer(line := StringIO(), lineterminator="\n", delimiter=delimiter).writerow(cells)
    return line.getvalue()


def csv_file(rows: Iterable[Row], delimiter: str = ",") -> bytes:
    """The bytes of a CSV file. Without its byte order mark, Excel would read it in the local code page."""
    return codecs.BOM_UTF8 + "".join(_line(row, delimiter) for row in rows).encode()


@contextmanager
def csv_writer(file: str) -> Iterator[Callable[[Row], object]]:
    """Gives a function that writes one row, to a new file or, with `-`, to standard output."""
    if file == "-":
        yield lambda row: sys.stdout.write(_line(row))
        return
    with open_new(Path(file)) as out:
        out.write(csv_file([]))
        yield lambda row: out.write(_line(row).encode())


def write_csv(file: str, rows: Iterable[Row]) -> None:
    with csv_writer(file) as write:
        for row in rows:
            write(row)
