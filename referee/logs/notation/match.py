"""Matches one text against a vocabulary, by backtracking."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, chain, takewhile
from os.path import commonprefix
from typing import NamedTuple
from unicodedata import normalize

from referee import limits
from referee.engine.table import Values
from referee.errors import Unreadable, line_too_long
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Phrase, Piece, Slot, Supply
from referee.language.model.runtime import RuleBug
from referee.language.model.types import CELL, FLAG, NUMBER, PLAYER, Type
from referee.language.model.values import Message, Unknown, Unseen, Value, identical, is_known
from referee.logs.notation.vocabulary import NONE, UNKNOWN, MovePattern, Parse, Part, Vocabulary, spellings
from referee.text import FIRST_CHINESE, plain, shorten

# Possible matches at one offset, each with its end offset: of one value, or of several named values.
Matches = Iterable[tuple[Value, int]]
NamedMatches = Iterable[tuple[dict[str, Value], int]]

_NUMBER = re.compile(r"-?[0-9]{1,12}")


def several_ways_error(text: str) -> Unreadable:
    """The error for an ambiguous text whose alternatives can't usefully be listed."""
    return Unreadable(_("'{text}' can be read in more than one way").format(text=shorten(text)))


class Segment(NamedTuple):
    """One of several moves in a text, with its start and end offsets in the plain text."""

    start: int
    end: int
    parses: list[Parse]


@dataclass(slots=True)
class Failure:
    """How far matching got, and why it stopped there."""

    at: int
    # The words and types that were expected, each with the kind of move that expected it.
    expected: list[tuple[str | Type | None, MoveKind | None]]
    # The words that an ambiguous abbreviation could stand for.
    candidates: Sequence[str] = ()
    # If the text ends with a piece that the rules don't allow, the reason.
    piece_error: Message | None = None


