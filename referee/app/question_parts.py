"""The parts of a question as taps add, change and remove them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from referee.app.forms import Form, deck_cards, with_item
from referee.app.picker import Menu
from referee.engine.machine import Machine
from referee.engine.picture import Mark, picture, sample_table
from referee.engine.state import State
from referee.engine.table import Values, same_values
from referee.errors import RefereeError, Unreadable
from referee.explain.question_table import QuestionRefused, question_setting, reach_move, set_table
from referee.explain.steps import values_of
from referee.explain.words.speaker import Speaker, capitalise
from referee.i18n import ENGLISH, language
from referee.language.model.ruleset import Phrase, Piece, Question
from referee.language.model.types import CELL, FLAG
from referee.language.model.values import Unseen, Value, unmatched
from referee.logs.notation.questions import ParsedQuestion
from referee.logs.notation.write import Writer
from referee.logs.resolve import Overrides

Part = tuple[Phrase, Values]


def question_text(machine: Machine, parts: list[Part]) -> str:
    """The question as `referee ask` reads it, or nothing while no tap has added to it."""
    writer = Writer(sample_table(machine).setting, ENGLISH)
    tapped = parts[1:] or any(values for _phrase, values in parts)
    return ", ".join(writer.move(phrase.kind, values) for phrase, values in parts) if tapped else ""


class QuestionTable:
    """Builds a question's table from its parts, which taps add and remove."""

    def __init__(self, machine: Machine, question: Question, overrides: Overrides = Overrides()) -> None:
        self.machine, self.question, self.overrides = machine, question, overrides

    def state(self, parts: list[Part]) -> State:
        """Builds the table from the parts. Raises Unreadable if it can't exist."""
        asked = ParsedQuestion(self.question, parts)
        return set_table(question_setting(self.machine, asked, self.overrides), asked).state

    def phrases(self, opened: bool) -> dict[str, Phrase]:
        """The phrases to tap, by form name. If the ruleset words some itself, only those are offered."""
        givens = self.question.givens
        if not opened:
            return {"opening": self.question.opening}
        worded = any(phrase.kind.asked for phrase in givens)
        return {f"part{at}": one for at, one in enumerate(givens) if one.kind.asked or not worded}

    def menu(self, opened: bool) -> Menu:
        return _cached_menu(self.machine, self.question.name, opened, language())

    def form(self, name: str, phrase: Phrase) -> Form:
        setting, slots = sample_table(self.machine).setting, list(enumerate(phrase.kind.slots))
        form = Form(name, phrase_text(self.machine, phrase), setting, phrase.kind)
        form.settled = {at: None for at, slot in slots if slot.optional}
        form.samples = {at: deck_cards(State(setting), slot.type.core.name) for at, slot in slots}
        if any(form.type(gap).name == CELL.name for at, _slot in slots for gap in form.gaps(at, 0)):
            form.brush = lambda values: self._piece_mark(phrase, values)
        return form

    def _piece_mark(self, phrase: Phrase, values: Values) -> Mark | None:
        """The mark that this part adds to the picture of an empty table, if any."""

        def marks(parts: list[Part]) -> list[Mark]:
            return [mark for panel in picture(self.state(parts), [0]) for mark in panel.marks]

        # The piece may not be able to stand alone on this made-up table. Its button then has no picture.
        with suppress(RefereeError):
            return next(iter(unmatched(marks([(phrase, values)]), marks([]), repr)), None)
        return None

    def tap_again(self, parts: list[Part], new: Part) -> list[Part] | None:
        """The parts after tapping a piece that has flags: it takes each in turn, then goes. Else None."""
        states = [new, *self._with_each_flag(new)]
        for at, state in enumerate(states if self._flags(new[0]) else ()):
            if state in parts:
                return [*(part for part in parts if part != state), *states[at + 1 : at + 2]]
        return None

    def _flags(self, phrase: Phrase) -> list[tuple[int, Piece, int]]:
        """For each flag of a phrase's pieces: the slot's index, the piece, and the flag's index."""
        pieces = enumerate(self.machine.ruleset.pieces.get(slot.type.name) for slot in phrase.kind.slots)
        fields = ((at, piece, one) for at, piece in pieces if piece for one in piece.fields)
        return [(at, piece, one.index) for at, piece, one in fields if one.type == FLAG and not one.noted]

    def _with_each_flag(self, part: Part) -> Iterator[Part]:
        phrase, values = part
        for at, piece, flag in self._flags(phrase):
            if not self.machine.check_piece(piece, new := with_item(values[at], flag, True)):
                yield phrase, tuple(with_item(values, at, new))

    def add(self, parts: list[Part], new: Part) -> list[Part]:
        """Adds a part, in place of any that it overrides or that can't share its cell.

        If the box has no more such pieces, the last one is moved.
        """
        phrase, cells = new[0], self._cells(new)
        own = [one for one in parts if one[0] is phrase and cells]
        there = [one for one in own if self._cells(one) == cells]
        alike = [one for one in own if _first_word(one) == _first_word(new)][-1:]
        for taken in ([], there, there + alike):
            kept = [one for one in parts if all(one is not other for other in taken)]
            try:
                parts, table = kept, self.state([*kept, new])
                break
            except Unreadable:
                if taken == there + alike:
                    raise
        rest = [part for part in parts if part[0] is not phrase]
        with suppress(Unreadable):
            if same_values(self.state([*rest, new]), table):
                return [*rest, new]
        return [*parts, new]

    def as_move(self, parts: list[Part], new: Part) -> ParsedQuestion | None:
        """The question with a part as its move, if a move puts that piece down and it can't just stand."""
        phrase, moves = new[0].kind, self.machine.ruleset.moves.values()
        types = [slot.type for slot in phrase.slots]
        twins = (k for k in moves if phrase.notation in k.notation and [s.type for s in k.slots] == types)
        if not (kind := next(twins, None)) or self.question.move:
            return None
        asked = ParsedQuestion(self.question, parts, move=(0, kind, new[1]))
        try:
            standing = self.state(self.add(parts, new))
        except Unreadable:
            return asked
        # Where the move can't be tried on this table, the piece just stands there.
        with suppress(QuestionRefused, Unseen):
            stepper, seat, offer = reach_move(standing.setting, asked)
            if not stepper.play(seat, offer, new[1]) and not same_values(stepper.state, standing):
                return asked
        return None

    def _cells(self, part: Part) -> list[str]:
        ruleset, slots = self.machine.ruleset, zip(part[0].kind.slots, part[1], strict=True)
        return [cell for slot, value in slots for cell in values_of(ruleset, slot.type, value, CELL)]


def _first_word(part: Part) -> Value:
    """What tells a part from the others of its phrase: its first value, or that piece's first part."""
    return part[1][0][0] if type(part[1][0]) is list else part[1][0]


@lru_cache(maxsize=16)
def _cached_menu(machine: Machine, question: str, opened: bool, _language: str) -> Menu:
    table = QuestionTable(machine, machine.ruleset.questions[question])
    return Menu([table.form(name, phrase) for name, phrase in table.phrases(opened).items()])


def phrase_text(machine: Machine, phrase: Phrase) -> str:
    """The ruleset's own words for a part of a question, or else its notation."""
    speaker = Speaker(sample_table(machine).setting)
    if asked := State(speaker.setting).first_saying(phrase.kind.asked, 0, ()):
        return speaker.say(asked)
    gaps = {slot.name: "" if slot.optional else "…" for slot in phrase.kind.slots}
    return capitalise(speaker.notation(phrase.kind, gaps))
