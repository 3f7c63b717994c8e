"""What must hold in any game of any bundled ruleset, tried on seeded random games."""

import itertools
import json
import random
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import referee
from referee.checking import check_log
from referee.engine import flow
from referee.loading.files import bundled_rulesets
from referee.logs.read import parse_log
from referee.logs.script import Overrides, read_script
from referee.model.ruleset import PASS
from referee.model.values import is_known
from referee.notation.write import Writer
from referee.replay.compare import write_position
from referee.replay.outcome import play
from referee.replay.stepper import Care

NAMES = ["Ann", "No", "小八", "007", "Mary Jo", "Éa"]
rules_of = cache(referee.load_rules)

every_ruleset = pytest.mark.parametrize("name", bundled_rulesets())


def seeded(test):
    return settings(max_examples=2, derandomize=True, deadline=None, database=None)(
        given(seed=st.integers(0, 10**6))(test)
    )


def random_game(name, seed, players=None, length=120):
    """The game after each move, the first being the start."""
    chance, rules = random.Random(seed), rules_of(name)
    game = rules.start(NAMES[: players or chance.randint(*rules._machine.ruleset.players)], seed=seed)
    games = [game.copy()]
    while not game.finished and len(games) <= length:
        game.play(chance.choice(game.legal_moves()))
        games.append(game.copy())
    return games


def some(games, seed, count):
    return random.Random(seed).sample(games, min(count, len(games)))


def log_text(game, name, entries, position=None):
    log = {"game": name, "players": game.players, "moves": entries} | (
        {"position": position} if position else {}
    )
    return json.dumps(log, indent=1, ensure_ascii=False).encode()


def report_on(data):
    return check_log("game", lambda: parse_log(data, "game"), Overrides()).report


def stopped_at(data, care=Care.FAST):
    outcome = play(read_script(parse_log(data, "game")), care, run_on=False)
    assert outcome.verdict == "legal", outcome.problem
    return write_position(outcome.state)


def entries_of(moves):
    return [{move.player: move.text} for move in moves]


@every_ruleset
@seeded
def test_each_listed_move_is_accepted_and_its_text_reads_back(name, seed):
    for game in some(random_game(name, seed), seed, 6):
        for move in some(game.legal_moves(), seed, 12):
            by_move, by_text = game.copy(), game.copy()
            assert by_move.play(move) == by_text.play(str(move))
            assert by_move.position == by_text.position


def covers(listed, move):
    """A move listed with open values stands for all that they allow."""
    return listed == move or (
        listed.player == move.player and listed._kind is move._kind and not is_known(listed._values)
    )


@every_ruleset
@seeded
def test_each_unlisted_move_is_refused_and_changes_nothing(name, seed):
    games = random_game(name, seed)
    texts = sorted(
        {move.text for game in some(games, seed, 30) for move in game.legal_moves() + game.moves[-1:]}
    )
    for game in some(games, seed, 5):
        listed, before = game.legal_moves(), game.position
        written = {(move.player, move.text) for move in listed}
        for player, text in itertools.product(some(game.players, seed, 3), some(texts, seed, 20)):
            trial = game.copy()
            try:
                move = trial.play(f"{player}: {text}")
            except referee.IllegalMove:
                assert (trial.position, trial.moves) == (before, game.moves)
                assert (player, text) not in written
            else:
                assert any(covers(other, move) for other in listed) or "?" in text


@every_ruleset
@seeded
def test_a_printed_position_plays_on_the_same(name, seed):
    games = random_game(name, seed)
    for game in some(games, seed, 8):
        done = len(game.moves)
        later = games[min(done + 25, len(games) - 1)]
        assert stopped_at(log_text(game, name, [], game.position)) == game.position
        assert (
            stopped_at(log_text(game, name, entries_of(later.moves[done:]), game.position)) == later.position
        )


@every_ruleset
@seeded
def test_a_printed_position_holds_as_an_expect_and_changes_nothing_as_a_fix(name, seed):
    for game in some(random_game(name, seed, length=60), seed, 4):
        entries = entries_of(move for move in game.moves if move._kind.name != PASS or move == game.moves[-1])
        checked = report_on(log_text(game, name, entries)).position
        for position, key in itertools.product((checked, game.position), ("expect", "fix")):
            moves = entries if position is checked else entries_of(game.moves)
            report = report_on(log_text(game, name, [*moves, {key: position}]))
            assert report.verdict == "legal", report.problem
            assert position is not checked or report.position == checked


