"""What a starting position leaves out, where that is the likely cause of a foul or of a wrong score."""

from collections.abc import Iterator

from referee.engine.ranking import Score
from referee.engine.state import State
from referee.logs.entries import WrittenMove
from referee.logs.position import Position
from referee.logs.resolve import Script
from referee.replay.problems import Misfit, Unlisted


def needed_list(script: Script, problem: Misfit) -> str | None:
    """A list that the position doesn't give, and that would have let a move into the position's own phase."""
    position, ruleset, move = script.position, script.setting.ruleset, problem.move
    if not (position and move and move.seat is not None and problem.rule):
        return None
    earlier = [entry for entry in script.entries if entry.line < move.line]
    steps = [step for phase in ruleset.phases if phase.name == position.phase for step in phase.steps]
    if not any(step.rule == problem.rule and step.guard for step in steps) or any(
        not isinstance(entry, WrittenMove) or entry.seat == move.seat for entry in earlier
    ):
        return None
    given = {value.field.name for value in position.values if value.seat == move.seat}
    lists = (f.name for f in ruleset.player_fields.values() if f.type.is_list and not f.left_out)
    return next((name for name in lists if name in ruleset.rules[problem.rule].reads - given), None)


def unlisted(position: Position, state: State, scores: list[Score | None]) -> Iterator[Unlisted]:
    """A final position that leaves a list out has it as at set-up, which is rarely what the table had."""
    rules, given = state.setting.ruleset.rules, {(one.seat, one.field.name) for one in position.values}
    described = {seat for seat, _name in given}
    for seat, field, holder in state.fields():
        if seat is None or seat not in described or (seat, field.name) in given or not field.is_remainder:
            continue
        score, items = scores[seat], holder[field.index]
        if (
            score
            and type(items) is list
            and items
            and any(field.name in rules[p.rule].reads for p in score.parts)
        ):
            yield Unlisted(seat, field, items, score.total)
