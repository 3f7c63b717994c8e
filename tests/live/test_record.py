"""`referee record` with its lines piped in, and Tab without a terminal."""

import random
import re

import pytest
from conftest import ROOT

import referee
from referee.cli.record_dialogue import Dialogue
from referee.i18n import use_language
from referee.live.session import Session
from referee.live.storage import LogFile
from referee.logs.edit import LogText
from referee.logs.read import read_log

BONES = """\
game: bad-bones
players: [Ann, Bo]
moves:
  - Ann: draws T1 R2 L2 R5
  - Bo: draws L5 T2 R4 L1
"""
TRAIN = """\
game: survival-begins
players: [Ann, Bo, Cy]
moves:
  - Ann: takes adder Z2 H4 +2
  - Bo: takes remover Z2 H4 +2
  - Cy: takes peeker Z3 H3 +3
"""


class Table:
    """A dialogue on a log's text. Calling it types lines, and gives what was said to them."""

    def __init__(self, path):
        self.path, self.said = path, []
        self.start = len(read_log(path).get("moves", ()))
        self.dialogue = Dialogue(Session.open(LogFile(str(path))), self.said.append)

    def __call__(self, *lines):
        self.said.clear()
        for line in lines:
            self.dialogue.handle(line)
        return "\n".join(self.said)

    @property
    def added(self):
        lines = self.path.read_text(encoding="utf-8").splitlines()
        return [line.removeprefix("  - ") for line in lines if line.startswith("  - ")][self.start :]

    def tab(self, text):
        return [word.strip() for word in self.dialogue.completions(text)[1]]


@pytest.fixture
def table(write):
    return lambda text: Table(write(text))


# ---- Starting


def test_a_new_log_asks_for_its_game_and_players(run, tmp_path):
    result = run("record", log := tmp_path / "new.yaml", input="tic\nNo，007\na1; b2\n")
    assert result.exit_code == 0
    assert log.read_text() == (
        "game: tic-tac-toe\nplayers: ['No', '007']\nmoves:\n  - round: 1\n  - 'No': a1\n  - '007': b2\n"
    )


def test_flags_go_into_a_new_log_so_that_check_needs_none(run, tmp_path):
    flags = ["--option", "floors=2", "--option", "floors=Bo:3", "--ruling", "all-fall=best-score"]
    run("record", log := tmp_path / "new.yaml", "--game", "bad-bones", "--players", "Ann,Bo", *flags)
    assert [player["tower"] for player in referee.check(log).position["players"].values()] == [2, 3]
    assert read_log(log).get("rulings") == {"all-fall": "best-score"}


def test_a_ruleset_file_is_named_from_the_logs_folder(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logs").mkdir()
    (tmp_path / "mine.rules").write_bytes((ROOT / "rulesets/tic-tac-toe.rules").read_bytes())
    run("record", "logs/a.yaml", "--game", "mine.rules", "--players", "A B", input="a1\n")
    assert read_log("logs/a.yaml").get("game") == "../mine.rules"
    assert referee.check("logs/a.yaml").verdict == "legal"


@pytest.mark.parametrize(
    "answers", ["", "chess\nA,B\n", "othello\nA\n", "othello\nA,a\n", "othello\nA,note\n"]
)
def test_no_file_is_made_from_a_wrong_answer(run, tmp_path, answers):
    assert run("record", tmp_path / "new.yaml", input=answers).exit_code == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "flag", ["--game=othello", "--players=Bo,Ann", "--option=floors=2", "--ruling=all-fall=best-score"]
)
def test_a_flag_that_differs_from_the_log_is_refused(run, write, flag):
    result = run("record", log := write(BONES), flag, input="Ann: hero b2\n")
    assert (result.exit_code, log.read_text()) == (2, BONES)
    assert flag.partition("=")[0] in result.output


def test_flags_may_repeat_the_log(run, write):
    assert (
        run("record", write(BONES), "--game=bad-bones", "--players=ann,bo", "--option=floors=4").exit_code
        == 0
    )


