"""The language that the referee speaks, and the program's own catalogues."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

ENGLISH = "en"
LOCALES = Path(__file__).parent / "locales"

_language = ContextVar("language", default=ENGLISH)


def language() -> str:
    return _language.get()


@contextmanager
def speaking(tag: str) -> Iterator[None]:
    token = _language.set(tag)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def _catalogue(tag: str) -> dict[str, str]:
    import polib

    return {entry.msgid: entry.msgstr for entry in polib.pofile(LOCALES / f"{tag}.po").translated_entries()}


def _(text: str) -> str:
    tag = _language.get()
    return text if tag == ENGLISH else _catalogue(tag).get(text, text)


def N_(text: str) -> str:
    """Marks a text for the catalogue that is translated later, where it is shown."""
    return text
