"""Questions and tables in a player's own words. The wordings here are model-written."""

import json
import re
from random import Random

import pytest

from referee.errors import RefereeError
from referee.explain.reply import reply_to
from referee.explain.search import index_of
from referee.language.loader import FAQ_SUFFIX
from referee.logs.faq import load_faq
from referee.logs.resolve import Overrides
from referee.logs.setting import load_machine
from referee.resources import bundled

BONES, TRAIN = "bad-bones", "survival-begins"
ONE, TWO = "score 3 floors 2 houses", "Ann 3 floors 2 houses, Bo 3 floors 2 houses"


@pytest.fixture
def asked(run):
    def asked(game, words, *flags):
        result = run("ask", game, words, "--json", "--lang", "en", *flags)
        return result.exit_code, json.loads(result.output)

    return asked


@pytest.mark.parametrize(
    ("game", "words", "answer"),
    [
        (TRAIN, "who won, Z8, H4 and H6?", "Z8 wins"),
        (TRAIN, "人類5 殭屍5 人類3 誰贏", "Z5 wins"),
        (TRAIN, "we flipped a 6 zombie, a 4 zombie, 2 humans and 7 humans. which card takes it?", "H2 wins"),
        (TRAIN, "兩張殭屍2、一張殭屍6、一張人類5，這輪算誰的", "Nobody wins"),
        (TRAIN, "四個人出 人1 人6 殭屍3 殭屍4 是哪張贏啊", "H1 wins"),
        (TRAIN, "I played H4, Sam Z9, Jo H6, and the Z9 got removed. who wins", "H6 wins"),
        (TRAIN, "rescued a human 3 and a human 2, 3 masks, my guy is H4 Z2, is the mission done", "Yes"),
        (TRAIN, "我的角色Z2 H6，身上已經有一張殭屍3，再被塞一張殭屍4會死嗎", "No"),
        (TRAIN, "Z8 H4 H6 remove H6 who wins", "H4 wins"),
        (TRAIN, "who wins Z8 H4 H6 removed H6", "H4 wins"),
        (TRAIN, "3 zombies, 4 humans, 5 humans who wins", "H5 wins"),
        (BONES, "one floor, five houses and all six traps, how many points", "34: "),
        (BONES, "3 floors, 2 houses, both walls and a damaged catapult, my score", "23: "),
        (TRAIN, "round 2 Z3 H4 H1 who wins", "H4 wins"),
        (TRAIN, "player 1 H4 player 2 H6 player 3 Z8 who wins", "Z8 wins"),
        (BONES, f"{ONE} 2 walls one damaged", "21: "),
        (BONES, f"{ONE}, two catapults one of them damaged", "21: "),
        (BONES, "3層塔 2家園 兩個城牆一個受損 幾分", "21: "),
        (BONES, "3層塔 2間房子 一個城牆 一隻龍 幾分", "23: "),
        (BONES, "five houses, one floor, an unused dragon, one flipped catapault, my score?", "23: "),
        (
            BONES,
            "skeleton on a2 facing right, wall / on b2, where does it end up",
            "The skeleton from a2 is turned up",
        ),
        (
            BONES,
            "骷髏在e2朝左 d2有一面 \\ 的牆 英雄在a5 沒別的陷阱 最後停哪格",
            "The skeleton from e2 is turned up",
        ),
        (
            BONES,
            "Ann 3 floors 2 houses, Bo 2 floors 2 houses treasure, who wins",
            "Ann wins: tied on 18 points",
        ),
        (BONES, "3 floors 2 houses vs 3 floors 2 houses", "Player 1 and player 2 share the win"),
        (
            BONES,
            "I have 1 floor and 4 houses. Sam has 3 floors, 2 houses and his dragon. Who wins?",
            "Sam wins",
        ),
    ],
)
def test_a_table_in_plain_words_gets_an_exact_answer(asked, game, words, answer):
    code, found = asked(game, words)
    assert (code, found["matches"]) == (0, [])
    assert found["answer"].startswith(answer) and found["read_as"] and found["rules"]


