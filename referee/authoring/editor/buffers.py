"""The texts that are open in an editor, the rulesets that they compile to, and what to underline."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from referee import limits
from referee.authoring.lint import static_findings
from referee.authoring.playtest import Level
from referee.engine.machine import Machine, Namespace
from referee.errors import Mistake, Place, RulesetError, Unreadable, mistakes_in
from referee.files import decode, read_bytes
from referee.i18n import _
from referee.language.compiler import make_program, try_compile
from referee.language.loader import BufferLoader, FileLoader, ruleset_of
from referee.language.model import lines as ln
from referee.language.model.nodes import Node, Word
from referee.language.model.tree import Tree, with_amending_rules
from referee.language.syntax.sources import ParseCache, Source
from referee.logs.notation.read import cached_reader
from referee.logs.setting import upgrade_advice

_BUILDS_KEPT = 20
_OF_PLAY = (ln.MoveLine, ln.RulePart, ln.SayLine, ln.QuestionLine, ln.GivenLine, ln.DrawLine, ln.ForLine)


@dataclass(eq=False)
class Buffer:
    """One version of an open document. `needs` has the ruleset files that it has been checked with."""

    uri: str
    path: Path
    text: str
    version: int
    is_ruleset: bool
    needs: set[Path] = field(default_factory=set)

    @cached_property
    def lines(self) -> list[str]:
        return re.split("\r\n?|\n", self.text)

    @property
    def ruleset(self) -> Path:
        """The file to compile for this text, which for a telling file is the ruleset beside it."""
        return Path(ruleset_of(str(self.path)))

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


def normalise(line: str) -> str:
    """Normalises a line as the ruleset parser does, so that its columns match the parser's."""
    return unicodedata.normalize("NFC", line.removeprefix("\ufeff"))


class _LazyTraceMachine(Machine):
    """A machine that emits its traced program only when that is needed, which few checks do."""

    @cached_property
    def traced(self) -> Namespace:
        self.ruleset.traced = make_program(self.ruleset, self.ruleset.tree, traced=True)
        return super().traced


class Build:
    """One compilation of a ruleset, with or without mistakes."""

    def __init__(self, paths: Sequence[Path], loader: BufferLoader, parsed: ParseCache) -> None:
        self.merged, self.ruleset, self.tree = try_compile(paths, loader, parsed)
        # Translations aren't read while there are mistakes.
        self.inputs = self._contents(loader) | self.merged.inputs
        flagged = [Path(mistake.place.file) for mistake in self.merged.mistakes if mistake.place]
        self.files = {path.resolve() for path in (*paths, *self.inputs, *flagged)}

    def _contents(self, loader: BufferLoader) -> dict[Path, bytes]:
        return loader.contents(source.path for source in self.merged.sources)

    @cached_property
    def machine(self) -> Machine:
        """The ruleset, ready to run. Raises RulesetError if it has mistakes."""
        return self._load(self._checked_tree())

    def machine_for_lint(self) -> Machine:
        """A machine that lacks a bundled base's unchanged rules of play, since emitting them takes long.

        Of all that `lint` does without playing, only the examples of the file's own questions run those.
        """
        tree = self._checked_tree()
        trusted = self.ruleset.own_lines.bundled.difference(self.merged.sources[-1].files)

        def is_needless(node: Node) -> bool:
            return isinstance(node, _OF_PLAY) and all(
                line.place.file in trusted for line in with_amending_rules(node)
            )

        if "machine" in vars(self) or not all(map(is_needless, tree.declarations(ln.QuestionLine))):
            return self.machine
        routines = {name: routine for name, routine in tree.routines.items() if not is_needless(routine.node)}
        return self._load(replace(tree, routines=routines))

    def _checked_tree(self) -> Tree:
        if self.merged.mistakes or not self.tree:
            raise RulesetError(self.merged.mistakes)
        self.ruleset.tree = self.tree
        return self.tree

    def _load(self, tree: Tree) -> Machine:
        self.ruleset.fast = make_program(self.ruleset, tree)
        return _LazyTraceMachine(self.ruleset)

    def is_current(self, loader: BufferLoader) -> bool:
        """Whether the build's files are unchanged. Always false if it stopped at an unreadable file."""
        return bool(self.tree) and self._contents(loader) == self.inputs

    def discard(self) -> None:
        """Frees the build's tree. The notation caches would otherwise keep dozens of old trees alive."""
        cached_reader.cache_clear()
        vars(self.ruleset).pop("tree", None)


