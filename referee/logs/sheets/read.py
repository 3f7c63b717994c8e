"""Reads a sheet's rows as a log: keys above the header row, and players and entries below it."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from referee import limits
from referee.errors import NotALog, Place, Unreadable, closest, line_too_long, suggest
from referee.i18n import _
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import match_name
from referee.logs.sheets.cells import Cell, Order, Sheet
from referee.logs.sheets.rows import Rows, find_header
from referee.logs.spelling import DASHES, ENTRY_KEYS, TOP_KEYS, translate_word
from referee.text import fold, plain, shorten
from referee.yamlfile import Located, Text, YamlList, YamlMap

_PLAYER = ("player", "players", "name", "who", "玩家", "名字", "姓名", "玩家名稱")
_NOTE = ("notes", "comment", "comments", "remark", "remarks", "memo", "附註", "說明")
_SET_UP = ("setup", "set-up", "set up", "設置", "遊戲設置")
_ROUND = re.compile(r"(?:round|r|第)? ?([0-9]{1,8}(?:[.,][0-9]{0,9})?(?:e\+0?[0-9])?) ?(?:回合)?")


def is_reserved_heading(word: str) -> bool:
    """Whether a column under this word would be taken for something other than a player's."""
    return fold(word) in (*ENTRY_KEYS, *_PLAYER, *_NOTE)


def read_sheet(rows: Rows, file: str) -> Sheet:
    """Reads rows into a sheet whose `root` is what the same log would be in YAML."""
    if (header := find_header(rows)) is None:
        message = _("this sheet has no header row; begin one with 'round', like: round, Ann, Bo")
        raise NotALog(message, Place(file, 1))
    if sum(map(any, rows[:header])) > limits.ROWS_ABOVE_A_HEADER:
        message = _("more rows stand above the header row than the limit of {limit}")
        raise NotALog(message.format(limit=limits.ROWS_ABOVE_A_HEADER), Place(file, header + 1))
    sheet = Sheet(rows, file, header)
    sheet.root = keys = _keys_above(sheet)
    body = _Body(sheet, keys)
    keys[Text("moves")] = moves = YamlList(body.entries())
    moves.line = header + 1
    players = keys.setdefault(Text("players"), body.players)
    if body.order is Order.WITHIN_A_PHASE and isinstance(players, YamlList):
        body.loosen_order([plain(name) for name in players[: limits.PLAYERS] if isinstance(name, Text)])
    elif body.order is Order.OWN and players is body.players:
        body.refuse_blank_columns(moves)
    return sheet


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
        self.player_at = next((at for at, word in others.items() if word in _PLAYER), None)
        # The columns of notes, `expect` and `fix`.
        self.key_columns = {
            at: ENTRY_KEYS.get(word, "note") for at, word in others.items() if word in (*ENTRY_KEYS, *_NOTE)
        }
        taken = (sheet.rounds_at, self.player_at, *self.key_columns)
        moves = [cell for at, cell in self.headings.items() if at not in taken]
        self.players = YamlList(moves if self.player_at is None else ())
        self.players.line = sheet.header + 1
        self._known = {plain(name) for name in self.players}
        order_of_rows = Order.WITHIN_A_PHASE if len(moves) > 1 else Order.WRITTEN
        self.order = Order.OWN if self.player_at is None else order_of_rows

    def _report(self, message: str, cell: Text) -> None:
        self.sheet.errors.append(self.sheet.error_at(message, cell))

    def entries(self) -> Iterator[Located]:
        """The entries of all rows. Rounds at the end that have only their numbers are left out."""
        number, begun = None, list[Located]()
        for index in range(self.sheet.header + 1, len(self.sheet.rows)):
            cells = {at: cell for at, cell in enumerate(self.sheet.cells(index)) if cell.strip(DASHES)}
            if len(self.sheet.errors) >= limits.UNREADABLE_LINES:
                return
            if not cells or cells == self.headings:
                continue
            cell, given = cells.pop(self.sheet.rounds_at, None), None
            if cell and (given := self._round(cell, number)) is None:
                continue
            if cell and given != number:
                begun += [_entry("round", Text(str(given)).at(cell))] if given else []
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

    def refuse_blank_columns(self, entries: list[Located]) -> None:
        """Reports each column with no moves, which would be taken for a player and blamed for not moving."""
        cells = [cell for cell in entries if type(cell) is Cell]
        if len({cell.line for cell in cells}) > 1:
            moved = {cell.player for cell in cells}
            message = _("'{name}' has no move in any round; if this column isn't a player's, name it 'note'")
            for name in (name for name in self.players if name not in moved):
                self._report(message.format(name=shorten(name)), name)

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
                yield from self._key_entry(key, cell)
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

    def _key_entry(self, key: str, cell: Text) -> Iterator[Located]:
        try:
            braced = cell if cell[0] in "{｛" else f"{{{cell}}}"
            yield _entry(key, cell if key in ("note", "round") else self.sheet.value(braced, cell))
        except Unreadable as error:
            self.sheet.errors.append(error)


def _entry(key: str, value: Located) -> YamlMap:
    return YamlMap({Text(key).at(value): value}).at(value)


# ---- The rows above the header

