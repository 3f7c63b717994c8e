"""Turn order, lines that run ahead, and what the referee fills in."""

import pytest

BONES = "game: bad-bones\nplayers: [Ann, Bo]\nposition: {round: 1, phase: hero}\nmoves:\n"
BONES_3 = BONES.replace("Bo]", "Bo, Cy]")
TRAIN = """game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z4 H5 +3
  - Cy: takes peeker Z3 H6 +3
"""


@pytest.fixture
def play(check):
    """The report on a log, with the problem's line counted from the first of the given entries."""

    def play(head, *entries):
        report = check(head + "".join(f"  - {entry}\n" for entry in entries))
        problem = report.problem
        report.summary = (
            report.verdict if not problem else (report.verdict, problem.line - head.count("\n"), problem.rule)
        )
        return report

    return play


def at(phase, players, head=BONES):
    return head.replace("phase: hero", f"phase: {phase}, players: {{{players}}}")


def test_a_round_by_player_and_by_phase_end_the_same(play):
    ann, bo = (
        ["hero b2", "places wall a1 rising", "draws T3 R3 L3"],
        ["hero d2", "places dragon e1", "draws T1 T1 T2"],
    )
    by_player = play(BONES, "Ann: " + "; ".join(ann), "Bo: " + "; ".join(bo))
    by_phase = play(
        BONES,
        *(
            f"{n}: {m}"
            for pair in zip(bo, ann, strict=True)
            for n, m in zip(("Bo", "Ann"), pair, strict=True)
        ),
    )
    assert by_player.position == by_phase.position
    assert (by_player.verdict, by_player.position["round"]) == ("legal", 2)


def test_lines_that_wait_are_unchecked_and_the_other_player_owes(play):
    report = play(BONES, "Ann: hero b2; places wall c3 rising; draws T1 T1 T1")
    assert report.verdict == "legal"
    assert [entry.move for entry in report.unchecked] == ["places wall c3 rising", "draws T1 T1 T1"]
    assert report.owed == [{"player": "Bo", "moves": ["hero <cell>"], "rule": "hero-step"}]


def test_a_waiting_line_fills_in_only_its_own_players_pass(play):
    report = play(BONES, "Bo: hero d2", "Ann: hero b2; draws T1 T1 T1", "Bo: places catapult a1")
    assert report.position["players"]["Bo"]["traps"] == ["catapult a1"]


@pytest.mark.parametrize(
    ("entries", "summary"),
    [
        (["Ann: hero b2", "Ann: hero b3", "Bo: hero d2"], ("illegal", 2, "hero-step")),
        (["Ann: places wall a1 rising"], ("illegal", 1, "one-trap-action")),
        (["Ann: hero b2; draws T1 T1 T1", "Ann: hero a2", "Bo: hero d2"], ("illegal", 2, "hero-step")),
        (
            ["Ann: hero b2; places dragon a1", "Ann: retrieves a1", "Bo: hero d2"],
            ("illegal", 2, "one-trap-action"),
        ),
        (["Bo: hero d2", "Ann: hero b2; passes", "Ann: places dragon a1"], ("illegal", 3, "one-trap-action")),
        (
            ["Bo: hero d2", "Ann: hero b2; draws T1 T1 T1", "Ann: places dragon a1"],
            ("illegal", 3, "one-trap-action"),
        ),
        (["Ann: hero b2; repels T1 up", "Bo: hero d2"], ("illegal", 1, "dragon-repels")),
        (["Ann: hero b2; sends T1 to Bo", "Bo: hero d2"], ("illegal", 1, "top-forest")),
        (["Ann: hero b2; catapults a1 to Bo", "Bo: hero d2"], ("illegal", 1, "catapult-throws")),
        (["Ann: hero b2; draws T1 T1", "Bo: hero d2"], ("illegal", 1, "draw-three")),
        (["Ann: hero b2; draws T1 T1", "Bo: hero a1"], ("illegal", 2, "hero-step")),
        (["Ann: hero b2; draws T1 T1 T1", "round: 2", "Bo: hero d2"], ("illegal", 2, "hero-step")),
        (["Ann: hero b2; draws T1 T1 T1", "Bo: hero d2; draws T1 T1 T1", "round: 3"], ("illegal", 3, None)),
        (["round: 1", "round: 1"], ("illegal", 2, None)),
        (["round: 1", "Ann: hero b2", "round: 1"], ("illegal", 3, None)),
        (["Ann: hero b2", "Bo: hero d2", "expect: {round: 1}", "Bo: places dragon a1"], "legal"),
        (["Ann: hero b2", "Bo: hero d2", "expect: {phase: trap}", "Bo: places dragon a1"], "legal"),
        (["hero b2"], ("unreadable", 1, None)),
        (["Ann: hero b2", "hero d2"], "legal"),
        (["Ann: hero a1", "Bo: hreo d2"], ("illegal", 1, "hero-step")),
    ],
)
def test_where_a_line_belongs_in_simultaneous_phases(play, entries, summary):
    assert play(BONES, *entries).summary == summary


