"""The questions that can be settled: those of the game in hand, or else those of every game."""

from collections.abc import Iterator
from contextlib import suppress

from referee.app.asked_table import phrase_text
from referee.app.catalogue import boxes
from referee.app.request import ClientState
from referee.app.screen import Screen
from referee.errors import Unreadable
from referee.logs.notation.write import title


class Questions(Screen):
    template = "questions.html"

    @property
    def games(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each game's title, with the words of each question by its tap."""
        every = ([box.name] for box in boxes(self.shelf) if box.is_game)
        for games in [self.mark.games] if self.mark.games else every:
            with suppress(Unreadable):
                machine = self.shelf.machine(games)
                if questions := machine.ruleset.questions.values():
                    asked = {f"{one.name} {games[0]}": phrase_text(machine, one.opening) for one in questions}
                    yield title(machine.ruleset), asked

    def on_ask(self, words: str) -> None:
        (question, _space, game), mark = words.partition(" "), self.mark
        self.visit.mark = ClientState("settle", mark.file, games=mark.games or [game], question=question)
