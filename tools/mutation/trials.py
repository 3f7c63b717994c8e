"""Seeded random logs, and all that a player could see in replaying them. They owe nothing to the casebook."""

import itertools
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from referee.engine import flow, judge
from referee.engine.state import State
from referee.errors import RefereeError
from referee.game import Game, load_rules
from referee.language.model.values import Unseen
from referee.logs.read import Log, parse_log
from referee.logs.resolve import resolve_log
from referee.logs.setting import load_machine
from referee.replay.driver import Replay
from referee.replay.events import EntryReached, Notice
from referee.replay.outcome import conclude, play
from referee.replay.plain import StopAt

Header = dict[str, Any]
_NAMES = ("Ann", "Bo", "Cy", "Di", "Ed", "Flo")
_CELLS = [column + row for column in "abcde" for row in "12345"]
_TILES = [side + slot for side in "TLR" for slot in "12345"]
_ABILITIES = ("adder", "peeker", "remover")


class Trial(NamedTuple):
    """A random log. Its first `shared` moves are an earlier trial's, and needn't be looked at again."""

    log: Log
    shared: int = 0


def _trap(kind: str, cell: str, random: Random) -> str:
    slant = random.choice(("rising", "falling"))
    text = f"{kind} {cell} {slant}" if kind == "wall" else f"{kind} {cell}"
    return f"{text} damaged" if kind != "treasure" and random.random() < 0.3 else text


def _crowded_boards(random: Random, names: list[str]) -> Header:
    players = {}
    for name in names:
        cells = random.sample([cell for cell in _CELLS if cell != "c3"], 24)
        kinds = ("wall", "wall", "catapult", "catapult", "dragon", "treasure")
        traps = [_trap(kind, cells.pop(), random) for kind in kinds if random.random() < 0.7]
        hero = random.choice(_CELLS)
        cells = [cell for cell in cells if cell != hero]
        skeletons = [
            f"{random.choice(_TILES)} {random.choice(cells)} {random.choice(('up', 'down', 'left', 'right'))}"
            for _ in range(random.randint(4, 22))
        ]
        players[name] = {
            "hero": hero,
            "tower": random.randint(1, 5),
            "houses": random.randint(1, 5),
            "traps": traps,
            "skeletons": skeletons + random.sample(_TILES, 4),
        }
    return {"round": 5, "phase": "hero", "players": players}


def _crowded_table(random: Random, names: list[str]) -> Header:
    """A position with low numbers, so that cards and totals tie often, and characters near their ends."""

    def cards(sides: str, count: int) -> list[str]:
        return [f"{random.choice(sides)}{random.randint(1, 3)}" for _ in range(count)]

    players = {
        name: {
            "character": f"{random.choice(_ABILITIES)} Z{random.randint(3, 6)} H4 +{random.randint(2, 4)}",
            "score": random.randint(0, 7),
            "hand": cards("HZ", 3),
            "evacuated": cards("H", random.randint(0, 1)),
            "lured": cards("Z", random.randint(0, 2)),
            "masks": cards("HZ", random.randint(0, 4)),
        }
        for name in names
    }
    return {"round": 5, "phase": "play", "conductor": random.choice(names), "players": players}


CROWDED: dict[str, Callable[[Random, list[str]], Header]] = {
    "bad-bones": _crowded_boards,
    "survival-begins": _crowded_table,
}


def trials(game: str, rulesets: list[Path], count: int, seed: int) -> list[Trial]:
    """`count` logs. The first ruleset is the game, and the others are variants that its casebook uses."""
    tables = [{"game": str(rulesets[0]), "players": list("ABCDEFG"[:size])} for size in range(1, 8)]
    logs = [Trial(_log(header, [])) for header in tables]
    random = Random(seed)
    while len(logs) < count:
        path = rulesets[0] if random.random() < 0.8 else random.choice(rulesets)
        ruleset = load_machine([str(path)]).ruleset
        fewest, most = ruleset.players
        names = list(_NAMES[: random.choice((fewest, 3, random.randint(fewest, most)))])
        rulings = {name: random.choice(list(ruling.readings)) for name, ruling in ruleset.rulings.items()}
        header: Header = {"game": str(path), "players": names, "rulings": rulings}
        if path == rulesets[0] and random.random() < 0.7:
            header["position"] = CROWDED[game](random, names)
        lines = _play_at_random(header, random, random.choice((30, 60)) if random.random() < 0.9 else 300)
        if random.random() < 0.4:
            lines = list(_hide_secrets(lines, random))
        logs.append(Trial(_log(header, lines)))
        for _ in range(2):
            verbs = [line.split()[1] for line in lines[:40]]
            verb = random.choice(sorted({verb for verb in verbs if verb.isalpha()}))
            cut = random.choice([index for index, other in enumerate(verbs) if other == verb])
            logs.append(Trial(_log(header, [*lines[:cut], *_with_a_mistake(lines, cut, random)]), cut))
    return logs[:count]


