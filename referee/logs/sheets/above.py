"""The rows above a sheet's header: a log's keys, and titles."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from referee import limits
from referee.errors import line_too_long, suggest
from referee.i18n import _
from referee.logs.sheets.cells import Sheet
from referee.logs.spelling import DASHES, RESULT_KEYS, SHEET_KEYS
from referee.text import fold, shorten
from referee.yamlfile import Located, Text, YamlList, YamlMap

_LISTS = ("game", "players", "winners")
_MAPPINGS = ("options", "rulings", "position", "result", "scores")
# Only keys that affect the result are checked for misspellings, so that titles are seldom mistaken for them.
_KEYS_OF_PLAY = (*_LISTS, *_MAPPINGS)
PAIR = re.compile(r"([^=:＝：]{1,100}?)\s*[=:＝：]\s*(.*)")


def keys_above(sheet: Sheet) -> YamlMap:
    """Reads the rows that begin with a key. The others become the sheet's `titles`."""
    keys, titles = YamlMap(), []
    keys.line = sheet.header + 1
    for index in (index for index in range(sheet.header) if sheet.rows[index]):
        cells = [cell for cell in sheet.cells(index) if cell.strip(DASHES)]
        key, values = _key_and_values(sheet, cells) if cells else (Text(""), [])
        if key is None:
            sheet.titles.append(cells)
            titles.append(cells[0])
        elif values and key in RESULT_KEYS:
            result = YamlMap({key: _key_value(sheet, key, values)}).at(key)
            _add_key(sheet, keys, Text("result").at(key), result)
        elif values:
            _add_key(sheet, keys, key, _key_value(sheet, key, values))
    if titles:
        keys.setdefault(Text("title"), titles[0])
    return keys


def _key_and_values(sheet: Sheet, cells: list[Text]) -> tuple[Text | None, list[Text]]:
    """Splits a row into its key, or None, and its values. The first value may share the key's cell."""
    first, *values = cells
    word, rest = (found[1], found[2]) if (found := PAIR.fullmatch(first)) else (first, "")
    values = [Text(rest).at(first, len(first) - len(rest)), *values] if rest else values
    if key := SHEET_KEYS.get(fold(word)):
        return Text(key).at(first), values
    alike = [key for key in _KEYS_OF_PLAY if key[0] == fold(word)[:1]]
    if values and not re.search(r"\d", word) and get_close_matches(fold(word)[:20], alike, cutoff=0.75):
        message = _("'{key}' isn't a key that belongs here").format(key=shorten(word))
        raise sheet.error_at(message + suggest(word, _KEYS_OF_PLAY), first)
    return None, []


def _key_value(sheet: Sheet, key: str, cells: list[Text]) -> Located:
    first = cells[0]
    if key == "notes":
        return Text(" ".join(cells)).at(first)
    if key not in (*_LISTS, *_MAPPINGS):
        sheet.titles += [cells[1:]] if cells[1:] else []
        return first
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
        name, text = (found[1], found[2]) if (found := PAIR.fullmatch(item)) else (item, "")
        value = Text(text).at(item, len(item) - len(text)) if text else next(items, None)
        if value is None or name in seen:
            message = _("give '{name}' one value, like: {name}=VALUE")
            raise sheet.error_at(message.format(name=shorten(name)), item)
        seen.add(name)
        # A value for just one player is written PLAYER:VALUE, as on the command line.
        nested = value if value[0] in "{[｛［" else f"{{{value}}}" if PAIR.fullmatch(value) else None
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
        both = earlier.keys() & value if isinstance(earlier, YamlMap) and isinstance(value, YamlMap) else ()
        message = _("the key '{key}' is repeated from row {row}; keep one")
        raise sheet.error_at(message.format(key=min(both, default=key), row=earlier.line), key)
