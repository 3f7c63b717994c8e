"""Checks a move: its notation, where its values come from, its conditions and its effects."""

import re
from typing import NamedTuple

from referee import limits
from referee.errors import suggest
from referee.i18n import _
from referee.language.checker.declare import refuse_reserved
from referee.language.checker.rules import RuleChecker
from referee.language.checker.state import check_writable
from referee.language.checker.statements import CHANGES, EFFECTS, FLOW, Forms
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import (
    Expression,
    FlagType,
    In,
    Lookup,
    Name,
    Parameter,
    Possibly,
    Range,
    Shape,
    Walk,
)
from referee.language.model.nodes import Node, Word, word_at
from referee.language.model.ruleset import CHOSEN, GIVEN, RANDOM, REVEALED, MoveKind, Slot, Supply
from referee.language.model.terms import PASS, PLACEHOLDER, Role
from referee.language.model.tree import Clause, Formula, Procedure, declarations_in, routine_name
from referee.language.syntax.mistakes import MistakeFound, Reported
from referee.language.syntax.parse import parse_slot
from referee.text import fold

_BRACKETS = str.maketrans("［］【】；：？", "[][];:?")
_OPTIONAL_WORD = re.compile(r"\[([^\W\d][\w-]*)\]")


class Notation(NamedTuple):
    """It is `written` as it is shown and translated, without types. `gaps` has a node for each slot."""

    written: str
    slots: list[Slot]
    gaps: list[Node]


def check_notation(checker: RuleChecker, form: Word, move: ln.MoveLine | None = None) -> Notation:
    text = _normalise_notation(form)
    written, slots, gaps = "", list[Slot](), list[Node]()
    for found in re.finditer(f"{PLACEHOLDER.pattern}|{_OPTIONAL_WORD.pattern}|.", text):
        optional = text.count("[", 0, found.start()) > text.count("]", 0, found.start())
        if found[2]:
            flag = Parameter(word_at(found[2], text.span), FlagType(span=text.span), span=text.span)
            gaps.append(checker.number_nodes(flag))
            slots.append(Slot(found[2], types.FLAG, optional=True))
            written += f"[{{{found[2]}}}]"
        elif found[1] is not None:
            gaps.append(checker.number_nodes(gap := parse_slot(text, found)))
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
        if slot.supply is not GIVEN:
            refuse_reserved(word_at(slot.name, form.span))
        if slot.type.is_map:
            raise MistakeFound(_("a move can't be about a whole map"), form)
    return Notation(written, slots, gaps)


def check_other_form(form: Word, first: Notation) -> str:
    """Another way to write the same, which names each value without its type."""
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
    checker: RuleChecker, gap: Expression | Parameter, optional: bool, move: ln.MoveLine | None
) -> Slot:
    if isinstance(gap, Parameter):
        type_ = checker.declared.type(gap.type)
        return Slot(
            str(gap.name), type_.or_none(type_.optional or (optional and not type_.is_list)), optional
        )
    if not (move and move.parameters):
        raise MistakeFound(_("say what type '{name}' is, like: {{{name}: Cell}}").format(name=gap.text), gap)
    with checker.new_scope():
        parameters = checker.bind_parameters(move.parameters)
        checker.value(gap)
        source = checker.add_routine(Formula(routine_name(gap.id), move, parameters, move, value=gap))
    return Slot(gap.span.written, gap.type, optional, GIVEN, source)


def is_notation(text: str) -> bool:
    bare = fold(PLACEHOLDER.sub("x", text))
    return bool(bare.strip(" ,、") and re.fullmatch(r"([^][{};:?]|\[[^][{};:?]+\])*", bare))


_SUPPLIES: dict[type[ln.SourceLine], Supply] = {
    ln.ChooseLine: CHOSEN,
    ln.RandomLine: RANDOM,
    ln.RevealLine: REVEALED,
}
_TRAITS = ("secret", "implied", "at any time")
_COUNT = types.NUMBER._replace(bounds=(0, limits.LIST_LENGTH))


