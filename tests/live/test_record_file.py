"""What `referee record` does to the file, and what it leaves as it was."""

import codecs
import json
import os
import stat

import pytest
from filelock import FileLock, Timeout

import referee
from referee.cli.record_dialogue import Dialogue
from referee.live.session import Session
from referee.live.storage import LogFile
from referee.resources import cache_path

HEAD = "game: tic-tac-toe\nplayers: [Ann, Bo]\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")

# The text before and after Bo's move is added at the |. What is in <> is there only afterwards.
LAYOUTS = {
    "comments": HEAD + "moves: # go\n  # first\n  - Ann: a1   # corner\n\n  # then\n<  - Bo: b2\n>\n",
    "no indent": HEAD + "moves:\n- a1\n<- Bo: b2\n># about the title\ntitle: x\n",
    "wide": HEAD + "moves:\n    -   a1\n<    -   Bo: b2\n>",
    "keys after": "moves:\n  - a1\n  # mine\n<  - Bo: b2\n>\n# who\n" + HEAD,
    "all indented": "  game: tic-tac-toe\n  players: [Ann, Bo]\n  moves:\n   - a1\n<   - Bo: b2\n>",
    "end marker": "---\n" + HEAD + "moves:\n  - a1\n<  - Bo: b2\n>...\n# after\n",
    "long note": HEAD + "moves:\n  - a1\n  - note: |\n      - one\n      # two\n<  - Bo: b2\n>",
    "alias": HEAD + "moves:\n  - note: &n hi\n  - a1\n  - note: *n\n<  - Bo: b2\n>",
    "full width": "game：tic-tac-toe\nplayers：［Ann，Bo］\nMoves：\n　－ Ann：a1　＃角\n<  - Bo: b2\n>",
    "flow": HEAD + "moves: [a1<,\n  {Bo: b2}>]  # short\ntitle: x\n",
    "flow lines": HEAD + "moves: [\n  {note: 'a, ]'},\n  a1<,\n  {Bo: b2}>\n]\n",
    "braces": "{game: tic-tac-toe, moves: [a1<,\n  {Bo: b2}>], players: [Ann, Bo]}\n",
    "json": '{"game":"tic-tac-toe","players":["Ann","Bo"],"moves":[{"Ann":"a1"}<,\n  {"Bo": "b2"}>]}',
}


def _versions(text):
    before, _open, rest = text.partition("<")
    added, _close, after = rest.partition(">")
    return before + after, before + added + after


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_move_is_added_in_the_logs_own_layout_and_undone_to_the_byte(run, write, name):
    before, after = _versions(LAYOUTS[name])
    log = write(before.encode())
    assert run("record", log, input="b2\n").exit_code == 0
    assert log.read_bytes().decode() == after
    assert run("record", log, input="undo\n").exit_code == 0
    assert log.read_bytes().decode() == before


@pytest.mark.parametrize(
    ("before", "kept"),
    [
        (HEAD, HEAD + "moves:\n"),
        (HEAD.rstrip(), HEAD + "moves:\n"),
        (HEAD + "moves:", HEAD + "moves:\n"),
        (HEAD + "moves: []  # soon\n", HEAD + "moves:  # soon\n"),
        (HEAD + "moves: null\n", HEAD + "moves:\n"),
        (HEAD + "moves:\n  # none yet\n", HEAD + "moves:\n  # none yet\n"),
        (HEAD + "notes: |\n  text\n", HEAD + "notes: |\n  text\nmoves:\n"),
        ("# Friday", "# Friday\n" + HEAD + "moves:\n"),
        ("", HEAD + "moves:\n"),
    ],
)
def test_a_log_with_no_moves_gets_a_list(run, write, before, kept):
    run("record", log := write(before.encode()), "--game=tic-tac-toe", "--players=Ann,Bo", input="a1\n")
    assert log.read_text() == kept + "  - round: 1\n  - Ann: a1\n"


