"""The page that `report` writes: the verdict, the table at each step, the scores and the rulings."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count, groupby
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment

from referee.engine.picture import Panel, picture
from referee.engine.state import Setting
from referee.errors import Unreadable
from referee.explain.dispute import Divergence, ReadingOutcome, compare_readings
from referee.explain.report import build_report
from referee.explain.words.problems import describe_problem, require_table
from referee.explain.words.result import describe_result
from referee.i18n import _
from referee.logs.notation.write import Writer, game_title
from referee.logs.resolve import ResolvedLog
from referee.render.page import templating
from referee.render.page.drawing import Board, PanelDrawing, lay_out
from referee.render.page.highlights import Highlights, find_highlights, find_trails, spots_in_move
from referee.render.page.steps import Caption, Step, StepCaptions, cut_into_steps
from referee.render.view import PanelView, view_panel
from referee.replay.outcome import Outcome, play
from referee.replay.stepper import Recording

# A page keeps the table after every move, so it can't take the longest logs that `check` can.
MOST_ENTRIES = 5_000

# A line of the chart is told from the others by its marker and its dashes, as well as by its colour.
_MARKERS = ("circle", "square", "triangle", "diamond", "star", "cross", "hexagon")
_LINE_STYLES = 6
_MOST_MARKERS = 16


def check_length(resolved: ResolvedLog) -> None:
    """Raises Unreadable if a log is too long for a page."""
    if (entries := len(resolved.entries)) > MOST_ENTRIES:
        message = _("{file} has {count:,} moves and other entries, and a page holds {limit:,} at most")
        raise Unreadable(message.format(file=resolved.log.file, count=entries, limit=MOST_ENTRIES))


def render_replay(resolved: ResolvedLog, environment: Environment | None = None) -> str:
    """The page for a log of any verdict. Raises Unreadable where there is no table to show."""
    check_length(resolved)
    outcome = play(resolved, Recording.STATES)
    require_table(outcome.replay, outcome.problem)
    environment, names = environment or templating.environment(), resolved.setting.names
    report, steps = build_report(outcome), cut_into_steps(outcome)
    captioner, tables = StepCaptions(outcome, report, steps), TableDrawer(resolved.setting, steps)
    captions, scores = captioner.captions(), _scores_by_round(steps, len(names))
    numbers = {step: number for number, step in enumerate(captions, 1)}
    chart, game = lay_out_chart(names, scores), _step_data(environment, tables, captions)
    game |= {"rounds": chart.rounds if chart else {}, "opening": len(captions) - 1 if outcome.problem else 0}
    return environment.get_template("page.html").render(
        style=templating.asset("table.css") + templating.asset("page.css"),
        script=templating.asset("page.js"),
        report=report,
        **_header_values(outcome),
        **_footer_values(outcome, steps, numbers),
        moments=[(numbers[step], when, text) for step, when, text in captioner.key_moments()],
        board=tables.board,
        has_cards=tables.has_cards,
        # Offer to pin a player only if they don't all share one board.
        pins=names if len(names) > 1 and (tables.own_boards or not tables.board) else [],
        across=2 if len(names) == 4 else min(len(names), 3),
        has_phases=len(resolved.setting.ruleset.phases) > 1,
        # The last step is in the HTML itself, for viewers that don't run scripts.
        last_panels=tables.draw(steps[-1]),
        caption=captions[steps[-1]],
        captions=captions,
        scores=scores,
        chart=chart,
        game=game,
    )


# ---- The steps


class _Viewed(NamedTuple):
    """A panel at one step, and as it was a step `before`. Steps that leave it alone share one view."""

    view: PanelView
    before: PanelView
    highlights: Highlights


class TableDrawer:
    """Draws the table at each step. All rows and the rim are always present, so the layout never shifts."""

    def __init__(self, setting: Setting, steps: Sequence[Step]) -> None:
        self.writer, grid = Writer(setting), setting.ruleset.grid
        self._tables = dict(self._view_steps(steps))
        viewed = [one for table in self._tables.values() for one in table]
        views = {id(one.view): one.view for one in viewed}.values()
        spots = {item.spot for view in views for item in view.items if item.spot}
        spots.update(spot for one in viewed for trail in one.highlights.trails for spot in trail.spots)
        self.board = Board(grid, rim=any(spot.outside for spot in spots)) if grid else None
        self.own_boards = any(view.has_board for view in views if view.seat is not None)
        self.has_cards = any(item.token.shape == "card" for view in views for item in view.items)
        rows = [(view.seat, item.row) for view in views for item in view.items if not item.spot]
        self._shared_rows = dict.fromkeys(row for seat, row in rows if seat is None)
        self._player_rows = dict.fromkeys(row for seat, row in rows if seat is not None)

    def _view_steps(self, steps: Sequence[Step]) -> Iterator[tuple[Step, list[_Viewed]]]:
        """Words each step's picture. The pictures aren't kept, as those of a long game would fill memory."""
        ruleset, earlier, last_views = self.writer.ruleset, list[Panel](), dict[int | None, PanelView]()
        for step in steps:
            panels, table = picture(step.state), []
            trails = find_trails(ruleset, earlier, step.firings, panels) if earlier else []
            for panel in panels:
                view = view_panel(panel, self.writer)
                before = last_views.get(panel.seat, view)
                view = last_views[panel.seat] = before if view == before else view
                table.append(_Viewed(view, before, find_highlights(panel, before, view, trails, step.news)))
            earlier = panels
            yield step, table

    def draw(self, step: Step) -> list[PanelDrawing]:
        """Those of a step's panels that have anything on them."""
        drawn = [self._draw(step, *viewed) for viewed in self._tables[step]]
        return [one for one in drawn if one.name or one.drawing or one.rows or one.facts]

    def _draw(self, step: Step, view: PanelView, before: PanelView, marked: Highlights) -> PanelDrawing:
        seat, foul = view.seat, step.foul
        if foul and seat in (foul.seat, None):
            marked = marked._replace(fouled=spots_in_move(self.writer.ruleset, foul))
        if seat is None:
            return lay_out(view, self.writer, self.board, marked, "", self._shared_rows)
        score = _("out") if (total := step.totals.get(seat, "?")) is None else str(total)
        drawn = lay_out(view, self.writer, self.board, marked, score, self._player_rows)
        changed = (before.items, before.meters) != (view.items, view.meters)
        changed |= any(fact.field in drawn.changed_facts for fact in drawn.facts)
        active = seat in step.movers if step.movers else changed
        return drawn._replace(active=active, fouled=foul is not None and seat == foul.seat)


