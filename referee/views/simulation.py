"""What `simulate` tells a person: who wins, how sure that is, and how the games went."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import ceil

from rich.bar import Bar
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from referee.i18n import N_, _
from referee.model.ruleset import Ruleset, Standing
from referee.notation.write import title
from referee.simulation.compare import SHARES
from referee.simulation.summary import Simulation
from referee.text import printable
from referee.words.report import Record

_BAR_WIDTH = 30
_BINS = 12
_KINDS = {"random": N_("random"), "lookahead": N_("lookahead")}
_MEASURES = {
    "wins": N_("{of} wins"),
    "no_winner": N_("nobody wins"),
    "capped": N_("capped"),
    "failed": N_("couldn't go on"),
    "ending": N_("ended by {of}"),
    "rounds": N_("rounds"),
    "moves": N_("moves"),
    "score": N_("score of {of}"),
}
_Cells = Sequence[RenderableType]


def simulation_lines(result: Simulation, rulesets: Sequence[Ruleset], blocks: bool = True) -> Iterator[str]:
    """`rulesets` has the one simulated, then any it is compared with. Without `blocks`, bars are ASCII."""
    headline = (
        _("{game}: {games:,} games, seed {seed}") if result.games > 1 else _("{game}: 1 game, seed {seed}")
    )
    yield headline.format(game=title(rulesets[0]), games=result.games, seed=result.seed)
    yield from _caveats(result, rulesets[0])
    sections = [_wins(result, blocks), _length(result, blocks), _scores(result, blocks), _endings(result)]
    sections += [_rulings(result), _rules(result, rulesets[0])]
    if result.vs:
        sections.append(_comparison(result, result.vs, rulesets[1]))
    for section in sections:
        if lines := list(section):
            yield from ("", *lines)


def _caveats(result: Simulation, ruleset: Ruleset) -> Iterator[str]:
    settings = [
        f"{name}={value}"
        for name, given in result.options.items()
        for value in ([f"{k}:{v}" for k, v in given.items()] if isinstance(given, dict) else [given])
    ]
    settings += [
        f"{name}={ruling.reading}"
        for name, ruling in result.rulings.items()
        if ruling.reading != ruleset.rulings[name].default
    ]
    if settings:
        yield "  " + _("played with: {settings}").format(settings=_(", ").join(settings))
    if result.stand_ins:
        yield "  " + _("These results rest on stand-ins, and the real game may differ:")
        yield from (f"    {text}" for text in result.stand_ins.values())
    if result.capped:
        message = _("Games stopped at the cap of {moves:,} moves: {games:,}. --max-moves raises the cap.")
        yield "  " + message.format(games=result.capped, moves=result.max_moves)
    if result.failed:
        message = _("Games that couldn't go on, through a mistake in the ruleset: {games:,}.")
        yield "  " + message.format(games=result.failed)
        for problem in result.problems:
            message = _("{games:,} like game {first_game}: {message}")
            yield "    " + message.format(**problem)


def _table(headings: Sequence[str], rows: Iterable[_Cells], left: Sequence[int] = (0,)) -> Iterator[str]:
    """Columns of numbers, but for those in `left`. Texts are never read as markup, and never cut short."""
    table = Table(box=None, show_header=any(headings))
    for index, heading in enumerate(headings):
        table.add_column(Text(printable(heading)), justify="left" if index in left else "right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) if isinstance(cell, str) else cell for cell in row))
    page = io.StringIO()
    Console(
        file=page, width=1000, height=25, color_system=None, force_jupyter=False, legacy_windows=False
    ).print(table)
    return (f" {line}".rstrip() for line in page.getvalue().splitlines())


def _bar(value: float, most: float, blocks: bool) -> RenderableType:
    return Bar(most, 0, value, width=_BAR_WIDTH) if blocks else "#" * round(_BAR_WIDTH * value / most)


def _percent(share: float) -> str:
    """Never 0% of something that happened, nor 100% of something that once didn't."""
    return f"{min(max(share, 0.001), 0.999) if 0 < share < 1 else share:.1%}"


def _share_cells(share: Record, games: int) -> list[str]:
    interval = _("{low} to {high}").format(low=_percent(share.low), high=_percent(share.high))
    return [f"{share.games:,}", _percent(share.games / games), interval]


def _wins(result: Simulation, blocks: bool) -> Iterator[str]:
    shares = [(f"{seat.player} ({_(_KINDS[seat.kind])})", seat.wins) for seat in result.seats]
    if result.no_winner.games:
        shares.append((_("nobody"), result.no_winner))
    rows: list[_Cells] = [
        [name, *_share_cells(share, result.games), _bar(share.games, result.games, blocks)]
        for name, share in shares
    ]
    if unfinished := result.games - result.finished:
        bar = _bar(unfinished, result.games, blocks)
        rows.append([_("unfinished"), f"{unfinished:,}", _percent(unfinished / result.games), "", bar])
    yield _("Who wins")
    yield from _table(["", _("games"), _("share"), _("95% interval"), ""], rows, left=(0, 4))
    if result.shared_wins:
        yield "  " + _("Shared wins, counted for each winner: {games:,}.").format(games=result.shared_wins)
    if result.budget is None:
        yield "  " + _("Random play says little about balance; --players can seat lookahead instead.")


