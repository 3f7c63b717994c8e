import os
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import referee
from referee.cli import main

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
SHARED = ROOT.parent / "shared"

# Seeded, so that a run can be repeated. `--hypothesis-profile thorough` searches much further.
settings.register_profile(
    "usual",
    max_examples=15,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("usual"), max_examples=200)
settings.load_profile("usual")


@pytest.fixture(autouse=True, scope="session")
def plain_environment(tmp_path_factory):
    """Tests speak English, and keep out of the user's own cache."""
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        os.environ.pop(name, None)
    os.environ.update(LANG="C.UTF-8", XDG_CACHE_HOME=str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def write(tmp_path):
    """Writes a file, with its common indent removed, and gives its path."""

    def write(text, name="game.yaml"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
def check(write):
    """The report on a log's text."""
    return lambda text, **overrides: referee.check(write(text), **overrides)


@pytest.fixture
def run():
    """Runs the command in this process. An exception fails the test."""
    return lambda *words, input=None: CliRunner().invoke(
        main, list(map(str, words)), input, catch_exceptions=False
    )
