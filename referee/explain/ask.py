"""`ask`: answers a question about a table by running the rules on it."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import zip_longest

from referee.engine import flow, judge, scoring
from referee.engine.machine import Machine
from referee.engine.state import Setting, State
from referee.engine.table import Foul
from referee.errors import Place, Undetermined, Unreadable
from referee.explain.futures import Future, common_passages, explore_choices
from referee.explain.question_table import (
    NotOpen,
    QuestionRefused,
    question_setting,
    reach_move,
    refuse_contradictions,
    set_table,
)
from referee.explain.report import assumptions
from referee.explain.story import Passage, StoryBuilder, inevitable_story_lines, passage_lines
from referee.explain.words.owed import owed_text
from referee.explain.words.result import score_text, sum_text, tie_break_text, winners_text
from referee.explain.words.rules import other_readings
from referee.explain.words.speaker import Speaker, join_sentences, with_detail
from referee.i18n import _
from referee.language.model.ruleset import Stop
from referee.language.model.terms import Weight
from referee.language.model.types import NUMBER
from referee.language.model.values import Unseen
from referee.logs import apply_position
from referee.logs.notation.questions import ParsedQuestion, read_question, with_example
from referee.logs.notation.read import cached_reader
from referee.logs.notation.write import Writer
from referee.logs.position import Position
from referee.logs.resolve import Overrides
from referee.replay.events import Event
from referee.replay.stepper import Recording, Stepper


@dataclass
class Branch:
    """One move that a player may choose, with the story that is specific to that choice."""

    move: str
    story: list[Passage]
    task: str | None = None
    choices: list["Branch"] = field(default_factory=list)


@dataclass
class Answer:
    """The answer to a question. `short` is `answer` without its reasons; `story` is what else happens.

    If a player must choose, `task` says so, and `certain` is what happens under all of the `choices`.
    """

    setting: Setting
    asked: ParsedQuestion
    answer: str = ""
    short: str = ""
    story: list[Passage] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    score: int | None = None
    # Whether the move that was tried is a foul, and whether it would be one on any table.
    is_foul: bool = False
    holds_anywhere: bool = False
    task: str | None = None
    choices: list[Branch] = field(default_factory=list)
    certain: list[Passage] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # (ruling name, reading name, answer) for each other reading that gives a different answer.
    others: list[tuple[str, str, "Answer"]] = field(default_factory=list)
    # For drawing: the initial table, the stepper that played up to any choice, and the resulting news.
    start: State | None = None
    played: Stepper | None = None
    news: list[Passage] = field(default_factory=list)

    @property
    def read_as(self) -> str:
        """The question as it was read, in the ruleset's notation."""
        writer, (_question, parts, seats, _names, move) = Writer(self.setting), self.asked

        def owned(seat: int | None, text: str) -> str:
            return text if seat is None else with_detail(self.setting.names[seat], text)

        texts, last = [], None
        for (phrase, values), seat in zip_longest(parts, seats):
            text = writer.move(phrase.kind, values)
            if text.startswith("1 ") and phrase.forms[0].removesuffix("s") in phrase.forms[1:]:
                text = text.removesuffix("s")
            if not phrase.kind.apply and phrase.kind.name:
                text = writer.name(phrase.kind.name) + text.removeprefix(phrase.kind.name)
            texts.append(owned(seat if seat != last else None, text))
            last = seat
        table = _(", ").join(filter(None, texts))
        tried = move and owned(move[0], writer.move(move[1], move[2]))
        both = _("{table}, then {move}").format(table=table, move=tried)
        return both if table and tried else tried or table


def ask(machine: Machine, typed: str, overrides: Overrides) -> Answer:
    """Reads a question in the ruleset's notation, and answers it."""
    return answer_read(machine, read_question(cached_reader(machine, ()), typed), overrides, typed)


