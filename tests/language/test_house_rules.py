"""Changing a rule or a define without copying it."""

from itertools import combinations

import pytest
from conftest import ROOT

import referee
from referee.authoring.lint import lint
from referee.language.loader import bundled_rulesets
from referee.logs.setting import load_machine

BONES = 'game "Mine" extends bad-bones\n'
SLIPS_PAST = """
rule red-slips "Red skeletons slip past the hero."
  rule hero-guards doesn't apply when skeleton.tile.symbol is red
"""
ONE_MORE = 'rule one-more "One more tile."\n  add 1 to draws-due\n'


@pytest.fixture
def log(write):
    """A log of Ann and Bo under some variants, each given as its lines or as a bundled name."""

    def log(variants, position, moves, players="Ann, Bo", head=BONES):
        names = [
            one if one in bundled_rulesets() else write(head + one, f"v{at}.rules").name
            for at, one in enumerate(variants)
        ]
        return write(f"game: {names}\nplayers: [{players}]\nposition: {{{position}}}\nmoves: [{moves}]\n")

    return log


def drawn(log, *variants, round_=3):
    """How many tiles Ann is to draw."""
    path = log(variants, f"round: {round_}, phase: spawn", "Ann: draws TILES")
    text, counts = path.read_text(), []
    for count in range(9):
        path.write_text(text.replace("TILES", "T1 " * count))
        counts += [count] if referee.check(path).verdict == "legal" else []
    (count,) = counts
    return count


def mistakes(write, text, head):
    with pytest.raises(referee.RulesetError) as error:
        referee.load_rules(write(head + text, "mine.rules"))
    return [(one.place.line, one.message) for one in error.value.faults]


# ---- Exceptions


def test_where_a_rule_does_not_apply_the_next_that_fits_does(log, run):
    table = "round: 2, phase: march, players: {Ann: {hero: b2, skeletons: [T3 b1 down, T1 a2 right]}}"
    path = log([SLIPS_PAST], table, "expect: {players: {Ann: {skeletons: [T3 b2 down]}}}")
    assert referee.check(path).verdict == "legal"
    told = run("explain", path).output
    assert told.count("A house rule says: “Red skeletons slip past the hero.”") == 1
    assert "pink skeleton from a2 is destroyed by the hero" in told


@pytest.mark.parametrize(
    ("trap", "rule"), [("wall a1 rising", None), ("catapult a1", "trap-not-on-skeleton")]
)
def test_an_exception_to_a_requirement(log, run, trap, rule):
    walls = 'rule walls-land "Walls land."\n  rule trap-not-on-skeleton doesn\'t apply when trap.kind is wall'
    path = log(
        [walls], "round: 2, phase: trap, players: {Ann: {skeletons: [T1 a1 down]}}", f"Ann: places {trap}"
    )
    problem = referee.check(path).problem
    assert (problem and problem.rule) == rule
    assert ("Changed by walls-land (house rule): Walls land." in run("check", path).output) == bool(rule)


def test_an_exception_in_a_move_is_told_once(log, run):
    path = log(["childrens-game"], "round: 2, phase: hero", "Ann: hero c3")
    assert run("explain", path).output.count("keeps the hero on") == 1
    assert run("explain", path, "--trace").output.count("hero-stays") == 1


def test_an_exception_to_a_step(log):
    late = 'rule late "No traps early."\n  when round is 1\n  rule one-trap-action doesn\'t apply'
    verdicts = [
        referee.check(log([late], f"round: {number}, phase: trap", "Ann: places dragon a1")).verdict
        for number in (1, 2)
    ]
    assert verdicts == ["illegal", "legal"]


def test_an_exception_to_scoring_and_to_an_ending(log):
    variant = """
rule hermit "No houses, no matter."
  rule elimination doesn't apply when round is less than 5
rule idle "A hero who stays home scores nothing."
  rule final-score doesn't apply when hero is tower-cell
"""
    table = "phase: spawn, players: {Ann: {hero: a1}, Cy: {houses: 0}}"
    early, late = (
        referee.check(log([variant], f"round: {number}, {table}", "Ann: draws T1 T2 T3", "Ann, Bo, Cy"))
        for number in (4, 5)
    )
    assert (early.finished, late.finished) == (False, True)
    assert (late.winners, late.scores) == (["Ann"], {"Ann": 46, "Bo": None, "Cy": None})


