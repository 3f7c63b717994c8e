"""A traced history as a story: the rules' own sentences, with those about one thing joined into one."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import indexOf

from referee.engine.state import MoveData, Setting
from referee.engine.trace import Firing, Said, set_off
from referee.explain.story.changes import is_bookkeeping
from referee.explain.words.problems import differences_text
from referee.explain.words.speaker import Speaker, in_a_row, without_stop
from referee.i18n import _
from referee.language.model.ruleset import PASS, Role, Ruleset, Weight
from referee.language.model.types import PLAYER
from referee.language.model.values import Fact
from referee.replay.events import Automatic, Event, Expected, Fixed, Fouled, Moved, Noted
from referee.replay.filling import LeftOutAs
from referee.text import shorten

_NOTE_LENGTH = 300
_CLAUSES = 12


@dataclass(eq=False, slots=True)
class Passage:
    """One or a few sentences that belong together. `event` is where it begins, and `seat` whom it concerns.

    The `clauses` are what the `subject` did, or with none, one whole statement, and `reasons` follow them.
    `sequels` are what its news meant for a player. `things` are the values that its first clause names.
    """

    weight: Weight
    event: Event
    seat: int | None
    clauses: list[str]
    subject: str | None = None
    reasons: list[str] = field(default_factory=list)
    sequels: list[str] = field(default_factory=list)
    things: list[Fact] = field(default_factory=list)
    firings: list[Firing] = field(default_factory=list)
    about_a_player: bool = False
    text: str = ""

    @property
    def round(self) -> int:
        return self.event.round

    @property
    def phase(self) -> str:
        return self.event.phase

    @property
    def rules(self) -> list[str]:
        own = [self.event.rule] if self.event.rule and not self.firings else []
        return list(dict.fromkeys([*own, *(firing.rule for firing in self.firings)]))

    @property
    def line(self) -> int | None:
        return None if self.event.filled or isinstance(self.event, Automatic) else self.event.line

    @property
    def named_seats(self) -> list[int]:
        return [one.value for one in self.things if one.type.name == PLAYER.name and type(one.value) is int]

    @property
    def lead(self) -> str:
        """Without its reasons, capital or full stop."""
        done, *later = self.clauses
        for count, clause in enumerate(later, 1):
            form = _("{steps}, and {step}") if count == len(later) else _("{steps}, {step}")
            done = form.format(steps=done, step=clause)
        return (
            done if self.subject is None else _("{subject} {deeds}").format(subject=self.subject, deeds=done)
        )


class StoryBuilder(Speaker):
    """It remembers how values were worked out in a phase, and doesn't tell that twice."""

    def __init__(self, setting: Setting, named: bool = True) -> None:
        super().__init__(setting, named)
        self._in_turn = {phase.name for phase in self.ruleset.phases if phase.in_turn}
        self._silent = {name for name, rule in self.ruleset.rules.items() if not rule.speaks}
        self._told: set[tuple[int, str, str]] = set()
        self._passages: list[Passage] = []
        # The passages that may yet go on, by a piece's number or by a player's seat.
        self._paths: dict[int, Passage] = {}
        self._players: dict[int, Passage] = {}
        # Each piece keeps, for a phase, the name that it had when it was first spoken of.
        self._names: dict[int, str] = {}

    def tell(
        self, events: Iterable[Event], least: Weight = Weight.DETAIL, paths: bool = False
    ) -> list[Passage]:
        """In the order of play. What weighs less than `least` is left out, but for `paths` of pieces."""
        self._passages = []
        for _round, in_round in groupby(events, lambda event: event.round):
            self._players = {}
            for _phase, in_phase in groupby(in_round, lambda event: event.phase):
                self._paths, self._names = {}, {}
                for event in in_phase:
                    self._event(event, least)
        passages = [
            passage for passage in self._passages if passage.weight >= least or (paths and passage.subject)
        ]
        for passage in passages:
            passage.text = self.explained(passage.lead, passage.reasons)
            if passage.sequels:
                passage.text = in_a_row([passage.text, *map(self.whole, passage.sequels)])
        return passages

    def explained(self, answer: str, reasons: Sequence[str]) -> str:
        if reasons and not re.search("[:：]", answer + reasons[0]):
            answer = _("{what}: {value}").format(what=without_stop(answer), value=reasons[0])
            reasons = reasons[1:]
        return in_a_row(map(self.whole, (answer, *reasons)))

    def _event(self, event: Event, least: Weight) -> None:
        if isinstance(event, Moved | Fouled | Automatic):
            told = len(self._passages)
            self._rules(event, least)
            if not event.move and len(self._passages) > told:
                self._players = {}
        elif words := self._entry(event):
            self._passages.append(Passage(words[0], event, None, [words[1]]))
            self._players = {}

    def _entry(self, event: Event) -> tuple[Weight, str] | None:
        if isinstance(event, Noted):
            note = shorten(" ".join(event.text.split()), _NOTE_LENGTH)
            return Weight.PLAIN, _("the log has a note: “{text}”").format(text=note)
        if isinstance(event, Fixed) and (changed := differences_text(self, event.differences)):
            return Weight.PLAIN, _("play goes on from the real table ({changes})").format(changes=changed)
        if isinstance(event, Expected | Fixed):
            return Weight.DETAIL, _("the real table agrees with the replay")
        return None

    def _rules(self, event: Event, least: Weight) -> None:
        rules, firings = self.ruleset.rules, event.firings
        sayings = [
            (said, at)
            for at, one in enumerate(firings)
            if one.said and self._is_told(event, one)
            for said in one.said
        ]
        if silent := [
            at
            for at, one in enumerate(firings)
            if one.fits and one.rule in self._silent and _may_tell(one, self.ruleset)
        ]:
            # Imported late: it needs the tree, and no bundled rule needs it.
            from referee.explain.story.untold import untold

            sayings += [(said, at) for at in silent if (said := untold(self, firings, at, self._names))]
        left_out = event.filled in (LeftOutAs.SECRET, LeftOutAs.PASS)
        if (
            isinstance(event, Moved)
            and event.move
            and not left_out
            and not any(rules[f.rule].speaks and not f.depth for f in firings)
        ):
            self._bare_move(event, event.move)
        # The news that each firing has announced, and how each value was worked out.
        news: dict[int, Passage] = {}
        workings: list[tuple[int, Passage]] = []
        # Until another firing begins, play only comes back out to shallower ones.
        for said, at in sorted(sayings, key=lambda pair: (pair[0].after, -firings[pair[1]].depth)):
            if (left_out and said.weight is not Weight.NEWS) or not said.message.template.strip():
                continue
            firing, passage = firings[at], self._passage(event, firings[at], said)
            is_sequel = said.weight is Weight.PLAIN and passage.about_a_player
            if is_sequel and (cause := _cause(news, firings, at)):
                cause.sequels.append(passage.lead)
            elif at in news and said.weight is Weight.PLAIN and passage.subject is None:
                news[at].reasons.append(passage.lead)
            elif said.weight is Weight.NEWS:
                news[at] = passage
                self._announce(passage, workings, set_off(firings, at))
            elif said.number is not None:
                self._go_on(self._paths, said.number, passage)
                self._players = {seat: one for seat, one in self._players.items() if seat != said.owner}
            elif passage.about_a_player:
                if said.weight >= least:
                    self._by_player(passage)
            elif self._is_new(passage):
                self._passages.append(passage)
                workings += [(at, passage)] if firing.role is Role.VALUE else []
            if not rules[firing.rule].speaks and not firing.said:
                # What follows for its pieces comes after it.
                self._paths = {n: one for n, one in self._paths.items() if n not in firing.pieces}
        if any(firing.cut for firing in firings):
            self._passages.append(
                Passage(Weight.PLAIN, event, None, [_("more happened than can be told here")])
            )

    def _is_told(self, event: Event, firing: Firing) -> bool:
        return True

    def _passage(self, event: Event, firing: Firing, said: Said) -> Passage:
        subject, facts = said.subject, list(said.message.facts)
        names = {label: self._names[number] for label, number in said.pieces.items() if number in self._names}
        passage = Passage(said.weight, event, firing.seat, [self.say(said.message, names)], firings=[firing])
        passage.things = [subject, *facts] if subject else facts
        seats = passage.named_seats
        if subject and subject.type.name == PLAYER.name:
            passage.subject, passage.about_a_player = self.spoken(subject.type, subject.value), bool(seats)
        elif subject:
            name = self.spoken(subject.type, subject.value)
            name = name if said.number is None else self._names.setdefault(said.number, name)
            passage.subject, seats = self.owned(said.owner, name), [] if said.owner is None else [said.owner]
        passage.seat = next(iter(seats), None if firing.role is Role.VALUE else firing.seat)
        return passage

    def _announce(self, news: Passage, workings: list[tuple[int, Passage]], inside: range) -> None:
        """How the rule's values were worked out is the reason for its news, and the last step decided it."""
        for at, working in workings[::-1]:
            if at in inside and working.weight is Weight.PLAIN:
                workings.remove((at, working))
                # It is among the last, and the story may be long.
                del self._passages[-1 - indexOf(reversed(self._passages), working)]
                news.reasons.append(working.lead)
                news.firings += working.firings
        self._passages.append(news)
        self._players = {}

    def _bare_move(self, event: Event, move: MoveData) -> None:
        text = self.move(move.kind, move.values)
        clause = _("passes") if move.kind.name == PASS else _("makes the move “{move}”").format(move=text)
        name = _("the table") if move.kind.nobodys else self.setting.names[move.seat]
        self._by_player(Passage(Weight.PLAIN, event, move.seat, [clause], name, about_a_player=True))

    def _by_player(self, passage: Passage) -> None:
        """Where all move at once, only each player's own order matters."""
        if any(one.phase in self._in_turn for one in (passage, *self._players.values())):
            last = self._passages[-1:]
            self._players = {
                seat: one for seat, one in self._players.items() if one in last and one.phase == passage.phase
            }
        self._go_on(self._players, passage.seat or 0, passage)

    def _go_on(self, open_: dict[int, Passage], key: int, more: Passage) -> None:
        if (passage := open_.get(key)) and len(passage.clauses) < _CLAUSES:
            passage.clauses += more.clauses
            passage.firings += more.firings
            passage.weight = max(passage.weight, more.weight)
        else:
            open_[key] = more
            self._passages.append(more)

    def _is_new(self, passage: Passage) -> bool:
        key = passage.round, passage.phase, passage.lead
        new = key not in self._told or (
            bool(passage.event.move) and passage.firings[0].role is not Role.VALUE
        )
        self._told.add(key)
        return new


def _cause(news: dict[int, Passage], firings: Sequence[Firing], at: int) -> Passage | None:
    """The latest news of a firing, or of one that set it off."""
    causes = (one for index, one in reversed(news.items()) if index == at or at in set_off(firings, index))
    return next(causes, None)


def _may_tell(firing: Firing, ruleset: Ruleset) -> bool:
    """Whether a rule with no sentences of its own has done or decided something."""
    if firing.role is not Role.EFFECT:
        return firing.role is Role.VALUE
    return ruleset.rules[firing.rule].has_when or not all(
        is_bookkeeping(ruleset, change) for change in firing.changes
    )


def news_first(passages: Sequence[Passage]) -> list[Passage]:
    return sorted(passages, key=lambda passage: passage.weight is not Weight.NEWS)
