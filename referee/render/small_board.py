"""A board as lines of text with three columns to a cell, so that several fit side by side."""

from collections import defaultdict
from collections.abc import Iterable

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from referee.explain.words.table import MarkData
from referee.language.model.grid import Grid
from referee.render.board import XY, padded, signs, spot_of, style, with_wear
from referee.render.console import plain

_CELL = 3


class ShortLabels:
    """A long label is cut to its first letters, and any number at its end. The `key` spells them out."""

    def __init__(self, marks: Iterable[MarkData]) -> None:
        self._short: dict[str, str] = {}
        self.key: dict[str, None] = {}
        for mark in marks:
            self.token(mark)

    def token(self, mark: MarkData) -> str:
        label = mark["subject"] if mark["label"] is None else mark["label"]
        label = label or ("" if signs(mark) else mark["subject"])
        if cell_len(label) >= _CELL:
            words, _space, number = label.rpartition(" ")
            words, number = (words, number) if number.isdigit() else (label, "")
            label = self._cut(words, upper=not number) + number
        if mark["worn"]:
            self.key[with_wear("", mark) + " " + mark["subject"]] = None
        return with_wear(label, mark) + "".join(signs(mark))

    def _cut(self, words: str, upper: bool) -> str:
        if words not in self._short:
            text = words.capitalize() if upper else words
            starts = (text[:length] for length in range(1, len(text) + 1))
            self._short[words] = short = next((s for s in starts if s not in self._short.values()), text)
            self.key[f"{short} {words}"] = None
        return self._short[words]


class SmallBoard:
    """Things on one cell stand under one another."""

    def __init__(self, grid: Grid, marks: list[MarkData], short: ShortLabels) -> None:
        self.grid = grid
        self.cells: dict[XY, list[Text]] = defaultdict(list)
        # What is printed on the board has no label, and what stands on it hides it.
        for mark in sorted(marks, key=lambda mark: mark["label"] == ""):
            texts = self.cells[spot_of(mark, grid)]
            if not (texts and mark["label"] == "" and signs(mark)):
                texts.append(plain(short.token(mark), style(mark)))
        self.widths = dict.fromkeys(range(-1, len(grid.columns) + 1), _CELL)
        for (x, _y), texts in self.cells.items():
            self.widths[x] = max(self.widths[x], *(text.cell_len for text in texts))
        self.margin = max(len(str(row)) for row in grid.rows) + 1
        self.width = self.margin + sum(self.widths.values())

    def __rich_console__(self, terminal: Console, options: ConsoleOptions) -> RenderResult:
        columns, rows = dict(enumerate(self.grid.columns)), dict(enumerate(self.grid.rows))
        gap = " " if self.width + len(self.widths) <= options.max_width else ""
        names = (f"{columns.get(x, ''):<{width}}" for x, width in self.widths.items())
        yield Text(" " * self.margin + gap.join(names).rstrip(), "dim")
        for y in range(-1, len(rows) + 1):
            for index in range(max(int(y in rows), *(len(self.cells.get((x, y), ())) for x in self.widths))):
                line = Text.assemble((f"{'' if index else rows.get(y, ''):<{self.margin}}", "dim"))
                for x, width in self.widths.items():
                    texts = self.cells.get((x, y)) or [Text("." if x in columns and y in rows else "", "dim")]
                    line.append(padded(texts[index] if index < len(texts) else Text(), width)).append(gap)
                line.rstrip()
                yield line
