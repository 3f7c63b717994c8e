"""A rule's conditions in words, from the checked tree, with the values that the rule saw."""

from referee.engine.trace import Firing
from referee.explain.words.speaker import Speaker, listed, without_stop
from referee.i18n import N_, _
from referee.language.model import expressions as ex
from referee.language.model.nodes import Meaning
from referee.language.model.types import NONE, NUMBER, PLAYER, RANKINGS
from referee.language.model.values import Fact
from referee.text import shorten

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


def flag_text(owner: str | None, word: str, holds: bool) -> str:
    if owner is None:
        return (_("“{word}” is true") if holds else _("“{word}” isn't true")).format(word=word)
    form = _("{one} counts as “{word}”") if holds else _("{one} doesn't count as “{word}”")
    return form.format(one=owner, word=word)


class Conditions:
    """What can't be put plainly, or can't be told from the trace, is left out: it is never guessed."""

    def __init__(self, speaker: Speaker, firing: Firing | None = None) -> None:
        self.speaker, self.firing = speaker, firing
        facts = [*firing.about, *firing.saw] if firing else []
        self._by_node = {fact.node: fact for fact in facts}
        # A trace keeps one of two uses of a name that saw the same.
        self._by_label = {fact.label: fact for fact in facts}

    def claims(self, node: ex.Expression, holds: bool = True) -> list[str]:
        """What is so, given that the condition holds, or that it doesn't."""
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
                return [
                    _("the ruling is “{reading}”").format(reading=without_stop(self.speaker.text(reading)))
                ]
        claim = self._claim(node, holds)
        return [claim] if claim else []

    def _claim(self, node: ex.Expression, holds: bool) -> str | None:
        match node:
            case ex.Compare(left, sign, right):
                return self._both(_(_SIGNS[sign if holds else _OPPOSITE[sign]]), left, right)
            case ex.Is(left, negated, right) if right.type == NONE:
                form = _("there is {thing}") if negated == holds else _("{thing} is missing")
                return self._one(form, self.term(left) if negated == holds else self.noun(left))
            case ex.Is(left, negated, right) if (
                negated != holds and self._seen(right) and right.type.name == NUMBER.name
            ):
                return self._both(_("{one} equals {other}"), left, right)
            case ex.IsMultiple(subject, negated, factor):
                form = (
                    _("{one} is a multiple of {other}")
                    if negated != holds
                    else _("{one} isn't a multiple of {other}")
                )
                return self._both(form, subject, factor)
            case ex.Is(left, negated, right) if negated != holds:
                one, other = self.noun(left), self.term(right)
                # The value of the right is that of the left, which a player's name has given already.
                other = self.noun(right) if left.text == "player" else other
                return one and other and _("{one} is {other}").format(one=one, other=other)
            case ex.Is(left, _negated, right):
                return self._both(_("{one} isn't {other}"), left, right)
            case ex.IsEmpty(subject, negated) if negated != holds:
                return self._one(_("there is nothing in {thing}"), self.noun(subject))
            case ex.IsEmpty(subject):
                return self._one(_("there is something in {thing}"), self.term(subject))
            case ex.In(subject, negated, source):
                form = _("{one} is among {other}") if negated != holds else _("{one} isn't among {other}")
                return self._both(form, subject, source)
            case ex.Reference(name) if not getattr(node, "arguments", None):
                owner = self.noun(node.owner) if isinstance(node, ex.Dot) else self._holder(node)
                if owner or not isinstance(node, ex.Dot):
                    return flag_text(owner, self.speaker.word_for(name), holds)
        return None

    def _truth(self, node: ex.Expression) -> bool | None:
        match node:
            case ex.Not(operand):
                return None if (inner := self._truth(operand)) is None else not inner
            case ex.RulingIs(ruling, negated, reading):
                return (self.speaker.setting.rulings[ruling] == reading) != negated
        fact = self._seen(node)
        return fact.value if fact and type(fact.value) is bool else None

    def _holder(self, node: ex.Reference) -> str | None:
        seat = self.firing.seat if self.firing and node.binding.meaning is Meaning.PLAYER_STATE else None
        return None if seat is None else self.speaker.setting.names[seat]

    def _one(self, form: str, thing: str | None) -> str | None:
        return thing and form.format(thing=thing)

    def _both(self, form: str, left: ex.Expression, right: ex.Expression) -> str | None:
        one, other = self.term(left), self.term(right)
        return one and other and form.format(one=one, other=other)

    def _seen(self, node: ex.Expression) -> Fact | None:
        declared = (
            node.binding.node if isinstance(node, ex.Name) and node.binding.meaning is Meaning.LOCAL else None
        )
        return self._by_node.get(declared or node.id) or self._by_label.get(node.text)

    def term(self, node: ex.Expression) -> str | None:
        """What it is, with its value if the rule saw that."""
        noun, fact = self.noun(node), self._seen(node)
        value = self.speaker.spoken(fact.type, fact.value) if fact else None
        if noun and value and value not in noun:
            return _("{member} ({facts})").format(member=noun, facts=shorten(value, 80))
        return noun or value

    def noun(self, node: ex.Expression) -> str | None:
        speaker, seat = self.speaker, self.firing.seat if self.firing else None
        match node:
            case ex.Number(digits):
                return str(digits)
            case ex.ListOf(items):
                return self._listed(items)
            case ex.Operation(left, right) if type(node) in _OPERATIONS:
                return self._both(_(_OPERATIONS[type(node)]), left, right)
            case ex.Name(name) if node.binding.meaning is Meaning.MEMBER:
                return speaker.spoken(node.type, str(name))
            case ex.Name(name) if node.binding.meaning is Meaning.LANDMARK:
                return speaker.spoken(node.type, speaker.ruleset.landmarks[name])
            case ex.Name("player"):
                return _("the player") if seat is None else speaker.setting.names[seat]
            case ex.Name() if (
                (fact := self._seen(node))
                and fact.type.name == PLAYER.name
                and node.binding.meaning is Meaning.LOCAL
            ):
                return speaker.spoken(fact.type, fact.value)
            case ex.Name(name) | ex.OptionValue(name):
                own = node.binding.meaning in (Meaning.PLAYER_STATE, Meaning.PLACE)
                own |= node.binding.meaning is Meaning.RANKING and RANKINGS[name][1]
                return speaker.owned(seat if own else None, speaker.word_for(name))
            case ex.Dot(name, owner, []) if whose := self.noun(owner):
                return _("{player}'s {name}").format(player=whose, name=speaker.word_for(name))
            case ex.Call(name, arguments) if node.binding.meaning is Meaning.BUILT_IN and name in _FUNCTIONS:
                things = self._listed(arguments)
                return things and _(_FUNCTIONS[name]).format(things=things)
            case ex.Call(name, keys) | ex.Lookup(ex.Name(name), keys) if things := self._listed(keys):
                return _("the {name} for {things}").format(name=speaker.word_for(name), things=things)
        return None

    def _listed(self, nodes: list[ex.Expression]) -> str | None:
        terms = [self.term(node) if node.type.name == NUMBER.name else self.noun(node) for node in nodes]
        return listed([term for term in terms if term]) if all(terms) else None
