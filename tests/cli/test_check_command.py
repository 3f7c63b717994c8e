import json
import os
import signal
import subprocess
import sys

import pytest
from conftest import ROOT

import referee
from referee.cli import COMMANDS

HEAD = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n"
TRAIN = "game: survival-begins\nplayers: [Ann, Bo, Cy]\nposition: {round: 1, phase: play}\nmoves:\n"
LOGS = {
    "legal": (HEAD + "  - a1\n", 0),
    "illegal": (HEAD + "  - a1; a1\n", 1),
    "mismatch": (HEAD + "  - expect: {board: {a1: Bo}}\n", 1),
    "unreadable": (HEAD + "  - z9\n", 2),
    "undetermined": (TRAIN + "  - Ann: plays H1\n", 3),
}
REFEREE = [sys.executable, "-m", "referee"]


@pytest.mark.parametrize("verdict", LOGS)
def test_each_verdict_comes_first_and_has_its_exit_code(run, verdict):
    text, code = LOGS[verdict]
    result = run("check", "-", input=text)
    assert (result.exit_code, result.output.split(": ")[1]) == (code, verdict)


def test_every_log_of_a_batch_is_checked_in_order(run, write, tmp_path):
    files = [write(text, f"{verdict}.yaml") for verdict, (text, _code) in reversed(LOGS.items())]
    files[1:1] = [tmp_path, tmp_path / "missing.yaml"]
    result = run("check", "--json", *files)
    reports = [json.loads(line) for line in result.output.splitlines()]
    assert result.exit_code == 3
    assert [report["file"] for report in reports] == list(map(str, files))
    assert [report["verdict"] for report in reports] == [
        "undetermined",
        *["unreadable"] * 3,
        "mismatch",
        "illegal",
        "legal",
    ]
    assert "folder" in reports[1]["problem"]["message"]
    keys = [
        "file",
        "game",
        "verdict",
        "finished",
        "winners",
        "scores",
        "problem",
        "warnings",
        "owed",
        "unchecked",
        "position",
    ]
    assert all(list(report)[: len(keys)] == keys for report in reports)


def test_python_gets_the_same_report_as_json(run, write):
    path = write(LOGS["illegal"][0])
    printed, report = json.loads(run("check", "--json", path).output), referee.check(path)
    assert {key: getattr(report, key) for key in printed} == printed
    assert (report.problem.rule, report.problem["line"]) == ("empty-cell", 4)


def test_options_and_rulings_override_the_log(run, write):
    path = write("game: bad-bones\nplayers: [Ann, Bo]\noptions: {floors: 2, houses: {Bo: 1}}\n")
    scores = json.loads(run("check", "--json", path, "--option", "floors=Ann:1").output)["scores"]
    assert scores == {"Ann": 4 + 15 + 15, "Bo": 8 + 3 + 15}
    refused = run("check", path, "--ruling", "all-fall=nobdy")
    assert (refused.exit_code, "did you mean 'nobody'" in refused.output) == (2, True)


def test_a_log_can_be_replayed_under_a_variant(run, write):
    path = write("game: bad-bones\nplayers: [Ann, Bo]\nposition: {round: 1}\nmoves:\n  - Ann: hero c3\n")
    assert [run("check", path, *rules).exit_code for rules in ([], ["--rules", "childrens-game"])] == [1, 0]


def test_a_ruleset_beside_the_log_is_found_and_its_mistake_is_no_foul(run, write):
    write('game "Mine" extends tic-tac-toe\nreplace define has-line = bord[a1] is player\n', "mine.rules")
    result = run("check", write(HEAD.replace("tic-tac-toe", "mine.rules")))
    assert result.exit_code == 2
    assert "mine.rules:2" in result.output
    assert "did you mean 'board'" in result.output


def test_what_could_not_be_checked_and_what_is_assumed_are_said(run):
    assert "secret" in run("check", ROOT / "scenarios/survival-begins/full-game.yaml").output.lower()
    damaged = "game: bad-bones\nplayers: [Ann, Bo]\nposition: {players: {Ann: {traps: [%s damaged]}}}\n"
    said = [run("check", "-", input=damaged % trap).output for trap in ("wall a1 rising", "catapult a1")]
    assert ["assumed" in text for text in said] == [True, False]


def test_control_characters_in_a_name_do_not_reach_the_terminal(run):
    result = run("check", "-", input='game: tic-tac-toe\nplayers: ["A\\e[2J\\u202e", Bo]\nmoves: [a1, b1]\n')
    assert "[2J" in result.output
    assert not {"\x1b", "\u202e"} & set(result.output)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_shows_an_example(run, command):
    assert f"  referee {command}" in run(command, "--help").output.partition("Example")[2]


def test_a_warm_check_imports_no_heavy_library(write):
    command = [sys.executable, "-X", "importtime", "-m", "referee", "check", write(LOGS["legal"][0])]
    subprocess.run(command, capture_output=True, check=True)
    imported = {
        line.rpartition("|")[2].strip()
        for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    assert "yaml" in imported
    assert "referee.language.model.lines" not in imported
    assert not imported & {"lark", "rich", "jinja2", "prompt_toolkit", "polib", "jsonschema"}
    assert not imported & {"referee.logs.chats.read", "referee.logs.sheets.read"}


@pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")
@pytest.mark.parametrize(("how", "code"), [("close", 141), ("interrupt", 130)])
def test_a_closed_pipe_and_ctrl_c_end_cleanly(write, how, code):
    path = write(LOGS["legal"][0])
    command = [*REFEREE, "check", "--json", *[path.name] * 5000]
    with subprocess.Popen(
        command,
        cwd=path.parent,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        process.stdout.readline()
        if how == "close":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        assert (process.wait(), process.stderr.read()) == (code, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_no_verdict(write):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [*REFEREE, "check", write(LOGS["legal"][0])], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (result.returncode, result.stderr.count("\n"), "can't be written" in result.stderr) == (2, 1, True)
