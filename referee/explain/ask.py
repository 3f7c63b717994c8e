"""Answers a question of one line: it sets the table, and the game's own rules do the rest."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from referee.engine import flow, judge, scoring
from referee.engine.machine import Machine
from referee.engine.state import Setting, State
from referee.errors import Place, Undetermined, Unreadable
from referee.explain.futures import Future, future, in_every_case
from referee.explain.report import assumptions
from referee.explain.story import Passage, StoryBuilder, certain_lines, in_lines
from referee.explain.words.owed import owed_text
from referee.explain.words.result import sum_text
from referee.explain.words.rules import rule_lines, ruling_flag
from referee.explain.words.speaker import Speaker, in_a_row, without_stop
from referee.i18n import _
from referee.language.model import lines as ln
from referee.language.model.ruleset import Question, Ruleset, Stop, Weight
from referee.language.model.tree import notes
from referee.language.model.values import Origin, Unseen, snapshot, unknowns_in
from referee.logs import apply_position
from referee.logs.impossible import broken_rule
from referee.logs.notation.questions import Asked, read_question, with_example
from referee.logs.notation.read import reader_for
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import Writer, title
from referee.logs.position import Position
from referee.logs.script import Overrides
from referee.logs.setting import make_setting
from referee.replay.events import Event
from referee.replay.stepper import Recording, Stepper


@dataclass
class Branch:
    """One answer to what a player must choose, and what follows from it alone."""

    move: str
    story: list[Passage]
    task: str | None = None
    choices: list["Branch"] = field(default_factory=list)


@dataclass
class Ruled:
    """`short` is the answer without its reasons, and `story` what the `answer` doesn't say.

    Where a player has a `task`, what is `certain` happens with each of the `choices`.
    """

    setting: Setting
    answer: str
    short: str
    story: list[Passage] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    score: int | None = None
    task: str | None = None
    choices: list[Branch] = field(default_factory=list)
    certain: list[Passage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The other readings that would change it: each ruling's name, the reading's, and the ruled.
    others: list[tuple[str, str, "Ruled"]] = field(default_factory=list)
    # For a picture: the table as it was set, its play up to any choice, and the news of that.
    start: State | None = None
    played: Stepper | None = None
    news: list[Passage] = field(default_factory=list)

    @property
    def gist(self) -> object:
        return self.short, [passage.text for passage in (*self.story, *self.certain)], _gist(self.choices)


def _gist(choices: list[Branch]) -> object:
    return [(one.move, [passage.text for passage in one.story], _gist(one.choices)) for one in choices]


class _Refused(Unreadable):
    """The question's own words refuse it, so an example may help."""


def ask(machine: Machine, typed: str, overrides: Overrides) -> tuple[Question, Ruled]:
    asked = read_question(reader_for(machine, ()), typed)
    try:
        return asked.question, answer(seated(machine, asked, overrides), asked)
    except (_Refused, Undetermined) as error:
        helped = with_example(machine.ruleset, error.message, typed, asked.question)
        raise helped if isinstance(error, _Refused) else Undetermined(helped.message) from None


def seated(machine: Machine, asked: Asked, overrides: Overrides) -> Setting:
    return make_setting(machine, _players(machine.ruleset, asked), overrides.options, overrides.rulings)


def answer(setting: Setting, asked: Asked) -> Ruled:
    ruled = _ruled(setting, asked)
    for name, ruling in setting.ruleset.rulings.items():
        for reading in (reading for reading in ruling.readings if reading != setting.rulings[name]):
            with suppress(Unreadable, Undetermined):
                if (other := _ruled(setting.under({name: reading}), asked)).gist != ruled.gist:
                    ruled.others.append((name, reading, other))
    return ruled


def _players(ruleset: Ruleset, asked: Asked) -> list[str]:
    (fewest, most), names = ruleset.players, [translate(ruleset, name) for name in asked.question.players]
    count = max(fewest, min(most, len(names)), sum(phrase.per_player for phrase, _values in asked.parts))
    return [*names, *(_("player {number}").format(number=seat + 1) for seat in range(len(names), count))][
        :count
    ]


