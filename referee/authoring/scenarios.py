"""`test`: checks scenarios against their expected results, and finds untested rules and readings."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path
from textwrap import TextWrapper
from typing import Any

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
from referee.yamlfile import dump

_WRAPPER = TextWrapper(80, "  ", "    ", break_on_hyphens=False, break_long_words=False)


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NO_RESULT = "no result"


@dataclass
class ScenarioRun:
    """A scenario that has been run. `error` says why it couldn't be compared with its result.

    Each of the `differences` has a `key` of the result, with its `expected` and `found` values.
    """

    file: str
    title: str | None = None
    expected: dict[str, Any] = field(default_factory=dict)
    report: Report | None = None
    outcome: Outcome | None = None
    differences: list[dict[str, Any]] = field(default_factory=list)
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
        yield _run(str(path), partial(read_log, path, game, players), overrides, Recording.TRACE)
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


def run_scenario(path: Path) -> ScenarioRun:
    """Runs one scenario quickly, with no trace."""
    return _run(str(path), partial(read_log, path), Overrides(), Recording.FAST)


def _run(file: str, read: Callable[[], Log], overrides: Overrides, recording: Recording) -> ScenarioRun:
    """Replays a log and compares its result. It raises nothing, so one bad file never stops a batch."""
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
        resolved = resolve_log(log, overrides)
        # A question's table is told in full.
        run.outcome = play(resolved.strict() if file.endswith(FAQ_SUFFIX) else resolved, recording)
        run.report, ruleset = build_report(run.outcome), resolved.setting.ruleset
        if rule := run.expected.get("rule"):
            run.expected["rule"] = match_name(ruleset, rule, ruleset.rules, "rule") or rule
    except Unreadable as error:
        # A broken ruleset mustn't pass as an expected verdict of `unreadable`.
        if isinstance(error, RulesetError) or not run.expected:
            run.error = error
            return run
        run.report = unreadable_report(file, "+".join(log.games), error)
    run.differences = _compare(run.expected, run.report)
    return run


def _compare(result: dict[str, Any], found: Report) -> list[dict[str, Any]]:
    problem: dict[str, Any] = found.problem or {}
    actual = {
        "verdict": found.verdict,
        "finished": found.finished,
        "winners": sorted(found.winners),
        "scores": {name: found.scores[name] for name in result.get("scores", ()) if name in found.scores},
        "line": problem.get("line"),
        "rule": problem.get("rule"),
    }
    return [
        {"key": key, "expected": result[key], "found": actual[key]}
        for key in result
        if result[key] != actual[key]
    ]


# ---- Coverage


@dataclass
class FileCoverage:
    """The rules and readings that one file declares, and what the scenarios did with them.

    `named` is true if some scenario has this file as its game. `rules` maps each rule to whether it can
    be broken, and `readings` maps each `ruling=reading` to whether a scenario's result depends on it.
    """

    name: str
    named: bool = False
    rules: dict[str, bool] = field(default_factory=dict)
    readings: dict[str, bool] = field(default_factory=dict)
    fired: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)

    @property
    def gaps(self) -> dict[str, list[str]]:
        """The names of what isn't covered, under their keys in JSON."""
        return {
            "never_applied": [rule for rule in self.rules if rule not in self.fired | self.broken],
            "never_broken": [
                rule for rule in self.rules if self.rules[rule] and rule in self.fired - self.broken
            ],
            "never_used": [reading for reading, is_used in self.readings.items() if not is_used],
        }

    def as_dict(self) -> dict[str, object]:
        return {"ruleset": self.name, "rules": len(self.rules), "readings": len(self.readings), **self.gaps}


