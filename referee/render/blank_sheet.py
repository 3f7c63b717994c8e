"""A blank sheet with a column for each player and a guide to the notation: as rows, a workbook or a page."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from referee.engine.picture import sample_picture, sample_table
from referee.engine.state import Setting
from referee.i18n import _
from referee.language.loader import bundled_rulesets, display_name
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import PASS, PLACEHOLDER
from referee.language.model.types import CELL, Type
from referee.language.model.values import Fact, Message
from referee.logs.notation.write import Writer, game_title
from referee.logs.sheets.read import is_reserved_heading
from referee.logs.sheets.rows import Rows, find_header
from referee.logs.spelling import ENTRY_KEYS, TOP_KEYS, translate_word
from referee.render.chapters import notation_table, written_forms
from referee.render.console import width_of
from referee.render.document import AsTyped, Block, Glossary, Paragraph, Tabular, filled_cells
from referee.render.page import templating
from referee.render.page.drawing import Board, BoardDrawing, draw_panel
from referee.render.rulebook import Rulebook, with_facts
from referee.text import one_line
from referee.yamlfile import dump

_COLUMN_WIDTH = 44
# What Excel calls the format of a cell that holds text.
_TEXT_FORMAT = "@"


def blank_rows(header: dict[str, Any], rounds: range) -> Rows:
    """The cells of an empty sheet, for a header like a log's."""
    games, names = header["game"] if isinstance(header["game"], list) else [header["game"]], header["players"]
    titles = [display_name(name) if name in bundled_rulesets() else name for name in games]
    top: dict[str, list[str]] = {"game": titles, "date": []}
    if any(map(is_reserved_heading, names)):
        top["players"] = names
    top |= {key: [dump(header[key], inline=True)] for key in ("options", "rulings") if header[key]}
    rows = [[translate_word(TOP_KEYS, key), *cells] for key, cells in top.items()]
    rows += [[], [translate_word(ENTRY_KEYS, "round"), *names], *([str(number)] for number in rounds)]
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]


def _guide(book: Rulebook) -> Iterator[Block]:
    """The blocks that explain how to write the moves down."""
    ruleset = book.ruleset
    yield Paragraph(_("Write each player's moves of a round in that player's column, with ';' between them."))
    moves = {}
    for move, row in zip(ruleset.moves.values(), notation_table(book).rows, strict=True):
        _name, written, example, _remarks = row
        moves[written] = [written, example, _("may be left out") if move.secret or move.name == PASS else ""]
    yield Tabular((_("written"), _("for example"), _("remarks")), list(moves.values()))
    rows = []
    for name in _written_types(ruleset):
        if piece := ruleset.pieces.get(name):
            text: str = AsTyped(_(" or ").join(written_forms(book, piece)))
        else:
            text = book.describe_board() if name == CELL.name else _(", ").join(_members(book, name))
        rows.append([book.name_as_words(name), text])
    if rows:
        yield Glossary((_("name"), _("written")), rows)


def _written_types(ruleset: Ruleset) -> list[str]:
    """The kinds and pieces that are written in moves, or in the pieces of moves."""
    names = [slot.type.core.name for move in ruleset.moves.values() for slot in move.slots]
    for name in names:
        if piece := ruleset.pieces.get(name):
            written = {part for form in piece.forms for part in PLACEHOLDER.findall(form)}
            types = (field.type.core.name for field in piece.fields if field.name in written)
            names += [one for one in types if one not in names]
    return [name for name in dict.fromkeys(names) if name in ruleset.kinds or name in ruleset.pieces]


def _members(book: Rulebook, name: str) -> Iterator[str]:
    """Yields each member of a kind as it is written, with its meaning and any symbols for it."""
    kind = book.ruleset.kinds[name]
    for member in kind.members:
        word, meaning = book.value(Type(name), member), book.text(member, "word")
        signs = [other for other in kind.also.get(member, ()) if not other[0].isalpha()]
        others = [*([meaning] if word.isalpha() and meaning != word else []), *signs]
        yield with_facts(word, " ".join(others))


def workbook(rows: Rows, book: Rulebook) -> bytes:
    """An .xlsx file with the rows on one tab, and the guide on a second."""
    from openpyxl import Workbook

    found, header = Workbook(), find_header(rows) or 0
    found.remove(found.worksheets[0])
    moves = found.create_sheet(_("Moves"))
    _fill_tab(moves, rows, header, max(width_of(row[0]) for row in rows) + 3)
    for (number,) in moves.iter_rows(min_row=header + 2, max_col=1):
        number.value, number.number_format = int(number.value), "General"
    moves.freeze_panes = f"B{header + 2}"
    _fill_tab(found.create_sheet(_("Notation")), _guide_rows(book), 2, _COLUMN_WIDTH)
    found.save(data := BytesIO())
    return data.getvalue()


def _fill_tab(tab: Any, rows: Rows, header: int, first_width: int) -> None:
    from openpyxl.styles import Alignment, Font

    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            cell = tab.cell(y + 1, x + 1, text or None)
            # Force text, or a spreadsheet would evaluate a cell that begins with + or = as a formula.
            cell.data_type, cell.number_format = "s" if text else "n", _TEXT_FORMAT
            cell.font, cell.alignment = Font(bold=y == header), Alignment("left", "top", wrap_text=x > 0)
            tab.column_dimensions[cell.column_letter].width = _COLUMN_WIDTH if x else first_width


def _guide_rows(book: Rulebook) -> Rows:
    rows: Rows = []
    for block in _guide(book):
        if isinstance(block, Paragraph):
            rows += [[block.text], []]
        elif isinstance(block, Tabular):
            heads, cells = filled_cells(block)
            rows += [] if block.explains_itself else [heads]
            rows += [*([one_line(_("; ").join(cell)) for cell in row] for row in cells), []]
    return rows


# ---- The page to print


def printed_sheet(book: Rulebook, setting: Setting, header: dict[str, Any], rounds: range) -> str:
    """An HTML page to print and keep a game on by hand."""
    grid, writer = setting.ruleset.grid, Writer(setting)
    board = Board(grid, sample_table(setting.machine).has_rim) if grid else None
    agreed = []
    for name, value in header["options"].items():
        each = (
            [f"{player} {one}" for player, one in value.items()] if isinstance(value, dict) else [str(value)]
        )
        agreed.append((writer.name(name), ", ".join(each)))
    for name in header["rulings"]:
        agreed.append((writer.text(name, "ruling"), writer.text(setting.rulings[name], "reading")))
    page = templating.environment().get_template("sheet.html")
    return page.render(
        style=templating.asset("table.css") + templating.asset("sheet.css"),
        title=game_title(setting.ruleset),
        agreed=agreed,
        names=setting.names,
        rounds=rounds,
        board=board,
        drawing=board and _starting_board(writer, board),
        guide=list(_guide(book)),
    )


def _starting_board(writer: Writer, board: Board) -> BoardDrawing | None:
    """Draws one starting board, with each spot outside it labelled with the word that names it."""
    panel = next((panel for panel in sample_picture(writer.setting) if panel.board), None)
    if panel is None:
        return None
    words = [
        mark._replace(label=Message("{word}", (Fact("word", Type(kind), word),)), icon="", emblem="")
        for kind in writer.ruleset.kinds
        for word, mark in sample_table(writer.setting.machine).places(Type(kind)).items()
        if mark.outside
    ]
    return draw_panel(panel._replace(marks=[*panel.marks, *words]), writer, board).drawing
