"""Why a replay stops, in words."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.engine import flow
from referee.engine.judge import Foul
from referee.engine.state import State
from referee.engine.trace import Firing
from referee.errors import Place, Unreadable
from referee.i18n import _
from referee.logs.script import Line
from referee.model.ruleset import GIVEN, REVEALED, SETUP, Step
from referee.model.values import Unknown, Unseen
from referee.notation.write import Writer
from referee.replay.compare import Difference


@dataclass
class Stop(Exception):
    """The one problem of a log. The last fields are the evidence, where its verdict has any."""

    verdict: str
    message: str
    line: int | None
    rule: str | None = None
    place: Place | None = None
    move: Line | None = None
    misfit: bool = False
    firing: Firing | None = None
    differences: list[Difference] = field(default_factory=list)
    unknowns: list[Unknown] = field(default_factory=list)
    error: Unreadable | None = None


class Owed(NamedTuple):
    """One thing that a player is to do: one of `moves`, which are patterns in the ruleset's notation."""

    player: str
    moves: list[str]
    rule: str | None


def owed(state: State, tag: str | None = None) -> list[Owed]:
    """Who is to do what. The state must be settled."""
    writer, found = Writer(state.setting, tag), list[Owed]()
    for seat in flow.movers(state):
        groups: dict[int, Owed] = {}
        for offer in flow.offers(state, seat):
            words = {
                slot.name: writer.value(slot.type, state.run(slot.source, seat, offer.about))
                for slot in offer.kind.slots
                if slot.filled is GIVEN
            }
            group = groups.setdefault(id(offer.ask), Owed(state.setting.names[seat], [], offer.rule))
            group.moves.append(writer.notation(offer.kind, words))
        found += groups.values()
    return found


def owed_text(state: State) -> str:
    """Players who owe the same are named together."""
    players: dict[str, list[str]] = {}
    for player, moves, _rule in owed(state):
        players.setdefault(_(" or ").join(_("'{move}'").format(move=move) for move in moves), []).append(
            player
        )
    return _("; ").join(
        (_("{players} owes {moves}") if len(set(names)) == 1 else _("{players} owe {moves}")).format(
            players=_(", ").join(dict.fromkeys(names)), moves=moves
        )
        for moves, names in players.items()
    )


def when(state: State) -> str:
    if state.current.name == SETUP:
        return _("in set-up")
    return _("in round {round}, phase {phase}").format(
        round=state.round, phase=Writer(state.setting).name(state.current.name)
    )


def _refusal(state: State, line: Line) -> str:
    if line.seat is None:
        return _("nobody can make the move '{move}'").format(move=line.text)
    return _("{player} can't make the move '{move}'").format(
        player=state.setting.names[line.seat], move=line.text
    )


def foul(state: State, line: Line, found: Foul) -> Stop:
    message = _("{refusal}: {cause}").format(
        refusal=_refusal(state, line), cause=Writer(state.setting).message(found.message)
    )
    return Stop("illegal", message, line.line, found.rule, move=line, firing=found.firing)


def several(state: State, line: Line, seats: list[int]) -> Stop:
    names = _(", ").join(state.setting.names[seat] for seat in seats)
    message = _(
        "several players could make the move '{move}' here ({players}); put a name and a colon before it"
    )
    return Stop("unreadable", message.format(move=line.text, players=names), line.line, move=line)


def after_the_end(state: State, line: Line) -> Stop:
    cause = _("the game ended in round {round}").format(round=state.round)
    message = _("{refusal}: {cause}").format(refusal=_refusal(state, line), cause=cause)
    return Stop("illegal", message, line.line, state.ended or None, move=line, misfit=True)


def misfit(state: State, line: Line, phase: int, round_: int, missing_round: bool = False) -> Stop:
    """A line that fits nowhere. It was first tried in that phase and round."""
    step, rule = _governing(state, line, phase)
    if flow.due(state) is None and flow.movers(state):
        cause = _("{when}, {owed}").format(when=when(state), owed=owed_text(state))
    else:
        cause = _("round {round} has no place left for it").format(round=round_)
    message = _("{refusal} here: {cause}").format(refusal=_refusal(state, line), cause=cause)
    if missing_round:
        message += _(". Is the line 'round: {round}' missing before it?").format(round=state.round)
    elif step and step.hint:
        message += _(" ({hint})").format(hint=Writer(state.setting).text(step.hint))
    return Stop("illegal", message, line.line, rule, move=line, misfit=True)