class Coverage:
    """Coverage by file. A variant's scenario also counts for the rules that its base declares."""

    def __init__(self) -> None:
        self._files: dict[str, FileCoverage] = {}

    @property
    def rulesets(self) -> list[FileCoverage]:
        """The files that some scenario names as its game, and that declare anything to cover."""
        return [one for one in self._files.values() if one.named and (one.rules or one.readings)]

    def add(self, outcome: Outcome, expected: dict[str, Any], has_passed: bool) -> None:
        """Adds a scenario that was run with Recording.TRACE. It covers rules only if it passed."""
        log, setting, ruleset = (
            outcome.resolved.log,
            outcome.resolved.setting,
            outcome.resolved.setting.ruleset,
        )
        files = {file: self._file(file) for file in ruleset.files}
        for game in log.games:
            self._file(str(locate(game.strip(), log.folder))).named = True
        used, problem = (rules_used(outcome), outcome.problem) if has_passed else ((), None)
        for name, rule in ruleset.rules.items():
            covered = files[rule.place.file]
            covered.rules[name] = covered.rules.get(name, False) or rule.can_break
            # A rule that was replaced by one with no logic still fires, but that tests nothing.
            if name in used and not rule.emptied:
                covered.fired.add(name)
            if problem and problem.rule == name:
                covered.broken.add(name)
        # A phase that plays another again counts as a rule, since it has none of its own.
        played = [repeated_phase(ruleset, event) for event in outcome.replay.history if has_passed]
        for phase in (phase for phase in ruleset.phases if phase.again):
            covered = files[phase.place.file]
            name = f"phase {phase.name}" if phase.name in ruleset.rules else phase.name
            covered.rules[name] = False
            covered.fired |= {name} if phase in played else set()
        for name, ruling in ruleset.rulings.items():
            readings = files[ruling.place.file].readings
            for choice in ruling.readings:
                key, is_tried = f"{name}={choice}", has_passed and choice == setting.rulings[name]
                readings[key] = readings.get(key) or (
                    is_tried and _hangs_on(expected, outcome.resolved, name)
                )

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
        for difference in run.differences:
            # Each value is given as a log's `result` would have it.
            words = {
                key: one if isinstance(one, str) else dump(one, inline=True)
                for key, one in difference.items()
            }
            yield "  " + _("{key}: expected {expected}, found {found}").format(**words)
        if run.report and run.report.problem:
            yield "  " + ProblemText(Verdict(run.report.verdict), **run.report.problem).headline(run.file)


def coverage_lines(covered: FileCoverage) -> Iterator[str]:
    """How much of a file is covered, and the names of what isn't."""
    unapplied, unbroken, unused = covered.gaps.values()
    rules, readings = len(covered.rules), len(covered.readings)
    text = _("{ruleset}: {exercised} of {rules} rules exercised")
    if readings:
        text = _("{ruleset}: {exercised} of {rules} rules exercised, {used} of {readings} readings used")
    exercised, used = rules - len(unapplied) - len(unbroken), readings - len(unused)
    yield text.format(ruleset=covered.name, exercised=exercised, rules=rules, used=used, readings=readings)
    texts = _("never applied: {names}"), _("never broken: {names}"), _("no result hangs on: {names}")
    for text, names in zip(texts, (unapplied, unbroken, unused), strict=True):
        yield from _WRAPPER.wrap(text.format(names=", ".join(names))) if names else ()


def summary_line(statuses: Counter[Status]) -> str:
    text = _("{passed} passed, {failed} failed")
    if untested := statuses[Status.NO_RESULT]:
        text = _("{passed} passed, {failed} failed, {untested} without a result")
    return text.format(passed=statuses[Status.PASSED], failed=statuses[Status.FAILED], untested=untested)


def scenario_data(run: ScenarioRun) -> dict[str, object]:
    problem: dict[str, Any] | None = run.report.problem if run.report else None
    if error := run.error:
        problem = {"line": error.place.line if error.place else None, "rule": None, "message": error.message}
    about = {"file": run.file, "title": run.title, "status": run.status}
    return {**about, "differences": run.differences, "problem": problem}
