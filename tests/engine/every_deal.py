"""A brute-force judge of partly written Survival Begins logs, and a seeded generator of such logs.

The oracle follows the game's rules and shares nothing with the engine: it carries every table that the lines
so far allow. To hold the referee to it: `python tests/engine/every_deal.py COUNT [FIRST_SEED]`.
"""

import json
import random
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import referee

NAMES = ["Ann", "Bo", "Cy", "Di"]
BOXES = {
    "thirteen": {"H1": 5, "H2": 4, "Z1": 4},
    "fourteen": {"H1": 6, "H3": 1, "Z1": 2, "Z2": 5},
    "fifteen": {"H1": 7, "H2": 1, "H3": 2, "Z2": 4, "Z3": 1},
    "sixteen": {"H2": 9, "Z1": 5, "Z3": 2},
    "eighteen": {"H1": 3, "H2": 7, "Z1": 6, "Z3": 2},
}
UNLISTED = ["H1", "H2", "H4", "Z1", "Z3", "Z5"]

# A table is a tuple of piles. A pile is sorted, but for a player's `table`: the played card, then the extra.
# Where no box is listed the deck is None, and a card drawn unseen is ANY until a line names it.
ANY = "?"
KEYS = ["hand", "table", "masks", "evacuated", "lured"]
PLACES = [(None, "deck"), (None, "discards"), *((name, key) for name in NAMES for key in KEYS)]
AT = {place: index for index, place in enumerate(PLACES)}
DECK, DISCARDS = 0, 1
ORDERED = {AT[name, "table"] for name in NAMES}


def put(table, at, pile):
    return (*table[:at], pile, *table[at + 1 :])


def add(table, at, cards):
    pile = table[at] + tuple(cards)
    return put(table, at, pile if at in ORDERED else tuple(sorted(pile)))


@cache
def ways_to_take(pile, card):
    """Each (card taken, rest of the pile) that fits a card as written."""
    if pile is None:
        return {(card, None)}
    return {
        (held if card == ANY else card, pile[:index] + pile[index + 1 :])
        for index, held in enumerate(pile)
        if card == ANY or held in (card, ANY)
    }


# The steps. Each takes the set of possible tables, and gives the set after it.


def move(tables, source, target, cards):
    for card in cards:
        if source == DECK:
            tables = {(t[DISCARDS], (), *t[2:]) if t[DECK] == () else t for t in tables}
        tables = {
            add(put(table, source, rest), target, [taken])
            for table in tables
            for taken, rest in ways_to_take(table[source], card)
        }
    return tables


def see(tables, at, cards):
    found = set()
    for table in tables:
        if at in ORDERED:
            pairs = list(zip(cards, table[at], strict=True))
            if all(ANY in pair or pair[0] == pair[1] for pair in pairs):
                found.add(put(table, at, tuple(held if card == ANY else card for card, held in pairs)))
        else:
            named, rests = [card for card in cards if card != ANY], {table[at]}
            for card in named:
                rests = {rest for pile in rests for _, rest in ways_to_take(pile, card)}
            found.update(add(put(table, at, rest), at, named) for rest in rests)
    return found


def fix(tables, hand, cards):
    returned = {t if t[DECK] is None else add(t, DECK, t[hand]) for t in tables}
    return move({put(table, hand, ()) for table in returned}, DECK, hand, cards)


def shift(tables, source, index, target):
    return {
        add(put(t, source, t[source][:index] + t[source][index + 1 :]), target, [t[source][index]])
        for t in tables
    }


def swap(tables, one, other):
    return {put(put(table, one, table[other]), other, table[one]) for table in tables}


def winner(owned):
    """Who wins a showdown of these (name, card) pairs under the default rulings, if anybody does."""
    if not owned:
        return None
    humans_lead = sum(int(card[1:]) * (1 if card[0] == "H" else -1) for _, card in owned) > 0
    number = (max if humans_lead else min)(int(card[1:]) for _, card in owned)
    zombies, humans = ({name for name, card in owned if card == f"{side}{number}"} for side in "ZH")
    tied = zombies or humans
    return tied.pop() if len(tied) == 1 else None


