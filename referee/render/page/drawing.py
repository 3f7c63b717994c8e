"""Lays out a panel for panel.html: where each token and trail goes on the board, and how large."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

from referee.engine.machine import Machine
from referee.engine.picture import Panel, Spot
from referee.explain.story import Passage
from referee.i18n import _
from referee.language.model.grid import OFFSETS, Grid
from referee.logs.notation.write import Writer
from referee.render.page.highlights import Highlights, Trail, marks_in_news
from referee.render.view import (
    FactView,
    Item,
    Meter,
    PanelView,
    Token,
    coordinates,
    spot_name,
    view_mark,
    view_panel,
)
from referee.text import shorten

CELL_SIZE = 60
# The room for the names of rows and columns.
_MARGIN = 20
_NEUTRAL_COLOURS = ("plain", "black", "white", "grey")

Point = tuple[float, float]


class Shape(NamedTuple):
    """The SVG outline of a shape that a ruleset may ask for, centred on (0, 0) in a cell.

    A `hollow` shape has no room for text inside. `likeness` is a label to omit, as it looks like the shape.
    A shape with `points` set is drawn pointing up, and is rotated to the token's facing.
    """

    outline: str
    hollow: bool = False
    likeness: str = ""
    points: bool = False


SHAPES = {
    "circle": Shape("M-20 0a20 20 0 1 0 40 0a20 20 0 1 0-40 0z"),
    "ring": Shape(
        "M-20 0a20 20 0 1 0 40 0a20 20 0 1 0-40 0zM-13 0a13 13 0 1 1 26 0a13 13 0 1 1-26 0z", True, "o"
    ),
    "square": Shape("M-19-19h38v38h-38z"),
    "diamond": Shape("M0-24 24 0 0 24-24 0z"),
    "triangle": Shape("M0-25 24 17h-48z"),
    "hexagon": Shape("M0-22 19-11v22L0 22-19 11v-22z"),
    "star": Shape("M0-24 7.5-9 24-6.5 12 5 15 22 0 14-15 22-12 5-24-6.5-7.5-9z"),
    "cross": Shape("M0-5 15-20l5 5L5 0 20 15l-5 5L0 5-15 20l-5-5L-5 0-20-15l5-5z", True, "x"),
    "house": Shape("M0-24 23-5h-5v24h-36v-24h-5z"),
    "slash": Shape("M17-24l7 7L-17 24l-7-7z", True, "/"),
    "backslash": Shape("M-17-24l-7 7L17 24l7-7z", True, "\\"),
    "arrow": Shape("M0-20 15-2H6v21H-6V-2h-9z", True, points=True),
    "bent-arrow": Shape(
        "M0-25 13-9H4.5v5q0 9 9 9H27v8H13Q4 13 0 6q-4 7-13 7h-14V5h13.5q9 0 9-9v-5H-13z", True, points=True
    ),
    "card": Shape("M-13-22h26q4 0 4 4v36q0 4-4 4h-26q-4 0-4-4v-36q0-4 4-4z"),
}


class Glyph:
    """A token's measurements. Its label is split into a part `inside` the shape and a `caption` under it.

    `turn` is in degrees. A `flat` one is printed on the board, so that other things stand on it.
    A picture speaks for itself, so of its label only a short end is kept, such as a number, as a `tab`.
    """

    def __init__(self, token: Token, labelled: bool = True) -> None:
        shape, self.label = SHAPES[token.shape], token.label
        pictured = token.icon or token.emblem
        if not (self.label or pictured or token.colour in _NEUTRAL_COLOURS or shape.points):
            # Give it a label, or only its colour would distinguish it from other tokens.
            self.label = token.title[:2]
        text = self.label if labelled and self.label.lower() != shape.likeness else ""
        rest, _space, last = text.rpartition(" ")
        self.inside, caption = (last, rest) if not shape.hollow and cell_len(last) <= 3 else ("", text)
        self.tab = last if pictured and cell_len(last) <= 4 and any(map(str.isdigit, last)) else ""
        self.inside, self.caption = ("", "") if pictured else (self.inside, shorten(caption, 12))
        self.caption_size = max(9, min(14, 104 // max(1, cell_len(self.caption))))
        self.turn = _heading((0, 0), OFFSETS[token.facing]) if token.facing else None
        self.points, self.flat = shape.points, _is_flat(token)
        # There is room for two badges, each of which is given with its width.
        badges = [shorten(text, 10) for text in (*token.badges[:1], " ".join(token.badges[1:])) if text]
        self.badges = [(text, 7 * cell_len(text) + 8) for text in badges]


def _is_flat(token: Token) -> bool:
    return SHAPES[token.shape].points and not token.label


class Stack(NamedTuple):
    """Identical tokens on one spot. `where` is the spot's name."""

    token: Token
    x: float
    y: float
    scale: float
    copies: int
    where: str
    flat: bool


