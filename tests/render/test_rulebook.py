import re
import sys
from functools import cache

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt
from rich.cells import cell_len

from referee.cli import main
from referee.language.loader import bundled_rulesets
from referee.logs.setting import load_machine
from referee.render.chapters import rulebook_blocks
from referee.render.document import format_text
from referee.render.rulebook import Rulebook

ODD = """
    game "Odd [bold]names[/bold] <b>" extends tic-tac-toe
    after rule empty-cell
      rule odd "A | bar, <script>, *stars*, [a](link) and \u202e backwards."
        require cell is not b2 else "``` | no"
    """


def spaced(text):
    return " ".join(text.split())


def test_the_list_has_every_ruleset_under_its_game(run):
    output = run("rules").output
    for name in bundled_rulesets():
        assert f"\n  {name} " in output
    assert "bad-bones 2 to 6 players Bad Bones" in spaced(output)
    assert (
        output.index("Variants of Bad Bones") < output.index("tar-pit") < output.index("Variants of Survival")
    )


@pytest.mark.parametrize("name", bundled_rulesets())
def test_a_rulebook_has_every_rule_note_and_reading(run, name):
    ruleset, output = load_machine([name]).ruleset, spaced(run("rules", name).output)
    for rule in ruleset.rules.values():
        assert f"{rule.name} {rule.standing} {rule.sentence}" in output
        assert all(note.text in output for note in rule.notes)
    for ruling in ruleset.rulings.values():
        assert f"{ruling.default} {ruling.readings[ruling.default]} (the default)" in output


def test_a_rulebook_has_the_numbers_notation_and_assumptions(run):
    output = spaced(run("rules", "bad-bones").output)
    assert "For 2 to 6 players." in output
    assert "floors 4 1 to 1000, for each player" in output
    assert "trap all at once may: places <trap> or retrieves <cell>" in output
    assert "wall 2 2 1 (assumed)" in output
    assert "rising right up" in output
    assumed = output.partition("What is assumed")[2]
    assert "bag-runs-low" in assumed and "12 tiles" in assumed and "damaged-stars is 1 for wall" in assumed
    assert "12 with 3 playing, 11 with 4 playing" in run("rules", "survival-begins").output


def test_one_rule_has_its_logic_and_where_it_stands(run):
    output = run("rules", "bad-bones", "Dragon-Repels").output
    line = load_machine(["bad-bones"]).ruleset.rules["dragon-repels"].place.line
    assert output.startswith("rule dragon-repels (printed): A dragon's owner picks a direction")
    assert "Note: (inferred) Any space will do" in output
    assert f"The action enters, at bad-bones.rules:{line}\n  when trap.kind is dragon\n" in output
    assert "The move repel, continued\n" in output
    assert output.endswith("wall-deflects, catapult-throws.\n")


def test_a_ruling_can_be_looked_up_too(run):
    assert "It is consulted by: dragon-repels." in run("rules", "bad-bones", "dragon-split").output


@pytest.mark.parametrize(
    ("words", "hint"), [(("bad-bone",), "'bad-bones'?"), (("bad-bones", "hero-stpe"), "'hero-step'?")]
)
def test_a_misspelt_name_gets_a_suggestion(run, words, hint):
    result = run("rules", *words)
    assert result.exit_code == 2
    assert hint in result.output


def test_an_authors_text_stays_text(run, write):
    path = write(ODD, "odd.rules")
    output = run("rules", path).output
    assert output.startswith("Odd [bold]names[/bold] <b>\n") and "\u202e" not in output
    html = MarkdownIt().enable("table").render(run("rules", path, "--markdown").output)
    assert "<h1>Odd [bold]names[/bold] &lt;b&gt;</h1>" in html
    assert "<td>A | bar, &lt;script&gt;, *stars*, [a](link) and \ufffd backwards.</td>" in html
    assert "<td><code>&lt;cell&gt;</code></td>" in html
    html = MarkdownIt().render(run("rules", path, "odd", "--markdown").output)
    assert "``` | no&quot;\n</code></pre>" in html


def test_a_terminal_gets_lines_that_fit(monkeypatch):
    monkeypatch.setenv("COLUMNS", "72")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    text = format_text(rulebook_blocks(Rulebook(load_machine(["bad-bones"]))))
    assert max(map(cell_len, text.splitlines())) <= 72
    assert "…" not in text


