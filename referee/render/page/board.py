"""Lays out a board: where each mark and trail goes, and how large."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len

from referee.engine.picture import Mark, Spot
from referee.i18n import _
from referee.language.model.grid import OFFSETS, Grid
from referee.logs.notation.write import Writer
from referee.render.page.drawing import SHAPES
from referee.render.page.highlights import Trail
from referee.render.page.parts import described, undrawn
from referee.text import shorten

CELL = 60
# The room for the names of rows and columns.
_BAND = 20
_PLAIN_COLOURS = (None, "black", "white", "grey")

Point = tuple[float, float]


class Token(NamedTuple):
    """A mark in words. `inside` is written on the shape and `caption` under it; `turn` is in degrees.

    `badges` are the parts of a piece that nothing else about it shows. `account` spells out a card.
    A `flat` one is printed on the board, so that other things stand on it.
    """

    title: str
    label: str
    shape: str
    colour: str
    worn: bool
    turn: int | None
    inside: str
    caption: str
    badges: tuple[str, ...]
    account: str
    flat: bool

    @property
    def points(self) -> bool:
        return SHAPES[self.shape].points

    @property
    def caption_size(self) -> int:
        return max(9, min(14, 104 // max(1, cell_len(self.caption))))

    @property
    def tabs(self) -> list[tuple[str, int]]:
        """As many badges as fit on the shape, each with its width."""
        first, rest = self.badges[:1], " ".join(self.badges[1:])
        texts = [shorten(text, 10) for text in (*first, rest) if text]
        return [(text, 7 * cell_len(text) + 8) for text in texts]


class Placed(NamedTuple):
    token: Token
    x: float
    y: float
    scale: float
    copies: int
    where: str


class Path(NamedTuple):
    """`line` is SVG path data. It ends at (x, y), heading `turn`."""

    line: str
    x: float
    y: float
    turn: int
    gone: bool
    title: str


def token(mark: Mark, writer: Writer) -> Token:
    title = writer.message(mark.subject)
    label = title if mark.label is None else writer.message(mark.label)
    shape = SHAPES[mark.shape]
    if not label and mark.colour not in _PLAIN_COLOURS and not shape.points:
        # Its colour alone would tell it from others.
        label = title[:2]
    inside, caption = "", "" if label.lower() == shape.likeness else label
    rest, _space, last = caption.rpartition(" ")
    if not shape.hollow and cell_len(last) <= 3:
        inside, caption = last, rest
    turn = _heading((0, 0), OFFSETS[mark.facing]) if mark.facing else None
    colour, badges = mark.colour or "plain", undrawn(mark, writer)
    caption, account = shorten(caption, 12), described(mark, writer) if mark.shape == "card" else title
    flat = shape.points and not label
    return Token(title, label, mark.shape, colour, mark.worn, turn, inside, caption, badges, account, flat)


class Board:
    """One geometry for the whole game, so that nothing jumps. A `rim` is a space all round the cells."""

    def __init__(self, grid: Grid, rim: bool) -> None:
        self.grid = grid
        self.rim = CELL if rim else 0
        self.width, self.height = CELL * len(grid.columns), CELL * len(grid.rows)
        self.corner = -self.rim - _BAND
        margins = 2 * self.rim + _BAND + 3
        self.view = f"{self.corner} {self.corner} {self.width + margins} {self.height + margins}"
        self._centres: dict[Spot, Point] = {}

    def centre(self, spot: Spot) -> Point:
        if (found := self._centres.get(spot)) is None:
            (x, y), (dx, dy) = self.grid.spots[spot.cell], OFFSETS.get(spot.outside or "", (0, 0))
            found = self._centres[spot] = (x + dx) * CELL + CELL // 2, (y + dy) * CELL + CELL // 2
        return found

    def place(self, tokens: Iterable[tuple[Spot, Token]]) -> list[Placed]:
        """Like things on a spot make one stack, and unlike ones share it."""
        spots: dict[Point, list[Token]] = {}
        last: dict[Point, Spot] = {}
        for spot, item in tokens:
            spots.setdefault(point := self.centre(spot), []).append(item)
            last[point] = spot
        return [
            one for point, items in spots.items() for one in _stacked(point, spot_name(last[point]), *items)
        ]

    def path(self, trail: Trail, writer: Writer) -> Path:
        points = [self.centre(spot) for spot in trail.spots]
        turn = _heading(*points[-2:]) if len(points) > 1 else 0
        if len(points) > 1:
            # It stops short of the middle, where it would be hidden by what stands there.
            points[-1] = _towards(points[-1], points[-2], 22 if trail.gone else 25)
        title = " → ".join(map(spot_name, trail.spots))
        if trail.mark:
            message = _("{thing}: {path}, and off the table") if trail.gone else _("{thing}: {path}")
            title = message.format(thing=token(trail.mark, writer).label, path=title)
        line = "M" + " ".join(f"{x:g} {y:g}" for x, y in points)
        return Path(line, *points[-1], turn, trail.gone, title)


def spot_name(spot: Spot) -> str:
    return _("outside {cell}").format(cell=spot.cell) if spot.outside else spot.cell


@lru_cache(maxsize=4096)
def _stacked(point: Point, where: str, *items: Token) -> list[Placed]:
    (x, y), stacks = point, Counter(items)
    standing = [item for item in stacks if not item.flat]
    places, placed = dict(zip(standing, _share(len(standing)), strict=False)), []
    for item, copies in stacks.items():
        dx, dy, scale = places.get(item, (0, 0, 1))
        placed.append(Placed(item, x + dx, y + dy, scale, copies, where))
    return placed


def _share(count: int) -> Sequence[tuple[float, float, float]]:
    """An offset and a scale for each of the things on one spot."""
    if count <= 1:
        return [(0, 0, 1)]
    if count == 2:
        return [(-12, 11, 0.7), (12, -12, 0.7)]
    side = math.ceil(math.sqrt(count))
    offsets = [round((index + 0.5) * CELL / side - CELL / 2, 1) for index in range(side)]
    return [(x, y, round(1.14 / side, 2)) for y in offsets for x in offsets]


def _heading(start: Point, end: Point) -> int:
    """Degrees clockwise from up."""
    return round(math.degrees(math.atan2(end[0] - start[0], start[1] - end[1])))


def _towards(start: Point, end: Point, distance: float) -> Point:
    part = distance / (math.dist(start, end) or 1)
    return round(start[0] + (end[0] - start[0]) * part, 1), round(start[1] + (end[1] - start[1]) * part, 1)