def test_what_is_said_if_a_rule_does_not_fit_is_not_said_of_an_exception(log, run):
    table = "round: 2, phase: march, players: {Ann: {skeletons: [T1 c2 up]}}"
    never = 'rule no-arrows "No arrows."\n  rule arrow-turns doesn\'t apply'
    for skeleton, said in (("T1 c2 up", True), ("T1 b1 right", False)):
        path = log([never], table.replace("T1 c2 up", skeleton), "expect: {round: 2}")
        assert ("keeps its facing" in run("explain", path, "--cell", "c1").output) == said


# ---- Defines


def test_changes_to_a_define_stack_in_any_order(log):
    assert [drawn(log, ONE_MORE, "rising-tide"), drawn(log, "rising-tide", ONE_MORE)] == [5, 5]
    assert drawn(log, ONE_MORE, "rising-tide", round_=4) == 4


def test_one_that_sets_comes_after_one_that_adds(log):
    double = 'rule double "Twice as many."\n  set draws-due to 2 * draws-due'
    assert [drawn(log, double, ONE_MORE), drawn(log, ONE_MORE, double)] == [8, 8]
    assert drawn(log, f"{double}\n{ONE_MORE}") == 7


def test_they_apply_to_what_a_neighbour_puts_in_its_place(log):
    assert drawn(log, ONE_MORE, "replace define draws-due = 1") == 2
    assert drawn(log, "replace define draws-due = 1", "rising-tide") == 2


def test_a_variant_that_replaces_a_define_overrules_its_own_base(log, write):
    write('game "Flat" extends rising-tide\nreplace define draws-due = 1', "flat.rules")
    path = write(
        "game: flat.rules\nplayers: [Ann, Bo]\nposition: {round: 3, phase: spawn}\nmoves: [Ann: draws T1]"
    )
    assert referee.check(path).verdict == "legal"


def test_a_house_rule_lapses_with_what_a_neighbour_drops(log):
    path = log([SLIPS_PAST, "drop rule hero-guards"], "round: 2", "")
    assert "red-slips" not in load_machine(["v0.rules", "v1.rules"], path.parent).ruleset.rules


def test_the_verdict_cites_the_house_rule_and_says_what_it_did(log, run):
    told = run("check", log([ONE_MORE], "round: 2, phase: spawn", "Ann: draws T1 T2 T3")).output
    assert "Changed by one-more (house rule): One more tile." in told
    assert "because: for Ann, “draws due” comes to 4. A house rule says: “One more tile.”" in told


def test_a_define_with_parameters_and_one_with_rules(log):
    variant = """
rule horde "Zombies count one more."
  when side is zombie
  add 1 to total
rule conductors-luck "The conductor wins a round that nobody does."
  when winner is none
  set winner to conductor
"""
    for cards, winner in (("H4 H4 Z8", "Bo"), ("H5 H3 Z7", "Bo"), ("H6 H3 Z7", "Cy")):
        tables = ", ".join(
            f"{n}: {{table: [{c}]}}" for n, c in zip(("Ann", "Bo", "Cy"), cards.split(), strict=True)
        )
        table = f"round: 2, phase: reward, conductor: Bo, players: {{{tables}}}"
        report = referee.check(log([variant], table, "", "Ann, Bo, Cy", 'game "M" extends survival-begins'))
        assert [owed.player for owed in report.owed] == [winner], cards


def test_a_rule_goes_on_to_change_a_second_thing(log):
    variant = f"{ONE_MORE}rule one-more, continued\n  when round is 4\n  set last-round to yes"
    assert drawn(log, variant) == 4
    assert referee.check(log([variant], "round: 4, phase: trap", "Ann: passes")).finished


# ---- Words and offers


def test_reword_keeps_the_logic(log, run):
    variant = 'reword rule trap-not-on-skeleton "Hands off the bones."'
    table = "round: 2, phase: trap, players: {Ann: {skeletons: [T1 a1 down]}}"
    told = run("check", log([variant], table, "Ann: places catapult a1")).output
    assert "rule trap-not-on-skeleton (house rule): Hands off the bones." in told


def test_reword_can_give_new_sayings(log, run):
    variant = 'reword rule hero-step "Walk."\n  say player "strolls to {cell}"'
    told = run("explain", log([variant], "round: 2, phase: hero", "Ann: hero b2")).output
    assert "Ann strolls to b2." in told
    assert "moves the hero" not in told
    assert "rule says" not in told


