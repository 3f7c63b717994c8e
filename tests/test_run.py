"""run.py, with installing stood in for, so that no network is needed."""

import importlib.util
import os
import shutil
import signal
import subprocess
import venv
from functools import partial

import pytest
from conftest import ROOT

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it breaks a POSIX .venv")
RUN, CREATE = subprocess.run, venv.create


def loaded(clone):
    spec = importlib.util.spec_from_file_location("run", clone / "run.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def installs(monkeypatch):
    """The clones that pip has been asked to install."""
    asked = []

    def run(words, **settings):
        if "pip" not in words:
            return RUN(words, **settings)
        asked.append(clone := settings["cwd"])
        (next(clone.glob(".venv/lib/*/site-packages")) / "referee.pth").write_text(str(clone))
        return None

    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(
        venv, "create", lambda home, **settings: CREATE(home, **settings | {"with_pip": False})
    )
    return asked


@pytest.fixture
def clone(tmp_path, installs):
    (folder := tmp_path / "clone" / "referee").mkdir(parents=True)
    (folder / "__init__.py").touch()
    for name in ("run.py", "pyproject.toml"):
        shutil.copy(ROOT / name, folder.parent)
    loaded(folder.parent).set_up("")
    return folder.parent


def upgraded(clone):
    next(clone.glob(".venv/lib/*")).rename(clone / ".venv/lib/python3.0")
    return clone


def removed(clone):
    (clone / ".venv/bin/python").unlink()
    (clone / ".venv/bin/python").symlink_to(clone / "gone")
    return clone


def elsewhere(how, clone):
    how(clone, clone.with_name("other"))
    return clone.with_name("other")


@pytest.mark.parametrize(
    "harm",
    [
        upgraded,
        removed,
        partial(elsewhere, shutil.move),
        partial(elsewhere, partial(shutil.copytree, symlinks=True)),
    ],
    ids=["upgraded", "removed", "moved", "copied"],
)
def test_an_environment_that_no_longer_works_is_made_again_once(clone, installs, harm):
    loaded(clone).set_up("")
    run = loaded(now := harm(clone))
    run.set_up(""), run.set_up("")
    assert installs == [clone, now] and run.works()


def test_on_windows_ctrl_c_is_left_to_the_referee(clone, monkeypatch):
    def interrupted(words):
        signal.raise_signal(signal.SIGINT)
        return subprocess.CompletedProcess(words, 7)

    run, handler = loaded(clone), signal.getsignal(signal.SIGINT)
    monkeypatch.setattr(run, "set_up", lambda extras: None)
    monkeypatch.setattr(run, "os", type("os", (), {"name": "nt"}))
    monkeypatch.setattr(subprocess, "run", interrupted)
    try:
        assert run.main(["record"]) == 7
    finally:
        signal.signal(signal.SIGINT, handler)
