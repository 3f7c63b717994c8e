"""Says whether a reading of plain words is a guess, though it leaves no word over."""

from dataclasses import dataclass
from itertools import pairwise, takewhile

from referee.engine.table import Values
from referee.language.model.ruleset import Phrase, Question, Stop
from referee.language.model.types import NUMBER, PLAYER
from referee.language.model.values import identical
from referee.logs.notation.lexicon import IDLE, Role, Word
from referee.text import FIRST_CHINESE

OWNERS = (Role.ME, Role.PERSON, Role.NAME, Role.VERSUS)
_PAUSES = (Role.COMMA, Role.STOP)


@dataclass(frozen=True, eq=False)
class Span:
    """A phrase that was found in the words at these `places`, with how many of them are out of order."""

    phrase: Phrase
    values: Values
    places: tuple[int, ...]
    swaps: int = 0
    copies: int = 1

    @property
    def is_count(self) -> bool:
        """Whether one of its own values is a number."""
        return self.copies > 1 or any(slot.type.name == NUMBER.name for slot in self.phrase.kind.slots)

    @property
    def has_list(self) -> bool:
        return any(slot.type.is_list for slot in self.phrase.kind.slots)

    def repeats(self, other: "Span") -> bool:
        return self.phrase is other.phrase and bool(self.values) and identical(self.values, other.values)


def owner_key(word: Word, at: int) -> str:
    """A key that is the same for all the words that name one player."""
    return "" if word.role is Role.ME else f" {at}" if word.role is Role.VERSUS else word.term


