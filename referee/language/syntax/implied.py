"""State that goes without saying: a deck's discards and what its piles have given, and a list's gaps."""

from collections.abc import Iterator

from referee.language.model import lines as ln
from referee.language.syntax.mistakes import Mistakes
from referee.language.syntax.parse import parse_field


def add_implied_state(top: list[ln.Line], mistakes: Mistakes) -> None:
    for block in top:
        if isinstance(block, ln.GameHasLine | ln.PlayerHasLine):
            with mistakes:
                block.body = [one for line in block.body for one in (line, *_gaps(line))]
    for deck in [line for line in top if isinstance(line, ln.DeckLine)]:
        with mistakes:
            top.append(ln.GameHasLine(span=deck.span, body=list(_of_deck(deck, top))))


def _gaps(line: ln.Line) -> Iterator[ln.Line]:
    for trait in line.find(ln.Places):
        for place in trait.names[:-1]:
            yield parse_field(f"{ln.gap_name(place)} = no, noted for the game", place.place)


def _of_deck(deck: ln.DeckLine, top: list[ln.Line]) -> Iterator[ln.Line]:
    for line in deck.under(ln.DiscardedLine)[:1]:
        yield parse_field(f"{line.name}: list of {deck.item}, noted for the game, secret", line.name.place)
    for pile in deck.under(ln.PileLine)[:1]:
        for kind in (line for line in top if isinstance(line, ln.KindLine)):
            if pile.name in (*kind.members, *(row.values[0].text for row in kind.under(ln.RowLine))):
                text = f"{deck.taken_name}: {kind.name} to list of {deck.item}, noted for the game"
                yield parse_field(text, deck.name.place)
