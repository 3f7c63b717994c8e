"""Works out the fuel cost of each part of the tree, in steps. Traced and untraced runs pay the same.

A line costs about a step. The cost of a short loop or define is added to its caller's, so it needs no
counting at run time. Work on a list of unknown length is charged at run time, by the list's length.
"""

from collections.abc import Iterable

from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import Function, Role, Standing
from referee.language.model.tree import (
    Adjusted,
    Formula,
    Maker,
    Procedure,
    Routine,
    Speech,
    Tree,
    routine_name,
)

_NODES_A_STEP = 16
_ITEMS_A_STEP = 4
# The largest cost that is folded into a caller's. Anything dearer is charged at run time.
_SMALL = 500
# Extra steps for a node whose result is kept, such as a warning, or is shown, such as a drawing.
_KEPT = 25
_SHOWN = 500
_EXTRA: dict[type[Node], int] = {
    **dict.fromkeys((ln.WarnLine, ln.AskLine, ln.DropOutLine, ex.Possibly), _KEPT),
    **dict.fromkeys((ln.ScoreLine, ln.DrawLine), _SHOWN),
}


def set_charges(tree: Tree, ruleset: Ruleset) -> None:
    """Fills in the `charge` of each routine and loop."""
    costs = _Costs(ruleset)
    for routine in tree.routines.values():
        cost, node = costs.routine(routine), routine.node
        constant = isinstance(node, ln.DefineLine) and node.constant
        # Actions pay for themselves since they can recurse, and constants since they run only once.
        if cost > _SMALL or constant or isinstance(node, ln.ActionLine):
            routine.charge = max(1, cost)
        costs.calls[routine.name] = 0 if constant else 1 if routine.charge else cost


class _Costs:
    """Adds up steps. `calls` has what a call of each routine adds to its caller."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.calls: dict[Function, int] = {}

    def routine(self, routine: Routine) -> int:
        if isinstance(routine, Formula):
            return self._line([routine.value])
        if isinstance(routine, Maker):
            return self._line(routine.defaults.values())
        if isinstance(routine, Speech):
            return self._line(routine.saying.expressions)
        assert isinstance(routine, Procedure)
        cost = self._lines(routine.lines) + (self.calls[routine.own] if isinstance(routine, Adjusted) else 0)
        for part, lines in routine.clauses:
            cost += self._lines([*part.conditions, *lines])
            cost += sum(self._lines(exception.rest) for exception in part.changed_by)
            assumed = self.ruleset.rules[part.name].standing is Standing.ASSUMED
            cost += _KEPT if assumed and routine.role not in (Role.CHECK, Role.STEP) else 0
        return cost

    def _lines(self, lines: Iterable[ln.Line]) -> int:
        cost = 0
        for line in lines:
            if isinstance(line, ln.ForLine):
                cost += 1 + self._walk(line.over, self._lines(line.body)) // _NODES_A_STEP
            elif isinstance(line, ln.RequireLine):
                # This only sets the message's loop charges. Only a foul builds it, on its own budget.
                self._line([line.message])
                cost += self._line([line.condition])
            elif not isinstance(line, ln.Saying):
                cost += self._line([line]) + self._lines(line.body)
        return cost

    def _line(self, nodes: Iterable[Node]) -> int:
        return 1 + sum(map(self._weight, nodes)) // _NODES_A_STEP

    def _weight(self, node: Node) -> int:
        """The cost of a node and its children, in units of which `_NODES_A_STEP` make one step."""
        match node:
            case ex.Search(over) | ex.Each(over):
                return self._walk(over, 1)
            case ex.ForEach(value, over):
                return self._walk(over, self._line([value]))
            case ex.Dot(_name, owner, arguments) if owner.type.is_list:
                return self._loop(node, owner, 1 + self._line(arguments) + self._extra(node))
            case ex.In(subject, _negated, ex.Range(low, high)):
                return 1 + sum(map(self._weight, (subject, low, high)))
        return 1 + sum(map(self._weight, node.children())) + self._extra(node) * _NODES_A_STEP

    def _walk(self, walk: ex.Walk, body: int) -> int:
        test = self._line([walk.condition]) if walk.condition else 0
        return self._loop(walk, walk.source, 1 + body + test)

    def _loop(self, node: ex.Walk | ex.Dot, source: ex.Expression, each: int) -> int:
        """The weight of a loop at `each` steps per item. A long loop gets a run-time `charge` instead."""
        if source.shape.size is None or source.shape.size * each > _SMALL:
            node.charge, steps = each, 1
        else:
            steps = source.shape.size * each
        return self._weight(source) + steps * _NODES_A_STEP

    def _extra(self, node: Node) -> int:
        """The steps that a node costs on top of a plain node's weight."""
        match node:
            case ex.Reference() if node.binding.meaning in (Meaning.DEFINE, Meaning.PIECE):
                return self.calls.get(routine_name(node.binding.node), 0)
            case ex.Reference() if node.binding.meaning is Meaning.RANKING:
                # Small scoring rules have no charge of their own, so a flat cost covers them.
                return _SHOWN
            case ex.Dot(name, owner) if kind := self.ruleset.kinds.get(owner.type.core.name):
                return _KEPT if kind.has_assumed(name) else 0
            case (
                ex.In(source=items)
                | ex.Is(items)
                | ex.Call("sum" | "min" | "max" | "known", [items])
                | ln.SetLine(items)
                | (ex.Range() as items)
            ) if items.shape.is_short:
                return (items.shape.size or 0) // _ITEMS_A_STEP
        return _EXTRA.get(type(node), 0)
