"""Checking one log, from its file to its report."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from referee.errors import Unreadable
from referee.explain.report import Checked, Report, report, unreadable_report
from referee.logs.read import RawLog, read_raw
from referee.logs.script import Overrides, whole_script
from referee.replay.outcome import play
from referee.replay.problems import Verdict


def check_log(
    file: str, read: Callable[[], RawLog], overrides: Overrides, fence: Path | None = None
) -> Checked:
    raw = None
    try:
        outcome = play(whole_script(raw := read(), overrides, fence))
        return Checked(report(outcome), outcome)
    except Unreadable as error:
        return Checked(unreadable_report(file, _game_of(raw), error), None, error)


def _game_of(raw: RawLog | None) -> str | None:
    with suppress(Unreadable):
        return "+".join(raw.log().games) if raw else None
    return None


def with_help(checked: Checked, suggest: bool = False) -> Checked:
    """Fills in `report.help`. A legal log needs none, and imports nothing for it."""
    if checked.outcome and checked.report.verdict not in (Verdict.LEGAL, Verdict.UNREADABLE):
        from referee.explain.repair.help import extra_help

        checked.report.help = extra_help(checked.outcome, suggest)
    return checked


def check(
    log: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    rulings: Mapping[str, str] | None = None,
    suggest: bool = False,
    game: str | None = None,
) -> Report:
    """The verdict on a log file. One that can't be read gives the verdict "unreadable", not an exception.

    `game` is for a sheet or log that names none.
    """
    overrides = Overrides((), list((options or {}).items()), list((rulings or {}).items()))
    return with_help(check_log(os.fspath(log), partial(read_raw, log, game), overrides), suggest).report
