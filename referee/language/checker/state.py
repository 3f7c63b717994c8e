"""Checks options, state and pieces, and adds the implicit fields that lists and decks need."""

import re
from collections.abc import Iterator

from referee.i18n import _
from referee.language.checker.rules import RuleChecker
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import Shape
from referee.language.model.nodes import Meaning, Node, Word, word_at
from referee.language.model.ruleset import Field, Option, Piece
from referee.language.model.terms import PLACEHOLDER, Function, Role
from referee.language.model.tree import Formula, Maker, Procedure, routine_name
from referee.language.model.types import Type
from referee.language.syntax.mistakes import MistakeFound, Mistakes
from referee.language.syntax.parse import parse_text


def _add_stored_formula(checker: RuleChecker, value: ex.Expression, wanted: Type, node: Node) -> Function:
    with checker.new_scope():
        checker.check_stored_value(value, wanted)
        formula = Formula(routine_name(value.id), node, value=value, wanted=wanted, stored=True)
        return checker.add_routine(formula)


def _too_early(names: set[str], node: Node) -> MistakeFound:
    return MistakeFound(_("{name} has no value yet here; declare it earlier").format(name=min(names)), node)


def check_option(checker: RuleChecker, node: ln.OptionLine) -> None:
    name, default, ruleset = str(node.name), node.default, checker.ruleset
    type_ = checker.declared.options[name].type
    if type_.item or type_.name in (*ruleset.pieces, types.PLAYER.name):
        raise MistakeFound(_("an option is a number, yes or no, or a member of a kind"), node)
    scope = checker.scopes[function := _add_stored_formula(checker, default, type_, node)]
    if scope.reads:
        message = _("an option is set before the game begins, so it can't read {name}")
        raise MistakeFound(message.format(name=min(scope.reads)), default)
    if early := {option for option in scope.options if option not in ruleset.options}:
        raise _too_early(early, default)
    if scope.uses_player and not node.per_player:
        raise MistakeFound(_("this option is the same for all, so it can't speak of the player"), default)
    ruleset.options[name] = Option(name, type_, function, node.per_player, str(node.sentence or ""))


def check_field(checker: RuleChecker, field: Field, later: set[str]) -> None:
    """Checks a field's initial value and traits. `later` has the fields that aren't yet initialised."""
    declared = checker.declared
    meaning, node, *_rest = declared.names[field.name]
    assert isinstance(node, ln.FieldLine)
    of_game = meaning is Meaning.GAME_STATE

    def add_initial(value: ex.Expression) -> Function:
        scope = checker.scopes[function := _add_stored_formula(checker, value, field.type, node)]
        if early := scope.reads & later:
            raise _too_early(early, value)
        if of_game and scope.uses_player:
            raise MistakeFound(_("what the game has belongs to no player, so this can't speak of one"), value)
        return function

    field.is_remainder = field.type.is_list and isinstance(node.initial, ex.Without)
    if field.places:
        fields = checker.ruleset.game_fields if of_game else checker.ruleset.player_fields
        declared.used |= {declared.names[gap.name].node for gap in fields.values() if gap.index in field.gaps}
    field.initial = add_initial(_initial_value(checker, field.type, node))
    for trait in node.traits:
        if isinstance(trait, ln.LeftOut):
            field.left_out = add_initial(trait.value)
        elif isinstance(trait, ln.Secret):
            with checker.new_scope() as scope:
                scope.bind("viewer", Shape(types.PLAYER), trait)
                # By default only its owner sees a player's secret, and nobody sees the game's.
                owner = ex.Is(
                    _make_name("viewer", trait), False, _make_name("player", trait), span=trait.span
                )
                seen = trait.unless or checker.number_nodes(ex.No(span=trait.span) if of_game else owner)
                field.visible_if = checker.add_formula(seen, types.FLAG, node)
            if of_game and scope.uses_player:
                message = _("what the game has belongs to no player; here, speak of 'viewer'")
                raise MistakeFound(message, trait)


def _make_name(word: str, node: Node) -> ex.Name:
    return ex.Name(word_at(word, node.span), span=node.span)


def _initial_value(checker: RuleChecker, type_: Type, node: ln.FieldLine) -> ex.Expression:
    """A field's initial value as written, or else the implicit one: an empty list, or none."""
    held = type_.inner if type_.is_map else type_
    if node.initial:
        return node.initial
    if held.is_list or held.optional:
        empty = ex.ListOf([], span=node.span) if held.is_list else _make_name("none", node)
        return checker.number_nodes(empty)
    message = _("'{name}' needs a value to start with, like: {name}: Number = 0")
    raise MistakeFound(message.format(name=node.name), node)


