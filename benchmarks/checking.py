"""The command beside its peers: starting up, checking many logs, and checking with secrets left out."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random

import referee
from benchmarks import inputs
from benchmarks.measure import REFEREE, ROOT, Bench, Row, duration, process, side_by_side

IMPORTS = "import lark, click, yaml, jsonschema"
_WHOLE_GAME = ROOT / "scenarios/bad-bones/full-game.yaml"


def start_up(bench: Bench) -> Iterator[Row]:
    foul = bench.write("foul.yaml", inputs.with_slip(inputs.rounds_of("bad-bones", 5, 2, bench.seed)))
    lines = {
        "`check` of a whole game": (["check", _WHOLE_GAME],) * 2,
        "`check` of a foul": (["check", foul],) * 2,
        "`explain`": (["explain", _WHOLE_GAME],) * 2,
        "`show`": (["show", _WHOLE_GAME, "--round", 3],) * 2,
        "`ask`, a table": (
            ["ask", "survival-begins", "who wins Z8 H4 H6"],
            ["ask", "屍數列車", "誰贏 屍8 人4 人6"],
        ),
        "`ask`, in one's own words": (
            ["ask", "bad-bones", "can my knight just stand still"],
            ["ask", "骷髏來襲", "英雄可以待在原地嗎"],
        ),
    }
    for work, (english, chinese) in lines.items():
        commands = [
            [sys.executable, "-c", IMPORTS],
            [*REFEREE, *english],
            [*REFEREE, *chinese, "--lang", "zh-TW"],
        ]
        runs = [partial(process, command, statuses=(0, 1, 3)) for command in commands]
        imports, *times = side_by_side(bench.size(15, 1), *runs)
        figure = f"{times[0] / imports:.2f}; in Chinese {times[1] / imports:.2f}; of {duration(imports)}"
        yield Row(f"Against imports: {work}", figure, "1.2", max(times) <= 1.2 * imports)


def many_logs(bench: Bench) -> Iterator[Row]:
    games = inputs.whole_games("bad-bones", bench.size(1_000, 5), 2, bench.seed)
    logs = [bench.write(f"{game.number}.yaml", game.log or "") for game in games]
    work, chess = f"{len(logs):,} logs in one `check`, against python-chess", _chess(bench.size(300, 3))
    ours, *theirs = side_by_side(bench.size(3, 1), partial(_check_all, logs), *(chess[:1] if chess else ()))
    rate = sum(game.moves for game in games) / ours
    if chess is None:
        yield Row(work, f"{rate:,.0f} moves a second; chess isn't installed", "0.4")
        return
    their_rate = chess[1] / theirs[0]
    figure = f"{rate / their_rate:.2f}: {rate:,.0f} against {their_rate:,.0f} moves a second"
    yield Row(work, figure, "0.4", rate >= 0.4 * their_rate)


def hidden(bench: Bench) -> Iterator[Row]:
    rounds = bench.size(30, 2)
    for name in ("survival-begins", "my-box"):
        game = referee.load_rules(name).start(inputs.NAMES, seed=bench.seed, options={"target": 1000})
        choose = Random(bench.seed).choice
        while game.position["round"] <= rounds:
            # Masks would use up a listed box.
            game.play(choose([move for move in game.legal_moves() if move.text != "collects"]))
        logs = (
            bench.write("seen.yaml", inputs.without_secrets(game.log())),
            bench.write("all.yaml", game.log()),
        )
        seen, whole = side_by_side(bench.size(7, 1), *(partial(_check, path) for path in logs))
        work = f"No secret written, against all: {rounds} rounds of six, `{name}`"
        yield Row(work, f"{seen / whole:.2f}: {duration(seen)}", "2", seen <= 2 * whole)


def _check(path: Path) -> None:
    if (report := referee.check(path)).verdict != "legal":
        raise SystemExit(f"a simulated log was refused: {report.problem}")


def _check_all(logs: list[Path]) -> None:
    reports = process([*REFEREE, "check", "--json", *logs]).splitlines()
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
