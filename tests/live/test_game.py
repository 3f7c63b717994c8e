"""A live game, as a page would use it: plain data in, plain data out."""

import builtins
import io
import json
import sys
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import BONES, TRAIN

import referee
from referee.errors import NotSaved
from referee.live.session import LiveGame

NOUGHTS = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n"


def ask(game, do, **more):
    reply = game.ask({"do": do, **more})
    assert json.loads(json.dumps(reply)) == reply
    return reply


def test_a_game_is_played_undone_and_mended():
    saved = []
    game = LiveGame(NOUGHTS, "game.yaml", save=saved.append)
    assert ask(game, "play", text="a1")["written"][-1] == {"line": 5, "text": "Ann: a1"}
    for cell in ("b1", "a2", "b2"):
        ask(game, "play", text=cell)
    assert ask(game, "choices")["choices"] == {"Ann": ["c1", "c2", "a3", "b3", "c3"]}
    assert ask(game, "play", text="a3")["status"]["over"]
    assert ask(game, "undo")["removed"][-1] == "Ann: a3"
    problem = ask(game, "mend", line=5, text="b2")["status"]["problem"]
    assert (problem["verdict"], ask(game, "entry", line=problem["line"])["entry"]) == ("illegal", "Bo: b2")
    assert "mend it or undo it first" in ask(game, "play", text="c3")["refusal"]["message"]
    assert saved[-1] == game.text


def test_a_refusal_names_its_rule_and_changes_nothing():
    game = LiveGame(BONES, "game.yaml")
    reply = ask(game, "play", text="Ann: places wall c3 rising")
    assert (list(reply), reply["refusal"]["verdict"], game.text) == (["refusal"], "illegal", BONES)
    assert reply["refusal"]["rule"] in "\n".join(ask(game, "why")["lines"])


def test_a_change_that_is_not_saved_is_not_made():
    def save(_text):
        raise NotSaved("the disk is full")

    game = LiveGame(NOUGHTS, "game.yaml", save=save)
    assert ask(game, "play", text="a1")["refusal"]["message"] == "the disk is full"
    assert (game.text, len(ask(game, "choices")["choices"]["Ann"])) == (NOUGHTS, 9)


def test_a_fix_changes_the_table():
    game = LiveGame(BONES, "game.yaml")
    assert ask(game, "fix", text="Ann tower 2")["warnings"]
    reply = ask(game, "table")
    assert reply["position"]["players"]["Ann"]["tower"] == 2
    assert [panel["player"] for panel in reply["table"]["panels"]] == [None, "Ann", "Bo"]


def test_no_secret_is_offered_or_asked_for():
    game = LiveGame(TRAIN + "  - Ann: plays H8\n", "game.yaml")
    assert ask(game, "choices")["choices"]["Ann"] == ["adds", "passes", "shows ?"]
    refusal = ask(game, "play", text="Bo: adds")["refusal"]
    assert "Ann may add the deck's top card" in refusal["message"]
    assert "H8" not in json.dumps(refusal)


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"do": "dance"},
        {"do": "mend", "text": "a1"},
        {"do": "play", "text": 7},
        {"do": "undo", "line": "4"},
    ]
    + [{"do": "play", "text": "a1\n  - b2"}, {"do": "mend", "line": 4, "kind": "result", "text": "x"}],
)
def test_an_odd_request_is_refused(request_):
    game = LiveGame(NOUGHTS + "  - c3\n", "game.yaml")
    assert (list(game.ask(request_)), game.text) == (["refusal"], NOUGHTS + "  - c3\n")


def test_it_opens_no_file_and_prints_nothing(monkeypatch, capsys):
    def session():
        game = LiveGame(BONES, "game.yaml")
        texts = ("Ann: hero e5", "Ann: draws T1 T2 T3", "Bo: draws L1 L2 L3")
        return [
            *(ask(game, "play", text=text) for text in texts),
            *(ask(game, do) for do in ("table", "why", "undo")),
        ]

    # The first time, the game and the referee's own modules are loaded.
    expected = session()
    with monkeypatch.context() as patched:
        for module in (builtins, io):
            patched.setattr(module, "open", None)
        found = session()
    assert (found, *capsys.readouterr()) == (expected, "", "")


def lines_of(name, players, seed, count, **options):
    game, chance = referee.load_rules(name).start(players, seed=seed, options=options), Random(seed)
    while not game.finished and len(game.moves) < count:
        game.play(chance.choice(game.legal_moves()))
    header, _moves, _rest = game.log().partition("moves:\n")
    return header + "moves:\n", [f"{move.player}: {move.text}" for move in game.moves]


def test_a_line_takes_as_much_work_late_in_a_game_as_early():
    header, lines = lines_of("survival-begins", ["Ann", "Bo", "Cy"], 1, 400, target=1000)
    game, calls = LiveGame(header, "game.yaml"), []

    def count(*_frame):
        calls[-1] += 1

    for line in lines:
        calls.append(0)
        sys.setprofile(count)
        reply = game.ask({"do": "play", "text": line})
        sys.setprofile(None)
        assert "refusal" not in reply
    assert sum(calls[-100:]) < 1.3 * sum(calls[20:120])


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
    requests = [{"do": "play", "text": line} for line in lines]
    for index, do in asides:
        requests.insert(
            index, {"do": do, "text": {"note": "好； # a: b", "expect": "{round: 1}"}.get(do, "")}
        )
    game = LiveGame(header.replace("\n", newline), "game.yaml")
    for request in requests:
        opened = LiveGame(game.text, "game.yaml")
        reply = game.ask(request)
        # Only the game that was there knows how much its last request added.
        assert request["do"] == "undo" or (reply, game.text) == (opened.ask(request), opened.text)
