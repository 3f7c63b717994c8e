"""Which differences between the games of two rulesets are beyond noise."""

from collections import Counter
from collections.abc import Iterator

from referee.simulation import statistics
from referee.simulation.playing import End
from referee.simulation.statistics import Estimate, Sample
from referee.simulation.summary import DIGITS, Totals
from referee.words.report import Record

# The measures that are shares of the games. The rest are means.
SHARES = ("wins", "no_winner", "ending", "capped", "failed")
# A measure, the player or rule that it is of, and its count of games or its values in each ruleset.
_Row = tuple[str, str | None, list[int] | list[Counter[int]]]


def differences(one: Totals, other: Totals) -> list[Record]:
    """Of many measures one would differ by luck alone, so each interval is widened for their number."""
    rows = list(_rows([one, other]))
    z, found = statistics.z_score(len(rows)), []
    for measure, of, (mine, theirs) in rows:
        values: list[float | None]
        gap: Estimate | None
        if isinstance(mine, int) and isinstance(theirs, int):
            shares = [statistics.share(count, one.plan.games, z) for count in (mine, theirs)]
            values, gap = [share.value for share in shares], statistics.share_difference(*shares)
        else:
            assert isinstance(mine, Counter) and isinstance(theirs, Counter)
            samples = Sample.of(mine), Sample.of(theirs)
            values = [sample.mean if sample.size else None for sample in samples]
            gap = statistics.mean_difference(*samples, z)
        numbers = zip(
            ("value", "vs", "difference", "low", "high"), [*values, *(gap or [None] * 3)], strict=True
        )
        found.append(
            Record(
                measure=measure,
                of=of,
                **{key: None if number is None else round(number, DIGITS) for key, number in numbers},
                beyond_noise=gap is not None and not gap.low <= 0 <= gap.high,
            )
        )
    return found


def _rows(both: list[Totals]) -> Iterator[_Row]:
    names = both[0].setting.names
    for seat, name in enumerate(names):
        yield "wins", name, [totals.wins[seat] for totals in both]
    if any(counts := [totals.no_winner for totals in both]):
        yield "no_winner", None, counts
    if any(counts := [totals.statuses[End.CAPPED] for totals in both]):
        yield "capped", None, counts
    if any(counts := [totals.failed for totals in both]):
        yield "failed", None, counts
    if len(endings := sorted({rule for totals in both for rule in totals.endings})) > 1:
        for rule in endings:
            yield "ending", rule, [totals.endings[rule] for totals in both]
    yield "rounds", None, [totals.rounds for totals in both]
    yield "moves", None, [totals.moves for totals in both]
    for seat, name in enumerate(names):
        yield "score", name, [totals.scores[seat] for totals in both]
