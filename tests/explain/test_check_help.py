import json
import subprocess
import sys

import pytest
from samples import TRAIN

from referee.explain.repair.help import readings_that_make_legal, unknown_help
from referee.explain.repair.trials import Budget
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.replay.outcome import play
from referee.resources import bundled

NEVER_SHOWN = TRAIN + "  - Ann: shows H4\n  - Cy: shows Z8\n  - Cy: collects\n"
OWN_TIE = TRAIN + ("  - Ann: adds; shows H7 H7\n  - Bo: shows Z1\n  - Cy: shows H2\n  - round: 2\n")


def fitting(report, verdict="legal"):
    return [
        value for case in report.help.unknown.cases if case.verdict == verdict for value in case["values"]
    ]


def test_the_values_of_an_unknown_card(check, run, write):
    report = check(NEVER_SHOWN)
    assert (report.verdict, report.help.unknown.tried) == ("undetermined", 198)
    assert fitting(report) == ["H5", "H6", "H7", "H8"]
    assert "legal if Bo's card (round 1) was H5 to H8" in run("check", write(NEVER_SHOWN)).output


def test_each_value_agrees_with_writing_it_in(check):
    text = NEVER_SHOWN.replace("Cy: collects", "Bo: collects")
    fits = fitting(check(text))
    for card in ("H1", "H3", "H4", "H8", "H9", "H99", "Z1", "Z4", "Z5", "Z99"):
        written = text.replace("- Cy: shows", f"- Bo: shows {card}\n  - Cy: shows")
        assert (check(written).verdict == "legal") == (card in fits), card


def test_a_known_hand_narrows_the_values(check):
    text = NEVER_SHOWN.replace("- Bo: takes", "- Bo: draws H1 H6 Z9; takes")
    assert fitting(check(text)) == ["H6"]


def test_values_with_different_results_are_told_apart(run, write):
    path = write("""
        game: survival-begins
        players: [Ann, Bo, Cy]
        rulings: {mask-count: values}
        position:
          round: 2
          phase: showdown
          players:
            Ann: {character: adder Z2 H4 +2, table: [H4]}
            Bo: {character: adder Z2 H4 +2, table: [unknown]}
            Cy: {character: adder Z19 H1 +2, score: 10, evacuated: [H1], table: [Z8]}
        moves:
          - Cy: collects
    """)
    output = run("check", path).output
    assert "was H5 or H6: scores so far: Ann 0, Bo 0, Cy 10" in output
    assert "was H7 or H8: Cy wins (Ann 0, Bo 0, Cy 12)" in output


def test_a_later_unknown_is_not_called_legal(check, run, write):
    text = NEVER_SHOWN + "  - round: 2\n  - Ann: shows H4\n  - Ann: collects\n"
    report = check(text)
    assert (fitting(report), fitting(report, "undetermined")) == ([], ["H5", "H6", "H7", "H8"])
    assert "it holds as far as line 13" in run("check", write(text)).output


def test_if_no_value_fits_the_line_is_illegal(check):
    report = check(NEVER_SHOWN.replace("collects", "lures Z8 to Cy"))
    assert (report.verdict, report.problem.line, report.problem.rule) == ("illegal", 10, "lure")


def test_several_unknowns_are_named_and_not_tried(check):
    unknown = check(NEVER_SHOWN.replace("  - Ann: shows H4\n", "")).help.unknown
    assert [one.name for one in unknown.missing] == ["Ann's card (round 1)", "Bo's card (round 1)"]
    assert (unknown.not_tried, unknown.cases) == ("several", [])


def test_with_no_time_nothing_is_claimed(write):
    def outcome(text):
        return play(resolve_log(read_log(write(text))))

    unknown = unknown_help(outcome(NEVER_SHOWN), Budget(0))
    assert (unknown.not_tried, unknown.cases) == ("time", [])
    assert readings_that_make_legal(outcome(OWN_TIE), Budget(0)) == []


