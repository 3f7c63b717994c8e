"""Rules that can never be reached, found from a ruleset's text alone."""

import re
from collections.abc import Iterator

from referee.errors import Mistake
from referee.i18n import _
from referee.model.ruleset import PASS
from referee.syntax.mistakes import Node

_RULES = ("rule", "continued")
# What runs only when something else names it.
_CALLED = ("move", "action", "define")
_IN_ORDER = ("action", "after_move", "after_round", "at_start", "at_end")


def unreachable(nodes: list[Node]) -> list[Mistake]:
    """`nodes` is a ruleset that compiles, with its variants applied."""
    hidden = {rule: mistake for top in nodes for block in top.lines() for rule, mistake in _hidden(block)}
    called = {(node.kind, str(node.name)): node for node in nodes if node.kind in _CALLED}
    waiting = [node for node in nodes if node.kind not in _CALLED]
    while waiting:
        waiting += [called.pop(key) for key in set(_calls(waiting.pop(), hidden)) if key in called]
    mistakes = list(hidden.values())
    for (what, name), node in called.items():
        if rules := dict.fromkeys(str(line.name) for line in node.body if line.kind in _RULES):
            message = (
                _("no phase or rule in play offers the move '{name}', so these can never be reached: {rules}")
                if what == "move"
                else _("nothing in play uses '{name}', so these can never be reached: {rules}")
            )
            mistakes.append(Mistake(message.format(name=name, rules=", ".join(rules)), node.name.place))
    return mistakes


def _hidden(block: Node) -> Iterator[tuple[Node, Mistake]]:
    """The rules of one list that an earlier rule always keeps from running."""
    first_fit = any(isinstance(part, Node) and part.kind == "first_fit" for part in block.parts)
    rules = [line for line in block.body if line.kind in _RULES]
    for index, rule in enumerate(rules):
        if "no" in _conditions(rule):
            message = _("the rule '{name}' can never be reached: its 'when' never holds")
            yield rule, Mistake(message.format(name=rule.name), rule.name.place)
            continue
        for earlier in rules[:index]:
            if first_fit and not _conditions(earlier):
                message = _(
                    "the rule '{name}' can never be reached: '{other}' comes first and has no 'when', "
                    "so it always fits"
                )
            elif first_fit and _implies(rule, earlier):
                message = _(
                    "the rule '{name}' can never be reached: '{other}' comes first and fits whenever it does"
                )
            elif block.kind in _IN_ORDER and _always_ends(earlier):
                message = _("the rule '{name}' can never be reached: '{other}' always ends the game first")
            else:
                continue
            words = message.format(name=rule.name, other=earlier.name)
            yield rule, Mistake(words, rule.name.place, earlier.name.place)
            break


def _conditions(rule: Node) -> set[str]:
    """All that must hold for the rule to fit, as written."""

    def parts(node: Node) -> list[str]:
        if node.kind == "and":
            return [text for part in node.parts for text in parts(part)]
        return [" ".join(node.text.split())]

    return {text for line in rule.body if line.kind == "when" for text in parts(line.parts[0])} - {"yes"}


def _implies(rule: Node, earlier: Node) -> bool:
    """With a `let` of its own, a rule may mean something else by the same words."""
    own_names = {str(line.name) for line in (*rule.body, *earlier.body) if line.kind == "let"}
    conditions = _conditions(earlier)
    return conditions <= _conditions(rule) and not own_names & set(_words(" ".join(conditions)))


def _always_ends(rule: Node) -> bool:
    return not _conditions(rule) and any(line.kind == "end" for line in rule.body)


def _words(text: str) -> list[str]:
    return re.findall(r"[\w-]+", text)


def _calls(line: Node, hidden: dict[Node, Mistake]) -> Iterator[tuple[str, str]]:
    """What a line and those under it may set off. Any word that could be a define counts as one."""
    if line in hidden or line.kind == "note":
        return
    if line.kind not in _RULES:
        yield from (("define", word.lstrip("-")) for word in _words(line.text))
    if line.kind == "may":
        yield "move", PASS
    for choice in _choices(line):
        yield "action" if line.kind == "do" else "move", str(choice.name)
    for inner in line.body:
        yield from _calls(inner, hidden)


def _choices(node: Node) -> Iterator[Node]:
    for part in node.parts:
        if isinstance(part, Node):
            yield from [part] if part.kind == "choice" else _choices(part)


def open_together(nodes: list[Node]) -> Iterator[list[str]]:
    """Groups of moves that one player can have to choose among, or that a log can't keep apart by order."""
    for top in nodes:
        skippable: list[str] = []
        for line in top.lines():
            names = [str(choice.name) for choice in _choices(line)]
            if line.kind == "ask":
                yield names
            elif line.kind in ("must", "may"):
                yield skippable + names + [PASS] * (line.kind == "may")
                # A pass may be left out, so the next step's moves are open too.
                skippable = skippable + names if line.kind == "may" else []
            elif line.kind == "when":
                # Under different conditions, two steps may never both be one player's.
                skippable = []
