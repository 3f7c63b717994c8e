"""Picks from a history the steps that bear on a round, line, player, cell or rule."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.engine.picture import picture
from referee.engine.state import Setting
from referee.engine.trace import Change, ChangeKind
from referee.errors import Unreadable
from referee.explain.passages import behind, stretch
from referee.explain.scores import scored_fields
from referee.explain.story.builder import Passage
from referee.explain.story.steps import Bearing, FiringNode, Scene, TraceBuilder, is_main
from referee.explain.story.trace_words import cells_in
from referee.i18n import _
from referee.language.model.ruleset import Role
from referee.language.model.types import CELL
from referee.language.model.values import identical
from referee.logs.notation.read import reader
from referee.logs.notation.vocabulary import find_name
from referee.replay.events import Automatic, Event, Fixed, Fouled, RoundBegun, Scored, Started
from referee.replay.outcome import Outcome
from referee.text import fold, shorten

_ROUNDS_LISTED = 12


class Focus(NamedTuple):
    """What an explanation is narrowed to."""

    round: int | None = None
    line: int | None = None
    seat: int | None = None
    cell: str | None = None
    rule: str | None = None
    score: bool = False

    @property
    def is_timed(self) -> bool:
        return self.round is not None or self.line is not None

    @property
    def is_narrow(self) -> bool:
        """Whether it is less than a whole round."""
        return bool(
            self.line or self.cell or self.rule or self.score or (self.is_timed and self.seat is not None)
        )


@dataclass
class Answer:
    """`scenes` is the trace, and `story` the same for players."""

    scenes: list[Scene] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    story: list[Passage] = field(default_factory=list)


class Hit(NamedTuple):
    """One firing, in the event with that index."""

    at: int
    node: FiringNode


def read_cell(setting: Setting, text: str) -> str:
    if not (grid := setting.ruleset.grid):
        raise Unreadable(_("this game has no board, and so no cells"))
    if fold(text) not in grid.spots:
        first, *_others, last = [*grid.spots, *list(grid.spots)[-1:]]
        message = _("there is no cell '{cell}': the board goes from {first} to {last}")
        raise Unreadable(message.format(cell=shorten(text), first=first, last=last))
    return fold(text)


def read_rule(setting: Setting, text: str) -> str:
    ruleset = setting.ruleset
    return find_name(ruleset, text, ruleset.rules, "rule", _("there is no rule called '{name}'"))


def read_player(setting: Setting, text: str | None) -> int | None:
    return None if text is None else reader(setting).seat(text)


def answer(
    outcome: Outcome, history: list[Event], focus: Focus, traced: bool = True, told: bool = True
) -> Answer:
    """Unless the focus names a round or a line, the history must be that of this very outcome."""
    inquiry = _Inquiry(outcome, history, focus)
    if focus.score:
        found = inquiry.about_scoring()
    elif focus.rule:
        found = inquiry.about_rule(focus.rule)
    elif focus.cell:
        found = inquiry.about_cell(focus.cell)
    else:
        found = inquiry.everything() if traced else Answer()
        if told or not found.scenes:
            events = [inquiry.events[at] for at in inquiry.scope]
            found.story = stretch(inquiry.setting, events, inquiry.seat, focus.is_narrow)
        return found
    found.story = behind(inquiry.setting, found.scenes, focus.score)
    return found


class _Inquiry(TraceBuilder):
    def __init__(self, outcome: Outcome, history: list[Event], focus: Focus) -> None:
        super().__init__(outcome.script.setting)
        self.outcome, self.focus = outcome, focus
        # A move that was refused in one phase and then found its place in a later one is no foul.
        problem = outcome.problem
        self.events = [
            event
            for event in history
            if not isinstance(event, Scored)
            and (not isinstance(event, Fouled) or (problem and problem.line == event.line))
        ]
        self._nodes: dict[int, list[FiringNode]] = {}
        self.seat = focus.seat
        self.scope = self._line_scope(focus.line) if focus.line else list(range(len(self.events)))
        self.scope = [at for at in self.scope if focus.round in (None, self.events[at].round)]

    def nodes_at(self, at: int) -> list[FiringNode]:
        if at not in self._nodes:
            self._nodes[at] = self.nodes(self.events[at])
        return self._nodes[at]

    def _line_scope(self, line: int) -> list[int]:
        """The line's own moves, and what ran by itself or was filled in just before, among and after them."""
        events = self.events
        own = [
            at for at, e in enumerate(events) if e.line == line and not (e.filled or isinstance(e, Automatic))
        ]
        seats = {move.seat for at in own if (move := events[at].move)}
        if self.seat is None and len(seats) == 1:
            self.seat = seats.pop()
        scope = {at for at, event in enumerate(events) if event.line == line}
        if own and events[own[-1]].move:
            end = own[-1] + 1
            while end < len(events) and (events[end].filled or isinstance(events[end], Automatic)):
                end += 1
            scope |= {
                at for at in range(own[0], end) if events[at].filled or isinstance(events[at], Automatic)
            }
            scope = {at for at in scope if events[own[0]].round <= events[at].round <= events[own[-1]].round}
        return sorted(scope)

    def _concerns(self, node: FiringNode) -> bool:
        """Whether a firing is the player's, changes something of theirs, or is about the whole table."""
        firing = node.firing
        return (
            self.seat is None
            or firing.seat in (None, self.seat)
            or any(change.seat == self.seat for change in firing.changes)
        )

    def _hits(self, scope: Iterable[int]) -> Iterator[Hit]:
        return (Hit(at, node) for at in scope for node in self.nodes_at(at) if self._concerns(node))

    def _scenes(self, hits: Iterable[Hit]) -> list[Scene]:
        chosen: dict[int, set[FiringNode]] = {}
        for at, node in hits:
            chosen.setdefault(at, set()).add(node)
        return [
            self.tell(self.events[at], chosen[at].__contains__, self.nodes_at(at)) for at in sorted(chosen)
        ]

    # ---- A stretch of the game

    def everything(self) -> Answer:
        focus, scenes = self.focus, []
        bearings = {Bearing.MAIN}
        if focus.line or (focus.round is not None and self.seat is not None):
            bearings |= {Bearing.NEAR, Bearing.CHECK} if focus.line else {Bearing.NEAR}
        for at in self.scope:
            event = self.events[at]
            if isinstance(event, Fouled) or (isinstance(event, RoundBegun) and not focus.line):
                continue
            nodes = [node for node in self.nodes(event) if node.bearing in bearings]
            if not event.move:
                nodes = [node for node in nodes if self._concerns(node)]
            elif self.seat not in (None, event.move.seat):
                # Another player's move is told whole if it touched this player.
                touched = any(c.seat == self.seat for n in nodes if is_main(n) for c in n.firing.changes)
                if not touched:
                    continue
            if event.filled:
                nodes = [node for node in nodes if node.bearing is not Bearing.CHECK]
            scene = self.tell(event, lambda _node: True, nodes)
            if scene.steps or not (
                isinstance(event, Automatic) or (isinstance(event, Started) and not event.line)
            ):
                scenes.append(scene)
        return Answer(scenes)

    def about_scoring(self) -> Answer:
        """The values that rules worked out, such as who won, and the changes to what scoring counts."""
        counted, hits = scored_fields(self.ruleset), []
        for at in self.scope:
            for node in self.nodes_at(at):
                changes = [
                    c for c in node.firing.changes if c.what is not ChangeKind.PIECE and c.name in counted
                ]
                changes += [
                    c
                    for c in node.firing.changes
                    if c.what is ChangeKind.PIECE and self._is_scored(c, counted)
                ]
                scored = any(self.seat is None or change.seat in (None, self.seat) for change in changes)
                if is_main(node) and (scored or node.firing.role is Role.VALUE):
                    hits.append(Hit(at, node))
        return Answer([scene for scene in self._scenes(hits) if scene.steps])

    def _is_scored(self, change: Change, counted: set[str]) -> bool:
        fields = self.ruleset.fields
        held = any(fields[name].type.core.name == change.name for name in counted if name in fields)
        return held and not self.is_bookkeeping(change)

    # ---- A cell

    def _touch(self, node: FiringNode, cell: str) -> int:
        """2 where a rule acts on the cell, 1 where something only leaves it, and otherwise 0."""
        firing, ruleset = node.firing, self.ruleset
        places = [fact.value for fact in firing.about if fact.type.name == CELL.name]
        changes = [change for change in firing.changes if change.type and not self.is_bookkeeping(change)]
        if any(identical(place, cell) for place in places) or any(
            change.key == cell or cell in cells_in(ruleset, change.type, change.after) for change in changes
        ):
            return 2
        lost = [change for change in changes if cell in cells_in(ruleset, change.type, change.before)]
        return (
            0
            if not lost
            else 2
            if not places and any(change.what is ChangeKind.LIST for change in lost)
            else 1
        )

    def _on_cell(self, cell: str) -> list[Hit]:
        """The firings that bear on a cell. With no time given, those of the last round that has any."""
        found: list[tuple[int, Hit]] = []
        for at in reversed(self.scope):
            if (
                found
                and not self.focus.is_timed
                and self.events[at].round != self.events[found[0][1].at].round
            ):
                break
            hits = (
                hit
                for hit in self._hits([at])
                if is_main(hit.node) and not isinstance(self.events[at], Fouled)
            )
            found += [(touch, hit) for hit in hits if (touch := self._touch(hit.node, cell))]
        strongest = max((touch for touch, _hit in found), default=0)
        return [hit for touch, hit in found if touch == strongest]

    def _standing(self, cell: str) -> tuple[list[str], set[int], list[int]]:
        """What is on the cell where the replay stopped: in words, as pieces' numbers, and whose pieces."""
        texts, pieces, owners = [], set[int](), []
        for panel in picture(self.outcome.state):
            if panel.board and (panel.seat is None or self.seat in (None, panel.seat)):
                marks = [mark for mark in panel.marks if mark.at == cell and not mark.outside]
                things = _(", ").join(self.message(mark.subject) for mark in marks) or _("nothing")
                where = self.whose(panel.seat, cell)
                texts.append((bool(marks), _("{cell} now holds {things}").format(cell=where, things=things)))
                if numbers := {number for mark in marks for number in mark.pieces}:
                    pieces |= numbers
                    owners += [] if panel.seat is None else [panel.seat]
        held = [text for any_, text in texts if any_] or [text for _any, text in texts]
        return held, pieces, owners

    def about_cell(self, cell: str) -> Answer:
        notes, pieces, owners = ([], set(), []) if self.focus.is_timed else self._standing(cell)
        if len(owners) == 1 and self.seat is None:
            self.seat = owners[0]
            notes, pieces, owners = self._standing(cell)
        hits = self._on_cell(cell)
        rounds = {self.events[hit.at].round for hit in hits}
        threads = {hit.node.thread for hit in hits if hit.node.thread}
        followed = {thread.firing.pieces[0] for thread in threads}
        singles = {hit.node for hit in hits}
        # A piece's chain may go on in a later event, once its owner has made a choice.
        for hit in self._hits(at for at in self.scope if self.events[at].round in rounds):
            node = hit.node
            chain = node.thread and node.thread.firing.pieces[0] in followed
            goes_on = self.events[hit.at].move and followed.intersection(node.firing.pieces)
            if node.bearing in (Bearing.MAIN, Bearing.NEAR) and (chain or goes_on or node.parent in singles):
                hits.append(hit)
        scenes = self._scenes([*self._earlier(pieces, cell), *hits])
        if not scenes:
            notes.insert(
                0, _("No rule has done anything on {cell} in this part of the log.").format(cell=cell)
            )
        else:
            notes = [_("; ").join(notes)] if notes else []
        last = max((hit.at for hit in hits), default=-1)
        for event in (self.events[at] for at in self.scope if at > last):
            if isinstance(event, Fixed) and event.differences:
                notes.append(_("A 'fix' on line {line} may have changed this since.").format(line=event.line))
        return Answer(scenes, notes)

    def _earlier(self, pieces: set[int], cell: str) -> list[Hit]:
        """The step that last set each part of each piece, and the step that put a piece right there."""
        last: dict[tuple[int, int], Hit] = {}
        for hit in self._hits(self.scope) if pieces else ():
            for change in hit.node.firing.changes:
                for number in pieces.intersection(change.pieces):
                    if change.what is ChangeKind.PIECE:
                        for part in self.ruleset.pieces[change.name].fields:
                            if not part.noted and not identical(
                                change.before[part.index], change.after[part.index]
                            ):
                                last[number, part.index] = hit
                    elif change.what is ChangeKind.LIST and cell in cells_in(
                        self.ruleset, change.type, change.after
                    ):
                        last[number, -1] = hit
        return list(last.values())

    # ---- A rule

    def _sightings(self, rule: str) -> list[tuple[int, Hit]]:
        """Where the rule applied (2), was outranked or nearly applied (1), or was tried at all (0)."""
        cell, found = self.focus.cell, []
        for hit in self._hits(self.scope):
            node, firing = hit.node, hit.node.firing
            if firing.rule == rule:
                level = 2 if firing.fits else 1 if node.bearing is Bearing.NEAR else 0
            elif rule in firing.outranked or rule in self.outranked(firing):
                level = 1
            else:
                continue
            if not cell or self._touch(node, cell) or any(self._touch(c, cell) for c in node.children):
                found.append((level, hit))
        return found

    def about_rule(self, rule: str) -> Answer:
        sightings = self._sightings(rule)
        governed = [
            at
            for at in self.scope
            if (event := self.events[at]).rule == rule
            and event.move
            and self.seat in (None, event.move.seat)
            and not self.focus.cell
        ]
        telling = [hit for level, hit in sightings if level]
        busy = [hit for hit in telling if hit.node.bearing is not Bearing.NONE]
        hits = busy or telling or [hit for _level, hit in sightings][-1:]
        if not self.focus.is_timed and hits:
            hits = [hit for hit in hits if hit.at == hits[-1].at][-1:]
        chosen = {hit.node for hit in hits}
        inner = [
            Hit(at, node)
            for at in {hit.at for hit in hits}
            for node in self.nodes_at(at)
            if is_main(node) and chosen.intersection(node.lineage())
        ]
        scenes = self._scenes([*hits, *inner])
        if not scenes:
            scenes = [self.tell(self.events[at]) for at in governed[0 if self.focus.is_timed else -1 :]]
        applied = {
            hit.at
            for level, hit in sightings
            if level == 2 and (not busy or hit.node.bearing is not Bearing.NONE)
        }
        return Answer(
            scenes, self._tally(rule, {self.events[at].round for at in (*applied, *governed)}, scenes)
        )

    def _tally(self, rule: str, rounds: set[int], scenes: list[Scene]) -> list[str]:
        if not rounds:
            text = (
                _("the rule '{rule}' never applied in this part of the log.")
                if scenes
                else _("the rule '{rule}' never came up in this part of the log.")
            )
            return [text.format(rule=self.text(rule, "rule"))]
        others = sorted(rounds - {scene.round for scene in scenes})
        if not others:
            return []
        listed = ("…, " if len(others) > _ROUNDS_LISTED else "") + _(", ").join(
            map(str, others[-_ROUNDS_LISTED:])
        )
        return [
            _("Other rounds where {rule} applied: {rounds}. Add --round to see one.").format(
                rule=self.text(rule, "rule"), rounds=listed
            )
        ]
