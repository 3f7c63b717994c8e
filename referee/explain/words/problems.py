"""Problems, warnings and errors in the reader's language."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from referee.errors import Mistake, Place, Unreadable, mistakes_in, with_sheet_cell
from referee.explain.words.gaps import findings_text, not_noted_hint
from referee.explain.words.owed import decision_text, owed_text, phase_and_round_text, phases_text
from referee.explain.words.rules import Citation, citation
from referee.explain.words.speaker import join_words
from referee.i18n import ENGLISH, _
from referee.language.model.values import Message, Unknown
from referee.logs.entries import WrittenMove
from referee.logs.notation.write import Writer
from referee.logs.resolve import ResolvedLog
from referee.replay import problems
from referee.replay.driver import Replay
from referee.replay.outcome import place_of
from referee.replay.problems import Difference, LogWarning, OutOfPlace, Problem, UnreadableInput, Verdict
from referee.text import printable

_EXCERPT_WIDTH = 100


class ProblemText(NamedTuple):
    """A problem in the reader's language. `rule` is the rule's own name, and `place` is for a caret."""

    verdict: Verdict
    line: int | None
    rule: str | None
    message: str
    citation: Citation | None = None
    place: Place | None = None

    @property
    def heading(self) -> str:
        """Such as "illegal at line 12"."""
        form = _("{verdict} at line {line}") if self.line else "{verdict}"
        return form.format(verdict=_(self.verdict), line=self.line)

    @property
    def summary(self) -> str:
        """Such as "illegal at line 12: Bo can't ..."."""
        if not self.line:
            return self.headline()
        form = _("{verdict} at line {line}: {message}")
        return form.format(verdict=_(self.verdict), line=self.line, message=self.message)

    def headline(self, file: str | None = None) -> str:
        """Such as "game.yaml:12: illegal: Bo can't ...". Without a file it begins at the verdict."""
        where = "" if file is None else f"{file}:{self.line}: " if self.line else f"{file}: "
        return f"{where}{_(self.verdict)}{_(': ')}{self.message}"

    def lines(self, file: str | None = None, details: Iterable[str] = ()) -> Iterator[str]:
        """The headline, with the rule and any details indented under it."""
        yield self.headline(file)
        yield from (f"  {line}" for line in (self.citation, *details) if line)

    def as_dict(self) -> dict[str, Any]:
        """The `problem` of every command's JSON."""
        return {"line": self.line, "rule": self.rule, "message": self.message}


def describe_problem(resolved: ResolvedLog, problem: Problem, writer: Writer | None = None) -> ProblemText:
    """Puts a log's problem into words, for any front end to lay out."""
    text = problem_text(writer or Writer(resolved.setting), problem)
    rule = citation(resolved.setting.ruleset, problem.rule) if problem.rule else None
    return ProblemText(problem.verdict, problem.line, problem.rule, text, rule, place_of(resolved, problem))


def problem_text(writer: Writer, problem: Problem) -> str:
    """A problem's message, without its verdict or line."""
    text = _plain_problem_text(writer, problem)
    if problem.example:
        message = _(
            "{problem} (that is with {values} for {unknowns}; no other values make the log hold either)"
        )
        text = message.format(problem=text, **_example_words(writer, problem.example))
    text = with_sheet_cell(text, problem.place)
    if not writer.cites_lines:
        return text
    if problem.may_be_unnoted and problem.awaited and problem.awaited.owed:
        text += not_noted_hint(writer, problem.awaited)
    if problem.written_later:
        hint = _(". If it is the move on line {line}, the lines are only out of order")
        text += hint.format(line=problem.written_later)
    return text


def foul_lines(found: dict[str, Any]) -> Iterator[str]:
    """The causes of a foul and the moves that were legal instead, from the JSON's `help`."""
    for reason in found.get("because", ()):
        yield _("because: {reason}").format(reason=reason["message"])
    if moves := found.get("legal_instead"):
        more = [_("{count} more").format(count=found["more"])] if found["more"] else []
        yield _("legal instead: {moves}").format(moves=" · ".join([*moves, *more]))


def require_table(replay: Replay, problem: Problem | None) -> None:
    """Raises Unreadable where a log can't even be begun, so that there is no table to work on."""
    if problem and not replay.begun:
        if isinstance(problem, UnreadableInput):
            raise problem.error
        error = Unreadable(problem_text(Writer(replay.setting), problem), problem.place)
        error.rule = problem.rule
        raise error


