"""The entries under a log's `moves`, and reading them against a game's notation."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from referee import limits
from referee.engine.state import Setting
from referee.errors import Place, RulesetError, Unreadable, with_advice
from referee.i18n import _
from referee.language.model.ruleset import MoveKind
from referee.language.model.types import NUMBER, PLAYER
from referee.logs.notation.match import Matcher
from referee.logs.notation.read import (
    NotAMove,
    ambiguity_error,
    get_reader,
    line_weight,
    split_moves,
    split_name,
)
from referee.logs.notation.vocabulary import NONE, Parse
from referee.logs.notation.write import Writer
from referee.logs.position import Position, PositionReader
from referee.logs.read import validate
from referee.logs.sheets.cells import Cell, Order, moves_by_heading
from referee.logs.spelling import DASHES, ENTRY_KEYS, fold_keys, spellings_in_language_of
from referee.text import fold, indent_of, plain
from referee.yamlfile import OVER_INDENTED, Document, Located, Text, YamlMap

_ROUND_WITHOUT_COLON = r"(?:round|回合|第) ?(\d{1,8}) ?(?:回合)?"


class WrittenMove(NamedTuple):
    """One move as written. `seat` is None if it names no player, and `column` is where its text begins.

    A sheet's cell may give only the move's values, so `width` can differ from the length of `text`.
    """

    line: int
    column: int
    seat: int | None
    text: str
    parses: list[Parse]
    width: int = 0
    order: Order = Order.WRITTEN
    # The round that its row in a sheet gives it, and the heading of its column, unless that is a player's.
    round: int | None = None
    heading: str = ""

    @property
    def span(self) -> tuple[int, int]:
        """Its column and its width in the line."""
        return self.column, self.width or len(self.text)

    @property
    def any_time(self) -> bool:
        """Whether it can only be a move that is open at any time."""
        # The replay asks this several times a move, and the first parse nearly always settles it.
        return self.parses[0][0].any_time and all(kind.any_time for kind, _values in self.parses)

    @property
    def for_the_table(self) -> bool:
        """Whether it can only be a move that belongs to no player."""
        return self.parses[0][0].for_the_table and all(kind.for_the_table for kind, _values in self.parses)


class Round(NamedTuple):
    """Says that a round begins."""

    line: int
    number: int


class Expect(NamedTuple):
    """Says what the real table holds, to be compared with the referee's."""

    line: int
    position: Position


class Fix(NamedTuple):
    """Changes the referee's table to agree with the real one."""

    line: int
    position: Position


class WrittenNote(NamedTuple):
    """A free-text note. `move_at` is the number of a line in it that looks like a move, if any."""

    line: int
    text: str
    move_at: int | None = None


class UnreadableEntry(NamedTuple):
    """An entry that can't be read. It is reported when play reaches it, after any earlier foul."""

    line: int
    error: Unreadable


Entry = WrittenMove | Round | Expect | Fix | WrittenNote | UnreadableEntry


def unreadable_entry(error: Unreadable) -> UnreadableEntry:
    assert error.place
    return UnreadableEntry(error.place.line, error)


def too_many_moves_error(place: Place | None) -> Unreadable:
    message = _("the log has more than the limit of {limit:,} moves")
    return Unreadable(message.format(limit=limits.MOVES), place)


def bare_cell_error(setting: Setting, move: WrittenMove, place: Place) -> Unreadable | None:
    """The error for a refused move that is only values, if they could be part of another of its column's."""
    reader, ruleset, typed = get_reader(setting), setting.ruleset, place.source[move.column :][: move.width]
    with suppress(Unreadable):
        reader.moves(typed)
        return None

    def types(kind: MoveKind) -> set[str]:
        found = {slot.type.core.name for slot in kind.slots}
        pieces = (piece for name, piece in ruleset.pieces.items() if name in found)
        return found | {part.type.name for piece in pieces for part in piece.fields}

    writer, (kind, values) = Writer(setting), move.parses[0]
    column = (ruleset.moves[name] for name in moves_by_heading(reader, move.heading))
    others = [one for one in column if one.notation != kind.notation and types(kind) <= types(one)]
    choices = [writer.move(kind, values), *dict.fromkeys(map(writer.notation, others))]
    return Unreadable(ambiguity_error(typed, choices).message, place) if others else None


