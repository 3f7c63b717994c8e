"""`dispute`: finds which rulings affect a game, by replaying its log under every other reading."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from referee.engine.state import State
from referee.engine.table import same_table
from referee.engine.trace import Firing
from referee.explain.moments import trace_round
from referee.explain.report import Report, build_report
from referee.explain.story import Passage, StoryBuilder, passage_data
from referee.explain.words.owed import round_text
from referee.explain.words.problems import describe_problem
from referee.explain.words.result import describe_result
from referee.explain.words.rules import cite, other_readings, reading_sentence, ruling_flag
from referee.explain.words.speaker import Speaker, indented, join_words
from referee.i18n import _
from referee.language.model.ruleset import Field
from referee.language.model.terms import Weight
from referee.language.model.values import Value
from referee.logs.entries import Entry
from referee.logs.notation.write import Writer
from referee.logs.position import sorted_position
from referee.logs.resolve import ResolvedLog
from referee.replay.driver import Replay
from referee.replay.events import Event, Fouled, Notice, Scored
from referee.replay.outcome import Outcome, conclude, play
from referee.replay.plain import StopAt
from referee.replay.stepper import Recording

_DIFFERENCES_SHOWN = 4
# Indexes into a pair of the form (under the reading in force, under the other reading).
_IN_FORCE, _OTHER = 0, 1


class FieldDifference(NamedTuple):
    """A field that differs between two tables. Each of the `sides` has the items that the other lacks."""

    seat: int | None
    name: str
    sides: tuple[list[str], list[str]]


class Divergence(NamedTuple):
    """Where two replays first differ, and the `rule` that looked the ruling up. Scoring has no `phase`."""

    line: int | None
    round: int
    phase: str | None
    rule: str | None
    differences: list[FieldDifference]


@dataclass
class ReadingOutcome:
    """A log's `outcome` under one reading. `played` is its outcome under the readings in force."""

    ruling: str
    name: str
    outcome: Outcome
    played: Outcome

    @property
    def in_force(self) -> bool:
        return self.outcome is self.played

    @property
    def sentence(self) -> str:
        return reading_sentence(self.played.resolved.setting.ruleset, self.ruling, self.name)

    @cached_property
    def changes(self) -> list[str]:
        """Which of verdict, winners, scores and position differ."""
        played, other = _ending(self.played), _ending(self.outcome)
        return [key for key in played if other[key] != played[key]]

    @property
    def changes_result(self) -> bool:
        """Whether the verdict or the result differs. Scores count only if either replay finished the game."""
        over = self.outcome.finished or self.played.finished
        return bool({"verdict", "winners", *(["scores"] if over else [])} & set(self.changes))

    @cached_property
    def divergence(self) -> Divergence | None:
        """Where play first differs, even if it ends the same. Finding that takes two more replays."""
        if self.in_force:
            return None
        found = _find_divergence(self.played.resolved, self.outcome.resolved, self.ruling)
        if found and found.line:
            # A move written early can fail at a step triggered by a later line, so take the earliest line.
            problems = (one.problem for one in (self.played, self.outcome) if not one.findings)
            return found._replace(line=min(one.line for one in (found, *problems) if one and one.line))
        return found

    @cached_property
    def stories(self) -> tuple[list[Passage], list[Passage]]:
        """The passages unique to the reading in force, and to this reading, in the round they diverge."""
        if not self.divergence:
            return [], []
        round_, stories = self.divergence.round, []
        for log in (self.played.resolved, self.outcome.resolved):
            events = [e for e in trace_round(log, round_) if e.round == round_ and not isinstance(e, Fouled)]
            stories.append(StoryBuilder(log.setting).tell(events, Weight.PLAIN, paths=True))
        common = {one.text for one in stories[_IN_FORCE]} & {one.text for one in stories[_OTHER]}
        played, other = ([one for one in story if one.text not in common] for story in stories)
        return played, other


@dataclass
class Dispute:
    """A log's `outcome` under the readings in force, and in `readings`, its outcomes for each ruling."""

    outcome: Outcome
    readings: dict[str, list[ReadingOutcome]]

    @property
    def depends_on(self) -> list[str]:
        """The names of the rulings for which another reading changes the outcome."""
        return [name for name, readings in self.readings.items() if any(one.changes for one in readings)]


def compare_readings(resolved: ResolvedLog, played: Outcome | None = None) -> Dispute:
    """Replays a log under every other reading, one at a time. `played` is its outcome, if that is at hand."""
    played = played or play(resolved)
    choices = other_readings(resolved.setting)
    others = {(name, one): play(resolved.with_rulings({name: one})) for name, one in choices}
    readings = {
        name: [ReadingOutcome(name, one, others.get((name, one), played), played) for one in ruling.readings]
        for name, ruling in resolved.setting.ruleset.rulings.items()
    }
    return Dispute(played, readings)


def _ending(outcome: Outcome) -> dict[str, Any]:
    return {
        "verdict": (outcome.verdict, outcome.problem.line if outcome.problem else None),
        "winners": outcome.result.winners,
        "scores": [score.total if score else None for score in outcome.scores],
        "position": sorted_position(outcome.state) if outcome.begun else None,
    }


