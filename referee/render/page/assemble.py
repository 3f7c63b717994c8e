"""Puts the page together. All of its HTML comes from the templates, which escape every value."""

from collections import defaultdict
from functools import partial
from itertools import count, repeat
from typing import Any

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from referee.errors import Unreadable
from referee.explain.parting import Parting
from referee.explain.report import report
from referee.explain.words.problems import must_have_begun
from referee.i18n import _, language
from referee.logs.script import Script
from referee.render.page import templating, words
from referee.render.page.captions import StepCaptions
from referee.render.page.chart import chart
from referee.render.page.ending import ending, heading
from referee.render.page.panels import Mat, Mats
from referee.render.page.steps import Frame, steps
from referee.replay.outcome import play
from referee.replay.stepper import Recording

# A page keeps the table after every move, so it can't take the longest logs that `check` can.
MOST_ENTRIES = 5_000


class _Store:
    """Keeps each line of HTML once, and each block of lines once: most of a table is as it was a step ago."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = defaultdict(count().__next__)
        self.blocks: dict[tuple[int, ...], int] = {}

    def add(self, html: str) -> int:
        lines = filter(None, map(str.lstrip, str.split(html, "\n"), repeat(" ")))
        block = tuple(map(self.lines.__getitem__, lines))
        return self.blocks.setdefault(block, len(self.blocks))


def render(script: Script, environment: Environment | None = None) -> str:
    """The page for a log of any verdict. Raises Unreadable where there is no table to show."""
    if len(script.entries) > MOST_ENTRIES:
        message = _("{file} has {count:,} moves and other entries, and a page holds {limit:,} at most")
        raise Unreadable(message.format(file=script.log.file, count=len(script.entries), limit=MOST_ENTRIES))
    outcome = play(script, Recording.STATES)
    must_have_begun(outcome.replay, outcome.problem)
    result, found, store = report(outcome), steps(outcome), _Store()
    teller, mats = StepCaptions(outcome, result, found), Mats(script.setting, found)
    told = teller.tell()
    environment = environment or templating.environment(FileSystemLoader(templating.FOLDER))
    draw: Any = environment.get_template("mat.html").module
    tell: Any = environment.get_template("story.html").module
    frames, shown = [], dict[int | None, tuple[Mat, int]]()
    for step, telling, table in zip(found, told, mats, strict=True):
        for mat in table:
            if mat.seat not in shown or shown[mat.seat][0] != mat:
                shown[mat.seat] = mat, store.add(draw.laid_out(mats.board, mat))
        story = tell.story(telling)
        active = (mat.seat for mat in table if mat.active)
        frames.append(
            {
                "link": step.link,
                "skipped": step.skipped,
                "round": step.round,
                "phase": step.phase,
                "line": step.line,
                "when": telling.when,
                "sentence": telling.sentence or telling.headline,
                "own": telling.own,
                "seat": next(active, None) if telling.seat is None else telling.seat,
                "mats": [shown[mat.seat][1] for mat in table],
                "story": store.add(story),
            }
        )
    # The last step may stand at the start of a round in which nothing was played.
    scores = {step.round: step.scores for step in found[:-1]}
    scores[found[-2].round] = found[-1].scores
    plot = chart(script.setting.names, scores)
    game = {
        "steps": frames,
        "lines": list(store.lines),
        "blocks": list(store.blocks),
        "rounds": plot.rounds if plot else {},
        "opening": len(found) - 1 if outcome.problem else 0,
    }
    names = script.setting.names
    # Players who share a board have nothing of their own to keep in view.
    pins = len(names) > 1 and (mats.own_boards or not mats.board)
    return environment.get_template("page.html").render(
        language=language(),
        style=templating.asset("table.css") + templating.asset("page.css"),
        script=templating.asset("page.js"),
        heading=heading(outcome, result),
        moments=teller.moments(),
        board=mats.board,
        buttons=words.buttons(),
        legend=words.legend(bool(mats.board), mats.cards, pins),
        pins=[words.pin(name) for name in names] if pins else [],
        across=2 if len(names) == 4 else min(len(names), 3),
        phases=len(script.setting.ruleset.phases) > 1,
        # These stand in the page itself, for viewers that run no script.
        last_mats=Markup().join(draw.laid_out(mats.board, mat) for mat in table),
        last_story=story,
        index=[
            (step.link, telling.when, telling.headline, bool(step.news))
            for step, telling in zip(found, told, strict=True)
            if not step.skipped
        ],
        scores=scores,
        chart=plot,
        ending=ending(outcome, result, found[-1]),
        step_at=partial(_step_at, found),
        game=game,
    )


def _step_at(found: list[Frame], parting: Parting) -> str:
    """The link of the step where the rule that asked for a ruling ran, or else of the nearest."""

    def nearness(step: Frame) -> tuple[bool, ...]:
        ran = any(firing.rule == parting.rule for firing in step.firings)
        line = any(event.line == parting.line for event in step.events)
        return (
            step.round >= parting.round,
            step.round == parting.round,
            step.phase == parting.phase,
            line,
            ran,
        )

    return max((step for step in found if not step.skipped), key=nearness).link