def _ruled(setting: Setting, asked: Asked) -> Ruled:
    try:
        (stepper := set_table(setting, asked)).take_care(Recording.TRACE)
        start = stepper.kept_table()
        ruled = _scored(stepper) if asked.question.stop is Stop.SCORE else _played(stepper, asked)
        ruled.start, ruled.played = start, stepper
        return ruled
    except Unseen as unseen:
        speaker, origin = Speaker(setting, named=False), unseen.unknown.origin
        what = speaker.owned(None, speaker.word_for(origin.name if origin else unseen.unknown.type.name))
        cause = _("I can't tell, because the question doesn't give {value}").format(value=what)
        raise Undetermined(cause) from None


def set_table(setting: Setting, asked: Asked) -> Stepper:
    stepper, writer = Stepper(setting), Writer(setting)
    position = Position(Place("", 0), 1, setting.ruleset.phases[asked.question.start].name)
    stepper.use(state := apply_position.start(setting, position, stepper.unknown))
    state.has_unknowns, seats = True, itertools.count()
    for phrase, values in asked.parts:
        if refusal := state.run(
            phrase.kind.apply, next(seats) if phrase.per_player else 0, *snapshot(list(values))
        ):
            raise _Refused(writer.message(refusal))
    for seat, part, holder in state.fields():
        for unknown in (one for one in unknowns_in(holder[part.index]) if one.origin is None):
            unknown.origin = Origin(0, seat, part.name, None, state.round)
            unknown.type = (
                part.type.core
                if holder[part.index] is unknown or not setting.ruleset.is_changeable(part.type)
                else unknown.type
            )
    if objection := broken_rule(state):
        raise Unreadable(
            _("this position can't exist: {cause}").format(cause=writer.message(objection.message))
        )
    state.remarks = []
    return stepper


def _scored(stepper: Stepper) -> Ruled:
    state, speaker = stepper.state, Speaker(stepper.setting, named=False)
    state.ended = ""
    score = scoring.score(state, 0)
    stepper.take_remarks()
    if score is None:
        text = _("No score: that player is out.")
        return Ruled(
            stepper.setting,
            text,
            text,
            rules=[firing.rule for firing in stepper.trace.take()[:1]] if stepper.trace else [],
        )
    text = speaker.whole(
        _("{what}: {value}").format(what=score.total, value=sum_text(speaker, score)) if score.parts else "0"
    )
    rules = list(dict.fromkeys(part.rule for part in score.parts))
    return Ruled(
        stepper.setting, text, str(score.total), [], rules, score.total, notes=list(assumptions(stepper))
    )


def _played(stepper: Stepper, asked: Asked) -> Ruled:
    question, values, setting = asked.question, asked.parts[0][1], stepper.setting

    def tell(events: list[Event]) -> list[Passage]:
        return StoryBuilder(setting, named=False).tell(events, Weight.PLAIN, paths=True)

    def far_enough(state: State) -> bool:
        past = (state.round, state.phase) > (1, question.stop_in)
        return past or (question.stop is Stop.START and state.phase == question.stop_in and state.begun)

    if question.move:
        _make_move(stepper, asked)
    found = future(stepper, far_enough) if question.stop else Future(stepper)
    teller, told = StoryBuilder(setting, named=False), tell(found.events)
    # The players are stand-ins, so what they do to get there goes without saying.
    story = [passage for passage in told if not passage.about_a_player or passage.weight is Weight.NEWS]
    rules = [rule for passage in story for rule in passage.rules]
    if found.owed and not stepper.state.owed:
        cause = _("I can't tell, because {owed}").format(owed=owed_text(teller, found.owed))
        raise Undetermined(cause)
    if said := stepper.state.spoken(question.answers, 0, values):
        short = teller.say(said)
        reasons = [
            text for one in story for text in (one.reasons if one.weight is Weight.NEWS else [one.lead])
        ]
        ruled = Ruled(setting, teller.explained(short, reasons), short)
    else:
        text = story[0].text if story else _("Nothing happens.")
        ruled = Ruled(setting, text, text, story[1:])
    ruled.news = [passage for passage in told if passage.weight is Weight.NEWS]
    ruled.certain = in_every_case(found, tell)
    ruled.task, ruled.choices = _choices(found, [], tell, {passage.text for passage in ruled.certain})
    later = (passage for choice in ruled.choices for passage in choice.story)
    ruled.rules = list(
        dict.fromkeys([*rules, *(rule for one in (*later, *ruled.certain) for rule in one.rules)])
    )
    return ruled


