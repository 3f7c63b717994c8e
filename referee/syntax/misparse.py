"""Why a line can't be parsed, in the words of somebody who has never seen a parser."""

import re

from referee.errors import suggest
from referee.i18n import _
from referee.syntax import forms

_TOKEN = re.compile(r'[\w-]+|"[^"\n]*"|[=!&|]+|.', re.S)
_TWO_WORD_NAME = re.compile(
    r"(?:replace )?(?:rule|move|phase|option|ruling|define|action|piece|table|kind|let)"
    r' ([\w-]+(?: +[\w-]+)+) *["=:(]'
)
_TWO_WORD_FIELD = re.compile(r"([\w-]+ +[\w-]+) *[=:]")


def explain(text: str, at: int, start: str) -> tuple[str, int, int]:
    """The message, and the stretch to point at. `start` is the grammar's rule, which failed `at` here."""
    bare = re.sub(r'"[^"\n]*"', lambda quoted: "\0" * len(quoted[0]), text)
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
        if forms.CONTINUES.match(text):
            return message + _("; indent it further to continue the line above")
        return message + suggest(word, forms.BY_FIRST_WORD)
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
