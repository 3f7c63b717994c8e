"""Finding the files that come with the referee."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def bundled(folder: str) -> Path:
    """`grammar`, `rulesets` or `scenarios`: beside the package in a checkout, inside it once installed."""
    installed = _PACKAGE / "bundled" / folder
    return installed if installed.is_dir() else _PACKAGE.parent / folder
