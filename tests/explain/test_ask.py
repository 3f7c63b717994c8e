"""referee ask."""

import json

import pytest

TRAIN, BONES = "survival-begins", "bad-bones"


@pytest.mark.parametrize(
    ("game", "question", "answer"),
    [
        (TRAIN, "who wins Z8 H4 H6", "Z8 wins: humans lead 10 to 8, so the highest card wins."),
        (TRAIN, "Who wins: z8, h4, h6?", "Z8 wins: humans lead 10 to 8, so the highest card wins."),
        (
            TRAIN,
            "who wins H5 H5 Z1",
            "Nobody wins: player 1 and player 2 tie with H5, and a tie wins nothing.",
        ),
        (TRAIN, "who wins Z3 H4 + Z2", "Z2 wins: zombies lead 5 to 4, so the lowest card wins."),
        (
            TRAIN,
            "who wins H5 Z5 --rules humans-win-ties",
            "H5 wins: a human beats a zombie of the same number. Humans and zombies are level at 5",
        ),
        (
            TRAIN,
            "dies adder Z2 H4 +2 lured Z8",
            "Yes, the character dies: it has 8 zombies, and 6 kill it (its numbers, 2 + 4)",
        ),
        (TRAIN, "dies Z2 H4 lured Z2 Z3", "No: the owner's character lives, with 5 of the 6 zombies"),
        (TRAIN, "dies Z2 H4 lured Z8 --ruling zombie-count=cards", "No: "),
        (
            TRAIN,
            "mission Z2 H4, evacuated H3 H1, 2 masks",
            "Yes, the mission is complete: it has 4 humans (4 needed) and 2 masks",
        ),
        (TRAIN, "mission Z2 H4, evacuated H9, masks Z1", "No: the owner's mission isn't complete"),
        (
            BONES,
            "score 2 floors, 2 houses, wall, dragon damaged, catapult damaged",
            "19: 8 for 2 floors, 6 for 2 houses, 2 for a damaged dragon",
        ),
        (BONES, "score 1 floor 1 house", "7: 4 for 1 floor and 3 for 1 house."),
        (BONES, "score 1 floor, 1 house, dragon, damaged catapult", "11: "),
        (
            BONES,
            "score 1 floor, 1 house, dragon damaged, catapult",
            "11: 4 for 1 floor, 3 for 1 house, 2 for a damaged dragon",
        ),
        (BONES, "score 1 floor, 1 house, 2 walls", "11: "),
        (BONES, "march skeleton L3 b3 right", "The red skeleton from b3 reaches the tower."),
        (TRAIN, "Who wins? Z8 H4 H6", "Z8 wins"),
        (BONES, "score 0 floors, 5 houses", "No score"),
        (
            BONES,
            "march skeleton a2 right, wall b2 rising, wall b1 falling",
            "The skeleton from a2 is turned up by the wall on b2, is turned left by the wall on b1, "
            "and stops on a1.",
        ),
        (
            BONES,
            "march skeleton L2, hero a2",
            "The blue skeleton from slot L2 is destroyed by the hero on a2.",
        ),
        (
            BONES,
            "march skeleton a2 right, tar b2 --rules tar-pit",
            "The skeleton from a2 gets stuck in the tar on b2.",
        ),
        ("屍數列車", "誰贏 屍8 人4 人6 --lang zh-TW", "殭屍 8 獲勝：人類 10 比殭屍 8 多，所以比大。"),
        ("屍數列車", "誰贏屍8人4人6？", "殭屍 8 獲勝"),
        ("屍數列車", "誰贏屍8人4人6？ --lang en", "Z8 wins"),
        ("屍數列車", "who wins Z8 H4 H6", "Z8 wins"),
        (BONES, "score 3 floors, 1 house, 2 walls damaged, catapult, dragon, treasure", "26: "),
        (BONES, "score 2 floors, 2 houses --rules teams", "14: "),
        (TRAIN, "mission Z2 H4, evacuated H4, masks Z5 ?", "No: "),
        ("骷髏來襲", "計分 2層高塔，2座家園，城牆，受損的火龍 --lang zh-TW", "18：2 層高塔 8 分"),
    ],
)
def test_the_answer_comes_first(run, game, question, answer):
    result = run("ask", game, *question.split())
    assert result.exit_code == 0
    assert result.output.startswith(answer)


