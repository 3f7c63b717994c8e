"""Compiles literals and names, and reaching into things with `.`, `[ ]` and `( )`."""

import re

from referee.checker.declare import BUILT_IN_VALUES
from referee.checker.expressions import not_a_list_item
from referee.checker.lists import Lists
from referee.codegen.code import RECORD_COST, Code
from referee.i18n import _
from referee.model.ruleset import Kind, Table
from referee.model.types import ANY, FLAG, NONE, NUMBER, PLAYER, TEXT, Type, list_of
from referee.syntax import forms
from referee.syntax.mistakes import MistakeFound, Node, Reported, Word, items


class Names(Lists):
    def _number(self, node: Node) -> Code:
        return Code(str(int(node.name)), NUMBER)

    def _text(self, node: Node) -> Code:
        return Code(repr(str(node.name)), TEXT)

    def _no(self, node: Node) -> Code:
        return Code("False", FLAG)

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
            case "table" if code := self._table_as_map(self.ruleset.tables[name]):
                return code
        example = f"{name}[…]" if known.what == "table" else f"{name}(…)"
        raise MistakeFound(
            _("'{name}' isn't a value by itself; write {example}").format(name=name, example=example), name
        )

    def _table_as_map(self, table: Table) -> Code | None:
        if len(table.keys) > 1 or (kind := self.ruleset.kinds.get(table.keys[0].name)) is None:
            return None
        rows = self.module.derived(("map", table.name), lambda: {m: table.rows.get(m) for m in kind.members})
        item = table.type.or_none(table.type.optional or len(table.rows) < len(kind.members))
        return Code(rows, Type("map", item, table.keys[0]))

    def _no_such_name(self, name: Word) -> Exception:
        choices = [*self.declared.names, *BUILT_IN_VALUES, "no", *self.body.scope]
        if name in self.declared.broken:
            return Reported()
        if instead := forms.INSTEAD.get(name.lower()):
            message = _("there is nothing called '{name}': the language says '{instead}'")
            return MistakeFound(message.format(name=name, instead=instead), name)
        if self.ruleset.grid and re.fullmatch("[a-z][0-9]+", name):
            cells, message = list(self.ruleset.grid.spots), _("there is nothing called '{name}'")
            bounds = _("; the cells go from {first} to {last}").format(first=cells[0], last=cells[-1])
            return MistakeFound(message.format(name=name) + bounds, name)
        if name in self.option_types:
            return MistakeFound(_("'{name}' is an option; write: option {name}").format(name=name), name)
        if "-" in name and all(part in choices or part.isdigit() for part in name.rsplit("-", 1)):
            return MistakeFound(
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
        self.body.options.add(node.name)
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
            raise MistakeFound(_("only something given by 'define' can be a stand-in"), subject)
        return Code(str((subject.text in self.ruleset.stand_ins) != bool(negated)), FLAG)

    # ---- Reaching into things

    def _use_define(self, name: Word, arguments: list[Node], seat: str) -> Code:
        self.declared.used.add(("name", name))
        define, body = self.define(name), self.body
        given = self.arguments(arguments, define.parameters, name)
        body.guessed |= define.body.guessed
        body.makes_pieces |= define.body.makes_pieces
        body.nesting = max(body.nesting, define.body.nesting + 1)
        if define.constant:
            return define.result._replace(text=define.constant)
        body.call(define.body, same_player=seat == "me")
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
            self.body.makes_pieces = True
            # Until its defaults are compiled, nothing but they can be making one.
            self.body.cost += made.cost if (made := self.module.bodies.get(piece.make)) else 0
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
            raise MistakeFound(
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
            if (part := self.part_of(item, node)).type.is_map:
                raise not_a_list_item(node)
            type_, size = collect(part)
        return Code(result, type_, size and owner.size and size * owner.size)

    def part_of(self, owner: Code, node: Node) -> Code:
        """`owner.name`. A part of none is none, or an empty list."""
        name, arguments = node.parts[1], items(node.parts[2])
        kind = self.ruleset.kinds.get(owner.type.name)
        if kind and name in kind.columns and not arguments:
            return self._column(kind, name, owner)
        if not owner.type.optional:
            return self._part(owner, name, arguments)
        owner = self.body.keep(owner)
        code = self._part(owner, name, arguments)
        nothing, type_ = ("[]", code.type) if code.type.is_list else ("None", code.type.or_none())
        return Code(f"({nothing} if {owner.text} is None else {code.text})", type_)

    def _column(self, kind: Kind, name: str, owner: Code) -> Code:
        member, type_ = owner.text, kind.columns[name]
        assumed = self.module.derived(
            ("assumed", kind.name, name), lambda: {m for column, m in kind.assumed if column == name}
        )
        if self.module.constants[assumed]:
            self.body.varies = True
            self.body.cost += RECORD_COST
            member = f"S.assuming({member}, {assumed}, {kind.name!r}, {str(name)!r})"
        values = self.module.constant(kind.values[name], ("column", kind.name, name))
        return Code(f"{values}[{member}]", type_.or_none(owner.type.optional or type_.optional))

    def _part(self, owner: Code, name: Word, arguments: list[Node]) -> Code:
        parts: list[str] = []
        if kind := self.ruleset.kinds.get(owner.type.name):
            parts = list(kind.columns)
        elif piece := self.ruleset.pieces.get(owner.type.name):
            parts = [field.name for field in piece.fields]
            if name in parts and not arguments:
                field = piece.fields[parts.index(name)]
                return Code(f"{owner.text}[{field.index}]", field.type)
        elif owner.type.name == PLAYER.name:
            what = known.what if (known := self.declared.names.get(name)) else None
            if what == "define":
                return self._use_define(name, arguments, owner.text)
            if what == "player" and not arguments:
                self.declared.used.add(("name", name))
                return self.player_field(self.ruleset.player_fields[name], owner.text)
            parts = [n for n, known in self.declared.names.items() if known.what in ("player", "define")]
        message = _("{found} has no part called '{{name}}'").format(found=owner.type.or_none(False))
        raise self.declared.unknown(message, name, parts)
