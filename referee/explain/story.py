"""Turns the tree of steps into prose for players, joining the rules' sayings about the same thing."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from referee.engine.state import Setting
from referee.engine.table import MoveData
from referee.engine.trace import ChangeKind, Firing, Utterance
from referee.explain.changes import PieceNames, describe_event, describe_repeat, describe_step, repeated_phase
from referee.explain.moments import trace_from_round
from referee.explain.steps import Step, StepTree, build_tree, written_line
from referee.explain.words.owed import round_text
from referee.explain.words.speaker import Speaker, join_sentences, without_stop
from referee.i18n import _
from referee.language.model.terms import PASS, Role, Weight
from referee.language.model.types import PLAYER, TEXT
from referee.language.model.values import Fact, Message
from referee.logs.notation.vocabulary import match_name
from referee.replay.events import Automatic, Event, Expected, Fixed, Fouled, LeftOutAs, Moved, Noted
from referee.replay.outcome import Outcome
from referee.text import fold

_MAX_CLAUSES = 12
_LINE_LENGTH = 110
_NEWS_LISTED = 4


@dataclass(eq=False, slots=True)
class Passage:
    """One or a few sentences that belong together. `event` is where it begins, and `seat` whom it concerns.

    The `clauses` are what the `subject` did, or with no subject, one whole statement. Its `reasons` follow,
    and then the `consequences` of its news for a player. `facts` are the values that its first clause names,
    and `players` the seats that any part of it names.
    """

    weight: Weight
    event: Event
    seat: int | None
    clauses: list[str]
    subject: str | None = None
    reasons: list[str] = field(default_factory=list)
    consequences: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    players: set[int] = field(default_factory=set)
    steps: list[Step] = field(default_factory=list)
    about_a_player: bool = False
    text: str = ""

    @property
    def round(self) -> int:
        return self.event.round

    @property
    def phase(self) -> str:
        return self.event.phase

    @property
    def line(self) -> int | None:
        return written_line(self.event)

    @property
    def firings(self) -> list[Firing]:
        return [step.firing for step in self.steps]

    @property
    def rules(self) -> list[str]:
        """The names of the rules that it tells of, or else of the one that governs its move."""
        if not self.steps:
            return [self.event.rule] if self.event.rule else []
        return list(dict.fromkeys(step.firing.rule for step in self.steps))

    @property
    def named_seats(self) -> list[int]:
        """The players that its first clause names singly."""
        return [one.value for one in self.facts if one.type.name == PLAYER.name and type(one.value) is int]

    @property
    def main_clause(self) -> str:
        """Its first sentence, without reasons, capital or full stop."""
        done, *later = self.clauses
        for count, clause in enumerate(later, 1):
            form = _("{steps}, and {step}") if count == len(later) else _("{steps}, {step}")
            done = form.format(steps=done, step=clause)
        if self.subject is None:
            return done
        return _("{subject} {deeds}").format(subject=self.subject, deeds=done)


class StoryBuilder:
    """Turns steps into passages. It doesn't repeat a statement within a phase, even across calls.

    A subclass can keep secrets by overriding `includes`, `censor` and `describe_entry`.
    """

    def __init__(self, setting: Setting, named: bool = True) -> None:
        self.speaker, self.ruleset = Speaker(setting, named), setting.ruleset
        self._in_turn = {phase.name for phase in self.ruleset.phases if phase.in_turn}
        self._stated: set[tuple[int, str, str]] = set()
        # An ordered set: a passage is taken out again when it becomes another's reason.
        self._passages: dict[Passage, None] = {}
        # Passages that can still be extended: paths by piece number, and turns by seat.
        self._open_paths: dict[int, Passage] = {}
        self._open_turns: dict[int, Passage] = {}
        # Whether the round has been said to have a part that can't be told.
        self._has_doubted = False
        # Each piece keeps, for a phase, the name that it had when it was first spoken of.
        self._names: PieceNames = {}
        # For the current event: each step's news, and the passages on how a value was worked out.
        self._news: dict[Step, Passage] = {}
        self._workings: list[Passage] = []

    def tell(
        self, events: Iterable[Event], least: Weight = Weight.DETAIL, paths: bool = False
    ) -> list[Passage]:
        """The story of traced events, from weight `least` up. `paths` keeps any passage with a subject."""
        return self.tell_tree(build_tree(self.ruleset, events), least, paths)

    def tell_tree(self, tree: StepTree, least: Weight = Weight.DETAIL, paths: bool = False) -> list[Passage]:
        """Like `tell`, for a tree of steps that is already built."""
        self._passages = {}
        for _round, in_round in groupby(tree, lambda event: event.round):
            self._open_turns, self._has_doubted = {}, False
            for _phase, in_phase in groupby(in_round, lambda event: event.phase):
                self._open_paths, self._names = {}, {}
                for event in in_phase:
                    self._add_event(event, tree[event], least)
        passages = [one for one in self._passages if one.weight >= least or (paths and one.subject)]
        for passage in passages:
            first = self.speaker.with_reasons(passage.main_clause, passage.reasons)
            passage.text = join_sentences([first, *map(self.speaker.as_sentence, passage.consequences)])
        return passages

    def includes(self, step: Step) -> bool:
        """Whether a step's sayings are told."""
        return True

    def censor(self, event: Event, saying: Utterance) -> Utterance:
        """Returns the saying unchanged. A subclass overrides this to hide secrets from the reader."""
        return saying

    def describe_entry(self, event: Event) -> tuple[Weight, str] | None:
        """The weight and words of a `note`, `expect` or `fix`."""
        if not isinstance(event, Noted | Expected | Fixed):
            return None
        matters = isinstance(event, Noted) or (isinstance(event, Fixed) and event.differences)
        return Weight.PLAIN if matters else Weight.DETAIL, describe_event(self.speaker, event)

    def _add_event(self, event: Event, steps: list[Step], least: Weight) -> None:
        count = len(self._passages)
        if phase := repeated_phase(self.ruleset, event):
            self._remark(event, without_stop(describe_repeat(self.speaker, phase)))
        if isinstance(event, Moved | Fouled | Automatic):
            self._add_steps(event, steps, least)
        elif entry := self.describe_entry(event):
            self._remark(event, entry[1], entry[0])
        if not event.move and len(self._passages) > count:
            self._open_turns = {}

    def _add_steps(self, event: Event, steps: list[Step], least: Weight) -> None:
        self._news, self._workings = {}, []
        left_out = event.filled in (LeftOutAs.SECRET, LeftOutAs.PASS)
        # Past a gap, a rule that speaks may be unable to.
        is_known = not (event.in_doubt and not any(step.firing.utterances for step in steps))
        speaks = is_known and any(step.rule.speaks for step in steps if not step.parent)
        if isinstance(event, Moved) and event.move and not (left_out or speaks):
            self._add_turn(self._describe_move(event, event.move))
        for saying, step in self._sayings(steps):
            if (left_out and saying.weight is not Weight.NEWS) or not saying.message.template.strip():
                continue
            self._place(self._make_passage(step, self.censor(event, saying)), saying, least)
            if not (step.rule.speaks or step.firing.utterances):
                # Close these pieces' paths, so that what they do next is told after this passage.
                for number in step.firing.pieces:
                    self._open_paths.pop(number, None)
        if isinstance(event, Automatic) and event.in_doubt and not self._has_doubted:
            text = _("what happens in the {phase} phase can't all be told")
            self._remark(event, text.format(phase=self.speaker.name_as_words(event.phase)))
            self._has_doubted = True
        if any(step.firing.cut for step in steps):
            self._remark(event, _("more happened than can be told here"))

    def _sayings(self, steps: list[Step]) -> list[tuple[Utterance, Step]]:
        """What the steps say, in the order that it was said."""
        found = [(saying, step) for step in steps for saying in step.firing.utterances if self.includes(step)]
        found += [(saying, step) for step in steps if (saying := self._default_saying(step))]
        # Sayings made before the same next firing are made as the stack unwinds, so the deepest is first.
        return sorted(found, key=lambda pair: (pair[0].after, -pair[1].firing.depth))

    def _default_saying(self, step: Step) -> Utterance | None:
        """A saying for a rule that has done or decided something, and doesn't say so itself."""
        firing = step.firing
        if not firing.fits or step.rule.speaks:
            return None
        acted = firing.role is Role.EFFECT and (step.rule.has_when or step.changes)
        text = describe_step(self.speaker, step, self._names) if acted or firing.role is Role.VALUE else None
        if text is None:
            return None
        ends = any(change.what in (ChangeKind.END, ChangeKind.DROP_OUT) for change in firing.changes)
        last = max(inner.index for inner in step.walk()) if firing.gave else step.index
        message = Message("{text}", (Fact("text", TEXT, text),))
        return Utterance(last + 1, Weight.NEWS if ends else Weight.PLAIN, message, None, None, None, {})

    def _make_passage(self, step: Step, saying: Utterance) -> Passage:
        """A passage of one saying."""
        speaker, firing, subject = self.speaker, step.firing, saying.subject
        names = {label: self._names[piece] for label, piece in saying.pieces.items() if piece in self._names}
        passage = Passage(saying.weight, step.event, None, [speaker.say(saying.message, names)], steps=[step])
        passage.facts = [*filter(None, [subject]), *saying.message.facts]
        passage.players = _players_named(step, saying, passage.facts)
        seats = passage.named_seats
        if subject and subject.type.name == PLAYER.name:
            passage.subject = speaker.spoken_value(subject.type, subject.value)
            passage.about_a_player = bool(seats)
        elif subject:
            name = speaker.spoken_value(subject.type, subject.value)
            name = name if saying.number is None else self._names.setdefault(saying.number, name)
            passage.subject = speaker.possessive(saying.owner, name)
            seats = [] if saying.owner is None else [saying.owner]
        passage.seat = next(iter(seats), None if firing.role is Role.VALUE else firing.seat)
        return passage

    def _describe_move(self, event: Event, move: MoveData) -> Passage:
        """A passage for a move whose rules say nothing."""
        text = self.speaker.move(move.kind, move.values)
        clause = _("passes") if move.kind.name == PASS else _("makes the move “{move}”").format(move=text)
        name = _("the table") if move.kind.for_the_table else self.speaker.setting.names[move.seat]
        players = set() if move.kind.for_the_table else {move.seat}
        return Passage(Weight.PLAIN, event, move.seat, [clause], name, players=players, about_a_player=True)

    def _place(self, passage: Passage, saying: Utterance, least: Weight) -> None:
        """Joins a new passage to the news, the piece's path or the player's turn that it belongs to."""
        step, plain = passage.steps[0], saying.weight is Weight.PLAIN
        if plain and passage.about_a_player and (news := self._news_above(step)):
            news.consequences.append(passage.main_clause)
            news.players |= passage.players
        elif plain and passage.subject is None and (news := self._news.get(step)):
            news.reasons.append(passage.main_clause)
            news.players |= passage.players
        elif saying.weight is Weight.NEWS:
            self._add_news(step, passage)
        elif saying.number is not None:
            self._continue(self._open_paths, saying.number, passage)
            if saying.owner is not None:
                self._open_turns.pop(saying.owner, None)
        elif not passage.about_a_player:
            self._add_statement(step, passage)
        elif saying.weight >= least:
            self._add_turn(passage)

    def _news_above(self, step: Step) -> Passage | None:
        """The latest news from this step or any of its ancestors."""
        return next((news for one, news in reversed(self._news.items()) if one in step.path_to_root()), None)

    def _remark(self, event: Event, text: str, weight: Weight = Weight.PLAIN) -> None:
        """Adds a passage in the referee's own words."""
        self._passages[Passage(weight, event, None, [text])] = None

    def _add_news(self, step: Step, news: Passage) -> None:
        """Adds news. Passages on how its values were worked out become its reasons, the deciding first."""
        for working in self._workings[::-1]:
            inner = working.steps[0]
            if working.weight is Weight.PLAIN and inner is not step and step in inner.path_to_root():
                self._workings.remove(working)
                del self._passages[working]
                news.reasons.append(working.main_clause)
                news.steps += working.steps
                news.players |= working.players
        self._news[step], self._open_turns = news, {}
        self._passages[news] = None

    def _add_statement(self, step: Step, passage: Passage) -> None:
        """Adds a passage unless it was already stated in this phase. A move's effects are always added."""
        key, is_value = (passage.round, passage.phase, passage.main_clause), step.firing.role is Role.VALUE
        if key not in self._stated or (passage.event.move and not is_value):
            self._passages[passage] = None
            if is_value:
                self._workings.append(passage)
        self._stated.add(key)

    def _add_turn(self, passage: Passage) -> None:
        """Adds what a player did. In simultaneous phases it may join their passage despite others between."""
        if any(one.phase in self._in_turn for one in (passage, *self._open_turns.values())):
            last = next(reversed(self._passages), None)
            turns = self._open_turns.items() if last and last.phase == passage.phase else ()
            self._open_turns = {seat: one for seat, one in turns if one is last}
        self._continue(self._open_turns, passage.seat or 0, passage)

    def _continue(self, open_: dict[int, Passage], key: int, more: Passage) -> None:
        """Adds clauses to an open passage, or opens a new one."""
        if (passage := open_.get(key)) and len(passage.clauses) < _MAX_CLAUSES:
            passage.clauses += more.clauses
            passage.steps += more.steps
            passage.players |= more.players
            passage.weight = max(passage.weight, more.weight)
        else:
            open_[key] = more
            self._passages[more] = None


