"""Describes what a rule saw, using the checked tree: as prose for players, and as values for authors."""

from typing import NamedTuple

from referee.engine.trace import Firing
from referee.explain.words.speaker import Speaker, flag_text, join_words, without_stop
from referee.i18n import N_, _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning
from referee.language.model.ruleset import Phase, Ruleset
from referee.language.model.terms import Role, Uses
from referee.language.model.tree import Formula, Tree, declarations_in
from referee.language.model.types import NONE, NUMBER, PLAYER, RANKINGS
from referee.language.model.values import Fact, Unknown, Value, identical
from referee.logs.notation.write import Writer
from referee.text import shorten

_VALUES_LISTED = 6
_VALUE_LENGTH = 90
_SIGNS = {
    "<": N_("{one} is less than {other}"),
    "<=": N_("{one} is at most {other}"),
    ">": N_("{one} is more than {other}"),
    ">=": N_("{one} is at least {other}"),
}
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_OPERATIONS: dict[type[ex.Expression], str] = {
    ex.Plus: N_("{one} plus {other}"),
    ex.Minus: N_("{one} less {other}"),
    ex.Times: N_("{one} times {other}"),
    ex.Divide: N_("{one} divided by {other}"),
    ex.Without: N_("{one} without {other}"),
    ex.Range: N_("{one} to {other}"),
}
_FUNCTIONS = {
    "count": N_("the number of {things}"),
    "sum": N_("the sum of {things}"),
    "min": N_("the lowest of {things}"),
    "max": N_("the highest of {things}"),
    "first": N_("the first of {things}"),
    "last": N_("the last of {things}"),
    "next": N_("the player after {things}"),
    "previous": N_("the player before {things}"),
    "neighbour": N_("the neighbour to the {things}"),
    "distance": N_("the distance between {things}"),
    "opposite": N_("the opposite of {things}"),
    "remainder": N_("the remainder of {things}"),
}


# ---- For players