class Arrow(NamedTuple):
    """A trail as it is drawn. `line` is SVG path data, which ends at (x, y) heading `turn`."""

    line: str
    x: float
    y: float
    turn: int
    gone: bool
    title: str


class Board:
    """A board's geometry. A `rim` is a space all round the cells, for things that stand outside them."""

    def __init__(self, grid: Grid, rim: bool) -> None:
        self.grid = grid
        self.rim = CELL_SIZE if rim else 0
        self.width, self.height = CELL_SIZE * len(grid.columns), CELL_SIZE * len(grid.rows)
        self.corner = -self.rim - _MARGIN
        margins = 2 * self.rim + _MARGIN + 3
        self.view_box = f"{self.corner} {self.corner} {self.width + margins} {self.height + margins}"

    def centre(self, spot: Spot) -> Point:
        return _centre(self.grid, spot)


def _centre(grid: Grid, spot: Spot) -> Point:
    x, y = coordinates(grid, spot)
    return x * CELL_SIZE + CELL_SIZE // 2, y * CELL_SIZE + CELL_SIZE // 2


@lru_cache(maxsize=64)
def _stacks(machine: Machine, items: tuple[Item, ...], _language: str) -> tuple[Stack, ...]:
    """Places the items that have a spot. Identical ones are stacked, and different ones share it.

    It is cached, as a move leaves most boards alone.
    """
    tokens: dict[Point, dict[Token, int]] = defaultdict(dict)
    stacks, names, grid = [], {}, machine.ruleset.grid
    for token, spot, _row in items:
        if spot and grid:
            there = tokens[point := _centre(grid, spot)]
            there[token], names[point] = there.get(token, 0) + 1, spot_name(spot)
    for (x, y), there in tokens.items():
        places = iter(_share_spot(len(there) - sum(map(_is_flat, there))))
        for token, copies in there.items():
            dx, dy, scale = (0, 0, 1) if (flat := _is_flat(token)) else next(places)
            stacks.append(Stack(token, x + dx, y + dy, scale, copies, names[x, y], flat))
    return tuple(stacks)


def _arrow(trail: Trail, board: Board, writer: Writer) -> Arrow:
    points, turn = [board.centre(spot) for spot in trail.spots], 0
    if len(points) > 1:
        (before, (x, y)), turn = points[-2:], _heading(*points[-2:])
        # End the arrow short of the centre, where the token on that spot would hide it.
        part = (22 if trail.gone else 25) / (math.dist(before, (x, y)) or 1)
        points[-1] = round(x + (before[0] - x) * part, 1), round(y + (before[1] - y) * part, 1)
    title = " → ".join(map(spot_name, trail.spots))
    if trail.mark:
        message = _("{thing}: {path}, and off the table") if trail.gone else _("{thing}: {path}")
        title = message.format(thing=Glyph(view_mark(trail.mark, writer)).label, path=title)
    line = "M" + " ".join(f"{x:g} {y:g}" for x, y in points)
    return Arrow(line, *points[-1], turn, trail.gone, title)


