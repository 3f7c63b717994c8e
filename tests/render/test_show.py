"""referee show, and the drawing of a table."""

import io
import json
import random
from contextlib import redirect_stdout

import pytest
from rich.cells import cell_len
from samples import BONES

import referee
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.render.console import paragraph, print_lines
from referee.render.text_table import draw_table
from referee.replay.outcome import play

CROWDED = """\
game: bad-bones
players: [小八, "[red]Bo"]
position:
  round: 3
  phase: hero
  players:
    小八:
      hero: d4
      traps: [wall a1 rising, wall b1 falling damaged, catapult a2 damaged, treasure d2, dragon e2]
      skeletons: [T3 c1 down, T3 c1 down, L4 e5 left, L2, L2, R5, T4]
"""


def cell(output, name):
    """The lines in a cell of the first board."""
    rows = "\n".join(line for line in output.splitlines() if "|" in line or "+--" in line).split("-+\n")
    lines = [line for line in rows[int(name[1])].splitlines() if "|" in line]
    return [text for line in lines if (text := line.split("|")["abcde".index(name[0]) + 1].strip())]


def test_a_board_shows_arrows_traps_wear_stacks_and_facings(run, write):
    output = run("show", write(CROWDED), "--player", "小八").output
    assert cell(output, "a1") == ["wall /"]
    assert cell(output, "b1") == ["wall* \\"]
    assert cell(output, "c1") == ["v", "2x T3 v"]
    assert cell(output, "c3") == ["tower 4"]
    assert cell(output, "e5") == ["L4 <"]
    assert "* catapult a2 damaged" in output
    lines = output.splitlines()
    assert any(line.startswith("  2 2x L2 >") for line in lines)
    assert any(line.startswith("  5") and line.endswith("R5 <") for line in lines)


@pytest.mark.parametrize("columns", [None, 50])
def test_output_fits_the_width_and_is_plain_in_a_pipe(run, write, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns or ""))
    output = run("show", write(CROWDED)).output
    assert max(map(cell_len, output.splitlines())) <= (columns or 80)
    assert "\x1b" not in output
    assert "\n[red]Bo\n" in output


def test_wide_labels_keep_the_columns_straight(run, write):
    write(
        """
        game "Wide"
        players 2
        grid a to c, 1 to 2
        the game has
          board: Cell to Player or none
        phase play: in turn
          must mark
        move mark "{cell: Cell}"
          rule marks "Mark a cell."
            set board[cell] to player
        picture
          for each cell in Cell where board[cell] is not none
            draw board[cell], at cell
        """,
        "wide.rules",
    )
    output = run("show", write("{game: wide.rules, players: [小八八, Bo], moves: [a1, b2]}")).output
    board = [line for line in output.splitlines() if "|" in line or "+-" in line]
    assert "小八八" in board[1]
    assert len(set(map(cell_len, board))) == 1


def test_a_dead_end_says_who_is_stuck(run, write):
    write(
        """
        game "Stuck"
        players 2
        phase play: in turn
          must wait
        move wait "waits"
          rule never "Nobody waits in round 1."
            require round > 1 else "it is round 1"
        """,
        "stuck.rules",
    )
    output = run("show", write("{game: stuck.rules, players: [Ann, Bo]}")).output
    assert "Ann is to make the move “waits”, and has no legal way to." in output


