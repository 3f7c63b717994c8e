"""The question that a typed line leaves open, and an answer that gives only the values."""

from contextlib import suppress
from typing import NamedTuple

from referee.engine import flow, judge
from referee.engine.owed import Pattern, pattern
from referee.engine.state import State
from referee.errors import Unreadable
from referee.explain.words.owed import question_text
from referee.explain.words.speaker import listed
from referee.i18n import _
from referee.language.model.ruleset import CHOSEN, RANDOM, Slot
from referee.language.model.values import Unseen, is_known
from referee.live import typed_line
from referee.live.ahead import LiveReplay, go_to_prospect, next_decision, prospects
from referee.live.secrets import is_unasked
from referee.logs.entries import WrittenMove
from referee.logs.notation.write import Writer
from referee.replay.events import Event

_SHOWN_ANSWERS = 8


class Query(NamedTuple):
    """A player's move on this table wants the value of one slot. It may have been written, on a `line`."""

    state: State
    seat: int
    pattern: Pattern
    slot: Slot
    line: int | None = None

    def text(self) -> str:
        writer, offer = Writer(self.state.setting), self.pattern.offer
        question, answers = question_text(self.state, self.seat, offer), list[str]()
        with suppress(Unseen, Unreadable):
            if self.slot.supply is CHOSEN:
                at = offer.kind.slots.index(self.slot)
                ways = judge.legal(self.state, self.seat, offer)
                answers = [writer.value(self.slot.type, values[at]) for values in ways]
        if 0 < len(answers) <= _SHOWN_ANSWERS:
            return _("{member} ({facts})").format(member=question, facts=listed(answers, choice=True))
        return question

    def move(self, answer: str) -> str | None:
        """The whole move, if the text is such a value."""
        writer, kind = Writer(self.state.setting), self.pattern.offer.kind
        words = {slot.name: "" for slot in kind.slots} | {self.slot.name: answer}
        for slot in (slot for slot in kind.slots if slot.name in self.pattern.settled):
            words[slot.name] = writer.value(slot.type, self.pattern.settled[slot.name])
        with suppress(Unreadable):
            if typed_line.meanings(writer.setting, text := writer.notation(kind, words)):
                return text
        return None


def _query(state: State, seat: int) -> Query | None:
    offers = flow.offers(state, seat)
    if not offers or (len(offers[0].ask.choices) if offers[0].ask else len(offers)) > 1:
        return None
    asked, kind = pattern(state, seat, offers[0]), offers[0].kind
    slots = [slot for slot in kind.slots if slot.name not in asked.settled and not is_unasked(kind, slot)]
    return Query(state, seat, asked, slots[0]) if len(slots) == 1 else None


def next_query(live: LiveReplay, any_move: bool = False) -> Query | None:
    """For the first move that a rule has asked for, or else for that of the one player to move."""
    state = next_decision(live)
    if state.ended is not None or flow.due(state):
        return None
    if state.owed:
        return _query(state, state.owed[0].seat)
    for seat in dict.fromkeys(waiting.move.seat for waiting in live.replay.waiting):
        ahead = None if seat is None else go_to_prospect(live.replay.checkpoint(), seat)
        if seat is not None and ahead and ahead.offers[0].ask:
            return _query(ahead.state, seat)
    return _query(state, movers[0]) if any_move and len(movers := flow.movers(state)) == 1 else None


def query_before(live: LiveReplay, move: WrittenMove) -> Query | None:
    """For a move that a rule asks of the same player, and that this one would go past."""
    for state, offers, _needed in [] if move.seat is None else prospects(live, move.seat):
        if move.seat is not None and any(offer.ask for offer in offers):
            later = state.setting.ruleset.phases[state.phase :]
            fits = any(kind.name in phase.offers for phase in later for kind, _values in move.parses)
            about_it = any(kind is offer.kind for offer in offers for kind, _values in move.parses)
            return _query(state, move.seat) if fits and not about_it else None
    return None


def query_for_unknown(before: LiveReplay, moves: list[Event], line: int) -> Query | None:
    """For a line that is one open draw of unknown things, which everybody can see on the table."""
    if len(moves) == 1 and (move := moves[0].move) and not is_known(move.values):
        for state, offers, _needed in prospects(before, move.seat):
            if offers[0].kind is move.kind and (found := _query(state, move.seat)):
                return found._replace(line=line) if found.slot.supply is RANDOM else None
    return None
