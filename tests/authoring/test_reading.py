"""Hover, go to definition, colours and the outline."""

import marshal
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from conftest import ROOT
from typist import BUNDLED_VARIANT, VARIANT, covered

from referee.authoring.editor.buffers import Buffer, Buffers
from referee.authoring.editor.symbols import Symbols
from referee.authoring.lint import static_findings
from referee.language.compiler import compile_ruleset
from referee.language.loader import FileLoader

RULE = VARIANT + 'after rule dragon-repels\n  rule mine "Mine."\n'
with_and_without_mistakes = pytest.mark.parametrize("rest", ["\n", "\ndefine a = towr\n?\n"])


@with_and_without_mistakes
@pytest.mark.parametrize(
    "text, file, name, line",
    [
        (RULE + "    when tow‸er > 0", "castle", "tower", "tower: 0 to"),
        (RULE + "    when towr + trap-on‸(cell)", "castle", "trap-on", "define trap-on"),
        (RULE + "    when ‸trap-on(cell) is", "castle", "trap-on", "define trap-on"),
        (RULE + "    when trap.kind is w‸all", "castle", "wall", "wall  "),
        (RULE + "    when trap.dam‸aged", "castle", "damaged", "damaged = no"),
        (RULE + "    when c‸ell is hero", "castle", "cell", "action enters"),
        (RULE + '    say player "😀 {tr‸ap}"', "castle", "trap", "let trap"),
        (RULE + "    do st‸ops(skeleton, cell)", "castle", "stops", "action stops"),
        (RULE + "    ask player to re‸pel(skeleton)", "castle", "repel", "move repel"),
        (RULE + "    when option fl‸oors > 1", "castle", "floors", "option floors"),
        (RULE + "    when phase is ma‸rch", "castle", "march", "phase march"),
        (RULE + "    when ruling dragon-split is tog‸ether", "castle", "together", "together"),
        (RULE + "    let 甲 = 1\n    when yes\n      and 甲‸ > 0", "mine", "甲", "let 甲"),
        (VARIANT + "define a = some one in traps where o‸ne.damaged", "mine", "one", "define a"),
        (VARIANT + 'move m "😀 {spot: Cell}"\n  choose sp‸ot from Cell', "mine", "spot", "move m"),
        (VARIANT + "define b(one: Tr‸ap) = 1", "castle", "Trap", "piece Trap"),
        (VARIANT + 'replace rule hero-st‸ep "Mine."', "castle", "hero-step", "rule hero-step"),
        (VARIANT + 'reword rule hero-st‸ep "Mine."', "castle", "hero-step", "rule hero-step"),
        (VARIANT + 'rule mine "M."\n  rule hero-st‸ep doesn\'t apply', "castle", "hero-step", "rule hero"),
        (VARIANT + "landmark gate = a1\ndefine b = ga‸te", "mine", "gate", "landmark"),
        (VARIANT + "drop rule hero-st‸ep", "castle", "hero-step", "rule hero-step"),
        (VARIANT + "add to kind Trap‸Kind", "castle", "TrapKind", "kind TrapKind"),
        (VARIANT + "option flo‸ors = 2", "castle", "floors", "option floors"),
        (VARIANT + "replace define out = no\ndefine b = o‸ut", "mine", "out", "replace define"),
        (BUNDLED_VARIANT + "define b = trap-‸on(c3)", "bad-bones", "trap-on", "define trap-on"),
        ('game "Mine" extends bad-b‸ones', "bad-bones", 'game "Bad Bones"', "game"),
    ],
)
def test_a_name_leads_to_its_declaration(typist, text, rest, file, name, line):
    found = typist.ask("definition", text + rest)
    path = Path(unquote(urlparse(found["uri"]).path))
    there = text.replace("‸", "") if file == "mine" else path.read_text(encoding="utf-8")
    assert (path.stem, covered(there, found["range"])) == (file, name)
    assert there.split("\n")[found["range"]["start"]["line"]].strip().startswith(line)


@with_and_without_mistakes
@pytest.mark.parametrize(
    "text, shown",
    [
        (VARIANT + "before rule wall-de‸flects", "A wall is a diagonal mirror"),
        (VARIANT + "define b = oppo‸nents", "opponents: list of Player\ndefine opponents = players without"),
        (VARIANT + "define b‸ = count(traps)", "b: Number"),
        (VARIANT + "define b = option fl‸oors", "Floors in the tower at the start."),
        (VARIANT + "define b = pla‸yers", "players: list of Player"),
        (VARIANT + "define b = some o‸ne in traps", "one: Trap"),
        (RULE + '    say player "{skeleton.ti‸le}"', "tile: Tile"),
    ],
)
def test_hover_has_a_sentence_or_a_type(typist, text, rest, shown):
    assert shown in typist.hover(text + rest)


