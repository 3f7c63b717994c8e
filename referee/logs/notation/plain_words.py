"""Reads a table that is described in plain words, as one of a ruleset's questions or as a move to try."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from referee.engine.table import Values
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Phrase, Question, Stop
from referee.language.model.types import CELL, NUMBER, PLAYER
from referee.language.model.values import identical
from referee.logs.notation.lexicon import Lexicon, Role, Word
from referee.logs.notation.phrases import Forms, PhraseFinder, field_phrases
from referee.logs.notation.questions import ParsedQuestion
from referee.logs.notation.vocabulary import Vocabulary
from referee.text import FIRST_CHINESE

# What a reading is charged for each word that it leaves over, and for each gap that a phrase runs across.
_LEFT_OVER = 4
_CROSSING = {
    Role.WORD: 5,
    Role.BREAK: 1,
    Role.ME: 1,
    Role.PERSON: 1,
    Role.NAME: 1,
    Role.COMMA: 2,
    Role.THEN: 3,
    Role.STOP: 20,
    Role.VERSUS: 20,
}
_READINGS_KEPT = 6
_MOST_COPIES = 9
_OWNERS = (Role.ME, Role.PERSON, Role.NAME, Role.VERSUS)


@dataclass(frozen=True, eq=False)
class Span:
    """A phrase found among the usable words from `start` to `end`, with how many are out of order."""

    phrase: Phrase
    values: Values
    start: int
    end: int
    swaps: int = 0
    copies: int = 1


# A cost, and the spans that have it.
_Way = tuple[int, tuple[Span, ...]]


class Reading(NamedTuple):
    """One way to read a text. It `is_sure` if no word is `left_over` and nothing in it was guessed.

    `used` counts the words that it takes in, and `unused` the values that it has no place for.
    """

    asked: ParsedQuestion
    cost: int
    is_sure: bool
    left_over: list[str]
    used: int
    unused: int
    says_what_it_asks: bool


class _Kind:
    """A question with the forms of its phrases. One with `moves` is a table and a move to try on it."""

    def __init__(self, forms: Forms, question: Question, openings: list[Phrase], moves: list[Phrase]) -> None:
        self.question, self.openings, self.moves = question, set(map(id, openings)), set(map(id, moves))
        self.forms, seen = [], set()
        for phrase in (*openings, *question.givens, *moves):
            groups = forms.of(phrase)
            # A field's phrase is needless where a question already has its words.
            words = frozenset(forms.wanted(groups[:1])), id(phrase) in self.moves
            if phrase.kind.apply or words not in seen:
                self.forms += [(phrase, group) for group in groups]
            seen.add(words)
        self.wanted = forms.wanted([group for _phrase, group in self.forms])


class PlainReader:
    """Reads the plain words of one game."""

    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon) -> None:
        ruleset, self.lexicon = vocabulary.ruleset, lexicon
        self.forms = forms = Forms(vocabulary, lexicon)
        questions = ruleset.questions.values()
        self._kinds = [_Kind(forms, question, [question.opening], []) for question in questions]
        plain = [question for question in questions if not question.move and question.stop is not Stop.SCORE]
        givens = [*(given for question in plain for given in question.givens), *field_phrases(vocabulary)]
        trial = Question("move", Phrase(MoveKind("", "", []), []), ruleset.first_phase, givens)
        openings = [question.opening for question in plain if not question.opening.kind.slots]
        in_play = {name for phase in ruleset.phases[ruleset.first_phase :] for name in phase.offers}
        kinds = (kind for name, kind in ruleset.moves.items() if name in in_play or kind.any_time)
        moves = [Phrase(kind, [kind.notation]) for kind in kinds]
        self._kinds.append(_Kind(forms, trial, openings, moves))

    def read(self, typed: str) -> list[Reading]:
        """The likeliest readings as each kind of question, the best first."""
        words = self.lexicon.words(typed)
        found = [reading for kind in self._kinds for reading in _Parser(self.forms, kind, words).readings()]
        return sorted(found, key=lambda reading: reading.cost)


def _owner(word: Word, at: int) -> str:
    """A key that is the same for all the words that name one player."""
    return "" if word.role is Role.ME else f" {at}" if word.role is Role.VERSUS else word.term


class _Parser:
    """Divides one text into the phrases of one kind of question."""

    def __init__(self, forms: Forms, kind: _Kind, words: list[Word]) -> None:
        self.kind, self.ruleset, self.words = kind, forms.vocabulary.ruleset, list(words)
        self.heads: list[int] = []
        for at, (number, word) in enumerate(pairwise(words)):
            if word.role is Role.HEADS and NUMBER.name in number.values:
                self.heads.append(number.values[NUMBER.name])
                self.words[at : at + 2] = [Word("", "", Role.BREAK)] * 2
        # Whoever is named may be a move's target. The asker has the first seat.
        self.people = {"": ""} | {
            w.term: w.text if w.role is Role.NAME else "" for w in words if w.role in (Role.PERSON, Role.NAME)
        }
        if len(self.people) > self.ruleset.players[1] and all(word.role is not Role.ME for word in words):
            del self.people[""]
        for at, word in enumerate(self.words):
            if kind.moves and word.role in (Role.ME, Role.PERSON, Role.NAME):
                seat = list(self.people).index(_owner(word, at))
                self.words[at] = word._replace(values={PLAYER.name: seat}, may_be_idle=True)
        self.places: list[int] = []
        for at, word in enumerate(self.words):
            is_repeat = bool(self.places) and self._repeats(self.places[-1], at)
            if (kind.wanted & {*word.values} or word.term in kind.wanted) and word.text and not is_repeat:
                self.places.append(at)
            elif is_repeat:
                self.words[at] = Word("", "", Role.FILLER)
        self.usable = [self.words[at] for at in self.places]
        used = set(self.places)
        costs = (
            0 if at in used or word.may_be_idle else _CROSSING.get(word.role, 0)
            for at, word in enumerate(self.words)
        )
        self._gaps = list(accumulate(costs))
        self.finder = PhraseFinder(forms, self.usable)
        self.spans = [list(self._spans(at)) for at in range(len(self.usable))]
        # In "where does the piece go", the piece is the one that was described.
        openings = (one for spans in self.spans for one in spans if id(one.phrase) in kind.openings)
        for at in {at for one in openings for at in (one.start - 1, one.end) if 0 <= at < len(self.usable)}:
            word = self.usable[at]
            if not word.values and any(word.term == other.term for other in self.usable[:at]):
                self.usable[at] = self.words[self.places[at]] = word._replace(may_be_idle=True)

    def _repeats(self, first: int, second: int) -> bool:
        """Whether a cell is named twice running, once by what stands there: "on the tower at c3"."""
        one, other = self.words[first], self.words[second]
        between = {word.role for word in self.words[first + 1 : second]}
        is_same = CELL.name in one.values and one.values == other.values
        return is_same and one.text != other.text and between <= {Role.FILLER}

    def _spans(self, at: int) -> Iterator[Span]:
        copies = self.usable[at].values.get(NUMBER.name, 0)
        for phrase, form in self.kind.forms:
            slots = phrase.kind.slots
            yield from (
                Span(phrase, v, at, end, swaps) for v, end, swaps in self.finder.find(slots, form, at)
            )
            is_thing = slots and id(phrase) not in self.kind.moves | self.kind.openings
            if (
                is_thing
                and 1 < copies <= _MOST_COPIES
                and all(s.type.core.name != NUMBER.name for s in slots)
            ):
                for values, end, swaps in self.finder.find(slots, form, at + 1):
                    if self._gaps[self.places[at + 1]] == self._gaps[self.places[at]]:
                        yield Span(phrase, values, at, end, swaps, copies)

    def _cost(self, span: Span) -> int:
        crossed = self._gaps[self.places[span.end - 1]] - self._gaps[self.places[span.start]]
        if id(span.phrase) not in self.kind.moves:
            return crossed + (span.copies > 1)
        has_weak_verb = self.usable[span.start].role is Role.FILLER
        return crossed + (-2 if self._role_before(span) is Role.THEN else 2 * has_weak_verb)

    def _role_before(self, span: Span) -> Role | None:
        before = self.words[: self.places[span.start]]
        return next((w.role for w in reversed(before) if w.role not in (Role.FILLER, *_OWNERS)), None)

    def _divisions(self) -> list[_Way]:
        """The cheapest ways to divide the usable words into spans, with their costs."""
        moves, count = self.kind.moves, len(self.usable)
        # For each index, and for whether a move has been made: the ways to get there.
        ways: dict[tuple[int, bool], list[_Way]] = {(0, False): [(0, ())]}
        for at in range(count + 1):
            for has_moved in (False, True):
                found = sorted(ways.get((at, has_moved), ()), key=lambda way: (way[0], _swaps(way[1])))
                unique: dict[str, _Way] = {}
                for way in found:
                    unique.setdefault(repr([(id(s.phrase), s.values, s.copies) for s in way[1]]), way)
                kept = list(unique.values())[:_READINGS_KEPT]
                ways[at, has_moved] = kept
                for cost, spans in kept if at < count else ():
                    skipped = cost + _LEFT_OVER * (not self.usable[at].may_be_idle)
                    ways.setdefault((at + 1, has_moved), []).append((skipped, spans))
                    for span in self.spans[at]:
                        if not ((is_move := id(span.phrase) in moves) and has_moved):
                            way = cost + self._cost(span) + (has_moved and bool(span.values)), (*spans, span)
                            ways.setdefault((span.end, has_moved or is_move), []).append(way)
        return ways[count, bool(moves)]

    def readings(self) -> Iterator[Reading]:
        """The cheapest reading, and any that is as cheap and whose words are no more out of order."""
        ways = self._divisions()
        for cost, spans in ways:
            best, other = (
                [s for s in a if s not in b] for a, b in ((ways[0][1], spans), (spans, ways[0][1]))
            )
            is_rival = cost == ways[0][0] and (_swaps(best) or not _swaps(other))
            if is_rival and any(span.values for span in spans):
                yield from self._reading(cost, spans)

    def _reading(self, cost: int, found: tuple[Span, ...]) -> Iterator[Reading]:
        kind, question = self.kind, self.kind.question
        spans = [span for at, span in enumerate(found) if not self._is_hearsay(span, found[:at])]
        covered = {self.places[at] for span in spans for at in range(span.start, span.end)}
        unused = {at for at in self.places if at not in covered and not self.words[at].may_be_idle}
        odd = (
            at for at, w in enumerate(self.words) if w.role in (Role.WORD, Role.HEADS) and not w.may_be_idle
        )
        left = unused | (set(odd) - covered)
        opening = next((span for span in spans if span.phrase is question.opening), None)
        if not opening and question.opening.kind.slots:
            return
        move = next((span for span in spans if id(span.phrase) in kind.moves), None)
        parts = [s for s in spans if s.values and s is not move and id(s.phrase) not in kind.openings]
        owners = [self._owner_of(span, covered) for span in (*parts, *filter(None, [move]))]
        is_sure = not left and not any(map(self._is_doubtful, spans)) and self._agrees(parts, owners)
        seats, names = self._seats(parts, owners)
        asked = ParsedQuestion(
            question,
            [(question.opening, opening.values if opening else ())]
            + [(span.phrase, span.values) for span in parts for _copy in range(span.copies)],
            (None, *(seat for span, seat in zip(parts, seats, strict=False) for _copy in range(span.copies))),
            names,
            (seats[-1], move.phrase.kind, move.values) if move else None,
        )
        # A question that says what it asks comes before a move, and that before one that doesn't say.
        cost += _LEFT_OVER * len(left - unused) + (0 if opening else 1 + 2 * bool(left) if move else 2)
        only_stands = bool(move and self._only_stands(move, parts))
        cost += 3 * only_stands
        is_sure &= not (move and parts and parts[-1].start > move.start)
        says = bool(opening or move) and not only_stands
        spare = sum(bool(self.words[at].values) for at in unused)
        yield Reading(asked, cost, is_sure, self._runs(left), len(covered), spare, says)

    def _only_stands(self, move: Span, parts: list[Span]) -> bool:
        """Whether a move's words, like "king b2", more likely say where a piece of the table stands."""
        twins = [
            s.phrase
            for s in self.spans[move.start]
            if s.end == move.end and id(s.phrase) not in self.kind.moves
        ]
        is_placed = any(part.phrase is twin for part in parts for twin in twins)
        return bool(twins and parts) and not is_placed and self._role_before(move) is not Role.THEN

    def _is_hearsay(self, span: Span, earlier: tuple[Span, ...]) -> bool:
        """Whether a span only names again, in what somebody says, a thing that is already on the table."""
        roles = [word.role for word in self.words[: self.places[span.start]]]
        is_again = any(one.phrase is span.phrase and identical(one.values, span.values) for one in earlier)
        return is_again and bool(span.values) and Role.HEARSAY in roles

    def _is_doubtful(self, span: Span) -> bool:
        """Whether a span is a guess at how many there are, or joins a whole phrase to more past a comma."""
        words = self.words[self.places[span.start] : self.places[span.end - 1]]
        if span.copies > 1 and words[1:] and words[1].role is not Role.WORD and words[1].text < FIRST_CHINESE:
            return True
        usable = self.usable[span.start : span.end]
        if not any(NUMBER.name in word.values for word in usable) and any(map(_is_plural, usable)):
            return True
        whole = {(one.start, one.end) for found in self.spans[span.start : span.end] for one in found}
        return not any(slot.type.is_list for slot in span.phrase.kind.slots) and any(
            self._gaps[self.places[at]] - self._gaps[self.places[at - 1]] >= _CROSSING[Role.COMMA]
            and {(span.start, at), (at, span.end)} & whole
            for at in range(span.start + 1, span.end)
        )

    def _owner_of(self, span: Span, covered: set[int]) -> str | None:
        """The key of the player who was last named before a span. A move's own must be in its clause."""
        for at in reversed(range(self.places[span.start])):
            word = self.words[at]
            if word.role in _OWNERS and at not in covered:
                return _owner(word, at)
            if id(span.phrase) in self.kind.moves and (at in covered or word.role is Role.COMMA):
                break
        return None

    def _agrees(self, parts: list[Span], owners: list[str | None]) -> bool:
        """Whether it is plain whose each part is."""
        question, named = self.kind.question, [owner for owner in owners[: len(parts)] if owner is not None]
        if turns := [span for span in parts if span.phrase.per_player]:
            count = sum(span.copies for span in turns)
            is_even = len({bool(span.swaps) for span in turns}) == 1
            is_whole = all(heads == count for heads in self.heads) and count >= self.ruleset.players[0]
            players = [
                one for span, one in zip(parts, owners, strict=False) if span in turns and one is not None
            ]
            return is_even and is_whole and len(players) == len(set(players))
        if question.stop is Stop.SCORE and (tables := self._tables(parts, owners))[-1:] > [0]:
            is_versus = all(owner.startswith(" ") for owner in named)
            return len(set(tables)) == len(set(owners)) and (is_versus or None not in owners)
        return not self.heads and (bool(question.move or self.kind.moves) or len(set(named)) < 2)

    def _tables(self, parts: list[Span], owners: list[str | None]) -> list[int]:
        """For each part of a score, the number of its table. One begins with a new owner, or a repeat."""
        tables, seen = list[int](), list[Phrase]()
        for at, span in enumerate(parts):
            is_count = [slot.type.name for slot in span.phrase.kind.slots] == [NUMBER.name]
            is_repeat = is_count and any(span.phrase is one for one in seen)
            is_new = at > 0 and (is_repeat or owners[at] != owners[at - 1])
            seen = [span.phrase] if is_new else [*seen, span.phrase]
            tables.append(tables[-1] + is_new if tables else 0)
        return tables

    def _seats(self, parts: list[Span], owners: list[str | None]) -> tuple[list[int | None], tuple[str, ...]]:
        """The seat of each part and of any move, where the words give it; and the names that they give."""
        if self.kind.moves:
            keys = list(self.people)
            return [keys.index(one) if one in keys else None for one in owners], tuple(self.people.values())
        if self.kind.question.stop is Stop.SCORE and (tables := self._tables(parts, owners))[-1:] > [0]:
            people: dict[str | None, str] = dict([*self.people.items(), ("", _("your table"))])
            names = [people.get(owners[tables.index(table)], "") for table in range(tables[-1] + 1)]
            return [*tables], tuple("" if names.count(one) > 1 else one for one in names)
        return [None] * len(owners), ()

    def _runs(self, places: set[int]) -> list[str]:
        """The words at these places, with neighbours joined."""
        runs = groupby(enumerate(sorted(places)), lambda pair: pair[1] - pair[0])
        texts = ([self.words[at].text for _index, at in run] for _key, run in runs)
        return [("" if max(words) >= FIRST_CHINESE else " ").join(words) for words in texts]


def _is_plural(word: Word) -> bool:
    return bool(word.values) and word.text.lower() == f"{word.term}s"


def _swaps(spans: tuple[Span, ...] | list[Span]) -> int:
    return sum(span.swaps for span in spans)
