"""The standings as tables for a person, as rows for a spreadsheet, and as JSON."""

from collections.abc import Iterator
from typing import Any

from referee.explain.words.problems import ProblemText
from referee.explain.words.speaker import join_words, with_stop
from referee.i18n import _, ngettext
from referee.logs.metadata import parse_date
from referee.render.document import Block, BulletList, Heading, Paragraph, Tabular
from referee.render.spreadsheet import Row
from referee.replay.problems import Verdict
from referee.standings.results import Counted, NotCounted
from referee.standings.tally import GameStandings, PlayerTotals, Standings
from referee.text import one_line


def standings_blocks(standings: Standings) -> Iterator[Block]:
    """What `standings` prints: a table for each game, and the remarks."""
    if not standings.games:
        yield Paragraph(_("There is no finished game to count."))
    for game in standings.games:
        yield Heading(3, one_line(_headline(game)))
        scores = (_("mean score"), _("best score"))
        heads = (_("player"), _("games"), _("wins"), _("win share"), *scores, _("unchecked"))
        yield Tabular(heads, [_cells(totals) for totals in game.players])
    if any(standings.dates):
        yield Paragraph(_period_text(standings))
    yield from remark_blocks(standings)


def remark_blocks(standings: Standings) -> Iterator[Block]:
    """The logs that are unchecked, doubtful or not counted."""
    unchecked, doubtful, left_out = [], [], []
    for one in standings.results:
        name = one.label or one.file
        if isinstance(result := one.result, NotCounted):
            why = result.message
            if isinstance(result.reason, Verdict):
                why = ProblemText(result.reason, result.line, None, why).summary
            left_out.append(name + _(": ") + why)
        elif result.remark:
            doubtful.append(name + _(": ") + result.remark)
        elif not result.checked:
            unchecked.append(name)
    for heading, lines in (
        (_("Counted, but unchecked, as there is only a result:"), unchecked),
        (_("Counted, but take a look:"), doubtful),
        (_("Not counted:"), left_out),
    ):
        if lines:
            yield from (Heading(3, heading), BulletList([[one_line(line)] for line in lines]))


def _headline(game: GameStandings) -> str:
    most = game.players[0].wins
    leaders = [one.player for one in game.players if one.wins == most]
    lead = ngettext("{players} leads", "{players} share the lead", len(leaders))
    lead = lead.format(players=join_words(leaders)) if most else _("nobody has won yet")
    text = ngettext("{game}: {news}, after 1 game", "{game}: {news}, after {count} games", game.games)
    return text.format(game=game.title, news=lead, count=game.games)


def _cells(one: PlayerTotals) -> list[str]:
    return [
        one_line(one.player),
        str(one.games),
        str(one.wins),
        f"{one.win_share:.0%}",
        "-" if one.mean_score is None else f"{one.mean_score:.1f}",
        "-" if one.best_score is None else str(one.best_score),
        str(one.unchecked or ""),
    ]


def _period_text(standings: Standings) -> str:
    first, last = standings.dates
    open_ended = _("From {first} on") if first else _("Up to {last}")
    text = _("From {first} to {last}") if first and last else open_ended
    others = _("logs of other dates: {count}").format(count=standings.outside)
    return with_stop(text.format(first=first, last=last) + _("; ") + others)


def _totals_data(totals: PlayerTotals) -> dict[str, Any]:
    return {key: round(one, 4) if type(one) is float else one for key, one in totals._asdict().items()}


def standings_rows(standings: Standings) -> Iterator[Row]:
    """The rows of the CSV file."""
    yield ("game", *PlayerTotals._fields)
    for game in standings.games:
        yield from ((game.game, *_totals_data(totals).values()) for totals in game.players)


def standings_data(standings: Standings) -> dict[str, Any]:
    """What `standings --json` prints."""
    first, last = (day and day.isoformat() for day in standings.dates)
    counted, not_counted = [], []
    for one in standings.results:
        days, result = parse_date(one.date), one.result
        head = {"file": one.file, "date": days[0].isoformat() if len(days) == 1 else None}
        if isinstance(result, Counted):
            found = {"game": standings.names[result.rules.digests], "checked": result.checked}
            told = {"remark": result.remark or None, "winners": result.winners, "scores": result.scores}
            counted.append(head | found | told)
        else:
            why = {"reason": result.reason.value, "line": result.line, "message": result.message}
            not_counted.append(head | why)
    return {
        "from": first,
        "to": last,
        "standings": [g._asdict() | {"players": [*map(_totals_data, g.players)]} for g in standings.games],
        "counted": counted,
        "not_counted": not_counted,
        "outside": standings.outside,
    }
