"""Compiles the initial values of options and state, and the making of pieces."""

import re

from referee.checker.rules import Rules
from referee.codegen.code import Code
from referee.i18n import _
from referee.model import types
from referee.model.ruleset import PLACEHOLDER, Field, Option, Piece
from referee.model.types import Type
from referee.syntax.mistakes import MistakeFound, Node, Word, word_at


def option(compiler: Rules, node: Node) -> None:
    name, _type, default, _per_player, sentence = node.parts
    type_, per_player = compiler.option_types[name]
    if type_.item or type_.name in (*compiler.ruleset.pieces, types.PLAYER.name):
        raise MistakeFound(_("an option is a number, yes or no, or a member of a kind"), node)
    with compiler.function(node.place) as body:
        body.emit(f"return {compiler.new_value(default, type_)}")
    if body.reads:
        raise MistakeFound(
            _("an option is set before the game begins, so it can't read {name}").format(
                name=min(body.reads)
            ),
            default,
        )
    if early := body.options - set(compiler.ruleset.options):
        raise MistakeFound(
            _("{name} has no value yet here; declare it earlier").format(name=min(early)), default
        )
    if body.uses_player and not per_player:
        raise MistakeFound(_("this option is the same for all, so it can't speak of the player"), default)
    compiler.ruleset.options[str(name)] = Option(str(name), type_, body.name, per_player, str(sentence or ""))


def state_field(compiler: Rules, field: Field, node: Node, later: set[str]) -> None:
    """`later` is the fields that get their initial values after this one."""
    name, _type, initial, traits = node.parts
    of_game = compiler.declared.names[name].what == "game"

    def value_function(value: Node) -> str:
        with compiler.function(node.place) as body:
            body.emit(f"return {compiler.new_value(value, field.type)}")
        if early := body.reads & later:
            raise MistakeFound(
                _("{name} has no value yet here; declare it earlier").format(name=min(early)), value
            )
        if of_game and body.uses_player:
            raise MistakeFound(_("what the game has belongs to no player, so this can't speak of one"), value)
        return body.name

    field.initial = value_function(initial or _nothing(field.type, node))
    for trait in traits.parts:
        if trait.kind == "left_out":
            field.left_out = value_function(trait.parts[0])
        elif trait.kind == "secret":
            with compiler.function(node.place) as body:
                viewer = body.parameter("viewer", types.PLAYER)
                body.parameters.append(viewer)
                usual = "False" if of_game else f"{viewer} == me"
                body.emit(f"return {compiler.condition(trait.parts[0]) if trait.parts[0] else usual}")
            if of_game and body.uses_player:
                raise MistakeFound(
                    _("what the game has belongs to no player; here, speak of 'viewer'"), trait
                )
            field.seen = body.name


def _nothing(type_: Type, node: Node) -> Node:
    """The initial value that goes without saying: an empty list, or none."""
    held = type_.inner if type_.is_map else type_
    if held.is_list:
        return Node("list", [None], node.place, "[]")
    if held.optional:
        return Node("name", [Word("none")], node.place, "none")
    raise MistakeFound(
        _("'{name}' needs a value to start with, like: {name}: Number = 0").format(name=node.name), node
    )


def name_defaults(piece: Piece, lines: dict[int, Node]) -> None:
    """Says which of a piece's parts may be left out, before any rule makes one."""
    for field in piece.fields:
        if lines[id(field)].parts[2] or field.type.optional or field.type.is_list:
            field.initial = piece.make


def piece(compiler: Rules, piece: Piece, node: Node, lines: dict[int, Node]) -> None:
    with compiler.function(node.place, name=piece.make) as body:
        variables = []
        for field in piece.fields:
            line, variable = lines[id(field)], body.fresh()
            body.parameters.append(f"{variable}=MISSING")
            body.place, scope = line.place, body.scope
            with compiler.mistakes:
                if any(trait.kind in ("left_out", "secret") for trait in line.parts[3].parts):
                    raise MistakeFound(
                        _("only what the game or a player has can be secret or left out"), line
                    )
                if field.noted and not field.initial:
                    _nothing(field.type, line)
                if field.initial:
                    with body.block(f"if {variable} is MISSING:"):
                        body.scope = {} if field.noted else body.scope
                        default = line.parts[2] or _nothing(field.type, line)
                        body.emit(f"{variable} = {compiler.new_value(default, field.type)}")
            body.scope = scope | {field.name: Code(variable, field.type)}
            variables.append(variable)
        body.emit(f"return [{', '.join(variables)}]")
    requires = [line for line in node.body if line.kind == "require"]
    with compiler.function(node.place) as check:
        check.parameters += [check.parameter(field.name, field.type) for field in piece.fields]
        compiler.statements(requires, ("require",), "")
    piece.check = check.name if requires else None
    if body.uses_state or body.makes_pieces or check.uses_state:
        raise MistakeFound(_("a piece's values and conditions can speak only of the piece itself"), node)
    written = [form for line in node.body if line.kind == "written" for form in line.parts[0].parts]
    needed = [field.name for field in piece.fields if not field.initial]
    piece.forms = list(map(str, written)) or [" ".join(f"{{{name}}}" for name in needed)]
    if not piece.forms[0]:
        raise MistakeFound(_('say how this piece is written, like: written "{suit}{number}"'), node)
    for form in written or [word_at(piece.forms[0], node.place)]:
        _check_form(compiler, piece, form, needed)


def _check_form(compiler: Rules, piece: Piece, form: Word, needed: list[str]) -> None:
    names = PLACEHOLDER.findall(form)
    parts = {field.name: field.type for field in piece.fields}
    for name in names:
        if name not in parts:
            message = _("this piece has no part called '{name}'")
            raise compiler.declared.unknown(message, word_at(name, form.place), list(parts))
        check_writable(name, parts[name], form)
    if all(parts[name].is_list for name in names) and not re.search(r"[^\s,，、]", PLACEHOLDER.sub("", form)):
        raise MistakeFound(_("a written form needs a word, or a part that isn't a list"), form)
    if missing := [name for name in needed if name not in names]:
        raise MistakeFound(
            _("this form leaves out {name}, which has no value of its own").format(name=missing[0]), form
        )
    if len(set(names)) < len(names) or set("{}[];?") & set(PLACEHOLDER.sub("", form)):
        raise MistakeFound(
            _("a written form names each part once in braces, and holds no other bracket, ';' or '?'"), form
        )


def check_writable(name: str, type_: Type, form: Word) -> None:
    if type_.core.name == types.TEXT.name:
        message = _("a log can't hold free text, so '{name}' needs a kind, like: kind Suit: hearts, spades")
        raise MistakeFound(message.format(name=name), form)
