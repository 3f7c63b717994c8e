"""Explains a syntax error in words that a non-programmer can follow, with an example of the line."""

import re

from referee.errors import suggest
from referee.i18n import _

# The start of a line that continues the one above.
CONTINUES = re.compile(r'(and|or|else|then|where|has|without)\s(?!\s*[:=])|[-+*",]')

# An example of each form of line.
EXAMPLE_LINES = {
    "game": 'game "Quick game" extends tic-tac-toe',
    "format": "format 1",
    "players": "players 2 to 4",
    "teams": "teams of 2",
    "everybody": "everybody wins or loses together",
    "option": 'option lives: 1 to 9 = 3, for each player "Lives at the start."',
    "ruling": 'ruling tied-roll "Both roll the same."',
    "grid": "grid a to h, 1 to 8, with diagonals",
    "landmark": 'landmark centre = b2 "the centre"',
    "kind": "kind Suit: hearts, spades",
    "table": "table bonus: Suit to Number",
    "piece": "piece Card",
    "the": "the game has",
    "each": "each player has",
    "define": "define free(cell: Cell) = board[cell] is none",
    "action": "action pay(amount: Number)",
    "move": 'move mark "marks {cell: Cell}"',
    "phase": "phase play: in turn",
    "at": "at the end",
    "in": "in every position",
    "scoring": "scoring",
    "aim": "aim for highest score + 2 * lives",
    "picture": "picture",
    "icon": "icon flag",
    "rule": 'rule empty-cell "Mark an empty cell."',
    "replace": 'replace rule empty-cell "Mark any cell."',
    "reword": 'reword rule empty-cell "Mark a cell with nothing on it."',
    "offer": "offer erase in rule take-turns",
    "drop": "drop rule empty-cell",
    "before": "before rule empty-cell",
    "after": "after rule empty-cell",
    "note": 'note (inferred) "The rules imply this."',
    "when": "when lives is 0",
    "let": "let total = sum(dice)",
    "require": 'require board[cell] is none else "{cell} is taken"',
    "must": "must roll or hold",
    "may": "may roll",
    "ask": "ask player to roll or hold",
    "owed": 'owed only if card in hand else "{player} has no {card}"',
    "choose": "choose card from hand",
    "random": "random die from 1 to 6",
    "reveal": "reveal shown from hand",
    "set": "set lives to 3",
    "add": "add card to hand",
    "take": "take card from hand",
    "empty": "empty hand",
    "discard": "discard card",
    "discarded": "discarded to discards",
    "pile": "pile easy: 4 from easy-cards",
    "reshuffle": "reshuffle the discards",
    "do": "do pay(2)",
    "if": "if lives is 0",
    "otherwise": "otherwise",
    "for": "for each card in hand where card.suit is hearts",
    "gives": "gives lives + 1",
    "warn": 'warn "{player} has no lives left"',
    "end": "end the game",
    "score": 'score "lives": 2 * lives',
    "win": "win by highest score, then lowest lives, ties shared",
    "draw": 'draw "X", at cell, shape "cross"',
    "say": 'say player "marks {cell}"',
    "announce": 'announce "{player} is out" when lives is 0',
    "mention": 'mention player "rolls {die}"',
    "spoken": 'spoken "mark a cell"',
    "asked": 'asked "Which cell does {player} mark?"',
    "tell": "tell rule empty-cell",
    "question": 'question beats "does {one: Card} beat {other: Card}"',
    "example": 'example "does 9H beat 8S"',
    "start": "start in showdown",
    "given": 'given "{card: Card}", for each player',
    "play": "play mark(cell)",
    "stop": "stop at the end of showdown",
    "answer": 'answer "yes" when lives is more than 0 else "no"',
}

# An example for each other rule of the grammar at which parsing can start.
BY_BLOCK = {
    "reading_line": 'again "They roll again."',
    "layer_line": 'red "M0 -20 L20 20 L-20 20 Z"',
    "rows": "hearts 2; spades 1",
    "holding": "lives: Number = 3",
    "slot": "{cell: Cell}",
    "expr": "{count(hand)}",
}

# Words and symbols that people often try, and what the rules language uses instead.
INSTEAD = {
    "==": "is",
    "=": "is",
    "!=": "is not",
    "&&": "and",
    "||": "or",
    "!": "not",
    "%": "remainder(a, b)",
    "true": "yes",
    "false": "no",
    "null": "none",
    "nothing": "none",
    "me": "player",
    "plus": "+",
    "minus": "-",
    "times": "*",
    "equals": "is",
    "contains": "in",
    **{word: str(n) for n, word in enumerate(("zero", "one", "two", "three", "four", "five", "six"))},
}
LOOPS = ("while", "repeat", "until", "loop")
PHRASES = {
    r"(is not less than|at least)": "is at least",
    r"(is not more than|at most)": "is at most",
    r"(is )?(greater|more|higher|bigger) than": "is more than",
    r"(is )?(less|fewer|lower|smaller) than": "is less than",
    r"(does not|doesnt|don't|do not) apply": "doesn't apply",
    r"(every|the) player has": "each player has",
    r"for (every|all)": "for each",
}

