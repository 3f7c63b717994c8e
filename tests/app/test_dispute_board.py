"""Questions in one's own words, and disputes that are acted out on the board."""

import pytest
from tapping import AtController, opened

from referee.logs.faq import load_faq
from referee.logs.setting import load_machine

AIR_DROP = "lands on 2 skeletons, so it is damaged and repels at once"
KEPT = """\
game: bad-bones
players: [Ann, Bo]
rulings: {treasure-lure: disarms}
position:
  phase: trap
  players: {Ann: {skeletons: [L2 a2 right], traps: [treasure c2]}}
"""


@pytest.fixture
def player(tmp_path):
    return AtController(tmp_path)


def typed(player, words):
    return player.type("words", words).tap("words")


def with_skeletons(player, way, *cells):
    return player.tap("go questions", "ask march").pick("part1", way, *cells)


def test_an_air_drop_is_ruled_within_eight_taps_and_each_choice_is_asked(player):
    with_skeletons(player, "right", "b2", "b2").pick("part3", "dragon/None", "b2")
    assert player.count <= 8 and AIR_DROP in player.text and "dragon-air-drop" in player.text
    assert "Which way does the dragon on b2 repel" in player.text
    assert "is repelled up by the dragon" in player.pick("repel", "up").text
    assert "is repelled left by the dragon" in player.pick("repel", "left").text
    assert "doesn't march, as the air-drop has already moved it" in player.tap("play_on").text
    assert not list(player.controller.folder.root.iterdir())


def test_one_typed_line_finds_the_game_and_the_air_drop(player):
    typed(player, "can I plonk the dragon straight on top of some skeletons")
    assert "The nearest question" in player.text and "dragon-air-drop" in player.text
    assert "A peeker's card can't be removed" in typed(player, "can the remover bin the peeker's card").text


def test_a_treasure_turns_the_skeleton_beside_it(player):
    with_skeletons(player, "down", "a2").pick("part3", "treasure/None", "b2")
    assert "turns to face the new treasure on b2" in player.text


def test_a_wall_on_a_skeleton_is_refused_and_the_hero_destroys_it(player):
    with_skeletons(player, "down", "b2").pick("part3", "wall/rising", "b2")
    assert "Not allowed: a skeleton stands on b2" in player.text and "trap-not-on-skeleton" in player.text
    assert player.mark["text"] == "march, skeleton b2 down"
    assert "destroys 1 skeleton there" in player.tap("pick part4").pick("part4", "b2").text


def test_a_choice_in_the_march_is_asked_and_not_listed(player):
    with_skeletons(player, "right", "a2", "a2", "a2").pick("part3", "dragon/None", "b2")
    assert "is repelled" not in player.text
    assert "Which way does the dragon" in player.tap("act 3").text


def test_a_chain_cites_the_inferred_note(player):
    with_skeletons(player, "right", "a2").pick("part3", "wall/rising", "b2", "wall/falling", "b1")
    assert "Both sides reflect, and traps chain. inferred" in player.text


def test_a_card_is_removed_as_a_real_move(player):
    player.tap("go questions", "game survival-begins", "entry removing-a-peeker", "board removing-a-peeker")
    assert "is a peeker" in player.text and player.find("pick remove")


def test_a_showdown_is_acted_out_from_the_removal_with_characters_that_are_made_up(player):
    player.tap("go questions", "game survival-begins", "ask showdown")
    assert (
        "I made up each player's character"
        in player.pick("part0", "human/4", "zombie/9", "human/6").tap("act 4").text
    )
    assert "Player 3 wins round 1 with H6" in player.pick("remove", "1/False").text


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins", "othello", "tic-tac-toe"])
def test_any_game_has_a_board_to_try_a_move_on(player, game):
    assert player.tap("go questions", f"game {game}", "board").find("pick ")


def test_house_rules_that_are_picked_on_the_board_change_what_nobody_set(player):
    player.tap(
        "go questions", "board", "variant tar-pit", "variant childrens-game", "variant teams", "phase trap"
    )
    assert "places a tar on b2" in player.pick("place", "tar/None", "b2").text and "tower 6" in player.text
    assert len(player.find("seat ")) == 4


def test_beginning_again_can_be_undone(player):
    table = player.tap("go questions", "board").pick("step", "b2").mark["table"]
    assert player.tap("phase trap", "undo").mark["table"] == table


def test_the_board_says_where_a_ruling_matters(player):
    with_skeletons(player, "right", "a2").pick("part3", "wall/rising", "b2")
    assert "depends on a ruling" not in player.tap("act 3").text
    player.send(link="game=bad-bones&ask=march,skeleton+a2+right,wall+b2+rising,treasure+c2")
    assert "depends on a ruling" in player.tap("act 3").text


