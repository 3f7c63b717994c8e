"""The first step at which two replays of one log go different ways."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from referee.engine.state import State
from referee.engine.trace import Firing
from referee.explain.checking import headline, score_list
from referee.explain.report import Report, report
from referee.explain.story import Passage, StoryBuilder, passage_data
from referee.explain.words.owed import round_text
from referee.explain.words.problems import problem_text
from referee.explain.words.rules import cite, ruling_flag
from referee.explain.words.speaker import Speaker, listed
from referee.i18n import _
from referee.language.model.ruleset import Weight
from referee.language.model.values import Unseen
from referee.logs.entries import Entry
from referee.logs.notation.write import Writer
from referee.logs.position import sorted_position
from referee.logs.script import Script
from referee.replay.driver import Ending, Replay
from referee.replay.events import Event, Fouled, News, Scored
from referee.replay.outcome import Outcome, conclude, play
from referee.replay.stepper import Recording
from referee.replay.tracing import of_round


class Contrast(NamedTuple):
    """One key of the table, in each replay. Of a list, only the items that the other lacks."""

    player: str | None
    key: str
    one: list[str]
    other: list[str]


class Parting(NamedTuple):
    """`rule` is the one that asked for the ruling there. `phase` is None in the scoring."""

    line: int | None
    round: int
    phase: str | None
    rule: str | None
    contrasts: list[Contrast]


class _Moment(NamedTuple):
    """An event, the table after it, and what else it came to. Where the replay stopped, there is no table."""

    event: Event
    state: State | None
    result: object = None


class _Source(NamedTuple):
    """A moment is number `at` among those of an entry, or with None, of the log's end."""

    start: Replay
    entry: Entry | None
    at: int


def parting(one: Script, other: Script, ruling: str) -> Parting | None:
    """The two scripts differ in their reading of that ruling."""
    for (first, mine), (second, theirs) in zip(_moments(one), _moments(other), strict=False):
        if not _alike(first, second):
            a, b = first.event, second.event
            firings = _firings(one, mine) + _firings(other, theirs)
            rule = next((firing.rule for firing in firings if ruling in firing.rulings), None)
            alike = type(a) is type(b)
            contrasts = (
                list(_contrasts(first.state, second.state)) if alike and first.state and second.state else []
            )
            return Parting(a.line, a.round, None if isinstance(a, Scored) else a.phase, rule, contrasts)
    return None


def _moments(script: Script) -> Iterator[tuple[_Moment, _Source]]:
    """An entry at a time, so that a long log takes little memory and is left where it parts."""
    replay = Replay(script.setting, script.position, Recording.ROLLBACK)
    for entry in [*script.entries, None]:
        start = replay.checkpoint()
        moments, over = _play(script, replay, entry)
        yield from ((moment, _Source(start, entry, at)) for at, moment in enumerate(moments))
        if over:
            break


def _firings(script: Script, source: _Source) -> list[Firing]:
    """Tracing is slow, so only this entry is played again with it."""
    source.start.stepper.take_care(Recording.TRACE)
    moments, _over = _play(script, source.start, source.entry)
    return moments[source.at].event.firings


def _play(script: Script, replay: Replay, entry: Entry | None) -> tuple[list[_Moment], bool]:
    """The moments of one entry, and whether the replay stops there."""
    moments = []

    def keep(news: News) -> None:
        if isinstance(news, Event):
            moments.append(_Moment(news, replay.state.copy()))

    problem = replay.run([entry], observer=keep) if entry else replay.run((), Ending.RUN_ON, keep)
    if problem:
        stop = Event(problem.line, replay.state.round, replay.state.phase_name)
        moments.append(_Moment(stop, None, problem.verdict))
    elif entry:
        return moments, False
    if (outcome := conclude(script, replay, problem)).begun:
        totals = [score.total if score else None for score in outcome.scores]
        scored = replay.history[-1] if replay.stepper.trace else replay.stepper.event(Scored)
        moments.append(_Moment(scored, replay.state, (totals, outcome.result.winners)))
    return moments, True


def _alike(one: _Moment, other: _Moment) -> bool:
    first, second = _summary(one), _summary(other)
    try:
        return first == second
    except Unseen:
        # As text, one unknown value is like another.
        return repr(first) == repr(second)


def _summary(moment: _Moment) -> object:
    state = moment.state
    table = state and (state.ended, state.seats, state.to_move, state.owed, state.game, state.players)
    return type(moment.event), moment.result, table


def _contrasts(one: State, other: State) -> Iterator[Contrast]:
    writer = Writer(one.setting)
    for (seat, field, mine), (_seat, _field, theirs) in zip(one.fields(), other.fields(), strict=True):
        if field.noted:
            continue
        sides = []
        for value in (mine[field.index], theirs[field.index]):
            if type(value) is dict:
                sides.append([writer.value(field.type, {key: item}) for key, item in value.items()])
            elif field.type.is_list and type(value) is list and not field.ordered:
                sides.append([writer.value(field.type.inner, item) for item in value])
            else:
                sides.append([writer.value(field.type, value)])
        first, second = (Counter(filter(None, side)) for side in sides)
        if first != second:
            player = None if seat is None else one.setting.names[seat]
            yield Contrast(player, field.name, [*(first - second).elements()], [*(second - first).elements()])