def _step_data(
    environment: Environment, tables: TableDrawer, captions: dict[Step, Caption]
) -> dict[str, object]:
    """The steps as page.js reads them.

    Little changes between steps, so each distinct line of HTML, and block of lines, is stored once.
    """
    macros: Any = environment.get_template("panel.html").module
    caption_template = environment.get_template("caption.html")
    steps, lines, blocks = [], dict[str, int](), dict[tuple[int, ...], int]()
    last: dict[int | None, tuple[PanelDrawing, int]] = {}

    def block(html: str) -> int:
        own = filter(None, [line.lstrip(" ") for line in str(html).split("\n")])
        return blocks.setdefault(tuple([lines.setdefault(line, len(lines)) for line in own]), len(blocks))

    for step, caption in captions.items():
        for panel in (panels := tables.draw(step)):
            if panel.seat not in last or last[panel.seat][0] != panel:
                last[panel.seat] = panel, block(macros.section(tables.board, panel))
        active = (panel.seat for panel in panels if panel.active)
        steps.append(
            {
                "round": step.round,
                "phase": step.phase,
                "line": step.line,
                "when": caption.when,
                "sentence": caption.sentence or caption.headline,
                "pinnedSentences": caption.pinned_sentences,
                "seat": next(active, None) if caption.seat is None else caption.seat,
                "panels": [last[panel.seat][1] for panel in panels],
                "caption": block(caption_template.render(caption=caption)),
            }
        )
    return {"steps": steps, "lines": list(lines), "blocks": list(blocks)}


# ---- Above and below the steps


def _header_values(outcome: Outcome) -> dict[str, object]:
    """What page.html needs for the title and the verdict."""
    log, setting, problem = outcome.resolved.log, outcome.resolved.setting, outcome.problem
    game, notes = game_title(setting.ruleset), log.get("notes", [])
    # The page is meant for sharing, so give the file's name without its local path.
    about = [game if log.get("title") else Path(log.file).name, _(", ").join(setting.names), log.get("date")]
    return {
        "title": str(log.get("title", game)),
        "about": [str(part) for part in about if part and part != "-"],
        "notes": map(str, notes if isinstance(notes, list) else [notes]),
        "tone": templating.verdict_class(outcome.verdict),
        "problem": describe_problem(outcome.resolved, problem) if problem else None,
    }


