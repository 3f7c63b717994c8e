"""Times `explain` and `report` of a long game."""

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


def telling(bench: Bench) -> Iterator[Row]:
    entries, (ours, *release) = bench.size(MOST_ENTRIES, 30), checkouts(bench.folder)
    for game, options in GAMES.items():
        log, short = bench.folder / f"{game}.yaml", bench.folder / "short.yaml"
        log.write_text(_long_log(game, options, entries), encoding="utf-8")
        short.write_text(_long_log(game, options, entries // 10), encoding="utf-8")
        ratio, figure = _explain_against_check(ours, log, bench.size(2, 1))
        before = f"{RELEASE}: {_explain_against_check(release[0], log, 1)[1]}" if release else NO_RELEASE
        yield Row(
            f"explain of {entries:,} entries of {game}, as a process",
            "under 10 times check",
            f"{figure}; {before}",
            ratio < 10,
        )
        page = bench.folder / "page.html"
        whole, tenth = side_by_side(
            1, *(partial(referee_in, ours, "report", one, "-o", page) for one in (log, short))
        )
        yield Row(
            f"report of {entries:,} entries of {game}, against a tenth of them",
            "at most 12 times",
            _figure(whole, tenth),
            whole / tenth <= 12,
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


def _explain_against_check(checkout: Path, log: Path, rounds: int) -> tuple[float, str]:
    # Warms the cache of compiled rules.
    referee_in(checkout, "check", log)
    explain, check = side_by_side(
        rounds, *(partial(referee_in, checkout, one, log) for one in ("explain", "check"))
    )
    return explain / check, _figure(explain, check)


def _figure(time: float, other: float) -> str:
    return f"{time / other:.1f} times, {time:.2f} against {other:.2f} s"
