"""What the engine remembers of unknown values, in rulesets that know nothing of it."""

import pytest
from conftest import CASES

import referee

CUPS = """
game "Cups"
players 1
kind Chip: red, blue, gold
define box = [red, red, blue, gold]
define bag: a deck of Chip from box
  in play players.cup + players.row
  discarded to spent
  rule in-the-bag "The box has two red chips, a blue and a gold."
  rule refill "The spent chips go back when the bag is empty."
    reshuffle the discards
each player has
  cup: list of Chip
  row: list of Chip, with places front and back
  shelf: list of Chip = [red, blue, gold]
  dice: list of 1 to 3
phase turn: in turn
  must pull or lay or spend or show or lift or drop or name or roll or pick or tell or count
move pull "pulls {chips: list of Chip}"
  random chips: 2 from bag
  rule pull "Two chips go into the cup."
    add chips to cup
move lay "lays {chip: Chip}"
  choose chip from cup
  rule lay "A chip goes from the cup to the row."
    set cup to cup without chip
    add chip to row
move spend "spends"
  rule spend "The front chip is spent."
    discard front
    set front to none
move show "shows {chips: list of Chip}"
  reveal chips from row
  rule show "The row is shown in order."
move lift "lifts {chips: list of Chip}"
  reveal chips from cup
  rule lift "The cup is lifted."
move drop "drops {chip: Chip}"
  rule on-the-shelf "A dropped chip was on the shelf."
    require chip in shelf else "there is no {chip}"
  rule drop "It is gone."
    take chip from shelf
move name "names {chip: Chip}"
  choose chip from shelf
  rule name "A chip on the shelf is named, and stays."
move roll "rolls {rolled: list of 1 to 3}"
  random rolled: 2 from 1 to 2, with repeats
  rule roll "Two dice are rolled."
    set dice to rolled
move pick "picks {rolled: list of 1 to 3}"
  random rolled: 2 from 1 to 3
  rule pick "Two different numbers are picked."
    set dice to rolled
move tell "tells {told: list of 1 to 3}"
  reveal told from dice
  rule tell "The dice are told."
move count "counts"
  rule count "The bag is empty."
    require count(bag) is 0 else "the bag has {count(bag)}"
"""


@pytest.fixture
def cups(write, check):
    write(CUPS, "cups.rules")
    return lambda *moves: check(
        "game: cups.rules\nplayers: [Ann]\nmoves:\n" + "".join(f"  - {move}\n" for move in moves)
    )


@pytest.mark.parametrize(
    ("moves", "rule"),
    [
        ("pulls red blue; lays ?; shows blue; lifts red", None),
        ("pulls red blue; lays ?; shows gold", "lay"),
        ("pulls red blue; lays ?; lays ?; shows blue blue", "lay"),
        ("pulls red blue; lays red; lays blue; shows blue red", "show"),
        ("pulls red blue; lifts blue red", None),
        ("pulls red ?; lifts gold red", None),
        ("pulls red ?; lifts gold blue", "lift"),
        ("pulls ? ?; lifts gold gold", "in-the-bag"),
        ("pulls ? ?; pulls red red; lifts ? ? red gold; lays red; lays red; lays red", "lay"),
        ("pulls ? ?; counts", "count"),
        ("pulls ? ?; pulls ? ?; counts", None),
        ("pulls gold blue; pulls ? ?; lays ?; spends; pulls gold; lays gold; lays gold", "lay"),
        ("pulls gold blue; lays gold; spends; pulls gold red", "in-the-bag"),
        ("drops ?; drops red; drops gold", None),
        ("drops red; drops ?; drops red", "on-the-shelf"),
        ("drops ?; names red; names gold; names blue", "name"),
        ("pulls ? ?; lays ?; lays ?; lays ?", "lay"),
        ("rolls ? ?; tells 2 2", None),
        ("rolls ? ?; tells 1 3", "tell"),
        ("picks ? ?; tells 3 1", None),
        ("picks ? ?; tells 2 2", "pick"),
        ("picks 2 2", "pick"),
    ],
)
def test_the_last_move_is_a_foul_only_if_no_deal_allows_it(cups, moves, rule):
    report = cups(*moves.split("; "))
    found = report.problem and (report.verdict, report.problem.line, report.problem.rule)
    assert found == (rule and ("illegal", 4 + moves.count(";"), rule))


def ann(report):
    return report.position["players"]["Ann"]


def test_what_follows_from_a_reveal_becomes_known(cups):
    assert ann(cups("pulls red blue", "lays ?"))["cup"] == ["unknown"]
    assert ann(cups("pulls red blue", "lays ?", "shows blue"))["cup"] == ["red"]
    assert ann(cups("pulls red red", "lays ?"))["row"] == ["red"]
    assert sorted(ann(cups("pulls ? ?", "pulls red gold"))["cup"]) == ["blue", "gold", "red", "red"]


def test_known_items_keep_their_order_among_unknown_ones(check):
    players = "{Ann: {character: remover Z3 H6 +3, hand: [unknown, unknown, Z5]}}"
    head = f"game: survival-begins\nplayers: [Ann, Bo, Cy]\nposition: {{players: {players}}}\n"
    assert ann(check(head + "moves: [Ann: plays H1; draws H2]\n"))["hand"] == ["unknown", "Z5", "H2"]


