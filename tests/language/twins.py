"""Plays one random game under the usual and the plain form of a ruleset, and holds them to each other."""

from dataclasses import replace
from random import Random

from referee.engine import flow, forms, judge, scoring
from referee.engine.machine import Machine
from referee.engine.state import State
from referee.engine.trace import Tally, Trace
from referee.errors import RulesetError
from referee.language.codegen.emit import Emitter
from referee.language.model.ruleset import Supply
from referee.language.model.values import Unknown, Unseen, snapshot
from referee.logs.position import write_position
from referee.logs.setting import make_setting


class PlainEmitter(Emitter):
    def steps_to_neighbours(self, walk):
        return []

    def caching(self, nodes, min_uses=1):
        return super().caching([])


def plain(machine):
    """The same rules, where each form of a move is judged whole, and each loop runs as it is written."""
    ruleset, tree = machine.ruleset, machine.ruleset.tree
    fast, traced = (PlainEmitter(ruleset, tree, traced).program(test_early=False) for traced in (False, True))
    return Machine(replace(ruleset, fast=fast, traced=traced))


def outcome(work, *given):
    try:
        return work(*given)
    except RulesetError as error:
        return [(mistake.message, mistake.place) for mistake in error.faults]
    except Unseen:
        return "unknown"


def story(machine, seed, moves, traced=False, hiding=0.0):
    """All that can be seen of a game, and the steps that each part of it cost."""
    random, ruleset, seen, costs = Random(seed), machine.ruleset, [], []
    rulings = [(name, random.choice(list(ruling.readings))) for name, ruling in ruleset.rulings.items()]
    state = State.new(
        make_setting(machine, list("ABCDEF")[: random.choice(ruleset.player_counts)], (), rulings)
    )
    state.set_trace(Trace(ruleset) if traced else None)
    tally = Tally()

    def step(work, *given):
        state.tally = tally
        failure = outcome(work, state, *given)
        state.tally = None
        tally.count()
        costs.append(state.fuel)
        seen.append(failure or repr((write_position(state), state.remarks, sorted(tally.fired))))
        seen.append(traced and not failure and repr(state.trace.take()))
        state.remarks, tally.fired = [], []
        return not failure

    while step(flow.settle) and state.ended is None and len(costs) < 2 * moves:
        try:
            legal = judge.legal_moves(state, any_time=True)
        except RulesetError as error:
            return [*seen, error.message], costs
        seen.append(repr([(seat, offer.kind.name, values) for seat, offer, values in legal]))
        seen.append(repr(list(fouls(state, random))))
        if not legal:
            break
        seat, offer, values = random.choice([one for one in legal if not one[1].kind.drops_out] or legal)
        if judge.is_undrawn(offer.kind, values):
            if random.random() < hiding:
                state.has_unknowns = True
                values = tuple(
                    Unknown(slot.type) if slot.supply is Supply.RANDOM and type(value) is Unknown else value
                    for slot, value in zip(offer.kind.slots, values, strict=True)
                )
            elif (values := outcome(judge.draw, state, seat, offer, values, random)) == "unknown":
                break
        if not step(flow.apply, seat, offer, tuple(map(snapshot, values))):
            break
    return [*seen, repr(outcome(scoring.scores, state.copy()))], costs


def fouls(state, random):
    for seat in flow.movers(state):
        for offer in flow.offers(state, seat):
            every = forms.candidates(state, seat, offer)
            for values in random.sample(every, min(3, len(every))):
                yield values, outcome(judge.judge, state.copy(), seat, offer, values)


def assert_alike(machine, twin, seed, moves, **how):
    (seen, fuel), (wanted, plain_fuel) = (story(one, seed, moves, **how) for one in (machine, twin))
    for found, expected in zip(seen, wanted, strict=True):
        assert found == expected, (found, expected)
    # So no log that was within the budget is now past it.
    assert all(left >= plain_left for left, plain_left in zip(fuel, plain_fuel, strict=True))
    return seen, fuel
