"""What the author's own file changes, so that a base's mistake can be put on the line that caused it."""

from collections.abc import Iterator

from referee.errors import Place
from referee.language.model import lines as ln
from referee.language.model.blame import OwnLines
from referee.language.model.grid import EDGES
from referee.language.model.lines import Line
from referee.language.model.ruleset import Topic
from referee.language.syntax.house_rules import changed
from referee.language.syntax.variants import Merged


def own_lines_of(merged: Merged) -> OwnLines:
    ours = [source for source in merged.sources if merged.loader.is_bundled(source.path)]
    theirs = [source for source in merged.sources if source not in ours]
    bundled = frozenset(str(path) for source in ours for path in source.paths)
    if not theirs or len(merged.sources) == 1:
        return OwnLines((), bundled)
    own = theirs[-1]
    changes = (one for one in _changes(own.lines) if one[0].file == str(own.path))
    return OwnLines(((own.header.place, frozenset()), *changes), bundled)


def _changes(lines: list[Line]) -> Iterator[tuple[Place, frozenset[str]]]:
    for top in lines:
        for line in (top.new if isinstance(top, ln.ReplaceLine) else top).lines():
            if isinstance(line, ln.NamedLine | ln.Amendment) and not isinstance(line, ln.LetLine):
                yield line.place, frozenset([str(line.name)])
            elif isinstance(line, ln.ChangeLine) and changed(top):
                yield line.place, frozenset([line.target.text])
            elif line.topic:
                yield line.place, frozenset([line.topic, *(EDGES if line.topic is Topic.GRID else ())])
