import json
import re

import pytest
from conftest import ROOT

from benchmarks.gaps import try_gap

SCENARIO = (ROOT / "scenarios" / "bad-bones" / "full-game.yaml").read_text("utf-8")
WHOLE = re.sub(r"  - expect: .*\n", "", SCENARIO.partition("\nresult:")[0])
NO_DRAWS = re.sub(r"; draws .*|  - \w+: draws .*\n", "", WHOLE)
OWN = re.sub(r"  - Bo: .*\n", "", WHOLE)
LAST_TABLE = "  - expect: {players: {Ann: {tower: 3, houses: 5}, Bo: {tower: 0}}}\n"
CARDS = "game: survival-begins\nplayers: [Ann, Bo, Cy]\nmoves:\n"


def bones(*lines, players="Ann, Bo"):
    return f"game: bad-bones\nplayers: [{players}]\nmoves:\n" + "".join(f"  - {line}\n" for line in lines)


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize("first", range(60, 160, 20))
def test_a_gap_never_gives_a_foul_or_an_untruth(first):
    tried = {seed: one for seed in range(first, first + 20) if (one := try_gap(seed))}
    assert len(tried) > 8
    assert {seed: faults for seed, (_notes, faults) in tried.items() if faults} == {}


@pytest.mark.parametrize(
    ("text", "cause"), [(NO_DRAWS, "leaves out 10 “draws” moves"), (OWN, "leaves out the moves of Bo")]
)
def test_it_says_first_that_no_foul_was_found(check, text, cause):
    report = check(text)
    assert (report.verdict, report.winners, report.scores["Bo"]) == ("undetermined", [], "unknown")
    assert report.problem.message.startswith("no foul found in 5 rounds") and cause in report.problem.message


@pytest.mark.parametrize("notes", [NO_DRAWS, OWN])
@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ("hero c1; places", "hero a5; places", "hero-step"),
        ("places wall b3 rising", "places wall c3 rising", "trap-not-on-tower"),
        ("hero e2; places wall d1 rising", "hero e2; places wall d1 rising; places treasure a1", "one-trap"),
    ],
)
def test_a_foul_that_rests_on_no_gap_is_found(check, notes, old, new, rule):
    report = check(text := notes.replace(old, new))
    assert (report.verdict, report.problem.line) == ("illegal", line_of(text, new))
    assert rule in report.problem.rule


def test_a_catapult_aimed_at_its_owner_is_a_foul_on_any_table(check):
    lines = ["Ann: hero d2; places catapult e5", "Bo: hero b2", "Cy: hero b2", "Ann: catapults e5 to {}"]
    text = bones(*lines, players="Ann, Bo, Cy")
    assert [check(text.format(name)).verdict for name in ("Bo", "Ann")] == ["undetermined", "illegal"]


@pytest.mark.parametrize("notes", [NO_DRAWS, OWN])
def test_a_last_table_gives_the_winner_and_the_standings_mark_it(check, run, tmp_path, notes):
    report = check(notes + "\n" + LAST_TABLE)
    assert (report.verdict, report.finished, report.winners) == ("undetermined", True, ["Ann"])
    assert "its notes have gaps" in " ".join(run("standings", tmp_path).output.split())


def test_the_advised_line_settles_the_scores(check):
    whole, advice = check(WHOLE), check(NO_DRAWS).help.gaps.settle
    keys = set(re.findall(r"(\w+): \[?…", advice))
    players = whole.position["players"]
    table = {name: {key: own[key] for key in keys} for name, own in players.items()}
    report = check(f"{NO_DRAWS}\n  - expect: {json.dumps({'players': table})}\n")
    assert (report.scores, report.winners) == (whole.scores, whole.winners)


@pytest.mark.parametrize(
    ("old", "new"),
    [("draws T3 L3 T4", "draws ?"), ("wall d1 rising", "wall ? rising"), ("Ann: hero e2", "Ann: hero ?")],
)
def test_a_question_mark_hides_no_later_foul(check, old, new):
    text = WHOLE.replace(old, new)
    assert check(text).verdict in ("legal", "undetermined")
    report = check(text := text.replace("hero c1; places", "hero a5; places"))
    assert (report.problem.rule, report.problem.line) == ("hero-step", line_of(text, "hero a5"))


def test_a_missing_choice_is_a_foul_with_a_way_to_write_it(check):
    report = check(WHOLE.replace("Ann: hero e2; ", "Ann: "))
    assert report.verdict == "illegal" and "'Ann: hero ?'" in report.problem.message


