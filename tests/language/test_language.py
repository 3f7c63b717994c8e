"""Each construct of the rules language gives the right value, or the right complaint."""

import textwrap

import pytest

import referee

TABLE = """
game "Test"
players 2 to 3
option lives: 1 to 9 = 3, for each player "Lives."
option spare = 2 "Spares."
ruling tie "A tie."
  again "Again."
  draw "A draw."
grid a to c, 3 to 1, with diagonals
kind Suit with worth: Number, rival: Suit or none
  heart 2 spade written "H" also "♥"; spade -1 none written "S"
table bonus: Suit, Number to Number
  heart 1 10; spade 2 20
table start: Cell to Suit
  a1 heart
table below: Number to Number
  -1 -2
table named: Text to Number
  "one" 1
piece Card
  written "{suit}{number}"
  suit: Suit
  number: 1 to 9 = 5
  turned = no
the game has
  board: Cell to Suit or none = start
  piles: Suit to list of Card
  nobody: Player or none
  nothing-yet: Number or none
  dice: list of 1 to 6
  top: Card or none
each player has
  hand: list of Card = [Card(heart, 2), Card(spade, 7), Card(heart)]
  coins: 0 to 9 = if player is first(players) then 1 else 4
  hidden: list of Card = [Card(heart, 1), unknown]
define double(number: Number) = 2 * number
define rich = coins > 3
define size(number: Number): the first rule that fits
  rule small "Small."
    when number < 2
    gives "small"
  rule middling "Middling."
    when number < 5
    gives "middling"
phase play: in turn
  must act
"""


@pytest.fixture
def rules(write):
    """A game whose one move has the lines given."""

    def load(lines, more="", notation="acts"):
        body = textwrap.indent(textwrap.dedent(lines).strip("\n"), "    ")
        text = f'{TABLE}{textwrap.dedent(more)}\nmove act "{notation}"\n  rule acting "Acting."\n{body}\n'
        return referee.load_rules(write(text, "test.rules"))

    return load


@pytest.fixture
def after(rules):
    """The position after that move."""

    def play(lines, more=""):
        game = rules(lines, more).start(["Ann", "Bo"])
        game.play("acts")
        return game.position

    return play


VALUES = {
    "1 + 2 * 3 - -4": "11",
    "(1 + 2) * 3": "9",
    "10 - 3 - 2": "5",
    "[7 / 2, -7 / 2, remainder(7, 3), remainder(-1, 3)]": "3, -4, 1, 2",
    "[1 < 2, 2 <= 2, 2 > 2, 2 >= 3, 1 is 1, 1 is not 1]": "yes, yes, no, no, yes, no",
    "yes or no and no": "yes",
    "not yes or yes": "yes",
    "no and 1 / 0 > 0": "no",
    "yes or (some n in [0] where 1 / n > 0)": "yes",
    "if coins > 5 then 1 else if coins > 0 then 2 else 1 / 0": "2",
    "[2 in 1 to 3, 4 in 1 to 3, 4 not in 1 to 3, 2 in [1, 3], heart in Suit]": "yes, no, yes, no, yes",
    "[[] is empty, hand is empty, hand is not empty]": "yes, no, yes",
    "[[1, 2] is [1, 2], [1, 2] is [2, 1], Card(heart) is Card(heart, 5)]": "yes, no, yes",
    "(2 to 4) + 9 + [1]": "2, 3, 4, 9, 1",
    "(3 to 1)": "nothing",
    "[1, 2, 1, 3] without 1 without [3, 8]": "2, 1",
    "2 of [1, 2] + 3 of 7": "1, 2, 1, 2, 7, 7, 7",
    "1000000000 of []": "nothing",
    "[1, nothing-yet, 2] + none": "1, 2",
    "10 * a + b for each a in 1 to 2 for each b in 1 to 2": "11, 21, 12, 22",
    "card.number for each card in hand where card.suit is heart": "2, 5",
    "each card in hand where card.number > 2": "S7, H5",
    "the card in hand where card.number > 2": "S7",
    "(the card in hand where card.number > 8).suit.worth": "none",
    "[(some c in hand where c.number is 7), (no c in hand), (no n in [])]": "yes, no, yes",
    "[(every c in hand has c.number > 1), (every c in hand has c.number > 2)]": "yes, no",
    "[count(hand), sum(hand.number), min(hand.number), max(hand.number)]": "3, 14, 2, 7",
    "[min(4, 2, 3), max(4, 5), sum([])]": "2, 5, 0",
    "max(dice)": "none",
    "[first(hand), last(hand), first([])]": "H2, H5",
    "[player, next(player), previous(player), next(next(player))]": "Ann, Bo, Cy, Cy",
    "players.coins + next(player).coins": "1, 4, 4, 4",
    "players.rich + rich": "no, yes, yes, no",
    "nobody.hand + nobody.hand": "nothing",
    "nobody.coins": "none",
    "[round, option lives, option spare, double(4)]": "1, 3, 2, 8",
    "[finished, phase is play, ruling tie is again, ruling tie is not again]": "no, yes, yes, no",
    "[size(1), size(4), size(5)]": "small, middling",
    "[first(Cell), last(Cell), b2 + up, b2 + down-left, c3 + right, c3 + right + left]": "a3, c1, b3, a1",
    "[b3.column, b3.row, distance(a1, c2)]": "2, 3, 2",
    "ray(a1, up-right) + ray(a1, left)": "b2, c3",
    "opposite(up-left)": "down-right",
    "[board[a1], board[b1], board[a1 + left], start[a1], heart.rival, spade.rival]": "H, H, S",
    "[bonus[heart, 1], bonus[heart, 2], below[-1], spade.worth]": "10, -2, -1",
    "[count(hidden), count(known(hidden))]": "2, 1",
    "hidden without Card(heart, 1)": "?",
    "hidden without Card(spade, 3)": "H1",
    "hidden without last(hidden)": "H1",
    "hand without unknown": "?, ?",
    "last(hidden).number + 1": "?",
    "[possibly last(hidden).number > 3, possibly first(hidden).number > 3]": "yes, no",
    "[last(hidden) is none, hidden is [Card(spade, 1), unknown], rich is stand-in]": "no, no, no",
}


