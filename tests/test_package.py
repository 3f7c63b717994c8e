"""What must hold of the package as a whole."""

import ast
import re

from conftest import ROOT

WORDS = re.compile(
    r"skeleton|catapult|dragon|treasure|cemetery|\bhero|zombie|peeker|conductor|bad.bones|survival|骷髏|殭屍",
    re.I,
)
# Each of these catches a ruleset's bug.
CATCHES_BUGS = {"BUGS", "RulesetError", "Unreadable", "RefereeError", "Exception"}


def test_no_file_of_the_program_names_either_game():
    files = [path for path in (ROOT / "referee").rglob("*.*") if path.suffix not in (".pyc", ".png")]
    assert len(files) > 50
    assert [
        (path.name, found[0]) for path in files if (found := WORDS.search(path.read_text(encoding="utf-8")))
    ] == []


def caught_together(source):
    """The line of each `except` and `suppress`, with the names of what it catches."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ExceptHandler) and node.type:
            yield node.lineno, set(re.findall(r"\w+", ast.unparse(node.type)))
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "suppress":
            yield node.lineno, set(re.findall(r"\w+", ast.unparse(node)))


def test_a_rulesets_bug_is_never_caught_along_with_an_unknown_value():
    handlers = {
        f"{path.name}:{line}": names
        for path in (ROOT / "referee").rglob("*.py")
        if "Unseen" in (source := path.read_text(encoding="utf-8"))
        for line, names in caught_together(source)
        if "Unseen" in names
    }
    assert handlers
    assert [place for place, names in handlers.items() if names & CATCHES_BUGS] == []
