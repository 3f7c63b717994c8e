"""What `ask` says: the answer, each choice that is owed, the rulings that would change it, and the rules."""

from collections.abc import Iterator
from typing import Any

from referee.explain.ask import Branch, Ruled
from referee.explain.story.builder import Passage
from referee.explain.story.printer import certain_lines, in_lines
from referee.explain.words.phrases import rule_lines, ruling_flag
from referee.explain.words.speaker import in_a_row, without_stop
from referee.i18n import _
from referee.language.model import lines as ln
from referee.language.model.ruleset import Ruleset
from referee.language.model.tree import notes
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import Writer, title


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
