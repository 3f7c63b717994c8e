"""Refuses a row above a sheet's header that would pass for a title, but looks like a setting."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from referee import limits
from referee.engine.state import Setting
from referee.errors import Unreadable
from referee.i18n import _
from referee.language.loader import bundled_names
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import FLAGS, spellings
from referee.logs.sheets.above import PAIR
from referee.logs.sheets.cells import Sheet
from referee.logs.spelling import RESULT_KEYS, TOP_KEYS, translate_word
from referee.text import fold, shorten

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
            label, value = found.groups() if (found := PAIR.fullmatch(text)) else (text, following)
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


def _words(text: str) -> str:
    """The words of a text, in the singular and with a space on each side."""
    words = re.findall(r"[a-z0-9]+|[^\W_a-z0-9]+", fold(text).replace("'", ""))
    return f" {' '.join(word.removesuffix('s') for word in words)} "


def _mentions(text: str, names: Iterable[str]) -> bool:
    # Chinese has no spaces between its words.
    words = _words(text)
    return any((_words(name) if name.isascii() else fold(name)) in words for name in names)
