"""A game in a spreadsheet gets the verdict of the same game in YAML, and a problem names its cell."""

import csv
import datetime
import io
import json
import zipfile
from collections import defaultdict
from itertools import cycle, product
from random import Random

import openpyxl
import pytest
from conftest import CASES, ROOT
from samples import SHEET, workbook

import referee
from referee.live.storage import sheet_as_log
from referee.logs.edit import to_plain_data
from referee.logs.entries import Fix
from referee.logs.notation.write import Writer
from referee.logs.read import read_log, read_raw
from referee.logs.resolve import resolve_file, resolve_log
from referee.replay.driver import Replay
from referee.replay.events import Moved
from referee.replay.plain import StopAt
from referee.yamlfile import dump

LOG = """game: bad-bones
players: [Mei, Ming]
moves:
  - Mei: draws T1 R2 L2 R5
  - Ming: draws L5 T2 R4 L1
  - Mei: hero b2; draws T3 R3 L3
  - Ming: hero d2; places wall a5 /; draws T3 L4 R1
"""
BY_PLAYER = """Friday at the club,,
game,bad-bones,
,,
round,Mei,Ming
0,draws T1 R2 L2 R5,draws L5 T2 R4 L1
1,hero b2; draws T3 R3 L3,hero d2; places wall a5 /; draws T3 L4 R1
"""
BY_TURN = "game,bad-bones\n" + SHEET
CHINESE = """遊戲,骷髏來襲
回合,玩家,英雄,陷阱,抽,備註
設置,Mei,,,粉上 黃右 藍左 綠右
,Ming,,,粉左 黃上 藍右 綠左
第1回合,Mei,b2,跳過,紅上、紅右、紅左,好險
,Ming,d2,牆 a5 /,紅上 黃左 粉右
"""


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def as_csv(rows, **dialect):
    csv.writer(out := io.StringIO(), **dialect).writerows(rows)
    return out.getvalue().encode()


def outcome(report):
    return report.verdict, report.finished, report.winners, report.scores, report.position


SAVED = {
    "commas.csv": as_csv,
    "semicolons.csv": lambda rows: as_csv(rows, delimiter=";"),
    "tabs.tsv": lambda rows: as_csv(rows, delimiter="\t"),
    "tabs.CSV": lambda rows: as_csv(rows, delimiter="\t"),
    "quoted.csv": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL),
    "bom.csv": lambda rows: b"\xef\xbb\xbf" + as_csv(rows),
    "unicode.txt": lambda rows: as_csv(rows, delimiter="\t").decode().encode("utf-16"),
    "blanks.csv": lambda rows: as_csv(one for row in rows for one in ([], ["", *row[:2], "", *row[2:], ""])),
    "padded.csv": lambda rows: as_csv([f" {cell} " for cell in row] for row in rows),
    "by-phase.csv": lambda rows: as_csv(
        ["spawn" if cell == "draws" else cell for cell in row] for row in rows
    ),
    "rounds-last.csv": lambda rows: as_csv(
        (
            row if row[0] in ("game", "遊戲") or not row[1] else [*row[1:], *[""] * (6 - len(row)), row[0]]
            for row in rows
        ),
        delimiter=";",
    ),
    "upper.csv": lambda rows: as_csv([c if c in ("Mei", "Ming") else c.upper() for c in row] for row in rows),
    "dashes.csv": lambda rows: as_csv([*rows[:-2], *([cell or "–" for cell in row] for row in rows[-2:])]),
    "lines.csv": lambda rows: as_csv([cell.replace("; ", "\n") for cell in row] for row in rows),
    "unplayed.csv": lambda rows: as_csv([*rows, ["2"], ["3", "", ""]]),
    "book.xlsx": workbook,
    "second-tab.xlsx": lambda rows: workbook([["Our games"]], rows, [["round", "Ann", "Bo"], ["1"]]),
}


@pytest.mark.parametrize("text", [BY_PLAYER, BY_TURN, CHINESE], ids=["by player", "by turn", "Chinese"])
@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_gives_the_logs_result_however_it_is_saved(check, write, name, text):
    assert outcome(referee.check(write(SAVED[name](rows_of(text)), name))) == outcome(check(LOG))


