"""Checks the lines that don't affect play: sayings, questions, the picture, and simulated players' aim.

They have scopes of their own, so that they can't change how a game plays.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile

from referee import limits
from referee.i18n import _
from referee.language.checker.moves import check_notation, check_other_form
from referee.language.checker.phases import is_first_of
from referee.language.checker.rules import RuleChecker
from referee.language.checker.statements import CHANGES, FLOW, Forms, check_line
from referee.language.loader import is_bundled
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.expressions import Shape
from referee.language.model.nodes import Word, word_at
from referee.language.model.ruleset import MoveKind, Phrase, Question, Rank, Reaction, Stop
from referee.language.model.terms import LAYERS, Function, Role, Topic
from referee.language.model.tree import Formula, Local, Procedure, Speech, declarations_in, routine_name
from referee.language.syntax.mistakes import MistakeFound, already_declared, require_one_of
from referee.language.syntax.sources import Source
from referee.language.syntax.variants import MergedRuleset

_SETTING: Forms = (*FLOW, ln.ChangeLine, ln.RequireLine)
_PARTS = (
    *(ln.NoteLine, ln.ExampleLine, ln.SeatsLine, ln.StartLine, ln.GivenLine),
    *(ln.PlayLine, ln.StopLine, ln.AnswerLine, ln.AskedLine),
)
_AT_THE_TOP = (ln.IfLine, ln.OtherwiseLine, ln.ForLine, ln.DrawLine)
# How many numbers each command of an SVG path takes.
_NUMBERS = {"m": 2, "l": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "t": 2, "a": 7, "z": 0}
_NUMBER = re.compile(r"-?(?:[0-9]*\.)?[0-9]+")


def check_sayings(checker: RuleChecker, merged: MergedRuleset) -> None:
    """Checks the sayings, the questions, the meters and the aim, once the rest has no mistake."""
    last = merged.sources[-1]
    sayings = SayingChecker(checker, [] if is_bundled(last.path) else last.files)
    sayings.check_rules({file: at for at, source in enumerate(merged.sources) for file in source.files})
    sayings.check_spoken_names()
    for node in checker.tree.declarations(ln.QuestionLine):
        with sayings.dropping_broken_base_line(node):
            checker.ruleset.questions[str(node.name)] = _check_question(sayings, node)
        if node in checker.tree.muted:
            checker.ruleset.questions.pop(node.name, None)
    for block, lines in _picture_parts(checker, meters=True):
        with sayings.dropping_broken_base_line(lines[0]):
            if _has_lapsed(merged, lines):
                checker.tree.muted.append(lines[0])
            else:
                _check_part(checker, lines)
        if lines[0] in checker.tree.muted:
            block.body = [line for line in block.body if line not in lines]
    _check_aim(sayings, merged)


class SayingChecker:
    """Checks sayings, and reports mistakes only in the author's `own_files`.

    A variant may remove something that a base's saying uses. That saying is muted, and the variant loads.
    """

    def __init__(self, checker: RuleChecker, own_files: list[str]) -> None:
        self.checker, self.own_files = checker, own_files
        self.tree, self.ruleset = checker.tree, checker.ruleset

    def check_spoken_names(self) -> None:
        for line in self.tree.declarations(ln.PieceLine):
            piece = self.ruleset.pieces[line.name]
            parts = self.tree.routines[piece.make].parameters
            piece.spoken = self.add_speeches(line.under(ln.SpokenLine), parts, line)
        for move in self.tree.declarations(ln.MoveLine):
            with self.checker.new_scope():
                about = self.checker.bind_parameters(move.parameters)
            kind = self.ruleset.moves[move.name]
            kind.spoken = self.add_speeches(move.under(ln.SpokenLine), about, move)
            kind.asked = self.add_speeches(move.under(ln.AskedLine), about, move)

    @contextmanager
    def dropping_broken_base_line(self, line: ln.Line) -> Iterator[None]:
        """If a line outside the author's file has a mistake, drops its mistakes and routines."""
        mistakes, routines = self.checker.mistakes, self.tree.routines
        found, made = len(mistakes), len(routines)
        with mistakes:
            yield
        if len(mistakes) > found and line.place.file not in self.own_files:
            del mistakes[found:]
            while len(routines) > made:
                routines.popitem()
            self.tree.muted.append(line)

    def add_speeches(self, lines: Sequence[ln.Saying], names: list[Local], owner: ln.Line) -> list[Function]:
        """Makes a routine for each saying, with `names` as its parameters."""
        found = []
        for line in lines:
            with self.dropping_broken_base_line(line):
                speech = self._check_saying(line, names)
                if isinstance(owner, ln.PieceLine) and self.checker.scopes[speech.name].uses_state:
                    message = _("a piece's values and conditions can speak only of the piece itself")
                    raise MistakeFound(message, line)
                found.append(speech.name)
        return found

    def _check_saying(self, line: ln.Saying, names: list[Local]) -> Speech:
        checker = self.checker
        with checker.new_scope(names):
            for node in line.expressions:
                checker.number_nodes(node)
            if not isinstance(line.message, ex.Quoted):
                raise MistakeFound(_("a sentence in quotes belongs here"), line.message)
            for message in filter(None, (line.message, line.otherwise)):
                checker.check_message(message)
            if line.condition:
                checker.expect(line.condition, types.FLAG)
            elif line.otherwise:
                raise MistakeFound(_("'else' needs a 'when' before it"), line.otherwise)
            if isinstance(line, ln.SayLine) and line.subject:
                name = checker.value(line.subject).name
                if name != types.PLAYER.name and name not in self.ruleset.pieces:
                    raise MistakeFound(_("a sentence is about one player or one piece"), line.subject)
            speech = Speech(routine_name(line.id), line, names, outside_play=True, saying=line)
            checker.add_routine(speech)
        return speech

    def check_rules(self, order: dict[str, int]) -> None:
        """Checks the sayings in rules, and sets `speaks` on each rule whose sayings cover its effects.

        `order` has each file's place in the stack of variants.
        """
        ruleset, tree = self.ruleset, self.tree
        parts = {tree.routines[function].node for function, each in ruleset.reactions() if not each}
        for move in tree.declarations(ln.MoveLine):
            parts.update(move.body if ruleset.moves[move.name].for_the_table else ())
        run_once = {line for part in parts if isinstance(part, ln.RulePart) for line in part.lines()}
        latest: dict[str, int] = {}
        for line, (rule, names) in self.checker.sayings.items():
            with self.dropping_broken_base_line(line):
                speech = self._check_saying(line, list(names.values()))
                used = declarations_in(line.expressions)
                speech.parameters = [local for local in speech.parameters if local.node in used]
                if line in run_once and self.checker.scopes[speech.name].uses_player:
                    message = _(
                        "this rule runs once, for no player; put this line under: for each other in players"
                    )
                    raise MistakeFound(message, line)
                latest[rule.name] = max(latest.get(rule.name, 0), order[line.place.file])
        muted = {self.checker.sayings[line][0].name for line in tree.muted if isinstance(line, ln.SayLine)}
        for name in latest.keys() - muted:
            # A rule's sayings can't describe effects that a later variant has added to it.
            lines = (line for part in tree.rules[name] for line in part.lines() if isinstance(line, CHANGES))
            ruleset.rules[name].speaks = all(order[line.place.file] <= latest[name] for line in lines)


