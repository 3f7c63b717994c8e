"""Holding scenarios to their results."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from referee.errors import RulesetError, Unreadable
from referee.explain.report import Report, report, unreadable_report
from referee.logs.metadata import read_result
from referee.logs.notation.vocabulary import match_name
from referee.logs.read import read_log
from referee.logs.script import Overrides, read_script
from referee.replay.outcome import Outcome, play
from referee.replay.stepper import Recording


class Grade(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NO_RESULT = "no result"


class Miss(NamedTuple):
    """One key of a result that the replay doesn't bear out."""

    key: str
    expected: Any
    found: Any


@dataclass
class Case:
    """A scenario that has been run. `error` says why it couldn't be compared with its result."""

    file: str
    title: str | None = None
    result: dict[str, Any] = field(default_factory=dict)
    report: Report | None = None
    outcome: Outcome | None = None
    misses: list[Miss] = field(default_factory=list)
    error: Unreadable | None = None

    @property
    def status(self) -> Grade:
        if self.error or self.misses:
            return Grade.FAILED
        return Grade.PASSED if self.result else Grade.NO_RESULT


def run_scenario(
    path: Path,
    overrides: Overrides = Overrides(),  # noqa: B008
    care: Recording = Recording.FAST,
    game: str | None = None,
) -> Case:
    """Whatever is wrong with the file is part of the answer, so that one bad file never stops a batch."""
    case = Case(str(path))
    try:
        log = read_log(path, game)
        case.title = None if log.get("title") is None else str(log.get("title"))
        case.result = read_result(log)
        if not case.result:
            return case
        try:
            case.outcome = play(read_script(log, overrides), care)
            case.report = report(case.outcome)
            if rule := case.result.get("rule"):
                ruleset = case.outcome.script.setting.ruleset
                case.result["rule"] = match_name(ruleset, rule, ruleset.rules, "rule") or rule
        except RulesetError:
            # A ruleset that won't load makes every log unreadable, which isn't what a scenario means to show.
            raise
        except Unreadable as error:
            case.report = unreadable_report(case.file, "+".join(log.games), error)
    except Unreadable as error:
        case.error = error
        return case
    case.misses = compare(case.result, case.report)
    return case


def compare(result: dict[str, Any], found: Report) -> list[Miss]:
    problem: dict[str, Any] = found.problem or {}
    actual = {
        "verdict": found.verdict,
        "finished": found.finished,
        "winners": sorted(found.winners),
        "scores": {name: found.scores[name] for name in result.get("scores", ()) if name in found.scores},
        "line": problem.get("line"),
        "rule": problem.get("rule"),
    }
    return [Miss(key, expected, actual[key]) for key, expected in result.items() if expected != actual[key]]
