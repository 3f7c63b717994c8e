"""`ask` in a player's own words: an exact answer for a table that was read, or else the nearest questions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby, islice

from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.errors import RulesetError, Undetermined, Unreadable
from referee.explain.ask import Answer, answer_read, ask, own_lines
from referee.explain.faq import Match, answer_entry, rule_statement
from referee.explain.question_table import stand_in_names
from referee.explain.search import Index, Topic, index_of
from referee.explain.words.speaker import capitalise, join_sentences, join_words, with_stop
from referee.i18n import _
from referee.language.loader import FileLoader
from referee.logs.faq import load_faq
from referee.logs.notation.plain_words import PlainReader, Reading
from referee.logs.notation.questions import NotNotation
from referee.logs.notation.read import cached_reader
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import game_title
from referee.logs.resolve import Overrides
from referee.logs.setting import make_setting

MATCHES = 3
# The fewest words of a table that are worth showing when others were left over.
_WORDS_OF_A_TABLE = 4
# What a table that was read adds to a reply's strength, which is more than any search gives.
_TABLE_STRENGTH = 100


@dataclass
class Reply:
    """An `exact` answer; or a `guess` for a table that was read in part, and the `topics` that are near.

    `problem` says why a table that was asked about has no answer. `strength` compares replies across games.
    """

    setting: Setting
    overrides: Overrides
    exact: Answer | None = None
    guess: Answer | None = None
    left_over: list[str] = field(default_factory=list)
    topics: list[Topic] = field(default_factory=list)
    problem: str = ""
    strength: float = 0

    @cached_property
    def matches(self) -> list[Match]:
        """Any guess, and then the nearest topics, with their answers."""
        found = []
        if guess := self.guess:
            found.append(Match(guess.read_as, join_sentences(map(str.strip, own_lines(guess))), guess.rules))
        return [*found, *islice(nearest(self.topics, self.setting, self.overrides), MATCHES - len(found))]

    @property
    def heading(self) -> str:
        """Says that the first match is only near, or that there is none."""
        if not self.matches:
            message = _("The rules that I have for {game} don't cover this.")
            return message.format(game=game_title(self.setting.ruleset))
        message = (
            _("If you mean this table: {question}") if self.guess else _("The nearest question: {question}")
        )
        return with_stop(message.format(question=self.matches[0].question))

    @property
    def problem_text(self) -> str:
        return with_stop(capitalise(self.problem))

    @property
    def caveat(self) -> str:
        """Which words the first match leaves out."""
        quoted = [_("“{words}”").format(words=words) for words in self.left_over]
        message = _("I passed over {words}. Check that the table is the one you mean.")
        return message.format(words=join_words(quoted)) if quoted else ""


def stand_in_setting(machine: Machine, overrides: Overrides) -> Setting:
    """The asker's rules, for as few players as they allow."""
    names = stand_in_names((), machine.ruleset.player_counts[0])
    return make_setting(machine, names, overrides.options, overrides.rulings)


@lru_cache(maxsize=16)
def _plain_reader(machine: Machine, index: Index) -> PlainReader:
    return PlainReader(cached_reader(machine, ()), index.lexicon)


def prepare(machine: Machine, loader: FileLoader) -> None:
    """Builds all that the first question about a game would have to wait for."""
    index = index_of(machine, load_faq(machine.ruleset, loader))
    _plain_reader(machine, index)
    index.search("prepare")


def reply_to(machine: Machine, typed: str, overrides: Overrides, loader: FileLoader = FileLoader()) -> Reply:
    """Answers any words. Raises Unreadable or Undetermined for a table that was read, but has no answer."""
    reply, hint = Reply(stand_in_setting(machine, overrides), overrides, strength=float("inf")), ""
    try:
        reply.exact = ask(machine, typed, overrides)
        return reply
    except NotNotation as error:
        hint = error.message if error.is_begun else ""
    index = index_of(machine, load_faq(machine.ruleset, loader))
    _answer_table(reply, _plain_reader(machine, index).read(typed), typed)
    if not reply.exact:
        reply.topics, strength = index.search(typed)
        reply.strength = strength + _TABLE_STRENGTH * bool(reply.guess)
        reply.problem = reply.problem or ("" if reply.guess else hint)
    return reply


