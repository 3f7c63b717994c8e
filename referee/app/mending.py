"""The ways to put a log right: what can take an entry's place, and the buttons that a problem gets."""

from collections import Counter
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from referee.app.player_view import PlayerView, player_view
from referee.app.request import digest_of, moves_button
from referee.explain.words.owed import round_text
from referee.explain.words.problems import describe_problem
from referee.explain.words.rules import Citation
from referee.explain.words.speaker import Speaker, capitalise
from referee.i18n import _
from referee.live.ahead import find_certain_foul
from referee.live.log_version import LogVersion
from referee.live.secrets import public_values
from referee.logs.entries import Entry, Fix, Round, UnreadableEntry, WrittenMove, WrittenNote
from referee.replay.problems import AfterTheEnd, Difference, OutOfPlace, Problem, Verdict, WrongRound


def move_text(speaker: Speaker, move: WrittenMove) -> str:
    """Formats a move as a log has it, but with its secret values hidden."""
    kind, values = move.parses[0]
    text = speaker.move(kind, public_values(kind, values))
    if move.seat is None:
        return text
    return _("{player}: {move}").format(player=speaker.setting.names[move.seat], move=text)


def entry_text(speaker: Speaker, entry: Entry) -> str:
    """Words an entry as it is written."""
    if isinstance(entry, WrittenMove):
        return move_text(speaker, entry)
    if isinstance(entry, Round):
        return round_text(entry.number)
    if isinstance(entry, WrittenNote):
        return _("note: {text}").format(text=entry.text)
    if isinstance(entry, UnreadableEntry):
        return entry.error.message
    return _("a correction of the table") if isinstance(entry, Fix) else _("a comparison with the table")


@lru_cache(maxsize=4)
def entry_keys(version: LogVersion) -> list[str]:
    """A name for each entry. Unlike its index, that stays the same as other players' entries come and go."""
    keys, round_, seen = [], 0, Counter[object]()
    for entry in version.entries:
        round_ = entry.number if isinstance(entry, Round) else round_
        what = round_, (entry.seat, entry.text) if isinstance(entry, WrittenMove) else type(entry).__name__
        seen[what] += 1
        keys.append(digest_of(what, seen[what]))
    return keys


@lru_cache(maxsize=4)
def before_entry(version: LogVersion, index: int) -> LogVersion:
    """The game as it stood before an entry. It is cached, so that each tap needn't replay the log."""
    return version.before_entry(index)


def replacement(version: LogVersion, index: int) -> PlayerView | None:
    """The view from which another move can be tapped in an entry's place, if there is one.

    For a move that has no place, it is the view of a player who was to move. A secret move has none.
    """
    move, before = version.entries[index], before_entry(version, index)
    kinds = [kind for kind, _values in move.parses] if isinstance(move, WrittenMove) else []
    if before.problem or any(kind.secret for kind in kinds):
        return None
    seat = move.seat if isinstance(move, WrittenMove) else None
    own = before.movers[:1] if seat is None else [seat]
    views = [player_view(before, one, kind) for one in own for kind in kinds]
    if index == version.entry_at_fault and isinstance(move, WrittenMove | UnreadableEntry):
        is_this_phase = any(kind.name in before.table.current_phase.offers for kind in kinds)
        seats = [one for one in before.movers if one in own]
        seats += [one for one in before.movers if one not in own and is_this_phase]
        views += [view for one in seats if not _comes_later(version, index, view := player_view(before, one))]
    return next((view for view in views if view.moves.forms), None)


def _comes_later(version: LogVersion, index: int, view: PlayerView) -> bool:
    """Whether the move that a view asks for is written after an entry, in the same round."""
    rest = takewhile(lambda entry: not isinstance(entry, Round), version.entries[index + 1 :])
    move = next((one for one in rest if isinstance(one, WrittenMove) and one.seat == view.seat), None)
    return bool(move and any(kind.name in view.moves.offers for kind, _values in move.parses))


def overriding_fix(before: LogVersion, after: LogVersion) -> tuple[int, Difference] | None:
    """The index of a `fix` that now overwrites a value which a change has led to, and that difference."""
    old = {(*one[:3], repr(one.replayed)) for _line, one in _overwritten(before)}
    for line, one in _overwritten(after):
        for at, entry in enumerate(after.entries):
            given = entry.position.values if isinstance(entry, Fix) and entry.line == line else []
            is_given = any((value.seat, value.field.name) == one[:2] for value in given)
            if is_given and (*one[:3], repr(one.replayed)) not in old:
                return at, one
    return None


def _overwritten(version: LogVersion) -> list[tuple[int | None, Difference]]:
    """Each visible value that a `fix` has changed, with its line."""
    fields, warnings = version.setting.ruleset.fields, version.at_decision.stepper.warnings
    found = ((one.line, each) for one in warnings if type(one.about) is list for each in one.about)
    return [(line, one) for line, one in found if one.name in fields and not fields[one.name].visible_if]


