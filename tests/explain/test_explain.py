"""referee explain --trace, and the same steps as JSON."""

import json

import pytest
from conftest import ROOT
from samples import BONES, TRAIN

from referee.explain.explanation import explain
from referee.explain.focus import Focus, select
from referee.explain.steps import build_tree
from referee.explain.trace import event_data
from referee.logs.notation.write import Writer
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.replay.outcome import play
from referee.replay.stepper import Recording


def march(ann, *lines, others="Bo: {}", players="Ann, Bo"):
    position = f"{{round: 4, phase: march, players: {{Ann: {{{ann}}}, {others}}}}}"
    return more(f"game: bad-bones\nplayers: [{players}]\nposition: {position}\nmoves:\n", *lines)


def more(log, *lines):
    return log + "".join(f"  - {line}\n" for line in lines)


THIEF = march("hero: a5, traps: [treasure c2], skeletons: [L2 b2 right, T4 d1 down]")


@pytest.fixture
def ask(run, write):
    return lambda log, *words: json.loads(run("explain", write(log), "--json", *words).output)


@pytest.fixture
def text(run, write):
    return lambda log, *words: run("explain", write(log), "--trace", *words).output


def steps(found):
    return {step["rule"]: step for event in found["events"] for step in event["steps"]}


def test_why_a_piece_faces_as_it_does(ask, text):
    found = steps(ask(THIEF, "--cell", "D2"))
    assert list(found) == ["skeleton-step", "skeleton-stops", "treasure-lures"]
    assert found["treasure-lures"]["changes"] == ["T4 d2 down → T4 d2 left"]
    assert found["treasure-lures"]["saw"] == ["way-to(c2, d2) = left"]
    lines = text(THIEF, "--cell", "d2").splitlines()
    assert len(lines) <= 8
    sentence = (
        "A skeleton that stops beside the treasure, and not diagonally, turns to face it, even on an arrow."
    )
    assert f"    treasure-lures (printed): {sentence}" in lines


def test_the_rule_that_was_outranked_is_given(ask, text):
    assert steps(ask(THIEF, "--cell", "c2"))["treasure-covers"]["outranked"] == ["arrow-turns"]
    output = text(THIEF, "--rule", "arrow-turns")
    assert "it outranks arrow-turns (printed)" in output
    assert "'arrow-turns' never applied" in output


def test_a_rule_that_nearly_applied_is_given_with_what_it_saw(ask):
    step = steps(ask(march("hero: a5, skeletons: [T3 c1 down]"), "--cell", "c2"))["arrow-turns"]
    assert (step["outcome"], step["saw"][:2]) == (
        "not applied",
        ["arrow[c2] = down", "skeleton.facing = down"],
    )
    beside = march("hero: e5, traps: [treasure b2, wall b1 rising], skeletons: [L1 a1 right]")
    assert steps(ask(beside, "--cell", "b1"))["treasure-disarms"]["rulings"] == {"treasure-lure": "facing"}
    ruled = steps(ask(beside, "--cell", "b1", "--ruling", "treasure-lure=disarms"))
    assert (ruled["treasure-disarms"]["outcome"], ruled["treasure-disarms"]["outranked"]) == (
        "applied",
        ["wall-deflects"],
    )


def test_a_facing_that_was_set_in_an_earlier_round_is_found(ask):
    log = march(
        "hero: e5, traps: [wall a1 falling], skeletons: [L1]",
        *("Ann: draws R1 R1 R1", "Bo: draws T1 T1 T1", "Ann: hero e4", "Bo: hero b2"),
    )
    told = [(e["round"], s["rule"]) for e in ask(log, "--cell", "a3")["events"] for s in e["steps"]]
    assert told == [(4, "wall-deflects"), (5, "skeleton-step"), (5, "skeleton-stops")]


def test_a_chain_goes_on_through_its_owners_choice(ask):
    log = march("hero: e5, traps: [dragon b1], skeletons: [L1 a1 right]", "Ann: repels L1 down")
    found = ask(log, "--cell", "b2")
    assert [event["move"] for event in found["events"]] == [None, "repels L1 down"]
    assert found["notes"] == ["Ann's b2 now holds L1 b2 down"]


def test_who_won_a_round_is_told_once_in_a_few_lines(ask, text):
    log = more(TRAIN, "Ann: shows Z5", "Bo: shows H2", "Cy: shows H3", "Bo: collects")
    found = steps(ask(log, "--round", 1, "--score"))
    assert found["total-tie"]["saw"][:2] == ["humans = 5", "zombies = 5"]
    assert found["total-tie"]["outranked"] == ["side-totals"]
    assert found["winning-card"]["gave"] == "winner = Bo"
    assert len(text(log, "--round", 1, "--score").splitlines()) <= 9
    assert text(log).count("humans = 5") == 1


