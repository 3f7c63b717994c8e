"""The first release's `lookahead`. It is run in that release's folder, and answers line by line."""

import json
import sys
from importlib import import_module
from random import Random

import referee
from referee.game import Move

BUDGET = 600


def main(ruleset: str, names: list[str], seed: str) -> None:
    """A line has the moves made since the last, and the seat to choose for."""
    choose = import_module("referee.analysis.simulation.lookahead").lookahead_choice
    game, random = referee.load_rules(ruleset).start(names), Random(seed)
    for line in sys.stdin:
        made, seat = json.loads(line)
        for text in made:
            game.play(text)
        _seat, offer, values = choose(game._state, seat, BUDGET, random)
        print(Move(game._state.setting, seat, offer.kind, values, True), flush=True)


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
