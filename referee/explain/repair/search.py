"""Tries edits from checkpoints, likeliest first, and ranks the places where one makes the log hold."""

import heapq
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, islice
from typing import NamedTuple

from referee.engine.table import table_key
from referee.errors import Unreadable, with_sheet_cell
from referee.explain.repair.edits import DecisionLog, Edit, EditFinder, EditGroup, EditKind
from referee.explain.repair.trials import Budget, OutOfTime, try_out
from referee.explain.report import JsonObject
from referee.i18n import _
from referee.language.model.values import unmatched
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove
from referee.logs.notation.read import get_reader
from referee.logs.notation.write import Writer
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.outcome import Outcome, conclude
from referee.replay.plain import StopAt
from referee.replay.problems import Mismatch, Verdict

SECONDS = 5.0
SUGGESTIONS = 5
_EDITS_SHOWN = 3
_SECONDS_FOR_A_LINE = 3.0
_SECONDS_TO_CONFIRM = 2.0
# The search ends when the best remaining priority falls below this fraction of the best fix found.
_ENOUGH = 0.004
# Priority factors, not used in ranking: the problem's own player, and an owed move, are tried early.
_OTHER_PLAYER = 0.4
_OWED = 100.0
# Of two edits that are otherwise alike, the one nearer to the problem comes first.
_PER_ENTRY = 0.999
# Sentinel for "the line of the first problem" when an edit leaves no problem.
_HOLDS = 10**9
_STEPS_FOR_A_LINE = 12
# A whole line is sought only if no one-move edit works, so it competes only with a wrong `expect`.
_WEIGHT_OF_A_LINE = 0.1


class Suggestion(NamedTuple):
    """Edits at one place, best first, and how many `more` would do. `holds_to` is a later problem's line."""

    edits: list[Edit]
    more: int
    holds_to: int | None


class Slips(NamedTuple):
    """What a search has found, and how many edits it `tried`."""

    suggestions: list[Suggestion]
    tried: int
    out_of_time: bool


def find_slips(outcome: Outcome, seconds: float = SECONDS) -> Slips:
    """Looks for single edits that mend a log whose verdict is illegal or mismatch."""
    assert outcome.problem
    # An edit mustn't mend a log by making a gap in it.
    budget, resolved = Budget(seconds), outcome.resolved if outcome.has_gaps else outcome.resolved.strict()
    try:
        search = _Search(DecisionLog(resolved, outcome.problem, budget.check), budget)
    except OutOfTime:
        return Slips([], 0, True)
    out_of_time = True
    with suppress(OutOfTime):
        search.run()
        out_of_time = False
    if not any(reach == _HOLDS and edit.kind.is_of_moves for reach, edit in search.found):
        with suppress(OutOfTime):
            budget = Budget(min(seconds, _SECONDS_FOR_A_LINE))
            for gap, _state, seat in search.log.owed:
                if moves := _build_line(search.log, gap, seat, budget):
                    search.found.append((_HOLDS, Edit(EditKind.ADD, _WEIGHT_OF_A_LINE, gap, gap, moves)))
                    break
    suggestions: list[Suggestion] = []
    try:
        for suggestion in islice(search.suggestions(Budget(_SECONDS_TO_CONFIRM)), SUGGESTIONS):
            suggestions.append(suggestion)
    except OutOfTime:
        out_of_time = True
    return Slips(suggestions, search.tried, out_of_time)


