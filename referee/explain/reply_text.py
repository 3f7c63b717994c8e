"""What `ask` prints, as text and as JSON."""

from collections.abc import Iterator
from typing import Any

from referee.engine.state import Setting
from referee.explain.ask import Answer, Branch, own_lines
from referee.explain.faq import Match, rule_statement
from referee.explain.reply import Reply
from referee.explain.story import Passage
from referee.explain.words.rules import reading_sentence, rule_lines, rule_notes, ruling_flag
from referee.explain.words.speaker import indented, with_stop, without_stop
from referee.i18n import _
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import Writer, game_title


def reply_lines(reply: Reply) -> Iterator[str]:
    """What `ask` prints."""
    if reply.exact:
        yield from _answer_lines(reply.exact)
        return
    yield reply.heading
    if reply.guess:
        yield from indented([*filter(None, [reply.caveat]), *_answer_lines(reply.guess, read_as=False)])
    elif reply.matches:
        yield from indented(_match_lines(reply.setting, reply.matches[0]))
    for match in reply.matches[1:]:
        yield _("Also near: {question}").format(question=match.question)
        yield f"  {rule_statement(reply.setting, match.rules[0])}"
    if reply.problem:
        yield reply.problem_text


def _match_lines(setting: Setting, match: Match) -> Iterator[str]:
    writer, ruleset = Writer(setting), setting.ruleset
    yield rule_statement(setting, match.rules[0])
    yield from match.options
    if match.example:
        yield match.example
        yield with_stop(_("That was played on this table: {table}").format(table=match.table))
    for at, name in enumerate(match.rules):
        if name in ruleset.rules and at:
            yield from rule_lines(writer, name)
        elif name in ruleset.rules:
            cited = {"name": writer.text(name, "rule"), "standing": _(ruleset.rules[name].standing)}
            yield _("That is the rule {name} ({standing}).").format(**cited)
            yield from indented(rule_notes(writer, name, all_notes=False))
        else:
            form = _("The printed rules leave this open. With {flag}: {sentence}")
            for reading, sentence in ruleset.rulings[name].readings.items():
                if reading != setting.rulings[name]:
                    yield form.format(
                        flag=ruling_flag(ruleset, name, reading), sentence=writer.text(sentence)
                    )


def reply_data(reply: Reply) -> dict[str, Any]:
    """The reply as JSON."""
    if reply.exact:
        question = reply.exact.asked.question.name
        return {"question": question, "problem": None, **_answer_data(reply.exact), "matches": []}
    message = reply.problem or ("" if reply.matches else reply.heading)
    return {
        "question": None,
        "answer": None,
        "problem": {"line": None, "rule": None, "message": message} if message else None,
        "matches": [
            {"question": one.question, "answer": one.answer, "rules": one.rules, "table": one.table or None}
            for one in reply.matches
        ],
        "left_over": reply.left_over,
    }


def _answer_lines(found: Answer, read_as: bool = True) -> Iterator[str]:
    """The answer, the rulings that would change it, the table as it was read, and the rules behind it."""
    writer, own = Writer(found.setting), list(own_lines(found))
    yield from own
    for ruling, reading, other in found.others:
        yield _("A ruling changes this. With {flag} ({sentence}):").format(
            flag=ruling_flag(writer.ruleset, ruling, reading),
            sentence=without_stop(reading_sentence(writer.ruleset, ruling, reading)),
        )
        differing = [line for line in own_lines(other) if line not in own]
        yield from (f"  {line}" for line in differing or [other.answer])
    yield from (_("note: {text}").format(text=note) for note in found.notes)
    if read_as:
        yield _("read as: {question}").format(question=found.read_as)
    yield from (line for rule in found.rules for line in rule_lines(writer, rule))


def _answer_data(found: Answer) -> dict[str, Any]:
    """The answer as JSON."""

    def story(passages: list[Passage]) -> list[dict[str, Any]]:
        return [{"text": passage.text, "rules": passage.rules} for passage in passages]

    def choices(branches: list[Branch]) -> list[dict[str, Any]]:
        return [
            {"move": one.move, "story": story(one.story), "owed": one.task, "choices": choices(one.choices)}
            for one in branches
        ]

    return {
        "answer": found.answer,
        "read_as": found.read_as,
        "score": found.score,
        "story": story(found.story),
        "owed": found.task,
        "choices": choices(found.choices),
        "certain": story(found.certain),
        "rules": found.rules,
        "notes": found.notes,
        "rulings": [
            {"ruling": name, "reading": reading, **_answer_data(other)}
            for name, reading, other in found.others
        ],
    }


def examples_data(ruleset: Ruleset) -> list[dict[str, Any]]:
    """A ruleset's questions with their examples and notes, as JSON."""
    return [
        {
            "name": name,
            "examples": [translate(ruleset, example) for example in question.examples],
            "notes": [translate(ruleset, note) for note in question.notes],
        }
        for name, question in ruleset.questions.items()
    ]


def example_lines(ruleset: Ruleset, command: str) -> Iterator[str]:
    form = _("Ask about the rules of {game} in your own words, or give a move to try.")
    yield form.format(game=game_title(ruleset))
    if ruleset.questions:
        yield _("It can also answer about a table, for example:")
    for question in examples_data(ruleset):
        yield from (f"  {command} {example}" for example in question["examples"])
        yield from (f"    {note}" for note in question["notes"])
