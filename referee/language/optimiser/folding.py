"""Finds what is the same in every game, to be worked out once as the rules load."""

from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Node
from referee.language.model.tree import Routine
from referee.language.optimiser.uses import Loops, Use, Uses

# Each takes no longer than fetching its value would. A table's row also depends on whether none would do.
_QUICK = (ex.Number, ex.Quoted, ex.No, ex.Name, ex.Negative, ex.Lookup, ex.IsStandIn)


def constants(routine: Routine, nodes: list[tuple[Node, Loops]], uses: Uses) -> list[ex.Expression]:
    """The largest expressions that rest on no state and no local."""
    if isinstance(routine.node, ln.DefineLine) and routine.node.constant:
        return []
    found, covered = [], set[Node]()
    for node, _loops in nodes:
        if isinstance(node, ex.In) and isinstance(node.source, ex.Range):
            # It is tested by its two ends, and is never made.
            covered.add(node.source)
        if isinstance(node, ex.Expression) and node not in covered and _is_constant(node, uses):
            found.append(node)
            covered.update(node.walk())
    return found


def _is_constant(node: ex.Expression, uses: Uses) -> bool:
    if isinstance(node, _QUICK) or node.type.is_map or (isinstance(node, ex.ListOf) and not node.items):
        return False
    return uses.of(node) == Use()
