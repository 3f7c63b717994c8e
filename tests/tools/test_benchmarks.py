"""Each benchmark runs, at a tiny size, and prints its rows."""

import subprocess
import sys

import pytest
from conftest import ROOT

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("names", "rows", "words"),
    [
        ("commands", 22, "`check --suggest`"),
        ("python editor", 9, "Editor: diagnostics of a log"),
        ("start-up many-logs hidden no-draws refusals", 11, "5 logs in one `check`"),
        ("balance jobs tic-tac-toe", 4, "1 pairs"),
        ("false-alarms early-stops real-differences", 13, " of 2 reports"),
        ("gaps-sound gaps-fouls", 2, "0 of 10"),
    ],
)
def test_the_benchmarks_run(names, rows, words):
    command = [sys.executable, "-m", "benchmarks", "--quick", "--seed", "1", *names.split()]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(" |\n") - 2 >= rows and words in done.stdout