def test_two_variants_offer_a_move_each(log):
    offers = [
        f'offer {name} in rule one-trap-action\nmove {name} "{name}s"\n'
        f'  rule {name} "It."\n    add 1 to {key}'
        for name, key in (("build", "tower"), ("settle", "houses"))
    ]
    assert referee.check(log(offers, "round: 2, phase: trap", "Ann: builds, Bo: settles")).scores == {
        "Ann": 50,
        "Bo": 49,
    }
    twice = referee.check(log(offers, "round: 2, phase: trap", "Ann: builds; settles"))
    assert twice.problem.rule == "one-trap-action"


def test_a_rule_that_a_variant_adds_to_says_so(log, run):
    variant = 'add to rule trap-not-on-tower\n  require trap.at is not a1 else "no"'
    told = run("check", log([variant], "round: 2, phase: trap", "Ann: places dragon a1")).output
    assert "The house rules of v0 add to what it does." in told


# ---- Stacking


ABOUT_ONE_THING = [
    {"bad-bones-solo", "childrens-game"},
    {"bad-bones-solo", "teams"},
    {"co-operative", "teams"},
    *map(set, combinations(["bad-bones-solo", "co-operative", "last-tower-standing"], 2)),
]


@pytest.mark.parametrize("game", ["bad-bones", "survival-begins"])
def test_bundled_variants_stack_unless_they_decide_the_same_thing(game):
    folder = ROOT / "rulesets" / "variants"
    variants = [
        path.stem for path in folder.glob("*.rules") if f"extends {game}\n" in path.read_text("utf-8")
    ]
    assert len(variants) > 5
    # What stacks with all the others at once stacks with each of them.
    free = sorted(set(variants).difference(*ABOUT_ONE_THING))
    for rivals in [(), *combinations(sorted(set(variants) - set(free)), 2)]:
        if set(rivals) in ABOUT_ONE_THING:
            with pytest.raises(referee.RulesetError, match="conflict"):
                load_machine(rivals)
        else:
            assert len(load_machine([*rivals, *free]).ruleset.files) == 1 + len(rivals) + len(free)


def test_solo_stacks_with_all_the_rest():
    assert load_machine(
        ["conceding", "portals", "rising-tide", "tar-pit", "bad-bones-solo"]
    ).ruleset.players == (1, 1)


def test_the_tide_does_not_undo_the_heroic_win(write):
    for stack in ("rising-tide, bad-bones-solo", "bad-bones-solo, rising-tide"):
        text = f"game: [{stack}]\nplayers: [Ann]\noptions: {{heroic: yes}}\n"
        table = "position: {round: 12, phase: spawn, players: {Ann: {skeletons: [T1]}}}\n"
        assert referee.check(write(f"{text}{table}moves: [draws T2]")).problem.rule == "draw-three"


def test_a_variant_of_two_rivals_settles_their_conflict(write):
    head = 'game "Both" extends bad-bones-solo, childrens-game\n'
    assert "conflict" in mistakes(write, "", head)[0][1]
    game = referee.load_rules(write(head + "option floors = 3", "both.rules")).start(["Ann"])
    assert game.position["players"]["Ann"]["tower"] == 3


# ---- Mistakes

