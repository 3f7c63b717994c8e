"""What `test` tells a person, and its JSON."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from typing import Any

from referee.authoring.casebook import Case, Grade
from referee.authoring.coverage import Covered
from referee.explain.words.excerpt import error_lines
from referee.i18n import _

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