def test_a_sentence_stays_text(typist):
    found = typist.ask("hover", VARIANT + 'replace move step "x"\n  rule mi‸ne "![a](b) <b>"')
    assert found["contents"] == {"kind": "plaintext", "value": "rule mine\n![a](b) <b>"}


@pytest.mark.parametrize("text", ["wh‸en yes", "when to‸wr", "# to‸wer", 'note "{to‸wer}"'])
def test_other_words_have_no_hover_or_declaration(typist, text):
    assert typist.hover(f"{RULE}    {text}") is typist.ask("definition", f"{RULE}    {text}") is None


@with_and_without_mistakes
def test_colours(typist, rest):
    text = RULE + "    say player “😀｛trap.kind｝!” when wall in supply\n      and tower > 1 ＃ 註"
    found = typist.colours(text + rest)
    assert found[4:7] == [("after", "keyword"), ("rule", "keyword"), ("dragon-repels", "class")]
    assert found[10:25] == [
        *(("say", "keyword"), ("player", "variable"), ("“😀", "string"), ("trap", "variable")),
        *(("kind", "property"), ("!”", "string"), ("when", "keyword"), ("wall", "enumMember")),
        *(("in", "keyword"), ("supply", "property"), ("and", "keyword"), ("tower", "property")),
        *((">", "operator"), ("1", "number"), ("＃ 註", "comment")),
    ]


def test_a_half_typed_line_keeps_its_colours(typist):
    found = typist.colours(RULE + "    when tower is")
    assert found[-3:] == [("when", "keyword"), ("tower", "property"), ("is", "keyword")]


@pytest.mark.parametrize("path", sorted(ROOT.glob("rulesets/*.rules")), ids=lambda path: path.stem)
def test_only_words_of_the_language_are_coloured_as_keywords(typist, path):
    grammar = (ROOT / "grammar/rules.lark").read_text(encoding="utf-8")
    reference = (ROOT / "docs/rules/language.md").read_text(encoding="utf-8")
    found = {word for word, kind in typist.colours(path.read_text(encoding="utf-8")) if kind == "keyword"}
    assert "rule" in found and {word for word in found if word not in grammar + reference} == set()


@pytest.mark.parametrize("base", ['"castle.rules"', "nothing"])
def test_the_outline_has_the_files_own_lines(typist, base):
    def names(symbols):
        return [(one["name"], names(one["children"])) if one["children"] else one["name"] for one in symbols]

    text = RULE + "    when (\nreplace define out =\n  no\neach player has\n  gold = 0\n"
    found = typist.ask("documentSymbol", text.replace('"castle.rules"', base))
    assert names(found)[1:] == [("after rule dragon-repels", ["mine"]), "out", ("each player has", ["gold"])]
    assert [(one["range"]["start"]["line"], one["range"]["end"]["line"]) for one in found[1:3]] == [
        (1, 3),
        (4, 5),
    ]
    assert found[1]["children"][0]["detail"] == "Mine."


@pytest.mark.parametrize("path", sorted(ROOT.glob("rulesets/*.rules")), ids=lambda path: path.stem)
def test_reading_the_tree_leaves_what_is_compiled_from_it(path):
    buffer = Buffer(path.as_uri(), path, path.read_text(encoding="utf-8"), 1, True)
    build = Buffers().build(buffer, [path])
    assert Symbols(buffer, build).words and build.machine.traced
    wanted = compile_ruleset([path], FileLoader())[0].traced
    assert marshal.loads(build.ruleset.traced.code) == marshal.loads(wanted.code)


@pytest.mark.parametrize("name", ["tar-pit", "cure", "portals", "teams"])
def test_lint_needs_none_of_the_rules_that_are_left_out_for_it(name):
    path = ROOT / f"rulesets/variants/{name}.rules"
    build = Buffers().build(Buffer(path.as_uri(), path, "", 1, True), [path])
    assert static_findings(build.machine_for_lint()) == static_findings(build.machine)


def test_a_new_translation_is_seen(write):
    path, buffers = write('game "Mine" extends tic-tac-toe', "mine.rules"), Buffers()
    buffer = Buffer(path.as_uri(), path, "", 1, True)
    assert buffers.build(buffer, [path]) is buffers.build(buffer, [path])
    write("not a catalogue", "mine.zh-TW.po")
    assert "can't be read" in buffers.build(buffer, [path]).merged.mistakes[0].message
