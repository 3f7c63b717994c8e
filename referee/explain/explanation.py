"""One answer of `explain`, whatever was asked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from referee.errors import Unreadable
from referee.explain import tracing
from referee.explain.fouls import foul_help
from referee.explain.moments import at_round, attempt, check_line, no_such_round, up_to
from referee.explain.questions import Question, answer
from referee.explain.scores import explain_scores
from referee.explain.story import Scene
from referee.i18n import _
from referee.logs.script import Script
from referee.model.ruleset import Topic
from referee.replay.outcome import Outcome, play
from referee.replay.stepper import Care
from referee.words.problems import Stop


@dataclass
class Explanation:
    """`stop` is the log's problem, or that of the moves tried. `tried` is the line number given to those."""

    outcome: Outcome
    stop: Stop | None
    scenes: list[Scene] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scores: dict[str, Any] | None = None
    help: dict[str, Any] = field(default_factory=dict)
    tried: int | None = None

    @property
    def verdict(self) -> str:
        return self.stop.verdict if self.stop else "legal"

    def as_dict(self) -> dict[str, Any]:
        def line(number: int | None) -> int | None:
            return None if number == self.tried else number

        script, stop, scores = self.outcome.script, self.stop, self.scores
        if scores:
            players = scores["players"].items()
            scores = scores | {
                "players": {n: p | {"steps": [s.as_dict() for s in p["steps"]]} for n, p in players}
            }
        return {
            "file": script.log.file,
            "game": script.setting.ruleset.name,
            "verdict": self.verdict,
            "problem": {"line": line(stop.line), "rule": stop.rule, "message": stop.message}
            if stop
            else None,
            "help": self.help,
            "events": [scene.as_dict() | {"line": line(scene.line)} for scene in self.scenes],
            "score": scores,
            "notes": self.notes,
        }


def _begun(outcome: Outcome) -> Outcome:
    if outcome.stop and not outcome.begun:
        raise outcome.stop.error or Unreadable(outcome.stop.message, outcome.stop.place)
    return outcome


def explain(script: Script, question: Question) -> Explanation:
    rule = script.setting.ruleset.rules.get(question.rule or "")
    if rule and rule.home.topic is Topic.SCORING:
        question = question._replace(score=True, rule=None, cell=None)
    if question.score and question.round is None:
        return _explain_score(script, question)
    if question.line:
        check_line(script, question.line)
    outcome = _begun(play(script, Care.FAST if question.is_timed else Care.TRACE))
    if question.line:
        history = tracing.from_line(script, question.line, question.line)
    elif question.round is not None:
        history = tracing.of_round(script, question.round)
    else:
        history = outcome.replay.history
    stop, first = outcome.stop, history[0].round
    if question.round is not None and not (
        first <= question.round and (stop or question.round <= outcome.state.round)
    ):
        raise no_such_round(outcome, question.round, first)
    found = answer(outcome, history, question)
    result = Explanation(outcome, stop, found.scenes, found.notes)
    whole = question == Question(seat=question.seat)
    if stop and stop.verdict == "illegal" and (whole or question.line == stop.line):
        result.help = foul_help(outcome)
        if question.line:
            # What led up to a foul is among its reasons.
            own = [scene for scene in found.scenes if scene.line == stop.line]
            result.scenes = own if result.help["because"] else found.scenes
    elif question.score and question.round is not None:
        result.notes += _scores_after(outcome, question.round)
    elif not found.scenes and not found.notes:
        result.notes.append(_nothing(outcome, question))
    if whole and outcome.finished and not stop:
        result.scores = explain_scores(outcome, question.seat)
    return result


def _scores_after(outcome: Outcome, round_: int) -> list[str]:
    if round_ > outcome.state.round:
        return []
    over = round_ < outcome.state.round or outcome.finished
    # The next round may have been reached only by running on, and then the last table is the one.
    with suppress(Unreadable):
        outcome = at_round(outcome.script, round_ + 1) if round_ < outcome.state.round else outcome
    pairs = zip(outcome.script.setting.names, outcome.scores, strict=True)
    scores = _(", ").join(f"{name} {score.total if score else '-'}" for name, score in pairs)
    text = (
        _("Scores after round {round}: {scores}") if over else _("Scores so far in round {round}: {scores}")
    )
    return [text.format(round=round_, scores=scores)]


def _nothing(outcome: Outcome, question: Question) -> str:
    line, replay = question.line, outcome.replay
    if line and not any(entry.line == line for entry in outcome.script.entries):
        return _("No entry of the log begins on line {line}.").format(line=line)
    if not outcome.stop and any(
        entry.line == line for entry in (*(w.line for w in replay.waiting), *replay.deferred)
    ):
        return _("Line {line} hasn't been played yet: it waits for other players.").format(line=line)
    return _("Nothing was played in this part of the log.")


def _explain_score(script: Script, question: Question) -> Explanation:
    """At a line, the score is that of the table which `show` draws there."""
    outcome = _begun(play(up_to(script, question.line), Care.TRACE, run_on=question.line is None))
    return Explanation(outcome, outcome.stop, scores=explain_scores(outcome, question.seat))


def explain_attempt(script: Script, texts: Sequence[str], line: int | None) -> Explanation:
    tried = attempt(script, texts, line)
    outcome = _begun(tried.outcome)
    result = Explanation(outcome, tried.stop, tried=tried.line)
    if tried.stop is None:
        history = outcome.replay.history
        written = [at for at, event in enumerate(history) if event.move and not event.filled]
        last = max(at for at in written if history[at].line == tried.line)
        # What follows from the log's own lines, once they stop waiting, isn't this move's doing.
        end = next((at for at in written if at > last), len(history))
        result.scenes = answer(outcome, history[:end], Question(line=tried.line)).scenes
        start = next(index for index, scene in enumerate(result.scenes) if scene.line == tried.line)
        result.scenes = [scene for index, scene in enumerate(result.scenes) if index >= start or scene.filled]
    elif tried.stop.verdict == "illegal":
        result.help = foul_help(outcome)
    if tried.replaces:
        text = _("The log stops at line {line} ({verdict}), so this was tried in its place.")
        result.notes.append(text.format(line=tried.replaces.line, verdict=_(tried.replaces.verdict)))
    if tried.stop is None and outcome.stop and (line is None or (outcome.stop.line or 0) <= line):
        text = _("After it the log is {verdict}: {message}")
        result.notes.append(text.format(verdict=_(outcome.stop.verdict), message=outcome.stop.message))
    return result
