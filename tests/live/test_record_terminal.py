"""`referee record` and shell completion, in a real terminal."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig

import pytest

import referee
from referee.logs.read import read_log

pexpect = pytest.importorskip("pexpect")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")

RECORD = ["-m", "referee", "record"]
HEAD = "# Friday\ngame: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n"


@pytest.fixture
def spawn(tmp_path):
    children = []

    def spawn(program, *words, term="xterm"):
        path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        env = os.environ | {"TERM": term, "PROMPT_TOOLKIT_NO_CPR": "1", "HOME": str(tmp_path), "PATH": path}
        child = pexpect.spawn(program, list(words), cwd=tmp_path, env=env, encoding="utf-8", timeout=60)
        child.setwinsize(50, 120)
        child.delaybeforesend = None
        children.append(child)
        return child

    yield spawn
    for child in children:
        child.close(force=True)


def prompt(child, after):
    """Waits for some output, and then until the next prompt takes keys."""
    child.expect_exact(after)
    child.expect_exact("\x1b[?2004h")


def test_a_game_is_begun_completed_with_tab_and_survives_a_kill(spawn, tmp_path):
    child, log = spawn(sys.executable, *RECORD, "game.yaml"), tmp_path / "game.yaml"
    prompt(child, "Which game?")
    child.send("chess\r")
    prompt(child, "no game called")
    child.send("bad-bones\r")
    prompt(child, "Who plays?")
    child.send("Ann，小八\r")
    prompt(child, "are each to draw four tiles")
    child.send("A\tdr\tT1 R2 L2 green-r\t\r")
    prompt(child, "小八 is to draw")
    child.send("小：d l5 t2 r4 l1\r")
    prompt(child, "are each to move the hero")
    child.send("a: h b\t")
    child.expect("b2 +b3 +b4")
    child.send("5\r")
    prompt(child, "Not written.")
    child.send("a: h b2\r")
    prompt(child, "小八 is to move the hero")
    child.send("小: h d")
    child.kill(signal.SIGKILL)
    child.expect(pexpect.EOF)
    assert log.read_text(encoding="utf-8").splitlines()[3:] == [
        "  - Ann: draws T1 R2 L2 R5",
        "  - 小八: draws L5 T2 R4 L1",
        "  - round: 1",
        "  - Ann: hero b2",
    ]
    assert referee.check(log).verdict == "legal"


def test_a_foul_in_the_log_is_offered_for_editing_and_control_keys_stop(spawn, write):
    log = write(HEAD + "  - Ann: a1\n  - Bo: a1\n")
    child = spawn(sys.executable, *RECORD, log.name)
    prompt(child, "Other lines stay.")
    child.send("\x7f2\r")
    prompt(child, "Ann is to")
    child.send("c3\x03")
    prompt(child, "\x1b[?2004l")
    child.send("\x04")
    child.expect(pexpect.EOF)
    child.close()
    assert (child.exitstatus, log.read_text()) == (0, HEAD + "  - Ann: a1\n  - Bo: a2\n")


@pytest.mark.parametrize("seen", [1, 12])
def test_a_kill_in_the_midst_of_writing_leaves_every_line_that_was_confirmed(write, seen):
    log = write(HEAD)
    with subprocess.Popen(
        [sys.executable, *RECORD, log], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        child.stdin.write("".join(f"note {number}\n" for number in range(1, 500)).encode())
        child.stdin.flush()
        assert any(f"'{seen}'".encode() in line for line in child.stdout)
        child.kill()
    notes = [int(entry["note"]) for entry in read_log(log).get("moves")]
    assert len(notes) >= seen and notes == list(range(1, len(notes) + 1))
    assert log.read_text().startswith(HEAD) and referee.check(log).verdict == "legal"


# Each shell with the line that docs/playing/logs.md gives for it.
SHELLS = {
    "bash": (["--norc"], 'eval "$(_REFEREE_COMPLETE=bash_source referee)"'),
    "zsh": (["-f"], 'autoload -U compinit && compinit -u; eval "$(_REFEREE_COMPLETE=zsh_source referee)"'),
    "fish": (["--no-config"], "_REFEREE_COMPLETE=fish_source referee | source"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_the_shell_completes_commands_flags_games_and_files(spawn, write, tmp_path, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} isn't installed")
    if shell == "bash" and subprocess.run([program, "-c", "((BASH_VERSINFO[0] > 4))"]).returncode:
        pytest.skip("this bash is too old")
    words, setup = SHELLS[shell]
    write("# begun\n", "friday.yaml")
    child = spawn(program, *words, term="dumb" if shell == "fish" else "xterm")
    child.send(f"{setup}; echo set''up\r")
    child.expect_exact("setup")
    child.send("referee rec\t--ga\toth\t--players Ann,Bo fri\t </dev/null; echo do''ne\r")
    child.expect_exact("done")
    assert (tmp_path / "friday.yaml").read_text() == "# begun\ngame: othello\nplayers: [Ann, Bo]\nmoves:\n"
