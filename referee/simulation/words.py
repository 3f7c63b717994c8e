"""What a simulation's rulesets, players and figures are called."""

from collections.abc import Sequence
from typing import NamedTuple

from referee.i18n import N_, _
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import title
from referee.simulation.summary import Simulation

_KINDS = {"random": N_("random"), "lookahead": N_("lookahead")}


class SimulatedSide(NamedTuple):
    """The games of one ruleset. `name` tells it from the one that it is compared with."""

    name: str
    ruleset: Ruleset
    result: Simulation

    def rule(self, name: str) -> str:
        return translate(self.ruleset, name, "rule")

    def player(self, name: str) -> str:
        """With its kind, where the kinds differ."""
        kinds = {seat.player: seat.kind for seat in self.result.seats}
        return with_kind(name, kinds[name]) if len(set(kinds.values())) > 1 else name


def sides(result: Simulation, rulesets: Sequence[Ruleset]) -> list[SimulatedSide]:
    """`rulesets` has the one simulated, then any it is compared with. Two may share a title, or a name."""
    names = [title(ruleset) for ruleset in rulesets]
    if len(set(names)) < len(names):
        names = [ruleset.name for ruleset in rulesets]
    if len(set(names)) < len(names):
        names = [title(rulesets[0]), f"{title(rulesets[1])} (--vs)"]
    return list(map(SimulatedSide, names, rulesets, filter(None, (result, result.vs))))


def with_kind(player: str, kind: str) -> str:
    return _("{member} ({facts})").format(member=player, facts=_(_KINDS[kind]))


def seat_name(number: int | str) -> str:
    return _("seat {number}").format(number=number)


def percent(share: float, digits: int = 1) -> str:
    """Never 0% of something that happened, nor 100% of something that once didn't."""
    least = 0.1 ** (digits + 2)
    if not digits and 0 < min(share, 1 - share) < least:
        return percent(share)
    return f"{min(max(share, least), 1 - least) if 0 < share < 1 else share:.{digits}%}"


def from_to(low: object, high: object) -> str:
    return _("{low} to {high}").format(low=low, high=high)
