"""A dispute with no log."""

import pytest
from tapping import AtController


@pytest.fixture
def ask(tmp_path):
    def start(words, language="en"):
        question, game = words.split()
        return AtController(tmp_path, language).tap("go questions", f"game {game}", f"ask {question}")

    return start


def test_a_trap_chain_is_ruled_within_fifteen_taps_as_the_command_rules_it(ask, run):
    player = ask("march bad-bones").pick("part1", "right", "a2").pick("part3", "wall/rising", "b2")
    player.pick("part3", "wall/falling", "b1", "catapult/None", "a1").tap("pick part4").pick("part4", "d4")
    answer = run("ask", "bad-bones", player.mark["text"]).output.splitlines()[0]
    assert "by the wall on b1, and is caught by the catapult on a1" in answer
    assert answer in player.text and "a2 → b2 → b1 → a1" in player.text
    assert player.count <= 15


def test_each_reading_is_shown_where_a_ruling_matters(ask):
    player = ask("march bad-bones").pick("part1", "right", "a2").pick("part3", "wall/rising", "b2")
    assert "depends on a ruling" not in player.text
    player.pick("part3", "treasure/None", "c2")
    assert player.html.partition('class="sides"')[2].count('class="board"') == 2
    assert "is turned up by the wall" in player.text and "doesn't fire beside the treasure" in player.text


def test_more_taps_turn_a_piece_over_and_take_it_off_and_another_piece_replaces_it(ask):
    player = ask("march bad-bones").pick("part3", "wall/rising", "b2", "d2", "d2")
    assert player.mark["text"] == "march, wall b2 rising, wall d2 rising damaged"
    player.pick("part3", "d2", "dragon/None", "b2")
    assert player.tap("pick part4").pick("part4", "a1", "a5").mark["text"] == "march, dragon b2, hero a5"
    assert player.tap("undo").mark["text"].endswith("hero a1")
    assert player.tap("redo").mark["text"].endswith("hero a5")


def test_a_skeleton_is_put_in_its_forest_slot_with_any_piece_in_hand(ask):
    player = ask("march bad-bones").pick("part3", "wall/falling", "a1").pick("part2", "T1")
    assert "from slot T1 is turned right by the wall on a1" in player.text


def test_the_only_dragon_is_moved_and_two_like_skeletons_share_a_cell(ask):
    player = ask("march bad-bones").pick("part3", "dragon/None", "b2", "d2")
    assert player.mark["text"] == "march, dragon d2"
    assert player.pick("part1", "up", "a4", "a4").mark["text"].count("skeleton a4 up") == 2


def test_a_count_of_masks_takes_the_place_of_the_last_and_only_zombies_are_lured(ask):
    player = ask("mission survival-begins").pick("part0", 3, 4).pick("part1", 4).pick("part4", 2, 1)
    assert "No: " in player.text and "1 mask (3 needed)" in player.text
    assert not [tap for tap in ask("death survival-begins").find("pick ") if "human" in tap]


def test_a_showdown_and_a_score(ask):
    cards = ask("showdown survival-begins").pick("part0", "zombie/3").tap("pick part1")
    assert "H6 wins" in cards.pick("part1", "human/4", "zombie/2").pick("part0", "human/6").text
    score = ask("score bad-bones").pick("part0", 3, 2)
    assert "I can't tell, because the question doesn't give the houses." in score.text
    assert (
        "19: 8 for 2 floors"
        in score.pick("part1", 2).pick("part2", "wall").pick("part4", "dragon", "catapult").text
    )


def test_a_link_holds_the_position_and_its_house_rules(ask, tmp_path):
    player = (
        ask("march bad-bones", "zh-TW")
        .tap("variant tar-pit")
        .pick("part1", "down", "b1")
        .pick("part3", "tar/None", "b2")
    )
    assert "gets stuck in the tar on b2" in AtController(tmp_path).send(link=player.link).text


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("game=chess&ask=x", "no game called 'chess'"),
        ("game=bad-bones&ask=march+<b>", "can't read '<b>'"),
        ("game=../x.rules&ask=x", "outside the folder"),
    ],
)
def test_a_bad_link_says_why(tmp_path, link, cause):
    player = AtController(tmp_path).send(link=link)
    assert cause in player.text and "go new" in player.taps
