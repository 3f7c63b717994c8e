import csv
import io
import json
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import pytest

import referee
from referee.explain.dispute import compare_readings
from referee.language.loader import bundled_rulesets
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.render.spreadsheet import text_cell

RACE = """
    game "Race"
    players 2 to 3
    option goal: 1 to 100 = 3, for each player "Steps to win."
    ruling prize "What the winner gets."
      small "One point."
      large "Two points."
    ruling paint "Asked about, to no effect."
      red "Red."
      blue "Blue."
    each player has
      steps: Number = 0
    phase walk: in turn
      must step
    move step "steps"
      rule walk "Take a step."
        add 1 to steps
      rule painted "Nothing comes of it."
        when ruling paint is red
      rule stumble "Nobody gets this far."
        when steps > 1000
      rule goal "The first to the goal ends it."
        when steps >= option goal
        end the game
    scoring
      rule prize "The winner scores."
        score "prize": if steps < option goal then 0 else if ruling prize is small then 1 else 2
"""


@pytest.fixture
def race(write):
    """Writes a game with no choice in it, with any lines added to its move."""

    def race(*lines, name="race.rules", text=RACE):
        added = "".join(f"      {line}\n" for line in lines)
        return write(text.replace("    scoring\n", added + "    scoring\n"), name)

    return race


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_every_figure_of_a_game_without_choices(race):
    result = referee.simulate(race(), games=10)
    assert (result.game, result.games, result.finished, result.capped, result.failed) == (
        "race",
        10,
        10,
        0,
        0,
    )
    assert result.seats[0].wins == {"games": 10, "share": 1.0, "low": 0.7225, "high": 1.0}
    assert result.seats[1].wins == {"games": 0, "share": 0.0, "low": 0.0, "high": 0.2775}
    assert [seat.scores.counts for seat in result.seats] == [[[1, 10]], [[0, 10]]]
    assert (result.rounds.counts, result.moves.counts) == ([[3, 10]], [[5, 10]])
    assert result.endings == {"goal": 10}
    times = {name: fired.times for name, fired in result.rules.items()}
    assert times == {"walk": 50, "painted": 50, "stumble": 0, "goal": 10, "prize": 20}
    assert {name: ruling.mattered.games for name, ruling in result.rulings.items()} == {
        "prize": 10,
        "paint": 0,
    }


def test_random_tic_tac_toe_matches_the_exact_odds():
    result = referee.simulate("tic-tac-toe", games=3000)
    shares = [result.seats[0].wins, result.seats[1].wins, result.no_winner]
    for share, exact in zip(shares, (737 / 1260, 363 / 1260, 160 / 1260), strict=True):
        # One of three 95% intervals misses for a seed in seven, so this allows three deviations.
        assert abs(share.share - exact) < 1.5 * (share.high - share.low) / 2
    assert sum(share.games for share in shares) == 3000
    assert (result.moves.min, result.moves.max) == (5, 9)


def test_shared_wins_count_for_each_winner(race):
    path = race(text=RACE.replace("then 0 else if", "then 1 else if"))
    result = referee.simulate(path, games=4)
    assert ([seat.wins.games for seat in result.seats], result.shared_wins) == ([4, 4], 4)


def test_a_rule_that_only_says_who_moves_fires_and_an_answer_is_not_counted_twice(run, tmp_path):
    result = json.loads(run("simulate", "bad-bones", "--games", 8, "--json", "--save-logs", tmp_path).stdout)
    logs = "".join(log.read_text() for log in tmp_path.glob("*.yaml"))
    assert result["rules"]["one-trap-action"]["times"] == logs.count(" hero ")
    assert result["rules"]["top-forest"]["times"] == logs.count(" sends ") > 0
    assert "one-trap-a-cell" not in result["rules"]


# ---- The same games, however they are played


def test_results_follow_from_the_seed_whatever_the_jobs(run):
    words = ["simulate", "bad-bones", "--games", 6, "--players", "lookahead,random", "--budget", 40, "--json"]
    one = run(*words).stdout
    assert run(*words, "--jobs", 3).stdout == one
    assert json.loads(run(*words, "--seed", 2).stdout)["rules"] != json.loads(one)["rules"]


def test_more_games_begin_with_the_same_ones(run):
    few, many = (rows(run("simulate", "tic-tac-toe", "--games", games, "--csv").stdout) for games in (7, 300))
    assert many[:7] == few


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, get_context("spawn"))]
)
def test_any_executor_gives_the_same_result_and_is_left_running(pool):
    with pool(2) as executor:
        assert referee.simulate("bad-bones", games=8, executor=executor) == referee.simulate(
            "bad-bones", games=8
        )
        assert executor.submit(abs, -1).result() == 1


