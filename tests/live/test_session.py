"""A session, as `record`, the app and the editor use it."""

import builtins
import io
import re
import sys
from random import Random

import pytest
from conftest import ROOT
from hypothesis import example, given, settings
from hypothesis import strategies as st
from samples import BONES, TRAIN

import referee
from referee.errors import NotSaved, RefereeError, Unreadable
from referee.live.draft import Refusal
from referee.live.log_version import LogVersion
from referee.live.session import Session
from referee.live.storage import LogFile
from referee.logs.position import write_position
from referee.replay.stepper import Stepper

NOUGHTS = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n"


def choices(session, player):
    return [word.strip() for word in session.complete(f"{player}: ", whole_moves=True).words]


def answer(session, kind, text=""):
    """All that a session has to say to one request."""
    try:
        change = session.move_on() if kind == "next" else session.add(kind, text)
    except RefereeError as error:
        return session.explain(error), session.question()
    said = change and (change.written, change.passed, change.waiting, change.news, len(change.warnings))
    return said, session.status().lines, session.question(), session.held_moves


def test_a_game_is_played_undone_and_mended(write):
    session = Session.open(LogFile(str(log := write(NOUGHTS))))
    assert session.play("a1").written[-1] == (5, "Ann: a1")
    for cell in ("b1", "a2", "b2"):
        session.play(cell)
    assert choices(session, "Ann") == ["c1", "c2", "a3", "b3", "c3"]
    session.play("a3")
    assert session.status().is_over
    assert session.undo().removed[-1].text == "Ann: a3"
    session.mend(5, "play", "b2")
    assert (session.problem.verdict, session.entry_text(session.status().line_to_mend)) == (
        "illegal",
        "Bo: b2",
    )
    with pytest.raises(RefereeError, match="mend it or undo it first"):
        session.play("c3")
    assert log.read_text() == session.text


def test_a_refusal_names_its_rule_and_changes_nothing():
    session = Session(BONES, "game.yaml")
    with pytest.raises(Refusal) as refused:
        session.play("Ann: places wall c3 rising")
    problem = refused.value.problem
    assert (problem.verdict, session.text) == ("illegal", BONES)
    assert problem.rule in "\n".join(session.explain(refused.value).lines)
    assert problem.rule in "\n".join(session.why())


@pytest.mark.parametrize(
    "change",
    [
        lambda session: session.play("c3"),
        lambda session: session.mend(5, "play", "c3"),
        lambda session: session.remove(5),
        lambda session: session.splice(1, 2, []),
        lambda session: session.rewrite(NOUGHTS),
        Session.undo,
        Session.redo,
    ],
)
def test_a_change_that_is_not_saved_is_not_made(write, monkeypatch, change):
    def save(_text):
        raise NotSaved("the disk is full")

    session = Session.open(file := LogFile(str(write(NOUGHTS))))
    texts = [session.play(cell).after.log_text.text for cell in ("a1", "b2")]
    session.undo()
    with monkeypatch.context() as patched, pytest.raises(NotSaved, match="the disk is full"):
        patched.setattr(file, "save", save)
        change(session)
    assert (session.text, len(choices(session, "Bo"))) == (texts[0], 8)
    session.redo()
    assert file.path.read_text() == texts[1]
    session.undo()
    session.undo()
    assert file.path.read_text() == NOUGHTS


def test_a_fix_changes_the_table():
    session = Session(BONES, "game.yaml")
    assert session.add("fix", "Ann tower 2").warnings
    assert write_position(session.status().table)["players"]["Ann"]["tower"] == 2


def test_no_secret_is_offered_or_asked_for():
    session = Session(TRAIN + "  - Ann: plays H8\n", "game.yaml")
    assert choices(session, "Ann") == ["adds", "passes", "shows"]
    said = str(answer(session, "play", "Bo: adds"))
    assert "Ann may add the deck's top card" in said and "H8" not in said


def test_two_lines_are_not_taken_for_one():
    session = Session(NOUGHTS + "  - c3\n", "game.yaml")
    with pytest.raises(Unreadable, match="control character"):
        session.play("a1\n  - b2")
    assert session.text == NOUGHTS + "  - c3\n"


def test_it_opens_no_file_and_prints_nothing(monkeypatch, capsys):
    def converse():
        session = Session(BONES, "game.yaml")
        texts = ("Ann: hero e5", "Ann: draws T1 T2 T3", "Bo: draws L1 L2 L3")
        return [answer(session, "play", text) for text in texts], session.why(), session.undo().removed

    # The first time, the game and the referee's own modules are loaded.
    expected = converse()
    with monkeypatch.context() as patched:
        for module in (builtins, io):
            patched.setattr(module, "open", None)
        found = converse()
    assert (found, *capsys.readouterr()) == (expected, "", "")


