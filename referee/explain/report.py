"""The verdict on a log as plain data: what `check --json` prints, and `referee.check` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any

from referee.engine.table import RemarkKind
from referee.errors import Unreadable, split_errors, with_sheet_cell
from referee.explain.words.owed import pattern_text
from referee.explain.words.problems import describe_problem, warning_text
from referee.i18n import _
from referee.language.model.types import Type
from referee.logs.impossible import printed_position
from referee.logs.notation.write import Writer
from referee.logs.resolve import sort_errors
from referee.replay.outcome import Outcome
from referee.replay.problems import Verdict
from referee.replay.stepper import Stepper

EXIT_CODES: dict[str, int] = {
    Verdict.LEGAL: 0,
    Verdict.ILLEGAL: 1,
    Verdict.MISMATCH: 1,
    Verdict.UNREADABLE: 2,
    Verdict.UNDETERMINED: 3,
}
UNKNOWN_SCORE = "unknown"


class JsonObject(dict[str, Any]):
    """A JSON object whose keys can also be read as attributes."""

    def __getattr__(self, key: str) -> Any:
        try:
            return self[key]
        except KeyError:
            raise AttributeError(key) from None


class UnknownCase(JsonObject):
    """An item of `help.unknown.cases`. `winner_text` is used only in text output, and isn't a JSON key."""

    winner_text = ""


@dataclass
class Report:
    """The verdict on one log. docs/code/api.md describes each attribute."""

    file: str
    game: str | None
    verdict: str
    finished: bool = False
    winners: list[str] = field(default_factory=list)
    scores: dict[str, int | str | None] = field(default_factory=dict)
    problem: JsonObject | None = None
    warnings: list[JsonObject] = field(default_factory=list)
    owed: list[JsonObject] = field(default_factory=list)
    unchecked: list[JsonObject] = field(default_factory=list)
    position: dict[str, Any] | None = None
    sums: dict[str, list[JsonObject]] = field(default_factory=dict)
    tie_break: JsonObject | None = None
    caveats: list[str] = field(default_factory=list)
    help: JsonObject = field(default_factory=JsonObject)
    unreadable: list[JsonObject] = field(default_factory=list)
    passed_over: list[JsonObject] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        return {item.name: getattr(self, item.name) for item in fields(self)}


def unreadable_report(file: str, game: str | None, error: Unreadable) -> Report:
    """The report on a log whose file, header or ruleset can't be read."""
    result = Report(file, game, Verdict.UNREADABLE.value, problem=_error_record(error))
    result.unreadable = [*map(_error_record, split_errors(error))]
    result.passed_over = [JsonObject(remark._asdict()) for remark in error.passed_over]
    return result


def _error_record(error: Unreadable) -> JsonObject:
    line = error.place.line if error.place else None
    return JsonObject(line=line, rule=error.rule, message=with_sheet_cell(error.message, error.place))


def build_report(outcome: Outcome) -> Report:
    """The report on a replayed log, without its `help`."""
    resolved, stepper = outcome.resolved, outcome.replay.stepper
    names, writer = resolved.setting.names, Writer(resolved.setting)
    result = Report(resolved.log.file, resolved.setting.ruleset.name, outcome.verdict.value, outcome.finished)
    result.passed_over = [JsonObject(remark._asdict()) for remark in resolved.passed_over]
    if outcome.problem:
        result.problem = JsonObject(describe_problem(resolved, outcome.problem).as_dict())
        result.unreadable = [*map(_error_record, sort_errors(resolved.entry_errors))]
    if not outcome.begun:
        return result
    result.winners = [names[seat] for seat in outcome.result.winners]
    for seat, (name, score) in enumerate(zip(names, outcome.scores, strict=True)):
        result.scores[name] = UNKNOWN_SCORE if seat in outcome.unscored else score and score.total
        if score:
            result.sums[name] = [
                JsonObject(rule=rule, label=writer.message(label), points=points)
                for rule, label, points in score.parts
            ]
    if len(outcome.result.contests) > 1 and (winning := resolved.setting.ruleset.winning):
        rank, values = outcome.result.contests[-1]
        by_name = {names[seat]: value for seat, value in values.items()}
        result.tie_break = JsonObject(rule=winning.rule, by=rank.label, values=by_name)
    for warning in stepper.warnings:
        message = warning_text(writer, warning)
        result.warnings.append(JsonObject(line=warning.line, rule=warning.rule, message=message))
    for owed in outcome.awaited.owed if outcome.awaited else ():
        moves = [pattern_text(writer, pattern) for pattern in owed.choices[0]]
        result.owed.append(JsonObject(player=names[owed.seat], moves=moves, rule=owed.rule))
    result.unchecked = list(_unchecked_entries(outcome))
    result.position = printed_position(outcome.state)
    result.caveats = _caveats(stepper)
    return result


def _unchecked_entries(outcome: Outcome) -> Iterator[JsonObject]:
    """The entries that still wait for other players, except the move that has the problem."""
    names, at_fault = outcome.resolved.setting.names, outcome.problem and outcome.problem.move
    for move in (waiting.move for waiting in outcome.replay.waiting):
        if not at_fault or move[:2] != at_fault[:2]:
            player = None if move.seat is None else names[move.seat]
            yield JsonObject(line=move.line, player=player, move=move.text)
    for entry in outcome.replay.deferred:
        yield JsonObject(line=entry.line, player=None, move=type(entry).__name__.lower())


# ---- Caveats


def _caveats(stepper: Stepper) -> list[str]:
    """Sentences on all that couldn't be checked, and on what is assumed."""
    writer, found = Writer(stepper.setting), []
    if stepper.secrets_filled:
        text = _("Secret moves left out of the log, and so not checked: {count}.")
        found.append(text.format(count=stepper.secrets_filled))
    if unchecked := _unchecked_rules(stepper):
        rules = _(", ").join(writer.text(rule, "rule") for rule in unchecked)
        found.append(_("Not fully checked, as secret values are unknown: {rules}.").format(rules=rules))
    return [*found, *map(writer.text, writer.ruleset.stand_ins.values()), *assumptions(stepper)]


def main_caveat(stepper: Stepper) -> str | None:
    """The caveat that is likeliest to matter. Stand-ins are skipped, as no verdict depends on them."""
    if assumed := next(assumptions(stepper), None):
        return assumed
    if stepper.secrets_filled:
        return _("The secret moves weren't written down, so they weren't checked.")
    return _("What the log leaves unknown wasn't checked.") if _unchecked_rules(stepper) else None


def _unchecked_rules(stepper: Stepper) -> list[str]:
    return [one.rule for one in stepper.remarks if one.what is RemarkKind.UNCHECKED and one.rule]


def assumptions(stepper: Stepper) -> Iterator[str]:
    """A sentence for each assumed rule or value that play has rested on."""
    writer = Writer(stepper.setting)
    for what, rule, _message, value in stepper.remarks:
        if what is RemarkKind.ASSUMED_RULE and rule:
            yield _("This rests on an assumed rule: {sentence}").format(sentence=writer.sentence(rule))
        elif value:
            name, column, member = value
            kind = writer.ruleset.kinds[name]
            yield _("This rests on an assumed value: {value} for the {column} of the {member}.").format(
                value=writer.value(kind.columns[column], kind.values[column][member]),
                column=writer.name_as_words(column),
                member=writer.value(Type(name), member),
            )
