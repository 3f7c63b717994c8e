"""What each built-in function takes and gives."""

from collections.abc import Callable

from referee.i18n import _
from referee.language.checker.expressions import ExpressionChecker, hold_to
from referee.language.model.expressions import Call, Shape
from referee.language.model.types import CELL, DIRECTION, NUMBER, PLAYER, Type, list_of
from referee.language.syntax.mistakes import MistakeFound

BuiltIn = Callable[[ExpressionChecker, Call], Shape]


def _one_list(checker: ExpressionChecker, call: Call) -> Shape:
    if len(call.arguments) != 1:
        raise MistakeFound(_("'{name}' takes one list").format(name=call.name), call.name)
    checker.items(call.arguments[0])
    return call.arguments[0].shape


def _count(checker: ExpressionChecker, call: Call) -> Shape:
    _one_list(checker, call)
    return Shape(NUMBER)


def _sum(checker: ExpressionChecker, call: Call) -> Shape:
    hold_to(_one_list(checker, call).type, list_of(NUMBER), call.arguments[0])
    return Shape(NUMBER)


def _extreme(checker: ExpressionChecker, call: Call) -> Shape:
    if len(call.arguments) > 1:
        checker.arguments(call.arguments, [NUMBER] * len(call.arguments), call.name)
        return Shape(NUMBER)
    checker.typed(call.arguments[0], list_of(NUMBER))
    return Shape(NUMBER.or_none())


def _end(checker: ExpressionChecker, call: Call) -> Shape:
    return Shape(_one_list(checker, call).type.inner.or_none())


def _plain(takes: list[Type], gives: Type) -> BuiltIn:
    def check(checker: ExpressionChecker, call: Call) -> Shape:
        if CELL in takes or DIRECTION in takes:
            checker.declared.grid_for(call.name)
        checker.arguments(call.arguments, takes, call.name)
        # Who is next depends on who is still in the game.
        if gives == PLAYER:
            checker.scope.use_state(of_player=PLAYER not in takes)
        return Shape(gives)

    return check


def _ray(checker: ExpressionChecker, call: Call) -> Shape:
    grid = checker.declared.grid_for(call.name)
    checker.arguments(call.arguments, [CELL, DIRECTION], call.name)
    return Shape(list_of(CELL), max(len(grid.rows), len(grid.columns)))


BUILT_IN: dict[str, BuiltIn] = {
    "count": _count,
    "sum": _sum,
    "min": _extreme,
    "max": _extreme,
    "first": _end,
    "last": _end,
    "known": _one_list,
    "remainder": _plain([NUMBER, NUMBER], NUMBER),
    "next": _plain([PLAYER], PLAYER),
    "previous": _plain([PLAYER], PLAYER),
    "neighbour": _plain([DIRECTION], PLAYER),
    "distance": _plain([CELL, CELL], NUMBER),
    "opposite": _plain([DIRECTION], DIRECTION),
    "ray": _ray,
}
