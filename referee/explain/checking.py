"""`check`: replays a log file to get its verdict, and words the verdict and the help with it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from referee import limits
from referee.errors import PassedOver, RulesetError, Unreadable
from referee.explain.report import JsonObject, Report, build_report, main_caveat, unreadable_report
from referee.explain.words.owed import next_text
from referee.explain.words.problems import describe_problem, error_lines, excerpt_lines, foul_lines
from referee.explain.words.result import describe_result, ending_text
from referee.explain.words.rules import cite, reading_sentence, ruling_flag
from referee.explain.words.speaker import Speaker, indented, with_detail, with_stop
from referee.i18n import _, ngettext
from referee.language.loader import FileLoader
from referee.logs.chats.remarks import doubt_lines, remark_lines, seating_lines
from referee.logs.notation.write import Writer
from referee.logs.read import RawLog, read_raw
from referee.logs.resolve import Overrides, resolve_file, sort_errors
from referee.logs.spelling import split_names
from referee.replay.outcome import Outcome, play
from referee.replay.problems import Mismatch, Problem, ScoreMissing, UnreadableInput, ValuesMissing, Verdict
from referee.text import printable, shorten

_WARNINGS_SHOWN = 10
_CASES_SHOWN = 8
_RULES_SHOWN = 5
_LINES_SHOWN = 4


class CheckedLog(NamedTuple):
    """A log's report, with either its `outcome` or the `error` that prevented any replay."""

    report: Report
    outcome: Outcome | None = None
    error: Unreadable | None = None


def check(
    log: str | os.PathLike[str],
    *,
    options: Mapping[str, Any] | None = None,
    rulings: Mapping[str, str] | None = None,
    suggest: bool = False,
    game: str | None = None,
    players: Sequence[str] | None = None,
) -> Report:
    """The verdict on a log file. One that can't be read gives the verdict "unreadable", not an exception.

    `game` is for a file that names none, and `players` is the seating of a chat.
    """
    overrides = Overrides((), list((options or {}).items()), list((rulings or {}).items()))
    read = partial(read_raw, log, game, split_names(players) if isinstance(players, str) else players or ())
    return add_help(check_log(os.fspath(log), read, overrides), suggest).report


def check_log(
    file: str, read: Callable[[], RawLog], overrides: Overrides, loader: FileLoader = FileLoader()
) -> CheckedLog:
    """Reads and replays a log. An Unreadable error is returned as the verdict "unreadable", not raised."""
    raw = None
    try:
        outcome = play(resolve_file(raw := read(), overrides, loader=loader))
        return CheckedLog(build_report(outcome), outcome)
    except Unreadable as error:
        game = None
        with suppress(Unreadable):
            game = "+".join(raw.parse().games) if raw else None
        return CheckedLog(unreadable_report(file, game, error), None, error)


def add_help(checked: CheckedLog, suggest: bool = False) -> CheckedLog:
    """Fills in `report.help`, for a log that was replayed up to a problem."""
    if checked.outcome and checked.report.verdict not in (Verdict.LEGAL, Verdict.UNREADABLE):
        # Imported late, to keep the repair search out of the start-up for a legal log.
        from referee.explain.repair.help import extra_help

        checked.report.help = extra_help(checked.outcome, suggest)
    return checked


# ---- The verdict as text


def verdict_lines(checked: CheckedLog, news: Iterable[str] = ()) -> Iterator[str]:
    """What `check` prints. `news` is what happened last, and is shown only for a legal log."""
    report, outcome, error = checked
    if error:
        yield from _unreadable_lines(report.file, error)
    elif outcome and outcome.problem:
        yield from _problem_lines(report, outcome, outcome.problem)
    elif outcome:
        yield from _legal_lines(report, outcome, news)
    if len(report.unreadable) == limits.UNREADABLE_LINES:
        text = _("I stopped after {count} that can't be read; there may be more.")
        yield text.format(count=len(report.unreadable))
    yield from indented(seating_lines(outcome.resolved.log.document, report.scores) if outcome else ())
    remarks = [PassedOver(**remark) for remark in report.passed_over]
    yield from indented(doubt_lines(remarks) if report.problem else ())
    yield from indented(remark_lines(remarks))