def answer_read(machine: Machine, asked: ParsedQuestion, overrides: Overrides, typed: str) -> Answer:
    """Answers a question that has been read. If it can't, the error has an example like what was `typed`."""
    try:
        setting = question_setting(machine, asked, overrides)
        refuse_contradictions(setting, asked)
        return answer_question(setting, asked)
    except (QuestionRefused, Undetermined) as error:
        message = with_example(machine.ruleset, error.message, typed, asked.question)
        raise (Unreadable if isinstance(error, QuestionRefused) else Undetermined)(message) from None


def answer_question(setting: Setting, asked: ParsedQuestion) -> Answer:
    """Answers a question, and notes each other reading that would change the answer."""
    watched = setting.with_rulings({})
    looked_up = watched.watch_rulings()
    found = _answer_once(watched, asked)
    for ruling, reading in other_readings(setting):
        if ruling not in looked_up:
            continue
        # Another reading may refuse the question, need a value that it omits, or have a bug of its own.
        with suppress(Unreadable, Undetermined):
            other = _answer_once(setting.with_rulings({ruling: reading}), asked)
            if _gist(other) != _gist(found):
                found.others.append((ruling, reading, other))
    return found


def _answer_once(setting: Setting, asked: ParsedQuestion) -> Answer:
    try:
        if asked.move:
            return _trial_answer(setting, asked)
        (stepper := set_table(setting, asked)).set_recording(Recording.TRACE)
        start = stepper.traced_table()
        found = (_score_answer if asked.question.stop is Stop.SCORE else _play_answer)(stepper, asked)
    except Unseen as unseen:
        cause = _("I can't tell, because the question doesn't give {value}")
        raise Undetermined(cause.format(value=_missing(setting, asked, unseen))) from None
    found.start, found.played = start, stepper
    return found


def _missing(setting: Setting, asked: ParsedQuestion, unseen: Unseen) -> str:
    """Names the value that a question leaves out."""
    speaker, origin = Speaker(setting, named=bool(asked.names)), unseen.unknown.origin
    is_owned = origin and (asked.names or (origin.seat and asked.question.stop is Stop.SCORE))
    name = origin.name if origin else unseen.unknown.type.name
    return speaker.spoken_name(origin.seat if origin and is_owned else None, name)


def _gist(found: Answer | Branch) -> object:
    """A key for comparing answers, which ignores their reasons."""
    head, certain = (found.short, found.certain) if isinstance(found, Answer) else (found.move, [])
    return head, [passage.text for passage in (*found.story, *certain)], [*map(_gist, found.choices)]


def _score_answer(stepper: Stepper, asked: ParsedQuestion) -> Answer:
    """Gives the first player's score, or compares two or more final tables, with the tie-break."""
    state, setting = stepper.state, stepper.setting
    speaker, found = Speaker(setting, named=False), Answer(setting, asked)
    state.ended = ""
    if asked.names:
        result = scoring.result(state, scores := scoring.scores(state))
        sums = [score_text(speaker, seat, score).sentence for seat, score in enumerate(scores)]
        found.short, tie = winners_text(setting, result), tie_break_text(setting, result)
        found.answer = join_sentences(map(speaker.as_sentence, [with_detail(found.short, tie), *sums]))
        rules = [part.rule for score in scores if score for part in score.parts]
        if winning := setting.ruleset.winning:
            rules.insert(0 if tie else len(rules), winning.rule)
    elif score := scoring.score(state, 0, alone=True):
        found.score, found.short = score.total, str(score.total)
        found.answer = speaker.as_sentence(with_detail(score.total, sum_text(speaker, score)))
        rules = [part.rule for part in score.parts]
    else:
        found.answer = found.short = _("No score: that player is out.")
        found.rules = [firing.rule for firing in stepper.trace.take()[:1]] if stepper.trace else []
        return found
    stepper.take_remarks()
    found.rules, found.notes = list(dict.fromkeys(rules)), list(assumptions(stepper))
    # A table of only numbers may have left things out, so say what the ruleset makes of that.
    if all(slot.type.name == NUMBER.name for phrase, _values in asked.parts for slot in phrase.kind.slots):
        found.notes += map(speaker.text, asked.question.notes)
    if setting.ruleset.teams and not asked.names:
        text = _("This is one player's share. Ask for each of the others in the team, and add them up.")
        found.notes.append(text)
    return found


