"""What `explain --trace` tells an author: each rule at work, with what it saw and changed."""

from collections.abc import Iterator

from referee.explain.explanation import Explanation
from referee.explain.focus import Focus
from referee.explain.narrator import Narrator
from referee.i18n import _
from referee.words.help import problem_lines


def trace_lines(found: Explanation, focus: Focus) -> Iterator[str]:
    narrator, problem = Narrator(found.outcome.script.setting), found.problem
    if found.tried and not problem:
        moves = " · ".join(scene.headline for scene in found.scenes if scene.line == found.tried)
        yield f"{_('legal')}: {moves}"
    yield from narrator.scene_lines(found.scenes, found.tried)
    if found.scores:
        yield from narrator.score_lines(found.scores, in_full=focus.seat is not None)
    if focus.rule:
        yield from narrator.rule_notes(focus.rule, found.scenes)
    if problem:
        file = None if problem.line == found.tried else found.outcome.script.log.file
        yield from problem_lines(narrator, problem, file, found.help)
    yield from found.notes
