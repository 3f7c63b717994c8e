"""An earlier commit of the referee, to run beside this one."""

import io
import subprocess
import tarfile
from pathlib import Path

from benchmarks.measure import ROOT

RELEASE = "738072a"


def released(folder: Path) -> Path | None:
    """A folder in which Python imports the first release, or None where the checkout lacks its commit."""
    try:
        packed = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        archive.extractall(folder / RELEASE, filter="data")
    return folder / RELEASE
