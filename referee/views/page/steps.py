"""A replay's history cut into the steps that a reader goes through."""

from dataclasses import dataclass, field
from itertools import groupby

from referee.engine import scoring
from referee.engine.picture import Panel, picture
from referee.engine.state import MoveData, State
from referee.engine.trace import Firing
from referee.errors import Unreadable
from referee.explain.story import Scene, Teller
from referee.i18n import _
from referee.model.values import Unseen
from referee.replay.events import Automatic, Event, Expected, Fouled, PhaseEnded, RoundBegun, Scored
from referee.replay.filling import LeftOutAs
from referee.replay.outcome import Outcome
from referee.replay.problems import Misfit, Verdict


@dataclass
class Frame:
    """One line's moves in one phase, or a run of what happened by itself, and the table after it.

    `line` is None where no line of the log says it. The scores of `uncounted` seats can't be told.
    A `skipped` step isn't one that a reader goes through, but its `link` opens it.
    """

    round: int
    phase: str
    line: int | None
    events: list[Event]
    scenes: list[Scene]
    panels: list[Panel]
    scores: list[int | None] = field(default_factory=list)
    uncounted: set[int] = field(default_factory=set)
    foul: MoveData | None = None
    movers: set[int] = field(default_factory=set)
    link: str = ""
    skipped: bool = False

    @property
    def firings(self) -> list[Firing]:
        return [firing for event in self.events for firing in event.firings]

    def score(self, seat: int) -> str:
        score = self.scores[seat]
        return "?" if seat in self.uncounted else _("out") if score is None else str(score)


def steps(outcome: Outcome) -> list[Frame]:
    """The last step is where the replay stopped: the end, or the problem."""
    teller, history = Teller(outcome.script.setting), outcome.replay.history
    told = [
        (event, teller.tell(event))
        for event in history
        if not isinstance(event, RoundBegun | Scored | Fouled)
    ]
    told = [(event, scene) for event, scene in told if scene.steps or not isinstance(event, Automatic)]
    found: list[Frame] = []
    for _key, run in groupby(told, lambda pair: _step_key(*pair)):
        events, scenes = zip(*run, strict=True)
        step = _step(events[-1], scenes[0].line, list(events), list(scenes))
        step.movers = {event.move.seat for event in events if event.move}
        if isinstance(events[0], Expected):
            # It looks back on what has been played, though the next round may be due.
            step.round, step.phase = found[-1].round, found[-1].phase
        step.skipped = all(event.filled not in (None, LeftOutAs.IMPLIED) for event in events)
        step.link = str(len(found) + 1)
        found.append(step)
    problem = outcome.problem
    last = _step(history[-1], problem.line if problem else None, [], [])
    if problem and problem.move:
        foul = next((e for e in reversed(history) if isinstance(e, Fouled) and e.line == problem.line), None)
        if foul and foul.move and not isinstance(problem, Misfit):
            last.foul = foul.move
        elif problem.verdict == Verdict.ILLEGAL and problem.move.seat is not None:
            last.foul = MoveData(problem.move.seat, *problem.move.parses[0])
        last.movers = {
            seat for seat in (last.foul.seat if last.foul else problem.move.seat,) if seat is not None
        }
    last.link = str(len(found) + 1)
    return [*found, last]


def _step_key(event: Event, scene: Scene) -> object:
    if event.filled:
        return event.round, event.phase, "filled"
    if isinstance(event, Automatic):
        return event.round, event.phase, isinstance(event, PhaseEnded)
    return (event.round, event.phase, event.move.seat, scene.line) if event.move else id(event)


def _step(event: Event, line: int | None, events: list[Event], scenes: list[Scene]) -> Frame:
    assert event.state
    step = Frame(event.round, event.phase, line, events, scenes, picture(event.state))
    _count(step, event.state)
    return step


def _count(step: Frame, state: State) -> None:
    for seat in range(len(state.players)):
        try:
            score = scoring.score(state, seat)
        except (Unseen, Unreadable):
            score = None
            step.uncounted.add(seat)
        step.scores.append(score.total if score else None)
