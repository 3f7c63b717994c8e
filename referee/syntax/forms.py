"""An example of each form of line, for one that can't be parsed, and what people often type instead."""

import re

# The start of a line that continues the one above.
CONTINUES = re.compile(r'(and|or|else|then|where|has|without)\s(?!\s*[:=])|[-+*",]')

BY_FIRST_WORD = {
    "game": 'game "Quick game" extends tic-tac-toe',
    "format": "format 1",
    "players": "players 2 to 4",
    "option": 'option lives: 1 to 9 = 3, for each player "Lives at the start."',
    "ruling": 'ruling tied-roll "Both roll the same."',
    "grid": "grid a to h, 1 to 8, with diagonals",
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
    "picture": "picture",
    "rule": 'rule empty-cell "Mark an empty cell."',
    "replace": 'replace rule empty-cell "Mark any cell."',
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
}

BY_BLOCK = {
    "reading_line": 'again "They roll again."',
    "rows": "hearts 2; spades 1",
    "holding": "lives: Number = 3",
    "slot": "{cell: Cell}",
    "expr": "{count(hand)}",
}

# What people type, and the word for it here.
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
    **{
        word: str(number)
        for number, word in enumerate(("zero", "one", "two", "three", "four", "five", "six"))
    },
}
PHRASES = {
    r"(is )?(greater|more|higher|bigger) than": ">",
    r"(is )?(less|fewer|lower|smaller) than": "<",
    r"(is )?at least": ">=",
    r"(is )?at most": "<=",
    r"(every|the) player has": "each player has",
    r"for (every|all)": "for each",
}