def test_a_file_that_is_no_log_is_left_alone(run, write):
    result = run("record", path := write("milk\neggs\n"), "--game=othello", "--players=A,B", input="d3\n")
    assert (result.exit_code, path.read_text()) == (2, "milk\neggs\n")


def test_a_pipe_goes_on_past_bad_lines_and_says_so_in_its_status(run, write):
    lines = (
        b"Ann: hero a1\n\xff\xfe\nAnn: hero\x1b[2J b2\n"
        + b"x" * 50_000
        + b"\nAnn: hero b2\nquit\nBo: hero b2\n"
    )
    result = run("record", log := write(BONES), input=lines)
    assert (result.exit_code, result.output.count("Not written.")) == (1, 4)
    assert "\x1b" not in result.output
    assert log.read_text() == BONES + "  - round: 1\n  - Ann: hero b2\n"


# ---- Judging


def test_a_short_line_is_written_in_full(table):
    at = table(BONES)
    said = at("a: h b2; p w a1 r; d red-top red-r l3")
    assert at.added == ["round: 1", "Ann: hero b2; places wall a1 rising; draws T3 R3 L3"]
    assert "waits for the other players" in said


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("Ann: h b", "hero b2 · hero b3 · hero b4"),
        ("Ann: h b2; d t3 t3 green", "green-left · green-top · green-right"),
        ("Ann: h a", "hero a1 · hero a2"),
    ],
)
def test_an_ambiguous_word_is_refused_with_its_choices(table, line, choices):
    at = table(BONES)
    assert choices in at(line)
    assert at.added == []


def test_a_whole_name_is_no_abbreviation(table):
    at = table(BONES.replace("Bo", "Anna"))
    assert "Ann · Anna" in at("an: hero b2")
    at("ann: hero b2")
    assert at.added[-1] == "Ann: hero b2"


def test_a_line_with_a_foul_is_explained_and_none_of_it_is_written(table):
    at = table(BONES)
    at("Bo: hero b2")
    before = at.added
    said = at("Ann: hero b2; places wall c3 rising")
    assert "rule trap-not-on-tower" in said and "legal instead: places wall" in said
    assert at.added == before
    assert "rule trap-not-on-tower" in at("why")


def test_a_line_that_runs_ahead_is_judged_as_far_as_can_be_told(table):
    at = table(BONES)
    assert "rule draw-three" in at("Ann: hero b2; draws T3")
    assert "Not written" in at("Ann: hero b2; draws T3 T3 T3; draws T3 T3 T3")
    assert at.added == []
    at("Ann: hero b2; places dragon a1; repels T1 down; draws T3 T3 T3", "Bo: hero b2; draws T3 T3 T3")
    assert referee.check(at.path).position["round"] == 2


def test_a_line_that_anothers_move_may_make_legal_waits(table):
    at = table(TRAIN)
    at("Ann: shows H4", "Bo: shows H6", "Cy: shows Z8")
    assert "waits" in at("Ann: takes adder Z2 H4 +3")
    at("Cy: lures Z8 to Ann")
    report = referee.check(at.path)
    assert (report.verdict, report.scores["Cy"], report.unchecked) == ("legal", 2, [])


def test_a_waiting_line_that_proves_a_foul_is_mended_and_no_other_is_lost(table):
    at = table(TRAIN)
    at("Ann: shows H4", "Cy: shows Z8; lures Z8 to Ann")
    said = at("Bo: shows H9")
    assert "Line 9 was waiting" in said and "one-reward" in said
    assert at.dialogue.suggestion == "mend 9 Cy: shows Z8; lures Z8 to Ann"
    assert "past line 9" in at("Bo: collects")
    assert "Not written" in at("mend 9 Cy: shows Z8; collects")
    at("mend 9 c: sh z8", "Bo: collects")
    assert at.added == ["round: 1", "Ann: shows H4", "Cy: shows Z8", "Bo: shows H9", "Bo: collects"]
    assert referee.check(at.path).verdict == "legal"


def test_a_foul_is_not_written_behind_a_waiting_foul(table):
    at = table(TRAIN)
    at("Ann: shows H4", "Cy: shows Z8; lures Z8 to Ann")
    assert "there is no H1 on the table" in at("Bo: shows H9; evacuates H1")
    assert len(at.added) == 3


