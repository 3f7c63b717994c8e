"""Each file in bad_rulesets/ has `# error: words` or `# warning: words` on every line that lint must flag."""

import re
from functools import cache
from random import Random

import pytest
from conftest import ROOT

from referee.authoring.lint import lint
from referee.engine import flow, judge
from referee.engine.picture import picture
from referee.errors import RulesetError
from referee.logs.read import parse_log
from referee.logs.resolve import resolve_log
from referee.replay.outcome import play

FILES = sorted((ROOT / "tests" / "bad_rulesets").glob("*.rules"))
FOUND_IN_PLAY = re.compile(
    r"^(any-number|below|dead-end|divides|empty-deck|fails|impossible|loop|nobody|off-the)"
)
RAW = re.compile(
    r"Unexpected (token|character|end)|No terminal|Expected one of|Token\(|__ANON|\$END"
    r"|\b(STRING|NUMBER|COMPARE|LPAR|RPAR|COLON)\b|[Ll]ark|Traceback|Error\b"
)
each_file = pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)


lint_once = cache(lint)


def findings(path):
    return lint_once(str(path)).findings


def expected(path):
    lines = enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
    return [
        (n, *found) for n, line in lines for found in re.findall(r"# (error|warning): (.+?)(?=  #|$)", line)
    ]


def open_moves(state):
    for seat in flow.movers(state):
        for offer in flow.offers(state, seat):
            for values in judge.legal_values(state, seat, offer):
                judge.draw(state, seat, offer, values, Random(0))
                yield offer.kind.name


@each_file
def test_exactly_the_marked_lines_are_flagged(path):
    wanted = expected(path)
    found = sorted((fault.place.line, level, fault.message) for level, fault, *_log in findings(path))
    assert wanted
    assert {fault.place.file for _level, fault, *_log in findings(path)} == {str(path)}
    assert [item[:2] for item in found] == [item[:2] for item in wanted], found
    for (line, _level, message), (_line, _same, words) in zip(found, wanted, strict=True):
        assert words in message, f"line {line}"


@each_file
def test_the_command_shows_carets_and_no_raw_message(path, run, monkeypatch):
    monkeypatch.setattr("referee.authoring.lint.lint", lint_once)
    result = run("lint", path)
    wanted = expected(path)
    assert result.exit_code == (2 if any(level == "error" for _line, level, _words in wanted) else 0)
    assert len(re.findall(r"^ +\| +\^+$", result.output, re.M)) >= len(wanted)
    assert not RAW.search(result.output.replace(str(ROOT), ""))


@pytest.mark.parametrize(
    "path", [p for p in FILES if FOUND_IN_PLAY.match(p.stem)], ids=lambda path: path.stem
)
def test_what_is_found_in_play_has_a_log_that_reproduces_it(path):
    ((_level, fault, log, command),) = findings(path)
    outcome = play(resolve_log(parse_log(log.encode(), "game.yaml")))
    state = outcome.state
    assert command == ("check" if outcome.problem else "show")
    if outcome.problem:
        assert outcome.verdict == "unreadable"
        is_impossible = "can't exist" in fault.message
        assert (
            outcome.problem.rule in fault.message
            if is_impossible
            else fault.message in outcome.problem.error.message
        )
        return
    assert path.stem not in ("fails-as-a-round-begins", "nobody-moves"), "check must show these by itself"
    flow.settle(state)
    try:
        picture(state)
        moves = list(open_moves(state))
    except RulesetError as error:
        assert error.faults == [fault]
        return
    assert not outcome.finished
    assert (fault.message.partition(":")[0], moves) in (("a dead end", []), ("a loop", ["pass"]))
