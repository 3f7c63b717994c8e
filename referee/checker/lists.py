"""Compiles the expressions that make lists or search them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from referee.checker.expressions import Expressions, not_a_list_item
from referee.codegen.code import Code
from referee.model import types
from referee.model.types import ANY, FLAG, NONE, NUMBER, Type, list_of
from referee.syntax.mistakes import Node, items


class Lists(Expressions):
    def _list(self, node: Node) -> Code:
        parts = [(part, self.value(part)) for part in items(node.parts[0])]
        item = ANY
        for part, code in parts:
            if code.type.item or not (both := types.common(item, code.type)):
                raise not_a_list_item(part)
            item = both
        listed = f"[{', '.join(code.text for _part, code in parts)}]"
        if item.optional:
            listed = f"solid({listed})"
        return Code(listed, list_of(item), len(parts))

    @contextmanager
    def _collecting(self) -> Iterator[tuple[str, Callable[[Code], tuple[Type, int | None]]]]:
        """Builds a list. Lists that go into it are flattened, and none is left out."""
        body, result = self.body, self.body.fresh()

        def collect(code: Code) -> tuple[Type, int | None]:
            if code.type.is_list:
                body.emit(f"{result} += {body.scan(code).text}")
                body.emit(f"sized(len({result}))")
                return code.type, code.size
            if code.type.optional:
                code = body.keep(code)
            test = f"if {code.text} is not None: " if code.type.optional else ""
            body.emit(f"{test}{result}.append({code.text})")
            return list_of(code.type), 1

        body.emit(f"{result} = []")
        yield result, collect

    def _each(self, node: Node) -> Code:
        with self._collecting() as (result, collect), self.walk(node.parts[0]) as (item, source):
            collect(item)
        return source._replace(text=result)

    def _for_each(self, node: Node) -> Code:
        with self._collecting() as (result, collect), self.walk(node.parts[1]) as (_item, source):
            if (code := self.value(node.parts[0])).type.is_map or code.type == NONE:
                raise not_a_list_item(node.parts[0])
            type_, size = collect(code)
        return Code(result, type_, size and source.size and size * source.size)

    def _search(self, walk: Node, missing: str, found: Callable[[Code], Code]) -> Code:
        body, result = self.body, self.body.fresh()
        watching = body.watching
        body.emit(f"{result} = {missing}")
        with self.walk(walk) as (item, _source):
            answer = found(item)
            body.emit(f"{result} = {answer.text}")
            if watching:
                body.emit(self._saw(str(walk.name), item))
            body.emit("break")
        return Code(result, answer.type)

    def _some(self, node: Node) -> Code:
        return self._search(node.parts[0], "False", lambda item: Code("True", FLAG))

    def _none_of(self, node: Node) -> Code:
        return self._search(node.parts[0], "True", lambda item: Code("False", FLAG))

    def _the(self, node: Node) -> Code:
        return self._search(node.parts[0], "None", lambda item: Code(item.text, item.type.or_none()))

    def _every(self, node: Node) -> Code:
        name, source, has = node.parts
        walk = Node("walk", [name, source, Node("not", [has], has.place, has.text)], node.place, node.text)
        return self._search(walk, "True", lambda item: Code("False", FLAG))

    def _range(self, node: Node) -> Code:
        low, high = (self.typed(part, NUMBER).text for part in node.parts)
        size = max(0, int(high) - int(low) + 1) if low.isdigit() and high.isdigit() else None
        return self.body.scan(Code(f"span({low}, {high})", list_of(NUMBER), size))

    def _copies(self, node: Node) -> Code:
        count, copied = (
            self.typed(node.parts[0], NUMBER),
            self.as_list(self.value(node.parts[1]), node.parts[1]),
        )
        return self.body.scan(Code(f"copies({count.text}, {copied.text})", copied.type))

    def _without(self, node: Node) -> Code:
        whole, gone = self.items(node.parts[0]), self.as_list(self.value(node.parts[1]), node.parts[1])
        return self.less(whole, self.check(gone, whole.type, node.parts[1]))

    def less(self, whole: Code, gone: Code) -> Code:
        whole, gone = self.body.keep(whole), self.body.keep(gone)
        self.body.charge(f"(1 + len({whole.text})) * (1 + len({gone.text})) // 2")
        if self.is_bulky(whole.type):
            self.body.emit(f"for _ in {gone.text}: {self.paid(whole)}")
        return whole._replace(text=f"without({whole.text}, {gone.text})")
