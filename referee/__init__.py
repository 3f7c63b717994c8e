"""A referee for tabletop games. The names in `__all__` are the public API; every submodule is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from referee.errors import IllegalMove, RefereeError, RulesetError, Undetermined, Unreadable
    from referee.explain.checking import check
    from referee.explain.report import Report
    from referee.game import Game, Move, Rules, load_rules
    from referee.simulation.run import simulate
    from referee.simulation.summary import Simulation

__all__ = [
    "Game",
    "IllegalMove",
    "Move",
    "RefereeError",
    "Report",
    "Rules",
    "RulesetError",
    "Simulation",
    "Undetermined",
    "Unreadable",
    "check",
    "load_rules",
    "simulate",
]

# Imported on first use, so that each command starts with only what it needs.
_HOMES = {
    "explain.checking": ("check",),
    "simulation.run": ("simulate",),
    "simulation.summary": ("Simulation",),
    "errors": ("IllegalMove", "RefereeError", "RulesetError", "Undetermined", "Unreadable"),
    "game": ("Game", "Move", "Rules", "load_rules"),
    "explain.report": ("Report",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"referee.{home}"), name)
    raise AttributeError(f"module 'referee' has no attribute {name!r}")
