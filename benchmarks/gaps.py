"""Logs with gaps: whether a gap ever gives a foul, how many planted fouls are still found, and the time.

Each log is a legal random game, written in a style picked at random, with something rubbed out.
"""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from functools import partial
from itertools import groupby
from multiprocessing import Pool
from random import Random
from typing import Any, NamedTuple

import referee
from benchmarks import inputs
from benchmarks.measure import ROOT, Bench, Row, duration, side_by_side
from referee.engine import flow, forms, judge
from referee.engine.state import Setting, State, player_names
from referee.engine.table import MoveData
from referee.explain.report import Report, build_report
from referee.i18n import ENGLISH
from referee.language.loader import bundled_rulesets
from referee.language.model.terms import PASS
from referee.language.model.values import Unknown
from referee.logs.notation.write import Writer
from referee.logs.position import write_position
from referee.logs.read import parse_log
from referee.logs.resolve import resolve_log
from referee.logs.setting import load_machine
from referee.replay.gaps import is_draw
from referee.replay.outcome import play
from referee.replay.random_game import RandomGame
from referee.yamlfile import dump

GAMES = [*bundled_rulesets(), *map(str, sorted((ROOT / "examples").glob("*.rules")))]
GAPS = ("one draw", "all draws", "one value", "many values", "a player", "all but one player")
_MOST_MOVES = 250
# The tests and the mending of what they found used the seeds below this one.
_FIRST_SEED = 200_000
_LINES_AFTER = 8
_PROGRESS = ("round", "phase", "to-move")


class Line(NamedTuple):
    """A move, with the table `before` it; or else a `round` or an `expect`, as its `text`."""

    round: int
    move: MoveData | None = None
    before: State | None = None
    text: str = ""

    @property
    def is_draw(self) -> bool:
        return bool(
            self.move and self.move.kind.random_slots and self.before and is_draw(self.before, self.move.seat)
        )


class Notes(NamedTuple):
    """A log of a game, as its lines."""

    game: str
    setting: Setting
    lines: list[Line]

    def text(self) -> str:
        writer, names = Writer(self.setting, ENGLISH), self.setting.names
        head = dump({"game": self.game, "players": names, "rulings": self.setting.rulings})
        texts = (
            dump({names[one.move.seat]: writer.move(*one.move[1:])}) if one.move else one.text
            for one in self.lines
        )
        return f"{head}\nmoves:\n" + "".join(f"  - {text}\n" for text in texts)

    def check(self) -> Report:
        log = parse_log(self.text().encode(), "notes.yaml")
        return build_report(play(resolve_log(log, machine=self.setting.machine)))

    def line_of(self, line: Line) -> int:
        after = len(self.lines) - next(at for at, one in enumerate(self.lines) if one is line) - 1
        return self.text().count("\n") - after

    def with_lines(self, lines: list[Line]) -> "Notes":
        return self._replace(lines=lines)


def random_notes(game: str, random: Random, with_expects: bool = True) -> Notes:
    """A legal log. It may lack `round` lines, passes and secret moves, and may go by player or by phase."""
    machine = load_machine([game])
    rulings = {name: random.choice([*one.readings]) for name, one in machine.ruleset.rulings.items()}
    names = player_names(random.choice(machine.ruleset.player_counts[:3]))
    playing, lines = RandomGame(setting := Setting(machine, names, None, rulings), random), list[Line]()
    for state in playing.decisions():
        before, made = state.copy(), len(playing.made)
        if made >= _MOST_MOVES or not playing.make_any_move():
            break
        lines += [Line(round_, move, before) for round_, move in playing.made[made:]]
    no_secrets, no_passes, by_player, has_rounds = (random.random() < 0.5 for _style in range(4))
    has_rounds |= no_secrets and any(kind.secret for kind in machine.ruleset.moves.values())
    by_player &= not (machine.any_time or any(phase.in_turn for phase in machine.ruleset.phases))
    rounds = [list(group) for _round, group in groupby(lines, lambda line: line.round)]
    chance, written = random.choice([0, 0, 0.3, 1]) * with_expects, list[Line]()
    for own, following in zip(rounds, [*rounds[1:], None], strict=True):
        number, after = own[0].round, following[0].before if following else playing.state
        kept = [one for one in own if one.move and not (no_secrets and one.move.kind.secret)]
        kept = [one for one in kept if one.move and not (no_passes and one.move.kind.name == PASS)]
        written += [Line(number, text=f"round: {number}")] * bool(has_rounds and number)
        written += sorted(kept, key=lambda one: one.move.seat if one.move else 0) if by_player else kept
        if after and (following or after.ended is not None) and random.random() < chance:
            first_draw = next((at for at in range(-len(kept), 0) if written[at].is_draw), 0)
            is_early = (
                first_draw and all(one.is_draw for one in written[first_draw:]) and random.random() < 0.3
            )
            table = written[first_draw].before if is_early and not by_player else None
            line = Line(number, text=_expect(table or after, random))
            written.insert(first_draw if table else len(written), line)
    return Notes(game, setting, written)


