"""What `check` tells a person: the verdict first, and then what settles it."""

from collections.abc import Iterable, Iterator

from referee import limits
from referee.errors import RulesetError, Unreadable
from referee.explain.report import Checked, Report
from referee.explain.words.caveats import main_caveat
from referee.explain.words.excerpt import error_lines, excerpt
from referee.explain.words.owed import next_text
from referee.explain.words.phrases import cite, who_wins
from referee.explain.words.problems import problem_line
from referee.explain.words.result import is_out, result_text, score_text, tie_break_text
from referee.i18n import _
from referee.logs.notation.write import Writer
from referee.logs.script import in_order
from referee.replay.outcome import Outcome, place_of
from referee.replay.problems import Mismatch, NotRead, Problem, Verdict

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
        from referee.explain.words.help import help_lines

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
