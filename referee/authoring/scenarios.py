"""`test`: checks scenarios against their expected results, and finds untested rules and readings."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path
from textwrap import TextWrapper
from typing import Any, NamedTuple

from referee.errors import RulesetError, Unreadable
from referee.explain.changes import repeated_phase
from referee.explain.faq import rules_tried, rules_used
from referee.explain.report import Report, build_report, unreadable_report
from referee.explain.words.problems import ProblemText, error_lines
from referee.explain.words.rules import other_readings
from referee.i18n import _
from referee.language.loader import FAQ_SUFFIX, SUFFIX, FileLoader, locate
from referee.logs.chats.read import Chat
from referee.logs.faq import parse_faq
from referee.logs.metadata import read_result
from referee.logs.notation.vocabulary import match_name
from referee.logs.read import Log, read_log
from referee.logs.resolve import Overrides, ResolvedLog, resolve_log
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Verdict
from referee.replay.stepper import Recording
from referee.text import shorten

_WRAPPER = TextWrapper(80, "  ", "    ", break_on_hyphens=False, break_long_words=False)
# The names of a ruling and of one of its readings.
Reading = tuple[str, str]


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NO_RESULT = "no result"


class Difference(NamedTuple):
    """One key whose expected value differs from the replay's."""

    key: str
    expected: Any
    found: Any


@dataclass
class ScenarioRun:
    """A scenario that has been run. `error` says why it couldn't be compared with its result."""

    file: str
    title: str | None = None
    expected: dict[str, Any] = field(default_factory=dict)
    report: Report | None = None
    outcome: Outcome | None = None
    differences: list[Difference] = field(default_factory=list)
    error: Unreadable | None = None

    @property
    def status(self) -> Status:
        if self.error or self.differences:
            return Status.FAILED
        return Status.PASSED if self.expected else Status.NO_RESULT


def run_file(
    path: Path, overrides: Overrides, game: str | None, players: Sequence[str] = ()
) -> Iterator[ScenarioRun]:
    """Runs a scenario, or every question of a FAQ, with a trace."""
    if path.suffix != FAQ_SUFFIX:
        yield run_scenario(path, overrides, Recording.TRACE, game, players)
        return
    try:
        entries = parse_faq(FileLoader().read(path), str(path)).entries
    except Unreadable as error:
        yield ScenarioRun(str(path), error=error)
        return
    for entry in (entry for entry in entries.values() if entry.has_table):
        read = partial(entry.log, path.with_suffix(SUFFIX).name)
        run = _run(str(path), read, overrides, Recording.TRACE)
        run.title = entry.question
        if run.outcome and run.status is Status.PASSED:
            known = rules_tried(run.outcome) | set(run.outcome.resolved.setting.ruleset.rulings)
            if idle := next((name for name in entry.rules if name not in known), None):
                message = _("'{name}' isn't a ruling, or a rule that takes part in this question's table")
                run.error = entry.document.error(message.format(name=shorten(idle)), idle)
        yield run


def run_scenario(
    path: Path,
    overrides: Overrides = Overrides(),
    recording: Recording = Recording.FAST,
    game: str | None = None,
    players: Sequence[str] = (),
) -> ScenarioRun:
    """Replays a scenario and compares its result. It raises nothing, so one bad file never stops a batch."""
    return _run(str(path), partial(read_log, path, game, players), overrides, recording)


def _run(file: str, read: Callable[[], Log], overrides: Overrides, recording: Recording) -> ScenarioRun:
    run = ScenarioRun(file)
    try:
        log = read()
        if isinstance(log.document, Chat):
            # Its result may name players, who are known only once its moves are.
            log = resolve_log(log, overrides).log
        run.title = None if log.get("title") is None else str(log.get("title"))
        run.expected = read_result(log)
        if not run.expected:
            return run
        try:
            resolved = resolve_log(log, overrides)
            # A question's table is told in full.
            run.outcome = play(resolved.strict() if file.endswith(FAQ_SUFFIX) else resolved, recording)
            run.report = build_report(run.outcome)
            if rule := run.expected.get("rule"):
                ruleset = run.outcome.resolved.setting.ruleset
                run.expected["rule"] = match_name(ruleset, rule, ruleset.rules, "rule") or rule
        except RulesetError:
            # Fail the scenario: a broken ruleset mustn't pass as an expected verdict of `unreadable`.
            raise
        except Unreadable as error:
            run.report = unreadable_report(run.file, "+".join(log.games), error)
    except Unreadable as error:
        run.error = error
        return run
    run.differences = _compare(run.expected, run.report)
    return run


