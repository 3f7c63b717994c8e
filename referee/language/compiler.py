"""The compiler from start to end: parse and merge, check, emit. All mistakes are given together."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path

from referee.errors import Mistake, RulesetError, Unreadable, mistakes_in
from referee.language.checker.check import check
from referee.language.checker.declare import check_notes
from referee.language.codegen.emit import emit
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset
from referee.language.model.tree import Tree, notes
from referee.language.syntax.mistakes import MistakeFound, PastLimit
from referee.language.syntax.sources import ParseCache, Source
from referee.language.syntax.variants import MergedRuleset
from referee.language.translations import add_translations


@dataclass
class Compilation:
    """The result of compiling. With `mistakes`, the ruleset can't be played and the tree is incomplete.

    There is no `tree` where a file can't be read, or a limit is passed. `inputs` has each file's bytes.
    """

    merged: MergedRuleset
    ruleset: Ruleset = field(default_factory=Ruleset)
    tree: Tree | None = None
    inputs: dict[Path, bytes] = field(default_factory=dict)

    @property
    def mistakes(self) -> list[Mistake]:
        return self.merged.mistakes


def compile_ruleset(paths: Sequence[Path], loader: FileLoader) -> tuple[Ruleset, dict[Path, bytes]]:
    """Compiles the files into one ruleset, and gives it with the bytes of every file that was read."""
    result = try_compile(paths, loader)
    if result.mistakes or not result.tree:
        raise RulesetError(result.mistakes)
    add_traced(result.ruleset, result.tree)
    result.ruleset.packed_tree = pickle.dumps(result.tree)
    return result.ruleset, result.inputs


def add_traced(ruleset: Ruleset, tree: Tree) -> None:
    """Emits the traced program, which `try_compile` leaves out since an editor seldom needs it."""
    try:
        ruleset.traced = emit(ruleset, tree, traced=True)
    except MistakeFound as found:
        raise RulesetError([found.mistake]) from None


def try_compile(paths: Sequence[Path], loader: FileLoader, parsed: ParseCache | None = None) -> Compilation:
    """Compiles as far as the mistakes allow."""
    merged = MergedRuleset(loader, parsed)
    result, mistakes = Compilation(merged), merged.mistakes
    try:
        ruleset, tree = _check_and_emit(merged, [merged.include(path) for path in paths])
        result.ruleset, result.tree = ruleset, tree
        if not mistakes:
            result.inputs = merged.inputs | add_translations(ruleset, tree, loader)
    except PastLimit as past:
        mistakes.append(past.mistake)
    except Unreadable as error:
        mistakes.extend([] if mistakes else mistakes_in(error))
        return result
    order = {file: at for at, file in enumerate(file for source in merged.sources for file in source.files)}
    mistakes.sort(key=lambda m: (order.get(m.place.file, len(order)), *m.place[1:3]) if m.place else (inf,))
    return result


def _check_and_emit(merged: MergedRuleset, named: list[Source]) -> tuple[Ruleset, Tree]:
    """Checks and emits a ruleset. Its name, title and notes come from the `named` files that none extends."""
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
            ruleset.fast = emit(ruleset, tree, traced=False)
    return ruleset, tree
