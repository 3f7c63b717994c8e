"""Runs referee from this checkout with only Python installed. The first run sets up .venv.

python run.py check game.yaml    any referee command
python run.py pytest             the tests
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"pytest": "[test]"}
# 1 is the verdict "illegal".
FAILED = 2
INTERRUPTED = 130
PROBE = """
import importlib.util, os, sys
sys.exit(not os.path.samefile(importlib.util.find_spec("referee").origin, sys.argv[1]))
"""


def works() -> bool:
    """Whether .venv runs, and runs this checkout. It doesn't once that is moved, or Python is upgraded."""
    try:
        probe = [PYTHON, "-I", "-c", PROBE, ROOT / "referee" / "__init__.py"]
        return subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0
    except OSError:
        return False


def set_up(extras: str) -> None:
    """Installs again only when pyproject.toml has changed, or .venv no longer works."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamp, is_sound = HOME / f"installed{extras}", works()
    if is_sound and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up .venv ...", file=sys.stderr)
    if not is_sound:
        venv.create(HOME, clear=True, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr, check=True)
    stamp.write_bytes(wanted)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before any installer has checked
        print("referee needs Python 3.11 or later.", file=sys.stderr)
        return FAILED
    tool = words[0] if words and words[0] in EXTRAS else None
    command = [str(PYTHON), "-m", *(words if tool else ["referee", *words])]
    try:
        set_up(EXTRAS[tool] if tool else "")
        if os.name != "nt":
            os.execv(PYTHON, command)
        # Ctrl-C reaches the referee too, which decides what it means.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.run(command).returncode
    except KeyboardInterrupt:
        return INTERRUPTED
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"Setting up .venv failed: {error}", file=sys.stderr)
        return FAILED


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
