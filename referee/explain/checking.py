"""Checking one log, from its file to its report."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from referee import limits
from referee.errors import RulesetError, Unreadable
from referee.explain.report import Checked, Record, Report, main_caveat, report, unreadable_report
from referee.explain.words.owed import next_text
from referee.explain.words.problems import error_lines, excerpt, foul_lines, problem_line
from referee.explain.words.result import is_out, result_text, score_text, tie_break_text, who_wins
from referee.explain.words.rules import cite, ruling_flag
from referee.i18n import _
from referee.logs.notation.write import Writer
from referee.logs.read import RawLog, read_raw
from referee.logs.script import Overrides, in_order, whole_script
from referee.replay.outcome import Outcome, place_of, play
from referee.replay.problems import Mismatch, NotRead, Problem, Verdict
from referee.text import printable, shorten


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


_WARNINGS = 10


def verdict_lines(checked: Checked, news: Iterable[str] = ()) -> Iterator[str]:
    """`news` is what happened last, and is given only for a legal log."""
    report, outcome, error = checked
    error = error or (outcome.problem.error if outcome and isinstance(outcome.problem, NotRead) else None)
    if isinstance(error, RulesetError):
        cause = _("its ruleset has a mistake, which is no fault of the players")
        yield f"{report.file}: {_('unreadable')}: {cause}"
        yield from error_lines(error, _("error"))
    elif error and error.place:
        yield from error_lines(error, _("unreadable"))
    elif error:
        yield f"{report.file}: {_('unreadable')}: {error.message}"
    elif outcome and outcome.problem:
        yield from _problem(report, outcome, outcome.problem)
    elif outcome:
        answer = result_text(outcome) if report.finished else headline(report)
        yield f"{report.file}: " + _("{what}: {value}").format(what=_("legal"), value=answer)
        yield from (f"  {line}" for line in _scores(report, outcome))
    if outcome:
        yield from (f"  {line}" for line in _warnings(report, outcome))
    if outcome and outcome.problem and not isinstance(error, RulesetError):
        yield from _later(outcome, error)
    if len(report.unreadable) == limits.UNREADABLE_LINES:
        yield _("I stopped after {count} that can't be read; there may be more.").format(
            count=len(report.unreadable)
        )
    if outcome and report.verdict == Verdict.LEGAL:
        yield from (f"  {line}" for line in (*news, *_ahead(report, outcome)))


def _later(outcome: Outcome, told: Unreadable | None) -> Iterator[str]:
    """The lines past the problem that can't be read."""
    for error in in_order(outcome.script.unread):
        if not told or (error.place, error.message) != (told.place, told.message):
            yield from error_lines(
                error, _("unreadable") if told else _("also to be mended, as it can't be read")
            )


def headline(report: Report) -> str:
    return who_wins(report.winners) if report.finished else _("the game isn't over")


def score_list(report: Report, outcome: Outcome) -> str:
    return _(", ").join(f"{name} {_score(report, outcome, name)}" for name in report.scores)


def _score(report: Report, outcome: Outcome, name: str) -> str:
    if (score := report.scores[name]) is not None:
        return str(score)
    return _("out") if is_out(outcome, outcome.script.setting.names.index(name)) else "?"


def _problem(report: Report, outcome: Outcome, problem: Problem) -> Iterator[str]:
    yield problem_line(Writer(outcome.script.setting), problem, report.file)
    places = [place_of(outcome.script, problem)]
    if isinstance(problem, Mismatch):
        places = [difference.place for difference in problem.differences[:3]]
    for place in filter(None, dict.fromkeys(places)):
        yield from excerpt(place)
    if problem.rule:
        yield f"  {cite(outcome.script.setting.ruleset, problem.rule)}"
    if report.help:
        yield from help_lines(report, outcome)


def _scores(report: Report, outcome: Outcome) -> Iterator[str]:
    if not report.finished:
        yield _("scores so far: {scores}").format(scores=score_list(report, outcome))
        return
    yield from (score_text(outcome, seat) for seat in range(len(outcome.scores)))
    if (winning := outcome.script.setting.ruleset.winning) and tie_break_text(outcome):
        yield cite(outcome.script.setting.ruleset, winning.rule)
    yield _("The game ended in round {round}.").format(round=outcome.state.round)


def _ahead(report: Report, outcome: Outcome) -> Iterator[str]:
    if not report.finished and (owed := outcome.owing) and owed.owed:
        yield next_text(Writer(outcome.script.setting), owed)
    if report.unchecked:
        lines = list(dict.fromkeys(str(waiting.line) for waiting in report.unchecked))
        text = (
            _("not checked yet, as it waits for other players: line {lines}")
            if len(lines) == 1
            else _("not checked yet, as they wait for other players: lines {lines}")
        )
        yield text.format(lines=_(", ").join(lines))
    if note := main_caveat(outcome.replay.stepper):
        yield _("note: {text}").format(text=note)


