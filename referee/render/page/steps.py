"""The steps that a reader goes through, each with its story and the table after it."""

from dataclasses import dataclass, field

from referee.engine import scoring
from referee.engine.picture import Painter, Panel
from referee.engine.state import MoveData, State
from referee.engine.trace import Firing
from referee.errors import Unreadable
from referee.explain.story.builder import Passage, StoryBuilder
from referee.i18n import _
from referee.language.model.ruleset import Weight
from referee.language.model.values import Unseen
from referee.render.page.cuts import Cut, cuts
from referee.replay.events import Automatic, Event, Expected, Fouled
from referee.replay.outcome import Outcome
from referee.replay.problems import Misfit, Verdict


@dataclass
class Frame:
    """`line` is None where no line of the log says it. The scores of `uncounted` seats can't be told.

    A reader doesn't go through a `skipped` step, but its `link` opens it.
    """

    link: str
    round: int
    phase: str
    events: list[Event]
    panels: list[Panel]
    line: int | None = None
    passages: list[Passage] = field(default_factory=list)
    skipped: bool = False
    scores: list[int | None] = field(default_factory=list)
    uncounted: set[int] = field(default_factory=set)
    foul: MoveData | None = None
    movers: set[int] = field(default_factory=set)

    @property
    def firings(self) -> list[Firing]:
        return [firing for event in self.events for firing in event.firings]

    @property
    def news(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.weight is Weight.NEWS]

    def score(self, seat: int) -> str:
        score = self.scores[seat]
        return "?" if seat in self.uncounted else _("out") if score is None else str(score)


def steps(outcome: Outcome) -> list[Frame]:
    """The last step is where the replay stopped: the end, or the problem."""
    setting, history, problem = outcome.script.setting, outcome.replay.history, outcome.problem
    teller, painter, found = StoryBuilder(setting), Painter(), list[Frame]()
    *runs, stop = cuts(history, setting)
    for cut in runs:
        first, step = cut.events[0], _step(cut, cut.events[-1], painter)
        step.passages = teller.tell(cut.events)
        step.movers = {event.move.seat for event in cut.events if event.move}
        if first.filled or isinstance(first, Automatic):
            # The story is silent on secret moves, on passes, and on what the table doesn't see.
            step.skipped = not step.passages
        else:
            step.line = first.line
        if isinstance(first, Expected):
            # It looks back on what has been played, though the next round may be due.
            step.round, step.phase = found[-1].round, found[-1].phase
        found.append(step)
    last = _step(stop, history[-1], painter)
    last.line = problem.line if problem else None
    if problem and problem.move:
        foul = next((e for e in reversed(history) if isinstance(e, Fouled) and e.line == problem.line), None)
        if foul and foul.move and not isinstance(problem, Misfit):
            last.foul = foul.move
        elif problem.verdict == Verdict.ILLEGAL and problem.move.seat is not None:
            last.foul = MoveData(problem.move.seat, *problem.move.parses[0])
        last.movers = {
            seat for seat in (last.foul.seat if last.foul else problem.move.seat,) if seat is not None
        }
    return [*found, last]


def _step(cut: Cut, last: Event, painter: Painter) -> Frame:
    assert last.state
    step = Frame(cut.link, last.round, last.phase, cut.events, painter.picture(last.state))
    _count(step, last.state)
    return step


def _count(step: Frame, state: State) -> None:
    for seat in range(len(state.players)):
        try:
            score = scoring.score(state, seat)
        except (Unseen, Unreadable):
            score = None
            step.uncounted.add(seat)
        step.scores.append(score.total if score else None)
