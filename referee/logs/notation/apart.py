"""Finds where one move ends and the next begins, in a text with no semicolon between them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from copy import copy
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple
from unicodedata import normalize

from referee.logs.notation.match import Match
from referee.logs.notation.vocabulary import MoveForm, Parse
from referee.text import plain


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
