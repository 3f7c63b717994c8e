"""Taking "Name: move; move" apart, wherever it was typed."""

import re
from collections.abc import Sequence

from referee.text import plain

_COLON = re.compile("[:：]")


def unquoted(text: str) -> str:
    found = re.fullmatch(r"""\s*(?:"([^"\\]*)"|'([^']*)')\s*""", text)
    return (found[1] or found[2] or "") if found else text


def split_name(names: Sequence[str], text: str) -> tuple[str | None, str]:
    """The name as typed, if there is a colon, and the rest.

    A player's name may hold colons, so the longest that fits is taken. Any other ends at the first colon.
    A list's dash before it is left out.
    """
    if not (colons := [*_COLON.finditer(text)]):
        return None, text
    known = {plain(name) for name in names}
    for colon in reversed(colons):
        typed = text[: colon.start()]
        for name in (typed, unquoted(typed), typed.strip().removeprefix("- ")):
            if plain(name) in known:
                return name, text[colon.end() :]
    return text[: colons[0].start()], text[colons[0].end() :]


def split_moves(text: str) -> list[str]:
    """Each move as typed, with its spaces. Any may be blank."""
    return (text if text.isascii() else re.sub("[；。]", ";", text)).split(";")
