"""The rows above a sheet's header row: titles, and a log's other keys."""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from referee import limits
from referee.errors import Unreadable, line_too_long, suggest
from referee.i18n import _
from referee.language.model.ruleset import Ruleset
from referee.logs.keys import TOP_KEYS, in_readers_language
from referee.logs.notation.names import match_name
from referee.logs.sheets.cells import Sheet
from referee.text import fold, shorten
from referee.yamlfile import Items, Keys, Located, Text

_KEYS = {spelling: key for spelling, key in TOP_KEYS.items() if key != "moves"} | {"note": "notes"}
_MAPPINGS = ("options", "rulings", "position", "result")
# A title that was taken for a misspelt key would be a nuisance, so only those that bear on play are.
_NOT_TO_LOSE = ("game", *_MAPPINGS)
_VARIANTS = ("variant", "variants", "rules", "house rule", "house rules", "村規", "變體")
_PAIR = re.compile(r"([^=:＝：]{1,100}?)\s*[=:＝：]\s*(.*)")


def keys_above(sheet: Sheet) -> Keys:
    keys = Keys()
    keys.line = sheet.header + 1
    for index in range(sheet.header):
        if not (cells := list(filter(None, sheet.cells(index)))):
            continue
        key, values = _key_and_values(sheet, cells)
        if key is None:
            sheet.titles.append(cells)
        elif values:
            _add(sheet, keys, key, _value(sheet, key, values))
    if sheet.titles:
        keys.setdefault(Text("title"), sheet.titles[0][0])
    return keys


def lost_settings(sheet: Sheet, ruleset: Ruleset) -> Iterator[Unreadable]:
    """What was taken for a title, but gives a value to one of the game's options or rulings."""
    message = _("'{name}' isn't read here; give it a row of its own, with '{key}' in the first cell")
    for row in sheet.titles:
        for cell in row:
            found = _PAIR.fullmatch(cell)
            words = [found[1], found[1].split()[-1]] if found else [cell] if cell is not row[-1] else []
            for key, names, context in (
                ("options", ruleset.options, "name"),
                ("rulings", ruleset.rulings, "ruling"),
            ):
                if word := next((word for word in words if match_name(ruleset, word, names, context)), None):
                    yield sheet.refusal(
                        message.format(name=word, key=in_readers_language(TOP_KEYS, key)), cell
                    )


def _key_and_values(sheet: Sheet, cells: list[Text]) -> tuple[Text | None, list[Text]]:
    """A key may have a colon after it, and its value in the same cell."""
    first, *values = cells
    word, rest = (found[1], found[2]) if (found := _PAIR.fullmatch(first)) else (first, "")
    if key := _KEYS.get(fold(word)):
        inside = [Text.at(rest, first.line, first.column + len(first) - len(rest))] if rest else []
        return Text.at(key, first.line, first.column), inside + values
    if values and get_close_matches(fold(word)[:20], _NOT_TO_LOSE, cutoff=0.75):
        message = _("'{key}' isn't a key that belongs here").format(key=shorten(word))
        raise sheet.refusal(message + suggest(word, _NOT_TO_LOSE), first)
    if values and fold(word) in _VARIANTS:
        raise sheet.refusal(
            _("variants go after the game's name, in its row; and options in a row 'options'"), first
        )
    return None, []


def _value(sheet: Sheet, key: str, cells: list[Text]) -> Located:
    first = cells[0]
    if key not in ("game", "players", *_MAPPINGS):
        return first if key != "notes" else Text.at(" ".join(cells), first.line, first.column)
    if first[0] in "{[｛［":
        # Typed with no quotes round it, it has been parted at its commas.
        return sheet.value(", ".join(cells), first)
    if len(first) > limits.LINE_LENGTH:
        raise sheet.refusal(line_too_long(), first)
    found: Keys | Items = Keys(_pairs(sheet, cells)) if key in _MAPPINGS else Items(_listed(cells))
    found.line, found.column = first.line, first.column
    return first if found == [first] and key == "game" else found


def _listed(cells: list[Text], marks: str = ",，、") -> Iterator[Text]:
    """A list has a cell for each item, or all in one."""
    if len(cells) > 1:
        yield from cells
        return
    for found in re.finditer(rf"(?:[^{marks}\[{{]|\[[^]]*\]|\{{[^}}]*\}}|[\[{{])+", cells[0]):
        if item := found[0].strip():
            yield Text.at(item, cells[0].line, cells[0].column + found.start() + found[0].find(item))


def _pairs(sheet: Sheet, cells: list[Text]) -> Iterator[tuple[Text, Located]]:
    """Each is `name=value`, `name: value`, or a name with its value in the next cell."""
    items, seen = _listed(cells, ",，、;；"), set[str]()
    for item in items:
        name, text = (found[1], found[2]) if (found := _PAIR.fullmatch(item)) else (item, "")
        value = Text.at(text, item.line, item.column + len(item) - len(text)) if text else next(items, None)
        if value is None or name in seen:
            raise sheet.refusal(
                _("give '{name}' one value, like: {name}=VALUE").format(name=shorten(name)), item
            )
        seen.add(name)
        # One player's own value is written as on the command line.
        nested = value if value[0] in "{[｛［" else f"{{{value}}}" if _PAIR.fullmatch(value) else None
        yield Text.at(name, item.line, item.column), sheet.value(nested, value) if nested else value


def _add(sheet: Sheet, keys: Keys, key: Text, value: Located) -> None:
    """Options and the like may take several rows, and so may notes."""
    earlier = keys.setdefault(key, value)
    if earlier is value:
        return
    if isinstance(earlier, Keys) and isinstance(value, Keys) and earlier.keys().isdisjoint(value):
        earlier.update(value)
    elif key == "notes":
        keys[key] = Text.at(f"{earlier}\n{value}", earlier.line, earlier.column)
    else:
        message = _("the key '{key}' is repeated from row {row}; keep one")
        raise sheet.refusal(message.format(key=key, row=earlier.line), key)