@pytest.mark.parametrize(
    ("game", "words"),
    [
        (TRAIN, "who loses, Z8, H4 and H6?"),
        (TRAIN, "H5 Z5 H3, does Z5 win?"),
        (TRAIN, "Sam has Z2 and Z2, Bo H3, who wins"),
        (TRAIN, "two humans and one zombie, who wins?"),
        (TRAIN, "四個人 人1 人6 殭屍3 殭屍4 誰贏"),
        (TRAIN, "5 players: H5 Z5 H3, who wins"),
        (TRAIN, "two played Z3 and Z5, I played H6, who wins"),
        (BONES, "2 floors, 3 houses, no dragon, score"),
        (BONES, "2 floors, 3 houses, two walls, one damaged, dragon, score"),
        (BONES, "2 floors, 3 houses, walls, score"),
        (BONES, "2 floors, 3 houses, 2 walls, one wall gone, score"),
        (BONES, "I have 2 floors and 3 houses, Sam has a dragon, my score?"),
        (BONES, "3 floors 2 houses for Ann, 2 floors 2 houses for Bo, who wins"),
        (BONES, "can the hero go on the tower"),
        (BONES, "英雄可以走到c3嗎"),
        (BONES, "can I retrieve b2"),
        (TRAIN, "can I evacuate H6"),
        (BONES, f"{TWO}, the treasure is Ann's, who wins"),
        (BONES, f"{TWO}, both have a wall, who wins"),
        (BONES, "小明3層2家園，小華3層2家園，都有寶藏，誰贏"),
        (BONES, "Ann and Bo 3 floors 2 houses, Cy 2 floors 2 houses who wins"),
        (TRAIN, "Ann H4, Bo H6, Cy Z8, Di too, who wins"),
        (TRAIN, "Ann has two Z2, Bo H3, Cy Z5 who wins"),
        (BONES, f"{ONE} wall and catapult both damaged"),
        (BONES, f"{ONE}, wall and dragon are damaged"),
        (BONES, f"{ONE}, damaged wall and dragon"),
        (BONES, f"{ONE}, damaged: wall, dragon"),
        (BONES, f"{ONE}, wall and treasure gone"),
        (BONES, f"{ONE}, only the dragon is gone"),
        (BONES, "3層塔 2家園 城牆和火龍都受損 幾分"),
        (BONES, "hero a1, can I place a damaged catapult on b2"),
        (BONES, "hero a1, can I put a catapult on b2 on Bo's board"),
        (BONES, "hero a1, can I place Bo's catapult on b2"),
        (TRAIN, "my character Z2 H4, Bo evacuated H4, I have 2 masks, mission complete?"),
        (TRAIN, "Ann Z2 H4, Bo lured Z7, does Bo die"),
        (BONES, "skeleton a2 right, Bo has a wall on b2 rising, where does it go"),
        (TRAIN, "is the mission complete, Z2 H4, evacuated H4, 1 mask and 1 mask"),
        (BONES, "catapult b2, can I move catapult to b4"),
        (BONES, "there is one skeleton left on b2, where does it go"),
        (TRAIN, "H4 H6 Z8, can Z8 evacuate H6"),
        (TRAIN, "Ann Z8, Bo H4, Cy H6, can she lure Z8 to Bo"),
        (TRAIN, "Z3 H5 has Z4, does Z4 kill it"),
        (TRAIN, "who wins if Z8 was Z9: H4 H6 Z8"),
        (TRAIN, "H4 H6 Z8 如果Z8是Z9誰贏"),
        (TRAIN, "is he dead, Z2 H4, lured 6 zombie cards"),
        (TRAIN, "角色Z2 H4 被引導兩張殭屍 會死嗎"),
        (TRAIN, "Ann H4 Bo H6 Cy Z8 can I collect"),
        (TRAIN, "H4 H6 Z8 how many points"),
        (BONES, f"{ONE}, dragon damaged catapult wall"),
        (BONES, "2 floors down, 1 house down, score"),
        (BONES, "skeleton steps on c2 going right"),
        (BONES, "在b4的骷髏上 會走到哪"),
        (TRAIN, "mission Z2 H4 evacuated H3, H1 and H2 masks"),
        (BONES, "骷髏在b2上 會走到哪"),
        (BONES, "骷髏b1朝下 走到b2 會怎樣"),
        (BONES, "skeleton on b2 from the left, where does it go"),
        (BONES, "skeleton a2 right, wall / on b2, but the wall isn't mine, where does it go"),
    ],
)
def test_words_that_could_be_misread_never_get_an_exact_answer(asked, game, words):
    code, found = asked(game, words)
    assert code != 0 and found["answer"] is None


def test_a_table_read_in_part_is_shown_to_be_confirmed(asked, run):
    words = "my mate reckons wrongly, H3 H5 Z7, who wins"
    code, found = asked(TRAIN, words)
    assert (code, found["matches"][0]["question"]) == (3, "who wins, H3, H5, Z7")
    assert found["matches"][0]["answer"].startswith("Z7 wins") and "wrongly" in found["left_over"]
    assert run("ask", TRAIN, words).output.startswith(
        "If you mean this table: who wins, H3, H5, Z7.\n  I passed over"
    )


