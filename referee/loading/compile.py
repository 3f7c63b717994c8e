"""The compiler from start to end: parse and merge, check, emit. All mistakes are raised together."""

import pickle
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from pathlib import Path

from referee.checker.check import check
from referee.checker.declare import check_notes
from referee.codegen.emit import emit
from referee.errors import Mistake, Place, RulesetError, Unreadable
from referee.loading.translations import add_translations
from referee.model.ruleset import Ruleset
from referee.model.tree import Tree, notes
from referee.syntax.loader import Loader
from referee.syntax.mistakes import Mistakes, PastLimit
from referee.syntax.variants import Merged, Source

Compiled = tuple[Ruleset, dict[Path, bytes]]


def compile_ruleset(paths: Sequence[Path], loader: Loader, retired: bool = False) -> Compiled:
    """The game that the files make together, and the bytes of every file that went into it.

    The layers of retired names are stacked if `retired`, or if a variant needs them.
    """
    if retired:
        return _compile(paths, Merged(loader, Mistakes(), retired=True), Place(str(paths[0]), 1))
    today = Merged(loader, Mistakes())
    try:
        compiled = _compile(paths, today)
    except RulesetError as error:
        if not any(source.layer for source in today.sources):
            raise
        return _retired(paths, loader, error)
    if line := today.leaning():
        with suppress(RulesetError):
            return _compile(paths, Merged(loader, Mistakes(), retired=True), line.place)
    return compiled


def _retired(paths: Sequence[Path], loader: Loader, error: RulesetError) -> Compiled:
    """For files that don't load on today's rules. If they load on neither, the fewer mistakes are theirs."""
    own = [one.place for one in error.faults if one.place and not loader.is_bundled(Path(one.place.file))]
    try:
        return _compile(
            paths, Merged(loader, Mistakes(), retired=True), own[0] if own else Place(str(paths[-1]), 1)
        )
    except RulesetError as other:
        raise min(error, other, key=lambda one: len(one.faults)) from None


def _compile(paths: Sequence[Path], merged: Merged, retired: Place | None = None) -> Compiled:
    mistakes, loader = merged.mistakes, merged.loader
    try:
        ruleset, tree = _build(merged, [merged.include(path) for path in paths])
    except PastLimit as past:
        mistakes.append(past.mistake)
    except Unreadable as error:
        raise RulesetError(mistakes or [Mistake(error.message, error.place)]) from None
    if mistakes:
        order = {str(source.path): index for index, source in enumerate(merged.sources)}
        mistakes.sort(
            key=lambda m: (order.get(m.place.file, len(order)), *m.place[1:3]) if m.place else (inf,)
        )
        raise RulesetError(mistakes)
    ruleset.packed_tree = pickle.dumps(tree)
    inputs = {source.path: source.data for source in merged.sources}
    ruleset.layers, ruleset.retired = [str(s.layer) for s in merged.sources if s.layer], retired
    inputs |= {Path(layer): loader.read(Path(layer)) for layer in ruleset.layers}
    return ruleset, inputs | add_translations(ruleset, tree, loader)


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
            ruleset.traced = emit(ruleset, tree, traced=True)
            ruleset.fast = emit(ruleset, tree, traced=False)
    return ruleset, tree
