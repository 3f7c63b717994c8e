"""What `check` tells a person: the verdict first, and then what settles it."""

import re
from collections.abc import Iterator

from referee.engine import scoring
from referee.errors import RulesetError
from referee.i18n import _
from referee.model.values import Unseen
from referee.notation.write import Writer
from referee.replay.outcome import Outcome
from referee.replay.problems import Mismatch, NotRead, Problem, Verdict
from referee.words.owing import owed_text, when_text
from referee.words.phrases import cite, who_wins
from referee.words.places import error_lines, excerpt
from referee.words.problems import problem_line
from referee.words.report import Checked, Report

_WARNINGS = 10


def verdict_lines(checked: Checked) -> Iterator[str]:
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
        yield f"{report.file}: " + _("{what}: {value}").format(what=_("legal"), value=headline(report))
        yield from (f"  {line}" for line in _standing(report, outcome))
    yield from (f"  {line}" for line in _warnings(report))
    if outcome and report.verdict == Verdict.LEGAL:
        yield from (f"  {line}" for line in _notes(report, outcome))


def headline(report: Report) -> str:
    return who_wins(report.winners) if report.finished else _("the game isn't over")


def score_list(report: Report, outcome: Outcome) -> str:
    return _(", ").join(f"{name} {_score(report, outcome, name)}" for name in report.scores)


def _score(report: Report, outcome: Outcome, name: str) -> str:
    """A score is missing for a player who is out, and also where it rests on an unknown value."""
    if (score := report.scores[name]) is not None:
        return str(score)
    try:
        scoring.score(outcome.state.copy(), outcome.script.setting.names.index(name))
    except Unseen:
        return "?"
    return _("out")


def _problem(report: Report, outcome: Outcome, problem: Problem) -> Iterator[str]:
    document = outcome.script.log.document
    yield problem_line(Writer(outcome.script.setting), problem, report.file)
    places = [problem.place] if problem.place else []
    if isinstance(problem, Mismatch):
        places = [difference.place for difference in problem.differences[:3]]
    if not places and problem.line:
        stretch = (problem.move.column, len(problem.move.text)) if problem.move else ()
        places = [document.at(problem.line, *stretch)]
    for place in dict.fromkeys(places):
        yield from excerpt(place)
    if problem.rule:
        yield f"  {cite(outcome.script.setting.ruleset, problem.rule)}"
    if report.help:
        from referee.words.help import help_lines

        yield from help_lines(report, outcome)


def _standing(report: Report, outcome: Outcome) -> Iterator[str]:
    if report.finished:
        ended = _("the game ended in round {round}").format(round=outcome.state.round)
        yield ended + (f" ({outcome.state.ended})" if outcome.state.ended else "")
        yield from (
            _("{what}: {value}").format(what=name, value=_sum(report, outcome, name))
            for name in report.scores
        )
        yield from _tie(report, outcome)
    else:
        if (owed := outcome.owing) and owed.owed:
            writer = Writer(outcome.script.setting)
            yield _("next, {when}: {owed}").format(when=when_text(writer, owed), owed=owed_text(writer, owed))
        yield _("scores so far: {scores}").format(scores=score_list(report, outcome))
    if report.unchecked:
        lines = list(dict.fromkeys(str(waiting.line) for waiting in report.unchecked))
        text = (
            _("not checked yet, as it waits for other players: line {lines}")
            if len(lines) == 1
            else _("not checked yet, as they wait for other players: lines {lines}")
        )
        yield text.format(lines=_(", ").join(lines))


def _sum(report: Report, outcome: Outcome, name: str) -> str:
    parts = [_("{points} for {label}").format_map(part) for part in report.sums.get(name, ())]
    total = _score(report, outcome, name)
    return f"{total} = {' + '.join(parts)}" if len(parts) > 1 else parts[0] if parts else total


def _tie(report: Report, outcome: Outcome) -> Iterator[str]:
    """Each rank that was needed after the first, and the rule, also where a tie is never broken."""
    writer, contests = Writer(outcome.script.setting), outcome.result.contests
    for (before, _tied), (rank, values) in zip(contests, contests[1:], strict=False):
        yield _("tied on {tied}, so it goes by {what}: {values}").format(
            tied=writer.name(before.label),
            what=writer.name(rank.label),
            values=_(", ").join(f"{writer.setting.names[seat]} {value}" for seat, value in values.items()),
        )
    if (winning := writer.ruleset.winning) and contests and (len(contests) > 1 or len(report.winners) != 1):
        yield cite(writer.ruleset, winning.rule)


def _warnings(report: Report) -> Iterator[str]:
    for warning in report.warnings[:_WARNINGS]:
        where = [_("line {line}").format(line=warning.line) if warning.line else None, warning.rule]
        text = _("warning ({where}): {message}") if any(where) else _("warning: {message}")
        yield text.format(where=_(", ").join(filter(None, where)), message=warning.message)
    if (more := len(report.warnings) - _WARNINGS) > 0:
        yield _("warnings not shown: {count} (--json lists them all)").format(count=more)


def _notes(report: Report, outcome: Outcome) -> Iterator[str]:
    """The note on a stand-in comes with every log, so only its first sentence is given."""
    writer = Writer(outcome.script.setting)
    stand_ins = [writer.text(text) for text in writer.ruleset.stand_ins.values()]
    notes = [caveat for caveat in report.caveats if caveat not in stand_ins]
    notes += [re.split(r"(?<=\.) |(?<=。)", text)[0] for text in stand_ins if text in report.caveats]
    return (_("note: {text}").format(text=note) for note in notes)