@pytest.mark.parametrize(
    ("game", "words", "answer", "rule"),
    [
        (
            BONES,
            "skeleton b2 right, then places wall b2 rising",
            "Not allowed: a skeleton",
            "trap-not-on-skeleton",
        ),
        (BONES, "places catapult c3", "Not allowed: c3 is the tower", "trap-not-on-tower"),
        (
            BONES,
            "skeleton on b4, may I put a catapult on b4",
            "Not allowed: a skeleton",
            "trap-not-on-skeleton",
        ),
        (BONES, "skeleton a2 right, can the hero move to e5", "Not allowed: the hero is on c3", "hero-step"),
        (TRAIN, "can I evacuate Z8", "Not allowed: Z8 is not a human", "evacuate"),
        (
            BONES,
            "wall b2 rising, can Bo place a catapult on b2",
            "Not allowed: there is already",
            "trap-not-on-trap",
        ),
        (BONES, "hero b2, hero d4", "Not allowed: the hero is on b2", "hero-step"),
        (BONES, "骷髏在b2朝右 然後放置 火龍 b2", "Allowed", "dragon-air-drop"),
        (BONES, "wall b2 rising damaged, retrieves b2", "Allowed", "retrieve-trap"),
        (TRAIN, "Z8 H4 H6 then evacuates Z8", "Not allowed: Z8 is not a human", "evacuate"),
        (TRAIN, "me Z8, Bo H4, Cy H6, then Bo evacuates H4", "Not allowed: on this table, Bo", "one-reward"),
        (
            TRAIN,
            "character remover Z2 H4 +2, Bo character peeker Z2 H4 +2, Bo table H5, then removes Bo",
            "Not allowed: Bo is a peeker",
            "peeker-immune",
        ),
        ("othello", "a1", "Not allowed: a1 turns nothing over", "outflank"),
        ("tic-tac-toe", "a1 Bo, then a1", "Not allowed: a1 is taken by Bo", "empty-cell"),
        ("tic-tac-toe", "a1 me, b1 me, then c1", "Allowed", "game-over"),
    ],
)
def test_any_move_can_be_tried(asked, game, words, answer, rule):
    code, found = asked(game, words)
    assert code == 0 and found["answer"].startswith(answer) and rule in found["rules"]


def test_what_follows_a_move_is_told_as_far_as_it_can_be(asked):
    story = asked(BONES, "skeleton a2 right, places wall b2 rising")[1]["story"]
    assert any("stops on b1" in one["text"] for one in story)
    assert "can't tell what follows" in asked(TRAIN, "Z8 H4 H6 then evacuates H4")[1]["notes"][0]


@pytest.mark.parametrize(
    ("game", "words", "rule"),
    [
        (BONES, "can my knight just stand still", "hero-step"),
        (BONES, "does the catapolt fling them all at one person", "catapult-throws"),
        (BONES, "is the tresaure safe under my hero", "hero-guards"),
        (BONES, "can I put a catapult on c3", "trap-not-on-tower"),
        (BONES, "can the hero go on the tower", "hero-step"),
        (BONES, "同分怎麼辦", "tie-break"),
        (TRAIN, "both sides add up the same", "total-tie"),
        (TRAIN, "口罩是算幾張還是看點數", "mask-count"),
        ("tar-pit", "what does the tar do", "tar-catches"),
        ("othello", "can I pass", "forced-pass"),
    ],
)
def test_a_question_finds_its_rule_and_is_never_exact(asked, game, words, rule):
    code, found = asked(game, words)
    assert (code, found["answer"], found["matches"][0]["rules"][0]) == (3, None, rule)
    assert len(found["matches"]) <= 3
    assert not any(re.match(r"(Yes|No)\b[,.:]", one["answer"]) for one in found["matches"])


@pytest.mark.parametrize(
    "words", ["evacuated " + "1 " * 990, "一" * 1999, "H1 H1 table " * 160 + "then collects"]
)
def test_a_table_past_the_limit_is_refused(asked, words):
    code, found = asked(TRAIN, words)
    assert code == 2 and "limit of" in found["problem"]["message"]


@pytest.mark.parametrize(
    ("game", "words", "answer"),
    [
        (TRAIN, "H4 H6 Z8, Z8 wins?", "Z8 wins"),
        (BONES, "skeleton b2 right, hero moves to b2", "Allowed: hero b2"),
    ],
)
def test_a_guess_takes_the_likelier_table(asked, game, words, answer):
    code, found = asked(game, words)
    assert code == 3 and found["matches"][0]["answer"].startswith(answer)


