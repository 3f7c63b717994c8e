"""Who is to do what, in words that never ask for a secret."""

from contextlib import suppress
from copy import copy

from referee.engine import flow, judge
from referee.engine.flow import Offer
from referee.engine.owed import Owed, Owing, Pattern, owing
from referee.engine.state import State
from referee.errors import Unreadable
from referee.explain.words.owed import decision_text, task_text
from referee.explain.words.problems import unknown_name
from referee.i18n import _
from referee.language.model.terms import PASS
from referee.language.model.values import Unknown, Unseen
from referee.live.ahead import LiveReplay, next_decision, prospects
from referee.live.secrets import is_unasked
from referee.logs.notation.write import Writer
from referee.replay.filling import LeftOutAs, filling
from referee.replay.problems import Problem, Verdict


def _is_legal(state: State, seat: int, offer: Offer) -> bool:
    """Whether there is any legal way to make the move, as far as they can be listed."""
    with suppress(Unseen, Unreadable):
        return bool(judge.legal(state, seat, offer, most=1))
    return True


def may_pass(state: State, seat: int) -> Offer | None:
    return next(
        (o for o in flow.offers(state, seat) if o.kind.name == PASS and _is_legal(state, seat, o)), None
    )


def may_skip(state: State, seat: int) -> bool:
    found = filling(state, seat, secrets=False)
    return found is not None and found.why is LeftOutAs.OPTIONAL


def _as_asked(state: State, seat: int, owing: Owing) -> Owed:
    """All that a player owes as one, without moves that can't be made, and with secrets left open."""
    choices = [patterns for owed in owing.owed if owed.seat == seat for patterns in owed.choices]
    legal = [[one for one in patterns if _is_legal(state, seat, one.offer)] for patterns in choices]
    shown = [
        [*map(_without_secrets, patterns)] for patterns in (legal if any(legal) else choices) if patterns
    ]
    return Owed(seat, shown, bool(may_pass(state, seat) or may_skip(state, seat)))


def _without_secrets(pattern: Pattern) -> Pattern:
    kind = pattern.offer.kind
    unasked = [slot.name for slot in kind.slots if is_unasked(kind, slot)]
    return pattern._replace(settled=dict.fromkeys(unasked, Unknown()) | pattern.settled)


def asked_for(state: State, seats: list[int] | None = None) -> Owing:
    """What the people at the table are asked for, at a decision."""
    found = owing(state)
    return found._replace(owed=[_as_asked(state, seat, found) for seat in seats or flow.movers(state)])


def owed_lines(live: LiveReplay) -> list[str]:
    """The next decision, and what those who are past it can go on with."""
    state = next_decision(live)
    if state.ended is not None:
        return [_("nothing more need be written: type 'next' to see how the game ends")]
    writer = Writer(state.setting)
    try:
        flow.settle(state)
        lines = [decision_text(writer, asked_for(state), notation=True)]
    except Unseen as unseen:
        message = _("play can't go on from here without {value}")
        return [message.format(value=unknown_name(writer, unseen.unknown))]
    movers = flow.movers(state)
    for seat in [] if state.current.in_turn else [seat for seat in state.seats if seat not in movers]:
        if ahead := next((p for p in prospects(live, seat) if p.needed), None):
            task = task_text(writer, _as_asked(ahead.state, seat, owing(ahead.state)), notation=True)
            message = _("{player} can go on to {task}")
            lines.append("  " + message.format(player=state.setting.names[seat], task=task))
    if all(may_pass(state, seat) or may_skip(state, seat) for seat in movers):
        lines.append("  " + _("type 'next' to move on without it"))
    return lines


def without_secrets(problem: Problem, live: LiveReplay) -> Problem:
    """The problem, with what the players are asked for next in place of all that its replay was owed."""
    if problem.owing and problem.verdict is Verdict.ILLEGAL:
        with suppress(Unseen, Unreadable):
            if flow.due(ahead := next_decision(live)) is None and flow.movers(ahead):
                problem = copy(problem)
                problem.owing = asked_for(ahead)
    return problem
