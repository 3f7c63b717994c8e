"""Breaks the rulesets one small change at a time, and counts how many of the changes the casebook catches.

docs/code/testing.md has the method. Example: python tools/mutate.py bad-bones --only wall-deflects
"""

import os
import re
import tempfile
from collections import Counter
from functools import cached_property
from pathlib import Path
from random import Random

import click
from mutation.changes import Mutant, mutants
from mutation.trials import CROWDED, Trial, observe, trials

from referee.authoring.scenarios import Status, run_scenario
from referee.errors import RulesetError
from referee.logs.read import Log, find_logs
from referee.logs.setting import load_machine
from referee.resources import bundled

GOAL = 0.95
_COPY = "mutant.rules"


class Sandbox:
    """A scratch copy of one game's ruleset and casebook, in which every scenario plays by the copy."""

    def __init__(self, game: str, casebook: Path, folder: Path, count: int, seed: int) -> None:
        self.game, self.count, self.seed = game, count, seed
        self.original = (bundled("rulesets") / f"{game}.rules").read_text(encoding="utf-8")
        self.path, self.loaded = folder / _COPY, ""
        for file in casebook.iterdir():
            text = re.sub(rf"(?m)^game: {game}$", f"game: {_COPY}", file.read_text(encoding="utf-8"))
            (folder / file.name).write_text(
                text.replace(f"extends {game}", f'extends "{_COPY}"'), encoding="utf-8"
            )
        self.variants = sorted(folder.glob("*.rules"))
        self.scenarios = find_logs([folder])

    def load(self, text: str) -> bool:
        if text != self.loaded:
            self.path.write_text(text, encoding="utf-8")
            self.loaded = text
        try:
            load_machine([str(self.path)])
        except RulesetError:
            return False
        return True

    def first_failure(self) -> Path | None:
        for path in self.scenarios:
            if run_scenario(path).status is not Status.PASSED:
                # Neighbouring changes tend to break the same scenario, so it is tried first from now on.
                self.scenarios.remove(path)
                self.scenarios.insert(0, path)
                return path
        return None

    @cached_property
    def expected(self) -> list[tuple[Trial, list[object]]]:
        self.load(self.original)
        logs = trials(self.game, [self.path, *self.variants], self.count, self.seed)
        return [(trial, observe(trial)) for trial in logs]

    def find_witness(self, mutant: Mutant) -> Log | None:
        """A random log that plays differently under the change."""
        expected = self.expected
        self.load(mutant.text)
        return next((trial.log for trial, seen in expected if observe(trial) != seen), None)


def classify(sandbox: Sandbox, mutant: Mutant, witnesses: Path | None) -> str:
    if not sandbox.load(mutant.text):
        return "unloadable"
    if sandbox.first_failure():
        return "caught"
    if (log := sandbox.find_witness(mutant)) is None:
        return "harmless"
    if witnesses:
        witnesses.mkdir(parents=True, exist_ok=True)
        text = "\n".join(log.document.lines).replace(sandbox.path.as_posix(), sandbox.game)
        name = f"{sandbox.game}-{mutant.line}-{'-'.join(re.findall(r'[a-z0-9]+', mutant.change))[:60]}.yaml"
        (witnesses / name).write_text(f"{text}\n# {mutant.change}\n", encoding="utf-8")
    return "MISSED"


@click.command(help=__doc__)
@click.argument("games", nargs=-1, type=click.Choice(list(CROWDED)))
@click.option(
    "--only", multiple=True, metavar="NAME", help="Only changes in this rule or define, or on this line."
)
@click.option("--sample", type=click.IntRange(1), help="Only this many changes a game, picked at random.")
@click.option(
    "--trials", "count", default=300, show_default=True, help="Random logs for each change that survives."
)
@click.option("--seed", default=1, show_default=True, help="For the sample and the random logs.")
@click.option(
    "--scenarios",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=bundled("scenarios"),
    help="The casebook, with a folder for each game.",
)
@click.option(
    "--witnesses", type=click.Path(file_okay=False, path_type=Path), help="Save a log for each miss here."
)
def main(
    games: tuple[str, ...],
    only: tuple[str, ...],
    sample: int | None,
    count: int,
    seed: int,
    scenarios: Path,
    witnesses: Path | None,
) -> None:
    shares = []
    for game in games or CROWDED:
        with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CACHE_HOME"] = cache
            sandbox = Sandbox(game, scenarios / game, Path(folder), count, seed)
            chosen = [
                m
                for m in mutants(sandbox.original)
                if not only or {str(m.line), m.home.split()[-1]} & {*only}
            ]
            if sample and sample < len(chosen):
                chosen = sorted(Random(seed).sample(chosen, sample))
            if not chosen:
                continue
            if not sandbox.load(sandbox.original):
                raise click.ClickException(f"{game} doesn't load even unchanged")
            if failure := sandbox.first_failure():
                raise click.ClickException(f"{failure.name} fails even with {game} unchanged")
            tally = Counter[str]()
            for mutant in chosen:
                tally[outcome := classify(sandbox, mutant, witnesses)] += 1
                if outcome in ("MISSED", "harmless"):
                    click.echo(f"{outcome:8} {game}.rules:{mutant.line} ({mutant.home}) {mutant.change}")
        altering = tally["caught"] + tally["MISSED"]
        shares.append(tally["caught"] / altering if altering else 1)
        click.echo(
            f"{game}: caught {tally['caught']} of the {altering} changes that alter play ({shares[-1]:.1%}); "
            f"{tally['harmless']} more changed no random log, and {tally['unloadable']} didn't load"
        )
    if not shares:
        raise click.UsageError("--only names nothing that can be changed")
    raise SystemExit(0 if min(shares) >= GOAL else 1)


if __name__ == "__main__":
    main()