class MoveChecker:
    def __init__(self, checker: RuleChecker, node: ln.MoveLine) -> None:
        self.checker = checker
        self.node = node
        self.slots: list[Slot] = []

    def check(self) -> MoveKind:
        checker, node = self.checker, self.node
        for trait in node.traits:
            if trait not in _TRAITS:
                raise MistakeFound(
                    _("a move can't be '{word}'").format(word=trait) + suggest(trait, _TRAITS), trait
                )
        rules = checker.rules_among(
            node.body, _("in a move"), (ln.SourceLine, ln.OwedLine, ln.SpokenLine, ln.AskedLine)
        )
        written, self.slots, node.slots = check_notation(checker, node.notation, node)
        if node.name == PASS and (self.slots or node.parameters):
            raise MistakeFound(_("a pass has no values, since a log may leave it out"), node.notation)
        about = checker.parameter_types(node.parameters)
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
        if not rules and node.body and checker.mistakes:
            raise Reported
        if not rules:
            raise MistakeFound(_("this line needs rules indented under it"), node)
        secret, implied, any_time = (trait in node.traits for trait in _TRAITS)
        if any_time and (secret or implied or about or node.name == PASS):
            message = _("a move at any time is always written down, and isn't about something that is asked")
            raise MistakeFound(message, node.name)
        if any_time:
            checker.mark_offered(node.name)
        move = MoveKind(
            str(node.name), written, self.slots, about, secret, implied, str(rules[0].name), node.place
        )
        move.any_time, move.dependent = any_time, any(slot.needs for slot in self.slots)
        move.drawn = tuple(at for at, slot in enumerate(self.slots) if slot.supply is RANDOM)
        move.drops_out = _contains(node, (ln.DropOutLine,))
        move.sourced = any(slot.source or slot.type.name == types.PLAYER.name for slot in self.slots)
        move.tracked = any(
            slot.pile or (slot.source and slot.supply is not GIVEN and not slot.guessed)
            for slot in self.slots
        )
        move.counted = any(slot.pile or (slot.deck and not slot.guessed) for slot in self.slots)
        self._check_rules(move, rules)
        if owed := node.under(ln.OwedLine):
            with checker.new_scope():
                test = Procedure(
                    f"{routine_name(node.id)}_owed",
                    node,
                    checker.bind_parameters(node.parameters),
                    role=Role.CHECK,
                )
                checker.check_lines(owed, (ln.OwedLine,), "")
                test.lines += owed
                function = checker.add_routine(test)
            # It speaks only for the `ask`s that its author knew of.
            asks = (line for line in checker.tree.lines() if isinstance(line, ln.AskLine))
            files = {ask.place.file for ask in asks for choice in ask.choices if choice.name == node.name}
            move.owed = function if files <= {line.place.file for line in owed} else None
        for slot, gap in zip(self.slots, node.slots, strict=True):
            slot.rule = _rule_to_cite(gap, rules)
        return move

    def _check_source(self, line: ln.SourceLine, later: set[Word]) -> None:
        """It can speak of the values that the player has chosen, but for those that have a `later` line."""
        checker = self.checker
        open_slots = {slot.name: slot for slot in self.slots if slot.source is None}
        if (slot := open_slots.get(line.name)) is None:
            message = _("the notation has no open value called '{name}'")
            raise checker.declared.unknown(message, line.name, open_slots)
        slot.supply = _SUPPLIES[type(line)]
        slot.type = slot.type.or_none(slot.type.optional and slot.supply is CHOSEN)
        wanted = slot.type if slot.supply is REVEALED else types.list_of(slot.type.core)
        with checker.new_scope() as scope:
            checker.bind_parameters(self.node.parameters)
            gaps = {gap.id: at for at, gap in enumerate(self.node.slots)}
            for other, gap in zip(self.slots, self.node.slots, strict=True):
                # A name that the game has too meant the game's in the first release.
                free = other.name not in (*scope.names, *checker.declared.names, *later)
                if free and other.supply is CHOSEN and slot.supply is not REVEALED:
                    scope.bind(other.name, Shape(other.type), gap)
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
        checker = self.checker
        known = (*checker.scope.names, *checker.declared.names, *(walk.name for walk in line.find(Walk)))
        for name in line.find(Name):
            if name.name not in known and any(slot.name == name.name for slot in self.slots):
                message = _(
                    "'{name}' isn't settled yet: a 'choose' or a 'random' can depend only on what the "
                    "player chooses on a line above it"
                )
                raise MistakeFound(message.format(name=name.name), name)

    def _note_deck(self, slot: Slot, line: ln.RandomLine) -> None:
        source = line.source
        if deck := self.checker.deck_named(source.holder if isinstance(source, Lookup) else source):
            if line.repeats:
                raise MistakeFound(_("what is drawn from a deck isn't put back, so it has no repeats"), line)
            slot.deck, slot.guessed = deck.name, not deck.listed
            if isinstance(source, Lookup):
                key = Formula(routine_name(source.keys[0].id), line, move=self.node, value=source.keys[0])
                slot.pile = self.checker.add_routine(key)

    def _check_rules(self, move: MoveKind, rules: list[ln.RulePart]) -> None:
        """Every `require` goes into one routine, to be tested before any effect in the other."""
        checker, node, conditions, effects = self.checker, self.node, [], []
        with checker.new_scope() as scope:
            checker.bind_parameters(node.parameters)
            for slot, gap in zip(self.slots, node.slots, strict=True):
                if slot.supply is not GIVEN:
                    scope.bind(slot.name, Shape(slot.type), gap)
            for part in rules:
                with checker.mistakes, checker.enter_rule(part) as lines:
                    count = max(
                        (i + 1 for i, line in enumerate(lines) if _contains(line, (ln.RequireLine,))),
                        default=0,
                    )
                    tests = [line for line in lines[:count] if not isinstance(line, ln.SayLine)]
                    changes = [line for line in lines if line not in tests]
                    lets: list[ln.Line] = [line for line in tests if isinstance(line, ln.LetLine)]
                    if early := next((line for line in tests if _contains(line, CHANGES)), None):
                        checker.check_lines(lets, FLOW, "")
                        message = _(
                            "every 'require' is tested before anything changes, so put it above this line"
                        )
                        with checker.mistakes:
                            raise MistakeFound(message, early)
                    else:
                        checker.check_lines(tests, (*FLOW, ln.RequireLine), _("among a move's conditions"))
                    checker.check_lines(changes, EFFECTS, _("among effects"))
                    if tests:
                        conditions.append(Clause(part, tests))
                    if changes or not tests:
                        effects.append(Clause(part, lets + changes))
            if conditions:
                check = checker.new_procedure(node, Role.CHECK, conditions, node)
                check.name += "_check"
                move.check = checker.add_routine(check)
            move.apply = checker.add_routine(checker.new_procedure(node, Role.EFFECT, effects, node))


def _rule_to_cite(gap: Node, rules: list[ln.RulePart]) -> str:
    """The rule that says where a value comes from: it requires it to be in a list, or else takes it out."""
    requiring, taking = [], []
    for part in rules:
        for line in part.lines():
            if isinstance(line, ln.RequireLine):
                test = line.condition.operand if isinstance(line.condition, Possibly) else line.condition
                if (
                    isinstance(test, In)
                    and _names_gap(test.subject, gap)
                    and not isinstance(test.source, Range)
                ):
                    test.lenient = not test.negated
                    requiring += [part] if test.lenient else []
            elif isinstance(line, ln.TakeLine) and _names_gap(line.value, gap):
                taking.append(part)
    return str([*requiring, *taking, *rules][0].name)


def _names_gap(node: Expression, gap: Node) -> bool:
    return isinstance(node, Name) and node.binding.node == gap.id


def _contains(top: ln.Line, forms: Forms) -> bool:
    return any(isinstance(line, forms) for line in top.lines())
