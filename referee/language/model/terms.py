"""The fixed words of the language, which both the tree and the compiled ruleset use."""

import re
from enum import Enum, IntEnum, StrEnum, auto
from typing import NamedTuple

from referee.language.model.types import CELL, DIRECTION, FLAG, NUMBER, TEXT

# The name of a function in a Program. Most take the state and a seat.
Function = str

# A {value} in a notation, a written form or a message.
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")

PASS = "pass"
SETUP = "setup"
OVER = "over"


class Standing(StrEnum):
    """Where a rule or a note comes from."""

    PRINTED = "printed"
    INFERRED = "inferred"
    ASSUMED = "assumed"
    HOUSE_RULE = "house rule"
    STAND_IN = "stand-in"


class Topic(StrEnum):
    """The sort of thing that a declaration declares, spelt as in the rules language."""

    PLAYERS = "players"
    TEAMS = "teams"
    OPTION = "option"
    RULING = "ruling"
    PICK = "pick"
    GRID = "grid"
    LANDMARK = "landmark"
    KIND = "kind"
    TABLE = "table"
    PIECE = "piece"
    GAME_HAS = "the game has"
    PLAYER_HAS = "each player has"
    DEFINE = "define"
    ACTION = "action"
    MOVE = "move"
    PHASE = "phase"
    AFTER_MOVE = "after every move"
    AFTER_ROUND = "after every round"
    POSITIONS = "in every position"
    SCORING = "scoring"
    AIM = "aim"
    PICTURE = "picture"
    ICON = "icon"
    QUESTION = "question"
    RULE = "rule"
    CONTINUED = "continued"


class Turns(StrEnum):
    """How players go through a phase's steps: in turn, all at once, or once for the whole table."""

    IN_TURN = "in turn"
    AT_ONCE = "all at once"
    ONCE = "once"


class Role(Enum):
    """What a rule is run for."""

    CHECK = auto()
    EFFECT = auto()
    VALUE = auto()
    STEP = auto()
    SCORE = auto()
    PICTURE = auto()


class Weight(IntEnum):
    """How much a sentence matters. A rule may `mention`, `say` or `announce` it."""

    DETAIL = 0
    PLAIN = 1
    NEWS = 2


class Lifetime(StrEnum):
    """How long a `noted` (bookkeeping) field keeps its value."""

    PHASE = "phase"
    ROUND = "round"
    GAME = "game"


class Home(NamedTuple):
    """The declaration that contains a rule. A block such as `scoring` has no name."""

    topic: Topic | None
    name: str = ""


class Note(NamedTuple):
    standing: Standing | None
    text: str


# ---- What a `draw` line may say about a thing. Every view can draw all of it.

SHAPES = (
    *("circle", "ring", "square", "diamond", "triangle", "hexagon", "star", "cross", "house"),
    *("slash", "backslash", "arrow", "bent-arrow", "card"),
)
COLOURS = ("black", "white", "grey", "brown", "red", "orange", "yellow", "green", "blue", "purple", "pink")
DRAW_CHOICES = {"shape": SHAPES, "colour": COLOURS}
# These take a value of any type, and show it as text.
DRAW_LABELS = ("label", "row")
# These name an icon, by a text or by a member of a kind.
DRAW_ICONS = ("icon", "emblem")
# What only a meter has, and all that it may have.
METER_LOOKS = ("meter", "of", "follows")
ON_A_METER = (*METER_LOOKS, "colour", "emblem")
# How an icon's outline is drawn: in a colour, in its drawing's own, as a dark patch, or as a dark line.
LAYERS = (*COLOURS, "paint", "ink", "line")

# Each layer of an icon, as one of LAYERS and an outline.
Icon = tuple[tuple[str, str], ...]

DRAW_TYPES = {
    "at": CELL,
    "outside": DIRECTION,
    "row": TEXT,
    "label": TEXT,
    "shape": TEXT,
    "colour": TEXT,
    "facing": DIRECTION,
    "worn": FLAG,
    "icon": TEXT,
    "emblem": TEXT,
    "mirrored": FLAG,
    "meter": NUMBER,
    "of": NUMBER,
    "follows": TEXT,
}


class Uses(NamedTuple):
    """What some expressions use. A declaration that has no unique name is given by its node's id."""

    names: set[str]
    # The defines among the names, but for those that other rules change.
    defines: set[str]
    # The declarations whose values matter, and aren't only counted.
    values: set[int | None]
    # The declarations whose parts are read, such as `target` in `target.hand`.
    owners: set[int | None]
    # The names that are reached through defines too, and those of them that are read as `players.name`.
    reached: set[str]
    of_all_players: set[str]