def _warnings(report: Report, outcome: Outcome) -> Iterator[str]:
    writer = Writer(outcome.script.setting)
    for warning in report.warnings[:_WARNINGS]:
        line = _("line {line}").format(line=warning.line) if warning.line else None
        where = _(", ").join(filter(None, [line, warning.rule and writer.text(warning.rule, "rule")]))
        text = _("warning ({where}): {message}") if where else _("warning: {message}")
        yield text.format(where=where, message=warning.message)
    if (more := len(report.warnings) - _WARNINGS) > 0:
        yield _("warnings not shown: {count} (--json lists them all)").format(count=more)


_CASES = 8


def help_lines(report: Report, outcome: Outcome) -> Iterator[str]:
    found, writer = report.help, Writer(outcome.script.setting)
    yield from (f"  {line}" for line in foul_lines(found))
    for saving in found.get("rulings", ()):
        ruling = writer.ruleset.rulings[saving.ruling]
        yield "  " + _("the whole log is legal with {flag}: {case} {answer}").format(
            flag=ruling_flag(writer.ruleset, saving.ruling, saving.reading),
            case=writer.text(ruling.sentence),
            answer=writer.text(ruling.readings[saving.reading]),
        )
    if "unknown" in found:
        yield from (f"  {line}" for line in _unknown(found.unknown))
    if "suggestions" in found:
        yield from _suggestions(found, outcome.script.log.document.lines)
    elif report.verdict == Verdict.MISMATCH:
        yield "  " + _("to look for a slip in an earlier line, add --suggest")


def _unknown(unknown: Record) -> Iterator[str]:
    if unknown.not_tried == "several":
        (_name, line), *others = {(one.name, one.line) for one in unknown.missing}
        if line and not others:
            yield _("write them out: they are left unknown at line {line}").format(line=line)
        else:
            yield _("once only one of these is missing, I can say which values would fit")
    elif unknown.not_tried == "too-many":
        yield _("there are too many values that it could have had to try them all")
    elif unknown.not_tried == "time":
        yield _("there wasn't time to try every value that it could have had")
    if not unknown.cases:
        return
    name = unknown.missing[0].name
    fitting = [case for case in unknown.cases if case.verdict in (Verdict.LEGAL, Verdict.UNDETERMINED)]
    if not fitting:
        yield _("no value of {name} makes the rest of the log hold, so something else is wrong too").format(
            name=name
        )
        return
    if all(case.verdict == Verdict.UNDETERMINED for case in unknown.cases):
        yield _("more is missing than {name}, and the values either matter or are too many to try").format(
            name=name
        )
        return
    legal = [case for case in fitting if case.verdict == Verdict.LEGAL]
    for case in fitting[:_CASES]:
        if len(unknown.cases) == 1:
            condition = _("whatever {name} was").format(name=name)
        else:
            condition = _("if {name} was {values}").format(name=name, values=case.text)
        if case.verdict == Verdict.UNDETERMINED:
            text = _("it holds as far as line {line}, where more is missing, {condition}")
            yield text.format(line=case.line, condition=condition)
        else:
            result = f": {_result(case)}" if case.finished or len(legal) > 1 else ""
            yield _("legal {condition}").format(condition=condition) + result
            if case.news and len(legal) == 1:
                yield "  " + _("with {value}, for example: {news}").format(
                    value=case["values"][0], news=case.news
                )
    if len(fitting) > _CASES:
        yield _("other outcomes: {count} (--json lists them all)").format(count=len(fitting) - _CASES)
    elif len(fitting) < len(unknown.cases):
        yield _("with any other value, the log doesn't hold")


def _result(case: Record) -> str:
    scores = _(", ").join(f"{name} {'-' if score is None else score}" for name, score in case.scores.items())
    if not case.finished:
        return _("scores so far: {scores}").format(scores=scores)
    return f"{who_wins(case.winners)} ({scores})"


def _suggestions(found: Record, source: list[str]) -> Iterator[str]:
    if found.suggestions:
        yield "  " + _("possible slips, likeliest first (the file hasn't been changed):")
    else:
        yield "  " + _("I found no single edit that makes the whole log hold")
    for rank, suggestion in enumerate(found.suggestions, 1):
        first, *others = suggestion.edits
        yield f"  {rank}. " + _("line {line}: {edit}").format(line=first.line, edit=first.message)
        if first.line <= len(source):
            yield f"{first.line:>9} | {shorten(printable(source[first.line - 1]).rstrip(), 90)}"
        for edit in others:
            text = _("or {edit}") if edit.line == first.line else _("or at line {line}: {edit}")
            yield "     " + text.format(line=edit.line, edit=edit.message)
        if suggestion.more:
            yield "     " + _("other edits here that would do: {count}").format(count=suggestion.more)
        if suggestion.holds_to:
            text = _("the log then holds as far as line {line}, where there is another problem")
            yield "     " + text.format(line=suggestion.holds_to)
    if found.search.out_of_time:
        text = _("the search ran out of time after {count} edits, so there may be others")
        yield "  " + text.format(count=found.search.tried)
