"""What `show` tells a person: where the game stands, the table, and the legal moves."""

import re
from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from referee.engine import flow, judge
from referee.engine.flow import awaited_moves
from referee.engine.hidden import with_certain_values
from referee.engine.state import State
from referee.explain.moments import table_at_decision
from referee.explain.moves import MoveGroup, group_moves, plays_to_moves
from referee.explain.report import Report
from referee.explain.words.owed import moment_text, task_text
from referee.explain.words.problems import describe_problem
from referee.explain.words.result import describe_result
from referee.i18n import _
from referee.logs.notation.write import Writer, game_title
from referee.render.console import WrappedLine, WrappedList, safe_text
from referee.render.text_table import draw_table
from referee.replay.outcome import Outcome

_MOST_LISTED = 80
_ONLY_A_GAP = re.compile("<[^<>]*>")


def draw_outcome(outcome: Outcome, report: Report, seat: int | None) -> Iterator[RenderableType]:
    """All that `show` prints, for every player or only the one in `seat`."""
    writer, decision = Writer(outcome.resolved.setting), table_at_decision(outcome)
    state, seats = decision or outcome.state, None if seat is None else [seat]
    result = describe_result(outcome)
    if outcome.problem:
        problem = describe_problem(outcome.resolved, outcome.problem)
        yield WrappedLine(problem.headline(report.file))
        if problem.citation:
            yield WrappedLine(str(problem.citation), 2)
        known = _("This is what is known of the table. A ? is a value that the log doesn't settle.")
        yield WrappedLine(known if outcome.findings else _("This is the table where the replay stopped."), 2)
        yield Text()
    if outcome.finished:
        when = _("over in round {round}").format(round=state.round) if outcome.has_rounds else _("over")
        when += f": {result.headline}" if outcome.is_scored else ""
    else:
        when = moment_text(writer, state.round, state.phase_name if len(writer.ruleset.phases) > 1 else None)
    yield WrappedLine(safe_text(f"{game_title(writer.ruleset)}, {when}", "bold"))
    form = _("scores: {scores}") if outcome.finished else _("scores so far: {scores}")
    yield WrappedLine(form.format(scores=result.score_list))
    yield Text()
    yield draw_table(with_certain_values(state), seats)
    if not outcome.finished:
        yield Text()
        yield from (
            _legal_moves(decision, seats, writer) if decision else [WrappedLine(_why_no_moves(outcome))]
        )
    if note := waiting_note(report):
        yield WrappedLine(note)


def _why_no_moves(outcome: Outcome) -> str:
    if outcome.decision is None:
        return _("The next move can't be told from this log.")
    return _("Nobody is to move yet: the rules act first.")


def waiting_note(report: Report) -> str | None:
    """Names the lines that haven't been played yet, if there are any."""
    lines = _(", ").join(map(str, dict.fromkeys(waiting.line for waiting in report.unchecked)))
    text = _("Not yet on the table, as they wait for other players: lines {lines}")
    return text.format(lines=lines) if lines else None


def _legal_moves(state: State, seats: list[int] | None, writer: Writer) -> Iterator[RenderableType]:
    names, moves = writer.setting.names, plays_to_moves(judge.legal_moves(state))
    for seat, own in groupby(moves, lambda move: move.seat):
        if seats is None or seat in seats:
            listed = list(own)
            player = _("anybody") if state.current_phase.once and not state.owed else names[seat]
            head = (
                _("Moves that may be legal for {player} ({count}):")
                if state.doubts
                else _("Legal moves for {player} ({count}):")
            )
            head = head.format(player=player, count=len(listed))
            yield WrappedLine(safe_text(head, "bold"))
            for group in group_moves(listed, writer):
                yield from _draw_group(group, writer)
    movers = dict.fromkeys(move.seat for move in moves)
    stuck = [seat for seat in flow.movers(state) if seat not in movers]
    for owed in awaited_moves(state).owed if stuck else ():
        if owed.seat in stuck:
            text = _("{player} is to {task}, and has no legal way to.")
            yield WrappedLine(text.format(player=names[owed.seat], task=task_text(writer, owed)))
    for kind in state.setting.machine.any_time:
        yield WrappedLine(_("At any time: {move}").format(move=writer.notation(kind)))
    if seats and seats[0] not in (*movers, *stuck):
        text = _("{player} has no move now. To move: {players}")
        others = _(", ").join(names[seat] for seat in movers) or _("nobody")
        yield WrappedLine(text.format(player=names[seats[0]], players=others))


def _draw_group(group: MoveGroup, writer: Writer) -> Iterator[RenderableType]:
    """Moves that differ in one value: their patterns, and then the values."""
    values, patterns = _list_values(group.values, writer), group.patterns
    if not group.values:
        yield WrappedList(_cut_short(patterns), 2)
    elif len(patterns) > 1:
        *others, last = _cut_short(patterns)
        yield WrappedList([*others, f"{last}:"], 2)
        yield WrappedLine(values, 6)
    else:
        yield WrappedLine(values if _ONLY_A_GAP.fullmatch(patterns[0]) else f"{patterns[0]}: {values}", 2)


def _list_values(values: list[str], writer: Writer) -> str:
    """Lists the values. If they are most of the cells, it lists the other cells instead."""
    cells = writer.ruleset.grid.spots if writer.ruleset.grid else {}
    if values and all(value in cells for value in values):
        values = sorted(values, key=cells.__getitem__)
        missing = _(", ").join(_cut_short(sorted(cells.keys() - values, key=cells.__getitem__)))
        if 3 * len(values) > 2 * len(cells):
            return _("any cell but {cells}").format(cells=missing) if missing else _("any cell")
    return _(", ").join(_cut_short(values))


def _cut_short(texts: list[str]) -> list[str]:
    more = len(texts) - _MOST_LISTED
    return [*texts[:_MOST_LISTED], _("{count} more").format(count=more)] if more > 0 else texts
