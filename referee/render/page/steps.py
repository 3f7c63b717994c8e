"""Cuts a replay into the steps of its page, each with the table after it and a caption to go beside that."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from rich.cells import cell_len

from referee.engine import scoring
from referee.engine.state import State
from referee.engine.table import MoveData
from referee.engine.trace import Firing
from referee.errors import Mistake, Place, RulesetError
from referee.explain.changes import describe_event
from referee.explain.fouls import foul_help
from referee.explain.report import Report
from referee.explain.story import Passage, StoryBuilder
from referee.explain.words.owed import decision_text, moment_text, round_text
from referee.explain.words.problems import describe_problem, foul_lines
from referee.explain.words.result import winner_text
from referee.explain.words.rules import Citation, citation
from referee.explain.words.speaker import Speaker, join_sentences
from referee.i18n import _
from referee.language.model.terms import OVER, Weight
from referee.logs.entries import WrittenMove
from referee.render.page.templating import verdict_class
from referee.replay import events as ev
from referee.replay.outcome import Outcome
from referee.replay.problems import OutOfPlace, Problem, Verdict
from referee.text import shorten

_KEY_MOMENTS = 5
# A key moment keeps its reasons if its text is at most this wide: about two lines on a phone.
_BRIEF = 70


@dataclass(eq=False)
class Step:
    """One line's moves in one phase, or a run of what happened by itself.

    `line` is None where no line of the log says it. `totals` has None for a player who is out, and leaves
    out one whose score can't be told. A `hidden` step isn't on the page, but the next is compared with it.
    """

    round: int
    phase: str
    events: list[ev.Event]
    state: State
    totals: dict[int, int | None] = field(default_factory=dict)
    scoring_mistakes: Sequence[Mistake] = ()
    line: int | None = None
    passages: list[Passage] = field(default_factory=list)
    hidden: bool = False
    foul: MoveData | None = None
    movers: set[int] = field(default_factory=set)

    @property
    def firings(self) -> list[Firing]:
        return [firing for event in self.events for firing in event.firings]

    @property
    def news(self) -> list[Passage]:
        return [passage for passage in self.passages if passage.weight is Weight.NEWS]


def cut_into_steps(outcome: Outcome) -> list[Step]:
    """The steps of a replay that kept its states. The last is where it stopped: the end, or the problem."""
    setting, steps = outcome.resolved.setting, list[Step]()
    builder, probe = StoryBuilder(setting), StoryBuilder(setting)
    kept = (event for event in outcome.replay.history if _matters(event, probe))
    for _key, run in groupby(kept, _step_key):
        events = list(run)
        first, step = events[0], _step_after(events[-1], events)
        step.passages = builder.tell(events)
        step.movers = {event.move.seat for event in events if event.move}
        if first.filled or isinstance(first, ev.Automatic):
            # Hide a step that has no story: secret moves, passes, and changes that players can't see.
            step.hidden = not step.passages
        else:
            step.line = first.line
        if isinstance(first, ev.Expected):
            # An `expect` checks what was just played, so it keeps that round and phase even if they ended.
            step.round, step.phase = steps[-1].round, steps[-1].phase
        steps.append(step)
    return [*steps, _last_step(outcome)]


def _matters(event: ev.Event, builder: StoryBuilder) -> bool:
    """Whether an event belongs in a step. An automatic one must change something, or be in the story."""
    if isinstance(event, ev.Automatic):
        changes = any(firing.changes for firing in event.firings)
        return changes or bool(event.firings and builder.tell([event]))
    return not isinstance(event, ev.RoundBegun | ev.Scored | ev.Fouled)


def _step_key(event: ev.Event) -> object:
    """Events in a row that have the same key make one step."""
    if event.filled:
        return event.round, event.phase, "filled"
    if isinstance(event, ev.Automatic):
        return event.round, event.phase, isinstance(event, ev.PhaseEnded)
    return (event.round, event.phase, event.move.seat, event.line) if event.move else event


def _step_after(last: ev.Event, events: list[ev.Event]) -> Step:
    assert last.state
    step = Step(last.round, last.phase, events, last.state)
    try:
        scores = scoring.known_scores(last.state)
        step.totals = {seat: score.total if score else None for seat, score in scores.items()}
    except RulesetError as error:
        # The verdict doesn't depend on scoring at this step, so only show a warning on the page.
        step.scoring_mistakes = error.faults
    return step


def _last_step(outcome: Outcome) -> Step:
    history, problem = outcome.replay.history, outcome.problem
    step = _step_after(history[-1], [])
    step.line = problem.line if problem else None
    if problem and problem.move:
        foul = next(
            (e for e in reversed(history) if isinstance(e, ev.Fouled) and e.line == problem.line), None
        )
        if foul and foul.move and not isinstance(problem, OutOfPlace):
            step.foul = foul.move
        elif problem.verdict == Verdict.ILLEGAL and problem.move.seat is not None:
            step.foul = MoveData(problem.move.seat, *problem.move.parses[0])
        mover = step.foul.seat if step.foul else problem.move.seat
        step.movers = set() if mover is None else {mover}
    return step


# ---- What stands beside the table


class Excerpt(NamedTuple):
    """A line of the log, cut around the part that is `meant`."""

    number: int
    before: str
    meant: str
    after: str


class Bullet(NamedTuple):
    """One of the sentences under a headline, with the seat that it is about."""

    text: str
    weight: Weight = Weight.PLAIN
    seat: int | None = None


@dataclass
class Caption:
    """The words for one step, which concerns `seat`.

    `sentence` is the headline with its `reasons`; `pinned_sentences` replaces it for a reader who pins
    a seat. With `any_order`, the bullets can be read in any order of players. Only a problem has a `tone`.
    """

    when: str
    headline: str
    sentence: str = ""
    reasons: str = ""
    pinned_sentences: dict[int, str] = field(default_factory=dict)
    seat: int | None = None
    any_order: bool = False
    source: Excerpt | None = None
    tone: str = ""
    why_unwritten: str = ""
    warnings: list[str] = field(default_factory=list)
    bullets: list[Bullet] = field(default_factory=list)
    rules: list[Citation] = field(default_factory=list)


class StepCaptions:
    """Writes the caption of each step that isn't hidden, and the game's key moments."""

    def __init__(self, outcome: Outcome, report: Report, steps: list[Step]) -> None:
        self.outcome, self.report, self.steps = outcome, report, steps
        self.speaker, news = Speaker(outcome.resolved.setting), [one for step in steps for one in step.news]
        self._kinds, self._rules = Counter(map(_kind, news)), Counter(one.rules[0] for one in news)
        # The moves and warnings that no caption has shown yet, by line number.
        self._moves: dict[int, list[WrittenMove]] = defaultdict(list)
        self._warnings: dict[int | None, list[str]] = defaultdict(list)
        for entry in outcome.resolved.entries:
            if isinstance(entry, WrittenMove):
                self._moves[entry.line].append(entry)
        for warning in report.warnings:
            self._warnings[warning.line].append(warning.message)

    def captions(self) -> dict[Step, Caption]:
        problem, (*played, last) = self.outcome.problem, self.steps
        captions = {step: self._caption(step) for step in played if not step.hidden}
        return captions | {last: self._problem_caption(last, problem) if problem else self._end_caption(last)}

    def key_moments(self) -> Iterator[tuple[Step, str, str]]:
        """The top news as (step, round in words, brief text): what changed a score, is rare, or came late."""
        found = [(before, step, news) for before, step in pairwise(self.steps) for news in step.news]
        ranks = {
            news: (step.totals == before.totals, self._commonness(news), -index)
            for index, (before, step, news) in enumerate(found)
        }
        best = sorted(ranks, key=ranks.__getitem__)[:_KEY_MOMENTS]
        for step, news in ((step, news) for _before, step, news in found if news in best):
            brief = news.text if cell_len(news.text) <= _BRIEF else self.speaker.as_sentence(news.main_clause)
            yield step, round_text(step.round), brief

    def _commonness(self, news: Passage) -> tuple[int, int]:
        """A sort key: how often this kind of news occurred. On a tie, the rule with more news wins."""
        return self._kinds[_kind(news)], -self._rules[news.rules[0]]

    def _best(self, passages: Sequence[Passage]) -> Passage | None:
        """The rarest news, or else the first of the weightiest sentences."""
        if news := [passage for passage in passages if passage.weight is Weight.NEWS]:
            return min(reversed(news), key=self._commonness)
        return max(passages, key=lambda passage: passage.weight, default=None)

    def _when(self, step: Step) -> str:
        named = step.phase != OVER and len(self.speaker.ruleset.phases) > 1
        return moment_text(self.speaker, step.round, step.phase if named else None)

    def _caption(self, step: Step) -> Caption:
        first, head, whole = step.events[0], self._best(step.passages), self.speaker.as_sentence
        if head:
            reasons = join_sentences(map(whole, head.reasons))
            caption = Caption(self._when(step), whole(head.main_clause), head.text, reasons)
        elif first.move or isinstance(first, ev.Started):
            caption = Caption(self._when(step), whole(describe_event(self.speaker, first)))
        else:
            caption = Caption(self._when(step), whole(_("nothing changes that the players can see")))
        rest = [passage for passage in step.passages if passage is not head]
        caption.bullets = [Bullet(one.text, one.weight, one.seat if one.facts else None) for one in rest]
        caption.any_order = not step.movers
        # A sentence that names nothing, such as one that opens a phase, is about nobody.
        personal = [one for one in step.passages if one.seat is not None and one.facts]
        chief = self._best(personal)
        caption.seat = chief.seat if chief else min(step.movers, default=None)
        # If the step has news or a move, a pinned player gets another sentence only for their own news.
        candidates = step.news if step.news or step.movers else personal
        for seat in range(len(self.speaker.setting.names)):
            own = self._best([passage for passage in candidates if passage.seat == seat])
            if own and own is not head:
                caption.pinned_sentences[seat] = own.text
        if first.filled is ev.LeftOutAs.IMPLIED:
            caption.why_unwritten = _("The log leaves this out, as there was only one choice.")
        # If no passage names a rule, cite the rule that allows the move.
        names = [name for passage in (head, *rest) if passage for name in passage.rules]
        caption.rules = self._cite(names or [event.rule for event in step.events])
        if step.line:
            self._quote_line(step, step.line, caption)
        return caption

    def _quote_line(self, step: Step, line: int, caption: Caption) -> None:
        """Quotes the part of the line that the step played. The line's last step also gets its warnings."""
        # A line's moves are played in the order written, though other steps may come between them.
        waiting = self._moves[line]
        if step.movers and (played := waiting[: len(step.events)]):
            start, end = played[0].column, sum(played[-1].span)
            caption.source = excerpt_of(self.outcome.resolved.log.document.at(line, start, end - start))
            del waiting[: len(played)]
        if not waiting:
            caption.warnings = self._warnings.pop(line, [])

    def _problem_caption(self, step: Step, problem: Problem) -> Caption:
        text = describe_problem(self.outcome.resolved, problem)
        caption = Caption(self._when(step), text.heading, text.message, tone=verdict_class(text.verdict))
        caption.seat, caption.source = min(step.movers, default=None), excerpt_of(text.place)
        caption.rules = [text.citation] if text.citation else []
        caption.bullets = [Bullet(line) for line in foul_lines(foul_help(self.outcome))]
        return caption

    def _end_caption(self, step: Step) -> Caption:
        outcome, caption = self.outcome, Caption(self._when(step), winner_text(self.outcome))
        if outcome.finished:
            names = outcome.resolved.setting.names
            caption.seat = min(map(names.index, self.report.winners), default=None)
            winning = self.speaker.ruleset.winning
            scored = [part.rule for parts in self.report.sums.values() for part in parts]
            caption.rules = self._cite([outcome.state.ended, *scored, winning.rule if winning else None])
        elif outcome.awaited and outcome.awaited.owed:
            caption.bullets = [Bullet(decision_text(self.speaker, outcome.awaited))]
            caption.rules = self._cite(owed.rule for owed in self.report.owed)
        return caption

    def _cite(self, names: Iterable[str | None]) -> list[Citation]:
        ruleset = self.speaker.ruleset
        return [citation(ruleset, name) for name in dict.fromkeys(names) if name in ruleset.rules]


def _kind(news: Passage) -> tuple[str, ...]:
    """A key that is the same for news in the same words, whatever its values."""
    return tuple(one.message.template for one in news.firings[0].utterances if one.weight is Weight.NEWS)


def excerpt_of(place: Place | None) -> Excerpt | None:
    if place is None or not place.source.strip():
        return None
    text, start, end = place.source, place.column, place.column + place.width
    before = text[:start].lstrip() if place.width else ""
    meant, after = (text[start:end], text[end:].rstrip()) if place.width else (text.strip(), "")
    return Excerpt(place.line, shorten(before[::-1], 90)[::-1], shorten(meant, 200), shorten(after, 90))
