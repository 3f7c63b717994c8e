"""The page as it is written. test_page_in_browser.py opens it."""

import json
import os
import re
from functools import cache
from html import unescape

import pytest
from conftest import ROOT

from referee.engine.trace import Trace
from referee.language.model import terms
from referee.language.model.terms import Role
from referee.language.model.types import Type
from referee.logs.read import read_log
from referee.logs.resolve import resolve_log
from referee.render.page.drawing import SHAPES, Glyph
from referee.render.page.replay_page import MOST_ENTRIES, TableDrawer, lay_out_chart, render_replay
from referee.render.page.steps import cut_into_steps
from referee.replay.outcome import play
from referee.replay.stepper import Recording

BONES = ROOT / "scenarios/bad-bones/full-game.yaml"
TRAIN = ROOT / "scenarios/survival-begins/full-game.yaml"
TEMPLATES = ROOT / "referee/render/page/templates"
NOUGHTS = "game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves:\n  - b2\n  - a1\n"
MARCH = """
    game: bad-bones
    players: [Ann, Bo]
    position: {round: 2, phase: march, players: {Ann: {%s}}}
    """
DIVIDES = """\
game "Divides"
players 2
the game has
  waits = 0
phase play: in turn
  must wait
move wait "waits"
  rule counts "Waits are counted."
    set waits to waits + 1
scoring
  rule shares "Six points are shared among the waits."
    score "waits": 6 / waits
"""


class Page:
    def __init__(self, html):
        self.html = html
        self.game = json.loads(re.search(r'id="game">(.*?)</script>', html)[1])
        self.steps = self.game["steps"]
        self.headlines = [unescape(text) for text in re.findall(r"</span><span>(.*?)</span></a>", html)]

    def at(self, sentence):
        """The index of the one step whose sentence begins so."""
        (index,) = [at for at, step in enumerate(self.steps) if step["sentence"].startswith(sentence)]
        return index

    def block(self, number):
        return "\n".join(self.game["lines"][line] for line in self.game["blocks"][number])

    def caption(self, index):
        return words(self.block(self.steps[index]["caption"]))

    def panels(self, index):
        return [self.block(number) for number in self.steps[index]["panels"]]

    def part(self, name):
        return words(re.search(rf'<(\w+)[^>]* id="{name}">(.*?)</\1>', self.html, re.DOTALL)[2])


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


@cache
def page_of(log):
    """The page of a bundled game, which several tests read."""
    return Page(render_replay(resolve_log(read_log(log))))


@pytest.fixture
def page(run, write, tmp_path):
    def page(log, *options):
        output = tmp_path / "game.html"
        result = run("report", write(log) if isinstance(log, str) else log, "-o", output, *options)
        assert result.exit_code == 0, result.output
        return Page(output.read_text(encoding="utf-8"))

    return page


@pytest.fixture
def drawings(write):
    """The first board at each step."""

    def drawings(log):
        resolved = resolve_log(read_log(write(log)))
        steps = cut_into_steps(play(resolved, Recording.STATES))
        drawer = TableDrawer(resolved.setting, steps)
        return [drawer.draw(step)[0].drawing for step in steps if not step.hidden]

    return drawings


def test_a_whole_game_has_its_steps_sums_and_rulings():
    shown = page_of(BONES)
    assert shown.part("verdict") == "legal Ann wins (Ann 38, Bo out)"
    assert shown.headlines[5] == "Ann places a catapult on e5."
    assert not [headline for headline in shown.headlines if "phase" in headline]
    assert "only one choice" in shown.caption(8)
    assert "hero-step printed The hero must move" in shown.caption(3)
    assert "<mark>places catapult e5</mark>" in shown.block(shown.steps[5]["caption"])
    assert shown.part("sums").startswith("Final scores Ann winner 38 3 floors 12 5 houses 15")
    mattered, _colon, others = shown.part("rulings").partition("under every reading of:")
    assert "dragon-split each as played" in mattered and "illegal at line" in mattered
    assert "all-fall" in others and "all-fall" not in mattered
    parting = re.search(r'#step-(\d+)">See where', shown.html)[1]
    assert "repels T4 right" in shown.caption(int(parting) - 1)


def test_a_step_is_headed_by_its_greatest_news_and_lesser_sentences_are_quieter():
    shown = page_of(BONES)
    caption = shown.block(shown.steps[shown.at("Bo is out")]["caption"])
    assert "<h2>Bo is out" in caption
    assert re.search('"is-news"[^>]*>Bo loses a house', caption)
    assert re.search('"is-detail"[^>]*>[^<]* stops on a5', caption)


