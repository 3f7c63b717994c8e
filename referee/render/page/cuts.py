"""A replay's history cut into runs of events, each with the link that opens it."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from referee.engine.state import Setting
from referee.explain.story.builder import StoryBuilder
from referee.explain.story.steps import FiringNode, TraceBuilder, is_main
from referee.language.model.ruleset import Role
from referee.replay.events import Automatic, Event, Fouled, PhaseEnded, RoundBegun, Scored


class Cut(NamedTuple):
    """One line's moves in one phase, or a run of what happened by itself."""

    link: str
    events: list[Event]


def cuts(history: Sequence[Event], setting: Setting) -> Iterator[Cut]:
    """The last has no events: it is where the replay stopped.

    Links are shared, so they mustn't shift when a rule gains or loses a sentence. The trace decides which
    runs are counted, and one that only the story speaks of comes between them, as 12.1 does.
    """
    teller = StoryBuilder(setting)
    events = [event for event in history if not isinstance(event, RoundBegun | Scored | Fouled)]
    counted = set(_counted(events, TraceBuilder(setting)))
    numbered = groupby((event for event in events if event in counted), _run_of)
    numbers = {event: number for number, (_key, run) in enumerate(numbered, 1) for event in run}
    number = extra = 0
    for _key, kept in groupby(
        (event for event in events if event in counted or (event.firings and teller.tell([event]))), _run_of
    ):
        run = list(kept)
        own = max(numbers.get(event, 0) for event in run)
        number, extra = (own, 0) if own > number else (number, extra + 1)
        yield Cut(f"{number}.{extra}" if extra else str(number), run)
    yield Cut(str(number + 1), [])


def _counted(events: Sequence[Event], tracer: TraceBuilder) -> Iterator[Event]:
    """All but those that ran by themselves and have no steps in a trace."""
    # A value is told once in a phase, so an event that only works one out rests on those before it.
    untold: dict[tuple[int, str], list[Event]] = {}
    for event in events:
        earlier = untold.setdefault((event.round, event.phase), [])
        if not isinstance(event, Automatic) or _has_effect(event, tracer):
            earlier.append(event)
            yield event
        elif steps := [node for node in tracer.nodes(event) if is_main(node)]:
            for other in earlier:
                tracer.tell(other, _is_value)
            earlier.clear()
            if tracer.tell(event, _is_value, steps).steps or not all(map(_is_value, steps)):
                yield event


def _has_effect(event: Event, tracer: TraceBuilder) -> bool:
    effects = (firing for firing in event.firings if firing.fits and firing.role is Role.EFFECT)
    return any(not tracer.is_bookkeeping(change) for firing in effects for change in firing.changes)


def _is_value(node: FiringNode) -> bool:
    return is_main(node) and node.firing.role is Role.VALUE


def _run_of(event: Event) -> object:
    if event.filled:
        return event.round, event.phase, "filled"
    if isinstance(event, Automatic):
        return event.round, event.phase, isinstance(event, PhaseEnded)
    return (event.round, event.phase, event.move.seat, event.line) if event.move else id(event)
