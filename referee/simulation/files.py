"""A simulation's games as they come in: rows of a CSV table, and logs in a folder. No file is overwritten."""

from collections.abc import Callable, Sequence
from pathlib import Path

from referee.files import refuse_to_overwrite, writing_new
from referee.render.spreadsheet import Row
from referee.simulation.plan import Plan
from referee.simulation.playing import Played


class Rows:
    """Writes a row for each game."""

    def __init__(self, write: Callable[[Row], object], plans: Sequence[Plan]) -> None:
        self._plans = plans
        self._rulesets = [plan.setting().ruleset for plan in plans]
        self._names = names = max((plan.names for plan in plans), key=len)
        self._write = write
        write(
            ["ruleset", "game", "status", "ending", "rounds", "moves", "winners"]
            + [f"score_{name}" for name in names]
            + ["depends_on", "stand_ins", "problem", "seating"]
        )

    def __call__(self, index: int, game: Played) -> None:
        ruleset = self._rulesets[index]
        cells: Row = [
            *(ruleset.name, game.number, game.status, game.ending, game.rounds, game.moves),
            " ".join(self._names[player] for player in game.winners),
            *game.scores,
            *[None] * (len(self._names) - len(game.scores)),
            *(" ".join(game.depends_on), " ".join(ruleset.stand_ins), game.problem),
            " ".join(self._names[player] for player in self._plans[index].seating(game.number).players),
        ]
        self._write(cells)


class Logs:
    """Writes a log for each game. Every name is checked first, so that a refusal comes before any play."""

    def __init__(self, folder: Path, plans: Sequence[Plan]) -> None:
        self._folder = folder
        self._digits = max(4, len(str(plans[0].games)))
        if folder.is_dir():
            for index, plan in enumerate(plans):
                for number in range(1, plan.games + 1):
                    refuse_to_overwrite(self._path(index, number))
        else:
            refuse_to_overwrite(folder)
            folder.mkdir(parents=True)

    def _path(self, index: int, number: int) -> Path:
        return self._folder / f"{'vs' if index else 'game'}-{number:0{self._digits}}.yaml"

    def __call__(self, index: int, game: Played) -> None:
        with writing_new(self._path(index, game.number)) as file:
            file.write((game.log or "").encode())