def _players_named(step: Step, saying: Utterance, values: list[Fact]) -> set[int]:
    """The seats in a saying's values, its piece's owner, and for a default saying, the seats affected."""
    seats: list[object] = [saying.owner]
    if not step.rule.speaks:
        seats += [step.firing.seat, *(change.seat for change in step.changes)]
        values = [*values, *filter(None, [step.firing.gave])]
    for fact in values:
        if fact.type.core.name == PLAYER.name:
            seats += fact.value if type(fact.value) is list else [fact.value]
    return {seat for seat in seats if type(seat) is int}


def passages_about(speaker: Speaker, passages: Iterable[Passage], word: str) -> list[Passage]:
    """The passages about the rule, player or thing `word`. A thing matches its written or spoken name."""
    ruleset, names = speaker.ruleset, [fold(name) for name in speaker.setting.names]
    if rule := match_name(ruleset, word, ruleset.rules, "rule"):
        return [one for one in passages if rule in one.rules]
    if fold(word) in names:
        return [one for one in passages if names.index(fold(word)) in one.players]
    # Search the text as well as the values: a thing such as "the tower" may be only in a saying's words.
    whole_word = re.compile(rf"(?<![a-z0-9-]){re.escape(fold(word))}(?![a-z0-9-])")
    texts = {one: " ".join([one.text, *map(speaker.fact, one.facts)]) for one in passages}
    return [one for one, text in texts.items() if whole_word.search(fold(text))]


