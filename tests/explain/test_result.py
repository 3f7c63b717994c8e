"""Every command words a game's result alike."""

import pytest

GUESSING = """
    game "Guessing"
    players 4
    {teams}
    the game has
      answer: 1 to 2 = 1
    each player has
      points = 0
    phase talk: in turn
      must guess
    move guess "guesses {{number: 1 to 2}}"
      rule one-guess "The game is one guess, which must be right, and is worth a point."
        require number is answer else "that is wrong"
        add 1 to points
        end the game
    scoring
      rule points-count "Points are scored."
        score "points": points
    """
COMMANDS = ["check", "show", "dispute", "explain --score", "explain --score --trace", "report", "record"]


@pytest.fixture
def output(run, write, tmp_path):
    """All that a command says, on one line, of a game in which Ann guesses right."""

    def output(command, teams, position):
        write(GUESSING.format(teams=teams), "guessing.rules")
        log = write(
            "game: guessing.rules\nplayers: [Ann, Bo, Cy, Di]\n"
            f"position: {{round: 1, phase: talk, {position}}}\nmoves:\n  - Ann: guesses 1\n"
        )
        page = tmp_path / "page.html"
        result = run(*command.split(), log, *(["-o", page] if command == "report" else []), input="")
        return " ".join((page.read_text(encoding="utf-8") if command == "report" else result.output).split())

    return output


@pytest.mark.parametrize("command", COMMANDS)
def test_a_team_wins_together(output, command):
    text = output(command, "teams of 2", "answer: 1")
    assert "Ann and Cy win together" in text and "share the win" not in text


@pytest.mark.parametrize("command", COMMANDS)
def test_players_who_tie_share_the_win(output, command):
    text = output(command, "", "players: {Cy: {points: 1}}")
    assert "Ann and Cy share the win" in text and "win together" not in text


def test_a_team_wins_together_if_an_unknown_value_fits(output):
    assert "was 1: Ann and Cy win together" in output("check", "teams of 2", "answer: '?'")
