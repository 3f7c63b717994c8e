"""Loads a game's rules, and checks the players, options and rulings that people give for it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from referee import limits
from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.errors import NeedsUpgrade, Place, RulesetError, Unreadable
from referee.i18n import _
from referee.language.cache import base_game, load_ruleset, read_header
from referee.language.loader import FileLoader, bundled_rulesets, display_name, is_bundled, is_path, locate
from referee.language.model.ruleset import Option, Ruleset
from referee.language.model.values import Value, is_known
from referee.logs.notation.read import Reader, cached_reader
from referee.logs.notation.vocabulary import find_name
from referee.logs.spelling import ENTRY_KEYS
from referee.text import plain, printable, strip_invisible

# Only the English keys are reserved. A player may be named with a Chinese one, which then isn't a key.
_RESERVED_NAMES = (*ENTRY_KEYS.values(), "", "?")
# Says where in a file a value stands, if it came from one.
PlaceOf = Callable[[Any], Place | None]


def load_machine(
    names: Sequence[str],
    folder: Path = Path(),
    variants: Sequence[str] = (),
    loader: FileLoader = FileLoader(),
) -> Machine:
    """Loads a stack of rulesets. It gives the same machine again until one of their files changes.

    Paths in `names` are relative to `folder`, and those in `variants` to the working directory.
    """
    found = [loader.locate(name.strip(), folder) for name in names]
    paths = tuple(dict.fromkeys([*found, *(locate(name, Path()) for name in variants)]))
    if not any(is_path(name.strip()) for name in (*names, *variants)):
        # Bundled rulesets never change and any loader may read them, so cache them without its fence.
        return _load(paths, replace(loader, fence=None))[0]
    paths = _without_needless_game(paths, loader)
    try:
        machine, stamps = _load(paths, loader)
        if stamps != _file_stamps(machine.ruleset):
            _load.cache_clear()
        return _load(paths, loader)[0]
    except RulesetError as error:
        raise RulesetError([*error.faults, *upgrade_advice(paths, loader)]) from None


def _without_needless_game(paths: tuple[Path, ...], loader: FileLoader) -> tuple[Path, ...]:
    """Leaves a bundled game out of a stack whose other rulesets bring their own copy of it."""
    first, *others = paths
    if others and is_bundled(first) and (game := base_game(others[0], loader)) != first:
        with suppress(Unreadable):
            return tuple(others) if read_header(game, loader) == read_header(first, loader) else paths
    return paths


def upgrade_advice(paths: Sequence[Path], loader: FileLoader) -> Iterator[NeedsUpgrade]:
    """For a stack that doesn't load, names the first of its files that `upgrade` would mend."""
    # Imported late, as it brings in the compiler.
    from referee.language.earlier import pin_ruleset

    for path in paths:
        with suppress(RulesetError):
            if len(paths) > 1 and load_ruleset([path], loader):
                continue
        if pinning := pin_ruleset(path, loader):
            yield NeedsUpgrade.of(path, pinning.release.name)
            return


@lru_cache(maxsize=32)
def _load(paths: tuple[Path, ...], loader: FileLoader) -> tuple[Machine, object]:
    machine = Machine(load_ruleset(paths, loader))
    return machine, _file_stamps(machine.ruleset)


def _file_stamps(ruleset: Ruleset) -> object:
    """A value that changes whenever one of a ruleset's files does."""
    files = [path for file in map(Path, ruleset.files) for path in FileLoader().files_of(file)]
    stats = [(path, path.stat()) for path in files if path.exists()]
    return [(path, stat.st_ino, stat.st_ctime_ns, stat.st_size) for path, stat in stats]


def game_key_value(rulesets: Sequence[str]) -> str | list[str]:
    """The value of a log's `game` key. Paths are absolute, so that the log can be kept in any folder."""
    names = [os.path.abspath(name) if is_path(name) else name for name in rulesets]
    return names[0] if len(names) == 1 else names


