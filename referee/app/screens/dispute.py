"""A dispute with no log: one of the ruleset's questions, whose table is set by taps."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode

from referee.app.asked_table import AskedTable, Part, phrase_text
from referee.app.catalogue import Box, boxes, toggled, variants_of
from referee.app.drawing import Easel, Hotspot
from referee.app.forms import Making
from referee.app.picker import Picker
from referee.app.request import Citation, ClientState, among, citation
from referee.app.screen import Drafting
from referee.engine.machine import Machine
from referee.engine.picture import Panel, picture, specimens
from referee.errors import RefereeError, Undetermined, Unreadable
from referee.explain.ask import Ruled, answer, seated, set_table
from referee.explain.words.speaker import Speaker, capitalised
from referee.language.model.lines import QuestionLine
from referee.language.model.ruleset import Question
from referee.language.model.tree import notes
from referee.language.model.values import Message, left_over
from referee.logs.notation.questions import Asked, read_question
from referee.logs.notation.read import reader_for
from referee.logs.notation.write import title
from referee.logs.script import Overrides
from referee.render.page.highlights import trails
from referee.render.page.panels import Mat


class Side(NamedTuple):
    """The answer under one reading."""

    heading: str
    ruled: Ruled
    mats: list[Mat]


class Settling(Drafting):
    """The bookmark's text is the question as `referee ask` reads it."""

    template = "dispute.html"

    @cached_property
    def machine(self) -> Machine:
        return self.shelf.machine(self.mark.games)

    @cached_property
    def asked(self) -> Asked:
        """It has no parts until an opening's values have been given."""
        if self.mark.text:
            return read_question(reader_for(self.machine, ()), self.mark.text)
        questions = self.machine.ruleset.questions
        question = questions[among(self.mark.question, questions)]
        return Asked(question, [] if question.opening.kind.slots else [(question.opening, ())])

    @property
    def question(self) -> Question:
        self.mark.question = self.asked.question.name
        return self.asked.question

    @cached_property
    def speaker(self) -> Speaker:
        return Speaker(seated(self.machine, self.asked, Overrides()), named=False)

    @cached_property
    def easel(self) -> Easel:
        return Easel(self.speaker.setting)

    @property
    def heading(self) -> str:
        return phrase_text(self.machine, self.question.opening)

    @property
    def game(self) -> str:
        return title(self.machine.ruleset)

    @property
    def notes(self) -> list[str]:
        """The ruleset's, on how to fill in an opening."""
        lines = self.machine.ruleset.tree.declarations(QuestionLine) if self.prompt else []
        return [
            self.speaker.text(note.text)
            for line in lines
            if line.name == self.question.name
            for note in notes(line)
        ]

    @property
    def variants(self) -> list[Box]:
        return variants_of(boxes(self.shelf), self.mark.games)

    @property
    def link(self) -> str:
        asked = {"ask": self.mark.text} if self.mark.text else {"question": self.mark.question}
        return urlencode({"game": self.mark.games, **asked}, doseq=True, safe=",")

    @property
    def parts(self) -> list[tuple[int, str]]:
        return [
            (at, self.speaker.move(phrase.kind, values))
            for at, (phrase, values) in enumerate(self.asked.parts)
            if values or at
        ]

    # ---- Setting the table

    @cached_property
    def table(self) -> AskedTable:
        return AskedTable(self.machine, self.question)

    @cached_property
    def picker(self) -> Picker:
        return Picker(self.table.palettes(opened=bool(self.asked.parts)), self.mark.picks)

    @property
    def prompt(self) -> str:
        """An opening is shown as far as it has been filled in."""
        if self.asked.parts or not self.picker.forms:
            return ""
        making = self.picker.taken[-1].making if self.picker.taken else Making(self.picker.forms[0])
        slots, open_ = making.form.kind.slots, {gaps[0].slot for gaps in making.open}
        words = {slots[at].name: "…" for at in open_}
        for slot, value in zip(slots, making.values(), strict=True):
            words.setdefault(slot.name, "" if value is None else self.speaker.value(slot.type, value))
        return capitalised(self.speaker.notation(making.form.kind, words))

    def finish(self, making: Making, keys: list[str]) -> None:
        table, parts, form = self.table, self.asked.parts, making.form
        new = table.phrases(opened=bool(parts))[form.name], making.values()
        again = table.tapped_again(parts, new) if any(map(form.is_on_board, making.given)) else None
        self._write(table.added(parts, new) if again is None else again)
        self.mark.picks = keys if form.brush else []

    def _write(self, parts: list[Part]) -> None:
        if text := self.table.text(parts):
            self.table.state(read_question(reader_for(self.machine, ()), text).parts)
        self.redraft(text)

    def on_remove(self, word: str) -> None:
        parts = self.asked.parts
        at = among(word, range(len(parts)))
        self._write([*parts[:at], *parts[at + 1 :]] if at else [])

    def on_clear(self, _word: str) -> None:
        self._write([])
        self.mark.picks = []

    def on_variant(self, name: str) -> None:
        games = toggled(self.shelf, self.mark.games, name)
        if self.mark.text:
            read_question(reader_for(self.shelf.machine(games), ()), self.mark.text)
        self.mark.games, self.mark.picks, self.mark.past, self.mark.undone = games, [], [], []

    # ---- The answer

    @cached_property
    def ruling(self) -> Ruled | str:
        """Or why there is none yet."""
        if not self.mark.text:
            return ""
        try:
            return answer(self.speaker.setting, self.asked)
        except (Undetermined, Unreadable) as error:
            return self.speaker.whole(error.message)

    @cached_property
    def _panels(self) -> list[Panel]:
        """The first player's, and any other on which the question has put something."""
        if self.question.move:
            return [self._things()]
        with suppress(RefereeError):
            shared, first, *others = picture(self.table.state(self.asked.parts))
            _shared, empty, *blank = picture(set_table(self.speaker.setting, Asked(self.question, [])).state)
            if first.board and not any(form.brush for form in self.table.palettes(opened=True).forms):
                # No cell was tapped, so where things stand means nothing.
                marks = [
                    mark._replace(at=None, outside=None) for mark in left_over(first.marks, empty.marks, repr)
                ]
                return [Panel(None, False, marks, [])]
            others = [
                one for one, bare in zip(others, blank, strict=True) if repr(one.marks) != repr(bare.marks)
            ]
            return [panel._replace(facts=[]) for panel in (shared, first, *others)]
        return []

    def _things(self) -> Panel:
        """A question that makes a move has a table of stand-ins, so only the pieces named are drawn."""
        marks = []
        for phrase, values in self.asked.parts:
            for slot, value in zip(phrase.kind.slots, values, strict=True):
                if slot.type.core.name in self.machine.ruleset.pieces and value:
                    row = Message(self.speaker.word_for(slot.name))
                    found = specimens(self.machine).marks(
                        slot.type.core, value if slot.type.is_list else [value]
                    )
                    marks += [mark._replace(row=row, at=None) for mark in found if mark]
        return Panel(None, False, marks, [])

    def _mats(self, ruled: Ruled | str) -> list[Mat]:
        found, news = [], []
        if isinstance(ruled, Ruled) and ruled.start and ruled.played:
            firings = [firing for event in ruled.played.history for firing in event.firings]
            found = trails(self.machine.ruleset, picture(ruled.start), firings, picture(ruled.played.state))
            news = ruled.news
        self.easel.make_room(spot for trail in found for spot in trail.spots)
        mats = [self.easel.mat(panel, found, news) for panel in self._panels]
        known = [
            mat._replace(
                rows={n: row for n, row in mat.rows.items() if any(one.token.label != "?" for one in row)}
            )
            for mat in mats
        ]
        return [mat for mat in known if mat.drawing or mat.rows]

    @cached_property
    def mats(self) -> list[Mat]:
        return self._mats(self.ruling)

    @property
    def targets(self) -> list[Hotspot]:
        if not (self.mats and self.mats[0].drawing):
            return []
        # With a brush in hand every cell will do, and lighting them all would hide the paths.
        return [target._replace(look="plain") for target in self.easel.targets(self.picker, self.mats[0])]

    @property
    def sides(self) -> Iterator[tuple[str, list[Side]]]:
        """Each ruling that matters, with the answer under each of its readings."""
        if not isinstance(ruled := self.ruling, Ruled):
            return
        for name, ruling in self.machine.ruleset.rulings.items():
            if others := {reading: other for which, reading, other in ruled.others if which == name}:
                readings = {ruled.setting.rulings[name]: ruled} | others
                sides = [self._side(ruling.readings[reading], one) for reading, one in readings.items()]
                yield self.speaker.text(ruling.sentence), sides

    def _side(self, sentence: str, ruled: Ruled) -> Side:
        return Side(self.speaker.text(sentence), ruled, [mat for mat in self._mats(ruled) if mat.drawing])

    @property
    def rules(self) -> list[Citation]:
        return (
            [citation(self.speaker, rule) for rule in self.ruling.rules]
            if isinstance(self.ruling, Ruled)
            else []
        )


def from_link(link: str) -> ClientState:
    keys = parse_qs(link)
    return ClientState(
        "settle",
        games=keys.get("game", [""]),
        text=keys.get("ask", [""])[0],
        question=keys.get("question", [""])[0],
    )