@lru_cache(maxsize=4)
def foreseen_foul(version: LogVersion) -> tuple[Problem, str] | None:
    """A move that waits for other players and is a foul whatever they do, with its entry's key."""
    waiting = {version.entries[at][:2]: at for at in version.waiting_entries}
    for seat in filter(version.has_waiting_move, version.table.seats):
        found = find_certain_foul(version.after_entries, seat, range(version.next_line))
        if found and (move := found[0].move) and move[:2] in waiting:
            return found[0], entry_keys(version)[waiting[move[:2]]]
    return None


class ProblemPanel(NamedTuple):
    """The log's problem. `buttons` has the tap and label of each way to mend it, the likeliest first."""

    verdict: Verdict
    when: str
    heading: str
    message: str
    citation: Citation | None
    buttons: list[tuple[str, str]]


def problem_panel(version: LogVersion, problem: Problem, speaker: Speaker, is_edited: bool) -> ProblemPanel:
    """A move that an edit has left missing isn't called a foul, as `check` may take it for a gap."""
    text, move = describe_problem(version.resolved, problem, speaker), problem.move
    message, citation = speaker.as_sentence(text.message), text.citation
    if move and _is_unasked(problem):
        message = _("Nothing calls for “{move}” here, so it has no place.")
        message, citation = message.format(move=move_text(speaker, move)), None
    elif isinstance(problem, OutOfPlace) and version.table.owed:
        # The fault is the choice that is missing, and not this move's rule.
        citation = None
    when = round_text(problem.round if isinstance(problem, OutOfPlace) else version.table.round)
    missing_seat = _missing_seat(version, problem)
    buttons = _buttons(version, problem, speaker.setting.names, missing_seat)
    is_missing = is_edited and missing_seat is not None
    verdict = Verdict.UNDETERMINED if is_missing else problem.verdict
    what = _("a move is missing") if is_missing else _(verdict)
    heading = capitalise(_("{verdict}, in {round}").format(verdict=what, round=when))
    return ProblemPanel(verdict, capitalise(when), heading, message, citation, buttons)


def _is_unasked(problem: Problem) -> bool:
    """Whether the move at fault answers a question that no rule has asked."""
    return isinstance(problem, OutOfPlace) and bool(problem.move and problem.move.parses[0][0].about)


def _is_past_the_end(problem: Problem) -> bool:
    return isinstance(problem, AfterTheEnd) or (isinstance(problem, WrongRound) and problem.ended is not None)


def _buttons(
    version: LogVersion, problem: Problem, names: list[str], missing: int | None
) -> list[tuple[str, str]]:
    if (at := version.entry_at_fault) is None:
        return [moves_button(), ("go keep", _("More"))]
    entry, key = version.entries[at], entry_keys(version)[at]
    later = sum(isinstance(one, WrittenMove) for one in version.entries[at:])
    rewind = [("hold rewinding", _("Take out all the moves from here: {count}").format(count=later))]
    if _is_past_the_end(problem):
        return [*(rewind if later else [("remove", _("Take it out"))]), moves_button()]
    found = []
    if isinstance(problem, OutOfPlace) and problem.missing_round:
        found.append(("begin", _("Begin round {round} here").format(round=problem.missing_round)))
    if missing is not None:
        label = _("Add {player}'s missing move").format(player=names[missing])
        found.append((f"go add {key} {missing}", label))
    if not _is_unasked(problem) and (view := replacement(version, at)):
        is_own = not problem.move or problem.move.seat in (view.seat, None)
        label = _("Change this move") if is_own else _("Enter {player}'s move instead")
        found.append((f"go change {key}", label.format(player=names[view.seat])))
    if not (isinstance(entry, Round) and found):
        found.append(("remove", _("Take it out")))
    return found + (rewind if later > 1 and not found[1:] else [])


def _missing_seat(version: LogVersion, problem: Problem) -> int | None:
    """A player whose move may be missing before the entry at fault, and can be tapped there."""
    at, lacks_round = version.entry_at_fault, isinstance(problem, OutOfPlace) and problem.missing_round
    if at is None or lacks_round or _is_past_the_end(problem) or _is_unasked(problem):
        return None
    before, move = before_entry(version, at), problem.move
    if before.problem or not problem.awaited:
        return None
    seats = [owed.seat for owed in problem.awaited.owed]
    if move and move.seat in seats:
        views = [player_view(before, move.seat or 0)]
    elif isinstance(problem, OutOfPlace) and (problem.gone or problem.passed_phases):
        # No other player's move would give this one a place.
        return None
    elif move and move.parses[0][0].name in version.table.current_phase.offers:
        # The move that is awaited is this one, from another player.
        return None
    else:
        views = [view for seat in seats if not _comes_later(version, at, view := player_view(before, seat))]
    return next((view.seat for view in views if view.moves.forms), None)
