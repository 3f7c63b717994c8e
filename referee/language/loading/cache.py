from collections.abc import Sequence
from pathlib import Path

from referee.language import cache
from referee.language.loader import FileLoader
from referee.language.model.ruleset import Ruleset


def load_ruleset(paths: Sequence[Path], retired: bool = False, fence: Path | None = None) -> Ruleset:
    return cache.load_ruleset(paths, FileLoader(retired=retired, fence=fence))