def test_the_shell_completes_rulesets_and_rules():
    def complete(line):
        words = line.split()
        env = {"_REFEREE_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(len(words) - 1)}
        return CliRunner().invoke(main, env=env, prog_name="referee").output.split()

    for command in ("rules", "lint", "diff", "schema"):
        assert complete(f"referee {command} tic") == ["plain,tic-tac-toe"]
    assert complete("referee rules tic-tac-toe emp") == ["plain,empty-cell"]


def test_a_define_is_listed_and_can_be_printed(run):
    assert "opponents" in run("rules", "bad-bones").output
    assert "define opponents = players without player" in run("rules", "bad-bones", "opponents").output


def test_a_rulebook_begins_with_the_set_up(run):
    @cache
    def set_up(name):
        return spaced(run("rules", name).output.partition("Set-up")[2].partition("\nRules")[0])

    assert "starts with hero c3 tower 4 houses 5 supply wall, wall, catapult" in set_up("bad-bones")
    assert "opening-skeletons" in set_up("bad-bones") and "hero-step" not in set_up("bad-bones")
    assert "tower 6" in set_up("childrens-game")
    for phrase in ("conductor player 1", "opening-hand", "new-character"):
        assert phrase in set_up("survival-begins")


def test_a_note_on_a_define_is_in_the_rulebook_and_can_be_found(run):
    for words in ([], ["total"]):
        assert "tiles-a-slot (assumed) The bag holds 12" in spaced(run("rules", "bad-bones", *words).output)


@pytest.mark.parametrize(
    ("words", "found", "left_out"),
    [
        ("survival-begins tie", ["total-tie", "void-round", "ruling own-tie"], "empty-table"),
        ("survival-begins Ties", ["void-round"], "empty-table"),
        ("bad-bones tie", ["tie-break"], "cemetery-empties"),
        (
            "骷髏來襲 火龍",
            ["dragon-air-drop", "trap-not-on-skeleton", "ruling dragon-split"],
            "wall-deflects",
        ),
        ("bad-bones dragon 受損", ["dragon-air-drop"], "dragon-repels"),
        ("bad-bones 投石機", ["catapult-throws"], "dragon-repels"),
        ("bad-bones tower", ["tower: 0 to 1000", "tower-raid", "Floors in the tower"], "wall-deflects"),
        ("bad-bones 火龍空降", ["rule dragon-air-drop", "when trap.kind is dragon"], "Rules"),
        ("bad-bones dragon --lang zh-TW", ["火龍空降", "裁定「火龍擊退的方向」"], "城牆讓骷髏轉彎"),
    ],
)
def test_words_in_either_language_find_rules(run, words, found, left_out):
    output = run("rules", "--lang", "en", *words.split()).output
    output = re.sub(r"(?s)\AThe nearest questions.*?\nRules\n", "", output)
    assert [phrase for phrase in found if phrase not in output] == []
    assert left_out not in output


def english(text):
    """Cells and the codes of tiles and cards have one letter."""
    return set(re.findall("[A-Za-z][A-Za-z-]+", text))


def test_the_chinese_list_has_only_commands_and_rulesets_names(run):
    assert english(run("rules", "--lang", "zh-TW").output) == {
        "referee",
        "rules",
        "diff",
        *bundled_rulesets(),
    }


@pytest.mark.parametrize("name", bundled_rulesets())
def test_a_chinese_rulebook_has_no_english(run, name):
    assert english(run("rules", name, "--lang", "zh-TW").output) == set()


@pytest.mark.parametrize("name", ["bad-bones", "survival-begins"])
def test_nothing_that_is_looked_up_in_chinese_has_english(run, name):
    book = Rulebook(load_machine([name]))
    for word in (*book.ruleset.rules, *(entry.name for entry in book.declarations if entry.name)):
        result = run("rules", name, word, "--lang", "zh-TW")
        assert (result.exit_code, english(result.output.replace("--source", ""))) == (0, set()), word


def test_source_gives_an_author_the_names_and_the_logic_in_chinese(run):
    assert (
        "when cell is hero" in run("rules", "bad-bones", "骷髏撞上英雄", "--source", "--lang", "zh-TW").output
    )
    assert "骷髏撞上英雄（hero-guards）" in run("rules", "bad-bones", "--source", "--lang", "zh-TW").output