class Conditions:
    """Words a rule's expressions, with the values that a firing saw, if one is given.

    What can't be put plainly, or can't be told from the trace, is left out: it is never guessed.
    """

    def __init__(self, speaker: Speaker, firing: Firing | None = None) -> None:
        self.speaker, self.firing = speaker, firing
        self._seat = firing.seat if firing else None
        facts = [*firing.about, *firing.saw] if firing else []
        self._by_node = {fact.node: fact for fact in facts}
        # A trace records a name only once if two uses saw the same value, so also look facts up by label.
        self._by_label = {fact.label: fact for fact in facts}

    def reasons(self) -> list[str]:
        """Why the firing's rule applied."""
        assert self.firing
        tree, rule = self.speaker.ruleset.tree, self.firing.rule
        # The trace doesn't say which part of a continued rule this is.
        whens = tree.whens(rule) if len(tree.rules[rule]) == 1 else []
        return [claim for when in whens for claim in self.claims(when.condition)]

    def claims(self, node: ex.Expression, holds: bool = True) -> list[str]:
        """Words the facts that made a condition true, or false if `holds` is False."""
        match node:
            case ex.Name("yes"):
                return []
            case ex.Not(operand):
                return self.claims(operand, not holds)
            case ex.And(left, right) | ex.Or(left, right):
                if isinstance(node, ex.And) == holds:
                    return self.claims(left, holds) + self.claims(right, holds)
                first = self._truth(left)
                return [] if first is None else self.claims(left if first == holds else right, holds)
            case ex.RulingIs(ruling):
                reading = self.speaker.ruleset.rulings[ruling].readings[self.speaker.setting.rulings[ruling]]
                sentence = without_stop(self.speaker.text(reading))
                return [_("the ruling is “{reading}”").format(reading=sentence)]
        claim = self._claim(node, holds)
        return [claim] if claim else []

    def _claim(self, node: ex.Expression, holds: bool) -> str | None:
        match node:
            case ex.Compare(left, sign, right):
                return self._fill_two(_(_SIGNS[sign if holds else _OPPOSITE[sign]]), left, right)
            case ex.Is(left, negated, right):
                return self._equality(left, right, negated != holds)
            case ex.IsMultiple(subject, negated, factor) if negated != holds:
                return self._fill_two(_("{one} is a multiple of {other}"), subject, factor)
            case ex.IsMultiple(subject, _negated, factor):
                return self._fill_two(_("{one} isn't a multiple of {other}"), subject, factor)
            case ex.IsEmpty(subject, negated) if negated != holds:
                return self._fill_one(_("there is nothing in {thing}"), self.noun(subject))
            case ex.IsEmpty(subject):
                return self._fill_one(_("there is something in {thing}"), self.term(subject))
            case ex.In(subject, negated, source):
                form = _("{one} is among {other}") if negated != holds else _("{one} isn't among {other}")
                return self._fill_two(form, subject, source)
            case ex.Reference(name) if not getattr(node, "arguments", None):
                return self._flag(node, self.speaker.name_as_words(name), holds)
        return None

    def _equality(self, left: ex.Expression, right: ex.Expression, equal: bool) -> str | None:
        if right.type == NONE and equal:
            return self._fill_one(_("{thing} is missing"), self.noun(left))
        if right.type == NONE:
            return self._fill_one(_("there is {thing}"), self.term(left))
        if not equal:
            return self._fill_two(_("{one} isn't {other}"), left, right)
        if self._seen(right) and right.type.name == NUMBER.name:
            return self._fill_two(_("{one} equals {other}"), left, right)
        # Both sides are equal, so if the left is `player`, the name already gives the right's value.
        one, other = self.noun(left), self.noun(right) if left.text == "player" else self.term(right)
        return one and other and _("{one} is {other}").format(one=one, other=other)

    def _flag(self, node: ex.Reference, word: str, holds: bool) -> str | None:
        if isinstance(node, ex.Dot):
            owner = self.noun(node.owner)
            return owner and flag_text(owner, word, holds)
        seat = self._seat if node.binding.meaning is Meaning.PLAYER_STATE else None
        return flag_text(None if seat is None else self.speaker.setting.names[seat], word, holds)

    def _truth(self, node: ex.Expression) -> bool | None:
        """Whether a condition held, if the trace shows it."""
        match node:
            case ex.Not(operand):
                return None if (inner := self._truth(operand)) is None else not inner
            case ex.RulingIs(ruling, negated, reading):
                return (self.speaker.setting.rulings[ruling] == reading) != negated
        fact = self._seen(node)
        return fact.value if fact and type(fact.value) is bool else None

    def _fill_one(self, form: str, thing: str | None) -> str | None:
        return thing and form.format(thing=thing)

    def _fill_two(self, form: str, left: ex.Expression, right: ex.Expression) -> str | None:
        one, other = self.term(left), self.term(right)
        return one and other and form.format(one=one, other=other)

    def _seen(self, node: ex.Expression) -> Fact | None:
        """The value that the rule saw for an expression."""
        key = node.id
        if isinstance(node, ex.Name) and node.binding.meaning is Meaning.LOCAL:
            key = node.binding.node or key
        return self._by_node.get(key) or self._by_label.get(node.text)

    def term(self, node: ex.Expression) -> str | None:
        """Words an expression, followed by its value if the rule saw that."""
        noun, fact = self.noun(node), self._seen(node)
        value = self.speaker.spoken_value(fact.type, fact.value) if fact else None
        if noun and value and value not in noun:
            return _("{member} ({facts})").format(member=noun, facts=shorten(value, 80))
        return noun or value

    def noun(self, node: ex.Expression) -> str | None:
        """Words an expression as a noun phrase."""
        speaker = self.speaker
        match node:
            case ex.Number(digits):
                return str(digits)
            case ex.ListOf(items):
                return self._listed(items)
            case ex.Operation(left, right) if type(node) in _OPERATIONS:
                return self._fill_two(_(_OPERATIONS[type(node)]), left, right)
            case ex.Name() | ex.OptionValue():
                return self._name(node)
            case ex.Dot(name, owner, []) if whose := self.noun(owner):
                return _("{player}'s {name}").format(player=whose, name=speaker.name_as_words(name))
            case ex.Call(name, arguments) if node.binding.meaning is Meaning.BUILT_IN and name in _FUNCTIONS:
                things = self._listed(arguments)
                return things and _(_FUNCTIONS[name]).format(things=things)
            case ex.Call(name, keys) | ex.Lookup(ex.Name(name), keys) if things := self._listed(keys):
                return _("the {name} for {things}").format(name=speaker.name_as_words(name), things=things)
        return None

    def _name(self, node: ex.Name | ex.OptionValue) -> str:
        speaker, name, meaning = self.speaker, node.name, node.binding.meaning
        if meaning is Meaning.MEMBER:
            return speaker.spoken_value(node.type, str(name))
        if meaning is Meaning.LANDMARK:
            return speaker.spoken_value(node.type, speaker.ruleset.landmarks[name])
        if name == "round":
            return _("the round")
        if name == "player":
            return _("the player") if self._seat is None else speaker.setting.names[self._seat]
        if meaning is Meaning.LOCAL and (fact := self._seen(node)) and fact.type.name == PLAYER.name:
            return speaker.spoken_value(fact.type, fact.value)
        own = meaning in (Meaning.PLAYER_STATE, Meaning.PLACE)
        own |= meaning is Meaning.RANKING and RANKINGS[name][1]
        return speaker.spoken_name(self._seat if own else None, name)

    def _listed(self, nodes: list[ex.Expression]) -> str | None:
        terms = [self.term(node) if node.type.name == NUMBER.name else self.noun(node) for node in nodes]
        return join_words([term for term in terms if term]) if all(terms) else None


