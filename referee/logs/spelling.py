"""The log format as people type it: keys in English or Chinese, and punctuation that YAML doesn't read."""

import re
from functools import cache
from unicodedata import normalize

from referee.errors import Unreadable
from referee.i18n import ENGLISH, _, language
from referee.text import fold, printable, strip_invisible
from referee.yamlfile import Document, Text, YamlMap


def _spellings(words: dict[str, str]) -> dict[str, str]:
    """Maps each spelling to the English word."""
    return {spelling: word for word, others in words.items() for spelling in (word, *others.split())}


TOP_KEYS = _spellings(
    {
        "game": "遊戲",
        "players": "玩家",
        "moves": "行動 動作",
        "options": "選項",
        "rulings": "裁定",
        "position": "局面",
        "result": "結果",
        "title": "標題",
        "date": "日期",
        "notes": "備註",
        "format": "格式",
        "copy-of": "複製自",
    }
)
ENTRY_KEYS = _spellings({"round": "回合", "expect": "預期 核對", "fix": "校正 修正", "note": "備註"})
POSITION_KEYS = _spellings(
    {"round": "回合", "phase": "階段", "players": "玩家"}
    | {"to-move": "輪到", "ended-by": "結束規則", "as-is": "照原樣", "after-a-gap": "缺漏之後"}
)
PROGRESS_KEYS = _spellings({"step": "步驟", "owes": "待決定", "dropped-out": "已退出"})
LIST_CHANGE_KEYS = _spellings({"remove": "移除", "add": "加入"})
RESULT_KEYS = _spellings(
    {
        "verdict": "判定",
        "finished": "結束 已結束",
        "winners": "贏家 勝者",
        "scores": "分數",
        "line": "行",
        "rule": "規則",
    }
)
# The keys that a row above a sheet's header can begin with.
SHEET_KEYS = (
    {
        spelling: key
        for spelling, key in (TOP_KEYS | RESULT_KEYS).items()
        if key not in ("moves", "line", "rule")
    }
    | {"note": "notes", "winner": "winners", "score": "scores"}
    | dict.fromkeys(("date played", "played on", "比賽日期", "對局日期", "遊戲日期"), "date")
)
VERDICTS = _spellings(
    {
        "legal": "合法",
        "illegal": "不合法",
        "mismatch": "與桌面不符",
        "unreadable": "無法讀取",
        "undetermined": "無法判定",
    }
)
GAME_OVER = _spellings({"over": "結束 已結束"})


def spelling_pattern(spellings: dict[str, str], *words: str) -> str:
    """A regular expression for every spelling of these words."""
    return "|".join(spelling for spelling, word in spellings.items() if word in words)


def spellings_in_language_of(word: str, spellings: dict[str, str]) -> list[str]:
    """The spellings to suggest for a misspelt word: English ones if it is ASCII, and otherwise Chinese."""
    return [spelling for spelling in spellings if spelling.isascii() == word.isascii()]


def translate_word(spellings: dict[str, str], word: str) -> str:
    """One of the format's words in the current language."""
    translations = (spelling for spelling, meaning in spellings.items() if meaning == word != spelling)
    return word if language() == ENGLISH else next(translations)


def fold_keys(keys: YamlMap, document: Document, spellings: dict[str, str] | None = None) -> YamlMap:
    """Copies a mapping with its keys folded and in English. Raises if two keys become the same."""
    folded = YamlMap().at(keys)
    for key, value in keys.items():
        if (word := (spellings or {}).get(fold(key), fold(key))) != key:
            key = Text(word).at(key)
        if key in folded:
            message = _("the key '{key}' is repeated, in another spelling; keep one")
            raise document.error(message.format(key=key), key)
        folded[key] = value
    return folded


def split_names(text: str) -> list[str]:
    """Splits a typed list of players at its commas, or at its spaces if it has none."""
    text = strip_invisible(text)
    if printable(text) != text.replace("\t", " "):
        raise Unreadable(_("this line holds a control character; type it again"))
    text = re.sub(r"^\s*\[(.*)\]\s*$", r"\1", text)
    names = re.split("[,，、]", text) if re.search("[,，、]", text) else text.split()
    return [" ".join(name.split()) for name in names if name.strip()]


# ---- Punctuation

DASHES = "-－‐‑‒–—―−﹣•·・‧●"
# Matches anything that may need mending in an ASCII text, so that most texts can skip the work.
_SUSPECT = re.compile(r":\S|^ *-[^\s-]|\t", re.M)
# The others are left uncompiled, so that a text which needs no mending doesn't pay for them.
_MARGIN = rf"([^\S\t]*)((?:——|[{DASHES}])(?:\s+|(?=[^\W\d])|(?=[\"“'‘])))?"
_FREE_TEXT = rf"(?i)(note|{spelling_pattern(TOP_KEYS, 'title', 'notes', 'date')})\s*[:：]\s*"
_CURLY = r"[“”][^“”]*[”“]|‘[^‘]*’(?=\s*(?:[]}:,：，、］｝#]|$))|＂[^＂]*＂"
# A quote counts only at the start of a value, so the apostrophe in O'Neil doesn't open a string.
_TOKENS = (
    rf"""(?:^|(?<=[\[{{,:，：、［｛]))\s*(?:"(?:[^"\\]|\\.)*"|'[^']*'|{_CURLY})"""
    r"|(?:^|\s)[#＃].*|:(?![\s\\]|$)|[：，、；［］｛｝]|[^\S \t]"
)


def mend_punctuation(text: str) -> str:
    """Mends mistyped or pasted dashes, colons, quotes and brackets. Lines keep their numbers."""
    if text.isascii() and not _SUSPECT.search(text):
        return text
    lines, free_margin, mend_line = [], None, cache(_mend_line)
    for line in strip_invisible(text).split("\n"):
        mended, free_margin = mend_line(line, free_margin)
        lines.append(mended)
    return "\n".join(lines)


def _mend_line(line: str, free_margin: int | None) -> tuple[str, int | None]:
    """Mends a line, unless it is indented past `free_margin` within a note. Also gives the next margin."""
    if not line.strip():
        return "", free_margin
    found = re.match(_MARGIN, line)
    assert found
    indent, content = " " * (len(found[1]) + found[1].count("\u3000")), line[found.end() :]
    if free_margin is not None and len(indent) > free_margin:
        return indent + line[found.end(1) :], free_margin
    dash = "-" + " " * max(1, len(found[2].lstrip(DASHES))) if found[2] else ""
    # After a dash, Title or Date is a player's name, and only `note` begins free text.
    if (free := re.match(_FREE_TEXT, content)) and (not dash or free[1].lower() in ENTRY_KEYS):
        rest = content[free.end() :]
        rest = _straighten(rest) if re.fullmatch(_CURLY, rest.strip()) else rest
        return f"{indent}{dash}{free[1]}: {rest}", len(indent + dash)
    return indent + dash + (content if len(content) > 100_000 else re.sub(_TOKENS, _mend, content)), None


def _straighten(quoted: str) -> str:
    return "'" + quoted.strip()[1:-1].replace("'", "''") + "'"


def _mend(found: re.Match[str]) -> str:
    text = found[0].strip()
    if text[:1] in ("#", "＃"):
        return " #" + text[1:]
    if len(text) > 1:
        return (" " if found.start() else "") + (_straighten(text) if text[0] in "“”‘＂" else text)
    mark = normalize("NFKC", text).replace("、", ",")
    return mark if mark in ("[", "]", "{", "}") else f"{mark} "
