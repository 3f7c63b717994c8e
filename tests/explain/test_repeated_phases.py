"""A phase that plays another again is told, explained, covered and asked about."""

import pytest

MOON = """\
game "Moon" extends bad-bones
after phase march
  phase moon: march again
    note "The moon is full."
    when round is not 2
"""
TOLD = "The march phase is played again, as the round isn't 2. The moon is full."


@pytest.fixture
def log(write):
    write(MOON, "moon.rules")
    text = "game: moon.rules\nplayers: [Ann, Bo]\nresult: {verdict: legal}\n"
    table = "position: {round: %d, phase: march, players: {Ann: {skeletons: [L2 a2 right]}}}\n"
    return lambda round_: write(text + table % round_)


def test_it_is_told_between_the_two_marches_and_only_when_it_is_played(log, run):
    first, told, second = map(str.strip, run("explain", log(3)).output.splitlines()[1:4])
    assert (told, "stops on b2" in first, "stops on c2" in second) == (TOLD, True, True)
    assert "again" not in run("explain", log(2)).output
    assert "再進行一次「移動骷髏」階段" in run("explain", log(3), "--lang", "zh-TW").output


def test_it_can_be_asked_for_by_name(log, run):
    told = run("explain", log(3), "--rule", "moon").output
    assert TOLD in told and "stops on c2" in told and "stops on b2" not in told
    assert "played only when the round isn't 2" in run("explain", log(2), "--rule", "moon").output


def test_it_needs_a_scenario_that_plays_it(log, run):
    assert run("test", "--strict", log(3)).exit_code == 0
    result = run("test", "--strict", log(2))
    assert result.exit_code == 1 and "never applied: moon" in result.output


def test_a_question_plays_on_through_it(log, run):
    assert "stops on c2" in run("ask", log(1).with_name("moon.rules"), "march skeleton a2 right").output
