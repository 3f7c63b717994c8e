"""The compiler from start to end: parse and merge, check, emit. All mistakes are given together."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from referee.errors import Mistake, Place, RulesetError, Unreadable, mistakes_in
from referee.language.checker.check import check
from referee.language.checker.declare import check_notes
from referee.language.codegen.emit import emit
from referee.language.translations import add_translations
from referee.language.model.ruleset import Ruleset
from referee.language.model.tree import Tree, notes
from referee.language.optimiser.shortcuts import find_shortcuts
from referee.language.syntax.loader import Loader
from referee.language.syntax.mistakes import MistakeFound, Mistakes, PastLimit
from referee.language.syntax.variants import Merged, Source


@dataclass
class Compiled:
    """How far compiling got. With `mistakes`, the ruleset can't be played and the tree is partly checked.

    There is no `tree` where a file can't be read, or a limit is passed.
    """

    merged: Merged
    ruleset: Ruleset = field(default_factory=Ruleset)
    tree: Tree | None = None
    inputs: dict[Path, bytes] = field(default_factory=dict)

    @property
    def mistakes(self) -> list[Mistake]:
        return self.merged.mistakes


def compile_ruleset(
    paths: Sequence[Path], loader: Loader, retired: bool = False
) -> tuple[Ruleset, dict[Path, bytes]]:
    """The game that the files make together, and the bytes of every file that went into it."""
    made = attempt(paths, loader, retired)
    if made.mistakes or not made.tree:
        raise RulesetError(made.mistakes)
    add_traced(made.ruleset, made.tree)
    made.ruleset.packed_tree = pickle.dumps(made.tree)
    return made.ruleset, made.inputs


def add_traced(ruleset: Ruleset, tree: Tree) -> None:
    """An attempt leaves this program out, since an editor seldom needs it."""
    try:
        ruleset.traced = emit(ruleset, tree, find_shortcuts(tree, ruleset), traced=True)
    except MistakeFound as found:
        raise RulesetError([found.mistake]) from None


def attempt(
    paths: Sequence[Path],
    loader: Loader,
    retired: bool = False,
    merge: Callable[[Loader, Mistakes, bool], Merged] = Merged,
) -> Compiled:
    """The layers of retired names are stacked if `retired`, or if a variant needs them."""

    def layered(needed_at: Place) -> Compiled:
        return _compile(paths, merge(loader, Mistakes(), True), needed_at)

    if retired:
        return layered(Place(str(paths[0]), 1))
    today = _compile(paths, merge(loader, Mistakes(), False))
    if not today.mistakes:
        older = layered(line.place) if (line := today.merged.leaning()) else today
    elif any(source.layer for source in today.merged.sources):
        own = [m.place for m in today.mistakes if m.place and not loader.is_bundled(Path(m.place.file))]
        older = layered(own[0] if own else Place(str(paths[-1]), 1))
    else:
        return today
    # If the files load on neither, the fewer mistakes are theirs.
    return min(today, older, key=lambda one: len(one.mistakes)) if older.mistakes else older


def _compile(paths: Sequence[Path], merged: Merged, retired: Place | None = None) -> Compiled:
    made, mistakes, loader = Compiled(merged), merged.mistakes, merged.loader
    try:
        made.ruleset, made.tree = ruleset, tree = _build(merged, [merged.include(path) for path in paths])
        if not mistakes:
            ruleset.layers, ruleset.retired = [str(s.layer) for s in merged.sources if s.layer], retired
            made.inputs = {source.path: source.data for source in merged.sources}
            made.inputs |= {Path(layer): loader.read(Path(layer)) for layer in ruleset.layers}
            made.inputs |= add_translations(ruleset, tree, loader)
    except PastLimit as past:
        mistakes.append(past.mistake)
    except Unreadable as error:
        mistakes.extend([] if mistakes else mistakes_in(error))
        return made
    order = {str(source.path): index for index, source in enumerate(merged.sources)}
    mistakes.sort(key=lambda m: (order.get(m.place.file, len(order)), *m.place[1:3]) if m.place else (inf,))
    return made


def _build(merged: Merged, named: list[Source]) -> tuple[Ruleset, Tree]:
    ruleset, tree = check(merged)
    tops = [source for source in named if not any(source in other.bases for other in named)]
    ruleset.name = "+".join(source.path.stem for source in tops)
    ruleset.title = " + ".join(source.header.title for source in tops)
    ruleset.files = [str(source.path) for source in merged.sources]
    with merged.mistakes:
        for source in tops:
            check_notes(source.header)
            ruleset.notes += notes(source.header)
        if not merged.mistakes:
            ruleset.fast = emit(ruleset, tree, find_shortcuts(tree, ruleset), traced=False)
    return ruleset, tree
