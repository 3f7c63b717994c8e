"""Reads the files of a ruleset one at a time, and enforces the limits on their combined size."""

import pickle
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from referee import limits
from referee.errors import Place, Unreadable
from referee.files import decode
from referee.i18n import N_, _
from referee.language.loader import FileLoader, is_bundled
from referee.language.model import lines as ln
from referee.language.model.blame import OwnLines
from referee.language.model.grid import EDGES
from referee.language.model.lines import Line
from referee.language.model.terms import Topic
from referee.language.syntax.amendments import check_telling_line, target_of
from referee.language.syntax.mistakes import Mistakes, PastLimit
from referee.language.syntax.parse import measure, parse, parse_unindented

# Maps each of a file's lines, in order, to its parent line, or to None at the top level.
Nesting = dict[Line, Line | None]
# For an editor, which compiles at every keystroke: each file's last parsable text, its size, and its lines.
# They are pickled, since merging and checking change them, and unpickling is quicker than making them anew.
ParseCache = dict[str, tuple[str, tuple[int, int], bytes]]

_FORMAT = re.compile(r"^format +(\d{1,9})\b", re.M)
_SIZE_LIMITS = (
    (limits.RULESET_BYTES, N_("with all it extends, this ruleset is past the limit of {limit:,} bytes")),
    (limits.RULESET_LINES, N_("with all it extends, this ruleset is past the limit of {limit:,} lines")),
    (limits.RULESET_WORDS, N_("with all it extends, this ruleset is past the limit of {limit:,} words")),
)


@dataclass(eq=False)
class Source:
    """One ruleset file, and its `telling` file. `bases` has all that it extends, at any depth.

    `win` is the `win` line in force just after this file is applied, even if a later file changes it.
    """

    path: Path
    header: ln.GameLine
    lines: list[Line]
    telling: Path | None
    bases: set["Source"] = field(default_factory=set)
    win: ln.WinLine | None = None

    @cached_property
    def depth(self) -> int:
        return max((base.depth + 1 for base in self.bases), default=0)

    @cached_property
    def files(self) -> list[str]:
        return [str(path) for path in (self.path, self.telling) if path]


class SourceReader:
    """Parses the files of one ruleset.

    `inputs` has each file's bytes, and `written` its lines before any variant moved them.
    """

    def __init__(self, loader: FileLoader, parsed: ParseCache | None = None) -> None:
        self.loader = loader
        self.mistakes = Mistakes()
        self.inputs: dict[Path, bytes] = {}
        self.written: dict[str, Nesting] = {}
        # Words from unparsable lines. They may have been declared there, so using one isn't reported too.
        self.broken: set[str] = set()
        self._parsed = parsed
        self._size = [0, 0, 0]

    def read_source(self, path: Path) -> Source:
        lines = self._parse(path)
        header, telling = _header(next(iter(lines), None), str(path)), self.loader.telling(path)
        for line in self._parse(telling) if telling else ():
            with self.mistakes:
                check_telling_line(line)
                lines.append(line)
        return Source(path, header, lines[1:], telling)

    def add_to_size(self, more: tuple[int, int, int], place: Place) -> None:
        """Counts bytes, lines and words towards the limits. That comes before the work that they cause."""
        self._size = [sum(pair) for pair in zip(self._size, more, strict=True)]
        for total, (limit, message) in zip(self._size, _SIZE_LIMITS, strict=True):
            if total > limit:
                raise PastLimit(_(message).format(limit=limit), place)

    def _parse(self, path: Path) -> list[Line]:
        file, cache, data = str(path), self._parsed, self.loader.read(path)
        self.inputs[path], text = data, decode(data, file)
        cached = cache[file] if cache and file in cache and cache[file][0] == text else None
        size = cached[1] if cached else measure(text)
        self.add_to_size((len(data), *size), Place(file, 1))
        _check_format(text, file)
        lines: list[Line] = pickle.loads(cached[2]) if cached else parse(text, file, self.mistakes)
        lines = [line for line in lines if not isinstance(line, ln.FormatLine)]
        if cache is not None and not cached and all(m.place and m.place.file != file for m in self.mistakes):
            cache[file] = text, size, pickle.dumps(lines)
        self.written[file] = dict(nesting(lines))
        for line in self.written[file]:
            if isinstance(line, ln.BrokenLine):
                self.broken.update(re.findall(r"[\w-]+", " ".join(line.source_lines())))
        return lines


def parse_header(data: bytes, file: str) -> ln.GameLine:
    """Parses only a file's title line, without the notes under it."""
    _check_format(text := decode(data, file), file)
    try:
        lines = (line for line in parse_unindented(text, file) if not isinstance(line, ln.FormatLine))
        return _header(next(lines, None), file)
    except PastLimit as past:
        raise Unreadable(past.mistake.message, Place(file, 1)) from None


def _check_format(text: str, file: str) -> None:
    if (version := _FORMAT.search(text)) and int(version[1]) != limits.FORMAT:
        message = _("this ruleset is in format {found}, not {known}; a later one needs a newer referee")
        place = Place(file, text.count("\n", 0, version.start()) + 1, 0, len(version[0]), version[0])
        raise Unreadable(message.format(found=version[1], known=limits.FORMAT), place)


def _header(first: Line | None, file: str) -> ln.GameLine:
    if not isinstance(first, ln.GameLine):
        message = _('a ruleset begins with its title, like: game "My game" extends tic-tac-toe')
        raise Unreadable(message, first.place if first else Place(file, 1))
    return first


def nesting(lines: Iterable[Line], above: Line | None = None) -> Iterator[tuple[Line, Line | None]]:
    """Yields (line, parent) for each line at any depth. A `replace` is unwrapped to its new line."""
    for line in lines:
        line = line.new if isinstance(line, ln.ReplaceLine) else line
        yield line, above
        yield from nesting(line.body, line)


def own_lines_of(sources: list[Source]) -> OwnLines:
    """Collects what the author's own file changes, so that a base's mistake can be blamed on its cause."""
    bundled = frozenset(file for one in sources if is_bundled(one.path) for file in one.files)
    theirs = [source for source in sources if str(source.path) not in bundled]
    if not theirs or len(sources) == 1:
        return OwnLines((), bundled)
    own = theirs[-1]
    changes = (one for one in _names_changed(own.lines) if one[0].file in own.files)
    return OwnLines(((own.header.place, frozenset()), *changes), bundled, frozenset(own.files))


def _names_changed(lines: list[Line]) -> Iterator[tuple[Place, frozenset[str]]]:
    for top in lines:
        is_house_rule = target_of(top)
        for line, _above in nesting([top]):
            if isinstance(line, ln.NamedLine | ln.Amendment) and not isinstance(line, ln.LetLine):
                yield line.place, frozenset([str(line.name)])
            elif isinstance(line, ln.ChangeLine) and is_house_rule:
                yield line.place, frozenset([line.target.text])
            elif line.topic:
                yield line.place, frozenset([line.topic, *(EDGES if line.topic is Topic.GRID else ())])
