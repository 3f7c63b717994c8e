"""Python source under construction.

Nothing that an author typed becomes Python: names are numbered, and texts go in by `repr`.
"""

import marshal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.errors import Place
from referee.i18n import _
from referee.model.ruleset import Program
from referee.model.types import Type
from referee.model.values import Value
from referee.syntax.mistakes import MistakeFound

# Work of at most this many lines is added to its caller's cost, so that short loops never count as they run.
SMALL_COST = 5_000
# The steps that a message, a remark or an entry in the trace costs, since each is kept.
RECORD_COST = 25


class Code(NamedTuple):
    """A Python expression. `size` bounds a list's length where that is known beforehand."""

    text: str
    type: Type
    size: int | None = None


class Line(NamedTuple):
    indent: int
    text: str
    place: Place | None
    rule: str | None


@dataclass(eq=False)
class Body:
    """One function, and what it touches."""

    name: str
    parameters: list[str]
    place: Place | None
    rule: str | None = None
    lines: list[Line] = field(default_factory=list)
    scope: dict[str, Code] = field(default_factory=dict)
    indent: int = 1
    cost: int = 0
    # Whether the values that a rule looks at go into the trace just now.
    watching: bool = False
    depth: str = "0"
    reads: set[str] = field(default_factory=set)
    uses_state: bool = False
    uses_player: bool = False
    # Whether it rests on a define that is assumed or a stand-in.
    guessed: bool = False
    # Whether it must run at each use, even if it reads no state.
    varies: bool = False
    makes_pieces: bool = False
    # How many defines deep it reaches.
    nesting: int = 0
    options: set[str] = field(default_factory=set)
    actions: set[str] = field(default_factory=set)
    asks: set[str] = field(default_factory=set)
    aliases: dict[str, str] = field(default_factory=dict)
    # The variable that holds each list of facts that its traced rules are about.
    facts: dict[str, str] = field(default_factory=dict)
    _count: int = 0

    def emit(self, text: str) -> None:
        self.lines.append(Line(self.indent, text, self.place, self.rule))
        self.cost += 1 + len(text) // 40

    def fresh(self) -> str:
        self._count += 1
        return f"v{self._count}"

    def keep(self, code: Code) -> Code:
        """The value in a variable, to be used more than once."""
        if code.text.isidentifier():
            return code
        name = self.fresh()
        self.emit(f"{name} = {code.text}")
        return code._replace(text=name)

    def alias(self, name: str, text: str) -> str:
        """A variable that is set once, as the function begins."""
        self.aliases[name] = text
        return name

    def call(self, other: "Body", same_player: bool) -> None:
        """Takes on all that a function which this one calls touches."""
        self.reads |= other.reads
        self.options |= other.options
        self.uses_state |= other.uses_state
        self.uses_player |= other.uses_player and same_player
        self.varies |= other.varies
        self.cost += other.cost

    def parameter(self, name: str, type_: Type) -> str:
        self.scope[name] = Code(variable := self.fresh(), type_)
        return variable

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.emit(header)
        length, indent, scope = len(self.lines), self.indent, dict(self.scope)
        self.indent += 1
        try:
            yield
        finally:
            if len(self.lines) == length:
                self.emit("pass")
            self.indent, self.scope = indent, scope

    @contextmanager
    def aside(self) -> Iterator[list[Line]]:
        """Holds back the lines emitted, one level in, for work that may never need doing."""
        held: list[Line] = []
        lines, self.lines = self.lines, held
        self.indent += 1
        try:
            yield held
        finally:
            self.lines = lines
            self.indent -= 1

    @contextmanager
    def loop(self, items: Code) -> Iterator[Code]:
        """A loop that pays for its work from the step budget."""
        items, item = self.keep(items), self.fresh()
        at, outside, self.cost = len(self.lines), self.cost, 0
        watching, self.watching = self.watching, False
        try:
            with self.block(f"for {item} in {items.text}:"):
                yield Code(item, items.type.inner)
        finally:
            self.watching = watching
        if items.size is not None and items.size * self.cost <= SMALL_COST:
            self.cost = outside + items.size * self.cost
        else:
            self.charge(f"len({items.text}) * {self.cost}", at)
            self.cost = outside + 2

    def charge(self, amount: str, at: int | None = None) -> None:
        at = len(self.lines) if at is None else at
        texts = (f"S.fuel -= {amount}", "if S.fuel < 0: exhausted()")
        self.lines[at:at] = [Line(self.indent, text, self.place, self.rule) for text in texts]

    def scan(self, items: Code) -> Code:
        """Pays for one quick pass over a list."""
        if items.size is not None and items.size <= 100:
            self.cost += items.size // 4
            return items
        items = self.keep(items)
        self.charge(f"len({items.text})")
        return items

    def settle_cost(self, always: bool = False) -> None:
        if always or self.cost > SMALL_COST:
            self.charge(str(self.cost), 0)
            self.cost = 2


class Module:
    """The functions of a ruleset, and the constants that they refer to."""

    def __init__(self) -> None:
        self.bodies: dict[str, Body] = {}
        self.constants: dict[str, Value] = {}
        self._names: dict[object, str] = {}

    def function(self, parameters: list[str], place: Place | None, name: str | None = None) -> Body:
        body = Body(name or f"f{len(self.bodies)}", parameters, place)
        self.bodies[body.name] = body
        return body

    def constant(self, value: Value, key: object = None) -> str:
        name = self._names.setdefault(value if key is None else key, f"c{len(self._names)}")
        self.constants[name] = value
        return name

    def derived(self, key: object, make: Callable[[], Value]) -> str:
        """A constant that takes some work to make, and so is made once."""
        return self._names.get(key) or self.constant(make(), key)

    def program(self) -> Program:
        lines: list[Line] = []
        for body in self.bodies.values():
            start = body.lines[0] if body.lines else Line(1, "pass", body.place, None)
            lines.append(start._replace(indent=0, text=f"def {body.name}({', '.join(body.parameters)}):"))
            lines += [
                start._replace(indent=1, text=f"{name} = {text}") for name, text in body.aliases.items()
            ]
            lines += body.lines or [start]
        source = "\n".join(" " * line.indent + line.text for line in lines)
        try:
            code = compile(source, "<rules>", "exec")
        except SyntaxError as error:
            place = lines[(error.lineno or 1) - 1].place
            if place is None or "too many" not in error.msg:
                raise
            raise MistakeFound(
                _("this line is nested too deeply; give part of it a name with 'define'"), place
            ) from None
        return Program(marshal.dumps(code), self.constants, [(line.place, line.rule) for line in lines])
