"""What each word of an open ruleset stands for, where it is declared, and how it is coloured."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from referee import limits
from referee.authoring.editor.buffers import Buffer, Build, base_named, normalise
from referee.authoring.editor.scopes import NAME, IgnoredMistakes, Scopes
from referee.errors import Place
from referee.language.checker.declare import BUILT_IN_VALUES, PLAIN_TYPES
from referee.language.checker.names import BUILT_IN
from referee.language.loader import SUFFIX, bundled_rulesets
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.grid import EDGES
from referee.language.model.nodes import UNBOUND, Meaning, Node, Span, Word, word_at
from referee.language.model.terms import PLACEHOLDER, Topic
from referee.language.model.tree import Tree
from referee.language.model.types import ANY, PLAYER, RANKINGS, Type
from referee.language.syntax.parse import measure, normalise_line, parse
from referee.language.syntax.sources import Nesting, nesting
from referee.logs.notation.vocabulary import translate
from referee.resources import bundled
from referee.text import shorten

TOPICS = frozenset(map(str, Topic))
_TOKEN = re.compile(rf'(?P<string>"[^"]*"?)|(?P<name>{NAME})|(?P<number>[0-9]+)|(?P<operator>[-+*/<>=]+)')


class Symbol(NamedTuple):
    """What a name stands for. `category` is a lower-case Meaning or Topic, or a word such as "local"."""

    name: str
    category: str
    place: Place | None = None
    type: Type = ANY
    documentation: tuple[str, ...] = ()

    @property
    def brief(self) -> str:
        """One line, to stand beside a completion."""
        return str(self.type) if self.type != ANY else "".join(self.documentation[1:2] or self.documentation)

    @property
    def description(self) -> list[str]:
        """The lines of a hover."""
        return [*([f"{self.name}: {self.type}"] if self.type != ANY else []), *self.documentation]


@cache
def keywords() -> list[str]:
    """Every word of the grammar."""
    grammar = (bundled("grammar") / "rules.lark").read_text(encoding="utf-8")
    return sorted(set(re.findall(f'"({NAME})"', re.sub("//.*", "", grammar))))


def available_rulesets(path: Path, form: str) -> list[Symbol]:
    """The rulesets that a file can name: bundled ones, and those in its folder, formatted with `form`."""
    files = []
    with suppress(OSError):
        files = [form.format(file.name) for file in sorted(path.parent.glob(f"*{SUFFIX}")) if file != path]
    return [Symbol(name, "game") for name in (*bundled_rulesets(), *files)]


class Symbols:
    """The symbols of one open ruleset. Without a tree, its own `written` lines are all that is known."""

    def __init__(self, buffer: Buffer, build: Build) -> None:
        self.build, file = build, str(buffer.path)
        if build.tree and file in build.merged.written:
            tree, self.written = build.tree, build.merged.written[file]
        else:
            self.written = _parse_alone(buffer)
            tree = Tree([], [line for line, above in self.written.items() if not above])
            tree.number(node for line in self.written for node in line.walk())
        self.scopes = Scopes(tree, self.written)
        self.declared = self.scopes.declared
        # An amendment refers to a base's declaration, so the bases' lines come last and take priority.
        bases = [build.merged.written[str(s.path)] for s in build.merged.sources if str(s.path) != file]
        self._amendable = _by_topic(line for lines in (self.written, *bases) for line in lines)
        self._merged = _by_topic(tree.lines())

    @cached_property
    def words(self) -> dict[tuple[int, int], tuple[Word, Symbol]]:
        """Each name, by its line and column. Any other word of a line that parses is a keyword."""
        found = {}
        for line in self.written:
            for word, symbol in self._words_on(line):
                if symbol and (place := word.place).file == line.place.file:
                    found[place.line, place.column] = word, symbol
        return found

    def at(self, number: int, column: int) -> tuple[Place, Symbol] | None:
        """The name under a cursor, or right before it."""
        on_line = [(word.place, symbol) for (line, _), (word, symbol) in self.words.items() if line == number]
        found = [one for one in on_line if 0 <= column - one[0].column <= one[0].width]
        return max(found, key=lambda one: one[0].column, default=None)

    def values(self) -> list[Symbol]:
        """Every name that an expression can use on any line."""
        given = (*BUILT_IN_VALUES, *RANKINGS, *(EDGES if self.declared.ruleset.grid else ()))
        built_in = [Symbol(name, "built_in") for name in given]
        return [*map(self._value, self.declared.names), *built_in, *(Symbol(f, "function") for f in BUILT_IN)]

    def locals_at(self, line: ln.Line) -> dict[str, Symbol]:
        return {name: self.symbol_of(*one, "local") for name, one in self.scopes.locals_at(line).items()}

    def of_topic(self, topic: str) -> list[Symbol]:
        return [self.symbol_of(line, line) for line in self._merged.get(topic, {}).values()]

    def readings(self, ruling: str) -> list[Symbol]:
        line = self._merged.get(Topic.RULING, {}).get(ruling)
        return [self.symbol_of(one, one, "reading") for one in line.under(ln.ReadingLine)] if line else []

    def parts(self, owner: Type) -> list[Symbol]:
        """The names that can follow a dot after a value of this type."""
        if owner.name == PLAYER.name:
            own = self.declared.names_of(Meaning.PLAYER_STATE, Meaning.PLACE, Meaning.DEFINE)
            ranks = [Symbol(name, "built_in", type=type_) for name, (type_, each) in RANKINGS.items() if each]
            return [*map(self._value, own), *(rank for rank in ranks if rank.name not in self.declared.names)]
        # The grid's own columns are declared by no line.
        columns = kind.columns if (kind := self.declared.ruleset.kinds.get(owner.name)) else {}
        found = {name: Symbol(name, "column", type=type_) for name, type_ in columns.items()}
        for (whole, name), node in self.declared.parts.items():
            if whole == owner.name and isinstance(home := self.declared.names[whole].node, ln.Line):
                found[name] = self.symbol_of(node, home, "part")
        return list(found.values())

    def symbol_of(self, node: Node, line: ln.Line, category: str = "") -> Symbol:
        """The symbol that a node declares."""
        name = next(iter(node.words()), None) or word_at(node.text, node.span)
        category = category or line.topic or "local"
        return Symbol(name, category, name.place, self.scopes.type_of(node, line), self._documentation(node))

    def _documentation(self, node: Node | None) -> tuple[str, ...]:
        """A declaration as it is written, and then its sentence and notes in the reader's language."""
        if not isinstance(node, ln.Line):
            return ()
        lines = (node, *node.under(ln.NoteLine))
        sentences = [sentence for line in lines if (sentence := getattr(line, "sentence", None))]
        heading = node.span.written.removesuffix(f'"{sentences[0]}"') if sentences else node.text
        translated = (translate(self.build.ruleset, sentence) for sentence in sentences)
        return shorten(" ".join(heading.split()), 300), *translated

    def _value(self, name: str) -> Symbol:
        meaning, node, place, type_ = self.declared.names[name]
        if meaning is Meaning.DEFINE and isinstance(node, ln.Line):
            type_ = self.scopes.type_of(node, node)
        is_type = meaning in (Meaning.KIND, Meaning.PIECE)
        return Symbol(name, meaning.name.lower(), place, ANY if is_type else type_, self._documentation(node))

    def _words_on(self, line: ln.Line) -> Iterator[tuple[Word, Symbol | None]]:
        if isinstance(line, ln.BrokenLine):
            yield from self._words_on_broken(line)
        for node in self.scopes.nodes(line):
            for word in node.words():
                if isinstance(node, ln.GameLine) and word is not node.title:
                    header = base.header if (base := base_named(word, self.build)) else None
                    place = header.place if header else None
                    yield word, Symbol(word, "game", place, documentation=self._documentation(header))
                elif re.fullmatch(NAME, word.span.written):
                    yield word, self._meaning(word, node, line)

    def _words_on_broken(self, line: ln.BrokenLine) -> Iterator[tuple[Word, Symbol | None]]:
        """Resolves the words of an unparsable line by name alone. In strings, only words in braces count."""
        line_text = line.span.line_text
        for found in re.finditer(rf'["}}][^"{{]*"?|\.\s*{NAME}|({NAME})', line_text.text):
            if found[1] and (found.start() or found[1] not in keywords()):
                word = word_at(found[1], Span(line_text, *found.span()))
                yield word, self._after_topic(word) or self._look_up(word, line)

    def _meaning(self, word: Word, node: Node, line: ln.Line) -> Symbol | None:
        """What a word of a node stands for, or None for a keyword."""
        if isinstance(node, ex.Reference):
            return self._reference(node, line) if word is node.name else None
        if isinstance(node, ln.Choice):
            topic = Topic.ACTION if isinstance(line, ln.DoLine) else Topic.MOVE
            return self._declaration(topic, word, self._merged)
        # A node's attribute is named after the topic that it refers to, such as `PhaseIs.phase`.
        part = next((name for name, value in vars(node).items() if value is word), "")
        if part in TOPICS:
            return self._declaration(part, word, self._merged)
        if part == "reading":
            ruling = node.words()[0]
            return next((one for one in self.readings(ruling) if one.name == word), Symbol(word, "reading"))
        if isinstance(node, ln.Look) or part in ("what", "verb"):
            return None
        if isinstance(node, ex.Parameter | ex.Walk | ln.LetLine):
            return self.symbol_of(node, line, "local")
        if isinstance(node, ln.FieldLine | ln.ReadingLine) and not self._declares(node, word):
            return self.symbol_of(node, line, "part" if isinstance(node, ln.FieldLine) else "reading")
        is_named = part == "name" and (node is line or isinstance(node, ln.Within))
        if is_named and (found := self._after_topic(word)):
            return found
        is_type = isinstance(node, ex.WrittenType) or word in PLAIN_TYPES
        return self._look_up(word, line) or (Symbol(word, "kind") if is_type else None)

    def _declares(self, node: Node, name: str) -> bool:
        return name in self.declared.names and self.declared.names[name].node is node

    def _reference(self, node: ex.Reference, line: ln.Line) -> Symbol:
        type_, name = self.scopes.type_of(node, line), node.name
        meaning, declarer = node.binding
        if name in self.declared.names and self.declared.names[name].binding == node.binding:
            return self._value(name)
        if declarer is not None:
            found = self.symbol_of(self.scopes.tree.nodes[declarer], line, meaning.name.lower())
            return found._replace(name=name, type=found.type if type_ == ANY else type_)
        if isinstance(node, ex.Call):
            return Symbol(name, "function", type=type_)
        return Symbol(name, "built_in" if node.binding == UNBOUND else meaning.name.lower(), type=type_)

    def _after_topic(self, word: Word) -> Symbol | None:
        """The symbol for a name that follows a topic's keyword, as in `rule NAME` or `add to kind NAME`."""
        before = re.findall(NAME, word.span.line_text.text[: word.span.start])[-1:]
        topic = Topic.RULE if before == [Topic.CONTINUED] else "".join(before)
        return self._declaration(topic, word, self._amendable) if topic in TOPICS else None

    def _declaration(self, topic: str, name: str, among: dict[str, dict[str, ln.NamedLine]]) -> Symbol:
        line = among.get(topic, {}).get(name)
        return self.symbol_of(line, line) if line else Symbol(name, topic)

    def _look_up(self, name: str, line: ln.Line) -> Symbol | None:
        if local := self.scopes.locals_at(line).get(name):
            return self.symbol_of(*local, "local")
        return self._value(name) if name in self.declared.names else None