def check_piece(checker: RuleChecker, piece: Piece) -> None:
    """Checks a piece's defaults, conditions and written forms, and adds its routines."""
    node = checker.declared.names[piece.name].node
    assert isinstance(node, ln.PieceLine)
    maker = Maker(piece.make, node)
    with checker.new_scope() as making:
        for field in piece.fields:
            line = checker.declared.parts[piece.name, field.name]
            assert isinstance(line, ln.FieldLine)
            with checker.mistakes, making.block():
                if any(isinstance(trait, ln.LeftOut | ln.Secret | ln.Places) for trait in line.traits):
                    message = _(
                        "only what the game or a player has can be secret, be left out or have places"
                    )
                    raise MistakeFound(message, line)
                if field.noted:
                    # A noted field's default is the same for every piece, so it can't see the other parts.
                    making.names = {}
                if field.initial or field.noted:
                    maker.defaults[field.name] = _initial_value(checker, field.type, line)
                    checker.check_stored_value(maker.defaults[field.name], field.type)
            maker.parameters.append(making.bind(field.name, Shape(field.type), line))
        checker.add_routine(maker)
    with checker.new_scope(making.locals) as checking:
        if requires := node.under(ln.RequireLine):
            checker.check_lines(requires, (ln.RequireLine,), "")
            piece.check = name = f"{piece.make}_check"
            checker.add_routine(Procedure(name, node, maker.parameters, role=Role.CHECK, lines=[*requires]))
    if making.uses_state or making.makes_pieces or checking.uses_state:
        raise MistakeFound(_("a piece's values and conditions can speak only of the piece itself"), node)
    written = [form for line in node.under(ln.WrittenLine) for form in line.forms]
    needed = [field.name for field in piece.fields if not field.initial]
    piece.forms = list(map(str, written)) or [" ".join(f"{{{name}}}" for name in needed)]
    if not piece.forms[0]:
        raise MistakeFound(_('say how this piece is written, like: written "{suit}{number}"'), node)
    for form in written or [word_at(piece.forms[0], node.span)]:
        _check_form(checker, piece, form, needed)


def _check_form(checker: RuleChecker, piece: Piece, form: Word, needed: list[str]) -> None:
    names = PLACEHOLDER.findall(form)
    parts = {field.name: field.type for field in piece.fields}
    for name in names:
        message = _("this piece has no part called '{name}'")
        checker.declared.require_known(word_at(name, form.span), parts, message)
        check_writable(name, parts[name], form)
    if all(parts[name].is_list for name in names) and not re.search(r"[^\s,，、]", PLACEHOLDER.sub("", form)):
        raise MistakeFound(_("a written form needs a word, or a part that isn't a list"), form)
    if missing := [name for name in needed if name not in names]:
        message = _("this form leaves out {name}, which has no value of its own")
        raise MistakeFound(message.format(name=missing[0]), form)
    if len(set(names)) < len(names) or set("{}[];?") & set(PLACEHOLDER.sub("", form)):
        message = _("a written form names each part once in braces, and holds no other bracket, ';' or '?'")
        raise MistakeFound(message, form)


def check_writable(name: str, type_: Type, form: Word) -> None:
    if type_.core.name == types.TEXT.name:
        message = _("a log can't hold free text, so '{name}' needs a kind, like: kind Suit: hearts, spades")
        raise MistakeFound(message.format(name=name), form)


# ---- Implicit state


def add_implied_state(top: list[ln.Line], mistakes: Mistakes) -> None:
    """Adds implicit fields for a list's emptied places, a deck's discards, and the cards drawn from piles."""
    for block in top:
        if isinstance(block, ln.GameHasLine | ln.PlayerHasLine):
            with mistakes:
                block.body = [one for line in block.body for one in (line, *_gap_fields(line))]
    kinds = [line for line in top if isinstance(line, ln.KindLine)]
    for deck in [line for line in top if isinstance(line, ln.DeckLine)]:
        with mistakes:
            top.append(ln.GameHasLine(span=deck.span, body=list(_deck_fields(deck, kinds))))


def _gap_fields(line: ln.Line) -> Iterator[ln.Line]:
    for trait in line.find(ln.Places):
        for place in trait.names[:-1]:
            yield parse_text(
                f"{ln.emptied_place_key(place)} = no, noted for the game", "holding", place.place
            )


def _deck_fields(deck: ln.DeckLine, kinds: list[ln.KindLine]) -> Iterator[ln.Line]:
    for line in deck.under(ln.DiscardedLine)[:1]:
        text = f"{line.name}: list of {deck.item}, noted for the game, secret"
        yield parse_text(text, "holding", line.name.place)
    for pile in deck.under(ln.PileLine)[:1]:
        for kind in kinds:
            if pile.name in (*kind.members, *(row.values[0].text for row in kind.under(ln.RowLine))):
                text = f"{deck.taken_cards_key}: {kind.name} to list of {deck.item}, noted for the game"
                yield parse_text(text, "holding", deck.name.place)
