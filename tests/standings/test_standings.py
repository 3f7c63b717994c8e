import csv
import json
from datetime import date

import pytest
from samples import BONES, TRAIN

from referee.logs.metadata import parse_date

OUTCOMES = {"first": "a1 b1 a2 b2 a3", "second": "a1 b1 a2 b2 c3 b3", "draw": "a1 b2 c3 b1 b3 a3 c1 c2 a2"}


def noughts(players, moves, more=""):
    return f"game: tic-tac-toe\nplayers: [{players}]\nmoves: [{OUTCOMES.get(moves, moves)}]\n{more}\n"


def told(result, more=""):
    return f"game: bad-bones\nplayers: [Ann, Bo]\nresult: {{{result}}}\n{more}\n"


@pytest.fixture
def standings(write, run, tmp_path):
    def standings(*logs, flags=()):
        for number, text in enumerate(logs):
            write(text, f"{number}.yaml")
        result = run("standings", tmp_path, "--json", *flags)
        assert result.exit_code == 0
        return json.loads(result.stdout)

    return standings


def rows(found):
    return [(one["game"], *player.values()) for one in found["standings"] for player in one["players"]]


def test_each_game_and_player_has_a_row(standings, write):
    write("game,tic-tac-toe\nround,Bo,Cy\n1,a1,b1\n2,a2,b2\n3,a3\n", "sheet.csv")
    found = standings(
        noughts("Ann, Bo", "first"),
        noughts("bo, Ann", "second"),
        noughts("Ann, Bo", "draw"),
        told("winners: Bo, scores: {Ann: out, Bo: 30}"),
        told("winners: [Ann, Bo], scores: {Ann: 21, Bo: 21}"),
        told("winners: []"),
    )
    assert rows(found) == [
        ("tic-tac-toe", "Ann", 3, 2, 0.6667, 0.6667, 1, 0),
        ("tic-tac-toe", "Bo", 4, 1, 0.25, 0.25, 1, 0),
        ("tic-tac-toe", "Cy", 1, 0, 0, 0, 0, 0),
        ("bad-bones", "Bo", 3, 2, 0.6667, 25.5, 30, 3),
        ("bad-bones", "Ann", 3, 1, 0.3333, 21, 21, 3),
    ]


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (noughts("Ann, Bo", "a1 a1", "result: {winners: [Ann]}"), "illegal"),
        (noughts("Ann, Bo", "a1", "result: {finished: false, winners: []}"), "unfinished"),
        (noughts("Ann, Bo", "a1", "result: {scores: {Ann: 1, Bo: 0}}"), "unfinished"),
        (noughts("Ann, Bo", "a1", "result: {winners: [Ann, Bo]}"), "impossible"),
        (noughts("Ann, Bo", "", "result: {winners: [Ann], scores: {Ann: 0, Bo: 0}}"), "impossible"),
        (noughts("Ann, Bo", "", "result: {winners: [], scores: {Ann: 1, Bo: 0}}"), "impossible"),
        (told("winners: [Ann], scores: {Ann: 21, Bo: 30}"), "impossible"),
        (told("winners: [Ann, Bo], scores: {Ann: 21, Bo: 30}"), "impossible"),
        (told("winners: [Ann], scores: {Ann: out, Bo: 30}"), "impossible"),
        (told("winners: [Ann]").replace("bad-bones", "co-operative"), "impossible"),
        ("game: teams\nplayers: [A, B, C, D]\nresult: {winners: [A]}", "impossible"),
        ("game: teams\nplayers: [A, B, C, D]\nresult: {winners: [A, B]}", "impossible"),
        (noughts("Ann, Bo", "z9"), "unreadable"),
        ("shopping: [milk]", "unreadable"),
        (told("winners: [Cy]"), "unreadable"),
        (told("verdict: legal"), "unfinished"),
        (told("finished: false, scores: {Ann: 3, Bo: 2}"), "unfinished"),
        (told("scores: {Ann: 3, Bo: 3}"), "no-winners"),
        (told("scores: {Ann: 3}"), "no-winners"),
    ],
)
def test_what_is_not_counted_is_listed(standings, log, reason):
    found = standings(log)
    assert (found["standings"], [one["reason"] for one in found["not_counted"]]) == ([], [reason])


def test_scores_alone_name_a_clear_winner_and_moves_outrank_a_result(standings):
    scores, moves = standings(
        told("分數: {Ann: 3, Bo: 9}"), noughts("Ann, Bo", "first", "result: {winners: [Bo]}")
    )["counted"]
    assert (scores["winners"], scores["checked"], moves["winners"], moves["checked"]) == (
        ["Bo"],
        False,
        ["Ann"],
        True,
    )
    assert "differs" in moves["remark"]