def test_named_columns_may_stand_in_any_order(check, write):
    rows = [[*row[:2], *row[:1:-1]] for row in rows_of(BY_TURN)]
    assert outcome(referee.check(write(as_csv(rows), "game.csv"))) == outcome(check(LOG))
    rows[1][2:] = "move 1", "move 2", "move 3"
    rows[-2][2:] = "draws T3 R3 L3", "", "hero b2"
    rows[2][2], rows[3][2] = f"draws {rows[2][2]}", f"draws {rows[3][2]}"
    assert referee.check(write(as_csv(rows[:-1]), "game.csv")).verdict == "illegal"


def written_moves(resolved):
    """Each with its round, phase and player, in the order of play."""
    found, writer = [], Writer(resolved.setting)

    def observe(news):
        if isinstance(news, Moved) and not news.filled:
            found.append(
                (news.round, news.phase, resolved.setting.names[news.move.seat], writer.move(*news.move[1:]))
            )

    Replay(resolved.setting, resolved.position).run(resolved.entries, StopAt.END_OF_ROUND, observe)
    return found


def by_player(moves, names, _phases):
    cells = defaultdict(list)
    for number, _phase, name, text in moves:
        cells[number, name].append(text)
    rounds = dict.fromkeys(number for number, _name in cells)
    return [["round", *names], *([n, *("; ".join(cells[n, name]) for name in names)] for n in rounds)]


def by_move(moves, _names, _phases):
    return [["round", "player", "move"], *([number, name, text] for number, _phase, name, text in moves)]


def by_phase(moves, _names, phases):
    rows = (
        [number, name, *(text if one == phase else "" for one in phases)]
        for number, phase, name, text in moves
    )
    return [["round", "player", *phases], *rows]


def round_the_table(moves, names, phases):
    cells = defaultdict(list)
    for number, phase, name, text in moves:
        cells[number, name, phase].append(text)
    turns = [(number, name) for number in dict.fromkeys(move[0] for move in moves) for name in names]
    return [
        ["round", "player", *phases],
        *([*turn, *("; ".join(cells[*turn, p]) for p in phases)] for turn in turns),
    ]


LAYOUTS = (by_player, by_move, by_phase)
# The played games come in families of a kind, whose members take the layouts in turn.
GAMES = [
    *zip(sorted((CASES / "played").glob("*.yaml")), cycle(LAYOUTS)),
    *product(sorted(ROOT.glob("scenarios/*/full-game.yaml")), LAYOUTS),
]


@pytest.mark.parametrize("path, layout", GAMES, ids=lambda value: getattr(value, "stem", None))
def test_a_played_game_is_the_same_in_a_sheet_and_in_its_copy(write, check, path, layout):
    resolved, wanted = resolve_log(log := read_log(path)), referee.check(path)
    assert not any(isinstance(entry, Fix) for entry in resolved.entries) and wanted.verdict == "legal"
    keys = [key for key in ("game", "players", "options", "rulings", "position") if log.get(key)]
    above = [[key, dump(to_plain_data(log.get(key)), inline=True)] for key in keys]
    phases = [phase.name for phase in resolved.setting.ruleset.phases]
    moves = written_moves(resolved)
    sheet = write(as_csv(above + layout(moves, resolved.setting.names, phases)), "game.csv")
    found = referee.check(sheet)
    assert found.problem is None and outcome(found)[:4] == outcome(wanted)[:4]
    assert outcome(check(sheet_as_log(resolve_file(read_raw(sheet))))) == outcome(found)


@pytest.mark.parametrize("seed", range(6))
def test_a_random_game_with_secrets_left_out_is_the_same_in_a_sheet(write, check, seed):
    random, names = Random(seed), ["Ann", "Bo", "Cy", "Di", "Ed"][: 3 + seed % 3]
    game = referee.load_rules("survival-begins").start(names, seed=seed)
    while not game.finished and game.position["round"] < 9:
        game.play(random.choice(game.legal_moves()))
    resolved = resolve_log(read_log(write(game.log())))
    whole = written_moves(resolved)
    moves = [move for move in whole if move[3].split()[0] not in ("passes", "draws", "plays", "picks")]
    moves = [move for move in whole if move in moves or (move[3][:5] == "plays" and random.random() < 0.5)]
    phases = [phase.name for phase in resolved.setting.ruleset.phases]
    for layout in (by_player, by_phase, round_the_table):
        rows = [["game", "survival-begins"], ["players", *names], *layout(moves, names, phases)]
        sheet = write(as_csv(rows), "game.csv")
        found = referee.check(sheet)
        assert (found.problem, found.scores, found.unchecked) == (None, game.scores, [])
        assert outcome(check(sheet_as_log(resolve_file(read_raw(sheet))))) == outcome(found)


