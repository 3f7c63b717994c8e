"""What `show` tells a person: where the game stands, the table, and the legal moves."""

import re
from collections.abc import Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.text import Text

from referee.engine import flow, judge
from referee.engine.owed import owing
from referee.engine.state import State
from referee.explain.checking import headline, score_list
from referee.explain.moments import deciding
from referee.explain.moves import Group, as_moves, grouped
from referee.explain.report import Report
from referee.explain.trace import TraceBuilder
from referee.explain.words.owed import moment_text, task_text
from referee.explain.words.problems import problem_line
from referee.explain.words.rules import cite
from referee.i18n import _
from referee.logs.notation.write import Writer, title
from referee.render.console import Flowing, Hanging, plain
from referee.render.text_table import draw_table
from referee.replay.outcome import Outcome
from referee.replay.problems import Verdict

_LISTED = 80
_ONLY_A_GAP = re.compile("<[^<>]*>")


def show_parts(outcome: Outcome, report: Report, seat: int | None) -> Iterator[RenderableType]:
    teller, decision = TraceBuilder(outcome.script.setting), deciding(outcome)
    state, seats = decision or outcome.state, None if seat is None else [seat]
    if problem := outcome.problem:
        yield Hanging(problem_line(teller, problem, report.file))
        if problem.rule:
            yield Hanging(cite(teller.ruleset, problem.rule), 2)
        yield Hanging(_("This is the table where the replay stopped."), 2)
        yield Text()
    if outcome.finished:
        when = _("over in round {round}").format(round=state.round)
        when += "" if problem and problem.verdict == Verdict.UNDETERMINED else f": {headline(report)}"
    else:
        when = moment_text(teller, state.round, state.phase_name if len(teller.ruleset.phases) > 1 else None)
    yield Hanging(plain(f"{title(teller.ruleset)}, {when}", "bold"))
    form = _("scores: {scores}") if outcome.finished else _("scores so far: {scores}")
    yield Hanging(form.format(scores=score_list(report, outcome)))
    yield Text()
    yield draw_table(state, seats)
    if not outcome.finished:
        yield Text()
        yield from _moves(decision, seats, teller) if decision else [Hanging(_no_moves(outcome))]
    if note := waiting_note(report):
        yield Hanging(note)


def _no_moves(outcome: Outcome) -> str:
    if outcome.decision is None:
        return _("The next move can't be told from this log.")
    return _("Nobody is to move yet: the rules act first.")


def waiting_note(report: Report) -> str | None:
    lines = _(", ").join(map(str, dict.fromkeys(waiting.line for waiting in report.unchecked)))
    return (
        _("Not yet on the table, as they wait for other players: lines {lines}").format(lines=lines)
        if lines
        else None
    )


def _moves(state: State, seats: list[int] | None, writer: Writer) -> Iterator[RenderableType]:
    names, moves = writer.setting.names, as_moves(judge.legal_moves(state))
    for seat, own in groupby(moves, lambda move: move.seat):
        if seats is None or seat in seats:
            listed = list(own)
            player = _("anybody") if state.current.once and not state.owed else names[seat]
            head = _("Legal moves for {player} ({count}):").format(player=player, count=len(listed))
            yield Hanging(plain(head, "bold"))
            for group in grouped(listed, writer):
                yield from _group(group, writer)
    movers = dict.fromkeys(move.seat for move in moves)
    stuck = [seat for seat in flow.movers(state) if seat not in movers]
    for owed in owing(state).owed if stuck else ():
        if owed.seat in stuck:
            text = _("{player} is to {task}, and has no legal way to.")
            yield Hanging(text.format(player=names[owed.seat], task=task_text(writer, owed)))
    for kind in state.setting.machine.any_time:
        yield Hanging(_("At any time: {move}").format(move=writer.notation(kind)))
    if seats and seats[0] not in (*movers, *stuck):
        text = _("{player} has no move now. To move: {players}")
        yield Hanging(
            text.format(player=names[seats[0]], players=_(", ").join(names[s] for s in movers) or _("nobody"))
        )


def _group(group: Group, writer: Writer) -> Iterator[RenderableType]:
    values, patterns = _values(group.values, writer), group.patterns
    if not group.values:
        yield Flowing(_some(patterns), " · ", 2)
    elif len(patterns) > 1:
        *others, last = _some(patterns)
        yield Flowing([*others, f"{last}:"], " · ", 2)
        yield Hanging(values, 6)
    else:
        yield Hanging(values if _ONLY_A_GAP.fullmatch(patterns[0]) else f"{patterns[0]}: {values}", 2)


def _values(values: list[str], writer: Writer) -> str:
    cells = writer.ruleset.grid.spots if writer.ruleset.grid else {}
    if values and all(value in cells for value in values):
        values = sorted(values, key=cells.__getitem__)
        missing = _(", ").join(_some(sorted(cells.keys() - values, key=cells.__getitem__)))
        if 3 * len(values) > 2 * len(cells):
            return _("any cell but {cells}").format(cells=missing) if missing else _("any cell")
    return _(", ").join(_some(values))


def _some(texts: list[str]) -> list[str]:
    more = len(texts) - _LISTED
    return [*texts[:_LISTED], _("{count} more").format(count=more)] if more > 0 else texts