def test_legal_instead_has_no_move_that_may_be_a_foul(run, write):
    lines = [f"Ann: hero {at}; places wall {at} rising\n  - Bo: hero {at}" for at in ("b2", "b3", "b4")]
    output = run("check", write(bones(*lines))).output
    assert "legal instead: passes\n" in output and "other moves may have been legal too" in output


@pytest.mark.parametrize("slip", ["plces wall b3 rising", "wall b3 rising"])
def test_a_slip_in_an_own_record_blames_nobody(check, slip):
    report = check(text := OWN.replace("places wall b3 rising", slip))
    assert (report.verdict, report.problem.line) == ("unreadable", line_of(text, slip))
    assert "'places'" in report.problem.message or "like: places wall b3 rising" in report.problem.message


def test_a_fix_after_a_gap_is_of_the_table_between_the_rounds(check):
    lines = ["round: 1", "Ann: shows H4", "Bo: shows H6", "Cy: shows Z8; collects"]
    lines += ["fix: {conductor: Bo}", "round: 2"]
    report = check(CARDS + "".join(f"  - {line}\n" for line in lines))
    assert (report.verdict, report.position["conductor"]) == ("undetermined", "Bo")


def test_a_fix_gives_what_an_unwritten_draw_gave(check):
    fix = "fix: {players: {Bo: {character: remover Z6 H8 +4}}}"
    lines = ["Ann: takes adder Z5 H8 +4", "Cy: takes remover Z4 H6 +3", fix, "round: 1", "Bo: plays H4"]
    report = check(CARDS + "".join(f"  - {line}\n" for line in lines))
    assert report.position["players"]["Bo"]["character"] == "remover Z6 H8 +4"


def test_a_position_printed_after_a_gap_can_be_played_on(check, run, write):
    head = "game: othello\nplayers: [Black, White]\n"
    notes = write(head + "moves:\n" + "".join(f"  - Black: {at}\n" for at in ("d3", "b3", "c4", "f5", "f6")))
    report = check(head + run("show", "--yaml", notes).stdout + "moves:\n  - White: f4\n  - Black: h8\n")
    assert (report.verdict, report.finished) == ("undetermined", False)
    assert "The position has gaps" in report.problem.message


@pytest.mark.parametrize("notes", [NO_DRAWS, OWN])
def test_the_other_commands_go_to_the_end(run, write, notes):
    path = write(notes)
    shown = json.loads(run("show", "--json", path).output)["position"]["players"]
    assert (shown["Ann"]["hero"], shown["Bo"]["tower"]) == ("c1", "unknown")
    assert "skeletons: unknown" in run("show", path).output
    assert "Round 5" in run("explain", path).output and "round 5" in run("report", path, "-o", "-").output


def test_record_goes_on_in_a_log_with_no_draws(run, write):
    path = write(bones("Ann: hero d2", "Bo: hero b2", "Ann: hero e2", "Bo: hero b1"))
    run("record", path, input="next\nAnn: hero a5\nAnn: hero e3\n")
    assert "hero e3" in path.read_text() and "hero a5" not in path.read_text()


def test_an_expect_stands_after_unwritten_draws_though_a_concession_follows(check):
    text = bones("expect: {players: {Ann: {skeletons: [L1, R1, T2, T4]}}}", "Bo: concedes")
    assert check(text.replace("bad-bones", "conceding")).verdict == "undetermined"


def test_record_goes_on_past_a_card_that_was_never_shown(run, write):
    lines = ["Ann: takes adder Z5 H8 +4", "Bo: takes remover Z6 H8 +4", "Cy: takes remover Z4 H6 +3"]
    lines += ["round: 1", "Ann: shows H4", "Cy: shows Z8; collects", "round: 2", "Bo: shows H4"]
    path = write(CARDS + "".join(f"  - {line}\n" for line in lines))
    output = run("record", path, input="Cy: shows H2\n").output
    assert path.read_text().endswith("Cy: shows H2\n") and "can't go on" not in output


def test_the_advised_line_shows_how_to_write_a_damaged_trap(check):
    assert check(NO_DRAWS).help.gaps.settle.endswith("catapult a1 damaged")


def test_an_expect_may_follow_a_round_in_which_the_writer_had_to_pass(check):
    head = "game: othello\nplayers: [Black, White]\nmoves:\n  - White: c3\n"
    assert check(head + "  - expect: {round: 3}\n  - White: b4\n").verdict == "undetermined"


def test_an_expect_may_follow_a_round_in_which_the_writer_had_no_line(check):
    lines = ["Cy: takes remover Z3 H3 +2", "round: 1", "expect: {round: 2, conductor: Bo}", "round: 2"]
    assert check(CARDS + "".join(f"  - {line}\n" for line in lines)).verdict == "undetermined"
