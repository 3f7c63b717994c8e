"""What `show` tells a person: where the game stands, the table, and the legal moves."""

import re
from collections.abc import Iterator
from itertools import groupby

from referee.engine import flow, judge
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
from referee.render.console import PIPE_WIDTH, paragraph, width_of
from referee.render.text_table import draw_table
from referee.replay.outcome import Outcome

_MOST_LISTED = 80


def draw_outcome(outcome: Outcome, report: Report, seats: list[int] | None, width: int) -> Iterator[str]:
    """The lines that `show` prints, for every player or only those in `seats`."""
    writer, decision = Writer(outcome.resolved.setting), table_at_decision(outcome)
    state, result = decision or outcome.state, describe_result(outcome)
    if outcome.problem:
        problem = describe_problem(outcome.resolved, outcome.problem)
        yield from paragraph(problem.headline(report.file), width)
        if problem.citation:
            yield from paragraph(str(problem.citation), width, 2)
        known = _("This is what is known of the table. A ? is a value that the log doesn't settle.")
        stopped = _("This is the table where the replay stopped.")
        yield from (*paragraph(known if outcome.findings else stopped, width, 2), "")
    if outcome.finished:
        when = _("over in round {round}").format(round=state.round) if outcome.has_rounds else _("over")
        when += f": {result.headline}" if outcome.is_scored else ""
    else:
        when = moment_text(writer, state.round, state.phase_name if len(writer.ruleset.phases) > 1 else None)
    yield from paragraph(f"{game_title(writer.ruleset)}, {when}", width, style="bold")
    form = _("scores: {scores}") if outcome.finished else _("scores so far: {scores}")
    yield from (*paragraph(form.format(scores=result.score_list), width), "")
    yield from draw_table(with_certain_values(state), width, seats)
    if decision and not outcome.finished:
        yield from ("", *_legal_moves(decision, seats, writer, width))
    elif not outcome.finished:
        waits = _("Nobody is to move yet: the rules act first.")
        why = waits if outcome.decision else _("The next move can't be told from this log.")
        yield from ("", *paragraph(why, width))
    if note := waiting_note(report):
        yield from paragraph(note, width)


def waiting_note(report: Report) -> str:
    """Names the lines that haven't been played yet, if there are any."""
    lines = _(", ").join(map(str, dict.fromkeys(waiting.line for waiting in report.unchecked)))
    return lines and _("Not yet on the table, as they wait for other players: lines {lines}").format(
        lines=lines
    )


def _legal_moves(state: State, seats: list[int] | None, writer: Writer, width: int) -> Iterator[str]:
    names, moves = writer.setting.names, plays_to_moves(judge.legal_moves(state))
    head = _("Legal moves for {player} ({count}):")
    if state.doubts:
        head = _("Moves that may be legal for {player} ({count}):")
    for seat, own in groupby(moves, lambda move: move.seat):
        if seats is None or seat in seats:
            listed = list(own)
            player = _("anybody") if state.current_phase.once and not state.owed else names[seat]
            yield from paragraph(head.format(player=player, count=len(listed)), width, style="bold")
            for group in group_moves(listed, writer):
                yield from _group_lines(group, writer, width)
    movers = dict.fromkeys(move.seat for move in moves)
    stuck = [seat for seat in flow.movers(state) if seat not in movers]
    for owed in flow.awaited_moves(state).owed if stuck else ():
        if owed.seat in stuck:
            text = _("{player} is to {task}, and has no legal way to.")
            yield from paragraph(text.format(player=names[owed.seat], task=task_text(writer, owed)), width)
    for kind in state.setting.machine.any_time:
        yield from paragraph(_("At any time: {move}").format(move=writer.notation(kind)), width)
    if seats and seats[0] not in (*movers, *stuck):
        text = _("{player} has no move now. To move: {players}")
        others = _(", ").join(names[seat] for seat in movers) or _("nobody")
        yield from paragraph(text.format(player=names[seats[0]], players=others), width)


def _group_lines(group: MoveGroup, writer: Writer, width: int) -> list[str]:
    """Moves that differ in one value: their patterns, and then the values."""
    values, (*others, last) = _list_values(group.values, writer), _cut_short(group.patterns)
    if not group.values:
        return _dotted_list([*others, last], width)
    if others:
        return _dotted_list([*others, f"{last}:"], width) + paragraph(values, width, 6)
    return paragraph(values if re.fullmatch("<[^<>]*>", last) else f"{last}: {values}", width, 2)


def _dotted_list(items: list[str], width: int) -> list[str]:
    """Items with dots between them, on indented lines that break only between items."""
    lines = items[:1]
    for item in items[1:]:
        if 2 + width_of(longer := f"{lines[-1]} · {item}") <= min(width, PIPE_WIDTH):
            lines[-1] = longer
        else:
            lines.append(item)
    return [part for line in lines for part in paragraph(line, width, 2)]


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
