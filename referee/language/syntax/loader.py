"""Where the text of rules comes from."""

from pathlib import Path
from typing import Protocol


class Loader(Protocol):
    """Each method raises Unreadable for what isn't there."""

    def locate(self, name: str, folder: Path) -> Path:
        """The ruleset that a log or an `extends` in this folder means by the name."""

    def read(self, path: Path) -> bytes: ...

    def is_bundled(self, path: Path) -> bool: ...

    def layer(self, path: Path) -> Path | None:
        """The names that a bundled ruleset has retired, as a variant of it that brings them back."""

    def translations(self, path: Path) -> dict[str, Path]:
        """A ruleset's catalogues, by language."""