def test_a_score_is_summed_and_traced(ask, text):
    log = march(
        "tower: 3, houses: 2, supply: [wall], traps: [dragon d2 damaged, catapult a4 damaged], "
        "skeletons: [L3 b3 right]",
        others="Bo: {tower: 1, skeletons: [T3 c2 down]}",
    )
    output = text(log, "--score", "--player", "Ann")
    assert output.startswith("Ann scores 19: 8 for 2 floors, 6 for 2 houses, 2 for a damaged dragon, 1 for")
    assert "tower = 2: 3 → 2 in round 4 (tower-raid)" in output
    assert len(output.splitlines()) <= 8
    bo = ask(log, "--score")["score"]["players"]["Bo"]
    assert (bo["score"], bo["out"], bo["steps"][0]["outcome"]) == (None, True, "not applied")


def test_a_tie_is_broken_in_the_open(text):
    others = "Bo: {tower: 4, houses: 1, supply: []}, Cy: {houses: 1, skeletons: [T1 a5 down]}"
    output = text(march("tower: 1, supply: []", others=others, players="Ann, Bo, Cy"), "--score")
    assert "Bo wins: tied on 19 points, so the higher tower wins (Ann 1, Bo 4)." in output


def test_a_team_wins_together(run):
    output = run("explain", ROOT / "scenarios" / "teams" / "scores-are-added.yaml", "--trace").output
    assert "win together" in output
    assert "share the win" not in output


def test_what_was_filled_in_is_shown_and_bookkeeping_is_not(ask, text):
    log = more(TRAIN, "Ann: adds", "Bo: removes Ann", "Ann: shows H4")
    filled = [(e["player"], e["move"], e["filled"]) for e in ask(log, "--round", 1)["events"] if e["filled"]]
    assert filled[0] == ("Ann", "plays ?", "secret")
    output = text(log)
    assert "filled in: Ann: plays ?; draws ? · Bo: plays ?; draws ?" in output
    assert "lost-played" not in output
    assert "fired" not in text(march("traps: [wall a1 falling], skeletons: [L1]"), "--cell", "a1")


def test_a_line_is_told_with_what_it_set_off_for_its_player(ask):
    found = ask(BONES, "--line", 8)
    assert [event["move"] for event in found["events"]] == ["hero d2", "passes", None, "draws T3 T3 L4"]
    assert {step["player"] for event in found["events"] for step in event["steps"]} == {"Bo"}


def test_a_player_is_told_of_moves_against_them(ask):
    log = more(TRAIN, "Ann: shows H4", "Bo: shows H6", "Cy: shows Z8; lures Z8 to Ann")
    assert "character-dies" in steps(ask(log, "--player", "Ann"))
    assert "character-dies" not in steps(ask(TRAIN, "--player", "Ann"))


def test_a_rule_gives_its_last_use_and_the_other_rounds(ask):
    found = ask(BONES, "--rule", "hero-step")
    assert [event["line"] for event in found["events"]] == [11]
    assert found["notes"] == ["Other rounds where hero-step applied: 1. Add --round to see one."]
    assert [event["line"] for event in ask(BONES, "--rule", "hero-step", "--round", 1)["events"]] == [7, 8]


def test_a_mismatch_is_explained_by_what_led_to_it(run, write):
    log = march("skeletons: [L3 b3 right]", "expect: {players: {Ann: {tower: 4}}}")
    result = run("explain", write(log), "--line", 5)
    assert result.exit_code == 1
    assert "the hero on the tower is no defence" in result.output


def test_a_choice_of_moves_is_owed_as_one(ask, write):
    write(
        """
        game "Choice"
        players 2
        phase play: in turn
          must begin
        move begin "begins"
          rule goes-on "Whoever begins must go left or right, and then stop."
            ask player to west or east
            ask player to halt
        move west "goes west"
          rule goes-on, continued
            require round > 0 else "play has not begun"
        move east "goes east"
          rule goes-on, continued
            require round > 0 else "play has not begun"
        move halt "halts"
          rule goes-on, continued
            require round > 0 else "play has not begun"
        """,
        "choice.rules",
    )
    step = steps(ask("{game: choice.rules, players: [Ann, Bo], moves: [begins]}"))["goes-on"]
    assert step["changes"] == ["Ann owes 'goes west' or 'goes east'", "Ann owes 'halts'"]


def test_a_rule_that_didnt_apply_is_given_with_its_condition(text):
    assert "hero-guards applies only: when cell is hero" in text(THIEF, "--rule", "hero-guards")


def test_values_from_a_loop_are_not_paired_wrongly(ask):
    step = steps(ask("{game: othello, players: [A, B], moves: [d3, c3, c4]}", "--cell", "d4"))["outflank"]
    assert step["saw"] == ["mine = black"]
    assert step["changes"] == ["board c4 none → black", "board d4 white → black"]


