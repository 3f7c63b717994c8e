"""Why a line was refused, and why the table is as it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from referee.engine import flow
from referee.engine.scoring import Result
from referee.explain.fouls import foul_help
from referee.explain.story import Scene, story
from referee.i18n import _
from referee.live.ahead import Live, foul_ahead, next_decision
from referee.live.draft import Refused
from referee.live.game import Sheet
from referee.live.owing import without_secrets
from referee.replay.outcome import Outcome, play
from referee.replay.stepper import Care
from referee.text import fold, shorten
from referee.views.explanation import Narrator
from referee.words.problems import Stop


def refusal_lines(sheet: Sheet, refused: Refused, where: str = "") -> Iterator[str]:
    stop = replace(refused.stop, message=without_secrets(refused.stop, refused.replay, refused.table))
    found = _help(sheet, refused) if stop.verdict == "illegal" else None
    yield from Narrator(sheet.script.setting).problem_lines(where, stop, found)
    if refused.foreseen:
        yield "  " + _(
            "this is judged ahead of the other players; if their moves change it, give those first"
        )


def why_refused(sheet: Sheet, refused: Refused) -> Iterator[str]:
    """The refusal again, with what the ruleset adds about its rule."""
    yield from refusal_lines(sheet, refused)
    if rule := refused.stop.rule:
        (narrator := Narrator(sheet.script.setting)).cited.add(rule)
        yield from (f"  {note}" for note in narrator.rule_notes(rule))


def _help(sheet: Sheet, refused: Refused) -> dict[str, Any]:
    stop, replay = refused.stop, refused.replay
    script = replace(sheet.script, entries=list(replay.entries))
    if refused.foreseen and stop.move and stop.move.seat is not None:
        # No plain replay gets as far as this foul, so the look ahead is made again, with a trace.
        replay = Live(script.setting, Care.TRACE)
        with suppress(Stop):
            replay.begin(script.position)
            for entry in script.entries:
                replay.feed(entry)
            foul_ahead(replay, stop.move.seat, range(stop.move.line, stop.move.line + 1))
    outcome = Outcome(script, replay, stop, True, [], Result([], []))
    # What is legal instead is never a secret move, nor a list of the values for one.
    if not stop.move or any(kind.secret for kind, _values in stop.move.readings):
        outcome.decision = None
    elif stop.misfit:
        state = next_decision(refused.table).state
        outcome.decision = None if flow.due(state) or state.ended is not None else state
    found = foul_help(outcome)
    # An earlier move of the refused line has no line in the file to be pointed at.
    return found | {"because": [one for one in found["because"] if (one["line"] or 0) < sheet.next_line]}


def why_lines(sheet: Sheet, word: str) -> Iterator[str]:
    """The last round in which anything happened, or the last that has a word: a piece, player or rule."""
    narrator = Narrator(setting := sheet.script.setting)
    history = play(sheet.script, Care.TRACE, run_on=False).replay.history
    scenes = [s for s in story(history, setting) if s.filled != "secret" and (s.steps or s.move)]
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
