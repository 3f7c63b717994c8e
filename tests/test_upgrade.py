"""`upgrade`, and the advice to run it. tests/releases/ tries it on all that the releases froze."""

import codecs
import json
import shutil

import openpyxl
import pytest
from conftest import ROOT

import referee

# Each test compiles a whole game several times.
pytestmark = pytest.mark.slow
OLD = 'game "Mine" extends survival-begins  # ours\ndefine mine = count(held)\noption target = 2\n'
# It takes for its own a name that the game has gained since.
CLASHING = 'game "Mine" extends bad-bones\ndefine trap-limit = 3\noption floors = trap-limit\n'
PLAYERS = "players: [Ann, Bo, Cy]\n"
OLD_POSITION = (
    "position: {round: 2, phase: showdown, players: {Ann: {table: [unknown], held: [H1, H2, H3]}}}\n"
    "moves:\n  - Ann: shows Z9\n"
)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_variant_that_restates_a_rule_plays_on_todays_game(write, run):
    rule = '"A played card comes from the hand."\n  require card in hand else "{player} holds {hand}"\n'
    path = write(f'game "Same" extends survival-begins\nreplace rule card-in-hand {rule}', "same.rules")
    logs = sorted((ROOT / "scenarios" / "survival-begins").glob("*.yaml"))
    own = [log for log in logs if "\ngame: survival-begins\n" in log.read_text("utf-8")]
    assert f"{len(own)} passed, 0 failed" in run("test", "--rules", path, *own).output
    assert "No file was changed" in run("upgrade", path).output


@pytest.mark.parametrize(
    ("base", "text", "release"),
    [
        ("survival-begins", "action mine\n  do discard(hand)", "1.0.0"),
        ("survival-begins", "each player has\n  played = 0", "1.0.0"),
        ("survival-begins", "define hand-size = 4", "1.1.0"),
        ("survival-begins", "add to rule character-dies\n  add needed to score", "1.1.0"),
        ("bad-bones", "define tower-cell = b2", "1.0.0"),
        ("bad-bones-solo", 'after every round\n  rule heroic-win "Mine."\n    add 0 to tower', "1.0.0"),
        ("rising-tide", 'replace rule tide-rises "Two more."\n  gives 5', "1.0.0"),
    ],
)
def test_a_variant_is_told_to_upgrade_and_then_loads(write, run, base, text, release):
    path = write(f'game "Mine" extends {base}\n{text}\n', "mine.rules")
    with pytest.raises(referee.RulesetError, match=f"release {release} .* referee upgrade .*mine.rules"):
        referee.load_rules(path)
    assert run("upgrade", path).exit_code == 0
    assert path.read_text("utf-8") == f'game "Mine" extends "{base}-{release}.rules"\n{text}\n'
    assert referee.load_rules(path).name == "mine"


@pytest.mark.parametrize("mistake", ["define mine = hnad", "define mine = held\ndefine yours = 1 +"])
def test_a_mistake_that_no_release_would_take_gets_no_advice_and_no_change(write, run, tmp_path, mistake):
    path = write(f'game "Mine" extends survival-begins\n{mistake}\n', "mine.rules")
    write("game: survival-begins\n" + PLAYERS + "position: {hled: []}\n")
    write("not: a log\n", "other.yaml")
    before = contents(tmp_path)
    assert "upgrade" not in (run("lint", path).output + run("check", tmp_path / "game.yaml").output).replace(
        str(tmp_path), ""
    )
    result = run("upgrade", tmp_path)
    assert result.exit_code == 0 and "mine.rules is left as it is" in result.output
    assert contents(tmp_path) == before


def test_it_keeps_the_original_and_the_encoding_and_does_its_work_once(write, run, tmp_path):
    original = codecs.BOM_UTF16_LE + OLD.replace("\n", "\r\n").encode("utf-16-le")
    path = write(original, "mine.rules")
    path.chmod(0o600)
    write(b"an earlier original", "mine.rules.original")
    assert "kept as mine.rules.original-2" in run("upgrade", tmp_path).output
    after = contents(tmp_path)
    assert (tmp_path / "mine.rules.original-2").stat().st_mode == path.stat().st_mode
    assert (after["mine.rules.original"], after["mine.rules.original-2"]) == (
        b"an earlier original",
        original,
    )
    wanted = OLD.replace("survival-begins", '"survival-begins-1.0.0.rules"').replace("\n", "\r\n")
    assert path.read_bytes() == codecs.BOM_UTF16_LE + wanted.encode("utf-16-le")
    assert "No file was changed" in run("upgrade", tmp_path).output
    assert contents(tmp_path) == after


def test_it_overwrites_no_file_that_has_the_copys_name(write, run):
    other = write("game of my own", "survival-begins-1.0.0.rules")
    run("upgrade", path := write(OLD, "mine.rules"))
    assert other.read_text() == "game of my own" and "survival-begins-1.0.0-2.rules" in path.read_text()