def _share_spot(count: int) -> Sequence[tuple[float, float, float]]:
    """An offset and a scale for each of the stacks on one spot."""
    if count <= 1:
        return [(0, 0, 1)]
    if count == 2:
        return [(-12, -12, 0.7), (12, 11, 0.7)]
    side = math.ceil(math.sqrt(count))
    offsets = [round((index + 0.5) * CELL_SIZE / side - CELL_SIZE / 2, 1) for index in range(side)]
    return [(x, y, round(1.14 / side, 2)) for y in offsets for x in offsets]


def _heading(start: Point, end: Point) -> int:
    """Degrees clockwise from up."""
    return round(math.degrees(math.atan2(end[0] - start[0], start[1] - end[1])))


class BoardDrawing(NamedTuple):
    """All that is on a board, and the centres of the spots that are highlighted."""

    stacks: tuple[Stack, ...]
    arrows: list[Arrow]
    changed: list[Point]
    starred: list[Point]
    fouled: list[Point]


class RowToken(NamedTuple):
    token: Token
    is_new: bool
    in_news: bool


class PanelDrawing(NamedTuple):
    """A panel, ready for its template. An `active` one is what the step is about.

    Each of the `meters` heads the row of its name. `target` is the score's own, and is in the heading.
    """

    seat: int | None
    name: str | None
    score: str
    drawing: BoardDrawing | None
    rows: dict[str, tuple[RowToken, ...]]
    facts: list[FactView]
    meters: dict[str, Meter]
    target: Meter | None
    changed_facts: Container[str] = ()
    active: bool = False
    fouled: bool = False


def draw_panel(
    panel: Panel,
    writer: Writer,
    board: Board | None,
    trails: Sequence[Trail] = (),
    news: Sequence[Passage] = (),
    score: str = "",
) -> PanelDrawing:
    """Draws a panel by itself, with no earlier table to compare it with."""
    highlights = Highlights(trails, in_news=marks_in_news(news, panel))
    return lay_out(view_panel(panel, writer), writer, board, highlights, score)


def lay_out(
    view: PanelView,
    writer: Writer,
    board: Board | None,
    highlights: Highlights,
    score: str,
    row_names: Iterable[str] = (),
) -> PanelDrawing:
    """Places a panel's items and highlights. The rows in `row_names` come first, even if they are empty."""
    # The heading has the score, so no fact or row need have it.
    scored = writer.name("score"), score
    facts = [fact for fact in view.facts if (fact.name, fact.value) != scored]
    meters = {name: meter for name, meter in view.meters.items() if (name, str(meter.value)) != scored}
    target = None if len(meters) == len(view.meters) else view.meters[scored[0]]
    lists: dict[str, list[RowToken]] = {name: [] for name in (*row_names, *meters)}
    for index, (token, spot, row) in enumerate(view.items):
        if not spot:
            drawn = RowToken(token, index in highlights.new, index in highlights.in_news)
            lists.setdefault(row, []).append(drawn)
    rows = {name: tuple(tokens) for name, tokens in lists.items()}
    drawing = _draw_board(view, writer, board, highlights) if board and view.has_board else None
    changed = highlights.changed_facts
    return PanelDrawing(view.seat, view.name, score, drawing, rows, facts, meters, target, changed)


def _draw_board(view: PanelView, writer: Writer, board: Board, highlights: Highlights) -> BoardDrawing:
    trails = [trail for trail in highlights.trails if view.seat is None or trail.seat in (view.seat, None)]
    # Don't highlight a spot where a trail ends: the arrow already shows the arrival.
    arrived = {trail.spots[-1] for trail in trails if not trail.gone}
    changed = dict.fromkeys(view.items[index].spot for index in highlights.new)
    return BoardDrawing(
        _stacks(writer.setting.machine, view.items, writer.tag),
        list(dict.fromkeys(_arrow(trail, board, writer) for trail in trails)),
        [board.centre(spot) for spot in changed if spot and spot not in arrived],
        [board.centre(spot) for spot in highlights.starred],
        [board.centre(spot) for spot in highlights.fouled],
    )
