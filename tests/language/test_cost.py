"""Every command pays the same for running a rule, whether it is traced or not."""

import json
from random import Random

import pytest

from referee.engine import flow, judge
from referee.engine.state import State
from referee.engine.trace import Trace
from referee.language.loader import bundled_rulesets
from referee.logs.setting import load_machine, make_setting

RULES = """\
game "Test"
players 1
each player has
  total = 0
phase play: in turn
  must act
move act "acts"
  rule acting "Acting."
    for each a in 1 to {outer}
      for each b in 1 to {inner}
        add 1 to total
"""
LOG = "game: test.rules\nplayers: [Ann]\nmoves: [acts]\n"


def verdicts(write, run, outer, inner, more=""):
    write(RULES.format(outer=outer, inner=inner) + more, "test.rules")
    return [json.loads(run(command, "--json", write(LOG)).output) for command in ("check", "explain", "show")]


def test_a_long_loop_that_check_accepts_can_be_explained(write, run, monkeypatch):
    # With less room, a shorter loop fills the trace.
    monkeypatch.setattr("referee.engine.trace.STEPS", 50_000)
    check, explain, show = verdicts(write, run, 70, 300)
    assert [found["verdict"] for found in (check, explain, show)] == ["legal"] * 3
    assert check["position"]["players"]["Ann"]["total"] == 21_000
    (step,) = explain["events"][0]["steps"]
    assert step["changes"][-1] == "more happened than can be told here"


def test_a_loop_past_the_budget_is_refused_by_every_command(write, run):
    # Lines that never run are paid for too, so the budget runs out sooner.
    idle = "        if no\n" + "          add 1 to total\n" * 100
    for found in verdicts(write, run, 3000, 3000, idle):
        assert "more than 5,000,000 steps" in found["problem"]["message"]


@pytest.mark.parametrize("name", bundled_rulesets())
def test_tracing_costs_no_steps(name):
    machine = load_machine([name])
    setting = make_setting(machine, list("ABCDEF"[: machine.ruleset.players[0]]))

    def fuel_left(trace):
        state, found, chance = State.new(setting), [], Random(1)
        state.set_trace(trace)
        flow.settle(state)
        while state.ended is None and len(found) < 100:
            mover, offer, values = chance.choice(judge.legal_moves(state))
            values = judge.draw(state, mover, offer, values, chance)
            flow.apply(state, mover, offer, values)
            found.append(state.fuel)
            flow.settle(state)
            found.append(state.fuel)
        return found

    assert fuel_left(Trace(machine.ruleset)) == fuel_left(None)
