"""A whole log replayed: its verdict, and the scores and winners where it stopped."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from referee.engine import flow, scoring
from referee.engine.scoring import Result, Score
from referee.engine.state import State
from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.script import Script
from referee.model.values import Unseen, Value
from referee.replay.driver import Replay
from referee.replay.stepper import Care, Caution
from referee.words import problems as stops
from referee.words.problems import Stop


@dataclass
class Outcome:
    """`begun` is false where not even the starting position could be set, so there is no table."""

    script: Script
    replay: Replay
    stop: Stop | None
    begun: bool
    scores: list[Score | None]
    result: Result

    @property
    def verdict(self) -> str:
        return self.stop.verdict if self.stop else "legal"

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


def play(
    script: Script, care: Care = Care.FAST, *, run_on: bool = True, assume: Mapping[int, Value] | None = None
) -> Outcome:
    """Without `run_on`, the replay stops at the first decision after the last entry."""
    replay, stop, begun = Replay(script.setting, care, assume), None, False
    try:
        replay.begin(script.position)
        begun = True
        for entry in script.entries:
            replay.feed(entry)
        replay.finish() if run_on else replay.catch_up()
    except Stop as error:
        stop = error
        if care == Care.FAST and begun and (stop.verdict == "undetermined" or stop.error):
            # A step may have failed halfway, which only a careful replay undoes.
            return play(script, Care.WHOLE, run_on=run_on, assume=assume)
    return conclude(script, replay, stop, begun)


def conclude(script: Script, replay: Replay, stop: Stop | None, begun: bool = True) -> Outcome:
    """Scores the table as it stands."""
    outcome, state = Outcome(script, replay, stop, begun, [], Result([], [])), replay.state
    if not begun:
        return outcome
    outcome.scores, unknowns = [None] * len(state.players), []
    try:
        for seat in range(len(state.players)):
            try:
                outcome.scores[seat] = scoring.score(state, seat)
            except Unseen as unseen:
                unknowns.append(unseen.unknown)
        if outcome.finished and not unknowns:
            outcome.result = scoring.result(state, outcome.scores)
    except Unseen as unseen:
        unknowns.append(unseen.unknown)
    except Unreadable as error:
        outcome.stop = stop or stops.unreadable(error, replay.line)
    if unknowns and outcome.finished:
        outcome.stop = stop or stops.undetermined(state, replay.line, unknowns)
    elif unknowns:
        message = _("a score can't be counted without {value}").format(
            value=stops.name_unknown(state, unknowns[0])
        )
        replay.warnings.append(Caution(replay.line, None, message))
    replay.take_remarks()
    replay.mark("score", replay.line)
    return outcome