@pytest.fixture(scope="module")
def worked_out(tmp_path_factory):
    """Each expression's value, as a refusal's message shows it."""
    checks = "".join(f'    require n is not {n} else "={{{text}}}"\n' for n, text in enumerate(VALUES))
    path = tmp_path_factory.mktemp("values") / "values.rules"
    path.write_text(f'{TABLE}move act "{{n: Number}}"\n  rule acting "Acting."\n{checks}', encoding="utf-8")
    return referee.load_rules(path).start(["Ann", "Bo", "Cy"])


@pytest.mark.parametrize("text", VALUES)
def test_value(text, worked_out):
    with pytest.raises(referee.IllegalMove) as refusal:
        worked_out.play(str(list(VALUES).index(text)))
    assert str(refusal.value).rpartition("=")[2] == VALUES[text]


def test_effects(after):
    position = after("""
        add named["one"] + 4 to coins
        take 1 from next(player).coins
        take [Card(spade, 7), Card(spade, 1)] from hand
        add hand to piles[heart]
        for each cell in Cell where cell.row is 2
          if cell.column > 2
            set board[cell] to heart
          otherwise
            set board[cell] to spade
    """)
    ann, bo = position["players"].values()
    assert (ann["coins"], bo["coins"], ann["hand"]) == (6, 3, ["H2", "H5"])
    assert position["piles"]["H"] == ["H2", "H5"]
    assert [position["board"][cell] for cell in ("a1", "a2", "b2", "c2")] == ["H", "S", "S", "H"]


@pytest.mark.parametrize(
    "placing",
    [
        "set top to first(hand)",
        "add first(hand) to piles[heart]",
        "set piles[heart] to hand",
        "set piles to hand",
        "set next(player).hand to hand",
        "set hand to hand + first(hand)",
        "set hand to 2 of hand",
    ],
)
def test_a_piece_lies_in_one_place(after, placing):
    position = after(f"let card = first(hand)\n{placing}\nset card.turned to yes")
    assert position["players"]["Ann"]["hand"][0] == "H2 turned"
    assert str(position).count("turned") == 1


def test_let_keeps_a_map_as_it_was(after):
    assert after("let old = board\nset board to spade\nset board[c3] to old[a1]")["board"]["c3"] == "H"


def test_a_chosen_piece_is_the_one_on_the_table(write):
    move = """
        move act "turns {card: Card}"
          choose card from hand
          rule turning "Turning."
            set card.turned to yes
    """
    game = referee.load_rules(write(TABLE + textwrap.dedent(move), "a.rules")).start(["Ann", "Bo"])
    game.play("turns S7")
    assert sorted(game.position["players"]["Ann"]["hand"]) == ["H2", "H5", "S7 turned"]


def test_choosing_several(write):
    move = """
        move act "turns {cards: list of Card}"
          choose cards from hand
          rule turning "Turning."
            require count(cards) <= 2 else "too many"
            for each card in cards
              set card.turned to yes
    """
    twins = TABLE.replace("Card(heart)]", "Card(heart, 2)]")
    game = referee.load_rules(write(twins + textwrap.dedent(move), "a.rules")).start(["Ann", "Bo"])
    listed = {move.text.removeprefix("turns").strip() for move in game.legal_moves()}
    assert listed == {"", "H2", "S7", "H2 H2", "H2 S7"}
    with pytest.raises(referee.IllegalMove):
        game.play("turns S7 S7")
    game.play("turns H2 H2")
    assert sorted(game.position["players"]["Ann"]["hand"]) == ["H2 turned", "H2 turned", "S7"]