def test_an_expect_waits_with_the_lines_before_it(play):
    expect = "expect: {players: {Ann: {traps: [dragon a1], skeletons: [%s]}}}"
    ann, bo = (
        "Ann: hero b2; places dragon a1; draws T1 T2 T3",
        "Bo: hero d2; places dragon e5; draws L1 L1 L1",
    )
    assert play(BONES, ann, expect % "T3, T2, T1", bo).summary == "legal"
    assert play(BONES, ann, expect % "T3", bo).summary == ("mismatch", 2, None)
    assert [entry.move for entry in play(BONES, ann, expect % "T3").unchecked][-1] == "expect"


def test_a_waiting_expect_takes_no_move_from_the_other_player(play):
    head = at("hero", "Ann: {skeletons: [T5]}")
    expect = "expect: {players: {Ann: {skeletons: [T5 e1 down]}}}"
    report = play(head, "Ann: hero b2; passes", expect, "Bo: hero d2; places dragon e5")
    assert (report.verdict, report.position["players"]["Bo"]["traps"]) == ("legal", ["dragon e5"])


def test_an_expect_that_names_a_phase_stops_before_it(play):
    head = at("trap", "Ann: {skeletons: [T5]}")
    expect = "expect: {phase: march, players: {Ann: {skeletons: [T5]}}}"
    assert play(head, "Ann: places dragon a1", "Bo: passes", expect).verdict == "legal"


def test_a_target_is_filled_in_only_when_there_is_one_opponent(play):
    leaving = "Ann: {skeletons: [T1 a1 up]}"
    assert play(at("march", leaving)).position["players"]["Bo"]["cemetery"] == ["T1"]
    assert play(at("march", leaving, BONES_3)).owed == [
        {"player": "Ann", "moves": ["sends T1 to <target>"], "rule": "top-forest"}
    ]
    assert play(at("march", leaving, BONES_3), "Ann: draws T1 T1 T1").summary == ("illegal", 1, "draw-three")


@pytest.mark.parametrize(
    ("entries", "summary"),
    [
        ([], "legal"),
        (["Bo: draws T1 T1 T1"], "legal"),
        (["expect: {phase: over}", "Bo: draws T1 T1 T1"], "legal"),
        (["Bo: hero b2"], ("illegal", 1, "elimination")),
        (["round: 2"], ("illegal", 1, "elimination")),
        (["Ann: draws T1 T1 T1", "Bo: draws T1 T1 T1", "Bo: draws T1 T1 T1"], ("illegal", 3, "elimination")),
    ],
)
def test_the_last_round_may_have_its_draws_or_not(play, entries, summary):
    report = play(at("march", "Ann: {tower: 1, skeletons: [T3 c2 down]}"), *entries)
    assert (report.summary, report.finished, report.winners) == (summary, True, ["Bo"])


def test_a_foul_keeps_its_rule_when_passing_was_the_only_move(play):
    assert play(at("trap", "Ann: {supply: []}"), "Ann: places dragon a1").summary == (
        "illegal",
        1,
        "trap-from-supply",
    )


def test_a_fix_changes_only_its_keys_and_warns(play):
    report = play(BONES, "fix: {players: {Ann: {hero: a1}}}", "Ann: hero a2")
    assert (report.verdict, [warning.line for warning in report.warnings]) == ("legal", [5])
    assert report.position["players"]["Ann"]["tower"] == 4


def test_a_fix_is_refused_only_if_its_own_keys_are_impossible(play):
    assert play(BONES, "fix: {players: {Ann: {traps: [dragon c3]}}}").verdict == "unreadable"
    report = play(BONES, "fix: {players: {Ann: {cemetery: 180}}}", "fix: {players: {Bo: {cemetery: [T1]}}}")
    assert (report.verdict, report.warnings[-1].rule) == ("legal", "box-contents")


