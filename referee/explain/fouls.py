"""What settles a foul: the earlier lines that made it one, and the legal moves nearest to it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from referee.engine import judge
from referee.engine.state import MoveData
from referee.engine.trace import Change, ChangeKind, Firing
from referee.errors import Unreadable
from referee.explain.moves import as_moves, nearest
from referee.explain.story.builder import StoryBuilder, news_first
from referee.explain.story.changes import changes_in_words, is_bookkeeping
from referee.explain.story.steps import FiringNode, TraceBuilder
from referee.explain.story.trace_words import cells_in, leaves
from referee.explain.story.untold import worked_out
from referee.explain.words.owed import when_text
from referee.explain.words.problems import problem_text
from referee.explain.words.rules import cite
from referee.explain.words.speaker import Speaker, listed
from referee.i18n import _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning
from referee.language.model.ruleset import REVEALED, Role, Weight
from referee.language.model.tree import declarations_in, references
from referee.language.model.types import CELL, PLAYER, Type
from referee.language.model.values import Fact, Unseen, Value, identical, is_known
from referee.logs.entries import Fix
from referee.replay.events import Event, Fixed, Fouled, Moved, RoundBegun, Started
from referee.replay.outcome import Outcome
from referee.replay.problems import Misfit, Problem, Verdict
from referee.replay.tracing import from_line
from referee.text import shorten

# Tracing is slow, so a very long log is traced only for this many entries before its foul.
_TRACED = 600
_REASONS = 4
_MOVES_NAMED = 2
_LIST_LENGTH = 120


class Reason(NamedTuple):
    line: int | None
    message: str


class Deed(NamedTuple):
    event: Event
    firing: Firing
    change: Change


def foul_help(outcome: Outcome) -> dict[str, Any]:
    """For an illegal verdict. A reason's message names its own line. `more` counts the moves not listed."""
    problem = outcome.problem
    if problem is None or problem.verdict != Verdict.ILLEGAL:
        return {"because": [], "legal_instead": [], "more": 0}
    reasons = dict.fromkeys(Causes(outcome, problem).reasons())
    instead, more = _instead(outcome, problem)
    because = [reason._asdict() for reason in islice(reasons, _REASONS)]
    return {"because": because, "legal_instead": instead, "more": more}


def _instead(outcome: Outcome, problem: Problem) -> tuple[list[str], int]:
    """The player's own moves. Where they have none, those of whoever is to move, by name."""
    state, written, teller = outcome.decision, problem.move, TraceBuilder(outcome.script.setting)
    if state is None:
        return [], 0
    try:
        moves = as_moves(judge.legal_moves(state))
    except (Unseen, Unreadable):
        return [], 0
    # A reveal of values that nobody has written is no advice.
    moves = [m for m in moves if is_known(m.values) or all(s.supply is not REVEALED for s in m.kind.slots)]
    own = [move for move in moves if written and move.seat == written.seat]
    moves = chosen = own or moves
    if written:
        kinds = {move.kind.name for move in moves}
        parse = next((parse for parse in written.parses if parse[0].name in kinds), written.parses[0])
        chosen = nearest(moves, MoveData(0, *parse), teller.ruleset)
    named = not own and (
        written is None or written.seat is not None or len({move.seat for move in moves}) > 1
    )
    texts = [
        (f"{teller.setting.names[move.seat]}: " if named else "") + teller.move(move.kind, move.values)
        for move in chosen[:3]
    ]
    return list(dict.fromkeys(texts)), len(moves) - len(texts)


def _retrace(outcome: Outcome, problem: Problem) -> tuple[list[Event], bool]:
    """The history up to the foul, and whether it goes back to the start."""
    if outcome.replay.stepper.trace:
        return outcome.replay.history, True
    earlier = [entry.line for entry in outcome.script.entries if entry.line <= (problem.line or 0)]
    whole = len(earlier) <= _TRACED
    return from_line(outcome.script, 0 if whole else earlier[-_TRACED]), whole


