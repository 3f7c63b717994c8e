"""Explains a foul: the earlier lines that caused it, and the legal moves most similar to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any, NamedTuple

from referee.engine import judge
from referee.engine.table import MoveData
from referee.engine.trace import Change, ChangeKind, Firing
from referee.errors import RulesetError
from referee.explain.changes import describe_changes, describe_defined_value
from referee.explain.moments import trace_from_line
from referee.explain.moves import nearest_moves, plays_to_moves
from referee.explain.report import JsonObject
from referee.explain.steps import Step, build_tree, is_bookkeeping, leaf_values, values_of
from referee.explain.story import Passage, StoryBuilder, news_first
from referee.explain.words.owed import phase_and_round_text
from referee.explain.words.problems import problem_text
from referee.explain.words.rules import cite
from referee.explain.words.speaker import Speaker, join_words, with_detail
from referee.i18n import _
from referee.language.model.ruleset import Supply
from referee.language.model.terms import Role, Uses, Weight
from referee.language.model.types import CELL, PLAYER, Type
from referee.language.model.values import Fact, Value, identical, is_known
from referee.logs.entries import Fix, WrittenMove
from referee.logs.notation.write import Writer
from referee.replay.events import Event, Fixed, Fouled, Moved, RoundBegun, Started
from referee.replay.outcome import Outcome
from referee.replay.problems import OutOfPlace, Problem, Verdict
from referee.text import shorten

# Tracing is slow, so a very long log is traced only for this many entries before its foul.
_ENTRIES_TRACED = 600
_REASONS_LISTED = 4
_CAUSES_NAMED = 2
_MOVES_LISTED = 3
_LIST_LENGTH = 120


class Reason(NamedTuple):
    """One cause of a foul. The message already mentions `line`, if there is one."""

    line: int | None
    message: str


def foul_help(outcome: Outcome) -> dict[str, Any]:
    """The causes of an illegal verdict, a few moves that were legal instead, and how many `more` were."""
    problem = outcome.problem
    if problem is None or problem.verdict != Verdict.ILLEGAL:
        return {"because": [], "legal_instead": [], "more": 0}
    reasons = dict.fromkeys(_CauseFinder(outcome, problem).reasons())
    because = [JsonObject(reason._asdict()) for reason in islice(reasons, _REASONS_LISTED)]
    # Others' moves are no help once play is past the move's place, nor are any on a made-up table.
    is_past = isinstance(problem, OutOfPlace) and bool(problem.gone or problem.passed_phases)
    instead, more = _legal_instead(outcome, problem.move, own_only=is_past)
    if problem.example or (isinstance(problem, OutOfPlace) and problem.went_early):
        instead, more = [], 0
    return {"because": because, "legal_instead": instead, "more": more}


def _legal_instead(outcome: Outcome, written: WrittenMove | None, own_only: bool) -> tuple[list[str], int]:
    """A few legal moves of the player (or if none, of whoever is to move), and how many were omitted."""
    try:
        plays = (state := outcome.decision) and judge.try_legal_moves(state)
        if state and plays and state.has_unknowns:
            plays = [play for play in plays if judge.is_surely_legal(state, *play)]
    except RulesetError:
        # The ruleset's bug is in a move that nobody made, so drop the advice but keep the verdict.
        return [], 0
    # Don't suggest moves that reveal values which the log leaves unknown.
    moves = [
        move
        for move in plays_to_moves(plays or [])
        if is_known(move.values) or all(slot.supply is not Supply.REVEALED for slot in move.kind.slots)
    ]
    own = [move for move in moves if written and move.seat == written.seat]
    moves = chosen = own if own or own_only else moves
    writer = Writer(outcome.resolved.setting)
    if written:
        kinds = {move.kind.name for move in moves}
        parse = next((parse for parse in written.parses if parse[0].name in kinds), written.parses[0])
        chosen = nearest_moves(moves, MoveData(0, *parse), writer.ruleset)
    several = len({move.seat for move in moves}) > 1
    named = not own and (written is None or written.seat is not None or several)
    texts = [
        (f"{writer.setting.names[move.seat]}: " if named else "") + writer.move(move.kind, move.values)
        for move in chosen[:_MOVES_LISTED]
    ]
    return list(dict.fromkeys(texts)), len(moves) - len(texts)


@dataclass(eq=False)
class _Effect:
    """A change of state, with the event and the step that made it."""

    event: Event
    step: Step
    change: Change


class _CauseFinder:
    """Looks back through the traced history for what made a line a foul."""

    def __init__(self, outcome: Outcome, problem: Problem) -> None:
        self.outcome, self.problem = outcome, problem
        self.speaker, self.ruleset = Speaker(outcome.resolved.setting), outcome.resolved.setting.ruleset
        self.history, self.is_from_start = outcome.replay.history, True
        if not outcome.replay.stepper.trace:
            earlier = [entry.line for entry in outcome.resolved.entries if entry.line <= (problem.line or 0)]
            self.is_from_start = len(earlier) <= _ENTRIES_TRACED
            first = 0 if self.is_from_start else earlier[-_ENTRIES_TRACED]
            self.history = trace_from_line(outcome.resolved, first)
        self.tree = build_tree(self.ruleset, self.history)
        steps = (step for own in self.tree.values() for step in own)
        self.effects = [_Effect(step.event, step, change) for step in steps for change in step.firing.changes]
        self.drop_outs = [one for one in self.effects if one.change.what is ChangeKind.DROP_OUT]

    def reasons(self) -> list[Reason]:
        """Finds the causes of a broken rule, of a move after the end, or of a move out of turn."""
        problem, ended = self.problem, self.outcome.state.ended
        seat = problem.move.seat if problem.move else None
        fouls = [event for event in self.history if isinstance(event, Fouled) and event.line == problem.line]
        if fouls and problem.move and not isinstance(problem, OutOfPlace):
            if broken := next((step for step in self.tree[fouls[-1]] if step.firing.broke), None):
                return self._worked_out(broken) + self._state_seen(broken.firing)
        elif ended and problem.rule == ended:
            return self._why_ended()
        elif seat is not None and seat not in self.outcome.state.seats:
            fact = _("{player} has left the game").format(player=self.speaker.setting.names[seat])
            left = [one for one in self.drop_outs if one.change.seat == seat]
            return [self._dated(left[-1].event, fact)] if left else self._unchanged(fact)
        elif isinstance(problem, OutOfPlace) and (early := problem.went_early):
            rule = early.step.rule if early.step and early.step.rule != problem.rule else None
            text = _("if line {line} was only written down too early, move it to after this one")
            texts = [*([str(cite(self.ruleset, rule))] if rule else []), text.format(line=early.move.line)]
            return [Reason(early.move.line, text) for text in texts]
        elif isinstance(problem, OutOfPlace) and (problem.omitted_list or problem.gone):
            return []
        elif problem.move:
            return self._why_not_their_move(problem.move)
        return []

    # ---- A requirement that failed

    def _worked_out(self, top: Step) -> list[Reason]:
        """Reasons that give the computed value that a step depends on, and how other rules computed it."""
        inner = [step for step in self.tree[top.event] if step.firing.gave and top in step.path_to_root()]
        if not inner or not (gave := inner[-1].firing.gave):
            return []
        rules, last = {step.firing.rule for step in inner}, inner[-1]
        how = [one.main_clause for one in self._story(top.event, Weight.PLAIN) if one.rules[0] in rules]
        if not last.rule.speaks:
            return [Reason(None, text) for text in how]
        if self.ruleset.tree.defines[last.rule.home.name].changed_by:
            value = describe_defined_value(self.speaker, last, gave)
        else:
            value = self._describe_state(None, last.rule.home.name, gave.type, gave.value)
        return [Reason(None, with_detail(value, _("; ").join(how)))]

    def _state_seen(self, firing: Firing) -> list[Reason]:
        """Reasons for the state that a rule read, from the history of its pieces, fields or lists."""
        if noted := self._noted_part(firing):
            return noted
        if pieces := [number for number in dict.fromkeys(firing.saw_pieces) if number not in firing.pieces]:
            found = [reason for one in pieces[:_CAUSES_NAMED] for reason in self._piece_history(one, firing)]
        else:
            found = self._fields_history(firing) if self.ruleset.rules[firing.rule].reads else []
        return found or list(self._lists_seen(firing))

    def _requirement(self, firing: Firing) -> Uses:
        """What a firing's failed requirement uses, with its `let`s. If none failed, all that the rule saw."""
        if found := self.ruleset.rules[firing.rule].requirements.get(firing.requirement or -1):
            return found
        # Imported late, as the ruleset's tree is slow to import.
        from referee.explain.words.conditions import uses_seen

        return uses_seen(self.ruleset.tree, firing)

    def _noted_part(self, firing: Firing) -> list[Reason]:
        """The move in this round that set a `noted` part that the rule saw. Other bookkeeping is ignored."""
        for effect in reversed(self.effects):
            event, change = effect.event, effect.change
            if event.round != self.outcome.state.round:
                break
            if change.what is ChangeKind.PIECE and event.move and change.seat == firing.seat:
                for part in self.ruleset.pieces[change.name].fields:
                    before, after = change.before[part.index], change.after[part.index]
                    is_new = part.noted and not identical(before, after)
                    seen = is_new and any(identical(fact.value, after) for fact in firing.saw)
                    if seen and part.name in self._requirement(firing).names:
                        return [self._tell(effect)]
        return []

    def _piece_history(self, number: int, firing: Firing) -> list[Reason]:
        """What last changed a piece, and what brought it into play."""
        effects = [one for one in self.effects if number in one.change.pieces]
        effects = [one for one in effects if one.change.what is not ChangeKind.ASK]
        if not effects:
            *_others, seen = (f for f in firing.saw if f.type.core.name in self.ruleset.pieces and f.value)
            piece = self.speaker.spoken_value(seen.type, seen.value)
            return self._unchanged(_("there is the {piece}").format(piece=piece))
        altered = [one for one in effects if one.change.what is ChangeKind.PIECE]
        visible = [one for one in altered if not is_bookkeeping(self.ruleset, one.change)]
        brought = [one for one in effects[:1] if one.change.what is ChangeKind.LIST]
        return [self._tell(effect) for effect in (*visible[-1:], *brought)]

    def _fields_history(self, firing: Firing) -> list[Reason]:
        """What moved the move's values between the lists the rule reads, else what last set its fields."""
        requirement, found, transfers = self._requirement(firing), [], []
        about = [fact for fact in firing.about if fact.node in requirement.values]
        # In `target.hand`, the owner is a player whom the move names.
        players = (fact for fact in firing.about if fact.type.name == PLAYER.name and type(fact.value) is int)
        owner = next((fact.value for fact in players if fact.node in requirement.owners), firing.seat)
        for name in sorted(self.ruleset.rules[firing.rule].reads & requirement.reached):
            seat = None if name in self.ruleset.game_fields else owner
            shared = name not in requirement.names and (seat is None or name in requirement.of_all_players)
            if transfer := self._last_transfer(about, name, seat, shared):
                transfers.append(transfer)
            elif name in requirement.names:
                found += self._field_history(seat, name, firing)
        transfers.sort(key=self.effects.index)
        return [self._tell(effect) for effect in transfers[-_CAUSES_NAMED:]] or found

    def _last_transfer(self, about: list[Fact], name: str, seat: int | None, shared: bool) -> _Effect | None:
        """The last effect that took one of the move's values out of a list, or into a shared one."""
        ruleset, values = self.ruleset, [fact.value for fact in about]
        for fact in about:
            values += fact.value if fact.type.is_list and type(fact.value) is list else []
            inside = leaf_values(ruleset, fact.type, fact.value)
            values += [value for type_, value in inside if type_.name in ruleset.kinds]
        cells = {cell for fact in about for cell in values_of(ruleset, fact.type, fact.value, CELL)}

        def has_one(items: list[Value]) -> bool:
            return any(is_known(value) and identical(item, value) for item in items for value in values)

        for effect in reversed(self._effects_on(name)):
            change = effect.change
            if change.what is not ChangeKind.LIST or not (shared or change.seat == seat):
                continue
            if has_one(change.after):
                return effect if shared else None
            if has_one(change.before) or cells & {*values_of(ruleset, change.type, change.before, CELL)}:
                return effect if not shared or effect.event.round == self.outcome.state.round else None
        return None

    def _field_history(self, seat: int | None, name: str, firing: Firing) -> list[Reason]:
        """A reason giving the last change to a field, or its value if no change was traced."""
        if (field := self.ruleset.fields_of(seat).get(name)) is None:
            return []
        value = self.outcome.state.field_values(seat)[field.index]
        effects = [effect for effect in self._effects_on(name) if effect.change.seat == seat]
        if key_type := field.type.key:
            keys = [fact.value for fact in firing.about if fact.type.name == key_type.name]
            if len(keys) != 1 or not is_known(keys[0]) or keys[0] not in value:
                return []
            effects, value = [effect for effect in effects if effect.change.key == keys[0]], value[keys[0]]
            held = self.speaker.spoken_value(field.type.inner, value)
            text = _("{what} holds {value}").format(what=self.speaker.value(key_type, keys[0]), value=held)
        else:
            text = self._describe_state(seat, name, field.type, value)
        if effects:
            return [self._tell(effects[-1])]
        return self._unchanged(text) if is_known(value) and not field.noted else []

    def _effects_on(self, name: str) -> list[_Effect]:
        """The effects on a part of the state, since the last `fix` that set it."""
        fixes = (entry for entry in self.outcome.resolved.entries if isinstance(entry, Fix))
        lines = {
            fix.line
            for fix in fixes
            for given in (fix.position.values, fix.position.list_changes)
            if any(one.field.name == name for one in given)
        }
        later = set(takewhile(lambda e: not (isinstance(e, Fixed) and e.line in lines), self.history[::-1]))
        effects = (one for one in self.effects if one.change.name == name and one.event in later)
        return [one for one in effects if one.change.what in (ChangeKind.SET, ChangeKind.LIST)]

    def _lists_seen(self, firing: Firing) -> Iterator[Reason]:
        """The lists that a rule looked in, where the verdict's message doesn't give them."""
        speaker, message = self.speaker, problem_text(self.speaker, self.problem)
        for fact in firing.saw:
            is_untold = fact.type.is_list and speaker.fact(fact) not in message
            if is_untold and fact.label in self._requirement(firing).defines:
                items = speaker.spoken_value(fact.type, fact.value)
                text = with_detail(speaker.spoken_name(None, fact.label), items)
                yield Reason(None, shorten(text, _LIST_LENGTH))

    # ---- A line that fits nowhere

    def _why_ended(self) -> list[Reason]:
        """What ended the game, or last changed the state that the ending rule reads."""
        end = next((one for one in reversed(self.effects) if one.change.what is ChangeKind.END), None)
        if end is None:
            return (
                [self._tell(self.drop_outs[-1])] if self.drop_outs else self._unchanged(_("the game is over"))
            )
        read = (e for e in self.effects if e.change.name in end.step.rule.reads and e.change.key is None)
        last = {(one.change.seat, one.change.name): one for one in read if one.change.what is ChangeKind.SET}
        recent = [effect for effect in last.values() if effect.event.round == end.event.round]
        # A count that has run out is the likely cause, where there is one.
        spent = [e for e in recent if e.change.type and e.change.type.bounds and identical(e.change.after, 0)]
        ending = [end] if end.event.move or not recent else []
        return [self._tell(effect) for effect in (*(spent or recent), *ending)]

    def _why_not_their_move(self, written: WrittenMove) -> list[Reason]:
        """Reasons why the move's rule skipped the player."""
        last = (e for e in self.history[::-1] if isinstance(e, Moved | RoundBegun | Started) and not e.filled)
        this_round = next((event.round for event in last), 0)
        steps = (step for event, own in self.tree.items() if event.round >= this_round for step in own)
        kinds = {kind.name for kind, _values in written.parses}
        rules = {one.rule for phase in self.ruleset.phases for one in phase.steps if kinds & set(one.moves)}
        own = (step for step in steps if step.firing.role is Role.STEP and step.firing.seat == written.seat)
        tried = [step for step in own if step.firing.rule in rules]
        if not tried or any(step.firing.fits for step in tried):
            return []
        step = next((step for step in tried if step.firing.rule == self.problem.rule), tried[0])
        return self._worked_out(step) or self._state_seen(step.firing)

    # ---- Words

    def _story(self, event: Event, least: Weight = Weight.DETAIL) -> list[Passage]:
        return StoryBuilder(self.speaker.setting).tell_tree({event: self.tree[event]}, least)

    def _tell(self, effect: _Effect) -> Reason:
        """Describes an effect with its rule's saying, or else by the move or change behind it."""
        event, speaker = effect.event, self.speaker
        story = self._story(event)
        own = news_first(one for one in story if effect.step in one.steps)
        if own or (story and event.move):
            return self._dated(event, (own or story)[0].main_clause)
        if (move := event.move) and is_bookkeeping(self.ruleset, effect.change):
            words = {"player": speaker.setting.names[move.seat], "move": speaker.move(move.kind, move.values)}
            return self._dated(event, _("{player} makes the move “{move}”").format(**words))
        return self._dated(event, join_words(describe_changes(speaker, [effect.change], {})))

    def _dated(self, event: Event, what: str) -> Reason:
        """Says when something happened: on which line, or else in which round and phase."""
        if event.move and (event.line or 0) > len(self.outcome.resolved.log.document.lines):
            return Reason(None, _("just before it, {what}").format(what=what))
        if event.move and not event.filled:
            return Reason(event.line, _("on line {line}, {what}").format(line=event.line, what=what))
        when = phase_and_round_text(self.speaker, event)
        return Reason(None, _("{when}, {owed}").format(when=when, owed=what))

    def _unchanged(self, fact: str) -> list[Reason]:
        """Says that something was so from the start, unless a later line may have set or shown it."""
        position = self.outcome.resolved.position
        made = (event.move for event in self.history if isinstance(event, Moved) and event.move)
        is_shown = any(slot.supply is Supply.REVEALED for move in made for slot in move.kind.slots)
        if is_shown or not self.is_from_start or any(isinstance(event, Fixed) for event in self.history):
            return [Reason(None, fact)]
        if position is None:
            return [Reason(None, _("{fact}, as at set-up").format(fact=fact))]
        line = position.place.line
        return [Reason(line, _("{fact}, from the position on line {line}").format(fact=fact, line=line))]

    def _describe_state(self, seat: int | None, name: str, type_: Type, value: Value) -> str:
        form = _("{what} holds {value}") if type_.item else _("{what} is {value}")
        form = _("{what} is on {value}") if type_.name == CELL.name else form
        what = self.speaker.spoken_name(seat, name)
        return form.format(what=what, value=self.speaker.spoken_value(type_, value))
