"""Columns that are named after a move or a phase."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.notation.names import match_name
from referee.logs.notation.read import Reader
from referee.logs.notation.split import split_moves
from referee.logs.notation.vocabulary import Vocabulary
from referee.logs.sheets.cells import Cell
from referee.text import plain
from referee.yamlfile import Located

_SAMPLE = 4


@lru_cache(maxsize=256)
def moves_named(vocabulary: Vocabulary, word: str) -> tuple[str, ...]:
    """The kinds of move that begin with this word or are called so; or else all those of such a phase."""
    ruleset, key = vocabulary.ruleset, plain(word)
    if not key:
        return ()
    if begun := dict.fromkeys(kind.name for kind, parts in vocabulary.forms if parts[0] == key):
        return tuple(begun)
    phases = {phase.name: phase for phase in ruleset.phases}
    move, phase = (match_name(ruleset, word, names, "name") for names in (ruleset.moves, phases))
    # One that is written the same way is the same to a player, in whatever phase.
    notations = {
        ruleset.moves[name].notation for name in ([move] if move else phases[phase].offers if phase else ())
    }
    return tuple(kind.name for kind in ruleset.moves.values() if kind.notation in notations)


def advise_on_columns(values: Iterable[Located], reader: Reader) -> None:
    """Where none of a column's first cells is a move, the slip is likely in its heading."""
    columns: dict[str, list[Cell]] = {}
    for cell in (cell for cell in values if type(cell) is Cell and not moves_named(reader, cell.heading)):
        columns.setdefault(cell.heading or plain(cell.player), []).append(cell)
    for first, *others in columns.values():
        if (others or first.heading) and not any(
            _has_a_move(reader, cell) for cell in (first, *others[:_SAMPLE])
        ):
            first.advice = (
                _(". If this column holds only values, name it after their move; if remarks, name it 'note'")
                if first.heading
                else _(". If this column isn't a player's, name it 'note'")
            )


def _has_a_move(reader: Reader, cell: Cell) -> bool:
    with suppress(Unreadable):
        return bool(reader.moves(split_moves(cell)[0].strip()))
    return False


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
