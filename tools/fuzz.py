"""Feeds the referee damaged rulesets, logs and moves. Any exception but a RefereeError is a crash.

    python tools/fuzz.py rulesets --seconds 120 --seed 1

Each case has a seed of its own, so `--seed S --case N` runs one again. The smallest input found for
each kind of crash is printed, and the exit status is 1 if there was any.
"""

import argparse
import os
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from random import Random
from typing import NamedTuple

import referee
from referee.language.loader import bundled_rulesets

ROOT = Path(__file__).parent.parent
NAMES = ["Ann", "Bo", "Cy", "小八", "No", "007"]
TOKEN = re.compile(r"[\w-]+|\s+|.")
ODD = [
    *("none", "unknown", "?", "[]", "[", "]", "(", ")", "{", "}", "{}", '"', '""', "'", ",", ";", ":", "."),
    *("0", "1", "-1", "1000000000", "9" * 30, "yes", "no", "player", "players", "round", "pass", "over"),
    *("\t", "\n", " ", "#", "&a", "*a", "|", "~", "：", "“", "٣", "²", "ß", "\u0301", "\u202e", "牌"),
]
# A case that takes this long counts as a hang.
PATIENCE = 10


class Case(NamedTuple):
    """`run` gives a word for how far the text got, if it doesn't crash."""

    text: str
    run: Callable[[str], str]


class Hang(BaseException):
    pass


def mutate(text: str, others: list[str], random: Random) -> str:
    """A few slips of the kind that people make, and some that they don't."""
    for _slip in range(random.choice((1, 1, 1, 2, 3))):
        lines, donors = text.split("\n"), random.choice((text, random.choice(others))).split("\n")
        at = random.randrange(len(lines))
        line, donor = lines[at], random.choice(donors)
        margin = line[: len(line) - len(line.lstrip())]
        match random.randrange(12):
            case 0:
                del lines[at : at + random.randint(1, 3)]
            case 1:
                lines.insert(at, margin + donor.strip())
            case 2:
                lines.insert(random.randrange(len(lines)), lines.pop(at))
            case 3:
                lines[at] = random.choice((f"  {line}", line[2:], line[: random.randint(0, len(line))]))
            case _:
                lines[at] = _mutate_words(line, donor, random)
        text = "\n".join(lines)
    return text


def _mutate_words(line: str, donor: str, random: Random) -> str:
    tokens, spare = TOKEN.findall(line), TOKEN.findall(donor.strip()) or ["x"]
    spots = [index for index, token in enumerate(tokens) if token.strip()] or [0]
    at, start = random.choice(spots), random.randrange(len(spare))
    words = [token for token in spare + tokens if token[0].isalnum()] or ["x"]
    new = random.choice(
        ([random.choice(ODD)], [random.choice(words)], [random.choice(words)], spare[start : start + 5], [])
    )
    tokens[at : at + random.choice((0, 1, 1, 1, 1, 3, 99))] = new
    return "".join(tokens)


def play(rules: referee.Rules, random: Random, moves: int) -> referee.Game:
    """A short random game, for as few players as the ruleset takes."""
    for players in range(1, len(NAMES) + 1):
        try:
            game = rules.start(NAMES[:players], seed=random.randrange(1000))
            break
        except referee.Unreadable as error:
            if isinstance(error, referee.RulesetError) or players == len(NAMES):
                raise
    while len(game.moves) < moves and (legal := game.legal_moves()):
        game.play(random.choice(legal))
    return game


@cache
def texts(pattern: str) -> list[str]:
    return [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob(pattern))]


@cache
def ruleset_seeds() -> list[str]:
    """The bundled rulesets, those of the engine's tests, and those in the docs that need no other file."""
    fenced = (re.findall(r"^```rules.*?\n(.*?)^```", page, re.M | re.S) for page in texts("docs/**/*.md"))
    found = [*texts("rulesets/variants/*.rules"), *texts("tests/engine/*.rules")]
    # What a telling file holds may stand in the rules file too.
    for game in sorted(ROOT.glob("rulesets/*.rules")):
        found.append("".join(texts(f"rulesets/{game.name}") + texts(f"rulesets/{game.stem}.telling")))
    found += [text for page in fenced for text in page]
    return [text for text in found if '.rules"' not in text]