def test_the_winning_card_is_marked_and_no_other_like_it(page):
    shown = page(
        """
        game: survival-begins
        players: [Ann, Bo, Cy]
        position:
          round: 2
          phase: showdown
          players: {Ann: {table: [H4]}, Bo: {table: [H6], masks: [Z8]}, Cy: {table: [Z8], masks: [Z8]}}
        """
    )
    at = shown.at("Cy wins round 2")
    marked = [re.findall(r' named" title="(\w+: \w+)', panel) for panel in shown.panels(at)]
    assert (marked, shown.steps[at]["seat"]) == ([[], [], [], ["table: Z8"]], 2)


def test_the_key_moments_are_few_and_are_those_that_scored(page):
    moments = re.findall(r'</span> <a href="#step-\d+">(.*?)</a>', page_of(TRAIN).html)
    assert len(moments) == 5 and "character dies" in moments[0]
    assert 'id="moments"' not in page(NOUGHTS).html


def test_a_rule_that_moves_nothing_is_a_step(page, write):
    rules = """
        game "Palisades" extends bad-bones
        add to kind TrapKind
          palisade 1 2 1 "cross" "brown"
        before rule wall-deflects
          rule palisade-blocks "A skeleton that would walk into a palisade stays where it is."
            when trap.kind is palisade
            set trap.fired to yes
        """
    write(rules, "palisade.rules")
    shown = page(
        MARCH.replace("bad-bones", "palisade.rules") % "skeletons: [T1 a1 down], traps: [palisade a2]"
    )
    assert shown.steps[1]["phase"] == "march"
    assert "palisade-blocks house rule A skeleton that would" in shown.caption(1)


def test_cards_are_face_down_until_they_are_shown():
    shown = page_of(TRAIN)
    index = next(at for at, step in enumerate(shown.steps) if step["sentence"].startswith("Ann shows"))
    cards = [
        re.findall(r'class="card [^>]*>(?:<svg.*?</svg>)?(.*?)<', shown.panels(i)[1])
        for i in (index - 1, index)
    ]
    assert cards == [["adder Z2 H4 +2", "?"], ["adder Z2 H4 +2", "H4"]]


def test_every_step_is_listed_under_its_number_and_secret_moves_are_no_steps():
    shown = page_of(TRAIN)
    numbers = re.findall(r'<a href="#step-(\d+)"><span', shown.html)
    assert list(map(int, numbers)) == list(range(1, len(shown.steps) + 1))
    assert "play" not in {step["phase"] for step in shown.steps if step["round"] == 1}


def test_a_mistake_in_scoring_a_table_in_mid_game_is_a_warning(page, write):
    write(DIVIDES, "divides.rules")
    shown = page("{game: divides.rules, players: [Ann, Bo], moves: [waits]}")
    assert shown.part("verdict").startswith("legal")
    assert "divides.rules:12: the ruleset has a mistake: a number is divided by 0" in shown.part("caveats")
    assert '"Score">?<' in shown.panels(0)[-1] and '"Score">6<' in shown.panels(-1)[-1]


def test_a_mistake_in_scoring_the_last_table_is_the_verdict(page, write):
    write(DIVIDES, "divides.rules")
    shown = page("{game: divides.rules, players: [Ann, Bo]}")
    assert shown.part("verdict").startswith("unreadable") and "divided by 0" in shown.part("verdict")


def test_a_team_wins_together(page):
    assert "win together" in page(ROOT / "scenarios/teams/scores-are-added.yaml").part("verdict")


def test_a_rule_is_about_a_piece_as_the_rule_before_left_it():
    trace, piece = Trace(resolve_log(read_log(BONES)).setting.ruleset), ["T1", None, "down", False]
    about = [("skeleton", Type("Skeleton"), piece, 0)]
    for name in ("idle", "moves", "later"):
        with trace.rule(name, Role.EFFECT, 0, about):
            if name == "moves":
                trace.fits()
                piece[1] = "a1"
    assert [firing.about[0].value[1] for firing in trace.take()] == [None, None, "a1"]


@pytest.mark.parametrize(
    ("skeleton", "others", "path"),
    [
        ("L2", "", "L2: outside a2 → a2"),
        ("L2 a2 right", "traps: [wall b2 rising]", "L2: a2 → b2 → b1"),
        ("L1 a1 right", "traps: [wall b1 rising]", "L1: a1 → b1 → outside b1, and off the table"),
        ("L2 a2 right", "traps: [wall b2 rising, wall b1 rising]", "L2: a2 → b2 → b1 → c1"),
        ("L3 b3 right", "", "L3: b3 → c3, and off the table"),
        ("L5 c5 down", "", "L5: c5 → outside c5, and off the table"),
        ("L2 a2 right", "traps: [catapult b2]", "L2: a2 → b2, and off the table"),
    ],
)
def test_a_path_has_every_cell_that_the_piece_passed(drawings, skeleton, others, path):
    start, march, *_later = drawings(MARCH % f"skeletons: [{skeleton}], {others}")
    assert start.arrows == []
    assert [drawn.title for drawn in march.arrows] == [path]


