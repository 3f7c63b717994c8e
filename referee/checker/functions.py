"""The built-in functions of the language."""

from collections.abc import Callable

from referee.checker.expressions import Expressions
from referee.codegen.code import Code
from referee.i18n import _
from referee.model.grid import Grid
from referee.model.types import CELL, DIRECTION, NUMBER, PLAYER, list_of
from referee.syntax.mistakes import MistakeFound, Node, Word

BuiltIn = Callable[[Expressions, Word, list[Node]], Code]


def _one_list(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    if len(arguments) != 1:
        raise MistakeFound(_("'{name}' takes one list").format(name=name), name)
    return compiler.items(arguments[0])


def _count(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    return Code(f"len({_one_list(compiler, name, arguments).text})", NUMBER)


def _sum(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    numbers = compiler.check(_one_list(compiler, name, arguments), list_of(NUMBER), arguments[0])
    return Code(f"bounded(sum({compiler.body.scan(numbers).text}))", NUMBER)


def _extreme(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    if len(arguments) > 1:
        return Code(
            f"{name}({', '.join(compiler.arguments(arguments, [NUMBER] * len(arguments), name))})", NUMBER
        )
    numbers = compiler.typed(arguments[0], list_of(NUMBER))
    return Code(f"{name}({compiler.body.scan(numbers).text}, default=None)", NUMBER.or_none())


def _end(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    items = compiler.body.keep(_one_list(compiler, name, arguments))
    index = 0 if name == "first" else -1
    return Code(f"({items.text}[{index}] if {items.text} else None)", items.type.inner.or_none())


def _known(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    items = compiler.body.scan(_one_list(compiler, name, arguments))
    return items._replace(text=f"known({items.text})")


def _remainder(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    return Code("({} % {})".format(*compiler.arguments(arguments, [NUMBER, NUMBER], name)), NUMBER)


def _neighbour(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    (seat,) = compiler.arguments(arguments, [PLAYER], name)
    compiler.body.uses_state = True
    return Code(f"neighbour(S.seats, {seat}, {1 if name == 'next' else -1})", PLAYER)


def _grid(compiler: Expressions, name: Word) -> Grid:
    if compiler.ruleset.grid is None:
        raise MistakeFound(_("'{name}' needs a grid, like: grid a to h, 1 to 8").format(name=name), name)
    return compiler.ruleset.grid


def _distance(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    spots = compiler.module.constant(_grid(compiler, name).spots, "spots")
    one, other = compiler.arguments(arguments, [CELL, CELL], name)
    return Code(f"distance({spots}[{one}], {spots}[{other}])", NUMBER)


def _opposite(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    grid = _grid(compiler, name)
    opposites = compiler.module.constant({way: grid.opposite(way) for way in grid.directions}, "opposites")
    return Code(f"{opposites}[{compiler.arguments(arguments, [DIRECTION], name)[0]}]", DIRECTION)


def _ray(compiler: Expressions, name: Word, arguments: list[Node]) -> Code:
    grid = _grid(compiler, name)
    rays = compiler.module.derived(
        "rays", lambda: {cell: {way: grid.ray(cell, way) for way in grid.directions} for cell in grid.spots}
    )
    cell, way = compiler.arguments(arguments, [CELL, DIRECTION], name)
    longest = max(len(grid.rows), len(grid.columns))
    return Code(f"{rays}[{cell}][{way}]", list_of(CELL), longest)


BUILT_IN: dict[str, BuiltIn] = {
    "count": _count,
    "sum": _sum,
    "min": _extreme,
    "max": _extreme,
    "first": _end,
    "last": _end,
    "known": _known,
    "remainder": _remainder,
    "next": _neighbour,
    "previous": _neighbour,
    "distance": _distance,
    "opposite": _opposite,
    "ray": _ray,
}