def ruleset_case(random: Random, folder: Path) -> Case:
    seeds, seed, files = ruleset_seeds(), random.random(), count()
    # A variant's size is mostly its base's, and most cases should be quick.
    weights = [0.05 if "extends" in text else 0.3 if len(text) > 9_000 else 1 for text in seeds]

    def run(text: str) -> str:
        (path := folder / f"{seed}-{next(files)}.rules").write_text(text, encoding="utf-8")
        try:
            try:
                rules = referee.load_rules(path)
            except referee.Unreadable:
                return "refused"
            game = play(rules, Random(seed), 30)
            str((game.position, game.scores, game.winners))
            (log := folder / "played.yaml").write_text(game.log(), encoding="utf-8")
            return f"played, and {referee.check(log).verdict}"
        finally:
            path.unlink()

    return Case(mutate(random.choices(seeds, weights)[0], seeds, random), run)


def log_case(random: Random, folder: Path) -> Case:
    seeds = texts("scenarios/**/*.yaml")

    def run(text: str) -> str:
        (path := folder / "game.yaml").write_text(text, encoding="utf-8")
        return str(referee.check(path).verdict)

    seed = "\n".join(line for line in random.choice(seeds).split("\n") if not line.lstrip().startswith("#"))
    return Case(mutate(seed, seeds, random), run)


@cache
def game_under_way(name: str, moves: int) -> referee.Game:
    return play(referee.load_rules(name), Random(moves), moves)


def notation_case(random: Random, _folder: Path) -> Case:
    name = random.choice(sorted(bundled_rulesets()))
    game = game_under_way(name, random.randrange(40))
    moves = [str(move) for move in game.legal_moves()[:20] + game.moves[-10:]]

    def run(text: str) -> str:
        twin = game.copy()
        try:
            twin.play(text)
        except referee.RefereeError:
            assert twin.position == game.position, "a refused move changed the game"
            raise
        return "played"

    return Case(mutate(random.choice(moves), moves, random), run)


TARGETS = {"rulesets": ruleset_case, "logs": log_case, "notation": notation_case}


@contextmanager
def patience() -> Iterator[None]:
    """Counts this process's own time, so that a busy machine makes no hang. Windows has no such timer."""
    if not hasattr(signal, "setitimer"):
        yield
        return

    def give_up(*_details: object) -> None:
        raise Hang

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def attempt(case: Case, text: str) -> tuple[str, str | None]:
    """How the case ended and, for a crash, its traceback. A crash's kind is its type and its place."""
    try:
        with patience():
            return case.run(text), None
    except referee.RefereeError as error:
        return type(error).__name__, None
    except Hang:
        return "hang", traceback.format_exc(-8)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__} in {Path(frame.filename).name}:{frame.name}", traceback.format_exc(-4)


def shrink(case: Case, kind: str, seconds: float = 5) -> str:
    """Leaves out runs of lines for as long as the crash stays."""
    lines, deadline = case.text.split("\n"), time.monotonic() + seconds
    size = len(lines) // 2
    while size and kind != "hang":
        for at in reversed(range(0, len(lines), size)):
            fewer = lines[:at] + lines[at + size :]
            if time.monotonic() < deadline and attempt(case, "\n".join(fewer))[0] == kind:
                lines = fewer
        size //= 2
    return "\n".join(lines)


def fuzz(target: str, seed: int, numbers: Iterator[int]) -> tuple[Counter[str], list[str]]:
    """How the cases ended, and a report for each kind of crash."""
    endings, reports = Counter[str](), []
    with tempfile.TemporaryDirectory() as folder:
        for number in numbers:
            case = TARGETS[target](Random(f"{target} {seed} {number}"), Path(folder))
            kind, trail = attempt(case, case.text)
            if trail and kind not in endings:
                reports.append(f"--- {kind} (--seed {seed} --case {number})\n{shrink(case, kind)}\n{trail}")
            endings[kind] += 1
    return endings, reports


def for_seconds(seconds: float) -> Iterator[int]:
    deadline = time.monotonic() + seconds
    return takewhile(lambda _number: time.monotonic() < deadline, count())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", type=int, help="run only this case")
    given = parser.parse_args()
    numbers = for_seconds(given.seconds) if given.case is None else iter([given.case])
    with tempfile.TemporaryDirectory() as scratch:
        # Keeps thousands of compiled rulesets out of the user's own cache.
        os.environ["XDG_CACHE_HOME"] = scratch
        endings, reports = fuzz(given.target, given.seed, numbers)
    print(*reports, sep="\n")
    print(f"{given.target}: {endings.total():,} cases, {len(reports)} kinds of crash")
    for ending, times in endings.most_common():
        print(f"{times:9,}  {ending}")
    return 1 if reports else 0


if __name__ == "__main__":
    sys.exit(main())
