"""What `check` adds to a verdict other than legal, as the data of `Report.help`.

It never changes the verdict, and its time is bounded. docs/code/api.md describes the keys.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from referee.engine import hidden
from referee.errors import RulesetError
from referee.explain.fouls import foul_help
from referee.explain.repair.trials import Budget, OutOfTime, try_out
from referee.explain.report import JsonObject, UnknownCase
from referee.explain.story import StoryBuilder
from referee.explain.words.gaps import settling_text
from referee.explain.words.problems import unknown_name
from referee.explain.words.result import winner_text
from referee.explain.words.rules import other_readings
from referee.i18n import _
from referee.language.model.terms import Weight
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import Unknown, Value
from referee.logs.entries import Entry
from referee.logs.notation.write import Writer
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.outcome import Outcome
from referee.replay.plain import StopAt
from referee.replay.problems import ValuesMissing, Verdict
from referee.replay.stepper import Recording
from referee.replay.supposing import with_each_value

SECONDS = 2.0
# How many entries are traced to say why a value fits.
_TRACED_ENTRIES = 40


def extra_help(outcome: Outcome, suggest: bool = False) -> JsonObject:
    """The help that suits the verdict. Slips are looked for only with `suggest`."""
    found = JsonObject()
    if not outcome.begun:
        return found
    if outcome.verdict == Verdict.UNDETERMINED:
        found["unknown"] = unknown_help(outcome, Budget(SECONDS))
        if isinstance(outcome.problem, ValuesMissing) and outcome.problem.findings:
            found["gaps"] = gap_help(outcome, outcome.problem)
    if outcome.verdict == Verdict.ILLEGAL:
        # If the search for causes hits a mistake in the ruleset, drop this help but keep the verdict.
        with suppress(RulesetError):
            found.update(foul_help(outcome))
    if outcome.verdict in (Verdict.ILLEGAL, Verdict.MISMATCH):
        found["rulings"] = readings_that_make_legal(outcome, Budget(SECONDS))
        if suggest:
            # Imported late, to keep the search out of the start-up for an ordinary foul.
            from referee.explain.repair.search import slip_help

            found.update(slip_help(outcome))
    return found


def readings_that_make_legal(outcome: Outcome, budget: Budget) -> list[JsonObject]:
    """The readings under which the whole log is legal, of those that there is time to try."""
    resolved, found = outcome.resolved.strict(), []
    line = (outcome.problem and outcome.problem.line) or 0
    readings = list(other_readings(resolved.setting))
    with suppress(OutOfTime):
        # A ruling that no rule looks up can't matter.
        looked_up = (watched := resolved.with_rulings({})).setting.watch_rulings()
        if readings and not try_out(watched, resolved.entries, budget).problem:
            looked_up = set(resolved.setting.rulings)
        for ruling, reading in (one for one in readings if one[0] in looked_up):
            other = try_out(resolved.with_rulings({ruling: reading}), resolved.entries, budget)
            if not other.problem and all(entry.line != line for entry in other.replay.unchecked):
                found.append(JsonObject(ruling=ruling, reading=reading))
    return found


def gap_help(outcome: Outcome, problem: ValuesMissing) -> JsonObject:
    """The moves that weren't written, the rules that weren't checked, and the line that would settle most."""
    writer, lines = Writer(outcome.resolved.setting), dict[str, set[int]]()
    for line, kind, rule in outcome.replay.stepper.unjudged:
        if name := rule or kind.rule:
            lines.setdefault(name, set()).add(line or 0)
    names = writer.setting.names
    unwritten = [
        JsonObject(line=line, round=round_, player=names[seat], move=kind and writer.notation(kind))
        for line, round_, seat, kind in outcome.replay.stepper.unwritten
    ]
    not_checked = [JsonObject(rule=rule, lines=sorted(numbers - {0})) for rule, numbers in lines.items()]
    return JsonObject(unwritten=unwritten, not_checked=not_checked, settle=settling_text(outcome, problem))


# ---- The values of an unknown


def unknown_help(outcome: Outcome, budget: Budget) -> JsonObject:
    """The values that an undetermined log lacks and, if there is just one, its outcome for each candidate."""
    assert isinstance(outcome.problem, ValuesMissing)
    writer = Writer(outcome.resolved.setting)
    needed = [] if outcome.replay.stepper.unwritten else outcome.problem.unknowns
    unknowns = list({unknown.origin or id(unknown): unknown for unknown in needed}.values())
    missing = [
        JsonObject(name=unknown_name(writer, unknown), line=unknown.origin and unknown.origin.line)
        for unknown in unknowns
    ]
    why_not = "too-many" if len(unknowns) == 1 else "several"
    found = JsonObject(missing=missing, tried=0, not_tried=why_not, cases=[])
    # An unknown that a rule derived from others has no origin of its own.
    if len(unknowns) != 1 or not unknowns[0].origin or unknowns[0].made_from:
        return found
    try:
        values = hidden.possible_values(outcome.state, unknowns[0]) or []
        cases = _cases(outcome, unknowns[0], values, budget) if values else []
        # If none fits, the replay ran into its limit before it could prove the foul.
        if cases and cases[0].verdict in (Verdict.LEGAL, Verdict.UNDETERMINED):
            found.update(tried=len(values), not_tried=None, cases=cases)
    except OutOfTime:
        # Report no cases: a partial list would suggest that the other values had been ruled out.
        found["not_tried"] = "time"
    return found


def _cases(outcome: Outcome, unknown: Unknown, values: list[Value], budget: Budget) -> list[UnknownCase]:
    """Groups the values by the outcome that the log has with them. Legal outcomes come first."""
    assert isinstance(outcome.problem, ValuesMissing) and unknown.origin
    resolved, writer = outcome.resolved.strict(), Writer(outcome.resolved.setting)
    start, rest = _replay_before(resolved, unknown.origin.line, budget)
    start.placer.fills_reveals = not outcome.problem.looked
    groups: dict[str, tuple[Outcome, list[Value]]] = {}
    for done, (value, replay) in enumerate(with_each_value(start, unknown, values), 1):
        tried = try_out(resolved, rest, budget, replay)
        budget.check(done / len(values))
        groups.setdefault(repr(_summary(tried)), (tried, []))[1].append(value)
    traced = [entry for entry in rest if entry.line <= (outcome.problem.line or 0)][:_TRACED_ENTRIES]
    cases = []
    for tried, members in groups.values():
        case = UnknownCase(
            values=[writer.value(unknown.type, value) for value in members],
            text=_listed(writer, unknown.type, members),
            news=None if tried.problem else _first_news(start, traced, unknown, members[0]),
            **_summary(tried),
        )
        case.winner_text = winner_text(tried)
        cases.append(case)
    return sorted(cases, key=lambda one: (one.verdict != Verdict.LEGAL, one.verdict != Verdict.UNDETERMINED))


def _summary(outcome: Outcome) -> JsonObject:
    names, problem = outcome.resolved.setting.names, outcome.problem
    totals = (score and score.total for score in outcome.scores)
    return JsonObject(
        verdict=outcome.verdict.value,
        line=problem and problem.line,
        rule=problem and problem.rule,
        finished=outcome.finished and not problem,
        winners=[] if problem else [names[seat] for seat in outcome.result.winners],
        scores=None if problem else dict(zip(names, totals, strict=True)),
    )


def _first_news(start: Replay, entries: list[Entry], unknown: Unknown, value: Value) -> str | None:
    """The first news when the unknown has this value, which is the likeliest reason why the value fits."""
    ((_value, replay),) = with_each_value(start, unknown, [value])
    replay.stepper.set_recording(Recording.TRACE)
    replay.run_plain(entries, StopAt.END_OF_ROUND)
    return next((one.text for one in StoryBuilder(replay.setting).tell(replay.history, Weight.NEWS)), None)


def _replay_before(resolved: ResolvedLog, line: int | None, budget: Budget) -> tuple[Replay, list[Entry]]:
    """The replay just before the line where an unknown came in, and the entries from there on."""
    replay = Replay(resolved.setting, resolved.position)
    if line is None or (resolved.position and line == resolved.position.place.line):
        return replay, resolved.entries
    earlier = list(takewhile(lambda entry: entry.line < line, resolved.entries))
    replay.run_plain(budget.within_time(earlier))
    return replay, resolved.entries[len(earlier) :]


def _listed(writer: Writer, type_: Type, values: list[Value]) -> str:
    """The values in words, with each run as a range: "H1, H3 or H5 to H8"."""
    texts = []
    # Players are numbered too, but nobody thinks of them as a range.
    for run in ([value] for value in values) if type_.name == PLAYER.name else _runs(values):
        words = [writer.value(type_, value) for value in run]
        texts += [_("{first} to {last}").format(first=words[0], last=words[-1])] if len(run) > 2 else words
    return _(" or ").join(filter(None, (_(", ").join(texts[:-1]), texts[-1])))


def _runs(values: list[Value]) -> Iterator[list[Value]]:
    """Splits the values into runs in which the same numeric part goes up by one each time."""
    run = values[:1]
    for value in values[1:]:
        part = _part_raised(run[-1], value)
        if part is None or (len(run) > 1 and part != _part_raised(run[0], run[1])):
            yield run
            run = []
        run.append(value)
    yield run


def _part_raised(one: Value, other: Value) -> int | None:
    """If two values differ only in one number, which goes up by one, the index of the part that has it."""
    if type(one) is list and type(other) is list:
        changed = [at for at, (a, b) in enumerate(zip(one, other, strict=True)) if a != b]
        is_raised = len(changed) == 1 and _part_raised(one[changed[0]], other[changed[0]]) is not None
        return changed[0] if is_raised else None
    return 0 if type(one) is type(other) is int and other == one + 1 else None