def phase_condition(speaker: Speaker, phase: Phase) -> str | None:
    """Words the `when` of a phase, or gives None if it has none, or not all of it can be put plainly."""
    if not isinstance(formula := speaker.ruleset.tree.routines.get(phase.guard or ""), Formula):
        return None
    claims = Conditions(speaker).claims(formula.value)
    is_whole = len(claims) == len(formula.value.find(ex.And)) + 1 and not formula.value.find(ex.RulingIs)
    return join_words(claims) if is_whole else None


# ---- For authors


def values_seen(writer: Writer, firing: Firing) -> list[str]:
    """The values that decided a rule, as `name = value`. Lookups show the values of their arguments."""
    tree, facts = writer.ruleset.tree, [*_given_values(writer.ruleset.tree, firing), *firing.saw]
    known = {fact.label: fact for fact in (*firing.about, *firing.saw)}
    calls = [call for fact in facts if (call := _call_in(_expression_of(tree, fact)))]
    arguments = {node.text for call in calls if call.is_lookup for node in call.arguments}
    if firing.role is not Role.VALUE:
        # Omit a list whose count or sum is shown.
        alone = (call.arguments[0].text for call in calls if len(call.arguments) == 1)
        arguments |= {label for label in alone if label in known and known[label].type.is_list}
    texts = [
        f"{_label(writer, fact, known)} = {writer.fact(fact)}"
        for fact in facts
        if not (fact.label in arguments or type(fact.value) is Unknown)
        and not (_is_noted_or_looped(tree, fact, firing.rule) or _is_obvious(writer.ruleset, fact, firing))
    ]
    return [shorten(text, _VALUE_LENGTH) for text in dict.fromkeys(texts)][:_VALUES_LISTED]


def _expression_of(tree: Tree, fact: Fact) -> ex.Expression | None:
    """The expression that gave a traced value, or None if the value's node is no expression."""
    node = None if fact.node is None else tree.nodes[fact.node]
    return node if isinstance(node, ex.Expression) else None


def _given_values(tree: Tree, firing: Firing) -> list[Fact]:
    """The rule's inputs, where it depends only on them. `firing.saw` doesn't include these."""
    about = firing.about
    if firing.role is Role.VALUE:
        kept = list[Fact]()
        for fact in about:
            same = (other.type == fact.type and identical(other.value, fact.value) for other in kept)
            if not (fact.type.is_list and any(same)):
                kept.append(fact)
        return kept
    if firing.fits or firing.saw:
        return []
    used = declarations_in(tree.whens(firing.rule))
    return [fact for fact in about if fact.node in used]


def _is_noted_or_looped(tree: Tree, fact: Fact, rule: str) -> bool:
    """Whether a value is bookkeeping, or is one of many that a loop went through."""
    looping: set[int | None] = {line.over.id for line in tree.find(rule, ln.ForLine)}
    for let in tree.find(rule, ln.LetLine) if looping else ():
        if looping & declarations_in([let]):
            looping.add(let.id)
    expression = _expression_of(tree, fact)
    used = declarations_in([expression]) if expression else {fact.node}
    lines = (tree.nodes[node] for node in used if node is not None)
    return bool(used & looping) or any(isinstance(line, ln.FieldLine) and line.noted for line in lines)


def _is_obvious(ruleset: Ruleset, fact: Fact, firing: Firing) -> bool:
    """Whether a value can be omitted, because the rest of the step shows it or it played no part."""
    tree, given = ruleset.tree, {other.node: other.type for other in firing.about}
    expression = _expression_of(tree, fact)
    call = _call_in(expression)
    is_result = firing.gave and identical(fact.value, firing.gave.value)
    if is_result and expression and any(map(_arguments, expression.walk())):
        return True
    if firing.role is Role.VALUE:
        match _arguments(expression):
            case [ex.Name() as name]:
                return not (call and call.is_lookup) and name.binding.node in given
        return False
    if any(search.over.id == fact.node for search in tree.find(firing.rule, ex.Every)):
        return True
    built_in = call if call and not call.is_lookup else None
    if (not firing.fits or firing.broke) and not built_in:
        return False
    logic = tree.logic(firing.rule)
    if any(line.id == fact.node for line in logic):
        # A `let` that only a requirement uses played no part in the effects.
        lines = (line for top in logic for line in top.lines())
        effects = (line for line in lines if not isinstance(line, ln.LetLine | ln.RequireLine))
        unused = firing.role is Role.EFFECT and fact.node not in declarations_in(effects)
        return unused or is_blank(fact.value)
    # A part of the piece that the rule acts on is already visible in the piece.
    owner = _first_owner(built_in.arguments[0] if built_in else expression)
    return owner in given and given[owner].name in ruleset.pieces


