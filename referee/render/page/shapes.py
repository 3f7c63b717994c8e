"""The outline of each shape that a ruleset may ask for, about (0, 0), in a cell 60 wide."""

from typing import NamedTuple


class Figure(NamedTuple):
    """A `hollow` shape has no middle to write in. `likeness` is a label that would only repeat it.

    One that `points` does so upwards, and is turned to its facing.
    """

    outline: str
    hollow: bool = False
    likeness: str = ""
    points: bool = False


SHAPES = {
    "circle": Figure("M-20 0a20 20 0 1 0 40 0a20 20 0 1 0-40 0z"),
    "ring": Figure(
        "M-20 0a20 20 0 1 0 40 0a20 20 0 1 0-40 0zM-13 0a13 13 0 1 1 26 0a13 13 0 1 1-26 0z", True, "o"
    ),
    "square": Figure("M-19-19h38v38h-38z"),
    "diamond": Figure("M0-24 24 0 0 24-24 0z"),
    "triangle": Figure("M0-25 24 17h-48z"),
    "hexagon": Figure("M0-22 19-11v22L0 22-19 11v-22z"),
    "star": Figure("M0-24 7.5-9 24-6.5 12 5 15 22 0 14-15 22-12 5-24-6.5-7.5-9z"),
    "cross": Figure("M0-5 15-20l5 5L5 0 20 15l-5 5L0 5-15 20l-5-5L-5 0-20-15l5-5z", True, "x"),
    "house": Figure("M0-24 23-5h-5v24h-36v-24h-5z"),
    "slash": Figure("M17-24l7 7L-17 24l-7-7z", True, "/"),
    "backslash": Figure("M-17-24l-7 7L17 24l7-7z", True, "\\"),
    "arrow": Figure("M0-20 15-2H6v21H-6V-2h-9z", True, points=True),
    "bent-arrow": Figure(
        "M0-25 13-9H4.5v5q0 9 9 9H27v8H13Q4 13 0 6q-4 7-13 7h-14V5h13.5q9 0 9-9v-5H-13z", True, points=True
    ),
    "card": Figure("M-13-22h26q4 0 4 4v36q0 4-4 4h-26q-4 0-4-4v-36q0-4 4-4z"),
}
