"""Writes a new log: its header, and the moves of a game that was played in Python."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from referee.engine.machine import Machine
from referee.language.loader import is_path
from referee.logs.edit import NewEntry, to_plain_data
from referee.logs.notation.vocabulary import match_name
from referee.logs.resolve import Overrides
from referee.logs.setting import make_setting
from referee.yamlfile import dump, entry_text


def make_header_data(
    machine: Machine, games: list[str], names: list[str], overrides: Overrides, folder: Path
) -> dict[str, Any]:
    """Checks the settings of a new game, and gives the keys of its log, for a file in that folder."""
    make_setting(machine, names, overrides.options, overrides.rulings)
    # An option or ruling may be given twice, in different languages, so key each by its own name.
    ruleset, options = machine.ruleset, dict[str, Any]()
    rulings = {match_name(ruleset, key, ruleset.rulings, "ruling"): value for key, value in overrides.rulings}
    for typed, value in overrides.options:
        key = match_name(ruleset, typed, ruleset.options, "name") or typed
        earlier = options.get(key)
        if isinstance(value, dict) and earlier is not None:
            value = (earlier if isinstance(earlier, dict) else dict.fromkeys(names, earlier)) | value
        options[key] = value
    games = [_path_from(folder, name) if is_path(name) else name for name in games]
    return {
        "game": games[0] if len(games) == 1 else games,
        "players": names,
        "options": to_plain_data(options),
        "rulings": rulings,
    }


def header_lines(header: dict[str, Any]) -> list[str]:
    """The lines of a log with no moves yet, omitting keys with empty values. The last line is empty."""
    return [*(str(NewEntry(key, value)) for key, value in header.items() if value), "moves:", ""]


def _path_from(folder: Path, path: str) -> str:
    try:
        return Path(os.path.relpath(os.path.realpath(path), os.path.realpath(folder))).as_posix()
    except ValueError:
        # On Windows, there is no relative path to another drive.
        return os.path.abspath(path)


def format_log(header: Mapping[str, Any], moves: Iterable[tuple[int, str, str]]) -> str:
    """Writes a whole log, omitting keys with empty values. Each move is (round, player, text)."""
    lines = [dump({key: value}, inline=True)[1:-1] for key, value in header.items() if value]
    lines.append("moves:")
    current = 0
    for round_, player, text in moves:
        if round_ != current:
            lines.append(f"  - round: {(current := round_)}")
        lines.append(f"  - {entry_text(player, text)}")
    return "\n".join(lines) + "\n"
