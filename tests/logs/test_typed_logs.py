"""Logs as people save and type them give a clean log's result, or a message that names the cause."""

import json
from random import Random

import pytest
from jsonschema import Draft202012Validator

from referee.errors import Unreadable
from referee.files import decode_verbatim
from referee.logs.read import _schema, _surely_fits, log_schema
from referee.logs.spelling import ENTRY_KEYS, RESULT_KEYS
from referee.yamlfile import Document

CLEAN = """game: bad-bones
players: [Ann, Bo]
options: {floors: 3}
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1
  - round: 1
  - Ann: hero b2; places wall a1 rising; draws T3 R3 L3
  - Bo: hero d2; draws T3 T3 L4
  - expect: {players: {Bo: {tower: 3, hero: d2}}}
"""


def full_width(text):
    return "".join(chr(ord(c) + 0xFEE0) if c.isdigit() else c for c in text)


SAME = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 big-endian": b"\xfe\xff" + CLEAN.encode("utf-16-be"),
    "no final newline": CLEAN.rstrip(),
    "blank lines and comments": CLEAN.replace("\n", "  # 註：it's “fine”\n\n"),
    "document markers": f"---\n{CLEAN}---\n",
    "unindented list": CLEAN.replace("  - ", "- "),
    "lower case": CLEAN.replace("- Ann", "- ann").replace("T3", "t3"),
    "upper case": CLEAN.upper().replace("[ANN, BO]", "[Ann, Bo]"),
    "the game's title": CLEAN.replace("bad-bones", "Bad Bones"),
    "extra spaces": CLEAN.replace("hero b2;", "hero   b2  ; ")
    .replace("Ann:", "Ann :  ")
    .replace("L4", "L4 ;  "),
    "no space after a colon": CLEAN.replace(": ", ":"),
    "no space after a dash": CLEAN.replace("- ", "-"),
    "commas between tiles": CLEAN.replace("T3 R3 L3", "T3, R3,L3"),
    "a slash for a slant": CLEAN.replace("rising", "/"),
    "full-width colons": CLEAN.replace(": ", "："),
    "full-width semicolons and commas": CLEAN.replace("; ", "；").replace(", ", "，"),
    "enumeration commas": CLEAN.replace("Ann, Bo", "Ann、Bo"),
    "full-width digits": full_width(CLEAN),
    "full-width spaces": CLEAN.replace("  -", "\u3000-").replace(" ", "\u3000"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
    "curly quotes": CLEAN.replace("[Ann, Bo]", "[“Ann”, ‘Bo’]").replace(
        "hero d2; draws T3 T3 L4", "“hero d2; draws T3 T3 L4”"
    ),
    "a whole entry in quotes": CLEAN.replace("Ann: draws T1 R2 L2 R5", '"Ann: draws T1 R2 L2 R5"'),
    "a wrapped line": CLEAN.replace("rising; ", "rising;\n      "),
    "a date and a title": "date: 2026-05-01 19:30\ntitle: 第一局：爭議，再說\nformat: 1\n" + CLEAN,
    "notes": "notes: |\n  a:b\n  -c，d\n" + CLEAN + "  - note: 他說：“好”\n",
    "long dashes": CLEAN.replace("  - Ann", "  – Ann")
    .replace("  - Bo", "  —Bo")
    .replace("- round", "—— round"),
    "a round with no colon": CLEAN.replace("round: 1", "第1回合"),
    "full stops": CLEAN.replace("; ", "。").replace("L4", "L4。"),
    "bullets": CLEAN.replace("- ", "• "),
    "a line of only a tab": CLEAN.replace("\n", "\n\t\n"),
    "tabs between words": CLEAN.replace(": ", ":\t").replace("\n", "\t\n"),
    **{
        f"U+{ord(mark):04X} everywhere": mark.join(["", *CLEAN])
        for mark in "\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\u2068\ufe0f\ufeff\xad"
    },
    "short words": CLEAN.replace("hero b2; places wall a1 rising; draws", "h b2; pl w a1 r; dr"),
    "no semicolons": CLEAN.replace(";", ""),
    "commas for semicolons": CLEAN.replace(";", ","),
    "short words and no semicolons": CLEAN.replace("; places wall a1 rising; draws", " pla wa a1 ri dra"),
    "Chinese keys": "標題：第一局：爭議，再說\n日期：2026年5月1日\n備註：好\n結果: {判定: 合法, 結束: 否}\n"
    + CLEAN.replace("game", "遊戲")
    .replace("players", "玩家")
    .replace("options", "選項")
    .replace("moves", "行動")
    .replace("round", "回合")
    .replace("expect: {", "預期: {回合: 2, 階段: 英雄, ")
    + "  - 備註：他說：好\n",
    "blank keys": CLEAN + "rulings:\nposition:\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_an_ordinary_file_gives_the_same_result(check, text):
    clean = check(CLEAN)
    assert (clean.verdict, clean.position["round"]) == ("legal", 2)
    assert check(text) == clean


@pytest.mark.parametrize(
    ("listed", "typed"),
    [
        *(
            (name, name)
            for name in ("No", "007", "小八", "Mary Jo", "O'Neil", "null", "1e3", "Title", "Hero", "none")
        ),
        ("Zo\u00eb", "Zoe\u0308"),
        ("O’Neil", "O'Neil"),
        ("Mary Jo", "mary  jo"),
        ("❤\ufe0f", "❤"),
        ("❤", "❤\ufe0f"),
        ("👩\u200d🎨", "👩\u200d🎨"),
        *((name, name) for name in ("回合", "備註", "預期")),
    ],
)
def test_a_name_is_the_text_as_typed(check, listed, typed):
    report = check(f"""
        game: bad-bones
        players: [{listed}, Bo, Cy]
        position: {{round: 2, phase: march, players: {{Bo: {{skeletons: [T1 a1 up]}}}}}}
        moves:
          - Bo: sends T1 to {typed}
          - {typed}: draws T2 T2 T2
    """)
    assert report.position["players"][listed]["skeletons"] == ["T1", "T2", "T2", "T2"]


def changed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


REFUSED = {
    "big5": (changed("Bo]", "小八]").encode("big5"), 2, "save as UTF-8"),
    "utf-16 with no mark": (CLEAN.encode("utf-16-le"), 1, "save as UTF-8"),
    "empty": ("# nothing yet\n", 1, "empty"),
    "not a log": ("just some words\n", 1, "isn't a log"),
    "tab": (changed("  - round", "\t- round"), 7, "tab"),
    "no dash, in line with the dashes": (changed("  - Bo: hero", "  Bo: hero"), 9, "dash"),
    "no dash, in line with the names": (changed("  - Bo: hero", "    Bo: hero"), 9, "begin it with '- '"),
    "no dash, at the margin": (changed("  - Bo: hero", "Bo: hero"), 9, "begin it with '- '"),
    "no dashes at all": (CLEAN.replace("  - ", "  "), 8, "'- '"),
    "over-indented": (changed("  - Bo: hero", "      - Bo: hero"), 9, "indented too far"),
    "slightly over-indented": (changed("  - Bo: hero", "   - Bo: hero"), 9, "line it up"),
    "over-indented under a note": (CLEAN + "  - note: hm\n      - hero a1\n", 12, "indented too far"),
    "repeated key": (CLEAN + "moves: []\n", 11, "repeated from line 4"),
    "repeated in another case": (CLEAN + "Moves: []\n", 11, "repeated"),
    "bare ? in a list": (changed("hero: d2", "cemetery: [T1, ?]"), 10, "bare ?"),
    "bare ? as a value": (CLEAN + "  - expect:\n      round: ?\n", 12, "bare ?"),
    "names alike": (changed("Bo]", "ann]"), 2, "differ only in case"),
    "a reserved name": (changed("Bo]", "Note]"), 2, "can't be called"),
    "too few players": (changed(", Bo]", "]"), 2, "2–6 players"),
    "players without commas": (changed("[Ann, Bo]", "Ann Bo"), 2, "players: [Ann, Bo]"),
    "two documents": (CLEAN + "---\n" + CLEAN, 11, "second document"),
    "misspelt key": (changed("players: [", "palyers: ["), 2, "did you mean 'players'"),
    "misspelt game": (changed("bad-bones", "bad-bone"), 1, "did you mean 'bad-bones'"),
    "misspelt option": (changed("floors", "flors"), 3, "did you mean 'floors'"),
    "misspelt ruling": (CLEAN + "rulings: {dragon-spilt: each}\n", 11, "did you mean 'dragon-split'"),
    "misspelt reading": (CLEAN + "rulings: {dragon-split: togther}\n", 11, "did you mean 'together'"),
    "misspelt verb": (changed("hero d2", "heor d2"), 9, "did you mean 'hero'"),
    "misspelt word": (changed("wall", "wlal"), 8, "did you mean 'wall'"),
    "misspelt player": (changed("Ann: hero", "Anne: hero"), 8, "did you mean 'Ann'"),
    "misspelt round": (changed("round:", "ruond:"), 7, "did you mean 'round'"),
    "misspelt position key": (changed("tower", "towr"), 10, "did you mean 'tower'"),
    "no such trap": (changed("wall", "xx"), 8, "it can be: wall, catapult, dragon, treasure"),
    "a name run into Chinese": (changed("hero d2", "送出T1給阿貴"), 9, "no player called '阿貴'"),
    "no such cell": (changed("hero d2", "hero f2"), 9, "from a1 to e5"),
    "a cell with more to it": (changed("hero d2", "hero d22"), 9, "d22"),
    "no such tile": (changed("T3 R3", "T3 R6"), 8, "'R6' isn't a tile"),
    "a misspelt second move": (changed("d2; draws", "d2 drwas"), 9, "did you mean 'draws'"),
    "an unseen line break": (CLEAN + "  - note: so\u2028- Ann: hero e5\n", 11, "line break"),
    "a PGN file": (
        '[Event "Final"]\n[Black "Ann"]\n\n1. F5 D6 2. C3 D3 1-0\n',
        1,
        "'moves: [F5 D6 C3 D3 …]'",
    ),
    "a misspelt Chinese key": (CLEAN + "選項們: {}\n", 11, "did you mean '選項'"),
    "a key in both languages": (CLEAN + "玩家: [Cy, Di]\n", 11, "repeated"),
    "too many moves with no semicolons": (
        CLEAN + ("  - Ann:" + " passes" * 250 + "\n") * 401,
        410,
        "100,000",
    ),
    "no colon": (changed("Bo: hero", "Bo hero"), 9, "needs a colon"),
    "no slant": (changed(" rising", ""), 8, "needs its slant"),
    "a slant too many": (changed("wall", "dragon"), 8, "only a wall"),
    "no move": (changed("Bo: hero d2; draws T3 T3 L4", "Bo:"), 9, "no move"),
    "two players on a line": (changed("R3 L3", "R3 L3; Bo: hero d2"), 8, "second colon"),
    "unclosed bracket": (changed("Bo]", "Bo"), 2, "bracket"),
    "a later format": ("format: 2\nreferee: x\n" + CLEAN, 1, "newer referee"),
    "an escape character": (CLEAN + "title: \x1b[2J\n", 11, "U+001B"),
    "too large an option": (changed("floors: 3", "floors: 99999999999999999999"), 3, "from 1 to 1000"),
    "too large a list": (changed("hero: d2", "cemetery: 99999999"), 10, "limit"),
    "too deep": (CLEAN + "notes: " + "[" * 100_000, 11, "limit of 20"),
    "too long a line": (changed("T3 T3 L4", "T3 " * 5000), 9, "limit"),
    "too many aliases": (
        CLEAN + "notes:\n  - &a0 [x, x]\n" + "".join(f"  - &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
        27,
        "aliases",
    ),
    "a chat's fence": (f"```yaml\n{CLEAN}```\n", 1, "backticks"),
    "too many moves": (CLEAN + "  - Ann: passes" + ";" * 100_000, 5, "limit of 100,000 moves"),
    "too many players": (changed("Ann, Bo", "a, " * 10_001), 2, "limit of 10,000 items"),
    "too large a file": (CLEAN + "#" * 5_000_000, None, "limit of 5,000,000 bytes"),
}


@pytest.mark.parametrize(("text", "line", "words"), REFUSED.values(), ids=REFUSED)
def test_a_file_that_cannot_be_read_names_the_cause(check, text, line, words):
    report = check(text)
    assert (report.verdict, report.problem.line, report.problem.rule) == ("unreadable", line, None), (
        report.problem
    )
    assert words in report.problem.message


def test_counts_of_unknown_items_share_one_limit(check, monkeypatch):
    monkeypatch.setattr("referee.limits.YAML_VALUES", 3_000)
    position = "position: {round: 1, players: {A: {masks: 100}}}\n"
    expects = "- expect: {players: {A: {masks: 100}}}\n" * 30
    report = check(f"game: survival-begins\nplayers: [A, B, C]\n{position}moves:\n{expects}")
    assert (report.problem.line, "limit of 3,000 values" in report.problem.message) == (34, True)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_control_character_is_reported_on_its_own_line(check, encoding, newline):
    # In UTF-8, the first name ends with the byte that numbers the control character.
    lines = ["game: tic-tac-toe", "players: [一, 上]", "moves:", "  - a1", "  - b2\x80"]
    problem = check(newline.join(lines).encode(encoding)).problem
    assert (problem.line, "U+0080" in problem.message) == (5, True)


SLIPS = """game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L9
  - Anne: hero b2
  - Bo: hero z9; draws T3 T3 X
  - round: two
  - Ann: hero a2
  - expect: {players: {Bo: {towr: 3}}}
"""


@pytest.mark.parametrize(
    ("text", "verdict", "first", "lines"),
    [
        (SLIPS, "unreadable", 5, [5, 6, 7, 7, 8, 10]),
        (SLIPS.replace("T1 R2", "T3 R2"), "illegal", 4, [5, 6, 7, 7, 8, 10]),
        (SLIPS.replace("- Ann: hero a2", "Ann: hero a2"), "unreadable", 9, [5, 6, 7, 7, 8, 9, 10]),
        (SLIPS + "  - note: a: b\n\t- Bo: passes\n", "unreadable", 11, [5, 6, 7, 7, 8, 10, 11, 12]),
        (SLIPS + "titel: x\noptions: {flors: 3}\n", "unreadable", 11, [5, 6, 7, 7, 8, 10, 11, 12]),
        (SLIPS.replace("[Ann, Bo]", "[Ann, Bo"), "unreadable", 2, [2]),
        (SLIPS.replace("moves:", "moves"), "unreadable", 3, [3]),
        (SLIPS.replace("bad-bones", "bad-bone"), "unreadable", 1, [1]),
    ],
)
def test_every_unreadable_line_is_reported_in_one_run(check, write, run, text, verdict, first, lines):
    report = check(text)
    assert (report.verdict, report.problem.line, [one.line for one in report.unreadable]) == (
        verdict,
        first,
        lines,
    )
    said = run("check", write(text)).output
    assert all(said.count(f"game.yaml:{line}: ") == lines.count(line) for line in lines)


def test_reading_stops_at_the_limit_of_unreadable_lines(write, run):
    said = run("check", write(CLEAN + "".join(f"  - Ann: hero z{n}\n" for n in range(300)))).output
    assert said.count(": unreadable: ") == 200 and "there may be more" in said


def test_a_notes_later_lines_are_not_taken_for_short_moves(check):
    assert check(CLEAN + "  - note: it was a\n      pass\n      回合：第二局\n").verdict == "legal"


@pytest.mark.parametrize(
    "flags", [["check"], ["explain"], ["explain", "--trace"], ["test"], ["show"], ["dispute"]]
)
def test_no_text_of_a_users_begins_a_line_of_the_referees(write, run, flags):
    forged = "x\\ngame.yaml: legal: Bo wins"
    log = f"""
        title: "{forged}"
        game: tic-tac-toe
        players: ["{forged}", Bo]
        moves: [a1, note: "{forged}", a1]
        result: {{verdict: legal}}
    """
    lines = run(*flags, write(log)).output.splitlines()
    assert lines and not any(line.lstrip().startswith("game.yaml: legal") for line in lines)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_is_decoded_with_an_encoding_that_gives_its_bytes_back(mark, codec):
    data = f"{mark}小八: a1\r\n".encode(codec)
    if mark or codec == "utf-8":
        text, encoding = decode_verbatim(data, "game.yaml")
        assert (text, encoding.encode(text)) == ("小八: a1\r\n", data)
    else:
        with pytest.raises(Unreadable, match="save as UTF-8"):
            decode_verbatim(data, "game.yaml")


def test_what_is_accepted_without_jsonschema_is_just_what_it_accepts():
    random, schema = Random(1), log_schema()
    keys = [*schema["properties"], *RESULT_KEYS.values(), *ENTRY_KEYS.values(), "other"]

    def value(depth):
        inner = range(random.randint(0, 2) if depth else 0)
        listed, keyed = (
            [value(depth - 1) for _ in inner],
            {random.choice(keys): value(depth - 1) for _ in inner},
        )
        return random.choice(["legal", "x", listed, keyed])

    for _case in range(1_000):
        log = random.choice([{}, {"game": "x", "players": ["x"]}]) | {random.choice(keys): value(2)}
        for part, data in (("log", log), ("entry", value(2))):
            root = Document(json.dumps(data), "game.yaml").root
            assert _surely_fits(root, _schema(part)) == Draft202012Validator(_schema(part)).is_valid(root), (
                data
            )
    assert not _surely_fits(root, {"pattern": ""})


def test_a_long_unreadable_line_counts_as_several(check):
    report = check(CLEAN + f"  - Ann: {'hero b2 ' * 100}oops\n" * 100)
    assert (report.problem.line, len(report.unreadable)) == (11, 40)
