"""The desk as the worker calls it. The worker keeps its folder in the browser's storage."""

import os
from pathlib import Path

from referee.app.controller import Desk, collect_seldom

HOME = Path("/app")
_GAMES = Path("/games")
_desk = Desk(_GAMES)


def begin() -> None:
    _GAMES.mkdir(exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(HOME / "cache")
    collect_seldom()


def answer(request: str) -> str:
    return _desk.answer(request)
