"""Comparing and showing text that people typed."""

import re
import unicodedata

# Scripts from here on are written without spaces between words.
FIRST_CHINESE = "\u2e80"
_QUOTES = str.maketrans("‘’“”", "''\"\"")
# C0 and C1 controls, and the marks that reorder or break a line.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def fold(text: str) -> str:
    """The form in which two spellings of one word are equal: case, width, accents' encoding, spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).translate(
            _QUOTES
        )
    return " ".join(text.lower().split())


def printable(text: str) -> str:
    """Text that can't steer a terminal. Newlines stay."""
    return _CONTROLS.sub(lambda found: " " if found[0] == "\t" else "\ufffd", text)


def shorten(text: str, length: int = 60) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def plain(text: str) -> str:
    """Folded, with commas as spaces: the form in which moves and names are matched."""
    folded = fold(text)
    return " ".join(re.split("[ ,、]+", folded)).strip() if "," in folded or "、" in folded else folded
