"""tools/mutate.py, on a casebook too thin to catch much."""

import os
import subprocess
import sys

import pytest
from conftest import ROOT

import referee

RULES = """\
rule edge "At 3 or more, and no less."  # not > 4
  when size >= 3 and open
  set open to no
rule other "Nothing."
picture
  draw "x" if size > 1
"""
ONE_RAID = """
    game: bad-bones
    players: [Ann, Bo]
    position: {round: 3, phase: march, players: {Ann: {skeletons: [T3 c2 down]}}}
    result: {scores: {Ann: 42}}
    """


@pytest.fixture
def mutate(tmp_path):
    (tmp_path / "bad-bones").mkdir()

    def mutate(*words):
        command = [sys.executable, ROOT / "tools" / "mutate.py", "bad-bones", "--scenarios", tmp_path, *words]
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
        return subprocess.run(command, capture_output=True, text=True, env=environment, check=False)

    return mutate


def test_the_logic_is_changed_and_nothing_else(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    from mutation.changes import mutants

    edge, when, effect, other, *picture = RULES.splitlines(keepends=True)
    whens = ["size > 3 and open", "size < 3 and open", "size >= 3 or open", "size >= 4 and open"]
    whens += ["size >= 2 and open", "open", "size >= 3"]
    expected = [
        *([edge, f"  when {condition}\n", effect, other] for condition in whens),
        [edge, when, "  set open to yes\n", other],
        [edge, effect, other],
        [edge, when, other],
        [edge, when, effect],
        [other],
        [other, edge, when, effect],
    ]
    assert sorted(mutant.text for mutant in mutants(RULES)) == sorted(
        "".join(lines + picture) for lines in expected
    )


@pytest.mark.slow
def test_a_change_that_only_random_play_shows_is_a_miss(mutate, write, tmp_path):
    write(ONE_RAID, "bad-bones/raid.yaml")
    lines = (ROOT / "rulesets" / "bad-bones.rules").read_text(encoding="utf-8").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if "if tower is more than 0" in text)
    done = mutate("--only", str(line), "--trials", "40", "--witnesses", tmp_path / "missed")
    # One floor lost of four shows no change to what happens at the last floor.
    _looser, missed, summary = done.stdout.splitlines()
    assert missed.startswith(
        f"MISSED   bad-bones.rules:{line} (rule tower-raid) if tower is more than [0 -> 1]"
    )
    assert "caught 2 of the 4 changes that alter play (50.0%)" in summary
    assert done.returncode == 1
    witness, _other = (tmp_path / "missed").iterdir()
    assert referee.check(witness).game == "bad-bones"
    assert not (tmp_path / "cache").exists()


def test_a_casebook_that_already_fails_is_refused(mutate, write):
    # Otherwise it would seem to catch everything.
    write(ONE_RAID.replace("42", "41"), "bad-bones/raid.yaml")
    done = mutate("--sample", "1")
    assert (done.returncode, done.stdout) == (1, "")
    assert "raid.yaml fails even with bad-bones unchanged" in done.stderr
