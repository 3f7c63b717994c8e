"""Answers a FAQ's question by playing its table under the asker's rules."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from referee.engine.flow import movers, offers
from referee.engine.state import Setting
from referee.errors import Unreadable
from referee.explain.story import StoryBuilder
from referee.explain.words.owed import owed_text
from referee.explain.words.problems import problem_text
from referee.explain.words.result import describe_result
from referee.explain.words.rules import citation, reading_sentence
from referee.explain.words.speaker import Speaker, join_sentences, with_detail, without_stop
from referee.i18n import _
from referee.language.model.terms import Standing, Topic, Weight
from referee.language.model.values import Fact
from referee.logs.entries import Expect, WrittenMove
from referee.logs.faq import FaqEntry
from referee.logs.notation.vocabulary import translate
from referee.logs.resolve import Overrides, ResolvedLog, resolve_log
from referee.replay.events import Moved
from referee.replay.outcome import Outcome, play
from referee.replay.problems import BrokenRule, Verdict
from referee.replay.stepper import Recording
from referee.yamlfile import Text

_ANSWERS = (Verdict.LEGAL, Verdict.ILLEGAL)


class Match(NamedTuple):
    """Something that is near to what was asked: a `question` and its `answer`, with the deciding rule first.

    `example` is the part of the answer that was played, and `table` says what it was played on.
    """

    question: str
    answer: str
    rules: list[str]
    example: str = ""
    table: str = ""
    entry: FaqEntry | None = None


def rule_statement(setting: Setting, name: str) -> str:
    """What a rule says, or for a ruling, the case and the reading that is in force."""
    if name in (ruleset := setting.ruleset).rules:
        return citation(ruleset, name).sentence
    case = translate(ruleset, ruleset.rulings[name].sentence)
    return with_detail(without_stop(case), reading_sentence(ruleset, name, setting.rulings[name]))


def resolve_entry(entry: FaqEntry, setting: Setting, overrides: Overrides) -> ResolvedLog:
    """A question's scenario under the asker's rules, without the `expect` lines that only test it."""
    log = entry.log(setting.ruleset.name)
    log.keys[Text("players")] = log.get("players")[: setting.ruleset.players[1]]
    resolved = resolve_log(log, overrides, setting.machine)
    return replace(resolved, entries=[one for one in resolved.entries if not isinstance(one, Expect)])


def answer_entry(entry: FaqEntry, setting: Setting, overrides: Overrides) -> Match | None:
    """Plays a question. If its table doesn't suit these rules, the answer is only what its rule says."""
    ruleset = setting.ruleset
    rules = [str(name) for name in entry.rules if name in ruleset.rules or name in ruleset.rulings]
    example = table = ""
    if not rules:
        return None
    with suppress(Unreadable):
        resolved = resolve_entry(entry, setting, overrides)
        if entry.has_table and (outcome := play(resolved, Recording.TRACE)).verdict in _ANSWERS:
            example, told = _example(outcome, rules)
            rules, table = _deciding(outcome, rules, told), table_text(resolved)
    notes = ruleset.rules[rules[0]].notes if rules[0] in ruleset.rules else []
    answer = [rule_statement(setting, rules[0]), *(translate(ruleset, note.text) for note in notes)]
    answer.append(example and _("For example: {story}").format(story=example))
    return Match(entry.question, join_sentences(answer), rules, example, table, entry if example else None)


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


def _deciding(outcome: Outcome, about: list[str], told: list[str]) -> list[str]:
    """The rules that a question is about and that took part. Under house rules, others may decide it."""
    ruleset, tried = outcome.resolved.setting.ruleset, rules_tried(outcome)
    rules = [name for name in about if name in tried or name in ruleset.rulings]
    broken = outcome.problem and outcome.problem.rule
    if broken and broken not in rules:
        return [broken, *rules]
    if about and about[0] not in rules:
        told = sorted(told, key=lambda name: ruleset.rules[name].standing is not Standing.HOUSE_RULE)
        return list(dict.fromkeys([*told[:1], *rules])) or about
    return rules


def _example(outcome: Outcome, about: list[str]) -> tuple[str, list[str]]:
    """What happens on a question's table, and the rules that it tells of."""
    speaker = Speaker(setting := outcome.resolved.setting)
    if (problem := outcome.problem) and problem.move and not isinstance(problem, BrokenRule):
        # A log's own message would name lines, and say how to write them.
        words = {"player": setting.names[problem.move.seat or 0], "move": speaker.move(*problem.move.parses[0])}
        return speaker.as_sentence(_("{player} can't make the move '{move}' now").format(**words)), []
    if problem:
        return speaker.as_sentence(problem_text(speaker, problem)), []
    story = [
        one
        for one in StoryBuilder(setting).tell(outcome.replay.history)
        if one.weight >= Weight.PLAIN or (one.subject and not one.about_a_player) or about[0] in one.rules
    ]
    sentences = [passage.text for passage in story]
    if outcome.finished:
        result = describe_result(outcome)
        sentences += [speaker.as_sentence(result.explained), *(score.sentence for score in result.scores)]
    elif outcome.awaited and (not sentences or set(about) & _asking_rules(outcome)):
        sentences.append(speaker.as_sentence(owed_text(speaker, outcome.awaited)))
    # The first rule of a piece of news only announces it, and the second decided it.
    told = (one.rules[one.weight is Weight.NEWS :] or one.rules for one in story if not one.about_a_player)
    return join_sentences(sentences), [rule for rules in told for rule in rules]


def _asking_rules(outcome: Outcome) -> set[str]:
    """The rules that ask for the next moves."""
    state = outcome.decision
    return {offer.rule or "" for seat in movers(state) for offer in offers(state, seat)} if state else set()


def table_text(resolved: ResolvedLog) -> str:
    """A scenario's position and moves in a few sentences."""
    speaker, position = Speaker(resolved.setting), resolved.position

    def sentences() -> Iterator[str]:
        for seat, field, value, _place in position.values if position else ():
            what = speaker.spoken_name(seat, field.name)
            yield with_detail(what, speaker.fact(Fact(what, field.type, value)))
        for move in resolved.entries:
            if isinstance(move, WrittenMove):
                text = speaker.move(*move.parses[0])
                yield text if move.seat is None else with_detail(speaker.setting.names[move.seat], text)

    return _("; ").join(sentences())
