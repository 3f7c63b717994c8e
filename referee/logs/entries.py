"""The entries of a log."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from referee import limits
from referee.errors import Place, RulesetError, Unreadable
from referee.i18n import _
from referee.language.model.types import NUMBER, PLAYER
from referee.logs.notation.read import NotAMove, Reader, split_moves, split_name
from referee.logs.notation.vocabulary import NONE, Parse
from referee.logs.position import Position, PositionReader
from referee.logs.read import Log, validate
from referee.logs.sheets.cells import Cell, Order, Sheet, advise_on_columns, in_order_of_phases, moves_named
from referee.logs.sheets.read import lost_settings
from referee.logs.spelling import DASHES, ENTRY_KEYS, folded_keys
from referee.text import fold, plain
from referee.yamlfile import Document, Keys, Located, Text, over_indented


class WrittenMove(NamedTuple):
    """One move as written. `seat` is None for a bare move, and `column` is where its text begins.

    In a sheet's cell it may be only its values, and have another `width` than its text.
    """

    line: int
    column: int
    seat: int | None
    text: str
    parses: list[Parse]
    width: int = 0
    order: Order = Order.WRITTEN
    # The round that its row in a sheet gives it.
    round: int | None = None

    @property
    def stretch(self) -> tuple[int, int]:
        return self.column, self.width or len(self.text)

    @property
    def any_time(self) -> bool:
        return self.parses[0][0].any_time and all(kind.any_time for kind, _values in self.parses)

    @property
    def nobodys(self) -> bool:
        return self.parses[0][0].nobodys and all(kind.nobodys for kind, _values in self.parses)


class Round(NamedTuple):
    line: int
    number: int


class Expect(NamedTuple):
    line: int
    position: Position


class Fix(NamedTuple):
    line: int
    position: Position


class WrittenNote(NamedTuple):
    """`move_at` is a line of it that reads as a move."""

    line: int
    text: str
    move_at: int | None = None


class Unread(NamedTuple):
    """An entry that can't be read. It is reported when play reaches it, after any earlier foul."""

    line: int
    error: Unreadable


Entry = WrittenMove | Round | Expect | Fix | WrittenNote | Unread


def _sheet_entries(log: Log, sheet: Sheet, positions: PositionReader) -> list[Entry]:
    advise_on_columns(log.get("moves"), positions.reader)
    entries = read_entries(in_order_of_phases(log.get("moves"), positions.reader), positions)
    if flaws := [*sheet.flaws, *lost_settings(sheet, positions.ruleset)]:
        # Without those cells, the rest might look like a foul.
        unread = [*map(_unread, flaws), *(entry for entry in entries if isinstance(entry, Unread))]
        return [*sorted(unread, key=lambda entry: entry.line)]
    return entries


def _too_many_moves(place: Place | None) -> Unreadable:
    message = _("the log has more than the limit of {limit:,} moves")
    return Unreadable(message.format(limit=limits.MOVES), place)


def _unread(error: Unreadable) -> Unread:
    assert error.place
    return Unread(error.place.line, error)


def read_entries(values: Iterable[Located], positions: PositionReader) -> list[Entry]:
    """It reads on past those that can't be read, up to a limit."""
    entries: list[Entry] = []
    unread = 0
    for value in values:
        try:
            found = read_entry(value, positions)
        except Unreadable as error:
            error.place = error.place or positions.document.place(value)
            found = [_unread(error)]
        entries += found
        if len(entries) > limits.MOVES:
            raise _too_many_moves(positions.document.place(value))
        if found and type(last := found[-1]) is Unread:
            unread += len(found)
            if unread >= limits.UNREADABLE_LINES or isinstance(last.error, RulesetError):
                break
    return entries


def read_entry(value: Located, positions: PositionReader) -> Sequence[Entry]:
    document, reader = positions.document, positions.reader
    if type(value) is Text:
        name, text = split_name(reader.names, value)
        if name is None:
            return _bare_moves(reader, value, document) if value else []
        return _written_moves(reader, _seat(reader, name, value, document), text, value, document)
    if type(value) is Cell:
        return _cell_moves(reader, value, document)
    if type(value) is Keys and len(value) == 1:
        ((key, body),) = value.items()
        # By far the commonest entry, and one that the schema allows whatever its texts.
        if type(body) is Text and key in reader.names:
            return _written_moves(reader, reader.names.index(key), body, body, document)
        if type(body) is Text and key == "round":
            return [Round(key.line, _round(reader, body, document))]
        if fold(key) in ENTRY_KEYS and plain(key) not in reader.words[PLAYER.name].meanings:
            value = folded_keys(value, document, ENTRY_KEYS)
    if not (type(value) is Keys and list(value) == ["round"] and type(value[Text("round")]) is Text):
        validate(value, "entry", document)
    assert isinstance(value, Keys)
    ((key, body),) = value.items()
    if key == "round":
        return [Round(key.line, _round(reader, body, document))]
    if key == "note":
        return [WrittenNote(key.line, str(body), swallowed_move(reader, key, body, document))]
    if key in ("expect", "fix"):
        return [(Expect if key == "expect" else Fix)(key.line, positions.read(body))]
    return _written_moves(reader, _seat(reader, key, key, document), body, body, document)