def _play_answer(stepper: Stepper, asked: ParsedQuestion) -> Answer:
    """Plays on as far as the question asks, and answers with what happens."""
    question, values, setting = asked.question, asked.parts[0][1], stepper.setting

    def far_enough(state: State) -> bool:
        past = (state.round, state.phase) > (1, question.stop_in)
        return past or (question.stop is Stop.START and state.phase == question.stop_in and state.begun)

    if question.move:
        _make_move(stepper, asked)
    ahead = explore_choices(stepper, far_enough) if question.stop else Future(stepper)
    speaker, found = Speaker(setting, named=False), _tell_future(ahead, asked)
    if ahead.owed and not stepper.state.owed:
        cause = _("I can't tell, because {owed}").format(owed=owed_text(speaker, ahead.owed))
        raise Undetermined(cause)
    if saying := stepper.state.first_saying(question.answers, 0, values):
        found.short, reasons = speaker.say(saying), list[str]()
        for passage in found.story:
            reasons += passage.reasons if passage.weight is Weight.NEWS else [passage.main_clause]
        found.answer, found.story = speaker.with_reasons(found.short, reasons), []
    else:
        found.answer = found.short = found.story.pop(0).text if found.story else _("Nothing happens.")
    return found


def _tell_future(ahead: Future, asked: ParsedQuestion) -> Answer:
    """An answer that has all that happens, with any choices and its rules, but no headline yet."""
    setting = ahead.stepper.setting

    def tell(events: list[Event]) -> list[Passage]:
        return StoryBuilder(setting, named=any(asked.names)).tell(events, Weight.PLAIN, paths=True)

    found, told = Answer(setting, asked), tell(ahead.events)
    # The players are only stand-ins, so omit their own actions unless those are news or what was asked.
    found.story = [one for one in told if asked.move or not one.about_a_player or one.weight is Weight.NEWS]
    found.news = [passage for passage in told if passage.weight is Weight.NEWS]
    if ahead.stepper.state.owed:
        found.certain = common_passages(ahead, tell)
        found.task, found.choices = _branches(ahead, [], tell, {passage.text for passage in found.certain})
    shown = [*found.story, *(passage for choice in found.choices for passage in choice.story), *found.certain]
    found.rules = list(dict.fromkeys(rule for passage in shown for rule in passage.rules))
    return found


def _trial_answer(setting: Setting, asked: ParsedQuestion) -> Answer:
    """Tries the question's move, and if it is allowed, plays on until somebody has a real decision."""
    assert asked.move
    named, kind, values = asked.move
    bare = apply_position.make_table(setting, Position(Place("", 0), 1))
    anywhere = judge.judge_anywhere(bare, named or 0, kind, values)
    try:
        stepper, seat, offer = reach_move(setting, asked)
    except NotOpen:
        return _not_open_answer(setting, asked, anywhere)
    speaker, start = Speaker(setting, named=any(asked.names)), stepper.traced_table()
    move, found = speaker.move(kind, values), Answer(setting, asked)
    if foul := judge.judge(stepper.state.copy(), seat, offer, values):
        found.short = _("not allowed: {cause}").format(cause=speaker.message(foul.message))
        found.rules, found.is_foul = list(filter(None, [foul.rule or offer.rule])), True
    else:
        try:
            stepper.play(seat, offer, values)
            # A move that calls for choices is followed to their end, as each would tell the rest again.
            asks = bool(stepper.state.owed)
            ahead = explore_choices(stepper, lambda state: not state.owed if asks else state.round > 1)
            found = _tell_future(ahead, asked)
        except Unseen as unseen:
            cause = _("I can't tell what follows, because the question doesn't give {value}.")
            found.notes = [cause.format(value=_missing(setting, asked, unseen))]
        found.short = _("allowed: {move}").format(move=move)
        found.rules = list(dict.fromkeys(filter(None, [*found.rules, offer.rule or kind.rule])))
    found.answer, found.start, found.played = speaker.as_sentence(found.short), start, stepper
    found.holds_anywhere = bool(foul and anywhere and foul.rule == anywhere.rule)
    return found


