"""The geometry of a square grid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

STRAIGHT = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
DIAGONAL = {"up-left": (-1, -1), "up-right": (1, -1), "down-left": (-1, 1), "down-right": (1, 1)}
OFFSETS = STRAIGHT | DIAGONAL
EDGES = {"top-edge": "up", "bottom-edge": "down", "left-edge": "left", "right-edge": "right"}


@dataclass(frozen=True)
class Grid:
    """A grid. Its columns run from left to right and its rows from top to bottom, in the order given."""

    columns: tuple[str, ...]
    rows: tuple[int, ...]
    directions: tuple[str, ...]

    @cached_property
    def spots(self) -> dict[str, tuple[int, int]]:
        """Each cell's (x, y), counted from the top left."""
        return {self._cell(x, y): (x, y) for y in range(len(self.rows)) for x in range(len(self.columns))}

    def _cell(self, x: int, y: int) -> str:
        return f"{self.columns[x]}{self.rows[y]}"

    def ray(self, cell: str, direction: str) -> list[str]:
        """The cells from `cell` to the edge in a direction, nearest first, without `cell` itself."""
        (x, y), (dx, dy) = self.spots[cell], OFFSETS[direction]
        cells = []
        while 0 <= (x := x + dx) < len(self.columns) and 0 <= (y := y + dy) < len(self.rows):
            cells.append(self._cell(x, y))
        return cells

    def edge(self, name: str) -> list[str]:
        """The cells along an edge, from the left or from the top."""
        return [cell for cell in self.spots if not self.ray(cell, EDGES[name])]

    def opposites(self) -> dict[str, str]:
        ways = {(-dx, -dy): way for way, (dx, dy) in OFFSETS.items()}
        return {way: ways[OFFSETS[way]] for way in self.directions}

    def rays(self) -> dict[str | None, dict[str, list[str]]]:
        return {cell: {way: self.ray(cell, way) for way in self.directions} for cell in self.spots}

    def neighbours(self) -> dict[str | None, list[tuple[str, str]]]:
        """Maps each cell to its neighbours, as (direction, cell) pairs."""
        rays: dict[str | None, dict[str, list[str]]] = {None: {}, **self.rays()}
        return {cell: [(way, ray[0]) for way, ray in row.items() if ray] for cell, row in rays.items()}

    def steps(self) -> dict[str | None, dict[str | None, str | None]]:
        """Maps a cell and a direction to the next cell: None if either is None, or off the grid."""
        nowhere = dict.fromkeys((None, *self.directions))
        return {cell: nowhere | dict(pairs) for cell, pairs in self.neighbours().items()}


class Distances(dict[str, dict[str, int]]):
    """The distances between cells, counting a diagonal step as one. Each row is computed on first use."""

    def __init__(self, grid: Grid) -> None:
        self.spots = grid.spots

    def __missing__(self, cell: str) -> dict[str, int]:
        x, y = self.spots[cell]
        self[cell] = {other: max(abs(x - to_x), abs(y - to_y)) for other, (to_x, to_y) in self.spots.items()}
        return self[cell]


# For each lookup table that compiled rules use, the function that builds it from the grid.
TABLES: dict[str, Callable[[Grid], object]] = {
    "step": Grid.steps,
    "neighbours": Grid.neighbours,
    "ray": Grid.rays,
    "opposite": Grid.opposites,
    "distance": Distances,
}
