"""Counting the rules that fire, for a small part of what a trace costs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from referee.engine.flow import Offer


class Tally:
    """Untraced rules note here that they fit, and `count` closes the books on each move.

    Each of the `effects` counts. The `others`, such as a requirement or a value, may be worked out several
    times for one move. They count once, or once for each seat that they name, and only for a rule that had no
    effect as well. An effect that only goes on with the rule that asked for the move is `continued`.
    """

    __slots__ = ("continued", "effects", "fired", "others")

    def __init__(self) -> None:
        self.effects: list[str] = []
        self.others: set[tuple[str, int | None]] = set()
        self.continued: list[str] = []
        # A rule's name for each time that it counts.
        self.fired: list[str] = []

    def count(self, offer: "Offer | None" = None) -> None:
        """Adds the rules of the move that took up the offer, and of all that followed."""
        effects, others, fired = self.effects, self.others, self.fired
        if offer and offer.ask and offer.kind.rule in fired:
            # It was counted when it asked.
            others.discard((offer.kind.rule, None))
        elif self.continued:
            effects += self.continued
        self.continued.clear()
        if offer and (step := offer.step) and step.rule and not step.guard:
            # A rule that only says who moves has no code, unless it has a `when`.
            others.add((step.rule, None))
        fired += effects
        for rule, _seat in others:
            if rule not in effects:
                fired.append(rule)
        effects.clear()
        others.clear()
