"""Reading a ruleset with all that it extends, and applying each variant's changes by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from referee import limits
from referee.errors import Place, Unreadable, suggest
from referee.files import read_bytes
from referee.i18n import _
from referee.language.nodes import Faults, Mistake, Node, Word, items
from referee.language.parse import parse
from referee.language.sources import locate
from referee.yamlfile import decode

_NAMED = ("rule", "define", "action", "move", "phase", "kind", "table", "piece", "option", "ruling")
_CHANGES = ("replace", "drop", "add_to", "before", "after")
_FORMAT = re.compile(r"^format +(\d{1,9})\b", re.M)


@dataclass(eq=False)
class Source:
    """One file. `bases` is all that it extends, directly or not."""

    path: Path
    data: bytes
    header: Node
    bases: set["Source"] = field(default_factory=set)


class Merged:
    """The declarations of a game with its variants applied, in order."""

    def __init__(self, faults: Faults) -> None:
        self.faults = faults
        self.nodes: list[Node] = []
        self.sources: list[Source] = []
        # A line that can't be parsed may have declared these, so their use is no further mistake.
        self.broken: set[str] = set()
        self._changed: dict[tuple[str, ...], tuple[Source, Node]] = {}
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
        header, *nodes = self._parse(decode(data, str(path)), str(path))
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
            with self.faults:
                self._apply(node, source)
        return source

    def _parse(self, text: str, file: str) -> list[Node]:
        if (version := _FORMAT.search(text)) and int(version[1]) != limits.FORMAT:
            message = _(
                "this ruleset is in format {found}, and this referee reads format {known}; a later format needs a newer referee"
            )
            place = Place(file, text.count("\n", 0, version.start()) + 1, 0, len(version[0]), version[0])
            raise Unreadable(message.format(found=version[1], known=limits.FORMAT), place)
        nodes = [node for node in parse(text, file, self.faults) if node.kind != "format"]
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
                raise Mistake(_("only a ruleset that extends another can change it"), node)
            self.nodes.append(node)
        elif node.kind == "replace":
            self._replace(node.parts[0], source)
        elif node.kind == "drop":
            self._drop(node, source)
        elif node.kind in ("before", "after"):
            home, old = self._find(*node.parts)
            index = home.index(old) + (node.kind == "after")
            home[index:index] = node.body
        elif node.kind == "add_to":
            self._add_to(self._find(*node.parts)[1], node.body, source)
        elif node.kind in ("game_has", "player_has"):
            if not (block := next((old for old in self.nodes if old.kind == node.kind), None)):
                self.nodes.append(node)
            else:
                self._add_to(block, node.body, source)
        elif node.kind in ("players", "grid", "pick", "option"):
            self._set(node, source)
        else:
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
        if new.kind in ("players", "grid", "pick", "option"):
            return self._set(new, source)
        if new.kind in ("picture", "scoring", "positions", "after_move", "after_round"):
            self._claim((new.kind,), new, source)
            self.nodes[:] = [*(old for old in self.nodes if old.kind != new.kind), new]
            return None
        if new.kind not in (*_NAMED, "continued"):
            raise Mistake(_("only something with a name can be replaced"), new)
        self._claim((new.kind, new.name), new, source)
        home, old = self._find(Word(new.kind), new.name)
        home[home.index(old)] = new
        return None

    def _drop(self, node: Node, source: Source) -> None:
        what, name = node.parts
        self._claim((what, name), node, source)
        home, old = self._find(what, name)
        home.remove(old)
        if what == "rule":
            for home, part in list(_walk(self.nodes)):
                if part.kind == "continued" and part.name == name:
                    home.remove(part)

    def _add_to(self, old: Node, lines: list[Node], source: Source) -> None:
        """A row or field with a name that is already there takes its place."""
        for line in lines:
            for new in line.parts if line.kind == "rows" else [line]:
                if (key := _key(old, new)) is not None:
                    self._claim((old.kind, *old.parts[:1], key), new, source)
                homes = [part.parts if part.kind == "rows" else old.body for part in old.body]
                found = [
                    (h, i) for h in homes for i, other in enumerate(h) if key and _key(old, other) == key
                ]
                if found:
                    found[0][0][found[0][1]] = new
                else:
                    old.body.append(Node("rows", [new], new.place, new.text) if new.kind == "row" else new)

    def _claim(self, key: tuple[str, ...], node: Node, source: Source) -> None:
        """Two variants may change one thing only if one extends the other, or they agree."""
        earlier, other = self._changed.get(key, (None, node))
        if earlier and earlier not in source.bases and other.written() != node.written():
            message = _("{one} and {other} conflict: both change {what}. The other change is at {place}")
            what = " ".join(key).replace("pick", "ruling")
            names = {"one": earlier.path.stem, "other": source.path.stem}
            raise Mistake(message.format(what=what, place=other.place, **names), node, other.place)
        self._changed[key] = source, node

    def _find(self, what: Word, name: Word) -> tuple[list[Node], Node]:
        if what not in (*_NAMED, "continued"):
            raise Mistake(
                _("'{word}' isn't something that a ruleset names").format(word=what) + suggest(what, _NAMED),
                what,
            )
        alike = [(home, node) for home, node in _walk(self.nodes) if node.kind == what]
        found = [(home, node) for home, node in alike if node.name == name]
        if len(found) > 1 and what == "continued":
            raise Mistake(
                _("this rule is continued in several places; replace the move or phase that holds the part"),
                name,
            )
        if found:
            return found[0]
        if change := self._changed.get((what, name)):
            if change[1].kind == "drop":
                message = _("'{name}' has been dropped at {place}").format(name=name, place=change[1].place)
                raise Mistake(message, name, change[1].place)
        message = _("there is no {what} called '{name}' to change").format(what=what, name=name)
        raise Mistake(message + suggest(name, (node.name for _home, node in alike)), name)


def _walk(nodes: list[Node]) -> Iterator[tuple[list[Node], Node]]:
    for node in nodes:
        yield nodes, node
        yield from _walk(node.body)


def _key(block: Node, line: Node) -> str | None:
    if line.kind == "row":
        count = len(block.parts[1].parts) if block.kind == "table" else 1
        return " ".join(entry.text for entry in line.parts[0].parts[:count])
    return line.name if line.kind in ("field", "reading") else None
