"""Checks a move: its notation, where its values come from, its conditions and its effects."""

import re
from dataclasses import replace
from typing import NamedTuple

from referee import limits
from referee.i18n import _
from referee.language.checker.declare import refuse_reserved
from referee.language.checker.rules import RuleChecker
from referee.language.checker.state import check_writable
from referee.language.checker.statements import CHANGES, EFFECTS, FLOW
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.nodes import Node, Word, word_at
from referee.language.model.ruleset import MoveKind, Slot, Supply
from referee.language.model.terms import PASS, PLACEHOLDER, Function, Role
from referee.language.model.tree import Clause, Formula, Procedure, declarations_in, routine_name
from referee.language.model.types import Type
from referee.language.syntax.house_rules import contains
from referee.language.syntax.mistakes import AlreadyReported, MistakeFound, require_one_of
from referee.language.syntax.parse import parse_gap
from referee.text import fold

_BRACKETS = str.maketrans("［］【】；：？", "[][];:?")
_OPTIONAL_WORD = re.compile(r"\[([^\W\d][\w-]*)\]")
_SUPPLIES: dict[type[ln.SourceLine], Supply] = {
    ln.ChooseLine: Supply.CHOSEN,
    ln.RandomLine: Supply.RANDOM,
    ln.RevealLine: Supply.REVEALED,
}
_TRAITS = ("secret", "implied", "at any time")
_COUNT = types.NUMBER._replace(bounds=(0, limits.LIST_LENGTH))
_BESIDE_RULES = (ln.SourceLine, ln.OwedLine, ln.SpokenLine, ln.AskedLine)


class Notation(NamedTuple):
    """A checked notation. `written` is the text to show and translate; `gaps` has a node for each slot."""

    written: str
    slots: list[Slot]
    gaps: list[Node]


def check_notation(checker: RuleChecker, form: Word, move: ln.MoveLine | None = None) -> Notation:
    """Checks how a move or a question is written, and finds the values in it."""
    text = _normalise_notation(form)
    written, slots, gaps = "", list[Slot](), list[Node]()
    for found in re.finditer(rf"{PLACEHOLDER.pattern}|{_OPTIONAL_WORD.pattern}|.[^{{\[]*", text):
        optional = text.count("[", 0, found.start()) > text.count("]", 0, found.start())
        if found[2]:
            flag = ex.Parameter(word_at(found[2], text.span), ex.FlagType(span=text.span), span=text.span)
            gaps.append(checker.number_nodes(flag))
            slots.append(Slot(found[2], types.FLAG, optional=True))
            written += f"[{{{found[2]}}}]"
        elif found[1] is not None:
            gaps.append(checker.number_nodes(gap := parse_gap(text, found, "slot")))
            slots.append(_check_slot(checker, gap, optional, move))
            written += f"{{{slots[-1].name}}}"
        else:
            written += found[0]
    if len(slots) > limits.NESTING:
        message = _("this notation is past the limit of {limit} values").format(limit=limits.NESTING)
        raise MistakeFound(message, text)
    if len({slot.name for slot in slots}) < len(slots):
        raise MistakeFound(_("two values in this notation have one name"), text)
    for slot in slots:
        check_writable(slot.name, slot.type, form)
        if slot.supply is not Supply.GIVEN:
            refuse_reserved(word_at(slot.name, form.span))
        if slot.type.is_map:
            raise MistakeFound(_("a move can't be about a whole map"), form)
    return Notation(written, slots, gaps)


def check_other_form(form: Word, first: Notation) -> str:
    """Checks an alternative to the notation `first`. It must name the same values, without their types."""
    text = _normalise_notation(form)
    if sorted(PLACEHOLDER.findall(text)) != sorted(slot.name for slot in first.slots):
        message = _("this form must have the same values as the first, like: {example}")
        raise MistakeFound(message.format(example=first.written), form)
    return str(text)


