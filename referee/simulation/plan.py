"""What to simulate: checked once, then sent whole to whichever process plays the games."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting, State
from referee.errors import RulesetError, Unreadable, suggest
from referee.explain.words.rules import player_counts
from referee.i18n import ENGLISH, _, language
from referee.language.model.ruleset import Ruleset
from referee.language.model.types import NUMBER
from referee.language.model.values import Value
from referee.logs.notation.write import Writer, game_title
from referee.logs.setting import game_key_value, load_machine, make_setting
from referee.simulation.novelty import NewNames
from referee.text import fold, shorten

GAMES, MOST_GAMES = 200, 1_000_000
MOVES, MOST_MOVES = 5_000, 50_000
BUDGET, MOST_BUDGET = 750, 1_000_000


class PlayerKind(StrEnum):
    RANDOM = "random"
    LOOKAHEAD = "lookahead"


@dataclass(frozen=True)
class Experiment:
    """The settings that the user gave for a simulation. `players` is a count, or each player's kind.

    With no number of `games`, a comparison plays until its answer is clear.
    """

    rulesets: Sequence[str]
    vs: Sequence[str] = ()
    games: int | None = GAMES
    seed: int = 1
    players: int | Sequence[str] | None = None
    options: Sequence[tuple[str, Any]] = ()
    rulings: Sequence[tuple[str, str]] = ()
    max_moves: int = MOVES
    budget: int = BUDGET
    fixed_seats: bool = False
    keep_logs: bool = False


class SeatOrder(NamedTuple):
    """One seating order. `players` has the player in each seat, counting P1 as 0."""

    players: tuple[int, ...]
    options: dict[str, dict[int, Value]]
    # What each log begins with, or None if no log is wanted.
    header: dict[str, Any] | None

    def seats_of(self, players: Iterable[int]) -> tuple[int, ...]:
        return tuple(sorted(map(self.players.index, players)))


@dataclass(frozen=True)
class Plan:
    """The games of one ruleset. It holds the compiled rules, so that a remote worker needs no file."""

    machine: Machine
    kinds: tuple[PlayerKind, ...]
    seatings: tuple[SeatOrder, ...]
    rulings: dict[str, str]
    # What the players are to try, and whether the games are compared with another plan's.
    new: NewNames
    compared: bool
    games: int | None
    seed: int
    max_moves: int
    budget: int
    language: str

    @property
    def names(self) -> list[str]:
        return _names(range(len(self.kinds)))

    @property
    def rotates(self) -> bool:
        """Whether the players take the seats in turn."""
        return len(self.seatings) > 1

    def seating(self, game: int) -> SeatOrder:
        return self.seatings[(game - 1) % len(self.seatings)]

    def setting(self, game: int = 1) -> Setting:
        seating = self.seating(game)
        return Setting(self.machine, _names(seating.players), seating.options, self.rulings)


def _names(players: Iterable[int]) -> list[str]:
    return [f"P{player + 1}" for player in players]


def make_plans(experiment: Experiment) -> list[Plan]:
    """The plan for the ruleset, and for the one that it is compared with, if any."""
    if experiment.games is not None:
        _check_range("games", experiment.games, MOST_GAMES)
    _check_range("max-moves", experiment.max_moves, MOST_MOVES)
    _check_range("budget", experiment.budget, MOST_BUDGET)
    if not experiment.rulesets:
        raise Unreadable(_("name a ruleset to simulate"))
    stacks = [names for names in (experiment.rulesets, experiment.vs) if names]
    machines = [load_machine(names) for names in stacks]
    kinds = _players_for_each(experiment.players, [machine.ruleset for machine in machines])
    options = _split_settings(experiment.options, [machine.ruleset.options for machine in machines])
    rulings = _split_settings(experiment.rulings, [machine.ruleset.rulings for machine in machines])
    each = zip(stacks, machines, reversed(machines), kinds, options, rulings, strict=True)
    return [_plan(experiment, *its) for its in each]


def _plan(
    experiment: Experiment,
    stack: Sequence[str],
    machine: Machine,
    other: Machine,
    kinds: tuple[PlayerKind, ...],
    options: Sequence[tuple[str, Any]],
    rulings: Sequence[tuple[str, str]],
) -> Plan:
    """Builds one ruleset's plan. As seats rotate, given options follow the player, and defaults the seat."""
    count, seatings = len(kinds), []
    for first in range(1 if experiment.fixed_seats or len(set(kinds)) == 1 else count):
        players = (*range(first, count), *range(first))
        setting = make_setting(machine, _names(players), options, rulings)
        header = _header(stack, setting) if experiment.keep_logs else None
        seatings.append(SeatOrder(players, setting.options_by_seat(), header))
    bases = [other.ruleset]
    # A game that is whole only with its variant has no base to set it against.
    with suppress(RulesetError):
        bases.append(load_machine(machine.ruleset.files[:1]).ruleset)
    return Plan(
        machine,
        kinds,
        tuple(seatings),
        dict(setting.rulings),
        new=NewNames.of(machine.ruleset, bases),
        compared=bool(experiment.vs),
        games=experiment.games or (None if experiment.vs else GAMES),
        seed=experiment.seed,
        max_moves=experiment.max_moves,
        budget=experiment.budget,
        language=language(),
    )


