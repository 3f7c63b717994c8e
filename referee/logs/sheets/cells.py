"""A sheet's cells, which know their row and column, and what the headings of columns say about them."""

from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate

from referee.errors import Place, Unreadable
from referee.i18n import N_, _
from referee.logs.converted import Converted
from referee.logs.notation.read import Reader, split_moves
from referee.logs.notation.vocabulary import Vocabulary, match_name
from referee.logs.sheets.rows import Rows, is_round_heading
from referee.text import plain, shorten
from referee.yamlfile import Located, Text

_BETWEEN = " | "
_CELLS_SAMPLED = 5


class Order(Enum):
    """How much a move's place in the log says about the order of play."""

    WRITTEN = auto()
    # If each row spans several phases, the order of rows holds only within each phase.
    WITHIN_A_PHASE = auto()
    # With a column for each player, or rows in seating order, only each player's own order is known.
    OWN = auto()


class Cell(Text):
    """A cell of moves, under its column's `heading`. It has a `round` if its row gives one.

    Its `advice` is added to the error if it can't be read.
    """

    player: Text
    round: int | None = None
    heading = advice = ""
    order = Order.WRITTEN


class Sheet(Converted):
    """A sheet as a document, whose lines are its rows with a bar between cells.

    `titles` are the rows above the header that have no key. `errors` are about cells below the header.
    """

    no_game = N_("this sheet doesn't name its game; add a row like 'game, NAME' at the top, or give --game")

    def __init__(self, rows: Rows, file: str, header: int) -> None:
        super().__init__([_BETWEEN.join(row).rstrip(_BETWEEN) for row in rows] + [""], file)
        self.rows, self.header = rows, header
        self.headings = rows[header]
        self.rounds_at = next(at for at, heading in enumerate(self.headings) if is_round_heading(heading))
        self.titles: list[list[Text]] = []

    def cells(self, index: int) -> list[Text]:
        """The cells of a row, each with its place."""
        row = self.rows[index]
        return [Text(cell).on_line(index + 1, start) for cell, start in zip(row, _starts(row), strict=False)]

    def at(self, line: int, column: int = 0, width: int = 0) -> Place:
        place = super().at(line, column, width)
        if line > len(self.rows) or not width:
            return place
        index = bisect_right(_starts(self.rows[line - 1]), column) - 1
        words = {"row": line, "letter": _letters(index), "cell": f"{_letters(index)}{line}"}
        if line > self.header + 1 and index < len(self.headings) and self.headings[index]:
            text = _("cell {cell} of the sheet: row {row}, column '{heading}'")
            return place._replace(cell=text.format(heading=shorten(self.headings[index]), **words))
        return place._replace(cell=_("cell {cell} of the sheet: row {row}, column {letter}").format(**words))


def _starts(row: list[str]) -> list[int]:
    return list(accumulate([len(cell) + len(_BETWEEN) for cell in row[:-1]], initial=0))


def _letters(index: int) -> str:
    return ("" if index < 26 else _letters(index // 26 - 1)) + chr(ord("A") + index % 26)


# ---- Columns that are named after a move or a phase


@lru_cache(maxsize=256)
def moves_by_heading(vocabulary: Vocabulary, word: str) -> tuple[str, ...]:
    """The kinds of move that a heading means: by their first word, their name, or their phase's name."""
    ruleset, key = vocabulary.ruleset, plain(word)
    if not key:
        return ()
    if begun := dict.fromkeys(kind.name for kind, parts in vocabulary.move_patterns if parts[0] == key):
        return tuple(begun)
    phases = {phase.name: phase for phase in ruleset.phases}
    move, phase = (match_name(ruleset, word, names, "name") for names in (ruleset.moves, phases))
    # Include moves with the same notation, in any phase, since a player can't tell them apart.
    named = [move] if move else phases[phase].offers if phase else ()
    notations = {ruleset.moves[name].notation for name in named}
    return tuple(kind.name for kind in ruleset.moves.values() if kind.notation in notations)


def advise_on_columns(values: Iterable[Located], reader: Reader) -> None:
    """Adds advice to each column whose first cells aren't moves, as its heading is probably the mistake."""
    columns: dict[str, list[Cell]] = {}
    for cell in values:
        if type(cell) is Cell and not moves_by_heading(reader, cell.heading):
            columns.setdefault(cell.heading or plain(cell.player), []).append(cell)
    for first, *others in columns.values():
        sample = [first, *others][:_CELLS_SAMPLED]
        if not (others or first.heading) or any(_has_a_move(reader, cell) for cell in sample):
            continue
        if first.heading:
            first.advice = _(
                ". If this column holds only values, name it after their move; if remarks, name it 'note'"
            )
        else:
            first.advice = _(". If this column isn't a player's, name it 'note'")


def _has_a_move(reader: Reader, cell: Cell) -> bool:
    with suppress(Unreadable):
        return bool(reader.moves(split_moves(cell)[0].strip()))
    return False