class Matcher:
    """Finds every parse of one text, and keeps the `failure` that got furthest, for the error message.

    With `prefixes`, each word of the text also matches any longer word that starts with it.
    """

    def __init__(self, vocabulary: Vocabulary, text: str, prefixes: bool = False) -> None:
        if len(text) > limits.LINE_LENGTH:
            raise Unreadable(line_too_long())
        self.vocabulary = vocabulary
        self.typed = text.strip()
        self.text = plain(text)
        self.failure = Failure(-1, [])
        self._prefixes = prefixes
        self._splits_digits = self._whole_pieces = False
        self._kind: MoveKind | None = None
        self._tries = 0
        # Maps an abbreviation's start offset to {full word: the abbreviation's end offset}.
        self._expansions: dict[int, dict[str, int]] = {}

    def moves(self) -> list[Parse]:
        """Every move that the whole text can be."""
        return self._moves(self.vocabulary.move_patterns, 0, whole=True).get(len(self.text), [])

    def values(self, type_: Type) -> Iterator[Value]:
        """Every value that the whole text can be."""
        self._whole_pieces = True
        return (value for value, end in self._value(type_, 0) if self._at_end(end))

    def phrases(self, phrases: Sequence[Phrase], at: int) -> Iterator[tuple[Phrase, Values, int]]:
        """Yields each phrase that matches at `at`, with its values and the offset after it."""
        self._whole_pieces = True
        for phrase in phrases:
            for parts in self.vocabulary.phrase_patterns(phrase):
                for found, end in self._parts(parts, at, {slot.name: slot for slot in phrase.kind.slots}):
                    if end > at and (after := self.skip_space(end)) is not None:
                        yield phrase, slot_values(phrase.kind.slots, found), after

    def split(self, first: Sequence[MovePattern]) -> tuple[list[tuple[Segment, ...]], dict[int, Failure]]:
        """Finds up to two ways to split the text into moves. The first move must match one of `first`.

        Also returns the failure of the attempt at each start offset, for error messages.
        """
        attempts: dict[int, Failure] = {}
        # Prefer moves separated by spaces to moves that run together.
        ways = self._split(first, attempts, unspaced=False)
        is_begun = _NUMBER.match(self.text) or any(failure.at > 0 for failure in attempts.values())
        if is_begun and not ways:
            ways = self._split(first, attempts, unspaced=True)
        return ways, attempts

    def _split(
        self, first: Sequence[MovePattern], attempts: dict[int, Failure], unspaced: bool
    ) -> list[tuple[Segment, ...]]:
        self._splits_digits, length = unspaced, len(self.text)
        ways: dict[int, list[tuple[Segment, ...]]] = {0: [()]}
        for at in filter(ways.__contains__, range(length)):
            found = self._moves_from(at, self.vocabulary.move_patterns if at else first)
            attempts.setdefault(at, self.failure)
            if at == 0 and length in found:
                return [(Segment(0, length, found[length]),)]
            for end, parses in found.items():
                # A verb that runs on into another, with an empty list, is half of a word that isn't known.
                is_empty = any(type(one) is list and not one for _kind, values in parses for one in values)
                if is_empty and end < length and " " not in self.text[end - 1 : end + 1]:
                    continue
                if (after := self.skip_space(end)) is not None or unspaced:
                    longer = [(*way, Segment(at, end, parses)) for way in ways[at]]
                    ways[after or end] = [*ways.get(after or end, ()), *longer][:2]
        return ways.get(length, []) if length else []

    def as_typed(self, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[int, str]]:
        """Maps each span of the plain text to its start offset and its spelling in the text as typed."""
        typed_counts, counts = _letter_counts(self.typed), _letter_counts(self.text)
        for start, end in spans:
            first = bisect_right(typed_counts, counts[start]) - 1
            written, text = self.typed[first : bisect_left(typed_counts, counts[end])], self.text[start:end]
            yield first, written if written == text or plain(written) == text else text

    def word(self, at: int) -> str:
        """The word here, which ends at a space, or where Chinese begins or ends."""
        if (token := self.text[at:].partition(" ")[0]).isascii():
            return token
        return "".join(takewhile(lambda char: (char >= FIRST_CHINESE) == (token >= FIRST_CHINESE), token))

    def skip_space(self, at: int) -> int | None:
        """Where the next word begins, or None in mid-word. Chinese needs no space, and nor does a slash."""
        text = self.text
        if at in (0, len(text)) or text[at - 1] == " ":
            return at
        if text[at] == " ":
            return at + 1
        return at if max(text[at - 1], text[at]) >= FIRST_CHINESE or text[at] in "/\\" else None

    # ---- Abbreviations

    def _moves_from(self, at: int, patterns: Sequence[MovePattern]) -> dict[int, list[Parse]]:
        """The moves that begin at `at`, keyed by end offset. It retries after expanding each abbreviation."""
        self._expansions = {}
        while True:
            self.failure = Failure(-1, self.failure.expected)
            found = self._moves(patterns, at, whole=False)
            if not self._expand():
                return found
            self._count_tries(self.text.count(" ", at, self.failure.at))

    def _expand(self) -> bool:
        """Expands the word where matching failed, if just one expected word starts with it. True if so."""
        at = self.failure.at
        if at < 0 or at in self._expansions or self.skip_space(at) != at:
            return False
        if not (meanings := self._expected_words()):
            return False
        word = self.word(at)
        if word >= FIRST_CHINESE:
            # The next word may follow with no space.
            word = max((commonprefix([word, full]) for full in meanings), key=len)
        if not word or word[-1].isdigit() or word in self.vocabulary.whole_words:
            return False
        begun = [full for full in meanings if full.startswith(word) and full != word]
        # Synonyms count as one word.
        candidates = list({meanings[full]: full for full in reversed(begun)}.values())[::-1]
        if len(candidates) > 1:
            self.failure.candidates = candidates
        elif candidates and not any(map(self._is_player_or_cell, begun)):
            self._expansions[at] = dict.fromkeys(begun, at + len(word))
        return at in self._expansions

    def _expected_words(self) -> dict[str, object]:
        """Maps each word that was expected where matching failed to its meaning."""
        meanings: dict[str, object] = {}
        for wanted, kind in self.failure.expected:
            if isinstance(wanted, str):
                meanings.setdefault(wanted, kind and kind.notation)
            elif wanted and wanted.name in (*self.vocabulary.ruleset.kinds, PLAYER.name):
                meanings |= self.vocabulary.words[wanted.name].meanings
        return meanings

    def _is_player_or_cell(self, word: str) -> bool:
        words = self.vocabulary.words
        return any(word in words[name].meanings for name in (PLAYER.name, CELL.name) if name in words)

    def _abbreviation_end(self, full: str, at: int) -> int | None:
        """The end offset of an abbreviation of `full` at `at`, or None if there is none."""
        if not self._prefixes:
            return self._expansions.get(at, {}).get(full)
        word = self.text[at:].partition(" ")[0]
        return at + len(word) if word and full.startswith(word) else None

    # ---- Patterns

    def _moves(self, patterns: Sequence[MovePattern], at: int, whole: bool) -> dict[int, list[Parse]]:
        moves: dict[int, list[Parse]] = {}
        letter = self.text[at : at + 1]
        for kind, parts in patterns:
            # Skip these, so that an error never suggests a move that starts with a different letter.
            if type(first := parts[0]) is str and first[0] != letter:
                continue
            self._kind, self._whole_pieces = kind, False
            for found, end in self._parts(parts, at, {slot.name: slot for slot in kind.slots}):
                if self._at_end(end) or (end > at and not whole):
                    parses, values = moves.setdefault(end, []), slot_values(kind.slots, found)
                    if not any(one is kind and identical(values, other) for one, other in parses):
                        parses.append((kind, values))
        return moves

    def _parts(self, parts: list[Part], at: int, slots: dict[str, Slot]) -> NamedMatches:
        for index, part in enumerate(parts):
            if isinstance(part, str):
                end = self.skip_space(at) if part == " " else self._literal(part, at)
                if end is None:
                    return
                at = end
                continue
            options: NamedMatches
            if isinstance(part, list):
                options = [*self._parts(part, at, slots), ({}, at)]
            else:
                options = (({part[0]: value}, end) for value, end in self._slot(slots[part[0]], at))
            later = parts[index + 1 :]
            for found, end in options:
                self._count_tries(1)
                for rest, last in self._parts(later, end, slots) if later else [({}, end)]:
                    yield found | rest, last
            return
        yield {}, at

    def _literal(self, word: str, at: int) -> int | None:
        end = at + len(word) if self.text.startswith(word, at) else self._abbreviation_end(word, at)
        if end is None:
            self._fail(at, word)
        return end

    def _at_end(self, at: int) -> bool:
        if at < len(self.text):
            self._fail(at + 1 if self.text[at] == " " else at, None)
        return at == len(self.text)

    def _fail(self, at: int, wanted: str | Type | None) -> None:
        failure = self.failure
        if at > failure.at:
            failure.at, failure.expected = at, []
        if at == failure.at:
            failure.expected.append((wanted, self._kind))

    def _count_tries(self, count: int) -> None:
        self._tries += count
        if self._tries > limits.LIST_LENGTH:
            raise several_ways_error(self.typed)

    # ---- Values

    def _slot(self, slot: Slot, at: int) -> Matches:
        if slot.optional and slot.type == FLAG:
            return self._flag_word(slot.name, at)
        if slot.source and slot.supply in (Supply.CHOSEN, Supply.REVEALED):
            # A piece that is already on the table may be written with its extra flags and values.
            self._whole_pieces = True
        if slot.type.is_list:
            return self._list(slot.type.inner, at)
        return self._value(slot.type, at)

    def _flag_word(self, name: str, at: int) -> Matches:
        for word in spellings(self.vocabulary.ruleset, name, "word"):
            if (end := self._literal(plain(word), at)) is not None:
                yield True, end

    def _list(self, item: Type, at: int) -> Matches:
        """Matches a list, longest first, so that a failure is reported at the item that caused it."""
        items, ends = list[Value](), [at]
        start: int | None = at
        while start is not None and start < len(self.text):
            matches = [match for match in self._value(item, start) if self.skip_space(match[1]) is not None]
            if not matches or (len(matches) > 1 and _is_ambiguous(matches)):
                self._fail(start, item)
                break
            items.append(matches[0][0])
            ends.append(matches[0][1])
            start = self.skip_space(ends[-1])
        for count in range(len(items), -1, -1):
            yield items[:count], ends[count]

    def _value(self, type_: Type, at: int) -> Matches:
        words = self.vocabulary.words.get(type_.name)
        matches = words.match(self.text, at) if words else []
        for _value, end in matches:
            if self.skip_space(end) is not None:
                return matches
        return chain(matches, self._other_values(type_, at))

    def _other_values(self, type_: Type, at: int) -> Matches:
        """Matches what isn't one whole word of a type: an abbreviation, a piece, a number, `?` or none."""
        if words := self.vocabulary.words.get(type_.name):
            for full in words.meanings if self._prefixes else self._expansions.get(at, ()):
                if full in words.meanings and (end := self._abbreviation_end(full, at)) is not None:
                    yield words.meanings[full], end
        elif piece := self.vocabulary.ruleset.pieces.get(type_.name):
            yield from self._piece(piece, at)
        elif type_.name == NUMBER.name:
            yield from self._number(type_, at)
        self._fail(at, type_)
        for word in (*UNKNOWN, *NONE) if type_.optional else UNKNOWN:
            if self.text.startswith(word, at):
                yield Unknown(type_.or_none(False)) if word in UNKNOWN else None, at + len(word)

    def _number(self, type_: Type, at: int) -> Matches:
        if digits := _NUMBER.match(self.text, at):
            low, high = type_.bounds or (-limits.NUMBER, limits.NUMBER)
            for end in range(digits.end(), at, -1) if self._splits_digits else [digits.end()]:
                if self.text[end - 1] != "-" and low <= (value := int(self.text[at:end])) <= high:
                    yield value, end

    def _piece(self, piece: Piece, at: int) -> Matches:
        machine = self.vocabulary.machine
        slots = {field.name: Slot(field.name, field.type, supply=Supply.GIVEN) for field in piece.fields}
        patterns = self.vocabulary.piece_patterns[piece.name]
        found = [match for parts in patterns for match in self._parts(parts, at, slots)]
        for written, stop in sorted(found, key=lambda match: -match[1]):
            if not is_known(written):
                yield from ((unknown, stop) for unknown in self._partly_known(piece, written))
                continue
            for given, end in self._extras(piece, written, stop) if self._whole_pieces else [(written, stop)]:
                try:
                    error = machine.check_piece(piece, value := machine.make_piece(piece, given))
                except Unseen:
                    # A piece whose own rules look at an unknown part can't be written.
                    continue
                if error is None:
                    yield value, end
                elif end == len(self.text):
                    self.failure.piece_error = error

    def _partly_known(self, piece: Piece, written: dict[str, Value]) -> list[Unknown]:
        """The unknown for a piece with a `?` for some of its parts, if any piece fits the others."""
        parts = [(piece.part(name).index, value) for name, value in written.items()]
        unknown = Unknown(Type(piece.name))
        with suppress(RuleBug):
            unknown.among = [
                one
                for one in self.vocabulary.machine.domain(unknown.type)
                if all(one[at] == value if is_known(value) else one[at] is not None for at, value in parts)
            ]
        return [unknown] if unknown.among != [] and any(is_known(value) for _at, value in parts) else []

    def _extras(self, piece: Piece, given: dict[str, Value], at: int) -> NamedMatches:
        """Matches the extra parts after a piece's written form: each is a flag's name, or `name=value`."""
        if at < len(self.text) and (start := self.skip_space(at)) is not None:
            for field in (field for field in piece.fields if field.name not in given):
                matches = list(self._flag_word(field.name, start)) if field.type == FLAG else []
                if self.text.startswith(label := f"{plain(field.name)}=", start):
                    matches += self._slot(Slot(field.name, field.type), start + len(label))
                for value, end in matches:
                    yield from self._extras(piece, given | {field.name: value}, end)
        yield given, at


def _is_ambiguous(matches: list[tuple[Value, int]]) -> bool:
    """Whether the text of the first match can also be another value, as an abbreviation may."""
    (first, first_end), *others = matches
    return any(end == first_end and not identical(value, first) for value, end in others)


def slot_values(slots: list[Slot], found: dict[str, Value]) -> Values:
    """The value of each slot, including those that the text leaves out."""
    return tuple(found[slot.name] if slot.name in found else _omitted_value(slot) for slot in slots)


def _omitted_value(slot: Slot) -> Value:
    if slot.type.is_list:
        return []
    if slot.type == FLAG:
        return False
    return Unknown(slot.type) if slot.supply in (Supply.RANDOM, Supply.REVEALED) else None


def _letter_counts(text: str) -> list[int]:
    """For each offset in a text, the number of letters before it once the text is in plain form."""
    letters = {char: len(normalize("NFD", plain(char)).replace(" ", "")) for char in set(text)}
    return list(accumulate(map(letters.__getitem__, text), initial=0))