def _compare(result: dict[str, Any], found: Report) -> list[Difference]:
    problem: dict[str, Any] = found.problem or {}
    actual = {
        "verdict": found.verdict,
        "finished": found.finished,
        "winners": sorted(found.winners),
        "scores": {name: found.scores[name] for name in result.get("scores", ()) if name in found.scores},
        "line": problem.get("line"),
        "rule": problem.get("rule"),
    }
    return [Difference(key, wanted, actual[key]) for key, wanted in result.items() if wanted != actual[key]]


# ---- Coverage


@dataclass
class FileCoverage:
    """The rules and readings that one file declares, and what the scenarios did with them.

    `named` is true if some scenario has this file as its game. `rules` maps each rule to whether it can
    be broken, and `readings` maps each reading to whether a scenario's result depends on it.
    """

    name: str
    named: bool = False
    rules: dict[str, bool] = field(default_factory=dict)
    readings: dict[Reading, bool] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)

    @property
    def never_applied(self) -> list[str]:
        return [rule for rule in self.rules if rule not in self.fired | self.broken]

    @property
    def never_broken(self) -> list[str]:
        return [rule for rule in self.rules if self.rules[rule] and rule in self.fired - self.broken]

    @property
    def never_used(self) -> list[str]:
        return ["=".join(reading) for reading, is_used in self.readings.items() if not is_used]

    @property
    def complete(self) -> bool:
        return not (self.never_applied or self.never_broken or self.never_used)


class Coverage:
    """Coverage by file. A variant's scenario also counts for the rules that its base declares."""

    def __init__(self) -> None:
        self._files: dict[str, FileCoverage] = {}

    @property
    def rulesets(self) -> list[FileCoverage]:
        """The files that some scenario names as its game, and that declare anything to cover."""
        return [one for one in self._files.values() if one.named and (one.rules or one.readings)]

    def add(self, run: ScenarioRun) -> None:
        """Adds a scenario that was run with Recording.TRACE. It covers rules only if it passed."""
        if (outcome := run.outcome) is None:
            return
        log, ruleset = outcome.resolved.log, outcome.resolved.setting.ruleset
        files = {file: self._file(file) for file in ruleset.files}
        for game in log.games:
            self._file(str(locate(game.strip(), log.folder))).named = True
        rules = {name: files[rule.place.file] for name, rule in ruleset.rules.items()}
        rulings = {one.name: files[one.place.file] for one in ruleset.rulings.values()}
        for name, covered in rules.items():
            covered.rules[name] = covered.rules.get(name, False) or ruleset.rules[name].can_break
        self._add_repeats(outcome, run.status is Status.PASSED)
        for name, covered in rulings.items():
            for choice in ruleset.rulings[name].readings:
                covered.readings.setdefault((name, choice), False)
        if run.status is not Status.PASSED:
            return
        for name in rules_used(outcome):
            # A rule that was replaced by one with no logic still fires, but that tests nothing.
            if not ruleset.rules[name].emptied:
                rules[name].fired.add(name)
        if outcome.problem and outcome.problem.rule:
            rules[outcome.problem.rule].broken.add(outcome.problem.rule)
        for name, covered in rulings.items():
            reading = (name, outcome.resolved.setting.rulings[name])
            if not covered.readings[reading]:
                covered.readings[reading] = _hangs_on(run.expected, outcome.resolved, name)

    def _add_repeats(self, outcome: Outcome, has_passed: bool) -> None:
        """Counts each phase that plays another again as a rule, since it has none of its own."""
        ruleset = outcome.resolved.setting.ruleset
        played = [repeated_phase(ruleset, event) for event in outcome.replay.history if has_passed]
        for phase in (phase for phase in ruleset.phases if phase.again):
            covered = self._file(phase.place.file)
            name = f"phase {phase.name}" if phase.name in ruleset.rules else phase.name
            covered.rules[name] = False
            covered.fired |= {name} if phase in played else set()

    def _file(self, file: str) -> FileCoverage:
        return self._files.setdefault(os.path.realpath(file), FileCoverage(Path(file).stem))