@dataclass
class Reading:
    """The log under one reading. `changes` says which of verdict, winners, scores and position differ."""

    ruling: str
    name: str
    outcome: Outcome
    played: Outcome
    changes: list[str]

    @property
    def in_force(self) -> bool:
        return self.outcome is self.played

    @property
    def winners(self) -> list[str]:
        """Nobody is named where the log can't be followed to its end."""
        names = self.outcome.script.setting.names
        return [] if self.outcome.problem else [names[seat] for seat in self.outcome.result.winners]

    @property
    def changes_result(self) -> bool:
        """Scores are no result until the game is over."""
        over = self.outcome.finished or self.played.finished
        return bool({"verdict", "winners", *(["scores"] if over else [])} & set(self.changes))

    @cached_property
    def stories(self) -> tuple[list[Passage], list[Passage]]:
        """What happens only as played, and only under this reading, in the round where they part."""
        if not (parted := self.parting):
            return [], []
        one, other = (
            StoryBuilder(script.setting).tell(
                (
                    event
                    for event in of_round(script, parted.round)
                    if event.round == parted.round and not isinstance(event, Fouled)
                ),
                Weight.PLAIN,
                paths=True,
            )
            for script in (self.played.script, self.outcome.script)
        )
        return _only(one, other), _only(other, one)

    @cached_property
    def parting(self) -> Parting | None:
        """Where play first goes another way, even if it ends the same. Finding it takes two more replays."""
        found = None if self.in_force else parting(self.played.script, self.outcome.script, self.ruling)
        if found and found.line:
            # A line that had run ahead can fail by a step that a later line set off.
            lines = [
                one.problem.line for one in (self.played, self.outcome) if one.problem and one.problem.line
            ]
            return found._replace(line=min([found.line, *lines]))
        return found


@dataclass
class Dispute:
    """`outcome` is the log under its own rulings, and `readings` has every reading of every ruling."""

    outcome: Outcome
    readings: dict[str, list[Reading]]

    @property
    def depends_on(self) -> list[str]:
        return [name for name, readings in self.readings.items() if any(one.changes for one in readings)]


def _only(story: list[Passage], other: list[Passage]) -> list[Passage]:
    texts = {passage.text for passage in other}
    return [passage for passage in story if passage.text not in texts]


def dispute(script: Script, played: Outcome | None = None) -> Dispute:
    """`played` is the log's outcome, where that is at hand."""
    played = played or play(script)
    ending, found = _ending(played), Dispute(played, {})
    for name, ruling in script.setting.ruleset.rulings.items():
        found.readings[name] = []
        for reading in ruling.readings:
            outcome = (
                played if script.setting.rulings[name] == reading else play(script.under({name: reading}))
            )
            other = ending if outcome is played else _ending(outcome)
            changes = [key for key in ending if other[key] != ending[key]]
            found.readings[name].append(Reading(name, reading, outcome, played, changes))
    return found


def _ending(outcome: Outcome) -> dict[str, Any]:
    return {
        "verdict": (outcome.verdict, outcome.problem.line if outcome.problem else None),
        "winners": outcome.result.winners,
        "scores": [score.total if score else None for score in outcome.scores],
        "position": sorted_position(outcome.state) if outcome.begun else None,
    }


_DIFFERENCES = 4


def dispute_data(found: Dispute) -> dict[str, Any]:
    script = found.outcome.script
    writer, played = Writer(script.setting), report(found.outcome)
    rulings = [
        {
            "name": name,
            "sentence": writer.text(writer.ruleset.rulings[name].sentence),
            "in_force": script.setting.rulings[name],
            "readings": [_reading_data(reading, writer) for reading in readings],
        }
        for name, readings in found.readings.items()
    ]
    return _data(played, found.depends_on, rulings)


def unreadable_data(result: Report) -> dict[str, Any]:
    """`depends_on` is null and not empty, as nothing was tried."""
    return _data(result, None, [])


def _data(result: Report, depends_on: list[str] | None, rulings: list[dict[str, Any]]) -> dict[str, Any]:
    head = {key: getattr(result, key) for key in ("file", "game", "verdict", "problem")}
    return head | {"depends_on": depends_on, "rulings": rulings}


def _reading_data(reading: Reading, writer: Writer) -> dict[str, Any]:
    result, parted = report(reading.outcome), reading.parting
    return {
        "name": reading.name,
        "sentence": _sentence(reading, writer),
        "changes": reading.changes,
        "parts_at": parted
        and {"line": parted.line, "round": parted.round, "phase": parted.phase, "rule": parted.rule},
        "verdict": result.verdict,
        "problem": result.problem,
        "finished": result.finished and not result.problem,
        "winners": reading.winners,
        "scores": result.scores,
        "position": result.position,
        "story": [passage_data(one, writer.setting.names) for one in reading.stories[1]],
        "story_in_force": [passage_data(one, writer.setting.names) for one in reading.stories[0]],
    }


