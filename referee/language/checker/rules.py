"""Checks named rules, and the defines, decks and actions that hold them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from referee import limits
from referee.i18n import _
from referee.language.checker import declare
from referee.language.checker.expressions import Define
from referee.language.checker.statements import EFFECTS, FLOW, Forms, LineChecker, check_line, outside_a_rule
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import Dot, Expression, Parameter, Reference, Shape
from referee.language.model.lines import Line, RulePart
from referee.language.model.nodes import Meaning, Node, Word
from referee.language.model.ruleset import Deck, Pile, Rule
from referee.language.model.terms import Function, Role, Standing
from referee.language.model.tree import (
    Adjusted,
    Clause,
    Formula,
    Local,
    Procedure,
    home,
    notes,
    routine_name,
    with_amending_rules,
)
from referee.language.model.types import RANKINGS, Type
from referee.language.syntax.mistakes import (
    AlreadyReported,
    MistakeFound,
    PastLimit,
    already_declared,
    needs_a_rule,
)

_ONLY_IN_A_RULE = (*EFFECTS, ln.WhenLine, ln.RequireLine, ln.GivesLine, ln.ScoreLine, ln.WinLine)
_UNDER_A_DECK = (ln.NoteLine, ln.InPlayLine, ln.DiscardedLine, ln.PileLine, ln.RulePart)
_GUESSED = (Standing.ASSUMED, Standing.STAND_IN)
_GIVING = (ln.LetLine, ln.SayLine, ln.GivesLine)
_ADJUSTING = (*FLOW, ln.ChangeLine, ln.SayLine)


class RuleChecker(LineChecker):
    """The whole checker: it adds rules, defines and actions to the checking of lines."""

    def __init__(self, declared: declare.Declarations) -> None:
        super().__init__(declared)
        self._defines: dict[str, Define | None] = {}
        self._defining: list[str] = []
        # The unindented rules that change another rule or a define.
        self.changes = {rule for line in self.tree.lines() for rule in line.changed_by}

    def register_rules(self, variants: Collection[str]) -> None:
        """Declares every rule first, so that a part may come before the rule that it continues."""
        rules = self.ruleset.rules
        found = [
            (top, line)
            for top in self.tree.top
            for line in (() if top in self.changes else with_amending_rules(top))
            if isinstance(line, ln.RuleLine | ln.ContinuedLine)
        ]
        for top, part in sorted(found, key=lambda pair: isinstance(pair[1], ln.ContinuedLine)):
            name = str(part.name)
            with self.mistakes:
                if isinstance(part, ln.RuleLine):
                    if name in rules:
                        raise already_declared(part.name, rules[name].place)
                    usual = Standing.HOUSE_RULE if part.place.file in variants else Standing.PRINTED
                    rules[name] = Rule(name, str(part.sentence), usual, part.place, home(top))
                    rules[name].standing = declare.parse_standing(part.standing) if part.standing else usual
                elif name not in rules:
                    message = _("there is no rule called '{name}' to continue")
                    raise self.declared.unknown_name(message, part.name, rules)
                declare.check_notes(part)
                rules[name].notes += notes(part)
                rules[name].has_when |= bool(part.whens or part.changed_by)
                rules[name].is_exception |= bool(part.under(ln.ExceptionLine))
                added = (Path(one.place.file).stem for one in part.logic if one.place.file != part.place.file)
                rules[name].added_to_by += tuple(dict.fromkeys(added))
                self.tree.rules.setdefault(name, []).append(part)

    def parameter_types(self, parameters: list[Parameter]) -> list[Type]:
        declare.check_parameters(parameters)
        for parameter in parameters:
            declare.refuse_reserved(parameter.name)
        return [self.declared.type(parameter.type) for parameter in parameters]

    def bind_parameters(self, parameters: list[Parameter]) -> list[Local]:
        pairs = zip(parameters, self.parameter_types(parameters), strict=True)
        return [self.scope.bind(parameter.name, Shape(type_), parameter) for parameter, type_ in pairs]

    def add_formula(
        self, value: Expression, wanted: Type, node: Node, move: ln.MoveLine | None = None
    ) -> Function:
        """Checks one value, and makes a routine for it that takes the names in the present scope."""
        self.expect(value, wanted)
        formula = Formula(routine_name(value.id), node, self.scope.locals, move, value=value, wanted=wanted)
        return self.add_routine(formula)

    def add_table_formula(self, value: Expression, wanted: Type, node: Node, refusal: str) -> Function:
        """Adds a formula that belongs to no player. `refusal` is the message if it speaks of one."""
        with self.new_scope() as scope:
            function = self.add_formula(value, wanted, node)
        if scope.uses_player:
            raise MistakeFound(refusal, value)
        return function

    def _add_rules(
        self, node: ln.ActionLine | ln.DefineLine, role: Role, parameters: list[Local], clauses: list[Clause]
    ) -> None:
        """Makes the routine of an action or a define, with the current scope's locals as its `about`."""
        procedure = Procedure(routine_name(node.id), node, parameters, role=role, first_fit=node.first_fit)
        procedure.lines = _split_at_first_rule(node)[0]
        procedure.clauses, procedure.about = clauses, self.scope.locals
        self.add_routine(procedure)

    @contextmanager
    def enter_rule(self, part: RulePart) -> Iterator[list[Line]]:
        """Checks a rule's opening, and yields its other lines for the `with` block to check."""
        if (rule := self.ruleset.rules.get(part.name)) is None:
            raise AlreadyReported
        scope = self.scope
        outer, reads, adjusted_by = scope.rule, scope.reads, scope.adjusted_by
        scope.rule, scope.reads, scope.adjusted_by = rule, set(), set()
        try:
            with scope.block():
                if_nots = [saying for saying in part.under(ln.SayLine) if saying.if_not]
                for line in part.opening:
                    if isinstance(line, ln.ExceptionLine) and part not in self.changes:
                        raise needs_a_rule(line.text, line)
                    while if_nots and isinstance(line, ln.WhenLine):
                        self.sayings.setdefault(if_nots.pop(0), (rule, dict(scope.names)))
                    self.check_lines([line], (ln.LetLine, ln.WhenLine), "")
                self.check_clauses(part.changed_by, (ln.LetLine, ln.SayLine), _("in an exception to a rule"))
                yield part.rest
        finally:
            rule.reads |= scope.reads
            if changes := {*rule.changed_by, *(one.name for one in part.changed_by), *scope.adjusted_by}:
                rule.changed_by = tuple(name for name in self.ruleset.rules if name in changes)
            scope.rule, scope.reads = outer, reads | scope.reads
            scope.adjusted_by |= adjusted_by

    def check_clauses(self, parts: Sequence[RulePart], allowed: Forms, where: str) -> list[Clause]:
        found = []
        for part in parts:
            with self.mistakes, self.enter_rule(part) as lines:
                self.check_lines(lines, allowed, where)
                found.append(Clause(part, lines))
        return found

    def rules_among(self, lines: Sequence[Line], where: str, others: Forms = ()) -> list[RulePart]:
        """The rules among the lines. Any other line but a note or one of `others` is a mistake."""
        for line in lines:
            with self.mistakes:
                if isinstance(line, _ONLY_IN_A_RULE) and not isinstance(line, others):
                    raise outside_a_rule(line)
                check_line(line, (RulePart, ln.NoteLine, *others), where)
        return [line for line in lines if isinstance(line, RulePart)]

    def needs_player(self, function: Function) -> bool:
        """Whether the function, or an action that it calls, refers to the current player."""
        waiting, seen = [function], {function}
        while waiting:
            if scope := self.scopes.get(waiting.pop()):
                if scope.uses_player:
                    return True
                waiting += scope.actions - seen
                seen |= scope.actions
        return False

    def speaks_of_player(self, lines: Iterable[Line]) -> bool:
        """Whether these lines, without their bodies, refer to the player. They must be checked already."""
        return any(self._is_about_player(node) for line in lines for node in line.walk())

    def _is_about_player(self, node: Node) -> bool:
        if isinstance(node, Dot) or not isinstance(node, Reference | ln.Choice):
            return isinstance(node, ln.DropOutLine)
        match node.binding.meaning:
            case Meaning.DEFINE | Meaning.ACTION:
                return self.needs_player(routine_name(node.binding.node))
            case Meaning.BUILT_IN:
                return node.name in ("player", "neighbour")
            case Meaning.RANKING:
                return RANKINGS[node.name][1]
            case Meaning.OPTION:
                return self.ruleset.options[node.name].per_player
            case Meaning.PLAYER_STATE | Meaning.PLACE:
                return self.declared.field_of(node.name)[1]
        return False

    def check_action(self, node: ln.ActionLine) -> None:
        with self.new_scope():
            parameters = self.bind_parameters(node.parameters)
            opening, others = _split_at_first_rule(node)
            self.check_lines(opening, EFFECTS, _("among effects"))
            rules = self.rules_among(others, _("among an action's rules"))
            clauses = self.check_clauses(rules, EFFECTS, _("among effects"))
            self._add_rules(node, Role.EFFECT, parameters, clauses)

    def define(self, name: Word) -> Define:
        """Gives the checked define. It is checked on first use, since its type is inferred from its body."""
        if name in self._defining:
            circle = " → ".join([*self._defining[self._defining.index(name) :], name])
            raise MistakeFound(_("a define can't rest on itself: {circle}").format(circle=circle), name)
        if name not in self._defines:
            node = self.declared.names[name].node
            assert isinstance(node, ln.DefineLine)
            self._defines[name] = None
            self._defining.append(name)
            try:
                with self.mistakes:
                    self._defines[name] = self._check_define(node)
            except RecursionError:
                raise _too_deep(name) from None
            self._defining.pop()
        if (define := self._defines[name]) is None:
            raise AlreadyReported
        return define

    def _check_define(self, node: ln.DefineLine) -> Define:
        with self.new_scope() as scope:
            parameters = self.bind_parameters(node.parameters)
            declare.check_notes(node)
            scope.guessed = any(note.standing in _GUESSED for note in notes(node))
            if isinstance(node, ln.DeckLine):
                result = Shape(_check_deck(self, node))
            elif node.value is None:
                result = Shape(self._define_by_rules(node, parameters))
            else:
                for line in node.body:
                    if isinstance(line, RulePart):
                        message = _(
                            "a rule that changes a define stands unindented, with a line like: {example}"
                        )
                        raise MistakeFound(message.format(example=f"add 1 to {node.name}"), line)
                    check_line(line, (ln.NoteLine,), _("under a define that has '='"))
                self.value(node.value)
                self.add_routine(Formula(routine_name(node.id), node, parameters, value=node.value))
                result = node.value.shape
            if node.changed_by:
                result = self._check_adjustments(node, parameters, result.type)
        if scope.nesting >= limits.DEFINE_DEPTH:
            raise _too_deep(node.name)
        varies = parameters or scope.uses_state or scope.varies or self.ruleset.is_changeable(result.type)
        node.constant, node.of_player = not varies, scope.uses_player
        self.tree.defines[str(node.name)] = node
        return Define(scope, [local.shape.type for local in parameters], result)

    def _check_adjustments(self, node: ln.DefineLine, parameters: list[Local], type_: Type) -> Shape:
        """Checks the rules that change a define. In them, its name stands for its value so far."""
        name, scope, shape = routine_name(node.id), self.scope, Shape(types.unbounded(type_))
        own = self.tree.routines.pop(name)
        own.name += "_own"
        self.add_routine(own)
        scope.use_state()
        scope.names = {local.name: local for local in parameters}
        value = scope.bind(node.name, shape, node)
        outer, self.adjusting = self.adjusting, node
        clauses = self.check_clauses(node.changed_by, _ADJUSTING, _("in a rule that works out a value"))
        self.adjusting = outer
        scope.adjusted_by |= {str(part.name) for part in node.changed_by}
        adjusted = Adjusted(name, node, parameters, role=Role.VALUE, own=own.name, value=value)
        adjusted.clauses, adjusted.about = clauses, parameters
        self.add_routine(adjusted)
        return shape

    def _define_by_rules(self, node: ln.DefineLine, parameters: list[Local]) -> Type:
        before = len(self.mistakes)
        self.scope.use_state()
        opening, other_lines = _split_at_first_rule(node)
        self.check_lines(opening, (ln.LetLine,), _("before a define's rules"))
        rules = self.rules_among(other_lines, _("among a define's rules"))
        clauses = self.check_clauses(rules, _GIVING, _("in a rule of a define"))
        for part, lines in clauses:
            with self.mistakes:
                if not lines or not isinstance(lines[-1], ln.GivesLine | ln.BrokenLine):
                    raise MistakeFound(_("a rule in a define ends with what it gives, like: gives 3"), part)
        if not rules:
            raise MistakeFound(_("this line needs rules indented under it"), node)
        gives: dict[Line, Type] = {one: one.value.type for part in rules for one in part.under(ln.GivesLine)}
        # A value whose mistake was reported elsewhere has been given no type.
        unchecked = self.mistakes and types.ANY in gives.values()
        if len(gives) < len(rules) or len(self.mistakes) > before or unchecked:
            raise AlreadyReported
        if rules[-1].whens or rules[-1].changed_by:
            gives[rules[-1]] = types.NONE
        (_first, result), *others = gives.items()
        for line, type_ in others:
            if (both := types.common(result, type_)) is None:
                message = _("this gives {found}, and the rules before it give {wanted}")
                raise MistakeFound(message.format(found=type_, wanted=result), line)
            result = both
        self._add_rules(node, Role.VALUE, parameters, clauses)
        return result


