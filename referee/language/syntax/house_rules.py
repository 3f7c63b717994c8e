"""Links each unindented rule to the rule that it is an exception to, or to the define that it adjusts."""

import re
from copy import deepcopy
from functools import cache, partial

from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.lines import Line, RulePart
from referee.language.model.nodes import word_at
from referee.language.model.terms import Topic
from referee.language.syntax.amendments import target_of, targets_of
from referee.language.syntax.mistakes import MistakeFound
from referee.language.syntax.variants import MergedRuleset


def link_house_rules(merged: MergedRuleset) -> list[Line]:
    """Links them all, and gives the copies that it makes of exceptions, which stand in no list of lines.

    Among variants of equal depth, one that sets a value is applied after one that only adds or takes.
    """
    rules = {rule: key for rule in merged.top if isinstance(rule, RulePart) and (key := target_of(rule))}
    setting = {(merged.source_of(rule), key) for rule, key in rules.items() if contains(rule, ln.SetLine)}
    parts_of, declared, copies = cache(partial(_Parts, merged)), _value_names(merged.top), list[Line]()

    def order(rule: RulePart) -> tuple[int, bool]:
        return (source := merged.source_of(rule)).depth, (source, rules[rule]) in setting

    for rule in sorted(rules, key=order):
        topic, name = rules[rule]
        drop = merged.dropped(topic, name)
        with merged.mistakes:
            if drop and merged.source_of(drop) not in merged.source_of(rule).bases:
                merged.remove(rule)
            elif topic is Topic.RULE:
                copies += parts_of(merged.find(topic, name)).add_exception(rule, declared)
            elif merged.search(topic, name):
                _link(rule, merged.find(topic, name))
    return copies


def _link(rule: RulePart, target: ln.NamedLine) -> None:
    """Adds an unindented rule to its target's `changed_by`, after checking that the change is allowed."""
    first, *others = targets_of(rule)
    if other := next((one for one in others if one != first), None):
        message = _(
            "a rule that stands by itself changes one rule or one define; for another define or rule, "
            "go on with: rule {name}, continued"
        )
        raise MistakeFound(message.format(name=rule.name), other[1])
    if isinstance(target, ln.DeckLine):
        message = _("a deck follows from its box, so change that: {box}").format(box=target.box.text)
        raise MistakeFound(message, first[1])
    if target.under(ln.ExceptionLine):
        message = _("'{name}' is itself an exception; replace it or drop it").format(name=target.name)
        raise MistakeFound(message, first[1])
    target.changed_by = (*target.changed_by, rule)


class _Parts:
    """A rule that has an exception: its `main` part, and those that continue it.

    `locals` has the names that an exception can use in each part, with their written types or their `let`s.
    """

    def __init__(self, merged: MergedRuleset, main: RulePart) -> None:
        self.merged, self.main = merged, main
        others = [part for part in merged.search(Topic.CONTINUED, main.name) if isinstance(part, RulePart)]
        self.tops = {part: merged.top_of(part) or part for part in (main, *others)}
        given = {top: _parameters(top) | _lets(top) for top in set(self.tops.values())}
        self.locals = {part: given[top] | _lets(part) for part, top in self.tops.items()}
        self.names = {name for names in self.locals.values() for name in names}
        self.requiring = [part for part in self.tops if contains(part, ln.RequireLine)]
        with_requirements = {self.tops[part] for part in self.requiring}
        is_obeyed = contains(main, ln.RequireLine, ln.StepLine, ln.AskLine)
        for part, top in self.tops.items():
            part.keeps_effects = top in with_requirements or (is_obeyed and part is not main)
        self.liftable = [
            part
            for part in others
            if part.logic and (not part.keeps_effects or contains(part, ln.RequireLine, ln.StepLine))
        ]

    def add_exception(self, exception: RulePart, declared: set[str]) -> list[Line]:
        """Links it to the main part, or if that lacks a name that it uses, to the first requirement with all.

        It reaches the other parts by way of copies, which are given back.
        """
        nodes = [node for line in exception.logic for node in line.walk()]
        used = {node.name for node in nodes if isinstance(node, ex.Name)}
        own = {node.name for node in nodes if isinstance(node, ex.Walk | ln.LetLine)}
        wanted = (self.names & used).difference(declared, own)
        fitting = (part for part in (self.main, *self.requiring) if wanted <= self.locals[part].keys())
        _link(exception, linked := next(fitting, self.main))
        if not linked.keeps_effects and contains(linked, ln.AskLine):
            # If its move is owed, the exception didn't hold, even if it comes to hold before the move.
            return []
        words = self.names.intersection(word for node in nodes for word in node.words())
        span, copies = exception.span, list[Line]()
        for part in (part for part in self.liftable if part is not linked):
            is_same = all(self.locals[part].get(word) == self.locals[linked].get(word) for word in words)
            if isinstance(self.tops[part], ln.PositionsLine) and not (is_same and _never_changes(exception)):
                # A table can't show whether the exception held when it came about.
                always = ex.Name(word_at("yes", span), span=span)
                body: list[Line] = [ln.ExceptionLine(always, self.main.name, span=span)]
            elif is_same:
                body = deepcopy(exception.opening)
            else:
                continue
            copies.append(copy := ln.ExceptionCopy(exception.name, span=span, body=body))
            part.changed_by = (*part.changed_by, copy)
            self.merged.add_to_size((0, 0, sum(len(line.walk()) for line in copy.lines())), exception.place)
        return copies


def contains(top: Line, *forms: type[Line]) -> bool:
    return any(isinstance(line, forms) for line in top.lines())


def _parameters(top: Line) -> dict[str, object]:
    """The parameters of a declaration, and the values in a move's notation, with their written types."""
    found: dict[str, object] = {one.name: one.type.text for one in top.find(ex.Parameter)}
    if isinstance(top, ln.MoveLine):
        for name, type_, flag in re.findall(r"\{\s*([\w-]+)\s*:([^}]*)\}|\[([\w-]+)\]", top.notation):
            found[name or flag] = " ".join(type_.split())
    return found


def _lets(holder: Line) -> dict[str, object]:
    return {line.name: line for line in holder.under(ln.LetLine)}


def _value_names(tops: list[Line]) -> set[str]:
    """The names of a game's state and defines, which a part's local names may shadow."""
    holders = [top for top in tops if isinstance(top, ln.GameHasLine | ln.PlayerHasLine)]
    state = [line for holder in holders for line in holder.under(ln.FieldLine)]
    defines = [top for top in tops if isinstance(top, ln.DefineLine | ln.LandmarkLine)]
    places = {name for line in state for trait in line.find(ln.Places) for name in trait.names}
    return {*places, *(line.name for line in (*state, *defines))}


def _never_changes(exception: RulePart) -> bool:
    """Whether the conditions read only options and rulings."""
    nodes = [node for line in exception.opening for node in line.walk()]
    names = {node.name for node in nodes if isinstance(node, ex.Name | ex.Call)}
    return names <= {"yes"} and not any(isinstance(node, ex.PhaseIs) for node in nodes)
