"""What `explain` tells a person."""

from collections.abc import Iterator

from referee.explain.explanation import Explanation
from referee.explain.narrator import Narrator
from referee.explain.questions import Question
from referee.i18n import _


def explanation_lines(found: Explanation, question: Question) -> Iterator[str]:
    narrator, problem = Narrator(found.outcome.script.setting), found.problem
    if found.tried and not problem:
        moves = " · ".join(scene.headline for scene in found.scenes if scene.line == found.tried)
        yield f"{_('legal')}: {moves}"
    yield from narrator.scene_lines(found.scenes, found.tried)
    if found.scores:
        yield from narrator.score_lines(found.scores, in_full=question.seat is not None)
    if question.rule:
        yield from narrator.rule_notes(question.rule, found.scenes)
    if problem:
        file = None if problem.line == found.tried else found.outcome.script.log.file
        yield from narrator.problem_lines(problem, file, found.help)
    yield from found.notes
