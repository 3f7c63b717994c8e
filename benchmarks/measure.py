"""What the benchmarks share: timing, weighing, running the command, and a row of the results."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
_SCRIPT = shutil.which("referee", path=Path(sys.executable).parent)
REFEREE = [_SCRIPT] if _SCRIPT else [sys.executable, "-m", "referee"]
# Each feature is timed on a small input, and on one that is ten times as large.
SCALES = (1, 10)
# A child starts with its parent's peak memory, so a small go-between runs the command and reports on it.
_WEIGH = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, peak)
sys.exit(status)
"""


class Row(NamedTuple):
    """`met` is None where there is no target, or what it compares with can't be measured here."""

    work: str
    figure: str
    target: str = ""
    met: bool | None = None


class Bench(NamedTuple):
    """A scratch folder, the seed of the inputs, and whether to shrink the work to only show that it runs."""

    folder: Path
    seed: int
    quick: bool

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def write(self, name: str, text: str) -> Path:
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path


def scaled_row(work: str, times: Sequence[float], memory: float | None, most: float | None = None) -> Row:
    """A row for a small and a large input. `most` is the target for the small one, in seconds."""
    figure = ", ".join(map(duration, times)) + (f"; {_megabytes(memory)}" if memory else "")
    return Row(work, figure, duration(most), times[0] <= most) if most else Row(work, figure)


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e6 else "under 1 MB"


def duration(taken: float) -> str:
    return f"{taken * 1000:.0f} ms" if taken < 0.9995 else f"{taken:.1f} s"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def side_by_side(rounds: int, *works: Callable[[], object]) -> list[float]:
    """The best time of each. They take turns, so that a slow spell of the machine falls on all alike."""
    times = [[seconds(work) for work in works] for _round in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def process(
    words: Sequence[object], folder: Path | None = None, statuses: Collection[int] = (0,), typed: str = ""
) -> bytes:
    """Its output. An unexpected exit status stops the benchmark, as work that wasn't done can't be timed."""
    done = subprocess.run(list(map(str, words)), cwd=folder, input=typed.encode(), capture_output=True)
    if done.returncode not in statuses:
        said = (done.stderr or done.stdout).decode(errors="replace")[-2000:]
        raise SystemExit(f"{' '.join(map(str, words))[-200:]} exited with {done.returncode}:\n{said}")
    return done.stdout


def weighed(
    words: Sequence[object], folder: Path, statuses: Collection[int] = (0,), typed: str = ""
) -> tuple[float, float]:
    """A command's seconds, and the peak memory in bytes of its largest process."""
    taken, peak = process([sys.executable, "-c", _WEIGH, *words], folder, statuses, typed).split()
    return float(taken), float(peak)


def peak_memory(pid: int) -> float | None:
    """The most memory, in bytes, that a running process has had. Only Linux tells."""
    status = Path(f"/proc/{pid}/status")
    return float(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024 if status.exists() else None
