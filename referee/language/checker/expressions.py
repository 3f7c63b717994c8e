"""What checking any expression needs. names.py and operators.py have a method for each form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from referee import limits
from referee.i18n import _
from referee.language.checker.declare import Declared, check_local
from referee.language.checker.scope import Scope
from referee.language.model import types
from referee.language.model.expressions import Expression, Quoted, Shape, Walk
from referee.language.model.lines import OptionLine, PhaseLine
from referee.language.model.nodes import N, Node
from referee.language.model.ruleset import PLACEHOLDER, Function
from referee.language.model.spans import Word
from referee.language.model.tree import Routine
from referee.language.model.types import ANY, FLAG, NONE, PLAYER, Type, list_of
from referee.language.syntax.mistakes import MistakeFound, PastLimit
from referee.language.syntax.parse import parse_gap


class Define(NamedTuple):
    scope: Scope
    parameters: list[Type]
    result: Shape


class ExpressionChecker:
    """The method `_FORM` checks a node of that form, binds its names, and gives its shape."""

    def __init__(self, declared: Declared) -> None:
        self.declared = declared
        self.ruleset = declared.ruleset
        self.tree = declared.tree
        self.mistakes = declared.mistakes
        self.scope = Scope()
        self.scopes: dict[Function, Scope] = {}
        self.options: dict[str, tuple[OptionLine, Type]] = {}
        self.phase_names = [str(line.name) for line in self.tree.declarations(PhaseLine)]

    def define(self, name: Word) -> Define:
        raise NotImplementedError

    @contextmanager
    def new_scope(self) -> Iterator[Scope]:
        outer, self.scope = self.scope, Scope()
        try:
            yield self.scope
        finally:
            self.scope = outer

    def add(self, routine: Routine) -> Function:
        """Puts the routine of the present scope in the tree."""
        self.tree.routines[routine.name] = routine
        self.scopes[routine.name] = self.scope
        return routine.name

    def adopt(self, node: N) -> N:
        """Numbers a node that stands inside quotes, or that goes without saying."""
        self.tree.number(node.walk())
        return node

    def value(self, node: Expression) -> Type:
        check: Callable[[Expression], Shape] = getattr(self, f"_{node.form}")
        node.shape = check(node)
        return node.type

    def typed(self, node: Expression, wanted: Type) -> Type:
        return hold_to(self.value(node), wanted, node)

    def items(self, node: Expression) -> Type:
        if (type_ := self.value(node)) == ANY:
            node.shape = Shape(list_of(ANY))
        elif not type_.is_list:
            message = _("a list belongs here, but {text} is {found}").format(text=node.text, found=type_)
            if type_.key:
                values = f"{node.text}[key] for each key in {'players' if type_.key == PLAYER else type_.key}"
                message += _("; write it like: {example}").format(example=values)
            raise MistakeFound(message, node)
        return node.type

    def arguments(self, nodes: list[Expression], wanted: list[Type], name: Word) -> None:
        if len(nodes) != len(wanted):
            message = (
                _("'{name}' takes 1 value ({types}), and is given {found}")
                if len(wanted) == 1
                else _("'{name}' takes {wanted} values ({types}), and is given {found}")
            )
            listed = ", ".join(map(str, wanted)) or "-"
            raise MistakeFound(
                message.format(name=name, wanted=len(wanted), types=listed, found=len(nodes)), name
            )
        for node, type_ in zip(nodes, wanted, strict=True):
            self.typed(node, type_)

    def name_value(self, name: Word, shape: Shape, node: Node) -> None:
        """Gives a value a name, for the lines that follow in this block."""
        check_local(name)
        if len(self.scope.names) >= limits.FIELDS:
            message = _("the names in use here go past the limit of {limit}").format(limit=limits.FIELDS)
            raise PastLimit(message, name)
        self.scope.bind(name, shape, node)

    def message(self, node: Quoted) -> None:
        """A quoted text with its {values}."""
        text = node.word
        self.ruleset.texts.setdefault(("", str(text)), text.place)
        if set("{}") & set(PLACEHOLDER.sub("", text)):
            raise MistakeFound(_("the braces in this text don't pair up"), text)
        for found in PLACEHOLDER.finditer(text):
            node.gaps.append(self.adopt(parse_gap(text, found)))
            self.value(node.gaps[-1])

    @contextmanager
    def walk(self, node: Walk) -> Iterator[Type]:
        """Inside the block, the walk's name stands for an item. Gives the item's type."""
        item = self.items(node.source).inner
        with self.scope.block():
            self.name_value(node.name, Shape(item), node)
            if node.condition:
                self.typed(node.condition, FLAG)
            yield item


def hold_to(found: Type, wanted: Type, node: Node) -> Type:
    if not types.fits(found, wanted):
        message = _("{wanted} belongs here, but {text} is {found}")
        raise MistakeFound(message.format(wanted=wanted.or_none(False), text=node.text, found=found), node)
    return found


def as_list(node: Expression) -> Type:
    """A list stays as it is, one value counts as a list of one, and none as an empty list."""
    if node.type.is_map:
        raise not_a_list_item(node)
    return node.type if node.type.is_list else list_of(ANY if node.type == NONE else node.type)


def collected(each: Shape, source: Shape) -> Shape:
    """The list that has a value for each item of a source. Lists that go into it are flattened."""
    type_, size = each if each.type.is_list else (list_of(each.type), 1)
    return Shape(type_, size and source.size and size * source.size)


def not_a_list_item(node: Node) -> MistakeFound:
    return MistakeFound(_("a list holds single values of one type; join lists with +"), node)
