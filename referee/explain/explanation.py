"""One answer of `explain`, whatever was asked."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from referee.errors import Unreadable
from referee.explain.fouls import foul_help
from referee.explain.moments import at_round, attempt, check_line, no_such_round, up_to
from referee.explain.questions import Question, answer
from referee.explain.scores import explain_scores
from referee.explain.story import Scene
from referee.i18n import _
from referee.logs.script import Script
from referee.model.ruleset import Topic
from referee.notation.write import Writer
from referee.replay import tracing
from referee.replay.driver import Ending
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Immaterial, Problem, Verdict
from referee.replay.stepper import Care
from referee.words.problems import must_have_begun, problem_text, warning_text
from referee.words.report import problem_record


@dataclass
class Explanation:
    """`problem` is the log's, or that of the moves tried. `tried` is the line number given to those."""

    outcome: Outcome
    problem: Problem | None
    scenes: list[Scene] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scores: dict[str, Any] | None = None
    help: dict[str, Any] = field(default_factory=dict)
    tried: int | None = None

    @property
    def verdict(self) -> Verdict:
        return self.problem.verdict if self.problem else Verdict.LEGAL

    def as_dict(self) -> dict[str, Any]:
        def line(number: int | None) -> int | None:
            return None if number == self.tried else number

        script, problem, scores = self.outcome.script, self.problem, self.scores
        if scores:
            players = scores["players"].items()
            scores = scores | {
                "players": {n: p | {"steps": [s.as_dict() for s in p["steps"]]} for n, p in players}
            }
        return {
            "file": script.log.file,
            "game": script.setting.ruleset.name,
            "verdict": self.verdict,
            "problem": problem
            and problem_record(Writer(script.setting), problem) | {"line": line(problem.line)},
            "help": self.help,
            "events": [scene.as_dict() | {"line": line(scene.line)} for scene in self.scenes],
            "score": scores,
            "notes": self.notes,
        }


def _begun(outcome: Outcome) -> Outcome:
    must_have_begun(outcome.replay, outcome.problem)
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
    problem, first = outcome.problem, history[0].round
    if question.round is not None and not (
        first <= question.round and (problem or question.round <= outcome.state.round)
    ):
        raise no_such_round(outcome, question.round, first)
    found = answer(outcome, history, question)
    result = Explanation(outcome, problem, found.scenes, found.notes)
    whole = question == Question(seat=question.seat)
    if problem and problem.verdict == Verdict.ILLEGAL and (whole or question.line == problem.line):
        result.help = foul_help(outcome)
        if question.line:
            # What led up to a foul is among its reasons.
            own = [scene for scene in found.scenes if scene.line == problem.line]
            result.scenes = own if result.help["because"] else found.scenes
    elif question.score and question.round is not None:
        result.notes += _scores_after(outcome, question.round)
    elif not found.scenes and not found.notes:
        result.notes.append(_nothing(outcome, question))
    if whole and outcome.finished and not problem:
        result.scores = explain_scores(outcome, question.seat)
    result.notes += _examples(outcome)
    return result


def _examples(outcome: Outcome) -> list[str]:
    """Where values in the telling only stand in for unknown ones."""
    writer, warnings = Writer(outcome.script.setting), outcome.replay.stepper.warnings
    texts = (warning_text(writer, warning) for warning in warnings if isinstance(warning.about, Immaterial))
    return [_("Note: {text}").format(text=text) for text in texts]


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
    if not outcome.problem and any(entry.line == line for entry in replay.unchecked):
        return _("Line {line} hasn't been played yet: it waits for other players.").format(line=line)
    return _("Nothing was played in this part of the log.")


def _explain_score(script: Script, question: Question) -> Explanation:
    """At a line, the score is that of the table which `show` draws there."""
    ending = Ending.RUN_ON if question.line is None else Ending.NEXT_DECISION
    outcome = _begun(play(up_to(script, question.line), Care.TRACE, ending))
    return Explanation(
        outcome, outcome.problem, [], _examples(outcome), explain_scores(outcome, question.seat)
    )


def explain_attempt(script: Script, texts: Sequence[str], line: int | None) -> Explanation:
    tried = attempt(script, texts, line)
    outcome = _begun(tried.outcome)
    result = Explanation(outcome, tried.problem, tried=tried.line)
    if tried.problem is None:
        history = outcome.replay.history
        written = [at for at, event in enumerate(history) if event.move and not event.filled]
        last = max(at for at in written if history[at].line == tried.line)
        # What follows from the log's own lines, once they stop waiting, isn't this move's doing.
        end = next((at for at in written if at > last), len(history))
        result.scenes = answer(outcome, history[:end], Question(line=tried.line)).scenes
        start = next(index for index, scene in enumerate(result.scenes) if scene.line == tried.line)
        result.scenes = [scene for index, scene in enumerate(result.scenes) if index >= start or scene.filled]
    elif tried.problem.verdict == Verdict.ILLEGAL:
        result.help = foul_help(outcome)
    if tried.replaces:
        text = _("The log stops at line {line} ({verdict}), so this was tried in its place.")
        result.notes.append(text.format(line=tried.replaces.line, verdict=_(tried.replaces.verdict)))
    if tried.problem is None and outcome.problem and (line is None or (outcome.problem.line or 0) <= line):
        text = _("After it the log is {verdict}: {message}")
        message = problem_text(Writer(script.setting), outcome.problem)
        result.notes.append(text.format(verdict=_(outcome.problem.verdict), message=message))
    return result