def _not_open_answer(setting: Setting, asked: ParsedQuestion, anywhere: Foul | None) -> Answer:
    """Refuses a move that nothing on the table calls for, unless the question leaves that open."""
    assert asked.move
    (named, kind, _values), speaker = asked.move, Speaker(setting, named=False)
    player, seats = setting.names[named or 0], zip(asked.parts, asked.seats, strict=False)
    if anywhere:
        cause, rules = speaker.message(anywhere.message), [anywhere.rule]
    elif not asked.parts[1:]:
        raise Undetermined(_("I can't tell, because the question doesn't give the table"))
    elif named is not None and any(phrase.per_player and seat is None for (phrase, _values), seat in seats):
        cause = _("I can't tell, because the question doesn't say which is {player}'s")
        raise Undetermined(cause.format(player=player))
    else:
        cause = _("on this table, {player} isn't to make that move").format(player=player)
        steps = (step for phase in setting.ruleset.phases for step in phase.steps if kind.name in step.moves)
        rules = [*(step.rule for step in steps), kind.rule]
    text = speaker.as_sentence(_("not allowed: {cause}").format(cause=cause))
    cited = [*filter(None, rules)][:1]
    return Answer(setting, asked, text, text, rules=cited, is_foul=True, holds_anywhere=bool(anywhere))


def _make_move(stepper: Stepper, asked: ParsedQuestion) -> None:
    """Makes the question's move, and leaves in the history only what that move does."""
    question, setting = asked.question, stepper.setting
    kind = setting.ruleset.moves[question.move or ""]
    values = tuple(stepper.state.run(function, 0, *asked.parts[0][1]) for function in question.values)
    explore_choices(stepper, lambda state: not flow.next_transition(state) or state.round > 1)
    stepper.history.clear()
    offer = judge.find_offer(stepper.state, 0, kind, values)
    foul = stepper.play(0, offer, values) if offer else None
    if foul or not offer:
        cause = Writer(setting).message(foul.message) if foul else _("these rules don't let that be played")
        raise QuestionRefused(cause)


def _branches(
    found: Future, before: list[Event], tell: Callable[[list[Event]], list[Passage]], certain: set[str]
) -> tuple[str | None, list[Branch]]:
    """The next choice's prompt, and a Branch for each option. A piece's path is told from its start."""
    if not found.owed:
        return None, []
    speaker, choices, before = Speaker(found.stepper.setting, named=False), [], before + found.events
    told = Counter(passage.text for passage in tell(before))
    for one in found.choices:
        move = one.events[0].move
        assert move
        own = [e for e in one.events if e.move or any(passage.text not in certain for passage in tell([e]))]
        # Two pieces may do just the same, so a text is new if it comes more often than before.
        whole = tell(before + own)
        new = Counter(passage.text for passage in whole) - told
        story = [*{one.text: one for one in whole if one.text in new and one.text not in certain}.values()]
        text = speaker.move(move.kind, move.values)
        choices.append(Branch(text, story, *_branches(one, before, tell, certain)))
    return speaker.as_sentence(owed_text(speaker, found.owed)), choices


def own_lines(found: Answer) -> Iterator[str]:
    yield found.answer
    yield from passage_lines(found.story)
    yield from _choice_lines(found)
    yield from inevitable_story_lines(found.certain)


def _choice_lines(found: Answer | Branch) -> Iterator[str]:
    if found.task:
        yield found.task
    for choice in found.choices:
        yield "  - " + (join_sentences(passage.text for passage in choice.story) or choice.move)
        yield from (f"    {line}" for line in _choice_lines(choice))
