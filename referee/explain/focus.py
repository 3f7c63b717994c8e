"""Filters the tree of steps to those that bear on a round, line, player, cell, rule or the score."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from itertools import chain, takewhile
from typing import NamedTuple

from referee.engine.picture import picture
from referee.engine.state import Setting
from referee.engine.trace import Change, ChangeKind
from referee.errors import Unreadable
from referee.explain.changes import repeated_phase
from referee.explain.steps import Relevance, Step, StepTree, build_tree, changed_parts, is_written, values_of
from referee.explain.story import Passage, StoryBuilder
from referee.explain.trace import drop_repeats, scored_fields
from referee.explain.words.speaker import Speaker
from referee.i18n import _
from referee.language.model.terms import Role, Weight
from referee.language.model.types import CELL
from referee.language.model.values import identical
from referee.logs.notation.read import get_reader
from referee.logs.notation.vocabulary import find_name, match_name
from referee.logs.notation.write import Writer
from referee.replay.events import Automatic, Event, Fixed, Fouled, RoundBegun, Scored, Started
from referee.replay.outcome import Outcome
from referee.text import fold, shorten

# A story of up to this many passages keeps pieces' paths; one of up to this many lines quotes its rules.
SHORT_STORY = 12
_ROUNDS_LISTED = 12


class Focus(NamedTuple):
    """What an explanation is narrowed to. `phase` is one that plays another again."""

    round: int | None = None
    line: int | None = None
    seat: int | None = None
    cell: str | None = None
    rule: str | None = None
    score: bool = False
    phase: str | None = None

    @property
    def is_timed(self) -> bool:
        """Whether it names a round or a line."""
        return self.round is not None or self.line is not None

    @property
    def is_narrow(self) -> bool:
        """Whether the focus is narrower than a whole round."""
        one_players_round = self.is_timed and self.seat is not None
        return bool(self.line or self.cell or self.rule or self.score or self.phase or one_players_round)

    @property
    def is_whole_log(self) -> bool:
        """Whether the focus covers the whole log, perhaps restricted to one player."""
        return self == Focus(seat=self.seat)


def read_cell(setting: Setting, text: str) -> str:
    """The cell that `--cell` names."""
    if not (grid := setting.ruleset.grid):
        raise Unreadable(_("this game has no board, and so no cells"))
    if fold(text) not in grid.spots:
        cells = list(grid.spots)
        message = _("there is no cell '{cell}': the board goes from {first} to {last}")
        raise Unreadable(message.format(cell=shorten(text), first=cells[0], last=cells[-1]))
    return fold(text)


def with_rule(focus: Focus, setting: Setting, text: str) -> Focus:
    """Narrows a focus to what `--rule` names: a rule, or a phase that plays another again."""
    ruleset = setting.ruleset
    repeats = [phase.name for phase in ruleset.phases if phase.again]
    phase = match_name(ruleset, text, repeats, "name")
    if phase and not match_name(ruleset, text, ruleset.rules, "rule"):
        return focus._replace(phase=phase)
    missing = _("there is no rule called '{name}'")
    return focus._replace(rule=find_name(ruleset, text, ruleset.rules, "rule", missing))


def read_player(setting: Setting, text: str | None) -> int | None:
    """The seat that `--player` names."""
    return None if text is None else get_reader(setting).seat(text)


class Selection(NamedTuple):
    """What bears on a focus: the steps for authors, the passages for players, and closing remarks."""

    trace: StepTree
    story: list[Passage]
    notes: list[str]


def select(outcome: Outcome, history: list[Event], focus: Focus, with_trace: bool = True) -> Selection:
    """Applies a focus to a history, which must be the outcome's own unless the focus has a round or line.

    Without `with_trace`, the trace is left empty unless it is needed to build the story.
    """
    scope = _Scope(outcome, history, focus)
    if focus.score:
        trace, notes = _about_scoring(scope), list[str]()
    elif focus.rule:
        trace, notes = _about_rule(scope, focus.rule)
    elif focus.phase:
        trace, notes = _about_phase(scope, focus.phase)
    elif focus.cell:
        trace, notes = _about_cell(scope, focus.cell)
    else:
        story = tell_all(scope.setting, scope.tree, scope.seat, focus.is_narrow)
        return Selection(_trace_all(scope) if with_trace else {}, story, [])
    return Selection(trace, _passages_for(scope, trace), notes)


class _Scope:
    """The part of the tree within a focus's round or line, and the player whom it is about, if any."""

    def __init__(self, outcome: Outcome, history: list[Event], focus: Focus) -> None:
        self.outcome, self.focus, self.seat = outcome, focus, focus.seat
        self.setting, self.writer = outcome.resolved.setting, Writer(outcome.resolved.setting)
        # A move that was refused in one phase and then found its place in a later one is no foul.
        fouled = [outcome.problem.line] if outcome.problem else []
        events = [e for e in history if e.line in fouled or not isinstance(e, Fouled)]
        events = [event for event in events if not isinstance(event, Scored)]
        if focus.line:
            movers = {e.move.seat for e in events if e.move and e.line == focus.line and is_written(e)}
            if self.seat is None and len(movers) == 1:
                self.seat = movers.pop()
            events = _around_line(events, focus.line)
        self.tree = build_tree(self.setting.ruleset, (e for e in events if focus.round in (None, e.round)))

    def concerns(self, step: Step) -> bool:
        """Whether a step is the player's, changes something of theirs, or is about the whole table."""
        return self.seat is None or step.firing.seat in (None, self.seat) or _affects(step, self.seat)

    def steps(self, events: Iterable[Event] | None = None) -> Iterator[Step]:
        """The steps that concern the player, of all events or of these."""
        events = self.tree if events is None else events
        return (step for event in events for step in self.tree[event] if self.concerns(step))

    def keep(self, steps: Iterable[Step]) -> StepTree:
        """The tree with only these steps, and only their events."""
        chosen = set(steps)
        events = {step.event for step in chosen}
        kept = {event: [s for s in own if s in chosen] for event, own in self.tree.items() if event in events}
        return drop_repeats(self.writer, kept)


