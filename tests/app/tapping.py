"""Using the app as a player does, through its controller or in a browser."""

import base64
import json
import math
import re
import time
from collections import defaultdict
from contextlib import contextmanager
from functools import lru_cache
from html import unescape
from random import Random

import referee
from referee.app.controller import Controller

# The middle of a thing to tap, once it is in view.
MIDDLE = """(one) => {
  one.scrollIntoView({block: "nearest"});
  const box = (one.querySelector(".reach") ?? one).getBoundingClientRect();
  return [box.x + box.width / 2, box.y + box.height / 2];
}"""
SIDES = {"H": "human", "Z": "zombie"}
# Enough for the app's own HTML, and several times faster than html.parser.
_TAG = re.compile(r'<(?:[^">]++|"[^"]*+")*+>')
_ATTRIBUTE = re.compile(r'\s([\w-]+)(?:="([^"]*)")?')


@lru_cache(maxsize=1)
def _text(html):
    return " ".join(unescape(_TAG.sub(" ", html)).split())


@lru_cache(maxsize=1)
def _taps(html):
    """The attributes of all that can be tapped, by tap."""
    found = {}
    for tag in (tag for tag in _TAG.findall(html) if "data-tap=" in tag):
        attributes = {name: unescape(value) for name, value in _ATTRIBUTE.findall(tag)}
        if "disabled" not in attributes:
            found.setdefault(attributes["data-tap"], attributes)
    return found


class Player:
    """`count` is the taps so far. Only what is on the screen can be tapped."""

    count = 0
    _last_press = (0, (0, 0))

    @contextmanager
    def paced(self, point):
        """Waits, if a press on this point of a page would be taken for a double tap."""
        when, where = self._last_press
        time.sleep(max(0, when + 0.35 - time.monotonic()) * (math.dist(point, where) < 35))
        yield point
        # Timed from its end, as a busy browser gets the press late.
        self._last_press = time.monotonic(), point

    @property
    def text(self):
        return _text(self.html)

    @property
    def taps(self):
        return _taps(self.html)

    def tap(self, *taps):
        for tap in taps:
            self.count += 1
            self.press(tap)
        return self

    def pick(self, form, *values):
        return self.tap(*(f"pick {form}:{value}" for value in values))

    def find(self, start):
        return [tap for tap in self.taps if tap.startswith(start)]

    @property
    def seat(self):
        return next(
            int(tap[5:])
            for tap, one in self.taps.items()
            if tap[:5] == "seat " and one.get("aria-pressed") == "true"
        )

    def start(self, game, names, *more):
        self.tap("go new", f"game {game}", *more)
        while len(re.findall('name="name', self.html)) != len(names):
            self.tap("join" if len(re.findall('name="name', self.html)) < len(names) else "leave 0")
        for seat, name in enumerate(names):
            self.type(f"name{seat}", name)
        return self.tap("start")

    def make(self, move, names):
        self.tap(*self.taps_for(move, names))

    def taps_for(self, move, names):
        """The taps of a move of either game, as a log writes it."""
        verb, *words = move.split()
        form = next(tap for tap in self.find("pick ") if tap != "pick pass").split()[1].split(":")[0]
        seat = str(names.index(words[-1])) if words and words[-1] in names else None
        card = words and words[0][0] in SIDES and f"['{SIDES[words[0][0]]}', {words[0][1:]}]"
        match verb:
            case "draws" | "hero":
                values = words
            case "places":
                form, values = "place", [f"{words[0]}/{words[2] if words[2:] else None}", words[1]]
            case "retrieves" | "repels":
                form, values = verb[:-1], words[-1:]
            case "sends" | "catapults":
                values = [seat]
            case "takes":
                form, values = "take", [f"{words[0]}/{words[3][1:]}", words[1][1:], words[2][1:]]
            case "removes":
                form, values = "remove", [f"{names.index(words[0])}/{len(words) > 1}"]
            case "shows":
                form, values = "show", [f"{SIDES[word[0]]}/{word[1:]}" for word in words]
            case "evacuates" | "lures":
                form, values = verb[:-1], [card, *([seat] if seat else [])]
            case _:
                return [f"pick {verb.removesuffix('es' if verb == 'passes' else 's')}"]
        return [f"pick {form}:{value}" for value in values]

    def play_out(self, moves, names):
        """Taps each player's moves as the app asks for them. Gives the taps that each round took."""
        queues, rounds = defaultdict(list), defaultdict(int)
        for name, move in moves:
            queues[names.index(name)].append(move)
        while "Game over" not in (text := self.text):
            before = self.count
            self.make(next_move(text, queues[self.seat]), names)
            assert "Not allowed" not in self.text
            rounds[re.search(r"Set-up|Round \d+", text)[0]] += self.count - before
        return rounds