def test_a_mistake_in_a_move_that_nobody_made_is_said_and_refuses_no_other(write, tmp_path):
    rules = (ROOT / "rulesets/tic-tac-toe.rules").read_text(encoding="utf-8")
    mistake = '    require cell is not a1 or 1 / (count(players) - 2) > 0 else "no"\n'
    write(rules.replace("    say player", mistake + "    say player"), "mine.rules")
    session = Session(NOUGHTS.replace("tic-tac-toe", "mine.rules"), "game.yaml", tmp_path)
    assert session.play("b2").written and session.complete("Bo: ").words == []
    assert "mine.rules:20: error" in session.status().lines[0] and not session.problem
    with pytest.raises(Refusal) as refused:
        session.play("a1")
    assert refused.value.problem.verdict == "unreadable"
    assert session.play("c3").written


def lines_of(name, players, seed, count, **options):
    game, chance = referee.load_rules(name).start(players, seed=seed, options=options), Random(seed)
    while not game.finished and len(game.moves) < count:
        game.play(chance.choice(game.legal_moves()))
    header, _moves, _rest = game.log().partition("moves:\n")
    return header + "moves:\n", [f"{move.player}: {move.text}" for move in game.moves]


def test_a_line_takes_as_much_work_late_in_a_game_as_early():
    header, lines = lines_of("survival-begins", ["Ann", "Bo", "Cy"], 1, 180, target=1000)
    session, calls = Session(header, "game.yaml"), []

    def count(*_frame):
        calls[-1] += 1

    for at, line in enumerate(lines):
        calls.append(0)
        sys.setprofile(count if 20 <= at < 50 or at >= len(lines) - 30 else None)
        answer(session, "play", line)
        sys.setprofile(None)
    assert len(session.entries) >= len(lines) == 180
    assert sum(calls[-30:]) < 1.3 * sum(calls[20:50])


@settings(max_examples=settings().max_examples // 5)
# Its fourteenth line answers a question in mid-phase, and the news names a piece that has already moved.
@example(table=("bad-bones", ["Ann", "小八"]), seed=2, asides=[], newline="\n")
@example(
    table=("survival-begins", ["Ann", "No", "007"]),
    seed=0,
    asides=[(5, "note"), (6, "undo"), (9, "note"), (26, "next"), (27, "expect")],
    newline="\r\n",
)
@given(
    table=st.sampled_from([("bad-bones", ["Ann", "小八"]), ("survival-begins", ["Ann", "No", "007"])]),
    seed=st.integers(0, 1000),
    asides=st.lists(
        st.tuples(st.integers(0, 24), st.sampled_from(["note", "undo", "next", "expect"])), max_size=5
    ),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_a_game_that_grew_line_by_line_answers_like_one_opened_from_its_text(table, seed, asides, newline):
    header, lines = lines_of(*table, seed, 24)
    requests = [("play", line) for line in lines]
    for index, kind in asides:
        requests.insert(index, (kind, {"note": "好； # a: b", "expect": "{round: 1}"}.get(kind, "")))
    session = Session(header.replace("\n", newline), "game.yaml")
    for kind, text in requests:
        if kind != "undo":
            opened = Session(session.text, "game.yaml")
            assert (answer(session, kind, text), session.text) == (answer(opened, kind, text), opened.text)
        # Only the session that was there knows how much its last request added.
        elif session.can_undo:
            session.undo()


def seen_game(name, moves, **options):
    """A session on a log that has only what the other players saw."""
    header, lines = lines_of(name, ["Ann", "Bo", "Cy"], 1, moves, **options)
    session = Session(header, "game.yaml")
    for line in lines:
        session.play(line)
    hidden = r"(?m)^.*: (draws|plays|picks)\b.*\n|(?<=adds) .*" if name == "survival-begins" else "^$"
    return Session(re.sub(hidden, "", session.text), "game.yaml")


@pytest.mark.parametrize("name", ["bad-bones", "survival-begins"])
def test_an_edited_log_is_judged_as_if_it_were_replayed_from_its_start(name):
    def verdict(version):
        problem = version.problem
        return problem and (type(problem), problem.line, problem.rule), write_position(version.table)

    session = seen_game(name, 70)
    assert session.version.after_entries.round_start
    for at in range(0, len(session.entries), 2):
        for version in (session.try_splice(at, at + 1, []), session.version.before_entry(at)):
            assert verdict(version) == verdict(LogVersion(version.log_text, version.resolved))


def test_a_late_edit_replays_only_the_last_rounds(monkeypatch):
    session, lines, play = seen_game("survival-begins", 180, target=1000), [], Stepper.play
    monkeypatch.setattr(Stepper, "play", lambda self, *move: lines.append(self.line) or play(self, *move))
    session.remove(last := session.entries[-1].line)
    assert last / 2 < min(lines)
