"""Moves that aren't one player's step: at any time, any number of times, for the table, before the game."""

from pathlib import Path

import pytest
from samples import BONES, TRAIN

import referee

FAIR = Path(__file__).with_name("fair.rules")
PACKED = "Ann: packs apple bear, Bo: packs cup doll"
WALKS = "Ann: walks to b2 going up, Bo: walks to b2 going up"


@pytest.fixture
def fair(check):
    def fair(moves, position=None, players="Ann, Bo"):
        start = f"position: {{{position}}}\n" if position else ""
        return check(f"game: {FAIR}\nplayers: [{players}]\n{start}moves: [{moves}]\n")

    return fair


def own(report, name, key):
    return report.position["players"][name][key]


def test_a_move_any_number_of_times_in_a_phase_before_the_game(fair):
    report = fair(f"{PACKED}, Ann: buys cup; buys cup, Bo: buys bear, round: 1, rolls 1")
    assert (report.verdict, report.scores) == ("legal", {"Ann": 4, "Bo": 3})
    assert fair(f"{PACKED}, Ann: buys cup; buys cup; buys cup").problem.rule == "buying"
    assert fair(f"{PACKED}, Bo: buys cup, Ann: buys cup").verdict == "illegal"


def test_a_position_in_a_phase_before_the_game(fair):
    assert fair("Ann: buys cup", "phase: shop").position["round"] in (0, 1)
    assert fair("", "round: 2, phase: shop").verdict == "unreadable"


def test_a_variant_puts_a_phase_before_set_up(write, check):
    write(
        'game "Market" extends bad-bones\nbefore phase setup\n  phase market: all at once\n    may build\n'
        'move build "builds"\n  rule build "A floor."\n    add 1 to tower',
        "market.rules",
    )
    text = BONES.replace("bad-bones", "market.rules")
    assert check(text.replace("Ann: draws T1", "Ann: builds; draws T1")).scores == {"Ann": 50, "Bo": 46}
    assert check(text + "  - Ann: builds\n").verdict == "illegal"


@pytest.mark.parametrize("roll", ["rolls 4", "Ann: rolls 4", "Bo: rolls 4"])
def test_chance_for_the_table_is_written_with_any_name_or_none(fair, roll):
    assert fair(f"{roll}, {WALKS}", "round: 1").position["weather"] == 4
    assert fair(f"{WALKS}, {roll}" if ":" not in roll else roll, "round: 1").position["weather"] == 4


def test_it_is_made_once_and_owed_by_somebody(fair, write, run):
    assert fair("rolls 4, rolls 2", "round: 1").verdict == "illegal"
    path = write(f"game: {FAIR}\nplayers: [Ann, Bo]\nposition: {{round: 1}}\n")
    assert "somebody is to make the move “rolls <die>”" in run("check", path).output


def test_it_is_still_owed_if_the_first_player_leaves(fair):
    assert fair("Ann: leaves, rolls 3", "round: 1").position["weather"] == 3


def test_a_phase_is_not_played_where_its_when_fails(fair):
    assert fair(WALKS, "round: 2").verdict == "legal"
    problem = fair(f"rolls 3, {WALKS}, round: 2, Ann: steals cup from Bo", "round: 1").problem
    assert problem.message.endswith("round 2 has no evening phase")


def test_a_round_begins_at_its_first_phase_that_is_played(fair):
    report = fair(f"rolls 3, {WALKS}, fix: {{weather: 4}}, round: 2, {WALKS.replace('b2', 'b1')}", "round: 1")
    assert report.verdict == "legal"


@pytest.mark.parametrize(
    ("round_", "table"), [(2, "skeletons: [T1 a2 down]"), (3, "traps: [catapult a3 damaged]")]
)
def test_a_phase_is_played_again_with_all_its_rules(write, check, run, round_, table):
    lines = "after phase march\n  phase moon: march again\n    when round is a multiple of 3"
    path = write(f'game "Moon" extends bad-bones\n{lines}', "moon.rules")
    start = (
        f"round: {round_}, phase: march, players: {{Ann: {{skeletons: [T1 a1 down], traps: [catapult a3]}}}}"
    )
    seen = f"expect: {{players: {{Ann: {{{table}}}}}}}"
    assert (
        check(f"game: moon.rules\nplayers: [Ann, Bo]\nposition: {{{start}}}\nmoves: [{seen}]").verdict
        == "legal"
    )
    assert (
        "the march phase again. It is played only when the round is a multiple of 3"
        in run("diff", path).output
    )


def test_a_choice_of_two(fair):
    game = referee.load_rules(FAIR).start(["Ann", "Bo"])
    assert len(game.legal_moves("Ann")) == 6 + 2 + 1
    for items in ("apple", "apple apple", "apple bear cup"):
        assert fair(f"Ann: packs {items}").problem.rule == "packing"


def test_three_of_forty_can_be_listed(write):
    rules = (
        'game "G"\nplayers 1\nphase p: in turn\n  must take\nmove take "takes {some-of: list of Number}"\n'
    )
    path = write(rules + '  choose some-of: 3 from 1 to 40\n  rule r "R."\n    end the game', "g.rules")
    assert len(referee.load_rules(path).start(["Ann"]).legal_moves()) == 40 * 39 * 38 // 6