def test_a_log_with_a_foul_in_it_can_be_resumed_and_mended(table):
    at = table(BONES + "  - Ann: hero a1  # or was it?\n  - Bo: hero b2\n")
    at.dialogue.open()
    assert "game.yaml:6: illegal" in "\n".join(at.said)
    at("mend 6 Ann: hero b2")
    assert at.path.read_text() == BONES + "  - round: 1\n  - Ann: hero b2  # or was it?\n  - Bo: hero b2\n"


def test_chinese_punctuation_is_read(table):
    at = table(BONES.replace("Ann", "小八"))
    at("小：ｈｅｒｏ　ｂ２；draws T3、R3，L3", "note：好險，差一點")
    assert at.added[1] == "小八: hero b2; draws T3 R3 L3"
    assert read_log(at.path).get("moves")[-1] == {"note": "好險，差一點"}


def test_moves_are_completed_and_written_in_the_readers_language(write):
    write((ROOT / "rulesets/bad-bones.rules").read_bytes(), "mine.rules")
    texts = [("move", "hero {cell}", "英雄 {cell}"), ("move", "places {trap}", "放置 {trap}")]
    texts += [("word", "wall", "城牆"), ("word", "dragon", "火龍")]
    write("\n".join(f'msgctxt "{c}"\nmsgid "{a}"\nmsgstr "{b}"\n' for c, a, b in texts), "mine.zh-TW.po")
    at = Table(write(BONES.replace("bad-bones", "mine.rules")))
    with use_language("zh-TW"):
        assert at.tab("Ann：") == ["英雄"]
        assert at.tab("Ann：英雄 b2；放置 火") == ["火龍"]
        assert at.tab("Ann: he") == ["hero"]
        at("Ann: hero b2; 放 火 a4")
    assert at.added[-1] == "Ann: 英雄 b2; 放置 火龍 a4"
    assert referee.check(at.path).position["players"]["Ann"]["traps"] == []
    at("Bo: hero b2")
    assert referee.check(at.path).position["players"]["Ann"]["traps"] == ["dragon a4"]


# ---- Rounds, passes and secrets


def test_nobody_is_passed_for_until_next(table):
    at = table(BONES)
    said = at("Ann: hero b2; draws T3 T3 T3", "Bo: hero b2")
    assert "Bo may place a trap" in said
    assert "Bo is to draw three tiles (draws" in at("next")
    assert at.added[-1] == "Bo: passes"


def test_a_new_round_waits_for_a_player_who_may_still_act(table):
    at = table(BONES.replace("moves:", "options: {draws: 0}\nmoves:"))
    at("Ann: hero b2", "Bo: hero b2")
    assert "Bo may still act first" in at("Ann: hero b3")
    at("next", "Ann: hero b3")
    assert at.added[3:] == ["Ann: passes", "Bo: passes", "round: 2", "Ann: hero b3"]


def test_next_ends_a_game_whose_last_moves_may_be_left_out(table):
    at = table(
        "game: bad-bones\nplayers: [Ann, Bo]\n"
        "position: {round: 4, phase: hero, players: {Ann: {tower: 1, skeletons: [T3 c2 down]}}}\n"
    )
    assert "wins" not in at("Ann: hero b2", "Bo: hero b2", "next")
    assert "Bo wins" in at("next")


def test_a_round_that_opens_with_secret_moves_gets_its_line_and_asks_for_no_secret(table):
    at = table(TRAIN)
    said = at("show", "Bo: collects", "Ann: adds", "Ann: adds", "Bo: removes Ann extra")
    assert at.added == ["round: 1", "Ann: adds", "Bo: removes Ann extra"]
    assert not any(word in said for word in ("plays", "draws", "picks", "adds <", "adds ["))


def test_a_later_move_in_turn_passes_for_those_before_it_and_says_so(table):
    assert "taken as passing: Bo" in table(TRAIN)("Ann: shows H4")


