"""The names in use at one point of a routine, and all that the routine has touched so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from referee.language.model.expressions import Shape
from referee.language.model.nodes import Node
from referee.language.model.ruleset import Function, Rule
from referee.language.model.tree import Local


@dataclass(eq=False)
class Scope:
    names: dict[str, Local] = field(default_factory=dict)
    rule: Rule | None = None
    reads: set[str] = field(default_factory=set)
    options: set[str] = field(default_factory=set)
    actions: set[Function] = field(default_factory=set)
    asks: set[str] = field(default_factory=set)
    # The rules that adjust a value which it uses, and those of `score`, `team` and the like that it uses.
    adjusted_by: set[str] = field(default_factory=set)
    rankings: set[str] = field(default_factory=set)
    uses_state: bool = False
    uses_player: bool = False
    # Whether it rests on a define that is assumed or a stand-in.
    guessed: bool = False
    # Whether it must run at each use, even if it reads no state.
    varies: bool = False
    makes_pieces: bool = False
    # How many defines deep it reaches.
    nesting: int = 0

    def bind(self, name: str, shape: Shape, node: Node) -> Local:
        self.names[name] = local = Local(str(name), shape, node.id)
        return local

    @contextmanager
    def block(self) -> Iterator[None]:
        """Names given inside it end with it."""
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

    def call(self, other: "Scope", same_player: bool) -> None:
        """Takes on all that a define touches."""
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
