"""Why a line was refused, and why the table is as it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from referee.engine import flow
from referee.engine.scoring import Result
from referee.errors import RefereeError, RulesetError, Unreadable
from referee.explain.fouls import foul_help
from referee.explain.narrator import Narrator
from referee.explain.story import Scene, story
from referee.i18n import _
from referee.live.ahead import foul_ahead, next_decision
from referee.live.draft import Refusal
from referee.live.owed import without_secrets
from referee.live.requests import Account
from referee.live.sheet import Sheet
from referee.model.values import Unseen
from referee.replay.driver import Ending, Replay
from referee.replay.filling import LeftOutAs
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Misfit, Verdict
from referee.replay.stepper import Care
from referee.text import fold, shorten
from referee.words.places import error_lines
from referee.words.problems import problem_text


def account(sheet: Sheet, refusal: Refusal, file: str | None = None) -> Account:
    problem, narrator = without_secrets(refusal.problem, refusal.asked_at), Narrator(sheet.script.setting)
    found = None
    # As in `check`, help that fails never takes the place of the verdict.
    with suppress(Unreadable, Unseen):
        found = _help(sheet, refusal) if problem.verdict is Verdict.ILLEGAL else None
    lines = list(narrator.problem_lines(problem, file, found))
    if refusal.foreseen:
        lines.append(
            "  " + _("this is judged ahead of the other players; if their moves change it, give those first")
        )
    message = problem_text(narrator, problem)
    return {
        "verdict": problem.verdict.value,
        "line": problem.line,
        "rule": problem.rule,
        "message": message,
        "lines": lines,
    }


def error_account(error: RefereeError) -> Account:
    """For what is refused before any move is judged."""
    verdict, lines = None, [error.message]
    if isinstance(error, Unreadable):
        # A place with no file is in what was just typed.
        placed = isinstance(error, RulesetError) or (error.place and error.place.file)
        verdict = Verdict.UNREADABLE.value
        lines = list(error_lines(error if placed else Unreadable(error.message), _("unreadable")))
    return {"verdict": verdict, "line": None, "rule": None, "message": error.message, "lines": lines}


def why_refused(sheet: Sheet, refusal: Refusal) -> Iterator[str]:
    """The refusal again, with what the ruleset adds about its rule."""
    yield from account(sheet, refusal)["lines"]
    if rule := refusal.problem.rule:
        (narrator := Narrator(sheet.script.setting)).cited.add(rule)
        yield from (f"  {note}" for note in narrator.rule_notes(rule))


def _help(sheet: Sheet, refusal: Refusal) -> dict[str, Any]:
    problem, replay = refusal.problem, refusal.live.replay
    script = replace(sheet.script, entries=refusal.live.entries())
    if refusal.foreseen and problem.move and problem.move.seat is not None:
        # No plain replay gets as far as this foul, so the look ahead is made again, with a trace.
        replay = Replay(script.setting, script.position, Care.TRACE)
        if replay.run(script.entries) is None:
            foul_ahead(replay, problem.move.seat, range(problem.move.line, problem.move.line + 1))
    outcome = Outcome(script, replay, problem, [], Result([], []))
    # What is legal instead is never a secret move, nor a list of the values for one.
    if not problem.move or any(kind.secret for kind, _values in problem.move.parses):
        outcome.decision = None
    elif isinstance(problem, Misfit):
        state = next_decision(refusal.asked_at)
        outcome.decision = None if flow.due(state) or state.ended is not None else state
    found = foul_help(outcome)
    # An earlier move of the refused line has no line in the file to be pointed at.
    return found | {"because": [one for one in found["because"] if (one["line"] or 0) < sheet.next_line]}


def why_lines(sheet: Sheet, word: str) -> Iterator[str]:
    """The last round in which anything happened, or the last that has a word: a piece, player or rule."""
    narrator = Narrator(setting := sheet.script.setting)
    history = play(sheet.script, Care.TRACE, Ending.NEXT_DECISION).replay.history
    scenes = [s for s in story(history, setting) if s.filled is not LeftOutAs.SECRET and (s.steps or s.move)]
    if word:
        scenes = [found for scene in scenes if (found := _about(scene, word))]
    yield from narrator.scene_lines([scene for scene in scenes if scene.round == scenes[-1].round])
    if rule := next((name for name in setting.ruleset.rules if fold(name) == fold(word)), None):
        yield from narrator.rule_notes(rule)
    elif not scenes:
        about = _("nothing has happened yet that has to do with '{word}'").format(word=shorten(word))
        yield about if word else _("nothing has happened yet")


def _about(scene: Scene, word: str) -> Scene | None:
    pattern = re.compile(rf"(?<![a-z0-9-]){re.escape(fold(word))}(?![a-z0-9-])")

    def mentions(*texts: str | None) -> bool:
        return any(pattern.search(fold(text)) for text in texts if text)

    if mentions(scene.player, scene.move):
        return scene
    steps = [step for step in scene.steps if mentions(step.rule, step.player, step.subject, *step.changes)]
    return replace(scene, steps=steps) if steps else None
