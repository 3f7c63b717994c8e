"""A replay's history as the steps of a trace, for authors: a scene for each event."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Any

from referee.engine.state import Setting
from referee.engine.trace import Firing
from referee.explain.story.trace_words import Wording, is_blank
from referee.explain.words.problems import differences_text
from referee.i18n import N_, _
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model.ruleset import Role, Standing
from referee.language.model.types import NUMBER
from referee.language.model.values import is_known
from referee.replay.events import (
    Automatic,
    Event,
    Expected,
    Fixed,
    MoversFound,
    Noted,
    PhaseBegun,
    PhaseEnded,
    RoundBegun,
    Scored,
    Started,
)
from referee.replay.filling import LeftOutAs

FILLED = {
    LeftOutAs.PASS: N_("a pass may be left out"),
    LeftOutAs.SECRET: N_("a secret move may be left out"),
    LeftOutAs.IMPLIED: N_("it had one possible answer"),
}
_IDLE = (ln.WhenLine, ln.LetLine, ln.WarnLine)
_TOLD_LAST = (Role.VALUE, Role.STEP)


class Bearing(Enum):
    """How much a rule's firing is worth telling."""

    # It did something.
    MAIN = auto()
    # It didn't apply, though a player might expect it to.
    NEAR = auto()
    # It was a requirement, and was met.
    CHECK = auto()
    NONE = auto()


class Upshot(StrEnum):
    APPLIED = "applied"
    SATISFIED = "satisfied"
    BROKEN = "broken"
    NOT_APPLIED = "not applied"


@dataclass(eq=False, slots=True)
class FiringNode:
    """A firing among those that set it off. `thread` is the outermost of them that is about a piece."""

    firing: Firing
    parent: "FiringNode | None"
    thread: "FiringNode | None" = None
    children: list["FiringNode"] = field(default_factory=list)
    bearing: Bearing = Bearing.NONE

    def lineage(self) -> Iterator["FiringNode"]:
        node: FiringNode | None = self
        while node:
            yield node
            node = node.parent


@dataclass(slots=True)
class RuleAtWork:
    """One rule at work. Texts are in the reader's language; `rule`, `standing` and `outcome` never are.

    `subject` is the piece that a chain of steps is about, as it was before them.
    `outranked` rules would have applied too.
    """

    rule: str
    standing: str
    sentence: str
    outcome: Upshot
    player: str | None
    depth: int
    subject: str | None
    saw: list[str]
    changes: list[str]
    gave: str | None
    broke: str | None
    outranked: list[str]
    rulings: dict[str, str]
    node: FiringNode = field(repr=False, compare=False)

    @property
    def detail(self) -> str:
        """What the rule saw and what came of it, in one line. It may be empty."""
        rulings = [_("ruling {name} = {reading}").format(name=k, reading=v) for k, v in self.rulings.items()]
        seen = _("; ").join([*self.saw, *rulings])
        result = _("; ").join(filter(None, [*self.changes, self.gave, self.broke]))
        return (
            _("{seen}, so {result}").format(seen=seen, result=result) if seen and result else seen or result
        )

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _SHOWN}


_SHOWN = [item.name for item in fields(RuleAtWork) if item.name != "node"]


@dataclass
class Scene:
    """One event. `line` is None for what ran by itself or was filled in."""

    what: type[Event]
    line: int | None
    round: int
    phase: str
    player: str | None
    move: str | None
    filled: LeftOutAs | None
    headline: str
    steps: list[RuleAtWork]
    event: Event = field(repr=False, compare=False)

    @property
    def is_automatic(self) -> bool:
        return issubclass(self.what, Automatic)

    def as_dict(self) -> dict[str, Any]:
        shown = {key: value for key, value in vars(self).items() if key != "event"}
        return shown | {"what": self.what.what, "steps": [step.as_dict() for step in self.steps]}


Keep = Callable[[FiringNode], bool]


def is_main(node: FiringNode) -> bool:
    return node.bearing is Bearing.MAIN


