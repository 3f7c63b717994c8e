"""Finds the loops that look in each direction from a cell, and so can walk a table of its neighbours."""

from typing import NamedTuple

from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.types import CELL, DIRECTION, NONE
from referee.language.optimiser.uses import Uses, local_of


class Around(NamedTuple):
    """The loop's `steps` are each `cell + way` in its condition."""

    cell: ex.Expression
    steps: list[ex.Plus]


def around(node: Node, uses: Uses) -> tuple[ex.Walk, Around] | None:
    """Only where the first test fails off the grid, so that those directions can be left out."""
    if isinstance(node, ex.Every) or not isinstance(node, ex.Search | ex.Each | ex.ForEach | ln.ForLine):
        return None
    walk, source = node.over, node.over.source
    if not (isinstance(source, ex.Name) and source.binding.meaning is Meaning.KIND and walk.condition):
        return None
    first = ex.conjuncts(walk.condition)[0]
    step = _needed(first)
    if source.name != DIRECTION.name or not (isinstance(step, ex.Plus) and uses.of(first).silent):
        return None
    cell = local_of(step.left)
    if step.type.name != CELL.name or cell is None or local_of(step.right) != walk.id:
        return None
    steps = [
        one
        for one in walk.condition.find(ex.Plus)
        if (local_of(one.left), local_of(one.right)) == (cell, walk.id)
    ]
    return walk, Around(step.left, steps)


def _needed(test: ex.Expression) -> ex.Expression | None:
    """What the test looks at first, if it fails where that is none."""
    match test:
        case ex.In(subject, False, source) if not isinstance(source, ex.Range):
            return subject
        case ex.Is(left, negated, right) if right.type == NONE if negated else not right.type.optional:
            if isinstance(left, ex.Lookup) and left.holder.type.is_map and not left.type.item:
                return left.keys[0] if isinstance(left.holder, ex.Name) else None
            return left
    return None
