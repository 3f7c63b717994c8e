"""What an exception lifts, and the names that the two games give variants to change."""

import re

import pytest
from conftest import ROOT

import referee
from referee.logs.setting import load_machine

PLAYERS = {"bad-bones": "[Ann, Bo]", "survival-begins": "[Ann, Bo, Cy]"}
WORTH_FIVE = "{round: 3, phase: play, players: {Ann: {character: adder Z2 H4 +5}}}"
REMOVER = (
    "{phase: remove, players: {Ann: {character: remover Z2 H4 +2, table: [H1]}, "
    "Bo: {character: adder Z2 H4 +2, table: [H2]}, Cy: {character: adder Z2 H4 +2, table: [H3]}}}"
)
LURE = (
    "{phase: reward, players: {Ann: {character: adder Z2 H4 +2, table: [Z6]}, "
    "Bo: {character: adder Z2 H4 +3, table: [H3]}, Cy: {character: adder Z2 H4 +2, table: [H4]}}}"
)


@pytest.fixture
def play(write, check):
    def play(game, variant, position, *moves, more=""):
        write(f'game "Mine" extends {game}\n{variant}\n', "mine.rules")
        head = f"game: mine.rules\nplayers: {PLAYERS[game]}\nposition: {position}\n{more}"
        return check(head + "moves:\n" + "".join(f"  - {move}\n" for move in moves))

    return play


def exception(text):
    return f'rule mine "Mine."\n  rule {text}'


def ann(report):
    assert report.verdict == "legal", report.problem
    return report.position["players"]["Ann"]


def test_it_lifts_the_requirements_and_the_effects_still_happen(play):
    leap = exception("hero-step doesn't apply when round is 1")
    assert ann(play("bad-bones", leap, "{round: 1}", "Ann: hero a1"))["hero"] == "a1"
    assert play("bad-bones", leap, "{round: 2}", "Ann: hero a1").problem.rule == "hero-step"


def test_it_still_skips_a_rule_that_only_has_effects(play):
    position = "{round: 2, phase: march, players: {Ann: {skeletons: [T2 b1 down], traps: [dragon b2]}}}"
    report = play("bad-bones", exception("dragon-repels doesn't apply when cell is b2"), position, "note: x")
    assert ann(report)["skeletons"] == ["T2 b2 down"]
    position = "{round: 2, phase: trap, players: {Ann: {skeletons: [T2 b2 down]}}}"
    report = play("bad-bones", exception("dragon-air-drop doesn't apply"), position, "Ann: places dragon b2")
    assert "owes" not in ann(report)


@pytest.mark.parametrize("when", ["", " when recruit.points is 5", " when round is 0"])
def test_a_position_opens_if_the_exception_may_have_led_to_it(play, when):
    report = play(
        "survival-begins", exception(f"character-points doesn't apply{when}"), WORTH_FIVE, "note: x"
    )
    assert ann(report)["character"] == "adder Z2 H4 +5"


def test_a_position_is_refused_if_an_option_rules_the_exception_out(play):
    variant = 'option wild = no "Wild."\n' + exception("character-points doesn't apply when option wild")
    assert play("survival-begins", variant, WORTH_FIVE, "note: x").verdict == "unreadable"
    assert ann(play("survival-begins", variant, WORTH_FIVE, "note: x", more="options: {wild: yes}\n"))


def test_it_reaches_a_requirement_in_another_move(play):
    position = "{round: 1, phase: spawn}"
    box = "replace define box = tiles-a-slot of (Tile without T1)\n"
    assert play("bad-bones", box, position, "Ann: draws T1 T2 T3").problem.rule == "box-contents"
    lifted = box + exception("box-contents doesn't apply when round is 1")
    assert "T1" in ann(play("bad-bones", lifted, position, "Ann: draws T1 T2 T3"))["skeletons"]


def test_a_move_that_is_made_is_carried_out_by_the_excepted_rule(play):
    variant = exception("remover-removes doesn't apply") + "\nadd to phase remove\n  may remove"
    assert ann(play("survival-begins", variant, REMOVER, "Ann: removes Ann"))["table"] == []


def test_a_name_that_means_something_else_in_a_part_leaves_that_part_alone(play):
    # In the move `draw`, `cards` are those drawn, and not those on the table.
    variant = exception("play-card doesn't apply when count(cards) is 2")
    position = "{phase: play, players: {Ann: {character: adder Z2 H4 +2}}}"
    report = play("survival-begins", variant, position, "Ann: plays H1; draws H2 H3")
    assert report.problem.rule == "play-card"