def _legal_lines(report: Report, outcome: Outcome, news: Iterable[str]) -> Iterator[str]:
    result, resolved = describe_result(outcome), outcome.resolved
    if resolved.log.get("result") and not (resolved.entries or resolved.position):
        told = _("it has only a result, so nothing was checked; 'referee standings' counts it")
        yield f"{report.file}: {with_detail(_('legal'), told)}"
        return
    yield f"{report.file}: {with_detail(_('legal'), result.explained)}"
    # A move that was passed over would make the verdict wrong, so it comes before the scores.
    yield from indented(doubt_lines(outcome.resolved.passed_over))
    if outcome.finished:
        lines = [score.sentence for score in result.scores]
        lines += [str(result.tie_rule)] if result.tie_rule else []
        lines.append(with_stop(ending_text(outcome)))
    else:
        lines = [_("scores so far: {scores}").format(scores=result.score_list)]
    lines += [*_warning_lines(report, Writer(resolved.setting)), *news, *_unfinished_lines(report, outcome)]
    if caveat := main_caveat(outcome.replay.stepper):
        lines.append(_("note: {text}").format(text=caveat))
    yield from indented(lines)


def _unfinished_lines(report: Report, outcome: Outcome) -> Iterator[str]:
    """Who is to move next, and the lines that wait for that."""
    if outcome.awaited and outcome.awaited.owed:
        yield next_text(Writer(outcome.resolved.setting), outcome.awaited)
    if waiting := list(dict.fromkeys(str(entry.line) for entry in report.unchecked)):
        text = ngettext(
            "not checked yet, as it waits for other players: line {lines}",
            "not checked yet, as they wait for other players: lines {lines}",
            len(waiting),
        )
        yield text.format(lines=_(", ").join(waiting))


def _problem_lines(report: Report, outcome: Outcome, problem: Problem) -> Iterator[str]:
    """The problem with its help, the warnings, and any later lines that can't be read."""
    resolved, writer = outcome.resolved, Writer(outcome.resolved.setting)
    error = problem.error if isinstance(problem, UnreadableInput) else None
    if error:
        yield from _unreadable_lines(report.file, error)
    else:
        text = describe_problem(resolved, problem)
        first, *details = text.lines(report.file, _help_lines(report, outcome))
        places = [one.place for one in problem.differences] if isinstance(problem, Mismatch) else [text.place]
        yield first
        # A gap is in no one line.
        places = [] if outcome.replay.stepper.unwritten and isinstance(problem, ValuesMissing) else places
        for place in filter(None, dict.fromkeys(places[:3])):
            yield from excerpt_lines(place)
        yield from details
    yield from indented(_warning_lines(report, writer))
    label = _("unreadable") if error else _("also to be mended, as it can't be read")
    for later in () if isinstance(error, RulesetError) else sort_errors(resolved.entry_errors):
        if not error or (later.place, later.message) != (error.place, error.message):
            yield from error_lines(later, label)


def _unreadable_lines(file: str, error: Unreadable) -> Iterator[str]:
    if isinstance(error, RulesetError):
        cause = _("its ruleset has a mistake, which is no fault of the players")
        yield f"{file}: {_('unreadable')}: {cause}"
        yield from error_lines(error, _("error"))
    elif error.place:
        yield from error_lines(error, _("unreadable"))
    else:
        yield f"{file}: {_('unreadable')}: {error.message}"


def _warning_lines(report: Report, writer: Writer) -> Iterator[str]:
    for warning in report.warnings[:_WARNINGS_SHOWN]:
        line = _("line {line}").format(line=warning.line) if warning.line else None
        where = _(", ").join(filter(None, [line, warning.rule and writer.text(warning.rule, "rule")]))
        text = _("warning ({where}): {message}") if where else _("warning: {message}")
        yield text.format(where=where, message=warning.message)
    if (more := len(report.warnings) - _WARNINGS_SHOWN) > 0:
        yield _("warnings not shown: {count} (--json lists them all)").format(count=more)


# ---- The help under a problem


def _help_lines(report: Report, outcome: Outcome) -> Iterator[str]:
    """The cause, what would have been legal, and what would mend the log."""
    found, writer = report.help, Writer(outcome.resolved.setting)
    yield from foul_lines(found)
    if found.get("legal_instead") and outcome.state.doubts:
        yield _("other moves may have been legal too, but the gaps hide which")
    if gaps := found.get("gaps"):
        yield from _gap_lines(outcome, gaps)
        yield from _unfinished_lines(report, outcome) if report.unchecked else ()
    for other in found.get("rulings", ()):
        yield _("the whole log is legal with {flag}: {case} {answer}").format(
            flag=ruling_flag(writer.ruleset, other.ruling, other.reading),
            case=writer.text(writer.ruleset.rulings[other.ruling].sentence),
            answer=reading_sentence(writer.ruleset, other.ruling, other.reading),
        )
    if (unknown := found.get("unknown")) and unknown.missing:
        if unknown.not_tried and not isinstance(outcome.problem, ScoreMissing):
            yield _why_not_tried(unknown)
        elif unknown.cases:
            yield from _case_lines(unknown.missing[0].name, unknown.cases)
    if gaps and gaps.settle and not report.unchecked:
        yield gaps.settle
    if "suggestions" in found:
        yield from _suggestion_lines(found, outcome.resolved.log.document.lines)
    elif found and report.verdict == Verdict.MISMATCH:
        yield _("to look for a slip in an earlier line, add --suggest")