TRAIN = """game,survival-begins
position,"{round: 2, phase: play, conductor: Bo, players: {Ann: {character: remover Z5 H4 +2},
  Bo: {character: adder Z4 H4 +2}, Cy: {character: peeker Z4 H4 +2}}}"
"""


@pytest.mark.parametrize(
    "table",
    [
        "round,Ann,Bo,Cy\n2,plays H4; removes Bo extra,plays H6; adds Z2,plays Z8; lures Z8 to Ann",
        "round,Ann,Bo,Cy\n2,removes Bo extra; shows H4,adds; shows H6,shows Z8; lures Z8 to Ann",
        "round,player,adds,removes,shows,reward\n2,Ann,,Bo extra,H4\n2,Bo,?,,H6\n2,Cy,,,Z8,Z8 to Ann",
        "round,player,plays,adds,removes,reward\n2,Cy,Z8,,,Z8 Ann\n2,Ann,H4,,Bo extra\n2,Bo,H6,Z2,none",
        "round,player,add,remove,showdown,lures\n2,Ann,,Bo extra,H4\n2,Bo,adds,,H6\n2,Cy,,,Z8,Z8 Ann",
    ],
)
def test_a_cell_waits_for_its_turn(write, table):
    report = referee.check(write(TRAIN + table, "game.csv"))
    assert (report.verdict, report.position["players"]["Ann"]["lured"]) == ("legal", ["Z8"])


@pytest.mark.parametrize(
    ("table", "row"),
    [
        ("round,player,move\n2,Ann,plays H4\n2,Bo,plays H6\n2,Cy", 5),
        ("players,Ann,Bo,Cy\nround,player,plays,shows\n2,Ann,H4,H4\n2,Cy,Z8,Z8\n2,Bo,H6,H6", 7),
        ("round,Ann,Bo,Cy\n2,removes Bo; shows H4,shows H6,shows Z8; collects", 4),
        ("round,player,move\n2,Ann,shows H4\n2,Bo,adds\n2,Cy", 5),
        ("round,Ann,Bo,Cy\n2,adds; shows H4,shows H6,shows Z8", 4),
        ("round,Ann,Bo,Cy\n2,shows H4; removes Bo,shows H6,shows Z8", 4),
        ("round,Ann,Bo,Cy\n2,plays H4; plays H5,plays H6,plays Z8", 4),
        ("round,Ann,Bo,Cy\n2,shows H4; collects,shows H6,shows Z8", 4),
    ],
)
def test_what_a_sheet_does_say_of_the_order_is_held_to(write, table, row):
    report = referee.check(write(TRAIN + table, "game.csv"))
    assert (report.verdict, report.problem.line) == ("illegal", row)


def test_a_turn_that_is_left_blank_is_owed(write):
    begun = "game,tic-tac-toe\nround,Ann,Bo\n1,a1,b2\n2,,c3\n"
    waiting = referee.check(write(begun, "game.csv"))
    assert (waiting.verdict, [one.move for one in waiting.unchecked]) == ("legal", ["c3"])
    assert referee.check(write(begun + "3,a2,a3", "game.csv")).verdict == "illegal"


@pytest.mark.parametrize(
    "rows",
    [
        'options,"{floors: 3, draws: {Ming: 2}}"',
        "options,{floors: 3, draws: {Ming: 2}}",
        "Options:,floors=3,draws=Ming:2",
        "options,floors,3\noptions,draws,Ming: 2",
        'options,"floors: 3, draws: {Ming: 2}"',
        "選項,塔層＝3；抽取數＝Ming：2",
    ],
)
def test_a_logs_other_keys_stand_above_the_header(write, rows):
    log = read_log(write(f"{rows}\n{BY_PLAYER}", "game.csv"))
    options = resolve_log(log).setting.options
    assert (options["floors"], options["draws"], log.get("title")) == ([3, 3], [3, 2], "Friday at the club")