def _check_range(name: str, number: int, most: int) -> None:
    if type(number) is not int or not 1 <= number <= most:
        raise Unreadable(_("{name} must be a whole number from 1 to {most:,}").format(name=name, most=most))


def _players_for_each(
    players: int | Sequence[str] | None, rulesets: Sequence[Ruleset]
) -> list[tuple[PlayerKind, ...]]:
    """The players for each ruleset: the same, or if no count suits both, the nearest that each allows."""
    allowed = [ruleset.player_counts or [ruleset.players[0]] for ruleset in rulesets]
    common = [count for count in allowed[0] if count in allowed[-1]]
    kinds = _parse_players(players, common[0] if common else max(counts[0] for counts in allowed))
    if len(kinds) in common or allowed[0] == allowed[-1]:
        return [kinds] * len(rulesets)
    if common:
        advice = _("to compare them, give --players for {count}").format(count=player_counts(common))
    elif not any(len(kinds) in counts for counts in allowed):
        advice = _("give --players a number that suits one of them")
    elif len(set(kinds)) > 1:
        advice = _("as they can't have the same players, give --players only one kind")
    else:
        return [kinds[:1] * min(counts, key=lambda count: abs(count - len(kinds))) for counts in allowed]
    message = _("“{game}” is for {count}, and “{other}” for {other_count}; {advice}")
    (game, other), (count, other_count) = map(game_title, rulesets), map(player_counts, allowed)
    raise Unreadable(
        message.format(game=game, other=other, count=count, other_count=other_count, advice=advice)
    )


def _parse_players(players: int | Sequence[str] | None, fewest: int) -> tuple[PlayerKind, ...]:
    if players is None or isinstance(players, int):
        count = fewest if players is None else players
        _check_range("players", count, limits.PLAYERS)
        return (PlayerKind.RANDOM,) * count
    kinds = tuple(map(fold, players.replace("，", ",").split(",") if isinstance(players, str) else players))
    for kind in kinds:
        if kind not in list(PlayerKind):
            message = _("there is no kind of player called '{name}'").format(name=shorten(kind))
            raise Unreadable(message + suggest(kind, PlayerKind))
    return tuple(map(PlayerKind, kinds))


def _split_settings(
    given: Sequence[tuple[str, Any]], declared: list[Iterable[str]]
) -> list[list[tuple[str, Any]]]:
    """Gives each ruleset the settings that it declares. An undeclared one goes to all, to be refused."""
    names = [set(map(fold, its_names)) for its_names in declared]
    anywhere = set[str]().union(*names)
    return [
        [pair for pair in given if fold(pair[0]) in its or fold(pair[0]) not in anywhere] for its in names
    ]


def changed_options(setting: Setting) -> dict[str, Any]:
    """The options that aren't at their defaults, as a log would give them."""
    state, writer, changed = State(setting), Writer(setting, ENGLISH), {}
    for name, option in setting.ruleset.options.items():
        values = setting.options[name]
        if values != [state.run(option.default, seat) for seat in state.seats]:
            is_number = option.type.name == NUMBER.name
            written = [value if is_number else writer.value(option.type, value) for value in values]
            same = len(set(written)) == 1
            changed[name] = written[0] if same else dict(zip(setting.names, written, strict=True))
    return changed


def changed_rulings(setting: Setting) -> dict[str, str]:
    declared = setting.ruleset.rulings
    return {name: reading for name, reading in setting.rulings.items() if reading != declared[name].default}


def _header(names: Sequence[str], setting: Setting) -> dict[str, Any]:
    return {
        "game": game_key_value(names),
        "players": setting.names,
        "options": changed_options(setting),
        "rulings": changed_rulings(setting),
    }
