"""Tries edits from checkpoints, likeliest first, and ranks the places where one makes the log hold."""

import heapq
from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import chain, count
from typing import NamedTuple

from referee.errors import Unreadable
from referee.explain.repair.budget import Budget, OutOfTime, try_out
from referee.explain.repair.edits import Edit, EditKind, Editor, Site
from referee.explain.repair.survey import Survey
from referee.explain.repair.whole_line import whole_line
from referee.logs.entries import Entry, Expect, Fix, Round, WrittenMove
from referee.logs.notation.read import reader
from referee.logs.notation.write import Writer
from referee.replay.driver import Ending, Replay
from referee.replay.outcome import Outcome, conclude
from referee.replay.problems import Mismatch

SECONDS = 5.0
SUGGESTIONS = 5
_EDITS_SHOWN = 3
_SECONDS_FOR_A_LINE = 3.0
_SECONDS_TO_CONFIRM = 2.0
# The search ends when the edits left are this much less promising than those found.
_ENOUGH = 0.004
# Only for the order of the search: the problem's own player, and a move that was owed, are tried early.
_OTHER_PLAYER = 0.4
_OWED = 100.0
# Of two edits that are otherwise alike, the one nearer to the problem comes first.
_PER_ENTRY = 0.999
# The line of the first problem after an edit, where there is none.
_HOLDS = 10**9


class Suggestion(NamedTuple):
    """Edits at one place, best first, and how many `more` would do. `holds_to` is a later problem's line."""

    edits: list[Edit]
    more: int
    holds_to: int | None


class Slips(NamedTuple):
    suggestions: list[Suggestion]
    tried: int
    out_of_time: bool


def find_slips(outcome: Outcome, seconds: float = SECONDS) -> Slips:
    """The outcome must be illegal or a mismatch."""
    assert outcome.problem
    budget = Budget(seconds)
    try:
        search = _Search(Survey(outcome.script, outcome.problem, budget), budget)
    except OutOfTime:
        return Slips([], 0, True)
    out_of_time = True
    with suppress(OutOfTime):
        search.run()
        out_of_time = False
    with suppress(OutOfTime, Unreadable):
        if not any(reach == _HOLDS and not edit.kind.blames_a_look for reach, edit in search.found) and (
            line := whole_line(search.survey, Budget(min(seconds, _SECONDS_FOR_A_LINE)))
        ):
            search.found.append((_HOLDS, line))
    suggestions: list[Suggestion] = []
    try:
        for suggestion in search.suggestions(Budget(_SECONDS_TO_CONFIRM)):
            suggestions.append(suggestion)
    except OutOfTime:
        out_of_time = True
    return Slips(suggestions, search.tried, out_of_time)