def test_actions_recur_and_the_first_rule_that_fits_decides(after):
    more = """
        action count-down(number: Number): the first rule that fits
          add 1 to coins
          rule done "Done."
            when number is 0
          rule again "Again."
            add number to dice
            do count-down(number - 1)
    """
    position = after("do count-down(3)", more)
    assert (position["players"]["Ann"]["coins"], sorted(position["dice"])) == (5, [1, 2, 3])


def test_a_reaction_runs_once_or_for_each_player(rules):
    more = """
        phase tidy: all at once
          at the start
            rule once "Once."
              add 1 to dice
            rule for-each "For each, through its action."
              do pay
        action pay
          add coins to dice
        after every move
          rule mover "For the mover."
            add 1 to coins
    """
    game = rules("", more).start(["Ann", "Bo"])
    game.play("acts"), game.play("acts")
    assert sorted(game.position["dice"]) == [1, 2, 5]


def test_a_position_rule_whose_message_alone_names_the_player(rules, check):
    rules("", 'in every position\n  rule few "Few."\n    require dice is empty else "{player} has {coins}"')
    report = check("game: test.rules\nplayers: [Ann, Bo]\nposition: {dice: [1]}")
    assert report.verdict == "unreadable"
    assert "Ann has 1" in report.problem.message


def test_notes_are_forgotten(rules):
    more = "the game has\n  brief = 0, noted for the round\n  lasting = 0, noted for the game"
    game = rules("add 1 to brief\nadd 1 to lasting", more).start(["Ann", "Bo"])
    game.play("acts")
    assert (game.position["brief"], game.position["lasting"]) == (1, 1)
    game.play("acts")
    assert ("brief" in game.position, game.position["lasting"]) == (False, 2)


def test_a_player_who_drops_out_has_no_turn_score_or_neighbours(rules):
    game = rules("if rich\n  drop out\nset nobody to next(player)").start(["Ann", "Bo", "Cy"])
    assert [game.play("acts").player for _turn in range(5)] == ["Ann", "Bo", "Cy", "Ann", "Ann"]
    assert (game.scores, game.position["nobody"]) == ({"Ann": 0, "Bo": None, "Cy": None}, "Ann")


@pytest.mark.parametrize(
    "win, winners",
    [
        ("highest score, ties shared", ["Ann", "Bo", "Cy"]),
        ("highest score, ties drawn", []),
        ("highest score, then lowest coins, ties drawn", ["Ann"]),
        ("highest score + coins, ties shared", ["Bo", "Cy"]),
    ],
)
def test_winning(rules, win, winners):
    more = f"""
        scoring
          rule cards "Cards."
            for each card in hand
              score "{{card}}": card.number
          rule winner "Winner."
            win by {win}
    """
    game = rules("end the game\nset hand to []", more).start(["Ann", "Bo", "Cy"])
    game.play("acts")
    assert (game.scores, game.winners) == ({"Ann": 14, "Bo": 14, "Cy": 14}, winners)


def test_optional_parts_of_a_notation(rules):
    loaded = rules(
        "set nobody to target\nif twice\n  add 2 of number to dice",
        notation="gives {number: 1 to 2} [to {target: Player}] [twice]",
    )
    game = loaded.start(["Ann", "Bo"])
    assert len(game.legal_moves()) == 2 * 3 * 2
    game.play("gives 2 to Bo twice")
    assert (game.position["nobody"], game.position["dice"]) == ("Bo", [2, 2])
    game.play("gives 1")
    assert (game.position["nobody"], game.position["dice"]) == ("none", [2, 2])


@pytest.mark.parametrize(
    "ending, rolls", [("", {"1 2", "2 1"}), (", with repeats", {"1 1", "1 2", "2 1", "2 2"})]
)
def test_random_draws(write, ending, rolls):
    move = f'move act "{{new: list of Number}}"\n  random new: 2 from 1 to 2{ending}\n  rule a "A."\n'
    game = referee.load_rules(write(TABLE + move, "a.rules")).start(["Ann", "Bo"], seed=1)
    assert {game.play(game.legal_moves()[0]).text for _roll in range(40)} == rolls
    for text in {"1 1", "1 3", "1"} - rolls:
        with pytest.raises(referee.IllegalMove):
            game.play(text)


