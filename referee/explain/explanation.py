"""One answer of `explain`, whatever was asked."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from referee.errors import Unreadable
from referee.explain.focus import Focus, answer
from referee.explain.fouls import foul_help
from referee.explain.moments import at_round, attempt, check_line, no_such_round, up_to
from referee.explain.passages import SHORT, stretch, whatever_is_chosen
from referee.explain.report import problem_record
from referee.explain.scores import explain_scores, scored_fields
from referee.explain.story.builder import Passage, StoryBuilder
from referee.explain.story.printer import passage_data
from referee.explain.story.steps import Scene
from referee.explain.words.problems import must_have_begun, problem_lines, problem_text, warning_text
from referee.i18n import _
from referee.language.model.ruleset import Topic, Weight
from referee.logs.notation.write import Writer
from referee.logs.script import Script
from referee.replay import tracing
from referee.replay.driver import Ending
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Immaterial, Problem, Verdict
from referee.replay.stepper import Recording


@dataclass
class Explanation:
    """`problem` is the log's, or that of the moves tried. `tried` is the line number given to those.

    `scenes` is the trace, and `story` the same for players. What is `certain` is yet to happen.
    """

    outcome: Outcome
    problem: Problem | None
    scenes: list[Scene] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scores: dict[str, Any] | None = None
    help: dict[str, Any] = field(default_factory=dict)
    tried: int | None = None
    story: list[Passage] = field(default_factory=list)
    certain: list[Passage] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        return self.problem.verdict if self.problem else Verdict.LEGAL

    @property
    def moves_tried(self) -> str:
        return " · ".join(scene.headline for scene in self.scenes if scene.line == self.tried)

    def problem_lines(self, writer: Writer) -> Iterator[str]:
        """A move that was only tried stands in no file."""
        if self.problem:
            file = None if self.problem.line == self.tried else self.outcome.script.log.file
            yield from problem_lines(writer, self.problem, file, self.help)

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
            "story": [
                passage_data(one, script.setting.names) | {"line": line(one.line)} for one in self.story
            ],
        }


def _begun(outcome: Outcome) -> Outcome:
    must_have_begun(outcome.replay, outcome.problem)
    return outcome


def explain(script: Script, focus: Focus, traced: bool = True, told: bool = True) -> Explanation:
    """Unless it is to be `traced`, it may have no scenes, and unless it is to be `told`, no story."""
    rule = script.setting.ruleset.rules.get(focus.rule or "")
    if rule and rule.home.topic is Topic.SCORING:
        focus = focus._replace(score=True, rule=None, cell=None)
    if focus.score and focus.round is None:
        return _explain_score(script, focus)
    if focus.line:
        check_line(script, focus.line)
    outcome = _begun(play(script, Recording.FAST if focus.is_timed else Recording.TRACE))
    if focus.line:
        history = tracing.from_line(script, focus.line, focus.line)
    elif focus.round is not None:
        history = tracing.of_round(script, focus.round)
    else:
        history = outcome.replay.history
    problem, first = outcome.problem, history[0].round
    if focus.round is not None and not (
        first <= focus.round and (problem or focus.round <= outcome.state.round)
    ):
        raise no_such_round(outcome, focus.round, first)
    found = answer(outcome, history, focus, traced, told)
    result = Explanation(outcome, problem, found.scenes, found.notes, story=found.story)
    if (
        not problem
        and not focus.score
        and focus.round in (None, outcome.state.round)
        and not (focus.line or focus.rule)
    ):
        result.certain = whatever_is_chosen(outcome)
    whole = focus == Focus(seat=focus.seat)
    if problem and problem.verdict == Verdict.ILLEGAL and (whole or focus.line == problem.line):
        result.help = foul_help(outcome)
        if focus.line:
            # What led up to a foul is among its reasons.
            own = [scene for scene in found.scenes if scene.line == problem.line]
            result.scenes = own if result.help["because"] else found.scenes
            result.story = [
                one for one in found.story if one.line == problem.line or not result.help["because"]
            ]
    elif focus.score and focus.round is not None:
        result.notes += _scores_after(outcome, focus.round)
    elif not (found.scenes or found.story or found.notes):
        result.notes.append(_nothing(outcome, focus))
    if whole and outcome.finished and not problem:
        result.scores = explain_scores(outcome, focus.seat)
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


def _nothing(outcome: Outcome, focus: Focus) -> str:
    line, replay = focus.line, outcome.replay
    if line and not any(entry.line == line for entry in outcome.script.entries):
        return _("No entry of the log begins on line {line}.").format(line=line)
    if not outcome.problem and any(entry.line == line for entry in replay.unchecked):
        return _("Line {line} hasn't been played yet: it waits for other players.").format(line=line)
    return _("Nothing was played in this part of the log.")


def _explain_score(script: Script, focus: Focus) -> Explanation:
    """At a line, the score is that of the table which `show` draws there."""
    ending = Ending.RUN_ON if focus.line is None else Ending.NEXT_DECISION
    outcome = _begun(play(up_to(script, focus.line), Recording.TRACE, ending))
    result = Explanation(
        outcome, outcome.problem, [], _examples(outcome), explain_scores(outcome, focus.seat)
    )
    if focus.seat is not None:
        counted = scored_fields(script.setting.ruleset)
        news = StoryBuilder(script.setting).tell(outcome.replay.history[:-1], Weight.NEWS)
        result.story = [
            one
            for one in news
            if any(c.seat == focus.seat and c.name in counted for f in one.firings for c in f.changes)
        ][-SHORT:]
    return result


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
        first = min(at for at in written if history[at].line == tried.line)
        result.story = stretch(script.setting, history[first:end], None, narrow=True)
        result.scenes = answer(outcome, history[:end], Focus(line=tried.line)).scenes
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
