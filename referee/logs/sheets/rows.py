"""Reads a CSV, TSV or xlsx file as rows of text."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from functools import lru_cache
from io import BytesIO, StringIO
from typing import Any
from zipfile import ZipFile

from referee import limits
from referee.errors import Place, Unreadable
from referee.files import decode
from referee.i18n import _
from referee.logs.spelling import ENTRY_KEYS, TOP_KEYS, spelling_pattern
from referee.text import fold, one_line, strip_invisible

Rows = list[list[str]]

TEXT_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIX = ".xlsx"
OTHER_SUFFIXES = (".xls", ".xlsb", ".xlsm", ".ods", ".numbers")
_HEADER = rf"""(?im)^[ \t,;，"]*(?:{spelling_pattern(ENTRY_KEYS, "round")})[ \u3000\xa0]*"? *([,;\t，])"""
_LATER_COLUMN = rf"""(?im)([,;\t]) ?"?(?:{spelling_pattern(ENTRY_KEYS, "round")})"? ?(?:\1|$)"""
_YAML_KEY = rf"""(?im)^[^,;\t\n]*(?:{spelling_pattern(TOP_KEYS, "players")})["']?[ \t]*[:：]\s*[-\[［#]"""
# The leading apostrophe that stops a spreadsheet from treating a text as a formula.
_GUARD = re.compile("^'(?=[-=+@－＝＋＠])")


def read_rows(data: bytes, file: str) -> Rows | None:
    """A file's rows, or None if it isn't a sheet. Its name tells, or if piped or pasted, its header row."""
    if (name := file.lower()).endswith(WORKBOOK_SUFFIX):
        return _workbook_rows(data, file)
    if name.endswith(OTHER_SUFFIXES):
        raise Unreadable(_("this kind of spreadsheet isn't read; save it as xlsx or CSV"), Place(file, 1))
    visible = strip_invisible(text := decode(data, file))
    if re.search(_HEADER, visible) or (name.endswith(TEXT_SUFFIXES) and not re.search(_YAML_KEY, text)):
        return _text_rows(visible, file)
    return None


def is_round_heading(heading: str) -> bool:
    """Whether this is the heading of the column of rounds."""
    return ENTRY_KEYS.get(fold(heading)) == "round"


def find_header(rows: Rows) -> int | None:
    """Finds the header: the first row of several cells that starts with `round`, or else contains it."""
    for cells in (slice(1), slice(1, None)):
        for index, row in enumerate(rows):
            if len(filled := list(filter(None, row))) > 1 and any(map(is_round_heading, filled[cells])):
                return index
    return None


def _text_rows(text: str, file: str) -> Rows:
    """Reads CSV or TSV. Moves hold semicolons and commas too, so only the header row tells the delimiter."""
    found = re.search(_HEADER, text) or re.search(_LATER_COLUMN, text)
    delimiter = found[1] if found else ","
    # Add a sentinel row, which an unclosed quote would swallow.
    reader = csv.reader(StringIO(f"{text}\n."), delimiter=delimiter, skipinitialspace=True)
    try:
        *rows, last = _collect(reader, file)
    except csv.Error:
        message = _(
            "a cell here is longer than the limit of {limit:,} characters, or has a quote that never closes"
        )
        raise Unreadable(message.format(limit=csv.field_size_limit()), Place(file, reader.line_num)) from None
    if last != ["."]:
        raise Unreadable(
            _("a quote opens in this row and never closes; close it"), Place(file, len(rows) + 1)
        )
    return rows


@lru_cache(maxsize=1)
def _workbook_rows(data: bytes, file: str) -> Rows:
    """Reads the one worksheet that has a header row. It is cached, as a file with errors is read again."""
    try:
        _check_size(data, file)
        with warnings.catch_warnings():
            # openpyxl warns about each feature that it couldn't save again, but we only read.
            warnings.simplefilter("ignore")
            sheets = _worksheets(data, file)
    except Unreadable:
        raise
    except Exception:
        # A damaged workbook can raise nearly anything, from the zip, the XML or openpyxl itself.
        message = _(
            "this isn't a workbook that can be read; open it, and save it as xlsx with no password, or as CSV"
        )
        raise Unreadable(message, Place(file, 1)) from None
    headed = {title: rows for title, rows in sheets.items() if find_header(rows) is not None}
    begun = {title: rows for title, rows in headed.items() if _has_moves(rows)}
    if len(begun) > 1:
        message = _("this workbook has a game on several tabs ({tabs}); keep one game in each file")
        raise Unreadable(message.format(tabs=_(", ").join(begun)), Place(file, 1))
    return next(iter((begun or headed or sheets).values()), [])


def _has_moves(rows: Rows) -> bool:
    return any(sum(map(bool, row)) > 1 for row in rows[(find_header(rows) or 0) + 1 :])


def _check_size(data: bytes, file: str) -> None:
    """Limits a workbook's unpacked size. The declared sizes will do, as zipfile never reads beyond them."""
    with ZipFile(BytesIO(data)) as archive:
        sizes = [part.file_size for part in archive.infolist()]
    if sum(sizes) > limits.FILE_BYTES or len(sizes) > limits.WORKBOOK_PARTS:
        message = _(
            "unpacked, this workbook is past the limit of {size:,} bytes or {parts:,} parts; save it as CSV"
        )
        raise Unreadable(message.format(size=limits.FILE_BYTES, parts=limits.WORKBOOK_PARTS), Place(file, 1))


def _worksheets(data: bytes, file: str) -> dict[str, Rows]:
    from openpyxl import load_workbook

    values, formulas = (
        load_workbook(BytesIO(data), read_only=True, data_only=worked_out, keep_links=False).worksheets
        for worked_out in (True, False)
    )
    titles: list[str] = []

    def every_row() -> Iterator[list[str]]:
        for pair in zip(values, formulas, strict=True):
            if pair[0].sheet_state == "visible":
                for row in _worksheet_rows(*pair, file=file):
                    titles.append(pair[0].title)
                    yield row

    sheets: dict[str, Rows] = {}
    for row, title in zip(_collect(every_row(), file), titles, strict=True):
        sheets.setdefault(title, []).append(row)
    return sheets


def _worksheet_rows(values: Any, formulas: Any, file: str) -> Iterator[list[str]]:
    """The rows of one worksheet, from its values and its formulas. A formula with no value is refused."""
    # The size that a worksheet claims may be wrong.
    values.reset_dimensions()
    formulas.reset_dimensions()
    for row, typed in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        for cell, source in zip(row, typed, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                message = _(
                    "the formula in cell {cell} has never been worked out; open the workbook, and save it"
                )
                raise Unreadable(message.format(cell=source.coordinate), Place(file, source.row))
        yield [_as_text(cell.value) for cell in row]


def _as_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _collect(rows: Iterable[list[str]], file: str) -> Rows:
    """Collects rows within the limits, and cleans their cells."""
    found, cells, letters = Rows(), 0, 0
    for row in rows:
        # Count characters too: a workbook stores a repeated text once, so a small file can expand hugely.
        cells, letters = cells + max(1, len(row)), letters + sum(map(len, row))
        if cells > limits.SHEET_CELLS or letters > limits.FILE_BYTES:
            message = _(
                "this sheet is past the limit of {cells:,} cells, blank ones included, or {size:,} characters"
            )
            raise Unreadable(message.format(cells=limits.SHEET_CELLS, size=limits.FILE_BYTES), Place(file, 1))
        texts = [
            cell and _GUARD.sub("", one_line(strip_invisible(cell).replace("\r", "")).strip()) for cell in row
        ]
        if any(texts[limits.SHEET_COLUMNS :]):
            message = _("this sheet is past the limit of {limit} columns").format(limit=limits.SHEET_COLUMNS)
            raise Unreadable(message, Place(file, len(found) + 1))
        found.append(texts[: limits.SHEET_COLUMNS])
    return found
