"""The nodes within a line: expressions and types. grammar/rules.lark shows how each is written."""

from dataclasses import field
from typing import NamedTuple

from referee.language.model.nodes import UNBOUND, Binding, Meaning, Node, Word, word_at
from referee.language.model.types import ANY, Type, list_of

_FEW_ITEMS = 100


class Shape(NamedTuple):
    """What is known of a value at compile time: its type, and a list's maximum `size` if it has one."""

    type: Type
    size: int | None = None

    @property
    def is_short(self) -> bool:
        """Whether the list is known to be short, so a pass over it needs no fuel charge at run time."""
        return self.size is not None and self.size <= _FEW_ITEMS

    def collected(self, source: "Shape") -> "Shape":
        """The shape of a list with one such value for each item of `source`. Nested lists are flattened."""
        type_, size = self if self.type.is_list else (list_of(self.type), 1)
        return Shape(type_, size and source.size and size * source.size)


class Expression(Node):
    shape: Shape = field(default=Shape(ANY), init=False)

    @property
    def type(self) -> Type:
        return self.shape.type


class Number(Expression):
    digits: Word


class Quoted(Expression):
    """A quoted string. If it is used as a message, `gaps` has the expression in each pair of braces."""

    word: Word
    gaps: list[Expression] = field(default_factory=list, init=False)

    def children(self) -> list[Node]:
        return list(self.gaps)


class No(Expression):
    pass


class Reference(Expression):
    """Anything that uses a name."""

    name: Word
    binding: Binding = field(default=UNBOUND, init=False)


class Name(Reference):
    pass


class OptionValue(Reference):
    def words(self) -> list[Word]:
        """The word `option` and the name, since a reader refers to an option by both."""
        return [word_at("option", self.span._replace(stop=self.span.start + len("option"))), self.name]


class Call(Reference):
    arguments: list[Expression]

    def is_built_in(self, name: str) -> bool:
        return self.name == name and self.binding.meaning is Meaning.BUILT_IN


class Dot(Reference):
    """`owner.name`. If the owner is a list, `each` is the shape of `item.name` for one item."""

    owner: Expression
    arguments: list[Expression]
    each: Shape = field(default=Shape(ANY), init=False)
    charge: int = field(default=0, init=False)


class Lookup(Expression):
    holder: Expression
    keys: list[Expression]


class ListOf(Expression):
    items: list[Expression]


class Prefixed(Expression):
    operand: Expression


class Not(Prefixed):
    pass


class Negative(Prefixed):
    pass


class Possibly(Prefixed):
    pass


class Operation(Expression):
    left: Expression
    right: Expression


class Plus(Operation):
    pass


class Minus(Operation):
    pass


class Times(Operation):
    pass


class Divide(Operation):
    pass


class Without(Operation):
    pass


class Copies(Operation):
    pass


class Range(Operation):
    pass


class And(Operation):
    pass


class Or(Operation):
    pass


class Compare(Expression):
    left: Expression
    sign: Word
    right: Expression


class Is(Expression):
    left: Expression
    negated: bool
    right: Expression


class In(Expression):
    """`subject in source`. If `lenient`, unknowns pass if some deal puts the move's value in `source`."""

    subject: Expression
    negated: bool
    source: Expression
    lenient: bool = field(default=False, init=False)


class IsEmpty(Expression):
    subject: Expression
    negated: bool


class IsUnknown(Expression):
    subject: Expression
    negated: bool


class IsMultiple(Expression):
    subject: Expression
    negated: bool
    factor: Expression


class IsStandIn(Expression):
    subject: Expression
    negated: bool


class RulingIs(Expression):
    ruling: Word
    negated: bool
    reading: Word


class PhaseIs(Expression):
    negated: bool
    phase: Word


class IfElse(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


class Walk(Node):
    """`name in source where condition`. `charge` is the fuel spent for each item at run time."""

    name: Word
    source: Expression
    condition: Expression | None
    charge: int = field(default=0, init=False)


class Search(Expression):
    over: Walk


class Some(Search):
    pass


class NoneOf(Search):
    pass


class The(Search):
    pass


class Every(Search):
    """`every name in source has condition`."""


class Each(Expression):
    over: Walk


class ForEach(Expression):
    value: Expression
    over: Walk


# ---- Types, as written


class WrittenType(Node):
    pass


class NamedType(WrittenType):
    name: Word


class FlagType(WrittenType):
    pass


class RangeType(WrittenType):
    low: Word
    high: Word


class OptionalType(WrittenType):
    inner: WrittenType


class ListType(WrittenType):
    inner: WrittenType


class MapType(WrittenType):
    key: Word
    inner: WrittenType


class Parameter(Node):
    name: Word
    type: WrittenType


def conjuncts(condition: Expression) -> list[Expression]:
    """The parts that `and` joins, in the order in which they are tested."""
    if isinstance(condition, And):
        return conjuncts(condition.left) + conjuncts(condition.right)
    return [condition]


def local_id(node: Node) -> int | None:
    """If the node is a bare local name, the id of the node that declares it; otherwise None."""
    return node.binding.node if isinstance(node, Name) and node.binding.meaning is Meaning.LOCAL else None
