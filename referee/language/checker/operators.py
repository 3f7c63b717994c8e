"""Checks arithmetic, comparisons, logic, and the expressions that make lists or search them."""

from referee.i18n import _
from referee.language.checker.expressions import (
    ExpressionChecker,
    as_list,
    collected,
    hold_to,
    not_a_list_item,
)
from referee.language.model import expressions as ex
from referee.language.model import types
from referee.language.model.expressions import Shape
from referee.language.model.types import ANY, CELL, DIRECTION, FLAG, NONE, NUMBER, list_of
from referee.language.syntax.mistakes import MistakeFound


class OperatorChecker(ExpressionChecker):
    def _plus(self, node: ex.Plus) -> Shape:
        left = self.value(node.left)
        if left.name == CELL.name and self.ruleset.grid:
            self.typed(node.right, DIRECTION.or_none())
            return Shape(CELL.or_none())
        if left.is_list:
            self.value(node.right)
            return Shape(types.common(left, hold_to(as_list(node.right), left, node.right)) or left)
        hold_to(left, NUMBER, node.left)
        self.typed(node.right, NUMBER)
        return Shape(NUMBER)

    def _minus(self, node: ex.Operation | ex.Compare) -> Shape:
        self.typed(node.left, NUMBER)
        self.typed(node.right, NUMBER)
        return Shape(FLAG if isinstance(node, ex.Compare) else NUMBER)

    _times = _divide = _compare = _minus

    def _negative(self, node: ex.Negative) -> Shape:
        self.typed(node.operand, NUMBER)
        return Shape(NUMBER)

    def _is(self, node: ex.Is) -> Shape:
        left, right = self.value(node.left), self.value(node.right)
        if types.common(left, right) is None:
            message = _("these can never be the same: one is {one} and the other is {other}")
            hint = _("; for a list, write 'is empty' or 'in'") if left.is_list or right.is_list else ""
            raise MistakeFound(message.format(one=left, other=right) + hint, node)
        return Shape(FLAG)

    def _is_empty(self, node: ex.IsEmpty) -> Shape:
        self.items(node.subject)
        return Shape(FLAG)

    def _is_unknown(self, node: ex.IsUnknown) -> Shape:
        self.value(node.subject)
        return Shape(FLAG)

    def _is_multiple(self, node: ex.IsMultiple) -> Shape:
        self.typed(node.subject, NUMBER)
        self.typed(node.factor, NUMBER)
        return Shape(FLAG)

    def _in(self, node: ex.In) -> Shape:
        hold_to(self.value(node.subject), self.items(node.source).inner.or_none(), node.subject)
        return Shape(FLAG)

    def _not(self, node: ex.Prefixed) -> Shape:
        self.typed(node.operand, FLAG)
        return Shape(FLAG)

    def _possibly(self, node: ex.Possibly) -> Shape:
        self.scope.use_state()
        return self._not(node)

    def _and(self, node: ex.Operation) -> Shape:
        self.typed(first := node.left, FLAG)
        right = self.value(node.right)
        if isinstance(node, ex.Or) and isinstance(first, ex.Is) and not types.fits(right, FLAG):
            example = f"{first.left.text} in [{first.right.text}, {node.right.text}]"
            raise MistakeFound(
                _("each side of 'or' is a whole condition; write: {text}").format(text=example), node
            )
        hold_to(right, FLAG, node.right)
        return Shape(FLAG)

    _or = _and

    def _if_else(self, node: ex.IfElse) -> Shape:
        self.typed(node.condition, FLAG)
        one, other = self.value(node.then), self.value(node.otherwise)
        if (type_ := types.common(one, other)) is None:
            message = _("'then' gives {one} and 'else' gives {other}; they must agree")
            raise MistakeFound(message.format(one=one, other=other), node)
        return Shape(type_)

    # ---- Lists

    def _list_of(self, node: ex.ListOf) -> Shape:
        for part in node.items:
            self.value(part)
        item = ANY
        for part in node.items:
            if part.type.item or not (both := types.common(item, part.type)):
                raise not_a_list_item(part)
            item = both
        return Shape(list_of(item), len(node.items))

    def _range(self, node: ex.Range) -> Shape:
        self._minus(node)
        match node:
            case ex.Range(ex.Number(low), ex.Number(high)):
                return Shape(list_of(NUMBER), max(0, int(high) - int(low) + 1))
        return Shape(list_of(NUMBER))

    def _copies(self, node: ex.Copies) -> Shape:
        self.typed(node.left, NUMBER)
        self.value(node.right)
        return Shape(as_list(node.right))

    def _without(self, node: ex.Without) -> Shape:
        whole = self.items(node.left)
        self.value(node.right)
        hold_to(as_list(node.right), whole, node.right)
        return node.left.shape

    def _each(self, node: ex.Each) -> Shape:
        with self.walk(node.over):
            return node.over.source.shape

    def _for_each(self, node: ex.ForEach) -> Shape:
        with self.walk(node.over):
            if (type_ := self.value(node.value)).is_map or type_ == NONE:
                raise not_a_list_item(node.value)
        return collected(node.value.shape, node.over.source.shape)

    def _some(self, node: ex.Search) -> Shape:
        with self.walk(node.over) as item:
            return Shape(item.or_none() if isinstance(node, ex.The) else FLAG)

    _none_of = _every = _the = _some
