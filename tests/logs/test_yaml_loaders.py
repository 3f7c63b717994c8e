"""A log reads the same with libyaml and without it, as in a browser."""

import json
from random import Random

import pytest
import yaml

from referee import yamlfile
from referee.errors import Unreadable
from referee.logs.spelling import mend_punctuation

pytestmark = pytest.mark.skipif(not yaml.__with_libyaml__, reason="PyYAML has only its pure loader here")

HEAD = "game: tic-tac-toe\nplayers: [Ann, Bo]\n"
TEXTS = [
    HEAD + "moves:\n  - Ann: a1  # first\n  - note: it's so\n"
    "  - expect: {round: 1, players: {Bo: {hand: [H4, '?']}}}\n",
    HEAD + 'notes: |\n  one\n  two\nmoves: [{Ann: plays ?}, Bo: shows ? H4,\n  b2]\ntitle: "a \\u4e00"\n',
    json.dumps({"game": "tic-tac-toe", "players": ["😀", "Bo"], "moves": [{"😀": "a1"}]}, indent="\t"),
]
PIECES = [
    *"\t\t\t??? \n:,-#[]{}'\"\\|>&*!%@`一😀",
    "\\ud83d",
    "\\ud83d\\ude00",
    ": ",
    "- ",
    "? ",
    "\n\t",
    " ?",
]


def read(text, loader, monkeypatch):
    monkeypatch.setattr(yamlfile, "_Loader", loader)
    try:
        return yamlfile.Document(mend_punctuation(text), "game.yaml").root
    except Unreadable:
        return Unreadable


def damaged(random):
    text = random.choice(TEXTS)
    for _change in range(random.randint(1, 3)):
        at = random.randrange(len(text))
        text = text[:at] + random.choice(PIECES) + text[at + random.randint(0, 1) :]
    return text


def test_both_loaders_read_damaged_logs_alike(monkeypatch):
    random = Random(1)
    for text in (damaged(random) for _case in range(3_000)):
        assert read(text, yaml.CBaseLoader, monkeypatch) == read(text, yamlfile._PureLoader, monkeypatch), (
            text
        )


@pytest.mark.parametrize("pure", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "game:\ttic-tac-toe\t\nplayers: [😀,\tBo]\t# two\nmoves:\n\t\n\t# none yet\n  -\t😀:\ta1\t\n",
        "game: tic-tac-toe\nplayers: [😀, Bo]\nmoves: [{note: why?}, {note: what ? that},\n\t😀: a1]\n",
        TEXTS[2],
    ],
    ids=["tabs", "question marks", "JSON"],
)
def test_what_one_loader_would_refuse_is_read_by_both(check, monkeypatch, text, pure):
    monkeypatch.setattr(yamlfile, "_Loader", yamlfile._PureLoader if pure else yaml.CBaseLoader)
    report = check(text.encode())
    assert (report.verdict, report.owed[0].player, list(report.scores)) == ("legal", "Bo", ["😀", "Bo"])