class EntryReader:
    """Reads the values of one document as entries, for one game and its players."""

    def __init__(self, setting: Setting, document: Document) -> None:
        self.positions = PositionReader(setting, document)
        self._reader = get_reader(setting)
        self._document = document
        # A fast path: nearly all names are typed exactly, and so need no folding.
        self._seats = {name: seat for seat, name in enumerate(setting.names)}
        self._most_unread = limits.UNREADABLE_LINES

    def read_all(self, values: Iterable[Located]) -> list[Entry]:
        """Reads a list of values. It goes on past those that can't be read, up to a limit."""
        entries: list[Entry] = []
        unread = 0
        for value in values:
            try:
                found = self.read(value)
            except Unreadable as error:
                error.place = error.place or self._document.place(value)
                found = [unreadable_entry(error)]
            entries += found
            if len(entries) > limits.MOVES:
                raise too_many_moves_error(self._document.place(value))
            if found and type(last := found[-1]) is UnreadableEntry:
                unread += len(found)
                if unread >= self._most_unread or isinstance(last.error, RulesetError):
                    break
        return entries

    def read(self, value: Located) -> Sequence[Entry]:
        """Reads one item of `moves`, which may hold several moves."""
        if isinstance(value, Cell):
            return self._cell(value)
        if isinstance(value, Text):
            return self._text(value) if value else []
        key, body = self._key_and_body(value)
        if isinstance(body, YamlMap):
            return [(Expect if key == "expect" else Fix)(key.line, self.positions.read(body, key == "fix"))]
        if key == "round":
            return [Round(key.line, self._round(body))]
        if key == "note":
            return [WrittenNote(key.line, str(body), self.find_misindented_move(key, body))]
        return self._moves(self._seat(key, key), body, body)

    def _key_and_body(self, value: Located) -> tuple[Text, Text | YamlMap]:
        """Splits an entry into its only key and its value. The key is in English unless it names a player."""
        if isinstance(value, YamlMap) and len(value) == 1:
            ((key, body),) = value.items()
            # Nearly all entries are of these two kinds, which need no folding and always fit the schema.
            if (key in self._seats or key == "round") and isinstance(body, Text):
                return key, body
            if fold(key) in ENTRY_KEYS and plain(key) not in self._reader.words[PLAYER.name].meanings:
                value = fold_keys(value, self._document, ENTRY_KEYS)
        validate(value, "entry", self._document)
        assert isinstance(value, YamlMap)
        return next(iter(value.items()))

    def _text(self, text: Text) -> Sequence[Entry]:
        name, moves = split_name(self._reader.names, text)
        if name is not None:
            return self._moves(self._seat(name, text), moves, text)
        entries = self._moves(None, text, text)
        found = type(entries[0]) is UnreadableEntry and re.fullmatch(_ROUND_WITHOUT_COLON, fold(text))
        return [Round(text.line, int(found[1]))] if found else entries

    def _cell(self, cell: Cell) -> Sequence[Entry]:
        implied = moves_by_heading(self._reader, cell.heading)
        entries = self._moves(seat := self._seat(cell.player, cell.player), cell, cell, implied)
        if isinstance(entries[0], UnreadableEntry) and cell.isdigit():
            # A spreadsheet takes +2 for the number 2.
            signed = self._moves(seat, f"+{cell}", cell, implied)[0]
            entries = [signed._replace(width=len(cell))] if type(signed) is WrittenMove else entries
        if isinstance(first := entries[0], UnreadableEntry):
            first.error.message = with_advice(first.error.message, cell.advice)
            return [] if fold(cell) in NONE else entries
        moves = (entry for entry in entries if type(entry) is WrittenMove)
        return [move._replace(order=cell.order, round=cell.round, heading=cell.heading) for move in moves]

    def _round(self, text: Text) -> int:
        if text.isascii() and text.isdigit() and len(text) < 9:
            return int(text)
        with suppress(Unreadable):
            if type(number := self._reader.value(NUMBER._replace(bounds=(0, limits.NUMBER)), text)) is int:
                return number
        raise self._document.error(_("'round' needs the round's number, like: round: 2"), text)

    def _seat(self, name: str, where: Text) -> int:
        if name in self._seats:
            return self._seats[name]
        try:
            return self._reader.seat(name, spellings_in_language_of(name, ENTRY_KEYS))
        except Unreadable as error:
            raise Unreadable(error.message, self._document.at(where.line, where.column, len(name))) from None

    def _moves(
        self, seat: int | None, text: str, where: Text, implied: tuple[str, ...] = ()
    ) -> Sequence[Entry]:
        """Reads an entry's moves. If any can't be read, none is played, and it gives only the errors."""
        moves: list[WrittenMove] = []
        unread: list[UnreadableEntry] = []
        line, column, lines = where.line, where.column, self._document.lines
        source = lines[min(line, len(lines)) - 1]
        for part in filter(None, map(str.strip, split_moves(text))):
            column = max(column, source.find(part, column))
            try:
                for start, width, typed, parses in self._reader.moves(part, implied):
                    moves.append(WrittenMove(line, column + start, seat, typed, parses, width))
            except RulesetError:
                raise
            except Unreadable as error:
                start = error.start if isinstance(error, NotAMove) else 0
                place = self._document.at(line, column + start, len(part) - start)
                unread.append(UnreadableEntry(line, Unreadable(error.message, place)))
                self._most_unread -= line_weight(part) - 1
            column += len(part)
            if len(unread) >= max(1, self._most_unread) or len(moves) > limits.MOVES:
                break
        if not (moves or unread):
            raise self._document.error(_("this entry has no move"), where)
        return unread or moves

    def find_misindented_move(self, key: Text, text: Located) -> int | None:
        """Finds the line of a move that is indented so far that YAML reads it as part of a note or title.

        Raises `Unreadable` instead, unless quotes or a `|` show that the text was meant to continue.
        """
        document = self._document
        for number in range(key.line + 1, len(document.lines) + 1):
            line = document.lines[number - 1]
            if (content := line.strip()) and indent_of(line) <= key.column:
                break
            if isinstance(text, Text) and not content.startswith("#") and self._looks_like_a_move(content):
                if text.plain:
                    raise Unreadable(_(OVER_INDENTED), document.whole_line(number - 1))
                return number
        return None

    def _looks_like_a_move(self, content: str) -> bool:
        name, text = split_name(self._reader.names, content.lstrip(f"{DASHES}* ").partition(" #")[0])
        # After a dash, even an abbreviated or misspelt move was clearly meant as a move.
        has_dash, parts = not content[:1].isalnum(), split_moves(text)

        def read(part: str) -> bool:
            if has_dash:
                return bool(self._reader.moves(part))
            # Most lines are prose, and matching first spares the wording of an error for each.
            return bool(Matcher(self._reader, part).moves() and self._reader.move(part))

        with suppress(Unreadable):
            if name is None:
                return bool(text) and all(read(part.strip()) for part in parts if part.strip())
            if ENTRY_KEYS.get(fold(name), "note") != "note":
                # Chinese prose may well begin a line with one of these keys, so there it needs a dash.
                return name.isascii() or has_dash
            return self._reader.seat(name) >= 0 and (has_dash or read(parts[0].strip()))
        return False
