"""Compiles a move: its notation, where its values come from, its conditions and its effects."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from referee import limits
from referee.checker.declare import check_local
from referee.checker.expressions import inside
from referee.checker.rules import Rules
from referee.checker.statements import CHANGES, FLOW
from referee.checker.things import check_writable
from referee.codegen.code import Body
from referee.errors import suggest
from referee.i18n import _
from referee.model import types
from referee.model.ruleset import PASS, PLACEHOLDER, MoveKind, Slot
from referee.syntax.mistakes import MistakeFound, Node, Reported, Word, items, word_at
from referee.syntax.parse import parse_fragment
from referee.text import fold

_SOURCES = ("choose", "random", "reveal")
_TRAITS = ("secret", "implied")
_BRACKETS = str.maketrans("［］【】；：？", "[][];:?")
_COUNT = types.NUMBER._replace(bounds=(0, limits.LIST_LENGTH))
_OPTIONAL_WORD = re.compile(r"\[([^\W\d][\w-]*)\]")


class MoveCompiler:
    def __init__(self, compiler: Rules, node: Node) -> None:
        self.compiler = compiler
        self.node = node
        self.slots: list[Slot] = []

    def compile(self) -> MoveKind:
        compiler, (name, about, notation, traits) = self.compiler, self.node.parts
        for trait in items(traits):
            if trait not in _TRAITS:
                raise MistakeFound(
                    _("a move can't be '{word}'").format(word=trait) + suggest(trait, _TRAITS), trait
                )
        rules = compiler.rules_in(self.node.body, _("in a move"), _SOURCES)
        written = self._notation(word_at(notation.translate(_BRACKETS), notation.place))
        if name == PASS and (self.slots or about):
            raise MistakeFound(_("a pass has no values, since a log may leave it out"), notation)
        if any(type_.is_map for type_ in compiler.parameters(about)):
            raise MistakeFound(_("a move can't be about a whole map"), about)
        for line in self.node.body:
            if line.kind in _SOURCES:
                self._source(line)
        for slot in self.slots:
            check_writable(slot.name, slot.type, notation)
            if slot.role != "given":
                check_local(word_at(slot.name, notation.place))
            if slot.type.is_map:
                raise MistakeFound(_("a move can't be about a whole map"), notation)
            if slot.type.is_list and slot.source is None:
                message = _("'{name}' is a list, so say where it comes from: choose {name} from hand")
                raise MistakeFound(message.format(name=slot.name), notation)
        if not rules:
            raise (
                Reported
                if self.node.body and compiler.mistakes
                else MistakeFound(_("this line needs rules indented under it"), self.node)
            )
        secret, implied = (trait in items(traits) for trait in _TRAITS)
        move = MoveKind(
            str(name),
            written,
            self.slots,
            compiler.parameters(about),
            secret,
            implied,
            str(rules[0].name),
            self.node.place,
        )
        move.sourced = any(slot.source or slot.type.name == types.PLAYER.name for slot in self.slots)
        move.check = self._check(rules)
        move.apply = self._apply(rules)
        return move

    @contextmanager
    def _function(self, with_values: bool = False) -> Iterator[Body]:
        """A function of what the move is about, and perhaps of the move's own values."""
        with self.compiler.function(self.node.place, "about", *["values"] * with_values) as body:
            about = self.node.parts[1]
            pairs = zip(items(about), self.compiler.parameters(about), strict=True)
            if variables := [body.parameter(parameter.name, type_) for parameter, type_ in pairs]:
                body.emit(f"{', '.join(variables)}, = about")
            if with_values and self.slots:
                variables = [
                    "_" if slot.role == "given" else body.parameter(slot.name, slot.type)
                    for slot in self.slots
                ]
                body.emit(f"{', '.join(variables)}, = values")
            yield body

    def _notation(self, text: Word) -> str:
        """Finds the slots. Gives the notation as it is shown and translated, without types."""
        if not is_notation(text):
            message = _("a move's notation needs words and paired brackets, and can't hold ';', ':' or '?'")
            raise MistakeFound(message, text)
        written = ""
        for found in re.finditer(f"{PLACEHOLDER.pattern}|{_OPTIONAL_WORD.pattern}|.", text):
            optional = text.count("[", 0, found.start()) > text.count("]", 0, found.start())
            if found[2]:
                self.slots.append(Slot(found[2], types.FLAG, optional=True))
                written += f"[{{{found[2]}}}]"
            elif found[1] is not None:
                self.slots.append(
                    self._slot(parse_fragment(found[1], "slot", inside(text, found.start(1))), optional)
                )
                written += f"{{{self.slots[-1].name}}}"
            else:
                written += found[0]
        if len(self.slots) > limits.NESTING:
            message = _("this notation is past the limit of {limit} values").format(limit=limits.NESTING)
            raise MistakeFound(message, text)
        if len({slot.name for slot in self.slots}) < len(self.slots):
            raise MistakeFound(_("two values in this notation have one name"), text)
        return written

    def _slot(self, node: Node, optional: bool) -> Slot:
        if node.kind == "parameter":
            type_ = self.compiler.declared.type(node.parts[1])
            return Slot(
                str(node.name), type_.or_none(type_.optional or (optional and not type_.is_list)), optional
            )
        if not self.node.parts[1]:
            raise MistakeFound(
                _("say what type '{name}' is, like: {{{name}: Cell}}").format(name=node.text), node
            )
        with self._function() as body:
            code = self.compiler.value(node)
            body.emit(f"return {code.text}")
        return Slot(node.text, code.type, optional, "given", body.name)

    def _source(self, line: Node) -> None:
        compiler = self.compiler
        open_slots = {slot.name: slot for slot in self.slots if slot.source is None}
        if (slot := open_slots.get(line.name)) is None:
            raise compiler.declared.unknown(
                _("the notation has no open value called '{name}'"), line.name, list(open_slots)
            )
        slot.role = "random" if line.kind == "random" else "reveal" if line.kind == "reveal" else "choose"
        slot.type = slot.type.or_none(slot.type.optional and slot.role == "choose")
        wanted = slot.type if slot.role == "reveal" else types.list_of(slot.type.core)
        count, source, repeats = line.parts[1:] if line.kind == "random" else (None, line.parts[1], None)
        with self._function() as body:
            body.place = line.place
            code = compiler.typed(source, wanted)
            code = code._replace(text=compiler.allowed(code, wanted))
            body.emit(f"return {compiler.compared(code).text if compiler.is_bulky(wanted) else code.text}")
        slot.source, slot.guessed, slot.repeats = body.name, body.guessed, bool(repeats)
        if slot.role == "random" and slot.type.is_list != bool(count):
            message = _("draw a list like 'random cards: 3 from deck', and one like 'random card from deck'")
            raise MistakeFound(message, line)
        if count:
            with self._function() as body:
                body.place = line.place
                number = compiler.allowed(compiler.typed(count, types.NUMBER), _COUNT)
                body.emit(f"return {number}")
            slot.count = body.name

    def _check(self, rules: list[Node]) -> str | None:
        """Every `require` of the move, on the table as it stands before the move."""
        compiler = self.compiler
        checking = [node for node in rules if _has(node, {"require"})]
        if not checking:
            return None
        with self._function(with_values=True) as body:
            for node in checking:
                with compiler.mistakes, compiler.rule(node, "check") as lines:
                    checks = lines[
                        : max((i + 1 for i, line in enumerate(lines) if _has(line, {"require"})), default=0)
                    ]
                    if early := next((line for line in checks if _has(line, CHANGES)), None):
                        raise MistakeFound(
                            _("every 'require' is tested before anything changes, so put it above this line"),
                            early,
                        )
                    compiler.statements(checks, FLOW | {"require"}, _("among a move's conditions"))
        return body.name

    def _apply(self, rules: list[Node]) -> str:
        compiler = self.compiler
        with self._function(with_values=True) as body:
            for slot in self.slots:
                if slot.role != "given" and compiler.ruleset.is_changeable(slot.type):
                    piece = body.scope[slot.name].text
                    body.emit(f"{piece} = snapshot({piece})")
                    if slot.role == "choose" and slot.source:
                        find = "all_among" if slot.type.is_list else "among"
                        body.emit(f"try: {piece} = {find}({slot.source}(S, me, about), {piece})")
                        body.emit("except Unseen: pass")
            for node in rules:
                last = max((i for i, line in enumerate(node.body) if _has(line, {"require"})), default=-1)
                if last < 0 or any(line.kind != "note" for line in node.body[last + 1 :]):
                    with compiler.mistakes, compiler.rule(node, "effect") as lines:
                        checks = set(node.body[: last + 1])
                        compiler.effects([line for line in lines if line.kind == "let" or line not in checks])
        return body.name


def is_notation(text: str) -> bool:
    bare = fold(PLACEHOLDER.sub("x", text))
    return bool(bare.strip(" ,、") and re.fullmatch(r"([^][{};:?]|\[[^][{};:?]+\])*", bare))


def _has(node: Node, kinds: set[str] | frozenset[str]) -> bool:
    return any(line.kind in kinds for line in node.lines())