class Log:
    """A random game, written down in part, and the oracle's `answer` to it: a verdict and a line.

    `real` is the table being played. A lie forges a card on it, so the rest of the log follows from the
    cards as written, and all that is at stake is whether some deal could have given them.
    """

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.box = chance.choice([*BOXES, None])
        copies = BOXES.get(self.box)
        self.values = list(copies or UNLISTED)
        deck = tuple(sorted(Counter(copies).elements())) if copies else None
        self.names = NAMES[: 4 if chance.random() < 0.3 and (not deck or len(deck) > 15) else 3]
        game = chance.choice(["survival-begins", "swapper"])
        abilities = ["adder", "remover", "remover", "peeker"] + ["swapper"] * 3 * (game == "swapper")
        self.ability = {name: chance.choice(abilities) for name in self.names}
        self.secrecy = chance.choice([0, 0.2, 0.4, 0.6, 0.6, 0.8, 0.95])
        self.most_tables = chance.choices([100, 400, 4000], [12, 7, 1])[0]  # past this, draws are written
        self.lies = chance.choice([0, 0, 1, 2])
        self.real = (deck, *[()] * (len(PLACES) - 1))
        self.tables, self.answer, self.features = {self.real}, ("legal", None), set()
        self.ends_in_reward = False
        self.unwritten = {}  # for each player's table, whether the log has yet to name each card
        self.lines = [f"game: {f'{self.box}-{game}.rules' if self.box else game}"]
        self.lines.append(f"players: [{', '.join(self.names)}]")
        first = self.start_at_position() if chance.random() < 0.25 else self.set_up()
        for number in range(first, first + chance.randint(1, 5)):
            if self.cards_left() >= len(self.names):
                self.play_round(number)
        self.text = "\n".join(self.lines) + "\n"

    def cards_left(self):
        return len(self.real[DECK] + self.real[DISCARDS]) if self.box else 99

    def character(self, name):
        return f"{self.ability[name]} Z99 H99 +{2 + NAMES.index(name) % 3}"

    def write(self, entry):
        self.lines.append(f"  - {entry}")
        if not self.tables and self.answer[0] == "legal":
            self.answer = ("mismatch" if entry.startswith("expect") else "illegal", len(self.lines))

    def in_the_open(self, step, *places):
        self.tables = step(self.tables, *places)
        (self.real,) = step({self.real}, *places)

    def tell(self, cards, step, *places, secrecy, honest=False):
        """Takes the step with these cards as written. Gives the cards, forged or not, and the writing."""
        cards, written, size = list(cards), [], len(self.tables)
        hide_all = self.chance.random() < secrecy / 2
        for card in cards:
            affordable = step is see or size <= self.most_tables
            hidden = affordable and (hide_all or self.chance.random() < secrecy / (2 - secrecy))
            written.append(ANY if hidden else card)
            size *= 2 if hidden else 1
        named = [index for index, card in enumerate(written) if card != ANY]
        if named and self.lies and not honest and self.chance.random() < 0.12:
            index = self.chance.choice(named)
            others = [card for card in self.values if card != cards[index]]
            # Most lies that are told at random could be true, so often look for one that can't.
            if self.chance.random() < 0.5:
                others = [c for c in others if not step(self.tables, *places, put(written, index, c))]
            if others:
                cards[index] = written[index] = self.chance.choice(others)
                self.lies -= 1
                self.features.add("a lie")
        self.tables = step(self.tables, *places, written)
        return cards, written

    def transfer(self, source, target, count=1, honest=False):
        """Moves random cards from the deck or a hand, and gives them as written."""
        cards = []
        for _ in range(count):
            if source == DECK and self.real[DECK] == ():
                self.real = (self.real[DISCARDS], (), *self.real[2:])
                self.features.add("a reshuffle")
            cards.append(self.chance.choice(self.real[source] or self.values))
            ((_, rest),) = ways_to_take(self.real[source], cards[-1])
            self.real = put(self.real, source, rest)
        cards, written = self.tell(cards, move, source, target, secrecy=self.secrecy, honest=honest)
        self.real = add(self.real, target, cards)
        if target in ORDERED:
            self.unwritten.setdefault(target, []).append(written == [ANY])
        return written

    def look(self, at, secrecy):
        """Gives a pile as somebody who saw it wrote it down."""
        pile = self.real[at]
        pile = pile if at in ORDERED else self.chance.sample(pile, len(pile))
        cards, written = self.tell(pile, see, at, secrecy=secrecy)
        self.real = add(put(self.real, at, ()), at, cards)
        return written

    def write_secret(self, name, verb, cards):
        if set(cards) != {ANY} or self.chance.random() < 0.3:
            self.write(f"{name}: {verb} {' '.join(cards)}")

    def set_up(self):
        self.lines.append("moves:")
        self.conductor, dealt = 0, set()
        for name in self.chance.sample(self.names * 2, len(self.names) * 2):
            if name in dealt:
                self.write(f"{name}: takes {self.character(name)}")
            else:
                dealt.add(name)
                self.write_secret(name, "draws", self.transfer(DECK, AT[name, "hand"], 3))
        return 1

    def start_at_position(self):
        """Tells no lies, since a position that can't exist is unreadable."""
        self.conductor = self.chance.randrange(len(self.names))
        self.lines += [
            "position:",
            "  round: 3",
            "  phase: play",
            f"  conductor: {self.names[self.conductor]}",
        ]
        players = {name: {"character": self.character(name)} for name in self.names}
        for name in self.chance.sample(self.names, len(self.names)):
            hand = self.transfer(DECK, AT[name, "hand"], 3, honest=True)
            if set(hand) != {ANY} or self.chance.random() < 0.5:
                players[name]["hand"] = hand
        if self.chance.random() < 0.3:
            name = self.chance.choice(self.names)
            players[name]["masks"] = self.transfer(DECK, AT[name, "masks"], honest=True)
        if self.box and (count := self.chance.randint(0, 3)):
            self.lines.append(f"  discards: {flow(self.transfer(DECK, DISCARDS, count, honest=True))}")
        self.lines += ["  players:", *(f"    {name}: {flow(players[name])}" for name in self.names), "moves:"]
        self.features.add("a position")
        return 3

    def interrupt(self, phase):
        """Sometimes writes an `expect` or a `fix`, with this phase about to begin."""
        name, roll = self.chance.choice(self.names), self.chance.random()
        if roll < 0.2:
            keys = ["hand", "hand"] + ["table"] * (phase == "showdown") + ["discards"] * bool(self.box)
            key = self.chance.choice(keys)
            cards = self.look(AT.get((name, key), DISCARDS), self.chance.choice([0, 0.5]))
            seen = {key: cards} if key == "discards" else {"players": {name: {key: cards}}}
            self.write(f"expect: {flow({'phase': phase, **seen})}")
            self.features.add("an expect")
        elif roll < 0.25:
            hand = AT[name, "hand"]
            cards = self.chance.sample(self.real[DECK] + self.real[hand] if self.box else self.values, 3)
            if tables := fix(self.tables, hand, cards):
                self.tables, (self.real,) = tables, fix({self.real}, hand, cards)
                self.write(f"fix: {flow({'phase': phase, 'players': {name: {'hand': cards}}})}")
                self.features.add("a fix")

    def play_round(self, number):
        self.write(f"round: {number}")
        self.interrupt("play")
        opening = len(self.lines)
        order = self.names[self.conductor :] + self.names[: self.conductor]
        peekers = [name for name in order if self.ability[name] == "peeker"]
        others = [name for name in order if name not in peekers]
        for name in others:
            self.play_card(name)
        for name in self.users(order, "swapper"):
            if len(others) > 1:
                self.swap_cards(name, *self.chance.sample(others, 2))
        for name in self.users(order, "adder"):
            if self.cards_left() > len(peekers):
                (card,) = self.transfer(DECK, AT[name, "table"])
                self.write(f"{name}: adds {card}".removesuffix(" ?"))
        for name in peekers:
            self.play_card(name)
        for name in self.users(order, "remover"):
            if victims := [other for other in others if other != name and self.real[AT[other, "table"]]]:
                self.remove_card(name, self.chance.choice(victims))
        if len(self.lines) > opening:  # a round with no move written is not run on to an `expect` or `fix`
            self.interrupt("showdown")
        for name in self.chance.sample(order, len(order)):
            unwritten = self.unwritten.pop(AT[name, "table"])
            if any(unwritten) or (unwritten and self.chance.random() < 0.15):
                self.write(f"{name}: shows {' '.join(self.look(AT[name, 'table'], 0))}")
        self.reward()
        self.conductor = (self.conductor + 1) % len(self.names)

    def users(self, order, ability):
        """Those with an ability who use it this round. The others' passes are written or not."""
        for name in order:
            if self.ability[name] == ability:
                if self.chance.random() < 0.75:
                    yield name
                elif self.chance.random() < 0.3 and ability == "adder":
                    self.write(f"{name}: passes")

    def play_card(self, name):
        self.write_secret(name, "plays", self.transfer(AT[name, "hand"], AT[name, "table"]))
        self.write_secret(name, "draws", self.transfer(DECK, AT[name, "hand"]))

    def swap_cards(self, name, one, other):
        a, b = AT[one, "table"], AT[other, "table"]
        self.in_the_open(swap, a, b)
        self.unwritten[a], self.unwritten[b] = self.unwritten[b], self.unwritten[a]
        self.write(f"{name}: swaps {one} and {other}")
        self.features.add("a swap")

    def remove_card(self, name, victim):
        at = AT[victim, "table"]
        index = self.chance.randrange(len(self.real[at]))
        self.in_the_open(shift, at, index, DISCARDS)
        del self.unwritten[at][index]
        self.write(f"{name}: removes {victim}{' extra' * index}")

    def reward(self):
        owned = [(name, card) for name in self.names for card in self.real[AT[name, "table"]]]
        name, rest = winner(owned), DISCARDS
        if name and self.chance.random() < 0.12:
            rest = AT[name, "masks"]
            self.write(f"{name}: collects")
        elif name:
            owner, card = self.chance.choice(owned)
            victim = self.chance.choice([other for other in self.names if other != name])
            source = AT[owner, "table"]
            target = AT[name, "evacuated"] if card[0] == "H" else AT[victim, "lured"]
            self.in_the_open(shift, source, self.real[source].index(card), target)
            self.write(f"{name}: evacuates {card}" if card[0] == "H" else f"{name}: lures {card} to {victim}")
        for at in ORDERED:
            while self.real[at]:
                self.in_the_open(shift, at, 0, rest)
        self.ends_in_reward = name is not None

    def falsehoods(self, position):
        """The piles of a printed position that don't hold on every possible table."""
        for at, (name, key) in enumerate(PLACES):
            stated = (position["players"].get(name, {}) if name else position).get(key)
            if stated is None:
                continue
            cards = ["unknown"] * stated if isinstance(stated, int) else stated
            named = Counter(card for card in cards if card != "unknown")
            for pile in sorted({table[at] for table in self.tables}):
                if len(cards) != len(pile) or named - Counter(pile):
                    yield f"{name or 'the'} {key} {stated}, which could be {list(pile)}"
                    break


