"""Answers a FAQ's question by playing its table under the asker's rules."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from referee.engine.flow import movers, offers
from referee.engine.state import Setting
from referee.errors import Unreadable
from referee.explain.story import Passage, StoryBuilder
from referee.explain.words.owed import owed_text
from referee.explain.words.problems import problem_text
from referee.explain.words.result import describe_result
from referee.explain.words.rules import citation, reading_sentence
from referee.explain.words.speaker import Speaker, join_sentences, with_detail, without_stop
from referee.i18n import ENGLISH, _, language
from referee.language.model.terms import Standing, Topic, Weight
from referee.language.model.values import Fact
from referee.logs.entries import Expect, WrittenMove
from referee.logs.faq import FaqEntry
from referee.logs.notation.vocabulary import translate
from referee.logs.resolve import Overrides, ResolvedLog, resolve_log
from referee.replay.events import Fouled, Moved
from referee.replay.outcome import Outcome, play
from referee.replay.problems import BrokenRule, Problem, Verdict
from referee.replay.stepper import Recording
from referee.yamlfile import Text

_ANSWERS = (Verdict.LEGAL, Verdict.ILLEGAL)


class Match(NamedTuple):
    """Something that is near to what was asked: a `question` and its `answer`, with the deciding rule first.

    `played` has the sentences on what happened, and `point` those that bear on its rules. `table` says
    what it happened on, and `options` the values of those that its rule uses.
    """

    question: str
    answer: str
    rules: list[str]
    played: Sequence[str] = ()
    point: Sequence[str] = ()
    table: str = ""
    entry: FaqEntry | None = None
    options: Sequence[str] = ()

    @property
    def example(self) -> str:
        return _("For example: {story}").format(story=join_sentences(self.played)) if self.played else ""


def rule_statement(setting: Setting, name: str) -> str:
    """What a rule says, or for a ruling, the case and the reading that is in force."""
    if name in (ruleset := setting.ruleset).rules:
        return citation(ruleset, name).sentence
    case = translate(ruleset, ruleset.rulings[name].sentence)
    return with_detail(without_stop(case), reading_sentence(ruleset, name, setting.rulings[name]))


def _resolve_entry(entry: FaqEntry, setting: Setting, overrides: Overrides) -> ResolvedLog:
    """A question's scenario under the asker's rules, without the `expect` lines that only test it."""
    log = entry.log(setting.ruleset.name)
    log.keys[Text("players")] = log.get("players")[: setting.ruleset.players[1]]
    resolved = resolve_log(log, overrides, setting.machine)
    initials = [name[0] for name in resolved.setting.names if name.isascii()]
    if language() != ENGLISH and len(set(initials)) == len(resolved.setting.names):
        # The stand-ins' English names mean nothing in another language.
        resolved.setting.names = initials
    return replace(resolved, entries=[one for one in resolved.entries if not isinstance(one, Expect)])


def answer_entry(entry: FaqEntry, setting: Setting, overrides: Overrides) -> Match | None:
    """Plays a question. If its table doesn't suit these rules, the answer is only what its rule says."""
    ruleset = setting.ruleset
    rules = [str(name) for name in entry.rules if name in ruleset.rules or name in ruleset.rulings]
    match, options = Match(entry.question, "", rules), []
    with suppress(Unreadable):
        resolved = _resolve_entry(entry, setting, overrides)
        if rules and rules[0] in ruleset.rules:
            options = list(_option_sentences(resolved.setting, rules[0]))
        if entry.has_table and (outcome := play(resolved.strict(), Recording.TRACE)).verdict in _ANSWERS:
            # Under house rules a later move may have lost its place, which answers nothing.
            is_meant = entry.scenario.get(Text("result"), {}).get("verdict") == Verdict.ILLEGAL
            foul = outcome.problem if is_meant or isinstance(outcome.problem, BrokenRule) else None
            story = _story(outcome, entry.rules[0])
            ending, rules = _ending(outcome, rules, story, foul), _deciding(outcome, rules, story, foul)
            played = [*(passage.text for passage in story), *ending]
            # A ruling or a rule that says nothing itself may show in any passage.
            point = [one.text for one in story if set(one.rules) & set(rules)] or played[: len(story)]
            match = Match(entry.question, "", rules, played, point + ending, _table_text(resolved), entry)
    if not rules:
        return None
    notes = ruleset.rules[rules[0]].notes if rules[0] in ruleset.rules else []
    sentences = [rule_statement(setting, rules[0]), *(translate(ruleset, note.text) for note in notes)]
    return match._replace(answer=join_sentences([*sentences, *options, match.example]), options=options)


