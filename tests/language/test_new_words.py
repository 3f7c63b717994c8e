"""A ruleset may have any name that it could have at a release, whatever words the language has gained."""

import re

import pytest
from conftest import ROOT

import referee
from referee.language.checker.declare import _KEYWORDS, BUILT_IN_VALUES
from referee.language.checker.names import BUILT_IN
from referee.language.model.grid import EDGES
from referee.language.model.types import RANKINGS

GRAMMAR = re.sub("(?m)^//.*", "", (ROOT / "grammar" / "rules.lark").read_text("utf-8"))
# The first release refused these as names too, or read them as its own words wherever a value can stand.
NEVER_NAMES = {*_KEYWORDS, *BUILT_IN_VALUES, "written", "require", "also", "list", "to", "rule"}
# A row that began with one of these would go on with the line above it.
NEVER_NAMES |= {"and", "or", "else", "then", "where", "has", "without"}
IN_PHRASES = {"least", "most", "more", "less", "than", "multiple", "apply", "s"}
WORDS = sorted(
    {*re.findall('"([a-z][a-z-]*)"', GRAMMAR), *IN_PHRASES, *RANKINGS, *EDGES, *BUILT_IN} - NEVER_NAMES
)

AS_STATE = """
game "Names"
players 1
grid a to b, 1 to 2
each player has
  NAME = 2
phase NAME: in turn
  must NAME
action NAME(other: Number)
  add other to NAME
move NAME "goes"
  rule NAME "It goes."
    when NAME is NAME and 2 is NAME and player.NAME > 1
    do NAME(NAME)
    set NAME to NAME + sum([NAME])
    end the game
scoring
  rule points "Points."
    score "it": NAME
"""
AS_MEMBER = """
game "Names"
players 1
kind Sort with worth: Number
  NAME 8
table NAME-table: Sort to Sort
  NAME NAME
phase turn: in turn
  must go
move go "goes"
  rule go "It goes."
    when NAME-table[NAME] is NAME and NAME in Sort
    end the game
scoring
  rule points "Points."
    score "it": NAME.worth
"""


@pytest.mark.parametrize("word", WORDS)
def test_a_word_of_the_language_can_be_a_name(write, word):
    for at, text in enumerate([AS_MEMBER] if word == "left" else [AS_STATE, AS_MEMBER]):
        game = referee.load_rules(write(text.replace("NAME", word), f"{at}.rules")).start(["Ann"])
        game.play("goes")
        assert (game.finished, game.scores) == (True, {"Ann": 8})