def _histogram(counts: Counter[int], blocks: bool) -> Iterator[str]:
    low, high = min(counts), max(counts)
    size = ceil((high - low + 1) / _BINS)
    bins = Counter[int]()
    for value, times in counts.items():
        bins[value - (value - low) % size] += times
    rows = [
        [
            str(start) if size == 1 else _("{low} to {high}").format(low=start, high=start + size - 1),
            f"{bins[start]:,}",
            _bar(bins[start], max(bins.values()), blocks),
        ]
        for start in range(low, high + 1, size)
    ]
    return _table(["", "", ""], rows, left=(2,))


def _spread_cells(spread: Record | None) -> list[str]:
    if spread is None:
        return ["-"] * 5
    middle = f"{spread.median:.1f}".removesuffix(".0")
    return [f"{spread.mean:.1f}", f"{spread.sd:.1f}", str(spread.min), middle, str(spread.max)]


def _spread_headings() -> list[str]:
    return ["", _("mean"), _("deviation"), _("least"), _("median"), _("most")]


def _length(result: Simulation, blocks: bool) -> Iterator[str]:
    if result.rounds:
        yield _("Length of the finished games")
        rows = [[_("rounds"), *_spread_cells(result.rounds)], [_("moves"), *_spread_cells(result.moves)]]
        yield from _table(_spread_headings(), rows)
        yield from ("", "  " + _("Games, by their number of rounds:"))
        yield from _histogram(Counter(dict(result.rounds.counts)), blocks)


def _scores(result: Simulation, blocks: bool) -> Iterator[str]:
    counts = sum(
        (Counter[int](dict(seat.scores.counts)) for seat in result.seats if seat.scores), Counter[int]()
    )
    if counts:
        headings, rows = (
            _spread_headings(),
            [[seat.player, *_spread_cells(seat.scores)] for seat in result.seats],
        )
        if any(seat.out for seat in result.seats):
            headings.append(_("out, so not scored"))
            rows = [[*row, f"{seat.out:,}"] for row, seat in zip(rows, result.seats, strict=True)]
        yield _("Final scores")
        yield from _table(headings, rows)
        yield from ("", "  " + _("All seats together, by score:"))
        yield from _histogram(counts, blocks)


def _endings(result: Simulation) -> Iterator[str]:
    counts = [*result.endings.items(), (_("capped"), result.capped), (_("couldn't go on"), result.failed)]
    counts = [row for index, row in enumerate(counts) if row[1] or index < len(result.endings)]
    yield _("How games end")
    rows = [[name, f"{count:,}", _percent(count / result.games)] for name, count in counts]
    yield from _table(["", _("games"), _("share")], rows)


def _rulings(result: Simulation) -> Iterator[str]:
    if result.rulings:
        yield _("Rulings: the games that another reading would have changed")
        ordered = sorted(result.rulings.items(), key=lambda item: -item[1].mattered.games)
        rows = [[name, *_share_cells(ruling.mattered, result.games)] for name, ruling in ordered]
        yield from _table(["", _("games"), _("share"), _("95% interval")], rows)


def _rules(result: Simulation, ruleset: Ruleset) -> Iterator[str]:
    rows = []
    for name, fired in sorted(result.rules.items(), key=lambda item: (-item[1].games, -item[1].times)):
        standing = ruleset.rules[name].standing
        label = name if standing is Standing.PRINTED else f"{name} ({_(standing)})"
        often = fired.times / result.games
        cells = [_percent(fired.games / result.games), f"{often:.2f}" if often >= 0.005 else "<0.01"]
        rows.append([label, *(cells if fired.games else [_("never"), ""])])
    yield _("Rules: how often each fired")
    yield from _table(["", _("in games"), _("times a game")], rows)


def _comparison(result: Simulation, other: Simulation, other_ruleset: Ruleset) -> Iterator[str]:
    yield _("{game} compared with {other}").format(game=result.game, other=other.game)
    rows = []
    for row in result.differences:
        is_share = row.measure in SHARES
        values = ["-" if x is None else _percent(x) if is_share else f"{x:.2f}" for x in (row.value, row.vs)]
        label = _(_MEASURES[row.measure]).format(of=row.of)
        if row.difference is None:
            rows.append([label, *values, "", "", _("too few games")])
            continue
        gap, low, high = (
            f"{x:+z.1%}" if is_share else f"{x:+z.2f}" for x in (row.difference, row.low, row.high)
        )
        interval = _("{low} to {high}").format(low=low, high=high)
        rows.append([label, *values, gap, interval, _("beyond noise") if row.beyond_noise else ""])
    yield from _table(["", result.game, other.game, _("difference"), _("interval"), ""], rows, left=(0, 5))
    if real := [
        _(_MEASURES[row.measure]).format(of=row.of) for row in result.differences if row.beyond_noise
    ]:
        yield "  " + _("Beyond noise: {measures}. The rest may be luck.").format(measures=_(", ").join(real))
    else:
        yield "  " + _("No difference is beyond noise. More games could still show a small one.")
    if caveats := list(_caveats(other, other_ruleset)):
        yield from ("", _("In the games of {other}:").format(other=other.game), *caveats)
