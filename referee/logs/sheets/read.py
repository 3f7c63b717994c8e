"""A sheet's header row and the rows under it, as a log's players and entries."""

import re
from collections.abc import Iterator

from referee.errors import NotALog, Place, Unreadable
from referee.i18n import _
from referee.logs.keys import ENTRY_KEYS
from referee.logs.sheets.cells import Cell, Order, Sheet
from referee.logs.sheets.keys import keys_above
from referee.logs.sheets.rows import Rows, header_at
from referee.logs.tidy import DASHES
from referee.text import fold, plain, shorten
from referee.yamlfile import Items, Keys, Located, Text

_PLAYER = ("player", "players", "name", "玩家", "名字")
_NOTE = ("notes", "comment", "comments")
_SET_UP = ("setup", "set-up", "set up", "設置", "遊戲設置")
_ROUND = re.compile(r"(?:round|r|第)? ?([0-9]{1,8})(?:[.,]0*)? ?(?:回合)?")


def is_heading(word: str) -> bool:
    """Whether a column under this word would be taken for something other than a player's."""
    return fold(word) in (*ENTRY_KEYS, *_PLAYER, *_NOTE)


def read_sheet(rows: Rows, file: str) -> tuple[Sheet, list[Unreadable]]:
    """Its `root` is what the same log would be in YAML. With it come the cells that have no place in that."""
    if (header := header_at(rows)) is None:
        message = _("this sheet has no header row; begin one with 'round', like: round, Ann, Bo")
        raise NotALog(message, Place(file, 1))
    sheet = Sheet(rows, file, header)
    sheet.root = keys = keys_above(sheet)
    table = _Table(sheet, keys.get(Text("players")))
    keys[Text("moves")] = moves = Items(table.entries())
    moves.line = header + 1
    keys.setdefault(Text("players"), table.players)
    return sheet, table.flaws


class _Table:
    """`listed` is the `players` row, where there is one."""

    def __init__(self, sheet: Sheet, listed: Located | None) -> None:
        self.sheet, self.flaws = sheet, list[Unreadable]()
        names = (
            {plain(name) for name in listed if isinstance(name, Text)} if isinstance(listed, Items) else set()
        )
        self.headings = {at: cell for at, cell in enumerate(sheet.cells(sheet.header)) if cell}
        self.round = min(self.headings)
        others = {
            at: fold(cell)
            for at, cell in self.headings.items()
            if at != self.round and plain(cell) not in names
        }
        self.player = next((at for at, word in others.items() if word in _PLAYER), None)
        # The columns of notes, `expect` and `fix`.
        self.keyed = {
            at: ENTRY_KEYS.get(word, "note") for at, word in others.items() if word in (*ENTRY_KEYS, *_NOTE)
        }
        moves = [
            cell for at, cell in self.headings.items() if at not in (self.round, self.player, *self.keyed)
        ]
        self.players = Items(moves if self.player is None else ())
        self.players.line = sheet.header + 1
        self._seated = {plain(name) for name in self.players}
        self.order = (
            Order.OWN if self.player is None else Order.WITHIN_A_PHASE if len(moves) > 1 else Order.WRITTEN
        )

    def _flaw(self, message: str, cell: Text) -> None:
        self.flaws.append(self.sheet.refusal(message, cell))

    def entries(self) -> Iterator[Located]:
        """Rounds at the end that have only their numbers haven't been played."""
        number, begun = None, list[Located]()
        for index in range(self.sheet.header + 1, len(self.sheet.rows)):
            cells = {at: cell for at, cell in enumerate(self.sheet.cells(index)) if cell.strip(DASHES)}
            if not cells or cells == self.headings:
                continue
            cell = cells.pop(self.round, None)
            if cell and (new := self._round(cell, number)) not in (None, number):
                begun += [_entry("round", Text.at(str(new), cell.line, cell.column))] if new else []
                number = new
            if entries := list(self._row(cells)):
                yield from (*begun, *entries)
                begun = []

    def _round(self, cell: Text, before: int | None) -> int | None:
        found = _ROUND.fullmatch(fold(cell))
        number = int(found[1]) if found else 0 if fold(cell) in _SET_UP else None
        if number is None:
            message = _(
                "'{word}' isn't a round's number; set-up is 0, and other rows go above the header row"
            )
            self._flaw(message.format(word=shorten(cell)), cell)
        elif before is not None and number < before:
            message = _(
                "round {round} stands below round {before}; put the rows in the order of their rounds"
            )
            self._flaw(message.format(round=number, before=before), cell)
        return number

    def _row(self, cells: dict[int, Text]) -> Iterator[Located]:
        player = None if self.player is None else cells.pop(self.player, None)
        if player and plain(player) not in self._seated:
            self._seated.add(plain(player))
            self.players.append(player)
        for at, cell in cells.items():
            if key := self.keyed.get(at):
                yield from self._keyed(key, cell)
            elif at < self.round:
                # Some programs number the rows that they save.
                if not cell.isdigit():
                    self._flaw(_("this stands to the left of the rounds; move it, or take it out"), cell)
            elif owner := self.headings.get(at) if self.player is None else player:
                moves = Cell.at(cell, cell.line, cell.column)
                moves.player, moves.order = owner, self.order
                moves.heading = "" if self.player is None else self.headings.get(at, "")
                yield moves
            elif self.player is None:
                message = _("this column has no player's name over it; if it holds remarks, name it 'note'")
                self._flaw(message, cell)
            else:
                self._flaw(_("this row doesn't say whose move this is; write the player's name"), cell)
                return

    def _keyed(self, key: str, cell: Text) -> Iterator[Located]:
        try:
            braced = cell if cell[0] in "{｛" else f"{{{cell}}}"
            yield _entry(key, cell if key in ("note", "round") else self.sheet.value(braced, cell))
        except Unreadable as error:
            self.flaws.append(error)


def _entry(key: str, value: Located) -> Keys:
    entry = Keys({Text.at(key, value.line, value.column): value})
    entry.line, entry.column = value.line, value.column
    return entry