@pytest.mark.parametrize("moves", [{}, {"moves": []}, {"moves": None}])
def test_json_stays_json(run, write, moves):
    header = {"game": "tic-tac-toe", "players": ["Ann", "Bo"]}
    run("record", log := write(json.dumps(header | moves, indent=2)), input="a1\nb2\nundo\n")
    assert json.loads(log.read_text()) == header | {"moves": [{"round": 1}, {"Ann": "a1"}]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("moves:\n  - a1  # lucky\n  # later\n", "moves:\n  # lucky\n  # later\n"),
        ("moves:\n  - note: 'a # b'  # c\n", "moves:\n  # c\n"),
        ("moves:\n  - note: |  # a\n      text\n      # more text\n  # b\n", "moves:\n  # a\n  # b\n"),
        ("moves:\n  - expect:\n      # seen\n      round: 1 # yes\n", "moves:\n      # seen\n  # yes\n"),
        ("moves: [a1, # one\n  b2]\n", "moves: [a1 # one\n  ]\n"),
        ("moves: [a1,]\n", "moves: []\n"),
    ],
)
def test_undo_keeps_comments(run, write, before, after):
    run("record", log := write(HEAD + before), input="undo\n")
    assert log.read_text() == HEAD + after


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
def test_the_encoding_and_line_ends_stay(run, write, mark, encoding, end):
    def saved(text):
        return mark + text.replace("\n", end).encode(encoding)

    text = "game: tic-tac-toe\nplayers: [Ann, 小八]\nmoves:\n  - a1\n"
    run("record", log := write(saved(text)), input="b2\n")
    assert log.read_bytes() == saved(text + "  - 小八: b2\n")


@pytest.mark.parametrize(
    "name", ["O'Neil", "a: b", "#1", "Title", "小八", "show", "[x]", "~", "甲：乙", "A:B"]
)
def test_any_name_reads_back(run, write, name):
    log = write(f"game: tic-tac-toe\nplayers: [{json.dumps(name, ensure_ascii=False)}, Bo]\n")
    assert run("record", log, input=f"a1\nb2\n- {name}: c3\n").exit_code == 0
    assert referee.check(log).position["board"] == {"a1": name, "b2": "Bo", "c3": name}


@posix
def test_permissions_and_links_stay(run, write, tmp_path):
    (real := write(HEAD)).chmod(0o640)
    (link := tmp_path / "link.yaml").symlink_to(real.name)
    run("record", link, input="a1\n")
    assert link.is_symlink() and "Ann: a1" in real.read_text()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.yaml", "link.yaml"]


def test_a_read_only_log_is_not_replaced(run, write):
    (log := write(HEAD)).chmod(0o444)
    assert "read-only" in run("record", log, input="a1\n").output
    assert log.read_text() == HEAD


@pytest.fixture
def talk(write):
    log, said = write(HEAD + "moves:\n  - a1\n"), []
    return log, Dialogue(Session.open(LogFile(str(log))), said.append).handle, said


def test_an_edit_made_meanwhile_is_read_and_kept(talk):
    log, type_, said = talk
    log.write_text(edited := HEAD + "moves:\n  - a1\n  - b2 # by hand\n")
    type_("undo")
    assert log.read_text() == edited and "read it again" in said[0]
    type_("c3")
    assert log.read_text() == edited + "  - round: 2\n  - Ann: c3\n"


def test_a_log_broken_meanwhile_is_not_overwritten(talk):
    log, type_, said = talk
    log.write_text("moves: [")
    type_("b2")
    assert log.read_text() == "moves: [" and said[-1].endswith("Not written.")


def test_an_edit_made_during_the_save_is_not_overwritten(talk, monkeypatch):
    log, type_, said = talk
    monkeypatch.setattr(os, "fsync", lambda _handle: log.write_text(HEAD))
    type_("b2")
    assert log.read_text() == HEAD and "changed by another program" in said[-1]


def test_a_full_disk_loses_nothing_and_the_line_can_be_typed_again(talk, monkeypatch):
    def full(_handle):
        raise OSError(28, "No space left on device")

    log, type_, said = talk
    before = log.read_text()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        type_("b2")
    assert "No space left" in said[-1]
    assert (log.read_text(), list(log.parent.iterdir())) == (before, [log])
    type_("b2")
    assert log.read_text() == before + "  - Bo: b2\n"


def test_a_save_locks_other_sessions_out_and_leaves_no_file_behind(talk, monkeypatch):
    log, type_, _said = talk
    lock, replace = FileLock(cache_path(f"lock {log.resolve().parent}"), timeout=0), os.replace

    def locked_replace(*paths):
        with pytest.raises(Timeout):
            lock.acquire()
        replace(*paths)

    monkeypatch.setattr(os, "replace", locked_replace)
    type_("b2")
    with lock:
        assert log.read_text().endswith("Bo: b2\n") and list(log.parent.iterdir()) == [log]


def test_a_log_is_saved_where_no_lock_can_be_had(talk, monkeypatch):
    log, type_, _said = talk
    monkeypatch.setattr("referee.live.storage.cache_path", lambda _key: log / "no folder" / "lock")
    type_("b2")
    assert log.read_text().endswith("Bo: b2\n")
