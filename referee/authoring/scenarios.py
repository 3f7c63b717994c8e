"""Holding scenarios to their results."""

import os
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from referee.errors import RulesetError, Unreadable
from referee.explain.report import Report, report, unreadable_report
from referee.explain.words.problems import error_lines
from referee.i18n import _
from referee.language.loader import locate
from referee.language.model.terms import Topic
from referee.logs.metadata import read_result
from referee.logs.notation.vocabulary import match_name
from referee.logs.read import read_log
from referee.logs.resolve import Overrides, read_script
from referee.replay.events import Moved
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


Reading = tuple[str, str]


@dataclass
class Covered:
    """What one file declares, and what the scenarios did with it. `rules` says which can be broken."""

    name: str
    named: bool = False
    rules: dict[str, bool] = field(default_factory=dict)
    readings: dict[Reading, None] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)
    used: set[Reading] = field(default_factory=set)

    @property
    def never_applied(self) -> list[str]:
        return [rule for rule in self.rules if rule not in self.fired | self.broken]

    @property
    def never_broken(self) -> list[str]:
        return [
            rule for rule, can_break in self.rules.items() if can_break and rule in self.fired - self.broken
        ]

    @property
    def never_used(self) -> list[str]:
        return [
            f"{ruling}={reading}" for ruling, reading in self.readings if (ruling, reading) not in self.used
        ]

    @property
    def complete(self) -> bool:
        return not (self.never_applied or self.never_broken or self.never_used)


class Coverage:
    """A rule belongs to the file that declares it, so a variant's scenario also counts for its base."""

    def __init__(self) -> None:
        self._files: dict[str, Covered] = {}

    @property
    def rulesets(self) -> list[Covered]:
        """Those that some scenario names as its game, and that declare anything to cover."""
        return [one for one in self._files.values() if one.named and (one.rules or one.readings)]

    def add(self, case: Case) -> None:
        """The case must have been run with Recording.TRACE. Only one that passed vouches for any rule."""
        if (outcome := case.outcome) is None:
            return
        log, ruleset = outcome.script.log, outcome.script.setting.ruleset
        files = {file: self._file(file) for file in ruleset.sources}
        for game in log.games:
            self._file(str(locate(game.strip(), log.folder))).named = True
        rules = {name: files[rule.place.file] for name, rule in ruleset.rules.items()}
        rulings = {one.name: files[one.place.file] for one in ruleset.rulings.values()}
        for name, covered in rules.items():
            covered.rules[name] = covered.rules.get(name, False) or ruleset.rules[name].can_break
        for name, covered in rulings.items():
            covered.readings |= dict.fromkeys((name, reading) for reading in ruleset.rulings[name].readings)
        if case.status is not Grade.PASSED:
            return
        firings = [firing for event in outcome.replay.history for firing in event.firings]
        for name in {firing.rule for firing in firings if firing.fits} | _cited(outcome):
            # A rule that has lost its logic fits, and proves nothing.
            rules[name].fired |= set() if ruleset.rules[name].emptied else {name}
        if outcome.problem and outcome.problem.rule:
            rules[outcome.problem.rule].broken.add(outcome.problem.rule)
        for name, covered in rulings.items():
            reading = (name, outcome.script.setting.rulings[name])
            if reading not in covered.used and _hangs_on(case, outcome, name):
                covered.used.add(reading)

    def _file(self, file: str) -> Covered:
        return self._files.setdefault(os.path.realpath(file), Covered(Path(file).stem))


def _cited(outcome: Outcome) -> set[str]:
    """Rules that leave no firing: those that call for a move, pass a position or pick the winner."""
    rules = {event.rule for event in outcome.replay.history if isinstance(event, Moved) and event.rule}
    ruleset = outcome.script.setting.ruleset
    if outcome.script.position and outcome.begun:
        rules |= {name for name, rule in ruleset.rules.items() if rule.home.topic is Topic.POSITIONS}
    if outcome.result.winners and (winning := ruleset.winning):
        rules.add(winning.rule)
    return rules


def _hangs_on(case: Case, outcome: Outcome, ruling: str) -> bool:
    """Whether the scenario would fail under another reading. Merely running under one proves nothing."""
    setting = outcome.script.setting
    others = [
        reading for reading in setting.ruleset.rulings[ruling].readings if reading != setting.rulings[ruling]
    ]
    return not others or any(
        compare(case.result, report(play(outcome.script.under({ruling: other})))) for other in others
    )


_WIDTH = 80


def case_lines(case: Case) -> Iterator[str]:
    """Nothing for a scenario that passed."""
    if case.status is Grade.NO_RESULT:
        yield _("{file}: not tested: it has no 'result', like: result: {{verdict: legal}}").format(
            file=case.file
        )
    elif case.status is Grade.FAILED:
        yield f"{case.file}: {_('failed')}" + (f": {case.title}" if case.title else "")
        if case.error:
            yield from (f"  {line}" for line in error_lines(case.error, _("unreadable")))
            return
        for miss in case.misses:
            yield "  " + _("{key}: expected {expected}, found {found}").format(
                key=miss.key, expected=_as_written(miss.expected), found=_as_written(miss.found)
            )
        if case.report and (problem := case.report.problem):
            where = f"{case.file}:{problem.line}" if problem.line else case.file
            yield f"  {where}: {_(case.report.verdict)}: {problem.message}"


def _as_written(value: Any) -> str:
    """A value as a result would give it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_as_written(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)


def coverage_lines(covered: Covered) -> Iterator[str]:
    gaps = len(covered.never_applied) + len(covered.never_broken)
    text = (
        _("{ruleset}: {exercised} of {rules} rules exercised, {used} of {readings} readings used")
        if covered.readings
        else _("{ruleset}: {exercised} of {rules} rules exercised")
    )
    yield text.format(
        ruleset=covered.name,
        exercised=len(covered.rules) - gaps,
        rules=len(covered.rules),
        used=len(covered.readings) - len(covered.never_used),
        readings=len(covered.readings),
    )
    for text, names in (
        (_("never applied: {names}"), covered.never_applied),
        (_("never broken: {names}"), covered.never_broken),
        (_("no result hangs on: {names}"), covered.never_used),
    ):
        if names:
            yield from textwrap.wrap(
                text.format(names=", ".join(names)),
                _WIDTH,
                initial_indent="  ",
                subsequent_indent="    ",
                break_on_hyphens=False,
                break_long_words=False,
            )


def tally_line(statuses: Counter[Grade]) -> str:
    text = (
        _("{passed} passed, {failed} failed, {untested} without a result")
        if statuses[Grade.NO_RESULT]
        else _("{passed} passed, {failed} failed")
    )
    return text.format(
        passed=statuses[Grade.PASSED], failed=statuses[Grade.FAILED], untested=statuses[Grade.NO_RESULT]
    )


def case_data(case: Case) -> dict[str, Any]:
    problem: dict[str, Any] | None = case.report.problem if case.report else None
    if error := case.error:
        line = error.place.line if error.place else None
        problem = {"line": line, "rule": None, "message": error.message}
    return {
        "file": case.file,
        "title": case.title,
        "status": case.status,
        "differences": [miss._asdict() for miss in case.misses],
        "problem": problem,
    }


def coverage_data(covered: Covered) -> dict[str, Any]:
    return {
        "ruleset": covered.name,
        "rules": len(covered.rules),
        "readings": len(covered.readings),
        "never_applied": covered.never_applied,
        "never_broken": covered.never_broken,
        "never_used": covered.never_used,
    }
