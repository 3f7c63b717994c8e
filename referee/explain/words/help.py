"""The help under a verdict, in words: the cause, what would have been legal, and what would mend the log."""

from collections.abc import Iterator
from typing import Any

from referee.explain.report import Record, Report
from referee.explain.words.phrases import cite, ruling_flag, who_wins
from referee.explain.words.problems import problem_line
from referee.i18n import _
from referee.logs.notation.write import Writer
from referee.replay.outcome import Outcome
from referee.replay.problems import Problem, Verdict
from referee.text import printable, shorten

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


def problem_lines(
    writer: Writer, problem: Problem, file: str | None, found: dict[str, Any] | None
) -> Iterator[str]:
    """The verdict, its rule, and what `found` has on a foul."""
    yield problem_line(writer, problem, file)
    if problem.rule:
        yield f"  {cite(writer.ruleset, problem.rule)}"
    yield from (f"  {line}" for line in foul_lines(found or {}))


def foul_lines(found: dict[str, Any]) -> Iterator[str]:
    for reason in found.get("because", ()):
        yield _("because: {reason}").format(reason=reason["message"])
    if moves := found.get("legal_instead"):
        more = [_("{count} more").format(count=found["more"])] if found["more"] else []
        yield _("legal instead: {moves}").format(moves=" · ".join([*moves, *more]))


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