def _gap_lines(outcome: Outcome, gaps: JsonObject) -> Iterator[str]:
    """What is certain of the result, and the rules that weren't checked."""
    result, writer = describe_result(outcome), Writer(outcome.resolved.setting)
    form = _("scores: {scores}") if outcome.finished else _("scores so far: {scores}")
    figures = [f"{one.player} {one.figure if one.figure != '?' else _('unknown')}" for one in result.scores]
    yield Speaker(writer.setting).as_sentence(result.explained)
    yield from [form.format(scores=_(", ").join(figures))] * (len(outcome.unscored) < len(figures))
    for one in gaps.not_checked[:_RULES_SHOWN]:
        text = ngettext(
            "not checked on line {lines}: {rule}", "not checked on lines {lines}: {rule}", len(one.lines)
        )
        lines = _(", ").join([*map(str, one.lines[:_LINES_SHOWN]), *["…"] * (len(one.lines) > _LINES_SHOWN)])
        yield text.format(lines=lines, rule=cite(writer.ruleset, one.rule))
    if (more := len(gaps.not_checked) - _RULES_SHOWN) > 0:
        yield _("other rules not checked: {count} (--json lists them all)").format(count=more)


def _why_not_tried(unknown: JsonObject) -> str:
    if unknown.not_tried == "too-many":
        return _("there are too many values that it could have had to try them all")
    if unknown.not_tried == "time":
        return _("there wasn't time to try every value that it could have had")
    (_name, line), *others = {(one.name, one.line) for one in unknown.missing}
    if line and not others:
        return _("write them out: they are left unknown at line {line}").format(line=line)
    return _("once only one of these is missing, I can say which values would fit")


def _case_lines(name: str, cases: list[JsonObject]) -> Iterator[str]:
    """Lines giving the log's outcome for each possible value of the unknown called `name`."""
    fitting = [case for case in cases if case.verdict in (Verdict.LEGAL, Verdict.UNDETERMINED)]
    legal = [case for case in fitting if case.verdict == Verdict.LEGAL]
    if fitting == cases and not legal:
        text = _("other gaps matter too, so I can't say what {name} may have been")
        yield text.format(name=name)
        return
    for case in fitting[:_CASES_SHOWN]:
        text = _("whatever {name} was") if len(cases) == 1 else _("if {name} was {values}")
        condition = text.format(name=name, values=case.text)
        if case.verdict == Verdict.UNDETERMINED:
            text = _("it holds as far as line {line}, where more is missing, {condition}")
            yield text.format(line=case.line, condition=condition)
            continue
        scores = _(", ").join(f"{who} {'-' if one is None else one}" for who, one in case.scores.items())
        result = _("scores so far: {scores}").format(scores=scores) if len(legal) > 1 else ""
        result = f"{case.winner_text} ({scores})" if case.finished else result
        yield _("legal {condition}").format(condition=condition) + (result and f": {result}")
        if case.news and len(legal) == 1:
            text = _("with {value}, for example: {news}")
            yield "  " + text.format(value=case["values"][0], news=case.news)
    if (more := len(fitting) - _CASES_SHOWN) > 0:
        yield _("other outcomes: {count} (--json lists them all)").format(count=more)
    elif fitting != cases:
        yield _("with any other value, the log doesn't hold")


def _suggestion_lines(found: JsonObject, source: list[str]) -> Iterator[str]:
    if found.suggestions:
        yield _("possible slips, likeliest first (the file hasn't been changed):")
    else:
        yield _("I found no single edit that makes the whole log hold")
    for rank, suggestion in enumerate(found.suggestions, 1):
        first, *others = suggestion.edits
        yield f"{rank}. " + _("line {line}: {edit}").format(line=first.line, edit=first.message)
        if first.line <= len(source):
            yield f"{first.line:>7} | {shorten(printable(source[first.line - 1]).rstrip(), 90)}"
        for edit in others:
            text = _("or {edit}") if edit.line == first.line else _("or at line {line}: {edit}")
            yield "   " + text.format(line=edit.line, edit=edit.message)
        if suggestion.more:
            yield "   " + _("other edits here that would do: {count}").format(count=suggestion.more)
        if suggestion.holds_to:
            text = _("the log then holds as far as line {line}, where there is another problem")
            yield "   " + text.format(line=suggestion.holds_to)
    if found.search.out_of_time:
        text = _("the search ran out of time after {count} edits, so there may be others")
        yield text.format(count=found.search.tried)
