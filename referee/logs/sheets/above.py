"""The rows above a sheet's header: a log's keys, and titles. A title that looks like a setting is refused."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from referee import limits
from referee.engine.state import Setting
from referee.errors import Unreadable, line_too_long, suggest
from referee.i18n import _
from referee.language.loader import bundled_names
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import FLAGS, spellings
from referee.logs.sheets.cells import Sheet
from referee.logs.spelling import DASHES, RESULT_KEYS, SHEET_KEYS, TOP_KEYS, translate_word
from referee.text import fold, shorten
from referee.yamlfile import Located, Text, YamlList, YamlMap

_LISTS = ("game", "players", "winners")
_MAPPINGS = ("options", "rulings", "position", "result", "scores")
# Only keys that affect the result are checked for misspellings, so that titles are seldom mistaken for them.
_KEYS_OF_PLAY = (*_LISTS, *_MAPPINGS)
_PAIR = re.compile(r"([^=:＝：]{1,100}?)\s*[=:＝：]\s*(.*)")


def keys_above(sheet: Sheet) -> YamlMap:
    """Reads the rows that begin with a key. The others become the sheet's `titles`."""
    keys, title = YamlMap().on_line(sheet.header + 1), None
    for index in (index for index in range(sheet.header) if sheet.rows[index]):
        cells = [cell for cell in sheet.cells(index) if cell.strip(DASHES)]
        key, values = _key_and_values(sheet, cells) if cells else (Text(""), [])
        if key is None:
            sheet.titles.append(cells)
            title = title or cells[0]
        elif values and key in RESULT_KEYS:
            result = YamlMap({key: _key_value(sheet, key, values)}).at(key)
            _add_key(sheet, keys, Text("result").at(key), result)
        elif values:
            _add_key(sheet, keys, key, _key_value(sheet, key, values))
    if title:
        keys.setdefault(Text("title"), title)
    return keys


def _key_and_values(sheet: Sheet, cells: list[Text]) -> tuple[Text | None, list[Text]]:
    """Splits a row into its key, or None, and its values. The first value may share the key's cell."""
    first, *values = cells
    word, rest = (found[1], found[2]) if (found := _PAIR.fullmatch(first)) else (first, "")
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
        both = earlier.keys() & value if isinstance(earlier, YamlMap) and isinstance(value, YamlMap) else ()
        message = _("the key '{key}' is repeated from row {row}; keep one")
        raise sheet.error_at(message.format(key=min(both, default=key), row=earlier.line), key)


# ---- Titles

# Words that people give a setting under, by the key that they mean.
_LABELS = {
    "game": "variant ruleset rule expansion mode 村規 變體 規則 擴充 模式",
    "options": "option setting handicap 選項 設定 讓分",
    "rulings": "ruling 裁定",
    "position": "position 局面",
    "winners": "winner won win beat loser lost champion resigned conceded 贏 勝 冠軍 輸 第一名",
    "players": "player seat seating order first dealer team 玩家 座位 順序 先手 起始 隊伍",
    "scores": "score point total 分數 得分 比分 總分",
    "date": "date 日期",
}
# Labels of a number or a name that has no bearing on play.
_HARMLESS = (
    "table board room venue location page week season year time no number match game night fee vs "
    "scribe host referee keeper scorekeeper kept recorder recorded written note signed witness "
    "桌 室 地點 頁 週 季 年 時間 場 局 號 人數 費 記錄 紀錄 記分 填表 主持 主辦 裁判"
)
_TIME_OR_ORDINAL = r"\d\d?:\d\d|\d+ ?[點時] ?\d* ?分?|\d+(?:st|nd|rd|th)\b"
# A target, or a count of pieces.
_AMOUNT = r"\b(?:first|play|played|race) to \d|(?:先|玩|打)到 ?\d|\d ?(?:points?\b|[分張層間座](?!鐘))"