def next_move(text, queue):
    """Takes from a player's moves the one that the screen asks for. What is owed comes in the app's order."""
    owed = re.search(
        r"repel the \w+ skeleton \((\w+)\)\?|\((\w+)\) leaves by the top edge\. To|on (\w+) throws at whom",
        text,
    )
    start = f"{('repels', 'sends', 'catapults')[owed.lastindex - 1]} {owed[owed.lastindex]}" if owed else ""
    return queue.pop(next(at for at, one in enumerate(queue) if one.startswith(start)))


class AtController(Player):
    """With no browser."""

    def __init__(self, controller, language="en", mark=None):
        self.controller = controller if isinstance(controller, Controller) else Controller(controller)
        self.language, self.mark, self.fields, self.phone = language, mark, {}, {}
        self.send()

    def send(self, **request):
        page = {"mark": self.mark, "language": self.language, "phone": self.phone}
        if reply := json.loads(self.controller.answer(json.dumps(page | request))):
            # The page keeps a notice while it looks again for work that was put off.
            if (
                request.get("tap") == "look"
                and self.mark["is_checking"]
                and "data-notice" not in reply["html"]
            ):
                reply["html"] += "".join(re.findall("<div [^>]*data-notice>.*?</div>", self.html, re.S))
            self.phone = reply["phone"]
            self.mark, self.html, self.link, self.fields = reply["mark"], reply["html"], reply["link"], {}
            self.download = "download" in reply and base64.b64decode(reply["download"]["data"])
        return self

    def press(self, tap):
        assert tap in self.taps, (tap, list(self.taps), self.text)
        self.send(tap=tap, fields=self.fields)
        if then := re.search('data-then="([^"]*)"', self.html):
            self.send(tap=then[1])

    def type(self, name, text):
        assert f'name="{name}"' in self.html
        self.fields[name] = text
        return self

    def upload(self, name, data):
        return self.send(tap="read", upload={"name": name, "data": base64.b64encode(data).decode()})

    @property
    def file(self):
        return self.controller.folder.root / self.mark["file"]

    @property
    def log(self):
        return self.file.read_text(encoding="utf-8")


def opened(folder, text, language="en"):
    player = AtController(folder, language).tap("go open")
    player.type("text", text).tap("read")
    # A log that names its rules only by their file is asked about.
    return player.type("text", text).tap(asked[0]) if (asked := player.find("rules ")) else player


def change(player, words):
    """Goes to change the move whose row of the history has these words."""
    rows = player.tap("go moves").find("go change")
    html = {tap: player.html.partition(f'data-tap="{tap}"')[2].partition("</button>")[0] for tap in rows}
    return player.tap(next(tap for tap in rows if words in html[tap]))


def random_game(name, names, seed):
    """A whole game through the Python API, and its moves that are neither secret nor the only answer."""
    game, random, moves = referee.load_rules(name).start(names, seed=seed), Random(seed), []
    while not game.finished:
        legal = game.legal_moves()
        mine = [move for move in legal if move.player == legal[0].player]
        made = game.play(random.choice(mine))
        text = "adds" if made.text.startswith("adds") else made.text
        secret = name != "bad-bones" and text.startswith(("draws", "plays", "picks"))
        if not secret and not (len(names) == 2 and text.startswith(("sends", "catapults"))):
            moves.append((made.player, text))
    return game, moves
