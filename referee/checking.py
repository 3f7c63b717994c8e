"""Checking one log, from its file to its report."""

import os
from collections.abc import Callable, Mapping
from typing import Any

from referee.errors import Unreadable
from referee.logs.read import Log, read_log
from referee.logs.script import Overrides, read_script
from referee.replay.outcome import play
from referee.replay.problems import Verdict
from referee.words.report import Checked, Report, report, unreadable_report


def check_log(file: str, read: Callable[[], Log], overrides: Overrides) -> Checked:
    log = None
    try:
        log = read()
        outcome = play(read_script(log, overrides))
        return Checked(report(outcome), outcome)
    except Unreadable as error:
        return Checked(unreadable_report(file, "+".join(log.games) if log else None, error), None, error)


def with_help(checked: Checked, suggest: bool = False) -> Checked:
    """Fills in `report.help`. A legal log needs none, and imports nothing for it."""
    if checked.outcome and checked.report.verdict not in (Verdict.LEGAL, Verdict.UNREADABLE):
        from referee.repair.help import extra_help

        checked.report.help = extra_help(checked.outcome, suggest)
    return checked


def check(
    log: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    rulings: Mapping[str, str] | None = None,
    suggest: bool = False,
) -> Report:
    """The verdict on a log file. One that can't be read gives the verdict "unreadable", not an exception."""
    overrides = Overrides((), list((options or {}).items()), list((rulings or {}).items()))
    return with_help(check_log(os.fspath(log), lambda: read_log(log), overrides), suggest).report