def test_a_forced_pass_needs_no_line(table):
    at = table("game: othello\nplayers: [B, W]\nmoves:\n")
    said = at(*["d3", "c3", "b3", "b2", "f5", "a3", "a1", "c1"])
    assert said.splitlines()[-1] == "in round 5, W is to place a disc (<cell>)"
    at("e3")
    assert at.added[-2:] == ["round: 5", "W: e3"]


# ---- Commands


def test_undo_takes_back_a_typed_line_with_its_round_and_then_entry_by_entry(table):
    at = table(BONES)
    at("Ann: hero b2", "undo")
    assert at.path.read_text() == BONES
    assert "nothing to undo" in at("undo", "undo", "undo")
    assert at.path.read_text() == "game: bad-bones\nplayers: [Ann, Bo]\nmoves:\n"


def test_a_fix_leaves_a_player_free_to_act(table):
    at = table(BONES)
    at("Ann: hero b2", "Bo: hero b2", "fix b tower 3", "fix Ann skeletons T3 c1 down, L2")
    assert at.added[3] == "fix: {phase: trap, players: {Bo: {tower: 3}}}"
    assert "a skeleton stands on c1" in at("Ann: places wall c1 rising")
    at("Bo: places dragon a4")
    players = referee.check(at.path).position["players"]
    assert (players["Bo"]["tower"], players["Bo"]["traps"]) == (3, ["dragon a4"])


@pytest.mark.parametrize(
    "line",
    [
        *("fix", "fix Ann", "fix Ann towr 3", "fix Ann tower -1", "fix Zed tower 3", "fix {", "fix: [a]"),
        *("fix Ann traps wall c3 rising", "expect Ann tower 3", "round 7", "round", "round: {a: b}", "note"),
        *("mend", "mend 1 Ann: hero b2", "mend 99", "undo 2", "next", "Ann:", ":", ";", "hero b2", "note:"),
    ],
)
def test_a_line_that_cannot_be_taken_changes_nothing(table, line):
    at = table(BONES)
    assert at(line).endswith("Not written.")
    assert at.path.read_text() == BONES


def test_a_short_fix_is_not_left_to_wait(table):
    at = table(BONES)
    assert "once line 7 has been played" in at("Ann: hero b2; draws T3 T3 T3", "fix Ann tower 3")


@pytest.mark.parametrize("text", ["a: b # c", "'it", "[1, 2", "007", "- x", "“hi”", "*a &b !c", "é ＃ 字；"])
def test_a_note_is_kept_as_typed(table, text):
    at = table(BONES)
    at(f"note {text}")
    assert read_log(at.path).get("moves")[-1] == {"note": text}


def test_why_gives_the_rules_behind_the_table(table):
    at = table(BONES)
    at("Ann: hero b2; places wall a1 rising", "Bo: hero b2", "next")
    assert "wall-deflects" in at("why") and "Bo" in at("why")
    assert "side-forest" in at("why t1") and "R4" not in at("why t1")
    assert "No trap may be placed on the tower" in at("why trap-not-on-tower")


# ---- Tab


def test_tab_goes_word_by_word_through_the_legal_moves(table):
    at = table(BONES)
    assert at.tab("") == ["Ann:", "Bo:"]
    assert at.tab("u") == ["undo"]
    assert at.tab("a: ") == ["hero"]
    assert at.tab("a: h b") == ["b2", "b3", "b4"]
    assert at.tab("a: h b2; ") == ["places", "passes", "draws"]
    assert at.tab("a: h b2; p w c") == ["c1", "c2", "c4", "c5"]
    assert at.tab("a: h b2; p w c1 ") == ["rising", "falling"]
    assert at.tab("a: h b2; p d a1; ") == ["repels"]
    assert at.tab("a: h b2; p d a1; r ") == ["T1"]
    assert at.tab("a: h a1; ") == at.tab("zed: ") == []