@every_ruleset
@seeded
def test_tracing_changes_nothing(name, seed):
    game = random_game(name, seed)[-1]
    assert stopped_at(game.log().encode(), Care.STATES) == game.position


def sorted_lists(value):
    if isinstance(value, dict):
        return {key: sorted_lists(item) for key, item in value.items()}
    return sorted(value) if isinstance(value, list) else value


@every_ruleset
@seeded
def test_reordering_players_in_simultaneous_phases_changes_nothing(name, seed):
    games, chance, entries = random_game(name, seed), random.Random(seed), []

    def stretch(pair):
        state = pair[0]._state
        return len(pair[0].moves) if state.current.in_turn else (state.round,)

    for _stretch, pairs in itertools.groupby(zip(games, games[-1].moves, strict=False), stretch):
        moves = [move for _game, move in pairs]
        order = chance.sample([move.player for move in moves], len(moves))
        own = {player: iter([move for move in moves if move.player == player]) for player in order}
        entries += entries_of(next(own[player]) for player in order)
    assert sorted_lists(stopped_at(log_text(games[-1], name, entries))) == sorted_lists(games[-1].position)


@every_ruleset
@seeded
def test_leaving_out_what_may_be_left_out_changes_only_what_is_known(name, seed):
    games, chance, entries, rounds = random_game(name, seed), random.Random(seed), [], {0}
    last = games[-1]
    for game, move in zip(games, last.moves, strict=False):
        state = game._state
        if state.round == last._state.round and not last.finished:
            last = game
            break
        if state.round not in rounds:
            rounds.add(state.round)
            entries.append({"round": state.round})
        forced = (
            move._kind.implied
            and len(game.legal_moves(move.player)) == 1
            and "?" not in game.legal_moves(move.player)[0].text
        )
        reveals = any(slot.role == "reveal" for slot in move._kind.slots)
        optional = move._kind.secret or move._kind.name == PASS or (forced and not reveals)
        if (
            not optional
            or (move._kind.name != PASS and chance.random() < 0.3)
            or entries[-1:] == [{"round": state.round}]
        ):
            entries += entries_of([move])
    # A position that differs in anything but unknown values is a mismatch.
    seen = {
        key: value
        for key, value in last.position.items()
        if key not in last._state.setting.ruleset.game_fields
    }
    report = report_on(log_text(last, name, [*entries, {"expect": seen}]))
    assert (report.verdict, report.scores, report.winners) == ("legal", last.scores, last.winners), (
        report.problem
    )


@pytest.mark.parametrize("players", range(2, 7))
@seeded
def test_bad_bones_keeps_its_180_tiles_and_replays(players, seed):
    games = random_game("bad-bones", seed, players, length=2000)
    for game in games:
        state = game._state
        tiles = [
            text.split()[0]
            for player in game.position["players"].values()
            for text in player["skeletons"] + player["cemetery"]
        ]
        assert all(tiles.count(tile) <= 12 for tile in tiles)
        for offer in (
            offer
            for seat in flow.movers(state)
            for offer in flow.offers(state, seat)
            if offer.kind.name == "draw"
        ):
            slot = offer.kind.slots[0]
            bag = [
                Writer(state.setting).value(slot.type.inner, tile) for tile in state.run(slot.source, 0, ())
            ]
            assert sorted(bag + tiles) == sorted(
                f"{side}{number}" for side in "TLR" for number in range(1, 6) for _copy in range(12)
            )
    report = report_on(games[-1].log().encode())
    assert (report.finished, report.warnings, report.winners, report.position) == (
        True,
        [],
        games[-1].winners,
        games[-1].position,
    )


@pytest.mark.parametrize("players", range(3, 7))
@seeded
def test_survival_begins_has_one_scorer_a_round_and_replays(players, seed):
    games = random_game("survival-begins", seed, players, length=20000)
    starts = [
        next(group).scores for _round, group in itertools.groupby(games, lambda game: game._state.round)
    ]
    for before, after in itertools.pairwise([*starts, games[-1].scores]):
        assert [after[name] - before[name] for name in after if after[name] != before[name]] in (
            [],
            [2],
            [3],
            [4],
        )
    report = report_on(games[-1].log().encode())
    assert (report.finished, report.winners, report.position) == (True, games[-1].winners, games[-1].position)
    assert report.scores[report.winners[0]] >= {3: 12, 4: 11, 5: 9, 6: 8}[players]
