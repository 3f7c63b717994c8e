"""Python source under construction.

Nothing that an author typed becomes Python: names are numbered, and texts go in by `repr`.
"""

import marshal
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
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


class CodeWriter:
    """Collects lines of Python, each with the `place` and `rule` that it comes from, and their constants."""

    def __init__(self) -> None:
        self.lines: list[tuple[str, Place | None, str | None]] = []
        self.place: Place | None = None
        self.rule: str | None = None
        self._constants: dict[object, tuple[str, Value]] = {}
        self._indent = self._variables = 0

    def emit(self, text: str) -> None:
        self.lines.append((" " * self._indent + text, self.place, self.rule))

    def constant(self, value: Value, key: object = None) -> str:
        """The name of a global that has this value. One that can't be hashed needs a `key`."""
        return self._constants.setdefault(key or value, (f"c{len(self._constants)}", value))[0]

    def new_variable(self, value: str = "") -> str:
        self._variables += 1
        if value:
            self.emit(f"t{self._variables} = {value}")
        return f"t{self._variables}"

    def in_variable(self, code: Code) -> Code:
        """Puts the value in a variable, to be used more than once."""
        return code if code.text.isidentifier() else code._replace(text=self.new_variable(code.text))

    def charge(self, steps: int | str) -> None:
        if steps:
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

    def function(self, name: str, parameters: list[str], place: Place | None) -> AbstractContextManager[None]:
        """Emits the block as a function, which takes the state and a seat before the `parameters`."""
        self.place, self.rule, self._variables = place, None, 0
        return self.block(f"def {name}({', '.join(['S', 'me', *parameters])}):")

    @contextmanager
    def if_unseen(self, statement: str) -> Iterator[None]:
        """Emits the block, and a statement that runs if the block looks at an unknown value."""
        with self.block("try:"):
            yield
        self.emit(f"except Unseen: {statement}")

    def compile(self, finders: dict[str, LegalFormFinders]) -> Program:
        try:
            code = compile("\n".join(line[0] for line in self.lines), "<rules>", "exec")
        except SyntaxError as error:
            place = self.lines[(error.lineno or 1) - 1][1]
            if place is None or "too many" not in error.msg:
                raise
            raise nested_too_deeply(place) from None
        sources = [(place, rule) for _text, place, rule in self.lines]
        return Program(marshal.dumps(code), dict(self._constants.values()), sources, finders)
