"""What worked with a release works now: its programs, logs, sheets and rulesets.

Each folder here was written by tools/freeze.py at a release, and stays as it is. The one exception is a
result that was wrong: correct its row, in the commit that corrects the referee.
"""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import ROOT

import referee

today = SimpleNamespace(**runpy.run_path(str(ROOT / "tools" / "freeze.py")))
RELEASES = sorted(path for path in Path(__file__).parent.glob("[0-9]*") if path.is_dir())


def each_row(file, label="name"):
    rows = [
        pytest.param(release, row, id=f"{release.name}/{row[label]}")
        for release in RELEASES
        if (release / file).exists()
        for row in map(json.loads, (release / file).read_bytes().splitlines())
    ]
    assert rows, f"no release has a {file}"
    return pytest.mark.parametrize(("release", "row"), rows)


def lost(then, now):
    return sorted(set(then) - set(now))


@each_row("commands.jsonl")
def test_a_command_keeps_its_flags_and_arguments(release, row):
    assert lost(row["facts"], today.command_facts(today.commands()[row["name"]])) == []


@each_row("calls.jsonl", "line")
def test_a_call_keeps_its_exit_code_keys_and_columns(release, row):
    now = today.call(row["line"], row["input"], row["files"])
    assert now["exit"] == row["exit"]
    assert lost(row["keys"], now["keys"]) == []
    # Programs read CSV by position too, so a new column goes at the end.
    assert now["columns"][: len(row["columns"])] == row["columns"]


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_python_keeps_its_names_and_parameters(release):
    assert lost(today.read(release / "python.txt").splitlines(), today.python_facts()) == []


@each_row("logs.jsonl")
def test_a_log_keeps_its_result(release, row, monkeypatch):
    monkeypatch.chdir(release)
    assert today.result(row["log"]) == row["result"], today.checked(row["log"])["problem"]


@each_row("sheets.jsonl")
def test_a_sheet_keeps_its_result_and_its_table(release, row):
    assert today.result(release / row["name"]) == row["result"]
    position = today.checked(release / row["name"])["position"]
    assert {key: position[key] for key in row["position"]} == row["position"]


@each_row("positions.jsonl")
def test_play_goes_on_the_same_from_a_printed_position(release, row, monkeypatch):
    monkeypatch.chdir(release)
    assert today.result(row["log"]) == row["result"], today.checked(row["log"])["problem"]


@pytest.mark.parametrize(
    ("release", "file"),
    [
        pytest.param(release, path.relative_to(release), id="/".join(path.parts[-3:]))
        for release in RELEASES
        for path in sorted(release.glob("*/*.rules"))
    ],
)
def test_a_ruleset_still_loads(release, file, monkeypatch):
    """Those in names/ lean on every name in the bundled rulesets, as users' variants may."""
    # By the same path as in the logs, so that it is compiled only once.
    monkeypatch.chdir(release)
    assert referee.load_rules(file).name == file.stem
