"""A whole log replayed: its verdict, and the scores and winners where it stopped."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from referee.engine import flow, scoring
from referee.engine.flow import Awaited, awaited_moves
from referee.engine.scoring import Result, Score
from referee.engine.state import State
from referee.errors import Place, RulesetError
from referee.language.model.terms import OVER
from referee.language.model.values import Unknown, Unseen
from referee.logs.entries import WrittenMove
from referee.logs.position import Position
from referee.logs.resolve import ResolvedLog
from referee.logs.sheets.cells import Sheet
from referee.replay import problems
from referee.replay.driver import Replay
from referee.replay.events import Scored
from referee.replay.plain import StopAt
from referee.replay.problems import Mismatch, OmittedList, OutOfPlace, Problem, Verdict
from referee.replay.stepper import Recording


@dataclass
class Outcome:
    """A replay where it stopped, with its problem, its scores, and the result if the game is over."""

    resolved: ResolvedLog
    replay: Replay
    problem: Problem | None
    scores: list[Score | None]
    result: Result

    @property
    def verdict(self) -> Verdict:
        return self.problem.verdict if self.problem else Verdict.LEGAL

    @property
    def begun(self) -> bool:
        """Whether there is a table. There is none if the starting position couldn't be set."""
        return self.replay.begun

    @property
    def state(self) -> State:
        return self.replay.state

    @property
    def finished(self) -> bool:
        return self.begun and self.state.ended is not None

    @cached_property
    def decision(self) -> State | None:
        """The table at the next decision, if the game goes on and play can get there."""
        return decision_after(self.state) if self.begun and not self.finished else None

    @cached_property
    def awaited(self) -> Awaited | None:
        return awaited_moves(self.decision) if self.decision else None


def play(
    resolved: ResolvedLog, recording: Recording = Recording.FAST, stop_at: StopAt = StopAt.END_OF_ROUND
) -> Outcome:
    """Replays a whole log, and scores it."""
    replay = Replay(resolved.setting, resolved.position, recording)
    problem = replay.run(resolved.entries, stop_at)
    may_be_half_changed = isinstance(problem, problems.ValuesMissing | problems.UnreadableInput)
    if may_be_half_changed and recording is Recording.FAST and replay.begun:
        # A step may have failed halfway, which only a replay that rolls back can undo.
        return play(resolved, Recording.ROLLBACK, stop_at)
    return conclude(resolved, replay, problem)


def decision_after(state: State) -> State | None:
    """A copy of the table at its next decision, if play can get there."""
    try:
        return flow.next_decision(state)
    except RulesetError:
        # The log ends before this mistake, so its verdict stands. A later line that reaches it reports it.
        return None


def place_of(resolved: ResolvedLog, problem: Problem) -> Place | None:
    """The part of the log that a caret under the problem should point at."""
    document = resolved.log.document
    if isinstance(problem, Mismatch):
        return problem.differences[0].place
    if problem.place or not problem.line or problem.line > len(document.lines):
        return problem.place
    if isinstance(problem, problems.WrongRound) and isinstance(document, Sheet):
        return document.place(document.cells(problem.line - 1)[document.rounds_at])
    return document.at(problem.line, *(problem.move.span if problem.move else ()))


def conclude(resolved: ResolvedLog, replay: Replay, problem: Problem | None) -> Outcome:
    """Scores the current table, and adds details to the problem that need the whole log."""
    outcome, stepper = Outcome(resolved, replay, problem, [], Result([], [])), replay.stepper
    if problem and (place := place_of(resolved, problem)) and place.cell:
        problem.place = place
    if not replay.begun:
        return outcome
    if isinstance(problem, OutOfPlace):
        problem.omitted_list = _needed_list(resolved, problem)
    state = replay.final_example or replay.state
    unknowns = _score(outcome, state)
    if unknowns and outcome.finished:
        outcome.problem = problem or problems.values_missing(state, stepper.line, unknowns)
    elif unknowns:
        stepper.warn(problems.NeededValue(unknowns[0], score=True))
    if resolved.position and resolved.position.phase == OVER:
        for one in _unlisted(resolved.position, state, outcome.scores):
            stepper.warn(one, line=resolved.position.place.line)
    stepper.take_remarks()
    stepper.emit(stepper.event(Scored))
    return outcome


def _score(outcome: Outcome, state: State) -> list[Unknown]:
    """Fills in the scores and result that are certain. Returns the unknowns that block the others."""
    outcome.scores, unknowns = [None] * len(state.players), []
    try:
        for seat in range(len(state.players)):
            try:
                outcome.scores[seat] = scoring.sure_score(state, seat)
            except Unseen as unseen:
                unknowns.append(unseen.unknown)
        if outcome.finished and not unknowns:
            outcome.result = scoring.sure_winners(state, outcome.scores)
    except Unseen as unseen:
        unknowns.append(unseen.unknown)
    except RulesetError as error:
        outcome.problem = outcome.problem or problems.unreadable_input(error, outcome.replay.stepper.line)
    return unknowns


# ---- What a starting position leaves out, as the likely cause of a foul or of a wrong score


def _needed_list(resolved: ResolvedLog, problem: OutOfPlace) -> str | None:
    """The name of a list that the position omits, and that might have allowed the move in its phase."""
    position, ruleset, move = resolved.position, resolved.setting.ruleset, problem.move
    if not (position and move and move.seat is not None and problem.rule):
        return None
    earlier = [entry for entry in resolved.entries if entry.line < move.line]
    steps = [step for phase in ruleset.phases if phase.name == position.phase for step in phase.steps]
    if not any(step.rule == problem.rule and step.guard for step in steps) or any(
        not isinstance(entry, WrittenMove) or entry.seat == move.seat for entry in earlier
    ):
        return None
    given = {value.field.name for value in position.values if value.seat == move.seat}
    lists = (f.name for f in ruleset.player_fields.values() if f.type.is_list and not f.left_out)
    return next((name for name in lists if name in ruleset.rules[problem.rule].reads - given), None)


def _unlisted(position: Position, state: State, scores: list[Score | None]) -> Iterator[OmittedList]:
    """Yields the lists that a final position omits, and so are scored as at set-up: rarely intended."""
    rules, given = state.ruleset.rules, {(one.seat, one.field.name) for one in position.values}
    described = {seat for seat, _name in given}
    for seat, field, holder in state.fields():
        if seat is None or seat not in described or (seat, field.name) in given or not field.is_remainder:
            continue
        score, items = scores[seat], holder[field.index]
        is_scored = score and any(field.name in rules[part.rule].reads for part in score.parts)
        if score and is_scored and type(items) is list and items:
            yield OmittedList(seat, field, items, score.total)