_BRACKETS = {"(": ")", "[": "]"}
_TOKEN = re.compile(r'[\w-]+|"[^"\n]*"|[=!&|]+|.', re.S)
_TWO_WORD_NAME = re.compile(
    r"(?:replace )?(?:rule|move|phase|option|ruling|define|action|piece|table|kind|let)"
    r' ([\w-]+(?: +[\w-]+)+) *["=:(]'
)
_ADD_TO_BLOCK = re.compile(r"add\s+to\s+(scoring|picture|(after|in) every \w+|(the game|each player) has)$")
_TWO_WORD_FIELD = re.compile(r"([\w-]+ +[\w-]+) *[=:]")


def _blank_quotes(text: str) -> str:
    return re.sub(r'"[^"\n]*("|$)', lambda quoted: "\0" * len(quoted[0]), text, flags=re.M)


def _find_unclosed(text: str) -> int | None:
    """The index of the innermost unclosed bracket, or None if all are closed."""
    opened: list[int] = []
    for found in re.finditer(r"[][()]", _blank_quotes(text)):
        if found[0] in _BRACKETS:
            opened.append(found.start())
        elif opened:
            # Close the nearest open bracket of the same kind, even if one of the other kind is inside it.
            pairs = [at for at in opened if _BRACKETS[text[at]] == found[0]]
            opened.remove((pairs or opened)[-1])
    return opened[-1] if opened else None


def explain_failure(text: str, at: int, start: str) -> tuple[str, int, int]:
    """Gives a message and a span to point at, for text that failed the rule `start` at index `at`."""
    bare = _blank_quotes(text)
    if (opened := _find_unclosed(text)) is not None:
        message = _("this '{bracket}' is never closed; add its '{other}'")
        return message.format(bracket=text[opened], other=_BRACKETS[text[opened]]), opened, opened + 1
    for phrase, instead in PHRASES.items():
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
    return _explain_word(text, word, at, start), at, at + len(word)


def _explain_word(text: str, word: str, at: int, start: str) -> str:
    first = next(iter(text.removeprefix("replace ").split()), "")
    if start == "line" and first not in EXAMPLE_LINES and at == 0:
        message = _("a line can't begin with '{word}'").format(word=word)
        if re.match(r"[^\s=]+\s*[-+]?=", text):
            return message + _("; write it like: {example}").format(example=EXAMPLE_LINES["set"])
        if word in LOOPS:
            return message + _(
                "; to repeat something, write 'for each step in 1 to 3', or an action whose rule has a "
                "'when' and ends by doing that action again. To repeat a move: may buy, any number of times"
            )
        if CONTINUES.match(text):
            return message + _("; indent it further to continue the line above")
        return message + suggest(word, EXAMPLE_LINES)
    if advice := _explain_line(text, first, word):
        return advice
    if not word and first == "require" and not re.search(r"\belse\b", text):
        message = _("this line stops too early: it needs 'else' and what to tell the player")
    elif not word:
        message = _("this line stops too early")
    elif word == '"':
        message = _("this text has no closing quote")
    elif word in "'‘’":
        message = _("a text stands in double quotes")
    elif word in INSTEAD and not (word == "=" and first in ("set", "score", "gives")):
        message = _instead(word, INSTEAD[word])
    else:
        message = _("'{word}' doesn't belong here").format(word=word)
    example = BY_BLOCK.get(start) or EXAMPLE_LINES.get(first, EXAMPLE_LINES["rule"])
    return message + _("; write it like: {example}").format(example=example)


def _explain_line(text: str, first: str, word: str) -> str | None:
    """Advice for a line that is written as people often expect, and the language doesn't."""
    second = "".join(text.split()[1:2])
    if first in ("before", "after") and second in ("set", "add", "take", "do", "ask"):
        message = _("under 'tell', the line to stand beside goes in quotes, like: {example}")
        return message.format(example=f'{first} "{text.removeprefix(first).strip()}"')
    if (first, second) == ("add", "rule"):
        return _("to add a rule, write 'after rule NAME' with a rule of the game, and indent yours under it")
    if (first, second) == ("drop", "out"):
        return _("'drop out' takes nothing after it: it is about the player whose rule this is")
    if block := _ADD_TO_BLOCK.match(text):
        message = _("to add to this, write just: {block}. To change a rule in it, write: {example}")
        return message.format(block=block[1], example='replace rule NAME "…"')
    if word == "when" and first in ("set", "add", "take", "empty", "do", "ask", "end", "must", "may"):
        return _("put this 'when' on a line of its own, at the top of the rule")
    return None


def _instead(word: str, instead: str) -> str:
    return _("'{word}' doesn't belong here: the language says '{instead}'").format(word=word, instead=instead)
