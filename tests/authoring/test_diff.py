import re

import pytest
from conftest import ROOT

from referee.language.loader import bundled_rulesets

VARIANTS = [name for name, path in bundled_rulesets().items() if path.parent.name == "variants"]


@pytest.fixture
def changes(run, write):
    """The points that are read out for a variant's lines."""

    def changes(base, lines):
        result = run("diff", write(f'game "Ours" extends {base}\n{lines}\n', "ours.rules"))
        assert result.exit_code == 0, result.output
        return [" ".join(point.split()) for point in result.output.split("\n- ")[1:]]

    return changes


@pytest.mark.parametrize(
    ("base", "lines", "wanted"),
    [
        ("bad-bones", "players 2", ["The game was for 2 to 6 players, and is now for 2 players."]),
        ("bad-bones", "option floors = 6", ["Floors in the tower at the start: was 4, now 6."]),
        (
            "survival-begins",
            "add to table targets\n  3 10",
            [
                "The option target: was 12 with 3 playing, 11 with 4 playing, 9 with 5 playing, "
                "8 with 6 playing, "
                "now 10 with 3 playing, 11 with 4 playing, 9 with 5 playing, 8 with 6 playing.",
                "In the table targets, for 3: was 12, now 10.",
            ],
        ),
        (
            "bad-bones",
            "ruling dragon-split is together",
            [
                "A ruling changes: Several skeletons meet one dragon in one phase. "
                "Was: The owner picks a direction for each. Now: They all go the same way."
            ],
        ),
        (
            "bad-bones",
            'add to kind TrapKind\n  dragon 2 3 2 "diamond" "purple"',
            ["For dragon, copies: was 1, now 2."],
        ),
        ("bad-bones", "add to table arrow\n  a3 up", ["In the table arrow, for a3: was none, now up."]),
        ("bad-bones", "replace define tiles-a-slot = 10", ["“tiles-a-slot”: was 12, now 10."]),
        ("bad-bones", "each player has\n  hero: Cell = b2", ["“hero” at the start: was c3, now b2."]),
        ("bad-bones", "each player has\n  coins = 3", ["Each player now has: coins, starting at 3."]),
        (
            "bad-bones",
            "drop rule trap-not-on-trap",
            ["This no longer holds: No trap may be placed on another."],
        ),
        (
            "tic-tac-toe",
            'after rule empty-cell\n  rule no-centre "Not the centre."\n    require cell is not b2 else "no"',
            ["A new rule: Not the centre."],
        ),
        (
            "tic-tac-toe",
            'replace rule empty-cell "Mark any cell."\n  set board[cell] to player',
            ["A rule changes. Was: Mark an empty cell. Now: Mark any cell."],
        ),
        (
            "tic-tac-toe",
            'replace rule empty-cell "Mark an empty cell."\n  set board[cell] to player',
            ["This rule reads the same, but works differently: Mark an empty cell."],
        ),
        (
            "tic-tac-toe",
            'replace rule take-turns "Mark or pass."\n  may mark',
            [
                "The play phase changes. Was: In turn, a player must play “<cell>”. "
                "Now: In turn, a player may play “<cell>”.",
                "A rule changes. Was: The players mark a cell each in turn. The first player listed starts. "
                "Now: Mark or pass.",
            ],
        ),
        (
            "tic-tac-toe",
            'replace define has-line = board[b2] is player\n  note "The centre alone counts as a line."',
            ["The centre alone counts as a line."],
        ),
        (
            "bad-bones",
            "replace define opponents = [next(player)]",
            ["Worked out differently: “opponents”. Was: players without player Now: [next(player)]"],
        ),
        (
            "bad-bones",
            "option draws = 2\nreplace define opponents = [next(player)]",
            ["Tiles drawn each round: was 3, now 2.", "Also worked out differently: “opponents”."],
        ),
    ],
)
def test_a_change_is_told_in_players_words(changes, base, lines, wanted):
    assert changes(base, lines) == wanted


@pytest.mark.parametrize("name", VARIANTS)
def test_a_bundled_variant_reads_aloud(run, name):
    result = run("diff", name)
    assert result.exit_code == 0 and "\n- " in result.output
    assert not re.search(r"[{}\[\]=_]|None|True|False|\w\.\w|\bdefine\b", result.output)


def test_two_rulesets_are_compared_in_the_order_given(run):
    assert run("diff", "bad-bones", "childrens-game").output == run("diff", "childrens-game").output
    assert "was 4, now 6" in run("diff", "bad-bones", "childrens-game").output
    assert "was 6, now 4" in run("diff", "childrens-game", "bad-bones").output


def test_a_variant_of_a_variant_is_compared_with_what_it_extends(changes):
    assert changes("childrens-game, tar-pit", "option floors = 7") == [
        "Floors in the tower at the start: was 6, now 7."
    ]


def test_two_different_games_can_be_compared(run):
    output = run("diff", "bad-bones", "survival-begins").output
    assert "The board is different." in output and "The march phase is gone." in output


def test_a_game_alone_has_nothing_to_differ_from(run):
    result = run("diff", "othello")
    assert result.exit_code == 2 and "name two rulesets" in result.output


@pytest.mark.parametrize(
    ("old", "new", "wanted"),
    [
        ("# ---- Moves", "# Only a comment", "plays the same as"),
        (
            'score "{tower} floor(s)": 4 * tower',
            'score "{tower} floor(s)": 5 * tower',
            "A number in it was 4, now 5.",
        ),
        ("random tiles: 4 from bag", "random tiles: 5 from bag", "the move “draws <tiles>” was 4, now 5."),
        ('"hero {cell: Cell}"', '"walks {cell: Cell}"', "Was: “hero <cell>”\n  Now: “walks <cell>”"),
        ("{trap.at} is the tower", "that is the tower", "plays the same as"),
        (
            "  at the end\n    rule fired-traps-wear",
            "    rule fired-traps-wear",
            "works differently: Each trap that fired",
        ),
        ("phase hero: all at once", "phase hero: in turn", "Now: In turn, a player must"),
        (
            "action wears(trap: Trap): the first rule that fits",
            "action wears(trap: Trap)",
            "differently: “wears”",
        ),
    ],
)
def test_an_edited_copy_is_compared_with_its_original(run, write, old, new, wanted):
    text = (ROOT / "rulesets" / "bad-bones.rules").read_text(encoding="utf-8")
    assert old in text
    assert wanted in run("diff", "bad-bones", write(text.replace(old, new).encode(), "copy.rules")).output


def test_rules_that_change_places_are_told(run, write):
    one, two = (
        '  rule one "One."\n    when round is 5\n    end the game\n',
        '  rule two "Two."\n    set board[a1] to none\n',
    )
    head = 'game "Ours" extends tic-tac-toe\nafter every round\n'
    output = run("diff", write(head + one + two, "a.rules"), write(head + two + one, "b.rules")).output
    assert output.endswith("- Two rules change places.\n  Now first: Two.\n  After it: One.\n")