def test_tab_completes_a_draw_as_far_as_it_can_be_legal(table):
    at = table("game: bad-bones\nplayers: [Ann, Bo]\n")
    assert at.tab("Ann: draws T") == ["T1", "T2", "T4", "T5"]
    assert at.tab("Ann: draws T1 green-left R2 ") == ["L2", "T4", "R4"]
    assert at.tab("Ann: draws T1 gr") == ["green-left", "green-top", "green-right"]
    assert at.tab("Ann: draws T1 L1 R2 T4 ") == []


def test_tab_gives_no_secret_away_even_where_the_log_has_it(table):
    known = "  - round: 1\n  - Ann: plays H4\n  - Bo: plays H6\n  - Ann: adds Z2\n  - Cy: plays Z8\n"
    at = table(TRAIN)
    assert at.tab("Ann: ") == ["adds", "passes", "shows"]
    assert at.tab("Ann: adds ") == at.tab("Ann: plays ") == []
    at = table(TRAIN + known)
    assert len(at.tab("Cy: shows ")) == 2 * 99
    assert at.tab("Ann: lures ") == at.tab("Bo: lures ") == at.tab("Cy: lures ") == []
    at("next")
    assert at.tab("Ann: lures ") == ["Z2", "Z8"]


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins", "othello"])
def test_whatever_tab_builds_is_taken(table, game):
    at = table(f"game: {game}\nplayers: [Ann, Bo{', Cy' * (game != 'othello')}]\n")
    choose = random.Random(2).choice
    for _line in range(25):
        text = choose([word for word in at.dialogue.completions("")[1] if word.endswith(": ")])
        while text.endswith(" "):
            text += choose(at.dialogue.completions(text)[1])
        assert "Not written" not in (said := at(text)), (text, said)
    assert len(at.added) > 25 and referee.check(at.path).verdict == "legal"


# ---- Whole games


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins"])
def test_a_whole_game_typed_in_is_the_same_game(run, tmp_path, game):
    original = ROOT / "scenarios" / game / "full-game.yaml"
    log_text = LogText(original.read_text(encoding="utf-8"), original.name, original.parent)
    head = original.read_text(encoding="utf-8").partition("\nmoves:")[0]
    (log := tmp_path / "game.yaml").write_text(head, encoding="utf-8")
    lines = [log_text.source(index) for index in range(len(log_text.entries))]
    result = run("record", log, input="\n".join(line for line in lines if not line.startswith("round:")))
    assert result.exit_code == 0, result.output
    ours, theirs = referee.check(log), referee.check(original)
    assert ours.finished and (ours.winners, ours.position) == (theirs.winners, theirs.position)


@pytest.mark.parametrize(("game", "count"), [("bad-bones", 3), ("survival-begins", 4), ("tic-tac-toe", 2)])
def test_random_play_is_all_taken_and_check_agrees(table, game, count):
    names, choose = ["Ann", "Bo", "Cy", "Di"][:count], random.Random(1).choice
    played, at = referee.load_rules(game).start(names, seed=1), table(f"game: {game}\nplayers: {names}\n")
    while not played.finished and len(played.moves) < 40:
        move = played.play(choose(played.legal_moves()))
        assert "Not written" not in (said := at(f"{move.player}: {move.text}")), said
    assert referee.check(at.path).position == referee.check(_saved(at.path, played.log())).position


def _saved(beside, text):
    (path := beside.with_name("other.yaml")).write_text(text, encoding="utf-8")
    return path


def test_the_sessions_in_the_manual_are_real(run, tmp_path, monkeypatch):
    """A line's output is what it adds to that of a run with the lines before it."""
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/playing/record-and-report.md").read_text(encoding="utf-8")
    sessions = re.findall(r"^```text session=(.*?)\n(.*?)^```", page, re.M | re.S)
    assert len(sessions) == 4
    for words, session in sessions:
        said, typed = run("record", *words.split()).output, ""
        log = tmp_path / words.split()[0]
        start = log.read_bytes()
        for exchange in re.split("^> ", session, flags=re.M)[1:]:
            line, _newline, shown = exchange.partition("\n")
            log.write_bytes(start)
            before, typed = said, f"{typed}{line}\n"
            real = (said := run("record", *words.split(), input=typed).output).removeprefix(before)
            assert re.fullmatch("(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), real), (line, real)