def test_a_workbooks_dates_and_numbers_are_read_as_they_look(write):
    rows = [["date", datetime.datetime(2026, 5, 1)], ["game", "tic-tac-toe"], ["round", 7, "Bo"], [1.0, "a1"]]
    log = read_log(write(workbook(rows), "game.xlsx"))
    assert (log.get("date"), log.get("players"), len(log.get("moves"))) == ("2026-05-01", ["7", "Bo"], 2)


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


PROBLEMS = {
    "a foul": (
        changed(BY_PLAYER, "hero d2", "hero e1"),
        "illegal",
        6,
        "cell C6 of the sheet: row 6, column 'Ming'",
    ),
    "a foul in values": (changed(BY_TURN, "d2", "e1"), "illegal", 6, "'hero e1': the hero is on c3"),
    "a wrong round": (changed(BY_PLAYER, "1,hero", "2,hero"), "illegal", 6, "the next round is 1"),
    "a misspelt value": (changed(BY_TURN, "wall", "wlal"), "unreadable", 6, "'wall'? (cell D6"),
    "a misspelt key": ("optons,floors=3\n" + BY_TURN, "unreadable", 1, "did you mean 'options'"),
    "a misspelt option": ("options,flors=3\n" + BY_TURN, "unreadable", 1, "'floors'? (cell B1"),
    "a key twice": ("game,othello\n" + BY_TURN, "unreadable", 2, "repeated from row 1"),
    "no game": (changed(BY_TURN, "game,bad-bones\n", ""), "unreadable", 1, "--game"),
    "no header": ("game,othello\n1,f5,d6\n", "unreadable", 1, "no header row"),
    "no player": (changed(BY_TURN, "1,Ming", "1,"), "unreadable", 6, "whose move"),
    "a cell too many": (changed(BY_PLAYER, "T3 R3 L3", "T3 R3, L3"), "unreadable", 6, "column D"),
    "a misspelt name": (changed(BY_TURN, "1,Ming", "1,Mign"), "unreadable", 6, "did you mean 'Ming'"),
    "a move of the next round": (BY_PLAYER.strip() + "; hero c2", "illegal", 6, "Ming has had that turn"),
    "set-up as round 1": (
        changed(changed(BY_PLAYER, "1,hero", "2,hero"), "0,", "1,"),
        "illegal",
        5,
        "set-up is round 0",
    ),
    "an option as a title": ("Floors,1\n" + BY_TURN, "unreadable", 1, "with 'options' in the first cell"),
    "a ruling in a title": ("Friday,all-fall=nobody\n" + BY_TURN, "unreadable", 1, "with 'rulings'"),
    "a variant as a title": ("variant,portals\n" + BY_TURN, "unreadable", 1, "after the game's name"),
    "a blank column": (changed(BY_PLAYER, "Ming", "Ming,Score"), "undetermined", 6, "the moves of Score"),
    "an unknown heading": (changed(BY_TURN, "hero", "hero to"), "unreadable", 5, "name it after their move"),
    "a total": (BY_PLAYER + "total,46,45", "unreadable", 7, "'total' isn't a round's number"),
    "rounds that go back": (BY_TURN + "0,Mei,b3", "unreadable", 7, "order of their rounds"),
    "an open quote": (changed(BY_TURN, "1,Mei,", '1,Mei,"'), "unreadable", 5, "never closes"),
    "a player twice": (changed(BY_PLAYER, "Ming", "mei"), "unreadable", 4, "cell C4"),
    "Big5": (CHINESE.encode("big5"), "unreadable", 1, "save as UTF-8"),
    "too many columns": (BY_TURN + "2," * 201, "unreadable", 7, "200 columns"),
    "too many titles": ("title\n" * 201 + BY_TURN, "unreadable", 203, "limit of 200"),
    "too many cells": (BY_TURN + ("x," * 100 + "\n") * 3_000, "unreadable", 1, "300,000 filled cells"),
    "Big5 from Excel": (CHINESE.encode("big5"), "unreadable", 1, "as 'CSV UTF-8' or xlsx"),
    "a bare cell": (changed(BY_TURN, "wall a5 /", "a5"), "unreadable", 6, "retrieves a5 · places <trap>"),
    "a whole move": (changed(BY_TURN, "wall a5 /", "retrieves a5"), "illegal", 6, "'retrieves a5'"),
    "a foul in a row": (changed(BY_TURN, "wall a5 /", "wall c3 /"), "illegal", 6, "'places wall c3 rising'"),
}