def _example_words(writer: Writer, example: Sequence[problems.SupposedValue]) -> dict[str, str]:
    """The values that were supposed, and the unknowns that they stand for."""
    return {
        "values": _(", ").join(writer.value(one.unknown.type, one.value) for one in example),
        "unknowns": _(", ").join(dict.fromkeys(unknown_name(writer, one.unknown) for one in example)),
    }


def _plain_problem_text(writer: Writer, problem: Problem) -> str:
    owed = problem.awaited
    match problem:
        case problems.BrokenRule(cause):
            return _refusal(writer, problem, writer.message(cause))
        case problems.AfterTheEnd(round_):
            return _refusal(writer, problem, _("the game ended in round {round}").format(round=round_))
        case OutOfPlace():
            return _out_of_place_text(writer, problem)
        case problems.WrongRound():
            return _wrong_round_text(writer, problem)
        case problems.Mismatch(differences):
            return differences_text(writer, differences)
        case problems.ValuesMissing():
            return _missing_text(writer, problem)
        case problems.TooEarly():
            message = _("I can't tell yet, because other moves come first")
            return message + _(": ") + decision_text(writer, owed) if owed else message
        case problems.SeveralPlayers(seats, move=WrittenMove(text=text)):
            message = _(
                "several players could make the move '{move}' here ({players}); "
                "put a name and a colon before it"
            )
            players = _(", ").join(writer.setting.names[seat] for seat in seats)
            return message.format(move=text, players=players)
        case problems.ImpossiblePosition(cause):
            return _("this position can't exist: {cause}").format(cause=writer.message(cause))
    assert isinstance(problem, UnreadableInput)
    return problem.error.message


def _wrong_round_text(writer: Writer, problem: problems.WrongRound) -> str:
    number = problem.number
    if owed := problem.awaited:
        message = _("round {number} can't begin yet: {when}, {owed}")
        hint = _("; in a sheet, set-up is round 0") if problem.is_set_up else ""
        when = phase_and_round_text(writer, owed)
        return message.format(number=number, when=when, owed=owed_text(writer, owed)) + hint
    if problem.expected is None:
        message = _("there is no round {number}: the game ended in round {round}")
        return message.format(number=number, round=problem.ended)
    if turn := problem.opened_by:
        message = _("{player} made the move '{move}'{where} too soon: round {number} begins only here")
        words = {"player": writer.setting.names[turn.seat or 0], "move": _move_text(writer, turn.move)}
        return message.format(where=_on_line(writer, turn.move), number=number, **words)
    message = _("round {number} can't begin here: the next round is {expected}")
    return message.format(number=number, expected=problem.expected)


def _missing_text(writer: Writer, problem: problems.ValuesMissing) -> str:
    """Which values the log lacks, and how they could be given."""
    unknowns, owed = problem.unknowns, problem.awaited
    if problem.findings:
        return findings_text(writer, problem.findings, _unknowns_text(writer, unknowns) if unknowns else "")
    message = _("I can't tell what happened, because the log doesn't give {values}")
    if isinstance(problem, problems.ScoreMissing):
        message = _("I can't tell the final scores, because the log doesn't give {values}")
        if all(one.type.is_list and one.origin for one in unknowns):
            lists = [writer.field_name(one.origin.seat, one.origin.name) for one in unknowns if one.origin]
            message = _(
                "I can't tell the final scores: what is in {lists}? "
                "Add that to the position, even if it is empty"
            )
            return message.format(lists=join_words(list(dict.fromkeys(lists))))
    message = message.format(values=_unknowns_text(writer, unknowns))
    return message + _("; ") + owed_text(writer, owed) if owed else message


def _move_text(writer: Writer, move: WrittenMove) -> str:
    """The move as written. A reader of another language gets it in that language, if the log has English."""
    english = writer.tag != ENGLISH and re.search("[a-z]{3}", move.text)
    return writer.move(*move.parses[0]) if english else move.text


def _on_line(writer: Writer, move: WrittenMove) -> str:
    return _(" on line {line}").format(line=move.line) if writer.cites_lines else ""


def _refusal(writer: Writer, problem: Problem, cause: str, here: bool = False) -> str:
    """The sentence that says who can't make the move, and why. `here` adds the word "here"."""
    move = problem.move
    assert move
    text = _move_text(writer, move)
    if move.seat is None:
        refusal = _("nobody can make the move '{move}'").format(move=text)
    else:
        player = writer.setting.names[move.seat]
        refusal = _("{player} can't make the move '{move}'").format(player=player, move=text)
    form = _("{refusal} here: {cause}") if here else _("{refusal}: {cause}")
    return form.format(refusal=refusal, cause=cause)


