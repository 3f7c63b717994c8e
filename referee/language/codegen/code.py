"""Python source under construction.

Nothing that an author typed becomes Python: names are numbered, and texts go in by `repr`.
"""

import marshal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from referee import limits
from referee.errors import Place
from referee.language.model.expressions import Shape
from referee.language.model.ruleset import LegalFormFinders, Program
from referee.language.model.types import Type
from referee.language.model.values import Value
from referee.language.syntax.mistakes import nested_too_deeply


class Code(NamedTuple):
    """A Python expression, and what is known of its value."""

    text: str
    type: Type
    size: int | None = None

    @property
    def is_short(self) -> bool:
        return Shape(self.type, self.size).is_short


class PythonLine(NamedTuple):
    indent: int
    text: str
    place: Place | None
    rule: str | None


@dataclass(eq=False)
class Body:
    """One Python function being built. `place` and `rule` are the source of the lines now being emitted."""

    name: str
    parameters: list[str]
    place: Place | None
    rule: str | None = None
    lines: list[PythonLine] = field(default_factory=list)
    _indent: int = 1
    _count: int = 0

    def emit(self, text: str) -> None:
        self.lines.append(PythonLine(self._indent, text, self.place, self.rule))

    def new_variable(self) -> str:
        self._count += 1
        return f"t{self._count}"

    def in_variable(self, code: Code) -> Code:
        """Puts the value in a variable, to be used more than once."""
        if code.text.isidentifier():
            return code
        name = self.new_variable()
        self.emit(f"{name} = {code.text}")
        return code._replace(text=name)

    def charge(self, steps: int | str) -> None:
        self.emit(f"S.fuel -= {steps}")
        self.emit("if S.fuel < 0: out_of_steps()")

    def check_length(self, items: str) -> None:
        """Emits a check that a list which has just grown is within the limit on length."""
        self.emit(f"if len({items}) > {limits.LIST_LENGTH}: check_length(len({items}))")

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.emit(header)
        length = len(self.lines)
        self._indent += 1
        yield
        if len(self.lines) == length:
            self.emit("pass")
        self._indent -= 1

    @contextmanager
    def held_back(self) -> Iterator[list[PythonLine]]:
        """Diverts the block's lines to a list, one indent deeper, for the caller to put under an `if`."""
        lines, self.lines = self.lines, []
        self._indent += 1
        yield self.lines
        self.lines = lines
        self._indent -= 1


class Module:
    """The functions of a ruleset, and the constants that they refer to."""

    def __init__(self) -> None:
        self.bodies: list[Body] = []
        self.constants: dict[str, Value] = {}
        self.finders: dict[str, LegalFormFinders] = {}
        self._names: dict[object, str] = {}

    def constant(self, value: Value, key: object = None) -> str:
        name = self._names.setdefault(value if key is None else key, f"c{len(self._names)}")
        self.constants[name] = value
        return name

    def lazy_constant(self, key: object, make: Callable[[], Value]) -> str:
        """Gives the name of a costly constant, calling `make` only the first time for each key."""
        return self._names.get(key) or self.constant(make(), key)

    def program(self) -> Program:
        """Compiles the functions, and notes where each line comes from."""
        lines: list[PythonLine] = []
        for body in self.bodies:
            start = body.lines[0] if body.lines else PythonLine(1, "pass", body.place, None)
            lines.append(start._replace(indent=0, text=f"def {body.name}({', '.join(body.parameters)}):"))
            lines += body.lines or [start]
        source = "\n".join(" " * line.indent + line.text for line in lines)
        try:
            code = compile(source, "<rules>", "exec")
        except SyntaxError as error:
            place = lines[(error.lineno or 1) - 1].place
            if place is None or "too many" not in error.msg:
                raise
            raise nested_too_deeply(place) from None
        places = [(line.place, line.rule) for line in lines]
        return Program(marshal.dumps(code), self.constants, places, self.finders)
