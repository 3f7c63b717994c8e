"""Balancing a house rule: pairs of games, seats in turn, the three sentences and the page."""

import csv
import io
import json
import re

import pytest

import referee

DICE = """
    game "Dice"
    players 2 to 4
    option bonus: 0 to 100 = 0, for each player "Added to the score."
    option length: 1 to 9 = 2 "Rounds to play."
    each player has
      pips = 0
    phase play: in turn
      must roll
    move roll "rolls {die: 1 to 6}"
      random die from 1 to 6
      rule roll "A roll counts."
        add die to pips
    after every round
      rule time "The last round ends it."
        when round is option length
        end the game
    scoring
      rule pips "Pips score."
        score "pips": pips + option bonus
"""
HEAD_START = "option bonus: 0 to 100 = if player is first(players) then 50 else 0, for each player"
MIXED = {"players": ["lookahead", "random"], "budget": 1}


@pytest.fixture
def dice(write):
    """Writes the game, or with a title and changes to its text, another like it."""

    def dice(title="Dice", *changes, name=None):
        text = DICE.replace('"Dice"', f'"{title}"')
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        return write(text, f"{name or title.lower()}.rules")

    return dice


@pytest.fixture
def head_start(dice):
    return dice("Start", ("option bonus: 0 to 100 = 0, for each player", HEAD_START))


@pytest.fixture
def answers(run):
    def answers(*words):
        result = run("simulate", *words)
        *three, gap = result.stdout.splitlines()[:4]
        assert (result.exit_code, gap) == (0, "")
        return three

    return answers


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def real(result):
    return {(row.measure, row.of): row.difference for row in result.differences if row.beyond_noise}


# ---- Pairs


def test_an_extra_draw_shifts_no_other_luck(dice):
    again = (
        "add die to pips\n        if round is 1 and player is first(players)\n          ask player to spin"
    )
    spin = 'move spin "spins {wheel: 1 to 9}"\n      random wheel from 1 to 9\n'
    spin += '      rule spin "It is only for show."\n    after every'
    result = referee.simulate(
        dice("Spin", ("add die to pips", again), ("after every", spin)), vs=dice(), games=30
    )
    assert result.seats == result.vs.seats and result.seats[0].scores.sd > 1
    assert real(result) == {("moves", None): 1}


def test_one_more_roll_in_a_round_leaves_the_next_rounds_alone(dice):
    last = ("add die to pips", "if round is 2\n          add die to pips")
    twice = (
        "      must roll\n",
        '      must roll\n      rule again "Again."\n        when round is 1\n        must roll\n',
    )
    result = referee.simulate(dice("Twice", last, twice), vs=dice("Once", last), games=30)
    assert result.seats == result.vs.seats
    assert real(result) == {("moves", None): 2}


def test_a_point_is_found_in_a_dozen_pairs(dice):
    result = referee.simulate(dice("More", ("pips + option", "1 + pips + option")), vs=dice(), games=12)
    assert real(result) == {("score", "P1"): 1, ("score", "P2"): 1}


def test_a_copy_with_other_luck_raises_few_false_alarms(dice):
    # Luck goes by the name of the move.
    copy, base = dice("Copy", ("must roll", "must throw"), ("move roll", "move throw")), dice()
    results = [referee.simulate(copy, vs=base, games=25, seed=seed) for seed in range(60)]
    assert all(result.seats != result.vs.seats for result in results)
    assert sum(bool(real(result)) for result in results) <= 3
    assert sum(result.leads[0].beyond_noise for result in results) <= 6


def test_a_difference_is_of_the_means_that_are_shown(dice):
    again = ("add die to pips", "add die to pips\n        if die > 4\n          ask player to roll")
    result = referee.simulate(dice("Again", again), vs=dice(), games=60, max_moves=6)
    [row] = [row for row in result.differences if row.measure == "moves"]
    assert 0 < result.capped < 50
    assert (row.value, row.vs) == (result.moves.mean, result.vs.moves.mean)
    assert row.difference == pytest.approx(row.value - row.vs, abs=1e-3)


# ---- Seats


def test_players_of_two_kinds_take_the_seats_in_turn(head_start):
    result = referee.simulate(head_start, games=20, **MIXED)
    assert [(seat.player, seat.kind, seat.wins.games) for seat in result.seats] == [
        ("P1", "lookahead", 10),
        ("P2", "random", 10),
    ]
    assert [(one.seat, one.wins.games) for one in result.by_seat] == [(1, 20), (2, 0)]
    assert [(lead.measure, lead.beyond_noise) for lead in result.leads] == [
        ("wins", False),
        ("seat_wins", True),
    ]


