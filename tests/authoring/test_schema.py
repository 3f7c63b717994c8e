import json
from functools import cache
from random import Random

import pytest
import yaml
from conftest import CASES, ROOT
from jsonschema import Draft202012Validator

import referee
from referee.authoring.schema import ruleset_schema
from referee.language.loader import bundled_rulesets, is_path
from referee.logs.setting import load_machine
from referee.render.rulebook import Rulebook


@cache
def validator(*games):
    return Draft202012Validator(ruleset_schema(Rulebook(load_machine(games)), games[0]))


def as_an_editor_reads(text):
    """JSON has no dates, and no keys but texts."""
    return json.loads(json.dumps(yaml.load(text, yaml.CSafeLoader), default=str))


def complaints(log, *games):
    return [f"{error.json_path}: {error.message}" for error in validator(*games).iter_errors(log)]


@pytest.mark.parametrize("folder", [ROOT / "scenarios", CASES], ids=lambda folder: folder.name)
def test_readable_logs_fit_the_schema(folder):
    found = {}
    for path in sorted(folder.rglob("*.yaml")):
        text = path.read_text(encoding="utf-8")
        if "verdict: unreadable" not in text:
            log = as_an_editor_reads(text)
            games = log["game"] if isinstance(log["game"], list) else [log["game"]]
            found[path.name] = complaints(log, *(str(path.parent / g) if is_path(g) else g for g in games))
    assert len(found) > 20
    assert {name: errors for name, errors in found.items() if errors} == {}


@pytest.mark.parametrize("name", bundled_rulesets())
def test_the_schema_is_valid_and_fits_the_positions_that_the_referee_prints(run, name):
    schema = json.loads(run("schema", name).output)
    errors = Draft202012Validator(schema).iter_errors
    Draft202012Validator.check_schema(schema)
    players, random = schema["properties"]["players"]["examples"][0], Random(1)
    game = referee.load_rules(name).start(players, seed=1)
    while len(game.moves) < 40 and not game.finished:
        game.play(random.choice(game.legal_moves()))
        if len(game.moves) % 5 == 1 or game.finished:
            assert list(errors({"game": name, "players": players, "position": game.position})) == []
    assert list(errors(as_an_editor_reads(game.log()))) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("options: {floors: 4}", "options: {flors: 4}"),
        ("options: {floors: 1}", "options: {floors: 0}"),
        ("options: {draws: {Bo: 2}}", "options: {draws: {Bo: two}}"),
        ("rulings: {dragon-split: each}", "rulings: {dragon-split: nobody}"),
        ("rulings: {all-fall: nobody}", "rulings: {all-fail: nobody}"),
        ("position: {round: 2, phase: march}", "position: {round: 2, phase: marsh}"),
        ("position: {players: {Ann: {tower: unknown}}}", "position: {tower: 3}"),
        ("position: {players: {Ann: {hero: e5}}}", "position: {players: {Ann: {hero: f5}}}"),
        ("position: {players: {Ann: {supply: [wall]}}}", "position: {players: {Ann: {supply: [tar]}}}"),
        ("position: {players: {Ann: {traps: none}}}", "position: {players: {Ann: {traps: wall a1 rising}}}"),
        ("moves: [expect: {players: {Bo: {houses: 2}}}]", "moves: [expect: {players: {Bo: {house: 2}}}]"),
        ("moves: [round: 2]", "moves: [round: two]"),
        ("moves: [{Ann: hero b2}]", "moves: [{Ann: hero b2, Bo: hero b2}]"),
        ("moves: [Ann: passes]", "moves: [Ann: 4]"),
        ("result: {rule: hero-step}", "result: {rule: hero-steps}"),
        ("players: [No, 007]", "players: [Ann]"),
        ("moves: []", "move: []"),
    ],
)
def test_a_wrong_log_does_not_fit(right, wrong):
    head = {"game": "bad-bones", "players": ["Ann", "Bo"]}
    assert complaints(head | as_an_editor_reads(right), "bad-bones") == []
    assert len(complaints(head | as_an_editor_reads(wrong), "bad-bones")) == 1


def test_a_variants_additions_are_offered():
    position = {"players": {"Ann": {"supply": ["tar"]}}}
    assert complaints({"game": "tar-pit", "players": ["Ann", "Bo"], "position": position}, "tar-pit") == []
    assert "cures <card>" in validator("cure").schema["$defs"]["entry"]["additionalProperties"]["examples"]


def test_words_that_yaml_takes_for_numbers_and_flags_fit(write):
    path = write(
        """
        game "Lamp"
        players 1
        kind Switch: on, off
        the game has
          lamp: Switch = off
        phase play: in turn
          must count
        move count "{number: 1 to 3}"
          rule count "Counting ends the game."
            end the game
        """,
        "lamp.rules",
    )
    log = as_an_editor_reads("{game: lamp.rules, players: [Ann], position: {lamp: on}, moves: [2, Ann: 3]}")
    assert log["position"]["lamp"] is True
    assert complaints(log, str(path)) == []


@pytest.mark.parametrize(
    "text",
    [
        "game: bad-bones\nplayers: [Ann, Bo]\n"
        "title:\ndate:\nnotes:\nformat:\nposition:\nmoves:\n  -\nresult:\n",
        "遊戲: 骷髏來襲\n玩家: [小美, 阿明]\n局面: {回合: 1}\n"
        "行動: [回合: 1, 預期: {階段: 英雄}]\n結果: {判定: 合法}\n",
    ],
    ids=["blank keys", "Chinese keys"],
)
def test_the_schema_takes_what_check_takes(check, text):
    assert (check(text).verdict, complaints(as_an_editor_reads(text), "bad-bones")) == ("legal", [])