def flow(value):
    """YAML on one line."""
    return json.dumps(value).replace('"', "").replace("?", '"?"')


def write_boxes(folder):
    for box, copies in BOXES.items():
        cards = ", ".join(
            f"Card({'human' if card[0] == 'H' else 'zombie'}, {card[1:]})"
            for card in Counter(copies).elements()
        )
        for game in ("survival-begins", "swapper"):
            text = f'game "A box of {box}" extends {game}\nreplace define box = [{cards}]\n'
            (folder / f"{box}-{game}.rules").write_text(text)


def disagreement(log, folder):
    """How the referee's answer to a log differs from the oracle's, if it does."""
    path = folder / "game.yaml"
    path.write_text(log.text)
    report = referee.check(path)
    answer = (report.verdict, report.problem and report.problem.line)
    if answer != log.answer:
        return f"{answer}" + (f" {report.problem.rule}: {report.problem.message}" if report.problem else "")
    # Anywhere else, `check` may have run the round on past the last line.
    if report.verdict == "legal" and log.ends_in_reward:
        return "; ".join(log.falsehoods(report.position)) or None
    return None


def compare(seeds, folder):
    """Counts of the kinds of log, and an account of each one on which the referee and the oracle disagree."""
    write_boxes(folder)
    counts, accounts = Counter(), []
    for seed in seeds:
        log = Log(seed)
        legal = log.answer[0] == "legal"
        # The oracle's own check: an honest game is one of the possible ones.
        assert "a lie" in log.features or (log.real in log.tables if log.box else legal), seed
        counts.update(["logs", "legal" if legal else "impossible", *(f"with {f}" for f in log.features)])
        if found := disagreement(log, folder):
            text = "".join(f"{number:3} {line}\n" for number, line in enumerate(log.lines, 1))
            box = BOXES.get(log.box, "unlisted")
            accounts.append(f"seed {seed}, box {box}\n{text}oracle:  {log.answer}\nreferee: {found}\n")
    return counts, accounts


def main(count=1000, first=0):
    with tempfile.TemporaryDirectory() as folder:
        counts, accounts = compare(range(first, first + count), Path(folder))
    print(*accounts[:3], sep="\n")
    print(
        ", ".join(
            f"{counts[kind]} {kind}" for kind in sorted(counts, key=lambda kind: (kind != "logs", kind))
        )
    )
    print(f"{len(accounts)} disagreements")
    return 1 if accounts else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
