"""The desk as the worker calls it. The worker keeps its folder in the browser's storage."""

import os
from pathlib import Path

from referee.app.controller import Controller, collect_seldom

HOME = Path("/app")
_GAMES = Path("/games")
_desk = Controller(_GAMES)


def begin() -> None:
    _GAMES.mkdir(exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(HOME / "cache")
    collect_seldom()


def answer(request: str) -> str:
    return _desk.answer(request)
