"""Reads a sheet's rows as a log, with its players and entries from the header row and those below it."""

import re
from collections.abc import Iterator
from itertools import islice

from referee import limits
from referee.errors import NotALog, Place, Unreadable, closest, suggest
from referee.i18n import _
from referee.logs.converted import keyed_entry
from referee.logs.sheets.above import keys_above
from referee.logs.sheets.cells import Cell, Order, Sheet
from referee.logs.sheets.rows import PLAYER, Rows, find_header
from referee.logs.spelling import DASHES, ENTRY_KEYS
from referee.text import fold, plain, shorten
from referee.yamlfile import Located, Text, YamlList, YamlMap

_NOTE = ("notes", "comment", "comments", "remark", "remarks", "memo", "附註", "說明")
_SET_UP = ("setup", "set-up", "set up", "設置", "遊戲設置")
_ROUND = re.compile(r"(?:round|r|第)? ?([0-9]{1,8}(?:[.,][0-9]{0,9})?(?:e\+0?[0-9])?) ?(?:回合)?")


def is_reserved_heading(word: str) -> bool:
    """Whether a column under this word would be taken for something other than a player's."""
    return fold(word) in (*ENTRY_KEYS, *PLAYER, *_NOTE)


def read_sheet(rows: Rows, file: str, seating: YamlList | None = None) -> Sheet:
    """Reads rows into a sheet whose `root` is what the same log would be in YAML."""
    if (header := find_header(rows)) is None:
        message = _("this sheet has no header row; begin one with 'round', like: round, Ann, Bo")
        raise NotALog(message, Place(file, 1))
    if sum(map(any, rows[:header])) > limits.ROWS_ABOVE_A_HEADER:
        message = _("more rows stand above the header row than the limit of {limit}")
        raise NotALog(message.format(limit=limits.ROWS_ABOVE_A_HEADER), Place(file, header + 1))
    sheet = Sheet(rows, file, header)
    sheet.root = keys = keys_above(sheet)
    if seating:
        keys.setdefault(Text("players"), seating)
    body = _Body(sheet, keys)
    # One entry past the limit is enough for the log to be refused.
    keys[Text("moves")] = moves = YamlList(islice(body.entries(), limits.MOVES + 1)).on_line(header + 1)
    if len(moves) <= limits.MOVES:
        _parse_positions(sheet, [entry for entry in moves if isinstance(entry, YamlMap)])
    players = keys.setdefault(Text("players").at(body.players), body.players)
    if body.order is Order.WITHIN_A_PHASE and isinstance(players, YamlList):
        body.loosen_order([plain(name) for name in players[: limits.PLAYERS] if isinstance(name, Text)])
    return sheet


def _parse_positions(sheet: Sheet, entries: list[YamlMap]) -> None:
    """Replaces the cell of each `expect` and `fix` with its keys, or with none if it has an error."""
    for entry in entries:
        ((key, cell),) = entry.items()
        if key in ("expect", "fix"):
            entry[key] = YamlMap().at(cell)
            try:
                if len(sheet.errors) < limits.UNREADABLE_LINES:
                    entry[key] = sheet.value(cell if cell[0] in "{｛" else f"{{{cell}}}", cell)
            except Unreadable as error:
                sheet.errors.append(error)


def _goes_round(names: list[str], seats: list[str]) -> bool:
    """Whether the names are in seating order, each once. At least three are needed, unless fewer play."""
    found = [seat for seat in seats if seat in names]
    rotations = (found[at:] + found[:at] for at in range(len(found)))
    return len(names) >= min(3, len(seats)) and names in rotations