def test_a_range_of_dates_includes_its_ends_and_lists_what_it_cannot_place(standings):
    dates = [
        "2026-04-30",
        "2026-05-01",
        "2026年6月30日",
        "2026-07-01",
        "05/06/2026",
        "05/01/2026",
        "Friday",
        "",
    ]
    found = standings(
        *(told("winners: [Bo]", f"date: {day}") for day in dates),
        flags=["--from", "2026-05", "--to", "2026/6"],
    )
    assert [one["file"][-6] for one in found["counted"]] == ["1", "2", "4"]
    assert [one["reason"] for one in found["not_counted"]] == ["undated"] * 3
    assert (found["from"], found["to"], found["outside"]) == ("2026-05-01", "2026-06-30", 2)


@pytest.mark.parametrize(
    "text",
    [
        "2026-05-13 19:30",
        "2026/5/13",
        "２０２６．５．１３",
        "20260513",
        "民國115年5月13日",
        "115/5/13",
        "13.5.2026",
        "5/13/2026",
        "Wed 13th May 2026",
        "May 13, 2026",
    ],
)
def test_a_date_is_read_as_people_write_it(text):
    assert parse_date(text) == [date(2026, 5, 13)]


@pytest.mark.parametrize(
    "flags", [["--from", "01/02/2026"], ["--to", "2026-13"], ["--from", "2027", "--to", "2026"]]
)
def test_a_range_that_cannot_be_told_is_refused(run, write, flags):
    assert run("standings", write(told("winners: []")), *flags).exit_code == 2


def test_a_game_counts_once_however_it_is_reached(standings, write, run):
    sheet = write("game,tic-tac-toe\nround,Bo,Cy\n1,a1,b1\n2,a2,b2\n3,a3\n", "sheet.csv")
    run("record", sheet, input="")
    found = standings(flags=[sheet, sheet.with_suffix(".yaml")])
    assert (len(found["counted"]), [one["reason"] for one in found["not_counted"]]) == (1, ["copied"])


def reasons(found):
    return len(found["counted"]), [one["reason"] for one in found["not_counted"]]


def test_a_level_score_may_be_won_on_a_tie_break_and_a_team_wins_together(standings):
    team = (
        "game: teams\nplayers: [A, B, C, D]\nresult: {winners: [A, C], scores: {A: out, B: 9, C: 20, D: 9}}"
    )
    assert reasons(standings(told("winners: [Ann], scores: {Ann: 21, Bo: 21}"), team)) == (2, [])


def test_a_game_that_was_given_up_is_counted_and_marked(standings):
    (game,) = standings(noughts("Ann, Bo", "a1 b2", "result: {winners: Bo}"))["counted"]
    assert (game["winners"], game["checked"], game["scores"]) == (["Bo"], False, {"Ann": None, "Bo": None})
    assert "the players' word" in game["remark"]


@pytest.mark.parametrize(
    ("other", "counted"),
    [
        (noughts("Ann, Bo", "first", "date: 2026/5/1\ntitle: again"), 1),
        (noughts("ann, BO", "'ann: a1', b1, a2, b2, a3", "date: 1 May 2026"), 1),
        ("game,tic-tac-toe\ndate,2026-05-01\nround,Ann,Bo\n1,a1,b1\n2,a2,b2\n3,a3", 1),
        (noughts("Ann, Bo", "first", "date: 2026-05-02"), 2),
        (noughts("Ann, Cy", "first", "date: 2026-05-01"), 2),
        (noughts("Ann, Bo", "a2 b1 a1 b2 a3", "date: 2026-05-01"), 2),
    ],
)
def test_the_same_players_date_and_moves_count_once(standings, write, other, counted):
    write(other, "other.csv")
    found = standings(noughts("Ann, Bo", "first", "date: 2026-05-01"))
    assert reasons(found) == (counted, ["twin"] * (2 - counted))


@pytest.mark.parametrize(
    ("one", "other", "counted"),
    [("19:30", "7:30 pm", 1), ("7:30 am", "7:30 pm", 2), ("下午2點", "晚上7點", 2), ("晚上7點", "7pm", 1)],
)
def test_the_time_tells_two_games_apart(standings, one, other, counted):
    logs = (noughts("Ann, Bo", "first", f"date: 2026-05-01 {time}") for time in (one, other))
    assert len(standings(*logs)["counted"]) == counted


def test_a_twin_may_list_its_tiles_in_another_order_and_is_told_if_its_winner_differs(standings):
    found = standings(
        BONES + "result: {winners: Ann}", BONES.replace("T3 R3", "R3 T3") + "result: {winners: Bo}"
    )
    assert reasons(found) == (1, ["twin"]) and "different winners" in found["not_counted"][0]["message"]


