"""Where the lots can't follow an unknown value, an impossible log is never legal, nor a possible one a foul.

Each toy game loses track in one way. The oracle plays every way of filling in a log's `?`s.
"""

import os
from itertools import product
from random import Random

import pytest

import referee

HEAD = """\
game "Toy"
players 1
piece Card
  written "C{number}"
  number: 1 to 5
define box = Card(number) for each number in 1 to 5
each player has
  hand: list of Card, secret%s
  memo: list of Card
  table: list of Card
define deck: a deck of Card from box
  in play players.hand + players.table
  rule box-count "Each card is in the box once."
phase setup: all at once
  must deal
phase play: in turn
  must play
  must show
  must tell
  must draw
move deal "deals {cards: list of Card}", secret
  random cards: 3 from deck
  rule dealing "Three cards."
    set hand to cards
    %s
move play "plays {card: Card}", secret
  choose card from %s
  rule from-hand "From the hand."
    %s
    add card to table
move show "shows {cards: list of Card}"
  reveal cards from table
  rule shown "Shown, and back to the deck."
    empty table
move tell "tells {cards: list of Card}"
  reveal cards from %s
  rule told "Read out."
move draw "draws {card: Card}", secret
  random card from deck
  rule drawn "One more."
    %s
"""
TAKE, REFILL = "take card from hand", "add card to hand"
TOYS = {
    "in two lists": ("", "set memo to cards", "hand", TAKE, "memo", REFILL),
    "an ordered list": (", ordered", "", "hand", TAKE, "hand", REFILL),
    "without": ("", "", "hand", f"set memo to hand without card\n    {TAKE}", "memo", REFILL),
    "a card that is dropped": ("", "", "hand", TAKE, "table", REFILL),
    "a card that is made": ("", "", "hand", TAKE, "table", f"{REFILL}\n    add Card(5) to table"),
    "a source that looks": (
        "",
        "",
        "(each held in hand where held.number is at least 2)",
        TAKE,
        "table",
        REFILL,
    ),
    "a choice that stays": ("", "", "hand + memo", "empty memo", "hand", "empty memo"),
}
CARDS = [f"C{number}" for number in range(1, 6)]


def rubbed_out(rules, random):
    """The lines of two random rounds, with most secrets unknown, and often one card changed."""
    game = rules.start(["Ann"], seed=random.randrange(10**6))
    while len(game.moves) < 8 and game.legal_moves():
        game.play(random.choice(game.legal_moves()))
    lines = [move.text.split() for move in game.moves]
    for words in lines:
        if words[0] in ("deals", "plays", "draws"):
            words[1:] = ["?" if random.random() < 0.65 else card for card in words[1:]]
    if known := [(words, at) for words in lines for at, word in enumerate(words) if word in CARDS]:
        words, at = random.choice(known)
        words[at] = random.choice(CARDS)
    return lines


def is_possible(game, lines):
    if not lines:
        return True
    for words in product(*(CARDS if word == "?" else [word] for word in lines[0])):
        try:
            (trial := game.copy()).play(" ".join(words))
        except referee.IllegalMove:
            continue
        if is_possible(trial, lines[1:]):
            return True
    return False


@pytest.mark.parametrize("toy", TOYS)
def test_a_log_is_legal_only_if_some_deal_allows_it(write, check, toy):
    rules, verdicts = referee.load_rules(write(HEAD % TOYS[toy], "toy.rules")), []
    for seed in range(int(os.environ.get("TOY_LOGS", 15))):
        lines = rubbed_out(rules, Random(seed))
        moves = "".join(f"  - Ann: {' '.join(words)}\n" for words in lines)
        verdicts.append(check(f"game: toy.rules\nplayers: [Ann]\nmoves:\n{moves}").verdict)
        right = "legal" if is_possible(rules.start(["Ann"]), lines) else "illegal"
        assert verdicts[-1] in (right, "undetermined"), moves
    assert {"legal", "illegal"} <= set(verdicts)