def _answer_table(reply: Reply, readings: list[Reading], typed: str) -> None:
    """Answers the cheapest readings that have an answer."""
    if any(one.says_what_it_asks for one in readings):
        readings = [one for one in readings if one.says_what_it_asks or not one.left_over]
    for cost, group in groupby(readings, lambda one: one.cost):
        rivals = sorted(group, key=lambda one: not one.is_sure)
        is_sure = cost == readings[0].cost and rivals[0].is_sure
        tried = [one for one in rivals if is_sure or _is_worth_showing(one, reply.setting.ruleset.players[0])]
        answers, error = _try_each(reply.setting.machine, tried, reply.overrides, typed)
        if answers:
            _take(reply, answers, is_sure)
            return
        if error:
            moves = [one for one in readings if one.cost > cost and one.asked.move and not one.left_over]
            if isinstance(error, Unreadable):
                # A piece that can't stand there may be meant as a move.
                _answer_table(reply, [one._replace(is_sure=False) for one in moves], typed)
            if is_sure and not reply.guess:
                raise error
            reply.problem = "" if reply.guess else error.message
            return


def _try_each(
    machine: Machine, readings: list[Reading], overrides: Overrides, typed: str
) -> tuple[list[tuple[Reading, Answer]], Unreadable | Undetermined | None]:
    """The answers that readings have, and the first error of one that is a whole table."""
    answers, errors = [], []
    for reading in readings:
        try:
            answers.append((reading, answer_read(machine, reading.asked, overrides, typed)))
        except RulesetError:
            raise
        except (Unreadable, Undetermined) as error:
            if reading.used >= _WORDS_OF_A_TABLE and not (reading.left_over or reading.is_general):
                errors.append(error)
    return answers, next(iter(errors), None)


def _take(reply: Reply, answers: list[tuple[Reading, Answer]], is_sure: bool) -> None:
    """Takes the first answer as exact, if it is sure and all agree, or else as a guess."""
    reading, answer = answers[0]
    if reading.is_general and not answer.holds_anywhere:
        # The verdict would rest on a table that nobody gave, so the question is about the rules.
        return
    if is_sure and reading.is_sure and len({(*own_lines(other),) for _one, other in answers}) == 1:
        reply.exact = answer
    elif answer.rules:
        reply.guess, reply.left_over = answer, reading.left_over


def _is_worth_showing(reading: Reading, fewest: int) -> bool:
    """Whether a reading is most of a table, for the `fewest` players or more, and not a few stray numbers."""
    asked = reading.asked
    if not reading.left_over:
        return reading.used >= _WORDS_OF_A_TABLE - 1
    turns = sum(phrase.per_player for phrase, _values in asked.parts)
    may_spare = 0 if asked.move or asked.names else reading.used // 2
    return reading.unused <= may_spare and not 0 < turns < fewest and reading.used >= _WORDS_OF_A_TABLE


def nearest(topics: list[Topic], setting: Setting, overrides: Overrides) -> Iterator[Match]:
    """Answers, one at a time, the topics that have different deciding rules."""
    seen = set[str]()
    for found in topics:
        if (name := found if isinstance(found, str) else found.rules[0]) in seen:
            continue
        if isinstance(found, str):
            title = translate(setting.ruleset, name, "rule" if name in setting.ruleset.rules else "ruling")
            question = _("What does the rule “{name}” say?").format(name=title.replace("-", " "))
            match: Match | None = Match(question, rule_statement(setting, name), [name])
        else:
            match = answer_entry(found, setting, overrides)
        if match:
            seen |= {name, match.rules[0]}
            yield match
