"""Why the scores are what they are, and why the winner won."""

from itertools import groupby
from typing import Any

from referee.engine.trace import ChangeKind
from referee.explain.story.steps import FiringNode, RuleAtWork, TraceBuilder, is_main
from referee.explain.words.result import is_out
from referee.language.model.ruleset import Ruleset, Topic
from referee.language.model.types import NUMBER
from referee.language.model.values import is_known
from referee.replay.outcome import Outcome


def scored_fields(ruleset: Ruleset) -> set[str]:
    return {
        name for rule in ruleset.rules.values() if rule.home.topic is Topic.SCORING for name in rule.reads
    }


def explain_scores(outcome: Outcome, seat: int | None = None) -> dict[str, Any]:
    """Plain data, but for its Steps. The outcome must be of a traced replay."""
    teller, state = TraceBuilder(outcome.script.setting), outcome.state
    names, winning = teller.setting.names, teller.ruleset.winning
    nodes = teller.nodes(outcome.replay.history[-1])
    return {
        "finished": outcome.finished,
        "round": state.round,
        "ended_by": state.ended or None,
        "winners": [names[winner] for winner in outcome.result.winners],
        "rule": winning.rule if winning else None,
        "contests": [
            {"by": rank.label, "highest": rank.highest, "values": {names[s]: v for s, v in values.items()}}
            for rank, values in outcome.result.contests
        ],
        "players": {
            name: _player(outcome, teller, nodes, other)
            for other, name in enumerate(names)
            if seat in (None, other)
        },
    }


def _player(outcome: Outcome, teller: TraceBuilder, nodes: list[FiringNode], seat: int) -> dict[str, Any]:
    score, winning = outcome.scores[seat], teller.ruleset.winning
    steps: list[RuleAtWork] = []
    for node in nodes:
        firing, root = node.firing, list(node.lineage())[-1].firing
        wins = winning is not None and root.rule == winning.rule
        # The rule for winning is told once for all, unless it shuts this player out.
        told = not root.fits if wins else root.fits or score is None
        if root.seat == seat and told and (firing is root or is_main(node)):
            steps.append(teller.step(node))
    return {
        "score": score.total if score else None,
        "out": is_out(outcome, seat),
        "sum": [
            {"rule": rule, "label": teller.message(label), "points": points}
            for rule, label, points in (score.parts if score else ())
        ],
        "steps": steps,
        "counts": _counts(outcome, teller, seat),
    }


def _counts(outcome: Outcome, teller: TraceBuilder, seat: int) -> list[dict[str, Any]]:
    """Each of the player's numbers that scoring reads, with the rules that changed it, a round at a time."""
    ruleset = teller.ruleset
    reads = scored_fields(ruleset)
    changes = [
        (event, firing.rule, change)
        for event in outcome.replay.history
        for firing in event.firings
        for change in firing.changes
        if change.what is ChangeKind.SET and change.seat == seat and is_known([change.before, change.after])
    ]
    counts = []
    for name, field in ruleset.player_fields.items():
        value = outcome.state.players[seat][field.index]
        if name not in reads or field.noted or field.type.name != NUMBER.name or not is_known(value):
            continue
        steps = []
        own = (entry for entry in changes if entry[2].name == name)
        for (round_, rule), group in groupby(own, lambda entry: (entry[0].round, entry[1])):
            run = list(group)
            event = run[-1][0]
            line = event.line if event.move and not event.filled else None
            steps.append(
                {
                    "round": round_,
                    "line": line,
                    "rule": rule,
                    "from": run[0][2].before,
                    "to": run[-1][2].after,
                }
            )
        counts.append({"name": name, "value": value, "changes": steps})
    return counts
