"""The tree of steps: each firing of a traced history, under the one that set it off.

Every explanation starts here. `focus.py` filters the tree, and `story.py` and `trace.py` print it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from referee.engine.trace import Change, ChangeKind, Firing
from referee.language.model.ruleset import Field, Rule, Ruleset
from referee.language.model.terms import Role, Standing
from referee.language.model.types import NUMBER, Type
from referee.language.model.values import Value, identical, is_known
from referee.logs.notation.write import Writer
from referee.replay.events import Automatic, Event, LeftOutAs


class Relevance(Enum):
    """How much a step is worth showing."""

    # It did something.
    MAIN = auto()
    # It didn't apply, though a player might expect it to.
    NEAR_MISS = auto()
    # It was a requirement, and was met.
    CHECK = auto()
    NONE = auto()


@dataclass(eq=False, repr=False)
class Step:
    """One firing in the tree. The firing has the values that its rule saw, its changes and its sayings.

    `index` is its place among the event's firings. A step about a piece begins a `chain`, to which all the
    steps under it belong.
    """

    ruleset: Ruleset
    event: Event
    firing: Firing
    index: int
    parent: "Step | None"
    chain: "Step | None" = None
    children: list["Step"] = field(default_factory=list)

    @property
    def rule(self) -> Rule:
        return self.ruleset.rules[self.firing.rule]

    @property
    def changes(self) -> list[Change]:
        """Its changes, without the bookkeeping."""
        return [change for change in self.firing.changes if not is_bookkeeping(self.ruleset, change)]

    def path_to_root(self) -> Iterator["Step"]:
        """This step, the one that set it off, and so on."""
        yield self
        if self.parent:
            yield from self.parent.path_to_root()

    def walk(self) -> Iterator["Step"]:
        """This step and all under it, in order of play."""
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_main(self) -> bool:
        return self.relevance is Relevance.MAIN

    # What follows needs the ruleset's tree, which is slow to import, and which most stories do without.

    @property
    def outranked(self) -> list[str]:
        """The other rules that would have applied."""
        from referee.explain.words.conditions import outranked_rules

        return outranked_rules(self.ruleset, self.firing)

    def values_seen(self, writer: Writer) -> list[str]:
        """The values that decided it, as `name = value`."""
        from referee.explain.words.conditions import values_seen

        return values_seen(writer, self.firing)

    @cached_property
    def relevance(self) -> Relevance:
        from referee.explain.words.conditions import came_close, is_no_op_rule

        firing = self.firing
        if firing.broke or firing.cut:
            return Relevance.MAIN
        if not firing.fits:
            # During a move, a rule that saw several numbers has probably failed on comparing them.
            numbers = sum(fact.type.name == NUMBER.name for fact in firing.saw)
            fell_short = self.event.move and numbers > 1 and self.rule.standing is not Standing.ASSUMED
            may_miss = firing.role in (Role.EFFECT, Role.VALUE)
            near = may_miss and (came_close(self.ruleset, firing) or fell_short)
            return Relevance.NEAR_MISS if near else Relevance.NONE
        if firing.role is Role.CHECK:
            return Relevance.CHECK
        secret = self.event.filled is LeftOutAs.SECRET
        did_something = (
            firing.role is Role.VALUE
            or any(not secret or is_known([change.before, change.after]) for change in self.changes)
            or any(child.is_main for child in self.children)
            or self.outranked
            or (firing.role is Role.EFFECT and is_no_op_rule(self.ruleset, firing.rule))
        )
        return Relevance.MAIN if did_something else Relevance.NONE


# Events in order of play, each with its steps, or with some of them, in reading order.
StepTree = dict[Event, list[Step]]


def build_tree(ruleset: Ruleset, events: Iterable[Event]) -> StepTree:
    """Nests the firings of each event."""
    return {event: _nest(ruleset, event) for event in events}


def _nest(ruleset: Ruleset, event: Event) -> list[Step]:
    """An event's steps in reading order: a rule before those it triggers, a value after its inputs."""
    path, ordered = list[Step](), list[Step]()
    read_last = (Role.VALUE, Role.STEP)

    def close(depth: int) -> None:
        while len(path) > depth:
            if (done := path.pop()).firing.role in read_last:
                ordered.append(done)

    for index, firing in enumerate(event.firings):
        close(firing.depth)
        parent = path[-1] if path else None
        step = Step(ruleset, event, firing, index, parent)
        if parent:
            step.chain = parent.chain
            parent.children.append(step)
        if not step.chain and firing.pieces and (parent or not event.move):
            step.chain = step
        if firing.role not in read_last:
            ordered.append(step)
        path.append(step)
    close(0)
    return ordered


def is_written(event: Event) -> bool:
    """Whether the event is written in the log, rather than filled in or automatic."""
    return not (event.filled or isinstance(event, Automatic))


def written_line(event: Event) -> int | None:
    """The line on which the event is written, or None if it isn't written in the log."""
    return event.line if is_written(event) else None


def is_bookkeeping(ruleset: Ruleset, change: Change) -> bool:
    """Whether a change is only to `noted` state, which nobody sees on the table."""
    if change.what is ChangeKind.PIECE:
        return not changed_parts(ruleset, change)
    declared = ruleset.fields.get(change.name)
    return change.what in (ChangeKind.SET, ChangeKind.LIST) and bool(declared and declared.noted)


def changed_parts(ruleset: Ruleset, change: Change) -> list[Field]:
    """The visible parts that a change to a piece altered."""
    parts = ruleset.pieces[change.name].fields
    return [f for f in parts if not f.noted and not identical(change.before[f.index], change.after[f.index])]


def leaf_values(ruleset: Ruleset, type_: Type, value: Value) -> Iterator[tuple[Type, Value]]:
    """Yields (type, value) for each plain value in a list or piece, recursively, skipping `noted` parts."""
    if type(value) is list and type_.is_list:
        for item in value:
            yield from leaf_values(ruleset, type_.inner, item)
    elif type(value) is list and (piece := ruleset.pieces.get(type_.name)):
        for part in piece.fields:
            if not part.noted:
                yield from leaf_values(ruleset, part.type, value[part.index])
    else:
        yield type_, value


def values_of(ruleset: Ruleset, type_: Type | None, value: Value, wanted: Type) -> list[str]:
    """The known cells or directions in a value: itself, or the items of a list or the parts of a piece."""
    found = leaf_values(ruleset, type_, value) if type_ else ()
    return [item for inner, item in found if inner.name == wanted.name and type(item) is str]
