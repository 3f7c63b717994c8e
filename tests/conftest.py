import gc
import os
import shutil
import textwrap
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import referee
from referee.cli import main
from referee.language import compiler

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
SHARED = ROOT.parent / "shared"
# These keep the browser itself off the network.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]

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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "host"} & set(item.fixturenames):
            item.add_marker(pytest.mark.browser)


@pytest.fixture(autouse=True, scope="session")
def plain_environment(tmp_path_factory):
    """Tests speak English, and keep out of the user's own cache. A run's processes share one of their own."""
    # Without its byte code, each process that a test starts would compile the whole package again.
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(name, None)
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    os.environ.update(LANG="C.UTF-8", XDG_CACHE_HOME=str(shared / "cache"))


@pytest.fixture(autouse=True, scope="session")
def rare_garbage_collection():
    """Otherwise each collection goes through all that pytest and the imports have made."""
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True, scope="session")
def parse_each_file_once():
    """Many tests compile a variant of the same long game. They share a parse cache, as an editor does."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiler, "try_compile", partial(compiler.try_compile, parsed={}))
        yield


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright isn't installed")
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("there is no Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture(params=["server", "export"])
def host(request, tmp_path, tmp_path_factory):
    """The app on each of its hosts."""
    from hosts import Server, StaticHost, exported

    found = (
        Server(tmp_path / "games")
        if request.param == "server"
        else StaticHost(exported(tmp_path_factory), tmp_path)
    )
    yield found
    found.stop()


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


@pytest.fixture(scope="session")
def language_server():
    from benchmarks.client import Editor

    editor = Editor("--stdio")
    yield editor
    assert editor.stop() == 0


@pytest.fixture
def typist(language_server, tmp_path):
    """A failure that the server catches and reports fails the test."""
    from typist import Typist

    yield Typist(language_server, tmp_path)
    for uri in list(language_server.versions):
        language_server.close(uri)
    notices, language_server.notices = language_server.notices, []
    assert [notice for notice in notices if "the referee failed" in str(notice)] == []