def test_where_there_is_none_there_is_nothing_to_reveal(write):
    move = 'move act "shows {card: Card}"\n  reveal card from top\n  rule a "A."\n'
    game = referee.load_rules(write(TABLE + move, "a.rules")).start(["Ann", "Bo"])
    assert game.legal_moves() == []
    with pytest.raises(referee.IllegalMove, match="nothing there to show"):
        game.play("shows H1")


def test_looking_at_an_unknown_value_is_undetermined(rules):
    game = rules('require last(hidden).suit is heart else "no"').start(["Ann", "Bo"])
    with pytest.raises(referee.Undetermined):
        game.play("acts")


def test_an_assumed_value_is_reported_through_a_fixed_define(rules, check):
    rules("add stars to coins", "kind Gem with shine: Number\n  ruby 2 (assumed)\ndefine stars = ruby.shine")
    (caveat,) = check("game: test.rules\nplayers: [Ann, Bo]\nmoves: [acts]").caveats
    assert "2 for the shine of the ruby" in caveat


@pytest.mark.parametrize(
    "line, cause",
    [
        ("add 1 / (coins - 1) to coins", "divided by 0"),
        ("add remainder(1, coins - 1) to coins", "divided by 0"),
        ("add nothing-yet to coins", "none"),
        ("add 1 to nothing-yet", "none"),
        ("set coins to nothing-yet", "none"),
        ("let big = nothing-yet > 1", "none"),
        ("let far = distance(a1, a1 + left)", "none"),
        ("let ones = nothing-yet of 1", "none"),
        ("set nobody.coins to 1", "none"),
        ("set board[a1 + left] to heart", "none"),
        ("ask nobody to act", "none"),
        ("take 2 from coins", "-1 is outside"),
        ("add 7 to dice", "7 is outside"),
        ("set dice to [1, 0]", "0 is outside"),
        ("set top to Card(heart, 10)", "10 is outside"),
        ("let big = 1000000000 - -coins", "1000000001 is outside"),
    ],
)
def test_a_bug_in_play_is_the_rulesets_at_its_line(rules, line, cause):
    game = rules(line).start(["Ann", "Bo"])
    with pytest.raises(referee.RulesetError) as error:
        game.play("acts")
    (fault,) = error.value.faults
    assert cause in fault.message and "acting" in fault.message
    assert fault.place.source.strip() == line


@pytest.mark.parametrize(
    "lines, more, cause",
    [
        ("when turned", "", "nothing called 'turned'"),
        ("when worth > 1", "", "nothing called 'worth'"),
        ("if rich\n  let prize = 1\nadd prize to coins", "", "nothing called 'prize'"),
        ("do act", "", "no action called 'act'"),
        ('note "A note."\n  add 1 to coins', "", "takes no lines"),
        ("", "kind Gem\n  ruby\n    jade", "takes no lines"),
        ("", "the game has\n  gold = 0\n    tin = 0", "takes no lines"),
        ("for each player in players\n  add 1 to coins", "", "word of the language"),
        ("", "kind map: north", "word of the language"),
        ("", "define f(a: Number, a: Number) = a", "already declared"),
        ("", "the game has\n  Dice = 0", "already declared"),
        ("", "players 2", "already declared"),
        ("", 'option a: Number = option b "A."\noption b = 1 "B."', "no value yet"),
        ("", 'option a: Number = option lives "A."', "same for all"),
        ("", "the game has\n  gold = 0, secret unless rich", "belongs to no player"),
        ("", 'move pass "passes {n: 1 to 2}"\n  rule p "P."', "a pass has no values"),
        ("", 'move say "says {words: Text}"\n  rule p "P."', "free text"),
        ("", 'kind Gem\n  ruby written ","', "spelling"),
        ("", 'piece Meld\n  written "{suits}"\n  suits: list of Suit', "needs a word"),
        ("", "piece Gem\n  suit: Suit\n  n: Number = Gem(heart).n", "only of the piece itself"),
        ("", 'move keep "keeps {kept: list of Card}"\n  rule k "K."', "choose kept from"),
        ("let all = count(board)", "", "board[key] for each key in Cell"),
        ("let boards = 2 of board", "", "single values"),
        ("when coins is 0 or 1", "", "coins in [0, 1]"),
        ("when coins is greater than 3", "", "says 'is more than'"),
        ("when true", "", "says 'yes'"),
        ("set board[d4] to heart", "", "from a3 to c1"),
        ("let cell = a1\nset board[cel] to heart", "", "did you mean 'cell'"),
        ("require rich", "", "needs 'else'"),
        ("warn 'Oh'", "", "double quotes"),
    ],
)
def test_one_mistake_is_reported_on_loading(rules, lines, more, cause):
    with pytest.raises(referee.RulesetError) as error:
        rules(lines, more)
    (fault,) = error.value.faults
    assert cause in fault.message
