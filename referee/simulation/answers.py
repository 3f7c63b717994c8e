"""The three sentences that lead a simulation's report: how long, who wins, and which rules never came up."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from math import ceil
from typing import NamedTuple

from referee.explain.report import JsonObject
from referee.explain.words.rules import player_counts
from referee.explain.words.speaker import join_words
from referee.i18n import N_, _, ngettext
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import game_title
from referee.simulation.summary import LEAD_MATTERS, MATTERS, Measure, Simulation, Stop, has_rounds

_KINDS = {"random": N_("random"), "lookahead": N_("lookahead")}
_RULES_NAMED = 5


class RulesetResult(NamedTuple):
    """The games of one ruleset. `name` tells it from the one that it is compared with."""

    name: str
    ruleset: Ruleset
    result: Simulation

    def rule(self, name: str) -> str:
        return translate(self.ruleset, name, "rule")

    def player(self, name: str) -> str:
        """A player's name, with their kind where the kinds differ."""
        kinds = {seat.player: seat.kind for seat in self.result.seats}
        return with_kind(name, kinds[name]) if len(set(kinds.values())) > 1 else name


def name_results(result: Simulation, rulesets: Sequence[Ruleset]) -> list[RulesetResult]:
    """The result of each ruleset, under a name that tells it from the other's."""
    names = [game_title(ruleset) for ruleset in rulesets]
    if len(set(names)) < len(names):
        names = [ruleset.name for ruleset in rulesets]
    if len(set(names)) < len(names):
        names = [game_title(rulesets[0]), f"{game_title(rulesets[1])} (--vs)"]
    return list(map(RulesetResult, names, rulesets, filter(None, (result, result.vs))))


def with_kind(player: str, kind: str) -> str:
    return _("{member} ({facts})").format(member=player, facts=_(_KINDS[kind]))


def seat_name(number: int | str) -> str:
    return _("seat {number}").format(number=number)


def percent(share: float, digits: int = 1) -> str:
    """Formats a share as a percentage, never rounding to 0% or 100% unless it is exactly that."""
    least = 0.1 ** (digits + 2)
    if not digits and 0 < min(share, 1 - share) < least:
        return percent(share)
    return f"{min(max(share, least), 1 - least) if 0 < share < 1 else share:.{digits}%}"


def from_to(low: object, high: object) -> str:
    return _("{low} to {high}").format(low=low, high=high)


def answers(sides: Sequence[RulesetResult]) -> list[str]:
    """Three summary sentences: how long games last, who wins, and which rules never came up."""
    one, other = sides[0], sides[-1]
    if len(sides) == 1:
        sentences = [_how_long(one), _who_wins(one), _never_came_up(one, one)]
    else:
        sentences = [_longer_or_shorter(one, other), _who_gains(one, other), _never_came_up(one, other)]
    return list(map(sentence, sentences))


def sentence(clauses: Iterable[str]) -> str:
    text = _("; ").join(clauses)
    return _("{clauses}.").format(clauses=text[0].upper() + text[1:])


def _how_long(side: RulesetResult) -> Iterator[str]:
    result = side.result
    if not (result.rounds and result.moves):
        yield _("no game finished, so there is no telling how long one lasts")
        return
    measure, spread = (
        (Measure.ROUNDS, result.rounds) if result.rounds.max > 1 else (Measure.MOVES, result.moves)
    )
    form = (
        _("a game lasted {length} on average, from {least:,} to {most:,}")
        if spread.min < spread.max
        else _("every game lasted {length}")
        if result.finished == result.games > 1
        else _("a game lasted {length}")
    )
    yield form.format(length=_length(measure, spread.mean), least=spread.min, most=spread.max)
    if result.finished < result.games:
        yield _("that leaves out the {share} that didn't finish").format(share=_unfinished(side))


def _longer_or_shorter(one: RulesetResult, other: RulesetResult) -> Iterator[str]:
    if endless := [side.name for side in (one, other) if not side.result.finished]:
        yield _("no game of “{game}” finished, so lengths can't be compared").format(game=endless[0])
        return
    row = _length_row(one)
    digits = 2 if 0 < abs(row.value - row.vs) < 0.2 else 1
    words = {
        "game": one.name,
        "other": other.name,
        "length": _length(row.measure, row.value, digits),
        "vs": _number(row.vs, digits),
    }
    unfinished = {"share": _unfinished(one), "other_share": _unfinished(other)}
    if any(stopped.beyond_noise for stopped in _rows(one, Measure.CAPPED, Measure.FAILED)):
        # Means leave out unfinished games, which would make a ruleset seem short, so say how many.
        form = _(
            "{share} of the games of “{game}” didn't finish, against {other_share} of “{other}”; "
            "the rest lasted {length} on average, against {vs}"
        )
        yield form.format(**words, **unfinished)
        return
    if row.beyond_noise:
        yield (
            _("“{game}” is longer than “{other}”: {length} on average, against {vs}")
            if row.difference > 0
            else _("“{game}” is shorter than “{other}”: {length} on average, against {vs}")
        ).format(**words)
    elif row.games_needed and (one.result.stopped == Stop.COUNT or row.difference is None):
        form = _(
            "too few games to tell whether “{game}” is longer or shorter than “{other}” ({length} against "
            "{vs}): it would take about {games:,} games to find a change of {change}"
        )
        yield form.format(**words, games=row.games_needed, change=percent(MATTERS, 0))
    else:
        form = (
            _(
                "“{game}” wasn't seen to be longer or shorter than “{other}” ({length} against {vs}), "
                "though a change of up to {change} could still hide"
            )
            if row.games_needed
            else _(
                "“{game}” is about as long as “{other}” ({length} against {vs}), "
                "though a change of up to {change} could still hide"
            )
        )
        yield form.format(**words, change=_length(row.measure, ceil(100 * _largest_gap([row])) / 100, 2))
    if min(one.result.finished, other.result.finished) < one.result.games:
        yield _("that leaves out the {share} and the {other_share} that didn't finish").format(**unfinished)


