"""Mends what people type or paste and YAML doesn't read. Lines keep their numbers."""

import re

from referee.logs.keys import ENTRY_KEYS, TOP_KEYS, any_of
from referee.text import visible

DASHES = "-－‐‑‒–—―−﹣•·・‧●"
# Each begins with one sign, which is much quicker to look for than a choice of them.
_SUSPECT = re.compile(r":\S"), re.compile(r"\n *-[^\s-]"), re.compile("\t")
_MARGIN = re.compile(rf"([^\S\t]*)((?:——|[{DASHES}])(?:\s+|(?=[^\W\d])|(?=[\"“'‘])))?")
_FREE_TEXT = re.compile(rf"(note|{any_of(TOP_KEYS, 'title', 'notes', 'date')})\s*[:：]\s*", re.I)
_CLOSERS = {"“": "”", "”": "”", "‘": "’", "＂": "＂"}
_CURLY = r"[“”][^“”]*[”“]|‘[^‘]*’(?=\s*(?:[]}:,：，、］｝#]|$))|＂[^＂]*＂"
# Quotes count only where a value begins, so that O'Neil opens none.
_PIECES = re.compile(
    rf"""(?:^|(?<=[\[{{,:，：、［｛]))\s*(?:"(?:[^"\\]|\\.)*"|'[^']*'|{_CURLY})"""
    r"|(?:^|\s)[#＃].*|:(?![\s\\]|$)|[：，、；［］｛｝]|[^\S \t]"
)
_MARKS = {
    ":": ": ",
    "：": ": ",
    "，": ", ",
    "、": ", ",
    "；": "; ",
    "［": "[",
    "］": "]",
    "｛": "{",
    "｝": "}",
}


def tidy(text: str) -> str:
    if text.isascii() and not any(pattern.search(f"\n{text}") for pattern in _SUSPECT):
        return text
    lines, free_margin = [], None
    for line in visible(text).split("\n"):
        line = line if line.strip() else ""
        found = _MARGIN.match(line)
        assert found
        indent = " " * (len(found[1]) + found[1].count("\u3000"))
        content = line[found.end() :]
        if free_margin is not None and (len(indent) > free_margin or not line.strip()):
            lines.append(indent + line[found.end(1) :])
            continue
        dash = "-" + " " * max(1, len(found[2].lstrip(DASHES))) if found[2] else ""
        if free := _FREE_TEXT.match(content):
            free_margin, rest = len(indent + dash), content[free.end() :]
            # A player may be called Title or Date, and then has a dash.
            if not dash or free[1].lower() in ENTRY_KEYS:
                rest = _straight(rest) if re.fullmatch(_CURLY, rest.strip()) else rest
                lines.append(f"{indent}{dash}{free[1]}: {rest}")
                continue
        free_margin = None
        lines.append(indent + dash + (content if len(content) > 100_000 else _PIECES.sub(_mend, content)))
    return "\n".join(lines)


def _straight(quoted: str) -> str:
    return "'" + quoted.strip()[1:-1].replace("'", "''") + "'"


def _mend(found: re.Match[str]) -> str:
    text = found[0].strip()
    if text[:1] in ("#", "＃"):
        return " #" + text[1:]
    if len(text) > 1:
        return (" " if found.start() else "") + (_straight(text) if text[0] in _CLOSERS else text)
    return _MARKS.get(text, " ")
