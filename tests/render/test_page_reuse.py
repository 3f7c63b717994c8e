"""What a page takes over from earlier steps is what it would have made afresh."""

import gc

import pytest
from conftest import ROOT

from referee.engine.picture import Painter, picture
from referee.engine.trace import Trace
from referee.explain.story.steps import TraceBuilder
from referee.language.model.ruleset import Role
from referee.language.model.types import Type
from referee.logs.read import read_log
from referee.logs.script import read_script
from referee.render.page import assemble, cuts, templating
from referee.replay.events import Automatic
from referee.replay.outcome import play
from referee.replay.stepper import Recording

LOGS = [ROOT / "scenarios" / game / "full-game.yaml" for game in ("bad-bones", "survival-begins")]


@pytest.fixture(params=LOGS, ids=lambda log: log.parent.name)
def script(request):
    return read_script(read_log(request.param))


def test_a_painter_draws_each_table_as_it_is_and_keeps_what_is_unchanged(script):
    painter, states = Painter(), [event.state for event in play(script, Recording.STATES).replay.history]
    pictures = [painter.picture(state) for state in states]
    assert repr(pictures) == repr([picture(state) for state in states])
    panels = [panel for panels in pictures for panel in panels]
    assert len(set(map(id, panels))) < len(panels) / 2


def test_a_page_is_the_same_with_nothing_remembered(script, monkeypatch):
    page = assemble.render(script)
    monkeypatch.setattr(
        templating._Each, "loop", lambda _self, items, *_key, caller: "".join(map(caller, items))
    )
    monkeypatch.setattr("referee.engine.picture._alike", lambda _one, _other: False)
    assert assemble.render(script) == page


def test_the_runs_that_are_counted_are_those_with_steps_in_the_trace(script):
    events, teller = play(script, Recording.TRACE).replay.history[:-1], TraceBuilder(script.setting)
    counted = [event for event in events if teller.tell(event).steps or not isinstance(event, Automatic)]
    assert list(cuts._counted(events, TraceBuilder(script.setting))) == counted


def test_a_rule_is_about_a_piece_as_the_rule_before_left_it():
    trace, piece = Trace(read_script(read_log(LOGS[0])).setting.ruleset), ["T1", None, "down", False]
    about = [("skeleton", Type("Skeleton"), piece, 0)]
    for name in ("idle", "moves", "later"):
        with trace.rule(name, Role.EFFECT, 0, about):
            if name == "moves":
                trace.fits()
                piece[1] = "a1"
    assert [firing.about[0].value[1] for firing in trace.take()] == [None, None, "a1"]


def test_the_garbage_collector_is_left_as_it_was(run):
    thresholds = gc.get_threshold()
    assert run("report", LOGS[0], "-o", "-").exit_code == 0
    assert gc.isenabled() and gc.get_threshold() == thresholds
