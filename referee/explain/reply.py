"""`ask` in a player's own words: an exact answer for a table that was read, or else the nearest questions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from math import inf

from referee.engine.machine import Machine
from referee.engine.state import Setting
from referee.explain.ask import Answer, ask, own_lines
from referee.explain.faq import Match, answer_entry, rule_statement
from referee.explain.question_table import stand_in_names
from referee.explain.words.speaker import capitalise, join_sentences, join_words, with_stop
from referee.i18n import _
from referee.language.loader import FileLoader
from referee.language.model.types import CELL
from referee.logs.faq import FaqEntry, load_faq
from referee.logs.notation.questions import NotNotation
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import game_title
from referee.logs.resolve import Overrides
from referee.logs.setting import make_setting

MATCHES = 3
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
    topics: list[FaqEntry | str] = field(default_factory=list)
    problem: str = ""
    strength: float = 0
    # Why words that describe a table have no answer, where nothing else is near them.
    unclear: str = ""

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
            if self.unclear:
                return with_stop(self.unclear)
            message = _("The rules that I have for {game} don't cover this.")
            return message.format(game=game_title(self.setting.ruleset))
        guessed, near = _("If you mean this table: {question}"), _("The nearest question: {question}")
        return with_stop((guessed if self.guess else near).format(question=self.matches[0].question))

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


def prepare(machine: Machine, loader: FileLoader) -> None:
    """Builds all that the first question about a game would have to wait for."""
    _reply_to_words(stand_in_setting(machine, Overrides()), "prepare", Overrides(), loader)


def reply_to(machine: Machine, typed: str, overrides: Overrides, loader: FileLoader = FileLoader()) -> Reply:
    """Answers any words. Raises Unreadable or Undetermined for a table that was read, but has no answer."""
    setting = stand_in_setting(machine, overrides)
    try:
        return Reply(setting, overrides, ask(machine, typed, overrides), strength=inf)
    except NotNotation as error:
        hint = error.message if error.is_begun else ""
    reply = _reply_to_words(setting, typed, overrides, loader)
    if not (reply.exact or reply.guess):
        reply.problem = reply.problem or hint
    return reply


def _reply_to_words(setting: Setting, typed: str, overrides: Overrides, loader: FileLoader) -> Reply:
    # Imported late, to keep the lexicon out of the start-up for a question in the notation.
    from referee.explain.own_words import answer_table
    from referee.explain.search import index_of

    index = index_of(setting.machine, load_faq(setting.ruleset, loader))
    table = answer_table(setting.machine, index.reader.read(typed), overrides, typed)
    if table.is_exact:
        return Reply(setting, overrides, table.answer, strength=inf)
    if table.unclear:
        return Reply(setting, overrides, strength=_TABLE_STRENGTH, unclear=table.unclear)
    topics, strength = index.search(typed)
    strength += _TABLE_STRENGTH * bool(table.answer)
    reply = Reply(setting, overrides, None, table.answer, [*table.left_over], topics, table.problem, strength)
    if any(CELL.name in word.values for word in index.lexicon.words(typed)):
        reply.unclear = _(
            "I couldn't read this table. Name each piece with its cell, and leave out other words."
        )
    return reply


def nearest(topics: list[FaqEntry | str], setting: Setting, overrides: Overrides) -> Iterator[Match]:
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