@dataclass
class Doubts:
    """The checks on one reading. `owners` has each part and any `move`, with the key of whose it is.

    `whole` has the places of every phrase that was found, in this reading or not.
    """

    words: list[Word]
    question: Question
    owners: dict[Span, str | None]
    move: Span | None
    whole: set[tuple[int, ...]]

    @property
    def parts(self) -> list[Span]:
        return [span for span in self.owners if span.values and span is not self.move]

    def any(self) -> bool:
        of_a_span = (self._guesses_a_count, self._crosses_a_comma, self._guesses_a_role, self._may_be_a_move)
        of_a_pair = (self._may_share_a_word, self._may_replace, self._may_be_one_list)
        return (
            any(check(span) for span in self.owners for check in of_a_span)
            or any(check(*pair) for pair in pairwise(self.parts) for check in of_a_pair)
            or any(map(self._may_be_a_mention, self.parts[-1:]))
            or any(self._is_loose(at) for at, word in enumerate(self.words) if word.role in OWNERS)
            or self._mixes_owners()
            or bool(self.move and self.parts and self.parts[-1].places > self.move.places)
        )

    def _used(self, span: Span) -> list[Word]:
        return [self.words[at] for at in span.places]

    def _between(self, first: int, last: int) -> list[Word]:
        return self.words[first + 1 : last]

    def _clause(self, places: range) -> list[int]:
        """These places, as far as the first comma or stop."""
        return list(takewhile(lambda at: self.words[at].role not in _PAUSES, places))

    def _guesses_a_count(self, span: Span) -> bool:
        """As in "walls" with no number, "both have a wall", "two red cards", or "1 coin and 1 coin"."""
        used = self._used(span)
        numbers = [at for at in span.places if NUMBER.name in self.words[at].values]
        if not numbers:
            return any(word.values and word.text.lower() == f"{word.term}s" for word in used)
        number, after = self.words[numbers[0]], self.words[numbers[0] + 1 : numbers[0] + 2]
        is_spelt = number.text.isalpha() and number.text < FIRST_CHINESE
        is_apart = any(word.role is not Role.WORD and word.text < FIRST_CHINESE for word in after)
        crosses = any(word.role is Role.BREAK for word in self._between(span.places[0], span.places[-1]))
        if span.is_count and (is_spelt or span.copies > 1) and (numbers[0] != span.places[0] or crosses):
            return True
        has_cards = any(word.role is Role.CARDS for word in self.words[numbers[0] : span.places[-1] + 2])
        names_after = any(self.words[at].values for at in span.places if at > numbers[0])
        if span.copies == 1 and len(numbers) == 1 and names_after and has_cards:
            return True
        if span.copies > 1 and number.text.isdigit() and after[0].role is Role.WORD:
            return True
        twins = [self.owners[one] for one in self.parts if one.phrase is span.phrase].count(self.owners[span])
        is_tally = span.is_count and sum(bool(word.values) for word in used) == 1
        return (span.copies > 1 and is_apart) or (is_tally and twins > 1)

    def _crosses_a_comma(self, span: Span) -> bool:
        """Whether a span joins what is a whole phrase by itself to more words past a comma."""
        places = span.places
        return not span.has_list and any(
            any(word.role in _PAUSES for word in self._between(places[at - 1], places[at]))
            and {places[:at], places[at:]} & self.whole
            for at in range(1, len(places))
        )

    def _guesses_a_role(self, span: Span) -> bool:
        """As in "one piece left on b2", "place Bo's piece", or a player who may be mover or target."""
        used = self._used(span)
        is_filler = (
            two.role is Role.FILLER and two.values and not one.values and second == first + 1
            for (first, one), (second, two) in pairwise(zip(span.places, used, strict=True))
        )
        inside = {word.role for word in self._between(span.places[0], span.places[-1])}
        if Role.ARRIVAL in inside and span is not self.move:
            return True
        if any(slot.type.core.name == PLAYER.name for slot in span.phrase.kind.slots):
            return bool(span.swaps)
        return Role.NAME in inside or bool(span.swaps and any(is_filler))

    def _may_be_a_move(self, span: Span) -> bool:
        """Whether a part of the table follows a "may I", which asks about a move."""
        before = self._clause(range(span.places[0] - 1, -1, -1))
        return span in self.parts and any(self.words[at].role is Role.MAY for at in before)

    def _may_be_a_mention(self, span: Span) -> bool:
        """Whether the last part may only name an earlier one again, as in "does that K4 do it"."""
        clause = self._clause(range(span.places[-1] + 1, len(self.words)))
        if span.phrase.per_player or all(self.words[at].role in IDLE for at in clause):
            return False
        first = min(self._clause(range(span.places[0], -1, -1)))
        return any(one.places[0] < first and one.repeats(span) for one in self.parts)

    def _may_replace(self, one: Span, other: Span) -> bool:
        """Whether only filler parts two like things, as in "if K4 was K5"."""
        gap = [word for word in self._between(one.places[-1], other.places[0]) if word.text]
        return one.phrase is other.phrase and bool(gap) and all(word.role is Role.FILLER for word in gap)

    def _may_be_one_list(self, one: Span, other: Span) -> bool:
        """As in "saved K3, K1 and K2 coins", where a list's word comes last and its start is a guess."""
        return other.has_list and bool(self._used(one)[-1].values and self._used(other)[0].values)

    def _may_share_a_word(self, one: Span, other: Span) -> bool:
        """As in "a wall and a gate are broken", or "broken wall and gate", where it may be said of both."""
        first, second = self._used(one), self._used(other)
        kinds = [{name for word in used for name in word.values} - {NUMBER.name} for used in (first, second)]
        gap = [word.role for word in self._between(one.places[-1], other.places[0]) if word.role not in IDLE]
        if kinds[0] != kinds[1] or not kinds[0] or set(gap) != {Role.BREAK} or one.phrase is other.phrase:
            return False
        labels = [[word for word in words if not word.values] for words in (first, second)]
        leads = bool(labels[0] and first[-1].values and not labels[1] and len(gap) == 1)
        return leads or bool(not labels[0] and not second[-1].values)

    def _is_loose(self, at: int) -> bool:
        """Whether a player is named who has no part, or who is named after the part that may be theirs."""
        key, word = owner_key(self.words[at], at), self.words[at]
        spans = {place: span for span in self.owners for place in span.places}
        if at in spans:
            return False
        if word.may_be_mistaken or (word.role is Role.NAME and key not in self.owners.values()):
            return True
        if any(span.phrase.per_player for span in self.parts):
            return False
        before, after = (
            [spans[one] for one in self._clause(places) if one in spans]
            for places in (range(at - 1, -1, -1), range(at + 1, len(self.words)))
        )
        follows = bool(before and not after) and (self.owners[before[0]] or "") != key
        if self.question.stop is Stop.SCORE and len(set(self.owners.values())) > 1:
            return follows
        if at > max(spans) and not self.move:
            # The question itself must be about whoever has the first part.
            first = next(iter(self.owners.values()))
            return word.role is not Role.ME and key != first and (first is not None or word.role is Role.NAME)
        return follows and word.role is not Role.ME

    def _mixes_owners(self) -> bool:
        """Whether parts that the question gives to one player, or to one each, are said to be otherwise."""
        question, owners = self.question, [self.owners[span] for span in self.parts]
        if turns := [span for span in self.parts if span.phrase.per_player]:
            players = [key for span in turns for key in [self.owners[span]] * span.copies if key is not None]
            is_outsider = bool(self.move and players and self.owners[self.move] not in (None, *players))
            is_mixed = len({bool(span.swaps) for span in turns}) > 1
            return is_outsider or is_mixed or len(players) > len(set(players))
        if self.move or question.stop is Stop.SCORE:
            return False
        return len({key or "" for key in owners}) > (max(1, len(question.players)) if question.move else 1)
