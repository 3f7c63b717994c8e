"""Every position that the referee prints opens again, under any variant or ruling."""

import json
import os
import shutil
from random import Random

import pytest
from conftest import ROOT
from samples import BONES, random_game

from referee.language.loader import bundled_rulesets
from referee.logs.impossible import printed_position
from referee.logs.read import parse_log
from referee.logs.resolve import resolve_log
from referee.replay.outcome import play
from referee.replay.plain import StopAt

GAMES_EACH = int(os.environ.get("POSITION_GAMES", 1))
GUARDS = 'replace rule hero-guards "In our words."\n'
FROZEN = sorted(ROOT.glob("tests/releases/*/[ve]*/*.rules"))


@pytest.mark.parametrize(
    "name",
    [
        *bundled_rulesets(),
        *(pytest.param(str(one), marks=pytest.mark.slow, id=one.parts[-3] + one.stem) for one in FROZEN),
    ],
)
def test_the_positions_of_a_random_game_open_with_every_check_on(name, run, tmp_path):
    if name not in bundled_rulesets():
        name = shutil.copy(name, tmp_path)
        assert run("upgrade", name).exit_code == 0
    for seed in range(GAMES_EACH):
        game, header = random_game(name, random := Random(seed))
        positions = []
        for state in game.decisions():
            positions += [printed_position(state)] if random.random() < 0.1 else []
            if state.round > 12 or not game.make_any_move():
                break
        for position in [*positions, printed_position(game.state)]:
            log = parse_log(json.dumps(header | {"position": position}).encode(), "game")
            outcome = play(resolve_log(log), stop_at=StopAt.NEXT_DECISION)
            assert not outcome.problem and "as-is" not in position, position


def test_a_table_that_a_fix_made_impossible_is_printed_as_it_is(check):
    report = check(BONES + "  - fix: {players: {Ann: {skeletons: [T3 a2 down]}}}\n")
    head = "game: bad-bones\nplayers: [Ann, Bo]\nposition: "
    assert report.position["as-is"] and check(head + json.dumps(report.position)).verdict == "legal"
    del report.position["as-is"]
    assert check(head + json.dumps(report.position)).problem.rule == "skeletons-at-rest"


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("option floors = 3", "unreadable"),
        ('replace rule hero-slays "The hero slays nothing."', "legal"),
        (GUARDS + "  when cell is hero\n  take skeleton from skeletons", "unreadable"),
        (GUARDS + "  when cell is hero and round is 1\n  take skeleton from skeletons", "legal"),
    ],
)
def test_what_play_cannot_reach_is_not_held_against_a_variant_that_changes_play(write, check, lines, verdict):
    write(f'game "Ours" extends bad-bones\n{lines}\n', "ours.rules")
    position = "{round: 3, phase: hero, players: {Ann: {hero: b2, skeletons: [T2 b2 down]}}}"
    assert check(f"game: ours.rules\nplayers: [Ann, Bo]\nposition: {position}").verdict == verdict
