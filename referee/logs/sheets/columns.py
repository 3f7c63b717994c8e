"""Columns that are named after a move or a phase."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from referee.logs.sheets.cells import Cell
from referee.notation.names import match_name
from referee.notation.vocabulary import Vocabulary
from referee.text import plain
from referee.yamlfile import Located


@lru_cache(maxsize=256)
def moves_named(vocabulary: Vocabulary, word: str) -> tuple[str, ...]:
    """The kinds of move that begin with this word or are called so; or else all those of such a phase."""
    ruleset, key = vocabulary.ruleset, plain(word)
    if not key:
        return ()
    if begun := dict.fromkeys(kind.name for kind, parts in vocabulary.forms if parts[0] == key):
        return tuple(begun)
    if name := match_name(ruleset, word, ruleset.moves, "name"):
        return tuple(
            kind.name for kind in ruleset.moves.values() if kind.notation == ruleset.moves[name].notation
        )
    phases = {phase.name: phase for phase in ruleset.phases}
    name = match_name(ruleset, word, phases, "name")
    return tuple(sorted(phases[name].offers)) if name else ()


def in_order_of_phases(values: Iterable[Located], vocabulary: Vocabulary) -> Iterator[Located]:
    """A row is read from left to right, except that a named column can't come after one of a later phase."""
    for _row, group in groupby(values, lambda value: value.line):
        row: list[Located] = []
        # For each cell so far, the phase that the row has reached there.
        reached: list[int] = []
        for value in group:
            phases = _phases(vocabulary, value.heading if type(value) is Cell else "")
            at = bisect_right(reached, phases[-1]) if phases else len(row)
            row.insert(at, value)
            reached.insert(at, max([*reached[at - 1 : at], *phases[:1]], default=0))
        yield from row


@lru_cache(maxsize=256)
def _phases(vocabulary: Vocabulary, heading: str) -> list[int]:
    """Those of a round in which a column's moves can come up."""
    ruleset, moves = vocabulary.ruleset, moves_named(vocabulary, heading)
    played = list(enumerate(ruleset.phases))[ruleset.first_phase :]
    return [at for at, phase in played if not phase.offers.isdisjoint(moves)]