@pytest.mark.parametrize(("text", "verdict", "row", "words"), PROBLEMS.values(), ids=PROBLEMS)
def test_a_problem_names_its_row_and_its_cause(write, text, verdict, row, words):
    report = referee.check(write(text, "game.csv"))
    assert (report.verdict, report.problem.line) == (verdict, row) and words in report.problem.message


SETTINGS = [
    *("Variant: childrens-game", "Children's game", "Bad Bones with portals", "house rule,no dragons"),
    *("player,Mei,Ming", "First player: Ming", "floor,3", "Floors 3", "3 floors", "Friday,with 3 houses"),
    *("dragon split together", "date,2026-05-01,floors=3", "Winer: Mei", "Won by,Mei", "tower,2"),
    *(
        "兒童版",
        "焦油坑,有",
        "co-op",
        "房屋,3",
        "Goal,6",
        "First to 6",
        "先到6分",
        "1st place,Mei",
        "Ming won",
    ),
    *(
        "塔高,2層",
        "每回合抽2張",
        "Ming draws only two",
        "To 8 points",
        "Tar pit on",
        "Bad Bones solo",
        "Ming conceded",
    ),
    *("村規：傳送門", "塔層3", "先手,Ming"),
]


@pytest.mark.parametrize("row", SETTINGS)
def test_a_row_that_looks_like_a_setting_is_never_a_title(write, row):
    report = referee.check(write(f"{row}\n{BY_TURN}", "game.csv"))
    assert (report.verdict, report.problem.line) == ("unreadable", 1)


@pytest.mark.parametrize(
    "row",
    [
        "Bad Bones",
        "Club night,table 2",
        "Venue: Mei's house",
        "Game 3",
        "Kept by,Mei",
        "記分員,Mei",
        "Time,19:30",
        "Location,2nd floor",
        "date,2026-05-01,19:30",
        "Bad Bones night",
        "Mei's house,7pm",
        "Dinner,pizza",
        "Table,2",
        "Scribe: Mei",
        "winner,-",
        "骷髏來襲",
        "Game night: May",
        "週五桌遊夜",
        "sep=,",
    ],
)
def test_a_title_stays_one(write, row):
    assert referee.check(write(f"{row}\n{BY_TURN}", "game.csv")).verdict == "legal"


@pytest.mark.parametrize("rows", ["winners,Ming", "Winner: Ming", "贏家,Ming\nscores,Mei,3,Ming,9"])
def test_the_winners_may_have_a_row(write, rows):
    log = read_log(write(f"{rows}\n{BY_TURN}", "game.csv"))
    assert log.get("result")["winners"] == ["Ming"]


AIR_DROP = """game,bad-bones
position,"{round: 2, phase: hero, players: {Ann: {skeletons: [T2 b1 down, L1 a1 right]}}}"
round,player,hero,trap,repels,sends
2,Ann,d4,dragon b1,T2 up; L1 down,T2 to %s
2,Bo,d4
2,Cy,d4
"""


def test_the_moves_of_a_row_may_go_back_and_forth_between_its_columns(write, run):
    sheet = write(AIR_DROP % "Bo", "game.csv")
    assert all(run(command, sheet).exit_code == 0 for command in ("check", "show", "explain", "dispute"))
    problem = referee.check(write(AIR_DROP % "Ann", "game.csv")).problem
    assert (problem.rule, "cell F4" in problem.message) == ("top-forest", True)


def test_a_concession_comes_after_the_moves_that_need_it_to(write):
    top = "game,conceding\nround,Ann,Bo\n0,draws T1 R2 L2 R5,draws L5 T2 R4 L1\n"
    assert referee.check(write(top + "1,hero b2; concedes,hero d2", "game.csv")).winners == ["Bo"]


def test_several_concessions_each_find_their_place(write):
    text = """game,conceding
    position,"{round: 2, phase: hero, players: {Di: {traps: [catapult b2], skeletons: [T2 b1 down]}}}"
    round,player,hero,other,catapults,draws
    2,Ann,b3,passes
    2,Bo,c2,concedes
    2,Cy,c2,concedes
    2,Di,b4,passes; concedes,b2 to Bo,R5 R5 L4"""
    assert referee.check(write(text, "game.csv")).winners == ["Ann"]