def test_a_ruling_is_named_only_where_it_changes_the_answer(run):
    found = json.loads(run("ask", TRAIN, "who wins Z5 H5 H5", "--json").output)
    (other,) = found["rulings"]
    assert found["answer"].startswith("Z5 wins")
    assert (other["ruling"], other["reading"], other["answer"][:11]) == (
        "three-way-tie",
        "void",
        "Nobody wins",
    )
    assert "--ruling three-way-tie=void" in run("ask", TRAIN, "who wins Z5 H5 H5").output
    assert "ruling" not in run("ask", TRAIN, "who wins Z8 H4 H6").output


def test_each_way_from_a_dragon_is_told(run):
    found = json.loads(run("ask", BONES, "march skeleton c1 down, dragon c2, hero b2", "--json").output)
    ways = {
        choice["move"].split()[-1]: " ".join(one["text"] for one in choice["story"])
        for choice in found["choices"]
    }
    assert list(ways) == ["up", "down", "left", "right"]
    assert "loses a floor" in ways["down"]
    assert "destroyed by the hero on b2" in ways["left"]
    assert [one["text"] for one in found["certain"]] == ["The dragon on c2 is damaged by this use."]


@pytest.mark.parametrize(
    ("game", "question", "code", "words"),
    [
        (TRAIN, "who wins Z8 Q3", 3, "I can't read 'Q3'"),
        (TRAIN, "who wins", 3, "stops too early"),
        (TRAIN, "who wins " + "H1 " * 7, 2, "3–6 players, not 7"),
        (TRAIN, "who wins Z8 ? H2", 3, "I can't tell"),
        (TRAIN, "dies Z2 H4 lured H3", 3, "I can't read 'lured H3'"),
        (BONES, "score wall", 3, "doesn't give the tower"),
        (BONES, "score 1 floor, 1 house, wall, wall, wall", 2, "more traps than the box"),
        (BONES, "score " + "wall " * 100, 2, "limit of 60 parts"),
        (BONES, "march skeleton b2 down, dragon b2", 2, "resting on the dragon"),
        (BONES, "score 1 floor, 2 floors, 1 house", 3, "both '1 floors' and '2 floors'"),
        (TRAIN, "mission Z3 H4, evacuated H4, 2 masks, masks Z3 H1", 2, "given twice"),
        (BONES, "who knows", 2, "don't cover this"),
    ],
)
def test_what_cannot_be_answered_says_why(run, game, question, code, words):
    result, data = run("ask", game, question), run("ask", game, question, "--json")
    assert (result.exit_code, data.exit_code) == (code, code)
    assert words in result.output
    assert words in json.loads(data.output)["problem"]["message"]


def test_a_choice_is_asked_for_in_words_though_the_skeleton_has_no_tile(run):
    output = run("ask", BONES, "march skeleton a2 right, catapult b2").output
    assert "The player is to choose whom the catapult on b2 throws at." in output
    assert output.count("is damaged") == 1


def test_lint_tries_a_rulesets_own_examples(run, write):
    variant = (
        'game "Asking" extends tic-tac-toe\nquestion marks "marks {cell: Cell}"\n  example "mraks b2"\n'
        "  play mark(cell)\n"
    )
    assert "this example can't be answered" in run("lint", write(variant, "a.rules")).output
    assert "example" not in run("lint", write(variant.replace("mraks", "marks"), "b.rules")).output


def test_with_no_question_it_lists_examples(run):
    assert "  referee ask survival-begins who wins Z8 H4 H6" in run("ask", TRAIN).output.splitlines()


def test_a_house_rule_answers_through_the_games_own_rules(run, write):
    variant = write(
        'game "Tall" extends bad-bones\nreplace rule final-score "Ten a floor."\n'
        '  score "floors": 10 * tower\n',
        "tall.rules",
    )
    assert run("ask", variant, "score 3 floors").output.startswith("30: 30 for floors.")


def test_a_bug_under_another_reading_spoils_only_that_readings_answer(run, write):
    rules = write(
        """
        game "Ours" extends bad-bones
        ruling tax "The tower is taxed."
          untaxed "It isn't."
          taxed "It is."
        scoring
          rule taxes "A tax is paid."
            when ruling tax is taxed
            score "tax": 1 / (tower - 1)
        """,
        "ours.rules",
    )
    usual = run("ask", rules, "score 1 floor 1 house")
    assert (usual.exit_code, usual.output[:3], "--ruling tax" in usual.output) == (0, "7: ", False)
    assert "--ruling tax=taxed" in run("ask", rules, "score 2 floors 1 house").output
    broken = run("ask", rules, "score 1 floor 1 house", "--ruling", "tax=taxed")
    assert broken.exit_code == 2 and "ours.rules:8" in broken.output