class _Search:
    """A best-first search of edits. `found` has each that helps, with the line that the log then reaches."""

    def __init__(self, log: DecisionLog, budget: Budget) -> None:
        self.log, self.budget, self.entries = log, budget, log.entries
        self.problem_line = log.problem.line or 0
        self.tried = 0
        self.found: list[tuple[int, Edit]] = []
        # An edit that leaves a later problem must at least get past the next `round:` or `expect`.
        checks = (entry.line for entry in self.entries[log.last + 1 :] if isinstance(entry, Round | Expect))
        self.beyond = max(next(checks, 0), self.problem_line + 3)
        # The line reached from each table seen so far. Most edits soon converge on the unedited table.
        self.cache: dict[Hashable, int] = {}
        for index, replay in log.checkpoints.items():
            if index and (key := self._cache_key(index - 1, replay)):
                self.cache[key] = self.problem_line

    def run(self) -> None:
        order, likelihoods = count(), self._likelihoods()
        problem = self.log.problem
        suspects = {problem.move.seat if problem.move else None}
        if isinstance(problem, Mismatch):
            suspects = {difference.seat for difference in problem.differences}
        queue: list[tuple[float, int, float, EditGroup | Edit]] = []
        for site in EditFinder(self.log).groups():
            factor = _OWED if site.owed else likelihoods[site.at]
            if None not in (*suspects, site.seat) and site.seat not in suspects:
                factor *= _OTHER_PLAYER
            queue.append((-factor * site.weight, next(order), factor, site))
        heapq.heapify(queue)
        best = 0.0
        while queue and -queue[0][0] >= best * _ENOUGH:
            self.budget.check()
            _priority, _order, factor, item = heapq.heappop(queue)
            if isinstance(item, EditGroup):
                for edit in item.edits():
                    heapq.heappush(queue, (-factor * edit.weight, next(order), factor, edit))
            elif (reach := self._try(item)) > self.beyond:
                self.found.append((reach, item))
                if reach == _HOLDS and item.kind.is_of_moves:
                    best = max(best, min(factor, 1) * item.weight)

    def _likelihoods(self) -> dict[int, float]:
        """The likelihood of a slip at each entry. A later `expect` that held lowers it, by its coverage."""
        setting, log = self.log.resolved.setting, self.log
        fields = (setting.ruleset.fields_of(seat) for seat in (None, *range(len(setting.names))))
        keys = max(1, sum(not field.noted for own in fields for field in own.values()))
        likelihoods, factor = {}, 1.0
        for index in range(log.last, log.first - 1, -1):
            entry = self.entries[index] if index < len(self.entries) else None
            if isinstance(entry, Expect | Fix) and entry.line < self.problem_line:
                factor *= 1 - 0.95 * min(1, len(entry.position.values) / keys)
            elif isinstance(entry, Round) and entry.line < self.problem_line:
                factor *= 0.9
            likelihoods[index] = factor = factor * _PER_ENTRY
        return likelihoods

    def _cache_key(self, index: int, replay: Replay) -> Hashable:
        """A key for the table after entry `index`, or None if the table may not determine what follows."""
        if not isinstance(self.entries[index], Round | Expect) or replay.unchecked:
            return None
        return index, hash(table_key(replay.state))

    def _try(self, edit: Edit) -> int:
        """The line of the first problem once the edit is made."""
        self.tried += 1
        replay, met = self.log.checkpoints[edit.start].checkpoint(), list[Hashable]()
        end = len(self.entries)

        def rest(start: int) -> Iterator[Entry]:
            return map(self.entries.__getitem__, range(start, end))

        problem = replay.run_plain(chain(edit.entries, rest(edit.stop)), count=len(edit.entries)).problem
        start = edit.stop
        while not problem and start < end and not (met and met[-1] in self.cache):
            self.budget.check()
            stops = (index for index in range(start, end) if isinstance(self.entries[index], Round | Expect))
            last = next(stops, end - 1)
            problem, start = replay.run_plain(rest(start), count=last + 1 - start).problem, last + 1
            if not problem and (key := self._cache_key(last, replay)):
                met.append(key)
        if met and met[-1] in self.cache:
            reach = self.cache[met[-1]]
        elif problem := problem or replay.run_plain((), StopAt.END_OF_ROUND).problem:
            reach = problem.line or 0
        else:
            reach = self._reach(conclude(self.log.resolved, replay, None))
        self.cache.update(dict.fromkeys(met, reach))
        return reach

    def _reach(self, outcome: Outcome) -> int:
        """The line up to which the log holds."""
        if outcome.problem and not outcome.findings:
            return outcome.problem.line or 0
        # An edit that leaves the faulty line waiting has only hidden the problem.
        return 0 if any(entry.line <= self.problem_line for entry in outcome.replay.unchecked) else _HOLDS

    def suggestions(self, budget: Budget) -> Iterator[Suggestion]:
        """Yields suggestions, best first. Each edit is confirmed by parsing its text and replaying."""
        for reach, edits in self._ranked():
            confirmed: list[Edit] = []
            while edits and len(confirmed) < _EDITS_SHOWN:
                if edit := self._with_texts(edits.pop(0)):
                    entries = [*self.entries[: edit.start], *edit.entries, *self.entries[edit.stop :]]
                    if self._reach(try_out(self.log.resolved, entries, budget)) == reach:
                        confirmed.append(edit)
            if confirmed:
                yield Suggestion(confirmed, len(edits), None if reach == _HOLDS else reach)

    def _ranked(self) -> list[tuple[int, list[Edit]]]:
        """The edits by place, likeliest first. Where none mends the whole log, those that get furthest."""
        of_moves = (reach for reach, edit in self.found if edit.kind.is_of_moves)
        wanted = (max(of_moves, default=_HOLDS), _HOLDS)
        places: dict[tuple[int, Hashable], dict[str, Edit]] = {}
        for reach, edit in sorted(self.found, key=lambda found: (-found[1].weight, found[1].start)):
            if reach in wanted:
                # One move may be added in several gaps, to the same effect.
                what = repr([_meaning(entry) for entry in edit.entries])
                same = what if edit.kind is EditKind.ADD else f"{edit.kind} {edit.start} {edit.stop} {what}"
                places.setdefault((reach, self._place(edit)), {}).setdefault(same, edit)

        def likelihood(edits: list[Edit]) -> float:
            return sum(edit.weight * _PER_ENTRY ** (self.log.last - edit.start) for edit in edits)

        ranked = [(reach, list(edits.values())) for (reach, _place), edits in places.items()]
        return sorted(ranked, key=lambda place: -likelihood(place[1]))

    def _place(self, edit: Edit) -> Hashable:
        """A key for an edit's place: its line, or for an added move, the player and the preceding entry."""
        if edit.kind is not EditKind.ADD:
            return self.entries[edit.start].line
        if not isinstance(added := edit.entries[0], WrittenMove):
            return "round"
        earlier = (self.entries[index] for index in range(edit.start - 1, -1, -1))
        lines = (entry for entry in earlier if isinstance(entry, Round | WrittenMove))
        before = next((e for e in lines if isinstance(e, Round) or e.seat in (added.seat, None)), None)
        after = self.entries[edit.start] if edit.start < len(self.entries) else None
        if isinstance(before, WrittenMove) and isinstance(after, WrittenMove) and before.line == after.line:
            return before.line
        return added.seat, before and before[:2]

    def _with_texts(self, edit: Edit) -> Edit | None:
        """The edit with each new move's text filled in, or None if such a text can't be parsed back."""
        setting = self.log.resolved.setting
        entries: list[Entry] = []
        for entry in edit.entries:
            if isinstance(entry, WrittenMove) and not entry.text:
                text = Writer(setting).move(*entry.parses[0])
                try:
                    entry = entry._replace(text=text, parses=get_reader(setting).move(text))
                except Unreadable:
                    return None
            entries.append(entry)
        return edit._replace(entries=tuple(entries))


