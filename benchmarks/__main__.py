"""Runs the benchmarks, and prints each target with its figure."""

import os
import platform
import time
from collections.abc import Callable, Iterator
from importlib import import_module, metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import (
    asking,
    checking,
    comparing,
    editing,
    gaps,
    playing,
    simulating,
    tapping,
    telling,
    thinking,
)
from benchmarks.measure import Bench, Row

BENCHMARKS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "start-up": checking.start_up,
    "tic-tac-toe": playing.tic_tac_toe,
    "othello": playing.othello,
    "many-logs": checking.many_logs,
    "more-logs": checking.more_logs,
    "longer-log": checking.longer_log,
    "hidden": checking.hidden,
    "no-draws": gaps.no_draws,
    "recording": checking.recording,
    "telling": telling.telling,
    "app": tapping.app,
    "own-words": asking.own_words,
    "editor": editing.editor,
    "simulate": simulating.simulate,
    "jobs": simulating.jobs,
    "lookahead": thinking.lookahead,
    "false-alarms": comparing.false_alarms,
    "real-differences": comparing.real_differences,
}
# These take too long to run unless they are named.
_LONG = {"gaps-sound": gaps.soundness, "gaps-fouls": gaps.planted_fouls}
_VERDICTS = {True: "met", False: "MISSED", None: "not compared"}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*BENCHMARKS, *_LONG, "slips"]))
@click.option("--quick", is_flag=True, help="Use tiny sizes, only to see that everything runs.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Run the benchmarks that are named, or all but slips, gaps-sound and gaps-fouls."""
    start = time.monotonic()
    click.echo(_machine())
    for name in names or BENCHMARKS:
        click.echo(f"\n{name}")
        if name == "slips":
            import_module("benchmarks.slips").main(["--logs", "2"] if quick else [])
            continue
        with TemporaryDirectory() as folder:
            for row in (BENCHMARKS | _LONG)[name](Bench(Path(folder), quick)):
                verdict = "too small to judge" if quick else _VERDICTS[row.met]
                click.echo(f"  {row.work}: {verdict}\n    target: {row.target}\n    figure: {row.figure}")
    click.echo(f"\nTook {time.monotonic() - start:.0f} s.")


def _machine() -> str:
    facts = [
        f"Python {platform.python_version()}",
        f"{platform.system()} {platform.machine()}",
        f"{os.cpu_count()} cores",
    ]
    for peer in ("open_spiel", "chess"):
        try:
            facts.append(f"{peer} {metadata.version(peer)}")
        except metadata.PackageNotFoundError:
            facts.append(f"no {peer}")
    return ", ".join(facts)


if __name__ == "__main__":
    main()