class TraceBuilder(Wording):
    """Remembers the values that it has told in a phase, and leaves them out when they come again."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._told: set[str] = set()

    @cached_property
    def _general(self) -> dict[str, str]:
        """The general rule behind each lone exception. A trace lists only outranked rules with a `when`."""
        found = {}
        for line in self.tree.top:
            if isinstance(line, ln.DefineLine | ln.ActionLine) and line.first_fit:
                rules = [str(rule.name) for rule in line.under(ln.RuleLine)]
                if len(rules) == 2 and self.tree.whens(rules[0]) and not self.tree.whens(rules[1]):
                    found[rules[0]] = rules[1]
        return found

    def nodes(self, event: Event) -> list[FiringNode]:
        """In reading order: a rule before those it sets off, but a value after those it rests on."""
        path, ordered = list[FiringNode](), list[FiringNode]()

        def close(depth: int) -> None:
            while len(path) > depth:
                node = path.pop()
                if node.firing.role in _TOLD_LAST:
                    ordered.append(node)
                node.bearing = self._weigh(node, event)

        for firing in event.firings:
            close(firing.depth)
            node = FiringNode(firing, parent := path[-1] if path else None)
            about_a_piece = firing.pieces and (parent or not event.move)
            node.thread = (parent and parent.thread) or (node if about_a_piece else None)
            if parent:
                parent.children.append(node)
            if firing.role not in _TOLD_LAST:
                ordered.append(node)
            path.append(node)
        close(0)
        return ordered

    def _weigh(self, node: FiringNode, event: Event) -> Bearing:
        firing = node.firing
        if firing.broke or firing.cut:
            return Bearing.MAIN
        if not firing.fits:
            return (
                Bearing.NEAR
                if firing.role in (Role.EFFECT, Role.VALUE) and self._is_near(firing, event)
                else Bearing.NONE
            )
        if firing.role is Role.CHECK:
            return Bearing.CHECK
        changes = [change for change in firing.changes if not self.is_bookkeeping(change)]
        if event.filled is LeftOutAs.SECRET:
            changes = [change for change in changes if is_known([change.before, change.after])]
        if changes or firing.role is Role.VALUE or self.outranked(firing) or any(map(is_main, node.children)):
            return Bearing.MAIN
        # Some rules say that nothing happens, or only warn.
        part, *others = self.tree.rules[firing.rule]
        idle = part.whens and not others and all(isinstance(line, _IDLE) for line in part.logic)
        return Bearing.MAIN if idle and firing.role is Role.EFFECT else Bearing.NONE

    def _is_near(self, firing: Firing, event: Event) -> bool:
        """It got as far as a ruling, or found what it looked for, or a move fell short of a number."""
        if not firing.saw:
            return False
        if firing.consulted and any(not is_blank(fact.value) for fact in firing.saw):
            return True
        looked_up = [fact for fact in firing.saw if self.is_lookup(fact)]
        if looked_up and not any(is_blank(fact.value) for fact in looked_up):
            return True
        return (
            bool(event.move)
            and sum(fact.type.name == NUMBER.name for fact in firing.saw) > 1
            and self.ruleset.rules[firing.rule].standing is not Standing.ASSUMED
        )

    def outranked(self, firing: Firing) -> list[str]:
        """Without rules that are there only for a ruling, or that would have given the same."""

        def last_line(rule: str) -> list[list[str]]:
            return [line.outline() for line in self.tree.logic(rule)[-1:]]

        names = [
            name
            for name in firing.outranked
            if not (firing.gave and last_line(name) == last_line(firing.rule))
            and not self.tree.find(name, ex.RulingIs)
        ]
        return names + ([self._general[firing.rule]] if firing.fits and firing.rule in self._general else [])

    def tell(self, event: Event, keep: Keep = is_main, nodes: list[FiringNode] | None = None) -> Scene:
        steps = []
        for node in filter(keep, self.nodes(event) if nodes is None else nodes):
            step = self.step(node)
            if node.firing.role is Role.VALUE:
                told = repr((event.round, event.phase, step.rule, step.saw, step.gave))
                if told in self._told:
                    continue
                self._told.add(told)
            steps.append(step)
        # A rule that both checks a move and carries it out is told once.
        applied = {step.rule for step in steps if step.outcome is not Upshot.SATISFIED}
        checks = {
            step.rule: step for step in steps if step.outcome is Upshot.SATISFIED and step.rule not in applied
        }
        steps = [
            step for step in steps if step.outcome is not Upshot.SATISFIED or checks.get(step.rule) is step
        ]
        player = self.setting.names[event.move.seat] if event.move else None
        move = self.move(event.move.kind, event.move.values) if event.move else None
        line = None if event.filled or isinstance(event, Automatic) else event.line
        headline = self._headline(event, player, move)
        return Scene(
            type(event), line, event.round, event.phase, player, move, event.filled, headline, steps, event
        )

    def step(self, node: FiringNode) -> RuleAtWork:
        firing, rule = node.firing, self.ruleset.rules[node.firing.rule]
        outcome = Upshot.SATISFIED if firing.role is Role.CHECK else Upshot.APPLIED
        changes = self.changes(firing.changes)
        if firing.cut:
            changes.append(_("more happened than can be told here"))
        return RuleAtWork(
            rule.name,
            rule.standing,
            self.sentence(rule.name),
            Upshot.BROKEN if firing.broke else outcome if firing.fits else Upshot.NOT_APPLIED,
            None if firing.seat is None else self.setting.names[firing.seat],
            firing.depth,
            self._subject(node.thread.firing) if node.thread else None,
            self.saw(firing),
            changes,
            f"{self.name(rule.home.name)} = {self.fact(firing.gave)}" if firing.gave else None,
            self.message(firing.broke) if firing.broke else None,
            self.outranked(firing),
            firing.rulings,
            node,
        )

    def _subject(self, firing: Firing) -> str:
        fact = next(
            f for f in firing.about if f.type.core.name in self.ruleset.pieces and f.value is not None
        )
        return self.value(fact.type, fact.value)

    def _headline(self, event: Event, player: str | None, move: str | None) -> str:
        if move is not None:
            if event.filled:
                text = _("{player}: {move} (filled in, as {why})")
                return text.format(player=player, move=move, why=_(FILLED[event.filled]))
            return _("{player}: {move}").format(player=player, move=move)
        if isinstance(event, Noted):
            return _("note: {text}").format(text=event.text)
        if isinstance(event, Fixed):
            text = differences_text(self, event.differences)
            return (
                _("the table is set by 'fix': {text}").format(text=text)
                if text
                else _("'fix' changes nothing")
            )
        return {
            PhaseBegun: _("phase {phase} begins"),
            PhaseEnded: _("phase {phase} ends"),
            MoversFound: _("who moves in phase {phase}"),
            Started: _("the game starts") if event.line is None else _("play starts from the position given"),
            RoundBegun: _("round {round} begins"),
            Expected: _("the table agrees with 'expect'"),
            Scored: _("the score"),
        }[type(event)].format(phase=self.name(event.phase), round=event.round)