def make_setting(
    machine: Machine,
    players: Sequence[str],
    options: Iterable[tuple[str, Any]] = (),
    rulings: Iterable[tuple[str, str]] = (),
    place: PlaceOf = lambda value: None,
) -> Setting:
    """Checks players, options and rulings as typed. A later option or ruling overrides an earlier one."""
    ruleset = machine.ruleset
    _check_player_count(ruleset, len(players), place(players))
    _check_names(players, place)
    names = [strip_invisible(str(name)) for name in players]
    values: dict[str, dict[int, Value]] = {}
    for key, given in options:
        missing = _("there is no option called '{name}'")
        option = ruleset.options[find_name(ruleset, key, ruleset.options, "name", missing, place(key))]
        if isinstance(given, Mapping) and not option.per_player:
            message = _("the option '{name}' is the same for all players")
            raise Unreadable(message.format(name=option.name), place(key))
        texts = given if isinstance(given, Mapping) else dict.fromkeys(names, given)
        for seat, value in _read_option(cached_reader(machine, tuple(names)), option, texts, place).items():
            values.setdefault(option.name, {})[seat] = value
    readings = {}
    for key, typed in rulings:
        missing = _("there is no ruling called '{name}'")
        ruling = ruleset.rulings[find_name(ruleset, key, ruleset.rulings, "ruling", missing, place(key))]
        missing = _("this ruling has no reading called '{name}'")
        readings[ruling.name] = find_name(ruleset, typed, ruling.readings, "reading", missing, place(typed))
    return Setting(machine, names, values, readings)


def _read_option(
    reader: Reader, option: Option, texts: Mapping[str, Any], place: PlaceOf
) -> dict[int, Value]:
    """Parses an option's texts, keyed by player's name, into values keyed by seat."""
    values: dict[int, Value] = {}
    for name, text in texts.items():
        try:
            seat, value = reader.seat(name), reader.value(option.type, str(text))
            if not is_known(value) or seat in values:
                raise Unreadable(_("give it one value"))
        except RulesetError:
            raise
        except Unreadable as error:
            message = _("option {name}: {cause}").format(name=option.name, cause=error)
            raise Unreadable(message, place(text)) from None
        values[seat] = value
    return values


def _check_player_count(ruleset: Ruleset, count: int, place: Place | None) -> None:
    low, high = ruleset.players
    if not low <= count <= high:
        message = _("this game is for {wanted} players, not {found}")
        message = message.format(wanted=low if low == high else f"{low}–{high}", found=count)
        raise Unreadable(message + _suggest_variant(ruleset, count), place)
    if (teams := ruleset.teams) and teams.size and count % teams.size:
        message = _("this game is for teams of {size}, which {found} players don't make")
        raise Unreadable(message.format(size=teams.size, found=count), place)


def _suggest_variant(ruleset: Ruleset, count: int) -> str:
    """A suffix for an error message, naming the game's bundled variant for `count` players, if just one."""
    fitting = []
    for name, path in bundled_rulesets().items():
        # Compiling is slow, so skip variants with no `players` line, as they can't change the count.
        if path.parent.name == "variants" and re.search(rb"(?m)^(replace +)?players\b", path.read_bytes()):
            variant = load_machine([name]).ruleset
            if variant.files[0] == ruleset.files[0] and count in variant.player_counts:
                fitting.append(name)
    if len(fitting) != 1:
        return ""
    return _("; for that many, play '{variant}'").format(variant=display_name(fitting[0]))


def _check_names(players: Sequence[str], place: PlaceOf) -> None:
    seen: dict[str, str] = {}
    for name in players:
        key = plain(name)
        if len(name) > limits.NAME_LENGTH:
            message = _("this name is longer than the limit of {limit} characters")
            raise Unreadable(message.format(limit=limits.NAME_LENGTH), place(name))
        if key in _RESERVED_NAMES or ";" in key:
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
