"""Finds what the `when`s of a phase's steps ask of the whole table, which is the same for every player."""

from referee.language.model import expressions as ex
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.tree import Tree
from referee.language.optimiser.uses import nodes_of


def shared(tree: Tree, ruleset: Ruleset) -> set[Node]:
    guards = {step.guard for phase in ruleset.phases for step in phase.steps if step.guard}
    return {
        node
        for guard in guards
        for node, _loops in nodes_of(tree.routines[guard])
        if isinstance(node, ex.Name) and node.binding.meaning is Meaning.DEFINE
        if not (tree.defines[node.name].constant or tree.defines[node.name].of_player)
        if node.name not in ruleset.decks and not (node.type.item or node.type.name in ruleset.pieces)
    }
