"""Emits what the optimiser found, in place of the plain form. Both programs take the same shortcuts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from referee.language.codegen.code import Body, Code
from referee.language.codegen.expressions import is_worth_seeing
from referee.language.codegen.operators import steps_on
from referee.language.codegen.statements import LineEmitter
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.tree import Formula, Tree, routine_name
from referee.language.model.types import CELL, DIRECTION, list_of
from referee.language.optimiser.counting import Count
from referee.language.optimiser.reuse import NO_REUSE, Reuse
from referee.language.optimiser.shortcuts import Shortcuts
from referee.language.optimiser.uses import local_of


class ShortcutEmitter(LineEmitter):
    def __init__(self, ruleset: Ruleset, tree: Tree, traced: bool, shortcuts: Shortcuts) -> None:
        super().__init__(ruleset, tree, traced)
        self.shortcuts = shortcuts
        self.reuse = NO_REUSE
        # The steps that a loop over neighbours has put in a variable, and what a define in line was given.
        self._steps: dict[Node, Code] = {}
        self._given: dict[int | None, str] = {}

    @contextmanager
    def function(self, body: Body, reuse: Reuse = NO_REUSE) -> Iterator[Body]:
        self.module.bodies.append(body)
        outer, self.body = self.body, body
        with self.reusing(reuse):
            yield body
        self.body = outer

    @contextmanager
    def reusing(self, reuse: Reuse) -> Iterator[None]:
        outer, self.reuse = self.reuse, reuse
        yield
        self.reuse = outer

    def code_of(self, node: ex.Expression) -> Code:
        if node in self._steps:
            return self._steps[node]
        if given := self._given.get(local_of(node)):
            return Code(given, *node.shape)
        if node in self.shortcuts.constants and not self._tells(node.walk()[1:]):
            return self._folded(node)
        if (way := self.shortcuts.counts.get(node)) and not self._tells(node.children()):
            return Code(self._counted(way, node.children()[0]), *node.shape)
        if isinstance(node, ex.Name) and node in self.shortcuts.shared and node not in self.reuse.kept:
            # A trace is told of the define's rules for each player.
            function = routine_name(node.binding.node)
            return Code(f"{function}(S, me)" if self.traced else f"S.share({function}, me)", *node.shape)
        number, formula = self.reuse.kept.get(node), self.shortcuts.inlined.get(node)
        if formula and not (
            number or self.shortcuts.reuse[formula.name].kept or self._tells(node.walk()[1:])
        ):
            return Code(self._in_line(node, formula), *node.shape)
        code = super().code_of(node)
        if number:
            kept = self.body.alias(f"r{number}", "MISSING")
            return code._replace(text=f"({kept} if {kept} is not MISSING else ({kept} := {code.text}))")
        if isinstance(node, ex.Name) and node.name in self.shortcuts.steady_maps and _is_field(node):
            return code._replace(text=self.body.alias(f"m{node.binding.node}", code.text))
        return code

    def _is(self, node: ex.Is) -> str:
        left, right = node.left, node.right
        is_neighbour = isinstance(left, ex.Lookup) and left.keys[0] in self._steps
        if (
            is_neighbour
            and left.type.optional
            and local_of(right)
            and not (node.negated or right.type.optional)
        ):
            # Most neighbours are empty, and comparing none with a value is slow.
            held = self.body.keep(Code(self.compared(self.value(left)), left.type)).text
            return f"({held} is not None and {held} == {self.value(right).text})"
        return super()._is(node)

    def _tells(self, skipped: list[Node]) -> bool:
        """Whether a trace would show any of these, so that they must be worked out in their places."""
        return self.watching and any(map(is_worth_seeing, skipped))

    def _folded(self, node: ex.Expression) -> Code:
        """One that fails as the rules load is left MISSING, to fail again if play comes to it."""
        name = f"q{node.id}"
        if name not in self.module.folded:
            self.module.folded[name] = f"f{name}"
            with self.function(Body(f"f{name}", ["S", "me"], self.body.place)) as body, self.watch(False):
                body.emit(f"return {super().code_of(node).text}")
        return Code(f"({name} if {name} is not MISSING else f{name}(S, me))", *node.shape)

    def _in_line(self, node: ex.Expression, formula: Formula) -> str:
        body, texts = (
            self.body,
            self.arguments(node.arguments if isinstance(node, ex.Call) else [], formula.types),
        )
        outer, place = self._given, body.place
        self._given = {
            local.node: body.keep(Code(text, *local.shape)).text
            for local, text in zip(formula.parameters, texts, strict=True)
        }
        body.place = formula.node.place
        if formula.charge:
            body.charge(formula.charge)
        with self.watch(False), self.reusing(NO_REUSE):
            result = body.keep(self.value(formula.value))
        self._given, body.place = outer, place
        return result.text

    def _counted(self, way: Count, items: Node) -> str:
        body = self.body
        if way is Count.EQUAL:
            assert isinstance(items, ex.Each) and isinstance(items.over.condition, ex.Is)
            source = self.scanned(self.value(items.over.source))
            return f"countOf({source.text}, {self.value(items.over.condition.right).text})"
        body.emit(f"{(count := body.fresh())} = 0")
        if isinstance(items, ex.Dot):
            with self.loop(self.owner_of(items), items) as owner:
                body.emit(f"{count} += len({self.part_of(owner, items)})")
        else:
            assert isinstance(items, ex.Each)
            with self.walk(items.over):
                body.emit(f"{count} += 1")
        return count

    def lines(self, lines: Iterable[ln.Line]) -> None:
        for line in lines:
            super().lines([line])
            self.forget(line)

    def forget(self, node: Node) -> None:
        if numbers := self.reuse.stale.get(node):
            self.body.emit("".join(f"r{number} = " for number in dict.fromkeys(numbers)) + "MISSING")

    @contextmanager
    def loop(self, items: Code, node: ex.Walk | ex.Dot, also: str = "") -> Iterator[Code]:
        if around := self.shortcuts.around.get(node):
            also = f"n{node.id}"
            with self.watch(False):
                pairs = f"{self.module.derived('around', self._neighbours)}[{self.value(around.cell).text}]"
            items = Code(pairs, list_of(DIRECTION))
            self._steps |= dict.fromkeys(around.steps, Code(also, CELL))
        with super().loop(items, node, also) as item:
            self.forget(node)
            yield item

    def _neighbours(self) -> dict[str | None, list[tuple[str, str]]]:
        assert self.ruleset.grid
        steps, ways = steps_on(self.ruleset.grid), self.ruleset.kinds[DIRECTION.name].members
        return {cell: [(way, to) for way in ways if (to := row[way])] for cell, row in steps.items()}


def _is_field(node: ex.Name) -> bool:
    return node.binding.meaning in (Meaning.GAME_STATE, Meaning.PLAYER_STATE)
