"""Titles are read wherever names are, whatever language the answer is in."""

import json

import pytest
from conftest import ROOT
from jsonschema import Draft202012Validator

import referee

HEAD = "game: bad-bones\nplayers: [Ann, Bo]\n"
FULL_GAME = ROOT / "scenarios" / "bad-bones" / "full-game.yaml"
FALLEN = HEAD + (
    "position: {round: 3, phase: over, ended-by: 淘汰與遊戲結束,"
    " players: {Ann: {tower: 0, supply: []}, Bo: {tower: 0, supply: []}}}\n"
)


def test_an_option_a_ruling_and_an_ending_are_read_by_their_titles(check):
    assert check(HEAD + "options: {塔層: 7}").position["players"]["Ann"]["tower"] == 7
    report = check(FALLEN)
    assert (report.verdict, report.finished, report.winners) == ("legal", True, [])
    assert check(FALLEN + "rulings: {全員淘汰: 照常計分}").winners == ["Ann", "Bo"]


def test_flags_take_titles(run, write):
    assert "Ann and Bo share" in run("check", write(FALLEN), "--ruling", "全員淘汰=照常計分").output
    found = json.loads(run("check", write(HEAD), "--option", "家園=Bo:9", "--json").output)
    assert found["position"]["players"]["Bo"]["houses"] == 9
    by_name, by_title = (run("explain", FULL_GAME, "--rule", rule) for rule in ("tower-raid", "骷髏攻擊高塔"))
    assert (by_title.exit_code, by_title.output) == (0, by_name.output)


def test_a_comparison_takes_the_title_of_a_ruling_that_only_one_side_has(run):
    words = ["simulate", "rising-tide", "--vs", "bad-bones", "--games", 2, "--json", "--ruling"]
    assert run(*words, "漲潮之後=不退潮").output == run(*words, "tide=stays").output


@pytest.mark.parametrize(("phase", "words"), [("march", "移動骷髏 行軍"), ("spawn", "新的骷髏入侵 骷髏現身")])
def test_a_phase_is_read_by_its_old_word_too(check, phase, words):
    log = HEAD + "position: {{round: 2, phase: {}}}"
    for word in words.split():
        assert check(log.format(word)).position == check(log.format(phase)).position is not None


@pytest.mark.parametrize(("title", "code"), [("英雄移動", 0), ("火龍空降", 1)])
def test_a_scenario_names_its_rule_by_its_title(run, write, title, code):
    log = write(HEAD + f"position: {{round: 2}}\nmoves: [Ann: hero a1]\nresult: {{rule: {title}}}")
    assert run("test", log).exit_code == code


@pytest.mark.parametrize("typed", ["all-fal", "全員淘太"])
@pytest.mark.parametrize(("tag", "hint"), [("en", "'all-fall'?"), ("zh-TW", "「全員淘汰」嗎")])
def test_a_near_miss_is_mended_in_the_readers_language(run, write, typed, tag, hint):
    assert hint in run("check", write(HEAD), "--ruling", f"{typed}=nobody", "--lang", tag).output


def test_the_schema_takes_titles(run):
    schema = Draft202012Validator(json.loads(run("schema", "bad-bones").output))
    log = {
        "game": "bad-bones",
        "players": ["Ann", "Bo"],
        "options": {"塔層": 3},
        "rulings": {"全員淘汰": "照常計分"},
        "position": {"phase": "行軍", "ended-by": "淘汰與遊戲結束"},
        "result": {"rule": "英雄移動"},
    }
    assert schema.is_valid(log)
    assert not schema.is_valid(log | {"rulings": {"全員淘汰": "受損一次"}})


def test_record_writes_an_option_once_in_whatever_languages_it_was_given(run, check, tmp_path):
    log, flags = tmp_path / "new.yaml", [f"--option={pair}" for pair in ("floors=1", "塔層=2", "floors=3")]
    run("record", log, "--game", "bad-bones", "--players", "Ann,Bo", *flags, input="")
    assert check(log.read_text("utf-8")).position["players"]["Ann"]["tower"] == 3


def test_two_rules_cant_share_a_title(write):
    write('msgctxt "rule"\nmsgid "winner"\nmsgstr "遊戲結束"\n', "twin.zh-TW.po")
    with pytest.raises(referee.RulesetError, match="would stand for both game-over and winner"):
        referee.load_rules(write('game "Twin" extends tic-tac-toe\n', "twin.rules"))
