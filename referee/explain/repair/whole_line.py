"""A missing line that held several moves. There are too many to try, so it is built up step by step."""

from collections import Counter
from dataclasses import replace

from referee.explain.repair.budget import Budget, try_out
from referee.explain.repair.edits import Edit, EditKind, Editor
from referee.explain.repair.survey import Survey
from referee.logs.entries import Entry, WrittenMove
from referee.replay.compare import Difference
from referee.replay.outcome import Outcome
from referee.replay.problems import Mismatch, Verdict

_STEPS = 12
# It is only looked for where no edit of one move will do, so it has no rival but a wrong `expect`.
_WEIGHT = 0.1


def whole_line(survey: Survey, budget: Budget) -> Edit | None:
    """For a player who owed a move where the replay stopped."""
    for gap, _state, seat in survey.owed:
        if moves := _build(survey, gap, seat, budget):
            return Edit(EditKind.ADD, _WEIGHT, gap, gap, moves)
    return None


def _build(survey: Survey, gap: int, seat: int, budget: Budget) -> tuple[Entry, ...] | None:
    """Each step adds or changes the one move that takes the log furthest."""
    before, after = survey.entries[:gap], survey.entries[gap:]

    def played(moves: tuple[Entry, ...]) -> Outcome:
        return try_out(survey.script, (*moves, *after), budget, survey.checkpoints[gap].checkpoint())

    moves: tuple[Entry, ...] = ()
    outcome = played(moves)
    for _step in range(_STEPS):
        if outcome.problem is None:
            return moves
        script = replace(survey.script, entries=[*before, *moves, *after])
        best = moves
        for edit in _edits(Survey(script, outcome.problem, budget), gap, gap + len(moves), seat):
            other = (*moves[: edit.start - gap], *edit.entries, *moves[edit.stop - gap :])
            if _progress(tried := played(other)) > _progress(outcome):
                best, outcome = other, tried
            if outcome.problem is None:
                break
        if best is moves:
            return None
        moves = best
    return None


def _edits(survey: Survey, start: int, stop: int, seat: int) -> list[Edit]:
    return [
        edit
        for site in Editor(survey).sites()
        if site.seat == seat and start <= site.at <= stop
        for edit in site.edits()
        if edit.kind in (EditKind.ADD, EditKind.CHANGE)
        and edit.stop <= stop
        and isinstance(edit.entries[0], WrittenMove)
    ]


def _progress(outcome: Outcome) -> tuple[int, ...]:
    state, problem = outcome.state, outcome.problem
    if problem is None:
        return (2,)
    if problem.verdict not in (Verdict.ILLEGAL, Verdict.MISMATCH):
        return (0,)
    wrong = problem.differences if isinstance(problem, Mismatch) else []
    return 1, state.round, state.phase, -len(state.owed), problem.line or 0, -sum(map(_size, wrong))


def _size(difference: Difference) -> int:
    if (
        type(difference.seen) is not list
        or type(difference.replayed) is not list
        or not difference.type.is_list
    ):
        return 1
    seen, replayed = (Counter(map(repr, items)) for items in (difference.seen, difference.replayed))
    return (seen - replayed).total() + (replayed - seen).total()