# ---- Where two replays diverge


class _Snapshot(NamedTuple):
    """An event, the table after it (None for a problem), and any verdict or scores that it gave."""

    event: Event
    table: State | None
    result: object = None


def _find_divergence(one: ResolvedLog, other: ResolvedLog, ruling: str) -> Divergence | None:
    """Finds the first event at which two readings of a ruling differ."""
    for (first, retrace), (second, retrace_other) in zip(_snapshots(one), _snapshots(other), strict=False):
        event, same_kind = first.event, type(first.event) is type(second.event)
        tables = (first.table, second.table) if same_kind and first.table and second.table else None
        if same_kind and first.result == second.result and (not tables or same_table(*tables)):
            continue
        rule = next((firing.rule for firing in retrace() + retrace_other() if ruling in firing.rulings), None)
        phase = None if isinstance(event, Scored) else event.phase
        return Divergence(event.line, event.round, phase, rule, list(_differences(*tables)) if tables else [])
    return None


def _snapshots(resolved: ResolvedLog) -> Iterator[tuple[_Snapshot, Callable[[], list[Firing]]]]:
    """Each event of a replay, with a function that plays its entry again to get its firings.

    Tracing is slow. Going entry by entry also saves memory, and lets the caller stop at a divergence.
    """

    def retrace(start: Replay, entry: Entry | None, index: int) -> list[Firing]:
        start.stepper.set_recording(Recording.TRACE)
        return _play_entry(resolved, start, entry)[0][index].event.firings

    replay = Replay.of(resolved, Recording.ROLLBACK)
    for entry in [*resolved.entries, None]:
        start = replay.checkpoint()
        snapshots, stopped = _play_entry(resolved, replay, entry)
        yield from ((one, partial(retrace, start, entry, index)) for index, one in enumerate(snapshots))
        if stopped:
            break


def _play_entry(resolved: ResolvedLog, replay: Replay, entry: Entry | None) -> tuple[list[_Snapshot], bool]:
    """Plays one entry, or the log's end if it is None. Returns (snapshots, whether the replay stopped)."""
    snapshots = []

    def keep(notice: Notice) -> None:
        if isinstance(notice, Event):
            snapshots.append(_Snapshot(notice, replay.state.copy()))

    problem = replay.run([entry], observer=keep) if entry else replay.run((), StopAt.END_OF_ROUND, keep)
    if problem:
        stop = Event(problem.line, replay.state.round, replay.state.phase_name)
        snapshots.append(_Snapshot(stop, None, problem.verdict))
    elif entry:
        return snapshots, False
    if (outcome := conclude(resolved, replay, problem)).begun:
        totals = [score.total if score else None for score in outcome.scores]
        scored = replay.history[-1] if replay.stepper.trace else replay.stepper.event(Scored)
        snapshots.append(_Snapshot(scored, replay.state, (totals, outcome.result.winners)))
    return snapshots, True


def _differences(one: State, other: State) -> Iterator[FieldDifference]:
    writer = Writer(one.setting)

    def items(field: Field, value: Value) -> Counter[str]:
        if type(value) is dict:
            texts = [writer.value(field.type, {key: item}) for key, item in value.items()]
        elif field.type.is_list and type(value) is list and not field.ordered:
            texts = [writer.value(field.type.inner, item) for item in value]
        else:
            texts = [writer.value(field.type, value)]
        return Counter(filter(None, texts))

    for seat, field, holder in one.fields():
        first, second = items(field, holder[field.index]), items(field, other.field_values(seat)[field.index])
        if first != second and not field.noted:
            sides = list((first - second).elements()), list((second - first).elements())
            yield FieldDifference(seat, field.name, sides)


# ---- The dispute as JSON and as text


def dispute_data(result: Report, found: Dispute | None) -> dict[str, Any]:
    """What `dispute --json` prints. An unreadable log has no dispute, and its `depends_on` is null."""
    head = {key: getattr(result, key) for key in ("file", "game", "verdict", "problem")}
    if not found:
        return head | {"depends_on": None, "rulings": []}
    writer = Writer(found.outcome.resolved.setting)
    rulings = [
        {
            "name": name,
            "sentence": writer.text(writer.ruleset.rulings[name].sentence),
            "in_force": writer.setting.rulings[name],
            "readings": [_reading_data(reading, writer.setting.names) for reading in readings],
        }
        for name, readings in found.readings.items()
    ]
    return head | {"depends_on": found.depends_on, "rulings": rulings}


