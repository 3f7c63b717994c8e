"""Why the scores are what they are, for `explain --trace` and as JSON. The replay must have been traced."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from referee.engine.trace import ChangeKind
from referee.explain.steps import Step, build_tree, written_line
from referee.explain.trace import Status, TracePrinter, status_of, step_data
from referee.explain.words.owed import round_text
from referee.explain.words.result import ScoreText, describe_result, ending_text
from referee.explain.words.speaker import Speaker, indented
from referee.i18n import _
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import Topic
from referee.language.model.types import NUMBER
from referee.language.model.values import is_known
from referee.logs.notation.write import Writer
from referee.replay.outcome import Outcome

_CHANGES_LISTED = 10


def scored_fields(ruleset: Ruleset) -> set[str]:
    """The names of the state that scoring reads."""
    rules = (rule for rule in ruleset.rules.values() if rule.home.topic is Topic.SCORING)
    return {name for rule in rules for name in rule.reads}


def scores_data(outcome: Outcome, only: int | None) -> dict[str, Any]:
    """The result and the scores as JSON, for all players or for `only` one."""
    writer = Writer(outcome.resolved.setting)
    names, winning = writer.setting.names, writer.ruleset.winning
    scores = [
        (seat, text) for seat, text in enumerate(describe_result(outcome).scores) if only in (None, seat)
    ]
    return {
        "finished": outcome.finished,
        "round": outcome.state.round,
        "ended_by": outcome.state.ended or None,
        "winners": [names[winner] for winner in outcome.result.winners],
        "rule": winning.rule if winning else None,
        "contests": [
            {"by": rank.label, "highest": rank.highest, "values": {names[s]: v for s, v in values.items()}}
            for rank, values in outcome.result.contests
        ],
        "players": {text.player: _player_data(writer, outcome, seat, text) for seat, text in scores},
    }


def _player_data(writer: Writer, outcome: Outcome, seat: int, text: ScoreText) -> dict[str, Any]:
    score = outcome.scores[seat]
    parts = zip(score.parts if score else (), text.parts, strict=True)
    return {
        "score": text.total,
        "out": text.out,
        "sum": [{"rule": part.rule, "label": label, "points": points} for part, (label, points) in parts],
        "steps": [step_data(writer, step) for step in _scoring_steps(outcome, seat)],
        "counts": _counts(outcome, seat),
    }


def _scoring_steps(outcome: Outcome, seat: int) -> Iterator[Step]:
    """The steps that gave a player's score, or that show why there is none."""
    ruleset, scored = outcome.resolved.setting.ruleset, outcome.replay.history[-1]
    for step in build_tree(ruleset, [scored])[scored]:
        *_inner, root = step.path_to_root()
        if ruleset.winning and root.firing.rule == ruleset.winning.rule:
            # The winning rule is shown once for everybody, so show it here only if it excludes this player.
            shown = not root.firing.fits
        else:
            shown = root.firing.fits or outcome.scores[seat] is None
        if root.firing.seat == seat and shown and (step is root or step.is_main):
            yield step


def _counts(outcome: Outcome, seat: int) -> list[dict[str, Any]]:
    """Each of a player's numbers that scoring reads, with its changes."""
    ruleset, values = outcome.resolved.setting.ruleset, outcome.state.players[seat]
    scored = scored_fields(ruleset)
    return [
        {"name": name, "value": values[field.index], "changes": list(_count_changes(outcome, seat, name))}
        for name, field in ruleset.player_fields.items()
        if name in scored
        and not field.noted
        and field.type.name == NUMBER.name
        and is_known(values[field.index])
    ]


def _count_changes(outcome: Outcome, seat: int, name: str) -> Iterator[dict[str, Any]]:
    """How one number changed. One rule's changes in a round count as one."""
    changes = (
        (event, firing.rule, change)
        for event in outcome.replay.history
        for firing in event.firings
        for change in firing.changes
        if change[:3] == (ChangeKind.SET, seat, name) and is_known([change.before, change.after])
    )
    for (round_, rule), group in groupby(changes, lambda found: (found[0].round, found[1])):
        events, _rules, run = zip(*group, strict=True)
        line = written_line(events[-1]) if events[-1].move else None
        yield {"round": round_, "line": line, "rule": rule, "from": run[0].before, "to": run[-1].after}


def traced_score_lines(printer: TracePrinter, outcome: Outcome, only: int | None) -> Iterator[str]:
    """Lines for each score and its rules, then the result. Gives more detail if `only` picks a player."""
    scores = describe_result(outcome).scores
    for seat in range(len(scores)) if only is None else [only]:
        yield scores[seat].sentence
        for step in _scoring_steps(outcome, seat):
            if status_of(step.firing) is Status.NOT_APPLIED or step.firing.gave:
                yield from indented(printer.step_lines(step))
            elif step.firing.rule not in printer.cited:
                yield f"  {printer.cite(step.firing.rule)}"
        if only is not None:
            yield from indented(_count_lines(printer.writer, _counts(outcome, seat), _CHANGES_LISTED))
        elif scores[seat].out:
            spent = [count for count in _counts(outcome, seat) if not count["value"]]
            yield from indented(_count_lines(printer.writer, spent, 1))
    yield from _result_lines(printer, outcome)


def _count_lines(writer: Writer, counts: list[dict[str, Any]], most: int) -> Iterator[str]:
    """One line for the numbers that never changed, and one for each other with its last few changes."""
    pairs = [(f"{writer.name(count['name'])} = {count['value']}", count["changes"]) for count in counts]
    if steady := [head for head, changes in pairs if not changes]:
        yield _("; ").join(steady)
    for head, changes in pairs:
        if changes:
            more = "…; " if 1 < most < len(changes) else ""
            yield f"{head}: {more}{_('; ').join(map(_change_text, changes[-most:]))}"


def _change_text(change: dict[str, Any]) -> str:
    on_line = _("{before} → {after} on line {line} ({rule})")
    form = on_line if change["line"] else _("{before} → {after} in {when} ({rule})")
    return form.format(before=change["from"], after=change["to"], when=round_text(change["round"]), **change)


def _result_lines(printer: TracePrinter, outcome: Outcome) -> Iterator[str]:
    if not outcome.finished:
        yield _("The game isn't over, so nobody has won yet.")
        return
    ended, rule = ending_text(outcome), outcome.state.ended
    yield _("{ended}, by {rule}").format(ended=ended, rule=printer.cite(rule)) if rule else ended
    yield Speaker(outcome.resolved.setting).as_sentence(describe_result(outcome).explained)
    if winning := printer.ruleset.winning:
        yield f"  {printer.cite(winning.rule)}"