def _hangs_on(expected: dict[str, Any], resolved: ResolvedLog, ruling: str) -> bool:
    """Whether a scenario would fail under another reading. Merely running under one proves nothing."""
    others = [{name: reading} for name, reading in other_readings(resolved.setting) if name == ruling]
    return not others or any(
        _compare(expected, build_report(play(resolved.with_rulings(other)))) for other in others
    )


# ---- The results as text and as JSON


def scenario_lines(run: ScenarioRun) -> Iterator[str]:
    """Why a scenario didn't pass. It is empty for one that did."""
    if run.status is Status.NO_RESULT:
        text = _("{file}: not tested: it has no 'result', like: result: {{verdict: legal}}")
        yield text.format(file=run.file)
    elif run.status is Status.FAILED:
        yield f"{run.file}: {_('failed')}" + (f": {run.title}" if run.title else "")
        if run.error:
            yield from (f"  {line}" for line in error_lines(run.error, _("unreadable")))
            return
        for key, expected, found in run.differences:
            text = _("{key}: expected {expected}, found {found}")
            yield "  " + text.format(key=key, expected=_as_written(expected), found=_as_written(found))
        if run.report and run.report.problem:
            yield "  " + ProblemText(Verdict(run.report.verdict), **run.report.problem).headline(run.file)


def _as_written(value: Any) -> str:
    """Formats a value as it would be written in a log's `result`."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_as_written(item)}" for name, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    if isinstance(value, bool):
        return str(value).lower()
    return "null" if value is None else str(value)


def coverage_lines(covered: FileCoverage) -> Iterator[str]:
    """How much of a file is covered, and the names of what isn't."""
    gaps = len(covered.never_applied) + len(covered.never_broken)
    rules, readings, used = len(covered.rules), len(covered.readings), sum(covered.readings.values())
    text = _("{ruleset}: {exercised} of {rules} rules exercised")
    if readings:
        text = _("{ruleset}: {exercised} of {rules} rules exercised, {used} of {readings} readings used")
    yield text.format(ruleset=covered.name, exercised=rules - gaps, rules=rules, used=used, readings=readings)
    for text, names in (
        (_("never applied: {names}"), covered.never_applied),
        (_("never broken: {names}"), covered.never_broken),
        (_("no result hangs on: {names}"), covered.never_used),
    ):
        if names:
            yield from _WRAPPER.wrap(text.format(names=", ".join(names)))


def summary_line(statuses: Counter[Status]) -> str:
    passed, failed, untested = (statuses[one] for one in (Status.PASSED, Status.FAILED, Status.NO_RESULT))
    text = _("{passed} passed, {failed} failed")
    if untested:
        text = _("{passed} passed, {failed} failed, {untested} without a result")
    return text.format(passed=passed, failed=failed, untested=untested)


def scenario_data(run: ScenarioRun) -> dict[str, Any]:
    problem: dict[str, Any] | None = run.report.problem if run.report else None
    if error := run.error:
        line = error.place.line if error.place else None
        problem = {"line": line, "rule": None, "message": error.message}
    return {
        "file": run.file,
        "title": run.title,
        "status": run.status,
        "differences": [difference._asdict() for difference in run.differences],
        "problem": problem,
    }


def coverage_data(covered: FileCoverage) -> dict[str, Any]:
    return {
        "ruleset": covered.name,
        "rules": len(covered.rules),
        "readings": len(covered.readings),
        "never_applied": covered.never_applied,
        "never_broken": covered.never_broken,
        "never_used": covered.never_used,
    }
