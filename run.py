"""Runs referee from this checkout with only Python installed. The first run sets up .venv.

python run.py check game.yaml    any referee command
python run.py pytest             the tests
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = {"pytest": "[test]"}


def set_up(extras: str) -> None:
    """Installs again only when pyproject.toml has changed."""
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamp = HOME / f"installed{extras}"
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print("Setting up .venv ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    install = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "--editable",
        f".{extras}",
    ]
    if subprocess.run(install, cwd=ROOT, stdout=sys.stderr).returncode:
        print("Setting up failed; pip's message is above.", file=sys.stderr)
        sys.exit(2)
    stamp.write_bytes(wanted)


def main(words: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before any installer has checked
        print("referee needs Python 3.11 or later.", file=sys.stderr)
        return 2
    tool = words[0] if words and words[0] in EXTRAS else None
    set_up(EXTRAS[tool] if tool else "")
    command = [str(PYTHON), "-m", *(words if tool else ["referee", *words])]
    if os.name != "nt":
        os.execv(PYTHON, command)
    return subprocess.run(command).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
