"""Checks what players are told: the sentences of rules, and the spoken names of pieces, cells and moves.

None of it is logic. It is checked last, in scopes of its own, so that it can't change how a game plays.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from referee.i18n import _
from referee.language.checker.rules import RuleChecker
from referee.language.checker.statements import CHANGES
from referee.language.model import expressions as ex
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.ruleset import Function
from referee.language.model.spans import Word
from referee.language.model.tree import Local, Speech, declarations_in, routine_name
from referee.language.syntax.mistakes import MistakeFound


class WordsChecker:
    """Mistakes are reported only for the author's `own` file.

    A variant can take away what its base speaks of. The base's words are then muted, and the variant loads.
    """

    def __init__(self, checker: RuleChecker, own: str | None) -> None:
        self.checker, self.own = checker, own
        self.tree, self.ruleset = checker.tree, checker.ruleset

    def check(self) -> None:
        self._rules()
        for line in self.tree.declarations(ln.PieceLine):
            piece = self.ruleset.pieces[line.name]
            piece.spoken = self.speeches(
                line.under(ln.SpokenLine), self.tree.routines[piece.make].parameters, line
            )
        for move in self.tree.declarations(ln.MoveLine):
            with self.checker.new_scope():
                about = self.checker.bind(move.parameters)
            kind = self.ruleset.moves[move.name]
            kind.spoken = self.speeches(move.under(ln.SpokenLine), about, move)
            kind.asked = self.speeches(move.under(ln.AskedLine), about, move)

    @contextmanager
    def mutable(self, line: ln.Line) -> Iterator[None]:
        mistakes, routines = self.checker.mistakes, self.tree.routines
        found, made = len(mistakes), len(routines)
        with mistakes:
            yield
        if len(mistakes) > found and line.place.file != self.own:
            del mistakes[found:]
            for name in list(routines)[made:]:
                del routines[name]
            self.tree.muted.append(line)

    def speeches(self, lines: Sequence[ln.Saying], names: list[Local], owner: ln.Line) -> list[Function]:
        found = []
        for line in lines:
            with self.mutable(line):
                speech = self._speech(line, names)
                if isinstance(owner, ln.PieceLine) and self.checker.scopes[speech.name].uses_state:
                    raise MistakeFound(
                        _("a piece's values and conditions can speak only of the piece itself"), line
                    )
                found.append(speech.name)
        return found

    def _speech(self, line: ln.Saying, names: list[Local]) -> Speech:
        checker = self.checker
        with checker.new_scope() as scope:
            scope.names = {local.name: local for local in names}
            for node in line.expressions:
                checker.adopt(node)
            if not isinstance(line.message, ex.Quoted):
                raise MistakeFound(_("a sentence in quotes belongs here"), line.message)
            for message in filter(None, (line.message, line.otherwise)):
                checker.message(message)
            if line.condition:
                checker.typed(line.condition, types.FLAG)
            elif line.otherwise:
                raise MistakeFound(_("'else' needs a 'when' before it"), line.otherwise)
            if isinstance(line, ln.SayLine) and line.subject:
                name = checker.value(line.subject).name
                if name != types.PLAYER.name and name not in self.ruleset.pieces:
                    raise MistakeFound(_("a sentence is about one player or one piece"), line.subject)
            checker.add(speech := Speech(routine_name(line.id), line, names, aside=True, saying=line))
        return speech

    def _rules(self) -> None:
        ruleset, tree = self.ruleset, self.tree
        once = {tree.routines[function].node for function, each in ruleset.reactions() if not each}
        once |= {
            line
            for move in tree.declarations(ln.MoveLine)
            if ruleset.moves[move.name].nobodys
            for line in move.body
        }
        order = {header.place.file: at for at, header in enumerate(tree.headers)}
        latest: dict[str, int] = {}
        for line, (rule, names) in self.checker.sayings.items():
            with self.mutable(line):
                speech = self._speech(line, list(names.values()))
                used = declarations_in(line.expressions)
                speech.parameters = [local for local in speech.parameters if local.node in used]
                part = next(part for part in tree.rules[rule.name] if line in part.lines())
                if part in once and self.checker.scopes[speech.name].uses_player:
                    message = _(
                        "this rule runs once, for no player; put this line under: for each other in players"
                    )
                    raise MistakeFound(message, line)
                latest[rule.name] = max(latest.get(rule.name, 0), order.get(line.place.file, len(order)))
        muted = {self.checker.sayings[line][0].name for line in tree.muted if isinstance(line, ln.SayLine)}
        for name in latest.keys() - muted:
            # Its sentences know nothing of lines that a later variant has added.
            lines = (line for part in tree.rules[name] for line in part.lines() if isinstance(line, CHANGES))
            ruleset.rules[name].speaks = all(
                order.get(line.place.file, len(order)) <= latest[name] for line in lines
            )

    def text(self, word: Word, context: str = "") -> str:
        """Notes that it needs translating."""
        self.ruleset.texts.setdefault((context, str(word)), word.place)
        return str(word)
