"""A simulation's figures as tables with bars, for the terminal and the page to draw."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from typing import Literal, NamedTuple

from referee.explain.report import JsonObject
from referee.explain.words.rules import player_counts
from referee.i18n import N_, _, ngettext
from referee.language.model.terms import Standing
from referee.logs.notation.vocabulary import translate
from referee.simulation.answers import (
    RulesetResult,
    from_to,
    lead_clause,
    percent,
    seat_name,
    sentence,
    why_it_stopped,
    with_kind,
)
from referee.simulation.summary import MEANS, Measure, Simulation, Stop

_BINS = 12
_MEASURES = {
    Measure.WINS: N_("{of} wins"),
    Measure.SEAT_WINS: N_("seat {of} wins"),
    Measure.NO_WINNER: N_("nobody wins"),
    Measure.CAPPED: N_("capped"),
    Measure.FAILED: N_("couldn't go on"),
    Measure.ENDING: N_("ended by {of}"),
    Measure.ROUNDS: N_("rounds"),
    Measure.MOVES: N_("moves"),
    Measure.SCORE: N_("score of {of}"),
}


class Bar(NamedTuple):
    """A bar whose `length` is a fraction of the full width. `side` is 1 for the `--vs` ruleset."""

    length: float
    side: int = 0
    interval: tuple[float, float] | None = None


class ErrorBar(NamedTuple):
    """A difference and its interval, scaled to between -1 and 1. Only the web page draws it."""

    value: float
    low: float
    high: float
    beyond_noise: bool


class TextCell(str):
    """A cell of words, in a row of numbers."""


Cell = str | Bar | ErrorBar


class BarChart(NamedTuple):
    """A table with bars in it. The first cell of each row is its label."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    form: Literal["plain", "shares", "differences", "histogram"] = "plain"


class Section(NamedTuple):
    heading: str
    parts: Sequence[BarChart | str]


class Caveat(NamedTuple):
    text: str
    details: Sequence[str] = ()


def headline(sides: Sequence[RulesetResult]) -> str:
    result = sides[0].result
    form = ngettext("{game}: 1 game, seed {seed}", "{game}: {games:,} games, seed {seed}", result.games)
    return form.format(game=sides[0].name, games=result.games, seed=result.seed)


def _caveats(side: RulesetResult) -> Iterator[Caveat]:
    result = side.result
    settings = [
        f"{name}={value}"
        for name, given in result.options.items()
        for value in ([f"{k}:{v}" for k, v in given.items()] if isinstance(given, dict) else [given])
    ]
    settings += [
        f"{name}={ruling.reading}"
        for name, ruling in result.rulings.items()
        if ruling.reading != side.ruleset.rulings[name].default
    ]
    if settings:
        yield Caveat(_("played with: {settings}").format(settings=_(", ").join(settings)))
    if result.stand_ins:
        message = _("These results rest on stand-ins, and the real game may differ:")
        yield Caveat(message, [*result.stand_ins.values()])
    if any(move.any_time and move.drops_out for move in side.ruleset.moves.values()):
        yield Caveat(_("Simulated players never give up, so the rules for leaving the game stay untried."))
    if result.capped:
        message = _("Games stopped at the cap of {moves:,} moves: {games:,}. --max-moves raises the cap.")
        yield Caveat(message.format(games=result.capped, moves=result.max_moves))
    if result.failed:
        message = _("Games that couldn't go on, through a mistake in the ruleset: {games:,}.")
        problems = [_("{games:,} like game {first_game}: {message}").format(**one) for one in result.problems]
        yield Caveat(message.format(games=result.failed), problems)


def caveats(sides: Sequence[RulesetResult]) -> Iterator[Caveat]:
    """What to bear in mind about the figures. What holds for both rulesets is said once."""
    if sides[0].result.stopped != Stop.COUNT:
        yield from map(Caveat, why_it_stopped(sides[0]))
    if sides[0].result.budget is None:
        yield Caveat(_("Random play says little about balance; --players can seat lookahead instead."))
    elif len({_aim(side) for side in sides}) > 1:
        yield Caveat(_("lookahead aims for other things in each ruleset, which alone can make a difference."))
    found = [list(_caveats(side)) for side in sides]
    yield from (caveat for caveat in found[0] if caveat in found[-1])
    for side, its, others in zip(sides, found, reversed(found), strict=True):
        for text, details in (caveat for caveat in its if caveat not in others):
            yield Caveat(_("“{game}”: {caveat}").format(game=side.name, caveat=text), details)


def _aim(side: RulesetResult) -> tuple[object, ...] | None:
    aim = side.ruleset.aim
    return aim and (aim.highest, *aim.label.split())


