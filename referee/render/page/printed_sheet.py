"""A page to print and keep a game on by hand."""

from typing import Any

from referee.engine.picture import sample_picture, specimens
from referee.engine.state import Setting
from referee.i18n import language
from referee.language.model.types import Type
from referee.language.model.values import Fact, Message
from referee.logs.notation.write import Writer, title
from referee.render.blank_sheet import guide
from referee.render.book import Book
from referee.render.page import templating
from referee.render.page.drawing import Board, BoardDrawing, draw_panel


def printed_sheet(book: Book, setting: Setting, header: dict[str, Any], rounds: range) -> str:
    grid, writer = setting.ruleset.grid, Writer(setting)
    board = Board(grid, specimens(setting.machine).has_rim) if grid else None
    agreed = [
        *((writer.name(name), _option(value)) for name, value in header["options"].items()),
        *(
            (writer.text(name, "ruling"), writer.text(setting.rulings[name], "reading"))
            for name in header["rulings"]
        ),
    ]
    page = templating.environment().get_template("sheet.html")
    return page.render(
        language=language(),
        style=templating.asset("table.css") + templating.asset("sheet.css"),
        title=title(setting.ruleset),
        agreed=agreed,
        names=setting.names,
        rounds=rounds,
        board=board,
        drawing=board and _starting_board(writer, board),
        guide=list(guide(book)),
    )


def _option(value: object) -> str:
    return (
        ", ".join(f"{name} {one}" for name, one in value.items()) if isinstance(value, dict) else str(value)
    )


def _starting_board(writer: Writer, board: Board) -> BoardDrawing | None:
    """One board as the game begins, with each word that stands for a spot beside it written there."""
    panel = next((panel for panel in sample_picture(writer.setting) if panel.board), None)
    if panel is None:
        return None
    words = [
        mark._replace(label=Message("{word}", (Fact("word", Type(kind), word),)))
        for kind in writer.ruleset.kinds
        for word, mark in specimens(writer.setting.machine).places(Type(kind)).items()
        if mark.outside
    ]
    return draw_panel(panel._replace(marks=[*panel.marks, *words]), writer, board).drawing
