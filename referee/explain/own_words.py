"""Chooses among the readings of a table that a player has described in their own words."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from referee.engine.machine import Machine
from referee.errors import RulesetError, Undetermined, Unreadable
from referee.explain.ask import Answer, answer_read, own_lines
from referee.i18n import _
from referee.logs.notation.plain_words import Reading
from referee.logs.notation.vocabulary import translate
from referee.logs.resolve import Overrides

# The fewest words of a table that are worth showing when others were left over.
_WORDS_OF_A_TABLE = 4


class TableAnswer(NamedTuple):
    """An exact answer, a guess with the words `left_over`, or the `problem` that leaves a table with none."""

    answer: Answer | None = None
    is_exact: bool = False
    left_over: Sequence[str] = ()
    problem: str = ""
    # Why no guess is made at a table that was nearly read.
    unclear: str = ""


def answer_table(machine: Machine, readings: list[Reading], overrides: Overrides, typed: str) -> TableAnswer:
    """Answers the cheapest readings that have an answer. Raises the error of a sure one that has none."""
    if any(one.says_what_it_asks for one in readings):
        readings = [one for one in readings if one.says_what_it_asks or not one.left_over]
    for cost, group in groupby(readings, lambda one: one.cost):
        rivals = sorted(group, key=lambda one: not one.is_sure)
        is_sure = cost == readings[0].cost and rivals[0].is_sure
        tried = [one for one in rivals if is_sure or _is_worth_showing(one, machine.ruleset.players[0])]
        if tried and all(one.misleads for one in tried):
            return TableAnswer(unclear=_unclear(machine, tried[0]))
        answers, error = _try_each(machine, tried, overrides, typed)
        if answers:
            return _first_answer(answers, is_sure)
        if error:
            # A piece that can't stand there may be meant as a move.
            moves = [one for one in readings if one.cost > cost and one.asked.move and not one.left_over]
            guesses = [one._replace(is_sure=False) for one in moves if isinstance(error, Unreadable)]
            if (guess := answer_table(machine, guesses, overrides, typed)).answer:
                return guess
            if is_sure:
                raise error
            return TableAnswer(problem=error.message)
    return TableAnswer()


def _unclear(machine: Machine, reading: Reading) -> str:
    examples = (translate(machine.ruleset, one) for one in reading.asked.question.examples)
    message = _("I can't tell what each player has, so I give no verdict. Write it like: {example}")
    return message.format(example=_("; ").join(examples))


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


def _first_answer(answers: list[tuple[Reading, Answer]], is_sure: bool) -> TableAnswer:
    """Takes the first answer as exact, if it is sure and all agree, or else as a guess."""
    reading, answer = answers[0]
    if reading.is_general and not answer.holds_anywhere:
        # The verdict would rest on a table that nobody gave, so the question is about the rules.
        return TableAnswer()
    if is_sure and reading.is_sure and len({(*own_lines(other),) for _one, other in answers}) == 1:
        return TableAnswer(answer, is_exact=True)
    return TableAnswer(answer, left_over=reading.left_over) if answer.rules else TableAnswer()


def _is_worth_showing(reading: Reading, fewest: int) -> bool:
    """Whether a reading is most of a table, for the `fewest` players or more, and not a few stray numbers."""
    asked = reading.asked
    if not reading.left_over:
        return reading.used >= _WORDS_OF_A_TABLE - 1
    turns = sum(phrase.per_player for phrase, _values in asked.parts)
    may_spare = 0 if asked.move or asked.names else reading.used // 2
    return reading.unused <= may_spare and not 0 < turns < fewest and reading.used >= _WORDS_OF_A_TABLE
