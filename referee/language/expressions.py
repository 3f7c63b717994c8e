"""Checks the names and types of an expression, and compiles it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from referee.errors import Place
from referee.i18n import _
from referee.language.code import Body, Code, Module
from referee.language.declare import BUILT_IN_VALUES, Declared
from referee.language.nodes import Mistake, Node, Word, items
from referee.language.parse import parse_fragment
from referee.model import types
from referee.model.ruleset import Field
from referee.model.types import ANY, CELL, DIRECTION, FLAG, NONE, NUMBER, PLAYER, TEXT, Type, list_of

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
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
        self.faults = declared.faults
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
            raise Mistake(message.format(wanted=wanted, text=node.text, found=code.type), node)
        return code

    def condition(self, node: Node) -> str:
        return self.typed(node, FLAG).text

    def items(self, node: Node) -> Code:
        code = self.value(node)
        if code.type == ANY:
            return code._replace(type=list_of(ANY))
        if not code.type.is_list:
            raise Mistake(
                _("a list belongs here, but {text} is {found}").format(text=node.text, found=code.type), node
            )
        return code

    def as_list(self, code: Code) -> Code:
        """A list stays as it is, one value becomes a list of one, and none an empty list."""
        if code.type.is_list:
            return code
        if not code.type.optional:
            return Code(f"[{code.text}]", list_of(code.type), 1)
        code = self.body.keep(code)
        item = ANY if code.type == NONE else code.type
        return Code(f"([] if {code.text} is None else [{code.text}])", list_of(item), 1)

    def arguments(self, nodes: list[Node], wanted: list[Type], name: Word) -> list[str]:
        if len(nodes) != len(wanted):
            message = _("'{name}' takes {wanted} values ({types}), and is given {found}")
            listed = ", ".join(map(str, wanted)) or "-"
            raise Mistake(message.format(name=name, wanted=len(wanted), types=listed, found=len(nodes)), name)
        codes = [self.typed(node, type_) for node, type_ in zip(nodes, wanted, strict=True)]
        return [self.allowed(code, type_) for code, type_ in zip(codes, wanted, strict=True)]

    def allowed(self, code: Code, wanted: Type) -> str:
        """The value, with a check in play where it might be none or out of bounds."""
        text = f"present({code.text})" if code.type.optional and not wanted.optional else code.text
        if wanted.bounds and wanted.bounds != code.type.bounds:
            return f"bounded({text}, {wanted.bounds[0]}, {wanted.bounds[1]})"
        return text

    def message(self, text: Word) -> str:
        """A quoted text with its {values}."""
        self.ruleset.texts.setdefault(("", str(text)), text.place)
        if set("{}") & set(PLACEHOLDER.sub("", text)):
            raise Mistake(_("the braces in this text don't pair up"), text)
        body, facts = self.body, ""
        watching, body.watching = body.watching, False
        for found in PLACEHOLDER.finditer(text):
            variable = body.fresh()
            with body.block("try:"):
                code = self.value(parse_fragment(found[1], "expr", inside(text, found.start(1))))
                body.emit(f"{variable} = {code.text}")
            body.emit(f"except Unseen: {variable} = Unknown()")
            facts += f", ({found[1]!r}, {self.module.constant(code.type)}, {variable})"
        body.watching = watching
        return f"message({str(text)!r}{facts})"

    @contextmanager
    def walk(self, node: Node) -> Iterator[tuple[Code, Code]]:
        """`NAME in LIST where CONDITION`: the block runs for each item that fits. Gives the item and the list."""
        name, source, where = node.parts
        source = self.items(source)
        with self.body.loop(source) as item:
            self.body.scope[name] = item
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
        return f"S.trace.saw({label!r}, {self.module.constant(code.type)}, {code.text})"

    def _is_plain(self, node: Node) -> bool:
        """A name whose value goes without saying in a trace."""
        if node.kind != "name":
            return False
        known = self.declared.names.get(node.name)
        if node.name in self.body.scope or known is None:
            return node.name != "round"
        return known.what in ("member", "kind", "table")

    # ---- Names and literals

    def _number(self, node: Node) -> Code:
        return Code(str(int(node.name)), NUMBER._replace(bounds=None))

    def _text(self, node: Node) -> Code:
        return Code(repr(str(node.name)), TEXT)

    def _no(self, node: Node) -> Code:
        return Code("False", FLAG)

    def _list(self, node: Node) -> Code:
        parts = [(part, self.value(part)) for part in items(node.parts[0])]
        item = ANY
        for part, code in parts:
            if code.type.item or not (both := types.common(item, code.type)):
                raise Mistake(_("a list holds single values of one type; join lists with +"), part)
            item = both
        listed = f"[{', '.join(code.text for _part, code in parts)}]"
        if item.optional:
            listed = f"solid({listed})"
        return Code(listed, list_of(item), len(parts))

    def _name(self, node: Node) -> Code:
        name = node.name
        if name in self.body.scope:
            return self.body.scope[name]
        if name in BUILT_IN_VALUES:
            if name not in ("yes", "none"):
                self._uses(player=name == "player")
            return {
                "yes": Code("True", FLAG),
                "none": Code("None", NONE),
                "unknown": Code("Unknown()", ANY),
                "player": Code("me", PLAYER),
                "players": Code("S.seats", list_of(PLAYER), self.ruleset.players[1]),
                "round": Code("S.round", NUMBER),
                "finished": Code("(S.ended is not None)", FLAG),
            }[name]
        if (known := self.declared.names.get(name)) is None:
            raise self._no_such_name(name)
        self.declared.used.add(("name", name))
        match known.what:
            case "member":
                self.declared.used.add(("name", known.type.name))
                return Code(repr(str(name)), known.type)
            case "kind":
                members = self.ruleset.kinds[name].members
                return Code(self.module.constant(members, ("kind", name)), list_of(known.type), len(members))
            case "game":
                return self.game_field(self.ruleset.game_fields[name])
            case "player":
                return self.player_field(self.ruleset.player_fields[name])
            case "define":
                return self._use_define(name, [], "me")
            case "table" if (
                len(keys := (table := self.ruleset.tables[name]).keys) == 1
                and keys[0].name in self.ruleset.kinds
            ):
                rows = {member: table.rows.get(member) for member in self.ruleset.kinds[keys[0].name].members}
                item = table.type.or_none(None in rows.values())
                return Code(self.module.constant(rows, ("map", name)), Type("map", item, keys[0]))
        example = f"{name}[…]" if known.what == "table" else f"{name}(…)"
        raise Mistake(
            _("'{name}' isn't a value by itself; write {example}").format(name=name, example=example), name
        )

    def _no_such_name(self, name: Word) -> Exception:
        choices = [*self.body.scope, *self.declared.names, *BUILT_IN_VALUES, "no"]
        if name in self.option_types:
            return Mistake(_("'{name}' is an option; write: option {name}").format(name=name), name)
        if "-" in name and all(part in choices or part.isdigit() for part in name.rsplit("-", 1)):
            return Mistake(
                _("to subtract, put spaces around the minus: {text}").format(
                    text=" - ".join(name.rsplit("-", 1))
                ),
                name,
            )
        return self.declared.unknown(_("there is nothing called '{name}'"), name, choices)

    def _option_value(self, node: Node) -> Code:
        if node.name not in self.option_types:
            raise self.declared.unknown(
                _("there is no option called '{name}'"), node.name, list(self.option_types)
            )
        type_, per_player = self.option_types[node.name]
        self.declared.used.add(("option", node.name))
        self._uses(player=per_player)
        return Code(f"S.setting.options[{str(node.name)!r}][{'me' if per_player else 0}]", type_)

    def _ruling_is(self, node: Node) -> Code:
        name, negated, reading = node.parts
        self.declared.ruling(name, reading)
        self.declared.used.add(("reading", name, reading))
        self._uses()
        chosen = f"S.setting.rulings[{str(name)!r}]"
        if self.traced:
            chosen = f"S.trace.consulted({str(name)!r}, {chosen})"
        return Code(f"({chosen} {'!=' if negated else '=='} {str(reading)!r})", FLAG)

    def _phase_is(self, node: Node) -> Code:
        negated, name = node.parts
        if name not in self.phase_names:
            raise self.declared.unknown(_("there is no phase called '{name}'"), name, self.phase_names)
        self._uses()
        return Code(f"(S.phase {'!=' if negated else '=='} {self.phase_names.index(name)})", FLAG)

    def _is_stand_in(self, node: Node) -> Code:
        subject, negated = node.parts
        known = self.declared.names.get(subject.text)
        if known is None or known.what != "define":
            raise Mistake(_("only something given by 'define' can be a stand-in"), subject)
        return Code(str((subject.text in self.ruleset.stand_ins) != bool(negated)), FLAG)

    # ---- Reaching into things

    def _use_define(self, name: Word, arguments: list[Node], seat: str) -> Code:
        self.declared.used.add(("name", name))
        define, body = self.define(name), self.body
        given = self.arguments(arguments, define.parameters, name)
        body.guessed |= define.body.guessed
        if define.constant:
            return define.result._replace(text=define.constant)
        body.reads |= define.body.reads
        body.uses_state |= define.body.uses_state
        body.uses_player |= define.body.uses_player and seat == "me"
        body.cost += define.body.cost
        return define.result._replace(text=f"{define.body.name}({', '.join(['S', seat, *given])})")

    def _call(self, node: Node) -> Code:
        name, arguments = node.name, node.parts[1].parts
        known = self.declared.names.get(name)
        if known and known.what == "define":
            return self._use_define(name, arguments, "me")
        if known and known.what == "piece":
            self.declared.used.add(("name", name))
            piece = self.ruleset.pieces[name]
            needed = max((f.index + 1 for f in piece.fields if not f.initial), default=0)
            fields = piece.fields[: max(needed, len(arguments))]
            given = self.arguments(arguments, [field.type for field in fields], name)
            return Code(f"{piece.make}(S, me, {', '.join(given)})", known.type)
        return self.built_in(name, arguments)

    def _lookup(self, node: Node) -> Code:
        holder, keys = node.parts[0], node.parts[1].parts
        if holder.text not in self.body.scope and (table := self.ruleset.tables.get(holder.text)):
            self.declared.used.add(("name", table.name))
            key = ", ".join(self.arguments(keys, [type_.or_none() for type_ in table.keys], holder.name))
            return Code(
                f"{self.module.constant(table.rows, ('table', table.name))}.get(({key}))",
                table.type.or_none(),
            )
        values = self.value(holder)
        if not values.type.key or len(keys) != 1:
            raise Mistake(
                _("[ ] looks up a table, or one key of a map; {text} is {found}").format(
                    text=holder.text, found=values.type
                ),
                node,
            )
        at, item = self.typed(keys[0], values.type.key.or_none()), values.type.inner
        if not at.type.optional:
            return Code(f"{values.text}[{at.text}]", item)
        if item.is_list:
            return Code(f"{values.text}.get({at.text}, [])", item)
        return Code(f"{values.text}.get({at.text})", item.or_none())

    def _dot(self, node: Node) -> Code:
        body = self.body
        watching, body.watching = body.watching, body.watching and node.parts[0].kind == "call"
        owner = self.value(node.parts[0])
        body.watching = watching
        if not owner.type.is_list:
            return self.part_of(owner, node)
        with self._collecting() as (result, collect), body.loop(owner) as item:
            type_, size = collect(self.part_of(item, node))
        return Code(result, type_, size and owner.size and size * owner.size)

    def part_of(self, owner: Code, node: Node) -> Code:
        """`owner.name`. A part of none is none, or an empty list."""
        name, arguments = node.parts[1], items(node.parts[2])
        kind, piece = self.ruleset.kinds.get(owner.type.name), self.ruleset.pieces.get(owner.type.name)
        if kind and name in kind.columns and not arguments:
            self.declared.used.add(("column", kind.name, name))
            member = owner.text
            if assumed := {member for column, member in kind.assumed if column == name}:
                members = self.module.constant(assumed, ("assumed", kind.name, name))
                member = f"S.assuming({member}, {members}, {kind.name!r}, {str(name)!r})"
            values = self.module.constant(kind.values[name], ("column", kind.name, name))
            return Code(
                f"{values}[{member}]",
                kind.columns[name].or_none(owner.type.optional or kind.columns[name].optional),
            )
        if owner.type.optional:
            owner = self.body.keep(owner)
        fields = {f.name: f for f in piece.fields} if piece else self.ruleset.player_fields
        defines = [n for n, known in self.declared.names.items() if known.what == "define"]
        if piece and name in fields and not arguments:
            code = Code(f"{owner.text}[{fields[name].index}]", fields[name].type)
        elif owner.type.name == PLAYER.name and name in fields and not arguments:
            self.declared.used.add(("name", name))
            code = self.player_field(fields[name], owner.text)
        elif owner.type.name == PLAYER.name and name in defines:
            code = self._use_define(name, arguments, owner.text)
        else:
            parts = (
                kind.columns
                if kind
                else fields
                if piece
                else [*fields, *defines]
                if owner.type.name == PLAYER.name
                else []
            )
            message = _("{found} has no part called '{{name}}'").format(found=owner.type.or_none(False))
            raise self.declared.unknown(message, name, list(parts))
        if not owner.type.optional:
            return code
        nothing, type_ = ("[]", code.type) if code.type.is_list else ("None", code.type.or_none())
        return Code(f"({nothing} if {owner.text} is None else {code.text})", type_)

    # ---- Lists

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
                raise Mistake(_("a list holds single values of one type; join lists with +"), node.parts[0])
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
        count, copied = self.typed(node.parts[0], NUMBER), self.as_list(self.value(node.parts[1]))
        return self.body.scan(Code(f"copies({count.text}, {copied.text})", copied.type))

    def _without(self, node: Node) -> Code:
        whole, gone = self.items(node.parts[0]), self.as_list(self.value(node.parts[1]))
        return self.less(whole, self.check(gone, whole.type, node.parts[1]))

    def less(self, whole: Code, gone: Code) -> Code:
        whole, gone = self.body.keep(whole), self.body.keep(gone)
        self.body.charge(f"len({whole.text}) * (1 + len({gone.text})) // 2")
        return whole._replace(text=f"without({whole.text}, {gone.text})")

    # ---- Operators

    def _plus(self, node: Node) -> Code:
        left = self.value(node.parts[0])
        if left.type.name == CELL.name and (grid := self.ruleset.grid):
            way = self.typed(node.parts[1], DIRECTION.or_none())
            steps: dict[str | None, dict[str | None, str | None]] = {
                None: dict.fromkeys((None, *grid.directions))
            }
            for cell in grid.spots:
                steps[cell] = steps[None] | {d: next(iter(grid.ray(cell, d)), None) for d in grid.directions}
            return Code(f"{self.module.constant(steps, 'steps')}[{left.text}][{way.text}]", CELL.or_none())
        if left.type.is_list:
            right = self.check(self.as_list(self.value(node.parts[1])), left.type, node.parts[1])
            joined = types.common(left.type, right.type) or left.type
            return self.body.scan(Code(f"join({left.text}, {right.text})", joined))
        return self._arithmetic("({} + {})", node, self.check(left, NUMBER, node.parts[0]))

    def _arithmetic(self, form: str, node: Node, left: Code | None = None) -> Code:
        left = left or self.typed(node.parts[0], NUMBER)
        return Code(
            form.format(left.text, *(self.typed(part, NUMBER).text for part in node.parts[1:])), NUMBER
        )

    def _subtract(self, node: Node) -> Code:
        return self._arithmetic("({} - {})", node)

    def _times(self, node: Node) -> Code:
        return self._arithmetic("bounded({} * {})", node)

    def _divide(self, node: Node) -> Code:
        return self._arithmetic("({} // {})", node)

    def _negative(self, node: Node) -> Code:
        return self._arithmetic("(-{})", node)

    def _compare(self, node: Node) -> Code:
        left, sign, right = node.parts
        return Code(f"({self.typed(left, NUMBER).text} {sign} {self.typed(right, NUMBER).text})", FLAG)

    def _is(self, node: Node) -> Code:
        left, negated, right = self.value(node.parts[0]), node.parts[1], self.value(node.parts[2])
        if types.common(left.type, right.type) is None:
            message = _("these can never be the same: one is {one} and the other is {other}")
            hint = (
                _("; for a list, write 'is empty' or 'in'") if left.type.is_list or right.type.is_list else ""
            )
            raise Mistake(message.format(one=left.type, other=right.type) + hint, node)
        if NONE in (left.type, right.type):
            other = self.body.keep(left if right.type == NONE else right)
            return Code(f"({other.text} is {'not ' if negated else ''}None)", FLAG)
        if left.type.is_list:
            return Code(
                f"({'not ' if negated else ''}equal({self.body.scan(left).text}, {right.text}))", FLAG
            )
        return Code(f"({left.text} {'!=' if negated else '=='} {right.text})", FLAG)

    def _is_empty(self, node: Node) -> Code:
        return Code(f"({'not ' if node.parts[1] else ''}not {self.items(node.parts[0]).text})", FLAG)

    def _in(self, node: Node) -> Code:
        subject, negated, source = node.parts
        if source.kind == "range":
            low, number, high = (
                self.typed(part, NUMBER).text for part in (source.parts[0], subject, source.parts[1])
            )
            return Code(f"({'not ' if negated else ''}{low} <= {number} <= {high})", FLAG)
        item, among = self.value(subject), self.body.scan(self.items(source))
        self.check(item, among.type.inner.or_none(), subject)
        return Code(f"({item.text} {'not ' if negated else ''}in {among.text})", FLAG)

    def _not(self, node: Node) -> Code:
        return Code(f"(not {self.condition(node.parts[0])})", FLAG)

    def _and(self, node: Node) -> Code:
        body, left = self.body, self.condition(node.parts[0])
        with body.aside() as lines:
            right = self.condition(node.parts[1])
        if not lines:
            return Code(f"({left} {node.kind} {right})", FLAG)
        body.emit(f"{(result := body.fresh())} = {left}")
        with body.block(f"if {result}:" if node.kind == "and" else f"if not {result}:"):
            body.lines += lines
            body.emit(f"{result} = {right}")
        return Code(result, FLAG)

    _or = _and

    def _if_else(self, node: Node) -> Code:
        body, result = self.body, self.body.fresh()
        branches = []
        for header, part in (
            (f"if {self.condition(node.parts[0])}:", node.parts[1]),
            ("else:", node.parts[2]),
        ):
            with body.block(header):
                branches.append(code := self.value(part))
                body.emit(f"{result} = {code.text}")
        one, other = (branch.type for branch in branches)
        if (type_ := types.common(one, other)) is None:
            raise Mistake(
                _("'then' gives {one} and 'else' gives {other}; they must agree").format(
                    one=one, other=other
                ),
                node,
            )
        return Code(result, type_)

    def _possibly(self, node: Node) -> Code:
        body, result = self.body, self.body.fresh()
        self._uses()
        with body.block("try:"):
            body.emit(f"{result} = not not {self.condition(node.parts[0])}")
        body.emit(f"except Unseen: {result} = S.unchecked({body.rule!r})")
        return Code(result, FLAG)


def inside(text: Word, offset: int) -> Place:
    """The place of a character in a quoted text."""
    return text.place._replace(column=text.place.column + 1 + offset)
