"""Why a line was refused, and why the table is as it is."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from referee.analysis.fouls import foul_help
from referee.analysis.story import Scene, Step, Teller, story
from referee.engine import flow
from referee.engine.scoring import Result
from referee.i18n import _
from referee.logs.outcome import Outcome, play
from referee.logs.stops import Stop
from referee.logs.table import Care
from referee.recording.draft import Refused
from referee.recording.live import Live, foul_ahead, next_decision
from referee.recording.owing import without_secrets
from referee.recording.recorder import Sheet
from referee.text import fold, shorten
from referee.views.words import cite


def refusal_lines(sheet: Sheet, refused: Refused) -> Iterator[str]:
    stop = refused.stop
    yield f"{_(stop.verdict)}: {without_secrets(stop, refused.replay)}"
    if stop.rule:
        yield f"  {cite(sheet.script.setting.ruleset, stop.rule)}"
    if stop.verdict == "illegal":
        yield from _help(sheet, refused)
    if refused.foreseen:
        yield "  " + _(
            "this is judged ahead of the other players; if their moves change it, give those first"
        )


def _help(sheet: Sheet, refused: Refused) -> Iterator[str]:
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
    if stop.move and any(kind.secret for kind, _values in stop.move.readings):
        outcome.decision = None
    elif stop.misfit or not stop.move:
        state = next_decision(refused.replay).state
        outcome.decision = None if flow.due(state) or state.ended is not None else state
    found = foul_help(outcome)
    for reason in found["because"]:
        # An earlier move of the refused line has no line in the file to be pointed at.
        if (reason["line"] or 0) < sheet.next_line:
            yield "  " + _("because: {reason}").format(reason=reason["message"])
    if moves := found["legal_instead"]:
        more = [_("{count} more").format(count=found["more"])] * (found["more"] > 0)
        yield "  " + _("legal instead: {moves}").format(moves=" · ".join([*moves, *more]))


def why_lines(sheet: Sheet, word: str) -> Iterator[str]:
    """The last round in which anything happened, or the last that has a word: a piece, player or rule."""
    setting = sheet.script.setting
    history = play(sheet.script, Care.TRACE, run_on=False).replay.history
    scenes = [s for s in story(history, setting) if s.filled != "secret" and (s.steps or s.move)]
    if rule := next((name for name in setting.ruleset.rules if fold(name) == fold(word)), None):
        yield cite(setting.ruleset, rule)
    if word:
        scenes = [found for scene in scenes if (found := _about(scene, word))]
    if not scenes:
        about = _("nothing has happened yet that has to do with '{word}'").format(word=shorten(word))
        yield about if word else _("nothing has happened yet")
        return
    yield Teller(setting).when(scenes[-1].round)
    for scene in scenes:
        if scene.round == scenes[-1].round:
            yield f"  {scene.headline}"
            yield from (f"    {_step_text(step, scene)}" for step in scene.steps)


def _about(scene: Scene, word: str) -> Scene | None:
    pattern = re.compile(rf"(?<![a-z0-9-]){re.escape(fold(word))}(?![a-z0-9-])")
    if scene.move and pattern.search(fold(scene.headline)):
        return scene
    steps = [step for step in scene.steps if pattern.search(fold(_step_text(step, scene)))]
    return replace(scene, steps=steps) if steps else None


def _step_text(step: Step, scene: Scene) -> str:
    whose = " ".join(filter(None, [step.player if step.player != scene.player else None, step.subject]))
    result = _("; ").join(filter(None, [*step.changes, step.gave, step.broke]))
    return f"{whose}: " * bool(whose) + f"{step.sentence} ({step.rule})" + f" → {result}" * bool(result)