def _normalise_notation(form: Word) -> Word:
    if not is_notation(text := word_at(form.translate(_BRACKETS), form.span)):
        message = _("a move's notation needs words and paired brackets, and can't hold ';', ':' or '?'")
        raise MistakeFound(message, text)
    return text


def _check_slot(
    checker: RuleChecker, gap: ex.Expression | ex.Parameter, optional: bool, move: ln.MoveLine | None
) -> Slot:
    if isinstance(gap, ex.Parameter):
        type_ = checker.declared.type(gap.type)
        return Slot(str(gap.name), type_.or_none() if optional and not type_.is_list else type_, optional)
    if not (move and move.parameters):
        raise MistakeFound(_("say what type '{name}' is, like: {{{name}: Cell}}").format(name=gap.text), gap)
    with checker.new_scope():
        parameters = checker.bind_parameters(move.parameters)
        checker.value(gap)
        source = checker.add_routine(Formula(routine_name(gap.id), move, parameters, move, value=gap))
    return Slot(gap.span.written, gap.type, optional, Supply.GIVEN, source)


def is_notation(text: str) -> bool:
    """Whether the text is a valid notation, so that a log could hold a move written that way."""
    bare = fold(PLACEHOLDER.sub("x", text))
    return bool(bare.strip(" ,、") and re.fullmatch(r"([^][{};:?]|\[[^][{};:?]+\])*", bare))