def test_a_choice_depends_on_another(fair):
    game = referee.load_rules(FAIR).start(["Ann", "Bo"])
    for move in (*PACKED.split(", "), "passes", "passes", "rolls 1"):
        game.play(move)
    walks = {move.text for move in game.legal_moves("Ann") if "walks" in move.text}
    assert walks == {
        f"walks to {end}" for end in ("b2 going up", "b1 going up", "a3 going left", "c3 going right")
    }
    assert fair("Ann: walks to a3 going up", "round: 2").problem.rule == "walking"


def test_a_draw_depends_on_a_choice(fair):
    table = "round: 1, phase: evening, players: {Bo: {prizes: [cup]}}"
    assert own(fair("Ann: steals cup from Bo", table, "Ann, Bo, Cy"), "Ann", "prizes") == ["cup"]
    assert fair("Ann: steals cup from Cy", table, "Ann, Bo, Cy").problem.rule == "stealing"


def test_a_lists_item_by_its_place(fair):
    table = "round: 2, players: {Ann: {prizes: [cup, doll, bear]}, Bo: {prizes: [cup]}}"
    report = fair(WALKS.replace("b2", "b1"), table)
    assert [own(report, name, "prizes") for name in ("Ann", "Bo")] == [["cup", "bear"], ["cup"]]


def test_a_map_by_player(fair):
    report = fair("Ann: gives a coin to Bo", "round: 2, players: {Ann: {gifts: {Bo: 3}}}")
    assert own(report, "Ann", "gifts") == {"Ann": 0, "Bo": 4}
    wrong = fair("expect: {players: {Bo: {gifts: {Ann: 1}}}}", "round: 2")
    assert wrong.problem.message.startswith("Bo's gifts Ann: ")


# ---- At any time

CONCEDING = BONES.replace("bad-bones", "conceding")


def test_it_uses_up_no_step_and_begins_no_round(fair):
    moves = (
        f"Bo: gives a coin to Ann, rolls 4, {WALKS}, Ann: passes, Bo: passes; gives a coin to Ann, round: 2"
    )
    assert own(fair(moves, "round: 1"), "Ann", "coins") == 4


def test_it_needs_a_name_and_a_player_who_is_still_there(fair):
    assert fair("leaves", "round: 2").verdict == "unreadable"
    problem = fair("Bo: leaves; gives a coin to Ann", "round: 2").problem
    assert problem.message.endswith("they have left the game")


def test_it_comes_after_whatever_it_needs_that_is_left_out(fair):
    moves = f"{WALKS}, Ann: gives a coin to Bo"
    report = fair(moves, "round: 2, players: {Ann: {coins: 0}}")
    assert (report.verdict, own(report, "Bo", "coins")) == ("legal", 4)


def test_a_secret_draw_is_filled_in_for_it(write, check):
    write(
        'game "Show" extends survival-begins\nmove flash "flashes {card: Card}", at any time\n'
        '  choose card from hand\n  rule flash "A card may be shown."',
        "flash.rules",
    )
    text = TRAIN.replace("survival-begins", "flash.rules").replace("Ann: takes", "Ann: draws H1 H2 H3; takes")
    assert check(text + "  - Ann: plays H1; flashes H9\n").verdict == "legal"
    assert check(text + "  - Ann: plays H1; draws H4; flashes H9\n").problem.rule == "flash"


def test_it_does_not_overtake_lines_that_only_a_left_out_pass_holds_up(fair):
    moves = f"{WALKS}, Ann: steals cup from Bo, Bo: leaves"
    report = fair(moves, "round: 2, players: {Bo: {prizes: [cup]}}")
    assert (report.verdict, own(report, "Ann", "prizes")) == ("legal", ["cup"])


def test_lines_that_wait_for_the_one_who_concedes_are_no_foul(check):
    text = CONCEDING.replace(
        "  - Bo: hero c2\n", "  - Ann: places dragon e5; draws T1 T2 T4\n  - Bo: concedes\n"
    )
    report = check(text)
    assert (report.verdict, report.winners, report.unchecked) == ("legal", ["Ann"], [])
    assert [(one.line, "isn't judged" in one.message) for one in report.warnings] == [(11, True)]


def test_nothing_follows_the_end(check):
    assert check(CONCEDING + "  - Bo: concedes\n  - Ann: concedes\n").problem.rule == "nobody-to-beat"


def test_it_is_listed_last_and_never_simulated(run):
    game = referee.load_rules("conceding").start(["Ann", "Bo"])
    assert [*map(str, game.legal_moves())][2:] == ["Ann: concedes", "Bo: concedes"]
    assert '"concede": {"games": 0' in run("simulate", "conceding", "--games", 3, "--json").stdout


def test_record_takes_it(run, write):
    path = write(CONCEDING)
    assert "Ann wins" in run("record", path, input="Bo: conc\n").output
    assert path.read_text().endswith("  - Bo: concedes\n")


def test_it_comes_after_an_earlier_line_that_names_its_player(check):
    report = check(
        "game: conceding\nplayers: [Ann, Bo, Cy]\n"
        "position: {round: 2, players: {Ann: {skeletons: [R1 a1 up]}}}\nmoves:\n"
        "  - Ann: hero b2; sends R1 to Bo; draws T3 R3 L3\n  - Cy: hero b2; draws T3 R3 L3\n"
        "  - Bo: hero b2; concedes\n"
    )
    assert (report.verdict, report.unchecked, report.scores["Bo"]) == ("legal", [], None)
