"""What `check` tells a person: the verdict first, and then what settles it."""

from collections.abc import Iterator

from referee.analysis.check import Checked
from referee.engine import scoring
from referee.errors import RulesetError
from referee.i18n import _
from referee.logs import stops
from referee.logs.outcome import Outcome
from referee.logs.report import Report
from referee.logs.stops import Stop
from referee.model.values import Unseen
from referee.notation.write import Writer
from referee.views.places import error_lines, excerpt
from referee.views.words import cite


def verdict_lines(checked: Checked) -> Iterator[str]:
    report, outcome, error = checked
    error = error or (outcome.stop.error if outcome and outcome.stop else None)
    if isinstance(error, RulesetError):
        yield f"{report.file}: {_('unreadable')}: {_('its ruleset has a mistake, which is no fault of the players')}"
        yield from error_lines(error, _("error"))
    elif error and error.place:
        yield from error_lines(error, _("unreadable"))
    elif error:
        yield f"{report.file}: {_('unreadable')}: {error.message}"
    elif outcome and outcome.stop:
        yield from _problem(report, outcome, outcome.stop)
    elif outcome:
        yield from _legal(report, outcome)
    for warning in report.warnings:
        where = _("line {line}").format(line=warning.line) + (f", {warning.rule}" if warning.rule else "")
        yield "  " + _("warning ({where}): {message}").format(where=where, message=warning.message)
    if report.verdict == "legal":
        yield from (f"  {_('note: {text}').format(text=caveat)}" for caveat in report.caveats)


def _problem(report: Report, outcome: Outcome, stop: Stop) -> Iterator[str]:
    document = outcome.script.log.document
    yield f"{report.file}{f':{stop.line}' if stop.line else ''}: {_(stop.verdict)}: {stop.message}"
    places = [difference.place for difference in stop.differences[:3]] or [stop.place] * bool(stop.place)
    if not places and stop.line:
        places = [
            document.at(stop.line, stop.move.column, len(stop.move.text))
            if stop.move
            else document.at(stop.line)
        ]
    for place in places:
        yield from excerpt(place) if place else ()
    if stop.rule:
        yield f"  {cite(outcome.script.setting.ruleset, stop.rule)}"


def headline(report: Report) -> str:
    if not report.finished:
        return _("the game isn't over")
    if len(report.winners) == 1:
        return _("{player} wins").format(player=report.winners[0])
    if report.winners:
        return _("{players} share the win").format(players=", ".join(report.winners))
    return _("nobody wins")


def score_list(report: Report, outcome: Outcome) -> str:
    return ", ".join(f"{name} {_score(report, outcome, name)}" for name in report.scores)


def _score(report: Report, outcome: Outcome, name: str) -> str:
    """A score is missing for a player who is out, and also where it rests on an unknown value."""
    if (score := report.scores[name]) is not None:
        return str(score)
    try:
        scoring.score(outcome.state.copy(), outcome.script.setting.names.index(name))
    except Unseen:
        return "?"
    return _("out")


def _legal(report: Report, outcome: Outcome) -> Iterator[str]:
    writer = Writer(outcome.script.setting)
    yield f"{report.file}: {_('legal')}: {headline(report)}"
    if outcome.state.ended:
        yield (
            "  "
            + _("the game ended in round {round}").format(round=outcome.state.round)
            + f" ({outcome.state.ended})"
        )
        for name, score in report.scores.items():
            parts = " + ".join(f"{part.points} {part.label}" for part in report.sums.get(name, ()))
            yield f"  {name}: " + (
                _("out") if score is None else f"{score} = {parts}" if parts else str(score)
            )
    else:
        if outcome.decision and report.owed:
            yield "  " + _("{when}, {owed}").format(
                when=stops.when(outcome.decision), owed=stops.owed_text(outcome.decision)
            )
        scores = ", ".join(
            f"{name} {'-' if score is None else score}" for name, score in report.scores.items()
        )
        yield "  " + _("scores so far: {scores}").format(scores=scores)
    if tie := report.tie_break:
        values = ", ".join(f"{name} {value}" for name, value in tie["values"].items())
        yield "  " + _("tied, so it goes by {what}: {values}").format(what=writer.name(tie.by), values=values)
        yield f"  {cite(writer.ruleset, tie.rule)}"
    if report.unchecked:
        lines = ", ".join(map(str, dict.fromkeys(waiting.line for waiting in report.unchecked)))
        yield "  " + _("not checked yet, as they wait for other players: lines {lines}").format(lines=lines)
