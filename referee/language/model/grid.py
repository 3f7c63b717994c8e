"""The geometry of a square grid."""

from dataclasses import dataclass
from functools import cached_property

STRAIGHT = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
DIAGONAL = {"up-left": (-1, -1), "up-right": (1, -1), "down-left": (-1, 1), "down-right": (1, 1)}
OFFSETS = STRAIGHT | DIAGONAL
EDGES = {"top-edge": "up", "bottom-edge": "down", "left-edge": "left", "right-edge": "right"}


class Distances(dict[str, dict[str, int]]):
    """The distances between cells, counting a diagonal step as one. Each row is computed on first use."""

    def __init__(self, spots: dict[str, tuple[int, int]]) -> None:
        self.spots = spots

    def __missing__(self, cell: str) -> dict[str, int]:
        x, y = self.spots[cell]
        self[cell] = {other: max(abs(x - to_x), abs(y - to_y)) for other, (to_x, to_y) in self.spots.items()}
        return self[cell]


@dataclass(frozen=True)
class Grid:
    """A grid. Its columns run from left to right and its rows from top to bottom, in the order given."""

    columns: tuple[str, ...]
    rows: tuple[int, ...]
    directions: tuple[str, ...]

    @cached_property
    def spots(self) -> dict[str, tuple[int, int]]:
        """Each cell's (x, y), counted from the top left."""
        columns = [*enumerate(self.columns)]
        return {f"{column}{row}": (x, y) for y, row in enumerate(self.rows) for x, column in columns}

    def ray(self, cell: str, direction: str) -> list[str]:
        """The cells from `cell` to the edge in a direction, nearest first, without `cell` itself."""
        (x, y), (dx, dy) = self.spots[cell], OFFSETS[direction]
        cells = []
        while 0 <= (x := x + dx) < len(self.columns) and 0 <= (y := y + dy) < len(self.rows):
            cells.append(f"{self.columns[x]}{self.rows[y]}")
        return cells

    def edge(self, name: str) -> list[str]:
        """The cells along an edge, from the left or from the top."""
        return [cell for cell in self.spots if self.step[cell][EDGES[name]] is None]

    # ---- The lookup tables that compiled rules use

    @cached_property
    def rays(self) -> dict[str, dict[str, list[str]]]:
        return {cell: {way: self.ray(cell, way) for way in self.directions} for cell in self.spots}

    @cached_property
    def neighbours(self) -> dict[str | None, list[tuple[str, str]]]:
        """Maps each cell to its neighbours, as (direction, cell) pairs. None has none."""
        found: dict[str | None, list[tuple[str, str]]] = {None: []}
        for cell in self.spots:
            found[cell] = [(way, ray[0]) for way in self.directions if (ray := self.ray(cell, way))]
        return found

    @cached_property
    def step(self) -> dict[str | None, dict[str | None, str | None]]:
        """Maps a cell and a direction to the next cell: None if either is None, or off the grid."""
        nowhere = dict.fromkeys((None, *self.directions))
        return {cell: nowhere | dict(pairs) for cell, pairs in self.neighbours.items()}

    @property
    def opposite(self) -> dict[str, str]:
        ways = {(-dx, -dy): way for way, (dx, dy) in OFFSETS.items()}
        return {way: ways[OFFSETS[way]] for way in self.directions}

    @property
    def distance(self) -> Distances:
        return Distances(self.spots)
