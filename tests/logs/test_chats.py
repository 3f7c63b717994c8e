import codecs
import json
import time

import pytest
from samples import SHEET

import referee
from referee import limits

TALK = [
    ("Mei", "draws T1 R2 L2 R5"),
    ("Ming", "draws L5 T2 R4 L1"),
    ("Cy", "who wants tea: me"),
    ("Mei", "hero b2; draws T3 R3 L3"),
    ("Ming", "hero a1"),
]
LINE_EN = "[LINE] Chat history in Club\nSaved on: 05/01/2026, 23:10\n\nFri, 05/01/2026\n"
LINE_ZH = "[LINE] 桌遊的聊天記錄\n儲存日期： 2026/05/01 23:10\n\n2026/05/01（五）\n"
FORMATS = [
    ("", "{}: {}"),
    ("", "{}：{}"),
    ("", "  - {}: {}"),
    ("", "1. {}: {}"),
    ("", "[01/05/2026, 20:10:05] {}: {}"),
    ("", "\u200e[5/1/26, 8:10:05\u202fPM] ~\u202f{}: {} \u200e<This message was edited>"),
    ("", "[2026/5/1 晚上8:10:05] {}: {} <此訊息已編輯>"),
    ("", "[1/5, 20:10] {}: {}"),
    ("", "[8:10 pm, 01/05/2026] {}: {}"),
    ("", "[1.5.2026 klo 20.10.05] {}:{}"),
    ("", "01/05/2026, 20:10 - {}: {}"),
    ("", "5/1/26, 8:10\u202fp.\xa0m. - {}: {}"),
    ("", "01.05.26, 20.10 - {}: {}"),
    ("", "1 May 2026, 20:10 - {}: {}"),
    ("", "2026/5/1 凌晨1:10 - {}: {}"),
    ("", "2026年5月1日 下午 8:10 - {}：{}"),
    (LINE_EN, "20:10\t{}\t{}"),
    (LINE_EN, "8:10PM\t{}\t{}"),
    (LINE_ZH, "下午08:10\t{}\t{}"),
    ("2026/5/1週五\n", "下午 8:10\t{}\t{}"),
    ("2026.05.01 星期五\n", "20:10 {} {}"),
    ("Friday, May 1, 2026\n", "8:10 PM {} {}"),
]
OPENINGS = {
    "bad-bones": [("Mei", "draws T1 R2 L2 R5"), ("Ming", "draws L5 T2 R4 L1")],
    "othello": [("Mei", "f5"), ("Ming", "d6")],
    "survival-begins": [("Mei", "takes ?"), ("Ming", "takes ?"), ("Cy", "takes ?")],
}


def chat(messages, form="[1/5, 20:10] {}: {}"):
    return "".join(form.format(*message) + "\n" for message in messages)


@pytest.fixture
def read(write):
    return lambda text, game="bad-bones", **given: referee.check(write(text, "chat.txt"), game=game, **given)


def remarks(report):
    return [(one.line, one.text) for one in report.passed_over]


@pytest.mark.parametrize(("heading", "form"), FORMATS)
@pytest.mark.parametrize("name", ["Mei", "Mei Lin 🌷", "小美", "+886 912 345 678"])
def test_each_format_has_the_foul_at_its_line(read, heading, form, name):
    report = read(heading + chat(TALK, form).replace("Mei", name))
    above = heading.count("\n")
    assert (report.verdict, report.problem.line, report.problem.rule) == ("illegal", above + 5, "hero-step")
    assert [*report.scores] == [name, "Ming"] and remarks(report) == [(above + 3, "who wants tea: me")]


