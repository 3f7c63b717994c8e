import subprocess
import sys

import pytest
from conftest import ROOT

pytestmark = pytest.mark.slow


def test_the_benchmarks_of_comparing_run():
    words = [sys.executable, "-m", "benchmarks", "--quick", "false-alarms", "real-differences"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(" of 2 reports") == done.stdout.count("figure: ") > 2


def test_the_benchmark_of_simulating_runs():
    words = [sys.executable, "-m", "benchmarks", "--quick", "simulate"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(" moves a second") == 3


def test_the_benchmarks_run():
    names = ["tic-tac-toe", "many-logs", "longer-log"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", "--quick", *names], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("target: ") == done.stdout.count("figure: ") == len(names)
    assert "a log of 500 moves against 50" in done.stdout


def test_the_benchmark_of_telling_has_both_commands_of_both_games():
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks", "--quick", "telling"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("explain of 30 entries") == done.stdout.count("report of 30 entries") == 2


def test_the_benchmarks_of_gaps_run():
    words = [sys.executable, "-m", "benchmarks", "--quick", "no-draws", "gaps-sound", "gaps-fouls"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "0 of 10" in done.stdout and done.stdout.count("with no draws") == 4 and "one value" in done.stdout