@pytest.mark.parametrize(
    "seating", [MIXED | {"fixed_seats": True}, {"players": ["lookahead"] * 2, "budget": 1}, {}]
)
def test_otherwise_they_keep_their_seats(head_start, seating):
    result = referee.simulate(head_start, games=6, **seating)
    assert ([seat.wins.games for seat in result.seats], result.by_seat) == ([6, 0], [])


def test_a_player_keeps_a_handicap_a_column_and_a_name_in_the_log(run, dice, tmp_path):
    words = ["--players", "lookahead,random,random", "--budget", 1, "--option", "bonus=P2:90", "--games", 4]
    table = rows(run("simulate", dice(), *words, "--csv", "--save-logs", tmp_path / "logs").stdout)
    assert [row["seating"] for row in table] == ["P1 P2 P3", "P2 P3 P1", "P3 P1 P2", "P1 P2 P3"]
    for row, log in zip(table, sorted((tmp_path / "logs").iterdir()), strict=True):
        report = referee.check(log)
        assert (report.verdict, report.winners, row["winners"]) == ("legal", ["P2"], "P2")
        assert list(report.scores.items()) == [
            (name, int(row[f"score_{name}"])) for name in row["seating"].split()
        ]


def test_a_seat_that_gains_is_told_from_a_player(answers, dice, head_start):
    gains = answers(
        head_start, "--vs", dice(), "--players", "lookahead,random", "--budget", 1, "--games", 80
    )[1]
    assert re.fullmatch(
        r"In “Start”, seat 1 wins more often \(100% .*, and seat 2 wins less often \(0% .*\.", gains
    )


# ---- Numbers of players


def test_the_fewest_players_that_suit_both(dice):
    result = referee.simulate(
        dice("Pairs", ("players 2 to 4", "players 2 to 4\n    teams of 2")),
        vs=dice("Three", ("2 to 4", "3 to 5")),
        games=1,
    )
    assert len(result.seats) == len(result.vs.seats) == 4


def test_where_no_number_suits_both_each_has_its_nearest(run, answers, dice):
    words = [dice("Solo", ("2 to 4", "1")), "--vs", dice(), "--games", 12]
    assert answers(*words)[1] == "Who gains can't be told, as “Solo” had 1 player and “Dice” 2 players."
    result = json.loads(run("simulate", *words, "--players", 3, "--json").stdout)
    assert (len(result["seats"]), len(result["vs"]["seats"])) == (1, 3)
    assert {row["measure"]: row["difference"] for row in result["differences"]} == {"rounds": 0, "moves": -4}
    table = rows(run("simulate", *words, "--csv").stdout)
    assert [(row["seating"], bool(row["score_P2"])) for row in table[::12]] == [
        ("P1", False),
        ("P1 P2", True),
    ]


@pytest.mark.parametrize(
    ("counts", "players", "message"),
    [
        (
            "3 to 6",
            2,
            "“Other” is for 3 to 6 players, and “Dice” for 2 to 4 players; to compare them",
        ),
        ("1", 5, "a number that suits one of them"),
        ("1", "lookahead,random", "only one kind"),
    ],
)
def test_players_that_dont_suit_are_refused_with_the_reason(run, dice, counts, players, message):
    result = run("simulate", dice("Other", ("2 to 4", counts)), "--vs", dice(), "--players", players)
    assert (result.exit_code, message in result.stderr) == (2, True)


# ---- The three sentences


def test_one_ruleset_is_summed_up(answers, head_start):
    assert answers(head_start, "--games", 20) == [
        "Every game lasted 2 rounds.",
        "P1 wins more often than P2: 100% of the games, against 0%.",
        "Every rule of “Start” came up.",
    ]


def test_a_variant_is_summed_up(answers, dice):
    seven = '\n      rule seven "A 7 ends it."\n        when die is 7\n        end the game'
    never = ("add die to pips", "add die to pips" + seven)
    variant = dice(
        "Long", ("9 = 2", "9 = 3"), ("option bonus: 0 to 100 = 0, for each player", HEAD_START), never
    )
    longer, gains, rules = answers(variant, "--vs", dice(), "--games", 60)
    assert longer == "“Long” is longer than “Dice”: 3 rounds on average, against 2."
    assert gains.startswith("In “Long”, P1 wins more often (100% against ")
    assert (
        rules
        == "One rule of “Long” never came up: “seven”; so these games don't test the change made by “seven”."
    )
    shorter, _gains, rules = answers(dice(), "--vs", variant, "--games", 60)
    assert shorter.startswith("“Dice” is shorter than “Long”")
    assert rules == "Every rule of “Dice” came up; in “Long”, “seven” never came up."


