"""A replay's history cut into runs of events, each with the link that opens it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from referee.engine.state import Setting
from referee.explain.scenes import Teller
from referee.replay.events import Automatic, Event, Fouled, PhaseEnded, RoundBegun, Scored
from referee.telling.story import Storyteller


class Cut(NamedTuple):
    """One line's moves in one phase, or a run of what happened by itself."""

    link: str
    events: list[Event]


def cuts(history: Sequence[Event], setting: Setting) -> Iterator[Cut]:
    """The last has no events: it is where the replay stopped.

    Links are shared, so they mustn't shift when a rule gains or loses a sentence. The trace decides which
    runs are counted, and one that only the story speaks of comes between them, as 12.1 does.
    """
    tracer, teller = Teller(setting), Storyteller(setting)
    events = [event for event in history if not isinstance(event, RoundBegun | Scored | Fouled)]
    counted = {event for event in events if tracer.tell(event).steps or not isinstance(event, Automatic)}
    numbered = groupby((event for event in events if event in counted), _run_of)
    numbers = {event: number for number, (_key, run) in enumerate(numbered, 1) for event in run}
    number = extra = 0
    for _key, kept in groupby(
        (event for event in events if event in counted or teller.tell([event])), _run_of
    ):
        run = list(kept)
        own = max(numbers.get(event, 0) for event in run)
        number, extra = (own, 0) if own > number else (number, extra + 1)
        yield Cut(f"{number}.{extra}" if extra else str(number), run)
    yield Cut(str(number + 1), [])


def _run_of(event: Event) -> object:
    if event.filled:
        return event.round, event.phase, "filled"
    if isinstance(event, Automatic):
        return event.round, event.phase, isinstance(event, PhaseEnded)
    return (event.round, event.phase, event.move.seat, event.line) if event.move else id(event)
