"""Checks a deck: its box, where its cards lie in play, its discards, its piles and its rules."""

from referee.i18n import _
from referee.language.checker.expressions import ExpressionChecker
from referee.language.checker.statements import check_line
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import Expression
from referee.language.model.nodes import Meaning
from referee.language.model.ruleset import Deck, Function, Pile
from referee.language.model.tree import Formula, routine_name
from referee.language.model.types import Type
from referee.language.syntax.mistakes import MistakeFound, Reported

_LINES = (ln.NoteLine, ln.InPlayLine, ln.DiscardedLine, ln.PileLine, ln.RulePart)


def deck(checker: ExpressionChecker, node: ln.DeckLine) -> Type:
    """Gives the type of its value. The present scope takes on all that the deck rests on."""
    declared, ruleset = checker.declared, checker.ruleset
    type_ = types.list_of(declared.named_type(node.item))
    for line in node.body:
        check_line(line, _LINES, _("under a deck"))
    box = _cards(checker, node.box, type_, node, routine_name(node.id))
    listed = not checker.scope.guessed
    in_play, rules = node.under(ln.InPlayLine), node.under(ln.RulePart)
    counting = [part for part in rules if not part.logic]
    if len(in_play) != 1 or len(node.under(ln.DiscardedLine)) > 1 or not counting:
        message = _("a deck needs one line like 'in play players.hand', and a rule with no lines to be cited")
        raise MistakeFound(message, node)
    if any(part.name not in ruleset.rules for part in rules):
        raise Reported
    found = Deck(str(node.name), type_.inner, box, "", listed, str(counting[0].name))
    found.in_play = _cards(checker, in_play[0].cards, type_, in_play[0])
    checker.scope.use_state()
    for discarded in node.under(ln.DiscardedLine):
        if (known := declared.names.get(discarded.name)) is None or known.place[:2] != discarded.place[:2]:
            raise Reported
        declared.used.add(known.node)
        found.discards = ruleset.game_fields[discarded.name]
        checker.scope.use_state(discarded.name)
    for part in rules:
        for exception in part.changed_by:
            message = _("a deck's rule has no exceptions; change what is in its box")
            raise MistakeFound(message, exception.under(ln.ExceptionLine)[0])
        for line in part.logic:
            check_line(line, (ln.ReshuffleLine,) if found.discards else (), _("in this deck's rule"))
            found.reshuffle = str(part.name)
    if node.under(ln.PileLine):
        _piles(checker, node, found, type_)
    ruleset.rules[found.rule].can_break = True
    ruleset.rules[found.rule].reads |= checker.scope.reads
    ruleset.decks[found.name] = found
    return type_


def _cards(
    checker: ExpressionChecker, value: Expression, type_: Type, line: ln.Line, name: Function | None = None
) -> Function:
    with checker.new_scope() as scope:
        checker.typed(value, type_)
        function = checker.add(Formula(name or routine_name(value.id), line, value=value))
    if scope.uses_player:
        raise MistakeFound(_("a deck belongs to no player, so this can't speak of one"), value)
    checker.scope.call(scope, same_player=False)
    return function


def _piles(checker: ExpressionChecker, node: ln.DeckLine, found: Deck, type_: Type) -> None:
    piles, known = node.under(ln.PileLine), checker.declared.names.get(node.taken_name)
    key = known.type.key if known and known.meaning is Meaning.GAME_STATE else None
    members = checker.ruleset.kinds[key.name].members if key else []
    if (
        not known
        or sorted(members) != sorted(pile.name for pile in piles)
        or sum(not p.among for p in piles) > 1
    ):
        message = _("a deck has a pile for each member of one kind, and at most one of them holds the rest")
        raise MistakeFound(message, piles[0])
    checker.declared.used.add(known.node)
    checker.scope.use_state(node.taken_name)
    found.taken = checker.ruleset.game_fields[node.taken_name]
    for pile in piles:
        among = pile.among and _cards(checker, pile.among, type_, pile)
        found.piles[str(pile.name)] = Pile(int(pile.size), among) if among and pile.size else None
