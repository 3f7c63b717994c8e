"""The ruleset's picture of a table, as plain data in the reader's words."""

from collections.abc import Collection
from typing import TypedDict

from referee.engine.picture import Mark, Panel, picture
from referee.engine.state import State
from referee.i18n import _
from referee.language.model.values import Fact, Unknown
from referee.logs.notation.write import Writer


class MarkData(TypedDict):
    """A Mark of engine/picture.py, with its messages worded."""

    subject: str
    label: str | None
    row: str | None
    at: str | None
    outside: str | None
    shape: str
    colour: str | None
    facing: str | None
    worn: bool


class PanelData(TypedDict):
    """The game's part of the table has no `player`. `facts` pairs names with values that no mark shows."""

    player: str | None
    out: bool
    board: bool
    marks: list[MarkData]
    facts: list[list[str]]


class TableData(TypedDict):
    columns: list[str]
    rows: list[int]
    panels: list[PanelData]


def table_data(state: State, seats: Collection[int] | None = None) -> TableData:
    """The game's part of the table, then each player's, or only those of `seats`."""
    writer, grid = Writer(state.setting), state.setting.ruleset.grid
    return {
        "columns": list(grid.columns) if grid else [],
        "rows": list(grid.rows) if grid else [],
        "panels": [_panel(panel, state, writer) for panel in picture(state, seats)],
    }


def _panel(panel: Panel, state: State, writer: Writer) -> PanelData:
    return {
        "player": None if panel.seat is None else state.setting.names[panel.seat],
        "out": panel.seat is not None and panel.seat not in state.seats,
        # A ruleset with no picture has its state listed, and an empty board beside that would mislead.
        "board": any(mark.at for mark in panel.marks) or (panel.board and bool(writer.ruleset.picture)),
        "marks": [_mark(mark, writer) for mark in panel.marks],
        "facts": [[writer.name(fact.label), _value(fact, writer)] for fact in panel.facts],
    }


def _mark(mark: Mark, writer: Writer) -> MarkData:
    return {
        "subject": writer.message(mark.subject),
        "label": writer.message(mark.label) if mark.label else None,
        "row": writer.message(mark.row) if mark.row else None,
        "at": mark.at,
        "outside": mark.outside,
        "shape": mark.shape,
        "colour": mark.colour,
        "facing": mark.facing,
        "worn": mark.worn,
    }


def _value(fact: Fact, writer: Writer) -> str:
    return _("unknown") if type(fact.value) is Unknown else writer.fact(fact) or _("nothing")
