"""The current language, and the translation of the program's own messages into it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from gettext import GNUTranslations
from io import BytesIO
from pathlib import Path
from string import Formatter

from referee.resources import read_cache, write_cache

ENGLISH = "en"
LANGUAGES = (ENGLISH, "zh-TW")
# Other names for these languages, as a locale, a flag or a catalogue's file name may give them.
ALIASES = {ENGLISH: ("C", "POSIX"), "zh-TW": ("zh-Hant", "zh-HK", "zh-MO", "Chinese (Traditional)")}
LOCALES = Path(__file__).parent / "locales"

_language = ContextVar("language", default=ENGLISH)


def language() -> str:
    """The tag of the current language."""
    return _language.get()


def find_language(name: str) -> str | None:
    """The language tag for a name, or None. Case, `_` for `-`, and a region or encoding are accepted."""
    typed = re.sub("[_.@]", "-", name.strip().casefold()) + "-"
    for tag in LANGUAGES:
        if any(typed.startswith(f"{alias.casefold()}-") for alias in (tag, *ALIASES[tag])):
            return tag
    return None


def language_of(text: str) -> str | None:
    """The language of a text, if its script shows that."""
    return LANGUAGES[-1] if any(map(_is_han, text)) else None


@contextmanager
def use_language(tag: str) -> Iterator[None]:
    """Sets the current language within a block, for this thread or task only."""
    token = _language.set(tag)
    try:
        yield
    finally:
        _language.reset(token)


def _(text: str) -> str:
    """Translates a message into the current language."""
    tag = _language.get()
    # A catalogue keeps its header under the empty message.
    if tag == ENGLISH or not text:
        return text
    if (found := _catalogue(tag).gettext(text)) is text:
        # In early releases of Python 3.11, gettext misses a text that is also the singular of a plural.
        found = _catalogue(tag).ngettext(text, text, 1)
    return text if found is text else _template(found, tag)


def ngettext(singular: str, plural: str, count: int) -> str:
    """Translates a message whose form depends on a count. The caller still formats it."""
    tag, english = _language.get(), singular if count == 1 else plural
    if tag == ENGLISH:
        return english
    found = _catalogue(tag).ngettext(singular, plural, count)
    return english if found is english else _template(found, tag)


def N_(text: str) -> str:
    """Marks a message for extraction without translating it. It is translated later, when it is shown."""
    return text


@cache
def _catalogue(tag: str) -> GNUTranslations:
    """Loads a language's catalogue, which is compiled once for each version of its .po file."""
    path = LOCALES / f"{tag}.po"
    source = path.read_bytes()
    if (compiled := read_cache(str(path), source)) is None:
        import polib

        compiled = polib.pofile(source.decode()).to_binary()
        write_cache(str(path), source, compiled)
    return GNUTranslations(BytesIO(compiled))


# ---- Spacing in Chinese


def _is_han(letter: str) -> bool:
    return "\u3400" <= letter <= "\u9fff"


def _template(text: str, tag: str) -> str:
    return _ChineseTemplate(text) if "{" in text and tag.startswith("zh") else text


class _ChineseTemplate(str):
    """A string whose `format` puts a space between Chinese and Latin text, and none within Chinese."""

    def format(self, /, *values: object, **fields: object) -> str:
        formatter, parts = Formatter(), []
        for literal, field, spec, conversion in formatter.parse(self):
            value = "" if field is None else formatter.convert_field(fields[field], conversion)
            parts += [literal, format(value, spec or "")]
        return _join_chinese(parts)


def join_parts(parts: list[str], tag: str) -> str:
    """Joins a template's literal texts and values, which alternate, with the spacing of a language."""
    return _join_chinese(parts) if tag.startswith("zh") else "".join(parts)


def _join_chinese(parts: list[str]) -> str:
    text, has_space = "", False
    for index, part in enumerate(parts):
        is_literal = index % 2 == 0
        has_space = has_space or (is_literal and part.startswith(" "))
        if words := part.strip(" ") if is_literal else part:
            text += f" {words}" if _needs_space(text[-1:] + words[0], has_space) else words
            has_space = is_literal and part.endswith(" ")
    return f"{text} " if has_space else text


@lru_cache(maxsize=4096)
def _needs_space(pair: str, has_space: bool) -> bool:
    """Whether two adjacent characters get a space. A regular expression for this is slow to compile."""
    if any(map(_is_han, pair)) and any(one.isascii() and one.isalnum() for one in pair):
        return True
    has_stop = any("\u3001" <= one <= "\u303f" or "\uff01" <= one <= "\uff5e" for one in pair)
    return has_space and not (len(pair) == 2 and (has_stop or all(map(_is_han, pair))))