def _affects(step: Step, seat: int) -> bool:
    return any(change.seat == seat for change in step.firing.changes)


def _around_line(events: list[Event], line: int) -> list[Event]:
    """A line's own events, plus the automatic and filled-in ones just before, among and after them."""
    own = [at for at, event in enumerate(events) if event.line == line and is_written(event)]
    if not own or not events[own[-1]].move:
        return [event for event in events if event.line == line]
    first, last = own[0], own[-1]
    end = next((at for at in range(last + 1, len(events)) if is_written(events[at])), len(events))
    return [
        event
        for at, event in enumerate(events)
        if (event.line == line or (first <= at < end and not is_written(event)))
        and events[first].round <= event.round <= events[last].round
    ]


def _passages_for(scope: _Scope, trace: StepTree) -> list[Passage]:
    """The passages that tell of the chosen steps, or failing that, of the nearest steps around them."""
    played = {event: scope.tree[event] for event in trace if not isinstance(event, Fouled)}
    story = StoryBuilder(scope.setting).tell_tree(played)
    by_step: dict[Step, list[Passage]] = {}
    for passage in story:
        for step in passage.steps:
            by_step.setdefault(step, []).append(passage)
    found = {p for p in story if not trace[p.event] or (isinstance(p.event, Automatic) and not p.steps)}
    for step in chain(*trace.values()):
        around = (other for above in step.path_to_root() for other in above.walk())
        found.update(next((by_step[other] for other in around if other in by_step), ()))
    if scope.focus.score:
        found = {passage for passage in found if passage.weight is Weight.PLAIN}
        found |= {passage for passage in story if passage.weight is Weight.NEWS}
    return [passage for passage in story if passage in found]


# ---- All that happened in a round, on a line or in the whole log


def tell_all(setting: Setting, tree: StepTree, seat: int | None, narrow: bool) -> list[Passage]:
    """The story of everything, or of one player. Unless `narrow`, details are mostly left out."""
    played = {event: steps for event, steps in tree.items() if not isinstance(event, Fouled)}
    story = StoryBuilder(setting).tell_tree(played, Weight.DETAIL if narrow else Weight.PLAIN, paths=True)
    story = [passage for passage in story if seat is None or _passage_concerns(passage, seat)]
    if narrow or len(story) <= SHORT_STORY:
        return story
    return [passage for passage in story if passage.weight is not Weight.DETAIL]


def _passage_concerns(passage: Passage, seat: int) -> bool:
    return (
        passage.seat in (None, seat)
        or seat in passage.named_seats
        or any(step.firing.seat is None for step in passage.steps[:1])
        or any(_affects(step, seat) for step in passage.steps)
    )


def _trace_all(scope: _Scope) -> StepTree:
    """The steps that did something. For a line, or one player's round, also those that nearly did."""
    focus, seat, wanted = scope.focus, scope.seat, {Relevance.MAIN}
    if focus.line or (focus.round is not None and seat is not None):
        wanted.add(Relevance.NEAR_MISS)
    trace: StepTree = {}
    for event, every_step in scope.tree.items():
        if isinstance(event, Fouled) or (isinstance(event, RoundBegun) and not focus.line):
            continue
        relevant = wanted | {Relevance.CHECK} if focus.line and not event.filled else wanted
        steps = [step for step in every_step if step.relevance in relevant]
        if not event.move:
            trace[event] = list(filter(scope.concerns, steps))
        # Another player's move is shown whole if it touched this player.
        elif seat is None or seat == event.move.seat or any(s.is_main and _affects(s, seat) for s in steps):
            trace[event] = steps
    return {
        event: steps
        for event, steps in drop_repeats(scope.writer, trace).items()
        if steps or not (isinstance(event, Automatic) or (isinstance(event, Started) and not event.line))
    }


