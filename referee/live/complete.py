"""Completes a half-typed line from the legal moves, without giving a secret away."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from referee.engine import flow, judge, sources
from referee.engine.state import Setting, State
from referee.engine.table import Offer, Values
from referee.errors import RefereeError
from referee.i18n import ENGLISH, language
from referee.language.model.ruleset import Supply
from referee.language.model.runtime import RuleBug
from referee.language.model.types import Type
from referee.language.model.values import Unknown, Value, distinct, is_known, unknowns_in
from referee.live.ahead import LiveReplay, next_decision, next_turns
from referee.live.draft import Draft
from referee.live.log_version import LogVersion
from referee.live.secrets import is_secret, public_values
from referee.live.typed_line import split_line
from referee.logs.notation.read import get_reader
from referee.logs.notation.write import Writer
from referee.text import plain

# If a draw has this many completions or more, a word is offered without checking that any is legal.
_TRIES = 4_000


class Completions(NamedTuple):
    """Suggested `words`, each of which would replace the last `length` characters of the text."""

    length: int
    words: list[str]


def complete(version: LogVersion, text: str, whole_moves: bool) -> Completions:
    """Completes a line's last word. With `whole_moves`, a move's first word also gets whole moves."""
    word, found = re.split(r"[\s:：;；,，、]", text)[-1], list[str]()
    # The line hasn't been entered yet. If it has a foul, or hits a mistake in the rules, then no word can
    # follow, and the cause is reported when the line is entered.
    with suppress(RefereeError):
        found = [] if version.problem else _candidates(Draft(version), text, word, whole_moves)
    return Completions(len(word), list(dict.fromkeys(found)))


def _candidates(draft: Draft, text: str, word: str, whole_moves: bool) -> list[str]:
    setting, names, begun = draft.setting, list[str](), plain(word)
    seat, (*earlier, last) = split_line(setting, text)
    for move in filter(None, map(str.strip, earlier)):
        draft.add_move(seat, move)
    whole_moves = whole_moves and seat is not None and len(last.lstrip()) == len(word)
    if seat is None:
        movers = flow.movers(next_decision(draft.replay))
        if not earlier and word == text.lstrip():
            seats = [*movers, *(s for s in draft.replay.state.seats if next_turns(draft.replay, s))]
            names = [f"{setting.names[s]}: " for s in seats if plain(setting.names[s]).startswith(begun)]
        if len(movers) != 1:
            return names
        seat = movers[0]
    words = _next_words(draft.replay, seat, [*plain(last.removesuffix(word)).split(), begun])
    if words and whole_moves:
        words += [move for move in _whole_moves(draft.replay, seat) if plain(move).startswith(plain(last))]
    space = " " if text[-1:] in (":", ";") else ""
    return names + [space + next_word for next_word in words]


def _whole_moves(replay: LiveReplay, seat: int) -> Iterator[str]:
    """The whole moves that a player could write next, except those with drawn or secret values."""
    writer = Writer(replay.state.setting)
    for state, _offers, _needed in next_turns(replay, seat):
        for _seat, offer, values in judge.try_legal_moves(state, [seat], any_time=True) or []:
            if "?" not in (move := writer.move(offer.kind, public_values(offer.kind, values, made=False))):
                yield move


def _next_words(replay: LiveReplay, seat: int, words: list[str]) -> list[str]:
    """The ways to finish the last word: in the reader's language, unless the move was begun in another."""
    ahead = [(state, offers) for state, offers, _needed in next_turns(replay, seat)]
    if replay.state.setting.machine.any_time:
        ahead.append((now := next_decision(replay), flow.any_time_offers(now, seat)))
    for tag in dict.fromkeys([language(), ENGLISH, *replay.state.setting.ruleset.translations]):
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
    """Maps the writer's spelling of each value to all the spellings of that value."""
    others: dict[str, list[str]] = {}
    for name in setting.ruleset.kinds:
        words = get_reader(setting).words[name]
        for shown in words.shown:
            others.setdefault(writer.value(Type(name), words.meanings[plain(shown)]), []).append(shown)
    return others


