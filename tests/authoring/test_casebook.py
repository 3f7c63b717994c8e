"""The bundled scenarios, and the command that runs them."""

import json

import pytest
from conftest import ROOT

import referee
from referee.logs.read import find_logs, read_log

SCENARIOS = ROOT / "scenarios"
GAMES = ("bad-bones", "survival-begins")
WON = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves: [a1, b1, a2, b2, a3]\n"
FOUL = "game: bad-bones\nplayers: [Ann, Bo]\nmoves:\n  - Ann: draws T1\n"
COUNTING = """
    game "Counting"
    players 2
    ruling bonus "A 3 is said."
      no-bonus "It scores 3."
      double "It scores 6."
    each player has
      total: Number = 0
    phase talk: in turn
      must say
    move say "says {number: 1 to 9}"
      rule not-too-high "Nobody says more than 5."
        require number <= 5 else "{number} is too high"
        add number to total
      rule doubling "A 3 may count twice."
        when ruling bonus is double and number is 3
        add number to total
    scoring
      rule points "What was said is scored."
        score "said": total
    """


@pytest.fixture
def tested(run):
    """The exit status and the JSON of `referee test`."""

    def tested(*words):
        result = run("test", "--json", *words)
        return result.exit_code, json.loads(result.stdout)

    return tested


@pytest.fixture
def counting(write):
    """Writes a scenario of a small game whose every rule and reading can be told apart."""
    write(COUNTING, "counting.rules")

    def counting(name, rest, game="counting.rules"):
        return write(f"game: {game}\nplayers: [Ann, Bo]\n{rest}\n", f"{name}.yaml")

    return counting


def gaps(coverage):
    return [coverage[key] for key in ("never_applied", "never_broken", "never_used")]


# ---- The bundled casebook


@pytest.mark.parametrize("folder", sorted(path.name for path in SCENARIOS.iterdir() if path.is_dir()))
def test_every_bundled_scenario_gives_its_result_and_the_two_games_are_covered(tested, folder):
    status, data = tested(*(["--strict"] if folder in GAMES else []), SCENARIOS / folder)
    assert [case for case in data["scenarios"] if case["status"] != "passed"] == []
    assert len(data["scenarios"]) == len(list((SCENARIOS / folder).rglob("*.yaml")))
    if folder in GAMES:
        assert {one["ruleset"]: gaps(one) for one in data["coverage"]} == {folder: [[], [], []]}
    assert status == 0


def test_without_a_path_the_bundled_scenarios_are_run(tested, monkeypatch):
    def only_one(paths, suffixes, **_others):
        assert [path.resolve() for path in paths] == [
            SCENARIOS.resolve(),
            SCENARIOS.resolve().with_name("rulesets"),
        ]
        return find_logs(paths, suffixes)[:1]

    monkeypatch.setattr("referee.cli.test.find_logs", only_one)
    status, data = tested()
    assert (status, len(data["scenarios"])) == (0, 1)


def test_each_scenario_of_the_two_games_has_a_title_and_a_comment():
    logs = [read_log(path) for path in find_logs(SCENARIOS / game for game in GAMES)]
    assert [log.file for log in logs if not log.get("title") or "# " not in "".join(log.document.lines)] == []


@pytest.mark.parametrize(("name", "rules"), [("bag-supply", ["bag-supply"]), ("cemetery-empties", [])])
def test_only_a_thirteenth_tile_is_warned_about(name, rules):
    # A result has no key for warnings, so the scenario itself can't hold this.
    assert [
        warning.rule for warning in referee.check(SCENARIOS / "bad-bones" / f"{name}.yaml").warnings
    ] == rules


# ---- Results


@pytest.mark.parametrize(
    ("log", "result"),
    [
        (
            WON,
            "{finished: true, winners: [Ann], scores: {Ann: 1, Bo: 0}, line: null, rule: null}",
        ),
        (WON, "{finished: Yes, winners: [ANN], scores: {bo: 0}}"),
        (FOUL, "{verdict: illegal, line: 4, rule: opening-skeletons, finished: no, winners: []}"),
        (FOUL, "{rule: opening-skeletons}"),
        (FOUL.replace("T1", "T9"), "{verdict: unreadable, line: 4}"),
        (FOUL.replace("Bo]", "ann]"), "{verdict: unreadable, line: 2}"),
    ],
)
def test_a_true_result_passes(tested, write, log, result):
    status, data = tested(write(f"{log}result: {result}\n"))
    assert (status, data["passed"], data["scenarios"][0]["status"]) == (0, True, "passed")


@pytest.mark.parametrize(
    ("log", "result", "key", "expected", "found"),
    [
        (WON, "verdict: illegal", "verdict", "illegal", "legal"),
        (WON, "finished: false", "finished", False, True),
        (WON, "winners: []", "winners", [], ["Ann"]),
        (WON, "winners: [Bo, Ann]", "winners", ["Ann", "Bo"], ["Ann"]),
        (WON, "scores: {Bo: null}", "scores", {"Bo": None}, {"Bo": 0}),
        (WON, "line: 3", "line", 3, None),
        (FOUL, "line: 3", "line", 3, 4),
        (FOUL, "rule: hero-step", "rule", "hero-step", "opening-skeletons"),
        # A result that expects no problem doesn't pass because the log stopped early.
        (FOUL, "finished: false", "verdict", "legal", "illegal"),
    ],
)
def test_a_false_result_fails(tested, write, log, result, key, expected, found):
    status, data = tested(write(f"{log}result: {{{result}}}\n"))
    (case,) = data["scenarios"]
    assert (status, data["passed"], case["status"]) == (1, False, "failed")
    assert case["differences"] == [{"key": key, "expected": expected, "found": found}]


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ("finished: maybe", "true or false"),
        ("line: three", "'three' should be a number"),
        ("winners: [Anne]", "did you mean 'Ann'"),
        ("scores: {Cy: null}", "isn't playing"),
        ("winner: [Ann]", "winners"),
    ],
)
def test_a_result_that_cannot_be_read_fails(tested, write, result, cause):
    status, data = tested(write(f"{WON}result: {{{result}}}\n"))
    problem = data["scenarios"][0]["problem"]
    assert (status, problem["line"]) == (1, 4)
    assert cause in problem["message"]


