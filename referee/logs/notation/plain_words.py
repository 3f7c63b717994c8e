"""Reads a table that is described in plain words, as one of a ruleset's questions or as a move to try."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from referee import limits
from referee.errors import Unreadable
from referee.i18n import _
from referee.language.model.ruleset import MoveKind, Phrase, Question, Stop
from referee.language.model.types import CELL, NUMBER, PLAYER
from referee.logs.notation.doubts import OWNERS, Doubts, Span, owner_key
from referee.logs.notation.lexicon import IDLE, Lexicon, Role, Word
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
    Role.OTHERS: 2,
    Role.COMMA: 2,
    Role.THEN: 3,
    Role.STOP: 20,
    Role.VERSUS: 20,
}
_READINGS_KEPT = 6
_MOST_COPIES = 9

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
    # True if it asks "may I" of a move, and gives no table.
    is_general: bool
    # True if it has missed what one player's part is, so that its answer would be about another table.
    misleads: bool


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
                self.forms += [(phrase, group, forms.wanted([group])) for group in groups]
            seen.add(words)
        opening_words = (wanted for phrase, _group, wanted in self.forms if id(phrase) in self.openings)
        self.asking_terms = {term for wanted in opening_words if len(wanted) == 1 for term in wanted}
        self.wanted = {name for _phrase, _group, wanted in self.forms for name in wanted}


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


class _Parser:
    """Divides one text into the phrases of one kind of question."""

    def __init__(self, forms: Forms, kind: _Kind, words: list[Word]) -> None:
        self.kind, self.ruleset, self.words = kind, forms.vocabulary.ruleset, list(words)
        self.heads: list[int] = []
        for at, (number, word) in enumerate(pairwise(words)):
            if word.role is Role.HEADS and NUMBER.name in number.values:
                self.heads.append(number.values[NUMBER.name])
                self.words[at : at + 2] = [Word("", "", Role.BREAK)] * 2
        self.people = self._seat_people()
        # A word that asks by itself may stand anywhere, even within a phrase.
        self.words = [w._replace(may_be_idle=True) if w.term in kind.asking_terms else w for w in self.words]
        self.places = self._usable_places()
        self.usable = [self.words[at] for at in self.places]
        free = {*self.places, *(at for at, word in enumerate(self.words) if word.may_be_idle)}
        costs = (0 if at in free else _CROSSING.get(word.role, 0) for at, word in enumerate(self.words))
        self._gaps = list(accumulate(costs))
        self.finder = PhraseFinder(forms, self.usable)
        self.spans = [list(self._spans(at)) for at in range(len(self.usable))]
        self._excuse_subjects()

    def _seat_people(self) -> dict[str, str]:
        """The names of the players by their keys, the asker first. Any of them may be a move's target."""
        named = (word for word in self.words if word.role in (Role.PERSON, Role.NAME))
        people = {"": ""} | {word.term: word.text if word.role is Role.NAME else "" for word in named}
        if len(people) > self.ruleset.players[1] and all(word.role is not Role.ME for word in self.words):
            del people[""]
        for at, word in enumerate(self.words):
            if self.kind.moves and word.role in (Role.ME, Role.PERSON, Role.NAME):
                seat = list(people).index(owner_key(word, at))
                self.words[at] = word._replace(values={PLAYER.name: seat}, may_be_idle=True)
        return people

    def _usable_places(self) -> list[int]:
        """The indexes of the words that this kind of question can use."""
        places: list[int] = []
        for at, word in enumerate(self.words):
            if places and self._repeats(places[-1], at):
                self.words[at] = Word("", "", Role.FILLER)
            elif word.text and self.kind.wanted & {word.term, *word.values}:
                places.append(at)
        if len(places) > limits.TABLE_WORDS:
            message = _("a table in plain words has a limit of {limit} pieces, cells and numbers in all")
            raise Unreadable(message.format(limit=limits.TABLE_WORDS))
        return places

    def _excuse_subjects(self) -> None:
        """Lets a word beside the opening go unused if it came before, as in "where does the piece go"."""
        for at, spans in enumerate(self.spans):
            ends = (at + len(span.places) for span in spans if id(span.phrase) in self.kind.openings)
            for beside in {one for end in ends for one in (at - 1, end) if 0 <= one < len(self.usable)}:
                word = self.usable[beside]
                if not word.values and any(word.term == other.term for other in self.usable[:beside]):
                    self.usable[beside] = self.words[self.places[beside]] = word._replace(may_be_idle=True)

    def _repeats(self, first: int, second: int) -> bool:
        """Whether a cell is named twice running, once by what stands there: "on the tower at c3"."""
        one, other = self.words[first], self.words[second]
        between = {word.role for word in self.words[first + 1 : second]}
        is_same = CELL.name in one.values and one.values == other.values
        return is_same and one.text != other.text and between <= {*IDLE}

    def _spans(self, at: int) -> Iterator[Span]:
        """The phrases that begin at a usable word. A number there may count copies of the next one."""
        copies, places = self.usable[at].values.get(NUMBER.name, 0), self.places
        counts = 1 < copies <= _MOST_COPIES and places[at + 1 :] and not self._crossed(*places[at : at + 2])
        has = {name for word in self.usable[at : at + 1 + bool(counts)] for name in (word.term, *word.values)}
        for phrase, form, _wanted in (one for one in self.kind.forms if one[2] & has):
            slots, is_move = phrase.kind.slots, id(phrase) in self.kind.moves
            for values, end, swaps in self.finder.find(slots, form, at, is_move=is_move):
                yield Span(phrase, values, tuple(places[at:end]), swaps)
            is_thing = slots and not is_move and id(phrase) not in self.kind.openings
            if counts and is_thing and all(slot.type.core.name != NUMBER.name for slot in slots):
                for values, end, swaps in self.finder.find(slots, form, at + 1, is_counted=True):
                    yield Span(phrase, values, tuple(places[at:end]), swaps, copies)

    def _crossed(self, first: int, last: int) -> int:
        return self._gaps[last] - self._gaps[first]

    def _cost(self, span: Span) -> int:
        crossed = self._crossed(span.places[0], span.places[-1])
        if id(span.phrase) not in self.kind.moves:
            return crossed + (span.copies > 1)
        has_weak_verb = self.words[span.places[0]].role is Role.FILLER
        return crossed + (-2 if self._is_announced(span) else 2 * has_weak_verb)

    def _is_announced(self, move: Span) -> bool:
        """Whether a "then" or a "may I" comes just before a move."""
        roles = (word.role for word in reversed(self.words[: move.places[0]]))
        idle = (*IDLE, Role.BREAK, *OWNERS)
        return next((role for role in roles if role not in idle), None) in (Role.THEN, Role.MAY)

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
                ways[at, has_moved] = kept = list(unique.values())[:_READINGS_KEPT]
                for cost, spans in kept if at < count else ():
                    word = self.usable[at]
                    is_needed = not word.may_be_idle or word.term in self.kind.asking_terms
                    ways.setdefault((at + 1, has_moved), []).append((cost + _LEFT_OVER * is_needed, spans))
                    for span in self.spans[at]:
                        if not ((is_move := id(span.phrase) in moves) and has_moved):
                            way = cost + self._cost(span) + (has_moved and bool(span.values)), (*spans, span)
                            ways.setdefault((at + len(span.places), has_moved or is_move), []).append(way)
        return ways[count, bool(moves)]

    def readings(self) -> Iterator[Reading]:
        """The cheapest reading, and any that is as cheap and whose words are no more out of order."""
        ways = self._divisions()
        for cost, spans in ways:
            least, best = ways[0]
            is_rival = cost == least and (_swaps({*best} - {*spans}) or not _swaps({*spans} - {*best}))
            if is_rival and any(span.values for span in spans):
                yield from self._reading(cost, spans)

    def _reading(self, cost: int, found: tuple[Span, ...]) -> Iterator[Reading]:
        kind, question = self.kind, self.kind.question
        spans = [span for at, span in enumerate(found) if not self._is_hearsay(span, found[:at])]
        covered = {at for span in spans for at in span.places}
        needed = {at for at, word in enumerate(self.words) if not word.may_be_idle} - covered
        unused = needed & {*self.places}
        left = unused | {at for at in needed if self.words[at].role in (Role.WORD, Role.HEADS)}
        opening = next((span for span in spans if span.phrase is question.opening), None)
        if not opening and question.opening.kind.slots:
            return
        move = next((span for span in spans if id(span.phrase) in kind.moves), None)
        parts = [span for span in spans if span is not move and id(span.phrase) not in kind.openings]
        owned = [*parts, move] if move else parts
        owners = [self._owner_of(span, covered) for span in owned]
        if move and parts and set(owners[:-1]) == {None} and not any(one.phrase.per_player for one in parts):
            # A table with no name on it is the table of whoever moves.
            owners = owners[-1:] * len(owners) if owners[-1] else owners
        whole = {span.places for spans in self.spans for span in spans}
        doubts = Doubts(self.words, question, dict(zip(owned, owners, strict=True)), move, whole)
        is_sure = not left and self._is_complete(parts, owners) and not doubts.any()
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
        says = bool(opening or move) and not only_stands
        spare = sum(bool(self.words[at].values) for at in unused)
        is_general = bool(move and not parts and any(word.role is Role.MAY for word in self.words))
        cost += 3 * only_stands
        misleads = not is_sure and self._misleads(
            [one for one in parts if one.phrase.per_player], unused, left
        )
        yield Reading(asked, cost, is_sure, self._runs(left), len(covered), spare, says, is_general, misleads)

    def _misleads(self, turns: list[Span], unused: set[int], left: set[int]) -> bool:
        """Whether a word about the players' parts has no place, or a clause gives one player two of them."""
        openings = (terms for phrase, _group, terms in self.kind.forms if id(phrase) in self.kind.openings)
        telling = self.kind.wanted.difference(*openings)
        if turns and any(self.words[at].term in telling and not self.words[at].values for at in unused):
            return True
        clauses = list(accumulate(word.role in (Role.COMMA, Role.STOP) for word in self.words))
        groups = [[*group] for _clause, group in groupby(turns, lambda one: clauses[one.places[0]])]
        names = left | {at for at, word in enumerate(self.words) if word.role in (Role.NAME, Role.ME)}
        for first, *others in groups if len(groups) >= self.ruleset.players[0] else ():
            own = [at for at in names if clauses[at] == clauses[first.places[0]]]
            if others and own and max(own) < first.places[0]:
                return True
        return False

    def _only_stands(self, move: Span, parts: list[Span]) -> bool:
        """Whether a move's words, like "king b2", more likely say where a piece of the table stands."""
        others = (one for one in self._spans_at(move.places[0]) if id(one.phrase) not in self.kind.moves)
        twins = [one.phrase for one in others if one.places == move.places]
        is_placed = any(part.phrase is twin for part in parts for twin in twins)
        return bool(twins and parts) and not is_placed and not self._is_announced(move)

    def _is_hearsay(self, span: Span, earlier: tuple[Span, ...]) -> bool:
        """Whether a span only names again a thing that is on the table, in what somebody says or asks."""
        roles = {word.role for word in self.words[: span.places[0]]}
        later = [at for at in range(span.places[-1] + 1, len(self.words)) if self.words[at].role not in IDLE]
        # A word that the question has no use for follows it, as in "does K4 win".
        is_subject = any(self.words[at].role is Role.WORD and not self._spans_at(at) for at in later[:1])
        is_aside = bool({Role.HEARSAY, Role.MAY} & roles) or (is_subject and Role.COMMA in roles)
        return is_aside and any(one.repeats(span) for one in earlier)

    def _spans_at(self, place: int) -> list[Span]:
        return self.spans[self.places.index(place)] if place in self.places else []

    def _owner_of(self, span: Span, covered: set[int]) -> str | None:
        """The key of the player who was last named before a span. A move's own must be in its clause."""
        for at in reversed(range(span.places[0])):
            word = self.words[at]
            if word.role in OWNERS and at not in covered:
                return owner_key(word, at)
            ends_clause = id(span.phrase) in self.kind.moves and (at in covered or word.role is Role.COMMA)
            if ends_clause or word.role is Role.OTHERS:
                break
        return None

    def _is_complete(self, parts: list[Span], owners: list[str | None]) -> bool:
        """Whether each player has a part, where the question needs that, and each table an owner."""
        if count := sum(span.copies for span in parts if span.phrase.per_player):
            return all(heads == count for heads in self.heads) and count >= self.ruleset.players[0]
        if tables := self._tables(parts, owners):
            is_versus = all(owner.startswith(" ") for owner in owners if owner is not None)
            return len(set(tables)) == len(set(owners)) and (is_versus or None not in owners)
        return not self.heads

    def _tables(self, parts: list[Span], owners: list[str | None]) -> list[int]:
        """Each part's table, if a score has several. One begins with a new owner, or a repeated count."""
        tables, seen = list[int](), list[Phrase]()
        for at, span in enumerate(parts):
            is_count = [slot.type.name for slot in span.phrase.kind.slots] == [NUMBER.name]
            is_repeat = is_count and any(span.phrase is one for one in seen)
            is_new = at > 0 and (is_repeat or owners[at] != owners[at - 1])
            seen = [span.phrase] if is_new else [*seen, span.phrase]
            tables.append(tables[-1] + is_new if tables else 0)
        return tables if self.kind.question.stop is Stop.SCORE and any(tables) else []

    def _seats(self, parts: list[Span], owners: list[str | None]) -> tuple[list[int | None], tuple[str, ...]]:
        """The seat of each part and of any move, where the words give it; and the names that they give."""
        if self.kind.moves:
            keys = list(self.people)
            return [keys.index(one) if one in keys else None for one in owners], tuple(self.people.values())
        if tables := self._tables(parts, owners):
            people: dict[str | None, str] = dict([*self.people.items(), ("", _("your table"))])
            names = [people.get(owners[tables.index(table)], "") for table in range(tables[-1] + 1)]
            return [*tables], tuple("" if names.count(one) > 1 else one for one in names)
        return [None] * len(owners), ()

    def _runs(self, places: set[int]) -> list[str]:
        """The words at these places, with neighbours joined."""
        runs = groupby(enumerate(sorted(places)), lambda pair: pair[1] - pair[0])
        texts = ([self.words[at].text for _index, at in run] for _key, run in runs)
        return [("" if max(words) >= FIRST_CHINESE else " ").join(words) for words in texts]


def _swaps(spans: Iterable[Span]) -> int:
    return sum(span.swaps for span in spans)