class Buffers(dict[str, Buffer]):
    """The open texts by their URIs, and a cache of the rulesets built from them."""

    def __init__(self) -> None:
        self._parsed: ParseCache = {}
        self._builds: dict[tuple[Path, ...], Build] = {}

    @property
    def loader(self) -> BufferLoader:
        return BufferLoader({str(one.path): one.text for one in self.values() if one.is_ruleset})

    def build(self, buffer: Buffer, paths: Sequence[Path]) -> Build:
        """Compiles these files, unless they are unchanged, and notes that the buffer needs them."""
        key, loader = tuple(dict.fromkeys(paths)), self.loader
        if not ((build := self._builds.pop(key, None)) and build.is_current(loader)):
            if build:
                build.discard()
            build = Build(key, loader, self._parsed)
        self._builds = dict([*self._builds.items(), (key, build)][-_BUILDS_KEPT:])
        buffer.needs |= build.files
        return build

    def find(self, file: str) -> Buffer:
        """The open text of a file, or else what is on disk."""
        path = Path(file).resolve()
        if found := next((one for one in self.values() if one.path.resolve() == path), None):
            return found
        text = ""
        with suppress(Unreadable):
            text = decode(read_bytes(path, limits.RULESET_BYTES), file)
        return Buffer(path.as_uri(), path, text, 0, True)


# ---- Underlines


class Underline(NamedTuple):
    """A message at a place, or at its whole line if that has no width. `related` has further places."""

    message: str
    place: Place
    level: Level = Level.ERROR
    related: tuple[tuple[Place, str], ...] = ()
    rule: str | None = None


def ruleset_underlines(build: Build, file: str) -> Iterator[Underline]:
    """An open ruleset's mistakes, or else all that `lint` can find without playing."""
    try:
        found = [(finding.level, finding.mistake) for finding in static_findings(build.machine_for_lint())]
    except Unreadable as error:
        found = [(Level.ERROR, mistake) for mistake in (*mistakes_in(error), *_advice_if_saved(build, file))]
    for level, mistake in found:
        fallback = _extends_place(mistake.place, build, file)
        yield underline_mistake(file, mistake, fallback)._replace(level=level)


def _advice_if_saved(build: Build, file: str) -> list[Mistake]:
    """Any advice to upgrade a ruleset. It takes more compiling, so one that is being typed gets none."""
    path, on_disk = Path(file), FileLoader()
    with suppress(Unreadable):
        if decode(on_disk.read(path), file) == decode(build.inputs.get(path, b""), file):
            return list(upgrade_advice([path], on_disk))
    return []


def underline_mistake(file: str, mistake: Mistake, fallback: Place) -> Underline:
    """Underlines a mistake in `file`. If it is elsewhere, uses its `other` place here, or `fallback`."""
    message, place, other = mistake
    second = ((other, _("the other place")),) if other else ()
    if place is None or place.file == file:
        return Underline(message, place or fallback, related=second)
    cited = f"{Path(place.file).name}:{place.line}: {message}"
    if other and other.file == file:
        return Underline(cited, other, related=((place, message),))
    return Underline(cited, fallback, related=((place, message), *second))


def base_named(name: Word, build: Build) -> Source | None:
    """The ruleset that a word after `extends` stands for, if that could be read."""
    try:
        path = build.merged.loader.locate(name, Path(name.place.file).parent).resolve()
    except Unreadable:
        return None
    return next((source for source in build.merged.sources if source.path.resolve() == path), None)


def _extends_place(place: Place | None, build: Build, file: str) -> Place:
    """The place of the name after `extends` whose base contains `place`, or else of the file's header."""
    header = next(iter(build.merged.written.get(file, ())), None)
    if not (place and isinstance(header, ln.GameLine) and header.extends):
        return header.place if header else Place(file, 1)
    for name in header.extends:
        base = base_named(name, build)
        if not base or any(place.file in source.files for source in (base, *base.bases)):
            return name.place
    return header.place
