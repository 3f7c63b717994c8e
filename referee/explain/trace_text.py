"""What `explain --trace` tells an author: each rule at work, with what it saw and changed."""

from collections.abc import Iterator

from referee.explain.explanation import Explanation
from referee.explain.focus import Focus
from referee.explain.story.trace_printer import TracePrinter
from referee.i18n import _


def trace_lines(found: Explanation, focus: Focus) -> Iterator[str]:
    narrator, problem = TracePrinter(found.outcome.script.setting), found.problem
    if found.tried and not problem:
        yield f"{_('legal')}: {found.moves_tried}"
    yield from narrator.scene_lines(found.scenes, found.tried)
    if found.scores:
        yield from narrator.score_lines(found.scores, in_full=focus.seat is not None)
    if focus.rule:
        yield from narrator.rule_notes(focus.rule, found.scenes)
    yield from found.problem_lines(narrator)
    yield from found.notes
