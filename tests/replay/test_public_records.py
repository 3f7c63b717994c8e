"""Results that were worked out elsewhere: acceptance cases, tournament games and published counts."""

import pytest
import yaml
from conftest import CASES, SHARED

import referee

TOURNAMENTS = SHARED / "othello" / "games.txt"


@pytest.mark.parametrize("path", sorted(CASES.glob("*/*.yaml")), ids=lambda path: path.stem)
def test_an_acceptance_case_gives_its_result(path):
    wanted = yaml.safe_load(path.read_bytes())["result"]
    report = referee.check(path)
    found = report.as_dict() | (report.problem or {})
    assert {key: found.get(key) for key in wanted} == wanted


@pytest.mark.skipif(not TOURNAMENTS.exists(), reason="the WTHOR tournament games aren't beside this checkout")
def test_every_othello_tournament_game_replays_to_its_score(check):
    games = [line.split() for line in TOURNAMENTS.read_text().splitlines()]
    assert len(games) == 492
    for score, *moves in games:
        report = check(f"game: othello\nplayers: [Black, White]\nmoves:\n  - {'; '.join(moves)}\n")
        assert (report.verdict, report.finished, "{Black}-{White}".format(**report.scores)) == (
            "legal",
            True,
            score,
        )


def after_each_move(game):
    for move in game.legal_moves():
        (branch := game.copy()).play(move)
        yield branch


def test_othello_has_its_published_move_counts():
    level, counts = [referee.load_rules("othello").start(["Black", "White"])], []
    for _depth in range(6):
        level = [branch for game in level for branch in after_each_move(game)]
        counts.append(len(level))
    assert counts == [4, 12, 56, 244, 1396, 8200]


def test_tic_tac_toe_has_255168_games():
    known = {}

    def results(game):
        """Games won by X, won by O and drawn. What follows a board is counted once, and reused."""
        if game.finished:
            return [game.winners == winners for winners in (["X"], ["O"], [])]
        key = frozenset((move.player, move.text) for move in game.moves)
        if key not in known:
            known[key] = [sum(column) for column in zip(*map(results, after_each_move(game)), strict=True)]
        return known[key]

    counts = results(referee.load_rules("tic-tac-toe").start(["X", "O"]))
    assert (counts, sum(counts)) == ([131184, 77904, 46080], 255168)
