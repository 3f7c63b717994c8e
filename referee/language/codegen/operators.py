"""Emits arithmetic, comparisons, logic, and the expressions that make lists or search them."""

from referee.language.codegen.code import Code
from referee.language.codegen.expressions import ExpressionEmitter
from referee.language.model import expressions as ex
from referee.language.model.grid import Grid
from referee.language.model.nodes import Meaning
from referee.language.model.types import CELL, NONE, NUMBER


class OperatorEmitter(ExpressionEmitter):
    def _both(self, form: str, node: ex.Operation | ex.Compare) -> str:
        wanted = NUMBER if node.left.type.name == NUMBER.name else None
        return form.format(self.value(node.left, wanted).text, self.value(node.right, wanted).text)

    def _plus(self, node: ex.Plus) -> str:
        if node.type.name == CELL.name and (grid := self.ruleset.grid):
            return self._both(self.module.derived("steps", lambda: steps_on(grid)) + "[{}][{}]", node)
        if not node.type.is_list:
            return self.body.bounded(self._both("{} + {}", node))
        left, right = self.value(node.left), self.as_list(self.value(node.right))
        return self.joined(left.text, right.text, node.type)

    def _minus(self, node: ex.Minus) -> str:
        return self.body.bounded(self._both("{} - {}", node))

    def _times(self, node: ex.Times) -> str:
        return self.body.bounded(self._both("{} * {}", node))

    def _divide(self, node: ex.Divide) -> str:
        return self._both("({} // {})", node)

    def _negative(self, node: ex.Negative) -> str:
        return f"(-{self.value(node.operand).text})"

    def _compare(self, node: ex.Compare) -> str:
        if not (terms := self._terms(node.left)):
            return self._both(f"({{}} {node.sign} {{}})", node)
        body, (items, part, bounds), result = self.body, terms, self.body.fresh()
        with body.block("try:"):
            body.emit(f"{result} = {self._both(f'({{}} {node.sign} {{}})', node)}")
        with body.block("except Unseen:"):
            listed, other = self.scanned(self.value(items)).text, self.value(node.right).text
            body.emit(f"{result} = sum_compared({listed}, {part}, {bounds}, {str(node.sign)!r}, {other})")
        return result

    def _terms(self, node: ex.Expression) -> tuple[ex.Expression, int | None, tuple[int, int]] | None:
        """For a sum of numbers with bounds: the list, the index of the summed part, and the bounds."""
        if not (isinstance(node, ex.Call) and node.is_built_in("sum")):
            return None
        (terms,) = node.arguments
        if not (terms.type.item and (bounds := terms.type.inner.bounds)):
            return None
        if isinstance(terms, ex.Dot) and terms.binding.meaning is Meaning.PART and terms.owner.type.is_list:
            parts = self.ruleset.pieces[terms.owner.type.core.name].fields
            part = next(part for part in parts if part.name == terms.name)
            return None if part.type.optional or part.type.item else (terms.owner, part.index, bounds)
        return terms, None, bounds

    def _is(self, node: ex.Is) -> str:
        left, right = self.value(node.left), self.value(node.right)
        if NONE in (left.type, right.type):
            other = self.body.keep(left if right.type == NONE else right)
            return f"({other.text} is {_not_if(node.negated)}None)"
        if left.type.is_list:
            return f"({_not_if(node.negated)}equal({self.compared(left)}, {right.text}))"
        return f"({self.compared(left)} {'!=' if node.negated else '=='} {right.text})"

    def _is_empty(self, node: ex.IsEmpty) -> str:
        return f"({_not_if(node.negated)}not {self.value(node.subject).text})"

    def _is_unknown(self, node: ex.IsUnknown) -> str:
        return f"({_not_if(not node.negated)}is_known({self.paid(self.value(node.subject))}))"

    def _is_multiple(self, node: ex.IsMultiple) -> str:
        number, factor = self.arguments([node.subject, node.factor], [NUMBER, NUMBER])
        return f"({number} % {factor} {'!=' if node.negated else '=='} 0)"

    def _in(self, node: ex.In) -> str:
        if isinstance(source := node.source, ex.Range):
            low, number, high = (self.value(part).text for part in (source.left, node.subject, source.right))
            return f"({_not_if(node.negated)}{low} <= {number} <= {high})"
        if node.lenient:
            body, result = self.body, self.body.fresh()
            item, items = body.keep(self.value(node.subject)), body.keep(self.value(source))
            compared = self.compared(items)
            body.emit(f"try: {result} = {item.text} in {compared}")
            about = f"{items.text}, {item.text}, {self.module.constant(item.type)}, {body.rule!r}"
            body.emit(f"except Unseen: {result} = S.must_hold({about})")
            return result
        return (
            f"({self.value(node.subject).text} {_not_if(node.negated)}in {self.compared(self.value(source))})"
        )

    def _not(self, node: ex.Not) -> str:
        return f"(not {self.value(node.operand).text})"

    def _and(self, node: ex.Operation) -> str:
        body, left = self.body, self.value(node.left).text
        with body.aside() as lines:
            right = self.value(node.right).text
        if not lines:
            return f"({left} {node.form} {right})"
        body.emit(f"{(result := body.fresh())} = {left}")
        with body.block(f"if {_not_if(isinstance(node, ex.Or))}{result}:"):
            body.lines += lines
            body.emit(f"{result} = {right}")
        return result

    _or = _and

    def _if_else(self, node: ex.IfElse) -> str:
        body, result = self.body, self.body.fresh()
        with body.block(f"if {self.value(node.condition).text}:"):
            body.emit(f"{result} = {self.value(node.then).text}")
        with body.block("else:"):
            body.emit(f"{result} = {self.value(node.otherwise).text}")
        return result

    def _possibly(self, node: ex.Possibly) -> str:
        body, result = self.body, self.body.fresh()
        with body.block("try:"):
            body.emit(f"{result} = not not {self.value(node.operand).text}")
        body.emit(f"except Unseen: {result} = S.unchecked({body.rule!r})")
        return result

    # ---- Lists

    def _list_of(self, node: ex.ListOf) -> str:
        listed = f"[{', '.join([self.value(item).text for item in node.items])}]"
        return f"solid({listed})" if any(item.type.optional for item in node.items) else listed

    def _range(self, node: ex.Range) -> str:
        return self.scanned(Code(self._both("span({}, {})", node), *node.shape)).text

    def _copies(self, node: ex.Copies) -> str:
        count, copied = self.value(node.left), self.as_list(self.value(node.right))
        return self.scanned(Code(f"copies({count.text}, {copied.text})", node.type)).text

    def _without(self, node: ex.Without) -> str:
        return self.less(
            self.value(node.left), self.as_list(self.value(node.right)), self.taking.get(node, "")
        )

    def _each(self, node: ex.Each | ex.ForEach) -> str:
        result = self.new_list()
        with self.walk(node.over) as item:
            self.collect(result, self.value(node.value) if isinstance(node, ex.ForEach) else item)
        return result

    _for_each = _each

    def _some(self, node: ex.Search) -> str:
        """Each search stops at the first item that settles it."""
        body, result, watching = self.body, self.body.fresh(), self.traced and self.watching
        unless_found = None if isinstance(node, ex.The) else not isinstance(node, ex.Some)
        body.emit(f"{result} = {unless_found}")
        with self.walk(node.over, negated=isinstance(node, ex.Every)) as item:
            body.emit(f"{result} = {item.text if unless_found is None else not unless_found}")
            if watching:
                body.emit(self.saw(node.over.name, item, node.over))
            body.emit("break")
        return result

    _none_of = _every = _the = _some


def _not_if(negated: bool) -> str:
    return "not " if negated else ""


def steps_on(grid: Grid) -> dict[str | None, dict[str | None, str | None]]:
    """The cell one step from each, in each direction. A step from none, or in no direction, is none."""
    nowhere: dict[str | None, str | None] = dict.fromkeys((None, *grid.directions))
    steps: dict[str | None, dict[str | None, str | None]] = {None: nowhere}
    for cell in grid.spots:
        steps[cell] = nowhere | {way: next(iter(grid.ray(cell, way)), None) for way in grid.directions}
    return steps
