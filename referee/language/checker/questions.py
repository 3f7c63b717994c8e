"""Checks a question: how it is asked, the table that it sets, and how far to play."""

from referee.i18n import _
from referee.language.checker.notation import notation, other_form
from referee.language.checker.rules import RuleChecker
from referee.language.checker.statements import FLOW, Forms, check_line
from referee.language.checker.words import WordsChecker
from referee.language.model import lines as ln
from referee.language.model.expressions import Shape
from referee.language.model.ruleset import Function, MoveKind, Phrase, Question, Role, Stop
from referee.language.model.spans import Word, word_at
from referee.language.model.tree import Formula, Local, Procedure, routine_name
from referee.language.syntax.mistakes import MistakeFound

_SETTING: Forms = (*FLOW, ln.ChangeLine, ln.RequireLine)
_PARTS = (
    ln.NoteLine,
    ln.ExampleLine,
    ln.SeatsLine,
    ln.StartLine,
    ln.GivenLine,
    ln.PlayLine,
    ln.StopLine,
    ln.AnswerLine,
    ln.AskedLine,
)


def check_questions(words: WordsChecker) -> None:
    questions = words.ruleset.questions
    for node in words.tree.declarations(ln.QuestionLine):
        with words.mutable(node):
            questions[str(node.name)] = _question(words, node)
        if node in words.tree.muted:
            questions.pop(node.name, None)


def _question(words: WordsChecker, node: ln.QuestionLine) -> Question:
    checker = words.checker
    opening, names = _phrase(words, node, [line for line in node.body if not isinstance(line, _PARTS)])
    question = Question(str(node.name), opening, checker.ruleset.first_phase)
    for line in (line for line in node.body if isinstance(line, _PARTS)):
        check_line(line, _PARTS, "")
        match line:
            case ln.ExampleLine(asked):
                question.examples.append(words.text(asked))
            case ln.SeatsLine(seats):
                question.players = [words.text(seat) for seat in seats]
            case ln.StartLine(phase):
                question.start = _phase(checker, phase)
            case ln.GivenLine():
                question.givens.append(_given(words, line))
            case ln.PlayLine(move):
                question.move, question.values = str(move.name), _values(checker, move, names)
            case ln.StopLine(moment, phase):
                if str(moment) not in list(Stop) or (str(moment) == Stop.SCORE) == bool(phase):
                    message = _(
                        "a question stops at the start of a phase, at the end of one, or at the score"
                    )
                    raise MistakeFound(message, line)
                question.stop, question.stop_in = Stop(moment), _phase(checker, phase) if phase else 0
    if not question.examples or not (question.stop or question.move):
        raise MistakeFound(_("a question needs an 'example' line, and a 'stop' or a 'play' line"), node)
    question.answers = words.speeches(node.under(ln.AnswerLine), names, node)
    opening.kind.asked = words.speeches(node.under(ln.AskedLine), [], node)
    return question


def _given(words: WordsChecker, line: ln.GivenLine) -> Phrase:
    phrase, _names = _phrase(words, line, [one for one in line.working if not isinstance(one, ln.AskedLine)])
    phrase.kind.asked = words.speeches(line.under(ln.AskedLine), [], line)
    return phrase._replace(per_player=line.per_player)


def _phase(checker: RuleChecker, name: Word) -> int:
    if name not in checker.phase_names:
        raise checker.declared.unknown(_("there is no phase called '{name}'"), name, checker.phase_names)
    return checker.phase_names.index(name)


def _phrase(
    words: WordsChecker, node: ln.QuestionLine | ln.GivenLine, lines: list[ln.Line]
) -> tuple[Phrase, list[Local]]:
    checker, (first, *others) = words.checker, node.forms
    written, slots, gaps = found = notation(checker, first)
    with checker.new_scope() as scope:
        names = [scope.bind(slot.name, Shape(slot.type), gap) for slot, gap in zip(slots, gaps, strict=True)]
        checker.lines(lines, _SETTING, _("in a question"))
        setting = Procedure(routine_name(node.id), node, names, aside=True, role=Role.EFFECT, lines=lines)
        kind = MoveKind("", written, slots, [], False, False, None, node.place, apply=checker.add(setting))
    forms = [words.text(word_at(written, first.span), "move"), *(other_form(form, found) for form in others)]
    return Phrase(kind, forms), names


def _values(checker: RuleChecker, move: ln.Choice, names: list[Local]) -> list[Function]:
    if checker.bind_move(move):
        raise MistakeFound(_("a move that is about something comes up only through 'ask'"), move)
    wanted = [slot.type for slot in checker.ruleset.moves[move.name].slots]
    with checker.new_scope() as scope:
        scope.names = {local.name: local for local in names}
        checker.arguments(move.arguments, wanted, move.name)
        return [
            checker.add(Formula(routine_name(value.id), move, names, aside=True, value=value, wanted=type_))
            for value, type_ in zip(move.arguments, wanted, strict=True)
        ]
