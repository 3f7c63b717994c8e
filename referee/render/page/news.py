"""Which of a game's news matters most. Knowing no game, it takes the rarer kind for the greater."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from referee.explain.story.builder import Passage
from referee.language.model.ruleset import Weight
from referee.render.page.steps import Frame

_MOMENTS = 5


class Highlights:
    def __init__(self, steps: Sequence[Frame]) -> None:
        self._steps = steps
        news = [one for step in steps for one in step.news]
        self._kinds, self._rules = Counter(map(_kind, news)), Counter(one.rules[0] for one in news)

    def head(self, passages: Sequence[Passage]) -> Passage | None:
        """The greatest news, or else the first of the weightiest sentences."""
        if news := [passage for passage in passages if passage.weight is Weight.NEWS]:
            return min(reversed(news), key=self._commonness)
        return max(passages, key=lambda passage: passage.weight, default=None)

    def moments(self) -> list[tuple[Frame, Passage]]:
        """A few, in order of play. What came with a change of score is taken first, and late before early."""
        found: list[tuple[Frame, Passage]] = []
        ranks = []
        for before, step in pairwise(self._steps):
            for news in step.news:
                ranks.append((step.scores == before.scores, self._commonness(news), -len(found)))
                found.append((step, news))
        best = sorted(range(len(found)), key=ranks.__getitem__)[:_MOMENTS]
        return [found[at] for at in sorted(best)]

    def _commonness(self, news: Passage) -> tuple[int, int]:
        """Of two kinds that are as rare, the greater is the exception among its rule's other news."""
        return self._kinds[_kind(news)], -self._rules[news.rules[0]]


def _kind(news: Passage) -> tuple[str, ...]:
    """The same for news that is in the same words, whatever its values."""
    return tuple(said.message.template for said in news.firings[0].said if said.weight is Weight.NEWS)