def _by_topic(lines: Iterator[ln.Line]) -> dict[str, dict[str, ln.NamedLine]]:
    found: dict[str, dict[str, ln.NamedLine]] = {}
    for line in lines:
        if isinstance(line, ln.NamedLine) and line.topic:
            found.setdefault(line.topic, {})[line.name] = line
    return found


def _parse_alone(buffer: Buffer) -> Nesting:
    """A buffer's own lines, for when it can't be merged with its bases."""
    if len(buffer.text) > limits.RULESET_BYTES:
        return {}
    text = "\n".join(buffer.lines).removeprefix("\ufeff")
    lines, words = measure(text)
    if lines > limits.RULESET_LINES or words > limits.RULESET_WORDS:
        return {}
    return dict(nesting(parse(text, str(buffer.path), IgnoredMistakes())))


# ---- Colours


def colours(buffer: Buffer, symbols: Symbols) -> Iterator[tuple[Place, str]]:
    """The parts of a ruleset to colour, each with its category. They are in order, and never overlap."""
    sound = [line for line in symbols.written if not isinstance(line, ln.BrokenLine)]
    parsed = {start.line for line in sound for start in line.span.line_text.starts}
    for number in range(1, len(buffer.lines) + 1) if len(buffer.text) <= limits.RULESET_BYTES else ():
        if len(source := normalise(buffer.line(number))) > limits.LINE_LENGTH:
            continue
        code = normalise_line(source)
        tokens = _tokens(symbols, number, number in parsed, _TOKEN.finditer(code))
        for start, stop, category in (*tokens, (len(code), len(source), "comment")):
            if start < stop:
                yield Place(str(buffer.path), number, start, stop - start, source), category


def _tokens(
    symbols: Symbols, number: int, parses: bool, matches: Iterator[re.Match[str]]
) -> Iterator[tuple[int, int, str]]:
    """The start, end and category of each token on the line of this number."""
    for found in matches:
        code, (at, end) = found.string, found.span()
        if found["string"]:
            for gap in PLACEHOLDER.finditer(code, at, end):
                # Braces in a rule's sentence are only text.
                if any((number, column) in symbols.words for column in range(*gap.span())):
                    yield at, gap.start(), "string"
                    yield from _tokens(symbols, number, parses, _TOKEN.finditer(code, *gap.span(1)))
                    at = gap.end()
            yield at, end, "string"
        elif not found["name"]:
            yield at, end, str(found.lastgroup)
        elif (number, at) in symbols.words:
            yield at, end, symbols.words[number, at][1].category
        elif parses or found[0] in keywords():
            yield at, end, "keyword"