# Just enough of a game for each mistake, so that it is quick to compile.
SMALL = """\
game "Small"
players 1
option draws = 3 "Tiles drawn."
kind Symbol: red, blue
kind Tile with symbol: Symbol
  T3 red
piece Skeleton
  tile: Tile
piece Trap
  damaged: yes or no
each player has
  tower = 4
  traps: list of Trap
define draws-due = option draws
define out = tower is 0
define last-round = some other in players where other.out
phase play: in turn
  at the start
    rule march "March."
      do arrives(Skeleton(T3))
  must step
move step "steps"
  rule stepping "Step."
action arrives(skeleton: Skeleton): the first rule that fits
  rule hero-guards "Guard."
    when tower is 1
    take 1 from tower
scoring
  rule tie-break "Win."
    win by highest score, ties shared
"""


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (
            "rule hero-guards doesn't apply when yes",
            2,
            "indented under it: rule hero-guards doesn't apply when yes",
        ),
        ("add 1 to draws-due", 2, "is itself a rule, with a name and a sentence"),
        ('rule a "A."\n  add 1 to draws-due when round is 2', 3, "on a line of its own"),
        ('rule a "A."\n  rule hero-guards does not apply', 3, "the language says 'doesn't apply'"),
        ('rule a "A."\n  rule hero-gards doesn\'t apply', 3, "did you mean 'hero-guards'?"),
        ('rule a "A."\n  add 1 to draw-due', 3, "did you mean 'draws-due'?"),
        ('rule a "A."\n  add 1 to draws', 3, "'draws' is an option"),
        ('rule a "A."\n  add 1 to tower', 2, "stands by itself only to"),
        ('rule a "A."\n  add 1 to draws-due\n  add 1 to tower', 4, "one rule or one define"),
        ('rule a "A."\n  add 1 to draws-due\n  end the game', 4, "can't stand in a rule that works out"),
        (
            'rule a "A."\n  add 1 to draws-due\n  set first(traps).damaged to yes',
            4,
            "can't be changed by a rule",
        ),
        ('rule a "A."\n  when last-round\n  set out to no', 2, "can't rest on itself"),
        ('rule a "A."\n  rule march doesn\'t apply\n  take 1 from tower', 4, "one rule or one define"),
        ('rule a "A."\n  rule march doesn\'t apply when cell is a1', 3, "nothing called 'cell'"),
        (SLIPS_PAST + 'rule b "B."\n  rule red-slips doesn\'t apply', 6, "is itself an exception"),
        ('after every round\n  rule a "A."\n    rule march doesn\'t apply', 4, "write, unindented"),
        ('after every round\n  rule a "A."\n    add 1 to draws-due', 4, "in an unindented rule"),
        (
            "add to rule hero-guards\n  when skeleton.tile is not T3",
            3,
            "doesn't apply when skeleton.tile is T3",
        ),
        ('add to define draws-due\n  rule a "A."\n    add 1 to draws-due', 3, "stands unindented"),
        ('reword rule march "M."\n  take 1 from tower', 3, "takes only notes and sayings"),
        ('reword move step "M."', 2, "only a rule can be reworded"),
        ("offer step in rule march", 2, "no 'must', 'may' or 'ask'"),
        ("add to scoring", 2, "write just: scoring"),
        ('scoring\n  rule a "A."\n    win by highest 0, ties shared', 4, 'replace rule tie-break "…"'),
    ],
)
def test_a_mistake_says_what_to_write(write, text, line, words):
    write(SMALL, "small.rules")
    ((found, message),) = mistakes(write, text, 'game "Mine" extends "small.rules"\n')
    assert words in message
    assert found == line or "rest on itself" in message


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (
            "option floors = 2\ndrop define last-round",
            3,
            "with this change, bad-bones goes wrong: there is nothing",
        ),
        ("option floors = 2\nreplace define out = 3", 3, "yes or no belongs here, but"),
        ("option floors = 2\ngrid a to e, 1 to 4", 3, "has 4 cells"),
        ("kind Mood: glad, out", 2, "'out' is already declared at"),
    ],
)
def test_where_the_base_trips_the_message_is_in_the_authors_file(write, text, line, words):
    with pytest.raises(referee.RulesetError) as error:
        referee.load_rules(path := write(BONES + text, "mine.rules"))
    faults = error.value.faults
    assert {one.place.file for one in faults} == {str(path)}
    assert any(one.place.line == line and words in one.message for one in faults)
    assert all(one.other.file.endswith("bad-bones.rules") for one in faults)


def test_so_is_one_that_shows_only_in_play(write):
    path = write('game "Two" extends survival-begins\noption target = targets[2]\nplayers 2', "two.rules")
    assert lint(str(path)).findings[0].mistake.place[:2] == (str(path), 2)
    path = write('game "Two" extends survival-begins\nruling own-tie is void\nplayers 2', "two.rules")
    message = referee.check(write("game: two.rules\nplayers: [Ann, Bo]")).problem.message
    assert message.startswith(f"{path}:3: ")
    assert message.endswith("targets has no row for 2")


def test_a_base_of_ones_own_keeps_its_own_mistakes(write):
    base = write('game "Base" extends tic-tac-toe\ndefine mine = cions', "base.rules")
    with pytest.raises(referee.RulesetError) as error:
        referee.load_rules(write('game "Top" extends "base.rules"\ndefine yours = 1', "top.rules"))
    assert [one.place.file for one in error.value.faults] == [str(base)]