def _out_of_place_text(writer: Writer, problem: OutOfPlace) -> str:
    """Why a move has no place where it was written."""
    move, hint = problem.move, _(" ({hint})").format(hint=writer.text(problem.hint)) if problem.hint else ""
    assert move
    if move.any_time:
        return _refusal(writer, problem, _("they have left the game"))
    if problem.opens_a_round and problem.awaited:
        text = _("round {number} can't begin yet with {player}'s '{move}': {decision}")
        words = {"player": writer.setting.names[move.seat or 0], "move": _move_text(writer, move)}
        return text.format(number=problem.round + 1, decision=decision_text(writer, problem.awaited), **words)
    if problem.went_early and problem.missing_round is None:
        return _too_soon_text(writer, problem, problem.went_early) + hint
    if problem.missing_round is not None and writer.cites_lines:
        hint = _(". Is the line 'round: {round}' missing before it?").format(round=problem.missing_round)
    return _refusal(writer, problem, _no_place_text(writer, problem, move), here=True) + hint


def _no_place_text(writer: Writer, problem: OutOfPlace, move: WrittenMove) -> str:
    names, gone, other = writer.setting.names, problem.gone, problem.instead
    words = {"round": problem.round, "player": names[move.seat or 0]}
    if problem.omitted_list:
        text = _("the position has no '{key}' for {player}, so it is taken to be empty. Is it missing?")
        return text.format(key=writer.name(problem.omitted_list), **words)
    if problem.skipped_phase:
        text = _("round {round} has no {phase} phase")
        return text.format(phase=writer.name(problem.skipped_phase), **words)
    phases = [writer.ruleset.phases[gone.phase].name] if gone else problem.passed_phases
    if not phases or move.seat is None or problem.missing_round is not None:
        no_place = _("round {round} has no place left for it").format(**words)
        no_place = _("no round has begun for it") if problem.missing_round else no_place
        return decision_text(writer, problem.awaited) if problem.awaited else no_place
    when = phases_text(writer, problem.round, phases)
    if not other:
        text = _("{player} has no such move to make {when}").format(when=when, **words)
    elif gone is other:
        text = _("{player} has had that turn {when}, with '{move}'")
        text = text.format(when=when, move=_move_text(writer, other.move), **words)
    else:
        text = _("it is too late, as it belongs {when}, before {other}'s '{move}'")
        text = text.format(when=when, other=names[other.seat or 0], move=_move_text(writer, other.move))
    if other and other.move.line != move.line:
        text += _on_line(writer, other.move)
    # What others are to do is beside the point, unless it is their turn for this very move.
    in_turn = [phase.name for phase in writer.ruleset.phases if phase.in_turn and phase.name in phases]
    awaited = problem.awaited if problem.awaited and problem.awaited.round == problem.round else None
    if awaited and (awaited.owed[0].seat == move.seat or awaited.phase in in_turn):
        return _("{cause}; next, {owed}").format(cause=text, owed=owed_text(writer, awaited))
    return text


def _too_soon_text(writer: Writer, problem: OutOfPlace, early: problems.Turn) -> str:
    """Puts the foul on the player who didn't wait for the problem's move, and says why they had to."""
    assert problem.move and problem.gone
    names, phase = writer.setting.names, writer.ruleset.phases[early.phase].name
    rule = early.step and early.step.rule
    if early.phase == problem.gone.phase:
        text = _("{early} moved out of turn with '{move}'{where}: {when}, it was {player}'s turn first")
    else:
        text = _(
            "{early} moved too soon with '{move}'{where}: it belongs {when}, after {player}'s '{waited}'"
        )
        text += _(", by the rule {rule}") if rule else ""
    return text.format(
        early=names[early.seat or 0],
        move=_move_text(writer, early.move),
        where=_on_line(writer, early.move),
        rule=writer.text(rule, "rule") if rule else "",
        when=phases_text(writer, early.round, [phase]),
        player=names[problem.gone.seat or 0],
        waited=_move_text(writer, problem.move),
    )


# ---- Warnings


def warning_text(writer: Writer, warning: LogWarning) -> str:
    match about := warning.about:
        case Message():
            return writer.message(about)
        case Difference():
            return difference_text(writer, about)
        case problems.ImpossiblePosition():
            return problem_text(writer, about)
        case problems.IrrelevantValues(example):
            message = _(
                "the log doesn't give {unknowns}, which makes no difference; it is told here with {values}"
            )
            return message.format(**_example_words(writer, example))
        case problems.NeededValue(unknown, score) if score:
            return _("a score can't be counted without {value}").format(value=unknown_name(writer, unknown))
        case problems.NeededValue(unknown):
            return _("play can't go on from here without {value}").format(value=unknown_name(writer, unknown))
    message = _("the replay goes on from the values given by 'fix'")
    return message + _(" ({hint})").format(hint=differences_text(writer, about)) if about else message


