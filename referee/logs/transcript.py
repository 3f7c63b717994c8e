"""The text of a log, from the moves of a game that was played in Python."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from referee.language.loader import is_path
from referee.yamlfile import dump, entry_text


def game_value(rulesets: Sequence[str]) -> str | list[str]:
    """What a log's `game` says. Paths are absolute, so that the log can be kept in any folder."""
    names = [os.path.abspath(name) if is_path(name) else name for name in rulesets]
    return names[0] if len(names) == 1 else names


def transcript(header: Mapping[str, Any], moves: Iterable[tuple[int, str, str]]) -> str:
    """Each move is its round, its player and its text. Keys of the header that hold nothing are left out."""
    lines = [dump({key: value}, inline=True)[1:-1] for key, value in header.items() if value]
    lines.append("moves:")
    current = 0
    for round_, player, text in moves:
        if round_ != current:
            lines.append(f"  - round: {(current := round_)}")
        lines.append(f"  - {entry_text(player, text)}")
    return "\n".join(lines) + "\n"
