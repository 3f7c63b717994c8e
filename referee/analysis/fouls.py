"""What settles a foul: the earlier lines that made it one, and the legal moves nearest to it."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from referee.analysis.moves import legal_moves, nearest
from referee.analysis.story import Node, Step, Teller, is_main
from referee.analysis.wording import NAME, cells_in, leaves
from referee.engine.state import Move
from referee.engine.trace import Change, Firing, Trace
from referee.errors import Unreadable
from referee.i18n import _
from referee.logs.outcome import Outcome
from referee.logs.replay import Replay
from referee.logs.stops import Stop
from referee.logs.table import Care, Event
from referee.model.types import PLAYER
from referee.model.values import Unknown, Unseen, identical

# Tracing is slow, so a very long log is traced only for this many entries before its foul.
_TRACED = 600
_REASONS = 4


class Reason(NamedTuple):
    line: int | None
    message: str


class Deed(NamedTuple):
    event: Event
    firing: Firing
    change: Change


def foul_help(outcome: Outcome) -> dict[str, Any]:
    """For an illegal verdict. A reason's message names its own line. `more` counts the moves not listed."""
    stop = outcome.stop
    if stop is None or stop.verdict != "illegal":
        return {"because": [], "legal_instead": [], "more": 0}
    reasons = dict.fromkeys(Causes(outcome, stop).reasons())
    instead, more = _instead(outcome, stop)
    because = [reason._asdict() for reason in islice(reasons, _REASONS)]
    return {"because": because, "legal_instead": instead, "more": more}


def _instead(outcome: Outcome, stop: Stop) -> tuple[list[str], int]:
    """The player's own moves. Where they have none, those of whoever is to move, by name."""
    state, line, teller = outcome.decision, stop.move, Teller(outcome.script.setting)
    if state is None:
        return [], 0
    try:
        moves = legal_moves(state)
    except (Unseen, Unreadable):
        return [], 0
    own = [move for move in moves if line and move.seat == line.seat]
    moves = chosen = own or moves
    if line:
        kinds = {move.kind.name for move in moves}
        reading = next((reading for reading in line.readings if reading[0].name in kinds), line.readings[0])
        chosen = nearest(moves, Move(0, *reading), teller.ruleset)
    named = not own and (line is None or line.seat is not None or len({move.seat for move in moves}) > 1)
    texts = [
        f"{teller.setting.names[move.seat]}: " * named + teller.move(move.kind, move.values)
        for move in chosen[:3]
    ]
    return list(dict.fromkeys(texts)), len(moves) - len(texts)


def _retrace(outcome: Outcome, stop: Stop) -> tuple[list[Event], bool]:
    """The history up to the foul, and whether it goes back to the start."""
    if outcome.replay.trace:
        return outcome.replay.history, True
    script = outcome.script
    start = sum(entry.line <= (stop.line or 0) for entry in script.entries) - _TRACED
    replay = Replay(script.setting, Care.FAST if start > 0 else Care.TRACE, outcome.replay.assume)
    with suppress(Stop):
        replay.begin(script.position)
        for index, entry in enumerate(script.entries):
            if index == start > 0:
                replay.care, replay.trace = Care.TRACE, Trace(script.setting.ruleset)
                replay.use(replay.state)
            replay.feed(entry)
        replay.finish()
    return replay.history, start <= 0


