"""Emits expressions: the helpers that all forms share, and each operator. names.py has the rest.

In the Python, `S` is the state and `me` the player's seat. `vN` is the name that node N declares.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from referee.language.codegen.code import Code, CodeWriter
from referee.language.model import expressions as ex
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.tree import Tree
from referee.language.model.types import ANY, CELL, NONE, NUMBER, Type, list_of
from referee.language.model.values import Message

_FEW_PARTS = 10
# The values of these names are too obvious to be worth tracing.
_NOT_TRACED = (Meaning.LOCAL, Meaning.BUILT_IN, Meaning.MEMBER, Meaning.KIND, Meaning.EDGE, Meaning.LANDMARK)


class ExpressionEmitter(CodeWriter):
    """Emits expressions. The method `_FORM` gives the Python for a node, and may emit lines before it."""

    def __init__(self, ruleset: Ruleset, tree: Tree, traced: bool) -> None:
        super().__init__()
        self.ruleset, self.tree, self.traced = ruleset, tree, traced
        # Whether the expressions now being emitted report their values to the trace.
        self.traces_values = False
        # What `runtime.without` needs for each `without` that takes items out of a list on the table.
        self.take_arguments: dict[Node, str] = {}
        # Expressions whose value must not be none. A table lookup among them reports the missing row.
        self.required: set[Node] = set()
        # For each loop that may lose items on its way, the Python that finds them on the table.
        self.on_table: dict[Node, str] = {}

    @contextmanager
    def tracing_values(self, on: bool) -> Iterator[None]:
        outer, self.traces_values = self.traces_values, on and self.traced
        yield
        self.traces_values = outer

    def value(self, node: ex.Expression, wanted: Type | None = None) -> Code:
        """The Python for an expression. When tracing, it also reports values that are worth seeing."""
        if wanted and not wanted.optional:
            self.required.add(node)
        text = getattr(self, f"_{node.form}")(node)
        if self.traces_values and _is_worth_tracing(node):
            text = self.trace_value(node.text, node.type, text, node)
        return Code(text, *node.shape)

    def text(self, node: ex.Expression) -> str:
        return self.value(node).text

    def trace_value(self, label: str, type_: Type, value: str, node: Node) -> str:
        return f"S.trace.saw({str(label)!r}, {self.constant(type_)}, {value}, {node.id})"

    def as_list(self, code: Code) -> Code:
        if code.type.is_list:
            return code
        if not code.type.optional:
            return Code(f"[{code.text}]", list_of(code.type), 1)
        name, item = self.in_variable(code).text, ANY if code.type == NONE else code.type
        return Code(f"([] if {name} is None else [{name}])", list_of(item), 1)

    def arguments(self, nodes: list[ex.Expression], wanted: list[Type]) -> list[str]:
        return [*map(self.check_fits, [*map(self.value, nodes, wanted)], wanted)]

    def check_fits(self, code: Code, wanted: Type) -> str:
        """Wraps the code in run-time checks for none and for bounds, where `wanted` calls for them."""
        text = code.text
        if code.type.optional and not wanted.optional:
            call = f"check_not_none({text})"
            text = f"({call} if {text} is None else {text})" if text.isidentifier() else call
        if wanted.bounds and wanted.bounds != code.type.bounds:
            return f"check_bounds({text}, {wanted.bounds[0]}, {wanted.bounds[1]})"
        if wanted.item and (bounds := wanted.core.bounds) and code.size != 0:
            paid = self.pay_for_deep_size(code._replace(text=text))
            return f"check_all_bounds({paid}, {bounds[0]}, {bounds[1]})"
        return text

    def grid_table(self, name: str) -> str:
        """The constant for one of the Grid's lookup tables."""
        return self.constant(getattr(self.ruleset.grid, name), name)

    def message(self, node: ex.Quoted) -> str:
        """The Python that makes a Message from a quoted text and its {values}."""
        text, facts = str(node.word), ""
        for label, gap in zip(PLACEHOLDER.findall(text), node.gaps, strict=True):
            variable = self.new_variable()
            with self.if_unseen(f"{variable} = Unknown()"), self.tracing_values(False):
                self.emit(f"{variable} = {self.pay_for_deep_size(self.value(gap))}")
            facts += f", ({label!r}, {self.constant(gap.type)}, {variable})"
        return f"message({text!r}{facts})" if facts else self.constant(Message(text))

    # ---- Loops

    @contextmanager
    def loop(self, items: Code, node: ex.Walk | ex.Dot, also: str = "") -> Iterator[Code]:
        """Emits a loop around the block. If the items are pairs, `also` names the second variable."""
        walked, names = self.in_variable(items).text, f"v{node.id}, {also}" if also else f"v{node.id}"
        self.charge(node.charge and f"len({walked}) * {node.charge}")
        if node in self.on_table:
            walked = f"still_there({walked}, {self.on_table[node]})"
        with self.block(f"for {names} in {walked}:"), self.tracing_values(False):
            yield Code(f"v{node.id}", items.type.inner)

    def loop_over_source(self, node: ex.Walk) -> AbstractContextManager[Code]:
        return self.loop(self.value(node.source), node)

    @contextmanager
    def walk(self, node: ex.Walk, negated: bool = False) -> Iterator[Code]:
        """Emits a loop whose block runs for each item that meets the condition (fails it, if `negated`)."""
        with self.loop(self.value(node.source), node) if negated else self.loop_over_source(node) as item:
            if node.condition and negated:
                self.emit(f"if {self.text(node.condition)}: continue")
            elif node.condition:
                for part in ex.conjuncts(node.condition):
                    self.emit(f"if not {self.text(part)}: continue")
            yield item

    def collect(self, result: str, code: Code) -> None:
        """Emits an append to the list `result`. A list is flattened into it, and `none` is skipped."""
        if code.type.is_list:
            self.emit(f"{result} += {self.pay_for_scan(code)}")
            self.check_length(result)
        elif code.type.optional:
            item = self.in_variable(code).text
            self.emit(f"if {item} is not None: {result}.append({item})")
        else:
            self.emit(f"{result}.append({code.text})")

    # ---- Charging fuel at run time, where a value's size isn't known. Each gives the Python for the value.

    def is_bulky(self, type_: Type) -> bool:
        """Whether a value can be far larger than its length suggests: a map, or pieces with much in them."""
        piece = self.ruleset.pieces.get(type_.core.name)
        parts = piece.fields if piece else []
        return type_.is_map or len(parts) > _FEW_PARTS or any(part.type.item for part in parts)

    def pay_for_deep_size(self, code: Code) -> str:
        """Wraps the code in a call that spends fuel by the value's size, unless it is known to be small."""
        if not self.is_bulky(code.type) and (code.is_short or not code.type.is_list):
            return code.text
        deep = code.type.is_map or code.type.core.name in self.ruleset.pieces
        return f"{'pay_for_deep_size' if deep else 'pay_per_item'}(S, {code.text})"

    def pay_for_scan(self, items: Code) -> str:
        """Emits a charge for one pass over a list, unless the list is known to be short."""
        if not items.is_short:
            items = self.in_variable(items)
            self.charge(f"len({items.text})")
        return items.text

    def pay_for_comparing(self, code: Code) -> str:
        if self.is_bulky(code.type):
            return self.pay_for_deep_size(code)
        return self.pay_for_scan(code) if code.type.is_list else code.text

    def join_lists(self, one: str, other: str) -> str:
        self.check_length(both := self.new_variable(f"({one} + {other})"))
        self.charge(f"len({both})")
        return both

    def remove_items(self, whole: Code, gone: Code, taking: str) -> str:
        whole, gone = self.in_variable(whole), self.in_variable(gone)
        self.charge(f"(1 + len({whole.text})) * (1 + len({gone.text})) // 2")
        if self.is_bulky(whole.type):
            self.emit(f"for _ in {gone.text}: {self.pay_for_deep_size(whole)}")
        return f"without({whole.text}, {gone.text}{taking})"

    # ---- Arithmetic, comparisons and logic

    def _binary(self, form: str, node: ex.Operation | ex.Compare) -> str:
        wanted = NUMBER if node.left.type.name == NUMBER.name else None
        return form.format(self.value(node.left, wanted).text, self.value(node.right, wanted).text)

    def _plus(self, node: ex.Plus) -> str:
        if node.type.is_list:
            return self.join_lists(self.text(node.left), self.as_list(self.value(node.right)).text)
        if node.type.name == CELL.name:
            return self._binary(self.grid_table("step") + "[{}][{}]", node)
        return self._binary("check_bounds({} + {})", node)

    def _minus(self, node: ex.Minus) -> str:
        return self._binary("check_bounds({} - {})", node)

    def _times(self, node: ex.Times) -> str:
        return self._binary("check_bounds({} * {})", node)

    def _divide(self, node: ex.Divide) -> str:
        return self._binary("({} // {})", node)

    def _negative(self, node: ex.Negative) -> str:
        return f"(-{self.text(node.operand)})"

    def _compare(self, node: ex.Compare) -> str:
        """Emits a comparison. A sum with unknown terms can still be compared, if their bounds decide it."""
        form = f"({{}} {node.sign} {{}})"
        if not (terms := self._bounded_terms(node.left)):
            return self._binary(form, node)
        (items, part, bounds), result = terms, self.new_variable()
        with self.block("try:"):
            self.emit(f"{result} = {self._binary(form, node)}")
        with self.block("except Unseen:"):
            listed, other = self.pay_for_scan(self.value(items)), self.text(node.right)
            self.emit(f"{result} = compare_sum({listed}, {part}, {bounds}, {str(node.sign)!r}, {other})")
        return result

    def _bounded_terms(self, node: ex.Expression) -> tuple[ex.Expression, int | None, tuple[int, int]] | None:
        """For a sum of numbers with bounds, gives the list, the index of the summed part, and the bounds."""
        if not (isinstance(node, ex.Call) and node.is_built_in("sum")):
            return None
        (terms,) = node.arguments
        if not (terms.type.item and (bounds := terms.type.inner.bounds)):
            return None
        if isinstance(terms, ex.Dot) and terms.binding.meaning is Meaning.PART and terms.owner.type.is_list:
            part = self.ruleset.pieces[terms.owner.type.core.name].part(terms.name)
            return None if part.type.optional or part.type.item else (terms.owner, part.index, bounds)
        return terms, None, bounds

    def _is(self, node: ex.Is) -> str:
        left, right = self.value(node.left), self.value(node.right)
        if NONE in (left.type, right.type):
            other = self.in_variable(left if right.type == NONE else right)
            return f"({other.text} is {_not_if(node.negated)}None)"
        if left.type.is_list:
            return f"({_not_if(node.negated)}equal({self.pay_for_comparing(left)}, {right.text}))"
        return f"({self.pay_for_comparing(left)} {'!=' if node.negated else '=='} {right.text})"

    def _is_empty(self, node: ex.IsEmpty) -> str:
        return f"({_not_if(node.negated)}not {self.text(node.subject)})"

    def _is_unknown(self, node: ex.IsUnknown) -> str:
        return f"({_not_if(not node.negated)}is_known({self.pay_for_deep_size(self.value(node.subject))}))"

    def _is_multiple(self, node: ex.IsMultiple) -> str:
        number, factor = self.arguments([node.subject, node.factor], [NUMBER, NUMBER])
        return f"({number} % {factor} {'!=' if node.negated else '=='} 0)"

    def _in(self, node: ex.In) -> str:
        if isinstance(source := node.source, ex.Range):
            low, number, high = map(self.text, (source.left, node.subject, source.right))
            return f"({_not_if(node.negated)}{low} <= {number} <= {high})"
        if not node.lenient:
            subject = self.text(node.subject)
            return f"({subject} {_not_if(node.negated)}in {self.pay_for_comparing(self.value(source))})"
        result = self.new_variable()
        item, items = self.in_variable(self.value(node.subject)), self.in_variable(self.value(source))
        self.emit(f"try: {result} = {item.text} in {self.pay_for_comparing(items)}")
        about = f"{items.text}, {item.text}, {self.constant(item.type)}, {self.rule!r}"
        self.emit(f"except Unseen: {result} = S.must_hold({about})")
        return result

    def _not(self, node: ex.Not) -> str:
        return f"(not {self.text(node.operand)})"

    def _and(self, node: ex.Operation) -> str:
        left, start = self.text(node.left), len(self.lines)
        right = self.text(node.right)
        if len(self.lines) == start:
            return f"({left} {node.form} {right})"
        # The right side needs lines of its own, which mustn't run if the left side settles it.
        self.lines, lines = self.lines[:start], self.lines[start:]
        result = self.new_variable(left)
        with self.block(f"if {_not_if(isinstance(node, ex.Or))}{result}:"):
            self.lines += [(f" {text}", place, rule) for text, place, rule in lines]
            self.emit(f"{result} = {right}")
        return result

    _or = _and

    def _if_else(self, node: ex.IfElse) -> str:
        result = self.new_variable()
        with self.block(f"if {self.text(node.condition)}:"):
            self.emit(f"{result} = {self.text(node.then)}")
        with self.block("else:"):
            self.emit(f"{result} = {self.text(node.otherwise)}")
        return result

    def _possibly(self, node: ex.Possibly) -> str:
        result = self.new_variable()
        with self.if_unseen(f"{result} = S.remark('UNCHECKED', {self.rule!r})"):
            self.emit(f"{result} = not not {self.text(node.operand)}")
        return result

    # ---- Lists

    def _list_of(self, node: ex.ListOf) -> str:
        listed = f"[{', '.join(map(self.text, node.items))}]"
        return f"without_nones({listed})" if any(item.type.optional for item in node.items) else listed

    def _range(self, node: ex.Range) -> str:
        return self.pay_for_scan(Code(self._binary("number_range({}, {})", node), *node.shape))

    def _copies(self, node: ex.Copies) -> str:
        count, copied = self.text(node.left), self.as_list(self.value(node.right))
        return self.pay_for_scan(Code(f"copies({count}, {copied.text})", node.type))

    def _without(self, node: ex.Without) -> str:
        whole, gone = self.value(node.left), self.as_list(self.value(node.right))
        return self.remove_items(whole, gone, self.take_arguments.get(node, ""))

    def _each(self, node: ex.Each | ex.ForEach) -> str:
        result = self.new_variable("[]")
        with self.walk(node.over) as item:
            self.collect(result, self.value(node.value) if isinstance(node, ex.ForEach) else item)
        return result

    _for_each = _each

    def _some(self, node: ex.Search) -> str:
        """Emits a search, which stops at the first item that settles it."""
        unless_found = None if isinstance(node, ex.The) else not isinstance(node, ex.Some)
        result, is_traced = self.new_variable(str(unless_found)), self.traces_values
        with self.walk(node.over, negated=isinstance(node, ex.Every)) as item:
            self.emit(f"{result} = {item.text if unless_found is None else not unless_found}")
            if is_traced:
                self.emit(self.trace_value(node.over.name, item.type, item.text, node.over))
            self.emit("break")
        return result

    _none_of = _every = _the = _some


def _is_worth_tracing(node: ex.Expression) -> bool:
    if isinstance(node, ex.Name) and node.binding.meaning in _NOT_TRACED:
        return node.name == "round"
    return isinstance(node, ex.Reference | ex.Lookup) and not node.type.is_map


def _not_if(negated: bool) -> str:
    return "not " if negated else ""
