"""Scores and leaders as values, and teams."""

import pytest

import referee

GAME = """
game "Coins"
players 2 to 6
each player has
  coins = 0
  cups = 0
  side: 1 to 3 or none
  seen = 0
the game has
  top: Player or none
  tops: list of Player
phase look: all at once
  at the start
    rule look "Everything is noted."
      set seen to score
      set top to leader
      set tops to leaders
phase act: once
  must go
move go "goes"
  rule go "The game ends."
    end the game
scoring
  rule coins "A coin scores 1, and one in debt has no score."
    when coins >= 0
    score "coins": coins
  rule win "Most coins, then fewest cups."
    win by highest score, then lowest cups, ties drawn
"""


@pytest.fixture
def result(write, check):
    def result(line, *players):
        write(GAME + line, "coins.rules")
        names = "ABCDEF"[: len(players)]
        table = ", ".join(f"{name}: {{{keys}}}" for name, keys in zip(names, players, strict=True))
        return check(
            f"game: coins.rules\nplayers: [{', '.join(names)}]\nmoves: [goes]\n"
            f"position: {{round: 1, players: {{{table}}}}}"
        )

    return result


def test_the_score_and_the_leader_follow_the_scoring_rules(result):
    position = result("", "coins: 3, cups: 1", "coins: 3", "coins: -1").position
    assert (position["top"], position["tops"]) == ("B", ["B"])
    assert [own["seen"] for own in position["players"].values()] == [3, 3, 0]


def test_among_equals_there_are_leaders_and_no_leader(result):
    report = result("", "coins: 3", "coins: 3", "coins: 1")
    assert (report.position["top"], report.position["tops"], report.winners) == ("none", ["A", "B"], [])


def test_partners_sit_opposite_and_share_a_score(result):
    report = result("teams of 2", "coins: 5", "coins: 3", "coins: 0", "coins: 0", "coins: 3", "coins: 1")
    assert report.scores == {"A": 5, "B": 6, "C": 1, "D": 5, "E": 6, "F": 1}
    assert (report.winners, report.position["players"]["E"]["seen"]) == (["B", "E"], 6)
    assert all(sum(part.points for part in report.sums[name]) == report.scores[name] for name in "ABCDEF")


def test_a_tie_between_teams_is_broken_by_their_sums(result, run, tmp_path):
    report = result("teams of 2", "coins: 2, cups: 1", "cups: 3", "cups: 1", "coins: 2")
    assert (report.winners, report.tie_break["values"]) == (["A", "C"], {"A": 2, "B": 3, "C": 2, "D": 3})
    assert (
        "A and C win together: tied on 2 points, so the lower cups"
        in run("check", tmp_path / "game.yaml").output
    )
    assert result("teams of 2", "coins: 2", "coins: 1", "coins: 0", "coins: 1").winners == []


def test_a_number_that_makes_no_teams_is_refused(result):
    assert "teams of 2, which 3 players" in result("teams of 2", "", "", "").problem.message


def test_teams_by_a_value(result):
    report = result("teams by side", "side: 1, coins: 2", "side: 1, coins: -1", "coins: 1", "coins: 1")
    assert (report.scores, report.winners) == ({"A": 2, "B": 2, "C": 1, "D": 1}, ["A", "B"])


@pytest.mark.parametrize(
    ("second", "winners"), [("coins: 1", ["A", "B"]), ("coins: -1", []), ("dropped-out: yes", [])]
)
def test_everybody_wins_or_loses_together(result, second, winners):
    assert result("everybody wins or loses together", "coins: 2", second).winners == winners


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('scoring\n  rule more "More."\n    score "x": score', "'score' is worked out from this"),
        (
            'define rich = leader is player\nrule a "A."\n  rule win doesn\'t apply when rich',
            "'leader' is worked",
        ),
        ("teams by partner", "'partner' is worked out from this"),
        ("teams of 7", "makes teams of 7"),
        ("teams of 2\nteams of 3", "one line about teams"),
        ("teams by players", "one value that partners share"),
    ],
)
def test_mistakes(write, lines, words):
    with pytest.raises(referee.RulesetError, match=words):
        referee.load_rules(write(GAME + lines, "coins.rules"))
