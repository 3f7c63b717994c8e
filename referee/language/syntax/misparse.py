"""Why a line can't be parsed, in the words of somebody who has never seen a parser."""

import re

from referee.errors import suggest
from referee.i18n import _
from referee.language.syntax import forms

_BRACKETS = {"(": ")", "[": "]"}
_TOKEN = re.compile(r'[\w-]+|"[^"\n]*"|[=!&|]+|.', re.S)
_TWO_WORD_NAME = re.compile(
    r"(?:replace )?(?:rule|move|phase|option|ruling|define|action|piece|table|kind|let)"
    r' ([\w-]+(?: +[\w-]+)+) *["=:(]'
)
_ADD_TO_BLOCK = re.compile(r"add\s+to\s+(scoring|picture|(after|in) every \w+|(the game|each player) has)$")
_TWO_WORD_FIELD = re.compile(r"([\w-]+ +[\w-]+) *[=:]")


def _unquoted(text: str) -> str:
    return re.sub(r'"[^"\n]*("|$)', lambda quoted: "\0" * len(quoted[0]), text, flags=re.M)


def unclosed(text: str) -> int | None:
    """Where the innermost bracket stands that is left open."""
    opened: list[int] = []
    for found in re.finditer(r"[][()]", _unquoted(text)):
        if found[0] in _BRACKETS:
            opened.append(found.start())
        elif opened:
            # A bracket of the other kind closes one further out.
            pairs = [at for at in opened if _BRACKETS[text[at]] == found[0]]
            opened.remove((pairs or opened)[-1])
    return opened[-1] if opened else None


def explain(text: str, at: int, start: str) -> tuple[str, int, int]:
    """The message, and the stretch to point at. `start` is the grammar's rule, which failed `at` here."""
    bare = _unquoted(text)
    if (opened := unclosed(text)) is not None:
        message = _("this '{bracket}' is never closed; add its '{other}'")
        return message.format(bracket=text[opened], other=_BRACKETS[text[opened]]), opened, opened + 1
    for phrase, instead in forms.PHRASES.items():
        if (found := re.search(rf"\b{phrase}\b", bare)) and found.start() <= at <= found.end() + 1:
            return _instead(found[0], instead), *found.span()
    name = (_TWO_WORD_FIELD if start == "holding" else _TWO_WORD_NAME).match(text)
    if name and name.start(1) < at < name.end(1):
        message = _("a name is one word; join its words with a hyphen: {name}")
        return message.format(name="-".join(name[1].split())), *name.span(1)
    if (number := re.search(r"[0-9]+\.[0-9]+", bare)) and number.start() < at < number.end():
        return _("the language has only whole numbers"), *number.span()
    token = _TOKEN.match(text, at - (text[at - 1 : at + 1] == "=="))
    word = token[0] if token else ""
    return _message(text, word, at, start), at, at + len(word)


def _message(text: str, word: str, at: int, start: str) -> str:
    first = next(iter(text.removeprefix("replace ").split()), "")
    if start == "line" and first not in forms.BY_FIRST_WORD and at == 0:
        message = _("a line can't begin with '{word}'").format(word=word)
        if re.match(r"[^\s=]+\s*[-+]?=", text):
            return message + _("; write it like: {example}").format(example=forms.BY_FIRST_WORD["set"])
        if word in forms.LOOPS:
            return message + _(
                "; to repeat something, write 'for each step in 1 to 3', or an action whose rule has a "
                "'when' and ends by doing that action again. To repeat a move: may buy, any number of times"
            )
        if forms.CONTINUES.match(text):
            return message + _("; indent it further to continue the line above")
        return message + suggest(word, forms.BY_FIRST_WORD)
    if block := _ADD_TO_BLOCK.match(text):
        message = _("to add to this, write just: {block}. To change a rule in it, write: {example}")
        return message.format(block=block[1], example='replace rule NAME "…"')
    if word == "when" and first in ("set", "add", "take", "empty", "do", "ask", "end", "must", "may"):
        return _("put this 'when' on a line of its own, at the top of the rule")
    if not word and first == "require" and not re.search(r"\belse\b", text):
        message = _("this line stops too early: it needs 'else' and what to tell the player")
    elif not word:
        message = _("this line stops too early")
    elif word == '"':
        message = _("this text has no closing quote")
    elif word in "'‘’":
        message = _("a text stands in double quotes")
    elif word in forms.INSTEAD and not (word == "=" and first in ("set", "score", "gives")):
        message = _instead(word, forms.INSTEAD[word])
    else:
        message = _("'{word}' doesn't belong here").format(word=word)
    example = forms.BY_BLOCK.get(start) or forms.BY_FIRST_WORD.get(first, forms.BY_FIRST_WORD["rule"])
    return message + _("; write it like: {example}").format(example=example)


def _instead(word: str, instead: str) -> str:
    return _("'{word}' doesn't belong here: the language says '{instead}'").format(word=word, instead=instead)
