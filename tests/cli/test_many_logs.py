"""`check` and `standings` of many logs share them between processes."""

from pathlib import Path

import pytest

LOGS = sorted((Path(__file__).parents[2] / "scenarios/bad-bones").glob("*.yaml"))[:45]


@pytest.mark.parametrize("words", [["--json"], ["--lang", "zh-TW"]])
def test_the_verdicts_and_their_order_are_the_same_in_any_number_of_processes(run, words):
    one, two = (run("check", *LOGS, *words, "--jobs", jobs) for jobs in (1, 2))
    assert (one.exit_code, one.stdout) == (two.exit_code, two.stdout)
    assert one.exit_code and all(log.name in one.stdout for log in LOGS)


def test_the_standings_are_the_same_in_any_number_of_processes(run):
    one, two = (run("standings", LOGS[0].parent, "--json", "--jobs", jobs) for jobs in (1, 2))
    assert (one.exit_code, one.stdout) == (0, two.stdout) and '"wins"' in one.stdout