def test_a_foul_beside_a_concession_is_given_its_own_reason(write):
    top = "game,conceding\nround,Ann,Bo\n0,draws T1 R2 L2 R5,draws L5 T2 R4 L1\n"
    assert referee.check(write(top + "1,concedes,hero e5", "game.csv")).problem.rule == "hero-step"


def test_a_month_in_a_date_cell_is_not_its_first_day(write):
    book = openpyxl.load_workbook(
        io.BytesIO(workbook([["date", datetime.date(2026, 5, 1)], *rows_of(BY_TURN)]))
    )
    book.active["B1"].number_format = "mmm-yy"
    book.save(data := io.BytesIO())
    assert read_log(write(data.getvalue(), "game.xlsx")).get("date") == "2026-05"


def test_a_concession_whose_time_changes_the_scores_is_not_guessed(write):
    text = """game,conceding
    options,draws=0
    position,"{round: 2, phase: hero, players: {Ann: {skeletons: [T3 a2 left]}}}"
    round,Ann,Bo,Cy
    2,hero b4; passes; concedes,hero d4; passes,hero d4; passes
    """ + "".join(f"{round_},,hero d{4 + round_ % 2},hero d{4 + round_ % 2}\n" for round_ in range(3, 7))
    assert "depend on when 'concedes' came" in referee.check(write(text, "game.csv")).problem.message


def test_a_row_is_counted_as_a_spreadsheet_counts_it(write):
    rows = [[], ["", "A title\nof two lines"], *(["", *row] for row in rows_of(changed(BY_TURN, "d2", "e1")))]
    for name, data in (("game.csv", as_csv(rows)), ("game.xlsx", workbook(rows))):
        problem = referee.check(write(data, name)).problem
        assert problem.line == 8 and "cell D8" in problem.message


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return data.getvalue()