def _meaning(entry: Entry) -> object:
    if isinstance(entry, WrittenMove):
        return entry.seat, [(kind.name, values) for kind, values in entry.parses[:1]]
    return entry.number if isinstance(entry, Round) else None


# ---- A missing line that held several moves. There are too many such lines to try each.


def _build_line(log: DecisionLog, gap: int, seat: int, budget: Budget) -> tuple[Entry, ...] | None:
    """Builds a line greedily, each time adding or changing the one move that takes the log furthest."""
    before, after = log.entries[:gap], log.entries[gap:]

    def played(moves: tuple[Entry, ...]) -> Outcome:
        return try_out(log.resolved, (*moves, *after), budget, log.checkpoints[gap].checkpoint())

    moves: tuple[Entry, ...] = ()
    outcome = played(moves)
    for _step in range(_STEPS_FOR_A_LINE):
        if outcome.problem is None:
            return moves
        resolved = replace(log.resolved, entries=[*before, *moves, *after])
        best, stop = moves, gap + len(moves)
        groups = EditFinder(DecisionLog(resolved, outcome.problem, budget.check)).groups()
        for edit in [e for one in groups if one.seat == seat and gap <= one.at <= stop for e in one.edits()]:
            is_a_move = edit.kind in (EditKind.ADD, EditKind.CHANGE) and type(edit.entries[0]) is WrittenMove
            if not is_a_move or edit.stop > stop:
                continue
            other = (*moves[: edit.start - gap], *edit.entries, *moves[edit.stop - gap :])
            if _progress(tried := played(other)) > _progress(outcome):
                best, outcome = other, tried
            if outcome.problem is None:
                break
        if best is moves:
            return None
        moves = best
    return None


