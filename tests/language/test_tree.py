"""The checked tree: ids, spans, types and bindings, and that nothing depends on how the text was spaced."""

import re
from pathlib import Path

import pytest
from conftest import ROOT

from referee.language.compiler import compile_ruleset
from referee.language.loader import BufferLoader, bundled_rulesets
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning
from referee.logs.setting import load_machine

RULES = """\
game "Test"
players 1
each player has
  size = 0
define twice(size: Number) = size * 2
phase play: in turn
  must act
move act "acts"
  rule acting "Acting."
    when twice(size) < 9
    for each size in [1, 2]
      add size to player.size
"""


@pytest.fixture(scope="module")
def tree():
    return compile_ruleset([Path("test.rules")], BufferLoader({"test.rules": RULES}))[0].tree


def test_each_use_of_a_name_is_bound_to_its_own_declaration(tree):
    uses = [node for node in tree.nodes if isinstance(node, ex.Reference) and node.name == "size"]
    declared = [tree.nodes[use.binding.node].place.line for use in uses]
    assert sorted(zip((use.place.line for use in uses), declared, strict=True)) == [
        (5, 5),
        (10, 4),
        (12, 4),
        (12, 11),
    ]
    assert {use.binding.meaning for use in uses} == {Meaning.LOCAL, Meaning.PLAYER_STATE}


def test_a_node_has_its_type_and_its_place(tree):
    (when,) = tree.find("acting", ln.WhenLine)
    call = when.condition.left
    assert (str(when.condition.type), str(call.type)) == ("yes or no", "Number")
    assert (call.text, call.place.line, call.place.column, call.place.width) == ("twice(size)", 10, 9, 11)


@pytest.mark.parametrize("name", bundled_rulesets())
def test_every_node_is_found_by_its_id(name):
    tree = load_machine([name]).ruleset.tree
    nodes = [node for line in tree.lines() for node in line.walk()]
    assert len(nodes) > 50
    assert [node for node in nodes if tree.nodes[node.id] is not node] == []


def respaced(text):
    """With two spaces wherever a line has one, outside quotes."""

    def widen(found):
        return found[0] if found[0][0] in '"#' else "  "

    return re.sub(r'"[^"\n]*"|#.*|(?<=\S) ', widen, text)


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins"])
def test_more_spaces_change_no_answer(game, write, run):
    rules = write(
        respaced((ROOT / "rulesets" / f"{game}.rules").read_text(encoding="utf-8")), f"{game}.rules"
    )
    telling = (ROOT / "rulesets" / f"{game}.telling").read_text(encoding="utf-8")
    write(respaced(telling), f"{game}.telling")
    assert "the  first  rule  that  fits" in rules.read_text(encoding="utf-8")
    assert "plays the same" in run("diff", game, rules).output
    logs = [path.read_text(encoding="utf-8") for path in sorted((ROOT / "scenarios" / game).glob("*.yaml"))]
    logs = [log for log in logs if f"\ngame: {game}\n" in log and "players: [Ann]" not in log]
    assert len(logs) > 40
    for log in logs:
        told = run("explain", write(log)).output
        assert (
            run("explain", write(log.replace(f"\ngame: {game}\n", f"\ngame: {game}.rules\n"))).output == told
        )


def test_a_second_space_in_the_first_rule_that_fits_loses_no_step(write, run):
    rules = RULES.partition("    when")[0] + (
        "    do settle\naction settle: the first rule  that fits\n"
        '  rule excused "Nothing happens at first."\n    when size is 0\n'
        '  rule grows "It grows."\n    add 1 to size\n'
    )
    write(rules, "test.rules")
    assert (
        "it outranks grows"
        in run("explain", write("game: test.rules\nplayers: [Ann]\nmoves: [acts]"), "--trace").output
    )
