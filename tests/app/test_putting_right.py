"""Undo and redo, changing an old move, and a real table that differs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import BONES, TRAIN
from tapping import AtController, change, opened

import referee


@pytest.fixture
def player(tmp_path):
    """In the trap phase of round 2."""
    return opened(tmp_path, BONES)


def table_of(player, name="Ann"):
    report = referee.check(player.file)
    assert report.verdict == "legal"
    return report.position["players"][name]


def test_every_kind_of_change_is_undone_and_redone(player):
    texts = [player.log, player.pick("place", "wall/rising", "e4").log]
    texts.append(change(player, "to b2").pick("step", "b3").log)
    texts.append(player.tap("go table", "less tower", "done", "fix").log)
    texts.append(player.tap("go keep", "write").type("text", "title: Mine\n" + player.log).tap("read").log)
    assert len(set(texts)) == 5
    assert [player.tap("undo").log for _text in texts[1:]] == texts[-2::-1]
    assert [player.tap("redo").log for _text in texts[1:]] == texts[1:]


def test_undo_after_a_restart_takes_back_the_last_line_with_its_round(player, tmp_path):
    again = AtController(tmp_path, mark=player.mark).tap("undo", "undo")
    assert again.log == BONES.partition("  - round: 2")[0]
    assert "Taken back: Ann: hero a2" in again.text


def test_undo_first_takes_back_half_a_move(player):
    assert player.pick("place", "wall/rising").tap("undo").log == BONES
    assert player.mark["picks"] == []


def test_an_old_move_is_changed_and_the_rest_of_its_line_stays(player):
    change(player, "Ann draws T3").pick("draw", "T4", "R3", "L3")
    assert player.log == BONES.replace("draws T3 R3 L3", "draws T4 R3 L3")


def test_a_change_that_breaks_a_later_move_leads_to_it(player):
    change(player, "to b2").pick("step", "d4")
    assert "Illegal, in round 2" in player.text and "a2 is not next to it" in player.text
    player.tap(*player.find("go change")).pick("step", "e4")
    assert table_of(player)["hero"] == "e4"


def test_a_change_that_leaves_a_move_owed_asks_for_it(player):
    change(player, "Ann draws T3").tap(*player.find("go add")).pick("place", "dragon/None", "a1")
    assert "Which way does the dragon on a1 repel" in player.tap(*player.find("go add")).text
    assert "hero b2; places dragon a1; repels T1 right; draws T3 R3 L3" in player.pick("repel", "right").log
    assert table_of(player)["traps"] == ["dragon a1 damaged"]


def test_a_change_that_leaves_an_answer_with_no_question_offers_to_take_it_out(tmp_path):
    player = opened(tmp_path, BONES.replace("hero b2;", "hero b2; places dragon a1; repels T1 right;"))
    change(player, "places a dragon").tap("pick pass")
    assert "Nothing calls for “Ann: repels T1 right” here" in player.text and player.find("go add") == []
    assert player.tap("remove").log == BONES.replace("hero b2;", "hero b2; passes;")


def test_a_fallen_tower_on_the_real_table_can_end_the_game(tmp_path):
    player = opened(tmp_path, BONES.partition("  - round: 2")[0]).tap("go table", *["less tower"] * 4, "done")
    assert "Bo wins." in player.tap("fix over").text


def test_the_likely_slip_is_offered_and_mended(player):
    player.tap("go table", "spot a2", "spot a3", "done")
    assert "Ann's hero: a3 on the table, but a2 by the log." in player.text
    player.tap(*player.find("mend Round 2: it was “Ann: hero a3”, and not “Ann: hero a2”"))
    assert player.log == BONES.replace("hero a2", "hero a3")


def test_play_goes_on_from_the_real_table_in_the_same_phase(player):
    player.tap("go table", "add traps").pick("add", "wall/falling", "e4").tap(
        "spot e4", "state damaged True", "drop"
    )
    player.tap("less houses", "done", "fix")
    assert "Ann may place a trap or retrieve a trap" in player.text
    table = table_of(player)
    assert (table["traps"], table["supply"].count("wall")) == (["wall e4 falling damaged"], 1)


def test_a_table_is_corrected_while_another_player_is_ahead(tmp_path):
    player = opened(tmp_path, BONES.replace("hero a2\n  - Bo: hero c2", "hero a2; draws T3 T3 T3"))
    player.tap("go table", "spot d2", "spot d4", "done", "fix")
    assert "lit" in player.taps["pick step:e5"]["class"]
    assert table_of(player.pick("step", "e5"), "Bo")["hero"] == "e5"


def test_a_forgotten_draw_is_no_dead_end(player):
    player.tap("pick pass", "pick pass", "hold skipping", "skip", "add skeletons").pick("add", "R4").tap(
        "spot e4", "done", "fix"
    )
    player.pick("draw", "T1", "T1", "T1")
    assert "Round 3" in player.text and "R4 e4 left" in table_of(player)["skeletons"]


def test_a_move_that_clears_hidden_cards_cannot_be_skipped(tmp_path):
    player = opened(tmp_path, TRAIN + "  - Ann: shows H4\n  - Bo: shows H6\n  - Cy: shows Z8\n")
    assert "Cy wins round 1" in player.text and "hold skipping" not in player.taps
    assert "no move here that can be left out" in player.send(tap="skip").text


def test_a_table_on_which_the_game_is_won_can_end_it(tmp_path):
    player = opened(tmp_path, TRAIN + "  - Ann: shows H4\n  - Bo: shows H6\n  - Cy: shows Z8; collects\n")
    assert "Ann wins." in player.tap("go table", "seat 0", *["more score"] * 12, "done", "fix over").text
    assert referee.check(player.file).winners == ["Ann"]


def test_a_card_games_table_is_corrected(tmp_path):
    player = opened(tmp_path, TRAIN).tap("go table", "more score", "add lured").pick("add", "zombie/3")
    player.tap("done", "fix")
    assert "Ann may add the deck's top card" in player.text
    assert (table_of(player)["score"], table_of(player)["lured"]) == (1, ["Z3"])


@pytest.mark.parametrize("text", [BONES, TRAIN], ids=["board", "cards"])
@settings(max_examples=settings().max_examples // 5)
@given(random=st.randoms(use_true_random=False))
def test_no_taps_make_a_log_that_check_reads_otherwise(tmp_path_factory, text, random):
    player = opened(tmp_path_factory.mktemp("games"), text)
    for _tap in range(25):
        taps = [tap for tap in player.taps if not tap.startswith(("go home", "go keep", "done"))]
        player.tap(random.choice(random.choice([taps, player.find("pick ") or taps])))
    problem, report = (
        player.controller.folder.open(player.mark["file"]).problem,
        referee.check(player.file),
    )
    assert (report.verdict in ("illegal", "unreadable")) == bool(
        problem and problem.verdict != "undetermined"
    )


def test_a_correction_holds_only_what_was_changed_so_an_earlier_move_can_still_be_mended(player):
    player.tap("go table", "spot a1", "spot b4", "done", "fix")
    assert "{skeletons: {remove: [T1 a1 down], add: [T1 b4 down]}}" in player.log
    change(player, "Ann draws T3").tap("swap 0").pick("draw", "T4")
    assert {"T4 d1 down", "T1 b5 down"} <= set(
        table_of(player)["skeletons"]
    ) and "correction" not in player.text


def test_a_correction_of_a_piece_that_is_no_longer_there_is_led_to(player):
    player.tap("go table", "spot a1", "spot b4", "done", "fix")
    change(player, "Ann draws T1").tap("swap 0").pick("opening", "R1")
    assert "This correction takes T1 a1 down from Ann's skeletons, where there is none" in player.text
    assert "fix" not in player.tap("remove").log and table_of(player)


def test_a_change_says_which_correction_overrides_it(player):
    player.tap("go table", "spot a2", "spot e4", "done", "fix")
    assert "A later correction keeps Ann's hero at e4." in change(player, "to a2").pick("step", "a3").text
    assert table_of(player.tap(*player.find("go change"), "remove"))["hero"] == "a3"


def test_tapping_the_same_move_is_not_said_to_be_written(tmp_path):
    player = opened(tmp_path, BONES)
    assert "changes nothing" in change(player, "to a2").pick("step", "a2").text


def test_a_game_is_ended_in_the_trap_phase_on_the_table_as_shown_and_can_go_on_again(player):
    assert "Bo wins." in player.tap("go table", *["less tower"] * 4, "done", "fix over").text
    assert "T2 b1 down" in table_of(player, "Bo")["skeletons"]
    assert "Ann may place a trap" in player.tap("go table", "seat 0", "more tower", "done", "fix").text
    assert player.log == BONES + "  - fix: {phase: trap, players: {Ann: {tower: 1}}}\n"


def test_a_changed_card_offers_the_true_winners_reward(tmp_path):
    player = opened(tmp_path, TRAIN + "  - Ann: shows H4\n  - Bo: shows H6\n  - Cy: shows Z8; collects\n")
    assert "Enter Bo's move instead" in change(player, "Z8").pick("show", "human/5").text
    player.tap(*player.find("go change")).pick("evacuate", "['human', 6]")
    assert table_of(player, "Bo")["evacuated"] == ["H6"]


def test_a_pass_goes_when_its_player_is_changed_to_one_with_nothing_to_pass_on(tmp_path):
    player = opened(tmp_path, TRAIN + "  - Ann: passes\n  - Bo: passes\n")
    change(player, "Ann takes").pick("take", "peeker/2", "2", "4")
    assert "A pass that no longer has a place is taken out." in player.text
    assert player.log == TRAIN.replace("adder", "peeker") + "  - Bo: passes\n"
    assert player.tap("undo").log == TRAIN + "  - Ann: passes\n  - Bo: passes\n"


def test_the_way_back_from_the_slips_keeps_the_edits(player):
    player.tap("go table", "less tower", "done")
    assert player.taps["edit"]["aria-label"] == "Go back"
    assert "tower: 3" in player.tap("edit", "done", "fix").log


def test_only_the_tiles_that_can_be_drawn_are_lit(tmp_path):
    def forbidden():
        return {tap[-2:] for tap in player.find("pick opening:") if "lit" not in player.taps[tap]["class"]}

    player = AtController(tmp_path).start("bad-bones", ["Ann", "Bo"])
    assert forbidden() == {"T3", "L3", "R3"} and "T3 is red" in player.pick("opening", "T3").text
    player.pick("opening", "T1")
    assert forbidden() == {"T3", "L3", "R3", "T1", "R1", "L5"}
    assert "one each of pink" in player.pick("opening", "R1").text and len(player.mark["picks"]) == 1


def test_a_foul_is_shown_over_its_players_board(tmp_path):
    player = opened(tmp_path, BONES + "  - Bo: places wall b1 rising\n")
    assert "Illegal, in round 2" in player.text and player.seat == 1


def test_a_move_with_no_place_is_not_replaced_by_one_that_is_written_after_it(tmp_path):
    shown = "  - Ann: shows H4\n  - Bo: shows H6\n  - Bo: takes adder Z2 H4 +2\n  - Cy: shows Z8; collects\n"
    player = opened(tmp_path, TRAIN + shown)
    assert "Illegal, in round 1" in player.text and player.find(("go add", "go change")) == []


def test_a_move_made_twice_may_be_another_players_but_no_added_move_would_mend_it(tmp_path):
    player = opened(tmp_path, BONES.replace("Bo: hero c2", "Ann: hero a3"))
    assert "Enter Bo's move instead" in player.text and "remove" in player.taps and not player.find("go add")


def test_another_players_optional_move_is_added_before_a_pass(tmp_path):
    player = change(opened(tmp_path, TRAIN + "  - Bo: passes\n"), "Bo passes")
    assert player.tap(*player.find("go add"), "pick add").log == TRAIN + "  - Ann: adds\n  - Bo: passes\n"


def test_a_long_log_has_its_last_rounds_listed_first(tmp_path):
    names = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
    game = referee.load_rules("bad-bones").start(names, seed=1, options={"floors": 40, "houses": 40})
    while "round: 7" not in game.log():
        game.play(game.legal_moves()[0])
    player = opened(tmp_path, game.log()).send(tap="go moves")
    assert 'data-then="look"' in player.html and "Round 6" in player.text and "Set-up" not in player.text
    first = player.text
    assert player.send(tap="look").text.startswith(first) and "Set-up" in player.text
    assert "data-then" not in player.html
