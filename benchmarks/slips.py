"""How often `check --suggest` finds a planted slip, and how fast.

    python benchmarks/slips.py [--logs 200] [--seed 1] [--game NAME] [--expect table|counts] [--misses DIR]

Each log is a random game with an `expect` after every round. One slip is planted in its text, by rules
that know nothing of how the search ranks its edits. The target: where the slip shows, as `illegal` or
`mismatch`, the true line is among the first three suggestions in 90% of logs, in a median under 2 s.
"""

import argparse
import json
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import referee

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed"]
PLAYERS = {"bad-bones": (2, 4), "survival-begins": (3, 5)}
# "table" is all that lies open on the table. "counts" is only what a hurried player would note.
EXPECTS = {
    "table": {
        "bad-bones": ["hero", "tower", "houses", "traps", "supply", "skeletons", "cemetery"],
        "survival-begins": ["character", "score", "evacuated", "lured", "masks"],
    },
    "counts": {"bad-bones": ["tower", "houses"], "survival-begins": ["score"]},
}
SLIPS = ("value", "missing", "player")
MOST_ROUNDS = 30
# What somebody who is also playing can't write down.
HIDDEN = ("draws", "plays", "picks")


class Row(NamedTuple):
    """One line of a log: a player's move, or else a `round` or an `expect`."""

    player: str | None
    text: str


class Result(NamedTuple):
    slip: str
    verdict: str
    # Whether check reported the very line of the slip, without any search.
    at_once: bool
    rank: int | None
    seconds: float
    cpu_seconds: float


def random_log(name: str, expect: str, random: Random) -> tuple[list[str], list[Row]]:
    """One move a line, without passes. Half of the card games are kept as seen, without the hidden moves."""
    players = NAMES[: random.randint(*PLAYERS[name])]
    game = referee.load_rules(name).start(players, seed=random.randrange(2**32))
    as_seen = name == "survival-begins" and random.random() < 0.5
    rows, current = [], 0
    while not game.finished and current <= MOST_ROUNDS:
        by_verb = defaultdict(list)
        for move in game.legal_moves(game.to_move[0]):
            by_verb[move.text.split()[0]].append(move)
        verb = random.choice(list(by_verb))
        move = game.play(random.choice(by_verb[verb]))
        if verb != "passes" and not (as_seen and verb in HIDDEN):
            rows.append(Row(move.player, verb if as_seen and verb == "adds" else move.text))
        position = game.position
        if game.finished or position["round"] != current:
            keys = EXPECTS[expect][name]
            seen = {player: {key: held[key] for key in keys} for player, held in position["players"].items()}
            rows.append(Row(None, f"expect: {json.dumps({'players': seen})}"))
            current = position["round"]
            if not game.finished and current <= MOST_ROUNDS:
                rows.append(Row(None, f"round: {current}"))
    return players, rows


def log_text(name: str, players: list[str], rows: list[Row]) -> str:
    lines = [f"  - {row.player}: {row.text}" if row.player else f"  - {row.text}" for row in rows]
    return "\n".join([f"game: {name}", f"players: [{', '.join(players)}]", "moves:", *lines, ""])


def line_of(index: int) -> int:
    return index + 4


def wrong_value(text: str, rows: list[Row], random: Random) -> str | None:
    """Changes one word to any other that this log has in that place of that move, near or not."""
    words = text.split()
    others = [row.text.split() for row in rows if row.player]
    others = [other for other in others if (other[0], len(other)) == (words[0], len(words))]
    choices = {at: sorted({other[at] for other in others} - {words[at]}) for at in range(1, len(words))}
    if not (places := [at for at, values in choices.items() if values]):
        return None
    at = random.choice(places)
    return " ".join([*words[:at], random.choice(choices[at]), *words[at + 1 :]])


def plant(slip: str, players: list[str], rows: list[Row], random: Random) -> tuple[int, list[Row]]:
    while True:
        index = random.choice([index for index, row in enumerate(rows) if row.player])
        row, instead = rows[index], []
        if slip == "player":
            instead = [row._replace(player=random.choice([name for name in players if name != row.player]))]
        elif slip == "value":
            if (text := wrong_value(row.text, rows, random)) is None:
                continue
            instead = [row._replace(text=text)]
        return index, [*rows[:index], *instead, *rows[index + 1 :]]


