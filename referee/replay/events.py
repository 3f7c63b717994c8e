"""What a replay tells its observer. A traced replay also keeps each Event in its history."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from referee.engine.flow import Work
from referee.engine.state import MoveData, State
from referee.engine.trace import Firing
from referee.logs.entries import Entry
from referee.replay.compare import Difference
from referee.replay.filling import Filling, LeftOutAs


class Reached(NamedTuple):
    """The replay is about to play an entry, or with None, it has played them all."""

    entry: Entry | None


class Deciding(NamedTuple):
    """The replay is about to judge a player's written move, or to fill in their step."""

    seat: int
    filling: Filling | None


@dataclass(eq=False, repr=False)
class Event:
    """Something that has happened, in the round and phase where it began. `line` is what led to it.

    Only Moved and Fouled have a `move`. `rule` governs it, and `filled` says why it wasn't written.
    `state` is the table afterwards, kept only with Recording.STATES.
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


class Started(Event):
    what = "start"


class Moved(Event):
    what = "move"


class Fouled(Event):
    """The move was refused here. It may yet find its place in a later phase."""

    what = "foul"


class Automatic(Event):
    """What the engine did by itself."""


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
    """Always the last."""

    what = "score"


FOR_WORK: dict[Work, type[Event]] = {
    Work.BEGIN: PhaseBegun,
    Work.END: PhaseEnded,
    Work.FIND_MOVERS: MoversFound,
}

News = Event | Reached | Deciding
