import pytest
from conftest import ROOT

from referee.authoring.lint import lint, static_warnings
from referee.language.loader import bundled_rulesets
from referee.logs.setting import load_machine


def messages(path):
    return [finding.mistake.message for finding in lint(str(path)).findings]


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_rulesets())
def test_every_bundled_ruleset_is_clean(name):
    linted = lint(name)
    assert linted.findings == []
    assert linted.finished > 0


def test_every_ruleset_is_linted_whatever_came_before(run, write):
    bad = write('game "Bad" extends tic-tac-toe\ndrop rules winner\nwehn\n', "bad.rules")
    result = run("lint", "no-such-game", bad, "tic-tac-toe")
    assert result.exit_code == 2
    assert "no-such-game: 1 error\n" in result.output
    assert f"{bad}: 2 errors\n" in result.output
    assert result.output.endswith("tic-tac-toe: no errors; 40 of 40 random games played to the end\n")


def test_the_printed_log_can_be_saved_and_checked(run, write):
    rules = write(
        """
        game "Push" extends tic-tac-toe
        after rule empty-cell
          rule push "The cell to the right is cleared."
            set board[cell + right] to none
        """,
        "push.rules",
    )
    output = run("lint", rules).output
    assert output == run("lint", rules).output
    log = write(
        "\n".join(line for line in output.splitlines() if line.startswith("    ") and "|" not in line)
    )
    checked = run("check", log)
    assert checked.exit_code == 2
    assert "(in push)" in checked.output


def test_a_variant_is_warned_of_hiding_a_rule_of_its_base(write):
    path = write(
        """
        game "Sturdy" extends bad-bones
        players 2
        before rule trap-wear
          rule never-wears "Traps never wear."
        """,
        "sturdy.rules",
    )
    ((level, fault, *_log),) = lint(str(path)).findings
    assert level == "warning"
    assert "'trap-wear' can never be reached: 'never-wears' comes first" in fault.message
    assert (fault.place.file, fault.place.line) == (str(path), 4)


def test_what_a_variant_leaves_idle_in_its_base_is_no_warning(write):
    text = 'game "No traps" extends bad-bones\nplayers 2\ndrop rule one-trap-action\n'
    assert messages(write(text, "bare.rules")) == []


def test_the_same_words_for_different_values_hide_nothing(write):
    path = write(
        """
        game "Bonus" extends tic-tac-toe
        define worth: the first rule that fits
          rule centre "The centre is worth 3."
            let spot = b2
            when board[spot] is player
            gives 3
          rule corner "The corner is worth 2."
            let spot = a1
            when board[spot] is player
            gives 2
          rule usual "Anything else is worth nothing."
            gives 0
        after rule three-in-a-line
          rule bonus "The bonus is scored too."
            score "bonus": worth
        """,
        "bonus.rules",
    )
    assert messages(path) == []


@pytest.mark.parametrize(
    ("steps", "second", "clash"),
    [
        ("must bid or pay", "5 to 9", True),
        ("must bid or pay", "6 to 9", False),
        ("must bid\n  must pay", "1 to 5", False),
    ],
)
def test_one_notation_matters_only_for_moves_that_are_open_at_once(write, steps, second, clash):
    text = (
        f'game "Bids"\nplayers 2\nphase play: in turn\n  {steps}\n'
        'move bid "{amount: 1 to 5}"\n  rule bid "A bid."\n    require amount > 0 else "too low"\n'
        f'move pay "{{amount: {second}}}"\n  rule pay "Paying ends it."\n    end the game\n'
    )
    assert ["could be either" in message for message in messages(write(text, "bids.rules"))] == [True] * clash


def test_a_game_that_repeats_until_a_late_round_is_no_loop(write):
    path = write(
        """
        game "Patience"
        players 2
        phase play: in turn
          must wait
        move wait "waits"
          rule wait "The game ends in round 5000."
            when round is 5000
            end the game
        """,
        "patience.rules",
    )
    assert [finding.level for finding in lint(str(path)).findings] == ["warning"]


def test_a_rule_that_has_lost_its_logic_shows_in_diff_and_is_not_covered(write, run):
    path = write(
        'game "R" extends bad-bones\nreplace rule trap-not-on-skeleton "Only the dragon."', "r.rules"
    )
    assert "A rule is switched off" in run("diff", path).output
    log = write(
        "game: r.rules\nplayers: [Ann, Bo]\nposition: {round: 2, phase: trap}\n"
        "moves: [Ann: places dragon a1]\nresult: {verdict: legal}"
    )
    assert "0 of 1 rules exercised" in run("test", log).output


def test_a_change_to_a_copy_is_never_told(write, run):
    write(
        'game "C" extends bad-bones\nadd to move place\n  rule flimsy "F."\n    set trap.damaged to yes',
        "c.rules",
    )
    log = write(
        "game: c.rules\nplayers: [Ann, Bo]\nposition: {round: 2, phase: trap}\nmoves: [Ann: places dragon a1]"
    )
    assert "damaged" not in run("explain", log).output + run("explain", log, "--trace").output


