"""What compiling any expression needs. names.py, lists.py and operators.py compile each kind."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from referee import limits
from referee.checker.declare import Declared, check_local
from referee.codegen.code import RECORD_COST, Body, Code, Module
from referee.errors import Place
from referee.i18n import _
from referee.model import types
from referee.model.ruleset import PLACEHOLDER, Field
from referee.model.types import ANY, FLAG, NONE, Type, list_of
from referee.syntax.mistakes import MistakeFound, Node, PastLimit, Word
from referee.syntax.parse import parse_fragment

_FEW_PARTS = 10
_FEW_ITEMS = 100
_FACTS = ("name", "dot", "lookup", "call", "option_value")


class Define(NamedTuple):
    """`constant` names the variable that holds a value which never changes."""

    body: Body
    parameters: list[Type]
    result: Code
    constant: str | None


class Expressions:
    """Each `_kind` method compiles one kind of node. It may emit lines, which come before the Code's use."""

    def __init__(self, declared: Declared, traced: bool) -> None:
        self.declared = declared
        self.ruleset = declared.ruleset
        self.mistakes = declared.mistakes
        self.traced = traced
        self.module = Module()
        self.body = Body("", [], None)
        self.option_types: dict[str, tuple[Type, bool]] = {}
        self.phase_names = [str(node.name) for node in declared.nodes("phase")]

    def define(self, name: Word) -> Define:
        raise NotImplementedError

    def built_in(self, name: Word, arguments: list[Node]) -> Code:
        raise NotImplementedError

    @contextmanager
    def function(self, place: Place | None, *parameters: str, name: str | None = None) -> Iterator[Body]:
        outer, self.body = self.body, self.module.function(["S", "me", *parameters], place, name)
        try:
            yield self.body
            self.body.settle_cost()
        finally:
            self.body = outer

    def value(self, node: Node) -> Code:
        compile_node: Callable[[Node], Code] = getattr(self, f"_{node.kind}")
        code = compile_node(node)
        if self.body.watching and node.kind in _FACTS and not code.type.is_map and not self._is_plain(node):
            return code._replace(text=self._saw(node.text, code))
        return code

    def typed(self, node: Node, wanted: Type) -> Code:
        return self.check(self.value(node), wanted, node)

    def check(self, code: Code, wanted: Type, node: Node) -> Code:
        if not types.fits(code.type, wanted):
            message = _("{wanted} belongs here, but {text} is {found}")
            raise MistakeFound(
                message.format(wanted=wanted.or_none(False), text=node.text, found=code.type), node
            )
        return code

    def condition(self, node: Node) -> str:
        return self.typed(node, FLAG).text

    def items(self, node: Node) -> Code:
        code = self.value(node)
        if code.type == ANY:
            return code._replace(type=list_of(ANY))
        if not code.type.is_list:
            message = _("a list belongs here, but {text} is {found}").format(text=node.text, found=code.type)
            if code.type.key:
                values = f"{node.text}[key] for each key in {code.type.key}"
                message += _("; write it like: {example}").format(example=values)
            raise MistakeFound(message, node)
        return code

    def as_list(self, code: Code, node: Node) -> Code:
        """A list stays as it is, one value becomes a list of one, and none an empty list."""
        if code.type.is_map:
            raise not_a_list_item(node)
        if code.type.is_list:
            return code
        if not code.type.optional:
            return Code(f"[{code.text}]", list_of(code.type), 1)
        code = self.body.keep(code)
        item = ANY if code.type == NONE else code.type
        return Code(f"([] if {code.text} is None else [{code.text}])", list_of(item), 1)

    def arguments(self, nodes: list[Node], wanted: list[Type], name: Word) -> list[str]:
        if len(nodes) != len(wanted):
            message = (
                _("'{name}' takes 1 value ({types}), and is given {found}")
                if len(wanted) == 1
                else _("'{name}' takes {wanted} values ({types}), and is given {found}")
            )
            listed = ", ".join(map(str, wanted)) or "-"
            raise MistakeFound(
                message.format(name=name, wanted=len(wanted), types=listed, found=len(nodes)), name
            )
        codes = [self.typed(node, type_) for node, type_ in zip(nodes, wanted, strict=True)]
        return [self.allowed(code, type_) for code, type_ in zip(codes, wanted, strict=True)]

    def allowed(self, code: Code, wanted: Type) -> str:
        """The value, with a check in play where it might be none or out of bounds."""
        text = f"present({code.text})" if code.type.optional and not wanted.optional else code.text
        if wanted.bounds and wanted.bounds != code.type.bounds:
            return f"bounded({text}, {wanted.bounds[0]}, {wanted.bounds[1]})"
        if wanted.item and (bounds := wanted.core.bounds) and code.size != 0:
            return f"all_bounded({self.paid(code._replace(text=text))}, {bounds[0]}, {bounds[1]})"
        return text

    def is_bulky(self, type_: Type) -> bool:
        """Whether a value can be much larger than its length says."""
        piece = self.ruleset.pieces.get(type_.core.name)
        parts = piece.fields if piece else []
        return type_.is_map or len(parts) > _FEW_PARTS or any(part.type.item for part in parts)

    def paid(self, code: Code) -> str:
        """The value, paying from the step budget for copying, comparing or keeping all that is in it."""
        piece = self.ruleset.pieces.get(code.type.core.name)
        size = code.size if code.type.is_list else 1
        if not self.is_bulky(code.type) and size is not None and size <= _FEW_ITEMS:
            self.body.cost += size * (1 + len(piece.fields) if piece else 1) // 2
            return code.text
        return f"{'paid' if piece or code.type.is_map else 'counted'}(S, {code.text})"

    def compared(self, code: Code) -> Code:
        """Pays for comparing a value or a list's items with others."""
        if self.is_bulky(code.type):
            return code._replace(text=self.paid(code))
        return self.body.scan(code) if code.type.is_list else code

    def name_value(self, name: Word, code: Code) -> None:
        """Gives a value a name, for the lines that follow in this block."""
        check_local(name)
        if len(self.body.scope) >= limits.FIELDS:
            message = _("the names in use here go past the limit of {limit}").format(limit=limits.FIELDS)
            raise PastLimit(message, name)
        self.body.scope[name] = code

    def message(self, text: Word) -> str:
        """A quoted text with its {values}."""
        self.ruleset.texts.setdefault(("", str(text)), text.place)
        if set("{}") & set(PLACEHOLDER.sub("", text)):
            raise MistakeFound(_("the braces in this text don't pair up"), text)
        body, facts = self.body, ""
        watching, body.watching = body.watching, False
        for found in PLACEHOLDER.finditer(text):
            variable = body.fresh()
            with body.block("try:"):
                code = self.value(parse_fragment(found[1], "expr", inside(text, found.start(1))))
                body.emit(f"{variable} = {self.paid(code)}")
            body.emit(f"except Unseen: {variable} = Unknown()")
            facts += f", ({found[1]!r}, {self.module.constant(code.type)}, {variable})"
        body.watching = watching
        body.cost += RECORD_COST
        return f"message({str(text)!r}{facts})"

    @contextmanager
    def walk(self, node: Node) -> Iterator[tuple[Code, Code]]:
        """`NAME in LIST where CONDITION`: the block runs for each item that fits. Gives it and the list."""
        name, source, where = node.parts
        source = self.items(source)
        with self.body.loop(source) as item:
            self.name_value(name, item)
            if where is None:
                yield item, source
            else:
                with self.body.block(f"if {self.condition(where)}:"):
                    yield item, source

    def player_field(self, field: Field, seat: str = "me") -> Code:
        self._uses(field.name, player=seat == "me")
        holder = self.body.alias("P", "S.players[me]") if seat == "me" else f"S.players[{seat}]"
        return Code(f"{holder}[{field.index}]", field.type)

    def game_field(self, field: Field) -> Code:
        self._uses(field.name)
        return Code(f"{self.body.alias('G', 'S.game')}[{field.index}]", field.type)

    def _uses(self, field: str | None = None, player: bool = False) -> None:
        self.body.uses_state = True
        self.body.uses_player |= player
        if field:
            self.body.reads.add(field)

    def _saw(self, label: str, code: Code) -> str:
        self.body.cost += RECORD_COST
        return f"S.trace.saw({label!r}, {self.module.constant(code.type)}, {self.paid(code)})"

    def _is_plain(self, node: Node) -> bool:
        """A name whose value goes without saying in a trace."""
        if node.kind != "name":
            return False
        known = self.declared.names.get(node.name)
        if node.name in self.body.scope or known is None:
            return node.name != "round"
        return known.what in ("member", "kind", "table")


def inside(text: Word, offset: int) -> Place:
    """The place of a character in a quoted text."""
    return text.place._replace(column=text.place.column + 1 + offset)


def not_a_list_item(node: Node) -> MistakeFound:
    return MistakeFound(_("a list holds single values of one type; join lists with +"), node)