def test_a_log_with_an_old_position_keeps_its_verdict_and_its_lines(write, run):
    log = write("# survival-begins\n遊戲：屍數列車\n" + PLAYERS + OLD_POSITION)
    assert f"referee upgrade {log}" in referee.check(log).problem.message
    run("upgrade", log)
    report = referee.check(log)
    assert (report.verdict, report.problem.rule, report.problem.line) == ("illegal", "card-in-hand", 6)
    assert log.read_text("utf-8").startswith("# survival-begins\n遊戲：survival-begins-1.0.0.rules\n")
    assert "打出的牌必須來自自己的手牌" in run("check", log, "--lang", "zh-TW").output


def test_upgrading_a_log_upgrades_what_it_names_and_leaves_a_sound_variant_alone(write, run, tmp_path):
    (tmp_path / "rules").mkdir()
    write(CLASHING, "rules/mine.rules")
    sound = write('game "Few" extends bad-bones\noption houses = 2\n', "rules/few.rules")
    log = write("game:\n  - rules/mine.rules\n  - 'rules/few.rules'\n  - tar-pit\nplayers: [Ann, Bo]\n")
    run("upgrade", log)
    ann = referee.check(log).position["players"]["Ann"]
    assert (ann["tower"], ann["houses"], "tar" in ann["supply"]) == (3, 2, True)
    assert sound.read_text() == 'game "Few" extends bad-bones\noption houses = 2\n'


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_sheet_that_stacks_an_old_variant_is_upgraded(write, run, tmp_path, suffix):
    run("upgrade", write(CLASHING, "mine.rules"))
    rows = [["tar-pit night"], ["game", "mine.rules", "tar-pit"], ["round", "Ann", "Bo"]]
    sheet = write("\n".join(map(",".join, rows)), f"game.{suffix}")
    if suffix == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(sheet)
    assert f"referee upgrade {sheet}" in referee.check(sheet).problem.message
    run("upgrade", sheet)
    assert referee.check(sheet).game == "mine+tar-pit-1.1.0"


def test_an_upgraded_variant_can_still_be_stacked_on_its_game(write, run):
    run("upgrade", path := write(CLASHING, "mine.rules"))
    output = run("check", "--json", "--rules", path, write("game: bad-bones\nplayers: [Ann, Bo]\n")).output
    assert json.loads(output)["position"]["players"]["Ann"]["tower"] == 3


def test_a_file_that_cannot_be_written_is_reported_and_stays(write, run, tmp_path):
    (path := write(OLD, "mine.rules")).chmod(0o444)
    result = run("upgrade", path, tmp_path / "missing.yaml")
    assert result.exit_code == 2 and "read-only" in result.output and "missing.yaml" in result.output
    assert path.read_text() == OLD and not list(tmp_path.glob("*.original"))


def test_nothing_else_needs_the_earlier_games(write, monkeypatch, tmp_path):
    shutil.copytree(ROOT / "rulesets", tmp_path / "rulesets", ignore=shutil.ignore_patterns("earlier"))
    monkeypatch.setattr("referee.language.earlier.bundled", lambda folder: tmp_path / folder)
    with pytest.raises(referee.RulesetError) as error:
        referee.load_rules(write(OLD, "mine.rules"))
    assert [fault.place.line for fault in error.value.faults] == [2]
    assert [path.name for path in ROOT.glob("referee/**/*.py") if "earlier/" in path.read_text("utf-8")] == [
        "earlier.py"
    ]


def test_a_variant_works_at_its_own_place_and_through_a_link(write, run, tmp_path):
    (tmp_path / "club").mkdir()
    (link := tmp_path / "club" / "ours.rules").symlink_to(real := write(OLD, "mine.rules"))
    run("upgrade", link.parent)
    assert [referee.load_rules(path).name for path in (real, link)] == ["mine", "ours"]
    assert link.is_symlink() and (tmp_path / "mine.rules.original").read_text() == OLD


def test_a_missing_copy_is_written_again(write, run):
    path = write('game "Mine" extends "tar-pit-1.1.0.rules"\n', "mine.rules")
    assert "bad-bones-1.1.0.rules" in run("upgrade", path).output
    assert referee.load_rules(path).name == "mine"


def test_a_file_that_loads_can_be_kept_to_a_release(write, run):
    write(
        'game "Wide" extends bad-bones\ngrid a to f, 1 to 5\ndefine neighbour = next(player)\n', "wide.rules"
    )
    log = write(
        "game: wide.rules\nplayers: [Ann, Bo]\nposition: {phase: march, players: {Ann: {skeletons: [R2]}}}"
    )
    run("upgrade", log)
    assert referee.check(log).position["players"]["Ann"]["skeletons"] == ["R2 e2 left"]
    own = write('game "Own" extends bad-bones-solo\noption rounds = 1 "Bonus rounds."\n', "own.rules")
    solo = write("game: own.rules\nplayers: [Ann]\nposition: {phase: spawn}\nmoves: [draws T1 T2 T3]\n")
    assert referee.check(solo).finished
    assert run("upgrade", "--release", "0.9", own).exit_code == 2
    run("upgrade", "--release", "1.0.0", solo)
    run("upgrade", "--release", "1.1.0", solo.parent)
    assert not referee.check(solo).finished