# ---- Questions


def _check_question(sayings: SayingChecker, node: ln.QuestionLine) -> Question:
    checker = sayings.checker
    setting = [line for line in node.body if not isinstance(line, _PARTS)]
    opening, names = _check_phrase(sayings, node, setting)
    question = Question(str(node.name), opening, checker.ruleset.first_phase)
    question.notes = [str(note.sentence) for note in node.under(ln.NoteLine)]
    for line in (line for line in node.body if isinstance(line, _PARTS)):
        check_line(line, _PARTS, "")
        match line:
            case ln.ExampleLine(asked):
                question.examples.append(checker.declared.translatable(asked))
            case ln.SeatsLine(seats):
                question.players = [checker.declared.translatable(seat) for seat in seats]
            case ln.StartLine(phase):
                question.start = checker.declared.phase_index(phase)
            case ln.GivenLine():
                question.givens.append(_check_given(sayings, line))
            case ln.PlayLine(move):
                question.move, question.values = str(move.name), _check_move_values(checker, move, names)
            case ln.StopLine(moment, phase):
                if str(moment) not in list(Stop) or (str(moment) == Stop.SCORE) == bool(phase):
                    message = _(
                        "a question stops at the start of a phase, at the end of one, or at the score"
                    )
                    raise MistakeFound(message, line)
                question.stop = Stop(moment)
                question.stop_in = checker.declared.phase_index(phase) if phase else 0
    if question.stop is Stop.END:
        # The end of a phase comes after any repeats of it that follow at once.
        last, *later = checker.ruleset.phases[question.stop_in :]
        question.stop_in += len(list(takewhile(lambda one: one.again == last.name, later)))
    if not question.examples or not (question.stop or question.move):
        raise MistakeFound(_("a question needs an 'example' line, and a 'stop' or a 'play' line"), node)
    question.answers = sayings.add_speeches(node.under(ln.AnswerLine), names, node)
    opening.kind.asked = sayings.add_speeches(node.under(ln.AskedLine), [], node)
    return question


