"""What stands beside the table at each step: the line, what happened, and the rules."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from referee.errors import Place
from referee.explain import story
from referee.explain.fouls import foul_help
from referee.i18n import _
from referee.logs.script import WrittenMove
from referee.model.ruleset import OVER
from referee.notation.write import Writer
from referee.replay.outcome import Outcome
from referee.replay.problems import Mismatch, Problem
from referee.text import shorten
from referee.views.page.steps import Frame
from referee.views.page.words import tone
from referee.words.help import foul_lines
from referee.words.owing import decision_text
from referee.words.problems import problem_text
from referee.words.report import Report
from referee.words.verdict import headline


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
    """`style` is "whose" for a player's name, and "deep" for what follows from the item above.

    A rule is `cited` in full the first time that it comes up in a step.
    """

    text: str
    rule: str | None = None
    style: str = ""
    cited: Cited | None = None


@dataclass
class Told:
    when: str
    headline: str
    source: Excerpt | None = None
    tone: str = ""
    problem: str = ""
    filled: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    happened: list[Item] = field(default_factory=list)
    rules: list[Cited] = field(default_factory=list)


class Telling:
    def __init__(self, outcome: Outcome, report: Report) -> None:
        self.outcome, self.report = outcome, report
        self.teller = story.Teller(outcome.script.setting)
        self._written: dict[int, list[WrittenMove]] = {}
        for entry in outcome.script.entries:
            if isinstance(entry, WrittenMove):
                self._written.setdefault(entry.line, []).append(entry)
        self._warnings: dict[int | None, list[str]] = {}
        for warning in report.warnings:
            self._warnings.setdefault(warning.line, []).append(warning.message)

    def tell(self, steps: list[Frame]) -> list[Told]:
        problem, last = self.outcome.problem, steps[-1]
        return [*map(self._step, steps[:-1]), self._problem(last, problem) if problem else self._end(last)]

    def _when(self, step: Frame) -> str:
        named = len(self.teller.ruleset.phases) > 1 and step.phase != OVER
        return self.teller.when(step.round, step.phase if named else None)

    def _step(self, step: Frame) -> Told:
        first, scenes = step.scenes[0], step.scenes
        told = Told(self._when(step), first.headline if first.move is None else _moves(scenes))
        if step.line:
            # A line's moves are played in the order written, though other steps may come between them.
            waiting = self._written.get(step.line, [])
            if first.move is not None and (played := waiting[: len(scenes)]):
                start, end = played[0].column, played[-1].column + len(played[-1].text)
                told.source = _source(self.outcome.script.log.document.at(step.line, start, end - start))
                del waiting[: len(played)]
            if not waiting:
                told.warnings = self._warnings.pop(step.line, [])
        reasons = dict.fromkeys(_(story.FILLED[scene.filled]) for scene in scenes if scene.filled)
        told.filled = [
            _("Not in the log. The referee filled it in, as {why}.").format(why=why) for why in reasons
        ]
        ran = [rule for scene in scenes for rule in scene.steps]
        # A move that changed nothing still has the rule that allows it.
        names = [rule.rule for rule in ran] or [event.rule for event in step.events if event.rule]
        untold = {cited.name: cited for cited in self._cite(names)}
        told.happened = [
            item._replace(cited=untold.pop(item.rule or "", None))
            for item in _happened(ran, self.teller, by_player=first.move is None)
        ]
        told.rules = list(untold.values())
        return told

    def _problem(self, step: Frame, problem: Problem) -> Told:
        document, verdict = self.outcome.script.log.document, _(problem.verdict)
        title = (
            _("{verdict} at line {line}").format(verdict=verdict, line=problem.line)
            if problem.line
            else verdict
        )
        told = Told(
            self._when(step),
            title,
            None,
            tone(problem.verdict),
            problem_text(self.teller, problem),
            rules=self._cite([problem.rule]),
        )
        if isinstance(problem, Mismatch):
            told.source = _source(problem.differences[0].place)
        elif problem.place:
            told.source = _source(problem.place)
        elif problem.line:
            span = (problem.move.column, len(problem.move.text)) if problem.move else ()
            told.source = _source(document.at(problem.line, *span))
        told.happened = [Item(line) for line in foul_lines(foul_help(self.outcome))]
        return told

    def _end(self, step: Frame) -> Told:
        outcome, told = self.outcome, Told(self._when(step), headline(self.report))
        if outcome.finished:
            winning = self.teller.ruleset.winning
            scored = [part.rule for parts in self.report.sums.values() for part in parts]
            told.rules = self._cite([outcome.state.ended, *scored, winning.rule if winning else None])
        elif outcome.owing and outcome.owing.owed:
            told.happened = [Item(decision_text(self.teller, outcome.owing))]
            told.rules = self._cite(owed.rule for owed in self.report.owed)
        return told

    def _cite(self, names: Iterable[str | None]) -> list[Cited]:
        rules = self.teller.ruleset.rules
        return [
            Cited(name, _(rules[name].standing), self.teller.sentence(name))
            for name in dict.fromkeys(names)
            if name in rules
        ]


def _moves(scenes: list[story.Scene]) -> str:
    text = " · ".join(
        _("{player}: {move}").format(player=player, move=_("; ").join(scene.move or "" for scene in own))
        for player, own in groupby(scenes, lambda scene: scene.player)
    )
    return _("{moves} (filled in)").format(moves=text) if scenes[0].filled else text


def _source(place: Place | None) -> Excerpt | None:
    if place is None or not place.source.strip():
        return None
    text, start, end = place.source, place.column, place.column + place.width
    before = text[:start].lstrip() if place.width else ""
    meant, after = (text[start:end], text[end:].rstrip()) if place.width else (text.strip(), "")
    return Excerpt(place.line, shorten(before[::-1], 90)[::-1], shorten(meant, 200), shorten(after, 90))


def _happened(ran: list[story.RuleAtWork], writer: Writer, by_player: bool) -> Iterator[Item]:
    """What each rule did. One that only set others off is left to the list of rules."""
    player = thread = None
    for rule in ran:
        text = _("; ").join(rule.changes)
        if rule.gave is not None:
            text = (_("{facts}, so {value}") if rule.saw else "{value}").format(
                facts=_("; ").join(rule.saw), value=rule.gave
            )
        elif not text and not any(map(story.is_main, rule.node.children)):
            # It left a piece as it was, and the subject is that piece from before the whole chain.
            pieces = [fact for fact in rule.node.firing.about if fact.type.name in writer.ruleset.pieces]
            text = writer.fact(pieces[0]) if rule.subject and pieces else _("; ").join(rule.saw)
        if not text:
            continue
        if by_player and rule.gave is None and rule.player not in (None, player):
            yield Item(player := rule.player or "", style="whose")
        follows, thread = thread is not None and thread is rule.node.thread, rule.node.thread
        yield Item(text, rule.rule, "deep" if follows else "")
