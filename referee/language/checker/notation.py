"""Checks how a move or a question is written, and finds the values in it."""

import re
from typing import NamedTuple

from referee import limits
from referee.i18n import _
from referee.language.checker.declare import check_local
from referee.language.checker.rules import RuleChecker
from referee.language.checker.things import check_writable
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import Expression, FlagType, Parameter
from referee.language.model.nodes import Node
from referee.language.model.ruleset import GIVEN, PLACEHOLDER, Slot
from referee.language.model.spans import Word, word_at
from referee.language.model.tree import Formula, routine_name
from referee.language.syntax.mistakes import MistakeFound
from referee.language.syntax.parse import parse_slot
from referee.text import fold

_BRACKETS = str.maketrans("［］【】；：？", "[][];:?")
_OPTIONAL_WORD = re.compile(r"\[([^\W\d][\w-]*)\]")


class Notation(NamedTuple):
    """It is `written` as it is shown and translated, without types. `gaps` has a node for each slot."""

    written: str
    slots: list[Slot]
    gaps: list[Node]


def notation(checker: RuleChecker, form: Word, move: ln.MoveLine | None = None) -> Notation:
    text = _narrowed(form)
    written, slots, gaps = "", list[Slot](), list[Node]()
    for found in re.finditer(f"{PLACEHOLDER.pattern}|{_OPTIONAL_WORD.pattern}|.", text):
        optional = text.count("[", 0, found.start()) > text.count("]", 0, found.start())
        if found[2]:
            flag = Parameter(word_at(found[2], text.span), FlagType(span=text.span), span=text.span)
            gaps.append(checker.adopt(flag))
            slots.append(Slot(found[2], types.FLAG, optional=True))
            written += f"[{{{found[2]}}}]"
        elif found[1] is not None:
            gaps.append(checker.adopt(gap := parse_slot(text, found)))
            slots.append(_slot(checker, gap, optional, move))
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
            check_local(word_at(slot.name, form.span))
        if slot.type.is_map:
            raise MistakeFound(_("a move can't be about a whole map"), form)
    return Notation(written, slots, gaps)


def other_form(form: Word, first: Notation) -> str:
    """Another way to write the same, which names each value without its type."""
    text = _narrowed(form)
    if sorted(PLACEHOLDER.findall(text)) != sorted(slot.name for slot in first.slots):
        message = _("this form must have the same values as the first, like: {example}")
        raise MistakeFound(message.format(example=first.written), form)
    return str(text)


def _narrowed(form: Word) -> Word:
    if not is_notation(text := word_at(form.translate(_BRACKETS), form.span)):
        message = _("a move's notation needs words and paired brackets, and can't hold ';', ':' or '?'")
        raise MistakeFound(message, text)
    return text


def _slot(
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
        parameters = checker.bind(move.parameters)
        checker.value(gap)
        source = checker.add(Formula(routine_name(gap.id), move, parameters, move, value=gap))
    return Slot(gap.span.written, gap.type, optional, GIVEN, source)


def is_notation(text: str) -> bool:
    bare = fold(PLACEHOLDER.sub("x", text))
    return bool(bare.strip(" ,、") and re.fullmatch(r"([^][{};:?]|\[[^][{};:?]+\])*", bare))
