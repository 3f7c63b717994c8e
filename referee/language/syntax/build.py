"""Makes the node for each form of the grammar."""

from collections.abc import Callable
from functools import cache
from typing import Any, get_origin

from referee.language.model import expressions, lines
from referee.language.model.nodes import Node, Span, Word, word_at
from referee.language.model.terms import Turns

_CLASSES = {
    form.form: form
    for module in (expressions, lines)
    for form in vars(module).values()
    if isinstance(form, type) and issubclass(form, Node)
}
_LISTS = (
    *("sources", "names", "parameters", "rows", "entries", "strings", "traits", "choices", "looks"),
    *("arguments", "move_traits", "place_names", "seats"),
)
_FLAGS = ("per_player", "diagonals", "first_fit", "repeats", "negated", "if_not", "any_number", "before_game")
_SIGNS = {"is at least": ">=", "is at most": "<=", "is more than": ">", "is less than": "<"}
# Rearranges the parsed parts, for the forms whose node's fields aren't in the order written.
_PARTS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "define_line": lambda name, parameters, value: (name, parameters, None if value is True else value),
    "deck_line": lambda name, item, box: (name, None, box, item),
    "phase_line": lambda name, turns, before_game, phase=None: (name, *turns, before_game, phase),
    "offer_line": lambda choices, what, name: (what, name, choices),
    "may_line": lambda choices, repeats, hint: (choices, hint, repeats),
    "choose_line": lambda name, count, source: (name, source, count),
    "reveal_line": lambda name, source: (name, source, None),
    "must_line": lambda choices, optional_when, hint: (choices, hint, optional_when),
    "random_line": lambda name, count, source, repeats: (name, source, count, repeats),
    "set_line": lambda target, value: (value, target),
    "say_line": lambda if_not, verb, first, second, condition, otherwise: (
        *(second or first, condition, otherwise),
        *(verb, first if second else None, if_not),
    ),
    "compare": lambda left, sign, right: (left, _sign(sign), right),
    "dot": lambda owner, name, arguments: (name, owner, arguments),
}


def build(form: str, parts: list[Any], span: Span) -> Any:
    """Makes the node for a grammar form. A form that is only part of a node gives a list, word or True."""
    if form in _LISTS:
        return parts
    if form in _FLAGS:
        return True
    if form == "verb":
        return parts[0]
    if form == "ranks":
        return [*parts[0], parts[1]] if len(parts) > 1 else parts
    if form in ("standing", "any_time"):
        return word_at(" ".join(parts), span)
    if form == "turns":
        first = next((part for part in parts if isinstance(part, Node)), None)
        return Turns.IN_TURN if parts[0] == "in" else Turns(" ".join(parts)), first
    form, parts = _expand_shorthand(form, parts, span)
    node: Any = _CLASSES[form]
    given = zip(_PARTS[form](*parts) if form in _PARTS else parts, _defaults(node), strict=True)
    return node(*(default() if part is None else part for part, default in given), span=span)


def _expand_shorthand(form: str, parts: list[Any], span: Span) -> tuple[str, list[Any]]:
    """Rewrites a shorthand form as the full form, filling in the parts that it leaves implicit."""
    match form:
        case "every":
            return form, [expressions.Walk(*parts, span=span)]
        case "rest_line":
            return "pile_line", [*parts, None, None]
        case "again_line":
            return "phase_line", [parts[0], (Turns.AT_ONCE, None), False, parts[1]]
        case "empty_line":
            return "set_line", [*parts, expressions.ListOf([], span=span)]
        case "edge_cell":
            return "lookup", [parts[0], parts[1:]]
        case "exception_line":
            always = expressions.Name(word_at("yes", span._replace(start=span.stop)), span=span)
            return form, [parts[1] or always, parts[0]]
    return form, parts


def _sign(written: Word) -> Word:
    return word_at(_SIGNS.get(" ".join(written.split()), written), written.span)


@cache
def _defaults(node: Any) -> list[Callable[[], Any]]:
    """For each field of a node class, a factory for its value when the part is omitted."""
    types = [node.__dataclass_fields__[name].type for name in node.__match_args__]
    return [bool if type_ is bool else list if get_origin(type_) is list else type(None) for type_ in types]
