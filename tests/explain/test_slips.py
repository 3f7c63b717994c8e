import json
import runpy

import pytest
from conftest import ROOT

from referee.explain.repair.search import find_slips
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.replay.outcome import play

BONES = """\
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 T2 T4 T5
  - Bo: draws T1 T2 T4 T5
  - round: 1
  - Ann: hero b3; places catapult a2; draws T3 L5 R5
  - Bo: hero d3; draws T3 L5 R5
  - round: 2
  - Ann: hero b4; draws L1 L1 R1
  - Bo: hero d4; places wall c4 rising; draws L4 L4 R4
  - expect: {players: {Ann: {traps: [catapult a2 damaged]}}}
  - expect: {players: {Bo: {hero: d4, traps: [wall c4 rising]}}}
  - round: 3
"""
TRAIN = """\
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H9 +2
  - Bo: takes remover Z4 H9 +3
  - Cy: takes peeker Z3 H9 +3
  - round: 1
  - Bo: removes Ann
  - Bo: shows H6
  - Cy: shows Z3
  - Bo: collects
  - expect: {players: {Bo: {masks: [H6, Z3]}}}
  - round: 2
  - Ann: adds
  - Ann: shows H1 H2
  - Bo: shows H4
  - Cy: shows H5
  - Cy: evacuates H4
  - expect: {players: {Cy: {evacuated: [H4], character: peeker Z3 H9 +3}}}
"""


def slipped(text, right, wrong):
    assert text.count(right) == 1
    return text.replace(right, wrong)


@pytest.mark.parametrize("text", [BONES, TRAIN], ids=["bones", "train"])
def test_a_legal_log_gets_no_suggestions(check, text):
    report = check(text, suggest=True)
    assert (report.verdict, report.help) == ("legal", {})


@pytest.mark.parametrize(
    ("text", "right", "wrong", "edit"),
    [
        (BONES, "places catapult a2", "places catapult a3", ("change", 7, "Ann: places catapult a2")),
        (BONES, " places wall c4 rising;", "", ("add", 11, "Bo: places wall c4 rising")),
        (BONES, "Bo: hero d3", "Ann: hero d3", ("player", 8, "Bo: hero d3; draws T3 L5 R5")),
        (BONES, "round: 3", "round: 4", ("change", 14, "round: 3")),
        (BONES, "  - round: 2\n", "  - Bo: hero d3; draws T3 L5 R5\n  - round: 2\n", ("remove", 9, None)),
        (TRAIN, "shows Z3", "shows Z2", ("change", 10, "Cy: shows Z3")),
        (TRAIN, "takes peeker Z3", "takes peeker Z8", ("change", 6, "Cy: takes peeker Z3 H9 +3")),
        (TRAIN, "Cy: evacuates H4", "Cy: collects", ("change", 18, "Cy: evacuates H4")),
        (TRAIN, "  - Ann: adds\n", "", ("add", 14, "Ann: adds")),
        (TRAIN, "  - Bo: collects\n", "", ("add", 11, "Bo: collects")),
        (TRAIN, "  - round: 2\n", "", ("add", 13, "round: 2")),
        (TRAIN, "Bo: collects", "Cy: collects", ("player", 11, "Bo: collects")),
    ],
    ids=lambda value: "" if value in (BONES, TRAIN) else str(value).strip(),
)
def test_the_first_suggestion_undoes_the_slip(check, text, right, wrong, edit):
    first = check(slipped(text, right, wrong), suggest=True).help.suggestions[0]
    assert (first.edits[0].kind, first.line, first.edits[0].new) == edit
    assert first.holds_to is None


def test_every_change_suggested_makes_the_log_hold(check):
    text = slipped(TRAIN, "shows H5", "shows H3")
    edits = [edit for one in check(text, suggest=True).help.suggestions for edit in one.edits]
    changes = [edit for edit in edits if edit.kind == "change"]
    assert changes
    for edit in changes:
        lines = text.splitlines()
        lines[edit.line - 1] = slipped(lines[edit.line - 1], edit.old, edit.new)
        assert check("\n".join(lines)).verdict == "legal", edit


def test_a_missing_line_of_several_moves(check):
    text = slipped(BONES, "  - Bo: hero d4; places wall c4 rising; draws L4 L4 R4\n", "")
    (edit,) = check(text, suggest=True).help.suggestions[0].edits
    assert (edit.kind, edit.line) == ("add", 11)
    assert edit.new.startswith("Bo: hero d4; places wall c4 rising; draws ")


def test_the_expect_itself_may_be_the_slip(check):
    text = slipped(BONES, "hero: d4,", "tower: 9,")
    (only,) = check(text, suggest=True).help.suggestions
    assert (only.line, [edit.kind for edit in only.edits]) == (13, ["expect", "fix"])


def test_with_two_slips_the_first_is_found_and_the_second_named(check):
    text = slipped(slipped(TRAIN, "shows Z3", "shows Z2"), "Cy: evacuates", "Ann: evacuates")
    first = check(text, suggest=True).help.suggestions[0]
    assert (first.edits[0].new, first.holds_to) == ("Cy: shows Z3", 18)


def test_a_missing_move_among_bare_moves(check):
    text = "game: tic-tac-toe\nplayers: [X, O]\nmoves:\n  - a1\n  - a2\n  - b2\n  - a3\n"
    report = check(text + "  - expect: {phase: over}\n", suggest=True)
    edits = [edit for one in report.help.suggestions for edit in one.edits]
    assert any(edit.kind == "add" and edit.line == 5 and edit.new.startswith("O: ") for edit in edits)


def test_nothing_is_applied_and_the_verdict_stands(run, write):
    path = write(text := slipped(TRAIN, "shows Z3", "shows Z2"))
    plain, helped = (json.loads(run("check", "--json", *flags, path).output) for flags in ([], ["--suggest"]))
    assert "suggestions" not in plain.pop("help")
    assert helped.pop("help")["search"]["out_of_time"] is False
    assert plain == helped
    result = run("check", "--suggest", path)
    assert (result.exit_code, path.read_text()) == (1, text)
    assert "1. line 10: change 'shows Z2' to 'shows Z3'" in result.output


def test_with_no_time_the_search_says_so(write):
    outcome = play(resolve_log(read_log(write(slipped(TRAIN, "shows Z3", "shows Z2")))))
    assert find_slips(outcome, seconds=0) == ([], 0, True)


def test_the_benchmark_runs(capsys):
    runpy.run_path(str(ROOT / "benchmarks" / "slips.py"))["main"](["--logs", "1", "--game", "bad-bones"])
    assert "| **bad-bones**, expect: table | 1 | 1 |" in capsys.readouterr().out
