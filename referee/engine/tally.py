"""Counting the rules that fire, for a small part of what a trace costs."""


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
        self.fired: dict[str, int] = {}

    def count(self, answered: str | None = None) -> None:
        """Adds the rules of one move, and of all that followed. One that it `answered` has been counted."""
        effects, fired = self.effects, self.fired
        if answered in fired:
            self.others.discard((answered, None))
        else:
            effects += self.continued
        for rule in effects:
            fired[rule] = fired.get(rule, 0) + 1
        for rule, _seat in self.others:
            if rule not in effects:
                fired[rule] = fired.get(rule, 0) + 1
        self.effects, self.others, self.continued = [], set(), []
