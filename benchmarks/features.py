"""Each feature of the command and of the Python API, on a small and a ten times larger input."""

import csv
import io
import re
import shutil
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import referee
from benchmarks import inputs
from benchmarks.measure import REFEREE, SCALES, Bench, Row, scaled_row, side_by_side, weighed

_SETTINGS = "--option floors=1000 --option houses=1000"


class _Command(NamedTuple):
    """A command line, its exit statuses, and the file that it reads from standard input."""

    work: str
    line: str
    statuses: tuple[int, ...] = (0,)
    typed: str = ""


_COMMANDS = (
    _Command("`check`, Bad Bones", "check bones.yaml"),
    _Command("`check`, Survival Begins with no secret written", "check train.yaml"),
    _Command("`check`, no draws written", "check gaps.yaml", (3,)),
    _Command("`check`, a sheet", f"check bones.csv {_SETTINGS}"),
    _Command("`check`, a chat", f"check chat.txt --game bad-bones --players Ann,Bo,Cy {_SETTINGS}"),
    _Command("`check`, a foul", "check slip.yaml", (1,)),
    _Command("`check --suggest`", "check --suggest slip.yaml", (1,)),
    _Command("`show`", "show bones.yaml"),
    _Command("`explain`", "explain bones.yaml"),
    _Command("`dispute`", "dispute bones.yaml"),
    _Command("`report`", "report bones.yaml -o page.html"),
    _Command(
        "`record`", f"record out/new.yaml --game bad-bones --players Ann,Bo,Cy {_SETTINGS}", typed="typed"
    ),
    _Command("`ask`, 1 and 10 skeletons", "ask bad-bones march {skeletons}"),
    _Command("`sheet`", "sheet bad-bones --players Ann,Bo,Cy --rounds {rounds} -o out/sheet.xlsx"),
    _Command("`standings`, 50 and 500 games", "standings season"),
    _Command("`test`, the same", "test season"),
    _Command("`upgrade`, the same", "upgrade season"),
    _Command("`rules`, 3 and 30 house rules", "rules house.rules"),
    _Command("`diff`, the same", "diff house.rules"),
    _Command("`schema`, the same", "schema house.rules"),
    _Command("`lint`, the same", "lint house.rules"),
    _Command("`simulate`, 50 and 500 games", "simulate bad-bones --games {games}"),
)


def _write_inputs(bench: Bench, scale: int) -> tuple[Path, dict[str, object]]:
    """Writes a folder of inputs, and gives it with the values for the command lines."""
    rounds, games = bench.size(10, 2) * scale, bench.size(50, 1) * scale
    bones, train = (
        inputs.rounds_of(game, rounds, 3, bench.seed) for game in ("bad-bones", "survival-begins")
    )
    lines = "\n".join(inputs.lines_of(bones)) + "\n"
    files = {
        "bones.yaml": bones,
        "train.yaml": inputs.without_secrets(train),
        "gaps.yaml": inputs.without_draws(bones),
        "slip.yaml": inputs.with_slip(bones),
        "bones.csv": _sheet(bones),
        "chat.txt": re.sub(r"(?m)^(?=.)", "[01/05/2026, 20:10:05] ", lines),
        "typed": lines,
        "house.rules": inputs.variant(3 * scale, bench.seed),
    }
    for game in inputs.whole_games("bad-bones", games, 2, bench.seed):
        files[f"season/{game.number}.yaml"] = f"{game.log}result: {{finished: true}}\n"
    for name, text in files.items():
        bench.write(f"{scale}/{name}", text)
    cells = Random(bench.seed).sample([column + row for column in "abde" for row in "1245"], scale)
    skeletons = ", ".join(f"skeleton {cell} down" for cell in cells)
    return bench.folder / str(scale), {"rounds": rounds, "games": games, "skeletons": skeletons}


def _sheet(log: str) -> str:
    """The log as a CSV file, with a row for each round and a column for each player."""
    names, text = inputs.NAMES[:3], io.StringIO()
    rows: list[list[object]] = [["game", "bad-bones"], ["round", *names]]
    for number, part in enumerate(re.split(r"  - round: [1-9]\d*\n", log)):
        rows.append([number, *("; ".join(re.findall(f"- {name}: (.*)", part)) for name in names)])
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def commands(bench: Bench) -> Iterator[Row]:
    sizes = [_write_inputs(bench, scale) for scale in SCALES]
    for command in _COMMANDS:
        # The first run fills the cache of compiled rules.
        runs = [[_run(command, *size) for size in sizes] for _turn in range(bench.size(3, 1))]
        times = [min(taken for taken, _peak in column) for column in zip(*runs, strict=True)]
        yield scaled_row(command.work, times, runs[-1][-1][1])


def _run(command: _Command, folder: Path, values: dict[str, object]) -> tuple[float, float]:
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    typed = (folder / command.typed).read_text(encoding="utf-8") if command.typed else ""
    return weighed([*REFEREE, *command.line.format(**values).split()], folder, command.statuses, typed)


def python(bench: Bench) -> Iterator[Row]:
    sizes = [_write_inputs(bench, scale) for scale in SCALES]
    edits = iter(range(1000))

    def load(folder: Path, _values: dict[str, object]) -> None:
        # A new text each time, so that it is compiled.
        text = (folder / "house.rules").read_text(encoding="utf-8")
        referee.load_rules(bench.write("edited.rules", f"{text}# {bench.folder} {next(edits)}\n"))

    def play(folder: Path, _values: dict[str, object]) -> None:
        game = referee.load_rules("bad-bones").start(
            inputs.NAMES[:3], options={"floors": 1000, "houses": 1000}
        )
        for line in (folder / "typed").read_text(encoding="utf-8").splitlines():
            game.legal_moves()
            game.play(line)

    works: dict[str, Callable[[Path, dict], object]] = {
        "Python: `check`": lambda folder, _values: referee.check(folder / "bones.yaml"),
        "Python: `legal_moves` and `play`": play,
        "Python: `load_rules`, not yet compiled": load,
        "Python: `simulate`": lambda _folder, values: referee.simulate("bad-bones", games=values["games"]),
    }
    for name, work in works.items():
        times = side_by_side(bench.size(3, 1), *(partial(work, *size) for size in sizes))
        tracemalloc.start()
        work(*sizes[-1])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield scaled_row(name, times, peak)
