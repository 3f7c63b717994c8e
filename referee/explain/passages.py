"""Picks from a story the passages that an explanation tells."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from referee.engine.state import Setting
from referee.errors import Unreadable
from referee.explain.futures import future, in_every_case
from referee.explain.story.builder import Passage, StoryBuilder
from referee.explain.story.steps import FiringNode, Scene
from referee.language.model.ruleset import Weight
from referee.language.model.values import Unseen
from referee.replay.events import Event, Fouled
from referee.replay.outcome import Outcome
from referee.replay.stepper import Recording, Stepper

# A story this short has room for every piece's path.
SHORT = 12


def stretch(setting: Setting, events: Sequence[Event], seat: int | None, narrow: bool) -> list[Passage]:
    """All that happened, or all that concerns one player. Details are for a narrow question."""
    events = [event for event in events if not isinstance(event, Fouled)]
    told = StoryBuilder(setting).tell(events, Weight.DETAIL if narrow else Weight.PLAIN, paths=True)
    told = [passage for passage in told if seat is None or _concerns(passage, seat)]
    if narrow or len(told) <= SHORT:
        return told
    return [passage for passage in told if passage.weight is not Weight.DETAIL]


def _concerns(passage: Passage, seat: int) -> bool:
    changed = (change.seat for firing in passage.firings for change in firing.changes)
    is_the_tables = any(firing.seat is None for firing in passage.firings[:1])
    return is_the_tables or seat in (passage.seat, *passage.named_seats, *changed) or passage.seat is None


def behind(setting: Setting, scenes: Sequence[Scene], with_news: bool) -> list[Passage]:
    """The passages that tell of these steps of a trace, or failing that, of the steps around them."""
    events = [scene.event for scene in scenes if not isinstance(scene.event, Fouled)]
    told, found = StoryBuilder(setting).tell(events), set[Passage]()
    by_firing: dict[int, list[Passage]] = {}
    for passage in told:
        for firing in passage.firings:
            by_firing.setdefault(id(firing), []).append(passage)
    for scene in scenes:
        for step in scene.steps:
            around = (inner for node in step.node.lineage() for inner in (node, *_all_under(node)))
            found.update(next(filter(None, (by_firing.get(id(node.firing)) for node in around)), ()))
    bare = {scene.event for scene in scenes if not scene.steps}
    found.update(passage for passage in told if passage.event in bare)
    if with_news:
        return [
            one for one in told if one.weight is Weight.NEWS or (one in found and one.weight is Weight.PLAIN)
        ]
    return [passage for passage in told if passage in found]


def _all_under(node: FiringNode) -> Iterator[FiringNode]:
    for child in node.children:
        yield child
        yield from _all_under(child)


def whatever_is_chosen(outcome: Outcome) -> list[Passage]:
    """Where the log stops at a choice in mid-phase: the rest of that phase, if no choice can change it."""
    if not (outcome.decision and outcome.decision.owed):
        return []
    stepper, clock = Stepper(outcome.script.setting), (outcome.decision.round, outcome.decision.phase)
    stepper.take_care(Recording.TRACE)
    stepper.use(outcome.decision.copy())
    with suppress(Unseen, Unreadable):
        found = future(stepper, lambda state: (state.round, state.phase) != clock)
        return in_every_case(found, lambda events: StoryBuilder(stepper.setting).tell(events, Weight.PLAIN))
    return []