def _reading_data(reading: ReadingOutcome, names: list[str]) -> dict[str, Any]:
    result, where = build_report(reading.outcome), reading.divergence
    # A log with a problem other than gaps has no result, even if the problem comes after the end.
    has_result = not result.problem or bool(reading.outcome.findings)
    return {
        "name": reading.name,
        "sentence": reading.sentence,
        "changes": reading.changes,
        "parts_at": where and {key: getattr(where, key) for key in ("line", "round", "phase", "rule")},
        "verdict": result.verdict,
        "problem": result.problem,
        "finished": result.finished and has_result,
        "winners": result.winners if has_result else [],
        "scores": result.scores,
        "position": result.position,
        "story": [passage_data(one, names) for one in reading.stories[_OTHER]],
        "story_in_force": [passage_data(one, names) for one in reading.stories[_IN_FORCE]],
    }


def dispute_lines(found: Dispute) -> Iterator[str]:
    """What `dispute` prints: the rulings that the game hangs on, and how it goes under each reading."""
    resolved, rulings = found.outcome.resolved, found.depends_on
    speaker = Speaker(resolved.setting)
    yield f"{resolved.log.file}: {_headline(found, speaker)}"
    if all(one.changes in ([], ["position"]) for name in rulings for one in found.readings[name]):
        yield f"  {_outcome_text(found.outcome)}"
    for name in rulings:
        sentence = speaker.text(speaker.ruleset.rulings[name].sentence)
        yield from ("", f"{speaker.text(name, 'ruling')}{_(': ')}{sentence}")
        yield from indented(_ruling_lines(found.readings[name], speaker))
    harmless, text = [], _("'{ruling}' comes up in round {round}, but every reading ends the same.")
    for name in (name for name in found.readings if name not in rulings):
        if where := next((one.divergence for one in found.readings[name] if one.divergence), None):
            harmless.append(text.format(ruling=speaker.text(name, "ruling"), round=where.round))
    if harmless:
        yield from ("", *harmless) if rulings else indented(harmless)


def _headline(found: Dispute, writer: Writer) -> str:
    if not found.readings:
        return _("this game has no rulings, so there is no other reading to try")
    decisive, others = list[str](), list[str]()
    for name in found.depends_on:
        quoted = _("'{move}'").format(move=writer.text(name, "ruling"))
        (decisive if any(one.changes_result for one in found.readings[name]) else others).append(quoted)
    if decisive and others:
        text = _("the result hangs on {rulings}; only the last position hangs on {others}")
    elif decisive:
        text = _("the result hangs on {rulings}")
    elif others:
        text = _("no ruling changes the result; only the last position hangs on {others}")
    elif found.outcome.replay.missing:
        text = _("no other reading changes anything that is known, but one may matter in the log's gaps")
    else:
        text = _("no other reading of any ruling changes anything")
    return text.format(rulings=join_words(decisive), others=join_words(others))


def _ruling_lines(readings: list[ReadingOutcome], speaker: Speaker) -> Iterator[str]:
    """Lines for the reading in force, each that changes the outcome, and where the first such diverges."""
    played = next(reading for reading in readings if reading.in_force)
    others = [reading for reading in readings if reading.changes]
    text = _("As ruled ({reading}): {sentence}")
    yield text.format(reading=speaker.text(played.name, "reading"), sentence=played.sentence)
    yield from indented(_side_lines(others[0], _IN_FORCE, speaker))
    for reading in others:
        flag = ruling_flag(speaker.ruleset, reading.ruling, reading.name)
        yield _("Under the other reading ({flag}): {sentence}").format(flag=flag, sentence=reading.sentence)
        yield from indented(_side_lines(reading, _OTHER, speaker))
    if where := others[0].divergence:
        if where.phase is None:
            text = _("The readings part only in the scoring.")
        elif where.line:
            text = _("The readings part in {when}, at line {line}.")
        else:
            text = _("The readings part in {when}.")
        yield text.format(when=round_text(where.round), line=where.line)
        if where.rule:
            yield cite(speaker.ruleset, where.rule)


def _side_lines(reading: ReadingOutcome, side: int, speaker: Speaker) -> Iterator[str]:
    """What happens on only one side of a comparison, and how the game then ends."""
    story, outcome = reading.stories[side], (reading.played, reading.outcome)[side]
    yield from (passage.text for passage in story[:_DIFFERENCES_SHOWN])
    if reading.divergence and not any(reading.stories):
        # The stories can be identical, as when a rule only keeps a count, so show how the tables differ.
        for seat, name, sides in reading.divergence.differences[:_DIFFERENCES_SHOWN]:
            what, items = speaker.spoken_name(seat, name), join_words(sides[side] or sides[1 - side])
            text = _("{what} has {value}") if sides[side] else _("{what} lacks {value}")
            yield speaker.as_sentence(text.format(what=what, value=items))
    elif not story and not outcome.problem:
        yield _("That doesn't happen.") if side == _OTHER else _("Nothing else happens there.")
    if reading.changes != ["position"]:
        yield _outcome_text(outcome)


def _outcome_text(outcome: Outcome) -> str:
    if outcome.problem:
        return describe_problem(outcome.resolved, outcome.problem).summary
    result = describe_result(outcome)
    if outcome.finished:
        return _("In the end, {result} ({scores}).").format(result=result.headline, scores=result.score_list)
    return _("The game isn't over, and the scores so far are {scores}.").format(scores=result.score_list)