@pytest.mark.parametrize("fix_comes", [0, 1, 2])
def test_a_fix_can_keep_the_game_from_ending(play, fix_comes):
    entries = ["Ann: draws T1 T1 T1", "Bo: draws T2 T2 T2", "round: 2", "Ann: hero b2"]
    entries.insert(fix_comes, "fix: {players: {Ann: {tower: 1}}}")
    report = play(at("march", "Ann: {tower: 1, skeletons: [T3 c2 down]}"), *entries)
    assert (report.verdict, report.finished, report.scores["Ann"]) == ("legal", False, 34)


def test_a_fix_keeps_a_move_that_is_owed(play):
    head = at("march", "Ann: {traps: [dragon b1], skeletons: [L1 a1 right]}")
    report = play(head, "fix: {players: {Ann: {skeletons: [L1 b1 right, T5]}}}", "Ann: repels L1 down")
    assert report.position["players"]["Ann"]["skeletons"] == ["L1 b2 down", "T5"]


AIR_DROP = at("trap", "Ann: {skeletons: [T2 b1 down]}"), "Ann: places dragon b1; repels T2 down"


def test_no_note_on_a_piece_outlives_its_use(play):
    assert play(*AIR_DROP).position["players"]["Ann"]["skeletons"] == ["T2 b2 down"]


def test_a_fix_keeps_what_is_noted_about_a_piece_that_it_leaves_standing(play):
    report = play(*AIR_DROP, "fix: {phase: march, players: {Ann: {skeletons: [T2 b2 down, T5]}}}")
    assert report.position["players"]["Ann"]["skeletons"] == ["T2 b2 down", "T5 e1 down"]


SHOWN = ["Ann: shows H4", "Bo: shows H6", "Cy: shows Z8"]
PLAYED = ["Ann: plays H4", "Bo: plays H6", "Cy: plays Z8"]


@pytest.mark.parametrize(
    ("entries", "summary"),
    [
        ([*PLAYED, "Cy: collects"], "legal"),
        ([*PLAYED, "Cy: collects", "Bo: plays H1"], "legal"),
        ([*PLAYED, "Cy: shows Z8; collects", "Ann: shows H4"], "legal"),
        ([*PLAYED, "Cy: shows Z8; collects", "Ann: shows H5"], ("illegal", 5, "shown-as-played")),
        (["round: 1", "Bo: plays H6", "Ann: plays H4"], ("illegal", 3, "play-card")),
        (["round: 1", "Cy: plays H6", "Cy: plays H4"], ("illegal", 3, "peeker-plays-last")),
        (["round: 1", "Ann: plays H4; draws H1 H2"], ("illegal", 2, "play-card")),
        (["round: 1", "Bo: adds"], ("illegal", 2, "adder-adds")),
        (["round: 1", "Ann: removes Bo"], ("illegal", 2, "remover-removes")),
        (["round: 1", "Bo: removes Cy"], ("illegal", 2, "peeker-immune")),
        (["round: 1", "Bo: removes Ann", "Ann: adds"], ("illegal", 3, "adder-adds")),
        (["round: 1", "Bo: removes Ann", "Ann: shows H4"], ("illegal", 3, "shown-as-played")),
        (["round: 1", "Ann: shows H4 Z2"], ("illegal", 2, "shown-as-played")),
        (["round: 1", *SHOWN, "round: 2"], ("illegal", 5, "one-reward")),
        (["round: 1", *SHOWN, "Cy: collects; collects"], ("illegal", 5, "one-reward")),
        (["round: 1", *SHOWN, "Cy: collects", "Ann: takes adder Z2 H4 +2"], ("illegal", 6, "new-character")),
        (
            [
                "round: 1",
                "Cy: shows Z8; lures Z8 to Ann",
                "Ann: shows H4; takes adder Z3 H3 +3",
                "Bo: shows H6",
            ],
            "legal",
        ),
        (["round: 1", "round: 2"], ("illegal", 2, "play-card")),
        (["round: 1", "Ann: shows H4"], "legal"),
        (["round: 1", "Ann: shows H4", "round: 2"], ("undetermined", 3, None)),
        (["round: 1", "Ann: shows H4", "round: 3"], ("illegal", 3, None)),
        (["round: 1", "Ann: shows H4", "Ann: collects"], ("undetermined", 3, None)),
        (["round: 1", "Ann: shows H4", "Bo: collects"], ("undetermined", 3, None)),
        (["round: 1", "Ann: shows H4", "Bo: plays H1"], ("illegal", 3, "play-card")),
        (["round: 1", "Ann: shows ?", "Bo: shows H6", "Cy: shows Z8; collects"], ("undetermined", 4, None)),
    ],
)
def test_where_a_line_belongs_with_turns_and_secrets(play, entries, summary):
    assert play(TRAIN, *entries).summary == summary