SMALL = """\
game "Small"
players 2
the game has
  traitor: Player or none
each player has
  hand: list of Number = [4, 5, 6]
  points = 0
phase turn: in turn
  must act or wait
move wait "waits"
  rule wait "Waiting ends the game in round 3."
    when round is at least 3
    end the game
scoring
  rule points "Points."
    score "points": points
"""
FIRST = 'move act "acts"\n  rule top "The top card scores."\n    add first(hand) to points\n'
LEAVES = 'move act "acts"\n  rule top "Falling."\n    when first(hand) > last(hand)\n    drop out\n'
ONLY_FIRST = 'move act "plays {card: 1 to 9}"\n  choose card from [first(hand)]\n  rule top "The top card."\n'
BY_PLACE = (
    'move act "shows {slot: 1 to 3} {card: 1 to 9}"\n  choose slot from 1 to 3\n'
    '  reveal card from hand[slot]\n  rule show "A card is shown by its place."\n    add card to points\n'
)


@pytest.mark.parametrize(
    ("move", "verdict"),
    [(FIRST, "mismatch"), (BY_PLACE, "illegal"), (ONLY_FIRST, "illegal"), (LEAVES, "mismatch")],
)
def test_a_result_that_hangs_on_the_order_of_a_list_is_found_with_a_log(write, check, move, verdict):
    ((level, fault, log, command),) = lint(str(write(SMALL + move, "a.rules"))).findings[-1:]
    assert (level, command, check(log).verdict) == ("warning", "check", verdict)
    assert "order of 'hand'" in fault.message
    findings = lint(str(write(SMALL.replace("6]", "6], ordered") + move, "b.rules"))).findings
    assert [one for one in findings if one.log] == []


def test_a_blast_that_hangs_on_the_order_of_the_march_is_found_at_its_rule(check):
    (found,) = lint(str(ROOT / "tests" / "engine" / "bomb.rules")).findings
    assert "order of 'skeletons'" in found.mistake.message and found.mistake.place.line == 5
    assert check(found.log).verdict == "mismatch"


def test_a_card_can_be_revealed_by_its_place(write, check):
    write(SMALL.replace("6]", "6], ordered") + BY_PLACE, "a.rules")
    head = "game: a.rules\nplayers: [Ann, Bo]\nmoves: "
    assert check(head + "[Ann: shows 2 5, 'shows 3 ?']").scores == {
        "Ann": 5,
        "Bo": 6,
    }
    assert check(head + "[Ann: shows 2 4]").problem.rule == "show"


@pytest.mark.parametrize(
    "source",
    [
        '"shows {who: Player}"\n  reveal who from traitor\n'
        '  rule a "A."\n    require traitor is not none else "No."',
        '"pays {n: 1 to 9}"\n  choose n from 1 to 9 / points\n'
        '  rule a "A."\n    require points > 0 else "No."',
    ],
)
def test_a_requirement_guards_the_source_of_a_value(write, source):
    assert lint(str(write(f"{SMALL}move act {source}\n", "a.rules"))).count_of("error") == 0


def test_a_source_that_fails_has_a_log_that_check_stops_at(write, check):
    move = 'move act "pays {n: 1 to 9}"\n  choose n from 1 to 9 / points\n  rule a "A."\n'
    found = lint(str(write(SMALL + move, "a.rules"))).findings[-1]
    assert found.command == "check" and found.mistake.message in check(found.log).problem.message


@pytest.mark.parametrize(("body", "is_idle"), [("", True), ("when cell is b2", True), ('say "x"', False)])
def test_a_new_rule_that_is_only_a_sentence_does_nothing(write, body, is_idle):
    text = f'game "Mine" extends tic-tac-toe\nadd to move mark\n  rule no-corner "No corners."\n    {body}\n'
    messages = [one.mistake.message for one in lint(str(write(text, "a.rules"))).findings]
    assert ["'no-corner' does nothing" in message for message in messages] == [True] * is_idle


@pytest.mark.parametrize(
    ("base", "text", "words"),
    [
        ("survival-begins", 'rule mine "Mine."\n  rule card-in-hand doesn\'t apply', "lifts nothing: 'card'"),
        ("bad-bones", 'rule mine "Mine."\n  rule draw-three doesn\'t apply', "lifts nothing: 'tiles'"),
        (
            "tic-tac-toe",
            "add to rule empty-cell\n  for each other in players\n    drop out",
            "and not 'other'",
        ),
    ],
)
def test_a_line_that_does_not_do_what_it_seems_to(write, base, text, words):
    machine = load_machine([str(write(f'game "Mine" extends {base}\n{text}\n', "a.rules"))])
    assert [words in one.message for one in static_warnings(machine)] == [True]


def test_a_telling_file_is_linted_with_its_ruleset_and_a_misnamed_one_is_pointed_out(write):
    write('game "Mine" extends tic-tac-toe', "a.rules")
    path = write('tell move mark\n  spoken "go"', "a.telling.txt")
    assert "must be a.telling" in lint(str(path.with_name("a.rules"))).findings[0].mistake.message
    assert lint(str(path.rename(path.with_name("a.telling")))).findings == []
