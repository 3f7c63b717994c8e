"""A move that YAML has joined to the free text above it."""

from contextlib import suppress

from referee.errors import Unreadable
from referee.logs.seating import ENTRY_KEYS
from referee.notation.read import Reader
from referee.notation.split import split_moves, split_name
from referee.text import fold
from referee.yamlfile import Document, Located, Text, over_indented


def swallowed_move(reader: Reader, key: Text, text: Located, document: Document) -> int | None:
    """The line of a move that is indented so far that YAML takes it for more of a free text.

    It is refused, unless quotes or a `|` show that the text was meant to go on.
    """
    for number in range(key.line + 1, len(document.lines) + 1):
        line = document.lines[number - 1]
        if (content := line.strip()) and len(line) - len(line.lstrip()) <= key.column:
            break
        if isinstance(text, Text) and not content.startswith("#") and _is_a_move(reader, content):
            if text.plain:
                raise Unreadable(over_indented(), document.at(number, line.find(content), len(content)))
            return number
    return None


def _is_a_move(reader: Reader, content: str) -> bool:
    name, text = split_name(reader.names, content.lstrip("-－–—‐•* ").partition(" #")[0])
    with suppress(Unreadable):
        if name is not None:
            return fold(name) in ENTRY_KEYS[:-1] or (
                reader.seat(name) >= 0 and _are_moves(reader, text, content)
            )
        return bool(text) and all(reader.move(part.strip()) for part in split_moves(text) if part.strip())
    return False


def _are_moves(reader: Reader, text: str, content: str) -> bool:
    """With a dash before the name, even a misspelt move was meant as one."""
    return not content[0].isalnum() or any(reader.move(part.strip()) for part in split_moves(text)[:1])