def _make_move(stepper: Stepper, asked: Asked) -> None:
    """Only what the move itself does is told."""
    question, setting = asked.question, stepper.setting
    kind = setting.ruleset.moves[question.move or ""]
    values = tuple(stepper.state.run(function, 0, *asked.parts[0][1]) for function in question.values)
    future(stepper, lambda state: not flow.due(state) or state.round > 1)
    stepper.history.clear()
    offer = judge.find_offer(stepper.state, 0, kind, values)
    foul = stepper.play(0, offer, values) if offer else None
    if foul or not offer:
        cause = Writer(setting).message(foul.message) if foul else _("these rules don't let that be played")
        raise _Refused(cause)


def _choices(
    found: Future, before: list[Event], tell: Callable[[list[Event]], list[Passage]], certain: set[str]
) -> tuple[str | None, list[Branch]]:
    """A piece's path is told from its start for each choice."""
    if not found.owed:
        return None, []
    speaker, choices, before = Speaker(found.stepper.setting, named=False), [], before + found.events
    told = {passage.text for passage in tell(before)}
    for one in found.choices:
        move = one.events[0].move
        assert move
        own = [e for e in one.events if e.move or any(passage.text not in certain for passage in tell([e]))]
        story = [passage for passage in tell(before + own) if passage.text not in told | certain]
        choices.append(
            Branch(speaker.move(move.kind, move.values), story, *_choices(one, before, tell, certain))
        )
    return speaker.whole(owed_text(speaker, found.owed)), choices


def answer_lines(ruled: Ruled) -> Iterator[str]:
    writer, own = Writer(ruled.setting), list(_lines(ruled))
    yield from own
    for name, reading, other in ruled.others:
        flag, sentence = (
            ruling_flag(writer.ruleset, name, reading),
            writer.text(writer.ruleset.rulings[name].readings[reading]),
        )
        yield _("A ruling changes this. With {flag} ({sentence}):").format(
            flag=flag, sentence=without_stop(sentence)
        )
        yield from (
            f"  {line}" for line in [line for line in _lines(other) if line not in own] or [other.answer]
        )
    yield from (_("note: {text}").format(text=note) for note in ruled.notes)
    yield from (line for rule in ruled.rules for line in rule_lines(writer, rule))


def _lines(ruled: Ruled) -> Iterator[str]:
    yield ruled.answer
    yield from in_lines(ruled.story)
    yield from _choice_lines(ruled.task, ruled.choices)
    yield from certain_lines(ruled.certain)


def _choice_lines(task: str | None, choices: list[Branch]) -> Iterator[str]:
    if task:
        yield task
    for choice in choices:
        yield "  - " + (in_a_row(passage.text for passage in choice.story) or choice.move)
        yield from (f"    {line}" for line in _choice_lines(choice.task, choice.choices))


def answer_data(ruled: Ruled) -> dict[str, Any]:
    def story(passages: list[Passage]) -> list[dict[str, Any]]:
        return [{"text": passage.text, "rules": passage.rules} for passage in passages]

    def choices(branches: list[Branch]) -> list[dict[str, Any]]:
        return [
            {"move": one.move, "story": story(one.story), "owed": one.task, "choices": choices(one.choices)}
            for one in branches
        ]

    return {
        "answer": ruled.answer,
        "score": ruled.score,
        "story": story(ruled.story),
        "owed": ruled.task,
        "choices": choices(ruled.choices),
        "certain": story(ruled.certain),
        "rules": ruled.rules,
        "notes": ruled.notes,
        "rulings": [
            {"ruling": name, "reading": reading, **answer_data(other)}
            for name, reading, other in ruled.others
        ],
    }


def examples_data(ruleset: Ruleset) -> list[dict[str, Any]]:
    lines = {str(line.name): line for line in ruleset.tree.declarations(ln.QuestionLine)}
    return [
        {
            "name": name,
            "examples": [translate(ruleset, example) for example in question.examples],
            "notes": [translate(ruleset, note.text) for note in notes(lines[name])],
        }
        for name, question in ruleset.questions.items()
    ]


def example_lines(ruleset: Ruleset, command: str) -> Iterator[str]:
    yield _("Questions that {game} can answer, for example:").format(game=title(ruleset))
    for question in examples_data(ruleset):
        yield from (f"  {command} {example}" for example in question["examples"])
        yield from (f"    {note}" for note in question["notes"])