def _length_row(side: RulesetResult) -> JsonObject:
    """The comparison of rounds, or that of moves if it tells more."""
    rounds, moves = _rows(side, Measure.ROUNDS, Measure.MOVES)
    return rounds if has_rounds(rounds) and rounds.beyond_noise >= moves.beyond_noise else moves


def why_it_stopped(side: RulesetResult) -> Iterator[str]:
    """For a comparison with no set number of games: why it stopped, and how small a change it could see."""
    result, length = side.result, _length_row(side)
    yield (
        _("Play stopped as soon as the answer was clear. --games {games} plays the same games again.")
        if result.stopped == Stop.CLEAR
        else _("Play stopped after about a minute. A larger --games than {games} can find a smaller change.")
    ).format(games=result.games)
    if length.detectable:
        change = _length(length.measure, ceil(100 * length.detectable) / 100, 2)
        yield _("The smallest change in length that it could have seen is about {change}.").format(
            change=change
        )
    if wins := [row.detectable for row in _rows(side, Measure.WINS) if not result.seats_alike]:
        form = _("The smallest change in wins that it could have seen is about {points} percentage points.")
        yield form.format(points=_points(min(1, max(wins))))


def _unfinished(side: RulesetResult) -> str:
    return percent(1 - side.result.finished / side.result.games, 0)


def _who_wins(side: RulesetResult) -> Iterator[str]:
    result = side.result
    if not any(seat.wins.games for seat in result.seats):
        yield _("nobody won any of the games")
    elif _win_together(side):
        wins = result.seats[0].wins
        yield _("{who} won {share} of the games, and in the long run would win {low} to {high}").format(
            who=_("the players") if result.leads else result.seats[0].player,
            **{key: percent(wins[key], 0) for key in ("share", "low", "high")},
        )
    else:
        # Seat order is mentioned only if it matters, as the table of seats has the details.
        for lead in result.leads:
            if lead.measure == Measure.WINS or lead.beyond_noise:
                yield lead_clause(side, lead)


def _win_together(side: RulesetResult) -> bool:
    """Whether all the players win or lose together, as in a cooperative game."""
    result, teams = side.result, side.ruleset.teams
    won = result.finished - result.no_winner.games
    return not result.leads or bool(teams and all(seat.wins.games == won for seat in result.seats))


def lead_clause(side: RulesetResult, lead: JsonObject) -> str:
    """Says whether the best player or seat wins more often than the worst."""
    by_seat = lead.measure == Measure.SEAT_WINS
    best, worst = map(seat_name if by_seat else side.player, (lead.of, lead.over))
    words = {"best": best, "worst": worst, "share": percent(lead.value, 0), "vs": percent(lead.vs, 0)}
    if lead.beyond_noise:
        return _("{best} wins more often than {worst}: {share} of the games, against {vs}").format(**words)
    if lead.games_needed:
        form = _(
            "too few games to tell who has the edge ({best} won {share} and {worst} {vs}): "
            "it would take about {games:,} games to find a gap of {points} percentage points"
        )
        return form.format(**words, games=lead.games_needed, points=_points(LEAD_MATTERS))
    form = _(
        "no edge shows ({best} won {share} and {worst} {vs}), "
        "though a gap of up to {points} percentage points could still hide"
    )
    return form.format(**words, points=_points(_largest_gap([lead])))


