"""What `explain` tells a player: the answer, the story with its news first, and the rules behind it."""

from collections.abc import Iterator

from referee.explain.explanation import Explanation
from referee.explain.focus import Focus
from referee.explain.passages import SHORT
from referee.explain.story.builder import news_first
from referee.explain.story.printer import certain_lines, story_lines
from referee.explain.words.owed import next_text
from referee.explain.words.result import result_text, score_text
from referee.explain.words.rules import rule_lines
from referee.explain.words.speaker import Speaker
from referee.i18n import _
from referee.replay.outcome import Outcome


def explanation_lines(found: Explanation, focus: Focus) -> Iterator[str]:
    outcome, problem, speaker = found.outcome, found.problem, Speaker(found.outcome.script.setting)
    whole = focus == Focus(seat=focus.seat)
    asked_about = problem and (whole or focus.line == problem.line or found.tried)
    if found.tried and not problem:
        yield _("{what}: {value}").format(what=_("legal"), value=found.moves_tried)
    elif problem and asked_about:
        yield from found.problem_lines(speaker)
    elif found.scores:
        yield from _scores(outcome, focus.seat)
    elif outcome.finished and not problem and focus.round == outcome.state.round:
        yield speaker.whole(result_text(outcome))
    story = list(story_lines(found.story))
    yield from story
    if not (problem or found.tried or focus.is_narrow or focus.round not in (None, outcome.state.round)):
        yield from _ahead(found, speaker)
    yield from map(speaker.whole, found.notes)
    if not (problem and asked_about and problem.rule):
        yield from _rules(found, focus, speaker, room=SHORT - len(story))
    if problem and not asked_about:
        yield from found.problem_lines(speaker)


def _scores(outcome: Outcome, seat: int | None) -> Iterator[str]:
    if outcome.finished:
        yield Speaker(outcome.script.setting).whole(result_text(outcome))
    yield from (score_text(outcome, other) for other in range(len(outcome.scores)) if seat in (None, other))
    if not outcome.finished:
        yield _("The game isn't over, so nobody has won yet.")


def _ahead(found: Explanation, speaker: Speaker) -> Iterator[str]:
    if (owed := found.outcome.owing) and owed.owed:
        yield next_text(speaker, owed)
    yield from certain_lines(news_first(found.certain))


def _rules(found: Explanation, focus: Focus, speaker: Speaker, room: int) -> Iterator[str]:
    """They follow a narrow question, and any story that leaves room for them."""
    told = [rule for passage in (*news_first(found.story), *found.certain) for rule in passage.rules]
    if found.scores and focus.score:
        winning = speaker.ruleset.winning if found.outcome.finished else None
        parts = (part for score in found.outcome.scores if score for part in score.parts)
        told = [*(part.rule for part in parts), *([winning.rule] if winning else []), *told]
    rules = list(dict.fromkeys([focus.rule, *told] if focus.rule else told))
    lines = [line for rule in rules for line in rule_lines(speaker, rule, all_notes=rule == focus.rule)]
    if focus.is_narrow or found.tried or len(lines) <= room:
        yield from lines