def misplaced_settings(sheet: Sheet, setting: Setting) -> Iterator[Unreadable]:
    """An error for each title that seems to say how the game was played or won."""
    for row in sheet.titles:
        texts = [re.sub(_TIME_OR_ORDINAL, "nth", fold(cell[: limits.LINE_LENGTH])) for cell in row]
        for cell, text, following in zip(row, texts, [*texts[1:], ""], strict=True):
            label, value = found.groups() if (found := _PAIR.fullmatch(text)) else (text, following)
            if key := _key_in_text(setting, text) or (value and _key_of_label(setting, label, value)):
                if key == "game":
                    message = _(
                        "'{name}' isn't read here; a variant goes after the game's name, in the row '{key}'"
                    )
                else:
                    message = _(
                        "'{name}' isn't read here; give it a row of its own, with '{key}' in the first cell"
                    )
                message += _(". If it is only a title, put 'title' in the cell before it")
                key = translate_word(TOP_KEYS | RESULT_KEYS, key)
                yield sheet.error_at(message.format(name=shorten(cell), key=key), cell)
                break


def _key_in_text(setting: Setting, text: str) -> str | None:
    """The key of a setting that a text gives by itself, such as `3 floors` or `Bo won`."""
    ruleset = setting.ruleset
    beside_numbers = " | ".join(re.findall(r"[^\d,;]{1,20}(?=\d)|(?<=\d)[^\d,;]{1,20}", text))
    if any(_is_unplayed_variant(ruleset, part) for part in re.split(r"[:=+,;()]|\bwith\b", text)):
        return "game"
    names_a_player = _mentions(text, setting.names)
    is_handicap = text.startswith(tuple(f"{fold(name)} " for name in setting.names))
    about = text if is_handicap else beside_numbers
    if _mentions(about, _spelt(ruleset, ruleset.options, "name")) or re.search(_AMOUNT, text):
        return "options"
    if _mentions(text, _spelt(ruleset, ruleset.rulings, "ruling")):
        return "rulings"
    return "winners" if names_a_player and _mentions(text, _LABELS["winners"].split()) else None


def _key_of_label(setting: Setting, label: str, value: str) -> str | None:
    """The key that a label with a value means. A number, a yes or a player is a setting under most labels."""
    ruleset, is_harmless = setting.ruleset, _mentions(label, _HARMLESS.split())
    own = {"options": [*ruleset.options], "position": [*ruleset.game_fields, *ruleset.player_fields]}
    for key, names in own.items():
        if _words(label) in map(_words, _spelt(ruleset, names, "name")):
            return key
    if not is_harmless and (re.fullmatch(r"\d{1,3} ?分?", value) or value in (*FLAGS, "有", "沒有")):
        return "options"
    keys = [key for key, words in _LABELS.items() if _mentions(label, words.split())]
    names_a_player = not is_harmless and value in map(fold, setting.names)
    return keys[0] if keys else "winners" if names_a_player else None


def _is_unplayed_variant(ruleset: Ruleset, text: str) -> bool:
    """Whether a text is the name of a bundled variant that isn't played, or enough of one."""
    words, part = _words(text), text.strip().removesuffix("版")

    def fits(name: str) -> bool:
        if name.isascii():
            is_named = words == _words(name) or ("-" in name and _words(name) in words)
            return is_named or (len(part) > 4 and "-" in part and name.startswith(part))
        return len(part) > 1 and part in name

    found = {
        path.stem: path.parent.name == "variants" for name, path in bundled_names().items() if fits(name)
    }
    # A game's Chinese title is part of all its variants' titles.
    variants = tuple(filter(found.get, found)) if text.isascii() or all(found.values()) else ()
    return bool(variants) and not any(Path(file).stem.startswith(variants) for file in ruleset.files)


def _spelt(ruleset: Ruleset, names: Iterable[str], context: str) -> list[str]:
    return [spelling for name in names for spelling in spellings(ruleset, name, context)]


@lru_cache(maxsize=1024)
def _words(text: str) -> str:
    """The words of a text, in the singular and with a space on each side."""
    words = re.findall(r"[a-z0-9]+|[^\W_a-z0-9]+", fold(text).replace("'", ""))
    return f" {' '.join(word.removesuffix('s') for word in words)} "


def _mentions(text: str, names: Iterable[str]) -> bool:
    return any(map(_words(text).__contains__, _as_sought(tuple(names))))


@lru_cache(maxsize=64)
def _as_sought(names: tuple[str, ...]) -> list[str]:
    # Chinese has no spaces between its words.
    return [_words(name) if name.isascii() else fold(name) for name in names]