def finds(suggestion: Any, slip: str, index: int, rows: list[Row]) -> bool:
    """The true line; or for a missing one, that player's kind of move, between the same two of theirs."""
    edit, true = suggestion.edits[0], rows[index]
    if suggestion.holds_to:
        return False
    if slip != "missing":
        return bool(edit.kind != "add" and edit.line == line_of(index))
    if edit.kind != "add" or edit.new.split()[:2] != [f"{true.player}:", true.text.split()[0]]:
        return False
    low, high = sorted((edit.line - line_of(0), index))
    between = [*rows[:index], *rows[index + 1 :]][low:high]
    return not any(row.player == true.player or row.text.startswith("round") for row in between)


def measure(name: str, expect: str, number: int, seed: int, folder: Path, misses: Path | None) -> Result:
    random = Random(f"{seed} {name} {number}")
    players, rows = random_log(name, expect, random)
    path = folder / "game.yaml"
    path.write_text(log_text(name, players, rows), encoding="utf-8")
    if (clean := referee.check(path)).verdict != "legal":
        raise SystemExit(f"log {number} of {name} doesn't hold even without a slip: {clean.problem}")
    slip = SLIPS[number % len(SLIPS)]
    index, slipped = plant(slip, players, rows, random)
    path.write_text(text := log_text(name, players, slipped), encoding="utf-8")
    wall, cpu = time.perf_counter(), time.process_time()
    report = referee.check(path, suggest=True)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    suggestions = enumerate(report.help.get("suggestions", ()), 1)
    rank = next((rank for rank, suggestion in suggestions if finds(suggestion, slip, index, rows)), None)
    at_once = report.problem is not None and report.problem.line == line_of(index)
    if misses and "suggestions" in report.help and (rank or 4) > 3:
        truth = f"# {slip}: line {line_of(index)} was {rows[index].player}: {rows[index].text}\n"
        (misses / f"{name}-{expect}-{number}.yaml").write_text(text + truth, encoding="utf-8")
    return Result(slip, report.verdict, at_once, rank, wall, cpu)


def summary(label: str, results: list[Result]) -> str:
    shown = [result for result in results if result.verdict in ("illegal", "mismatch")]
    if not shown:
        return f"| {label} | {len(results)} | 0 | | | | | | |"

    def share(count: int) -> str:
        return f"{count} ({count / len(shown):.0%})"

    cells = [
        len(results),
        len(shown),
        share(sum(result.at_once for result in shown)),
        share(sum(result.rank == 1 for result in shown)),
        share(sum(result.rank in (1, 2, 3) for result in shown)),
        f"{statistics.median(result.seconds for result in shown):.2f}",
        f"{statistics.median(result.cpu_seconds for result in shown):.2f}",
        f"{max(result.cpu_seconds for result in shown):.2f}",
    ]
    return f"| {label} | {' | '.join(map(str, cells))} |"


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description="Plants a slip in random logs, and asks for suggestions.")
    parser.add_argument("--logs", type=int, default=200, help="logs for each game")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--game", choices=PLAYERS, help="both, if left out")
    parser.add_argument("--expect", choices=EXPECTS, default="table", help="what each expect lists")
    parser.add_argument("--misses", type=Path, help="a folder for the logs whose slip wasn't found")
    options = parser.parse_args(arguments)
    if options.misses:
        options.misses.mkdir(parents=True, exist_ok=True)
    print("| | logs | shows | on its own line | first | first three | median s | median CPU s | most CPU s |")
    print("| --- " * 9 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name in [options.game] if options.game else PLAYERS:
            results = [
                measure(name, options.expect, number, options.seed, Path(folder), options.misses)
                for number in range(options.logs)
            ]
            print(summary(f"**{name}**, expect: {options.expect}", results))
            for slip in SLIPS:
                print(summary(slip, [result for result in results if result.slip == slip]))
            print(
                summary("shows at another line", [result for result in results if not result.at_once]),
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
