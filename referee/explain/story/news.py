"""The latest news of a log, for the end of its verdict."""

from collections.abc import Iterator

from referee.explain.story.builder import StoryBuilder
from referee.explain.words.owed import round_text
from referee.i18n import _
from referee.language.model.ruleset import Weight
from referee.replay.outcome import Outcome
from referee.replay.tracing import from_round

_ITEMS = 4


def latest_news(outcome: Outcome) -> Iterator[str]:
    """That of the last round, or in an unfinished game perhaps of the one before."""
    history = from_round(outcome.script, outcome.state.round - (not outcome.finished))
    news = StoryBuilder(outcome.script.setting).tell(history, Weight.NEWS)
    if news := [passage for passage in news if passage.round == news[-1].round]:
        yield _("Latest, from {when}:").format(when=round_text(news[0].round))
        yield from (f"  {passage.text}" for passage in news[-_ITEMS:])
