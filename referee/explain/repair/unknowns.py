"""For an undetermined log: the values of what is missing for which the rest of the log holds."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any

from referee.engine.hidden import tracking
from referee.explain.repair.budget import Budget, OutOfTime, try_out
from referee.explain.report import Record
from referee.explain.story import StoryBuilder
from referee.explain.words.problems import unknown_name
from referee.i18n import _
from referee.language.model.terms import Weight
from referee.language.model.types import PLAYER, Type
from referee.language.model.values import Origin, Value, snapshot
from referee.logs.entries import Entry
from referee.logs.notation.write import Writer
from referee.logs.resolve import Script
from referee.replay.driver import Ending, Replay
from referee.replay.outcome import Outcome
from referee.replay.problems import ValuesMissing, Verdict
from referee.replay.stepper import Recording

_TOLD_ENTRIES = 40


def unknown_help(outcome: Outcome, budget: Budget) -> Record:
    """docs/code/api.md describes the keys. Values are tried only where one alone is missing."""
    assert isinstance(outcome.problem, ValuesMissing)
    writer = Writer(outcome.script.setting)
    unknowns = list({unknown.origin or id(unknown): unknown for unknown in outcome.problem.unknowns}.values())
    missing = [
        Record(name=unknown_name(writer, unknown), line=unknown.origin and unknown.origin.line)
        for unknown in unknowns
    ]
    found = Record(missing=missing, tried=0, not_tried=None, cases=[])
    # One that a rule made has the origin of another.
    origin = None if unknowns[0].made_from else unknowns[0].origin
    if len(unknowns) != 1:
        found["not_tried"] = "several"
    elif not origin or not (values := tracking.could_be(outcome.state, unknowns[0])):
        found["not_tried"] = "too-many"
    else:
        try:
            found.update(cases=_cases(outcome, unknowns[0].type, origin, values, budget))
            found.update(tried=len(values))
        except OutOfTime:
            # Half of an answer would read as if the other values had been ruled out.
            found["not_tried"] = "time"
    return found


def _cases(
    outcome: Outcome, type_: Type, origin: Origin, values: list[Value], budget: Budget
) -> list[Record]:
    script, line = outcome.script, outcome.problem.line if outcome.problem else None
    start, rest = _before(script, origin, budget)
    names, writer = script.setting.names, Writer(script.setting)
    groups: dict[str, tuple[dict[str, Any], list[Value]]] = {}
    for value in values:
        replay = start.checkpoint()
        replay.stepper.assume = {origin.serial: snapshot(value)}
        tried = try_out(script, rest, budget, replay)
        problem = tried.problem
        case = {
            "verdict": tried.verdict.value,
            "line": problem and problem.line,
            "rule": problem and problem.rule,
            "finished": tried.finished and not problem,
            "winners": [] if problem else [names[seat] for seat in tried.result.winners],
            "scores": None
            if problem
            else {name: score and score.total for name, score in zip(names, tried.scores, strict=True)},
        }
        groups.setdefault(repr(case), (case, []))[1].append(value)
    cases = [
        Record(
            values=[writer.value(type_, value) for value in members],
            text=_listed(writer, type_, members),
            news=_news(start, rest, origin, members[0], line) if case["verdict"] == Verdict.LEGAL else None,
            **case,
        )
        for case, members in groups.values()
    ]
    return sorted(
        cases, key=lambda case: (case.verdict != Verdict.LEGAL, case.verdict != Verdict.UNDETERMINED)
    )


def _news(start: Replay, rest: list[Entry], origin: Origin, value: Value, line: int | None) -> str | None:
    """The first news with this value, which is the likeliest reason why it fits."""
    replay = start.checkpoint()
    replay.stepper.assume = {origin.serial: snapshot(value)}
    replay.stepper.take_care(Recording.TRACE)
    replay.run([entry for entry in rest if entry.line <= (line or 0)][:_TOLD_ENTRIES], Ending.RUN_ON)
    return next((one.text for one in StoryBuilder(replay.setting).tell(replay.history, Weight.NEWS)), None)


def _before(script: Script, origin: Origin, budget: Budget) -> tuple[Replay, list[Entry]]:
    """The replay just before the unknown came in, and the entries from there on."""
    replay, line = Replay(script.setting, script.position), origin.line
    replay.tries_values = False
    if line is None or (script.position and line == script.position.place.line):
        return replay, script.entries
    earlier = list(takewhile(lambda entry: entry.line < line, script.entries))
    replay.run(budget.pace(earlier))
    return replay, script.entries[len(earlier) :]


def _listed(writer: Writer, type_: Type, values: list[Value]) -> str:
    texts = []
    # Players are numbered too, but nobody thinks of them as a range.
    for run in ([value] for value in values) if type_.name == PLAYER.name else _runs(values):
        words = [writer.value(type_, value) for value in run]
        texts += [_("{first} to {last}").format(first=words[0], last=words[-1])] if len(run) > 2 else words
    return _(" or ").join(filter(None, (_(", ").join(texts[:-1]), texts[-1])))


def _runs(values: list[Value]) -> Iterator[list[Value]]:
    run = values[:1]
    for value in values[1:]:
        if not _follows(run[-1], value) or (
            len(run) > 1 and _steps(run[0], run[1]) != _steps(run[-1], value)
        ):
            yield run
            run = []
        run.append(value)
    yield run


def _follows(one: Value, other: Value) -> bool:
    """Whether the two differ only in one number, which goes up by one."""
    if type(one) is list and type(other) is list:
        changed = _steps(one, other)
        return len(changed) == 1 and _follows(one[changed[0]], other[changed[0]])
    return type(one) is type(other) is int and other == one + 1


def _steps(one: Value, other: Value) -> list[int]:
    """The parts in which two pieces differ."""
    return [i for i, (a, b) in enumerate(zip(one, other, strict=True)) if a != b] if type(one) is list else []