def sections(sides: Sequence[RulesetResult]) -> list[Section]:
    """All the tables of a report, in order."""
    side, caption, found = sides[0], _caption(sides[0], sides), []
    if len(sides) > 1:
        heading = _("{game} compared with {other}").format(game=side.name, other=sides[1].name)
        found.append(Section(heading, [*_comparison(*sides)]))
    found += [
        Section(_("Who wins"), [*_wins(sides)]),
        Section(_("Which seat wins"), [*_seats(sides)]),
        Section(_("Length of the finished games"), [*_length(sides)]),
        Section(_("Final scores"), [*_scores(sides)]),
        Section(_("How games end"), [_endings(side, caption)]),
        Section(_("Rulings: the games that another reading would have changed"), [*_rulings(side, caption)]),
        Section(_("Rules: how often each fired"), [_rules(side, caption)]),
    ]
    return [section for section in found if section.parts]


def _comparison(one: RulesetResult, other: RulesetResult) -> Iterator[BarChart | str]:
    differences = [
        row for row in one.result.differences if not (one.result.seats_alike and row.measure == Measure.WINS)
    ]
    # Shares have one scale, so that their intervals can be set against each other.
    widest = max((max(-row.low, row.high) for row in differences if row.measure not in MEANS), default=1)
    rows = [[_measure(row, one, other), *_difference_cells(row, widest)] for row in differences]
    yield BarChart(
        ["", one.name, other.name, _("difference"), _("interval"), "", ""], rows, form="differences"
    )
    if real := [_measure(row, one, other) for row in differences if row.beyond_noise]:
        yield _("Beyond noise: {measures}. The rest may be luck.").format(measures=_(", ").join(real))
    else:
        yield _("No difference is beyond noise. The true one may lie anywhere in its interval.")
    if (counts := [len(side.result.seats) for side in (one, other)])[0] != counts[1]:
        form = _("No number of players suits both, so any difference may come from {count} against {other}.")
        yield form.format(count=player_counts(counts[:1]), other=player_counts(counts[1:]))
    elif all(getattr(one.result, key) == getattr(other.result, key) for key in ("seats", "rounds", "moves")):
        yield _("Both gave just the same figures. Note that --option and --ruling apply to both.")


def _measure(row: JsonObject, one: RulesetResult, other: RulesetResult) -> str:
    of = row.of
    if row.measure == Measure.ENDING:
        of = (one if of in one.ruleset.rules else other).rule(of)
    elif row.measure in (Measure.WINS, Measure.SCORE):
        of = one.player(of)
    return _(_MEASURES[row.measure]).format(of=of)


def _difference_cells(row: JsonObject, widest: float) -> list[Cell]:
    is_mean = row.measure in MEANS
    values = ["-" if x is None else f"{x:.2f}" if is_mean else percent(x) for x in (row.value, row.vs)]
    verdict = _("beyond noise") if row.beyond_noise else ""
    if row.games_needed:
        verdict = _("too few games; needs about {games:,}").format(games=row.games_needed)
    if row.difference is None:
        return [*values, "", "", "", TextCell(verdict)]
    gap = f"{row.difference:+z.2f}" if is_mean else f"{row.difference:+z.1%}"
    # Add a digit if an end of the interval is near zero, so that it doesn't round to zero.
    finer = 0 < min(abs(row.low), abs(row.high)) < (0.005 if is_mean else 0.0005)
    low, high = (f"{x:+.{2 + finer}f}" if is_mean else f"{x:+.{1 + finer}%}" for x in (row.low, row.high))
    scale = (max(-row.low, row.high) if is_mean else widest) or 1
    drawn = ErrorBar(row.difference / scale, row.low / scale, row.high / scale, row.beyond_noise)
    return [*values, gap, from_to(low, high), drawn, TextCell(verdict or _("little or no change"))]


def _caption(side: RulesetResult, sides: Sequence[RulesetResult]) -> str:
    return _("In the games of {other}:").format(other=side.name) if len(sides) > 1 else ""


def _shares(rows: Sequence[Sequence[Cell]], caption: str) -> BarChart:
    return BarChart(["", _("games"), _("share"), _("95% interval"), ""], rows, caption, "shares")


def _share_cells(share: JsonObject, games: int, side: int = 0) -> list[Cell]:
    bar = Bar(share.games / games, side, (share.low, share.high))
    return [f"{share.games:,}", percent(bar.length), from_to(percent(share.low), percent(share.high)), bar]


def _wins(sides: Sequence[RulesetResult]) -> Iterator[BarChart | str]:
    for index, side in enumerate(sides):
        result = side.result
        shares = [(with_kind(seat.player, seat.kind), seat.wins) for seat in result.seats]
        if result.no_winner.games:
            shares.append((_("nobody"), result.no_winner))
        rows = [[name, *_share_cells(share, result.games, index)] for name, share in shares]
        if unfinished := result.games - result.finished:
            bar = Bar(unfinished / result.games, index)
            rows.append([_("unfinished"), f"{unfinished:,}", percent(bar.length), "", bar])
        yield _shares(rows, _caption(side, sides))
        if result.shared_wins:
            yield _("Shared wins, counted for each winner: {games:,}.").format(games=result.shared_wins)