@pytest.mark.parametrize(("mark", "codec"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_a_chat_saved_on_windows(tmp_path, mark, codec):
    text = LINE_ZH + chat(TALK, "20:10\t{}\t{}")
    (path := tmp_path / "a.TXT").write_bytes(mark + text.replace("\n", "\r\n").encode(codec))
    assert referee.check(path, game="bad-bones").problem.line == 9


@pytest.mark.parametrize(
    "lines",
    [
        '20:11\tMing\t"my turn\n\nhero b2\nplaces wall a1 rising\ndraws T9"',
        '20:11 Ming "hero b2\n20 minutes: ""slow""\n\nplaces wall a1 rising\ndraws T9"',
        "1/5/26, 20:11 - Ming: hero b2\n20:30 suits me\nMei: tea\nplaces wall a1 rising\ndraws T9",
        "1/5/26, 20:11 - Mei: hero b2\nMing:\nhero b2\nplaces wall a1 rising\ndraws T9",
    ],
)
def test_each_line_of_a_message_may_be_a_move(read, lines):
    form = "20:10 {} {}" if lines.startswith("20:11 ") else "20:10\t{}\t{}"
    text = chat(OPENINGS["bad-bones"], form) + lines
    assert (read(text).verdict, read(text).problem.line) == ("unreadable", 7)
    report = read(text.replace("T9", "T3 R3 L3"))
    assert report.verdict == "legal" and report.position["players"]["Ming"]["hero"] == "b2"


def test_notices_and_stickers_are_listed(read):
    notices = [
        "1/5/26, 20:11 - Bo joined using this group's invite link",
        "1/5/26, 20:11 - Cy: <Media omitted>",
        "1/5/26, 20:11 - Mei: This message was deleted",
        "[1/5/26, 20:11:00] Mei: \u200e<attached: 0001-a1.jpg>",
        "20:11\tMei\t[貼圖]",
        "20:11\t\tMei已收回訊息",
        "20:11\tCy joined the group.",
    ]
    report = read(chat(OPENINGS["bad-bones"]) + "\n".join(notices))
    assert report.verdict == "legal" and [one.line for one in report.passed_over] == [*range(3, 10)]
    assert not any(one.like_a_move for one in report.passed_over)


def said(read, game, text):
    players = ["Mei", "Ming", "Cy"] if game == "survival-begins" else None
    report = read(chat([*OPENINGS[game], ("Mei", text)]), game, players=players)
    if report.passed_over:
        assert report.verdict == "legal"
        return "doubtful" if report.passed_over[0].like_a_move else "remark"
    return "unreadable" if report.verdict == "unreadable" else "move"


@pytest.mark.parametrize(
    ("game", "outcome", "texts"),
    [
        ("bad-bones", "move", "h b2|Hero B2|英雄b2|英雄 移到 b2|hero ?|hero b2 # at last|round 1: hero b2"),
        ("bad-bones", "remark", "he|ha|ok|r u ready|pl|?|he is late|heroic|her turn|here we go|see you at 8"),
        ("bad-bones", "remark", "放心|送你|把門關上|收回訊息|# hero is stuck|https://a.b/c2"),
        ("bad-bones", "unreadable", "hero z9|places wal c2|h z9|pl wal c2|draw T9|hero|hero: b2"),
        ("bad-bones", "unreadable", "wall c2 rising|寶藏 c4|Me: hero b2|Ok: hero b2"),
        ("bad-bones", "move", "hero b2 lol|hero b2! 😅|英雄 b2 哈哈|'hero b2'|第一回合開始"),
        (
            "bad-bones",
            "unreadable",
            "heor b2|ok hero b2|*hero b2*|我英雄 b2|放強 c2|英雄 z9|ok; hero b2|drwas T1",
        ),
        (
            "bad-bones",
            "doubtful",
            "d|draw|b2|T1 R2 L2|I should have said hero b2|ok round 2",
        ),
        ("othello", "move", "c3|C3|c3!|下 c3|pass|過"),
        ("othello", "remark", "a|a good game|下次再玩|下午3點|過來|pass the tea over|10 more minutes"),
        ("othello", "unreadable", "z9|c33|c3 I think|我下 c3|ok c3|then I play c3|那我c3|*c3*"),
        ("othello", "doubtful", "?|??|p|nice c3|c 3|3c|I pass"),
        ("survival-begins", "move", "plays H4|play h4|出人4|pick mixed"),
        ("survival-begins", "remark", "play it again please|加油|開始吧|出去一下|take your time now|ha"),
        ("survival-begins", "unreadable", "plays X4|出人x|removes Mung|palys H4"),
        ("survival-begins", "doubtful", "H4|人4|a|ok removes Ming|remove Mung"),
    ],
)
def test_moves_are_told_from_talk(read, game, outcome, texts):
    found = {text: said(read, game, text) for text in texts.split("|")}
    assert {text: one for text, one in found.items() if one != outcome} == {}


def test_talk_that_looks_like_a_move_says_how_to_go_on_and_seats_nobody(read):
    report = read(text := chat([("Mei", "f5"), ("Cy", "f5 is dull"), ("Ming", "d6")]), "othello")
    assert report.problem.line == 2 and "put #" in report.problem.message
    assert read(text.replace("f5 is", "#f5 is"), "othello").verdict == "legal"


def test_a_question_mark_after_a_name_is_a_move(read):
    assert not read("Mei: f5\nMing: ?\n", "othello").passed_over


@pytest.mark.parametrize("form", ["[1/5, 20:10] Cy Wu: {}", "20:10 Cy Wu {}", "{}", "Cy: {}"])
def test_one_person_writes_for_everybody(read, form):
    lines = [
        *("game: bad-bones", "players: Ming, Mei", "options: {floors: 3}", "Mei: draws T1 R2 L2 R5"),
        *("Ming：draws L5 T2 R4 L1", "round 1", "第1回合", "Mei: hero b2; draws T3 R3 L3", "note: tea"),
        *("Ming: hero d2; draws T3 L4 R1", "fix: {players: {Mei: {tower: 2}}}", "round: 2"),
        "expect: {players: {Mei: {tower: 1}}}",
    ]
    report = read("\n".join(map(form.format, lines)), None)
    assert (report.verdict, report.problem.line, report.passed_over) == ("mismatch", 13, [])
    assert [*report.scores] == ["Ming", "Mei"] and report.position["players"]["Ming"]["tower"] == 3


def test_talk_that_begins_with_a_key_is_a_remark(read):
    talk = [("Cy", text) for text in ("game: tonight", "players: who's in?", "fix: the lamp", "result: fun")]
    report = read(chat([*talk, *OPENINGS["bad-bones"]]))
    assert report.verdict == "legal" and len(report.passed_over) == 4


@pytest.mark.parametrize(
    ("text", "players", "line", "words"),
    [
        ("Mei: draws T1 R2 L2 R5\nMing: hello", None, 1, "--players"),
        (chat([*TALK[:2], ("Mei", "sends T1 to Cy")]), None, 3, "--players"),
        (chat([*TALK[:4], ("Mei", "oops: hero c2")]), None, 5, "'oops' has a move here"),
        (chat(TALK), ["Mei", "Cy"], 2, "'Ming' has a move here"),
        ("draws T1 R2 L2 R5\nMing: draws L5 T2 R4 L1", ["Mei", "Ming"], 1, "whose move"),
        ("options:\n  floors: 3\n" + chat(TALK, "{}: {}"), None, 1, "in braces"),
        ("game: bad-bones\n" + chat(TALK) + "game: othello", None, 7, "one game in each file"),
    ],
)
def test_what_is_refused(read, text, players, line, words):
    report = read(text, players=players)
    assert (report.verdict, report.problem.line) == ("unreadable", line) and words in report.problem.message


def test_the_players_given_are_seated_whether_or_not_they_move(read):
    assert [*read(chat(TALK[:3]), players=["Cy", "ming", "Mei"]).scores] == ["Cy", "ming", "Mei"]
    text = "20:10 Mei f5\n20:11 Mei Lin d6"
    assert read(text, "othello", players="Mei,Mei Lin").verdict == "legal"


@pytest.mark.parametrize(
    "text",
    [
        "game: othello\nplayers: [Mei, Ming]\nnotes: |\n  [1/5, 20:10] Mei: a\n  [1/5, 20:11] Mei: b\n",
        "game: othello\nplayers: [Mei, Ming]\nmoves:\n- Mei: f5\n",
        '{"game": "othello",\n"players": ["Mei", "Ming"]}',
        "game,bad-bones\nplace: the club\n" + SHEET,
    ],
)
def test_a_log_or_a_sheet_in_a_text_file_is_still_one(read, run, text):
    report = read(text, None)
    assert (report.verdict, report.passed_over) == ("legal", [])
    assert run("check", "-", input=text).exit_code == 0


def test_check_lists_remarks_after_the_verdict_and_doubts_first(run):
    text = chat([*TALK[:2], *[("Cy", "tea \u2028<b>")] * 7, ("Mei", "b2")])
    first, *lines = run("check", "-", "--game", "bad-bones", input=text).output.splitlines()
    assert first.startswith("-: legal") and "may be moves" in lines[0] and "line 10: Mei: b2" in lines[1]
    assert "2 more" in lines[-1]
    alone = run("check", "-", "--json", "--game", "othello", input=text)
    assert alone.exit_code == 2 and json.loads(alone.output)["passed_over"][0]["line"] == 1


@pytest.mark.parametrize("command", ["show", "explain", "dispute", "report -o -"])
def test_every_command_takes_the_seating_and_warns_of_doubts(run, write, command):
    path = write("Ming: then d6 perhaps\nMei: f5", "chat.txt")
    result = run(*command.split(), str(path), "--game", "othello", "--players", "Mei,Ming")
    assert result.exit_code == 0 and "line 1: Ming: then d6 perhaps" in result.stderr


def test_record_goes_on_in_a_copy_and_report_spares_a_chat(run, write):
    path = write(text := chat([("Mei", "round 1"), ("Mei", "a1"), ("Cy", "tea"), ("Ming", "b1")]), "chat.txt")
    for move in ("a2", "b2"):
        result = run("record", str(path), "--game", "tic-tac-toe", input=move + "\n")
        assert result.exit_code == 0 and "line 3: Cy: tea" in result.output
    assert "Ming: b2" in (copy := path.with_suffix(".yaml")).read_text()
    assert run("report", str(copy), "-o", str(path)).exit_code == 2 and path.read_text() == text


def test_a_folder_has_its_chats_read_and_other_texts_left_alone(run, write, tmp_path):
    won = chat(zip(["Mei", "Ming"] * 3, ["a1", "b1", "a2", "b2", "a3"], strict=False), "{}: {}")
    write("game: tic-tac-toe\nresult: {winners: [Mei]}\n" + won, "won.txt")
    write(won.replace("Mei", "Cy"), "unnamed.txt")
    write("Club rules\n\nFees: none\nBring a snack.\n", "readme.txt")
    (tmp_path / "old.txt").write_bytes(b"\xff\x00")
    standings = run("standings", str(tmp_path)).output
    assert "Mei leads" in standings and "unnamed.txt" in standings
    assert "readme" not in standings and "old.txt" not in standings
    assert "Cy" in run("standings", str(tmp_path), "--game", "tic-tac-toe").output
    assert run("test", str(tmp_path)).exit_code == run("upgrade", str(tmp_path)).exit_code == 0


@pytest.mark.parametrize("filler", [" ", "1", "1:", "[", "<", '"', "a ", "hero ", "放", "round 1;", "\n"])
def test_long_runs_are_quick(read, filler):
    start = time.process_time()
    read(f"Mei: a\n{filler * 90_000}x\nMei: {filler * 9_000}1")
    assert time.process_time() - start < 10


def test_a_chat_has_a_limit(read):
    assert "limit" in read("Mei: a\n" * limits.CHAT_LINES).problem.message


def test_a_seating_that_was_worked_out_is_given(run, write):
    path = write(chat(reversed(OPENINGS["survival-begins"])), "chat.txt")
    words = ["check", path, "--game", "survival-begins"]
    assert "I seated Cy, Ming, Mei clockwise" in run(*words).output
    assert "seated" not in run(*words, "--players", "Mei,Ming,Cy").output


def test_the_standings_mark_a_chat_with_a_message_that_may_be_a_move(run, write, tmp_path):
    moves = zip(["Mei", "Ming"] * 3, ["a1", "b1", "a2", "b2", "a3", "nice c3"], strict=True)
    write("game: tic-tac-toe\n" + chat(moves), "chat.txt")
    assert "may be a move" in " ".join(run("standings", tmp_path).output.split())


def test_reading_stops_at_the_limit_of_moves_that_cannot_be_read(write):
    top = "game: tic-tac-toe\nAnn: a1\nBo: b2\n"
    report = referee.check(write(top + "Ann: a9\n" * 300 + "Bo: good game\n", "chat.txt"))
    assert (report.problem.line, len(report.unreadable)) == (4, limits.UNREADABLE_LINES)
    assert not report.passed_over
