from collections.abc import Sequence
from pathlib import Path
from typing import Any

from referee.language.compiler import Compilation, try_compile
from referee.language.loader import FileLoader


def attempt(paths: Sequence[Path], loader: FileLoader, retired: bool, merge: Any) -> Compilation:
    return try_compile(paths, loader.with_retired_names() if retired else loader, merge.args[0])