def test_chinese_after_two_dashes_is_answered_in_chinese(run):
    assert run("ask", TRAIN, "--", "人類4 人類6 殭屍8 誰贏").output.startswith("殭屍 8 獲勝")


def test_lint_reports_a_faq_that_cannot_be_read(run, write):
    write(FAQ.replace("moves:", "mvoes:"), "far.faq")
    assert "did you mean 'moves'" in run("lint", write(FAR, "far.rules")).output


def test_with_no_words_a_game_without_questions_says_what_can_be_asked(run):
    assert (
        run("ask", "othello").output
        == "Ask about the rules of Othello in your own words, or give a move to try.\n"
    )


def test_what_is_near_nothing_is_not_covered(asked, run):
    code, found = asked(TRAIN, "這款牌套要買什麼尺寸")
    assert (code, found["matches"]) == (2, [])
    assert "沒有提到" in run("ask", TRAIN, "這款牌套要買什麼尺寸").output


def test_a_faq_is_played_under_the_askers_rulings_options_and_house_rules(asked):
    def answer(game, words, *flags):
        return asked(game, words, *flags)[1]["matches"][0]["answer"]

    masks, tie = "do masks count as cards or by their values", "human and zombie with the same number"
    assert "mission isn't complete" in answer(TRAIN, masks)
    assert "completes its mission" in answer(TRAIN, masks, "--ruling", "mask-count=values")
    assert "the target is 5" in answer(TRAIN, "how many points to win with 4 players", "--option", "target=5")
    assert "a human beats a zombie" in answer(TRAIN, tie, "--rules", "humans-win-ties")
    assert "has 7 left" in answer(
        BONES, "what happens when a skeleton reaches the tower", "--option", "floors=9"
    )


@pytest.mark.parametrize("game", [BONES, TRAIN])
def test_the_faq_covers_every_rule_and_each_question_finds_itself(game):
    machine = load_machine([game])
    entries = load_faq(machine.ruleset).entries.values()
    named = {name for entry in entries for name in entry.rules}
    assert named == {*machine.ruleset.rules, *machine.ruleset.rulings}
    for entry in entries:
        assert sorted(entry.wordings) == ["en", "zh-TW"]
        for first, *_others in entry.wordings.values():
            found = [match.rules[0] for match in reply_to(machine, first, Overrides()).matches]
            assert entry.rules[0] in found[:1], first


def test_parts_in_any_order_and_with_filler_give_the_notations_answer():
    random, machine = Random(1), load_machine([BONES])
    for _case in range(60):
        cells = random.sample([f"{column}{row}" for column in "abde" for row in "1245"], 3)
        way, slant = random.choice(["up", "down", "left", "right"]), random.choice(["rising", "falling"])
        parts = [["skeleton", cells[0], way], ["wall", cells[1], slant], ["hero", cells[2]]]
        exact = reply_to(machine, "march " + ", ".join(map(" ".join, parts)), Overrides()).exact
        mixed = [" is ".join(random.sample(part, len(part))) for part in [*parts, ["where"]]]
        typed = ", ".join(random.sample(mixed, len(mixed)))
        assert reply_to(machine, typed, Overrides()).exact.answer == exact.answer, typed


@pytest.mark.parametrize("game", [BONES, TRAIN, "othello"])
def test_no_jumble_of_words_is_a_traceback(game):
    random, machine = Random(2), load_machine([game])
    text = (
        "who wins where score mission dies then me Bo he vs says , . ? + +2 0 1 two 99 100 Z5 H3 b2 c3 d3 L2 "
        "skeleton hero wall / dragon damaged floors houses up places repels sends to lures removes evacuated "
        "masks table passes black 誰贏 一 個 阿 上面 on it players"
    )
    words, outcomes = text.split(), set()
    for _case in range(400):
        try:
            reply = reply_to(machine, " ".join(random.choices(words, k=random.randint(1, 12))), Overrides())
            outcomes.add(bool(reply.matches))
        except RefereeError as error:
            assert "mistake" not in error.message
    assert outcomes == {True, False}


# ---- A FAQ of one's own

FAR = 'game "Far" extends bad-bones\nreplace rule hero-step "The hero goes anywhere."\n  set hero to cell\n'
FAQ = """\
players: [Ann, Bo]
synonyms: {hero: paragon}
questions:
  leap:
    rules: [hero-step]
    en: Can the hero leap across the whole board?
    position: {phase: hero}
    moves: [Ann: hero a1]
    result: {verdict: legal}
"""


