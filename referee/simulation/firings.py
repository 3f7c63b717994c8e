"""Counting the rules that fire in a game."""

from collections import Counter

from referee.engine.flow import Offer
from referee.engine.trace import Trace
from referee.model.ruleset import Home, Role, Ruleset, Topic
from referee.model.values import Value


class Tally(Trace):
    """A trace that leaves out what each rule saw and changed, which is most of a trace's cost."""

    def __init__(self, ruleset: Ruleset) -> None:
        super().__init__(ruleset)
        self.fired: Counter[str] = Counter()

    def count(self, offer: Offer | None = None) -> None:
        """Adds the rules of one move, and of all that followed from it.

        Each effect counts. A requirement or a value may be worked out several times for one move, so those
        count once, and only for a rule that had no effect as well.
        """
        fitted = [firing for firing in self.take() if firing.fits]
        if offer and offer.ask and offer.rule in self.fired and not self._belongs(offer):
            # The answer only continues the rule that asked, which has been counted.
            fitted = [firing for firing in fitted if firing.depth or firing.rule != offer.rule]
        elif offer and offer.step and offer.step.rule and not offer.step.guard:
            # A rule that only says who moves has no code to trace, unless it has a `when`.
            self.fired[offer.step.rule] += all(firing.rule != offer.step.rule for firing in fitted)
        effects = [firing.rule for firing in fitted if firing.role is Role.EFFECT]
        others = {
            (firing.rule, firing.seat if firing.role in (Role.STEP, Role.SCORE) else None)
            for firing in fitted
            if firing.rule not in effects
        }
        self.fired.update(effects + [rule for rule, _seat in others])

    def _belongs(self, offer: Offer) -> bool:
        return self.ruleset.rules[offer.rule or ""].home == Home(Topic.MOVE, offer.kind.name)

    def rule(self, name: str, role: Role, seat: int | None, about: Value) -> Trace:
        return super().rule(name, role, seat, [])

    def saw(self, label: str, type_: Value, value: Value, node: int) -> Value:
        return value

    def gave(self, type_: Value, value: Value) -> Value:
        return value

    def _ignore(self, *_details: Value, **_named: Value) -> None:
        pass

    outranks = copy = changed = altered = asked = say = _ignore
