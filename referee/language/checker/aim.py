"""Checks what simulated players aim for. Like a saying, it comes last and can't change how a game plays."""

from referee.i18n import _
from referee.language.checker.scoring import one_of
from referee.language.checker.words import WordsChecker
from referee.language.model import lines as ln
from referee.language.model import types
from referee.language.model.ruleset import Rank
from referee.language.model.tree import Formula, routine_name
from referee.language.syntax.mistakes import MistakeFound
from referee.language.syntax.sources import Source
from referee.language.syntax.variants import Merged


def check_aim(words: WordsChecker, merged: Merged) -> None:
    """The last one counts. A base's is muted where a variant breaks it, or is won by something else."""
    checker, lines = words.checker, words.tree.declarations(ln.AimLine)
    first: dict[str, ln.AimLine] = {}
    for line in lines:
        aim = None
        with words.mutable(line), checker.new_scope():
            if (other := first.setdefault(line.place.file, line)) is not line:
                raise MistakeFound(_("a ruleset has one line about what to aim for"), line, other.place)
            highest = one_of(line.extreme, ("highest", "lowest"))
            checker.typed(line.value, types.NUMBER)
            formula = Formula(routine_name(line.id), line, aside=True, value=line.value, wanted=types.NUMBER)
            aim = Rank(line.value.text, highest, checker.add(formula))
        if aim and _goal(merged.source_of(line)) != _goal(merged.sources[-1]):
            words.tree.muted.append(line)
        elif aim:
            words.ruleset.aim = aim


def _goal(source: Source) -> list[str]:
    """What players are ranked by first."""
    return source.win.ranks[0].text.split() if source.win else ["highest", "score"]