def test_it_can_be_about_one_continued_part(play):
    variant = exception("remover-removes doesn't apply when target is player")
    assert ann(play("survival-begins", variant, REMOVER, "Ann: removes Ann"))["table"] == []
    assert play("survival-begins", variant, REMOVER, "Ann: removes Bo extra").verdict == "illegal"


def test_it_does_not_lift_the_requirements_of_a_move_that_was_asked_for_before_it_held(play):
    variant = exception("catapult-throws doesn't apply when tower is 1")
    table = "{tower: 2, hero: e5, traps: [catapult a2], skeletons: [T1 a1 down, T3 c2 down]}"
    report = play(
        "bad-bones", variant, f"{{phase: march, players: {{Ann: {table}}}}}", "Ann: catapults a2 to Ann"
    )
    assert report.problem.rule == "catapult-throws"


def test_copies_of_exceptions_count_towards_the_limit(write):
    parts = "".join('  rule a, continued\n    require round > 0 else "x"\n' for _part in range(300))
    others = "".join(f'rule e{n} "E."\n  rule a doesn\'t apply when round is {n}\n' for n in range(300))
    text = f'game "G"\nplayers 1\nphase p: in turn\n  must m\nmove m "m"\n  rule a "A."\n{parts}{others}'
    with pytest.raises(referee.RulesetError, match="limit of 20,000 words"):
        referee.load_rules(write(text, "g.rules"))


# ---- Names for variants


def test_the_size_of_a_hand_is_one_line(play):
    variant = "replace define hand-size = 4"
    assert len(ann(play("survival-begins", variant, "{round: 0}", "Ann: draws H1 H2 H3 H4"))["hand"]) == 4
    assert ann(play("survival-begins", variant, "{round: 1}", "note: x"))["hand"] == ["unknown"] * 4


@pytest.mark.parametrize(("reading", "score"), [("values", 4), ("cards", 0)])
def test_a_variant_asks_whether_a_character_dies_under_the_ruling(play, reading, score):
    variant = (
        'before rule character-dies\n  rule bounty "One more."\n    when dies(target)\n    add 1 to score'
    )
    report = play(
        "survival-begins",
        variant,
        LURE,
        "Ann: lures Z6 to Bo",
        more=f"rulings: {{zombie-count: {reading}}}\n",
    )
    assert report.scores["Ann"] == score


def test_tougher_characters_are_one_line_and_are_told_truly(play, run, tmp_path):
    report = play(
        "survival-begins", 'rule frail "Frail."\n  take 1 from zombies-to-kill', LURE, "Ann: lures Z6 to Bo"
    )
    assert report.scores["Ann"] == 3
    told = run("explain", tmp_path / "game.yaml").output
    assert "5 zombies kill it" in told and "2 + 4" not in told


def test_a_player_can_be_given_a_trap_more_than_the_box_has(play, run, tmp_path):
    gift = 'after every round\n  rule gift "A wall."\n    when round is 1\n    add wall to supply\n'
    variant = gift + "rule gift, continued\n  add wall to trap-limit"
    report = play(
        "bad-bones", variant, "{round: 1, phase: spawn}", "Ann: draws T1 T2 T3", "Bo: draws T1 T2 T3"
    )
    assert ann(report)["supply"].count("wall") == 3
    printed = run("show", "--yaml", tmp_path / "game.yaml").output
    (tmp_path / "game.yaml").write_text(f"game: mine.rules\nplayers: [Ann, Bo]\n{printed}", "utf-8")
    assert ann(referee.check(tmp_path / "game.yaml"))["supply"].count("wall") == 3


@pytest.mark.parametrize(
    ("game", "title"), [("bad-bones", "Bad Bones"), ("survival-begins", "Survival Begins")]
)
def test_the_stable_names_in_the_docs_are_the_games(game, title):
    page = (ROOT / "docs" / "rules" / "names.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {title}\n")[1].split("\n## ")[0]
    cells = "".join(re.findall(r"(?m)^\| (`[^|]*)", section))
    listed = set(re.findall(r"`(?:do )?([\w-]+)", cells))
    tree = load_machine([game]).ruleset.tree
    assert len(listed) > 10 and listed <= {getattr(line, "name", None) for line in tree.top}
