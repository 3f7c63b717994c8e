"""Merging for an editor, which compiles at every keystroke and must know each file as it was written."""

import pickle
from collections.abc import Iterable, Iterator

from referee.language.model.lines import GameLine, Line, ReplaceLine
from referee.language.syntax.loader import Loader
from referee.language.syntax.mistakes import Mistakes
from referee.language.syntax.variants import Merged

# A file's lines in order, each with the one that it stands under.
Nesting = dict[Line, Line | None]


def nesting(lines: Iterable[Line], above: Line | None = None) -> Iterator[tuple[Line, Line | None]]:
    for line in lines:
        line = line.new if isinstance(line, ReplaceLine) else line
        yield line, above
        yield from nesting(line.body, line)


class Remembering(Merged):
    """`written` has each file's lines before any variant moved them.

    `parsed` outlives it, and has each file's last sound text with its lines. They are pickled, since merging
    and checking change them, and unpickling takes an eighth of the time of parsing.
    """

    def __init__(
        self, parsed: dict[str, tuple[str, bytes]], loader: Loader, mistakes: Mistakes, retired: bool
    ) -> None:
        super().__init__(loader, mistakes, retired)
        self.parsed = parsed
        self.written: dict[str, Nesting] = {}

    def _parse(self, text: str, file: str) -> tuple[GameLine, list[Line]]:
        if file in self.parsed and self.parsed[file][0] == text:
            header, lines = pickle.loads(self.parsed[file][1])
        else:
            header, lines = super()._parse(text, file)
            if all(mistake.place and mistake.place.file != file for mistake in self.mistakes):
                self.parsed[file] = text, pickle.dumps((header, lines))
        self.written[file] = dict(nesting([header, *lines]))
        return header, lines
