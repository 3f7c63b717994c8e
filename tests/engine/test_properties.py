"""What must hold in any game of any bundled ruleset, tried on games that Hypothesis searches for."""

import itertools
import json
import random
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import referee
from referee.engine import flow
from referee.engine.table import same_table
from referee.explain.checking import check_log
from referee.language.loader import bundled_rulesets
from referee.language.model.ruleset import Supply
from referee.language.model.terms import PASS
from referee.language.model.values import is_known
from referee.logs.notation.write import Writer
from referee.logs.position import write_position
from referee.logs.read import RawLog, parse_log
from referee.logs.resolve import Overrides, resolve_log
from referee.replay.driver import Replay
from referee.replay.events import Moved
from referee.replay.outcome import play
from referee.replay.plain import StopAt
from referee.replay.stepper import Recording

NAMES = ["Ann", "No", "小八", "007", "Mary Jo", "Éa"]
rules_of = cache(referee.load_rules)

VARIANTS = [name for name, path in bundled_rulesets().items() if path.parent.name == "variants"]
GAMES = [name for name in bundled_rulesets() if name not in VARIANTS]
# It has each kind of phase, step and choice that no bundled game has.
FAIR = str(Path(__file__).with_name("fair.rules"))


def searched(test):
    """Each game has a search of its own, and the variants share two.

    Hypothesis makes every choice of the players, so it can steer a game and cut a failing one short.
    """

    @pytest.mark.parametrize(
        "names",
        [*([name] for name in GAMES), VARIANTS[::2], VARIANTS[1::2], [FAIR]],
        ids=lambda names: "+".join(Path(name).stem for name in names),
    )
    @given(data=st.data())
    def search(names, data):
        test(data.draw(st.sampled_from(names)), data.draw(st.randoms(use_true_random=False)))

    return search


# A whole game has too many choices for that.
seeds = st.integers(0, 10**6).map(random.Random)


def random_game(name, chance, players=None, length=None, any_time=True):
    """The game after each move, the first being the start."""
    names = NAMES[: players or chance.choice(rules_of(name)._machine.ruleset.player_counts)]
    game = rules_of(name).start(names, seed=chance.randrange(10**6))
    games, length = [game.copy()], length or 121 - chance.randint(1, 120)
    while not game.finished and len(games) <= length:
        # A move at any time mostly ends the game, so it is kept rare.
        rare = any_time and len(games) % 10 == 9
        game.play(chance.choice([move for move in game.legal_moves() if rare or not move._kind.any_time]))
        games.append(game.copy())
    return games


def some(items, chance, count):
    return random.Random(chance.randrange(10**6)).sample(items, min(count, len(items)))


def events_of(game):
    """The event of each move played, which has its kind, round and phase."""
    resolved, notices = resolve_log(parse_log(game.log().encode(), "game")), []
    assert Replay(resolved.setting).run(resolved.entries, observer=notices.append) is None
    return [event for event in notices if isinstance(event, Moved)]


def log_text(game, name, entries, position=None):
    log = {"game": name, "players": game.players, "moves": entries} | (
        {"position": position} if position else {}
    )
    return json.dumps(log, indent=1, ensure_ascii=False).encode()


def report_on(data):
    return check_log("game", lambda: RawLog(data, "game"), Overrides()).report


def stopped_at(data, recording=Recording.FAST):
    outcome = play(resolve_log(parse_log(data, "game")), recording, stop_at=StopAt.NEXT_DECISION)
    assert outcome.verdict == "legal", outcome.problem
    return write_position(outcome.state)


def entries_of(moves):
    return [{move.player: move.text} for move in moves]


@searched
def test_each_listed_move_is_accepted_and_its_text_reads_back(name, chance):
    for game in some(random_game(name, chance), chance, 3):
        for move in some(game.legal_moves(), chance, 12):
            by_move, by_text = game.copy(), game.copy()
            assert by_move.play(move) == by_text.play(str(move))
            assert same_table(by_move._state, by_text._state)


def covers(listed, move):
    """A move listed with open values stands for all that they allow."""
    same_player = listed.player == move.player or move._kind.for_the_table
    return listed == move or (same_player and listed._kind is move._kind and not is_known(listed._values))


@searched
def test_each_unlisted_move_is_refused_and_changes_nothing(name, chance):
    games = random_game(name, chance)
    moves = [move for game in some(games, chance, 20) for move in game.legal_moves() + game.moves[-1:]]
    # Moves that differ only in their player have one text, and writing one is slow.
    forms = list({(move._kind.name, repr(move._values)): move for move in moves}.values())
    for game in some(games, chance, 3):
        listed, before = game.legal_moves(), game._state.copy()
        written = {(move.player, move._kind.name, repr(move._values)) for move in listed}
        for form, player in itertools.product(some(forms, chance, 20), some(game.players, chance, 3)):
            text = form.text
            trial = game.copy()
            try:
                move = trial.play(f"{player}: {text}")
            except referee.IllegalMove:
                assert same_table(trial._state, before) and trial.moves == game.moves
                assert (player, form._kind.name, repr(form._values)) not in written
            else:
                assert any(covers(other, move) for other in listed) or "?" in text


