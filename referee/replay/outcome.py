"""A whole log replayed: its verdict, and the scores and winners where it stopped."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from referee.engine import flow, scoring
from referee.engine.owed import Owing, owing
from referee.engine.ranking import Result, Score
from referee.engine.state import State
from referee.errors import Place, Unreadable
from referee.language.model.terms import OVER
from referee.language.model.values import Unseen
from referee.logs.resolve import Script
from referee.logs.sheets.cells import Sheet
from referee.replay import problems
from referee.replay.driver import Ending, Replay
from referee.replay.events import Scored
from referee.replay.omissions import needed_list, unlisted
from referee.replay.problems import (
    Lacking,
    Misfit,
    Mismatch,
    NotRead,
    Problem,
    ValuesMissing,
    Verdict,
    WrongRound,
)
from referee.replay.stepper import Recording


@dataclass
class Outcome:
    script: Script
    replay: Replay
    problem: Problem | None
    scores: list[Score | None]
    result: Result

    @property
    def verdict(self) -> Verdict:
        return self.problem.verdict if self.problem else Verdict.LEGAL

    @property
    def begun(self) -> bool:
        """False where not even the starting position could be set, so there is no table."""
        return self.replay.begun

    @property
    def state(self) -> State:
        return self.replay.state

    @property
    def finished(self) -> bool:
        return self.begun and self.state.ended is not None

    @cached_property
    def decision(self) -> State | None:
        """The table at the next decision, where the game goes on and that can be told."""
        if self.begun and not self.finished:
            with suppress(Unseen, Unreadable):
                flow.settle(state := self.state.copy())
                return state
        return None

    @cached_property
    def owing(self) -> Owing | None:
        return owing(self.decision) if self.decision else None


def play(script: Script, care: Recording = Recording.FAST, ending: Ending = Ending.RUN_ON) -> Outcome:
    replay = Replay(script.setting, script.position, care)
    problem = replay.run(script.entries, ending)
    if care is Recording.FAST and replay.begun and isinstance(problem, ValuesMissing | NotRead):
        # A step may have failed halfway, which only a careful replay undoes.
        return play(script, Recording.ROLLBACK, ending)
    return conclude(script, replay, problem)


def place_of(script: Script, problem: Problem) -> Place | None:
    """What a caret should point at."""
    document = script.log.document
    if isinstance(problem, Mismatch):
        return problem.differences[0].place
    if problem.place or not problem.line or problem.line > len(document.lines):
        return problem.place
    if isinstance(problem, WrongRound) and isinstance(document, Sheet):
        return document.place(document.cells(problem.line - 1)[document.rounds_at])
    return document.at(problem.line, *(problem.move.stretch if problem.move else ()))


def conclude(script: Script, replay: Replay, problem: Problem | None) -> Outcome:
    """Scores the table as it stands."""
    outcome, state, stepper = (
        Outcome(script, replay, problem, [], Result([], [])),
        replay.example or replay.state,
        replay.stepper,
    )
    if problem and (place := place_of(script, problem)) and place.cell:
        problem.place = place
    if not replay.begun:
        return outcome
    if isinstance(problem, Misfit):
        problem.left_out = needed_list(script, problem)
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
    except Unreadable as error:
        outcome.problem = problem or problems.not_read(error, stepper.line)
    if unknowns and outcome.finished:
        outcome.problem = problem or problems.values_missing(state, stepper.line, unknowns)
    elif unknowns:
        stepper.warn(Lacking(unknowns[0], score=True))
    if script.position and script.position.phase == OVER:
        for one in unlisted(script.position, state, outcome.scores):
            stepper.warn(one, line=script.position.place.line)
    stepper.take_remarks()
    stepper.tell(stepper.event(Scored))
    return outcome