def _expect(state: State, random: Random) -> str:
    """An `expect` of all that is on the table or of some of it, with the round and phase or without."""
    position, share = write_position(state), random.choice([1, 1, 0.5])
    hidden = {name for name, field in state.ruleset.fields.items() if field.visible_if or field.noted}
    hidden |= {
        field.name for deck in state.ruleset.decks.values() for field in (deck.discards, deck.taken) if field
    }

    def some(keys: dict[str, Any]) -> dict[str, Any]:
        given = (key for key in keys if key in state.ruleset.fields and key not in hidden)
        return {key: keys[key] for key in given if random.random() < share}

    players = {name: some(keys) for name, keys in position["players"].items()}
    progress = {key: position[key] for key in ("round", "phase") if "to-move" not in position}
    body = (progress if random.random() < 0.3 else {}) | some(position) | {"players": players}
    return f"expect: {dump(body, inline=True)}"


def rub_out(notes: Notes, gap: str, random: Random, spare: Line | None = None) -> Notes | None:
    """The notes with a kind of gap, which leaves the line to `spare` alone. None if they can't have one."""
    moves = [line for line in notes.lines if line.move and line is not spare]
    if "draw" in gap:
        # A log doesn't go past a draw by a move that can be made at any time, so that is no gap.
        cut_short = {line.round for line in moves if line.move and line.move.kind.any_time}
        draws = [line for line in moves if line.is_draw and line.round not in cut_short]
        gone = {*map(id, draws if gap == "all draws" else random.sample(draws, min(1, len(draws))))}
    elif "player" in gap:
        seats = [
            seat
            for seat in range(len(notes.setting.names))
            if not (spare and spare.move and spare.move.seat == seat)
        ]
        most = 1 if gap == "a player" else len(notes.setting.names) - 1
        silent = random.sample(seats, min(most, len(notes.setting.names) - 1))
        gone = {id(line) for line in moves if line.move and line.move.seat in silent}
    else:
        moves = [
            line for line in moves if line.move and any(type(one) is not bool for one in line.move.values)
        ]
        most = 1 if gap == "one value" else 1 + len(moves) // random.choice([2, 5, 20])
        blanks = {id(line): _with_blank(line, random) for line in random.sample(moves, min(most, len(moves)))}
        return notes.with_lines([blanks.get(id(line), line) for line in notes.lines]) if blanks else None
    return notes.with_lines([line for line in notes.lines if id(line) not in gone]) if gone else None


def _with_blank(line: Line, random: Random) -> Line:
    """The line with a `?` for one of its values, or for some items of a list."""
    assert line.move
    values = list(line.move.values)
    at = random.choice([at for at, value in enumerate(values) if type(value) is not bool])
    if line.move.kind.slots[at].type.is_list:
        values[at] = copy(values[at])
        for item in random.sample(
            range(len(values[at])), random.choice([1, len(values[at])]) if values[at] else 0
        ):
            values[at][item] = Unknown()
    else:
        values[at] = Unknown()
    return line._replace(move=line.move._replace(values=tuple(values)))


def untruths(whole: Report, rubbed: Report, keys: bool = True) -> list[str]:
    """What the report on a log with gaps gets wrong. The table's `keys` may be left out of it."""
    if rubbed.verdict not in ("legal", "undetermined"):
        return [f"{rubbed.verdict}: {rubbed.problem}"]
    assert whole.position and rubbed.position
    found = []
    # A player with no line may have finished a round that the whole log stops in.
    if rubbed.finished and (rubbed.winners not in ([], whole.winners) if whole.finished else not whole.owed):
        found.append(f"winners {rubbed.winners}, not {whole.winners}")
    # A log that has lost its last lines stops at an earlier table.
    if all(whole.position.get(key) == rubbed.position.get(key) for key in _PROGRESS) and not rubbed.unchecked:
        found += _differing(whole.scores, rubbed.scores)
        found += _differing(whole.position, rubbed.position) if keys and whole.owed == rubbed.owed else []
    return found


def _differing(truth: Any, given: Any, where: str = "") -> list[str]:
    if "unknown" in (truth, given):
        return []
    if isinstance(given, dict):
        keys = (key for key in given if key in truth and not key.endswith("-taken"))
        return [one for key in keys for one in _differing(truth[key], given[key], f"{where}/{key}")]
    if isinstance(given, list) and len(given) == len(truth):
        extra = Counter(one for one in given if one != "unknown" and "?" not in str(one)) - Counter(truth)
        return [f"{where}: {given}, not {truth}"] if extra.total() > truth.count("unknown") else []
    return [] if truth == given else [f"{where}: {given}, not {truth}"]