def _unknowns_text(writer: Writer, unknowns: list[Unknown]) -> str:
    names, origin = dict.fromkeys(unknown_name(writer, unknown) for unknown in unknowns), unknowns[0].origin
    if len(names) == 1 < len(unknowns) and origin and origin.name in writer.ruleset.player_fields:
        thing = writer.name_as_words(unknowns[0].type.name)
        whose = writer.field_name(origin.seat, origin.name)
        return _("the {count} {thing}s in {list}").format(count=len(unknowns), thing=thing, list=whose)
    return join_words(list(names))


def unknown_name(writer: Writer, unknown: Unknown) -> str:
    """Such as "Ann's hand (round 2)"."""
    if (origin := unknown.origin) is None:
        return _("a value that the rules need")
    whose = writer.field_name(origin.seat, origin.name)
    return _("{value} (round {round})").format(value=whose, round=origin.round) if origin.round else whose


def differences_text(writer: Writer, differences: list[Difference]) -> str:
    return _("; ").join(difference_text(writer, difference) for difference in differences)


def difference_text(writer: Writer, difference: Difference) -> str:
    """How one value that the log expects differs from the replay's."""
    seat, name, key, type_, seen, replayed, sure, _place, cause = difference
    # If they read the same, they differ only in the pieces' bookkeeping.
    notes = writer.value(type_, seen) == writer.value(type_, replayed)
    words = {
        "what": writer.field_name(seat, name, writer.map_key(seat, name, key)),
        "seen": writer.value(type_, seen, notes=notes),
        "replayed": writer.value(type_, replayed, notes=notes),
    }
    if cause:
        return _("{what}: the table had {seen}, but {cause}").format(cause=writer.message(cause), **words)
    if not sure:
        form = _("{what} couldn't be fully compared: the table had {seen}, and the replay has {replayed}")
        return form.format(**words)
    if type_.is_list and len(seen) + len(replayed) > 6:
        one, other = (Counter(writer.value(type_.inner, item) for item in side) for side in (seen, replayed))
        extra, left = list((one - other).elements()), list((other - one).elements())
        words |= {"seen": _(", ").join(extra), "replayed": _(", ").join(left)} if extra or left else {}
        if extra and left:
            return _("{what}: only the table had {seen}, and only the replay has {replayed}").format(**words)
        if extra:
            return _("{what}: the table also had {seen}").format(**words)
        if left:
            return _("{what}: the replay also has {replayed}").format(**words)
    return _("{what}: the log says the table had {seen}, but the moves lead to {replayed}").format(**words)


# ---- Errors in a file


def excerpt_lines(place: Place) -> Iterator[str]:
    """A line of a file, with carets under the part that is meant."""
    source = printable(place.source).rstrip()
    if not source.strip():
        return
    start = min(place.column, len(source)) if place.width else len(source) - len(source.lstrip())
    end = min(start + place.width, len(source)) if place.width else len(source)
    if len(source) > _EXCERPT_WIDTH + 20:
        left = max(0, start - 30)
        before, after = "…" if left else "", "…" if left + _EXCERPT_WIDTH < len(source) else ""
        source = before + source[left : left + _EXCERPT_WIDTH] + after
        start, end = (at - left + len(before) for at in (start, end))
    yield f"{place.line:>5} | {source}"
    yield f"{'':>5} | {' ' * _width(source[:start])}{'^' * max(1, _width(source[start:end]))}"


def _width(text: str) -> int:
    """How many columns a text takes in a terminal."""
    if text.isascii() and text.isprintable():
        return len(text)
    # Imported late, as it is slow to import.
    from rich.cells import cell_len

    return cell_len(text)


def mistake_lines(mistake: Mistake, label: str) -> Iterator[str]:
    """A mistake at its place, after a `label` such as "error", with an excerpt of each of its lines."""
    where = f"{mistake.place}: " if mistake.place else ""
    yield f"{where}{label}{_(': ')}{mistake.message}"
    if mistake.place:
        yield from excerpt_lines(mistake.place)
    if mistake.other:
        yield f"  {mistake.other}:"
        yield from excerpt_lines(mistake.other)


def error_lines(error: Unreadable, label: str) -> Iterator[str]:
    """The lines for every mistake in an error."""
    for mistake in mistakes_in(error):
        yield from mistake_lines(mistake, label)
