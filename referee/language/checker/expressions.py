"""Checks expressions: scopes, the helpers that all forms share, and each operator."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from referee import limits
from referee.i18n import _, ngettext
from referee.language.checker.declare import Declarations, refuse_reserved
from referee.language.model import expressions as ex
from referee.language.model import types
from referee.language.model.expressions import Shape
from referee.language.model.nodes import N, Node, Word
from referee.language.model.ruleset import Rule
from referee.language.model.terms import PLACEHOLDER, Function
from referee.language.model.tree import Local, Routine
from referee.language.model.types import ANY, CELL, DIRECTION, FLAG, NONE, NUMBER, PLAYER, Type, list_of
from referee.language.syntax.mistakes import MistakeFound, PastLimit
from referee.language.syntax.parse import parse_gap


@dataclass(eq=False)
class Scope:
    """The local names at one point of a routine, and everything that the routine has used so far."""

    names: dict[str, Local] = field(default_factory=dict)
    rule: Rule | None = None
    reads: set[str] = field(default_factory=set)
    options: set[str] = field(default_factory=set)
    actions: set[Function] = field(default_factory=set)
    # The rules that adjust a define which the routine uses, and the rankings it uses, such as `score`.
    adjusted_by: set[str] = field(default_factory=set)
    rankings: set[str] = field(default_factory=set)
    uses_state: bool = False
    uses_player: bool = False
    # Whether the routine depends on a define that is assumed or a stand-in.
    guessed: bool = False
    # Whether the routine reads a column with assumed values, and so must run at each use.
    varies: bool = False
    makes_pieces: bool = False
    # The length of the longest chain of defines that the routine calls.
    nesting: int = 0

    @property
    def locals(self) -> list[Local]:
        return list(self.names.values())

    def bind(self, name: str, shape: Shape, node: Node) -> Local:
        self.names[name] = local = Local(str(name), shape, node.id)
        return local

    @contextmanager
    def block(self) -> Iterator[None]:
        """Opens a nested scope: local names declared in the `with` block are dropped when it ends."""
        names = dict(self.names)
        try:
            yield
        finally:
            self.names = names

    def use_state(self, field_name: str | None = None, of_player: bool = False) -> None:
        self.uses_state = True
        self.uses_player |= of_player
        if field_name:
            self.reads.add(str(field_name))

    def absorb(self, other: "Scope", same_player: bool) -> None:
        """Merges into this scope what another one reads and uses, as when a define is called."""
        self.reads |= other.reads
        self.options |= other.options
        self.adjusted_by |= other.adjusted_by
        self.rankings |= other.rankings
        self.uses_state |= other.uses_state
        self.uses_player |= other.uses_player and same_player
        self.guessed |= other.guessed
        self.varies |= other.varies
        self.makes_pieces |= other.makes_pieces
        self.nesting = max(self.nesting, other.nesting + 1)


class Define(NamedTuple):
    """A checked define: its scope, its parameter types and the shape of its result."""

    scope: Scope
    parameters: list[Type]
    result: Shape


class ExpressionChecker:
    """Checks expressions. The method `_FORM` checks a node, binds its names, and gives its shape."""

    def __init__(self, declared: Declarations) -> None:
        self.declared = declared
        self.ruleset = declared.ruleset
        self.tree = declared.tree
        self.mistakes = declared.mistakes
        self.scope = Scope()
        self.scopes: dict[Function, Scope] = {}

    def define(self, name: Word) -> Define:
        raise NotImplementedError

    @contextmanager
    def new_scope(self, names: Iterable[Local] = ()) -> Iterator[Scope]:
        """Checks the block in a scope of its own, which starts with these names."""
        outer, self.scope = self.scope, Scope({local.name: local for local in names})
        try:
            yield self.scope
        finally:
            self.scope = outer

    def add_routine(self, routine: Routine) -> Function:
        """Adds a routine to the tree, and records the current scope as its scope."""
        self.tree.routines[routine.name] = routine
        self.scopes[routine.name] = self.scope
        return routine.name

    def number_nodes(self, node: N) -> N:
        """Gives ids to a node made after the tree was numbered: one inside quotes, or an implicit one."""
        self.tree.number(node.walk())
        return node

    def value(self, node: ex.Expression) -> Type:
        """Checks an expression, and gives its type."""
        node.shape = getattr(self, f"_{node.form}")(node)
        return node.type

    def expect(self, node: ex.Expression, wanted: Type) -> Type:
        return require_type(self.value(node), wanted, node)

    def expect_list(self, node: ex.Expression) -> Type:
        if (type_ := self.value(node)) == ANY:
            node.shape = Shape(list_of(ANY))
        elif not type_.is_list:
            message = _("a list belongs here, but {text} is {found}").format(text=node.text, found=type_)
            if type_.key:
                values = f"{node.text}[key] for each key in {'players' if type_.key == PLAYER else type_.key}"
                message += _("; write it like: {example}").format(example=values)
            raise MistakeFound(message, node)
        return node.type

    def check_arguments(self, nodes: list[ex.Expression], wanted: list[Type], name: Word) -> None:
        if len(nodes) != len(wanted):
            message = ngettext(
                "'{name}' takes 1 value ({types}), and is given {found}",
                "'{name}' takes {wanted} values ({types}), and is given {found}",
                len(wanted),
            )
            listed = ", ".join(map(str, wanted)) or "-"
            text = message.format(name=name, wanted=len(wanted), types=listed, found=len(nodes))
            raise MistakeFound(text, name)
        for node, type_ in zip(nodes, wanted, strict=True):
            self.expect(node, type_)

    def declare_local(self, name: Word, shape: Shape, node: Node) -> None:
        """Gives a value a name, for the lines that follow in this block."""
        refuse_reserved(name)
        if len(self.scope.names) >= limits.FIELDS:
            message = _("the names in use here go past the limit of {limit}").format(limit=limits.FIELDS)
            raise PastLimit(message, name)
        self.scope.bind(name, shape, node)

    def check_message(self, node: ex.Quoted) -> None:
        """Checks a quoted text with its {values}."""
        self.declared.translatable(text := node.word)
        if set("{}") & set(PLACEHOLDER.sub("", text)):
            raise MistakeFound(_("the braces in this text don't pair up"), text)
        for found in PLACEHOLDER.finditer(text):
            node.gaps.append(self.number_nodes(parse_gap(text, found)))
            self.value(node.gaps[-1])

    @contextmanager
    def walk(self, node: ex.Walk) -> Iterator[Type]:
        """Checks a walk, and yields its item type. The loop variable is in scope in the `with` block."""
        item = self.expect_list(node.source).inner
        with self.scope.block():
            self.declare_local(node.name, Shape(item), node)
            if node.condition:
                self.expect(node.condition, FLAG)
            yield item

    # ---- Arithmetic, comparisons and logic

    def _plus(self, node: ex.Plus) -> Shape:
        left = self.value(node.left)
        if left.name == CELL.name and self.ruleset.grid:
            self.expect(node.right, DIRECTION.or_none())
            return Shape(CELL.or_none())
        if left.is_list:
            self.value(node.right)
            return Shape(types.common(left, require_type(type_as_list(node.right), left, node.right)) or left)
        require_type(left, NUMBER, node.left)
        self.expect(node.right, NUMBER)
        return Shape(NUMBER)

    def _on_numbers(self, node: ex.Expression) -> Shape:
        for operand in node.parts():
            if isinstance(operand, ex.Expression):
                self.expect(operand, NUMBER)
        return Shape(FLAG if isinstance(node, ex.Compare | ex.IsMultiple) else NUMBER)

    _minus = _times = _divide = _negative = _compare = _is_multiple = _on_numbers

    def _is(self, node: ex.Is) -> Shape:
        left, right = self.value(node.left), self.value(node.right)
        if types.common(left, right) is None:
            message = _("these can never be the same: one is {one} and the other is {other}")
            hint = _("; for a list, write 'is empty' or 'in'") if left.is_list or right.is_list else ""
            raise MistakeFound(message.format(one=left, other=right) + hint, node)
        return Shape(FLAG)

    def _is_empty(self, node: ex.IsEmpty) -> Shape:
        self.expect_list(node.subject)
        return Shape(FLAG)

    def _is_unknown(self, node: ex.IsUnknown) -> Shape:
        self.value(node.subject)
        return Shape(FLAG)

    def _in(self, node: ex.In) -> Shape:
        require_type(self.value(node.subject), self.expect_list(node.source).inner.or_none(), node.subject)
        return Shape(FLAG)

    def _not(self, node: ex.Prefixed) -> Shape:
        self.expect(node.operand, FLAG)
        return Shape(FLAG)

    def _possibly(self, node: ex.Possibly) -> Shape:
        self.scope.use_state()
        return self._not(node)

    def _and(self, node: ex.Operation) -> Shape:
        self.expect(first := node.left, FLAG)
        right = self.value(node.right)
        if isinstance(node, ex.Or) and isinstance(first, ex.Is) and not types.fits(right, FLAG):
            example = f"{first.left.text} in [{first.right.text}, {node.right.text}]"
            message = _("each side of 'or' is a whole condition; write: {text}")
            raise MistakeFound(message.format(text=example), node)
        require_type(right, FLAG, node.right)
        return Shape(FLAG)

    _or = _and

    def _if_else(self, node: ex.IfElse) -> Shape:
        self.expect(node.condition, FLAG)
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
        self._on_numbers(node)
        match node:
            case ex.Range(ex.Number(low), ex.Number(high)):
                return Shape(list_of(NUMBER), max(0, int(high) - int(low) + 1))
        return Shape(list_of(NUMBER))

    def _copies(self, node: ex.Copies) -> Shape:
        self.expect(node.left, NUMBER)
        self.value(node.right)
        return Shape(type_as_list(node.right))

    def _without(self, node: ex.Without) -> Shape:
        whole = self.expect_list(node.left)
        self.value(node.right)
        require_type(type_as_list(node.right), whole, node.right)
        return node.left.shape

    def _each(self, node: ex.Each) -> Shape:
        with self.walk(node.over):
            return node.over.source.shape

    def _for_each(self, node: ex.ForEach) -> Shape:
        with self.walk(node.over):
            if (type_ := self.value(node.value)).is_map or type_ == NONE:
                raise not_a_list_item(node.value)
        return node.value.shape.collected(node.over.source.shape)

    def _some(self, node: ex.Search) -> Shape:
        with self.walk(node.over) as item:
            return Shape(item.or_none() if isinstance(node, ex.The) else FLAG)

    _none_of = _every = _the = _some


def require_type(found: Type, wanted: Type, node: Node) -> Type:
    if not types.fits(found, wanted):
        message = _("{wanted} belongs here, but {text} is {found}")
        raise MistakeFound(message.format(wanted=wanted.or_none(False), text=node.text, found=found), node)
    return found


def type_as_list(node: ex.Expression) -> Type:
    """The type as a list: one value counts as a list of one, and none as an empty list."""
    if node.type.is_map:
        raise not_a_list_item(node)
    return node.type if node.type.is_list else list_of(ANY if node.type == NONE else node.type)


def not_a_list_item(node: Node) -> MistakeFound:
    return MistakeFound(_("a list holds single values of one type; join lists with +"), node)
