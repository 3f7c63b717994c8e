"""Runs the benchmarks, and prints a table of each figure with its target."""

import compileall
import os
import platform
import time
from collections.abc import Callable, Iterator
from importlib import import_module, metadata
from pathlib import Path
from random import randrange
from tempfile import TemporaryDirectory

import click

from benchmarks import (
    asking,
    checking,
    comparing,
    editing,
    features,
    gaps,
    playing,
    refusing,
    simulating,
    tapping,
    thinking,
)
from benchmarks.measure import ROOT, Bench, Row

SPEED: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "commands": features.commands,
    "python": features.python,
    "editor": editing.editor,
    "app": tapping.app,
    "start-up": checking.start_up,
    "many-logs": checking.many_logs,
    "hidden": checking.hidden,
    "no-draws": gaps.no_draws,
    "refusals": refusing.refusals,
    "balance": simulating.balance,
    "jobs": simulating.jobs,
    "tic-tac-toe": playing.tic_tac_toe,
    "othello": playing.othello,
}
# How good the answers are. These take long, and run only when named.
QUALITY: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "own-words": asking.own_words,
    "gaps-sound": gaps.soundness,
    "gaps-fouls": gaps.planted_fouls,
    "lookahead": thinking.lookahead,
    "false-alarms": comparing.false_alarms,
    "early-stops": comparing.early_stops,
    "real-differences": comparing.real_differences,
}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([*SPEED, *QUALITY, "slips"]))
@click.option("--seed", default=lambda: randrange(10_000), type=int, help="Repeat the inputs of a run.")
@click.option("--quick", is_flag=True, help="Use tiny sizes, only to see that everything runs.")
def main(names: tuple[str, ...], seed: int, quick: bool) -> None:
    """Run the benchmarks that are named, or all those of speed."""
    start = time.monotonic()
    # Python may be set not to write a cache of its own.
    compileall.compile_dir(ROOT / "referee", quiet=1)
    click.echo(f"{_machine()}, seed {seed}\n\n| Work | Figure | Target |\n| --- | --- | --- |")
    for name in names or SPEED:
        if name == "slips":
            import_module("benchmarks.slips").main(["--logs", "2"] if quick else [])
            continue
        with TemporaryDirectory() as folder:
            for row in (SPEED | QUALITY)[name](Bench(Path(folder), seed, quick)):
                missed = ", **missed**" if row.met is False and not quick else ""
                click.echo(f"| {row.work} | {row.figure} | {row.target}{missed} |")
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
