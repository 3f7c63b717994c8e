"""Checking and recording: starting up, many logs, and how time and memory grow."""

import compileall
import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random

import referee
from benchmarks.measure import REFEREE, ROOT, Bench, Row, process, seconds, side_by_side
from benchmarks.release import NO_RELEASE, RELEASE, checkouts, referee_in
from referee.live.session import Session
from referee.simulation.plan import MOVES, Experiment, make_plans
from referee.simulation.playing import GameRecord
from referee.simulation.run import run

GAMES = ("bad-bones", "survival-begins")
IMPORTS = "import lark, click, yaml, jsonschema"
# A child starts with its parent's peak memory, so a small go-between runs the command and reports on it.
_PEAK = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)
"""


def start_up(bench: Bench) -> Iterator[Row]:
    logs = [ROOT / "scenarios" / game / "full-game.yaml" for game in GAMES]
    commands: list[list[object]] = [
        [sys.executable, "-c", IMPORTS],
        *([*REFEREE, "check", log] for log in logs),
    ]
    works = [partial(process, command) for command in commands]
    # Warms the caches. Python's own is filled by hand, in case it is set not to write one.
    compileall.compile_dir(ROOT / "referee", quiet=1)
    side_by_side(1, *works)
    imports, *checks = side_by_side(bench.size(12, 1), *works)
    for game, taken in zip(GAMES, checks, strict=True):
        yield Row(
            f"checking one whole game of {game}, as a process",
            f'at most 1.3 times python -c "{IMPORTS}"',
            f"{taken / imports:.2f} times: {taken * 1000:.0f} against {imports * 1000:.0f} ms",
            taken / imports <= 1.3,
        )


def many_logs(bench: Bench) -> Iterator[Row]:
    each = bench.size(500, 5)
    # Random games of the second are ten times as long, and slow to make, so each stands for five.
    games = _played(GAMES[0], each, players=2) + _played(GAMES[1], each // 5, players=3) * 5
    names, moves = _write(bench.folder, games), sum(game.moves for game in games)
    work, target = f"checking {len(names):,} logs in one call", "as fast as python-chess replaying PGN"
    logs, chess = [bench.folder / name for name in names], _chess(bench.size(300, 3))
    checks = [partial(_check_all, checkout, logs) for checkout in checkouts(bench.folder)]
    times = side_by_side(bench.size(2, 1), *checks, *([chess[0]] if chess else []))
    rate, *earlier = (moves / taken for taken in times[: len(checks)])
    before = f"{RELEASE}: {earlier[0]:,.0f}" if earlier else NO_RELEASE
    if chess is None:
        yield Row(work, target, f"{rate:,.0f} moves a second; {before}; chess isn't installed", None)
        return
    their_rate = chess[1] / times[-1]
    figure = f"{rate / their_rate:.2f} times: {rate:,.0f} against {their_rate:,.0f} moves a second; {before}"
    yield Row(work, target, figure, rate >= their_rate)


def more_logs(bench: Bench) -> Iterator[Row]:
    few = [game for name in GAMES for game in _played(name, bench.size(500, 3), max_moves=30)]
    names = _write(bench.folder, few * 10)
    can_weigh = find_spec("resource") is not None
    command = [*([sys.executable, "-c", _PEAK] if can_weigh else []), *REFEREE, "check", "--json"]
    outputs: list[bytes] = []
    small = side_by_side(bench.size(2, 1), partial(process, command + names[: len(few)], bench.folder))[0]
    large = seconds(lambda: outputs.append(process(command + names, bench.folder)))
    yield _growth(f"{len(names):,} logs against {len(few):,}", small, large)
    work, target = f"memory for {len(names):,} logs", "under 150 MB"
    if can_weigh:
        peak = int(outputs[0]) / 1e6
        yield Row(work, target, f"{peak:.0f} MB", peak < 150)
    else:
        yield Row(work, target, "this system has no getrusage", None)


def longer_log(bench: Bench) -> Iterator[Row]:
    moves = bench.size(2_000, 50)
    # With a target that nobody reaches, the same game goes on until it is capped.
    games = [_played(GAMES[1], 1, max_moves=cap, target=1000)[0] for cap in (moves, moves * 10)]

    times = side_by_side(
        bench.size(3, 1), *(partial(_check, bench.folder / name) for name in _write(bench.folder, games))
    )
    yield _growth(f"a log of {games[1].moves:,} moves against {games[0].moves:,}", *times)


def hidden(bench: Bench) -> Iterator[Row]:
    rounds = bench.size(30, 2)
    for name in ("survival-begins", "my-box"):
        game = referee.load_rules(name).start(list("ABCDEF"), seed=1, options={"target": 1000})
        choose = Random(1).choice
        while game.position["round"] <= rounds:
            # Masks would use up a listed box.
            game.play(choose([move for move in game.legal_moves() if move.text != "collects"]))
        whole, seen = bench.folder / "whole.yaml", bench.folder / "seen.yaml"
        whole.write_text(game.log())
        seen.write_text(re.sub(r"(?m)^.*: (draws|plays|picks)\b.*\n|(?<=adds) .*", "", game.log()))
        times = side_by_side(bench.size(7, 1), *(partial(_check, path) for path in (seen, whole)))
        figure = f"{times[0] / times[1]:.2f} times: {times[0] * 1000:.0f} against {times[1] * 1000:.0f} ms"
        work = f"{rounds} rounds of six in {name}, with every secret left out against all written"
        yield Row(work, "at most 2 times", figure, times[0] / times[1] <= 2)


def _check(path: Path) -> None:
    if (report := referee.check(path)).verdict != "legal":
        raise SystemExit(f"a simulated log was refused: {report.problem}")


def recording(bench: Bench) -> Iterator[Row]:
    (game,) = _played(GAMES[1], 1, max_moves=bench.size(2_000, 40), target=1000)
    header, heading, moves = (game.log or "").partition("moves:\n")
    lines = [line.removeprefix("  - ") for line in moves.splitlines() if not line.startswith("  - round")]
    session = Session(header + heading, "game.yaml")

    def play(text: str) -> None:
        session.play(text)
        session.status()

    times, tenth = [seconds(partial(play, line)) for line in lines], len(lines) // 10
    early, late = (sum(part) / tenth * 1000 for part in (times[tenth : 2 * tenth], times[-tenth:]))
    figure = f"{late / early:.2f} times: {late:.1f} against {early:.1f} ms a line"
    yield Row(
        f"the last tenth of {len(lines):,} live lines against the second",
        "at most 1.5 times",
        figure,
        late / early <= 1.5,
    )


def _growth(work: str, small: float, large: float) -> Row:
    figure = f"{large / small:.1f} times: {large:.2f} against {small:.2f} s"
    return Row(work, "at most 12 times the time", figure, large / small <= 12)


def _played(
    ruleset: str, games: int, players: int | None = None, max_moves: int = MOVES, **options: int
) -> list[GameRecord]:
    experiment = Experiment(
        [ruleset],
        games=games,
        players=players,
        options=[*options.items()],
        max_moves=max_moves,
        keep_logs=True,
    )
    played: list[GameRecord] = []
    with ProcessPoolExecutor(2) as pool:
        run(make_plans(experiment), pool, [lambda _index, game: played.append(game)])
    return played


def _write(folder: Path, games: list[GameRecord]) -> list[str]:
    names = [f"{number}.yaml" for number in range(len(games))]
    for name, game in zip(names, games, strict=True):
        (folder / name).write_text(game.log or "", encoding="utf-8")
    return names


def _check_all(checkout: Path, logs: list[Path]) -> None:
    reports = referee_in(checkout, "check", "--json", *logs).splitlines()
    if sum(json.loads(report)["finished"] for report in reports) != len(logs):
        raise SystemExit("not every log was replayed to its end")


def _chess(games: int) -> tuple[Callable[[], None], int] | None:
    """Reading PGN, which parses, checks and makes every move; and how many moves that is."""
    try:
        chess, pgn = import_module("chess"), import_module("chess.pgn")
    except ImportError:
        return None
    random, texts, moves = Random(1), [], 0
    for _game in range(games):
        board = chess.Board()
        # About as long as a real game. Random endgames go on for ever, with few pieces to slow them.
        while len(board.move_stack) < 80 and (legal := list(board.legal_moves)):
            board.push(random.choice(legal))
        texts.append(str(pgn.Game.from_board(board)))
        moves += len(board.move_stack)

    def replay() -> None:
        stream = io.StringIO("\n\n".join(texts))
        while pgn.read_game(stream) is not None:
            pass

    return replay, moves