def _split_at_first_rule(node: Line) -> tuple[list[Line], list[Line]]:
    before = list(takewhile(lambda line: not isinstance(line, RulePart), node.without_notes))
    return before, node.without_notes[len(before) :]


def _too_deep(name: Word) -> PastLimit:
    message = _("defines rest on each other past the limit of {limit} deep, or less if their lines are long")
    return PastLimit(message.format(limit=limits.DEFINE_DEPTH), name)


# ---- Decks


def _check_deck(checker: RuleChecker, node: ln.DeckLine) -> Type:
    """Checks a deck, and gives the type of its value. Adds its dependencies to the current scope."""
    declared, ruleset = checker.declared, checker.ruleset
    type_ = types.list_of(declared.named_type(node.item))
    for line in node.body:
        check_line(line, _UNDER_A_DECK, _("under a deck"))
    box = _add_card_formula(checker, node.box, type_, node)
    listed = not checker.scope.guessed
    in_play, rules = node.under(ln.InPlayLine), node.under(ln.RulePart)
    counting = [part for part in rules if not part.logic]
    if len(in_play) != 1 or len(node.under(ln.DiscardedLine)) > 1 or not counting:
        message = _("a deck needs one line like 'in play players.hand', and a rule with no lines to be cited")
        raise MistakeFound(message, node)
    if any(part.name not in ruleset.rules for part in rules):
        raise AlreadyReported
    deck = Deck(str(node.name), type_.inner, box, "", listed, str(counting[0].name))
    deck.in_play = _add_card_formula(checker, in_play[0].cards, type_, in_play[0])
    checker.scope.use_state()
    for discarded in node.under(ln.DiscardedLine):
        if (known := declared.names.get(discarded.name)) is None or known.place[:2] != discarded.place[:2]:
            raise AlreadyReported
        declared.used.add(known.node)
        deck.discards = ruleset.game_fields[discarded.name]
        checker.scope.use_state(discarded.name)
    for part in rules:
        for exception in part.changed_by:
            message = _("a deck's rule has no exceptions; change what is in its box")
            raise MistakeFound(message, exception.under(ln.ExceptionLine)[0])
        for line in part.logic:
            check_line(line, (ln.ReshuffleLine,) if deck.discards else (), _("in this deck's rule"))
            deck.reshuffle = str(part.name)
    if node.under(ln.PileLine):
        _check_piles(checker, node, deck, type_)
    ruleset.rules[deck.rule].can_break = True
    ruleset.rules[deck.rule].reads |= checker.scope.reads
    ruleset.decks[deck.name] = deck
    return type_