def _check_given(sayings: SayingChecker, line: ln.GivenLine) -> Phrase:
    setting = [one for one in line.without_notes if not isinstance(one, ln.AskedLine)]
    phrase, _names = _check_phrase(sayings, line, setting)
    phrase.kind.asked = sayings.add_speeches(line.under(ln.AskedLine), [], line)
    return phrase._replace(per_player=line.per_player)


def _check_phrase(
    sayings: SayingChecker, node: ln.QuestionLine | ln.GivenLine, lines: list[ln.Line]
) -> tuple[Phrase, list[Local]]:
    """Checks a question's opening or a `given`, whose `lines` set up the table. Gives it and its locals."""
    checker, (first, *others) = sayings.checker, node.forms
    written, slots, gaps = notation = check_notation(checker, first)
    with checker.new_scope() as scope:
        names = [scope.bind(slot.name, Shape(slot.type), gap) for slot, gap in zip(slots, gaps, strict=True)]
        checker.check_lines(lines, _SETTING, _("in a question"))
        apply = routine_name(node.id)
        checker.add_routine(Procedure(apply, node, names, outside_play=True, role=Role.EFFECT, lines=lines))
    kind = MoveKind("", written, slots, place=node.place, apply=apply)
    forms = [checker.declared.translatable(word_at(written, first.span), "move")]
    forms += [check_other_form(form, notation) for form in others]
    return Phrase(kind, forms), names


def _check_move_values(checker: RuleChecker, move: ln.Choice, names: list[Local]) -> list[Function]:
    if checker.bind_move(move):
        raise MistakeFound(_("a move that is about something comes up only through 'ask'"), move)
    wanted = [slot.type for slot in checker.ruleset.moves[move.name].slots]
    with checker.new_scope(names):
        checker.check_arguments(move.arguments, wanted, move.name)
        for value, type_ in zip(move.arguments, wanted, strict=True):
            name = routine_name(value.id)
            checker.add_routine(Formula(name, move, names, outside_play=True, value=value, wanted=type_))
    return [routine_name(value.id) for value in move.arguments]


# ---- The aim


def _check_aim(sayings: SayingChecker, merged: MergedRuleset) -> None:
    """Uses the last aim. Ignores a base's aim if a variant breaks it or changes how to win."""
    checker, lines = sayings.checker, sayings.tree.declarations(ln.AimLine)
    first: dict[Source, ln.AimLine] = {}
    for line in lines:
        aim = None
        with sayings.dropping_broken_base_line(line), checker.new_scope():
            if (other := first.setdefault(merged.source_of(line), line)) is not line:
                raise MistakeFound(_("a ruleset has one line about what to aim for"), line, other.place)
            highest = is_first_of(line.extreme, ("highest", "lowest"))
            checker.expect(line.value, types.NUMBER)
            name = routine_name(line.id)
            checker.add_routine(Formula(name, line, outside_play=True, value=line.value, wanted=types.NUMBER))
            aim = Rank(line.value.text, highest, name)
        if aim and _first_ranking(merged.source_of(line)) != _first_ranking(merged.sources[-1]):
            sayings.tree.muted.append(line)
        elif aim:
            sayings.ruleset.aim = aim


def _first_ranking(source: Source) -> list[str]:
    """The words of the first criterion in the source's `win` line, by default "highest score"."""
    return source.win.ranks[0].text.split() if source.win else ["highest", "score"]


# ---- Icons and the picture


