"""The rows above a sheet's header: a log's keys, and titles, of which none may look like a setting."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from referee import limits
from referee.errors import Unreadable, line_too_long, suggest
from referee.i18n import N_, _
from referee.language.loader import bundled_names
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import spellings
from referee.logs.sheets.cells import Sheet
from referee.logs.spelling import RESULT_KEYS, TOP_KEYS, translate_word
from referee.text import fold, shorten
from referee.yamlfile import Located, Text, YamlList, YamlMap

_IN_RESULT = ("winners", "scores", "verdict", "finished")
_KEYS = (
    {spelling: key for spelling, key in TOP_KEYS.items() if key != "moves"}
    | {spelling: key for spelling, key in RESULT_KEYS.items() if key in _IN_RESULT}
    | {"note": "notes", "winner": "winners", "score": "scores"}
)
_LISTS = ("game", "players", "winners")
_MAPPINGS = ("options", "rulings", "position", "result", "scores")
# Only keys that affect the result are checked for misspellings, so that titles are seldom mistaken for them.
_KEYS_OF_PLAY = (*_LISTS, *_MAPPINGS)
_PAIR = re.compile(r"([^=:＝：]{1,100}?)\s*[=:＝：]\s*(.*)")
# Other words that people give a setting under, by the key that they mean.
_LABELS = {
    "game": "variant ruleset rule expansion mode 村規 變體 規則 擴充 模式",
    "players": "player seat seating order first start starting dealer team 玩家 座位 順序 先手 起始 隊伍",
    "options": "option setting handicap 選項 設定 讓分",
    "rulings": "ruling 裁定",
    "position": "position 局面",
    "winners": "winner won win loser lost champion 贏家 勝者 獲勝 冠軍 輸家",
    "scores": "score point total 分數 得分 比分 總分",
}
_OWN_ROW = N_("'{name}' isn't read here; give it a row of its own, with '{key}' in the first cell")
_AFTER_GAME = N_("'{name}' isn't read here; a variant goes after the game's name, in the row '{key}'")


def keys_above(sheet: Sheet) -> YamlMap:
    """Reads the rows that begin with a key. The others become the sheet's `titles`."""
    keys = YamlMap()
    keys.line = sheet.header + 1
    for index in (index for index in range(sheet.header) if sheet.rows[index]):
        key, values = _key_and_values(sheet, cells := list(filter(None, sheet.cells(index))))
        if key is None:
            sheet.titles.append(cells)
        elif values and key in _IN_RESULT:
            result = YamlMap({key: _key_value(sheet, key, values)}).at(key)
            _add_key(sheet, keys, Text("result").at(key), result)
        elif values:
            _add_key(sheet, keys, key, _key_value(sheet, key, values))
    if titles := [
        row[0] for row in sheet.titles if row[0] == next(filter(None, sheet.rows[row[0].line - 1]))
    ]:
        keys.setdefault(Text("title"), titles[0])
    return keys


def _key_and_values(sheet: Sheet, cells: list[Text]) -> tuple[Text | None, list[Text]]:
    """Splits a row into its key, or None, and its values. The first value may share the key's cell."""
    first, *values = cells
    word, rest = (found[1], found[2]) if (found := _PAIR.fullmatch(first)) else (first, "")
    values = [Text(rest).at(first, len(first) - len(rest)), *values] if rest else values
    if key := _KEYS.get(fold(word)):
        return Text(key).at(first), values
    if (
        values
        and not re.search(r"\d", word)
        and get_close_matches(fold(word)[:20], _KEYS_OF_PLAY, cutoff=0.75)
    ):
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


# ---- Titles that look like settings


def misplaced_settings(sheet: Sheet, ruleset: Ruleset) -> Iterator[Unreadable]:
    """An error for each row that was taken for a title, but seems to say how the game was played or won."""
    if not sheet.titles:
        return
    own = {
        "options": _spelt(ruleset, ruleset.options, "name"),
        "rulings": _spelt(ruleset, ruleset.rulings, "ruling"),
        "position": _spelt(ruleset, [*ruleset.game_fields, *ruleset.player_fields], "name"),
    }
    labels = [*own.items(), *((key, words.split()) for key, words in _LABELS.items())]
    played = {*map(fold, ruleset.files)}
    variants = {_words(name) for name, path in bundled_names().items() if fold(str(path)) not in played}
    for row in sheet.titles:
        for cell in row:
            text = fold(cell[: limits.LINE_LENGTH])
            # A label has a value after it, and an option's name is a setting beside any number.
            label = found[1] if (found := _PAIR.fullmatch(text)) else text if cell is not row[-1] else ""
            keys = [key for key, names in labels if _mentions(label, names)]
            counted = " | ".join(re.findall(r"[^\d,;]{1,20}(?=\d)|(?<=\d)[^\d,;]{1,20}", text))
            keys += ["options"] * _mentions(counted, own["options"])
            keys += ["rulings"] * _mentions(text, own["rulings"])
            keys += ["game"] * (not variants.isdisjoint(map(_words, re.split(r"[:=+,;()]|\bwith\b", text))))
            if keys:
                message = _(_AFTER_GAME if keys[0] == "game" else _OWN_ROW)
                key = translate_word(TOP_KEYS | RESULT_KEYS, keys[0])
                yield sheet.error_at(message.format(name=shorten(cell), key=key), cell)
                break


def _spelt(ruleset: Ruleset, names: Iterable[str], context: str) -> list[str]:
    return [spelling for name in names for spelling in spellings(ruleset, name, context)]


def _words(text: str) -> str:
    """The words of a text, in the singular and with a space on each side."""
    return " ".join(
        ["", *(word.removesuffix("s") for word in re.findall(r"[^\W_]+", fold(text).replace("'", ""))), ""]
    )


def _mentions(text: str, names: Iterable[str]) -> bool:
    # Chinese has no spaces between its words.
    words = _words(text)
    return any((_words(name) if name.isascii() else name) in words for name in names)
