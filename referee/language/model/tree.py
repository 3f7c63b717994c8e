"""The checked tree: the compiler's product, and all that any other part knows of a ruleset's logic."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from referee.language.model import lines as ln
from referee.language.model.expressions import Expression, Reference, Shape
from referee.language.model.lines import Line
from referee.language.model.nodes import N, Node
from referee.language.model.terms import Function, Home, Note, Role, Standing
from referee.language.model.types import Type


class Local(NamedTuple):
    """A parameter, or a name from `let` or a loop. `node` is the id of what declares it."""

    name: str
    shape: Shape
    node: int


class Clause(NamedTuple):
    """A rule, and those of its lines that one routine runs if the rule fits."""

    rule: ln.RulePart
    lines: list[Line]


@dataclass(eq=False, repr=False)
class Routine:
    """A part of the tree that the engine or a rule can call. It pays `charge` steps as it begins.

    One that belongs to a `move` is given what the move is about, and then the move's values.
    One that is `outside_play` is never traced.
    """

    name: Function
    node: Node
    parameters: list[Local] = field(default_factory=list)
    move: ln.MoveLine | None = None
    charge: int = 0
    outside_play: bool = False

    @property
    def types(self) -> list[Type]:
        return [local.shape.type for local in self.parameters]


@dataclass(eq=False, repr=False, kw_only=True)
class Formula(Routine):
    """Gives a value, which is held in play to the type `wanted`, and copied if it is to be `stored`."""

    value: Expression
    wanted: Type | None = None
    stored: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Procedure(Routine):
    """Runs its own `lines` and then its rules, which are `about` the names in use at that point."""

    role: Role
    lines: list[Line] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    about: list[Local] = field(default_factory=list)
    first_fit: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Adjusted(Procedure):
    """Gives a define's value: what its `own` routine gives, as each of its rules in turn changes it."""

    own: Function
    value: Local


@dataclass(eq=False, repr=False)
class Maker(Routine):
    """Makes a piece from its parts. `defaults` has the value of each that may be left out."""

    defaults: dict[str, Expression] = field(default_factory=dict)


@dataclass(eq=False, repr=False, kw_only=True)
class Speech(Routine):
    """Gives a saying's subject, as a type and a value, and its message; or None if it has none to give."""

    saying: ln.Saying


@dataclass(repr=False)
class Tree:
    """A ruleset's checked lines. `headers` has each file's title, and `top` the unindented lines, merged.

    A node's id is its index in `nodes`. A routine or a define comes after the defines that it uses.
    `muted` has the sayings, questions and aims of a base that no longer make sense with its variants.
    """

    headers: list[ln.GameLine]
    top: list[Line]
    nodes: list[Node] = field(default_factory=list)
    rules: dict[str, list[ln.RulePart]] = field(default_factory=dict)
    defines: dict[str, ln.DefineLine] = field(default_factory=dict)
    routines: dict[Function, Routine] = field(default_factory=dict)
    muted: list[Line] = field(default_factory=list)

    def number(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            node.id = len(self.nodes)
            self.nodes.append(node)

    def declarations(self, form: type[N]) -> list[N]:
        return [line for line in self.top if isinstance(line, form)]

    def played_in(self, phase: ln.PhaseLine) -> ln.PhaseLine:
        """The phase itself, or the one that it plays again."""
        return next((other for other in self.declarations(ln.PhaseLine) if other.name == phase.phase), phase)

    def lines(self) -> Iterator[Line]:
        return (line for top in self.top for line in top.lines())

    def logic(self, rule: str) -> list[Line]:
        """A rule's own lines, and then those of each part that continues it."""
        return [line for part in self.rules[rule] for line in part.logic]

    def whens(self, rule: str) -> list[ln.WhenLine]:
        return [line for part in self.rules[rule] for line in part.whens]

    def find(self, rule: str, form: type[N]) -> list[N]:
        """The nodes of one form, anywhere in a rule."""
        return [node for top in self.logic(rule) for line in top.lines() for node in line.find(form)]

    @cached_property
    def above(self) -> dict[Line, Line]:
        """The line that each indented one stands under, and that each rule by itself changes."""
        return {inner: line for line in self.lines() for inner in (*line.body, *line.changed_by)}

    def top_of(self, line: Line) -> Line:
        return self.top_of(self.above[line]) if line in self.above else line


def with_amending_rules(top: Line) -> Iterator[Line]:
    """A line and all under it, each followed by the rules that change it."""
    yield top
    for line in (*top.body, *top.changed_by):
        yield from with_amending_rules(line)


def routine_name(node: int | None) -> Function:
    """The name of the function for the node with this id."""
    return f"f{node}"


def references(nodes: Iterable[Node]) -> list[Reference]:
    return [reference for node in nodes for reference in node.find(Reference)]


def declarations_in(nodes: Iterable[Node]) -> set[int | None]:
    """The ids of what declares each name that the nodes use."""
    return {reference.binding.node for reference in references(nodes)} - {None}


def home(line: Line) -> Home:
    return Home(line.topic, str(line.name) if isinstance(line, ln.NamedLine) else "")


def notes(line: Line) -> list[Note]:
    return [
        Note(Standing(note.standing) if note.standing else None, str(note.sentence))
        for note in line.under(ln.NoteLine)
    ]
