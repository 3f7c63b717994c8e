"""What `record` asks, tells and takes back."""

import pytest
from samples import BONES, TRAIN

import referee

OPENING = "Mei: d t1 r2 l2 r5\nMing: d l5 t2 r4 l1\n"
ROUND = "Mei: h b2; d t3 r3 l3\nMing: h d2; d t3 l4 r1\n"
TWO_ROUNDS = OPENING + ROUND + "Mei: h a1; d t2 l1 r4\nMing: h e1; d t2 r3 l5\n"
CATAPULT = OPENING + "Kai: d t1 t2 t4 t5\nKai: h b2; p cat d1; d l3 r2 t5\n"


@pytest.fixture
def record(run, tmp_path):
    """Pipes lines into a log, new or with that text. The result has the log's `lines` and `report`."""

    def record(lines, text=None):
        path, flags = tmp_path / "new.yaml", []
        path.unlink(missing_ok=True)
        if text:
            path.write_text(text, encoding="utf-8")
        else:
            flags = ["--game", "bad-bones", "--players", "Mei,Ming,Kai" if "Kai" in lines else "Mei,Ming"]
        result = run("record", path, *flags, input=lines)
        result.lines = [line.strip("- ") for line in path.read_text(encoding="utf-8").splitlines()]
        result.report = referee.check(path)
        return result

    return record


def test_undo_takes_back_a_mend_and_redo_makes_it_again(record):
    mend = "mend 7 Mei: hero b2; draws T4 R3 L3\n"
    assert record(TWO_ROUNDS + mend + "undo").lines == record(TWO_ROUNDS).lines
    assert record(TWO_ROUNDS + mend + "undo\nredo").lines == record(TWO_ROUNDS + mend).lines


def test_undo_takes_back_the_removal_of_a_line(record):
    assert record(TWO_ROUNDS + "undo 7\nundo").lines == record(TWO_ROUNDS).lines


def test_a_mend_that_loses_a_draw_is_pointed_at(record):
    said = record(TWO_ROUNDS + "mend 7 Mei: hero b2").output
    assert "new.yaml:7: illegal: a move is missing from this line" in said
    assert "Type 'mend 7'" in said and "new.yaml:9" not in said


@pytest.mark.parametrize("answer", ["Ming", "mi", "Kai: catapults d1 to Ming"])
def test_what_a_line_leaves_owed_is_asked_for_and_its_rest_is_kept(record, answer):
    asked = record(CATAPULT)
    assert asked.output.endswith("Kai's catapult on d1 throws at whom? (Mei or Ming)\n")
    assert (asked.exit_code, asked.lines[-1]) == (1, "Kai: hero b2; places catapult d1")
    answered = record(CATAPULT + answer)
    assert (answered.exit_code, answered.lines[-1]) == (0, "Kai: catapults d1 to Ming; draws L3 R2 T5")


def test_the_question_is_asked_again_when_the_log_is_opened(record, tmp_path):
    record(CATAPULT)
    again = record("Mei", (tmp_path / "new.yaml").read_text(encoding="utf-8"))
    assert "throws at whom?" in again.output and again.lines[-1] == "Kai: catapults d1 to Mei"


def test_the_rest_of_a_line_outlasts_other_lines_and_a_wrong_answer(record):
    done = record(CATAPULT + "Mei: h b2\nKai\nMei")
    assert "Kai is not an opponent" in done.output
    assert done.lines[-2:] == ["Mei: hero b2", "Kai: catapults d1 to Mei; draws L3 R2 T5"]


def test_a_foul_in_the_rest_of_a_line_keeps_the_answer(record):
    done = record(CATAPULT.replace("d l3 r2 t5", "d l3") + "Mei")
    assert "must draw 3 tiles" in done.output and done.lines[-1] == "Kai: catapults d1 to Mei"


FORGOTTEN = OPENING + "Mei: h b2; d t3 r3 l3\nMing: h d2\nnext\nMei: h a1\n"


@pytest.mark.parametrize("between", ["", "Ming: draws ? ? ?\n"])
def test_a_forgotten_draw_is_read_off_the_forest(record, between):
    asked = record(FORGOTTEN + between).output
    assert asked.endswith("Which tiles did Ming draw? They now stand in the forest.\n")
    assert "instead: Ming: draws ?" not in asked
    done = record(FORGOTTEN + between + "t3 l4 r1\nMei: h a1")
    assert done.lines[-3:] == ["Ming: draws T3 L4 R1", "round: 2", "Mei: hero a1"]


def test_a_draw_that_was_never_made_is_skipped(record):
    done = record(FORGOTTEN + "skip Ming\nMei: h a1")
    assert (done.report.verdict, done.lines[-1]) == ("legal", "Mei: hero a1")
    assert len(done.report.position["players"]["Ming"]["skeletons"]) == 4


def test_a_forgotten_trap_leaves_the_supply(record):
    report = record(OPENING + ROUND + "fix Mei traps wall e4 rising").report
    assert (report.scores["Mei"], report.position["players"]["Mei"]["supply"].count("wall")) == (46, 1)


@pytest.mark.parametrize("line", ["shows H4 Z8 H6", "s h4, z8, h6", "Ann: s H4; Bo: s Z8; Cy: s H6"])
def test_a_showdown_is_one_line_and_its_news_is_told(record, line):
    done = record(line, TRAIN)
    assert done.lines[-3:] == ["Ann: shows H4", "Bo: shows Z8", "Cy: shows H6"]
    assert done.output.count("Bo wins round 1 with Z8: humans lead 10 to 8") == 1


def test_a_showdown_gives_an_adder_two_cards(record):
    assert record("Ann: adds\nshows H4+Z1 Z8 H6", TRAIN).lines[-3] == "Ann: shows H4 Z1"
    short = record("Ann: adds\nshows H4 Z8 H6", TRAIN)
    assert "there are 4 to show (Ann 2, Bo 1, Cy 1)" in short.output and short.lines[-1] == "Ann: adds"


def test_the_log_is_listed_with_its_lines(record):
    assert "    7 | Ann: hero b2; draws T3 R3 L3\n    8 | Bo:" in record("list", BONES).output


def test_three_boards_fit_a_screen(record):
    table = (
        record(CATAPULT + "Mei\nMei: h b2; d t3 r3 l3\nMing: h b2; d t3 r3 l3")
        .output.split("11 | ")[1]
        .splitlines()
    )
    assert table[1].split() == ["Mei", "Ming", "Kai"]
    assert len(table) <= 22 and max(map(len, table[:-1])) <= 80