def test_a_run_too_small_says_how_many_games_would_tell(answers, dice):
    words = [dice("Copy"), "--vs", dice(), "--games"]
    small = answers(*words, 30)[:2]
    assert all(sentence.startswith("Too few games to tell") for sentence in small)
    games = max(int(re.search(r"about ([\d,]+) games", one)[1].replace(",", "")) for one in small)
    assert all(re.search("a change of up to .* could still hide", one) for one in answers(*words, games)[:2])


@pytest.mark.parametrize(("players", "warned"), [("lookahead,random", True), ("2", False)])
def test_it_warns_where_the_players_differ_as_well_as_the_rules(run, dice, players, warned):
    aimed = dice("Aimed", ("    scoring", "    aim for lowest pips\n    scoring"))
    said = [
        run("simulate", aimed, "--vs", other, "--games", 2, "--players", players).stdout
        for other in (dice(), aimed)
    ]
    assert ["aims for other things" in text for text in said] == [warned, False]


def test_games_that_never_end_dont_pass_for_short_ones(answers, dice):
    endless = dice("Endless", ("when round is option length", "when round is 1 and first(players).pips > 3"))
    length = answers(endless, "--vs", dice(), "--games", 60, "--max-moves", 8)[0]
    assert re.match(r"\d+% of the games of “Endless” didn't finish, against 0% of “Dice”", length)


@pytest.mark.parametrize("language", ["en", "zh-TW"])
@pytest.mark.parametrize("words", [["--games", 1], ["--games", 12, "--max-moves", 1]])
@pytest.mark.parametrize("counts", ["1", "2", "2\n    everybody wins or loses together"])
def test_there_are_always_three_sentences_and_a_page(answers, dice, tmp_path, language, words, counts):
    game, page = dice("Odd", ("2 to 4", counts)), tmp_path / "page.html"
    for other in ([], ["--vs", game], ["--vs", dice()]):
        three = answers(game, *other, *words, "--lang", language, "-o", page)
        assert all(sentence[-1] in ".。" for sentence in three)
        assert page.read_text("utf-8").count("<li>") == 3


# ---- The page


def test_the_page_stands_alone_and_names_stay_text(run, dice):
    evil = dice("<script>alert(1)</script>", name="evil")
    page = run("simulate", evil, "--vs", dice(), "--games", 12, "-o", "-").stdout
    assert page.lstrip().startswith("<!doctype html>") and "&lt;script&gt;" in page
    assert not re.search(r"<script|https?:|src=|url\((?!#)| style=", page)
    assert page.index("Too few games") < page.index("<h1>") < page.index("<svg")


def test_a_page_replaces_only_a_page_of_its_own(run, dice, write, tmp_path):
    mine, page = write("mine", "mine.html"), tmp_path / "page.html"
    for games in (2, 3):
        assert (
            json.loads(run("simulate", dice(), "--games", games, "--json", "-o", page).stdout)["games"]
            == games
        )
    assert "3 games" in page.read_text("utf-8")
    for words in (
        ["-o", mine],
        ["-o", dice()],
        ["-o", tmp_path / "no/page.html"],
        ["-o", "-", "--json"],
        ["-o", "-", "--csv"],
    ):
        result = run("simulate", dice(), *words)
        assert (result.exit_code, result.stdout) == (2, "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["dice.rules", "mine.html", "page.html"]
    assert mine.read_text() == "mine"


@pytest.mark.parametrize("width", [320, 1200])
def test_the_page_fits_the_screen_and_draws_its_bars_to_scale(
    run, browser, dice, head_start, tmp_path, width
):
    run("simulate", head_start, "--vs", dice(), "--games", 20, "-o", tmp_path / "page.html")
    with browser.new_context(viewport={"width": width, "height": 800}) as context:
        (page := context.new_page()).goto((tmp_path / "page.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        bars = (
            page.locator("section", has_text="Who wins")
            .locator("svg")
            .evaluate_all("all => all.map(svg => svg.children[1].getBBox().width / svg.clientWidth)")
        )
    assert bars[:2] == pytest.approx([1, 0], abs=0.02)
