"""An earlier commit of the referee, to run beside this one."""

import compileall
import io
import subprocess
import sys
import tarfile
from pathlib import Path

from benchmarks.measure import ROOT, process

RELEASE = "738072a"
NO_RELEASE = f"this checkout lacks {RELEASE}"


def _released(folder: Path) -> Path | None:
    """A folder in which Python imports the first release, or None where the checkout lacks its commit."""
    try:
        packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(folder / RELEASE, filter="data")
    return folder / RELEASE


def checkouts(folder: Path) -> list[Path]:
    """This one, and then the first release if it is to be had."""
    found = [ROOT, *filter(None, [_released(folder)])]
    for checkout in found:
        # Python may be set not to write a cache of its own.
        compileall.compile_dir(checkout / "referee", quiet=1)
    return found


def referee_in(checkout: Path, *words: object) -> bytes:
    return process([sys.executable, "-m", "referee", *words], checkout)