def test_a_path_follows_a_house_rule(drawings):
    log = MARCH.replace("bad-bones", "portals") % "skeletons: [L2 a2 right], traps: [portal b2, portal d5]"
    assert [path.title for path in drawings(log)[1].arrows] == ["L2: a2 → b2 → d5"]


def test_a_cell_that_a_player_has_leaves_a_path_too(drawings):
    log = MARCH.replace("march", "hero") % "skeletons: [T2 b2 down]" + "moves:\n      - Ann: hero b2\n"
    assert {path.title for path in drawings(log)[1].arrows} == {"c3 → b2", "T2: b2, and off the table"}


def test_a_fix_moves_nothing_along_a_path(drawings):
    log = MARCH.replace("march", "hero") % "skeletons: [T2 b2 down]"
    fixed = drawings(log + "moves:\n      - fix: {players: {Ann: {skeletons: [T2 d4 up]}}}\n")[1]
    assert fixed.arrows == []
    assert [mark.where for mark in fixed.stacks if Glyph(mark.token).tab == "T2"] == ["d4"]


def test_like_pieces_stack_and_unlike_ones_share_the_cell(drawings):
    log = MARCH % "skeletons: [T2 b2 down, T2 b2 down, T2 b2 left], traps: [wall a1 falling damaged]"
    marks = drawings(log)[0].stacks
    stacks = [mark for mark in marks if mark.where == "b2"]
    assert [(mark.copies, Glyph(mark.token).turn) for mark in stacks] == [(2, 180), (1, -90)]
    assert len({(mark.x, mark.y) for mark in stacks}) == 2
    (wall,) = [mark.token for mark in marks if mark.where == "a1"]
    assert (wall.mirrored, wall.worn, wall.title) == (True, True, "wall a1 falling damaged")


def test_every_shape_and_colour_of_the_language_can_be_drawn():
    assert set(SHAPES) == set(terms.SHAPES)
    style = (TEMPLATES / "table.css").read_text(encoding="utf-8")
    assert set(re.findall(r"\.(\w+) { --paint", style)) == {*terms.COLOURS, "plain"}


def test_a_house_rule_s_new_piece_is_drawn(page):
    shown = page(MARCH.replace("bad-bones", "tar-pit") % "traps: [tar b2]")
    assert "<title>b2: tar b2</title>" in shown.panels(0)[0]


def test_a_house_rule_s_new_part_is_drawn_unless_it_is_bookkeeping_or_as_it_starts(drawings, write):
    parts = "  armour = 0\n  awake = yes\n  counted = yes, noted for the game\n"
    write(f'game "Armour" extends bad-bones\nadd to piece Skeleton\n{parts}', "armour.rules")
    pieces = "skeletons: [T1 a2 down armour=2 awake=no counted=no, T5 e2 down]"
    marks = drawings(MARCH.replace("bad-bones", "armour.rules") % pieces)[0].stacks
    assert [(m.where, m.token.badges) for m in marks if m.token.badges] == [("a2", ("armour 2", "awake no"))]


def test_a_foul_is_marked_on_its_cell_with_its_rule(page):
    shown = page(NOUGHTS + "  - b2\n  - c3\n")
    assert shown.headlines == ["The game starts.", "Ann marks b2.", "Bo marks a1.", "illegal at line 6"]
    assert shown.game["opening"] == 3
    assert "b2 is taken by Ann" in shown.caption(
        3
    ) and "empty-cell printed Mark an empty cell." in shown.caption(3)
    board, ann, bo = shown.panels(3)
    assert '<g class="fouled" transform="translate(90 90)">' in board
    assert ("foul" in ann, "foul" in bo, "foul" in shown.panels(2)[0]) == (True, False, False)