@pytest.mark.parametrize(
    ("words", "status", "rule"),
    [
        (["--try", "Bo: places dragon b1"], 0, None),
        (["--try", "Bo：places dragon b1；repels T2 down"], 0, None),
        (["--try", "Bo: places wall b1 rising"], 1, "trap-not-on-skeleton"),
        (["--try", "Bo: places dragon a2", "--try", "Bo: retrieves a2"], 1, "one-trap-action"),
        (["--try", "Bo: hero e1", "--line", 10], 0, None),
        (["--try", "Bo: hero a5", "--line", 10], 1, "hero-step"),
        (["--try", "Ann: places wall c3 rising", "--line", 10], 1, "trap-not-on-tower"),
        (["--try", "Bo: places wal b1"], 2, None),
        (["--try", "Zed: passes"], 2, None),
        (["--try", "passes"], 2, None),
        (["--try", ""], 2, None),
    ],
)
def test_a_tried_move_gets_checks_exit_status(run, write, words, status, rule):
    log = write(BONES)
    result = run("explain", log, "--json", *words)
    found = json.loads(result.output)
    assert (result.exit_code, (found["problem"] or {}).get("rule")) == (status, rule)
    assert run("explain", log, *words).exit_code == status
    assert log.read_text() == BONES


def test_a_move_that_cant_be_judged_yet_is_not_called_legal(ask):
    found = ask(BONES.removesuffix("  - Bo: hero c2\n"), "--try", "Ann: places wall c3 rising")
    assert found["verdict"] == "undetermined"
    assert "Bo is to move the hero" in found["problem"]["message"]


def test_a_tried_move_is_not_credited_with_the_lines_that_waited_for_it(ask):
    log = more(TRAIN, "Ann: shows H4", "Cy: shows Z8", "Cy: collects")
    found = steps(ask(log, "--try", "Bo: shows H5"))
    assert found["winning-card"]["gave"] == "winner = Cy"
    assert "conductor-passes" not in found


def test_a_move_is_tried_in_place_of_a_foul(ask):
    found = ask(more(BONES, "Bo: places wall b1 rising"), "--try", "Bo: places dragon b1")
    assert (found["verdict"], "dragon-air-drop" in steps(found)) == ("legal", True)
    assert found["notes"] == ["The log stops at line 12 (illegal), so this was tried in its place."]


@pytest.mark.parametrize(
    ("log", "words", "message"),
    [
        (BONES, ["--cell", "f9"], "the board goes from a1 to e5"),
        (TRAIN, ["--cell", "a1"], "this game has no board"),
        (BONES, ["--rule", "hero-stp"], "did you mean 'hero-step'?"),
        (BONES, ["--round", 9], "the replay has no round 9"),
        (BONES, ["--line", 99], "there is no line 99"),
        (BONES, ["--score", "--cell", "a1"], "--score goes only with"),
        ("game: bad-bones\n", [], "players"),
    ],
)
def test_a_question_that_cant_be_answered_is_refused(run, write, log, words, message):
    result = run("explain", write(log), *words)
    assert (result.exit_code, message in result.output) == (2, True)


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins"])
def test_tracing_only_a_stretch_gives_the_same_answer(game):
    resolved = resolve_log(read_log(ROOT / "scenarios" / game / "full-game.yaml"))
    whole = play(resolved, Recording.TRACE)
    lines = sorted({entry.line for entry in resolved.entries})
    rounds = range(whole.state.round + 1)
    writer = Writer(resolved.setting)
    for focus in [*(Focus(line=n) for n in lines[::3]), *(Focus(round=n) for n in rounds)]:
        expected, found = (
            [event_data(writer, *pair) for pair in trace.items()]
            for trace in (select(whole, whole.replay.history, focus).trace, explain(resolved, focus).trace)
        )
        assert expected
        assert found == expected


def test_one_event_can_be_told_by_itself(write):
    resolved = resolve_log(read_log(write(BONES)))
    writer, tree = (
        Writer(resolved.setting),
        build_tree(resolved.setting.ruleset, play(resolved, Recording.TRACE).replay.history),
    )
    event = next(event for event in tree if event.line == 10 and event.move)
    data = event_data(writer, event, [step for step in tree[event] if step.is_main])
    assert (data["headline"], data["line"], data["round"]) == ("Ann: hero a2", 10, 2)
    assert [step["changes"] for step in data["steps"]] == [
        ["Ann's hero b2 → a2"],
        ["L2 a2 right out of Ann's skeletons"],
    ]
    assert [event_data(writer, event, [])["move"] for event in tree if event.filled] == ["passes"] * 4


@pytest.mark.parametrize("folder", sorted(p.name for p in (ROOT / "scenarios").iterdir() if p.is_dir()))
def test_every_ruleset_can_be_shown_and_explained(run, folder):
    for log in sorted((ROOT / "scenarios" / folder).glob("*.yaml"))[:2]:
        checked = run("check", log, "--json")
        report, found = json.loads(checked.output), json.loads(run("explain", log, "--json").output)
        assert (found["verdict"], found["problem"]) == (report["verdict"], report["problem"])
        assert run("explain", log, "--score").exit_code == checked.exit_code
        if report["position"]:
            assert "scores" in run("show", log).output