class MoveChecker:
    """Checks one move, and makes its MoveKind and its routines. `asked` has what every `ask` line names."""

    def __init__(self, checker: RuleChecker, node: ln.MoveLine, asked: list[ln.Choice]) -> None:
        self.checker, self.node, self.asked = checker, node, asked
        self.slots: list[Slot] = []

    def check(self) -> MoveKind:
        checker, node = self.checker, self.node
        for trait in node.traits:
            require_one_of(trait, _TRAITS, _("a move can't be '{word}'"))
        rules = checker.rules_among(node.body, _("in a move"), _BESIDE_RULES)
        written, self.slots, node.slots = check_notation(checker, node.notation, node)
        about = self._check_values()
        if not rules and node.body and checker.mistakes:
            raise AlreadyReported
        if not rules:
            raise MistakeFound(_("this line needs rules indented under it"), node)
        move = self._make_kind(written, about, str(rules[0].name))
        self._check_rules(move, rules)
        move.owed = self._check_owed()
        for slot, gap in zip(self.slots, node.slots, strict=True):
            slot.rule = _rule_to_cite(gap, rules)
        return move

    def _check_values(self) -> list[Type]:
        """Checks where each value comes from, and gives the types of the move's parameters."""
        node = self.node
        if node.name == PASS and (self.slots or node.parameters):
            raise MistakeFound(_("a pass has no values, since a log may leave it out"), node.notation)
        about = self.checker.parameter_types(node.parameters)
        if any(type_.is_map for type_ in about):
            parameters = node.parameters[0].span.to(node.parameters[-1].span)
            raise MistakeFound(_("a move can't be about a whole map"), parameters)
        sources = node.under(ln.SourceLine)
        for index, line in enumerate(sources):
            self._check_source(line, {later.name for later in sources[index:]})
        for slot in self.slots:
            if slot.type.is_list and slot.source is None:
                message = _("'{name}' is a list, so say where it comes from: choose {name} from hand")
                raise MistakeFound(message.format(name=slot.name), node.notation)
        return about

    def _make_kind(self, written: str, about: list[Type], first_rule: str) -> MoveKind:
        """Builds the MoveKind, which summarises the move's traits and values for the engine."""
        node, slots = self.node, self.slots
        secret, implied, any_time = (trait in node.traits for trait in _TRAITS)
        if any_time and (secret or implied or about or node.name == PASS):
            message = _("a move at any time is always written down, and isn't about something that is asked")
            raise MistakeFound(message, node.name)
        if any_time:
            self.checker.mark_offered(node.name)
        move = MoveKind(str(node.name), written, slots, about, secret, implied, first_rule, node.place)
        move.any_time, move.drops_out = any_time, contains(node, ln.DropOutLine)
        move.dependent = any(slot.needs for slot in slots)
        move.random_slots = tuple(at for at, slot in enumerate(slots) if slot.supply is Supply.RANDOM)
        move.has_sources = any(slot.source or slot.type.name == types.PLAYER.name for slot in slots)
        held_to = [slot for slot in slots if slot.pile or not (slot.guessed or slot.supply is Supply.GIVEN)]
        move.tracked = any(slot.source for slot in held_to)
        move.uses_a_deck = any(slot.deck for slot in held_to)
        return move

    def _check_owed(self) -> Function | None:
        """Makes the `owed` lines' routine. Gives None if a file with no such line asks for the move."""
        checker, node = self.checker, self.node
        if not (owed := node.under(ln.OwedLine)):
            return None
        with checker.new_scope():
            name, parameters = f"{routine_name(node.id)}_owed", checker.bind_parameters(node.parameters)
            checker.check_lines(owed, (ln.OwedLine,), "")
            checker.add_routine(Procedure(name, node, parameters, role=Role.CHECK, lines=[*owed]))
        files = {choice.place.file for choice in self.asked if choice.name == node.name}
        return name if files <= {line.place.file for line in owed} else None

    def _check_source(self, line: ln.SourceLine, later: set[Word]) -> None:
        """Checks a `choose`, `random` or `reveal`. It may use chosen values, except those in `later`."""
        checker = self.checker
        slots = {slot.name: slot for slot in self.slots if slot.source is None}
        checker.declared.require_known(line.name, slots, _("the notation has no open value called '{name}'"))
        slot = slots[line.name]
        slot.supply = _SUPPLIES[type(line)]
        slot.type = slot.type.or_none(slot.type.optional and slot.supply is Supply.CHOSEN)
        wanted = (
            slot.type.or_none(not slot.type.is_list)
            if slot.supply is Supply.REVEALED
            else types.list_of(slot.type.core)
        )
        with checker.new_scope() as scope:
            checker.bind_parameters(self.node.parameters)
            gaps = {gap.id: at for at, gap in enumerate(self.node.slots)}
            for other, gap in zip(self.slots, self.node.slots, strict=True):
                # For compatibility with the first release, a declared name wins over a slot of that name.
                free = not any(other.name in names for names in (scope.names, checker.declared.names, later))
                if free and other.supply is Supply.CHOSEN:
                    scope.bind(other.name, ex.Shape(other.type), gap)
            self._refuse_too_early(line)
            slot.source = checker.add_formula(line.source, wanted, line, self.node)
            slot.guessed = scope.guessed
            fields = checker.ruleset.fields
            lists = [fields[name] for name in scope.reads if fields[name].type.item]
            slot.ordered = not lists or any(field.ordered for field in lists)
            if isinstance(line, ln.RandomLine) and slot.type.is_list != bool(line.count):
                message = _(
                    "draw a list like 'random cards: 3 from deck', and one like 'random card from deck'"
                )
                raise MistakeFound(message, line)
            if line.count and not slot.type.is_list:
                message = _("to choose several, the notation needs a list, like: {{{name}: list of {type}}}")
                raise MistakeFound(message.format(name=slot.name, type=slot.type.or_none(False)), line.count)
            slot.count = checker.add_formula(line.count, _COUNT, line, self.node) if line.count else None
            slot.needs = tuple(sorted(gaps[node] for node in declarations_in([line]) if node in gaps))
            if isinstance(line, ln.RandomLine):
                slot.repeats = line.repeats
                self._note_deck(slot, line)

    def _refuse_too_early(self, line: ln.SourceLine) -> None:
        known = {*self.checker.scope.names, *(walk.name for walk in line.find(ex.Walk))}
        unsettled = {slot.name for slot in self.slots if slot.name not in self.checker.declared.names} - known
        for name in line.find(ex.Name):
            if name.name in unsettled:
                message = _(
                    "'{name}' isn't settled yet: a 'choose', 'random' or 'reveal' can depend only on what "
                    "the player chooses on a line above it"
                )
                raise MistakeFound(message.format(name=name.name), name)

    def _note_deck(self, slot: Slot, line: ln.RandomLine) -> None:
        source = line.source
        if deck := self.checker.deck_named(source.holder if isinstance(source, ex.Lookup) else source):
            if line.repeats:
                raise MistakeFound(_("what is drawn from a deck isn't put back, so it has no repeats"), line)
            slot.deck, slot.guessed = deck.name, not deck.listed
            if isinstance(source, ex.Lookup):
                key = Formula(routine_name(source.keys[0].id), line, move=self.node, value=source.keys[0])
                slot.pile = self.checker.add_routine(key)

    def _check_rules(self, move: MoveKind, rules: list[ln.RulePart]) -> None:
        """Makes two routines: one with every `require`, and one with the effects, which runs after it."""
        checker, node, conditions, effects = self.checker, self.node, [], []
        with checker.new_scope() as scope:
            checker.bind_parameters(node.parameters)
            for slot, gap in zip(self.slots, node.slots, strict=True):
                if slot.supply is not Supply.GIVEN:
                    scope.bind(slot.name, ex.Shape(slot.type), gap)
            for part in rules:
                with checker.mistakes, checker.enter_rule(part) as lines:
                    tests, changes = self._check_rule_lines(lines)
                    if tests:
                        conditions.append(Clause(part, tests))
                    if changes or not tests:
                        effects.append(Clause(part, [*_lets(tests), *changes]))
            name, about = routine_name(node.id), scope.locals
            apply = Procedure(name, node, move=node, role=Role.EFFECT, clauses=effects, about=about)
            if conditions:
                check = replace(apply, name=f"{name}_check", role=Role.CHECK, clauses=conditions)
                move.check = checker.add_routine(check)
            move.apply = checker.add_routine(apply)

    def _check_rule_lines(self, lines: list[ln.Line]) -> tuple[list[ln.Line], list[ln.Line]]:
        """Splits a rule's lines into its tests, which go as far as the last `require`, and its effects."""
        checker = self.checker
        end = max((at for at, line in enumerate(lines, 1) if contains(line, ln.RequireLine)), default=0)
        tests = [line for line in lines[:end] if not isinstance(line, ln.SayLine)]
        changes = [line for line in lines if line not in tests]
        if early := next((line for line in tests if contains(line, *CHANGES)), None):
            checker.check_lines(_lets(tests), FLOW, "")
            with checker.mistakes:
                message = _("every 'require' is tested before anything changes, so put it above this line")
                raise MistakeFound(message, early)
        else:
            checker.check_lines(tests, (*FLOW, ln.RequireLine), _("among a move's conditions"))
        checker.check_lines(changes, EFFECTS, _("among effects"))
        return tests, changes


def _lets(lines: list[ln.Line]) -> list[ln.Line]:
    return [line for line in lines if isinstance(line, ln.LetLine)]


def _rule_to_cite(gap: Node, rules: list[ln.RulePart]) -> str:
    """The rule to cite for where a slot's value comes from. Also marks `require SLOT in LIST` lenient."""
    requiring, taking = [], []
    for part in rules:
        for line in part.lines():
            if isinstance(line, ln.RequireLine):
                test = line.condition.operand if isinstance(line.condition, ex.Possibly) else line.condition
                if isinstance(test, ex.In) and ex.local_id(test.subject) == gap.id:
                    test.lenient = not (test.negated or isinstance(test.source, ex.Range))
                    requiring += [part] if test.lenient else []
            elif isinstance(line, ln.TakeLine) and ex.local_id(line.value) == gap.id:
                taking.append(part)
    return str([*requiring, *taking, *rules][0].name)