def test_a_terminal_gets_colour_unless_no_color_is_set(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def printed():
        with redirect_stdout(Terminal()) as file:
            print_lines(paragraph("a\x1b[2Jb", 80, style="red"))
        return file.getvalue()

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert printed().startswith("\x1b[31m")
    monkeypatch.setenv("NO_COLOR", "1")
    assert printed() == "a\ufffd[2Jb\n"


def test_discs_can_be_told_apart_without_colour(run, write):
    output = run("show", write("{game: othello, players: [A, B], moves: [d3]}")).output
    assert "  4 . . . B B . . .\n  5 . . . B W . . .\n" in output
    assert "B black, W white" in output
    assert output.endswith("Legal moves for B (3):\n  c3 · e3 · c5\n")


def test_boards_side_by_side_have_short_labels_and_one_key(write):
    state = play(resolve_log(read_log(write(CROWDED)))).state
    with redirect_stdout(io.StringIO()) as file:
        print_lines(draw_table(state, 80, side_by_side=True))
    lines = file.getvalue().splitlines()
    assert any("小八" in line and "[red]Bo" in line for line in lines)
    assert max(map(cell_len, lines)) <= 80
    assert "W*\\" in file.getvalue() and file.getvalue().count("W wall") == 1


def test_a_team_wins_together(run, write):
    log = """
        game: [teams, last-tower-standing]
        players: [Ann, Bo, Cy, Di]
        position:
          round: 9
          phase: march
          players: {Bo: {tower: 0, dropped-out: true}, Di: {tower: 1, skeletons: [T3 c2 down]}}
        moves: [Ann: draws T1 T2 T3, Cy: draws T1 T2 T3, Di: draws T1 T2 T3]
        """
    assert "Cy win together" in run("show", write(log)).output


def test_a_hundred_placements_are_a_few_lines(run, write):
    output = run("show", write(BONES), "--player", "Bo").output
    assert output[output.index("Legal moves") :].splitlines() == [
        "Legal moves for Bo (105):",
        "  places wall <cell> rising · places wall <cell> falling",
        "  places catapult <cell> · places treasure <cell>:",
        "      any cell but a1, a5, b1, c3, e4",
        "  places dragon <cell>: any cell but c3",
        "  passes",
    ]


def test_cards_are_shown_in_rows(run, write):
    log = """
        game: survival-begins
        players: [Ann, Bo, Cy]
        position:
          round: 2
          phase: reward
          players:
            Ann: {character: adder Z2 H4 +2, evacuated: [H3], masks: 2, table: [H4, Z2]}
            Bo: {table: [Z1]}
            Cy: {table: [H9]}
    """
    output = run("show", write(log), "--player", "Ann").output
    assert (
        "  character: [adder Z2 H4 +2]\n  table: [H4] [Z2]\n  evacuated: [H3]\n  masks: [?] [?]\n" in output
    )
    assert "Ann has no move now. To move: Cy" in output


def shown(run, *words):
    return json.loads(run("show", "--json", *words).output)


def test_it_never_runs_on(run, write, check):
    assert check(BONES).position["phase"] == "spawn"
    assert shown(run, write(BONES))["position"]["phase"] == "trap"


def test_a_line_and_a_round(run, write):
    at_line, at_round = shown(run, write(BONES), "--line", 10), shown(run, write(BONES), "--round", 2)
    assert [player["hero"] for player in at_line["position"]["players"].values()] == ["a2", "d2"]
    assert list(at_line["legal_moves"]) == ["Bo"]
    assert [player["hero"] for player in at_round["position"]["players"].values()] == ["b2", "d2"]
    assert (at_round["position"]["round"], at_round["position"]["phase"]) == (2, "hero")
    assert len(at_round["legal_moves"]["Ann"]) == 8


def test_a_rounds_start_is_shown_before_the_rules_act(run, write):
    log = write(CROWDED.replace("phase: hero", "phase: march"))
    found = shown(run, log, "--round", 3)
    assert "T3 c1 down" in found["position"]["players"]["小八"]["skeletons"]
    assert found["legal_moves"] == {}
    assert "T3 c2 right" in shown(run, log)["position"]["players"]["小八"]["skeletons"]


def test_a_log_that_stops_at_a_foul_is_shown_there(run, write):
    log = write(BONES + "  - Bo: places wall b1 rising\n")
    result = run("show", log, "--player", "Bo")
    assert result.exit_code == 1
    assert "trap-not-on-skeleton" in result.output
    assert cell(result.output, "b1") == ["T2 v"]
    assert run("show", log, "--line", 11).exit_code == 0


def test_lines_that_wait_are_named(run, write):
    assert "wait for other players: lines 7" in run("show", write(BONES), "--line", 7).output


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--line", 12], "there is no line 12"),
        (["--round", 3], "it goes from round 0 to round 2"),
        (["--player", "Anne"], "did you mean 'Ann'?"),
    ],
)
def test_what_isnt_there_is_refused(run, write, words, message):
    result = run("show", write(BONES), *words)
    assert (result.exit_code, message in result.output) == (2, True)
    refusal = shown(run, write(BONES), *words)
    assert (refusal["verdict"], message in refusal["problem"]["message"]) == ("unreadable", True)
    assert refusal.keys() == shown(run, write(BONES)).keys()


def test_a_position_that_cant_exist_is_unreadable(run, write):
    result = run("show", write(CROWDED.replace("wall a1", "wall c3")))
    assert result.exit_code == 2
    assert "this position can't exist" in result.output


@pytest.mark.parametrize(
    ("name", "count"), [("bad-bones", 3), ("survival-begins", 3), ("othello", 2), ("tic-tac-toe", 2)]
)
def test_the_printed_position_plays_on_the_same(run, write, check, name, count):
    chooser, players = random.Random(name), ["No", "小八", "Cy"][:count]
    game, snapshots = referee.load_rules(name).start(players, seed=1), []
    while not game.finished and len(snapshots) < 90:
        snapshots.append(game.log())
        game.play(chooser.choice(game.legal_moves()))
    whole = check(game.log())
    for index in chooser.sample(range(len(snapshots)), 5):
        position = run("show", write(snapshots[index], "part.yaml"), "--yaml").output
        moves = [f"{move.player}: {move.text}" for move in game.moves[index:]]
        rest = json.dumps(moves, ensure_ascii=False)
        pasted = check(
            f"game: {name}\nplayers: {json.dumps(players, ensure_ascii=False)}\n{position}moves: {rest}\n"
        )
        assert (pasted.verdict, pasted.position, pasted.scores) == ("legal", whole.position, whole.scores)