def test_a_ruling_that_would_make_the_log_legal(check, run, write):
    report = check(OWN_TIE)
    assert (report.verdict, report.help.rulings) == ("illegal", [{"ruling": "own-tie", "reading": "void"}])
    assert "legal with --ruling own-tie=void" in run("check", write(OWN_TIE)).output


def test_a_ruling_that_only_puts_off_the_problem_is_not_mentioned(check):
    assert check(OWN_TIE + "  - round: 9\n").help.rulings == []


def test_a_ruling_that_would_mend_a_mismatch(check):
    report = check("""
        game: bad-bones
        players: [Ann, Bo]
        position:
          round: 4
          phase: march
          players:
            Ann: {hero: e5, traps: [treasure b2, wall b1 rising], skeletons: [L1 a1 right]}
        moves:
          - expect: {players: {Ann: {skeletons: [L1 b1 down]}}}
    """)
    assert report.verdict == "mismatch"
    assert report.help.rulings == [{"ruling": "treasure-lure", "reading": "disarms"}]


def test_a_foul_has_its_cause_and_the_moves_instead(run, write):
    path = write("game: tic-tac-toe\nplayers: [X, O]\nmoves:\n  - b2\n  - b2\n")
    found = json.loads(run("check", "--json", path).output)["help"]
    assert [reason["line"] for reason in found["because"]] == [4]
    assert len(found["legal_instead"]) + found["more"] == 8
    assert f"legal instead: {' · '.join(found['legal_instead'])} · 5 more" in run("check", path).output


def test_a_legal_log_imports_none_of_the_help(write):
    code = (
        "import sys; from referee.cli import main\n"
        "try: main(['check', '--suggest', sys.argv[1]])\n"
        "finally: print([name for name in sys.modules "
        "if name.startswith(tuple(f'referee.explain.{part}' for part in ('checking', 'fouls', 'repair')))])"
    )
    result = subprocess.run([sys.executable, "-c", code, write(TRAIN)], capture_output=True, text=True)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "['referee.explain.checking']")


@pytest.mark.parametrize(
    "call",
    [
        ["check", "scenarios/bad-bones/trap-not-on-skeleton.yaml"],
        ["explain", "scenarios/bad-bones/full-game.yaml"],
        ["ask", "survival-begins", "who wins Z8 H4 H6"],
    ],
)
def test_a_common_answer_imports_no_tree_and_no_search(call):
    code = (
        "import sys; from referee.cli import main\n"
        "try: main(sys.argv[1:])\n"
        "finally: print([name for name in sys.modules if name.startswith('referee.explain.') "
        "and name.endswith(('conditions', 'search'))])"
    )
    top = bundled("scenarios").parent
    result = subprocess.run([sys.executable, "-c", code, *call], capture_output=True, text=True, cwd=top)
    assert result.stdout.splitlines()[1:][-1] == "[]"


def test_a_sum_and_a_tie(run, write):
    path = write("""
        game: bad-bones
        players: [Ann, Bo, Cy]
        position:
          round: 8
          phase: over
          players:
            Ann: {tower: 1, houses: 5, supply: []}
            Bo: {tower: 4, houses: 1, supply: []}
            Cy: {tower: 0}
    """)
    headline, *scores = run("check", path).output.splitlines()[:4]
    assert headline.endswith("legal: Bo wins: tied on 19 points, so the higher tower wins (Ann 1, Bo 4)")
    assert scores == [
        "  Ann scores 19: 4 for 1 floor and 15 for 5 houses.",
        "  Bo scores 19: 16 for 4 floors and 3 for 1 house.",
        "  Cy is out, and has no score.",
    ]


def test_an_unknown_score_is_not_called_out(run, write):
    path = write("game: bad-bones\nplayers: [Ann, Bo]\nposition: {players: {Ann: {tower: unknown}}}\n")
    assert "scores so far: Ann ?, Bo 46" in run("check", path).output


def test_many_warnings_are_cut_short(run, write):
    path = write(TRAIN + "  - expect: {players: {Ann: {hand: [H1, H2, unknown]}}}\n" * 13)
    output = run("check", path).output
    assert (output.count("warning (line"), "warnings not shown: 3" in output) == (10, True)
