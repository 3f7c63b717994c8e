"""Matches one text against a vocabulary, by backtracking."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate, takewhile
from os.path import commonprefix
from typing import NamedTuple
from unicodedata import normalize

from referee import limits
from referee.engine.state import Values
from referee.errors import Unreadable, line_too_long
from referee.i18n import _
from referee.language.model.ruleset import CHOSEN, GIVEN, RANDOM, REVEALED, MoveKind, Phrase, Piece, Slot
from referee.language.model.types import CELL, FLAG, NUMBER, PLAYER, Type
from referee.language.model.values import Message, Unknown, Unseen, Value, identical
from referee.logs.notation.vocabulary import (
    NONE,
    UNKNOWN,
    MoveForm,
    Parse,
    Part,
    Vocabulary,
    pattern,
    spellings,
)
from referee.text import FIRST_CHINESE, plain, shorten

Matches = Iterator[tuple[Value, int]]

_NUMBER = re.compile(r"-?[0-9]{1,12}")


def several_ways(text: str) -> Unreadable:
    return Unreadable(_("'{text}' can be read in more than one way").format(text=shorten(text)))


class Match:
    """The failure that `reached` furthest is the one worth telling, with what was `wanted` there.

    If it is `loose`, a word stands for every word that it begins. If it is `tight`, a number may end at any
    digit. `rivals` are the words that a short one could be, where that stopped it.
    """

    def __init__(self, vocabulary: Vocabulary, text: str, loose: bool = False) -> None:
        if len(text) > limits.LINE_LENGTH:
            raise Unreadable(line_too_long())
        self.vocabulary = vocabulary
        self.typed = text.strip()
        self.text = plain(text)
        self.loose = loose
        self.tight = self.whole_pieces = False
        self.reached = -1
        self.wanted: list[tuple[str | Type | None, MoveKind | None]] = []
        self.rivals: list[str] = []
        self.objection: Message | None = None
        self.kind: MoveKind | None = None
        self.tries = 0
        # By where a short word begins, the words that it stands for, and where it ends.
        self._stretched: dict[int, dict[str, int]] = {}

    def moves(self) -> list[Parse]:
        """Every move that the whole text can be."""
        return self._moves(self.vocabulary.forms, 0, whole=True).get(len(self.text), [])

    def moves_from(self, at: int, forms: Sequence[MoveForm]) -> dict[int, list[Parse]]:
        """The moves that begin here, by where they end. Words may be cut short."""
        self._stretched = {}
        while True:
            self.reached, self.objection = -1, None
            found = self._moves(forms, at, whole=False)
            if not self._stretch():
                return found
            # It is matched again from its start.
            self._tried(self.text.count(" ", at, self.reached))

    def _moves(self, forms: Sequence[MoveForm], at: int, whole: bool) -> dict[int, list[Parse]]:
        moves: dict[int, list[Parse]] = {}
        for kind, parts in forms:
            if isinstance(parts[0], str) and self.text[at : at + 1] != parts[0][0]:
                continue
            # Each failure notes the move that it belongs to.
            self.kind, self.whole_pieces = kind, False
            for found, end in self._parts(parts, at, {slot.name: slot for slot in kind.slots}):
                if self._at_end(end) or (end > at and not whole):
                    values = tuple(
                        found[slot.name] if slot.name in found else _left_out(slot) for slot in kind.slots
                    )
                    parses = moves.setdefault(end, [])
                    if not any(one is kind and identical(values, other) for one, other in parses):
                        parses.append((kind, values))
        return moves

    def _stretch(self) -> bool:
        """Takes the word where matching failed for the one word that could stand there and begins so."""
        at, self.rivals = self.reached, []
        if at < 0 or at in self._stretched or self.gap(at) != at:
            return False
        meanings: dict[str, object] = {}
        for wanted, kind in self.wanted:
            if isinstance(wanted, str):
                meanings.setdefault(wanted, kind and kind.notation)
            elif wanted and wanted.name in self.vocabulary.ruleset.kinds:
                meanings |= self.vocabulary.words[wanted.name].meanings
            elif wanted and wanted.name == PLAYER.name:
                meanings |= self.vocabulary.words[PLAYER.name].meanings
        word = self.word(at)
        if word >= FIRST_CHINESE:
            # The next word may follow with no space.
            word = max((commonprefix([word, full]) for full in meanings), key=len, default="")
        if not word or word[-1].isdigit() or word in self.vocabulary.whole_words:
            return False
        begun = [full for full in meanings if full.startswith(word) and full != word]
        # Synonyms count as one word.
        rivals = list({meanings[full]: full for full in reversed(begun)}.values())[::-1]
        if len(rivals) > 1:
            self.rivals = rivals
        elif rivals and not any(self._is_never_cut(full) for full in begun):
            self._stretched[at] = dict.fromkeys(begun, at + len(word))
        return at in self._stretched

    def _is_never_cut(self, word: str) -> bool:
        words = self.vocabulary.words
        return any(word in words[name].meanings for name in (PLAYER.name, CELL.name) if name in words)

    def word(self, at: int) -> str:
        """It ends at a space, or where Chinese begins or ends."""
        token = self.text[at:].partition(" ")[0]
        return "".join(takewhile(lambda sign: (sign >= FIRST_CHINESE) == (token >= FIRST_CHINESE), token))

    def _cut_short(self, full: str, at: int) -> int | None:
        """The end of a word here that stands for this longer one."""
        if not self.loose:
            return self._stretched.get(at, {}).get(full)
        word = self.text[at:].partition(" ")[0]
        return at + len(word) if word and full.startswith(word) else None

    def phrases(self, phrases: Sequence[Phrase], at: int) -> Iterator[tuple[Phrase, Values, int]]:
        self.whole_pieces = True
        for phrase in phrases:
            slots = {slot.name: slot for slot in phrase.kind.slots}
            for form in (*spellings(self.vocabulary.ruleset, phrase.forms[0], "move"), *phrase.forms[1:]):
                for found, end in self._parts(pattern(form), at, slots):
                    if end > at and (after := self.gap(end)) is not None:
                        yield (
                            phrase,
                            tuple(found.get(name, _left_out(slot)) for name, slot in slots.items()),
                            after,
                        )

    def whole_values(self, type_: Type) -> Iterator[Value]:
        self.whole_pieces = True
        return (value for value, end in self._value(type_, 0) if self._at_end(end))

    def _at_end(self, at: int) -> bool:
        if at < len(self.text):
            self._miss(at + 1 if self.text[at] == " " else at, None)
        return at == len(self.text)

    def _miss(self, at: int, wanted: str | Type | None) -> None:
        if at > self.reached:
            self.reached, self.wanted = at, []
        if at == self.reached:
            self.wanted.append((wanted, self.kind))

    def gap(self, at: int) -> int | None:
        """Past the space between two words. Chinese needs none, and nor does a slash."""
        text = self.text
        if at in (0, len(text)) or text[at - 1] == " ":
            return at
        if text[at] == " ":
            return at + 1
        return at if max(text[at - 1], text[at]) >= FIRST_CHINESE or text[at] in "/\\" else None

    def _parts(
        self, parts: list[Part], at: int, slots: dict[str, Slot]
    ) -> Iterator[tuple[dict[str, Value], int]]:
        for index, part in enumerate(parts):
            if isinstance(part, str):
                end = self.gap(at) if part == " " else self._literal(part, at)
                if end is None:
                    return
                at = end
                continue
            options: Iterator[tuple[dict[str, Value], int]]
            if isinstance(part, list):
                options = iter([*self._parts(part, at, slots), ({}, at)])
            else:
                options = (({part[0]: value}, end) for value, end in self._slot(slots[part[0]], at))
            for found, end in options:
                self._tried(1)
                for rest, last in self._parts(parts[index + 1 :], end, slots):
                    yield found | rest, last
            return
        yield {}, at

    def _tried(self, count: int) -> None:
        self.tries += count
        if self.tries > limits.LIST_LENGTH:
            raise several_ways(self.typed)

    def _literal(self, word: str, at: int) -> int | None:
        if self.text.startswith(word, at):
            return at + len(word)
        if (self.loose or self._stretched) and (end := self._cut_short(word, at)) is not None:
            return end
        self._miss(at, word)
        return None

    def _slot(self, slot: Slot, at: int) -> Matches:
        if slot.optional and slot.type == FLAG:
            return self._flag_word(slot.name, at)
        if slot.source and slot.supply in (CHOSEN, REVEALED):
            # A piece that is already on the table is named with all its words.
            self.whole_pieces = True
        return (
            self._list(slot.type.inner, at)
            if slot.type.is_list
            else self._value(slot.type, at, slot.supply is not GIVEN)
        )

    def _flag_word(self, name: str, at: int) -> Matches:
        for word in spellings(self.vocabulary.ruleset, name, "word"):
            if (end := self._literal(plain(word), at)) is not None:
                yield True, end

    def _list(self, item: Type, at: int) -> Matches:
        """Longest first, so that a failure is reported at the item that caused it."""
        found: list[tuple[Value, int]] = []
        while (start := self.gap(found[-1][1]) if found else at) is not None and start < len(self.text):
            matches = [match for match in self._value(item, start) if self.gap(match[1]) is not None]
            # An abbreviation that could be several items is no item.
            if not matches or any(
                end == matches[0][1] and not identical(v, matches[0][0]) for v, end in matches[1:]
            ):
                self._miss(start, item)
                break
            found.append(matches[0])
        for count in range(len(found), -1, -1):
            yield [value for value, _end in found[:count]], found[count - 1][1] if count else at

    def _value(self, type_: Type, at: int, may_be_unknown: bool = True) -> Matches:
        text, matched = self.text, False
        if words := self.vocabulary.words.get(type_.name):
            for length in words.lengths:
                if at + length <= len(text) and (spelling := text[at : at + length]) in words.meanings:
                    matched = matched or self.gap(at + length) is not None
                    yield words.meanings[spelling], at + length
            for full in () if matched else words.meanings if self.loose else self._stretched.get(at, ()):
                if full in words.meanings and (end := self._cut_short(full, at)) is not None:
                    yield words.meanings[full], end
        elif piece := self.vocabulary.ruleset.pieces.get(type_.name):
            yield from self._piece(piece, at)
        elif type_.name == NUMBER.name and (number := _NUMBER.match(text, at)):
            low, high = type_.bounds or (-limits.NUMBER, limits.NUMBER)
            for end in range(number.end(), at if self.tight else number.end() - 1, -1):
                if text[end - 1] != "-" and low <= (value := int(text[at:end])) <= high:
                    yield value, end
        if matched:
            return
        self._miss(at, type_)
        for words_for, allowed in ((UNKNOWN, may_be_unknown), (NONE, type_.optional)):
            for spelling in words_for if allowed else ():
                if text.startswith(spelling, at):
                    yield Unknown(type_.or_none(False)) if words_for is UNKNOWN else None, at + len(spelling)

    def _piece(self, piece: Piece, at: int) -> Matches:
        machine = self.vocabulary.machine
        slots = {field.name: Slot(field.name, field.type, supply=GIVEN) for field in piece.fields}
        patterns = self.vocabulary.piece_patterns[piece.name]
        found = [match for parts in patterns for match in self._parts(parts, at, slots)]
        for written, end in sorted(found, key=lambda match: -match[1]):
            for given, last in (
                self._added_words(piece, written, end) if self.whole_pieces else [(written, end)]
            ):
                try:
                    objection = machine.objection(piece, value := machine.make(piece, given))
                except Unseen:
                    continue
                if objection is None:
                    yield value, last
                elif last == len(self.text):
                    self.objection = objection

    def _added_words(
        self, piece: Piece, given: dict[str, Value], at: int
    ) -> Iterator[tuple[dict[str, Value], int]]:
        """The parts that follow a piece's written form: `damaged`, or `name=value`."""
        if at < len(self.text) and (start := self.gap(at)) is not None:
            for field in (field for field in piece.fields if field.name not in given):
                matches = list(self._flag_word(field.name, start)) if field.type == FLAG else []
                if self.text.startswith(label := f"{plain(field.name)}=", start):
                    matches += self._slot(Slot(field.name, field.type), start + len(label))
                for value, end in matches:
                    yield from self._added_words(piece, given | {field.name: value}, end)
        yield given, at