def _bare_moves(reader: Reader, text: Text, document: Document) -> Sequence[Entry]:
    """Unless it is a move, `round 2` needs no colon."""
    entries = _written_moves(reader, None, text, text, document)
    found = type(entries[0]) is Unread and re.fullmatch(
        r"(?:round|回合|第) ?(\d{1,8}) ?(?:回合)?", fold(text)
    )
    return [Round(text.line, int(found[1]))] if found else entries


def _cell_moves(reader: Reader, cell: Cell, document: Document) -> Sequence[Entry]:
    seat, implied = _seat(reader, cell.player, cell.player, document), moves_named(reader, cell.heading)
    entries = _written_moves(reader, seat, cell, cell, document, implied)
    if not isinstance(first := entries[0], Unread):
        return [
            one._replace(order=cell.order, round=cell.round) for one in entries if type(one) is WrittenMove
        ]
    first.error.message += cell.advice
    return [] if fold(cell) in NONE else entries


def _round(reader: Reader, text: Text, document: Document) -> int:
    number = int(text) if text.isascii() and text.isdigit() and len(text) < 9 else None
    try:
        number = reader.value(NUMBER._replace(bounds=(0, limits.NUMBER)), text) if number is None else number
    except Unreadable:
        number = None
    if type(number) is not int:
        raise Unreadable(_("'round' needs the round's number, like: round: 2"), document.place(text))
    return number


def _seat(reader: Reader, name: str, where: Text, document: Document) -> int:
    try:
        return reader.seat(name, also=tuple(key for key in ENTRY_KEYS if key.isascii() == name.isascii()))
    except Unreadable as error:
        raise Unreadable(error.message, document.at(where.line, where.column, len(name))) from None


def _written_moves(
    reader: Reader,
    seat: int | None,
    text: str,
    where: Text,
    document: Document,
    implied: tuple[str, ...] = (),
) -> Sequence[Entry]:
    """The whole entry is read before any of it is played, so it gives only moves, or only what is unread."""
    moves: list[WrittenMove] = []
    unread: list[Unread] = []
    line, column, lines = where.line, where.column, document.lines
    source = lines[line - 1 if line <= len(lines) else -1]
    for part in split_moves(text):
        if part := part.strip():
            if (found := source.find(part, column)) > column:
                column = found
            try:
                for start, width, typed, parses in reader.moves(part, implied):
                    moves.append(WrittenMove(line, column + start, seat, typed, parses, width))
            except RulesetError:
                raise
            except Unreadable as error:
                start = error.start if isinstance(error, NotAMove) else 0
                place = document.at(line, column + start, len(part) - start)
                unread.append(Unread(line, Unreadable(error.message, place)))
            column += len(part)
            if len(unread) == limits.UNREADABLE_LINES or len(moves) > limits.MOVES:
                break
    if not (moves or unread):
        raise Unreadable(_("this entry has no move"), document.place(where))
    return unread or moves


def swallowed_move(reader: Reader, key: Text, text: Located, document: Document) -> int | None:
    """The line of a move that is indented so far that YAML takes it for more of a free text.

    It is refused, unless quotes or a `|` show that the text was meant to go on.
    """
    for number in range(key.line + 1, len(document.lines) + 1):
        line = document.lines[number - 1]
        if (content := line.strip()) and len(line) - len(line.lstrip()) <= key.column:
            break
        if isinstance(text, Text) and not content.startswith("#") and _is_a_move(reader, content):
            if text.plain:
                raise Unreadable(over_indented(), document.at(number, line.find(content), len(content)))
            return number
    return None


def _is_a_move(reader: Reader, content: str) -> bool:
    """With a dash before it, even a short or misspelt move was meant as one."""
    name, text = split_name(reader.names, content.lstrip(f"{DASHES}* ").partition(" #")[0])
    read, parts = reader.move if content[:1].isalnum() else reader.moves, split_moves(text)
    with suppress(Unreadable):
        if name is None:
            return bool(text) and all(read(part.strip()) for part in parts if part.strip())
        if ENTRY_KEYS.get(fold(name), "note") != "note":
            # A Chinese text may well go on with such a word.
            return name.isascii() or not content[0].isalnum()
        return reader.seat(name) >= 0 and (not content[0].isalnum() or bool(read(parts[0].strip())))
    return False
