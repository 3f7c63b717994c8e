"""Emits expressions: the helpers that all forms share, and each operator. names.py has the rest.

In the Python, `S` is the state and `me` the player's seat. `vN` is the name that node N declares.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from referee.errors import Place
from referee.language.codegen.code import Body, Code, Module
from referee.language.model import expressions as ex
from referee.language.model.grid import TABLES
from referee.language.model.nodes import Meaning, Node
from referee.language.model.ruleset import Ruleset
from referee.language.model.terms import PLACEHOLDER
from referee.language.model.tree import Tree
from referee.language.model.types import ANY, CELL, NONE, NUMBER, Type, list_of
from referee.language.model.values import Message

_FEW_PARTS = 10
# The values of these names are too obvious to be worth tracing.
_NOT_TRACED = (
    *(Meaning.LOCAL, Meaning.BUILT_IN),
    *(Meaning.MEMBER, Meaning.KIND, Meaning.TABLE, Meaning.EDGE, Meaning.LANDMARK),
)


class ExpressionEmitter:
    """Emits expressions. The method `_FORM` gives the Python for a node, and may emit lines before it."""

    def __init__(self, ruleset: Ruleset, tree: Tree, traced: bool) -> None:
        self.ruleset = ruleset
        self.tree = tree
        self.traced = traced
        self.module = Module()
        self.body = Body("", [], None)
        # Whether the expressions now being emitted report their values to the trace.
        self.traces_values = False
        # What `runtime.without` needs for each `without` that takes items out of a list on the table.
        self.take_arguments: dict[Node, str] = {}
        # Expressions whose value must not be none. A table lookup among them reports the missing row.
        self.required: set[Node] = set()
        # For each loop that may lose items on its way, the Python that finds them on the table.
        self.on_table: dict[Node, str] = {}

    def begin_function(self, name: str, parameters: list[str], place: Place | None) -> Body:
        """Starts the function that lines go into from now on. It takes the state and a seat first."""
        self.body = Body(name, ["S", "me", *parameters], place)
        self.module.bodies.append(self.body)
        return self.body

    @contextmanager
    def tracing_values(self, on: bool) -> Iterator[None]:
        outer, self.traces_values = self.traces_values, on and self.traced
        yield
        self.traces_values = outer

    def value(self, node: ex.Expression, wanted: Type | None = None) -> Code:
        """The Python for an expression. When tracing, it also reports values that are worth seeing."""
        if wanted and not wanted.optional:
            self.required.add(node)
        emit: Callable[[ex.Expression], str] = getattr(self, f"_{node.form}")
        code = Code(emit(node), *node.shape)
        if self.traces_values and _is_worth_tracing(node):
            return code._replace(text=self.trace_value(node.text, code, node))
        return code

    def trace_value(self, label: str, code: Code, node: Node) -> str:
        return f"S.trace.saw({str(label)!r}, {self.module.constant(code.type)}, {code.text}, {node.id})"

    def as_list(self, code: Code) -> Code:
        if code.type.is_list:
            return code
        if not code.type.optional:
            return Code(f"[{code.text}]", list_of(code.type), 1)
        code = self.body.in_variable(code)
        item = ANY if code.type == NONE else code.type
        return Code(f"([] if {code.text} is None else [{code.text}])", list_of(item), 1)

    def arguments(self, nodes: list[ex.Expression], wanted: list[Type]) -> list[str]:
        codes = [self.value(node, type_) for node, type_ in zip(nodes, wanted, strict=False)]
        return [self.check_fits(code, type_) for code, type_ in zip(codes, wanted, strict=False)]

    def check_fits(self, code: Code, wanted: Type) -> str:
        """Wraps the code in run-time checks for none and for bounds, where `wanted` calls for them."""
        text = f"check_not_none({code.text})" if code.type.optional and not wanted.optional else code.text
        if wanted.bounds and wanted.bounds != code.type.bounds:
            return f"check_bounds({text}, {wanted.bounds[0]}, {wanted.bounds[1]})"
        if wanted.item and (bounds := wanted.core.bounds) and code.size != 0:
            paid = self.pay_for_deep_size(code._replace(text=text))
            return f"check_all_bounds({paid}, {bounds[0]}, {bounds[1]})"
        return text

    def grid_constant(self, name: str) -> str:
        grid = self.ruleset.grid
        assert grid
        return self.module.lazy_constant(name, lambda: TABLES[name](grid))

    def message(self, node: ex.Quoted) -> str:
        """The Python that makes a Message from a quoted text and its {values}."""
        body, facts = self.body, ""
        for label, gap in zip(PLACEHOLDER.findall(node.word), node.gaps, strict=True):
            variable = body.new_variable()
            with body.block("try:"), self.tracing_values(False):
                body.emit(f"{variable} = {self.pay_for_deep_size(self.value(gap))}")
            body.emit(f"except Unseen: {variable} = Unknown()")
            facts += f", ({label!r}, {self.module.constant(gap.type)}, {variable})"
        text = str(node.word)
        return f"message({text!r}{facts})" if facts else self.module.constant(Message(text))

    # ---- Loops

    @contextmanager
    def loop(self, items: Code, node: ex.Walk | ex.Dot, also: str = "") -> Iterator[Code]:
        """Emits a loop around the block. If the items are pairs, `also` names the second variable."""
        items = self.body.in_variable(items)
        if node.charge:
            self.body.charge(f"len({items.text}) * {node.charge}")
        names = f"v{node.id}, {also}" if also else f"v{node.id}"
        walked = items.text
        if on_table := self.on_table.get(node):
            walked = f"still_there({walked}, {on_table})"
        with self.body.block(f"for {names} in {walked}:"), self.tracing_values(False):
            yield Code(f"v{node.id}", items.type.inner)

    def loop_over_source(self, node: ex.Walk) -> AbstractContextManager[Code]:
        return self.loop(self.value(node.source), node)

    @contextmanager
    def walk(self, node: ex.Walk, negated: bool = False) -> Iterator[Code]:
        """Emits a loop whose block runs for each item that meets the condition (fails it, if `negated`)."""
        with self.loop(self.value(node.source), node) if negated else self.loop_over_source(node) as item:
            if node.condition and negated:
                self.body.emit(f"if {self.value(node.condition).text}: continue")
            elif node.condition:
                for part in ex.conjuncts(node.condition):
                    self.body.emit(f"if not {self.value(part).text}: continue")
            yield item

    def new_list(self) -> str:
        self.body.emit(f"{(result := self.body.new_variable())} = []")
        return result

    def collect(self, result: str, code: Code) -> None:
        """Emits an append to the list `result`. A list is flattened into it, and `none` is skipped."""
        body = self.body
        if code.type.is_list:
            body.emit(f"{result} += {self.pay_for_scan(code).text}")
            body.check_length(result)
        elif code.type.optional:
            code = body.in_variable(code)
            body.emit(f"if {code.text} is not None: {result}.append({code.text})")
        else:
            body.emit(f"{result}.append({code.text})")

    # ---- Charging fuel at run time, for values whose size isn't known at compile time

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

    def join_lists(self, one: str, other: str, type_: Type) -> str:
        both = self.body.in_variable(Code(f"({one} + {other})", type_))
        self.body.check_length(both.text)
        return self.pay_for_scan(both).text

    def pay_for_scan(self, items: Code) -> Code:
        """Emits a fuel charge for one pass over a list, unless the list is known to be short."""
        if not items.is_short:
            items = self.body.in_variable(items)
            self.body.charge(f"len({items.text})")
        return items

    def pay_for_comparing(self, code: Code) -> str:
        """Charges fuel for comparing a value, or a list's items, and gives the Python for the value."""
        if self.is_bulky(code.type):
            return self.pay_for_deep_size(code)
        return self.pay_for_scan(code).text if code.type.is_list else code.text

    def remove_items(self, whole: Code, gone: Code, taking: str = "") -> str:
        whole, gone = self.body.in_variable(whole), self.body.in_variable(gone)
        self.body.charge(f"(1 + len({whole.text})) * (1 + len({gone.text})) // 2")
        if self.is_bulky(whole.type):
            self.body.emit(f"for _ in {gone.text}: {self.pay_for_deep_size(whole)}")
        return f"without({whole.text}, {gone.text}{taking})"

    # ---- Arithmetic, comparisons and logic

    def _binary(self, form: str, node: ex.Operation | ex.Compare) -> str:
        wanted = NUMBER if node.left.type.name == NUMBER.name else None
        return form.format(self.value(node.left, wanted).text, self.value(node.right, wanted).text)

    def _plus(self, node: ex.Plus) -> str:
        if node.type.name == CELL.name:
            return self._binary(self.grid_constant("step") + "[{}][{}]", node)
        if not node.type.is_list:
            return self._binary("check_bounds({} + {})", node)
        left, right = self.value(node.left), self.as_list(self.value(node.right))
        return self.join_lists(left.text, right.text, node.type)

    def _minus(self, node: ex.Minus) -> str:
        return self._binary("check_bounds({} - {})", node)

    def _times(self, node: ex.Times) -> str:
        return self._binary("check_bounds({} * {})", node)

    def _divide(self, node: ex.Divide) -> str:
        return self._binary("({} // {})", node)

    def _negative(self, node: ex.Negative) -> str:
        return f"(-{self.value(node.operand).text})"

    def _compare(self, node: ex.Compare) -> str:
        """Emits a comparison. A sum with unknown terms can still be compared, if their bounds decide it."""
        if not (terms := self._bounded_terms(node.left)):
            return self._binary(f"({{}} {node.sign} {{}})", node)
        body, (items, part, bounds), result = self.body, terms, self.body.new_variable()
        with body.block("try:"):
            body.emit(f"{result} = {self._binary(f'({{}} {node.sign} {{}})', node)}")
        with body.block("except Unseen:"):
            listed, other = self.pay_for_scan(self.value(items)).text, self.value(node.right).text
            body.emit(f"{result} = compare_sum({listed}, {part}, {bounds}, {str(node.sign)!r}, {other})")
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
            other = self.body.in_variable(left if right.type == NONE else right)
            return f"({other.text} is {_not_if(node.negated)}None)"
        if left.type.is_list:
            return f"({_not_if(node.negated)}equal({self.pay_for_comparing(left)}, {right.text}))"
        return f"({self.pay_for_comparing(left)} {'!=' if node.negated else '=='} {right.text})"

    def _is_empty(self, node: ex.IsEmpty) -> str:
        return f"({_not_if(node.negated)}not {self.value(node.subject).text})"

    def _is_unknown(self, node: ex.IsUnknown) -> str:
        return f"({_not_if(not node.negated)}is_known({self.pay_for_deep_size(self.value(node.subject))}))"

    def _is_multiple(self, node: ex.IsMultiple) -> str:
        number, factor = self.arguments([node.subject, node.factor], [NUMBER, NUMBER])
        return f"({number} % {factor} {'!=' if node.negated else '=='} 0)"

    def _in(self, node: ex.In) -> str:
        if isinstance(source := node.source, ex.Range):
            low, number, high = (self.value(part).text for part in (source.left, node.subject, source.right))
            return f"({_not_if(node.negated)}{low} <= {number} <= {high})"
        if node.lenient:
            body, result = self.body, self.body.new_variable()
            item, items = body.in_variable(self.value(node.subject)), body.in_variable(self.value(source))
            compared = self.pay_for_comparing(items)
            body.emit(f"try: {result} = {item.text} in {compared}")
            about = f"{items.text}, {item.text}, {self.module.constant(item.type)}, {body.rule!r}"
            body.emit(f"except Unseen: {result} = S.must_hold({about})")
            return result
        subject = self.value(node.subject).text
        return f"({subject} {_not_if(node.negated)}in {self.pay_for_comparing(self.value(source))})"

    def _not(self, node: ex.Not) -> str:
        return f"(not {self.value(node.operand).text})"

    def _and(self, node: ex.Operation) -> str:
        body, left = self.body, self.value(node.left).text
        with body.held_back() as lines:
            right = self.value(node.right).text
        if not lines:
            return f"({left} {node.form} {right})"
        body.emit(f"{(result := body.new_variable())} = {left}")
        with body.block(f"if {_not_if(isinstance(node, ex.Or))}{result}:"):
            body.lines += lines
            body.emit(f"{result} = {right}")
        return result

    _or = _and

    def _if_else(self, node: ex.IfElse) -> str:
        body, result = self.body, self.body.new_variable()
        with body.block(f"if {self.value(node.condition).text}:"):
            body.emit(f"{result} = {self.value(node.then).text}")
        with body.block("else:"):
            body.emit(f"{result} = {self.value(node.otherwise).text}")
        return result

    def _possibly(self, node: ex.Possibly) -> str:
        body, result = self.body, self.body.new_variable()
        with body.block("try:"):
            body.emit(f"{result} = not not {self.value(node.operand).text}")
        body.emit(f"except Unseen: {result} = S.remark_unchecked({body.rule!r})")
        return result

    # ---- Lists

    def _list_of(self, node: ex.ListOf) -> str:
        listed = f"[{', '.join([self.value(item).text for item in node.items])}]"
        return f"without_nones({listed})" if any(item.type.optional for item in node.items) else listed

    def _range(self, node: ex.Range) -> str:
        return self.pay_for_scan(Code(self._binary("number_range({}, {})", node), *node.shape)).text

    def _copies(self, node: ex.Copies) -> str:
        count, copied = self.value(node.left), self.as_list(self.value(node.right))
        return self.pay_for_scan(Code(f"copies({count.text}, {copied.text})", node.type)).text

    def _without(self, node: ex.Without) -> str:
        whole, gone = self.value(node.left), self.as_list(self.value(node.right))
        return self.remove_items(whole, gone, self.take_arguments.get(node, ""))

    def _each(self, node: ex.Each | ex.ForEach) -> str:
        result = self.new_list()
        with self.walk(node.over) as item:
            self.collect(result, self.value(node.value) if isinstance(node, ex.ForEach) else item)
        return result

    _for_each = _each

    def _some(self, node: ex.Search) -> str:
        """Emits a search, which stops at the first item that settles it."""
        body, result, is_traced = self.body, self.body.new_variable(), self.traces_values
        unless_found = None if isinstance(node, ex.The) else not isinstance(node, ex.Some)
        body.emit(f"{result} = {unless_found}")
        with self.walk(node.over, negated=isinstance(node, ex.Every)) as item:
            body.emit(f"{result} = {item.text if unless_found is None else not unless_found}")
            if is_traced:
                body.emit(self.trace_value(node.over.name, item, node.over))
            body.emit("break")
        return result

    _none_of = _every = _the = _some


def _is_worth_tracing(node: Node) -> bool:
    if isinstance(node, ex.Name) and node.binding.meaning in _NOT_TRACED:
        return node.name == "round"
    return isinstance(node, ex.Reference | ex.Lookup) and not node.type.is_map


def _not_if(negated: bool) -> str:
    return "not " if negated else ""
