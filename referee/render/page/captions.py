"""What stands beside the table at each step: the line, the story, and the rules."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.cells import cell_len

from referee.errors import Place
from referee.explain.fouls import foul_help
from referee.explain.report import Report
from referee.explain.story.builder import Passage
from referee.explain.verdict import headline
from referee.explain.words.help import foul_lines
from referee.explain.words.owed import decision_text
from referee.explain.words.phrases import cited_sentence, moment_text, round_text
from referee.explain.words.problems import problem_text
from referee.explain.words.speaker import Speaker, in_a_row
from referee.i18n import _
from referee.language.model.ruleset import OVER, Weight
from referee.logs.entries import WrittenMove
from referee.render.page.news import Highlights
from referee.render.page.steps import Frame
from referee.render.page.words import tone
from referee.replay.events import Event, Started
from referee.replay.filling import LeftOutAs
from referee.replay.outcome import Outcome, place_of
from referee.replay.problems import Problem
from referee.text import shorten

# A key moment keeps its reasons if they fit in two lines of a phone.
_BRIEF = 70


class Excerpt(NamedTuple):
    """A line of the log, cut around the part that is `meant`."""

    number: int
    before: str
    meant: str
    after: str


class Cited(NamedTuple):
    name: str
    standing: str
    sentence: str


class Item(NamedTuple):
    text: str
    weight: Weight = Weight.PLAIN
    seat: int | None = None


class KeyMoment(NamedTuple):
    link: str
    when: str
    text: str


@dataclass
class Told:
    """`sentence` is the headline with its `reasons`, and `own` has others for readers who pin a seat.

    The step concerns `seat`. It is told `apart` if its sentences can be read in any order of players.
    """

    when: str
    headline: str
    sentence: str = ""
    reasons: str = ""
    own: dict[int, str] = field(default_factory=dict)
    seat: int | None = None
    apart: bool = False
    source: Excerpt | None = None
    tone: str = ""
    problem: str = ""
    filled: str = ""
    warnings: list[str] = field(default_factory=list)
    happened: list[Item] = field(default_factory=list)
    rules: list[Cited] = field(default_factory=list)


class StepCaptions:
    def __init__(self, outcome: Outcome, report: Report, steps: list[Frame]) -> None:
        self.outcome, self.report, self.steps = outcome, report, steps
        self.speaker, self._highlights = Speaker(outcome.script.setting), Highlights(steps)
        ruleset = self.speaker.ruleset
        self._cited = {
            name: Cited(self.speaker.text(name, "rule"), _(rule.standing), cited_sentence(ruleset, name))
            for name, rule in ruleset.rules.items()
        }
        self._written: dict[int, list[WrittenMove]] = {}
        for entry in outcome.script.entries:
            if isinstance(entry, WrittenMove):
                self._written.setdefault(entry.line, []).append(entry)
        self._warnings: dict[int | None, list[str]] = {}
        for warning in report.warnings:
            self._warnings.setdefault(warning.line, []).append(warning.message)

    def tell(self) -> list[Told]:
        problem, (*played, last) = self.outcome.problem, self.steps
        return [*map(self._step, played), self._problem(last, problem) if problem else self._end(last)]

    def moments(self) -> list[KeyMoment]:
        return [
            KeyMoment(step.link, round_text(step.round), self._briefly(news))
            for step, news in self._highlights.moments()
        ]

    def _briefly(self, news: Passage) -> str:
        return news.text if cell_len(news.text) <= _BRIEF else self.speaker.whole(news.lead)

    def _when(self, step: Frame) -> str:
        named = step.phase != OVER and len(self.speaker.ruleset.phases) > 1
        return moment_text(self.speaker, step.round, step.phase if named else None)

    def _step(self, step: Frame) -> Told:
        first, head, whole = step.events[0], self._highlights.head(step.passages), self.speaker.whole
        if head:
            told = Told(self._when(step), whole(head.lead), head.text, in_a_row(map(whole, head.reasons)))
        else:
            told = Told(self._when(step), whole(self._untold(first)))
        rest = [passage for passage in step.passages if passage is not head]
        # A sentence that names nothing, such as one that opens a phase, is about nobody.
        personal = [one for one in step.passages if one.seat is not None and one.things]
        told.happened = [Item(one.text, one.weight, one.seat if one.things else None) for one in rest]
        first_told = self._highlights.head(personal)
        told.seat = first_told.seat if first_told else min(step.movers, default=None)
        told.apart = not step.movers
        told.own = self._own(step, head, personal)
        if first.filled is LeftOutAs.IMPLIED:
            told.filled = _("The log leaves this out, as there was only one choice.")
        # A move of which nothing is said still has the rule that allows it.
        names = [name for passage in (head, *rest) if passage for name in passage.rules]
        told.rules = self._cite(names or [event.rule for event in step.events])
        self._add_line(step, told)
        return told

    def _own(self, step: Frame, head: Passage | None, personal: list[Passage]) -> dict[int, str]:
        """Only their own news takes the place of another's news or move."""
        passages = step.news if step.news or step.movers else personal
        found = {}
        for seat in range(len(step.scores)):
            own = self._highlights.head([passage for passage in passages if passage.seat == seat])
            if own and own is not head:
                found[seat] = own.text
        return found

    def _untold(self, event: Event) -> str:
        """For a step that the story has nothing to say of."""
        if isinstance(event, Started):
            return _("the game starts") if event.line is None else _("play starts from the position given")
        if event.move is None:
            return _("nothing changes that the players can see")
        if event.filled is LeftOutAs.SECRET:
            return _("the log leaves out the secret moves here")
        player, move = self.speaker.setting.names[event.move.seat], self.speaker.move(*event.move[1:])
        return _("{player}: {move}").format(player=player, move=move)

    def _add_line(self, step: Frame, told: Told) -> None:
        if not step.line:
            return
        # A line's moves are played in the order written, though other steps may come between them.
        waiting = self._written.get(step.line, [])
        if step.movers and (played := waiting[: len(step.events)]):
            start, end = played[0].column, sum(played[-1].stretch)
            told.source = excerpt_of(self.outcome.script.log.document.at(step.line, start, end - start))
            del waiting[: len(played)]
        if not waiting:
            told.warnings = self._warnings.pop(step.line, [])

    def _problem(self, step: Frame, problem: Problem) -> Told:
        verdict = _(problem.verdict)
        title = (
            _("{verdict} at line {line}").format(verdict=verdict, line=problem.line)
            if problem.line
            else verdict
        )
        text = problem_text(self.speaker, problem)
        told = Told(self._when(step), title, text, tone=tone(problem.verdict), problem=text)
        told.seat, told.rules = min(step.movers, default=None), self._cite([problem.rule])
        told.source = excerpt_of(place_of(self.outcome.script, problem))
        told.happened = [Item(line) for line in foul_lines(foul_help(self.outcome))]
        return told

    def _end(self, step: Frame) -> Told:
        outcome, told = self.outcome, Told(self._when(step), headline(self.report))
        if outcome.finished:
            names = outcome.script.setting.names
            told.seat = min(map(names.index, self.report.winners), default=None)
            winning = self.speaker.ruleset.winning
            scored = [part.rule for parts in self.report.sums.values() for part in parts]
            told.rules = self._cite([outcome.state.ended, *scored, winning.rule if winning else None])
        elif outcome.owing and outcome.owing.owed:
            told.happened = [Item(decision_text(self.speaker, outcome.owing))]
            told.rules = self._cite(owed.rule for owed in self.report.owed)
        return told

    def _cite(self, names: Iterable[str | None]) -> list[Cited]:
        return [self._cited[name] for name in dict.fromkeys(names) if name in self._cited]


def excerpt_of(place: Place | None) -> Excerpt | None:
    if place is None or not place.source.strip():
        return None
    text, start, end = place.source, place.column, place.column + place.width
    before = text[:start].lstrip() if place.width else ""
    meant, after = (text[start:end], text[end:].rstrip()) if place.width else (text.strip(), "")
    return Excerpt(place.line, shorten(before[::-1], 90)[::-1], shorten(meant, 200), shorten(after, 90))