def check_picture(checker: RuleChecker) -> None:
    """Checks the icons, and the picture but for its meters. A variant's icon replaces one of its name."""
    first: dict[tuple[str, str], ln.IconLine] = {}
    for icon in checker.tree.declarations(ln.IconLine):
        layers = icon.under(ln.LayerLine)
        checker.ruleset.icons[str(icon.name)] = tuple((str(one.fill), str(one.outline)) for one in layers)
        with checker.mistakes:
            if (other := first.setdefault((icon.place.file, icon.name), icon)) is not icon:
                raise already_declared(icon.name, other.place)
            if not icon.body:
                raise MistakeFound(_("this line needs lines indented under it"), icon)
            if sum(len(one.outline) + len(one.fill) for one in layers) > limits.ICON_LENGTH:
                message = _("this icon is longer than the limit of {limit:,} characters")
                raise MistakeFound(message.format(limit=limits.ICON_LENGTH), icon)
        for layer in layers:
            with checker.mistakes:
                require_one_of(
                    layer.fill, LAYERS, _("'{word}' isn't a {what} that can be drawn"), what="colour"
                )
                _check_outline(layer.outline)
    for _block, lines in _picture_parts(checker, meters=False):
        _check_part(checker, lines)


def _check_outline(outline: Word) -> None:
    """Allows only a path's commands, each with its numbers. So an outline can never hold markup."""
    steps = re.split("(?=[MLHVCSQTAZmlhvcsqtaz])", outline)[1:]
    if not outline.startswith(("M", "m")) or any(_NUMBER.sub("", step[1:]).strip(" ,") for step in steps):
        message = _(
            "an outline begins with M, and has only the commands and numbers of an SVG path, like: {example}"
        )
        raise MistakeFound(message.format(example='"M0 -20 L20 20 L-20 20 Z"'), outline)
    for step in steps:
        wanted, found = _NUMBERS[step[0].lower()], len(_NUMBER.findall(step))
        if (found % wanted or not found) if wanted else found:
            message = _(
                "in an outline, {command} takes {wanted} numbers at a time, and this has {found}: {step}"
            )
            text = message.format(command=step[0], wanted=wanted, found=found, step=step)
            raise MistakeFound(text, outline)


def _picture_parts(checker: RuleChecker, meters: bool) -> Iterator[tuple[ln.Line, list[ln.Line]]]:
    """Each line at the top of a picture, with any `otherwise`: those that draw a meter, or else the rest."""
    for block in checker.tree.declarations(ln.PictureLine):
        parts: list[list[ln.Line]] = []
        for line in block.body:
            if parts and isinstance(line, ln.OtherwiseLine):
                parts[-1].append(line)
            else:
                parts.append([line])
        yield from ((block, lines) for lines in parts if any(one.is_meter for one in _draws(lines)) == meters)


def _draws(lines: list[ln.Line]) -> list[ln.DrawLine]:
    return [line for top in lines for line in top.lines() if isinstance(line, ln.DrawLine)]


def _check_part(checker: RuleChecker, lines: list[ln.Line]) -> None:
    """Makes a routine of one part, so that a block can mix game-wide and per-player drawings."""
    found = len(checker.mistakes)
    with checker.new_scope() as scope:
        with checker.mistakes:
            check_line(lines[0], _AT_THE_TOP, _("at the top of a picture"))
            checker.check_lines(lines, (*FLOW, ln.DrawLine), _("in a picture"))
        if len(checker.mistakes) > found:
            return
        procedure = Procedure(routine_name(lines[0].id), lines[0], role=Role.PICTURE, lines=lines)
        checker.ruleset.picture.append(Reaction(checker.add_routine(procedure), scope.uses_player))
    # A meter shows only a sum of what it reads, so that is still to be drawn or listed.
    if not all(one.is_meter for one in _draws(lines)):
        checker.ruleset.fields_in_picture |= scope.reads


def _has_lapsed(merged: MergedRuleset, lines: list[ln.Line]) -> bool:
    """Whether a meter follows a rule or a define that another variant has changed, and so may be untrue."""
    own = merged.source_of(lines[0])
    files = {file for source in (own, *own.bases) for file in source.files}
    for value in (look.value for draw in _draws(lines) for look in draw.looks if look.name == "follows"):
        for node in value.items if isinstance(value, ex.ListOf) else [value]:
            named = [*merged.search(Topic.RULE, node.text), *merged.search(Topic.DEFINE, node.text)]
            if not (named and isinstance(node, ex.Name)):
                raise MistakeFound(_("a meter follows the names of rules and defines"), node)
            followed = named[0]
            logic = (one for one in followed.lines() if not isinstance(one, ln.Saying | ln.NoteLine))
            if any(line.place.file not in files for line in (*logic, *followed.changed_by)):
                return True
    return False