@pytest.mark.parametrize("row", ["date,2026-05-01", "winner,Bo"])
def test_a_sheet_that_is_touched_up_after_it_was_copied_still_counts_once(standings, write, run, row):
    text = "game,tic-tac-toe\nround,Bo,Cy\n1,a1,b1\n2,a2,b2\n3,a3\n"
    run("record", write(text, "sheet.csv"), input="")
    run("record", write(f"{row}\n{text}", "sheet.csv"), input="")
    assert len(standings()["counted"]) == 1


def test_a_twin_may_leave_a_drawn_card_unknown(standings):
    log = TRAIN + "  - Ann: %s; shows H4 Z7\nresult: {winners: Ann}"
    assert reasons(standings(log % "adds", log % "adds Z7")) == (1, ["twin"])


def test_a_result_that_gains_a_score_after_it_was_copied_counts_once(standings, write, run):
    text = "game,bad-bones\ndate,2026-05-01\nwinner,Ann\nround,Ann,Bo\n"
    run("record", write(text, "sheet.csv"), input="")
    write("scores,Ann=30\n" + text, "sheet.csv")
    assert reasons(standings()) == (1, ["copied"])
    write(text.replace("05-01", "05-08"), "sheet.csv")
    assert reasons(standings()) == (2, [])


def test_two_results_with_no_moves_are_two_games(standings):
    assert reasons(standings(*[told("winners: [Bo]", "date: 2026-05-01")] * 2)) == (2, [])


def test_a_twin_may_leave_out_what_is_secret(standings):
    shown = "  - Ann: shows H4\n  - Bo: shows H1\n  - Cy: shows H3\n  - Ann: collects\nresult: {winners: Ann}"
    played = "  - Ann: plays H4\n  - Bo: plays H1\n  - Ann: passes\n  - Cy: plays H3\n"
    assert reasons(standings(TRAIN + shown, TRAIN + played + shown)) == (1, ["twin"])


def test_a_sheet_that_is_used_again_is_another_game(standings, write, run, tmp_path):
    sheet = write("game,tic-tac-toe\nround,Bo,Cy\n1,a1,b1\n2,a2,b2\n", "sheet.csv")
    run("record", sheet, input="a3")
    assert reasons(standings()) == (1, ["copied"])
    write("game,tic-tac-toe\nround,Bo,Cy\n1,c1,b1\n2,c2,b2\n3,c3\n", "sheet.csv")
    assert reasons(standings()) == (2, [])
    assert all("sheet-2.yaml" in run("record", sheet, input="").output for _again in range(2))
    assert reasons(standings()) == (2, ["copied"])


def test_a_stack_is_one_table_in_any_order_and_no_two_tables_have_one_title(standings, write, tmp_path):
    for folder, floors in (("a", 2), ("b", 3), ("c", 3)):
        (tmp_path / folder).mkdir()
        write(f'game "Bad Bones" extends bad-bones\noption floors = {floors}\n', f"{folder}/ours.rules")
    stacks = ["[portals, rising-tide]", "[bad-bones, rising-tide, portals]", "bad-bones"]
    games = [*stacks, "a/ours.rules", "b/ours.rules", "c/ours.rules"]
    tables = standings(*(told("winners: [Bo]").replace("bad-bones", game) for game in games))["standings"]
    assert [(one["game"], one["games"]) for one in tables] == [
        ("ours (b/ours.rules)", 2),
        ("portals+rising-tide", 2),
        ("bad-bones", 1),
        ("ours (a/ours.rules)", 1),
    ]
    assert len({one["title"] for one in tables}) == 4


@pytest.mark.parametrize("month", ["2026-05", "2026年5月", "115年5月", "May 2026", "5/2026"])
def test_a_month_is_counted_where_all_of_it_is_within_the_dates(standings, month):
    log = told("winners: [Bo]", f"date: {month}")
    assert reasons(standings(log, flags=["--from", "2026", "--to", "2026"])) == (1, [])
    assert reasons(standings(log, flags=["--from", "2026-05-10", "--to", "2026-05-20"])) == (0, ["undated"])
    assert standings(log, flags=["--from", "2026-06"])["outside"] == 1


def test_the_table_and_the_csv_keep_names_as_text(run, write, tmp_path):
    log = write(noughts('"=1+1", "小美\\e[2J"', "first"))
    said = run("standings", log, "--csv", tmp_path / "out.csv").output
    assert said.startswith("Tic-tac-toe: =1+1 leads, after 1 game\n") and "\x1b" not in said
    head, first, _second = csv.reader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    assert (head[:3], first[:4]) == (["\ufeffgame", "player", "games"], ["tic-tac-toe", "'=1+1", "1", "1"])
    assert run("standings", log, "--csv", tmp_path / "out.csv").exit_code == 2
