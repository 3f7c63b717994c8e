"""Changes a rule without copying it: with an unindented rule, with `reword` or with `offer`.

An unindented rule, which "stands by itself", is an exception to another rule or adjusts a define.
"""

import re
from collections.abc import Collection, Iterator
from copy import deepcopy

from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.lines import Line
from referee.language.model.nodes import Word, word_at
from referee.language.model.terms import Standing, Topic
from referee.language.syntax.mistakes import AlreadyReported, MistakeFound
from referee.language.syntax.telling import first_effect

# A rule and then its `continued` parts, each with the top-level line that holds it.
Parts = dict[ln.RulePart, Line]


def needs_a_rule(text: str, line: Line) -> MistakeFound:
    """Makes the mistake for a change written outside any rule, showing what to write instead."""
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


def target_of(line: Line) -> tuple[Topic, Word] | None:
    """What an unindented rule changes: the rule that it is an exception to, or the define it adjusts."""
    return next(iter(_targets(line)), None) if isinstance(line, ln.RulePart) else None


def sets_a_value(rule: Line) -> bool:
    return any(isinstance(line, ln.SetLine) for line in rule.lines())


def link_house_rule(rule: ln.RulePart, target: ln.NamedLine) -> None:
    """Adds an unindented rule to its target's `changed_by`, after checking that the change is allowed."""
    for other in _targets(rule):
        if other != target_of(rule):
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


def part_excepted(exception: ln.RulePart, parts: Parts, declared: Collection[str]) -> ln.RulePart:
    """The rule itself, or if it lacks a name that an exception uses, its first requirement that has them."""
    local = {name for part, top in parts.items() for name in _locals(part, top)}
    used = {one.name for line in exception.logic for one in line.find(ex.Name)}
    own = {
        one.name for line in exception.logic for one in line.walk() if isinstance(one, ex.Walk | ln.LetLine)
    }
    wanted = (local & used).difference(declared, own)
    main = next(iter(parts))
    candidates = (part for part in parts if part is main or _has(part, ln.RequireLine))
    return next((part for part in candidates if wanted <= set(_locals(part, parts[part]))), main)


def reach_other_parts(exception: ln.RulePart, linked: ln.RulePart, parts: Parts) -> Iterator[ln.RulePart]:
    """Makes an exception to the part `linked` apply to the rule's others. Yields the copies it makes."""
    main = next(iter(parts))
    is_obeyed = _has(main, ln.RequireLine, ln.StepLine, ln.AskLine)
    with_requirements = {top for part, top in parts.items() if _has(part, ln.RequireLine)}
    for part, top in parts.items():
        part.keeps_effects = top in with_requirements or (is_obeyed and part is not main)
    if _has(linked, ln.AskLine) and not linked.keeps_effects:
        # If its move is owed, the exception didn't hold, even should it come to hold before the move is made.
        return
    words = {word for line in exception.logic for node in line.walk() for word in node.words()}
    for part in (part for part in parts if part not in (main, linked) and part.logic):
        if part.keeps_effects and not _has(part, ln.RequireLine, ln.StepLine):
            continue
        here, there = _locals(part, parts[part]), _locals(linked, parts[linked])
        is_same = all(here.get(word) == there.get(word) for word in words)
        body: list[Line] = deepcopy(exception.opening)
        if isinstance(parts[part], ln.PositionsLine) and not (is_same and _never_changes(exception)):
            # A table can't show whether the exception held when it came about.
            span = exception.span
            body = [ln.ExceptionLine(ex.Name(word_at("yes", span), span=span), main.name, span=span)]
        elif not is_same:
            continue
        copy = ln.ExceptionCopy(exception.name, span=exception.span, body=body)
        part.changed_by = (*part.changed_by, copy)
        yield copy


def _has(part: Line, *forms: type[Line]) -> bool:
    return any(isinstance(line, forms) for line in part.lines())


def _locals(part: ln.RulePart, top: Line) -> dict[str, object]:
    """The local names that an exception to a part can use, each with its written type or else its `let`."""
    found: dict[str, object] = {one.name: one.type.text for one in top.find(ex.Parameter)}
    if isinstance(top, ln.MoveLine):
        for name, type_, flag in re.findall(r"\{\s*([\w-]+)\s*:([^}]*)\}|\[([\w-]+)\]", top.notation):
            found[name or flag] = " ".join(type_.split())
    return found | {line.name: line for line in (*top.under(ln.LetLine), *part.under(ln.LetLine))}


def _never_changes(exception: ln.RulePart) -> bool:
    """Whether the conditions read only options and rulings."""
    nodes = [node for line in exception.opening for node in line.walk()]
    names = {node.name for node in nodes if isinstance(node, ex.Name | ex.Call)}
    return names <= {"yes"} and not any(isinstance(node, ex.PhaseIs) for node in nodes)


def reword(rule: Line, line: ln.RewordLine) -> None:
    """Gives a rule a new sentence. Any notes or sayings under the `reword` line replace the rule's own."""
    if not isinstance(rule, ln.RuleLine):
        raise MistakeFound(_("only a rule can be reworded"), line.what)
    for other in line.logic:
        if isinstance(other, ln.BrokenLine):
            raise AlreadyReported
        message = _(
            "'reword' takes only notes and sayings; to change what the rule does, write: {example}"
        ).format(example=f'replace rule {rule.name} "…"')
        raise MistakeFound(message, other)
    rule.sentence, rule.standing = line.sentence, line.standing or word_at(Standing.HOUSE_RULE, line.span)
    if notes := line.under(ln.NoteLine):
        rule.body = [*notes, *rule.without_notes]
    if sayings := line.without_notes:
        body = rule.body
        at = next((at for at, old in enumerate(body) if isinstance(old, ln.Saying)), first_effect(rule))
        rule.body = [*body[:at], *sayings, *(old for old in body[at:] if not isinstance(old, ln.Saying))]


def add_offer(holder: Line, line: ln.OfferLine) -> None:
    """Adds moves to the first `must`, `may` or `ask` in a rule or a phase."""
    step = next((one for one in holder.lines() if isinstance(one, ln.StepLine | ln.AskLine)), None)
    if step is None:
        message = _("'{name}' has no 'must', 'may' or 'ask' to offer a move in")
        raise MistakeFound(message.format(name=line.name), line.name)
    step.choices = [*step.choices, *line.choices]


def refuse_late_when(rule: Line, line: ln.Amendment) -> None:
    """Refuses a `when` added after a rule's other lines, and suggests the equivalent exception."""
    opening = (ln.WhenLine, ln.LetLine)
    if isinstance(rule, ln.RulePart) and not all(isinstance(old, opening) for old in rule.logic):
        for when in line.under(ln.WhenLine):
            raise needs_a_rule(f"rule {rule.name} doesn't apply when {_opposite(when.condition)}", when)


def _opposite(condition: ex.Expression) -> str:
    match condition:
        case ex.Is(left, negated, right) if "(" not in condition.text:
            return f"{left.text} {'is' if negated else 'is not'} {right.text}"
    return f"not ({condition.text})"