class _Body:
    """The rows below the header, with either a column for each player or a column that names them."""

    def __init__(self, sheet: Sheet, keys: YamlMap) -> None:
        listed = keys.get(Text("players"))
        # Without `players` or `position`, all must appear in the first round, and a later name is a typo.
        self._takes_newcomers, self._is_first_round = bool(listed or keys.get(Text("position"))), True
        self.sheet = sheet
        # For each round: the player named in each row, and the cells that hold moves.
        self._rounds: dict[int | None, tuple[list[str], list[Cell]]] = {}
        cells = listed if isinstance(listed, YamlList) else ()
        names = {plain(name) for name in cells if isinstance(name, Text)}
        self.headings = {at: cell for at, cell in enumerate(sheet.cells(sheet.header)) if cell}
        others = {at: fold(cell) for at, cell in self.headings.items() if plain(cell) not in names}
        others.pop(sheet.rounds_at, None)
        self.player_at = next((at for at, word in others.items() if word in PLAYER), None)
        # The columns of notes, `expect` and `fix`.
        self.key_columns = {
            at: ENTRY_KEYS.get(word, "note") for at, word in others.items() if word in (*ENTRY_KEYS, *_NOTE)
        }
        taken = (sheet.rounds_at, self.player_at, *self.key_columns)
        moves = [cell for at, cell in self.headings.items() if at not in taken]
        self.players = YamlList(moves if self.player_at is None else ()).on_line(sheet.header + 1)
        self._known = {plain(name) for name in self.players}
        order_of_rows = Order.WITHIN_A_PHASE if len(moves) > 1 else Order.WRITTEN
        self.order = Order.OWN if self.player_at is None else order_of_rows

    def _report(self, message: str, cell: Text) -> None:
        self.sheet.errors.append(self.sheet.error_at(message, cell))

    def entries(self) -> Iterator[Located]:
        """The entries of all rows. Rounds at the end that have only their numbers are left out."""
        number, begun = None, list[Located]()
        for index in range(self.sheet.header + 1, len(self.sheet.rows)):
            if not self.sheet.rows[index]:
                continue
            cells = {at: cell for at, cell in enumerate(self.sheet.cells(index)) if cell.strip(DASHES)}
            if len(self.sheet.errors) >= limits.UNREADABLE_LINES:
                return
            if not cells or cells == self.headings:
                continue
            cell, given = cells.pop(self.sheet.rounds_at, None), None
            if cell and (given := self._round(cell, number)) is None:
                continue
            if cell and given != number:
                begun += [keyed_entry("round", Text(str(given)).at(cell))] if given else []
                number, self._is_first_round = given, not self.players
            names, moves = self._rounds.setdefault(number, ([], []))
            names += [plain(cells[self.player_at])] if self.player_at in cells else []
            if entries := list(self._row(cells, given)):
                moves += [entry for entry in entries if type(entry) is Cell]
                yield from (*begun, *entries)
                begun = []

    def loosen_order(self, seats: list[str]) -> None:
        """Sets `Order.OWN` in rounds whose rows are in seating order, and so don't say who moved first."""
        for names, moves in self._rounds.values():
            for cell in moves if _goes_round(names, seats) else ():
                cell.order = Order.OWN

    def _round(self, cell: Text, before: int | None) -> int | None:
        found = _ROUND.fullmatch(fold(cell))
        value = float(found[1].replace(",", ".")) if found else 0.0 if fold(cell) in _SET_UP else None
        number = int(value) if value is not None and value.is_integer() else None
        if number is None:
            message = _(
                "'{word}' isn't a round's number; set-up is 0, and other rows go above the header row"
            )
            self._report(message.format(word=shorten(cell)), cell)
        elif before is not None and number < before:
            message = _(
                "round {round} stands below round {before}; put the rows in the order of their rounds"
            )
            self._report(message.format(round=number, before=before), cell)
        return number

    def _add_player(self, player: Text) -> None:
        if not (self._is_first_round or self._takes_newcomers):
            message = _(
                "'{name}' has no row in the first round; mend the name or the round's number, "
                "or list everybody in a 'players' row"
            )
            likely = closest(player, self.players[: limits.PLAYERS])
            hint = suggest(likely, [likely]) if likely else ""
            self._report(message.format(name=shorten(player)) + hint, player)
        self._known.add(plain(player))
        self.players.append(player)

    def _row(self, cells: dict[int, Text], round_: int | None) -> Iterator[Located]:
        player = None if self.player_at is None else cells.pop(self.player_at, None)
        if player and plain(player) not in self._known:
            self._add_player(player)
        for at, cell in cells.items():
            if key := self.key_columns.get(at):
                yield keyed_entry(key, cell)
            elif at < min(self.headings):
                # Some programs number the rows that they save.
                if not cell.isdigit():
                    self._report(_("this stands to the left of the rounds; move it, or take it out"), cell)
            elif owner := self.headings.get(at) if self.player_at is None else player:
                moves = Cell(cell).at(cell)
                moves.player, moves.order, moves.round = owner, self.order, round_
                moves.heading = "" if self.player_at is None else self.headings.get(at, "")
                yield moves
            elif self.player_at is None:
                message = _("this column has no player's name over it; if it holds remarks, name it 'note'")
                self._report(message, cell)
            else:
                self._report(_("this row doesn't say whose move this is; write the player's name"), cell)
                return