def _log(header: Header, lines: list[str]) -> Log:
    text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in header.items())
    return parse_log((text + "moves:\n" + "".join(f"  - {line}\n" for line in lines)).encode(), "trial.yaml")


def _play_at_random(header: Header, random: Random, most: int) -> list[str]:
    state = play(resolve_log(_log(header, [])), stop_at=StopAt.NEXT_DECISION).decision
    assert state, header
    game, lines, round_ = Game(load_rules(header["game"]), state, random.getrandbits(32), {}), [], 0
    # A small listed box can run out of cards or characters, and the log then stops there.
    with suppress(RefereeError):
        while not game.finished and len(lines) < most:
            if (now := game.position["round"]) != round_:
                lines.append(f"round: {(round_ := now)}")
            if not (moves := game.legal_moves(random.choice(game.to_move))):
                break
            # By its first words, or a hundred placements would crowd out the one retrieval.
            kinds: dict[str, list[Any]] = {}
            for move in moves:
                kinds.setdefault(" ".join(re.findall(r"\b[a-z]{4,}\b", move.text)[:2]), []).append(move)
            move = game.play(random.choice(random.choice(list(kinds.values()))))
            lines.append(f"{move.player}: {move.text}")
    return lines


def _hide_secrets(lines: list[str], random: Random) -> Iterator[str]:
    """The log with some of its secret cards unknown."""
    for line in lines:
        secret = re.fullmatch(r"(\w+: (?:plays|adds|draws)) [HZ]\d+", line)
        yield f"{secret[1]} ?" if secret and random.random() < 0.5 else line


def _with_a_mistake(lines: list[str], cut: int, random: Random) -> list[str]:
    """What follows the cut, with one mistake in it. Legal play alone can't show a dropped requirement."""
    words, rest = lines[cut].split(), lines[cut + 1 : cut + 4]
    alike = [line.split() for line in lines if line.split()[1] == words[1]]
    return random.choice(
        [
            rest,
            [lines[cut], lines[cut]],
            [random.choice(lines)],
            [" ".join([words[0], *random.choice(alike)[1:]]), *rest],
            [" ".join([*words[:-1], random.choice(alike)[-1]]), *rest],
            [" ".join([random.choice(alike)[0], *words[1:]])],
            [
                re.sub(
                    r"\b[a-e][1-5]\b",
                    random.choice(("c3", random.choice(_CELLS))),
                    " ".join(random.choice(alike)),
                )
            ],
            [" ".join([*words, words[-1]])],
            [" ".join(words[:-1])],
        ]
    )


def observe(trial: Trial) -> list[object]:
    """The table and the legal moves after each line, and then the verdict, the scores and the winners."""
    try:
        resolved = resolve_log(trial.log)
    except RefereeError:
        return ["unreadable"]
    replay, seen = Replay(resolved.setting, resolved.position), list[object]()

    def on_notice(notice: Notice) -> None:
        if isinstance(notice, EntryReached) and next(count) > trial.shared:
            seen.append(_decision(replay.state))

    count = itertools.count()
    problem = replay.run(resolved.entries, StopAt.END_OF_ROUND, on_notice)
    if problem and not replay.begun:
        return [problem.verdict, problem.rule]
    outcome = conclude(resolved, replay, problem)
    scores = [score and score.total for score in outcome.scores]
    return [*seen, outcome.verdict, problem and (problem.line, problem.rule), scores, outcome.result.winners]


def _decision(state: State) -> object:
    state = state.copy()
    try:
        flow.settle(state)
        moves = sorted(
            (seat, offer.kind.name, repr(values)) for seat, offer, values in judge.legal_moves(state)
        )
    except Unseen:
        return "unknown"
    except RefereeError as error:
        # A mutant that fails in play differs from the original just by that.
        return type(error).__name__
    # Bookkeeping is left out: it counts only once it shows on the table.
    table = []
    for _seat, field, holder in state.fields():
        if not field.noted:
            value = holder[field.index]
            items = value if field.type.is_list and type(value) is list else [value]
            if piece := state.setting.ruleset.pieces.get(field.type.core.name):
                shown = itemgetter(*(part.index for part in piece.fields if not part.noted))
                items = [shown(item) if type(item) is list else item for item in items]
            table.append(repr(items) if field.ordered else " ".join(sorted(map(repr, items))))
    return hash((state.round, state.phase_name, tuple(table), tuple(moves)))
