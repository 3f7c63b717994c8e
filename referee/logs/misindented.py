"""A move that YAML has joined to the free text above it."""

from contextlib import suppress

from referee.errors import Unreadable
from referee.logs.keys import ENTRY_KEYS
from referee.logs.notation.read import Reader
from referee.logs.notation.split import split_moves, split_name
from referee.logs.tidy import DASHES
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
    """With a dash before it, even a short or misspelt move was meant as one."""
    name, text = split_name(reader.names, content.lstrip(f"{DASHES}* ").partition(" #")[0])
    read, parts = reader.move if content[:1].isalnum() else reader.moves, split_moves(text)
    with suppress(Unreadable):
        if name is None:
            return bool(text) and all(read(part.strip()) for part in parts if part.strip())
        if ENTRY_KEYS.get(fold(name), "note") != "note":
            # A Chinese text may well go on with such a word.
            return name.isascii() or not content[0].isalnum()
        return reader.seat(name) >= 0 and (not content[0].isalnum() or bool(read(parts[0].strip())))
    return False
