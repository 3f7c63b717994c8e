"""A ruleset's mistake is reported where the log reaches it, and changes nothing in imagined play."""

import pytest

from referee.live.ahead import LiveReplay, next_decision, next_turns
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log

# It divides by zero at a bid of 1, in the guard of `bonus` before any bid, and as round 2 opens.
RULES = """\
game "Bids"
players 1
each player has
  bid = 0
phase opening: in turn
  at the start
    rule rate "The bid is reset."
      set bid to 0 / (2 - round)
  must bid
phase bonus: in turn
  rule bonus "A fair bid is claimed."
    when 6 / bid is at least 1
    must claim
move bid "bids {amount: 1 to 4}"
  rule bid "A bid is within reason."
    require 6 / (amount - 1) is at least 1 else "too much"
    set bid to amount
move claim "claims {amount: 1 to 4}"
  rule claim "The claim is the bid."
    require amount is bid else "the bid was {bid}"
scoring
  rule points "The bid scores."
    score "bid": bid
"""


@pytest.fixture
def log(write):
    write(RULES, "bids.rules")
    return lambda moves: f"game: bids.rules\nplayers: [Ann]\nmoves: [{moves}]\n"


@pytest.mark.parametrize(("moves", "line"), [("bids 1", 16), ("bids 2, claims 2, bids 2", 8)])
def test_a_mistake_that_the_log_reaches_is_the_rulesets(check, log, moves, line):
    report = check(log(moves))
    assert report.verdict == "unreadable"
    assert f"bids.rules:{line}" in report.problem.message


def test_a_mistake_just_past_the_last_line_leaves_the_log_legal(check, log):
    report = check(log("bids 2, claims 2"))
    assert (report.verdict, report.owed) == ("legal", [])


def test_a_guard_that_fails_out_of_its_turn_leaves_the_foul_a_foul(check, log):
    report = check(log("claims 2"))
    assert (report.verdict, report.problem.rule) == ("illegal", "bonus")


def test_a_mistake_in_one_edit_leaves_the_others_to_be_suggested(check, log):
    report = check(log("bids 2, claims 3"), suggest=True)
    assert report.verdict == "illegal"
    assert {edit.new for one in report.help.suggestions for edit in one.edits} >= {"bids 3", "claims 2"}


def test_looking_ahead_stops_short_of_a_mistake(write, log):
    resolved = resolve_log(read_log(write(log("bids 2, claims 2"))))
    live = LiveReplay(resolved.setting)
    assert live.run(resolved.entries) is None
    assert (next_decision(live).round, next_turns(live, 0)) == (2, [])