_KEYS = {spelling: key for spelling, key in TOP_KEYS.items() if key != "moves"} | {"note": "notes"}
_MAPPINGS = ("options", "rulings", "position", "result")
# Only keys that affect play are checked for misspellings, so that titles are seldom mistaken for them.
_KEYS_OF_PLAY = ("game", *_MAPPINGS)
_VARIANTS = ("variant", "variants", "rules", "house rule", "house rules", "村規", "變體")
_PAIR = re.compile(r"([^=:＝：]{1,100}?)\s*[=:＝：]\s*(.*)")


def _keys_above(sheet: Sheet) -> YamlMap:
    keys = YamlMap()
    keys.line = sheet.header + 1
    for index in range(sheet.header):
        if not (cells := list(filter(None, sheet.cells(index)))):
            continue
        key, values = _key_and_values(sheet, cells)
        if key is None:
            sheet.titles.append(cells)
        elif values:
            _add_key(sheet, keys, key, _key_value(sheet, key, values))
    if sheet.titles:
        keys.setdefault(Text("title"), sheet.titles[0][0])
    return keys


def misplaced_settings(sheet: Sheet, ruleset: Ruleset) -> Iterator[Unreadable]:
    """An error for each cell that was taken for a title, but gives a value to an option or a ruling."""
    message = _("'{name}' isn't read here; give it a row of its own, with '{key}' in the first cell")
    settings = ("options", ruleset.options, "name"), ("rulings", ruleset.rulings, "ruling")
    for row in sheet.titles:
        for cell in row:
            found = _PAIR.fullmatch(cell)
            words = [found[1], found[1].split()[-1]] if found else [cell] if cell is not row[-1] else []
            for key, names, context in settings:
                if word := next((word for word in words if match_name(ruleset, word, names, context)), None):
                    shown = translate_word(TOP_KEYS, key)
                    yield sheet.error_at(message.format(name=word, key=shown), cell)


def _key_and_values(sheet: Sheet, cells: list[Text]) -> tuple[Text | None, list[Text]]:
    """Splits a row into its key, or None, and its values. The first value may share the key's cell."""
    first, *values = cells
    word, rest = (found[1], found[2]) if (found := _PAIR.fullmatch(first)) else (first, "")
    if key := _KEYS.get(fold(word)):
        inside = [Text(rest).at(first, len(first) - len(rest))] if rest else []
        return Text(key).at(first), inside + values
    if values and get_close_matches(fold(word)[:20], _KEYS_OF_PLAY, cutoff=0.75):
        message = _("'{key}' isn't a key that belongs here").format(key=shorten(word))
        raise sheet.error_at(message + suggest(word, _KEYS_OF_PLAY), first)
    if values and fold(word) in _VARIANTS:
        message = _("variants go after the game's name, in its row; and options in a row 'options'")
        raise sheet.error_at(message, first)
    return None, []


def _key_value(sheet: Sheet, key: str, cells: list[Text]) -> Located:
    first = cells[0]
    if key not in ("game", "players", *_MAPPINGS):
        return first if key != "notes" else Text(" ".join(cells)).at(first)
    if first[0] in "{[｛［":
        # An unquoted list or mapping was split into cells at its commas, so join it up again.
        return sheet.value(", ".join(cells), first)
    if len(first) > limits.LINE_LENGTH:
        raise sheet.error_at(line_too_long(), first)
    found: YamlMap | YamlList = YamlMap(_pairs(sheet, cells)) if key in _MAPPINGS else YamlList(_items(cells))
    return first if found == [first] and key == "game" else found.at(first)


def _items(cells: list[Text], marks: str = ",，、") -> Iterator[Text]:
    """The items of a list that is written either one to a cell, or all in one cell."""
    if len(cells) > 1:
        yield from cells
        return
    for found in re.finditer(rf"(?:[^{marks}\[{{]|\[[^]]*\]|\{{[^}}]*\}}|[\[{{])+", cells[0]):
        if item := found[0].strip():
            yield Text(item).at(cells[0], found.start() + found[0].find(item))


def _pairs(sheet: Sheet, cells: list[Text]) -> Iterator[tuple[Text, Located]]:
    """The pairs of a mapping: `name=value`, `name: value`, or a name with its value in the next cell."""
    items, seen = _items(cells, ",，、;；"), set[str]()
    for item in items:
        name, text = (found[1], found[2]) if (found := _PAIR.fullmatch(item)) else (item, "")
        value = Text(text).at(item, len(item) - len(text)) if text else next(items, None)
        if value is None or name in seen:
            message = _("give '{name}' one value, like: {name}=VALUE")
            raise sheet.error_at(message.format(name=shorten(name)), item)
        seen.add(name)
        # A value for just one player is written PLAYER:VALUE, as on the command line.
        nested = value if value[0] in "{[｛［" else f"{{{value}}}" if _PAIR.fullmatch(value) else None
        yield Text(name).at(item), sheet.value(nested, value) if nested else value


def _add_key(sheet: Sheet, keys: YamlMap, key: Text, value: Located) -> None:
    """Adds a row's key. Options and the like may take several rows, and so may notes."""
    earlier = keys.setdefault(key, value)
    if earlier is value:
        return
    if isinstance(earlier, YamlMap) and isinstance(value, YamlMap) and earlier.keys().isdisjoint(value):
        earlier.update(value)
    elif key == "notes":
        keys[key] = Text(f"{earlier}\n{value}").at(earlier)
    else:
        message = _("the key '{key}' is repeated from row {row}; keep one")
        raise sheet.error_at(message.format(key=key, row=earlier.line), key)
