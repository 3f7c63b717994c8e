import pytest


@pytest.mark.parametrize(("tag", "variant"), [("en", "'bad-bones-solo'"), ("zh-TW", "「骷髏來襲單人版」")])
def test_too_few_players_are_sent_to_the_variant_that_takes_them(run, write, tag, variant):
    result = run("check", write("game: bad-bones\nplayers: [Ann]\n"), "--lang", tag)
    assert result.exit_code == 2
    assert variant in result.output


@pytest.mark.parametrize(
    ("game", "players"), [("survival-begins", "A"), ("bad-bones", "A, B, C, D, E, F, G")]
)
def test_no_variant_is_named_that_is_of_another_game_or_doesnt_fit(check, game, players):
    assert check(f"game: {game}\nplayers: [{players}]\n").problem.message[-1].isdigit()