# ---- The score


def _about_scoring(scope: _Scope) -> StepTree:
    """The values that rules worked out, such as who won, and the changes to what scoring counts."""
    ruleset = scope.setting.ruleset
    fields = scored_fields(ruleset)
    pieces = {field.type.core.name for name, field in ruleset.fields.items() if name in fields}

    def counts(change: Change) -> bool:
        if scope.seat is not None and change.seat not in (None, scope.seat):
            return False
        if change.what is ChangeKind.PIECE:
            return change.name in pieces and bool(changed_parts(ruleset, change))
        return change.name in fields

    main = (step for steps in scope.tree.values() for step in steps if step.is_main)
    trace = scope.keep(s for s in main if s.firing.role is Role.VALUE or any(map(counts, s.firing.changes)))
    return {event: steps for event, steps in trace.items() if steps}


# ---- A cell


class _Contact(IntEnum):
    """What a step has to do with a cell."""

    NONE = 0
    # Something only leaves the cell.
    LEAVES = 1
    ACTS_ON = 2


def _contact(step: Step, cell: str) -> _Contact:
    places = [fact.value for fact in step.firing.about if fact.type.name == CELL.name]
    reached = (c.key == cell or cell in values_of(step.ruleset, c.type, c.after, CELL) for c in step.changes)
    if any(identical(place, cell) for place in places) or any(reached):
        return _Contact.ACTS_ON
    lost = [c for c in step.changes if cell in values_of(step.ruleset, c.type, c.before, CELL)]
    if not places and any(change.what is ChangeKind.LIST for change in lost):
        return _Contact.ACTS_ON
    return _Contact.LEAVES if lost else _Contact.NONE


def _about_cell(scope: _Scope, cell: str) -> tuple[StepTree, list[str]]:
    """The steps that affect a cell or shaped the pieces on it, and notes that say what is there now."""
    notes, pieces = ([], set[int]()) if scope.focus.is_timed else _contents(scope, cell)
    steps = _with_chains(scope, _steps_on_cell(scope, cell))
    trace = scope.keep([*_piece_origins(scope, pieces, cell), *steps])
    if not trace:
        notes.insert(0, _("No rule has done anything on {cell} in this part of the log.").format(cell=cell))
    elif notes:
        notes = [_("; ").join(notes)]
    events = {step.event for step in steps}
    later = list(takewhile(lambda event: event not in events, reversed(scope.tree)))
    fixes = [event for event in reversed(later) if isinstance(event, Fixed) and event.differences]
    notes += [_("A 'fix' on line {line} may have changed this since.").format(line=fix.line) for fix in fixes]
    return trace, notes


def _contents(scope: _Scope, cell: str) -> tuple[list[str], set[int]]:
    """What is on the cell at the end, in words and as pieces' numbers.

    If only one player has pieces there, the scope is narrowed to that player.
    """
    boards = {
        panel.seat: [mark for mark in panel.marks if mark.at == cell and not mark.outside]
        for panel in picture(scope.outcome.state)
        if panel.board
    }
    owners = [seat for seat, marks in boards.items() if seat is not None and any(m.pieces for m in marks)]
    if scope.seat is None and len(owners) == 1:
        scope.seat = owners[0]
    boards = {seat: marks for seat, marks in boards.items() if seat is None or scope.seat in (None, seat)}
    texts = [
        _("{cell} now holds {things}").format(
            cell=scope.writer.field_name(seat, cell),
            things=_(", ").join(scope.writer.message(mark.subject) for mark in marks) or _("nothing"),
        )
        for seat, marks in boards.items()
        if marks or not any(boards.values())
    ]
    return texts, {number for marks in boards.values() for mark in marks for number in mark.pieces}


def _steps_on_cell(scope: _Scope, cell: str) -> list[Step]:
    """The steps most relevant to a cell. With no round or line, those of the last round that has any."""
    found: list[tuple[_Contact, Step]] = []
    for event in reversed(scope.tree):
        if found and not scope.focus.is_timed and event.round != found[0][1].event.round:
            break
        if not isinstance(event, Fouled):
            found += [(how, s) for s in scope.steps([event]) if s.is_main and (how := _contact(s, cell))]
    closest = max((how for how, _step in found), default=_Contact.NONE)
    return [step for how, step in found if how is closest]