def test_workers_need_no_ruleset_file(race):
    path = race()

    class Elsewhere(ThreadPoolExecutor):
        def submit(self, *job):
            path.unlink(missing_ok=True)
            return super().submit(*job)

    with Elsewhere(1) as executor:
        assert referee.simulate(path, games=3, executor=executor).finished == 3


def test_dask():
    distributed = pytest.importorskip("distributed", reason="dask[distributed] isn't installed")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        result = referee.simulate("bad-bones", games=10, vs="rising-tide", executor=client.get_executor())
    assert result == referee.simulate("bad-bones", games=10, vs="rising-tide")


# ---- Games that don't finish


def test_capped_games_are_counted_and_won_by_nobody(run, race):
    result = referee.simulate(race(), games=5, max_moves=4)
    assert (result.finished, result.capped, result.rounds, result.no_winner.games) == (0, 5, None, 0)
    assert referee.simulate(race(), games=5, max_moves=5).finished == 5
    printed = run("simulate", race(), "--games", 5, "--max-moves", 4)
    assert (printed.exit_code, "stopped at the cap of 4 moves: 5" in printed.stdout) == (0, True)


@pytest.mark.parametrize("players", ["2", "lookahead,lookahead"])
@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ('  require steps < 2 else "too far"', "dead-end", "nobody has a legal move in round 3"),
        ("  add 0 / (2 - steps) to steps", "error", "divided by 0 (in trouble)"),
    ],
)
def test_a_mistake_in_the_ruleset_is_reported(run, race, players, line, status, words):
    command = ["simulate", race('rule trouble "Trouble."', line), "--games", 3, "--players", players]
    printed, as_json = run(*command), run(*command, "--json")
    assert (printed.exit_code, as_json.exit_code) == (2, 2)
    assert words in printed.stdout and "couldn't go on" in as_json.stderr
    result = json.loads(as_json.stdout)
    [problem] = result["problems"]
    assert (result["failed"], problem["status"], problem["games"], problem["first_game"]) == (3, status, 3, 1)


# ---- Comparing


def test_only_real_differences_are_beyond_noise(run, race):
    longer = race(name="longer.rules", text=RACE.replace("= 3, for", "= 4, for"))
    result = referee.simulate(longer, vs=race(), games=12)
    found = {
        row.measure: (row.value, row.vs, row.difference) for row in result.differences if row.beyond_noise
    }
    assert found == {"rounds": (4, 3, 1), "moves": (7, 5, 2)}
    assert "Beyond noise: rounds, moves." in run("simulate", longer, "--vs", race(), "--games", 12).stdout
    assert "too few games" in run("simulate", longer, "--vs", race(), "--games", 3).stdout


def test_the_same_game_with_other_luck_is_within_noise(write):
    from conftest import ROOT

    # Listing the cells in another order makes each seed play other games.
    text = (ROOT / "rulesets/tic-tac-toe.rules").read_text()
    text = text.replace('"{cell: Cell}"', '"{cell: Cell}"\n  choose cell from [b2] + (Cell without b2)')
    result = referee.simulate(write(text, "twin.rules"), vs="tic-tac-toe", games=400)
    assert any(row.difference for row in result.differences)
    assert not any(row.beyond_noise for row in result.differences)


def test_an_option_goes_to_the_rulesets_that_have_it(race):
    result = referee.simulate(race(), vs="tic-tac-toe", games=2, options={"goal": {"P2": 1}})
    assert (result.options, result.vs.options) == ({"goal": {"P1": 3, "P2": 1}}, {})
    assert result.seats[1].wins.games == 2


# ---- Logs and tables


@pytest.mark.parametrize("ruleset", bundled_rulesets())
def test_saved_logs_are_legal_and_end_as_the_table_says(run, tmp_path, ruleset):
    table = rows(
        run("simulate", ruleset, "--games", 2, "--max-moves", 150, "--csv", "--save-logs", tmp_path).stdout
    )
    for row, log in zip(table, sorted(tmp_path.iterdir()), strict=True):
        report = referee.check(log)
        assert (report.verdict, report.problem) == ("legal", None)
        assert row["status"] in ("finished", "capped")
        if row["status"] == "finished":
            assert report.finished and report.winners == row["winners"].split()
            for name, score in report.scores.items():
                assert row[f"score_{name}"] == ("" if score is None else str(score))