def test_an_unknown_piece_that_can_change_may_be_any_in_the_list(write, check, run):
    marked = 'game "Marked" extends survival-begins\nadd to piece Card\n  marked = no, noted for the round\n'
    # Only the first release's game lets a card change.
    run("upgrade", write(marked, "m.rules"))
    players = "{Ann: {character: remover Z3 H6 +3, hand: [H8, H1, unknown]}}"
    report = check(
        f"game: m.rules\nplayers: [Ann, Bo, Cy]\nposition: {{players: {players}}}\nmoves: [Ann: plays ?]\n"
    )
    assert ann(report)["hand"] == ["unknown"] * 3


def test_an_expect_shows_a_value_as_a_reveal_does(cups):
    seen = "expect: {players: {Ann: {cup: [red]}}}"
    assert ann(cups("pulls red blue", "lays ?", seen))["row"] == ["blue"]
    report = cups("pulls gold blue", "lays ?", seen)
    assert (report.verdict, "can only be one of blue, gold" in report.problem.message) == ("mismatch", True)


def test_a_fix_trades_cards_with_the_deck(cups):
    fix = "fix: {players: {Ann: {cup: [gold, blue]}}}"
    assert cups("pulls ? ?", fix, "pulls red red").verdict == "legal"
    assert cups("pulls ? ?", fix, "pulls red gold").verdict == "illegal"


def test_an_emptied_place_stays_empty_in_a_printed_position(cups, check):
    position = cups("pulls red blue", "lays red", "lays blue", "spends").position
    assert (ann(cups("pulls red blue", "lays red"))["row"], position["players"]["Ann"]["no-front"]) == (
        ["red"],
        True,
    )
    report = check(f"game: cups.rules\nplayers: [Ann]\nposition: {position}\nmoves: [spends]\n")
    assert (ann(report)["row"], report.position["spent"]) == (["blue"], ["red"])


@pytest.mark.parametrize(
    ("moves", "line"),
    [
        # Nine characters are worth 2, so the mixed pile has five of them, and only two of the six worth 4.
        (["mixed adder Z5 H8 +4", "mixed peeker Z5 H8 +4", "mixed remover Z5 H8 +4"], 6),
        (["? adder Z5 H8 +4", "? peeker Z5 H8 +4", "mixed remover Z5 H8 +4", "mixed adder Z6 H7 +4"], None),
        (
            [
                "+4 adder Z5 H8 +4",
                "+4 peeker Z5 H8 +4",
                "? remover Z5 H8 +4",
                "+4 adder Z6 H7 +4",
                "+4 peeker Z6 H7 +4",
            ],
            None,
        ),
        (["? adder Z5 H8 +4", "? adder Z5 H8 +4"], 5),
    ],
)
def test_a_pick_that_is_left_out_counts_against_no_pile(check, moves, line):
    lines = (f"  - P{seat}: picks {move.replace(' ', '; takes ', 1)}\n" for seat, move in enumerate(moves))
    report = check("game: my-box\nplayers: [P0, P1, P2, P3, P4]\nmoves:\n" + "".join(lines))
    assert (report.problem and (report.problem.line, report.problem.rule)) == (
        line and (line, "character-pile")
    )


def test_an_unknown_card_is_held_to_its_pile(check):
    head = "game: my-box\nplayers: [Ann, Bo, Cy]\nmoves:\n  - Ann: picks +3; takes ?\n"
    expect = "  - expect: {players: {Ann: {character: %s}}}\n"
    assert check(head + expect % "adder Z3 H6 +3").verdict == "legal"
    assert check(head + expect % "adder Z5 H8 +4").verdict == "mismatch"


@pytest.mark.parametrize("name", ["give-three", "owes-without-a-dragon"])
def test_a_logs_fault_is_not_blamed_on_the_ruleset(name):
    assert "ruleset" not in referee.check(CASES / "verdicts" / f"{name}.yaml").problem.message


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("  in play players.cup + players.row\n", "", "a deck needs one line like"),
        ("in play players.cup + players.row", "in play cup", "a deck belongs to no player"),
        ("  discarded to spent\n", "  pile red: the rest\n", "can't stand in this deck's rule"),
        ("  discarded to spent\n", "  discarded to spent\n  pile red: the rest\n", "a pile for each member"),
        ("random chips: 2 from bag", "random chips: 2 from bag, with repeats", "isn't put back"),
        (
            'rule in-the-bag "The box has two red chips, a blue and a gold."',
            "rule gone, continued",
            "no rule called 'gone'",
        ),
        ("discarded to spent", "discarded to require", "doesn't belong here"),
        ("discard front", "discard dice", "must belong to just one deck"),
        ("dice: list of 1 to 3", "dice = 0, with places one and two", "only a list can have places"),
    ],
)
def test_a_mistake_in_a_deck_is_named(write, old, new, complaint):
    with pytest.raises(referee.RulesetError) as error:
        referee.load_rules(write(CUPS.replace(old, new, 1), "cups.rules"))
    assert any(complaint in fault.message for fault in error.value.faults)
