"""Holding scenarios to their results."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from referee.errors import RulesetError, Unreadable, suggest
from referee.i18n import _
from referee.logs.read import NOTHING, Log, read_log
from referee.logs.script import Overrides, read_script
from referee.notation.names import match_name
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Verdict
from referee.replay.stepper import Care
from referee.text import fold, shorten
from referee.words.report import Report, report, unreadable_report
from referee.yamlfile import Text

_SUFFIXES = (".yaml", ".yml")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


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


def find_scenarios(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The files named, and the YAML files anywhere under the folders named, each once."""
    found: dict[str, Path] = {}
    for path in map(Path, paths):
        files = list(_files_under(path)) if path.is_dir() else [path]
        if not files:
            raise Unreadable(_("the folder {folder} has no .yaml file").format(folder=path))
        for file in files:
            found.setdefault(os.path.abspath(file), file)
    return list(found.values())


def _files_under(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        # A folder passed over in silence would look as if its scenarios had passed.
        raise Unreadable(
            _("{file} can't be opened: {cause}").format(file=error.filename, cause=error.strerror)
        )

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.lower().endswith(_SUFFIXES) and not name.startswith("."):
                yield Path(parent, name)


def run_scenario(path: Path, overrides: Overrides = Overrides(), care: Care = Care.FAST) -> Case:  # noqa: B008
    """Whatever is wrong with the file is part of the answer, so that one bad file never stops a batch."""
    case = Case(str(path))
    try:
        log = read_log(path)
        case.title = None if log.get("title") is None else str(log.get("title"))
        case.result = _read_result(log)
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


def _read_result(log: Log) -> dict[str, Any]:
    def refuse(message: str, text: Text) -> Unreadable:
        return Unreadable(message, log.document.place(text))

    def is_nothing(text: Text) -> bool:
        return fold(text) in (*NOTHING, "none")

    def number(text: Text) -> int | None:
        try:
            return None if is_nothing(text) else int(text)
        except ValueError:
            raise refuse(_("'{word}' should be a number, or null").format(word=shorten(text)), text) from None

    def player(text: Text) -> str:
        names = [str(name) for name in log.get("players")]
        for name in names:
            if fold(name) == fold(text):
                return name
        raise refuse(
            _("the result names '{name}', who isn't playing").format(name=shorten(text))
            + suggest(text, names),
            text,
        )

    result: dict[str, Any] = {}
    for key, value in log.get("result", {}).items():
        match key:
            case "verdict":
                result["verdict"] = str(value)
            case "finished":
                if fold(value) not in _FLAGS:
                    raise refuse(_("'finished' is true or false"), value)
                result["finished"] = _FLAGS[fold(value)]
            case "winners":
                result["winners"] = sorted(map(player, value))
            case "scores":
                result["scores"] = {player(name): number(score) for name, score in value.items()}
            case "line":
                result["line"] = number(value)
            case "rule":
                result["rule"] = None if is_nothing(value) else fold(value)
    # Without this, a log that stopped early at a foul would pass on `finished: false` alone.
    if result and not (result.get("line") or result.get("rule")):
        result = {"verdict": Verdict.LEGAL.value} | result
    return result