def _label(writer: Writer, fact: Fact, known: dict[str, Fact]) -> str:
    if (expression := _expression_of(writer.ruleset.tree, fact)) is None:
        return writer.name(fact.label)
    if not ((call := _call_in(expression)) and call.is_lookup):
        return expression.with_names(writer.name)
    arguments = []
    for node in call.arguments:
        seen = known.get(node.text)
        short = seen and not (seen.type.is_list and type(seen.value) is list and len(seen.value) != 1)
        arguments.append(writer.fact(seen) if seen and short else node.text)
    form = "{}({}){}" if isinstance(call.head, ex.Call) else "{}[{}]{}"
    return form.format(writer.name(call.head.name), ", ".join(arguments), call.parts)


class _Call(NamedTuple):
    """`head(arguments).part.part`, or the same with `[ ]`."""

    head: ex.Reference
    arguments: list[ex.Expression]
    parts: str

    @property
    def is_lookup(self) -> bool:
        """Whether it reads a define, a table or a map."""
        return self.head.binding.meaning not in (Meaning.BUILT_IN, Meaning.PIECE, Meaning.LOCAL)


def _call_in(node: ex.Expression | None) -> _Call | None:
    parts = ""
    while isinstance(node, ex.Dot) and not node.arguments:
        parts, node = f".{node.name}{parts}", node.owner
    match node:
        case ex.Call(_name, arguments):
            return _Call(node, arguments, parts)
        case ex.Lookup(ex.Name() as holder, keys):
            return _Call(holder, keys, parts)
    return None


def _arguments(node: object) -> list[ex.Expression]:
    return node.arguments if isinstance(node, ex.Call | ex.Dot) else []


def _first_owner(node: ex.Expression | None) -> int | None:
    """The id of the node that declares `name`, if the expression begins with `name.part`."""
    for dot in node.find(ex.Dot) if node else ():
        if node and isinstance(dot.owner, ex.Name) and dot.owner.span.start == node.span.start:
            return dot.owner.binding.node
    return None


def is_blank(value: Value) -> bool:
    return value is None or value is False or (type(value) is list and not value)


# ---- For weighing a step


def came_close(ruleset: Ruleset, firing: Firing) -> bool:
    """Whether a rule that didn't apply got as far as a ruling, or found all that it looked up."""
    if firing.consulted and not all(is_blank(fact.value) for fact in firing.saw):
        return True
    calls = ((_call_in(_expression_of(ruleset.tree, fact)), fact.value) for fact in firing.saw)
    looked_up = [value for call, value in calls if call and call.is_lookup]
    return bool(looked_up) and not any(map(is_blank, looked_up))


def is_no_op_rule(ruleset: Ruleset, rule: str) -> bool:
    """Whether a rule says that nothing happens in its case, or only warns."""
    part, *others = ruleset.tree.rules[rule]
    idle_lines = (ln.WhenLine, ln.LetLine, ln.WarnLine)
    return bool(part.whens) and not others and all(isinstance(line, idle_lines) for line in part.logic)


def outranked_rules(ruleset: Ruleset, firing: Firing) -> list[str]:
    """The other rules that would have applied, except any that test a ruling or give the same value."""
    tree = ruleset.tree

    def last_line(rule: str) -> list[list[str]]:
        return [line.signature() for line in tree.logic(rule)[-1:]]

    names = [
        name
        for name in firing.outranked
        if not (firing.gave and last_line(name) == last_line(firing.rule))
        and not tree.find(name, ex.RulingIs)
    ]
    # A trace lists only rules with a `when`, so the general rule behind a lone exception is added.
    home = tree.above.get(tree.rules[firing.rule][0]) if firing.fits else None
    if isinstance(home, ln.DefineLine | ln.ActionLine) and home.first_fit:
        match [str(rule.name) for rule in home.under(ln.RuleLine)]:
            case [firing.rule, general] if tree.whens(firing.rule) and not tree.whens(general):
                names.append(general)
    return names


def uses_seen(tree: Tree, firing: Firing) -> Uses:
    """What all the values that a rule saw use."""
    return tree.uses(node for fact in firing.saw if (node := _expression_of(tree, fact)))