def test_a_secret_move_never_begins_a_round(play):
    report = play(TRAIN, *SHOWN)
    assert report.summary == ("illegal", 1, "shown-as-played")
    assert "'round: 1' missing" in report.problem.message


def test_a_play_out_of_turn_points_to_shows(play):
    assert "'shows'" in play(TRAIN, "round: 1", "Bo: plays H6", "Ann: plays H4").problem.message


def test_a_round_with_only_its_round_line_is_not_run_on(play):
    report = play(TRAIN, "round: 1")
    assert (report.position["phase"], report.owed[0].player) == ("play", "Ann")
    assert play(TRAIN, "round: 1", "Ann: plays H4").position["phase"] == "showdown"


def test_a_hand_is_followed_through_a_secret_play(play):
    head = TRAIN.replace("Ann: takes", "Ann: draws H4 Z2 H6; takes")
    report = play(head, "round: 1", "Ann: plays ?; draws H3", *SHOWN)
    assert report.position["players"]["Ann"]["hand"] == ["Z2", "H6", "H3"]
    assert play(head, "round: 1", "Ann: shows Z9").summary == ("illegal", 2, "card-in-hand")
    removed = play(head, "round: 1", "Ann: plays ?; draws H3", "Bo: removes Ann")
    assert removed.position["players"]["Ann"]["hand"] == ["unknown", "unknown", "H3"]


def test_an_unknown_value_matches_with_a_warning(play):
    report = play(TRAIN, "expect: {players: {Ann: {hand: [H1, H2, H3]}}}")
    assert (report.verdict, len(report.warnings)) == ("legal", 1)
    assert play(TRAIN, "expect: {players: {Ann: {hand: [H1, H2]}}}").verdict == "mismatch"


def test_an_expect_after_a_waiting_reward_sees_it_before_the_next_line(play):
    expect = "expect: {players: {Ann: {character: none}, Cy: {score: 2}}}"
    assert play(TRAIN, *PLAYED, "Cy: lures Z8 to Ann", expect, "Ann: takes adder Z3 H3 +3").verdict == "legal"


@pytest.mark.parametrize(
    ("entries", "summary"),
    [
        ([], "legal"),
        (["Ann: collects"], ("illegal", 1, "one-reward")),
    ],
)
def test_a_showdown_is_decided_without_characters(play, entries, summary):
    tables = "{Ann: {table: [H4]}, Bo: {table: [H6]}, Cy: {table: [Z8]}}"
    position = f"position: {{round: 2, phase: showdown, players: {tables}}}"
    head = f"game: survival-begins\nplayers: [Ann, Bo, Cy]\n{position}\nmoves:\n"
    report = play(head, *entries)
    assert (report.summary, report.owed[0].player) == (summary, "Cy")
    assert report.position["players"]["Ann"]["lured"] == []


def test_a_lure_to_an_unknown_character_may_kill_it(play):
    tables = "{Ann: {table: [H4]}, Bo: {table: [H6]}, Cy: {table: [Z8]}}"
    position = f"position: {{round: 2, phase: showdown, players: {tables}}}"
    report = play(
        f"game: survival-begins\nplayers: [Ann, Bo, Cy]\n{position}\nmoves:\n", "Cy: lures Z8 to Ann"
    )
    assert (report.summary, report.scores) == (
        ("undetermined", 1, None),
        {"Ann": 0, "Bo": 0, "Cy": "unknown"},
    )


def test_a_forced_pass_may_be_written_or_left_out(play):
    head = "game: othello\nplayers: [Black, White]\nmoves:\n  - d3; c3; b3; b2; f5; a3; a1; c1\n"
    reports = [play(head, entry) for entry in ("passes; e3", "e3", "White: e3")]
    assert [report.verdict for report in reports] == ["legal"] * 3
    assert reports[0].position == reports[1].position == reports[2].position
    assert play(head, "Black: e3").summary == ("illegal", 1, "outflank")