def test_a_variant_adds_questions_and_synonyms_that_are_tested_and_printed(run, write, asked):
    rules, faq = write(FAR, "far.rules"), write(FAQ, "far.faq")
    assert "hero is now a1" in asked(rules, "can my paragon leap across")[1]["matches"][0]["answer"]
    assert run("test", faq).output.startswith("1 passed, 0 failed")
    assert "Can the hero leap across the whole board?" in run("rules", rules, "hero-step").output
    changed = run("diff", rules).output.partition("These questions get another answer")[2]
    assert "Does the hero have to move every round?" in changed and "catapult" not in changed


def test_a_question_about_a_dropped_rule_is_still_played(run, write, asked):
    rules = write('game "Loose" extends bad-bones\ndrop rule trap-not-on-skeleton\n', "loose.rules")
    first = asked(rules, "can I place a trap on a skeleton")[1]["matches"][0]
    assert (
        "Ann places a rising wall on b2" in first["answer"] and "trap-not-on-skeleton" not in first["rules"]
    )
    assert first["question"] in run("diff", rules).output


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("legal", "illegal", "verdict: expected illegal, found legal"),
        ("[hero-step]", "[wall-deflects]", "isn't a ruling, or a rule that takes part"),
        ("    rules: [hero-step]\n", "", "needs its 'rules'"),
        ("moves:", "mvoes:", "did you mean 'moves'"),
        ("{hero: paragon}", "[hero]", "keys with their values"),
    ],
)
def test_a_wrong_faq_fails_its_test(run, write, old, new, message):
    write(FAR, "far.rules")
    result = run("test", write(FAQ.replace(old, new), "far.faq"))
    assert result.exit_code == 1 and message in result.output


def test_the_bundled_faqs_hold(run):
    assert re.match(r"1\d\d passed, 0 failed\n", run("test", bundled("rulesets")).output)


def test_the_cached_index_follows_the_faq(run, tmp_path):
    rules = tmp_path / "own.rules"
    rules.write_text('game "Own" extends tic-tac-toe\n')
    rule = next(iter(load_machine([str(rules)]).ruleset.rules))
    for wording in ("May zebras gallop?", "Do walruses juggle?", "Do walruses juggle?"):
        rules.with_suffix(FAQ_SUFFIX).write_text(f"questions:\n  odd: {{rules: {rule}, en: '{wording}'}}\n")
        index_of.cache_clear()
        assert f"The nearest question: {wording}" in run("ask", str(rules), wording).output


def test_two_people_who_both_play_a_card_are_not_a_card_of_two(run):
    assert "沒有人獲勝" in run("ask", "屍數列車", "兩個人都出人類8，另一個出殭屍2，誰贏").stdout


def test_a_table_that_cant_be_read_isnt_said_to_be_outside_the_rules(run):
    assert run("ask", "bad-bones", "zorp d1 frob d2").stdout.startswith("I couldn't read this table.")


@pytest.mark.parametrize(("traps", "is_said"), [("", True), (", a wall", False)])
def test_a_score_with_no_trap_says_that_none_was_counted(run, traps, is_said):
    said = run(
        "ask", "bad-bones", f"I have 2 floors and 3 houses{traps}, Tom has 3 floors and 1 house. who won?"
    )
    assert ("A trap that isn't named is lost." in said.stdout) == is_said


def test_the_logic_of_a_rule_in_chinese_comes_with_the_name_that_a_variant_needs(run):
    assert "名稱是 hero-step" in run("rules", "骷髏來襲", "英雄移動", "--source").stdout


@pytest.mark.parametrize(
    "words",
    [
        "志明出人7跟人7，春嬌出人2，大雄出屍3，誰贏",
        "志明出人9，春嬌出屍4，大雄出人2，但志明的牌被減掉了，誰贏",
        "Ann played H7 and H7, Bo played H2, Cy Z3, who wins",
    ],
)
def test_no_winner_is_guessed_where_a_players_cards_are_in_doubt(run, words):
    said = run("ask", TRAIN, words, "--lang", "en").stdout
    assert "I can't tell what each player has" in said and "If you mean this table" not in said


def test_two_who_both_play_a_card_have_one_each(run):
    words = "Mia and Tom both played a human 6 and I played a zombie 2, who wins"
    assert "Nobody wins" in run("ask", TRAIN, words).stdout
