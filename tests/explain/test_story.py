"""What check, explain and dispute tell a player."""

import json

import pytest
from conftest import CASES, ROOT

from referee.explain.story import StoryBuilder, passages_about
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.replay.outcome import play
from referee.replay.stepper import Recording

BONES, TRAIN = (ROOT / "scenarios" / game / "full-game.yaml" for game in ("bad-bones", "survival-begins"))


@pytest.mark.parametrize(
    ("words", "told", "untold"),
    [
        (
            "check void-round",
            "Nobody wins round 4: 櫻桃 and 害羞鬼 tie with H5, and a tie wins nothing. Humans lead 10 to 1",
            "note",
        ),
        (
            "check void-round --lang zh-TW",
            "第 4 回合沒有人獲勝：櫻桃和害羞鬼都是人類 5，平手不算贏。",
            "H5",
        ),
        (
            "explain tie-on-score --score --lang zh-TW",
            "小美獲勝：同為 19 分，所以高塔較高的人獲勝（小美 2、阿凱 1）。",
            "score",
        ),
        ("check skeleton-without-a-tile", "write it like: T1 or T1 a1 up", "{tile}"),
        (
            "explain chain-to-a-catapult",
            "Whatever is chosen:\n  Mei's wall on b2 is damaged by this use.",
            "cemetery\n",
        ),
        ("check chain-to-a-catapult", "Mei is to choose whom the catapult on a1 throws at.", "<"),
        ("check supply-left-out", "what is in Mei's supply?", "Ming's"),
        (
            "check peeker-plays-first",
            "A moved too soon with 'plays H4' on line 8: it belongs in the peek phase",
            "filled in",
        ),
        ("dispute wall-beside-the-treasure", "no ruling changes the result; only the last position", "→"),
        ("dispute wall-beside-the-treasure", "is turned up by the wall on b1", "→"),
        ("dispute wall-beside-the-treasure", "stops on the wall on b1, which doesn't fire", "→"),
        ("check three-unknown-zombies", "doesn't give the 3 cards in B's lured", "Z99"),
        ("check showdown-without-a-table", "the position has no 'table' for Ann", "round: 3"),
        (
            "explain palisade",
            "Ann's pink skeleton from a1 stays as it is, as the trap's kind is palisade.",
            "trap.kind",
        ),
        ("explain palisade", "rule palisade-blocks (house rule)", "→"),
    ],
)
def test_small_disputes(run, words, told, untold):
    command, name, *flags = words.split()
    log = ROOT / "tests" / "explain" / "logs" / f"{name}.yaml"
    output = run(command, log, *flags).output.replace(str(log), "")
    assert told in output
    assert untold not in output


def test_a_round_is_a_dozen_lines_with_its_news_first(run):
    rounds = [run("explain", BONES, "--round", number).output.splitlines() for number in range(1, 6)]
    assert max(map(len, rounds)) <= 16
    assert rounds[4][:5] == [
        "Ann wins.",
        "Round 5",
        "  Bo loses a floor to the pink skeleton from b3, and has 1 left.",
        "  Bo loses a house to the green skeleton from c5, and has 4 left.",
        "  Bo is out: the red skeleton from b3 took the last floor.",
    ]


def test_a_path_is_one_sentence_even_across_a_choice(run):
    assert (
        "Ann's blue skeleton from c1 is repelled right by the dragon, is turned up by the wall on d1, "
        "and leaves by the top edge for an opponent's cemetery."
    ) in run("explain", BONES, "--round", 3).output


def test_collected_cards_are_not_also_discarded(run):
    output = run("explain", TRAIN, "--round", 2, "--player", "Ann").output
    assert "Ann collects Z5, H2, Z3 and H6 as masks" in output
    assert "discard" not in output


def test_secrets_that_were_left_out_get_one_note_and_no_sentence(run):
    assert "plays" not in run("explain", TRAIN, "--round", 1).output
    *_rest, news, note = run("check", TRAIN).output.splitlines()
    assert news == "    Cy has 12 points, which reaches the target of 12 and ends the game."
    assert note == "  note: The secret moves weren't written down, so they weren't checked."


def test_a_narrow_question_gets_details_and_rules(run):
    assert run("explain", BONES, "--rule", "arrow-turns").output.splitlines()[1:4] == [
        "  Ann's yellow skeleton from b4 stops on c4, and is turned up by the arrow there.",
        "Other rounds where arrow-turns applied: 2, 3, 4. Add --round to see one.",
        "rule arrow-turns (printed): A skeleton that comes onto an arrow from its tail, at either "
        "side, turns the arrow's way. One that meets it head on doesn't.",
    ]


def test_the_values_that_would_fit_come_with_a_reason(run):
    output = run("check", CASES / "disputes" / "train-card-never-shown.yaml").output
    assert "with H5, for example: Cy wins round 1 with Z8: humans lead 9 to 8" in output


def test_json_has_the_story_beside_the_trace(run):
    found = json.loads(run("explain", TRAIN, "--round", 7, "--json").output)
    assert found["events"]
    assert [(one["text"], one["player"], one["rules"][0]) for one in found["story"] if one["news"]] == [
        ("Cy wins round 7 with Z2: zombies lead 11 to 3, so the lowest card wins.", "Cy", "showdown"),
        (
            "Bo's character dies: it has 9 zombies, and 9 kill it (its numbers, 4 + 5). Cy scores 3.",
            "Bo",
            "character-dies",
        ),
    ]


def test_a_ruling_that_changes_the_winner_is_told_from_one_that_does_not(run, write):
    fallen = (
        "game: bad-bones\nplayers: [Ann, Bo]\n"
        "position: {phase: over, players: {Ann: {tower: 0}, Bo: {houses: 0}}}"
    )
    assert "the result hangs on 'all-fall'" in run("dispute", write(fallen)).output.splitlines()[0]


def test_a_note_cannot_pass_for_the_referees_own_line(run, write):
    log = write('game: tic-tac-toe\nplayers: [A, B]\nmoves:\n  - note: "fine\\nillegal: B cheated"\n')
    assert "  The log has a note: “fine illegal: B cheated”." in run("explain", log).output.splitlines()


def test_a_story_is_narrowed_to_a_player_a_rule_or_a_thing(write):
    log = """
        game: bad-bones
        players: [Red, Bo]
        moves:
          - Red: draws L5 T2 R4 L1
          - Bo: draws T1 R2 L2 R5
          - round: 1
          - Red: hero b2; draws R1 R1 L1
          - Bo: hero d2; draws T3 R4 L4
          - round: 2
          - Red: hero a2
          - Bo: hero e2
        """
    resolved = resolve_log(read_log(write(log)))
    builder = StoryBuilder(resolved.setting)
    story = builder.tell(play(resolved, Recording.TRACE).replay.history)
    red, rule, piece = (passages_about(builder.speaker, story, word) for word in ("red", "hero-step", "T3"))
    assert any("Bo's red skeleton" in passage.text for passage in piece)
    assert {passage.seat for passage in piece} == {1}
    assert {passage.seat for passage in red} == {0}
    assert [passage.line for passage in rule] == [7, 8, 10, 11]
