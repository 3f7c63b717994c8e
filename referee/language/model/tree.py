"""The checked tree, which the compiler produces. Other packages read a ruleset's logic only from it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from referee.language.model import lines as ln
from referee.language.model.expressions import Call, Dot, Expression, Name, Reference, Shape
from referee.language.model.lines import Line
from referee.language.model.nodes import Meaning, N, Node
from referee.language.model.terms import Function, Home, Note, Role, Standing, Uses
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
    """A part of the tree that becomes one Python function. It spends `charge` steps of fuel on entry.

    If `move` is set, the function takes the move's parameters (`about`) and then the move's values.
    If `outside_play` is set, the routine is never traced.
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
    """A routine that evaluates `value`, checks it against the type `wanted`, and copies it if `stored`."""

    value: Expression
    wanted: Type | None = None
    stored: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Procedure(Routine):
    """A routine that runs its `lines` and then its rules. `about` has the locals in scope for the rules."""

    role: Role
    lines: list[Line] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    about: list[Local] = field(default_factory=list)
    first_fit: bool = False


@dataclass(eq=False, repr=False, kw_only=True)
class Adjusted(Procedure):
    """A routine for a define that rules adjust: it calls `own`, then lets each rule change the result."""

    own: Function
    value: Local


@dataclass(eq=False, repr=False)
class Maker(Routine):
    """A routine that makes a piece from its parts. `defaults` has the value of each optional part."""

    defaults: dict[str, Expression] = field(default_factory=dict)


@dataclass(eq=False, repr=False, kw_only=True)
class Speech(Routine):
    """A routine that gives a saying's subject, as (type, value), and its message; or None if silent."""

    saying: ln.Saying


@dataclass(repr=False)
class Tree:
    """A ruleset's checked lines. `headers` has each file's title line; `top`, the merged top-level lines.

    A node's id is its index in `nodes`. A routine or a define comes after the defines that it uses.
    `muted` has a base's sayings, questions, meters and aims that a variant has invalidated.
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
        """The phase that this one repeats, or the phase itself if it repeats none."""
        return next((other for other in self.declarations(ln.PhaseLine) if other.name == phase.phase), phase)

    def lines(self) -> Iterator[Line]:
        return (line for top in self.top for line in top.lines())

    def lines_run_by(self, tops: Iterable[Line]) -> list[Line]:
        """The lines within `tops`, and within the actions that they call."""
        lines, seen = [line for top in tops for line in top.lines()], set[Node]()
        for line in lines:
            action = isinstance(line, ln.DoLine) and self.nodes[line.action.binding.node or 0]
            if isinstance(action, Line) and action not in seen:
                seen.add(action)
                lines += action.lines()
        return lines

    def logic(self, rule: str) -> list[Line]:
        """A rule's own lines, and then those of each part that continues it."""
        return [line for part in self.rules[rule] for line in part.logic]

    def whens(self, rule: str) -> list[ln.WhenLine]:
        return [line for part in self.rules[rule] for line in part.whens]

    def find(self, rule: str, form: type[N]) -> list[N]:
        """The nodes of one form, anywhere in a rule."""
        return [node for top in self.logic(rule) for line in top.lines() for node in line.find(form)]

    def uses(self, nodes: Iterable[Node]) -> Uses:
        used = references(nodes)
        names, owners = {str(one.name) for one in used}, {one.binding.node for one, _part in _dotted(used)}
        defines = {str(one.name) for one in used if one.binding.meaning is Meaning.DEFINE}
        defines -= {name for name, define in self.defines.items() if define.changed_by}
        counted = [one.arguments[0] for one in used if isinstance(one, Call) and one.name == "count"]
        values = {one.binding.node for one in used if one not in counted}
        unread = dict(self.defines)
        for one in used:
            if one.binding.meaning is Meaning.DEFINE and (define := unread.pop(one.name, None)):
                used += references([define, *define.under(ln.LetLine)])
        of_all_players = {str(part) for holder, part in _dotted(used) if holder.name == "players"}
        return Uses(names, defines, values, owners, {str(one.name) for one in used}, of_all_players)

    @cached_property
    def above(self) -> dict[Line, Line]:
        """Maps each indented line to its parent, and each unindented rule to the line that it changes."""
        return {inner: line for line in self.lines() for inner in (*line.body, *line.changed_by)}

    def top_of(self, line: Line) -> Line:
        return self.top_of(self.above[line]) if line in self.above else line


def with_amending_rules(top: Line) -> Iterator[Line]:
    """Yields a line and, recursively, the lines under it and the unindented rules that change it."""
    yield top
    for line in (*top.body, *top.changed_by):
        yield from with_amending_rules(line)


def routine_name(node: int | None) -> Function:
    """The name of the function for the node with this id."""
    return f"f{node}"


def references(nodes: Iterable[Node]) -> list[Reference]:
    return [reference for node in nodes for reference in node.find(Reference)]


def _dotted(used: list[Reference]) -> list[tuple[Name, str]]:
    """A (name, part) pair for each `name.part` among the references."""
    return [(one.owner, one.name) for one in used if isinstance(one, Dot) and isinstance(one.owner, Name)]


def declarations_in(nodes: Iterable[Node]) -> set[int | None]:
    """The ids of the nodes that declare the names used in `nodes`."""
    return {reference.binding.node for reference in references(nodes)} - {None}


def home(line: Line) -> Home:
    return Home(line.topic, str(line.name) if isinstance(line, ln.NamedLine) else "")


def notes(line: Line) -> list[Note]:
    return [
        Note(Standing(note.standing) if note.standing else None, str(note.sentence))
        for note in line.under(ln.NoteLine)
    ]
