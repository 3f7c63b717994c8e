"""Compiles arithmetic, comparisons and logic."""

from referee.checker.expressions import Expressions
from referee.codegen.code import RECORD_COST, Code
from referee.i18n import _
from referee.model import types
from referee.model.grid import Grid
from referee.model.types import CELL, DIRECTION, FLAG, NONE, NUMBER
from referee.syntax.mistakes import MistakeFound, Node


class Operators(Expressions):
    def _plus(self, node: Node) -> Code:
        left = self.value(node.parts[0])
        if left.type.name == CELL.name and (grid := self.ruleset.grid):
            way = self.typed(node.parts[1], DIRECTION.or_none())
            steps = self.module.derived("steps", lambda: _steps(grid))
            return Code(f"{steps}[{left.text}][{way.text}]", CELL.or_none())
        if left.type.is_list:
            right = self.check(
                self.as_list(self.value(node.parts[1]), node.parts[1]), left.type, node.parts[1]
            )
            joined = types.common(left.type, right.type) or left.type
            return self.body.scan(Code(f"join({left.text}, {right.text})", joined))
        return self._arithmetic("bounded({} + {})", node, self.check(left, NUMBER, node.parts[0]))

    def _arithmetic(self, form: str, node: Node, left: Code | None = None) -> Code:
        left = left or self.typed(node.parts[0], NUMBER)
        return Code(
            form.format(left.text, *(self.typed(part, NUMBER).text for part in node.parts[1:])), NUMBER
        )

    def _subtract(self, node: Node) -> Code:
        return self._arithmetic("bounded({} - {})", node)

    def _times(self, node: Node) -> Code:
        return self._arithmetic("bounded({} * {})", node)

    def _divide(self, node: Node) -> Code:
        return self._arithmetic("({} // {})", node)

    def _negative(self, node: Node) -> Code:
        return self._arithmetic("(-{})", node)

    def _compare(self, node: Node) -> Code:
        left, sign, right = node.parts
        return Code(f"({self.typed(left, NUMBER).text} {sign} {self.typed(right, NUMBER).text})", FLAG)

    def _is(self, node: Node) -> Code:
        left, negated, right = self.value(node.parts[0]), node.parts[1], self.value(node.parts[2])
        if types.common(left.type, right.type) is None:
            message = _("these can never be the same: one is {one} and the other is {other}")
            hint = (
                _("; for a list, write 'is empty' or 'in'") if left.type.is_list or right.type.is_list else ""
            )
            raise MistakeFound(message.format(one=left.type, other=right.type) + hint, node)
        if NONE in (left.type, right.type):
            other = self.body.keep(left if right.type == NONE else right)
            return Code(f"({other.text} is {'not ' if negated else ''}None)", FLAG)
        if left.type.is_list:
            return Code(f"({'not ' if negated else ''}equal({self.compared(left).text}, {right.text}))", FLAG)
        return Code(f"({self.compared(left).text} {'!=' if negated else '=='} {right.text})", FLAG)

    def _is_empty(self, node: Node) -> Code:
        return Code(f"({'not ' if node.parts[1] else ''}not {self.items(node.parts[0]).text})", FLAG)

    def _in(self, node: Node) -> Code:
        subject, negated, source = node.parts
        if source.kind == "range":
            low, number, high = (
                self.typed(part, NUMBER).text for part in (source.parts[0], subject, source.parts[1])
            )
            return Code(f"({'not ' if negated else ''}{low} <= {number} <= {high})", FLAG)
        item, among = self.value(subject), self.compared(self.items(source))
        self.check(item, among.type.inner.or_none(), subject)
        return Code(f"({item.text} {'not ' if negated else ''}in {among.text})", FLAG)

    def _not(self, node: Node) -> Code:
        return Code(f"(not {self.condition(node.parts[0])})", FLAG)

    def _and(self, node: Node) -> Code:
        body, left = self.body, self.condition(node.parts[0])
        with body.aside() as lines:
            code, first = self.value(node.parts[1]), node.parts[0]
        if node.kind == "or" and first.kind == "is" and not types.fits(code.type, FLAG):
            example = f"{first.parts[0].text} in [{first.parts[2].text}, {node.parts[1].text}]"
            raise MistakeFound(
                _("each side of 'or' is a whole condition; write: {text}").format(text=example), node
            )
        right = self.check(code, FLAG, node.parts[1]).text
        if not lines:
            return Code(f"({left} {node.kind} {right})", FLAG)
        body.emit(f"{(result := body.fresh())} = {left}")
        with body.block(f"if {result}:" if node.kind == "and" else f"if not {result}:"):
            body.lines += lines
            body.emit(f"{result} = {right}")
        return Code(result, FLAG)

    _or = _and

    def _if_else(self, node: Node) -> Code:
        body, result = self.body, self.body.fresh()
        branches = []
        for header, part in (
            (f"if {self.condition(node.parts[0])}:", node.parts[1]),
            ("else:", node.parts[2]),
        ):
            with body.block(header):
                branches.append(code := self.value(part))
                body.emit(f"{result} = {code.text}")
        one, other = (branch.type for branch in branches)
        if (type_ := types.common(one, other)) is None:
            raise MistakeFound(
                _("'then' gives {one} and 'else' gives {other}; they must agree").format(
                    one=one, other=other
                ),
                node,
            )
        return Code(result, type_)

    def _possibly(self, node: Node) -> Code:
        body, result = self.body, self.body.fresh()
        self._uses()
        body.cost += RECORD_COST
        with body.block("try:"):
            body.emit(f"{result} = not not {self.condition(node.parts[0])}")
        body.emit(f"except Unseen: {result} = S.unchecked({body.rule!r})")
        return Code(result, FLAG)


def _steps(grid: Grid) -> dict[str | None, dict[str | None, str | None]]:
    """The cell one step from each, in each direction. A step from none, or in no direction, is none."""
    nowhere: dict[str | None, str | None] = dict.fromkeys((None, *grid.directions))
    steps: dict[str | None, dict[str | None, str | None]] = {None: nowhere}
    for cell in grid.spots:
        steps[cell] = nowhere | {way: next(iter(grid.ray(cell, way)), None) for way in grid.directions}
    return steps
