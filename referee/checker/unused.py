"""What a ruleset declares and no rule uses."""

from referee.checker.declare import Declared
from referee.errors import Mistake
from referee.i18n import _


def unused(declared: Declared) -> list[Mistake]:
    used = declared.used
    names = [
        ("name", name, known.place)
        for name, known in declared.names.items()
        if known.what != "member" and known.node.kind != "grid"
    ]
    names += [
        (kind, node.name, node.name.place)
        for kind in ("option", "action", "move")
        for node in declared.nodes(kind)
    ]
    found = [
        Mistake(_("'{name}' is never used").format(name=name), place)
        for what, name, place in names
        if (what, name) not in used
    ]
    for node in declared.nodes("ruling"):
        # One reading needs no test of its own: it is what happens when none of the others holds.
        idle = [line for line in node.body if ("reading", node.name, line.name) not in used]
        message = _("no rule consults the reading '{name}', so it plays like '{other}'")
        found += [
            Mistake(message.format(name=line.name, other=idle[0].name), line.name.place) for line in idle[1:]
        ]
    return found
