"""Rules that stand by themselves: each is an exception to another rule, or adjusts a define."""

from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.lines import Line
from referee.language.model.ruleset import Topic
from referee.language.model.spans import Word
from referee.language.syntax.mistakes import MistakeFound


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


def sets_a_value(rule: Line) -> bool:
    return any(isinstance(line, ln.SetLine) for line in rule.lines())


def link_house_rule(rule: ln.RulePart, target: ln.NamedLine) -> None:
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
