"""What must hold of the package as a whole."""

import re

from conftest import ROOT

WORDS = re.compile(
    r"skeleton|catapult|dragon|treasure|cemetery|\bhero|zombie|peeker|conductor|bad.bones|survival|骷髏|殭屍",
    re.I,
)


def test_no_file_of_the_program_names_either_game():
    files = [path for path in (ROOT / "referee").rglob("*.*") if path.suffix not in (".pyc", ".png")]
    assert len(files) > 50
    assert [
        (path.name, found[0]) for path in files if (found := WORDS.search(path.read_text(encoding="utf-8")))
    ] == []