def dispute_lines(found: Dispute) -> Iterator[str]:
    script, names = found.outcome.script, found.depends_on
    writer = Writer(script.setting)
    yield f"{script.log.file}: {_headline(found, writer)}"
    if all(one.changes in ([], ["position"]) for name in names for one in found.readings[name]):
        yield f"  {_outcome(found.outcome)}"
    for name in names:
        yield ""
        yield f"{writer.text(name, 'ruling')}{_(': ')}{writer.text(writer.ruleset.rulings[name].sentence)}"
        yield from (f"  {line}" for line in _ruling(found.readings[name], writer))
    if others := list(_others(found, writer)):
        yield from ("", *others) if names else (f"  {line}" for line in others)


def _headline(found: Dispute, writer: Writer) -> str:
    if not found.readings:
        return _("this game has no rulings, so there is no other reading to try")
    decisive = [name for name in found.depends_on if any(one.changes_result for one in found.readings[name])]
    rulings, others = (
        listed([_("'{move}'").format(move=writer.text(name, "ruling")) for name in names])
        for names in (decisive, [name for name in found.depends_on if name not in decisive])
    )
    if rulings and others:
        return _("the result hangs on {rulings}; only the last position hangs on {others}").format(
            rulings=rulings, others=others
        )
    if rulings:
        return _("the result hangs on {rulings}").format(rulings=rulings)
    if others:
        return _("no ruling changes the result; only the last position hangs on {others}").format(
            others=others
        )
    return _("no other reading of any ruling changes anything")


def _ruling(readings: list[Reading], writer: Writer) -> Iterator[str]:
    played = next(reading for reading in readings if reading.in_force)
    others = [reading for reading in readings if reading.changes]
    first = others[0]
    yield _("As ruled ({reading}): {sentence}").format(
        reading=writer.text(played.name, "reading"), sentence=_sentence(played, writer)
    )
    yield from (f"  {line}" for line in _side(first, 0, writer))
    for reading in others:
        flag = ruling_flag(writer.ruleset, reading.ruling, reading.name)
        yield _("Under the other reading ({flag}): {sentence}").format(
            flag=flag, sentence=_sentence(reading, writer)
        )
        yield from (f"  {line}" for line in _side(reading, 1, writer))
    if first.parting:
        yield _parting_text(first.parting)
        if first.parting.rule:
            yield cite(writer.ruleset, first.parting.rule)


def _side(reading: Reading, side: int, writer: Writer) -> Iterator[str]:
    """What happens on the table as played (0), or under the reading (1), and how that ends."""
    story, outcome = reading.stories[side], (reading.played, reading.outcome)[side]
    yield from (passage.text for passage in story[:_DIFFERENCES])
    if reading.parting and not any(reading.stories):
        yield from (_contrast(one, side, writer) for one in reading.parting.contrasts[:_DIFFERENCES])
    elif not story and not outcome.problem:
        yield _("That doesn't happen.") if side else _("Nothing else happens there.")
    if reading.changes != ["position"]:
        yield _outcome(outcome)


def _sentence(reading: Reading, writer: Writer) -> str:
    return writer.text(writer.ruleset.rulings[reading.ruling].readings[reading.name])


def _outcome(outcome: Outcome) -> str:
    if not (problem := outcome.problem):
        result = report(outcome)
        form = (
            _("In the end, {result} ({scores}).")
            if outcome.finished
            else _("The game isn't over, and the scores so far are {scores}.")
        )
        return form.format(result=headline(result), scores=score_list(result, outcome))
    verdict, message = _(problem.verdict), problem_text(Writer(outcome.script.setting), problem)
    form = _("{verdict} at line {line}: {message}") if problem.line else "{verdict}: {message}"
    return form.format(verdict=verdict, line=problem.line, message=message)


def _parting_text(parted: Parting) -> str:
    if parted.phase is None:
        return _("The readings part only in the scoring.")
    text = (
        _("The readings part in {when}, at line {line}.")
        if parted.line
        else _("The readings part in {when}.")
    )
    return text.format(when=round_text(parted.round), line=parted.line)


def _contrast(contrast: Contrast, side: int, writer: Writer) -> str:
    """For rules that leave the story alike, such as those that only keep a count."""
    speaker, items = Speaker(writer.setting), (contrast.one, contrast.other)[side]
    seat = None if contrast.player is None else writer.setting.names.index(contrast.player)
    what = speaker.owned(seat, speaker.word_for(contrast.key))
    form = _("{what} has {value}") if items else _("{what} lacks {value}")
    return speaker.whole(form.format(what=what, value=listed(items or contrast.one or contrast.other)))


def _others(found: Dispute, writer: Writer) -> Iterator[str]:
    for name, readings in found.readings.items():
        if name not in found.depends_on and (
            parted := next((one.parting for one in readings if one.parting), None)
        ):
            text = _("'{ruling}' comes up in round {round}, but every reading ends the same.")
            yield text.format(ruling=writer.text(name, "ruling"), round=parted.round)
