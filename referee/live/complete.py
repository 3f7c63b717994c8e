"""What can be written next: whole moves, or the next word of a line. Neither gives a secret away."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from referee.engine import flow, judge, supply
from referee.engine.flow import Offer
from referee.engine.state import Setting, State, Values
from referee.errors import RefereeError, Unreadable
from referee.i18n import ENGLISH, language
from referee.language.model.ruleset import RANDOM, REVEALED, MoveKind, Slot
from referee.language.model.runtime import RuleBug
from referee.language.model.types import Type
from referee.language.model.values import Unknown, Unseen, Value, distinct, is_known, masked, unknowns_in
from referee.live import typed_line
from referee.live.ahead import LiveReplay, next_decision, prospects
from referee.live.draft import Draft
from referee.live.log_version import LogVersion
from referee.live.secrets import is_unasked
from referee.logs.notation.read import reader
from referee.logs.notation.write import Writer
from referee.text import plain

# How many ways to finish a draw are tried before a word is offered unproven.
_TRIES = 4_000


def open_moves(edition: LogVersion) -> dict[str, list[str]]:
    """The moves that each player could write next, with `?` for a value that only the table can tell."""
    setting, found = edition.script.setting, dict[str, dict[str, None]]()
    for seat in () if edition.problem else edition.fed.state.seats:
        for state, _offers, _needed in prospects(edition.fed, seat):
            with suppress(Unseen):
                for _seat, offer, values in judge.legal_moves(state, [seat], any_time=True):
                    text = Writer(setting).move(offer.kind, _hidden(offer.kind, values))
                    found.setdefault(setting.names[seat], {})[text] = None
    return {name: list(moves) for name, moves in found.items()}


def _hidden(kind: MoveKind, values: Values) -> Values:
    """What is secret or yet to be revealed is left open, even where the log has it."""

    def hidden(slot: Slot, value: Value) -> Value:
        return masked(value, slot.type) if slot.supply is REVEALED or is_unasked(kind, slot) else value

    return tuple(map(hidden, kind.slots, values))


def completions(edition: LogVersion, text: str) -> tuple[int, list[str]]:
    """How many characters at the end of the text to replace, and with what."""
    word = re.split(r"[\s:：;；,，、]", text)[-1]
    if not edition.problem:
        with suppress(RefereeError, Unseen):
            return len(word), list(dict.fromkeys(_moves(Draft(edition.fed, edition.next_line), text, word)))
    return len(word), []


def _moves(draft: Draft, text: str, word: str) -> list[str]:
    setting = draft.setting
    seat, (*earlier, last) = typed_line.split_line(setting, text)
    for move in filter(None, map(str.strip, earlier)):
        draft.move(seat, move)
    found = []
    if seat is None:
        movers = flow.movers(next_decision(draft.live))
        if not earlier and word == text.lstrip():
            seats = dict.fromkeys([*movers, *(s for s in draft.live.state.seats if prospects(draft.live, s))])
            found = [
                f"{setting.names[s]}: " for s in seats if plain(setting.names[s]).startswith(plain(word))
            ]
        if len(movers) != 1:
            return found
        seat = movers[0]
    words = [*plain(last.removesuffix(word)).split(), plain(word)]
    space = " " if not word and text[-1:] in (":", ";") else ""
    return found + [space + next_word for next_word in _next_words(draft.live, seat, words)]


def _next_words(live: LiveReplay, seat: int, words: list[str]) -> list[str]:
    """In the reader's language, unless the move has been begun in another."""
    ahead = [(state, offers) for state, offers, _needed in prospects(live, seat)]
    if live.state.setting.machine.any_time:
        ahead.append((now := next_decision(live), flow.any_time_offers(now, seat)))
    for tag in dict.fromkeys([language(), ENGLISH, *live.state.setting.ruleset.translations]):
        found = [
            word
            for state, offers in ahead
            for offer in offers
            for word in _Completer(state, seat, offer, tag, words).next_words()
        ]
        if found:
            # A word that can end the move gets no space, so that a ';' can follow.
            return [word for word in found if not (word.endswith(" ") and word[:-1] in found)]
    return []


