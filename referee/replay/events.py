"""What a replay reports to its observer. A traced replay also keeps each Event in its history."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import ClassVar, NamedTuple

from referee.engine.state import State
from referee.engine.table import MoveData, Offer, Values
from referee.engine.trace import Firing
from referee.logs.entries import Entry
from referee.replay.problems import Difference


class LeftOutAs(StrEnum):
    """Why a log may leave a move out."""

    PASS = "pass"
    SECRET = "secret"
    IMPLIED = "implied"
    # The player goes past their step with no move at all.
    OPTIONAL = "optional"
    # The two kinds of gap: a move whose values are unknown, and one of which nothing is known.
    UNWRITTEN = "unwritten"
    UNKNOWN = "unknown"


class LeftOutMove(NamedTuple):
    """A move that needs no line. An observer gets it just before the referee fills it in."""

    seat: int
    why: LeftOutAs
    offer: Offer
    values: Values = ()


class AboutToJudge:
    """Sent to the observer just before a written move is judged."""


class EntryReached(NamedTuple):
    """The replay is about to play `entry`. None means that it has played all the entries."""

    entry: Entry | None


@dataclass(eq=False, repr=False)
class Event:
    """Something that happened, with the round and phase where it began, and the log `line` that caused it.

    Only Moved and Fouled have a `move`. `rule` governs it, and `filled` says why it wasn't written.
    `state` is the table afterwards, kept only with Recording.STATES. It is `in_doubt` if a gap in the log
    has kept some of its rules from running.
    """

    # Its name in JSON.
    what: ClassVar[str]

    line: int | None
    round: int
    phase: str
    move: MoveData | None = None
    rule: str | None = None
    filled: LeftOutAs | None = None
    firings: list[Firing] = field(default_factory=list)
    state: State | None = None
    in_doubt: bool = False


class Started(Event):
    what = "start"


class Moved(Event):
    what = "move"


class Fouled(Event):
    """The move was refused here. It may yet find its place in a later phase."""

    what = "foul"


class Automatic(Event):
    """Something that the engine did by itself, between two moves. A phase whose `when` fails is `skipped`."""

    skipped: bool = False


class PhaseBegun(Automatic):
    what = "begin"


class PhaseEnded(Automatic):
    what = "end"


class MoversFound(Automatic):
    what = "sort out"


class RoundBegun(Event):
    what = "round"


class Expected(Event):
    what = "expect"


class Fixed(Event):
    what = "fix"
    differences: list[Difference]


class Noted(Event):
    what = "note"
    text: str


class Scored(Event):
    """The table was scored. It is always the last event."""

    what = "score"


# All that an observer gets.
Notice = Event | EntryReached | AboutToJudge | LeftOutMove
