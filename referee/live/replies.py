"""What a live game says of a change, and of where it stands."""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq
from typing import Any

from referee.errors import RulesetError
from referee.explain.checking import verdict_lines
from referee.explain.report import Checked, Record, report, warning_record
from referee.explain.story import latest_news
from referee.explain.words.problems import error_lines
from referee.explain.words.table import table_data
from referee.i18n import _
from referee.live.draft import Draft
from referee.live.log_version import LogVersion
from referee.live.prompts import owed_lines
from referee.live.reasons import standing_account
from referee.live.requests import Reply, Status, Written
from referee.logs.entries import WrittenMove
from referee.logs.notation.write import Writer, title
from referee.logs.position import write_position
from referee.replay.outcome import Outcome


def after_writing(before: LogVersion, edition: LogVersion, draft: Draft, lines: range) -> Reply:
    names, waiting = (
        edition.script.setting.names,
        [] if edition.problem else edition.at_decision.replay.unchecked,
    )
    reply: Reply = {
        "written": [
            {"line": line, "text": str(entry)} for line, entry in zip(lines, draft.entries, strict=False)
        ],
        "passed": [names[seat] for seat in dict.fromkeys(draft.passed)],
        "waiting": [
            entry.text if isinstance(entry, WrittenMove) else type(entry).__name__.lower()
            for entry in waiting
            if entry.line in lines
        ],
        "warnings": list(_new_warnings(before, edition, lines)),
    }
    only_notes = all(entry.key == "note" for entry in draft.entries) and not (
        before.problem or edition.problem
    )
    return reply if only_notes else reply | after_change(before, edition)


def _new_warnings(before: LogVersion, edition: LogVersion, lines: range) -> list[Record]:
    writer, earlier = Writer(edition.script.setting), before.at_decision.replay.stepper.warnings
    # A edition that was continued shares most of its warnings, and those needn't be worded again.
    shared = set(map(id, earlier))
    found = [
        warning_record(writer, one)
        for one in edition.at_decision.replay.stepper.warnings
        if id(one) not in shared
    ]
    if all(warning.line in lines for warning in found):
        return found
    old = Writer(before.script.setting)
    known = {(warning.rule, warning_record(old, warning).message) for warning in earlier}
    return [
        warning for warning in found if (warning.rule, warning.message) not in known or warning.line in lines
    ]


def after_going_back(before: LogVersion, edition: LogVersion) -> Reply:
    gone, come = changed_entries(before, edition)
    reply: Reply = {"removed": [*map(before.layout.source, gone)], **after_change(before, edition)}
    return reply | {"written": entries(edition, come)} if come else reply


def changed_entries(before: LogVersion, edition: LogVersion) -> tuple[range, range]:
    """The indexes of those that have gone, and of those that have come in their place."""
    old, new = before.layout.entries, edition.layout.entries

    def alike(one: Iterable[Any], other: Iterable[Any]) -> int:
        return sum(takewhile(bool, map(eq, one, other)))

    start = alike(old, new)
    end = alike(reversed(old[start:]), reversed(new[start:]))
    return range(start, len(old) - end), range(start, len(new) - end)


def entries(edition: LogVersion, indexes: range) -> list[Written]:
    return [{"line": edition.layout.entries[at].line, "text": edition.layout.source(at)} for at in indexes]


def after_change(before: LogVersion, edition: LogVersion) -> Reply:
    reply: Reply = {"status": status(edition)}
    for entry in before.at_decision.replay.unchecked if edition.problem and not before.problem else ():
        if edition.problem and entry.line == edition.problem.line:
            reply["overdue"] = entry.line
    return reply


def status(edition: LogVersion) -> Status:
    state, problem = edition.at_decision.state, edition.problem
    found: Status = {
        "game": title(state.setting.ruleset),
        "players": list(state.setting.names),
        "round": state.round,
        "phase": state.phase_name,
        "over": state.ended is not None,
        "one_board": state.current.in_turn and state.setting.ruleset.grid is not None,
        "problem": None,
        "lines": [],
    }
    try:
        if problem:
            found["problem"] = standing_account(edition, problem)
        else:
            found["lines"] = result_lines(edition.outcome()) if found["over"] else owed_lines(edition.fed)
    except RulesetError as error:
        # Looking ahead has failed, which is no refusal of the entry just written.
        found["lines"] = list(error_lines(error, _("error")))
    return found


def table(edition: LogVersion) -> Reply:
    found, state = status(edition), edition.at_decision.state
    try:
        return {"status": found, "table": table_data(state), "position": write_position(state)}
    except RulesetError as error:
        found["lines"] = found["lines"] if edition.problem else list(error_lines(error, _("error")))
        return {"status": found}


def result_lines(outcome: Outcome) -> list[str]:
    return list(verdict_lines(Checked(report(outcome), outcome), latest_news(outcome)))