class _Search:
    def __init__(self, survey: Survey, budget: Budget) -> None:
        self.survey, self.budget, self.entries = survey, budget, survey.entries
        self.problem_line = survey.problem.line or 0
        self.tried = 0
        self.found: list[tuple[int, Edit]] = []
        # An edit that leaves a later problem must at least get past the next look at the table.
        looks = (entry.line for entry in self.entries[survey.last + 1 :] if isinstance(entry, Round | Expect))
        self.beyond = max(next(looks, 0), self.problem_line + 3)
        # How far the log holds from a table met before. Most edits soon come back to the table without them.
        self.known: dict[Hashable, int] = {}
        for index, replay in survey.checkpoints.items():
            if index and (key := self._key(index - 1, replay)):
                self.known[key] = self.problem_line

    def run(self) -> None:
        order, promise = count(), self._promise()
        problem = self.survey.problem
        suspects = {problem.move.seat if problem.move else None}
        if isinstance(problem, Mismatch):
            suspects = {difference.seat for difference in problem.differences}
        queue: list[tuple[float, int, float, Site | Edit]] = []
        for site in Editor(self.survey).sites():
            factor = _OWED if site.owed else promise[site.at]
            if None not in (*suspects, site.seat) and site.seat not in suspects:
                factor *= _OTHER_PLAYER
            queue.append((-factor * site.weight, next(order), factor, site))
        heapq.heapify(queue)
        best = 0.0
        while queue and -queue[0][0] >= best * _ENOUGH:
            self.budget.check()
            _priority, _order, factor, item = heapq.heappop(queue)
            if isinstance(item, Site):
                with suppress(Unreadable):
                    for edit in item.edits():
                        heapq.heappush(queue, (-factor * edit.weight, next(order), factor, edit))
            elif (reach := self._try(item)) > self.beyond:
                self.found.append((reach, item))
                if reach == _HOLDS and not item.kind.blames_a_look:
                    best = max(best, min(factor, 1) * item.weight)

    def _promise(self) -> dict[int, float]:
        """A slip is unlikely to lie before an `expect` that held: the less so, the more that it covers."""
        setting, survey = self.survey.script.setting, self.survey
        shown = [
            sum(not field.noted for field in fields.values())
            for fields in (setting.ruleset.game_fields, setting.ruleset.player_fields)
        ]
        keys = max(1, shown[0] + shown[1] * len(setting.names))
        promise, factor = {}, 1.0
        for index in range(survey.last, survey.first - 1, -1):
            entry = self.entries[index] if index < len(self.entries) else None
            if isinstance(entry, Expect | Fix) and entry.line < self.problem_line:
                factor *= 1 - 0.95 * min(1, len(entry.position.values) / keys)
            elif isinstance(entry, Round) and entry.line < self.problem_line:
                factor *= 0.9
            promise[index] = factor = factor * _PER_ENTRY
        return promise

    def _key(self, index: int, replay: Replay) -> Hashable:
        """What decides how the log goes on after this entry, where the table alone does."""
        if not isinstance(self.entries[index], Round | Expect) or replay.waiting or replay.deferred:
            return None
        state = replay.state
        clock = (state.round, state.phase, state.begun, state.ended, state.seats, state.to_move, state.unsure)
        return index, hash(repr((clock, state.owed, state.game, state.players)))

    def _try(self, edit: Edit) -> int:
        """The line of the first problem once the edit is made."""
        self.tried += 1
        replay, met = self.survey.checkpoints[edit.start].checkpoint(), list[Hashable]()

        end = len(self.entries)

        def rest(start: int) -> Iterator[Entry]:
            return map(self.entries.__getitem__, range(start, end))

        problem, start = replay.run_only(chain(edit.entries, rest(edit.stop)), len(edit.entries)), edit.stop
        while not problem and start < end and not (met and met[-1] in self.known):
            self.budget.check()
            stops = (index for index in range(start, end) if isinstance(self.entries[index], Round | Expect))
            last = next(stops, end - 1)
            problem, start = replay.run_only(rest(start), last + 1 - start), last + 1
            if not problem and (key := self._key(last, replay)):
                met.append(key)
        if met and met[-1] in self.known:
            reach = self.known[met[-1]]
        elif problem := problem or replay.run((), Ending.RUN_ON):
            reach = problem.line or 0
        else:
            reach = self._reach(conclude(self.survey.script, replay, None))
        self.known.update(dict.fromkeys(met, reach))
        return reach

    def _reach(self, outcome: Outcome) -> int:
        if outcome.problem:
            return outcome.problem.line or 0
        # An edit that leaves the faulty line waiting has only hidden the problem.
        return 0 if any(entry.line <= self.problem_line for entry in outcome.replay.unchecked) else _HOLDS

    def suggestions(self, budget: Budget) -> Iterator[Suggestion]:
        """Each edit shown is read back from its text, and the whole log replayed with it."""
        shown = 0
        for reach, edits in self._ranked():
            confirmed: list[Edit] = []
            while edits and len(confirmed) < _EDITS_SHOWN:
                edit = self._worded(edits.pop(0))
                if edit and self._confirm(edit, budget) == reach:
                    confirmed.append(edit)
            if confirmed:
                yield Suggestion(confirmed, len(edits), None if reach == _HOLDS else reach)
                if (shown := shown + 1) == SUGGESTIONS:
                    return

    def _ranked(self) -> list[tuple[int, list[Edit]]]:
        """By the likelihood of all the edits at a place. Where none mends all, those that get furthest."""
        of_moves = (reach for reach, edit in self.found if not edit.kind.blames_a_look)
        wanted = (max(of_moves, default=_HOLDS), _HOLDS)
        places: dict[tuple[int, Hashable], dict[str, Edit]] = {}
        for reach, edit in sorted(self.found, key=lambda found: (-found[1].weight, found[1].start)):
            if reach in wanted:
                # One move may be added in several gaps, to the same effect.
                what = repr([_gist(entry) for entry in edit.entries])
                same = what if edit.kind is EditKind.ADD else f"{edit.kind} {edit.start} {edit.stop} {what}"
                places.setdefault((reach, self._place(edit)), {}).setdefault(same, edit)

        def likelihood(edits: list[Edit]) -> float:
            return sum(edit.weight * _PER_ENTRY ** (self.survey.last - edit.start) for edit in edits)

        ranked = [(reach, list(edits.values())) for (reach, _place), edits in places.items()]
        return sorted(ranked, key=lambda place: -likelihood(place[1]))

    def _place(self, edit: Edit) -> Hashable:
        """A line of the file; or for a line that is missing, whose it is and what it follows."""
        if edit.kind is not EditKind.ADD:
            return self.entries[edit.start].line
        if not isinstance(added := edit.entries[0], WrittenMove):
            return "round"
        earlier = (self.entries[index] for index in range(edit.start - 1, -1, -1))
        own = (
            e
            for e in earlier
            if isinstance(e, Round) or (isinstance(e, WrittenMove) and e.seat in (added.seat, None))
        )
        before = next(own, None)
        following = self.entries[edit.start] if edit.start < len(self.entries) else None
        if (
            isinstance(before, WrittenMove)
            and isinstance(following, WrittenMove)
            and before.line == following.line
        ):
            return before.line
        return added.seat, before and before[:2]

    def _worded(self, edit: Edit) -> Edit | None:
        setting = self.survey.script.setting
        entries: list[Entry] = []
        for entry in edit.entries:
            if isinstance(entry, WrittenMove) and not entry.text:
                text = Writer(setting).move(*entry.parses[0])
                try:
                    entry = entry._replace(text=text, parses=reader(setting).move(text))
                except Unreadable:
                    return None
            entries.append(entry)
        return edit._replace(entries=tuple(entries))

    def _confirm(self, edit: Edit, budget: Budget) -> int:
        entries = [*self.entries[: edit.start], *edit.entries, *self.entries[edit.stop :]]
        return self._reach(try_out(self.survey.script, entries, budget))


def _gist(entry: Entry) -> object:
    if isinstance(entry, WrittenMove):
        return entry.seat, [(kind.name, values) for kind, values in entry.parses[:1]]
    return entry.number if isinstance(entry, Round) else None
