"""The stretches of an open ruleset that are coloured, each with its sort."""

import re
from collections.abc import Iterator

from referee import limits
from referee.authoring.editor.buffers import Buffer, as_read
from referee.authoring.editor.scopes import NAME
from referee.authoring.editor.symbols import Symbols, keywords
from referee.errors import Place
from referee.language.model.lines import BrokenLine
from referee.language.model.ruleset import PLACEHOLDER
from referee.language.syntax.parse import straightened

_TOKEN = re.compile(rf'(?P<string>"[^"]*"?)|(?P<name>{NAME})|(?P<number>[0-9]+)|(?P<operator>[-+*/<>=]+)')


def colours(buffer: Buffer, symbols: Symbols) -> Iterator[tuple[Place, str]]:
    """In order, and none across another."""
    sound = [line for line in symbols.written if not isinstance(line, BrokenLine)]
    parsed = {start.line for line in sound for start in line.span.line_text.starts}

    def tokens(number: int, code: str, start: int, stop: int) -> Iterator[tuple[int, int, str]]:
        for found in _TOKEN.finditer(code, start, stop):
            at, end = found.span()
            if found["string"]:
                for gap in PLACEHOLDER.finditer(code, at, end):
                    # Braces in a rule's sentence are only text.
                    if any((number, column) in symbols.words for column in range(*gap.span())):
                        yield at, gap.start(), "string"
                        yield from tokens(number, code, *gap.span(1))
                        at = gap.end()
                yield at, end, "string"
            elif not found["name"]:
                yield at, end, str(found.lastgroup)
            elif (number, at) in symbols.words:
                yield at, end, symbols.words[number, at][1].sort
            elif number in parsed or found[0] in keywords():
                yield at, end, "keyword"

    for number in range(1, len(buffer.lines) + 1) if len(buffer.text) <= limits.RULESET_BYTES else ():
        if len(source := as_read(buffer.line(number))) <= limits.LINE_LENGTH:
            code = straightened(source)
            for start, stop, sort in (
                *tokens(number, code, 0, len(code)),
                (len(code), len(source), "comment"),
            ):
                if start < stop:
                    yield Place(str(buffer.path), number, start, stop - start, source), sort