def _left_out(slot: Slot) -> Value:
    if slot.type.is_list:
        return []
    return False if slot.type == FLAG else Unknown(slot.type) if slot.supply in (RANDOM, REVEALED) else None


class Segment(NamedTuple):
    """A move, by where it stands in the plain text."""

    start: int
    end: int
    parses: list[Parse]


class Splitter:
    """The text must open with a move in one of the `first` forms.

    `attempts` has how matching stood after each place where a move could begin.
    """

    def __init__(self, match: Match, first: Sequence[MoveForm]) -> None:
        self.match, self.first = match, first
        self.attempts: dict[int, Match] = {}

    def ways(self) -> list[tuple[Segment, ...]]:
        """Two at most. A way with one move comes before any with several, and spaces before no spaces."""
        return self._ways(tight=False) or self._ways(tight=True)

    def _ways(self, tight: bool) -> list[tuple[Segment, ...]]:
        match, length = self.match, len(self.match.text)
        match.tight = tight
        ways: dict[int, list[tuple[Segment, ...]]] = {0: [()]}
        for at in filter(ways.__contains__, range(length)):
            found = match.moves_from(at, match.vocabulary.forms if at else self.first)
            self.attempts.setdefault(at, copy(match))
            if at == 0 and length in found:
                return [(Segment(0, length, found[length]),)]
            for end, parses in found.items():
                if (after := match.gap(end)) is not None or tight:
                    longer = [(*way, Segment(at, end, parses)) for way in ways[at]]
                    ways[after or end] = [*ways.get(after or end, ()), *longer][:2]
        return ways.get(length, [])


def as_typed(typed: str, text: str, start: int, end: int) -> tuple[int, str]:
    """Where a stretch of the plain text begins in what was typed, and how it was written there."""
    typed_counts, counts = _letter_counts(typed), _letter_counts(text)
    first = bisect_right(typed_counts, counts[start]) - 1
    written = typed[first : bisect_left(typed_counts, counts[end])]
    return first, written if plain(written) == text[start:end] else text[start:end]


@lru_cache(maxsize=2)
def _letter_counts(text: str) -> list[int]:
    """Before each place, how many letters the plain text has."""
    return list(accumulate(map(_letters, text), initial=0))


@lru_cache(maxsize=4096)
def _letters(sign: str) -> int:
    return len(normalize("NFD", plain(sign)).replace(" ", ""))
