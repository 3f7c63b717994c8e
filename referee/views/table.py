"""The table, drawn for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.text import Text

from referee.i18n import _
from referee.model.grid import Grid
from referee.views.board import TextBoard, signs, style, with_wear
from referee.views.console import Hanging, plain
from referee.words.table import MarkData, PanelData, TableData


def table_renderable(table: TableData) -> RenderableType:
    grid, parts = Grid(tuple(table["columns"]), tuple(table["rows"]), ()), list[RenderableType]()
    for panel in table["panels"]:
        body, name = list(_panel(panel, grid)), panel["player"]
        if name is not None and (body or panel["out"]):
            body.insert(
                0, Hanging(plain(_("{player} (out)").format(player=name) if panel["out"] else name, "bold"))
            )
        if body:
            parts += [Text(), *body] if parts else body
    return Group(*parts)


def _panel(panel: PanelData, grid: Grid) -> Iterator[RenderableType]:
    indent = 0 if panel["player"] is None else 2
    if panel["board"]:
        yield TextBoard(grid, [mark for mark in panel["marks"] if mark["at"]])
    rows: dict[str, list[MarkData]] = {}
    for mark in panel["marks"]:
        if not mark["at"]:
            rows.setdefault(mark["row"] or "", []).append(mark)
    for name, marks in rows.items():
        things = Text(" ").join(map(_thing, marks))
        yield Hanging(Text.assemble(plain(name + _(": ") if name else ""), things), indent)
    for name, value in panel["facts"]:
        yield Hanging(f"{name}{_(': ')}{value}", indent)


def _thing(mark: MarkData) -> Text:
    label = with_wear(mark["label"] or mark["subject"], mark)
    return plain(f"[{' '.join([label, *signs(mark)])}]", style(mark))
