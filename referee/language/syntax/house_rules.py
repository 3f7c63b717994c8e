"""Rules that stand by themselves: each is an exception to another rule, or adjusts a define."""

from typing import TYPE_CHECKING

from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.lines import Line
from referee.language.model.ruleset import Topic
from referee.language.model.spans import Word
from referee.language.syntax.mistakes import MistakeFound

if TYPE_CHECKING:
    from referee.language.syntax.variants import Merged


def link_house_rules(merged: "Merged") -> None:
    """Once all files are in, joins each rule that stands by itself to the rule or define that it changes.

    Of two variants side by side, one that sets a value comes after one that only adds or takes.
    """
    rules = {rule: key for rule in merged.top if isinstance(rule, ln.RulePart) and (key := changed(rule))}
    setting = {(merged.source_of(rule), key) for rule, key in rules.items() if _sets(rule)}

    def order(rule: ln.RulePart) -> tuple[int, bool]:
        return (source := merged.source_of(rule)).depth, (source, rules[rule]) in setting

    for rule in sorted(rules, key=order):
        topic, name = rules[rule]
        found = merged.has(topic, name)
        drop = None if found else merged.dropped(topic, name)
        if drop and merged.source_of(drop) not in merged.source_of(rule).bases:
            merged.top.remove(rule)
        elif found or topic is Topic.RULE:
            with merged.mistakes:
                _link(rule, merged.find(topic, name).line)


def needs_a_rule(text: str, line: Line) -> MistakeFound:
    message = _(
        "a change to the rules is itself a rule, with a name and a sentence; write, unindented: "
        'rule my-rule "What it says." and indented under it: {line}'
    )
    return MistakeFound(message.format(line=text), line)


def _targets(rule: Line) -> list[tuple[Topic, Word]]:
    found = []
    for line in rule.lines():
        if isinstance(line, ln.ExceptionLine):
            found.append((Topic.RULE, line.rule))
        elif isinstance(line, ln.ChangeLine) and isinstance(line.whole, ex.Name):
            found.append((Topic.DEFINE, line.whole.name))
    return found


def changed(line: Line) -> tuple[Topic, Word] | None:
    """For a rule that stands by itself: the rule that it makes an exception to, or the define it adjusts."""
    return next(iter(_targets(line)), None) if isinstance(line, ln.RulePart) else None


def _sets(rule: Line) -> bool:
    return any(isinstance(line, ln.SetLine) for line in rule.lines())


def _link(rule: ln.RulePart, target: ln.NamedLine) -> None:
    for other in _targets(rule):
        if other != (target.topic, target.name):
            message = _(
                "a rule that stands by itself changes one rule or one define; for another define or rule, "
                "go on with: rule {name}, continued"
            )
            raise MistakeFound(message.format(name=rule.name), other[1])
    if isinstance(target, ln.DeckLine):
        message = _("a deck follows from its box, so change that: {box}").format(box=target.box.text)
        raise MistakeFound(message, _targets(rule)[0][1])
    if target.under(ln.ExceptionLine):
        message = _("'{name}' is itself an exception; replace it or drop it").format(name=target.name)
        raise MistakeFound(message, _targets(rule)[0][1])
    target.changed_by = (*target.changed_by, rule)