def _parts_of_names(used: list[ex.Reference]) -> list[tuple[ex.Name, str]]:
    return [
        (one.owner, one.name) for one in used if isinstance(one, ex.Dot) and isinstance(one.owner, ex.Name)
    ]


class Causes(TraceBuilder):
    def __init__(self, outcome: Outcome, problem: Problem) -> None:
        super().__init__(outcome.script.setting)
        self.outcome, self.problem, self.speaker = outcome, problem, Speaker(self.setting)
        self.history, self.whole = _retrace(outcome, problem)
        self.deeds = [Deed(e, f, change) for e in self.history for f in e.firings for change in f.changes]

    def reasons(self) -> Iterator[Reason]:
        problem = self.problem
        fouls = [event for event in self.history if isinstance(event, Fouled) and event.line == problem.line]
        if fouls and problem.move and not isinstance(problem, Misfit):
            nodes = self.nodes(fouls[-1])
            if broken := next((node for node in nodes if node.firing.broke), None):
                yield from self._reckoning(broken, nodes, fouls[-1])
                yield from self._grounds(broken.firing) or self._facts(broken.firing)
        elif self.outcome.state.ended and problem.rule == self.outcome.state.ended:
            yield from self._ending()
        elif problem.move and not (isinstance(problem, Misfit) and problem.left_out):
            yield from self._not_their_move()

    # ---- Words

    def _at(self, event: Event, what: str) -> Reason:
        """Something that happened, after its line if it was written down."""
        if event.move and (event.line or 0) > len(self.outcome.script.log.document.lines):
            return Reason(None, _("just before it, {what}").format(what=what))
        if event.move and not event.filled:
            return Reason(event.line, _("on line {line}, {what}").format(line=event.line, what=what))
        return Reason(None, _("{when}, {owed}").format(when=when_text(self, event), owed=what))

    def _deed(self, deed: Deed) -> Reason:
        """In its rule's own words, or in those of the move that set the rule off."""
        told = StoryBuilder(self.setting).tell([deed.event])
        own = [passage for passage in told if any(firing is deed.firing for firing in passage.firings)]
        if found := news_first(own) or (told if deed.event.move else []):
            return self._at(deed.event, found[0].lead)
        if deed.event.move and is_bookkeeping(self.ruleset, deed.change):
            return self._made(deed.event)
        return self._at(deed.event, listed(changes_in_words(self.speaker, [deed.change], {})))

    def _made(self, event: Event) -> Reason:
        assert event.move
        words = {"player": self.setting.names[event.move.seat], "move": self.move(*event.move[1:])}
        return self._at(event, _("{player} makes the move “{move}”").format(**words))

    def _from_the_start(self, fact: str) -> list[Reason]:
        """For what no rule has changed. A `fix` may have, which leaves no change on record."""
        position = self.outcome.script.position
        if not self.whole or any(isinstance(event, Fixed) for event in self.history):
            return [Reason(None, fact)]
        if position is None:
            return [Reason(None, _("{fact}, as at set-up").format(fact=fact))]
        line = position.place.line
        return [Reason(line, _("{fact}, from the position on line {line}").format(fact=fact, line=line))]

    def _holding(self, what: str, type_: Type, value: Value) -> str:
        form = _("{what} holds {value}") if type_.item else _("{what} is {value}")
        form = _("{what} is on {value}") if type_.name == CELL.name else form
        return form.format(what=what, value=self.speaker.spoken(type_, value))

    # ---- A requirement that failed

    def _reckoning(self, top: FiringNode, nodes: list[FiringNode], event: Event) -> list[Reason]:
        """The value that this rule rests on, and how other rules worked it out."""
        inner = [node for node in nodes if node.firing.gave and top in node.lineage()]
        if not inner or not (gave := inner[-1].firing.gave):
            return []
        teller, firings = StoryBuilder(self.setting), [node.firing for node in inner]
        how = [
            p.lead for p in teller.tell([event], Weight.PLAIN) if p.rules[0] in (one.rule for one in firings)
        ]
        name = self.ruleset.rules[firings[-1].rule].home.name
        value = self._holding(self.speaker.owned(None, self.speaker.word_for(name)), gave.type, gave.value)
        if self.tree.defines[name].changed_by:
            value = worked_out(self.speaker, firings[-1], gave)
        if not self.ruleset.rules[firings[-1].rule].speaks:
            return [Reason(None, text) for text in how]
        return [
            Reason(None, _("{what}: {value}").format(what=value, value=_("; ").join(how)) if how else value)
        ]

    def _requirement(self, firing: Firing) -> list[ex.Expression]:
        """The requirement that failed and the `let`s behind it; or with none, all that the rule looked at."""
        line = None if firing.requirement is None else self.tree.nodes[firing.requirement]
        if not isinstance(line, ln.RequireLine):
            return [node for fact in firing.saw if (node := self.expression(fact))]
        found = [line.condition]
        for let in reversed(self.tree.find(firing.rule, ln.LetLine)):
            if let.id in declarations_in(found):
                found.append(let.value)
        return found

    def _with_defines(self, nodes: list[ex.Expression]) -> list[ex.Reference]:
        """The names in the nodes, and in the own lines of every define that they rest on."""
        found, defines = references(nodes), dict(self.tree.defines)
        for reference in found:
            if reference.binding.meaning is Meaning.DEFINE and (define := defines.pop(reference.name, None)):
                found += references([define, *define.under(ln.LetLine)])
        return found

    def _facts(self, firing: Firing) -> list[Reason]:
        """The last resort: a list that the rule looked in, where the verdict's message doesn't give it."""
        named = {
            one.name for one in references(self._requirement(firing)) if one.binding.meaning is Meaning.DEFINE
        }
        lists = [fact for fact in firing.saw if fact.label in named and fact.type.is_list]
        # One that rules have changed is told with those rules.
        lists = [fact for fact in lists if not self.tree.defines[fact.label].changed_by]
        said = problem_text(self, self.problem)
        return [
            Reason(
                None,
                shorten(
                    _("{what}: {value}").format(
                        what=self.speaker.owned(None, self.speaker.word_for(fact.label)),
                        value=self.speaker.spoken(fact.type, fact.value),
                    ),
                    _LIST_LENGTH,
                ),
            )
            for fact in lists
            if self.fact(fact) not in said
        ]

    def _grounds(self, firing: Firing) -> list[Reason]:
        """How the pieces that a rule saw came to be so, or else the state that it names."""
        nodes = self._requirement(firing)
        used = references(nodes)
        named = {str(reference.name) for reference in used}
        if settled := self._settled(firing, named):
            return settled
        pieces = [number for number in dict.fromkeys(firing.saw_pieces) if number not in firing.pieces]
        if pieces:
            return [reason for number in pieces[:2] for reason in self._piece_story(number, firing)]
        # Where only the number of a move's values matters, their history doesn't.
        counted = [one.arguments[0] for one in used if isinstance(one, ex.Call) and one.name == "count"]
        mattered = {reference.binding.node for reference in used if reference not in counted}
        about = [fact for fact in firing.about if fact.node in mattered]
        others = [fact for fact in firing.about if fact.type.name == PLAYER.name and type(fact.value) is int]
        owners = {owner.binding.node for owner, _part in _parts_of_names(used)}
        whole, found, moved = self._with_defines(nodes), [], set[int]()
        everybodys = {part for owner, part in _parts_of_names(whole) if owner.name == "players"}
        for name in sorted(self.ruleset.rules[firing.rule].reads & {reference.name for reference in whole}):
            theirs = (fact.value for fact in others if fact.node in owners)
            seat = None if name in self.ruleset.game_fields else next(theirs, firing.seat)
            shared = name not in named and (seat is None or name in everybodys)
            if deeds := self._moving(about, name, seat, shared):
                moved.update(deeds)
            elif name in named:
                found += self._field_story(seat, name, firing)
        return [self._deed(self.deeds[at]) for at in sorted(moved)[-_MOVES_NAMED:]] or found

    def _moving(self, about: list[Fact], name: str, seat: int | None, shared: bool) -> list[int]:
        """The last deed that took one of the move's values out of a list, or into one that all share."""
        wanted = [fact.value for fact in about]
        wanted += [
            item for fact in about if fact.type.is_list and type(fact.value) is list for item in fact.value
        ]
        wanted += [
            value
            for fact in about
            for type_, value in leaves(self.ruleset, fact.type, fact.value)
            if type_.name in self.ruleset.kinds
        ]
        wanted = [value for value in wanted if is_known(value)]
        cells = {cell for fact in about for cell in cells_in(self.ruleset, fact.type, fact.value)}
        for at in reversed(self._since_fix(name)):
            event, _firing, change = self.deeds[at]
            if change.what is not ChangeKind.LIST or not (shared or change.seat == seat):
                continue
            if any(identical(item, one) for item in change.after for one in wanted):
                return [at] if shared else []
            if cells & cells_in(self.ruleset, change.type, change.before) or any(
                identical(item, one) for item in change.before for one in wanted
            ):
                return [at] if not shared or event.round == self.outcome.state.round else []
        return []

    def _settled(self, firing: Firing, named: set[str]) -> list[Reason]:
        """Bookkeeping isn't shown, but the move that noted what the rule saw is worth naming."""
        for deed in reversed(self.deeds):
            event, _firing, change = deed
            if event.round != self.outcome.state.round:
                break
            if change.what is ChangeKind.PIECE and event.move and change.seat == firing.seat:
                for part in self.ruleset.pieces[change.name].fields:
                    before, after = change.before[part.index], change.after[part.index]
                    seen = any(identical(fact.value, after) for fact in firing.saw)
                    if part.noted and part.name in named and seen and not identical(before, after):
                        return [self._deed(deed)]
        return []

    def _since_fix(self, name: str) -> list[int]:
        """The deeds that changed a part of the state, but for those that a later `fix` may have overruled."""
        entries = self.outcome.script.entries
        fixes = {
            e.line
            for e in entries
            if isinstance(e, Fix) and any(v.field.name == name for v in e.position.values)
        }
        marks = [
            i for i, event in enumerate(self.history) if isinstance(event, Fixed) and event.line in fixes
        ]
        later = {id(event) for event in self.history[marks[-1] if marks else 0 :]}
        return [
            at
            for at, (event, _firing, change) in enumerate(self.deeds)
            if change.what in (ChangeKind.SET, ChangeKind.LIST) and change.name == name and id(event) in later
        ]

    def _piece_story(self, number: int, firing: Firing) -> list[Reason]:
        deeds = [
            deed
            for deed in self.deeds
            if number in deed.change.pieces and deed.change.what is not ChangeKind.ASK
        ]
        changed = [
            d for d in deeds if d.change.what is ChangeKind.PIECE and not self.is_bookkeeping(d.change)
        ]
        found = [self._deed(deed) for deed in changed[-1:]]
        if deeds and deeds[0].change.what is ChangeKind.LIST:
            found.append(self._deed(deeds[0]))
        if not deeds:
            seen = next(
                fact
                for fact in reversed(firing.saw)
                if fact.type.core.name in self.ruleset.pieces and fact.value
            )
            found = self._from_the_start(
                _("there is the {piece}").format(piece=self.speaker.spoken(seen.type, seen.value))
            )
        return found

    def _field_story(self, seat: int | None, name: str, firing: Firing) -> list[Reason]:
        """A part of the state, and what last changed it."""
        field = self.ruleset.fields_of(seat).get(name)
        if field is None:
            return []
        state, type_, key = self.outcome.state, field.type, ""
        value = state.holder(seat)[field.index]
        deeds = [self.deeds[at] for at in self._since_fix(name) if self.deeds[at].change.seat == seat]
        if key_type := type_.key:
            keys = [fact.value for fact in firing.about if fact.type.name == key_type.name]
            if len(keys) != 1 or not is_known(keys[0]) or keys[0] not in value:
                return []
            deeds = [deed for deed in deeds if deed.change.key == keys[0]]
            type_, value, key = type_.inner, value[keys[0]], self.value(key_type, keys[0])
        if deeds:
            return [self._deed(deeds[-1])]
        fact = self._holding(self.speaker.owned(seat, self.speaker.word_for(name)), type_, value)
        if key:
            fact = _("{what} holds {value}").format(what=key, value=self.speaker.spoken(type_, value))
        return self._from_the_start(fact) if is_known(value) and not field.noted else []

    # ---- A line that fits nowhere

    def _ending(self) -> Iterator[Reason]:
        end = next((deed for deed in reversed(self.deeds) if deed.change.what is ChangeKind.END), None)
        if end is None:
            yield from self._from_the_start(_("the game is over"))
            return
        reads, last = self.ruleset.rules[end.firing.rule].reads, {}
        for deed in self.deeds:
            change = deed.change
            if change.what is ChangeKind.SET and change.name in reads and change.key is None and change.type:
                last[change[1:3]] = deed
        recent = [deed for deed in last.values() if deed.event.round == end.event.round]
        # A count that has run out is the likely cause, where there is one.
        spent = [d for d in recent if d.change.type and d.change.type.bounds and identical(d.change.after, 0)]
        yield from map(self._deed, spent or recent)
        if end.event.move or not recent:
            yield self._deed(end)

    def _turn_gone(self, event: Event) -> Iterator[Reason]:
        """If it was filled in to make room for another's line, that line may be the one at fault."""
        assert event.move
        player = self.setting.names[event.move.seat]
        if not event.filled:
            yield self._at(event, _("{player} has had that turn").format(player=player))
            return
        later = self.history[self.history.index(event) :]
        cause = next((one for one in later if one.line == event.line and one.move and not one.filled), None)
        if not (cause and cause.move and cause.rule and cause.move.seat != event.move.seat):
            text = _(
                "line {line} comes after that turn, so {player}'s move is taken to be left out of the log"
            )
            yield Reason(event.line, text.format(line=event.line, player=player))
            return
        text = _("{other}'s “{move}” on line {line} may only come after {player}'s turn, by {rule}")
        words = {"player": player, "other": self.setting.names[cause.move.seat], "line": cause.line}
        yield Reason(
            cause.line,
            text.format(move=self.move(*cause.move[1:]), rule=cite(self.ruleset, cause.rule), **words),
        )
        text = _(
            "either line {line} belongs after this one, or {other} went too early and the foul is {other}'s"
        )
        yield Reason(cause.line, text.format(**words))

    def _not_their_move(self) -> Iterator[Reason]:
        written = self.problem.move
        assert written
        told = [e for e in self.history if isinstance(e, Moved | RoundBegun | Started) and not e.filled]
        events = [event for event in self.history if not told or event.round >= told[-1].round]
        kinds = {kind.name for kind, _values in written.parses}
        steps = [step for phase in self.ruleset.phases for step in phase.steps if kinds & set(step.moves)]
        rules = {step.rule for step in steps}
        for event in reversed(events):
            move = event.move
            if not (move and isinstance(event, Moved) and move.seat == written.seat):
                continue
            # What was filled in while looking for this line's place didn't take that place.
            if event.filled and event.line == written.line:
                continue
            if any(move.kind.name in step.moves for step in steps):
                yield from self._turn_gone(event)
                return
        # Why the rule that gives this move didn't give it to this player.
        tried = [
            (event, firing)
            for event in events
            for firing in event.firings
            if firing.role is Role.STEP and firing.rule in rules and firing.seat == written.seat
        ]
        if tried and not any(firing.fits for _event, firing in tried):
            event, firing = next((pair for pair in tried if pair[1].rule == self.problem.rule), tried[0])
            nodes = self.nodes(event)
            node = next(node for node in nodes if node.firing is firing)
            yield from self._reckoning(node, nodes, event) or self._grounds(firing) or self._facts(firing)