def test_a_faq_table_can_be_changed_and_is_played_again(player):
    player.tap("go questions", "entry wall-chain", "board wall-chain")
    assert "stops on a1" in player.text
    player.tap("go table", "spot b1", "remove traps/1", "done")
    assert "stops on b1" in player.text


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins"])
def test_every_faq_table_opens_on_the_board_and_by_its_link(player, game):
    for name, entry in load_faq(load_machine([game]).ruleset).entries.items():
        if entry.has_table:
            player.send(link=f"game={game}&faq={name}").tap(f"board {name}")
            assert "A dispute" in player.text, name
            assert "A dispute" in player.send(link=player.link).text, name


def test_a_kept_games_table_and_rulings_open_on_the_board_and_the_log_is_untouched(tmp_path):
    player = opened(tmp_path, KEPT)
    log = player.log
    player.tap("go keep", "go questions", "board").pick("place", "wall/rising", "b2").tap("play_on")
    assert "doesn't fire beside the treasure" in player.text and player.log == log
    assert "is turned up by the wall" in player.tap("ruling treasure-lure facing").text
    assert "Round 1" in player.tap("leave", "go play").text and player.log == log


def test_a_kept_games_ruling_is_the_headline_and_in_the_link(tmp_path):
    player = opened(tmp_path, KEPT).tap("go keep", "go questions", "ask march")
    player.pick("part3", "treasure/None", "c2", "wall/rising", "b2").pick("part1", "right", "a2")
    other = AtController(tmp_path / "other").send(link=player.link)
    for one in (player, other):
        assert "fire beside the treasure" in one.html.partition('class="sides"')[0]


def test_a_kept_games_secrets_stay_off_the_board(tmp_path):
    log = "game: survival-begins\nplayers: [Ann, Bo, Cy]\nmoves:\n  - Ann: draws H9 H8 Z7\n"
    player = opened(tmp_path, log).tap("go keep", "go questions", "board")
    assert "H9" not in player.html + player.mark["table"]


def test_a_link_carries_the_moves_and_ones_own_rules_and_saves_nothing(tmp_path):
    (here := tmp_path / "here").mkdir()
    (there := tmp_path / "there").mkdir()
    (here / "far.rules").write_text(
        'game "Far" extends "bad-bones"\nreplace rule hero-step "The hero goes anywhere."\n'
        "  set hero to cell\n"
    )
    player = AtController(here).tap("go questions", "variant far.rules", "board").pick("step", "a1")
    other = AtController(there).send(link=player.link)
    assert "The hero goes anywhere." in other.text and "hero a1" in other.mark["table"]
    assert "hero e5" in other.tap("undo").pick("step", "e5").mark["table"]
    assert "Far" not in other.tap("leave", "go home", "go questions").text and not list(there.iterdir())


@pytest.mark.parametrize(
    "link", ["table=abc", "table=eJwzBAAAMgAy", "game=bad-bones&ask=march&rules=eJyLjgUAARUAuQ"]
)
def test_a_damaged_link_says_so(player, link):
    assert "cut short or damaged" in player.send(link=link).text and "go new" in player.taps


def test_the_table_is_kept_while_the_rulebook_is_read(player):
    text = with_skeletons(player, "right", "a2").mark["text"]
    assert player.tap("rulebook", "back").mark["text"] == text
    table = player.tap("act 2").pick("place", "wall/rising", "b2").mark["table"]
    assert player.tap("rulebook", "back").mark["table"] == table


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("wall on skeleton", "Only the dragon may be placed"),
        ("hero stay", "The hero must move"),
        ("同分", "The highest score wins"),
        ("peeker", "Each peeker looks"),
    ],
)
def test_the_rulebook_finds_a_rule_by_a_players_words(player, words, rule):
    assert rule in player.tap("go rulebook").type("words", words).tap("search").text


def test_chinese_is_answered_in_chinese_unless_a_language_was_chosen(player):
    assert "最接近的問題" in typed(player, "英雄可以不動嗎").text
    assert "The nearest question" in player.send(chosen=True).text


def test_preparing_a_search_changes_nothing_on_the_page(player):
    html = player.html
    assert player.send(tap="prepare").html == html


def test_typed_words_stay_text(player):
    assert "<script>" not in typed(player, "<script>x</script> H3 H5 Z7 who wins").html


def test_rulings_are_weighed_after_the_tap_where_a_card_is_unknown(tmp_path):
    players = ", ".join(f"{name}: {{character: peeker Z2 H4 +2}}" for name in "ABCD")
    table = (
        f"game: survival-begins\nplayers: [A, B, C, D]\nposition: {{phase: play, players: {{{players}}}}}\n"
        "moves:\n  - A: shows ?\n  - B: shows ?\n  - C: shows Z4\n  - D: shows Z4\n"
    )
    player = AtController(tmp_path, mark={"screen": "play", "table": table})
    assert 'data-then="look"' in player.html and "depends on a ruling" not in player.text
    assert "depends on a ruling" in player.send(tap="look").text and "data-then" not in player.html
