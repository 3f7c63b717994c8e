import re

import pytest
from conftest import ROOT

from referee.language.loader import bundled_rulesets

VARIANTS = [name for name, path in bundled_rulesets().items() if path.parent.name == "variants"]
# A variant is compiled with its base, so most cases have a small one.
CASTLE_FILE = ROOT / "tests/authoring/castle.rules"
CASTLE = f'"{CASTLE_FILE.as_posix()}"'


@pytest.fixture
def changes(run, write):
    """The points that are read out for a variant's lines."""

    def changes(base, lines):
        result = run("diff", write(f'game "Ours" extends {base}\n{lines}\n', "ours.rules"))
        assert result.exit_code == 0, result.output
        return [
            " ".join(point.split())
            for point in result.output.partition("These questions")[0].split("\n- ")[1:]
        ]

    return changes


@pytest.mark.parametrize(
    ("base", "lines", "wanted"),
    [
        (CASTLE, "players 2 to 6", ["The game was for 2 players, and is now for 2 to 6 players."]),
        (CASTLE, "option floors = 6", ["Floors in the tower at the start: was 4, now 6."]),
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
            CASTLE,
            "ruling dragon-split is together",
            [
                "A ruling changes: Several skeletons meet one dragon. "
                "Was: The owner picks a direction for each. Now: They all go the same way."
            ],
        ),
        (
            CASTLE,
            "add to kind TrapKind\n  dragon 2",
            ["For dragon, copies: was 1, now 2."],
        ),
        ("bad-bones", "add to table arrow\n  a3 up", ["In the table arrow, for a3: was none, now up."]),
        ("bad-bones", "replace define tiles-a-slot = 10", ["“tiles-a-slot”: was 12, now 10."]),
        (CASTLE, "each player has\n  hero: Cell = b2", ["“hero” at the start: was c3, now b2."]),
        (CASTLE, "each player has\n  coins = 3", ["Each player now has: coins, starting at 3."]),
        (
            CASTLE,
            "drop rule dragon-repels",
            ["This no longer holds: A dragon repels."],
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
            CASTLE,
            "replace define opponents = [next(player)]",
            ["Worked out differently: “opponents”. Was: players without player Now: [next(player)]"],
        ),
        (
            CASTLE,
            "option floors = 2\nreplace define opponents = [next(player)]",
            ["Floors in the tower at the start: was 4, now 2.", "Also worked out differently: “opponents”."],
        ),
    ],
    ids=lambda value: "castle" if value == CASTLE else None,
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


BONES_FILE = ROOT / "rulesets/bad-bones.rules"


@pytest.mark.parametrize(
    ("path", "old", "new", "wanted"),
    [
        (CASTLE_FILE, "# The base", "# Only a comment", "plays the same as"),
        (CASTLE_FILE, "take 1 from tower", "take 2 from tower", "A number in it was 1, now 2."),
        (BONES_FILE, "tiles: 4 from bag", "tiles: 5 from bag", "the move “draws <tiles>” was 4, now 5."),
        (CASTLE_FILE, '"hero {cell', '"walks {cell', "Was: “hero <cell>”\n  Now: “walks <cell>”"),
        (CASTLE_FILE, "{target} is not an opponent", "that is no opponent", "plays the same as"),
        (
            BONES_FILE,
            "  at the end\n    rule fired-traps-wear",
            "    rule fired-traps-wear",
            "works differently: Each trap that fired",
        ),
        (CASTLE_FILE, "phase march: all at once", "phase march: in turn", "Now: In turn, a player must"),
        (CASTLE_FILE, ": the first rule that fits", "", "differently: “enters”"),
    ],
)
def test_an_edited_copy_is_compared_with_its_original(run, write, path, old, new, wanted):
    text = path.read_text(encoding="utf-8")
    assert old in text
    assert wanted in run("diff", path, write(text.replace(old, new).encode(), "copy.rules")).output


def test_rules_that_change_places_are_told(run, write):
    one, two = (
        '  rule one "One."\n    when round is 5\n    end the game\n',
        '  rule two "Two."\n    set board[a1] to none\n',
    )
    head = 'game "Ours" extends tic-tac-toe\nafter every round\n'
    output = run("diff", write(head + one + two, "a.rules"), write(head + two + one, "b.rules")).output
    assert output.endswith("- Two rules change places.\n  Now first: Two.\n  After it: One.\n")
