"""Every small change that can be made to a ruleset's text. Many won't load, and that is found out later."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from referee.errors import Place
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Node, Span
from referee.language.syntax.mistakes import Mistakes
from referee.language.syntax.parse import parse

# Sentences, pictures and the shape of the state have no logic to break.
_LEFT_ALONE = (ln.GameLine, ln.NoteLine, ln.PictureLine, ln.RulingLine, ln.WrittenLine, ln.GridLine)
_DROPPED = (
    *(ln.RulePart, ln.WhenLine, ln.RequireLine, ln.ChangeLine, ln.DoLine, ln.AskLine, ln.StepLine),
    *(ln.ScoreLine, ln.EndLine, ln.IfLine, ln.OtherwiseLine, ln.ForLine),
)
_NO_VALUES = (ln.RulePart, ln.MoveLine, ln.ActionLine, ln.KindLine, ln.TableLine, ln.PieceLine)
_PAIRS = (
    *(("min", "max"), ("first", "last"), ("next", "previous"), ("yes", "no"), ("highest", "lowest")),
    *(("left", "right"), ("up", "down"), ("human", "zombie")),
)
_OPPOSITES = {
    ">=": (">", "<"),
    "<=": ("<", ">"),
    ">": (">=", "<="),
    "<": ("<=", ">="),
    **{one: (other,) for pair in _PAIRS for one, other in (pair, pair[::-1])},
}
_LIFETIMES = {"phase": ("round",), "round": ("phase", "game")}
_OPERATORS = {ex.And: ("and", "or"), ex.Or: ("or", "and"), ex.Plus: (r"\+", "-"), ex.Minus: ("-", "+")}
_OPENERS = {
    ex.Not: (r"not\s+", ""),
    ex.Possibly: (r"possibly\s+", ""),
    ex.No: ("no", "yes"),
    ln.MustLine: ("must", "may"),
    ln.MayLine: ("may", "must"),
}

# A span of a line, and what to put there.
_Edit = tuple[Span, str]


class Mutant(NamedTuple):
    """A changed ruleset. `home` is the rule, or else the declaration, that the change is in."""

    line: int
    home: str
    change: str
    text: str


def mutants(text: str) -> list[Mutant]:
    starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]
    found: dict[str, Mutant] = {}

    def offset(place: Place) -> int:
        return starts[place.line - 1] + place.column

    def extent(line: ln.Line) -> slice:
        """Its whole lines in the file, with all that is under it."""
        return slice(starts[line.place.line - 1], starts[[*line.lines()][-1].span.end.line])

    def add(changed: str, place: Place, home: ln.Line, change: str) -> None:
        found.setdefault(changed, Mutant(place.line, _name(home), change, changed))

    played = [line for line in parse(text, "", Mistakes()) if not isinstance(line, ln.QuestionLine)]
    for line, following, home in _lines(played, None):
        own = extent(line)
        if isinstance(line, _DROPPED):
            add(text[: own.start] + text[own.stop :], line.place, home, f"drop: {_brief(line.text)}")
        if isinstance(line, ln.RulePart) and isinstance(following, ln.RulePart):
            other = extent(following)
            swapped = text[other] + text[own.stop : other.start] + text[own]
            change = f"swap with {_name(following)}"
            add(text[: own.start] + swapped + text[other.stop :], line.place, home, change)
        nodes = [] if isinstance(line, _NO_VALUES) else line.walk()
        for span, new in (edit for node in nodes for edit in _edits(node)):
            before, after = span.line_text.text[: span.start], span.line_text.text[span.stop :]
            change = _brief(f"{before[-40:]}[{span.written} -> {new}]{_brief(after)[:25]}")
            add(text[: offset(span.place)] + new + text[offset(span.end) :], span.place, home, change)
    return list(found.values())


def _lines(lines: list[ln.Line], home: ln.Line | None) -> Iterator[tuple[ln.Line, ln.Line | None, ln.Line]]:
    """Each line to change, with the one after it and its home."""
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        # A stand-in is only drawn from at random, and no verdict rests on it.
        stand_in = any(note.standing == "stand-in" for note in line.under(ln.NoteLine))
        if not (isinstance(line, _LEFT_ALONE) or stand_in):
            own_home = line if home is None or isinstance(line, ln.RulePart) else home
            yield line, following, own_home
            yield from _lines(line.body, own_home)


def _edits(node: Node) -> Iterator[_Edit]:
    for word in () if isinstance(node, ex.RangeType | ex.Quoted) else node.words():
        if word.isdigit():
            yield from ((word.span, str(number)) for number in (int(word) + 1, int(word) - 1) if number >= 0)
        elif not word.quoted:
            others = _LIFETIMES if isinstance(node, ln.NotedFor) else _OPPOSITES
            yield from ((word.span, other) for other in others.get(word, ()))
    if opener := _OPENERS.get(type(node)):
        yield _keyword(node, node.span.start, opener[0]), opener[1]
    match node:
        case ex.Operation(left) if operator := _OPERATORS.get(type(node)):
            yield _keyword(node, left.span.stop, operator[0]), operator[1]
        case (
            ex.Is(left, negated)
            | ex.IsEmpty(left, negated)
            | ex.IsStandIn(left, negated)
            | ex.RulingIs(left, negated)
        ):
            yield _keyword(node, left.span.stop, r"is(\s+not\b)?"), "is" if negated else "is not"
        case ex.PhaseIs(negated):
            yield _keyword(node, node.span.start, r"is(\s+not\b)?"), "is" if negated else "is not"
        case ex.In(subject, True):
            yield _keyword(node, subject.span.stop, r"not\s+"), ""
        case ln.PhaseLine(name, first=ex.Expression()):
            turns = _keyword(node, name.span.stop, "in").to(node.span)
            yield from ((turns, "in turn"), (turns, "all at once"))
        case (
            ln.WhenLine(condition)
            | ln.RequireLine(condition)
            | ln.MustLine(optional_when=condition)
            | ex.Walk(condition=condition)
            | ln.Secret(condition)
        ):
            yield from _halves(condition)


def _keyword(node: Node, start: int, pattern: str) -> Span:
    """The tree keeps no keyword's place, but this is the first that follows `start`."""
    found = re.compile(pattern).search(node.span.line_text.text, start)
    assert found
    return Span(node.span.line_text, *found.span())


def _halves(node: Node | None) -> Iterator[_Edit]:
    """Leaves out each part of a condition joined by `and` or `or`, with its joint."""
    if isinstance(node, ex.And | ex.Or):
        joint = _keyword(node, node.left.span.stop, rf"\s*{node.form}\s*")
        for part, span in ((node.left, node.span.to(joint)), (node.right, joint.to(node.span))):
            # A part in brackets is one part.
            bare = part.span.start == node.span.start or part.span.stop == node.span.stop
            yield from _halves(part) if bare and isinstance(part, ex.And | ex.Or) else [(span, "")]


def _name(line: ln.Line) -> str:
    return " ".join(word.rstrip(",:") for word in line.text.partition("(")[0].split()[:2])


def _brief(code: str) -> str:
    return " ".join(re.sub(r'(else )?"[^"]*"', "", code).split())