def _progress(outcome: Outcome) -> tuple[int, ...]:
    """A key that is greater the further a log holds."""
    state, problem = outcome.state, outcome.problem
    if problem is None:
        return (2,)
    if problem.verdict not in (Verdict.ILLEGAL, Verdict.MISMATCH):
        return (0,)
    wrong = 0
    for one in problem.differences if isinstance(problem, Mismatch) else ():
        if one.type.is_list and type(one.seen) is type(one.replayed) is list:
            wrong += len(unmatched(one.seen, one.replayed, repr) + unmatched(one.replayed, one.seen, repr))
        else:
            wrong += 1
    return 1, state.round, state.phase, -len(state.owed), problem.line or 0, -wrong


# ---- Edits, in words


def slip_help(outcome: Outcome) -> JsonObject:
    """What `--suggest` adds to a report's help."""
    slips, suggestions = find_slips(outcome), []
    for edits, more, holds_to in slips.suggestions:
        records = [_edit_record(outcome.resolved, edit) for edit in edits]
        suggestions.append(JsonObject(line=records[0].line, edits=records, more=more, holds_to=holds_to))
    search = JsonObject(tried=slips.tried, out_of_time=slips.out_of_time)
    return JsonObject(suggestions=suggestions, search=search)


def _edit_record(resolved: ResolvedLog, edit: Edit) -> JsonObject:
    entries, names = resolved.entries, resolved.setting.names
    old = entries[edit.start : edit.stop]
    before, after = _text(old, names), _text(edit.entries, names)
    line = (old or edit.entries)[0].line
    if edit.kind is EditKind.ADD:
        message = _describe_addition(resolved, edit, after)
    elif edit.kind is EditKind.CHANGE:
        message = _("change '{old}' to '{new}'").format(old=_text(old), new=_text(edit.entries))
    elif edit.kind is EditKind.PLAYER:
        was, given = (names[e.seat or 0] for e in (old[0], edit.entries[0]) if isinstance(e, WrittenMove))
        text = _("give '{move}' to {player}, not to {other}")
        message = text.format(move=_text(old), player=given, other=was)
    elif edit.kind is EditKind.SWAP:
        message = _("swap it with line {line}").format(line=old[-1].line)
    elif edit.kind is EditKind.REMOVE:
        message = _("take out '{old}'").format(old=before)
    elif edit.kind is EditKind.EXPECT:
        message = _("correct or take out this 'expect', if it was written down wrongly")
    else:
        message = _("change 'expect' to 'fix', if the table itself went wrong and played on")
    if old and isinstance(old[0], WrittenMove):
        message = with_sheet_cell(message, resolved.log.document.at(line, *old[0].span))
    return JsonObject(kind=edit.kind.value, line=line, old=before or None, new=after or None, message=message)


def _describe_addition(resolved: ResolvedLog, edit: Edit, new: str) -> str:
    if edit.start == len(resolved.entries):
        return _("add '{new}' at the end").format(new=new)
    following = resolved.entries[edit.start]
    in_mid_line = edit.start and resolved.entries[edit.start - 1].line == following.line
    if in_mid_line and isinstance(following, WrittenMove):
        if all(isinstance(entry, WrittenMove) and entry.seat == following.seat for entry in edit.entries):
            new = _text(edit.entries)
        return _("add '{new}' before '{move}'").format(new=new, move=following.text)
    return _("add '{new}' before this line").format(new=new)


def _text(entries: Sequence[Entry], names: Sequence[str] = ()) -> str:
    """The entries as a log would write them. Without `names`, the moves alone."""
    parts, seat = [], None
    for entry in entries:
        if isinstance(entry, Round):
            parts.append(f"round: {entry.number}")
        elif isinstance(entry, WrittenMove):
            named = names and entry.seat is not None and entry.seat != seat
            parts.append(f"{names[entry.seat or 0]}: {entry.text}" if named else entry.text)
            seat = entry.seat
    return "; ".join(parts)