def _who_gains(one: RulesetResult, other: RulesetResult) -> Iterator[str]:
    if not (wins := _rows(one, Measure.WINS, Measure.SEAT_WINS)):
        form = _("who gains can't be told, as “{game}” had {count} and “{other}” {other_count}")
        count, other_count = (player_counts([len(side.result.seats)]) for side in (one, other))
        yield form.format(game=one.name, other=other.name, count=count, other_count=other_count)
        return
    if endless := [side.name for side in (one, other) if not side.result.finished]:
        yield _("nobody won a game of “{game}”, so who gains can't be told").format(game=endless[0])
        return
    together = len(one.result.seats) > 1 and _win_together(one) and _win_together(other)
    wins = wins[:1] if together else wins

    def who(row: JsonObject) -> str:
        if together:
            return _("the team")
        return seat_name(row.of) if row.measure == Measure.SEAT_WINS else one.player(row.of)

    changes = [
        (
            _("{who} wins more often ({share} against {vs})")
            if row.difference > 0
            else _("{who} wins less often ({share} against {vs})")
        ).format(who=who(row), **_shares(row))
        for row in sorted(wins, key=lambda row: -row.difference)
        if row.beyond_noise and not one.result.seats_alike
    ]
    draws = [
        (
            _("more games have no winner ({share} against {vs})")
            if row.difference > 0
            else _("fewer games have no winner ({share} against {vs})")
        ).format(**_shares(row))
        for row in _rows(one, Measure.NO_WINNER)
        if row.beyond_noise and not (changes and _win_together(one))
    ]
    if changes or draws:
        joined = reduce(lambda a, b: _("{others}, and {last}").format(others=a, last=b), changes + draws)
        yield _("in “{game}”, {changes}").format(game=one.name, changes=joined)
    if not changes:
        yield _nobody_gains(one.result, wins, who)


def _nobody_gains(result: Simulation, wins: list[JsonObject], who: Callable[[JsonObject], str]) -> str:
    if result.seats_alike:
        return _("nobody gains on the others, as the rules treat all players alike")
    if result.stopped == Stop.COUNT and (games := max(row.games_needed or 0 for row in wins)):
        widest = max(wins, key=lambda row: abs(row.difference))
        form = _(
            "too few games to tell who gains ({who} won {share} against {vs}): "
            "it would take about {games:,} games to find a change of {points} percentage points"
        )
        return form.format(who=who(widest), **_shares(widest), games=games, points=_points(MATTERS))
    form = _("nobody is seen to gain, though a change of up to {points} percentage points could still hide")
    return form.format(points=_points(_largest_gap(wins)))


def _never_came_up(one: RulesetResult, other: RulesetResult) -> Iterator[str]:
    """Names the rules that never fired. Any that `other` lacks or words differently come first."""
    untried = [_untried(one, other), _untried(other, one)]
    never = [*untried[0], *(name for name in _never_fired(one) if name not in untried[0])]
    if not never:
        yield _("every rule of “{game}” came up").format(game=one.name)
    else:
        form = ngettext(
            "one rule of “{game}” never came up: {rules}",
            "{count:,} rules of “{game}” never came up: {rules}",
            len(never),
        )
        yield form.format(count=len(never), game=one.name, rules=_name_rules(one, never))
    if untried[0]:
        yield _("so these games don't test the change made by {rules}").format(
            rules=_name_rules(one, untried[0])
        )
    if untried[1]:
        form = _("in “{game}”, {rules} never came up")
        yield form.format(game=other.name, rules=_name_rules(other, untried[1]))


def _never_fired(side: RulesetResult) -> list[str]:
    return [name for name, fired in side.result.rules.items() if not fired.games]


def _untried(one: RulesetResult, other: RulesetResult) -> list[str]:
    """The rules of `one` that never fired, and that `other` lacks or words differently."""
    mine, theirs = one.ruleset.rules, other.ruleset.rules
    return [
        name
        for name in _never_fired(one)
        if name not in theirs or theirs[name].sentence != mine[name].sentence
    ]


def _name_rules(side: RulesetResult, rules: list[str]) -> str:
    names = [_("“{name}”").format(name=side.rule(name)) for name in rules]
    if len(names) > _RULES_NAMED + 1:
        names[_RULES_NAMED:] = [_("{count:,} others").format(count=len(names) - _RULES_NAMED)]
    return join_words(names)


def _rows(side: RulesetResult, *measures: Measure) -> list[JsonObject]:
    return [row for row in side.result.differences if row.measure in measures]


def _shares(row: JsonObject) -> dict[str, str]:
    digits = 1 if 0 < abs(row.difference) < 0.02 else 0
    return {"share": percent(row.value, digits), "vs": percent(row.vs, digits)}


def _largest_gap(rows: Sequence[JsonObject]) -> float:
    """The largest difference that the intervals leave room for."""
    return float(max(max(-row.low, row.high) for row in rows))


def _points(share: float) -> str:
    """A share in percentage points, rounded up since it is a limit."""
    points = round(100 * share, 6)
    return str(ceil(points)) if points > 2 else f"{ceil(10 * points) / 10:.1f}"


def _number(value: float, digits: int) -> str:
    return f"{value:,.{digits}f}".rstrip("0").rstrip(".")


def _length(measure: Measure, value: float, digits: int = 1) -> str:
    count = _number(value, digits)
    # Choose singular or plural from the rounded figure, which may be a fraction.
    number = 1 if count == "1" else 2
    if measure == Measure.ROUNDS:
        return ngettext("1 round", "{count} rounds", number).format(count=count)
    return ngettext("1 move", "{count} moves", number).format(count=count)