def _with_chains(scope: _Scope, steps: list[Step]) -> list[Step]:
    """Adds the steps' children, and the rest of their pieces' chains in the same rounds."""
    rounds, parents = {step.event.round for step in steps}, set(steps)
    pieces = {step.chain.firing.pieces[0] for step in steps if step.chain}
    return steps + [
        step
        for step in scope.steps(event for event in scope.tree if event.round in rounds)
        if step.relevance in (Relevance.MAIN, Relevance.NEAR_MISS)
        and (
            step.parent in parents
            or (step.chain and step.chain.firing.pieces[0] in pieces)
            # A chain may go on in a later event, once the piece's owner has made a choice.
            or (step.event.move and pieces.intersection(step.firing.pieces))
        )
    ]


def _piece_origins(scope: _Scope, pieces: set[int], cell: str) -> list[Step]:
    """The steps that last set each part of each piece, and any that placed a piece directly on the cell."""
    ruleset, last = scope.setting.ruleset, dict[tuple[int, str | None], Step]()
    for step, change in ((s, c) for s in scope.steps() for c in s.firing.changes):
        is_list = change.what is ChangeKind.LIST
        for number in pieces.intersection(change.pieces):
            if change.what is ChangeKind.PIECE:
                last |= {(number, part.name): step for part in changed_parts(ruleset, change)}
            elif is_list and cell in values_of(ruleset, change.type, change.after, CELL):
                last[number, None] = step
    return list(last.values())


# ---- A rule


def _about_rule(scope: _Scope, rule: str) -> tuple[StepTree, list[str]]:
    """The steps where a rule applied or nearly did, else its last try. With no round or line, the last."""
    focus = scope.focus
    tried = [s for s in scope.steps() if rule in (s.firing.rule, *s.firing.outranked, *s.outranked)]
    if cell := focus.cell:
        tried = [step for step in tried if any(_contact(one, cell) for one in (step, *step.children))]
    close = [s for s in tried if s.firing.rule != rule or s.firing.fits or s.relevance is Relevance.NEAR_MISS]
    relevant = [step for step in close if step.relevance is not Relevance.NONE] or close
    chosen = relevant if relevant and focus.is_timed else (relevant or tried)[-1:]
    trace = scope.keep([*chosen, *(inner for step in chosen for inner in step.walk() if inner.is_main)])

    # A rule that only allows a move has no step of its own.
    governed = [] if cell else [event for event in scope.tree if event.rule == rule]
    moves = [event for event in governed if event.move and scope.seat in (None, event.move.seat)]
    if not trace:
        shown = moves if focus.is_timed else moves[-1:]
        trace = drop_repeats(scope.writer, {e: [s for s in scope.tree[e] if s.is_main] for e in shown})
    applied = [step.event for step in relevant if step.firing.rule == rule and step.firing.fits]
    rounds = {event.round for event in (*applied, *moves)}
    return trace, _rule_notes(scope.writer.text(rule, "rule"), rounds, trace)


def _about_phase(scope: _Scope, name: str) -> tuple[StepTree, list[str]]:
    """All that happened in a repeated phase. With no round or line, in the last round that it was played."""
    # Imported late, as the ruleset's tree is slow to import.
    from referee.explain.words.conditions import phase_condition

    setting, ruleset = scope.setting, scope.setting.ruleset
    own = [event for event in scope.tree if event.phase == name]
    rounds = {event.round for event in own if repeated_phase(ruleset, event)}
    shown = rounds if scope.focus.is_timed else {max(rounds, default=None)}
    main = {event: [s for s in scope.steps([event]) if s.is_main] for event in own if event.round in shown}
    kept = {event: steps for event, steps in main.items() if steps or repeated_phase(ruleset, event)}
    notes = _rule_notes(scope.writer.name(name), rounds, kept)
    phase = next(phase for phase in ruleset.phases if phase.name == name)
    if not rounds and (condition := phase_condition(Speaker(setting), phase)):
        notes.append(_("It is played only when {condition}.").format(condition=condition))
    return drop_repeats(scope.writer, kept), notes


def _rule_notes(name: str, rounds: set[int], trace: StepTree) -> list[str]:
    """Says that a rule never applied, or in which rounds it did besides those shown."""
    if not rounds and trace:
        return [_("the rule '{rule}' never applied in this part of the log.").format(rule=name)]
    if not rounds:
        return [_("the rule '{rule}' never came up in this part of the log.").format(rule=name)]
    if not (others := sorted(rounds - {event.round for event in trace})):
        return []
    more = "…, " if len(others) > _ROUNDS_LISTED else ""
    text = _("Other rounds where {rule} applied: {rounds}. Add --round to see one.")
    return [text.format(rule=name, rounds=more + _(", ").join(map(str, others[-_ROUNDS_LISTED:])))]
