"""The fuzzer finds nothing in a few cases of each target, and does find a crash that is planted."""

import importlib.util

import pytest
from conftest import ROOT

import referee

spec = importlib.util.spec_from_file_location("fuzz", ROOT / "tools/fuzz.py")
fuzz = importlib.util.module_from_spec(spec)
spec.loader.exec_module(fuzz)


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_no_crash(target):
    endings, reports = fuzz.fuzz(target, 0, range(12))
    assert (endings.total(), reports) == (12, [])


def test_a_crash_is_reported_once_and_shrunk(monkeypatch):
    def crash(path):
        if "players" in path.read_text(encoding="utf-8"):
            raise KeyError
        raise referee.Unreadable("no players")

    monkeypatch.setattr(referee, "check", crash)
    _endings, (report,) = fuzz.fuzz("logs", 0, range(5))
    heading, smallest, after = report.split("\n")[:3]
    assert "KeyError" in heading and "players" in smallest and after.startswith("Traceback")
