"""Reads a CSV, TSV or xlsx file as rows of text."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from functools import partial
from io import BytesIO, StringIO
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple
from zipfile import ZipFile

from referee import limits
from referee.errors import Place, Unreadable
from referee.files import decode
from referee.i18n import _
from referee.logs.sheets.rows import (
    HEADER,
    OTHER_SUFFIXES,
    PLAYER,
    TEXT_SUFFIXES,
    WORKBOOK_SUFFIX,
    Rows,
    find_header,
    is_round_heading,
)
from referee.logs.spelling import ENTRY_KEYS, SHEET_KEYS, TOP_KEYS, spelling_pattern
from referee.text import fold, one_line, strip_invisible

_LATER_COLUMN = rf"""(?im)([,;\t]) ?"?(?:{spelling_pattern(ENTRY_KEYS, "round")})"? ?(?:\1|$)"""
_YAML_KEY = rf"""(?im)^[^,;\t\n]*(?:{spelling_pattern(TOP_KEYS, "players")})["']?[ \t]*[:：]\s*[-\[［#]"""
# The leading apostrophe that stops a spreadsheet from treating a text as a formula.
_GUARDED = tuple(f"'{sign}" for sign in "-=+@－＝＋＠")
# Excel's way to give the delimiter, on a first line of its own.
_SEP = re.compile(r'(?i)"?sep=(.)"?[,;\t]*(?=\n)')
# Number formats that are dates in East Asian Excel (ISO 29500, 18.8.30), which openpyxl doesn't know.
_EAST_ASIAN_DATES = frozenset((*range(27, 37), *range(50, 59)))
_ROWS_SAMPLED = 1_000


def read_rows(data: bytes, file: str) -> Rows | None:
    """A file's rows, or None if it isn't a sheet. Its name tells, or if piped or pasted, its header row."""
    if (name := file.lower()).endswith(WORKBOOK_SUFFIX):
        return _workbook_rows(data, file)
    if name.endswith(OTHER_SUFFIXES):
        raise Unreadable(_("this kind of spreadsheet isn't read; save it as xlsx or CSV"), Place(file, 1))
    visible = strip_invisible(text := decode(data, file))
    if re.search(HEADER, visible) or (name.endswith(TEXT_SUFFIXES) and not re.search(_YAML_KEY, text)):
        return _text_rows(visible, file)
    return None


def _text_rows(text: str, file: str) -> Rows:
    """Reads CSV or TSV. Moves hold semicolons and commas too, so only the header row tells the delimiter."""
    if given := _SEP.match(text):
        text = text[given.end() :]
    found = re.search(HEADER, text) or given or re.search(_LATER_COLUMN, text)
    delimiter = found[1] if found else ","
    # Add a sentinel row, which an unclosed quote would swallow.
    reader = csv.reader(StringIO(f"{text}\n."), delimiter=delimiter, skipinitialspace=True)
    try:
        *rows, last = _collect(enumerate(reader), file)
    except csv.Error:
        message = _(
            "a cell here is longer than the limit of {limit:,} characters, or has a quote that never closes"
        )
        raise Unreadable(message.format(limit=csv.field_size_limit()), Place(file, reader.line_num)) from None
    if last != ["."]:
        message = _("a quote opens in this row and never closes; close it")
        raise Unreadable(message, Place(file, len(rows) + 1))
    return rows


def _workbook_rows(data: bytes, file: str) -> Rows:
    try:
        _check_size(data, file)
        with warnings.catch_warnings():
            # openpyxl warns about each feature that it couldn't save again, but we only read.
            warnings.simplefilter("ignore")
            return _game_tab(data, file)
    except Unreadable:
        raise
    except Exception:
        # A damaged workbook can raise nearly anything, from the zip, the XML or openpyxl itself.
        message = _(
            "this isn't a workbook that can be read; open it, and save it as xlsx with no password, or as CSV"
        )
        raise Unreadable(message, Place(file, 1)) from None


def _check_size(data: bytes, file: str) -> None:
    """Limits a workbook's unpacked size. The declared sizes will do, as zipfile never reads beyond them."""
    with ZipFile(BytesIO(data)) as archive:
        sizes = [part.file_size for part in archive.infolist()]
    if sum(sizes) > limits.WORKBOOK_BYTES or len(sizes) > limits.WORKBOOK_PARTS:
        message = _(
            "unpacked, this workbook is past the limit of {size:,} bytes or {parts:,} parts; save it as CSV"
        ).format(size=limits.WORKBOOK_BYTES, parts=limits.WORKBOOK_PARTS)
        raise Unreadable(message, Place(file, 1))


def _game_tab(data: bytes, file: str) -> Rows:
    """The rows of the tab that looks most like a game. Of the others, only the top is read."""
    from openpyxl import load_workbook

    load = partial(load_workbook, read_only=True, keep_links=False)
    values, formulas = load(BytesIO(data), data_only=True), load(BytesIO(data))
    visible = (tab for tab in values.worksheets if tab.sheet_state == "visible")
    tabs = {tab.title: _Signs.of(_top_of(tab, file)) for tab in visible}
    first = max(tabs.values(), key=lambda signs: signs[:-1], default=_Signs())
    best = [title for title, signs in tabs.items() if signs[:-1] == first[:-1] or signs.rivals(first)]
    if len(best) > 1 and (tabs[best[0]].has_a_game or tabs[best[0]].is_filled_in):
        message = _("this workbook has a game on several tabs ({tabs}); keep one game in each file")
        raise Unreadable(message.format(tabs=_(", ").join(best)), Place(file, 1))
    if not best:
        return []
    xml = _stored_xml(values[best[0]])
    _check_filled(xml.count(b"</v>") - xml.count(b"<v></v>") + xml.count(b"</is>"), 0, file)
    return _collect(_tab_rows(values[best[0]], formulas[best[0]], file), file)


class _Signs(NamedTuple):
    """The signs that a tab holds a game, the strongest first. A tab of scores has only numbers and names."""

    has_header: bool = False
    # It has words for moves, or it names a game and its result.
    has_a_game: bool = False
    names_a_game: bool = False
    is_filled_in: bool = False
    words: frozenset[str] = frozenset()

    def rivals(self, best: "_Signs") -> bool:
        """Whether this tab has a second game. If it names none, its moves must be like the best tab's."""
        return self.has_a_game and (self.names_a_game or 2 * len(self.words & best.words) > len(self.words))

    @classmethod
    def of(cls, rows: Rows) -> "_Signs":
        if (header := find_header(rows)) is None:
            return cls()
        headings, body = rows[header], rows[header + 1 :]
        labels = [at for at, word in enumerate(headings) if is_round_heading(word) or fold(word) in PLAYER]
        cells = {cell for row in body for at, cell in enumerate(row) if cell and at not in labels}
        names = {*headings, *(cell for row in body for at, cell in enumerate(row) if at in labels)}
        keys = {fold(re.split("[=:：]", next(filter(None, row), ""))[0]) for row in rows[:header]}
        names_a_game = "game" in map(TOP_KEYS.get, keys)
        has_result = not {"result", "winners", "scores"}.isdisjoint(map(SHEET_KEYS.get, keys))
        words = frozenset(re.findall(r"[^\W\d]\w*", fold(" ".join(cells - names))))
        return cls(True, bool(words) or (names_a_game and has_result), names_a_game, bool(cells), words)


def _stored_xml(tab: Any) -> bytes:
    """A tab's XML. Counting its tags finds one that is past a limit long before openpyxl would."""
    with tab._get_source() as source:
        return bytes(source.read())


def _stored_rows(tab: Any, file: str) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """The rows that a tab stores, each with its index. openpyxl fills the gaps with blank rows and cells."""
    # The size that a worksheet claims may be wrong.
    tab.reset_dimensions()
    rows, passed = tab.iter_rows(), 0
    for index, row in filter(itemgetter(1), enumerate(islice(rows, limits.SHEET_ROWS))):
        _check_spread(passed := passed + len(row), index, file)
        yield index, row
    if next(rows, None) is not None:
        _check_spread(passed, limits.SHEET_ROWS + 1, file)


def _check_spread(cells: int, rows: int, file: str) -> None:
    if cells > limits.WORKBOOK_SPREAD or rows > limits.SHEET_ROWS:
        message = _("this tab is spread over more than the limit of {limit:,} cells; save it as CSV")
        raise Unreadable(message.format(limit=limits.WORKBOOK_SPREAD), Place(file, 1))


def _top_of(tab: Any, file: str) -> Rows:
    xml = _stored_xml(tab)
    _check_spread(xml.count(b"<c ") + xml.count(b"<c/"), xml.count(b"<row ") + xml.count(b"<row/"), file)
    rows = islice(_stored_rows(tab, file), _ROWS_SAMPLED)
    return [_clean([*map(_as_text, row[: limits.SHEET_COLUMNS])]) for _index, row in rows]


def _tab_rows(values: Any, formulas: Any, file: str) -> Iterator[tuple[int, list[str]]]:
    """The rows of one tab, from its values and its formulas. A formula with no value is refused."""
    # Only a row with a formula needs its values too, so a tab with none is parsed once.
    worked_out = _stored_rows(values, file)
    for index, typed in _stored_rows(formulas, file):
        has_formula = any(cell.data_type == "f" for cell in typed)
        row = next(row for at, row in worked_out if at == index) if has_formula else typed
        for cell, source in zip(row, typed, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                message = _(
                    "the formula in cell {cell} has never been worked out; open the workbook, and save it"
                )
                raise Unreadable(message.format(cell=source.coordinate), Place(file, source.row))
        yield index, [*map(_as_text, row)]


def _as_text(cell: Any) -> str:
    if (value := cell.value) is None:
        return ""
    if type(value) in (int, float) and cell.style_array.numFmtId in _EAST_ASIAN_DATES:
        from openpyxl.utils.datetime import from_excel

        value = from_excel(value, cell.parent.parent.epoch)
    if isinstance(value, datetime) and value.time() == time():
        # A spreadsheet stores a month as its first day.
        is_month = "y" in (shown := cell.number_format.lower()) and "d" not in shown
        return value.strftime("%Y-%m") if is_month else value.date().isoformat()
    if isinstance(value, str) and "_x" in value:
        from openpyxl.utils.escape import unescape

        return unescape(value)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _clean(row: list[str]) -> list[str]:
    """A row's cells, each on one line and without outer spaces. Blank cells at its end are dropped."""
    cells = [cell and _clean_cell(cell) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _clean_cell(cell: str) -> str:
    if not (cell.isascii() and cell.isprintable()):
        cell = one_line(strip_invisible(cell).replace("\r", ""))
    cell = cell.strip()
    return cell[1:] if cell.startswith(_GUARDED) else cell


def _collect(rows: Iterable[tuple[int, list[str]]], file: str) -> Rows:
    """Collects and cleans rows, down to the last that is filled in. Only what is filled in is limited."""
    found, cells, letters = Rows(), 0, 0
    for index, row in rows:
        if not (any(row) and (row := _clean(row))):
            continue
        # Count characters too: a workbook stores a repeated text once, so a small file can expand hugely.
        cells, letters = cells + len(row) - row.count(""), letters + sum(map(len, row))
        _check_filled(cells, letters, file)
        if len(row) > limits.SHEET_COLUMNS or index >= limits.SHEET_ROWS:
            message = _("this row is past the limit of {columns} columns or {rows:,} rows")
            message = message.format(columns=limits.SHEET_COLUMNS, rows=limits.SHEET_ROWS)
            raise Unreadable(message, Place(file, index + 1))
        found += [*[[]] * (index - len(found)), row]
    return found


def _check_filled(cells: int, letters: int, file: str) -> None:
    if cells > limits.SHEET_CELLS or letters > limits.FILE_BYTES:
        message = _("this sheet is past the limit of {cells:,} filled cells or {size:,} characters")
        raise Unreadable(message.format(cells=limits.SHEET_CELLS, size=limits.FILE_BYTES), Place(file, 1))
