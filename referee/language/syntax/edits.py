"""Changing a rule's words or its moves, without copying it."""

from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.lines import Line
from referee.language.model.ruleset import Standing
from referee.language.model.spans import word_at
from referee.language.syntax.house_rules import needs_a_rule
from referee.language.syntax.mistakes import MistakeFound, Reported


def reword(rule: Line, line: ln.RewordLine) -> None:
    """Notes and sayings under the line take the place of those directly under the rule."""
    if not isinstance(rule, ln.RuleLine):
        raise MistakeFound(_("only a rule can be reworded"), line.what)
    for other in line.logic:
        if isinstance(other, ln.BrokenLine):
            raise Reported
        message = _(
            "'reword' takes only notes and sayings; to change what the rule does, write: {example}"
        ).format(example=f'replace rule {rule.name} "…"')
        raise MistakeFound(message, other)
    rule.sentence, rule.standing = line.sentence, line.standing or word_at(Standing.HOUSE_RULE, line.span)
    if notes := line.under(ln.NoteLine):
        rule.body = [*notes, *rule.working]
    if sayings := line.working:
        body, leading = rule.body, (ln.NoteLine, ln.WhenLine, ln.LetLine, ln.RequireLine)
        places = [at for at, old in enumerate(body) if isinstance(old, ln.Saying)]
        at = (places or [at for at, old in enumerate(body) if not isinstance(old, leading)] or [len(body)])[0]
        rule.body = [*body[:at], *sayings, *(old for old in body[at:] if not isinstance(old, ln.Saying))]


def offer(holder: Line, line: ln.OfferLine) -> None:
    step = next((one for one in holder.lines() if isinstance(one, ln.StepLine | ln.AskLine)), None)
    if step is None:
        message = _("'{name}' has no 'must', 'may' or 'ask' to offer a move in")
        raise MistakeFound(message.format(name=line.name), line.name)
    step.choices = [*step.choices, *line.choices]


def refuse_late_when(rule: Line, line: ln.Amendment) -> None:
    """A `when` can't follow a rule's other lines, and an exception says the same."""
    if isinstance(rule, ln.RulePart) and not all(
        isinstance(old, ln.WhenLine | ln.LetLine) for old in rule.logic
    ):
        for when in line.under(ln.WhenLine):
            raise needs_a_rule(f"rule {rule.name} doesn't apply when {_opposite(when.condition)}", when)


def _opposite(condition: ex.Expression) -> str:
    match condition:
        case ex.Is(left, negated, right) if "(" not in condition.text:
            return f"{left.text} {'is' if negated else 'is not'} {right.text}"
    return f"not ({condition.text})"