def _footer_values(outcome: Outcome, steps: list[Step], numbers: dict[Step, int]) -> dict[str, object]:
    """What footer.html needs for the final scores, the rulings and the warnings."""
    mistakes = dict.fromkeys(mistake for step in steps for mistake in step.scoring_mistakes)
    writer, disputed = Writer(outcome.resolved.setting), compare_readings(outcome.resolved, outcome)
    return {
        # Rules that fail to score the last table leave no result to describe, and get a warning instead.
        "result": None if outcome.problem and steps[-1].scoring_mistakes else describe_result(outcome),
        "mistakes": [
            f"{Path(place.file).name}:{place.line}: {message}" if place else message
            for message, place, _other in mistakes
        ],
        "writer": writer,
        "dispute": disputed,
        "other_rulings": [
            writer.text(name, "ruling") for name in disputed.readings if name not in disputed.depends_on
        ],
        "describe_reading": _describe_reading,
        "step_nearest": lambda divergence: numbers[max(numbers, key=partial(_nearness, divergence))],
    }


def _describe_reading(reading: ReadingOutcome) -> str:
    """How the game ends under one reading of a ruling."""
    if not reading.in_force and not reading.changes:
        return _("the same outcome")
    if problem := reading.outcome.problem:
        return describe_problem(reading.outcome.resolved, problem).summary
    summary = describe_result(reading.outcome).summary
    if reading.changes == ["position"]:
        return summary + _("; ") + _("only the position at the end is different")
    return summary


def _nearness(divergence: Divergence, step: Step) -> tuple[bool, ...]:
    """A sort key that is greatest for the step in which the rule that consulted the ruling ran."""
    ran = any(firing.rule == divergence.rule for firing in step.firings)
    on_line = any(event.line == divergence.line for event in step.events)
    round_, phase = divergence.round, divergence.phase
    return step.round >= round_, step.round == round_, step.phase == phase, on_line, ran


# ---- The chart of the scores


class Series(NamedTuple):
    """One player's line, as SVG path data, and the places of its markers."""

    name: str
    style: int
    marker: str
    line: str
    markers: list[tuple[float, float]]


class Chart(NamedTuple):
    """A chart, with coordinates as percentages of the plot. `rounds` has every round's x, labelled or not."""

    series: list[Series]
    rounds: dict[int, float]
    x_ticks: dict[int, float]
    y_ticks: dict[int, float]


def _scores_by_round(steps: list[Step], players: int) -> dict[int, list[int | None]]:
    totals = {step.round: step.totals for step in steps[:-1]}
    # The last step may stand at the start of a round in which nothing was played.
    totals[steps[-2].round] = steps[-1].totals
    return {round_: [row.get(seat) for seat in range(players)] for round_, row in totals.items()}


def lay_out_chart(names: Sequence[str], scores: Mapping[int, Sequence[int | None]]) -> Chart | None:
    """Lays out the scores after each round, or gives None if there is nothing to draw a line through."""
    known = [score for row in scores.values() for score in row if score is not None]
    if len(scores) < 2 or not known:
        return None
    tick = _tick_size(max(known) - min(known), 5)
    low = min(known) // tick * tick
    high = max(-(-max(known) // tick) * tick, low + tick)
    rounds = {round_: round(100 * index / (len(scores) - 1), 2) for index, round_ in enumerate(scores)}

    def y(score: int) -> float:
        return round(100 * (high - score) / (high - low), 2)

    series, gap = [], _tick_size(len(rounds), _MOST_MARKERS)
    for seat, name in enumerate(names):
        own = ((rounds[round_], row[seat]) for round_, row in scores.items())
        points = [None if score is None else (x, y(score)) for x, score in own]
        runs = [list(filter(None, run)) for drawn, run in groupby(points, bool) if drawn]
        line = "".join("M" + " ".join(f"{x:g} {y:g}" for x, y in run) for run in runs)
        markers = [point for run in runs for point in (*run[seat % gap : -1 : gap], run[-1])]
        series.append(Series(name, seat % _LINE_STYLES, _MARKERS[seat % len(_MARKERS)], line, markers))
    x_ticks = dict(list(rounds.items())[:: _tick_size(len(rounds), 10)])
    return Chart(series, rounds, x_ticks, {score: y(score) for score in range(low, high + 1, tick)})


def _tick_size(span: int, most: int) -> int:
    """The smallest of 1, 2, 5, 10, 20, ... that divides `span` into at most `most` parts."""
    ticks = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(tick for tick in ticks if span <= tick * most))
