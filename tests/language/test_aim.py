"""The line that says what simulated players aim for."""

import pytest

import referee
from referee.logs.setting import load_machine

BASE = """
    game "Base" extends tic-tac-toe
    define middle = b2
    aim for highest (if board[middle] is player then 1 else 0)
"""


def aim_of(*paths):
    aim = load_machine(list(map(str, paths))).ruleset.aim
    return aim and (aim.highest, aim.label)


def variant(write, lines, name="variant"):
    write(BASE, "base.rules")
    return write(f'game "Variant" extends "base.rules"\n{lines}', f"{name}.rules")


@pytest.mark.parametrize("start", ["", "replace "])
def test_a_variants_own_wins(write, start):
    assert aim_of(variant(write, f"{start}aim for lowest round")) == (False, "round")


def test_of_stacked_variants_the_last_wins(write):
    one, other = (variant(write, f"aim for lowest {name}", name) for name in ("round", "score"))
    assert (aim_of(one, other), aim_of(other, one)) == ((False, "score"), (False, "round"))


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        ("", True),
        ("drop define middle", False),
        ("replace define middle = 2", False),
        ('replace rule winner "The worst wins."\n  win by lowest score, ties drawn', False),
        ('replace rule winner "Ties are shared."\n  win by highest score, ties shared', True),
        ("drop rule winner", True),
    ],
)
def test_a_bases_is_muted_where_it_no_longer_fits(write, lines, kept):
    path = variant(write, lines)
    assert bool(aim_of(path)) == kept
    assert referee.simulate(path, games=2, players=["lookahead"] * 2, budget=30).finished == 2


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("aim for highest scoer", "scoer"),
        ("aim for best score", "'best' doesn't belong here"),
        ("aim for highest has-line", "umber"),
        ("aim highest score", "aim for highest"),
        ("aim for highest score\naim for lowest score", "one line about what to aim for"),
        ("aim for highest score\n  end the game", "indent"),
        ("scoring\n  aim for highest score", "aim"),
    ],
)
def test_a_mistake_in_ones_own_is_reported(write, lines, said):
    with pytest.raises(referee.RulesetError, match=said):
        referee.load_rules(variant(write, lines))


def test_it_is_no_rule_of_play(run, write):
    aimed, plain = (
        write(f'game "T" extends tic-tac-toe\n{line}', f"{name}.rules")
        for name, line in (("aimed", "aim for highest 1 / (round - round)"), ("plain", ""))
    )
    for words in (["rules"], ["lint"], ["diff", "tic-tac-toe"], ["simulate", "--games", 3]):
        one, other = (run(*words, path) for path in (aimed, plain))
        assert (one.exit_code, one.output.replace("aimed", "plain")) == (0, other.output)


def test_every_bundled_variant_of_a_game_with_one_keeps_it():
    names = ["bad-bones", "bad-bones-solo", "co-operative", "teams", "portals", "last-tower-standing"]
    assert len({aim_of(name) for name in names} - {None}) == 1
    assert all(map(aim_of, names))
