"""Checks and compiles the lines of a rule: conditions, effects, scores and drawings."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from referee import limits
from referee.checker.declare import Declared
from referee.checker.functions import BUILT_IN
from referee.checker.names import Names
from referee.checker.operators import Operators
from referee.codegen.code import RECORD_COST, Code
from referee.errors import suggest
from referee.i18n import _
from referee.model import looks, types
from referee.model.ruleset import PASS
from referee.model.types import NUMBER, PLAYER, Type
from referee.syntax.mistakes import MistakeFound, Node, Reported, Word, items
from referee.syntax.parse import over_indented

FLOW = frozenset({"let", "if", "otherwise", "for"})
CHANGES = frozenset({"set", "add", "take", "do", "ask", "warn", "drop_out", "end"})
EFFECTS = FLOW | CHANGES
# The steps that a part of a score or a drawing costs, since somebody has to read it.
_SHOWN_COST = 500
_OWN_LINES = ("if", "otherwise", "for")


class Target(NamedTuple):
    """What an effect changes. `trace` is the call that records it, with {old} and {new} to fill."""

    code: Code
    trace: str
    piece: Code | None = None


class Statements(Names, Operators):
    def __init__(self, declared: Declared, traced: bool) -> None:
        super().__init__(declared, traced)
        self.action_types: dict[str, list[Type]] = {}
        self.move_types: dict[str, list[Type]] = {PASS: []}
        self.gives: list[tuple[Node, Type]] = []
        self._action_functions: dict[str, str] = {}
        self._allowed: Collection[str] = ()
        self._where = ""

    def built_in(self, name: Word, arguments: list[Node]) -> Code:
        if name not in BUILT_IN:
            callable_names = [
                n for n, known in self.declared.names.items() if known.what in ("define", "piece")
            ]
            raise self.declared.unknown(
                _("there is no function called '{name}'"), name, [*BUILT_IN, *callable_names]
            )
        return BUILT_IN[name](self, name, arguments)

    def statements(self, lines: list[Node], allowed: Collection[str], where: str) -> None:
        """`where` names the surroundings, for a line that has no place in them."""
        outer = self._allowed, self._where
        self._allowed, self._where = allowed, where
        for index, line in enumerate(lines):
            self.body.place = line.place
            with self.mistakes, self.declared.declaring(*line.parts[: line.kind == "let"]):
                check_line(line, allowed, where)
                if line.kind == "otherwise" and (index == 0 or lines[index - 1].kind not in ("if", "broken")):
                    raise MistakeFound(_("'otherwise' comes right after an 'if' and its lines"), line)
                compile_line: Callable[[Node], None] = getattr(self, f"_{line.kind}_line")
                compile_line(line)
        self._allowed, self._where = outer

    def watched(self, compile_node: Callable[[Node], Code], node: Node) -> Code:
        """Compiles a value that a rule rests on, so that the trace shows what the rule saw."""
        self.body.watching = self.traced and self.body.rule is not None
        try:
            return compile_node(node)
        finally:
            self.body.watching = False

    def watched_condition(self, node: Node) -> str:
        return self.watched(lambda node: self.typed(node, types.FLAG), node).text

    def stored(self, code: Code, wanted: Type, old: str = "None") -> str:
        """The value as the state may hold it: within bounds, and shared with no other place."""
        text = self.allowed(code, wanted)
        if wanted.item or wanted.name in self.ruleset.pieces:
            text = self.paid(Code(text, wanted, code.size))
        if wanted.is_map:
            return f"snapshot({text})"
        if self.ruleset.is_changeable(wanted):
            return f"own({text}, {old})" if wanted.is_list else f"snapshot({text})"
        return text

    def move_types_of(self, name: Word) -> list[Type]:
        if name not in self.move_types:
            raise self.declared.unknown(_("there is no move called '{name}'"), name, list(self.move_types))
        self.declared.used.add(("move", name))
        return self.move_types[name]

    def _inner(self, line: Node) -> None:
        self.statements(line.body, self._allowed, self._where)

    def _let_line(self, line: Node) -> None:
        code = self.value(line.parts[1])
        # A map is changed in place, and the name is for the map as it is now.
        held = f"snapshot({self.paid(code)})" if code.type.is_map else code.text
        self.body.emit(f"{(variable := self.body.fresh())} = {held}")
        self.name_value(line.name, code := code._replace(text=variable))
        if self.traced and self.body.rule and not code.type.is_map:
            self.body.emit(self._saw(str(line.name), code))

    def _if_line(self, line: Node) -> None:
        with self.body.block(f"if {self.watched_condition(line.parts[0])}:"):
            self._inner(line)

    def _otherwise_line(self, line: Node) -> None:
        with self.body.block("else:"):
            self._inner(line)

    def _for_line(self, line: Node) -> None:
        with self.walk(line.parts[0]):
            self._inner(line)

    def _require_line(self, line: Node) -> None:
        body = self.body
        with body.block(f"if not {self.watched_condition(line.parts[0])}:"):
            if body.rule is None:
                body.emit(f"return {self.message(line.parts[1])}")
                return
            self.ruleset.rules[body.rule].can_break = True
            if self.traced:
                body.emit(f"S.trace.broke({self.message(line.parts[1])})")
            body.emit(f"return {body.rule!r}")

    def _gives_line(self, line: Node) -> None:
        code = self.watched(self.value, line.parts[0])
        self.gives.append((line, code.type))
        if self.traced:
            self.body.emit(f"return S.trace.gave({self.module.constant(code.type)}, {self.paid(code)})")
        else:
            self.body.emit(f"return {code.text}")

    def _target(self, node: Node) -> Target:
        body, key = self.body, None
        if node.kind == "lookup":
            node, key = node.parts[0], node.parts[1]
        known = self.declared.names.get(node.text) if node.text not in body.scope else None
        if known and known.what in ("game", "player"):
            seat, name, code = "me" if known.what == "player" else "None", node.text, self.value(node)
        elif node.kind == "dot" and not (owner := self.value(node.parts[0])).type.is_list:
            owner = body.keep(Code(self.allowed(owner, owner.type.or_none(False)), owner.type.or_none(False)))
            seat, name, code = owner.text, str(node.parts[1]), self.part_of(owner, node)
            if owner.type.name in self.ruleset.pieces and key is None:
                return Target(
                    code, f"S.trace.altered({self.module.constant(owner.type)}, {seat}, {{old}})", owner
                )
            if owner.type != PLAYER or name not in self.ruleset.player_fields:
                raise _unchangeable(node)
        else:
            self.value(node)
            raise _unchangeable(node)
        at = "None"
        if key is not None:
            if code.type.key is None or len(key.parts) != 1:
                raise _unchangeable(node)
            at = body.keep(
                Code(self.allowed(self.typed(key.parts[0], code.type.key), code.type.key), code.type.key)
            ).text
            code = Code(f"{code.text}[{at}]", code.type.inner)
        return Target(code, f"S.trace.changed({seat}, {name!r}, {at}, {{old}}, {{new}})")

    def _change(self, target: Target, new: str) -> None:
        body = self.body
        if self.traced:
            old = body.fresh()
            body.cost += RECORD_COST
            held = self.paid(target.piece or target.code)
            body.emit(f"{old} = snapshot({held})" if target.piece else f"{old} = {held}")
        body.emit(f"{target.code.text} = {new}")
        if self.traced:
            body.emit(target.trace.replace("{old}", old).replace("{new}", target.code.text))

    def _set_line(self, line: Node) -> None:
        target = self._target(line.parts[0])
        self._change(target, self.new_value(line.parts[1], target.code.type, target.code.text))

    def new_value(self, node: Node, wanted: Type, old: str = "None") -> str:
        """A value to store. One value given for a map fills it."""
        code = self.value(node)
        if wanted.key and not code.type.is_map:
            keys = self.module.constant(
                self.ruleset.kinds[wanted.key.name].members, ("kind", wanted.key.name)
            )
            value = self.stored(self.check(code, wanted.inner, node), wanted.inner)
            return f"snapshot(paid(S, dict.fromkeys({keys}, {value})))"
        if wanted.is_map and code.type.is_map and code.type.inner.optional and not wanted.inner.optional:
            raise MistakeFound(
                _("{text} has no value for some keys, so the type needs 'or none'").format(text=node.text),
                node,
            )
        return self.stored(self.check(code, wanted, node), wanted, old)

    def _add_line(self, line: Node) -> None:
        node, target = line.parts[0], self._target(line.parts[1])
        held = target.code
        if held.type.name == NUMBER.name:
            amount = self.typed(node, NUMBER).text
            total = f"{held.text} {'+' if line.kind == 'add' else '-'} {amount}"
            low, high = held.type.bounds or (-limits.NUMBER, limits.NUMBER)
            return self._change(target, f"bounded({total}, {low}, {high})")
        if not held.type.is_list:
            message = _(
                "only a list or a number can be added to or taken from, and {text} is {found}; use 'set'"
            )
            raise MistakeFound(message.format(text=line.parts[1].text, found=held.type), line.parts[1])
        given = self.value(node)
        self.check(given, held.type if given.type.is_list else held.type.inner.or_none(), node)
        given = self.as_list(given, node)
        if line.kind == "take":
            return self._change(target, self.less(held, given).text)
        added = self.allowed(given, held.type)
        if self.ruleset.is_changeable(held.type):
            added = f"snapshot({self.paid(given)})"
        elif self.is_bulky(held.type):
            added = self.paid(given)
        return self._change(target, self.body.scan(Code(f"join({held.text}, {added})", held.type)).text)

    _take_line = _add_line

    def _do_line(self, line: Node) -> None:
        name, arguments = line.parts[0].parts
        if name not in self.action_types:
            raise self.declared.unknown(
                _("there is no action called '{name}'"), name, list(self.action_types)
            )
        self.declared.used.add(("action", name))
        function = self.action_function(name)
        self.body.actions.add(function)
        given = self.arguments(items(arguments), self.action_types[name], name)
        self.body.emit(f"{function}({', '.join(['S', 'me', f'{self.body.depth} + 1', *given])})")

    def action_function(self, name: str) -> str:
        return self._action_functions.setdefault(name, f"action{len(self._action_functions)}")

    def _ask_line(self, line: Node) -> None:
        seat = self.allowed(self.typed(line.parts[0], PLAYER), PLAYER)
        choices = ""
        for choice in line.parts[1].parts:
            wanted = self.move_types_of(choice.name)
            given = self.arguments(items(choice.parts[1]), wanted, choice.name)
            about = [self.paid(Code(text, type_)) for text, type_ in zip(given, wanted, strict=True)]
            self.body.asks.add(str(choice.name))
            choices += f"({str(choice.name)!r}, ({''.join(f'{text}, ' for text in about)})), "
        self.body.cost += RECORD_COST
        self.body.emit(f"S.ask({seat}, ({choices}))")

    def _warn_line(self, line: Node) -> None:
        self.body.emit(f"S.warn({self.body.rule!r}, {self.message(line.parts[0])})")

    def _drop_out_line(self, line: Node) -> None:
        self._uses(player=True)
        self.body.cost += RECORD_COST
        self.body.emit("S.drop_out(me)")

    def _end_line(self, line: Node) -> None:
        if (rule := self.body.rule) is None:
            raise MistakeFound(_("only a named rule can end the game, so that a verdict can cite it"), line)
        if rule not in self.ruleset.endings:
            self.ruleset.endings.append(rule)
        self.body.emit(f"raise GameOver({rule!r})")

    def _score_line(self, line: Node) -> None:
        points = self.body.keep(Code(self.allowed(self.typed(line.parts[1], NUMBER), NUMBER), NUMBER))
        self.body.cost += _SHOWN_COST
        self.body.emit(f"out.append(({self.body.rule!r}, {self.message(line.parts[0])}, {points.text}))")

    def _draw_line(self, line: Node) -> None:
        subject = self.value(line.parts[0])
        parts = [f"'subject': ({self.module.constant(subject.type)}, {self.paid(subject)})"]
        for name, node in (look.parts for look in line.parts[1].parts):
            if name not in looks.TYPES:
                raise MistakeFound(
                    _("a drawing has no '{name}'").format(name=name) + suggest(name, looks.TYPES), name
                )
            if looks.TYPES[name] in (types.CELL, types.DIRECTION) and not self.ruleset.grid:
                raise MistakeFound(
                    _("'{name}' needs a grid, like: grid a to h, 1 to 8").format(name=name), name
                )
            if name in ("label", "row"):
                parts.append(f"{str(name)!r}: {self._label(node)}")
                continue
            if node.kind == "text" and (choices := looks.CHOICES.get(name)) and node.name not in choices:
                message = _("'{word}' isn't a {what} that can be drawn").format(word=node.name, what=name)
                raise MistakeFound(message + suggest(node.name, choices), node)
            parts.append(f"{str(name)!r}: {self.typed(node, looks.TYPES[name].or_none()).text}")
        if line.parts[0].kind == "text":
            parts[0] = f"'subject': (None, {self.message(line.parts[0].name)})"
        self.body.cost += _SHOWN_COST
        self.body.emit(f"out.append({{{', '.join(parts)}}})")

    def _label(self, node: Node) -> str:
        if node.kind == "text":
            return self.message(node.name)
        code = self.value(node)
        return f"message('{{it}}', ('it', {self.module.constant(code.type)}, {self.paid(code)}))"


def check_line(line: Node, allowed: Collection[str], where: str) -> None:
    if line.kind == "broken":
        raise Reported
    if line.kind not in allowed:
        word = line.text.split()[0].rstrip(",:")
        if line.kind == "when" and "let" in allowed:
            raise MistakeFound(
                _("'when' comes at the top of a rule, before its other lines; here, use 'if'"), line
            )
        raise MistakeFound(_("a line with '{word}' can't stand {where}").format(word=word, where=where), line)
    if line.kind in _OWN_LINES and not line.body:
        raise MistakeFound(_("this line needs lines indented under it"), line)
    if line.body and line.kind not in (*_OWN_LINES, "rule", "continued", "at_start", "at_end"):
        raise over_indented(line.body[0].place)


def _unchangeable(node: Node) -> MistakeFound:
    message = _("{text} can't be changed: only what the game or a player has, or a part of a piece, can")
    return MistakeFound(message.format(text=node.text), node)
