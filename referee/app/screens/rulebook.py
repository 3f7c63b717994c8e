"""A game's rulebook, and a search of it."""

from functools import cached_property

from referee.app.catalogue import Box, boxes
from referee.app.request import among
from referee.app.screen import Screen
from referee.live.typed_line import check_text
from referee.logs.notation.write import title
from referee.render.book import Book
from referee.render.document import Block, Heading


class Rulebook(Screen):
    template = "rulebook.html"

    @cached_property
    def boxes(self) -> list[Box]:
        return [box for box in boxes(self.shelf) if box.is_game or box.name in self.mark.games]

    @property
    def games(self) -> list[str]:
        return self.mark.games or [self.boxes[0].name]

    @cached_property
    def book(self) -> Book:
        book = Book(self.shelf.machine(self.games))
        # What only authors need is for the terminal.
        book.source = False
        return book

    @property
    def title(self) -> str:
        return title(self.book.ruleset)

    @property
    def chapters(self) -> list[tuple[str, list[Block]]]:
        # Imported late: a game at the table needs none of it.
        from referee.render.lookup import mentioning
        from referee.render.rulebook import rulebook

        blocks = mentioning(self.book, self.mark.text) if self.mark.text else rulebook(self.book)
        found: list[tuple[str, list[Block]]] = [("", [])]
        for block in blocks:
            if not isinstance(block, Heading) or block.level > 2:
                found[-1][1].append(block)
            elif block.level == 2:
                found.append((block.text, []))
        return [(heading, inside) for heading, inside in found if inside]

    def on_search(self, _word: str) -> None:
        check_text(words := self.visit.fields.get("words", "").strip())
        self.mark.text = words

    def on_game(self, name: str) -> None:
        self.mark.games = [among(name, [box.name for box in self.boxes])]