# ---- Printing


def news_first(passages: Iterable[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: passage.weight is not Weight.NEWS)


def story_lines(passages: Iterable[Passage]) -> Iterator[str]:
    """Lays out a story round by round, each with its news first."""
    for round_, group in groupby(passages, lambda passage: passage.round):
        yield _("Round {round}").format(round=round_) if round_ else _("Set-up")
        in_round = list(group)
        news = [passage for passage in in_round if passage.weight is Weight.NEWS]
        rest = passage_lines(passage for passage in in_round if passage.weight is not Weight.NEWS)
        yield from (f"  {passage.text}" for passage in news)
        if news and rest:
            yield "  " + _("The rest of the round, in order of play:")
        yield from (f"{'    ' if news else '  '}{line}" for line in rest)


def passage_lines(passages: Iterable[Passage]) -> list[str]:
    """A line for each passage, except that consecutive short passages from the same rules share a line."""
    lines: list[str] = []
    last = None
    for passage in passages:
        kind = (passage.round, passage.phase, passage.rules) if passage.weight is not Weight.NEWS else None
        if kind and kind == last and len(lines[-1]) + len(passage.text) < _LINE_LENGTH:
            lines[-1] = join_sentences([lines[-1], passage.text])
        else:
            lines.append(passage.text)
        last = kind
    return lines


def inevitable_story_lines(passages: Sequence[Passage]) -> Iterator[str]:
    """Lines for what will happen whichever option the player chooses."""
    if passages:
        yield _("Whatever is chosen:")
        yield from (f"  {line}" for line in passage_lines(passages))


def latest_news(outcome: Outcome) -> Iterator[str]:
    """Lays out the news of a log's last round, or in an unfinished game perhaps of the one before."""
    history = trace_from_round(outcome.resolved, outcome.state.round - (not outcome.finished))
    news = StoryBuilder(outcome.resolved.setting).tell(history, Weight.NEWS)
    if news := [passage for passage in news if passage.round == news[-1].round]:
        yield _("Latest, from {when}:").format(when=round_text(news[0].round))
        yield from (f"  {passage.text}" for passage in news[-_NEWS_LISTED:])


def passage_data(passage: Passage, names: Sequence[str]) -> dict[str, Any]:
    """A passage as JSON."""
    return {
        "text": passage.text,
        "news": passage.weight is Weight.NEWS,
        "round": passage.round,
        "phase": passage.phase,
        "line": passage.line,
        "player": None if passage.seat is None else names[passage.seat],
        "rules": passage.rules,
    }
