"""Reading a ruleset with all that it extends, and applying each variant's changes by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from referee import limits
from referee.errors import Place, Unreadable, suggest
from referee.files import read_bytes
from referee.i18n import _
from referee.loading.files import locate
from referee.syntax.mistakes import MistakeFound, Mistakes, Node, PastLimit, Reported, Word, hint, items
from referee.syntax.parse import measure, parse
from referee.yamlfile import decode

_NAMED = ("rule", "define", "action", "move", "phase", "kind", "table", "piece", "option", "ruling")
_CHANGES = ("replace", "drop", "add_to", "before", "after")
_RULES = ("rule", "continued")
_BLOCKS = ("picture", "scoring", "positions", "after_move", "after_round")
_SETTINGS = ("players", "grid", "pick", "option")
_FORMAT = re.compile(r"^format +(\d{1,9})\b", re.M)


@dataclass(eq=False)
class Source:
    """One file. `bases` is all that it extends, directly or not."""

    path: Path
    data: bytes
    header: Node
    bases: set["Source"] = field(default_factory=set)


class _Found(NamedTuple):
    """A node, the list that holds it, and the declaration that it stands under, if any."""

    node: Node
    home: list[Node]
    top: Node | None


_Change = tuple[Source, Node]


class Merged:
    """The declarations of a game with its variants applied, in order."""

    def __init__(self, mistakes: Mistakes) -> None:
        self.mistakes = mistakes
        self.nodes: list[Node] = []
        self.sources: list[Source] = []
        # A line that can't be parsed may have declared these, so their use is no further mistake.
        self.broken: set[str] = set()
        self._changed: dict[tuple[str, ...], _Change] = {}
        # For each declaration, the files that changed only a part of it.
        self._altered: dict[tuple[str, ...], dict[Source, Node]] = {}
        # For each block, where its rows and fields stand, by their keys.
        self._keyed: dict[Node, dict[str | None, tuple[list[Node], int]]] = {}
        self._size = [0, 0, 0]
        self._game: Source | None = None

    def include(self, path: Path, chain: tuple[Path, ...] = ()) -> Source:
        real = path.resolve()
        for source in self.sources:
            if source.path.resolve() == real:
                return source
        if real in chain:
            circle = " → ".join(file.name for file in (*chain[chain.index(real) :], real))
            raise Unreadable(
                _("these rulesets extend each other in a circle: {circle}").format(circle=circle)
            )
        if len(chain) > limits.EXTENDS_DEPTH or len(self.sources) >= limits.RULESET_FILES:
            message = _("'extends' goes past the limit of {depth} deep or {files} files")
            raise Unreadable(message.format(depth=limits.EXTENDS_DEPTH, files=limits.RULESET_FILES))
        data = read_bytes(path, limits.RULESET_BYTES)
        text = decode(data, str(path))
        self._weigh(data, text, Place(str(path), 1))
        header, *nodes = self._parse(text, str(path))
        source = Source(path, data, header)
        for name in items(header.parts[1]):
            try:
                base = self.include(locate(name, path.parent), (*chain, real))
            except Unreadable as error:
                raise Unreadable(error.message, error.place or name.place) from None
            source.bases |= {base, *base.bases}
        if not source.bases:
            if self._game:
                message = _("{one} and {other} are different games, and only variants of one game stack")
                raise Unreadable(message.format(one=self._game.path.stem, other=path.stem))
            self._game = source
        self.sources.append(source)
        for node in nodes:
            with self.mistakes:
                self._apply(node, source)
        return source

    def _weigh(self, data: bytes, text: str, place: Place) -> None:
        """Parsing and compiling take time by the word, so the size is checked before either."""
        size = (len(data), *measure(text))
        self._size = [before + more for before, more in zip(self._size, size, strict=True)]
        bounds = (
            (
                limits.RULESET_BYTES,
                _("with all it extends, this ruleset is past the limit of {limit:,} bytes"),
            ),
            (
                limits.RULESET_LINES,
                _("with all it extends, this ruleset is past the limit of {limit:,} lines"),
            ),
            (
                limits.RULESET_WORDS,
                _("with all it extends, this ruleset is past the limit of {limit:,} words"),
            ),
        )
        for total, (limit, message) in zip(self._size, bounds, strict=True):
            if total > limit:
                raise PastLimit(message.format(limit=limit), place)

    def _parse(self, text: str, file: str) -> list[Node]:
        if (version := _FORMAT.search(text)) and int(version[1]) != limits.FORMAT:
            message = _("this ruleset is in format {found}, not {known}; a later one needs a newer referee")
            place = Place(file, text.count("\n", 0, version.start()) + 1, 0, len(version[0]), version[0])
            raise Unreadable(message.format(found=version[1], known=limits.FORMAT), place)
        nodes = [node for node in parse(text, file, self.mistakes) if node.kind != "format"]
        for node in nodes:
            for line in (node.parts[0] if node.kind == "replace" else node).lines():
                if line.kind == "broken":
                    self.broken.update(re.findall(r"[\w-]+", " ".join(line.written())))
        if not nodes or nodes[0].kind != "game":
            place = nodes[0].place if nodes else Place(file, 1)
            raise Unreadable(
                _('a ruleset begins with its title, like: game "My game" extends tic-tac-toe'), place
            )
        return nodes

    def _apply(self, node: Node, source: Source) -> None:
        if not source.bases:
            if node.kind in _CHANGES:
                raise MistakeFound(_("only a ruleset that extends another can change it"), node)
            self.nodes.append(node)
        elif node.kind == "replace":
            self._replace(node.parts[0], source)
        elif node.kind == "drop":
            self._drop(node, source)
        elif node.kind in ("before", "after"):
            old, home, top = self._find(*node.parts)
            self._alter(top, node, source)
            index = home.index(old) + (node.kind == "after")
            home[index:index] = node.body
        elif node.kind == "add_to":
            old, _home, top = self._find(*node.parts)
            self._alter(top, node, source)
            self._alter(old, node, source)
            self._add_to(old, node.body, source)
        elif node.kind in ("game_has", "player_has"):
            if not (block := next((old for old in self.nodes if old.kind == node.kind), None)):
                self.nodes.append(block := Node(node.kind, node.parts, node.place, node.text))
            self._add_to(block, node.body, source)
        elif node.kind in _SETTINGS:
            self._set(node, source)
        else:
            self._alter(node if node.kind in _BLOCKS else None, node, source)
            self.nodes.append(node)

    def _set(self, node: Node, source: Source) -> None:
        """A setting is changed by stating it again."""
        key = (node.kind, node.name) if node.kind in ("pick", "option") else (node.kind,)
        self._claim(key, node, source)
        for index, old in enumerate(self.nodes):
            if old.kind == node.kind and (len(key) == 1 or old.name == node.name):
                if node.kind == "option":
                    node.parts = [new or kept for new, kept in zip(node.parts, old.parts, strict=True)]
                self.nodes[index] = node
                return
        if node.kind == "option" and node.parts[-1] is None:
            self._find(Word("option"), node.name)
        self.nodes.append(node)

    def _replace(self, new: Node, source: Source) -> None:
        if new.kind in _SETTINGS:
            self._set(new, source)
        elif new.kind in _BLOCKS:
            self._claim(_name(new), new, source)
            self.nodes[:] = [*(old for old in self.nodes if old.kind != new.kind), new]
        elif new.kind in (*_NAMED, "continued"):
            old, home, top = self._find(Word(new.kind), new.name)
            self._claim(_name(new), new, source)
            self._alter(top, new, source)
            home[home.index(old)] = new
        else:
            raise MistakeFound(_("only something with a name can be replaced"), new)

    def _drop(self, node: Node, source: Source) -> None:
        what, name = node.parts
        earlier = self._changed.get((what, name))
        if earlier and earlier[1].kind == "drop" and not any(_search(self.nodes, what, name)):
            return
        found = self._find(what, name)
        self._claim((what, name), node, source)
        parts = list(_search(self.nodes, "continued", name)) if what == "rule" else []
        for old, home, top in (found, *parts):
            self._alter(top, node, source)
            home.remove(old)

    def _add_to(self, old: Node, lines: list[Node], source: Source) -> None:
        """A row or field with a name that is already there takes its place."""
        if old not in self._keyed:
            homes = [old.body, *(line.parts for line in old.body if line.kind == "rows")]
            self._keyed[old] = {_key(old, n): (home, i) for home in homes for i, n in enumerate(home)}
        keyed = self._keyed[old]
        for new in (new for line in lines for new in (line.parts if line.kind == "rows" else [line])):
            if (key := _key(old, new)) is not None:
                self._claim((*_name(old), key), new, source)
            if key is not None and key in keyed:
                home, index = keyed[key]
                home[index] = new
            elif new.kind == "row":
                old.body.append(Node("rows", [new], new.place, new.text))
                keyed[key] = old.body[-1].parts, 0
            else:
                keyed[key] = old.body, len(old.body)
                old.body.append(new)

    def _claim(self, key: tuple[str, ...], node: Node, source: Source) -> None:
        """Two variants may change one thing only if one extends the other, or they agree."""
        earlier, other = self._changed.get(key, (None, node))
        if earlier and earlier not in source.bases and other.written() != node.written():
            raise _conflict(key, (earlier, other), (source, node))
        for change in self._altered.get(key, {}).items():
            if change[0] not in (source, *source.bases):
                raise _conflict(key, change, (source, node))
        self._changed[key] = source, node

    def _alter(self, whole: Node | None, node: Node, source: Source) -> None:
        """Changing a part of something conflicts with replacing it all, whichever variant comes first."""
        if whole is not None:
            change = self._changed.get(key := _name(whole))
            if change and change[0] not in (source, *source.bases):
                raise _conflict(key, change, (source, node))
            self._altered.setdefault(key, {})[source] = node

    def _find(self, what: Word, name: Word) -> _Found:
        if what not in (*_NAMED, "continued"):
            raise MistakeFound(
                _("'{word}' isn't something that a ruleset names").format(word=what) + suggest(what, _NAMED),
                what,
            )
        found = list(_search(self.nodes, what, name))
        if len(found) > 1 and what == "continued":
            raise MistakeFound(
                _("this rule is continued in several places; replace the move or phase that holds the part"),
                name,
            )
        if found:
            return found[0]
        if (change := self._changed.get((what, name))) and change[1].kind == "drop":
            message = _("'{name}' has been dropped at {place}").format(name=name, place=change[1].place)
            raise MistakeFound(message, name, change[1].place)
        if name in self.broken:
            raise Reported
        message = _("there is no {what} called '{name}' to change").format(what=what, name=name)
        raise MistakeFound(
            message + hint(name, (other.node.name for other in _search(self.nodes, what))), name
        )


def _conflict(key: tuple[str, ...], earlier: _Change, later: _Change) -> MistakeFound:
    message = _("{one} and {other} conflict: both change {what}. The other change is at {place}")
    what = " ".join(("ruling", *key[1:]) if key[0] == "pick" else key)
    names = {"one": earlier[0].path.stem, "other": later[0].path.stem}
    return MistakeFound(
        message.format(what=what, place=earlier[1].place, **names), later[1], earlier[1].place
    )


def _search(
    nodes: list[Node], what: str, name: str | None = None, top: Node | None = None
) -> Iterator[_Found]:
    for node in nodes:
        if node.kind == what and (name is None or node.parts[0] == name):
            yield _Found(node, nodes, top)
        elif what in _RULES and node.body and node.kind not in _RULES:
            yield from _search(node.body, what, name, top or node)


def _name(node: Node) -> tuple[str, ...]:
    """Such as ("move", "place") or ("after every round",)."""
    return (node.kind, node.name) if node.kind in (*_NAMED, "continued") else (" ".join(node.text.split()),)


def _key(block: Node, line: Node) -> str | None:
    if line.kind == "row":
        count = len(block.parts[1].parts) if block.kind == "table" else 1
        return " ".join(entry.text for entry in line.parts[0].parts[:count])
    return line.name if line.kind in ("field", "reading") else None
