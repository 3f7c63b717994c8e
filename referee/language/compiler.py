"""The compiler from start to end: parse and merge, check, analyse, emit. All mistakes are given together."""

import pickle
from collections.abc import Sequence
from math import inf
from pathlib import Path
from typing import NamedTuple

from referee.errors import RulesetError, Unreadable, mistakes_in
from referee.language.checker.analysis import analyse, note_uses
from referee.language.checker.check import check
from referee.language.checker.declare import check_notes
from referee.language.codegen.emit import emit
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Program, Ruleset
from referee.language.model.tree import Tree, notes
from referee.language.syntax.mistakes import MistakeFound, PastLimit
from referee.language.syntax.sources import ParseCache, Source
from referee.language.syntax.variants import MergedRuleset
from referee.language.translations import add_translations


class Compilation(NamedTuple):
    """A checked ruleset, with no program yet. If `merged` has mistakes, the ruleset and tree are partial.

    There is no `tree` where a file can't be read, or a limit is passed.
    """

    merged: MergedRuleset
    ruleset: Ruleset
    tree: Tree | None


def compile_ruleset(paths: Sequence[Path], loader: FileLoader) -> tuple[Ruleset, dict[Path, bytes]]:
    """Compiles the files into one ruleset, and gives it with the bytes of every file that was read."""
    merged, ruleset, tree = try_compile(paths, loader)
    if merged.mistakes or not tree:
        raise RulesetError(merged.mistakes)
    ruleset.fast, ruleset.traced = (make_program(ruleset, tree, traced) for traced in (False, True))
    note_uses(tree, ruleset)
    ruleset.packed_tree = pickle.dumps(tree)
    return ruleset, merged.inputs


def make_program(ruleset: Ruleset, tree: Tree, traced: bool = False) -> Program:
    """Emits a checked tree's routines. Raises RulesetError for a line that Python can't nest so deeply."""
    try:
        return emit(ruleset, tree, traced)
    except MistakeFound as found:
        raise RulesetError([found.mistake]) from None


def try_compile(
    paths: Sequence[Path], loader: FileLoader, parsed: ParseCache | None = None, suggests: bool = True
) -> Compilation:
    """Compiles as far as the mistakes allow, and emits nothing. Only if it `suggests` do they get hints."""
    merged, ruleset, tree = MergedRuleset(loader, parsed), Ruleset(), None
    mistakes = merged.mistakes
    if not suggests:
        mistakes.effort = 0
    try:
        named = [merged.include(path) for path in paths]
        checker = check(merged)
        ruleset, tree = checker.ruleset, checker.tree
        ruleset.files = [str(source.path) for source in merged.sources]
        with mistakes:
            _give_name(ruleset, named)
            if not mistakes:
                add_translations(ruleset, tree, merged)
                analyse(checker, merged)
    except PastLimit as past:
        mistakes.append(past.mistake)
    except Unreadable as error:
        mistakes.extend([] if mistakes else mistakes_in(error))
        return Compilation(merged, ruleset, tree)
    order = {file: at for at, file in enumerate(file for source in merged.sources for file in source.files)}
    mistakes.sort(key=lambda m: (order.get(m.place.file, len(order)), *m.place[1:3]) if m.place else (inf,))
    return Compilation(merged, ruleset, tree)


def _give_name(ruleset: Ruleset, named: list[Source]) -> None:
    """Gives a ruleset the name, title and notes of those `named` files that none of the others extends."""
    tops = [source for source in named if not any(source in other.bases for other in named)]
    ruleset.name = "+".join(source.path.stem for source in tops)
    ruleset.title = " + ".join(source.header.title for source in tops)
    for source in tops:
        check_notes(source.header)
        ruleset.notes += notes(source.header)
