"""What worked with a release works now: its programs, and its logs, sheets and rulesets, once upgraded.

Each folder here was written by tools/freeze.py at a release, and stays as it is. The one exception is a
result that was wrong: correct its row, in the commit that corrects the referee.
"""

import json
import re
import runpy
import shutil
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import ROOT

import referee
from referee.language.earlier import Pinning, files_then, releases
from referee.language.loader import FileLoader, bundled_rulesets, locate
from referee.logs.read import parse_log

today = SimpleNamespace(**runpy.run_path(str(ROOT / "tools" / "freeze.py")))
RELEASES = sorted(path for path in Path(__file__).parent.glob("[0-9]*") if path.is_dir())


def slow_if_old(release):
    """Only the last release's files are read in the quick tests: older ones may need upgrading first."""
    return [] if release == RELEASES[-1] else [pytest.mark.slow]


def each_row(file, label="name"):
    rows = [
        pytest.param(release, row, id=f"{release.name}/{row[label]}", marks=slow_if_old(release))
        for release in RELEASES
        if (release / file).exists()
        for row in map(json.loads, (release / file).read_bytes().splitlines())
    ]
    assert rows, f"no release has a {file}"
    return pytest.mark.parametrize(("release", "row"), rows)


@pytest.fixture(scope="session")
def copy_of(tmp_path_factory):
    """A copy of a release's folder, which may be upgraded."""
    return cache(lambda release: shutil.copytree(release, tmp_path_factory.mktemp("copy") / release.name))


@pytest.fixture
def assert_same_result(copy_of, monkeypatch, run):
    """Checks a frozen log, and upgrades it first only if the referee asks for that."""

    def check(release, row):
        monkeypatch.chdir(release)
        log = row["log"]
        if (found := today.result(log)) != row["result"] and "referee upgrade" in str(today.checked(log)):
            (log := copy_of(release) / "game.yaml").write_bytes(row["log"].encode())
            assert run("upgrade", log).exit_code == 0
            found = today.result(log)
        assert found == row["result"], today.checked(log)["problem"]

    return check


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
def test_a_log_keeps_its_result(release, row, assert_same_result):
    assert_same_result(release, row)


@each_row("sheets.jsonl")
def test_a_sheet_keeps_its_result_and_its_table(release, row):
    assert today.result(release / row["name"]) == row["result"]
    position = today.checked(release / row["name"])["position"]
    assert {key: position[key] for key in row["position"]} == row["position"]


@each_row("positions.jsonl")
def test_play_goes_on_the_same_from_a_printed_position(release, row, assert_same_result):
    assert_same_result(release, row)


@pytest.mark.parametrize(
    ("release", "file"),
    [
        pytest.param(
            release, path.relative_to(release), id="/".join(path.parts[-3:]), marks=slow_if_old(release)
        )
        for release in RELEASES
        for path in sorted(release.glob("*/*.rules"))
    ],
)
def test_a_ruleset_still_loads(release, file, monkeypatch, copy_of, run):
    """Those in names/ lean on every name in the bundled rulesets, as users' variants may."""
    # By the same path as in the logs, so that it is compiled only once.
    monkeypatch.chdir(release)
    try:
        rules = referee.load_rules(file)
    except referee.RulesetError as error:
        assert f"referee upgrade {file}" in error.message
        assert run("upgrade", copy_of(release) / file).exit_code == 0
        rules = referee.load_rules(copy_of(release) / file)
    assert rules.name == file.stem


# ---- The earlier games that `upgrade` writes

UPGRADABLE = {folder.name: folder for folder in releases()}


@pytest.mark.parametrize("name", sorted(path.stem for path in RELEASES[-1].glob("[gv]*/*.rules")))
def test_the_last_releases_rulesets_are_kept_for_upgrading(name):
    """If this fails, copy the ruleset as it was, with its telling and catalogues, to rulesets/earlier/."""

    def logic(path):
        return [line for line in today.read(path).splitlines() if not line.lstrip().startswith("say ")]

    (frozen,) = RELEASES[-1].glob(f"[gv]*/{name}.rules")
    folder = UPGRADABLE.get(RELEASES[-1].name)
    kept = (
        frozen
        if name not in bundled_rulesets()
        else files_then(name, folder)[0]
        if folder
        else bundled_rulesets()[name]
    )
    assert logic(kept) == logic(frozen)


@pytest.mark.slow
@pytest.mark.parametrize(
    "release", [one for one in RELEASES if one.name in UPGRADABLE], ids=lambda one: one.name
)
def test_every_log_and_position_keeps_its_result_on_its_releases_game(release, tmp_path, monkeypatch):
    """As if each needed the upgrade, which a later change to a game may bring about."""
    monkeypatch.chdir(folder := shutil.copytree(release, tmp_path / "copy"))
    rows = [
        json.loads(line)
        for name in ("logs", "positions")
        for line in today.read(release / f"{name}.jsonl").splitlines()
    ]
    pinned = 0
    for row in rows:
        pinning, text = Pinning(UPGRADABLE[release.name], folder, FileLoader()), row["log"]
        games = parse_log(text.encode(), "game.yaml").games
        names = [pinning.name_of(pinning.pin(locate(game, folder))) for game in games]
        for path, copy in pinning.files.items():
            path.write_bytes(copy.encode())
        text, count = re.subn("(?m)^(game|遊戲)[:：].*", f"game: [{', '.join(names)}]", text)
        pinned += count and release.name in names[0]
        assert today.result(text) == row["result"], row["name"]
    assert pinned > len(rows) / 2
