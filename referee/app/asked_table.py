"""The table of a question, as the parts that taps add and take away."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from referee.app.forms import Form, with_item
from referee.app.moves import samples
from referee.app.picker import Palettes
from referee.engine.machine import Machine
from referee.engine.picture import Mark, picture, specimens
from referee.engine.state import State, Values
from referee.errors import RefereeError, Unreadable
from referee.explain.ask import seated, set_table
from referee.explain.words.speaker import Speaker, capitalised
from referee.i18n import ENGLISH, language
from referee.language.model.ruleset import Phrase, Question
from referee.language.model.types import CELL, FLAG
from referee.language.model.values import left_over
from referee.logs.notation.questions import Asked
from referee.logs.notation.write import Writer
from referee.logs.script import Overrides
from referee.render.page.highlights import values_of

Part = tuple[Phrase, Values]


class AskedTable:
    def __init__(self, machine: Machine, question: Question) -> None:
        self.machine, self.question = machine, question

    def state(self, parts: list[Part]) -> State:
        """Raises Unreadable for a table that can't exist."""
        asked = Asked(self.question, parts)
        return set_table(seated(self.machine, asked, Overrides()), asked).state

    def text(self, parts: list[Part]) -> str:
        """As `referee ask` reads it, or nothing while no tap has added to it."""
        writer = Writer(specimens(self.machine).setting, ENGLISH)
        tapped = parts[1:] or any(values for _phrase, values in parts)
        return ", ".join(writer.move(phrase.kind, values) for phrase, values in parts) if tapped else ""

    def phrases(self, opened: bool) -> dict[str, Phrase]:
        """Where the ruleset has words for some of the parts, the others are only for typing."""
        givens = self.question.givens
        if not opened:
            return {"opening": self.question.opening}
        worded = any(phrase.kind.asked for phrase in givens)
        return {f"part{at}": one for at, one in enumerate(givens) if one.kind.asked or not worded}

    def palettes(self, opened: bool) -> Palettes:
        return _palettes(self.machine, self.question.name, opened, language())

    def form(self, name: str, phrase: Phrase) -> Form:
        setting, slots = specimens(self.machine).setting, list(enumerate(phrase.kind.slots))
        form = Form(name, phrase_text(self.machine, phrase), setting, phrase.kind)
        form.settled = {at: None for at, slot in slots if slot.optional}
        form.samples = {at: samples(State(setting), slot.type.core.name) for at, slot in slots}
        if any(form.type(gap).name == CELL.name for at, _slot in slots for gap in form.gaps(at, 0)):
            form.brush = partial(self._look, phrase)
        return form

    def _look(self, phrase: Phrase, values: Values) -> Mark | None:
        """What the part adds to the picture of an empty table."""

        def marks(parts: list[Part]) -> list[Mark]:
            return [mark for panel in picture(self.state(parts), [0]) for mark in panel.marks]

        with suppress(RefereeError):
            return next(iter(left_over(marks([(phrase, values)]), marks([]), repr)), None)
        return None

    def tapped_again(self, parts: list[Part], new: Part) -> list[Part] | None:
        """For a spot that has the piece already: it gets each of its flags in turn, and then goes."""
        states = [new, *self._flagged(new)]
        for at, state in enumerate(states):
            if state in parts:
                return [*(part for part in parts if part != state), *states[at + 1 : at + 2]]
        return None

    def _flagged(self, part: Part) -> Iterator[Part]:
        phrase, values = part
        for at, slot in enumerate(phrase.kind.slots):
            if piece := self.machine.ruleset.pieces.get(slot.type.name):
                flags = [one.index for one in piece.fields if one.type == FLAG and not one.noted]
                for new in (with_item(values[at], flag, True) for flag in flags):
                    if not self.machine.objection(piece, new):
                        yield phrase, tuple(with_item(values, at, new))

    def added(self, parts: list[Part], new: Part) -> list[Part]:
        """The new part takes the place of one that it overrules, or that can't share its cell."""
        phrase, cells = new[0], self._cells(new)
        try:
            table = self._contents([*parts, new])
        except Unreadable:
            parts = [
                part for part in parts if not (part[0] is phrase and cells and self._cells(part) == cells)
            ]
            table = self._contents([*parts, new])
        rest = [part for part in parts if part[0] is not phrase]
        with suppress(Unreadable):
            if self._contents([*rest, new]) == table:
                return [*rest, new]
        return [*parts, new]

    def _cells(self, part: Part) -> list[str]:
        slots = zip(part[0].kind.slots, part[1], strict=True)
        return [
            cell for slot, value in slots for cell in values_of(self.machine.ruleset, slot.type, value, CELL)
        ]

    def _contents(self, parts: list[Part]) -> str:
        state = self.state(parts)
        return repr((state.game, state.players))


@lru_cache(maxsize=16)
def _palettes(machine: Machine, question: str, opened: bool, _language: str) -> Palettes:
    table = AskedTable(machine, machine.ruleset.questions[question])
    return Palettes([table.form(name, phrase) for name, phrase in table.phrases(opened).items()])


def phrase_text(machine: Machine, phrase: Phrase) -> str:
    """The ruleset's own words for it, or else its notation."""
    speaker = Speaker(specimens(machine).setting)
    if asked := State(speaker.setting).spoken(phrase.kind.asked, 0, ()):
        return speaker.say(asked)
    gaps = {slot.name: "" if slot.optional else "…" for slot in phrase.kind.slots}
    return capitalised(speaker.notation(phrase.kind, gaps))