class Causes(Teller):
    def __init__(self, outcome: Outcome, stop: Stop) -> None:
        super().__init__(outcome.script.setting)
        self.outcome, self.stop = outcome, stop
        self.history, self.whole = _retrace(outcome, stop)
        self.deeds = [Deed(e, f, change) for e in self.history for f in e.firings for change in f.changes]

    def reasons(self) -> Iterator[Reason]:
        stop = self.stop
        fouls = [event for event in self.history if event.what == "foul" and event.line == stop.line]
        if fouls and stop.move and not stop.misfit:
            nodes = self.nodes(fouls[-1])
            if broken := next((node for node in nodes if node.firing.broke), None):
                yield from self._reckoning(broken, nodes)
                yield from self._grounds(broken.firing) or self._facts(broken)
        elif self.outcome.state.ended and stop.rule == self.outcome.state.ended:
            yield from self._ending()
        elif stop.move:
            yield from self._not_their_move()

    # ---- Words

    def _by(self, event: Event, rule: str | None = None) -> tuple[int | None, str]:
        """Where something happened: its line if it was written down, and words for it."""
        words = {"when": self.when(event.round), "rule": rule, "line": event.line}
        if event.move is None:
            return None, _("in {when} ({rule})").format(**words)
        words |= {"player": self.setting.names[event.move.seat], "move": self.move(*event.move[1:])}
        if event.filled:
            return None, _("by {player}'s '{move}', filled in during {when}").format(**words)
        if (event.line or 0) > len(self.outcome.script.log.document.lines):
            return None, _("by {player}'s '{move}', tried before it").format(**words)
        return event.line, _("by {player}'s '{move}' on line {line}").format(**words)

    def _deed(self, deed: Deed) -> Reason:
        line, how = self._by(deed.event, deed.firing.rule)
        return Reason(line, _("{change}, {how}").format(change=self.change(deed.change), how=how))

    def _from_the_start(self, fact: str) -> list[Reason]:
        """For what no rule has changed. A `fix` may have, which leaves no change on record."""
        position = self.outcome.script.position
        if not self.whole or any(event.what == "fix" for event in self.history):
            return [Reason(None, fact)]
        if position is None:
            return [Reason(None, _("{fact}, as at set-up").format(fact=fact))]
        line = position.place.line
        return [Reason(line, _("{fact}, from the position on line {line}").format(fact=fact, line=line))]

    def _step(self, step: Step) -> Reason:
        words = {
            "detail": step.detail,
            "rule": step.rule,
            "standing": _(step.standing),
            "sentence": step.sentence,
        }
        return Reason(None, _("{detail}, by {rule} ({standing}): {sentence}").format(**words))

    # ---- A requirement that failed

    def _reckoning(self, top: Node, nodes: list[Node]) -> list[Reason]:
        """The rules that worked out a value which this rule rests on."""
        inner = [node for node in nodes if is_main(node) and node is not top and top in node.lineage()]
        return [self._step(self.step(node)) for node in inner]

    def _facts(self, node: Node) -> list[Reason]:
        """The last resort: the state that the rule saw, where the verdict's message doesn't give it."""
        given = {fact.label for fact in node.firing.about}
        facts = [
            text
            for text in self.saw(node.firing)
            if text.partition(" = ")[2] not in self.stop.message
            and not given.intersection(NAME.findall(text))
            and not text.endswith((f"= {_('no')}", f"= {_('yes')}"))
        ]
        return [Reason(None, "; ".join(facts))] if facts else []

    def _grounds(self, firing: Firing) -> list[Reason]:
        """How the pieces that a rule saw came to be so, or else the state that it names."""
        pieces = [number for number in dict.fromkeys(firing.saw_pieces) if number not in firing.pieces]
        if pieces:
            return [reason for number in pieces[:2] for reason in self._piece_story(number, firing)]
        named = {name for fact in firing.saw for name in NAME.findall(fact.label)}
        reads = self.ruleset.rules[firing.rule].reads
        others = [f.value for f in firing.about if f.type.name == PLAYER.name and type(f.value) is int]
        found = []
        for name in sorted(reads - self.noted_state):
            theirs = others and any(f".{name}" in fact.label for fact in firing.saw)
            seat = None if name in self.ruleset.game_fields else others[0] if theirs else firing.seat
            found += self._field_story(seat, name, firing, name in named)
        return found

    def _since_fix(self, deeds: list[Deed], name: str) -> list[Deed]:
        """Leaves out what a later `fix` of that part of the state may have overruled."""
        fixes = {
            entry.line
            for entry in self.outcome.script.entries
            if (position := getattr(entry, "position", None))
            and any(v.field.name == name for v in position.values)
        }
        marks = [i for i, event in enumerate(self.history) if event.what == "fix" and event.line in fixes]
        later = {id(event) for event in self.history[marks[-1] if marks else 0 :]}
        return [deed for deed in deeds if id(deed.event) in later]

    def _piece_story(self, number: int, firing: Firing) -> list[Reason]:
        deeds = [deed for deed in self.deeds if number in deed.change.pieces and deed.change.what != "ask"]
        # Bookkeeping counts where the rule that refused the move is the one that keeps it.
        changed = [
            deed
            for deed in deeds
            if deed.change.what == "piece"
            and (
                not self.is_bookkeeping(deed.change) or (deed.firing.rule == firing.rule and deed.event.move)
            )
        ]
        if changed and self.is_bookkeeping(changed[-1].change):
            line, how = self._by(changed[-1].event)
            return [Reason(line, _("that was settled {how}").format(how=how))]
        found = [self._deed(deed) for deed in changed[-1:]]
        if deeds and deeds[0].change.what == "list" and deeds[0].change.type:
            event, rule, change = deeds[0].event, deeds[0].firing.rule, deeds[0].change
            known = [item for item in (*change.before, *change.after) if type(item) is list]
            piece = self.value(deeds[0].change.type.inner, known[change.pieces.index(number)])
            line, how = self._by(event, rule)
            found.append(Reason(line, _("{piece} came into play {how}").format(piece=piece, how=how)))
        if not deeds:
            seen = next(
                fact
                for fact in reversed(firing.saw)
                if fact.type.core.name in self.ruleset.pieces and fact.value
            )
            found = self._from_the_start(
                _("there is {piece}").format(piece=self.value(seen.type, seen.value))
            )
        return found

    def _field_story(self, seat: int | None, name: str, firing: Firing, named: bool) -> list[Reason]:
        """The last change that bears on the move, or else the value, if the rule names this field itself."""
        field = (self.ruleset.game_fields if seat is None else self.ruleset.player_fields).get(name)
        if field is None:
            return []
        state = self.outcome.state
        value = (state.game if seat is None else state.players[seat])[field.index]
        deeds = [d for d in self.deeds if d.change[1:3] == (seat, name) and d.change.type]
        deeds = self._since_fix(deeds, name)
        cells = {cell for fact in firing.about for cell in cells_in(self.ruleset, fact.type, fact.value)}
        key = ""
        if field.type.is_map:
            keys = [f.value for f in firing.about if field.type.key and f.type.name == field.type.key.name]
            if not named or len(keys) != 1 or type(keys[0]) is Unknown:
                return []
            deeds, value, key = [d for d in deeds if d.change.key == keys[0]], value[keys[0]], str(keys[0])
        elif field.type.is_list:
            wanted = [v for fact in firing.about for _type, v in leaves(self.ruleset, fact.type, fact.value)]
            wanted += [fact.value for fact in firing.about]
            lost = [
                deed
                for deed in deeds
                if deed.change.what == "list"
                and (
                    cells & cells_in(self.ruleset, field.type, deed.change.before)
                    or any(identical(item, one) for item in deed.change.before for one in wanted)
                )
            ]
            if lost:
                return [self._deed(deed) for deed in lost[-2 if named else -1 :]]
        if not named:
            return []
        type_ = field.type.inner if field.type.is_map else field.type
        fact = _("{what}: {value}").format(what=self.whose(seat, name, key), value=self.value(type_, value))
        if not deeds:
            return self._from_the_start(fact)
        line, how = self._by(deeds[-1].event, deeds[-1].firing.rule)
        return [Reason(line, _("{fact}, last changed {how}").format(fact=fact, how=how))]

    # ---- A line that fits nowhere

    def _ending(self) -> Iterator[Reason]:
        end = next((deed for deed in reversed(self.deeds) if deed.change.what == "end"), None)
        if end is None:
            yield from self._from_the_start(_("the game is over"))
            return
        reads, last = self.ruleset.rules[end.firing.rule].reads, {}
        for deed in self.deeds:
            change = deed.change
            if change.what == "set" and change.name in reads and change.key is None and change.type:
                last[change[1:3]] = deed
        recent = [deed for deed in last.values() if deed.event.round == end.event.round]
        # A count that has run out is the likely cause, where there is one.
        spent = [d for d in recent if d.change.type and d.change.type.bounds and identical(d.change.after, 0)]
        yield from map(self._deed, spent or recent)
        if end.event.move or not recent:
            yield self._deed(end)

    def _not_their_move(self) -> Iterator[Reason]:
        line = self.stop.move
        assert line
        written = [e for e in self.history if e.what in ("move", "round", "start") and not e.filled]
        events = [event for event in self.history if not written or event.round >= written[-1].round]
        kinds = {kind.name for kind, _values in line.readings}
        steps = [step for phase in self.ruleset.phases for step in phase.steps if kinds & set(step.moves)]
        rules = {step.rule for step in steps}
        for event in reversed(events):
            move = event.move
            if move and event.what == "move" and move.seat == line.seat and event.round:
                if not any(move.kind.name in step.moves for step in steps):
                    continue
                if event.filled and event.line == line.line:
                    continue
                at, how = self._by(event)
                yield Reason(at, _("that turn was already taken, {how}").format(how=how))
                return
        # Why the rule that gives this move didn't give it to this player.
        tried = [
            (event, firing)
            for event in events
            for firing in event.firings
            if firing.role == "step" and firing.rule in rules and firing.seat == line.seat
        ]
        if tried and not any(firing.fits for _event, firing in tried):
            event, firing = next((pair for pair in tried if pair[1].rule == self.stop.rule), tried[0])
            nodes = self.nodes(event)
            node = next(node for node in nodes if node.firing is firing)
            yield from self._reckoning(node, nodes) or self._grounds(firing) or self._facts(node)
