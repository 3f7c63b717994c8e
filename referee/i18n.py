"""The language that the referee speaks, and the program's own catalogues."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from string import Formatter

ENGLISH = "en"
LANGUAGES = (ENGLISH, "zh-TW")
# Other names that a locale, a flag or a catalogue's file may have for them.
ALIASES = {ENGLISH: ("C", "POSIX"), "zh-TW": ("zh-Hant", "zh-HK", "zh-MO", "Chinese (Traditional)")}
LOCALES = Path(__file__).parent / "locales"

_language = ContextVar("language", default=ENGLISH)


def language() -> str:
    return _language.get()


def language_called(name: str) -> str | None:
    """In any letter case, with `_` for `-`, and with a region or an encoding after it."""
    typed = re.sub("[_.@]", "-", name.strip().casefold()) + "-"
    for tag in LANGUAGES:
        if any(typed.startswith(f"{alias.casefold()}-") for alias in (tag, *ALIASES[tag])):
            return tag
    return None


@contextmanager
def speaking(tag: str) -> Iterator[None]:
    token = _language.set(tag)
    try:
        yield
    finally:
        _language.reset(token)


_HAN = "[\u3400-\u9fff]"
_STOP = "[\u3001-\u303f\uff01-\uff5e]"
# Left to be compiled on use, which takes a few milliseconds.
_TIGHT = f"{_HAN}{{2}}|.{_STOP}|{_STOP}."
_APART = f"{_HAN}[A-Za-z0-9]|[A-Za-z0-9]{_HAN}"


class _Chinese(str):
    """Chinese has a space beside a Latin word and none between its own, and a field may hold either."""

    def format(self, /, *values: object, **fields: object) -> str:
        text, space = "", False
        for literal, before, after, field, spec, conversion in _pieces(self):
            given = "" if field is None else fields[field]
            value = format(Formatter().convert_field(given, conversion) if conversion else given, spec)
            space = space or before
            for part, spaced in ((literal, after), (value, False)):
                if part:
                    text += f" {part}" if _is_apart(text[-1:] + part[0], space) else part
                    space = spaced
        return f"{text} " if space else text


@lru_cache(maxsize=1024)
def _pieces(template: str) -> list[tuple[str, bool, bool, str | None, str, str | None]]:
    """Each stretch of its own words, whether that has a space before and after, and the next field."""
    return [
        (literal.strip(" "), literal.startswith(" "), literal.endswith(" "), field, spec or "", conversion)
        for literal, field, spec, conversion in Formatter().parse(template)
    ]


@lru_cache(maxsize=4096)
def _is_apart(seam: str, space: bool) -> bool:
    return bool(re.match(_APART, seam) or (space and not re.match(_TIGHT, seam)))


@cache
def _catalogue(tag: str) -> dict[str, str]:
    import polib

    entries, kind = (
        polib.pofile(LOCALES / f"{tag}.po").translated_entries(),
        _Chinese if tag.startswith("zh") else str,
    )
    return {entry.msgid: kind(entry.msgstr) if "{" in entry.msgstr else entry.msgstr for entry in entries}


def _(text: str) -> str:
    tag = _language.get()
    return text if tag == ENGLISH else _catalogue(tag).get(text, text)


def N_(text: str) -> str:
    """Marks a text for the catalogue that is translated later, where it is shown."""
    return text


def spliced(parts: list[str], tag: str) -> str:
    """A text from its own words and the values between them, which take turns in the list."""
    if not tag.startswith("zh"):
        return "".join(parts)
    template = "".join(f"{{v{at}}}" if at % 2 else part for at, part in enumerate(parts))
    return _Chinese(template).format(**{f"v{at}": part for at, part in enumerate(parts)})