def _governing(state: State, line: Line, phase: int) -> tuple[Step | None, str | None]:
    """The step that a move belongs to: in this part of the game, meant for its player, and nearest."""
    phases, kinds = state.setting.ruleset.phases, [kind for kind, _values in line.readings]
    ranked: list[tuple[tuple[bool, bool, int], Step | None, str | None]] = []
    for index, other in enumerate(phases):
        apart = (other.name == SETUP) != (phases[phase].name == SETUP)
        for kind in (kind for kind in kinds if kind.name in other.offers):
            steps: list[Step | None] = [step for step in other.steps if kind.name in step.moves]
            for step in steps or [None]:
                meant = step is None or _is_for(state, other.steps, step, line.seat)
                # A move out of turn breaks the order of play, and none of the move's own rules.
                rule = step.rule if step and (step.rule or other.in_turn) else kind.rule
                ranked.append(((apart, not meant, abs(index - phase)), step, rule))
    return min(ranked, key=lambda entry: entry[0])[1:] if ranked else (None, kinds[0].rule)


def _is_for(state: State, steps: Sequence[Step], step: Step, seat: int | None) -> bool:
    guard = next(other.guard for other in steps if other.skip_to == step.skip_to)
    with suppress(Unseen, Unreadable):
        return guard is None or seat is None or bool(state.run(guard, seat))
    return False


def name_unknown(state: State, unknown: Unknown) -> str:
    origin = unknown.origin
    if origin is None:
        return _("a value that the log leaves unknown")
    name = Writer(state.setting).name(origin.name)
    whose = (
        name
        if origin.seat is None
        else _("{player}'s {name}").format(player=state.setting.names[origin.seat], name=name)
    )
    return _("{value} (round {round})").format(value=whose, round=origin.round) if origin.round else whose


def undetermined(state: State, line: int | None, unknowns: list[Unknown], move: Line | None = None) -> Stop:
    values = _(", ").join(dict.fromkeys(name_unknown(state, unknown) for unknown in unknowns))
    message = _("I can't tell what happened, because the log doesn't give {values}").format(values=values)
    if flow.due(state) is None and any(
        s.filled is REVEALED for m in flow.movers(state) for o in flow.offers(state, m) for s in o.kind.slots
    ):
        message += _("; ") + owed_text(state)
    return Stop("undetermined", message, line, move=move, unknowns=unknowns)


def describe(state: State, difference: Difference) -> str:
    seat, name, key, type_, seen, replayed, sure, _place = difference
    writer = Writer(state.setting)
    name = f"{writer.name(name)} {key or ''}".strip()
    words = {
        "what": name
        if seat is None
        else _("{player}'s {name}").format(player=state.setting.names[seat], name=name),
        "seen": writer.value(type_, seen),
        "replayed": writer.value(type_, replayed),
    }
    if not sure:
        return _(
            "{what} couldn't be fully compared: the table had {seen}, and the replay has {replayed}"
        ).format(**words)
    if type_.is_list and len(seen) + len(replayed) > 6:
        one, other = (
            Counter(writer.value(type_.inner, item) for item in items) for items in (seen, replayed)
        )
        extra, left = list((one - other).elements()), list((other - one).elements())
        words |= {"seen": _(", ").join(extra), "replayed": _(", ").join(left)} if extra or left else {}
        if extra and left:
            return _("{what}: only the table had {seen}, and only the replay has {replayed}").format(**words)
        if extra:
            return _("{what}: the table also had {seen}").format(**words)
        if left:
            return _("{what}: the replay also has {replayed}").format(**words)
    return _("{what}: the table had {seen}, and the replay has {replayed}").format(**words)


def unreadable(error: Unreadable, line: int | None = None, rule: str | None = None) -> Stop:
    place = error.place
    return Stop("unreadable", error.message, place.line if place else line, rule, place, error=error)