@searched
def test_a_printed_position_plays_on_the_same(name, chance):
    games = random_game(name, chance)
    for game in some(games, chance, 3):
        done = len(game.moves)
        later = games[min(done + 25, len(games) - 1)]
        position = game.position
        assert stopped_at(log_text(game, name, [], position)) == position
        assert stopped_at(log_text(game, name, entries_of(later.moves[done:]), position)) == later.position


@searched
def test_a_printed_position_holds_as_an_expect_and_changes_nothing_as_a_fix(name, chance):
    for game in some(random_game(name, chance, length=chance.randint(1, 60)), chance, 2):
        pairs = zip(game.moves, events_of(game), strict=True)
        entries = entries_of(
            move for move, event in pairs if event.move.kind.name != PASS or move == game.moves[-1]
        )
        checked = report_on(log_text(game, name, entries)).position
        for position, key in itertools.product((checked, game.position), ("expect", "fix")):
            moves = entries if position is checked else entries_of(game.moves)
            report = report_on(log_text(game, name, [*moves, {key: position}]))
            assert report.verdict == "legal", report.problem
            assert position is not checked or report.position == checked


@searched
def test_tracing_changes_nothing(name, chance):
    game = random_game(name, chance)[-1]
    assert stopped_at(game.log().encode(), Recording.STATES) == game.position


def sorted_lists(value):
    if isinstance(value, dict):
        return {key: sorted_lists(item) for key, item in value.items()}
    return sorted(value) if isinstance(value, list) else value


@searched
def test_reordering_players_in_simultaneous_phases_changes_nothing(name, chance):
    games, entries = random_game(name, chance, any_time=False), []
    in_turn = [phase.name for phase in games[0]._state.ruleset.phases if phase.in_turn]

    def block(pair):
        return pair[0] if pair[0].phase in in_turn else pair[0].round

    for _block, pairs in itertools.groupby(zip(events_of(games[-1]), games[-1].moves, strict=True), block):
        moves = [move for _event, move in pairs]
        order = chance.sample([move.player for move in moves], len(moves))
        own = {player: iter([move for move in moves if move.player == player]) for player in order}
        entries += entries_of(next(own[player]) for player in order)
    assert sorted_lists(stopped_at(log_text(games[-1], name, entries))) == sorted_lists(games[-1].position)


@searched
def test_leaving_out_what_may_be_left_out_changes_only_what_is_known(name, chance):
    games, entries, rounds = random_game(name, chance), [], {0}
    last, events = games[-1], events_of(games[-1])
    # Only the passes before a move at any time tell when it was made.
    timed = {event.round - back for event in events if event.move.kind.any_time for back in (0, 1)}
    for game, move, event in zip(games, last.moves, events, strict=False):
        kind = event.move.kind
        if event.round == last._state.round and not last.finished:
            last = game
            break
        if event.round not in rounds:
            rounds.add(event.round)
            entries.append({"round": event.round})
        forced = (
            kind.implied
            and len(game.legal_moves(move.player)) == 1
            and "?" not in game.legal_moves(move.player)[0].text
        )
        reveals = any(slot.supply is Supply.REVEALED for slot in kind.slots)
        optional = kind.secret or kind.name == PASS or (forced and not reveals)
        if (
            not optional
            or event.round in timed
            or (kind.name != PASS and chance.random() < 0.3)
            or entries[-1:] == [{"round": event.round}]
        ):
            entries += entries_of([move])
    # A position that differs in anything but unknown values is a mismatch.
    seen = {key: value for key, value in last.position.items() if key not in last._state.ruleset.game_fields}
    report = report_on(log_text(last, name, [*entries, {"expect": seen}]))
    assert (report.verdict, report.scores, report.winners) == ("legal", last.scores, last.winners), (
        report.problem
    )


@given(players=st.integers(2, 6), chance=seeds)
def test_bad_bones_keeps_its_180_tiles_and_replays(players, chance):
    games = random_game("bad-bones", chance, players, length=2000)
    for game in games[:: 1 + len(games) // 12]:
        state = play(resolve_log(parse_log(game.log().encode(), "game")), stop_at=StopAt.NEXT_DECISION).state
        tiles = [
            text.split()[0]
            for player in game.position["players"].values()
            for text in player["skeletons"] + player["cemetery"]
        ]
        assert all(tiles.count(tile) <= 12 for tile in tiles)
        for offer in (
            offer
            for mover in flow.movers(state)
            for offer in flow.offers(state, mover)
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


@given(players=st.integers(3, 6), chance=seeds)
def test_survival_begins_has_one_scorer_a_round_and_replays(players, chance):
    games = random_game("survival-begins", chance, players, length=20000)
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