class _Completer:
    """Matches one kind of move against the typed words, of which the last is unfinished."""

    def __init__(self, state: State, seat: int, offer: Offer, tag: str, words: list[str]) -> None:
        self.state, self.seat, self.offer, self.words = state, seat, offer, words
        self.slots = offer.kind.slots
        self.writer = Writer(state.setting, tag)
        self.others = _other_spellings(state.setting, self.writer)
        self._options: dict[int, list[Value]] = {}

    def next_words(self) -> list[str]:
        ways = judge.try_legal(self.state, self.seat, self.offer) or []
        public = (public_values(self.offer.kind, way, made=False) for way in ways)
        return [word for values in public for word in self._match(values)]

    def _spellings(self, written: str, word: str) -> list[str]:
        if plain(written).startswith(word):
            return [written]
        return [other for other in self.others.get(written, ()) if plain(other).startswith(word)]

    def _match(self, values: Values) -> Iterator[str]:
        """Completions of the last word, if the move with these values matches the earlier words."""
        written, gap = self.writer.move(self.offer.kind, values).split(), self._first_gap(values)
        for index, (full, word) in enumerate(zip(written, self.words, strict=False)):
            if gap is not None and "?" in full:
                for option in self._choices(gap):
                    yield from self._match(_fill_unknowns(values, gap, option))
                return
            if not (spellings := self._spellings(full, word)):
                return
            if index == len(self.words) - 1:
                if self._can_be_legal(values):
                    yield from (f"{one} " if index + 1 < len(written) else one for one in spellings)
            # An earlier word that spells a value exactly isn't treated as a prefix of another.
            elif plain(full) != word and any(plain(other) == word for other in self.others):
                return

    def _first_gap(self, values: Values) -> int | None:
        """The index of the first slot with an unknown value to complete. Secret slots are skipped."""
        for index, (slot, value) in enumerate(zip(self.slots, values, strict=True)):
            if not (is_known(value) or is_secret(self.offer.kind, slot)):
                return index
        return None

    def _choices(self, index: int) -> list[Value]:
        """The possible values for an unknown in the slot at `index`."""
        if index not in self._options:
            slot, found = self.slots[index], []
            if slot.supply is not Supply.RANDOM or slot.guessed:
                with suppress(RuleBug):
                    found = self.state.setting.machine.domain(slot.type.core)
            if slot.supply is Supply.RANDOM and not found:
                found = sources.known_pool(self.state, self.seat, self.offer.about, slot)
            self._options[index] = distinct(filter(is_known, found))
        return self._options[index]

    def _can_be_legal(self, values: Values) -> bool:
        """Whether a draw can be completed legally. A reveal isn't checked, as that would give it away."""
        if not any(slot.supply is Supply.RANDOM for slot in self.slots) or self.offer.kind.secret:
            return True
        gap = self._first_gap(values)
        if gap is None:
            return bool(judge.legal_values(self.state, self.seat, self.offer, [values]))
        choices, count = self._choices(gap), len([*unknowns_in(values[gap])])
        ways = (_fill_unknowns(values, gap, *way) for way in product(choices, repeat=count))
        can_try_all = 0 < len(choices) ** count < _TRIES
        return not can_try_all or any(
            judge.legal_values(self.state, self.seat, self.offer, [way]) for way in ways
        )


def _fill_unknowns(values: Values, index: int, *given: Value) -> Values:
    """Puts the given values in place of the first unknowns of one slot."""
    value, rest = values[index], list(given)
    if type(value) is list:
        value = [rest.pop(0) if rest and type(item) is Unknown else item for item in value]
    else:
        value = rest[0]
    return (*values[:index], value, *values[index + 1 :])