@pytest.mark.parametrize(
    ("log", "verdict", "last", "blamed"),
    [
        (NOUGHTS, "legal", "the game isn't over", False),
        ("game: othello\nplayers: [Ann, Bo]\n", "legal", "the game isn't over", False),
        (NOUGHTS + "  - Bo: c3\n", "illegal", "illegal at line 6", True),
        (NOUGHTS + "  - expect: {round: 7}\n", "mismatch", "mismatch at line 6", False),
        (NOUGHTS + "  - z9\n", "unreadable", "unreadable at line 6", False),
        (
            "game: survival-begins\nplayers: [A, B, C]\nposition: {round: 1}\nmoves:\n  - A: shows H4\n",
            "undetermined",
            "undetermined at line 5",
            False,
        ),
    ],
)
def test_every_verdict_gets_a_page_and_only_a_foul_blames_a_player(page, log, verdict, last, blamed):
    shown = page(log)
    assert shown.part("verdict").split()[0] == verdict
    assert shown.headlines[-1] == last
    assert any("foul" in panel for panel in shown.panels(-1)) == blamed
    assert shown.part("sums").startswith("Scores where the replay stops")


def test_a_foul_after_the_end_leaves_no_winner(page):
    shown = page(NOUGHTS + "  - c1; a2; a3; c3\n")
    assert shown.part("verdict").startswith("illegal")
    assert "winner" not in shown.part("sums")


def test_a_ruling_given_on_the_command_line_is_played(page):
    assert page(BONES, "--ruling", "dragon-split=together").part("verdict").startswith("illegal")


def test_the_chart_has_the_score_after_each_round():
    assert page_of(BONES).part("scores").endswith("0 46 46 1 45 45 2 44 45 3 42 42 4 39 33 5 38 –")


def test_a_line_of_the_chart_ends_where_its_player_is_out():
    plot = lay_out_chart(["Ann", "Bo"], {1: [0, 10], 2: [5, 5], 3: [10, None]})
    assert [series.line for series in plot.series] == ["M0 100 50 50 100 0", "M0 0 50 50"]
    assert plot.series[0].marker != plot.series[1].marker
    assert lay_out_chart(["Ann"], {1: [3]}) is None


def test_a_panel_that_a_step_leaves_alone_is_stored_once():
    shown = page_of(TRAIN)
    used = [number for step in shown.steps for number in step["panels"]]
    assert len(set(used)) < len(used) / 2
    assert len(shown.html.encode()) < 150_000


def test_the_page_names_its_language_and_no_folder(page, tmp_path):
    assert '<html lang="zh-TW">' in page(NOUGHTS, "--lang", "zh-TW").html
    html = page(NOUGHTS).html
    assert '<html lang="en">' in html and "game.yaml" in html and str(tmp_path) not in html


@pytest.mark.parametrize("template", sorted(TEMPLATES.glob("*.html")), ids=lambda path: path.name)
def test_templates_have_no_words_of_their_own(template):
    text = re.sub(r"{#.*?#}|{%.*?%}|{{.*?}}", "", template.read_text(encoding="utf-8"), flags=re.DOTALL)
    assert not re.findall(r'(?:title|aria-label)="[^"]+"', text)
    assert not re.findall(r"[A-Za-z]+", re.sub(r"<[^>]*>", "", text))


def test_a_log_can_come_in_and_the_page_go_out_through_pipes(run):
    result = run("report", "-", "-o", "-", input=NOUGHTS)
    assert result.output.startswith("<!doctype html>")
    assert Page(result.output).headlines[1] == "Ann marks b2."


@pytest.mark.parametrize("how", ["itself", "hard link", "another log"])
def test_no_log_is_overwritten(run, write, tmp_path, how):
    log = output = write(NOUGHTS, "game.txt")
    if how == "hard link":
        os.link(log, output := tmp_path / "game.html")
    elif how == "another log":
        output = write(NOUGHTS, "other.yaml")
    result = run("report", log, "-o", output)
    assert (result.exit_code, output.read_text()) == (2, NOUGHTS)
    assert "won't be overwritten" in result.output


@pytest.mark.parametrize("output", ["no-such-folder/game.html", "."])
def test_an_output_that_cannot_be_written_ends_cleanly(run, write, tmp_path, output):
    result = run("report", write(NOUGHTS), "-o", tmp_path / output)
    assert result.exit_code == 2
    assert "can't be written" in result.output


@pytest.mark.parametrize(
    ("log", "cause"),
    [("players: [Ann]\n", "game"), (MARCH % "traps: [catapult b2, dragon b2]", "two traps on b2")],
)
def test_a_log_with_no_table_to_show_leaves_the_old_page_alone(run, write, log, cause):
    old = write("the old page", "game.html")
    result = run("report", write(log), "-o", old)
    assert (result.exit_code, old.read_text()) == (2, "the old page")
    assert "unreadable" in result.output and cause in result.output


def test_a_log_too_long_for_a_page_is_refused(run, write, tmp_path):
    log = write(NOUGHTS + "  - note: again\n" * MOST_ENTRIES)
    result = run("report", log, "-o", tmp_path / "game.html")
    assert result.exit_code == 2
    assert "a page holds 5,000 at most" in result.output
