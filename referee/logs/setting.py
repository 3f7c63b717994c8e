"""From rulesets, names, options and rulings as people give them to a checked Setting."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.errors import Place, Unreadable
from referee.i18n import _
from referee.language.loader import bundled_rulesets, is_path, known_as, locate, translation_files
from referee.language.loading.cache import load_ruleset
from referee.language.model.ruleset import Ruleset
from referee.language.model.values import Value, is_known
from referee.logs.notation.read import reader_for
from referee.logs.notation.vocabulary import find_name
from referee.logs.spelling import ENTRY_KEYS
from referee.text import plain, printable, visible

# The Chinese for these may be a name, and is then no key in that log.
_NO_NAMES = (*ENTRY_KEYS.values(), "", "?")
Locator = Callable[[Any], Place | None]


def load_machine(
    names: Sequence[str],
    folder: Path = Path(),
    variants: Sequence[str] = (),
    retired: bool = False,
    fence: Path | None = None,
) -> Machine:
    """A ruleset or a stack of them, loaded again if a file changes.

    Paths in `names` start at `folder`, and may not lead out of a `fence`.
    """
    found = [
        *(locate(name.strip(), folder, fence) for name in names),
        *(locate(name, Path()) for name in variants),
    ]
    paths = tuple(dict.fromkeys(found))
    if not any(is_path(name.strip()) for name in (*names, *variants)):
        return _machine(paths, retired, None)[0]
    machine, stamps = _machine(paths, retired, fence)
    if stamps != _stamps(machine):
        _machine.cache_clear()
    return _machine(paths, retired, fence)[0]


@lru_cache(maxsize=32)
def _machine(paths: tuple[Path, ...], retired: bool, fence: Path | None) -> tuple[Machine, object]:
    machine = Machine(load_ruleset(paths, retired, fence))
    return machine, _stamps(machine)


def _stamps(machine: Machine) -> object:
    files = [
        path
        for file in machine.ruleset.files
        for path in (Path(file), *translation_files(Path(file)).values())
    ]
    return [
        (path, (stat := path.stat()).st_ino, stat.st_ctime_ns, stat.st_size)
        for path in files
        if path.exists()
    ]


def make_setting(
    machine: Machine,
    players: Sequence[str],
    options: Iterable[tuple[str, Any]] = (),
    rulings: Iterable[tuple[str, str]] = (),
    place: Locator = lambda value: None,
) -> Setting:
    """A later option or ruling overrides an earlier one. `place` says where in a file a value stands."""
    ruleset, names = machine.ruleset, _names(machine, players, place)
    values: dict[str, dict[int, Value]] = {}
    for key, given in options:
        missing = _("there is no option called '{name}'")
        option = ruleset.options[find_name(ruleset, key, ruleset.options, "name", missing, place(key))]
        reader = reader_for(machine, tuple(names))
        if isinstance(given, Mapping) and not option.per_player:
            raise Unreadable(
                _("the option '{name}' is the same for all players").format(name=option.name), place(key)
            )
        named: list[int] = []
        for name, text in given.items() if isinstance(given, Mapping) else ((name, given) for name in names):
            try:
                named.append(reader.seat(name))
                value = reader.value(option.type, str(text))
                if not is_known(value) or named.count(named[-1]) > 1:
                    raise Unreadable(_("give it one value"))
            except Unreadable as error:
                raise Unreadable(
                    _("option {name}: {cause}").format(name=option.name, cause=error), place(text)
                ) from None
            values.setdefault(option.name, {})[named[-1]] = value
    readings = {}
    for key, reading in rulings:
        missing = _("there is no ruling called '{name}'")
        ruling = ruleset.rulings[find_name(ruleset, key, ruleset.rulings, "ruling", missing, place(key))]
        missing = _("this ruling has no reading called '{name}'")
        readings[ruling.name] = find_name(
            ruleset, reading, ruling.readings, "reading", missing, place(reading)
        )
    return Setting(machine, names, values, readings)


def _variant_for(ruleset: Ruleset, count: int) -> str:
    """The end of a message: the game's bundled variant for so many players, if it has just one."""
    fitting = []
    for name, path in bundled_rulesets().items():
        # Compiling is slow, and only a variant that says how many play can differ from its game.
        if path.parent.name == "variants" and re.search(rb"(?m)^(replace +)?players\b", path.read_bytes()):
            variant = load_machine([name]).ruleset
            if variant.files[0] == ruleset.files[0] and count in variant.player_counts:
                fitting.append(name)
    if len(fitting) != 1:
        return ""
    return _("; for that many, play '{variant}'").format(variant=known_as(fitting[0]))


def _names(machine: Machine, players: Sequence[str], place: Locator) -> list[str]:
    low, high = machine.ruleset.players
    if not low <= len(players) <= high:
        message = _("this game is for {wanted} players, not {found}")
        message = message.format(wanted=low if low == high else f"{low}–{high}", found=len(players))
        raise Unreadable(message + _variant_for(machine.ruleset, len(players)), place(players))
    if (teams := machine.ruleset.teams) and teams.size and len(players) % teams.size:
        message = _("this game is for teams of {size}, which {found} players don't make")
        raise Unreadable(message.format(size=teams.size, found=len(players)), place(players))
    seen: dict[str, str] = {}
    for name in players:
        key = plain(name)
        if len(name) > limits.NAME_LENGTH:
            raise Unreadable(
                _("this name is longer than the limit of {limit} characters").format(
                    limit=limits.NAME_LENGTH
                ),
                place(name),
            )
        if key in _NO_NAMES or ";" in key:
            message = _(
                "a player can't be called '{name}': a name isn't blank, round, expect, fix, note or ?, "
                "and has no ';'"
            )
            raise Unreadable(message.format(name=printable(name)), place(name))
        if key in seen:
            message = _(
                "the names '{one}' and '{other}' are the same, "
                "or differ only in case, spacing or marks that can't be seen; change one"
            )
            raise Unreadable(message.format(one=seen[key], other=name), place(name))
        seen[key] = name
    return [visible(str(name)) for name in players]


def game_value(rulesets: Sequence[str]) -> str | list[str]:
    """What a log's `game` says. Paths are absolute, so that the log can be kept in any folder."""
    names = [os.path.abspath(name) if is_path(name) else name for name in rulesets]
    return names[0] if len(names) == 1 else names