def _seats(sides: Sequence[RulesetResult]) -> Iterator[BarChart | str]:
    if not sides[0].result.by_seat:
        return
    for index, side in enumerate(sides):
        result = side.result
        rows = [[seat_name(one.seat), *_share_cells(one.wins, result.games, index)] for one in result.by_seat]
        yield _shares(rows, _caption(side, sides))
    if len(sides) == 1:
        yield sentence([lead_clause(sides[0], sides[0].result.leads[-1])])
    yield _("The players took the seats in turn; --fixed-seats keeps P1 in the first.")


def _histogram(caption: str, sides: Sequence[RulesetResult], counts: Sequence[Counter[int]]) -> BarChart:
    values = [value for its in counts for value in its]
    low, high = min(values), max(values)
    size = ceil((high - low + 1) / _BINS)
    bins = [Counter[int]() for _its in counts]
    for its, its_bins in zip(counts, bins, strict=True):
        for value, times in its.items():
            its_bins[value - (value - low) % size] += times
    most, rows = max(times for its in bins for times in its.values()), []
    for start in range(low, high + 1, size):
        row: list[Cell] = [str(start) if size == 1 else from_to(start, start + size - 1)]
        for index, its in enumerate(bins):
            row += [f"{its[start]:,}", Bar(its[start] / most, index)]
        rows.append(row)
    names = [side.name for side in sides] if len(sides) > 1 else [""]
    return BarChart(["", *(heading for name in names for heading in ("", name))], rows, caption, "histogram")


def _counts(*spreads: JsonObject | None) -> Counter[int]:
    return sum((Counter[int](dict(spread.counts)) for spread in spreads if spread), Counter[int]())


def _spread_cells(spread: JsonObject | None) -> list[str]:
    if spread is None:
        return ["-"] * 5
    middle = f"{spread.median:.1f}".removesuffix(".0")
    return [f"{spread.mean:.1f}", f"{spread.sd:.1f}", str(spread.min), middle, str(spread.max)]


def _spread_headings() -> list[str]:
    return ["", _("mean"), _("deviation"), _("least"), _("median"), _("most")]


def _length(sides: Sequence[RulesetResult]) -> Iterator[BarChart]:
    result = sides[0].result
    if result.rounds:
        rows = [[_("rounds"), *_spread_cells(result.rounds)], [_("moves"), *_spread_cells(result.moves)]]
        yield BarChart(_spread_headings(), rows, _caption(sides[0], sides))
        counts = [_counts(side.result.rounds) for side in sides]
        yield _histogram(_("Games, by their number of rounds:"), sides, counts)


def _all_scores(result: Simulation) -> Counter[int]:
    return _counts(*(seat.scores for seat in result.seats))


def _scores(sides: Sequence[RulesetResult]) -> Iterator[BarChart]:
    result = sides[0].result
    if _all_scores(result):
        headings = _spread_headings()
        rows = [[seat.player, *_spread_cells(seat.scores)] for seat in result.seats]
        if any(seat.out for seat in result.seats):
            headings.append(_("out, so not scored"))
            rows = [[*row, f"{seat.out:,}"] for row, seat in zip(rows, result.seats, strict=True)]
        yield BarChart(headings, rows, _caption(sides[0], sides))
        counts = [_all_scores(side.result) for side in sides]
        yield _histogram(_("All seats together, by score:"), sides, counts)


def _endings(side: RulesetResult, caption: str) -> BarChart:
    result = side.result
    counts = [(side.rule(name), games) for name, games in result.endings.items()]
    counts += [row for row in ((_("capped"), result.capped), (_("couldn't go on"), result.failed)) if row[1]]
    rows: list[list[Cell]] = [
        [name, f"{games:,}", percent(games / result.games), Bar(games / result.games)]
        for name, games in counts
    ]
    return BarChart(["", _("games"), _("share"), ""], rows, caption)


def _rulings(side: RulesetResult, caption: str) -> Iterator[BarChart]:
    if ordered := sorted(side.result.rulings.items(), key=lambda item: -item[1].mattered.games):
        rows = [
            [translate(side.ruleset, name, "ruling"), *_share_cells(ruling.mattered, side.result.games)]
            for name, ruling in ordered
        ]
        yield _shares(rows, caption)


def _rules(side: RulesetResult, caption: str) -> BarChart:
    result, rows = side.result, list[list[Cell]]()
    for name, fired in sorted(result.rules.items(), key=lambda item: (-item[1].games, -item[1].times)):
        label, standing = side.rule(name), side.ruleset.rules[name].standing
        if standing is not Standing.PRINTED:
            label = _("{member} ({facts})").format(member=label, facts=_(standing))
        share, often = fired.games / result.games, fired.times / result.games
        cells = [percent(share), f"{often:.2f}" if often >= 0.005 else "<0.01"]
        rows.append([label, *(cells if fired.games else [_("never"), ""]), Bar(share)])
    return BarChart(["", _("in games"), _("times a game"), ""], rows, caption)
