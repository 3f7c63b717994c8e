"""What a `draw` line may say about a thing. Every view can draw all of it."""

from referee.language.model.types import CELL, DIRECTION, FLAG, TEXT

SHAPES = (
    *("circle", "ring", "square", "diamond", "triangle", "hexagon", "star", "cross", "house"),
    *("slash", "backslash", "arrow", "bent-arrow", "card"),
)
COLOURS = ("black", "white", "grey", "brown", "red", "orange", "yellow", "green", "blue", "purple", "pink")
CHOICES = {"shape": SHAPES, "colour": COLOURS}
# These take a value of any type, and show it as text.
LABELS = ("label", "row")

TYPES = {
    "at": CELL,
    "outside": DIRECTION,
    "row": TEXT,
    "label": TEXT,
    "shape": TEXT,
    "colour": TEXT,
    "facing": DIRECTION,
    "worn": FLAG,
}
