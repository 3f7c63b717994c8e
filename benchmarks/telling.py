"""Telling the whole of a long game, in words and as a page, against checking it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random

import referee
from benchmarks.measure import Bench, Row, side_by_side
from benchmarks.release import NO_RELEASE, RELEASE, checkouts, referee_in
from referee.render.page.replay_page import MOST_ENTRIES

# With these, a random game goes on until it is cut.
GAMES = {"bad-bones": {"floors": 1000, "houses": 1000}, "survival-begins": {"target": 1000}}
COMMANDS = ("check", "explain", "report")


def telling(bench: Bench) -> Iterator[Row]:
    entries, (ours, *release) = bench.size(MOST_ENTRIES, 30), checkouts(bench.folder)
    for game, options in GAMES.items():
        log = bench.folder / f"{game}.yaml"
        log.write_text(_long_log(game, options, entries), encoding="utf-8")
        times = _times(ours, log, bench.size(2, 1))
        # The release takes a minute over these, so it has one try.
        earlier = _times(release[0], log, 1) if release else None
        for command in COMMANDS[1:]:
            before = f"{RELEASE}: {_figure(earlier, command)}" if earlier else NO_RELEASE
            yield Row(
                f"{command} of {entries:,} entries of {game}, as a process",
                "under 10 times check",
                f"{_figure(times, command)}; {before}",
                times[command] / times["check"] < 10,
            )


def _long_log(name: str, options: dict[str, int], entries: int) -> str:
    """A random game of three, with a move or a round's number on each line."""
    game, choose = (
        referee.load_rules(name).start(["Ann", "Bo", "Cy"], seed=1, options=options),
        Random(1).choice,
    )
    for _move in range(entries):
        game.play(choose(game.legal_moves()))
    header, heading, moves = game.log().partition("moves:\n")
    return header + heading + "".join(moves.splitlines(keepends=True)[:entries])


def _times(checkout: Path, log: Path, rounds: int) -> dict[str, float]:
    def run(command: str) -> None:
        output = ["-o", log.with_suffix(".html")] if command == "report" else []
        referee_in(checkout, command, log, *output)

    # Warms the cache of compiled rules.
    run("check")
    times = side_by_side(rounds, *(partial(run, command) for command in COMMANDS))
    return dict(zip(COMMANDS, times, strict=True))


def _figure(times: dict[str, float], command: str) -> str:
    return f"{times[command] / times['check']:.1f} times, {times[command]:.2f} against {times['check']:.2f} s"
