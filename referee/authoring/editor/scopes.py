"""Finds the names in scope at any line, and the type of any expression, even one the checker skipped.

The checker abandons a line at its first mistake, and skips sayings and questions while any mistake remains.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import takewhile
from operator import is_not

from referee.language.checker.declare import Declarations
from referee.language.checker.rules import RuleChecker
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import UNBOUND, Node, Span, word_at
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.tree import Tree
from referee.language.model.types import ANY, Type
from referee.language.syntax.mistakes import AlreadyReported, MistakeFound, Mistakes
from referee.language.syntax.parse import parse_gap, parse_text
from referee.language.syntax.sources import Nesting

NAME = r"[^\W\d]\w*(?:-\w+|['’]t\b)*"
# The nodes that bind a local name.
Binder = ex.Parameter | ex.Walk | ln.LetLine | ln.FieldLine


class IgnoredMistakes(Mistakes):
    """Goes on past any number of mistakes, and keeps none."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, MistakeFound | AlreadyReported)


class Scopes:
    """Finds locals and types, by asking a checker of its own about one expression at a time."""

    def __init__(self, checked: Tree, written: Nesting) -> None:
        self.tree = Tree(checked.headers, checked.top, list(checked.nodes))
        self.above = written | self.tree.above
        self.declared = Declarations(self.tree, IgnoredMistakes(), set())
        self.checker = RuleChecker(self.declared)
        self.checker.register_rules(())
        self._nodes: dict[ln.Line, list[Node]] = {}
        self._types: dict[Node, Type] = {}

    def nodes(self, line: ln.Line) -> list[Node]:
        """Every node of a line, in its sayings and between its braces too."""
        if line not in self._nodes:
            tops = [line, *(_guess_binders(line) if isinstance(line, ln.BrokenLine) else ())]
            self._nodes[line] = found = [node for top in tops for node in _descendants(top)]
            self.tree.number(node for node in found if node.id < 0)
        return self._nodes[line]

    def locals_at(self, line: ln.Line) -> dict[str, tuple[Binder, ln.Line]]:
        """The local names in use at a line, each with the node and the line that declare it."""
        found: list[tuple[Binder, ln.Line]] = []
        inner, outer = line, self.above.get(line)
        while outer:
            given: list[Binder] = [node for node in self.nodes(outer) if isinstance(node, ex.Parameter)]
            if isinstance(outer, ln.ForLine | ln.BrokenLine):
                given += [node for node in self.nodes(outer) if isinstance(node, ex.Walk)][:1]
            elif isinstance(outer, ln.PieceLine):
                given += outer.under(ln.FieldLine)
            earlier = takewhile(partial(is_not, inner), outer.body)
            lets = [one for one in earlier if isinstance(one, ln.LetLine)]
            found[:0] = [*((node, outer) for node in given), *((let, let) for let in lets)]
            inner, outer = outer, self.above.get(outer)
        found += [(node, line) for node in self.nodes(line) if isinstance(node, ex.Parameter | ex.Walk)]
        return {node.name: (node, home) for node, home in found}

    def type_of(self, node: Node, line: ln.Line) -> Type:
        """The type of an expression or of what a node declares, or ANY. It binds the names too."""
        if node not in self._types:
            self._types[node] = ANY
            with self.declared.mistakes:
                self._types[node] = self._type_of(node, line)
        return self._types[node]

    def _type_of(self, node: Node, line: ln.Line) -> Type:
        match node:
            case ex.Parameter():
                return self.declared.type(node.type)
            case ex.Walk():
                return self.type_of(node.source, line).item or ANY
            case ln.LetLine():
                return self.type_of(node.value, node)
            case ln.FieldLine():
                return self.declared.type_of(node.name, node.type, node.initial)
            case ln.OptionLine() if node.name in self.declared.options:
                return self.declared.options[node.name].type
            case ln.DefineLine() if (known := self.declared.names.get(node.name)) and known.node is node:
                return self.checker.define(node.name).result.type
            case ex.Reference() if node.binding != UNBOUND:
                return node.type
            case ex.Expression():
                return self._check_expression(node, line) if node.type == ANY else node.type
        return ANY

    def _check_expression(self, node: ex.Expression, line: ln.Line) -> Type:
        used = {name.name for name in node.find(ex.Name)}
        with self.checker.new_scope() as scope:
            for name, (binder, home) in self.locals_at(line).items():
                if name in used:
                    self.nodes(home)
                    scope.bind(name, ex.Shape(self.type_of(binder, home)), binder)
            return self.checker.value(node)


def _descendants(node: Node) -> Iterator[Node]:
    yield node
    for part in (*node.parts(), *_between_braces(node)):
        if isinstance(part, Node):
            yield from _descendants(part)


def _between_braces(node: Node) -> Iterator[Node]:
    """The nodes between braces in a node's texts. It parses those that the checker didn't reach."""
    if isinstance(node, ex.Quoted):
        done, texts = list[Node](node.gaps), [node.word]
    elif isinstance(node, ln.MoveLine):
        done, texts = node.slots, [node.notation]
    else:
        done, texts = [], getattr(node, "forms", [])
    yield from done
    gaps = [(text, gap) for text in texts for gap in PLACEHOLDER.finditer(text)]
    for text, gap in gaps[len(done) :]:
        with suppress(MistakeFound):
            yield parse_gap(text, gap, "expr" if isinstance(node, ex.Quoted) else "slot")


def _guess_binders(line: ln.BrokenLine) -> Iterator[Node]:
    """The parameters and walks on a line that can't be parsed as a whole."""
    line_text = line.span.line_text
    for found in re.finditer(rf"[(,{{]\s*({NAME}\s*:[^,(){{}}=:]+)", line_text.text):
        with suppress(MistakeFound):
            yield parse_text(found[1].replace("\n", " "), "slot", line_text.place(*found.span(1)))
    # A source runs to its condition, or to the bracket that closes around it.
    source = r"((?:[^()]|\((?:[^()]|\([^()]*\))*\))+?)"
    walk = (
        rf"(?<![\w-])(each\s+)?({NAME})\s+in\s+(?={source}(?:\s(?:where|has)\b|(?(1)(?:\sfor\s|\)|$)|(?!))))"
    )
    for found in re.finditer(walk, line_text.text):
        name = Span(line_text, *found.span(2))
        with suppress(MistakeFound):
            items = parse_text(found[3].replace("\n", " "), "expr", line_text.place(*found.span(3)))
            yield ex.Walk(word_at(found[2], name), items, None, span=name)