@pytest.mark.parametrize("ending", ["", "result: {}\n"])
def test_a_log_without_a_result_is_reported_and_not_passed(run, write, ending):
    result = run("test", write(WON + ending))
    assert result.exit_code == 1
    assert "it has no 'result'" in result.stdout
    assert "0 passed, 0 failed, 1 without a result" in result.stdout


def test_a_broken_ruleset_does_not_pass_for_an_unreadable_position(run, write, counting):
    write(COUNTING.replace("to total", "to totl"), "counting.rules")
    result = run("test", counting("bad", "result: {verdict: unreadable}"))
    assert result.exit_code == 1
    assert "totl" in result.stdout


def test_a_failure_says_what_differs_and_where_the_log_stopped(run, write):
    path = write(f'title: "A \\e[31mred start"\n{FOUL}result: {{verdict: legal}}\n')
    lines = run("test", path).stdout.splitlines()
    assert lines[:2] == [f"{path}: failed: A \ufffd[31mred start", "  verdict: expected legal, found illegal"]
    assert lines[2].startswith(f"  {path}:5: illegal: Ann can't")


# ---- Paths


def test_folders_are_searched_and_a_bad_file_stops_nothing(tested, write, tmp_path):
    for folder in ("deep", ".hidden"):
        (tmp_path / folder).mkdir()
    write("players: [", "a.yaml")
    write("not a log", "notes.txt")
    write("not a log", ".hidden/ci.yaml")
    good = write(WON + "result: {finished: true}\n", "deep/b.YML")
    status, data = tested(tmp_path, good)
    assert (status, [case["status"] for case in data["scenarios"]]) == (1, ["failed", "passed"])


@pytest.mark.parametrize("name", [".", "missing"])
def test_nothing_to_test_is_an_error(run, tmp_path, name):
    assert run("test", tmp_path / name).exit_code == 2


# ---- Coverage


def test_coverage_grows_with_each_scenario(tested, counting, tmp_path):
    counting("plain", "moves: [says 2]\nresult: {scores: {Ann: 2}}")
    status, data = tested(tmp_path)
    assert gaps(data["coverage"][0]) == [["doubling"], ["not-too-high"], ["bonus=no-bonus", "bonus=double"]]
    assert (status, tested("--strict", tmp_path)[0]) == (0, 1)

    counting("foul", "moves: [says 6]\nresult: {rule: not-too-high}")
    counting("double", "rulings: {bonus: double}\nmoves: [says 3]\nresult: {verdict: legal}")
    assert gaps(tested(tmp_path)[1]["coverage"][0]) == [[], [], ["bonus=no-bonus", "bonus=double"]]

    counting("double", "rulings: {bonus: double}\nmoves: [says 3]\nresult: {scores: {Ann: 6}}")
    counting("single", "moves: [says 3]\nresult: {scores: {Ann: 3}}")
    status, data = tested("--strict", tmp_path)
    assert (status, gaps(data["coverage"][0])) == (0, [[], [], []])


def test_a_rule_that_a_position_passes_has_yet_to_be_broken(tested):
    _status, data = tested(SCENARIOS / "bad-bones" / "tower-raid.yaml")
    assert "one-trap-a-cell" in data["coverage"][0]["never_broken"]


def test_a_failed_scenario_covers_nothing(tested, counting):
    _status, data = tested(counting("wrong", "moves: [says 6]\nresult: {verdict: legal}"))
    assert data["coverage"][0]["never_applied"] == ["not-too-high", "doubling", "points"]


def test_a_variant_answers_only_for_its_own_rules(tested, write, counting, tmp_path):
    variant = """
        game "Low" extends "counting.rules"
        ruling bonus is double
        replace rule not-too-high "Nobody says more than 3."
          require number <= 3 else "{number} is too high"
          add number to total
        """
    write(variant, "low.rules")
    low = counting(
        "low", "moves: [says 3, says 4]\nresult: {rule: not-too-high, scores: {Ann: 6}}", "low.rules"
    )
    status, data = tested("--strict", low)
    assert (status, [(one["ruleset"], one["rules"], one["readings"]) for one in data["coverage"]]) == (
        0,
        [("low", 1, 0)],
    )

    # The variant's scenario counts for the rules that it inherits, but not for the one that it replaced.
    counting("plain", "moves: [says 3]\nresult: {scores: {Ann: 3}}")
    base = next(one for one in tested(tmp_path)[1]["coverage"] if one["ruleset"] == "counting")
    assert gaps(base) == [[], ["not-too-high"], []]


def test_a_ruling_on_the_command_line_shows_which_scenarios_hang_on_it(tested, counting, tmp_path):
    counting("three", "moves: [says 3]\nresult: {scores: {Ann: 3}}")
    counting("two", "moves: [says 2]\nresult: {scores: {Ann: 2}}")
    _status, data = tested("--ruling", "bonus=double", tmp_path)
    assert [case["status"] for case in data["scenarios"]] == ["failed", "passed"]


def test_the_example_games_pass_their_scenarios(run):
    result = run("test", "--strict", ROOT / "examples")
    assert (result.exit_code, result.output.splitlines()[0]) == (0, "7 passed, 0 failed")
