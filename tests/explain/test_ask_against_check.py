"""`ask` gives what `check` gives for the same random table, in every form that a question can take."""

import json
import os
import re
from collections import Counter
from random import Random

import pytest

TABLES = int(os.environ.get("ASK_TABLES", 25))
TRAPS = {"wall": "城牆", "catapult": "投石車", "dragon": "火龍", "treasure": "寶藏"}
BOX = ["wall", "wall", "catapult", "catapult", "dragon", "treasure"]
CELLS = [f"{column}{row}" for column in "abcde" for row in range(1, 6) if (column, row) != ("c", 3)]


@pytest.fixture
def ask(run):
    def ask(game, opening, parts, random):
        """The answer, with any punctuation. It is None if the parts can be split in several ways."""
        comma = random.choice([", ", ",", " , ", "，", "、", " "])
        start, end = random.choice([" ", ": ", "："]), random.choice(["", "?", " ?", "？", ".", " ？"])
        question = opening + start + comma.join(parts) + end
        found = json.loads(run("ask", game, question, "--json", "--lang", "en").output)
        if found["problem"] and comma == " " and "more than one way" in found["problem"]["message"]:
            return None
        return found | {"asked": question}

    return ask


def card(random, side=None):
    return f"{side or random.choice('HZ')}{random.randint(1, 9)}"


def trap_parts(kind, count, damaged, random):
    one, many = [kind, TRAPS[kind]], [f"{count} {kind}s", f"{count} {kind}", f"{count}個{TRAPS[kind]}"]
    if damaged:
        one = [f"{kind} damaged", f"damaged {kind}", f"受損的{TRAPS[kind]}", f"{TRAPS[kind]}受損"]
        many = [
            f"{many[0]} damaged",
            f"{count} damaged {kind}s",
            f"{many[2]}受損",
            f"{count}個受損的{TRAPS[kind]}",
        ]
    return [random.choice(many)] if random.random() < 0.5 else random.choices(one, k=count)


def test_scores(ask, check):
    for random in map(Random, range(TABLES)):
        floors, houses = random.randint(1, 4), random.randint(1, 5)
        kept = [(kind, kind != "treasure" and random.random() < 0.4) for kind in BOX if random.random() < 0.7]
        parts = [
            random.choice([f"{floors} floors", f"{floors} floor", f"{floors}層高塔"]),
            random.choice([f"{houses} houses", f"{houses} house", f"{houses}座家園"]),
            *(part for trap, n in Counter(kept).items() for part in trap_parts(trap[0], n, trap[1], random)),
        ]
        damaged = (kind for kind, is_damaged in kept if is_damaged)
        traps = [
            f"{kind} {at}{' rising' * (kind == 'wall')} damaged"
            for kind, at in zip(damaged, CELLS, strict=False)
        ]
        supply = [kind for kind, is_damaged in kept if not is_damaged]
        own = json.dumps({"tower": floors, "houses": houses, "traps": traps, "supply": supply})
        position = f"{{phase: over, players: {{A: {own}, B: {{tower: 0}}}}}}"
        report = check(f"game: bad-bones\nplayers: [A, B]\nposition: {position}")
        if found := ask("bad-bones", "score", random.sample(parts, len(parts)), random):
            assert found["answer"].startswith(f"{report.scores['A']}:"), found["asked"]


def test_marches(ask, check):
    for random in map(Random, range(TABLES)):
        # Near to each other, so that they meet.
        start, hero, *cells = random.sample([cell for cell in CELLS if cell[0] < "d" and cell[1] < "4"], 5)
        kinds = random.sample(["wall {} rising", "wall {} falling", "catapult {}", "treasure {}"], 3)
        traps, way = [*map(str.format, kinds, cells)], random.choice(["down", "left", "right"])
        own = json.dumps({"hero": hero, "traps": traps, "skeletons": [f"T1 {start} {way}"]})
        position = f"{{round: 2, phase: march, players: {{A: {own}}}}}"
        report = check(f"game: bad-bones\nplayers: [A, B]\nposition: {position}")
        skeleton = random.choice([f"skeleton {start} {way}", f"T1 {start} {way}", f"骷髏 {start} {way}"])
        found = ask("bad-bones", "march", random.sample([skeleton, f"hero {hero}", *traps], 5), random)
        stops = [one.split()[1] for one in report.position["players"]["A"]["skeletons"]]
        assert re.findall(r"stops on (\w\d)", found["answer"]) == stops, found["asked"]


def train(check, players, moves):
    position = json.dumps({"round": 2, "phase": "showdown", "players": players})
    return check(f"game: survival-begins\nplayers: [A, B, C]\nposition: {position}\nmoves: [{moves}]")


def test_showdowns(ask, check):
    for random in map(Random, range(TABLES)):
        tables = {name: [card(random) for _card in range(random.choice([1, 1, 2]))] for name in "ABC"}
        players = {name: {"table": cards, "character": "adder Z9 H9 +2"} for name, cards in tables.items()}
        winners = [name for name in "ABC" if not train(check, players, f"{name}: collects").problem]
        parts = [random.choice(["+", " + "]).join(cards) for cards in tables.values()]
        answer = ask("survival-begins", random.choice(["who wins", "誰贏"]), parts, random)["answer"]
        named = re.match(r"Nobody|Player \d|[HZ]\d", answer)[0]
        holders = [name for at, name in enumerate("ABC", 1) if named in (f"Player {at}", *tables[name])]
        assert bool(winners) == bool(holders) and {*winners} <= {*holders}, (parts, answer)


def test_missions_and_deaths(ask, check):
    for random in map(Random, range(TABLES)):
        z, h, held = random.randint(2, 4), random.randint(4, 8), random.randint(1, 4)
        character, masks = f"adder Z{z} H{h} +2", [card(random) for _mask in range(held)]
        humans, zombies = [card(random, "H")], [f"Z{random.randint(1, 5)}", card(random, "Z")]
        parts = [f"Z{z} H{h}", f"evacuated {humans[0]}"]
        parts += [
            random.choice([f"masks {' '.join(masks)}", f"{held} masks", f"masks {held}", f"{held}張口罩"])
        ]
        own = {"A": {"character": character, "masks": masks, "table": humans}}
        completed = train(check, own, f"A: evacuates {humans[0]}").scores["A"] > 0
        found = ask("survival-begins", "mission", parts, random)
        assert found["answer"].startswith("Yes" if completed else "No"), found["asked"]
        own = {"A": {"table": zombies[1:]}, "B": {"character": character, "lured": zombies[:1]}}
        died = train(check, own, f"A: lures {zombies[1]} to B").scores["A"] > 0
        found = ask("survival-begins", "dies", [parts[0], f"lured {zombies[0]}", zombies[1]], random)
        assert found["answer"].startswith("Yes" if died else "No"), found["asked"]