def _option_sentences(setting: Setting, rule: str) -> Iterator[str]:
    """The values of the options that a rule names, which its sentence can't give."""
    ruleset, speaker = setting.ruleset, Speaker(setting)
    message = _("With these rules and {count} players, the {option} is {value}.")
    for name in ruleset.rules[rule].options:
        value = speaker.value(ruleset.options[name].type, setting.options[name][0])
        yield message.format(count=len(setting.names), option=speaker.name_as_words(name), value=value)


def rules_used(outcome: Outcome) -> set[str]:
    """The rules that fired, asked for a move, checked the position or picked the winner. It needs a trace."""
    history, ruleset = outcome.replay.history, outcome.resolved.setting.ruleset
    rules = {firing.rule for event in history for firing in event.firings if firing.fits}
    rules |= {event.rule for event in history if isinstance(event, Moved) and event.rule}
    if outcome.resolved.position and outcome.begun:
        rules |= {name for name, rule in ruleset.rules.items() if rule.home.topic is Topic.POSITIONS}
    if outcome.result.winners and (winning := ruleset.winning):
        rules.add(winning.rule)
    return rules


def rules_tried(outcome: Outcome) -> set[str]:
    """The rules used, and those that were found not to apply, were broken or ask for the next move."""
    rules = {firing.rule for event in outcome.replay.history for firing in event.firings}
    broken = {outcome.problem.rule or ""} if outcome.problem else set()
    return rules | broken | rules_used(outcome) | _asking_rules(outcome)


def _deciding(outcome: Outcome, about: list[str], story: list[Passage], foul: Problem | None) -> list[str]:
    """The rules that a question is about and that took part. Under house rules, others may decide it."""
    ruleset, tried = outcome.resolved.setting.ruleset, rules_tried(outcome)
    rules = [name for name in about if name in tried or name in ruleset.rulings]
    if foul and foul.rule and foul.rule not in rules:
        return [foul.rule, *rules]
    if about and about[0] in rules:
        return rules
    # The first rule of a piece of news only announces it, and the second decided it.
    ordered = sorted(story, key=lambda one: one.about_a_player)
    told = [rule for one in ordered for rule in one.rules[one.weight is Weight.NEWS :] or one.rules]
    told.sort(key=lambda name: ruleset.rules[name].standing is not Standing.HOUSE_RULE)
    return list(dict.fromkeys([*told[:1], *rules])) or about


def _story(outcome: Outcome, rule: str) -> list[Passage]:
    """What happens on a question's table, with the details only of its own rule and of pieces' paths."""
    events = [event for event in outcome.replay.history if not isinstance(event, Fouled)]
    return [
        one
        for one in StoryBuilder(outcome.resolved.setting).tell(events)
        if one.weight >= Weight.PLAIN or (one.subject and not one.about_a_player) or rule in one.rules
    ]


def foul_text(speaker: Speaker, problem: Problem) -> str:
    """Words a problem for somebody who has no log, and so no use for its lines."""
    if problem.move and not isinstance(problem, BrokenRule):
        player, move = speaker.setting.names[problem.move.seat or 0], speaker.move(*problem.move.parses[0])
        return _("{player} can't make the move '{move}' now").format(player=player, move=move)
    return problem_text(speaker, problem)


def _ending(outcome: Outcome, about: list[str], story: list[Passage], foul: Problem | None) -> list[str]:
    """How a story ends: in a foul, in a result, or in a move that these rules ask for."""
    speaker, ends = Speaker(outcome.resolved.setting), []
    if foul:
        ends = [foul_text(speaker, foul)]
    elif outcome.finished:
        result = describe_result(outcome)
        rules = (rule for name, rule in speaker.ruleset.rules.items() if name in about)
        scores = result.scores if any(rule.home.topic is Topic.SCORING for rule in rules) else []
        ends = [result.explained, *(score.sentence for score in scores)]
    elif outcome.awaited and (not story or set(about) & _asking_rules(outcome)):
        ends = [owed_text(speaker, outcome.awaited)]
    return [*map(speaker.as_sentence, ends)]


def _asking_rules(outcome: Outcome) -> set[str]:
    """The rules that ask for the next moves."""
    state = outcome.decision
    return {offer.rule or "" for seat in movers(state) for offer in offers(state, seat)} if state else set()


def _table_text(resolved: ResolvedLog) -> str:
    """A scenario's position and moves in a few sentences."""
    speaker, texts = Speaker(resolved.setting), []
    for seat, field, value, _place in resolved.position.values if resolved.position else ():
        what = speaker.spoken_name(seat, field.name)
        texts.append(with_detail(what, speaker.fact(Fact(what, field.type, value))))
    for move in resolved.entries:
        if isinstance(move, WrittenMove):
            text = speaker.move(*move.parses[0])
            texts.append(text if move.seat is None else with_detail(speaker.setting.names[move.seat], text))
    return _("; ").join(texts)
