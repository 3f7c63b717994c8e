"""Finds the defines to write out in place of a call: small ones in a loop, and tiny ones anywhere."""

from referee.language.model import expressions as ex
from referee.language.model.nodes import Node
from referee.language.model.tree import Formula
from referee.language.optimiser.uses import Loops, Uses

# In nodes, with those of the defines that it has written out in its turn.
_SMALL, _TINY = 80, 12


def inlined(nodes: list[tuple[Node, Loops]], uses: Uses, done: dict[Node, Formula]) -> dict[Node, Formula]:
    """`done` has those found in earlier routines, which include every define that these nodes use."""
    found, ends = dict[Node, Formula](), set[Node]()
    for node, loops in nodes:
        if isinstance(node, ex.In) and isinstance(node.source, ex.Range):
            # The top of a range isn't worked out for a number below the bottom.
            ends.update(node.source.walk())
        if not (isinstance(node, ex.Name | ex.Call) and (formula := uses.formula(node))):
            continue
        # A mistake in another file's define is blamed on the line that called it, so that call must stay.
        can_move = formula.node.place.file == node.place.file and uses.of(node).silent
        if can_move and node not in ends and _size(formula, done) <= (_SMALL if loops else _TINY):
            found[node] = formula
    return found


def _size(formula: Formula, done: dict[Node, Formula]) -> int:
    return sum(_size(done[node], done) if node in done else 1 for node in formula.value.walk())
