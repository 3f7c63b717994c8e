"""Words the list of a chat's messages that were passed over."""

from collections.abc import Collection, Iterator, Sequence

from referee.errors import PassedOver
from referee.i18n import _
from referee.logs.converted import Converted
from referee.text import shorten
from referee.yamlfile import Document


def doubt_lines(remarks: Sequence[PassedOver], most: int = 20) -> Iterator[str]:
    """Warns of the messages that may have been meant as moves."""
    heading = _(
        "warning: these may be moves, and were passed over; if one is, mend it, as the verdict may change:"
    )
    return _listed(heading, [one for one in remarks if one.like_a_move], most)


def remark_lines(remarks: Sequence[PassedOver], most: int = 5) -> Iterator[str]:
    """Lists the other messages. Where they are too many, people's own words come first."""
    others = [one for one in remarks if not one.like_a_move]
    if len(others) > most:
        others.sort(key=lambda one: not one.sender or one.text.startswith(("<", "[")))
    return _listed(_("passed over as remarks:"), others, most)


def seating_lines(document: Document, names: Collection[str]) -> Iterator[str]:
    """Gives the seating of a chat that has none of its own, unless two players leave no choice."""
    if isinstance(document, Converted) and document.seats_by_moves and len(names) > 2:
        text = _("I seated {names} clockwise, by their first moves. If they sat otherwise, give --players.")
        yield text.format(names=_(", ").join(names))


def _listed(heading: str, remarks: Sequence[PassedOver], most: int) -> Iterator[str]:
    yield from [heading] if remarks else []
    for line, sender, text, _like_a_move in remarks[:most]:
        said = _("{what}: {value}").format(what=shorten(sender, 30), value=text) if sender else text
        form = _("{what}: {value}") if line else "{value}"
        yield "  " + form.format(what=_("line {line}").format(line=line), value=shorten(said, 80))
    if len(remarks) > most:
        yield "  " + _("and {count} more, which 'check --json' lists").format(count=len(remarks) - most)