def try_gap(seed: int) -> tuple[Notes, list[str]] | None:
    """Makes one log with a gap, and gives it with what its report gets wrong. None if it can't be made."""
    random = Random(seed)
    notes = random_notes(random.choice(GAMES + ["bad-bones", "survival-begins"] * 4), random)
    if random.random() < 0.3:
        notes = notes.with_lines(notes.lines[: random.randint(1, len(notes.lines))])
    rubbed, whole = rub_out(notes, random.choice(GAPS), random), notes.check()
    if rubbed and random.random() < 0.2:
        rubbed = rub_out(rubbed, random.choice(GAPS), random) or rubbed
    if not (rubbed and any(line.move for line in rubbed.lines)) or whole.verdict != "legal":
        return None
    # A log without a draw that may be skipped is a whole log of another game.
    kept = {id(line.before) for line in rubbed.lines}
    skips = any(_may_be_skipped(line) for line in notes.lines if id(line.before) not in kept)
    return rubbed, untruths(whole, rubbed.check(), keys=not skips)


def _may_be_skipped(line: Line) -> bool:
    state, seat = line.before, line.move.seat if line.move else 0
    steps = [offer.step for offer in flow.offers(state, seat) if offer.step] if state else []
    return any(state and step.optional and state.run(step.optional, seat) for step in steps)


def soundness(bench: Bench) -> Iterator[Row]:
    wanted, made, wrong = bench.size(10_000, 10), 0, list[int]()
    with Pool() as pool:
        for seed, faults in enumerate(
            pool.imap(_faults, range(_FIRST_SEED, _FIRST_SEED + 2 * wanted), 10), _FIRST_SEED
        ):
            made += faults is not None
            wrong += [seed] if faults else []
            if made == wanted:
                break
    figure = f"{len(wrong)} of {made:,}" + (f", with the seeds {wrong}" if wrong else "")
    yield Row("legal games with something rubbed out", figure, "no foul, and nothing untrue", not wrong)


def _faults(seed: int) -> list[str] | None:
    tried = try_gap(seed)
    return tried[1] if tried else None


# ---- Planted fouls


def plant_foul(notes: Notes, random: Random) -> tuple[Notes, Line, str] | None:
    """Changes one move so that it breaks a rule. Gives the notes, the line and the rule."""
    at = random.choice(
        [at for at, line in enumerate(notes.lines) if line.move and not line.move.kind.random_slots]
    )
    line, fouls = notes.lines[at], dict[str, list[MoveData]]()
    assert line.move and line.before
    state, seat = line.before, line.move.seat
    for offer in flow.offers(state, seat):
        for values in forms.candidates(state, seat, offer) if not offer.kind.random_slots else ():
            if (foul := judge.judge(state, seat, offer, values)) and foul.rule:
                fouls.setdefault(foul.rule, []).append(MoveData(seat, offer.kind, values))
    # A move may also be made twice, or by the wrong player.
    other = line.move._replace(seat=(seat + 1) % len(state.players))
    moves = [random.choice(moves) for moves in fouls.values()] + [line.move, other]
    planted = line._replace(move=(move := random.choice(moves)))
    start = at + (move is line.move)
    changed = notes.with_lines([*notes.lines[:start], planted, *notes.lines[at + 1 :]])
    problem = changed.check().problem
    is_there = problem and problem.rule and problem.line == changed.line_of(planted)
    return (changed, planted, problem.rule) if problem and is_there else None


def planted_fouls(bench: Bench) -> Iterator[Row]:
    for game in ("bad-bones", "survival-begins"):
        found, tried = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        with Pool() as pool:
            for results in pool.imap(partial(_find_planted, game), range(bench.size(1_500, 6)), 10):
                tried.update(key for key, _is_found in results)
                found.update(key for key, is_found in results if is_found)
        for rule in sorted({rule for rule, _gap in tried}):
            shares = (f"{gap} {found[rule, gap]}/{tried[rule, gap]}" for gap in GAPS if tried[rule, gap])
            yield Row(f"{game}: fouls against {rule} that are still found", ", ".join(shares))


def _find_planted(game: str, seed: int) -> list[tuple[tuple[str, str], bool]]:
    """For each kind of gap, whether a planted foul is still found at its line."""
    random, results = Random(seed), []
    if planted := plant_foul(random_notes(game, random, with_expects=False), random):
        notes, line, rule = planted
        # The game would have gone on differently after the foul.
        at = next(at for at, one in enumerate(notes.lines) if one is line)
        notes = notes.with_lines(notes.lines[: at + 1 + _LINES_AFTER])
        for gap in GAPS:
            if rubbed := rub_out(notes, gap, random, spare=line):
                problem = (report := rubbed.check()).problem
                is_found = report.verdict == "illegal" and bool(
                    problem and problem.line == rubbed.line_of(line)
                )
                results.append(((rule, gap), is_found))
    return results


# ---- Time


def no_draws(bench: Bench) -> Iterator[Row]:
    rounds = bench.size(30, 2)
    log = inputs.rounds_of("bad-bones", rounds, 6, bench.seed)
    logs = bench.write("whole.yaml", log), bench.write("no-draws.yaml", inputs.without_draws(log))
    if [referee.check(path).verdict for path in logs] != ["legal", "undetermined"]:
        raise SystemExit("a random game was refused")
    full, bare = side_by_side(bench.size(7, 1), *(partial(referee.check, path) for path in logs))
    work = f"No draws written, against all: {rounds} rounds of six"
    yield Row(work, f"{bare / full:.2f}: {duration(bare)}", "3", bare <= 3 * full)