def _other_spellings(setting: Setting, writer: Writer) -> dict[str, list[str]]:
    others: dict[str, list[str]] = {}
    for name in setting.ruleset.kinds:
        words = reader(setting).words[name]
        for shown in words.shown:
            others.setdefault(writer.value(Type(name), words.meanings[plain(shown)]), []).append(shown)
    return others


class _Completer:
    """One kind of move, held against the words typed. The last of them is unfinished."""

    def __init__(self, state: State, seat: int, offer: Offer, tag: str, words: list[str]) -> None:
        self.state, self.seat, self.offer, self.words = state, seat, offer, words
        self.slots = offer.kind.slots
        self.writer = Writer(state.setting, tag)
        self.others = _other_spellings(state.setting, self.writer)
        self._options: dict[int, list[Value]] = {}

    def next_words(self) -> list[str]:
        with suppress(Unseen, Unreadable):
            legal = judge.legal(self.state, self.seat, self.offer)
            return [word for values in legal for word in self._after(_hidden(self.offer.kind, values))]
        return []

    def _spellings(self, written: str, word: str) -> list[str]:
        if plain(written).startswith(word):
            return [written]
        return [other for other in self.others.get(written, ()) if plain(other).startswith(word)]

    def _after(self, values: Values) -> Iterator[str]:
        written, gap = self.writer.move(self.offer.kind, values).split(), self._gap(values)
        for index, (full, word) in enumerate(zip(written, self.words, strict=False)):
            if gap is not None and "?" in full:
                for option in self._choices(gap):
                    yield from self._after(_filled(values, gap, option))
                return
            if not (spellings := self._spellings(full, word)):
                return
            if index == len(self.words) - 1:
                if self._can_be_legal(values):
                    yield from (
                        f"{spelling} " if index + 1 < len(written) else spelling for spelling in spellings
                    )
            # A whole word isn't taken for the beginning of another.
            elif plain(full) != word and any(plain(other) == word for other in self.others):
                return

    def _gap(self, values: Values) -> int | None:
        """The first slot with a value to be completed. One that may be left out is not asked for."""
        for index, (slot, value) in enumerate(zip(self.slots, values, strict=True)):
            if not (is_known(value) or is_unasked(self.offer.kind, slot)):
                return index
        return None

    def _choices(self, index: int) -> list[Value]:
        if index not in self._options:
            slot, found = self.slots[index], []
            if slot.supply is not RANDOM or slot.guessed:
                with suppress(RuleBug):
                    found = self.state.setting.machine.domain(slot.type.core)
            if slot.supply is RANDOM and not found:
                with suppress(Unseen):
                    found = supply.pool(self.state, self.seat, self.offer.about, slot)
            self._options[index] = distinct(filter(is_known, found))
        return self._options[index]

    def _can_be_legal(self, values: Values) -> bool:
        """Whether some way of finishing a draw is legal. To ask it of a reveal would give the answer away."""
        if not any(slot.supply is RANDOM for slot in self.slots) or self.offer.kind.secret:
            return True
        gap = self._gap(values)
        if gap is None:
            return bool(judge.legal(self.state, self.seat, self.offer, [values]))
        count = len([*unknowns_in(values[gap])])
        ways = islice(product(self._choices(gap), repeat=count), _TRIES)
        tried = 0
        for tried, way in enumerate(ways, 1):  # noqa: B007 - the count is read below
            if judge.legal(self.state, self.seat, self.offer, [_filled(values, gap, *way)]):
                return True
        return tried in (0, _TRIES)


def _filled(values: Values, index: int, *given: Value) -> Values:
    """With the first unknowns of one slot given."""
    value, rest = values[index], list(given)
    if type(value) is list:
        value = [rest.pop(0) if rest and type(item) is Unknown else item for item in value]
    else:
        value = rest[0]
    return (*values[:index], value, *values[index + 1 :])