@pytest.mark.parametrize("game", [["bad-bones"], ["survival-begins", "--option", "target=4"]])
def test_a_ruling_matters_where_dispute_says_so(run, tmp_path, game):
    table = rows(run("simulate", *game, "--games", 12, "--csv", "--save-logs", tmp_path).stdout)
    disputed = [compare_readings(resolve_log(read_log(log))).depends_on for log in sorted(tmp_path.iterdir())]
    assert [row["depends_on"].split() for row in table] == disputed
    assert len(set(map(tuple, disputed))) > 2


def test_logs_keep_the_variant_options_and_rulings(run, race, tmp_path, monkeypatch):
    monkeypatch.chdir(race().parent)
    settings = ["--option", "goal=P2:2", "--ruling", "prize=large", "--vs", "tic-tac-toe"]
    run("simulate", "race.rules", "--games", 1, "--save-logs", "a/b", *settings)
    assert sorted(os.listdir("a/b")) == ["game-0001.yaml", "vs-0001.yaml"]
    assert referee.check("a/b/game-0001.yaml").scores == {"P1": 0, "P2": 2}
    assert referee.check("a/b/vs-0001.yaml").game == "tic-tac-toe"


@pytest.mark.parametrize(
    ("flag", "name"), [("--save-logs", "."), ("--csv", "game-0002.yaml"), ("--save-logs", "game-0002.yaml")]
)
def test_no_file_is_overwritten(run, write, tmp_path, flag, name):
    mine = write("mine", "game-0002.yaml")
    result = run("simulate", "tic-tac-toe", "--games", 3, flag, tmp_path / name)
    assert (result.exit_code, "already exists" in result.stderr) == (2, True)
    assert (list(tmp_path.iterdir()), mine.read_text()) == ([mine], "mine")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", "\t=1", "\n=1", " =1", "＝1"])
def test_no_text_can_become_a_formula(text):
    assert text_cell(text).startswith("'")
    assert text_cell(f"a;{text}").startswith("a;'")


def test_a_ruleset_name_is_defused_and_a_negative_score_stays_a_number(run, race, tmp_path):
    path = race(name="=1+1.rules", text=RACE.replace("then 0 else", "then 0 - 5 else"))
    run("simulate", path, "--games", 1, "--csv", tmp_path / "games.csv")
    [row] = rows((tmp_path / "games.csv").read_text("utf-8-sig"))
    assert (row["ruleset"], row["ending"], row["score_P2"]) == ("'=1+1", "goal", "-5")


def test_every_output_says_that_it_rests_on_stand_ins(run, tmp_path):
    words = ["simulate", "survival-begins", "--games", 1, "--max-moves", 20]
    assert "rest on stand-ins" in run(*words, "--save-logs", tmp_path).stdout
    assert "Stand-in: " in (tmp_path / "game-0001.yaml").read_text()
    assert list(json.loads(run(*words, "--json").stdout)["stand_ins"]) == ["box", "cast"]
    assert rows(run(*words, "--csv").stdout)[0]["stand_ins"] == "box cast"
    assert "stand-in" not in run("simulate", "tic-tac-toe", "--games", 1).stdout


# ---- The command


def test_histograms_count_every_game_and_names_stay_text(run, race):
    result = run("simulate", race(name="[bold]x.rules"), "--vs", race(), "--games", 10)
    assert "  3" + ("  10  " + "█" * 15) * 2 in result.stdout.splitlines()
    assert result.stdout.count("“[bold]x”") == 2
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--games", 0], "games must be a whole number from 1 to 1,000,000"),
        (["--max-moves", 10**9], "max-moves must be"),
        (["--budget", -1], "budget must be"),
        (["--players", 3], "this game is for 2 players, not 3"),
        (["--players", 10**7], "players must be"),
        (["--players", "random,lookahed"], "did you mean 'lookahead'?"),
        (["--vs", "bad-bones", "--players", 3], "give --players for 2 players"),
        (["--option", "size=4"], "there is no option called 'size'"),
        (["--json", "--csv"], "can't both be printed"),
    ],
)
def test_refusals(run, words, message):
    result = run("simulate", "tic-tac-toe", *words)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_is_quiet():
    pexpect = pytest.importorskip("pexpect")
    words = ["-m", "referee", "simulate", "tic-tac-toe", "--games", "1000000", "--jobs", "2"]
    with pexpect.spawn(
        sys.executable,
        words,
        env=os.environ | {"TERM": "xterm"},
        timeout=60,
        # Tests that are run in the background would pass on their deafness to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        child.expect(r"[1-9]\d*/1000000")
        child.sendintr()
        child.expect(pexpect.EOF)
    assert (child.exitstatus, b"Traceback" in child.before) == (130, False)
