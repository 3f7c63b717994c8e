"""Comparing and showing text that people typed."""

import re
import unicodedata

# Characters from this code point up are treated as Chinese, which has no spaces between words.
FIRST_CHINESE = "\u2e80"
_QUOTES = str.maketrans("‘’“”", "''\"\"")
# C0 and C1 controls, and the marks that reorder or break a line.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Zero-width spaces, direction marks and soft hyphens.
_INVISIBLE = "[\xad\u034f\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
# Joiners and variation selectors, which change how the character before them is drawn.
_SHAPING = "[\u200c\u200d\ufe00-\ufe0f]"
_SHAPELESS = "\x00-\xa8\u2000-\u2030\u2212\u3000-\u3011\uff00-\uffef"


def strip_invisible(text: str) -> str:
    """Removes the invisible characters that chat apps insert, except those that are part of an emoji."""
    if text.isascii():
        return text
    return re.sub(f"(?<![^{_SHAPELESS}]){_SHAPING}++(?!\u20e3)", "", re.sub(_INVISIBLE, "", text))


def fold(text: str) -> str:
    """Normalises a word for comparing: case, Unicode form (NFKC), quotes, spaces, invisible characters."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub(f"{_INVISIBLE}|{_SHAPING}", "", text))
        text = unicodedata.normalize("NFKC", text.casefold()).translate(_QUOTES)
    return " ".join(text.lower().split())


def printable(text: str) -> str:
    """Replaces control characters, which a terminal might act on. Newlines are kept."""
    return _CONTROLS.sub(lambda found: " " if found[0] == "\t" else "\ufffd", text)


def one_line(text: str) -> str:
    """Makes a text printable on one line, so that no part of it can pose as a line of our own output."""
    return printable(text).replace("\n", " ")


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def shorten(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def plain(text: str) -> str:
    """Folds a text and replaces its commas with spaces. Moves and names are matched in this plain form."""
    return " ".join(fold(text).replace(",", " ").replace("、", " ").split())