def with_tab(change):
    with zipfile.ZipFile(io.BytesIO(workbook(rows_of(BY_TURN)))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    tab = "xl/worksheets/sheet1.xml"
    return zipped(parts | {tab: change(parts[tab])})


SCORES = [["Round", "Mei", "Ming", "ahead"], [1, 46, 45, "Mei"]]
LAST_ROW = b'<row r="1048576" ht="12"><c r="AMJ1048576" s="0"/></row></sheetData>'
AS_SAVED = {
    "an empty last row": lambda: with_tab(lambda xml: xml.replace(b"</sheetData>", LAST_ROW)),
    "a carriage return": lambda: with_tab(lambda xml: xml.replace(b"T3 R3", b"T3_x000D_\nR3")),
    "a tab of scores": lambda: workbook(SCORES, rows_of(BY_TURN)),
    "a tab of pairings": lambda: workbook("round,date,venue\n1,May,the club", rows_of(BY_TURN)),
    "a large tab": lambda: workbook([["=A9", *["x"] * 210]] * 20, rows_of(BY_TURN)),
}


@pytest.mark.parametrize("make", AS_SAVED.values(), ids=AS_SAVED)
def test_only_what_is_filled_in_on_the_games_tab_counts(write, check, monkeypatch, make):
    monkeypatch.setattr("referee.limits.SHEET_CELLS", 3_000)
    assert outcome(referee.check(write(make(), "game.xlsx"))) == outcome(check(LOG))


def test_what_a_spreadsheet_makes_of_a_date_and_a_plus_is_undone(write):
    book = openpyxl.load_workbook(io.BytesIO(workbook("date,46143\ngame,survival-begins\nplayers,A,B,C")))
    for row in (["round", "player", "picks"], [0, "A", 2]):
        book.active.append(row)
    book.active["B1"].number_format = "0.00"
    book.save(data := io.BytesIO())
    with zipfile.ZipFile(data) as archive:
        parts = {
            name: archive.read(name).replace(b'numFmtId="2"', b'numFmtId="31"') for name in archive.namelist()
        }
    resolved = resolve_log(read_log(write(zipped(parts), "game.xlsx")))
    assert (resolved.log.get("date"), resolved.entries[0].text) == ("2026-05-01", "picks +2")


WORKBOOKS = {
    "too large unpacked": (lambda: with_tab(lambda xml: xml + b" " * 50_000_000), "unpacked"),
    "too many parts": (lambda: zipped(dict.fromkeys(map(str, range(1_001)), "")), "unpacked"),
    "a far row": (lambda: with_tab(lambda xml: xml.replace(b'<row r="6"', b'<row r="999999999"')), "spread"),
    "entities": (lambda: with_tab(lambda xml: b'<!DOCTYPE x [<!ENTITY a "b">]>' + xml), "isn't a workbook"),
    "not a zip": (BY_TURN.encode, "isn't a workbook"),
    "cut short": (lambda: with_tab(lambda xml: xml[:-200]), "isn't a workbook"),
    "two games": (lambda: workbook(rows_of(BY_TURN), rows_of(BY_PLAYER)), "several tabs"),
    "a second result": (
        lambda: workbook(rows_of(BY_TURN), "game,othello\nwinner,A\nround,A,B"),
        "several tabs",
    ),
    "a second game unnamed": (lambda: workbook(rows_of(BY_TURN), SHEET), "several tabs"),
    "a bare formula": (lambda: workbook([*rows_of(BY_PLAYER), [2, "=B6"]]), "cell B7"),
}


@pytest.mark.parametrize(("make", "words"), WORKBOOKS.values(), ids=WORKBOOKS)
def test_a_workbook_that_cannot_be_read_says_why(write, monkeypatch, make, words):
    monkeypatch.setattr("referee.limits.SHEET_CELLS", 3_000)
    report = referee.check(write(make(), "game.xlsx"))
    assert report.verdict == "unreadable" and words in report.problem.message


def test_another_kind_of_spreadsheet_is_told_how_to_be_saved(write):
    assert "save it as xlsx or CSV" in referee.check(write(b"\xd0\xcf\x11\xe0", "game.xls")).problem.message


@pytest.mark.parametrize("names", ["Mei, Ming", "Mei，Ming", "Mei、Ming"])
def test_names_need_no_brackets(check, names):
    assert outcome(check(LOG.replace("[Mei, Ming]", names))) == outcome(check(LOG))


def test_yaml_under_a_sheets_name_is_still_yaml(write, check):
    assert outcome(referee.check(write(LOG, "game.csv"))) == outcome(check(LOG))


@pytest.mark.parametrize("command", ["check", "show", "explain", "dispute"])
def test_every_command_reads_a_sheet_and_takes_its_game(run, write, command):
    text = changed(BY_TURN, "game,bad-bones\n", "")
    for file, given in ((write(text, "game.csv"), None), ("-", text)):
        result = run(command, "--json", file, "--game", "bad-bones", input=given)
        assert (result.exit_code, json.loads(result.stdout)["game"]) == (0, "bad-bones")


def test_a_sheet_is_reported_on_and_tested_but_never_overwritten(run, write, tmp_path):
    sheet = write("result,verdict=legal,finished=no\n" + BY_TURN, "game.csv")
    assert run("report", sheet, "-o", tmp_path / "game.html").exit_code == 0
    assert "wall a5" in (tmp_path / "game.html").read_text("utf-8")
    assert "1 passed" in run("test", tmp_path).output
    assert run("report", write(LOG), "-o", sheet).exit_code == 2 and sheet.read_text().endswith(BY_TURN)


def test_record_goes_on_in_a_copy(run, write, tmp_path):
    sheet = write(BY_TURN, "game.csv")
    assert "game.yaml" in run("record", sheet, input="Mei: hero a2").output
    assert run("record", sheet, input="Ming: hero e2").exit_code == 0
    heroes = [one["hero"] for one in referee.check(tmp_path / "game.yaml").position["players"].values()]
    assert (heroes, sheet.read_text()) == (["a2", "e2"], BY_TURN)
    other = write(LOG)
    assert run("record", sheet, input="Mei: hero a2").exit_code == 2 and other.read_text() == LOG


@pytest.mark.parametrize("move", [",", "、"])
def test_a_move_of_only_commas_is_unreadable(write, check, move):
    sheet = referee.check(write(f'game,tic-tac-toe\nround,Ann,Bo\n1,"{move}"', "game.csv"))
    log = check(f"game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n  - Ann: 'a1;{move}'")
    assert [(one.verdict, one.problem.line) for one in (sheet, log)] == [("unreadable", 3), ("unreadable", 4)]


def test_too_many_names_are_refused_at_the_header(write, monkeypatch):
    monkeypatch.setattr("referee.limits.LIST_LENGTH", 2)
    problem = referee.check(write("game,tic-tac-toe\nround,A,B,C", "game.csv")).problem
    assert (problem.line, "limit of 2 items" in problem.message) == (2, True)
