"""Runs the passes. They leave the tree as it is, since explanations are read from it."""

from dataclasses import dataclass, field

from referee.language.model.nodes import Node
from referee.language.model.ruleset import Function, Ruleset
from referee.language.model.tree import Formula, Procedure, Tree
from referee.language.optimiser.counting import Count, way_to_count
from referee.language.optimiser.folding import constants
from referee.language.optimiser.inlining import inlined
from referee.language.optimiser.listing import MoveTests, listing
from referee.language.optimiser.neighbours import Around, around
from referee.language.optimiser.reuse import Reuse, reuse, steady_maps
from referee.language.optimiser.sharing import shared
from referee.language.optimiser.uses import Uses, nodes_of


@dataclass
class Shortcuts:
    """What the emitter may do in place of what is written. With none, it emits the plain rules.

    `reuse` is by routine, and `listings` by move.
    """

    constants: set[Node] = field(default_factory=set)
    counts: dict[Node, Count] = field(default_factory=dict)
    around: dict[Node, Around] = field(default_factory=dict)
    steady_maps: set[str] = field(default_factory=set)
    shared: set[Node] = field(default_factory=set)
    reuse: dict[Function, Reuse] = field(default_factory=dict)
    inlined: dict[Node, Formula] = field(default_factory=dict)
    listings: dict[str, MoveTests] = field(default_factory=dict)


def find_shortcuts(tree: Tree, ruleset: Ruleset) -> Shortcuts:
    found, uses = Shortcuts(steady_maps=steady_maps(tree), shared=shared(tree, ruleset)), Uses(tree, ruleset)
    for routine in tree.routines.values():
        if not routine.aside:
            nodes = list(nodes_of(routine))
            found.constants.update(constants(routine, nodes, uses))
            found.counts |= {node: way for node, _loops in nodes if (way := way_to_count(node, ruleset))}
            found.around.update(filter(None, (around(node, uses) for node, _loops in nodes)))
            found.reuse[routine.name] = reuse(nodes, uses)
            found.inlined |= inlined(nodes, uses, found.inlined)
    for kind in ruleset.moves.values():
        check = tree.routines.get(kind.check or "")
        if isinstance(check, Procedure) and check.move:
            # While a move is listed, its values are the items of loops.
            gaps = tuple(check.move.slots)
            nodes = [*((gap, ()) for gap in gaps), *nodes_of(check, gaps)]
            found.listings[kind.name] = listing(check, kind, uses)._replace(reuse=reuse(nodes, uses))
            found.inlined |= inlined(nodes, uses, found.inlined)
    return found
