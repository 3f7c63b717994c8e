"""Which things on a panel a step's news names."""

from collections.abc import Iterator, Sequence

from referee.engine.picture import Mark, Panel
from referee.explain.story.builder import Passage
from referee.language.model.types import CELL
from referee.language.model.values import Fact, identical, is_known


def named_marks(news: Sequence[Passage], panel: Panel) -> set[int]:
    """Their indexes. Of like things, the first that the picture draws is taken."""
    found: set[int] = set()
    for passage in _about(news, panel):
        taken: set[int] = set()
        for thing in _things(passage):
            like = (at for at, mark in enumerate(panel.marks) if at not in taken and _is(mark, thing))
            if (first := next(like, None)) is not None:
                taken.add(first)
        found |= taken
    return found


def named_cells(news: Sequence[Passage], panel: Panel) -> list[str]:
    things = (thing for passage in _about(news, panel) for thing in _things(passage))
    return [thing.value for thing in things if thing.type.name == CELL.name]


def _about(news: Sequence[Passage], panel: Panel) -> list[Passage]:
    return [passage for passage in news if panel.seat in (None, passage.seat)]


def _things(passage: Passage) -> Iterator[Fact]:
    for fact in passage.things:
        if fact.type.is_list and type(fact.value) is list:
            yield from (fact._replace(type=fact.type.inner, value=one) for one in fact.value if is_known(one))
        elif fact.value is not None and is_known(fact.value):
            yield fact


def _is(mark: Mark, thing: Fact) -> bool:
    """Only a piece is one thing. A player or a word may be drawn many times over."""
    drawn = mark.thing
    return bool(
        drawn
        and type(thing.value) is list
        and drawn.type.name == thing.type.name
        and identical(drawn.value, thing.value)
    )
