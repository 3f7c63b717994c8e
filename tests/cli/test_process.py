"""The command as a process, where its streams, its disk or its home aren't as they should be."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete
from conftest import ROOT

from referee.cli import main

posix = pytest.mark.skipif(os.name != "posix", reason="it needs a POSIX shell")
linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full or /proc")
LEGAL = ROOT / "scenarios/tic-tac-toe/diagonal.yaml"
CHINESE = "game: tic-tac-toe\nplayers: [小美, Zoë]\n"


def referee(*words, before="", after="", program=("-m", "referee"), input=b"", **environment):
    """`before` and `after` are for the shell."""
    command = [sys.executable, *program, *map(str, words)]
    if before or after:
        command = ["sh", "-c", f'{before} exec "$@" {after}', "sh", *command]
    done = subprocess.run(command, input=input, capture_output=True, env=os.environ | environment)
    assert b"Traceback" not in done.stderr and b"Exception ignored" not in done.stderr
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.mark.parametrize("code_page", ["cp950", "ascii"])
def test_a_pipe_gets_utf8_whatever_the_code_page(write, check, code_page):
    _status, position, _errors = referee("show", "--yaml", write(CHINESE), PYTHONIOENCODING=code_page)
    assert check(CHINESE + position).verdict == "legal"


def test_help_and_errors_get_utf8_too():
    assert "用法" in referee("--lang", "zh-TW", "check", "--help", PYTHONIOENCODING="cp950")[1]
    assert "小美.yaml" in referee("show", "小美.yaml", PYTHONIOENCODING="cp950")[2]


@linux
@pytest.mark.parametrize(
    ("words", "redirection"),
    [
        (["check", "-"], "<&-"),
        (["record", "new.yaml"], "<&-"),
        (["lsp"], "<&-"),
        (["report", "-", "-o", "new.html"], "<&-"),
        (["check", LEGAL], ">&-"),
        (["show", LEGAL], ">&-"),
        (["--help"], ">/dev/full"),
        (["--version"], ">/dev/full"),
        (["check", LEGAL], ">/dev/full 2>/dev/full"),
        (["no-such-command"], "2>/dev/full"),
        (["show", "missing.yaml"], "2>&-"),
    ],
)
def test_a_stream_that_is_closed_or_full_is_no_verdict(words, redirection):
    status, said, errors = referee(*words, after=redirection)
    assert status == 2 and (said or errors or "2>" in redirection)


@posix
def test_help_into_a_closed_pipe_is_no_verdict():
    read, write = os.pipe()
    os.close(read)
    assert (
        subprocess.run([sys.executable, "-m", "referee", "check", "--help"], stdout=write).returncode == 141
    )
    os.close(write)


@posix
def test_a_user_with_no_home_needs_no_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    homeless = "import pwd; pwd.getpwuid = {}.__getitem__; from referee.cli import main; main()"
    status, said, _errors = referee(
        "check", LEGAL, before="unset HOME XDG_CACHE_HOME;", program=("-c", homeless)
    )
    assert (status, "Ann wins" in said, list(tmp_path.iterdir())) == (0, True, [])


def test_a_failure_of_our_own_is_no_verdict():
    broken = "import referee.explain.checking as c; c.play = None; from referee.cli import main; main()"
    status, _said, errors = referee("check", LEGAL, program=("-c", broken))
    assert status == 2 and "its own fault" in errors


@posix
@pytest.mark.parametrize(
    "words",
    [
        ["report", LEGAL, "-o", "old.html"],
        ["simulate", "survival-begins", "--games", "1", "--save-logs", "."],
        ["simulate", "tic-tac-toe", "--csv", "new.csv"],
        ["sheet", "tic-tac-toe", "--players", "Ann,Bo"],
    ],
    ids=["report", "logs", "rows", "sheet"],
)
def test_a_file_is_written_whole_or_not_at_all(write, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    page = write("as it was", "old.html")
    status, _said, errors = referee(*words, before="ulimit -f 1;")
    assert (status, "can't be written" in errors) == (2, True)
    assert (list(tmp_path.iterdir()), page.read_text()) == ([page], "as it was")


@posix
def test_a_line_that_cannot_be_saved_is_no_foul(write):
    log = write("game: tic-tac-toe\nplayers: [Ann, Bo]\n#" + "." * 2_000 + "\n")
    assert referee("record", log, before="ulimit -f 1;", input=b"a1")[0] == 2


def test_a_csv_file_has_the_mark_that_excel_needs(run, tmp_path):
    words = "simulate", "tic-tac-toe", "--games", 2, "--csv"
    run(*words, tmp_path / "games.csv")
    assert (tmp_path / "games.csv").read_bytes() == b"\xef\xbb\xbf" + run(*words).stdout.encode()


def is_running(number):
    try:
        return Path(f"/proc/{number}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def descendants(number):
    children = Path(f"/proc/{number}/task/{number}/children").read_text().split()
    return [one for child in children for one in (child, *descendants(child))]


@linux
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_the_workers_stop_with_the_command(tmp_path, name):
    words = ["simulate", "tic-tac-toe", "--games", "1000000", "--jobs", "2", "--csv"]
    with subprocess.Popen([sys.executable, "-m", "referee", *words], stdout=subprocess.PIPE) as command:
        command.stdout.read(20_000)
        workers = descendants(command.pid)
        command.send_signal(getattr(signal, name))
        # The pipe ends only once no worker holds it.
        command.communicate(timeout=60)
    deadline = time.monotonic() + 30
    while any(map(is_running, workers)) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (command.returncode, len(workers) >= 2) == (-getattr(signal, name), True)
    assert not any(map(is_running, workers))


@pytest.mark.parametrize(
    ("words", "language", "chinese"),
    [
        (["--lang", "zh_TW"], "", True),
        (["--lang=zh-Hant"], "", True),
        (["--lang", "zh_TW.UTF-8"], "", True),
        (["--lang", "en_GB"], "zh_TW", False),
        ([], "fr:zh_TW:en", True),
        ([], "fr:en_US:zh_TW", False),
        ([], "zh_CN:zh", False),
    ],
)
def test_a_language_goes_by_any_of_its_names(run, monkeypatch, words, language, chinese):
    monkeypatch.setenv("LANGUAGE", language)
    result = run("check", LEGAL, *words)
    assert (result.exit_code, "合法" in result.output) == (0, chinese)


def test_a_catalogue_is_read_by_any_name_of_its_language_or_warned_of(run, write):
    rules = write('game "Mine" extends tic-tac-toe\n', "mine.rules")
    for tag in ("zh_TW", "zh-CN"):
        write('msgctxt "title"\nmsgid "Mine"\nmsgstr "我的"\n', f"mine.{tag}.po")
    assert "我的" in run("rules", rules, "--lang", "zh-TW").output
    said = run("lint", rules).output
    assert "mine.zh-CN.po:1: warning: this translation isn't read" in said and "zh_TW.po" not in said


def test_completion_offers_rules_files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("", "other.rules"), write("", "other.yaml")

    def offered(typed):
        items = ShellComplete(main, {}, "referee", "").get_completions(["lint"], typed)
        return [item.value if item.type == "plain" else item.type for item in items]

    assert (offered("ot"), offered("./o"), offered("x")) == (
        ["othello", "other.rules"],
        ["./other.rules"],
        ["dir"],
    )
