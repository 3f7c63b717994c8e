"""The table, drawn for a terminal."""

from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.table import Table
from rich.text import Text

from referee.explain.words.table import MarkData, PanelData, TableData
from referee.i18n import _
from referee.language.model.grid import Grid
from referee.render.board import TextBoard, signs, style, with_wear
from referee.render.console import Hanging, plain
from referee.render.small_board import ShortLabels, SmallBoard

# The narrowest that a player's part of the table is drawn, where several stand side by side.
_NARROWEST = 26


def table_renderable(table: TableData, across: bool = False) -> RenderableType:
    """With `across`, the players' own boards are drawn small, and side by side."""
    grid, parts = Grid(tuple(table["columns"]), tuple(table["rows"]), ()), list[RenderableType]()
    shared, *own = panels = table["panels"]
    if across and len(own) > 1 and all(panel["board"] for panel in own):
        return Group(*_panel(shared, TextBoard(grid, _on_board(shared))), _Across(own, grid))
    for panel in panels:
        if body := _headed(panel, TextBoard(grid, _on_board(panel))):
            parts += [Text(), *body] if parts else body
    return Group(*parts)


class _Across:
    def __init__(self, panels: list[PanelData], grid: Grid) -> None:
        short = ShortLabels([mark for panel in panels for mark in _on_board(panel)])
        boards = [SmallBoard(grid, _on_board(panel), short) for panel in panels]
        self.width = max(_NARROWEST, *(board.width + 1 for board in boards))
        self.parts = [Group(*_headed(*pair, indent=0)) for pair in zip(panels, boards, strict=True)]
        self.key = short.key

    def __rich_console__(self, terminal: Console, options: ConsoleOptions) -> RenderResult:
        count = max(1, options.max_width // self.width)
        width = min(options.max_width // min(count, len(self.parts)), self.width + 12)
        for start in range(0, len(self.parts), count):
            row = Table.grid(padding=(0, 1, 0, 0))
            for _part in self.parts[start : start + count]:
                row.add_column(width=width - 1)
            row.add_row(*self.parts[start : start + count])
            for segments in terminal.render_lines(row, options, pad=False):
                (line := Text.assemble(*((one.text, one.style or "") for one in segments))).rstrip()
                yield line
        yield Hanging(plain(", ".join(self.key), "dim"))


def _on_board(panel: PanelData) -> list[MarkData]:
    return [mark for mark in panel["marks"] if mark["at"]]


def _headed(panel: PanelData, board: RenderableType, indent: int = 2) -> list[RenderableType]:
    body, name = list(_panel(panel, board, 0 if panel["player"] is None else indent)), panel["player"]
    if name is not None and (body or panel["out"]):
        body.insert(
            0, Hanging(plain(_("{player} (out)").format(player=name) if panel["out"] else name, "bold"))
        )
    return body


def _panel(panel: PanelData, board: RenderableType, indent: int = 0) -> Iterator[RenderableType]:
    if panel["board"]:
        yield board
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
