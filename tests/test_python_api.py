import copy
import pickle
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from operator import methodcaller
from random import Random

import pytest

import referee


def start(name, players=("Ann", "Bo"), **keywords):
    return referee.load_rules(name).start(players, **keywords)


def play_out(game):
    while not game.finished:
        game.play(game.legal_moves()[0])
    return game


def test_every_public_name_exists():
    assert all(getattr(referee, name).__name__ == name for name in referee.__all__)


def test_the_first_move_each_time_finishes_othello():
    game = play_out(start("othello"))
    assert sum(game.scores.values()) == 64
    assert game.winners == [max(game.scores, key=game.scores.get)]
    assert game.legal_moves() == []


def test_a_player_with_no_move_must_pass():
    game = start("othello")
    for cell in ("d3", "c3", "b3", "b2", "f5", "a3", "a1", "c1"):
        game.play(cell)
    assert list(map(str, game.legal_moves())) == ["passes"]


@pytest.mark.parametrize(
    ("text", "rule"), [("b2", "empty-cell"), ("Ann: a1", "take-turns"), ("z9", None), ("", None)]
)
def test_a_refused_move_names_its_rule_and_changes_nothing(text, rule):
    game = start("tic-tac-toe")
    game.play("b2")
    before = game.position
    with pytest.raises(referee.IllegalMove) as refusal:
        game.play(text)
    assert (refusal.value.rule, game.position, isinstance(refusal.value, referee.Unreadable)) == (
        rule,
        before,
        not rule,
    )


def test_a_copy_is_independent():
    game = start("tic-tac-toe")
    play_out(game.copy())
    assert (game.finished, len(game.legal_moves()), game.moves) == (False, 9, [])


def test_a_move_that_was_listed_on_another_table_is_judged_on_this_one():
    game = start("tic-tac-toe")
    first, second, *_rest = game.legal_moves()
    twin = game.copy()
    game.play(first)
    game.play(second.text)
    twin.play(second)
    twin.play(first.text)
    for table, move in ((game, first), (twin, second), (game, start("tic-tac-toe").legal_moves()[0])):
        with pytest.raises(referee.IllegalMove):
            table.play(move)


def test_a_move_can_be_played_in_another_game_of_the_same_rules():
    move = start("tic-tac-toe").legal_moves()[4]
    game = start("tic-tac-toe")
    game.play(move)
    assert game.position["board"] == {"b2": "Ann"}
    with pytest.raises(referee.IllegalMove):
        start("othello").play(move)


def test_a_random_draw_is_one_open_move_and_follows_the_seed():
    assert list(map(str, start("bad-bones").legal_moves())) == ["Ann: draws ? ? ? ?", "Bo: draws ? ? ? ?"]
    logs = [play_out(start("bad-bones", seed=seed)).log() for seed in (1, 1, 2)]
    assert logs[0] == logs[1] != logs[2]
    assert "?" not in logs[0]


def test_a_bare_text_that_several_could_play_is_refused():
    with pytest.raises(referee.IllegalMove, match="several players"):
        start("bad-bones").play("draws T1 T2 T4 T5")


def test_options_rulings_and_odd_names_reach_the_log(check):
    players = ["甲：乙", "No"]
    game = play_out(
        start("bad-bones", players, seed=3, options={"floors": {"No": 1}}, rulings={"all-fall": "best-score"})
    )
    report = check(game.log())
    assert (report.verdict, report.scores, report.position) == ("legal", game.scores, game.position)


def test_wrong_players_are_unreadable():
    with pytest.raises(referee.Unreadable, match="for 2 players, not 1"):
        start("othello", ["Ann"])


def test_a_winner_that_rests_on_an_unknown_is_undetermined(write):
    rules = """
        game "X" extends tic-tac-toe
        replace rule winner "W."
          when unknown
          win by highest score, ties drawn
    """
    game = play_out(start(write(rules, "x.rules")))
    with pytest.raises(referee.Undetermined):
        assert game.winners


def test_a_phase_that_has_only_just_begun_needs_no_extra_keys():
    game = start("survival-begins", ["Ann", "Bo", "Cy"], seed=1)
    while game.position["round"] == 0:
        game.play(game.legal_moves()[-1])
    assert list(game.position) == ["round", "phase", "conductor", "players"]


def played(name, names, seed, moves):
    game, random = referee.load_rules(name).start(names, seed=seed), Random(seed)
    while not game.finished and len(game.moves) < moves:
        game.play(random.choice(game.legal_moves()))
    return game


def test_a_log_reads_back_where_one_name_begins_another(check):
    game = played("survival-begins", ["Ann", "Ann extra", "Bo"], 2, 400)
    assert '"Ann' in game.log() and (check(game.log()).verdict, check(game.log()).scores) == (
        "legal",
        game.scores,
    )


@pytest.mark.parametrize("name", ["bad-bones", "survival-begins"])
@pytest.mark.parametrize("twin", [lambda game: pickle.loads(pickle.dumps(game)), copy.deepcopy])
def test_a_pickled_game_goes_on_as_the_game_would(name, twin):
    game = played(name, ["Ann", "Bo", "Cy"], 1, 25)
    other = twin(game)
    for _move in range(10):
        assert game.play(move := game.legal_moves()[-1]) == other.play(move)
    assert (other.log(), other.position) == (game.log(), game.position)


def test_a_game_with_an_unknown_card_is_pickled():
    game = played("survival-begins", ["Ann", "Bo", "Cy"], 1, 9)
    game.play(f"{game.to_move[0]}: plays ?")
    assert "unknown" in str(game.position) and pickle.loads(pickle.dumps(game)).position == game.position


def test_a_move_from_another_process_can_be_played():
    game = played("bad-bones", ["Ann", "Bo"], 1, 5)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        moves = pool.submit(methodcaller("legal_moves"), game).result()
    assert moves == game.legal_moves() and game.play(moves[0]).player == moves[0].player


def test_equal_moves_hash_alike_wherever_their_player_sits():
    rules = referee.load_rules("tic-tac-toe")
    first, second = rules.start(["Ann", "Bo"]), rules.start(["Bo", "Ann"])
    second.play("a1")
    assert len({first.play("b2"), second.play("b2")}) == 1
