"""What the benchmarks share: timing, running the command, and a row of the results."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
_SCRIPT = shutil.which("referee", path=Path(sys.executable).parent)
REFEREE = [_SCRIPT] if _SCRIPT else [sys.executable, "-m", "referee"]


class Row(NamedTuple):
    """`met` is None where what the target compares with can't be measured here."""

    work: str
    target: str
    figure: str
    met: bool | None


class Bench(NamedTuple):
    """A scratch folder, and whether to shrink the work to what only shows that a benchmark runs."""

    folder: Path
    quick: bool

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(rounds: int, *works: Callable[[], object]) -> list[float]:
    """The best time of each. They take turns, so that a slow spell of the machine falls on all alike."""
    times = [[seconds(work) for work in works] for _round in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def process(words: Sequence[object], folder: Path | None = None) -> bytes:
    """Its output. One that fails stops the benchmark, as work that wasn't done can't be timed."""
    done = subprocess.run(list(map(str, words)), cwd=folder, capture_output=True)
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace")[-2000:]
        raise SystemExit(f"{' '.join(map(str, words[:6]))} exited with {done.returncode}:\n{said}")
    return done.stdout
