"""What a ruleset declares and no rule uses."""

from referee.errors import Mistake
from referee.i18n import _
from referee.language.checker.declare import Declared
from referee.language.model import lines as ln
from referee.language.model.nodes import Meaning


def unused(declared: Declared) -> list[Mistake]:
    names = [
        (name, known.node, known.place)
        for name, known in declared.names.items()
        if known.meaning is not Meaning.MEMBER and not isinstance(known.node, ln.GridLine)
    ]
    names += [
        (line.name, line, line.name.place)
        for form in (ln.OptionLine, ln.ActionLine, ln.MoveLine)
        for line in declared.tree.declarations(ln.NamedLine)
        if isinstance(line, form)
    ]
    found = [
        Mistake(_("'{name}' is never used").format(name=name), place)
        for name, node, place in names
        if node not in declared.used
    ]
    for ruling in declared.tree.declarations(ln.RulingLine):
        # One reading needs no test of its own: it is what happens when none of the others holds.
        idle = [
            line
            for line in ruling.under(ln.ReadingLine)
            if (ruling.name, line.name) not in declared.readings_used
        ]
        message = _("no rule consults the reading '{name}', so it plays like '{other}'")
        found += [
            Mistake(message.format(name=line.name, other=idle[0].name), line.name.place) for line in idle[1:]
        ]
    return found
