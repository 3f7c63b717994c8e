"""The driver: its events, its checkpoints, stopping on a condition, and problems as data."""

from samples import BONES

from referee.explain.words.problems import problem_text
from referee.i18n import use_language
from referee.logs.notation.write import Writer
from referee.logs.position import write_position
from referee.logs.read import parse_log
from referee.logs.resolve import resolve_log
from referee.replay.driver import Replay
from referee.replay.events import Event, Fouled, Moved, PhaseEnded, RoundBegun, Started
from referee.replay.plain import StopAt
from referee.replay.problems import BrokenRule, OutOfPlace, Verdict
from referee.replay.stepper import Recording


def begin(text, care=Recording.FAST):
    resolved = resolve_log(parse_log(text.encode(), "game.yaml"))
    return Replay(resolved.setting, resolved.position, care), resolved.entries


def test_an_observer_hears_the_same_events_as_a_trace_keeps():
    (fast, entries), (traced, _same), heard = begin(BONES), begin(BONES, Recording.TRACE), []
    assert (
        fast.run(entries, StopAt.END_OF_ROUND, heard.append)
        is traced.run(entries, StopAt.END_OF_ROUND)
        is None
    )
    events = [news for news in heard if isinstance(news, Event)]
    assert [(type(e), e.line, e.round, e.phase) for e in events] == [
        (type(e), e.line, e.round, e.phase) for e in traced.history
    ]
    assert isinstance(events[0], Started)
    assert [e.line for e in events if isinstance(e, RoundBegun)] == [6, 9]
    assert [e.line for e in events if isinstance(e, Moved) and not e.filled] == [4, 5, 7, 8, 7, 8, 10, 11]


def test_a_checkpoint_plays_on_by_itself():
    (replay, entries), (whole, _same) = begin(BONES), begin(BONES)
    # Ann's draw is waiting for Bo here.
    replay.run(entries[:5])
    before, twin = write_position(replay.state), replay.checkpoint()
    assert twin.run(entries[5:]) is whole.run(entries) is None
    assert write_position(twin.state) == write_position(whole.state) != before
    assert (write_position(replay.state), [entry.line for entry in replay.unchecked]) == (before, [7])


def test_a_replay_stops_when_the_condition_holds():
    replay, entries = begin(BONES + "  - Ann: hero e5\n")
    assert (
        replay.run(entries, until=lambda news: isinstance(news, PhaseEnded) and news.phase == "hero") is None
    )
    assert (replay.state.round, write_position(replay.state)["players"]["Ann"]["hero"]) == (1, "b2")


def test_a_problem_is_data_that_can_be_worded_in_any_language():
    (replay, entries), heard = begin(BONES.replace("hero c2", "hero a5")), []
    problem = replay.run(entries, observer=heard.append)
    assert isinstance(problem, BrokenRule) and isinstance(heard[-1], Fouled)
    assert (problem.verdict, problem.line, problem.move.text) == (Verdict.ILLEGAL, 11, "hero a5")
    assert problem_text(Writer(replay.setting), problem).startswith("Bo can't make the move 'hero a5'")
    with use_language("zh-TW"):
        assert "不能" in problem_text(Writer(replay.setting), problem)


def test_a_move_out_of_turn_says_who_was_to_move():
    replay, entries = begin("game: tic-tac-toe\nplayers: [Ann, Bo]\nmoves: [Bo: a1]")
    problem = replay.run(entries)
    assert isinstance(problem, OutOfPlace)
    assert [owed.seat for owed in problem.awaited.owed] == [0]