def _add_card_formula(checker: RuleChecker, value: Expression, type_: Type, line: Line) -> Function:
    name = routine_name(line.id if isinstance(line, ln.DeckLine) else value.id)
    with checker.new_scope() as scope:
        checker.expect(value, type_)
        function = checker.add_routine(Formula(name, line, value=value))
    if scope.uses_player:
        raise MistakeFound(_("a deck belongs to no player, so this can't speak of one"), value)
    checker.scope.absorb(scope, same_player=False)
    return function


def _check_piles(checker: RuleChecker, node: ln.DeckLine, deck: Deck, type_: Type) -> None:
    piles, known = node.under(ln.PileLine), checker.declared.names.get(node.taken_cards_key)
    key = known.type.key if known and known.meaning is Meaning.GAME_STATE else None
    members = checker.ruleset.kinds[key.name].members if key else []
    names, rests = sorted(pile.name for pile in piles), sum(not pile.among for pile in piles)
    if not known or sorted(members) != names or rests > 1:
        message = _("a deck has a pile for each member of one kind, and at most one of them holds the rest")
        raise MistakeFound(message, piles[0])
    checker.declared.used.add(known.node)
    checker.scope.use_state(node.taken_cards_key)
    deck.taken = checker.ruleset.game_fields[node.taken_cards_key]
    for pile in piles:
        among = pile.among and _add_card_formula(checker, pile.among, type_, pile)
        deck.piles[str(pile.name)] = Pile(int(pile.size), among) if among and pile.size else None
