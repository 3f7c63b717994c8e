"""Changes a declaration without replacing it: with `tell`, `reword` or `offer`, or an unindented rule."""

from collections.abc import Collection, Iterator

from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.lines import Line
from referee.language.model.nodes import Word, word_at
from referee.language.model.terms import Standing, Topic
from referee.language.syntax.mistakes import (
    AlreadyReported,
    MistakeFound,
    UnknownWord,
    needs_a_rule,
    require_one_of,
)

# What can be told, and the lines that tell it.
_SAYINGS: dict[str, tuple[type[Line], ...]] = {
    Topic.RULE: (ln.SayLine, ln.AnchorLine),
    Topic.MOVE: (ln.SpokenLine, ln.AskedLine),
    Topic.PIECE: (ln.SpokenLine,),
}
_NO_ANCHORS = (ln.NoteLine, ln.WhenLine, ln.RequireLine, ln.Saying)
_BEFORE_EFFECTS = (*_NO_ANCHORS, ln.LetLine)


def targets_of(rule: Line) -> Iterator[tuple[Topic, Word]]:
    """Each rule that an unindented rule is an exception to, and each define that it adjusts."""
    for line in rule.lines() if isinstance(rule, ln.RulePart) else ():
        if isinstance(line, ln.ExceptionLine):
            yield Topic.RULE, line.rule
        elif isinstance(line, ln.ChangeLine) and isinstance(line.whole, ex.Name):
            yield Topic.DEFINE, line.whole.name


def target_of(rule: Line) -> tuple[Topic, Word] | None:
    return next(targets_of(rule), None)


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
        at = next((at for at, old in enumerate(body) if isinstance(old, ln.Saying)), _first_effect(rule))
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
    for when in line.under(ln.WhenLine) if isinstance(rule, ln.RulePart) else ():
        if not all(isinstance(old, ln.WhenLine | ln.LetLine) for old in rule.logic):
            opposite = f"not ({when.condition.text})"
            if isinstance(test := when.condition, ex.Is) and "(" not in test.text:
                opposite = f"{test.left.text} {'is' if test.negated else 'is not'} {test.right.text}"
            raise needs_a_rule(f"rule {line.name} doesn't apply when {opposite}", when)


# ---- Telling


def check_telling_line(line: Line) -> None:
    """Refuses an unindented line of a telling file that could change how the game plays."""
    line = line.new if isinstance(line, ln.ReplaceLine) else line
    allowed = (ln.TellLine, ln.QuestionLine, ln.PictureLine, ln.IconLine, ln.AimLine, ln.BrokenLine)
    changes_a_question = isinstance(line, ln.AddToLine | ln.DropLine) and str(line.what) == Topic.QUESTION
    if isinstance(line, ln.GameLine):
        raise MistakeFound(_("a telling file has no title line; it goes by its name"), line)
    if not (isinstance(line, allowed) or changes_a_question):
        message = _(
            "a telling file holds only 'tell', 'question', 'picture', 'icon' and 'aim'; "
            "put this in the rules file"
        )
        raise MistakeFound(message, line)


def check_tell(line: ln.TellLine) -> None:
    """Refuses a `tell` of something that has no words, or with anything but words under it."""
    require_one_of(line.what, _SAYINGS, _("only a rule, a move or a piece can be told"))
    if line.within and str(line.what) != Topic.RULE:
        raise MistakeFound(_("only a rule has parts in several places"), line.within)
    for above in (line, *line.under(ln.AnchorLine)):
        for inner in above.body:
            if isinstance(inner, ln.BrokenLine):
                raise AlreadyReported
            if not isinstance(inner, _SAYINGS[line.what] if above is line else ln.SayLine):
                message = _(
                    "a rule is told with 'say', 'announce' or 'mention', a move with 'spoken' or 'asked', "
                    "and a piece with 'spoken'"
                )
                raise MistakeFound(message, inner)


def remove_sayings(target: Line, sorts: Collection[type[Line]], own_files: Collection[str]) -> None:
    """Takes away a target's sayings of these sorts, but for those that are written in `own_files`."""
    for holder in list(target.lines()):
        kept = [one for one in holder.body if type(one) not in sorts or one.place.file in own_files]
        # An `if` or a loop that holds only sayings is left whole, as it needs something under it.
        holder.body = kept if kept or holder is target else holder.body


def tell(target: Line, line: ln.TellLine) -> None:
    """Adds the sayings to their target, where they can't be told apart from any that were written there."""
    start = _first_effect(target) if isinstance(target, ln.RulePart) else len(target.body)
    target.body[start:start] = line.under(ln.Saying)
    for anchor in line.under(ln.AnchorLine):
        holder, at = _find_anchor(target, anchor.opening)
        at += isinstance(anchor, ln.AfterEffectLine)
        holder.body[at:at] = anchor.body


def _first_effect(rule: Line) -> int:
    """The index in a rule's body at which its effects begin."""
    effects = (at for at, line in enumerate(rule.body) if not isinstance(line, _BEFORE_EFFECTS))
    return next(effects, len(rule.body))


def _find_anchor(rule: Line, opening: Word) -> tuple[Line, int]:
    """The one line of the rule that begins with these words, as its parent and its index there."""
    words = opening.split()
    likely = _simple_lines(rule, holding="".join(words[-1:]))
    found = {line: holder for line, holder in likely if line.text.split()[: len(words)] == words}
    if len(found) > 1:
        message = _("several lines of this rule begin so; quote more of one: {lines}")
        raise MistakeFound(message.format(lines=" · ".join(line.text for line in list(found)[:4])), opening)
    for line, holder in found.items():
        return holder, holder.body.index(line)
    texts = (line.text for line, _holder in _simple_lines(rule))
    raise UnknownWord(_("this rule has no line that begins so"), opening, texts)


def _simple_lines(holder: Line, holding: str = "") -> Iterator[tuple[Line, Line]]:
    """The lines that sayings can stand beside, each with its parent, if they hold this text."""
    for line in holder.body:
        if holding in line.span.line_text.text and not (line.body or isinstance(line, _NO_ANCHORS)):
            yield line, holder
    for line in holder.body:
        if line.body:
            yield from _simple_lines(line, holding)
