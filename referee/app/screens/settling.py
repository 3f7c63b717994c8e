"""A dispute with no log: one of the ruleset's questions, whose table is set by taps."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode

from referee.app.catalogue import Box, boxes, toggled, variants_of
from referee.app.drawing import Easel, Hotspot
from referee.app.forms import Form, Making, with_item
from referee.app.moves import samples
from referee.app.picker import Palettes, Picker
from referee.app.screen import Drafting, Screen
from referee.app.visit import Bookmark, Citation, among, citation
from referee.authoring.samples import player_names
from referee.engine.machine import Machine
from referee.engine.picture import Mark, Panel, picture
from referee.engine.state import Setting, State, Values
from referee.errors import RefereeError, Undetermined, Unreadable
from referee.explain.asking import Ruled, answer, seated, set_table
from referee.i18n import ENGLISH
from referee.logs.script import Overrides
from referee.model.ruleset import Phrase, Question
from referee.model.types import CELL, FLAG
from referee.model.values import left_over
from referee.notation.questions import Asked, read_question
from referee.notation.read import reader_for
from referee.notation.write import Writer, title
from referee.views.page.panels import Mat
from referee.views.page.trails import trails, values_of
from referee.words.speaker import Speaker, capitalised

Part = tuple[Phrase, Values]


class Questions(Screen):
    """Those of the game in hand, with its house rules, or else those of every game."""

    template = "questions.html"

    @property
    def games(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Each game's title, with the tap and the words of each question."""
        for games in (
            [self.mark.games] if self.mark.games else [[box.name] for box in self._boxes if box.is_game]
        ):
            with suppress(Unreadable):
                machine = self.shelf.machine(games)
                if questions := machine.ruleset.questions:
                    speaker = Speaker(_setting(machine))
                    asked = [
                        (f"{name} {games[0]}", _words(speaker, one.opening))
                        for name, one in questions.items()
                    ]
                    yield title(machine.ruleset), asked

    @cached_property
    def _boxes(self) -> list[Box]:
        return boxes(self.shelf)

    def on_ask(self, words: str) -> None:
        question, _space, game = words.partition(" ")
        self.visit.mark = Bookmark(
            "settle", self.mark.file, games=self.mark.games or [game], question=question
        )


class Side(NamedTuple):
    """The answer under one reading."""

    heading: str
    ruled: Ruled
    mats: list[Mat]


class Settling(Drafting):
    """The bookmark's text is the question as `referee ask` reads it."""

    template = "settling.html"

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
        return _words(self.speaker, self.question.opening)

    @property
    def game(self) -> str:
        return title(self.machine.ruleset)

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

    def _table(self, parts: list[Part]) -> State:
        asked = Asked(self.question, parts)
        return set_table(seated(self.machine, asked, Overrides()), asked).state

    # ---- Setting the table

    @cached_property
    def phrases(self) -> dict[str, Phrase]:
        """Where the ruleset has words for some of the parts, the others are only for typing."""
        question = self.question
        if not self.asked.parts:
            return {"opening": question.opening}
        worded = any(phrase.kind.asked for phrase in question.givens)
        return {f"part{at}": one for at, one in enumerate(question.givens) if one.kind.asked or not worded}

    @cached_property
    def picker(self) -> Picker:
        return Picker(
            Palettes([self._form(name, phrase) for name, phrase in self.phrases.items()]), self.mark.picks
        )

    def _form(self, name: str, phrase: Phrase) -> Form:
        setting, kind = self.speaker.setting, phrase.kind
        form = Form(name, "" if name == "opening" else _words(self.speaker, phrase), setting, kind)
        form.settled = {at: None for at, slot in enumerate(kind.slots) if slot.optional}
        form.samples = {
            at: samples(State(setting), slot.type.core.name) for at, slot in enumerate(kind.slots)
        }
        gaps = (gap for at in range(len(kind.slots)) for gap in form.gaps(at, 0))
        if any(form.type(gap).name == CELL.name for gap in gaps):
            form.brush = partial(self._look, phrase)
        return form

    def _look(self, phrase: Phrase, values: Values) -> Mark | None:
        """What the part adds to the picture of an empty table."""
        opening = self.asked.parts[:1] if phrase is not self.question.opening else []
        with suppress(RefereeError):
            before, after = (
                [m for p in picture(self._table(parts))[:2] for m in p.marks]
                for parts in (opening, [*opening, (phrase, values)])
            )
            return next(iter(left_over(after, before, repr)), None)
        return None

    @property
    def prompt(self) -> str:
        """An opening is shown as far as it has been filled in."""
        if self.asked.parts or not self.picker.forms:
            return ""
        making = self.picker.taken[-1].making if self.picker.taken else Making(self.picker.forms[0])
        kind, values, open_ = making.form.kind, making.values(), {gaps[0].slot for gaps in making.open}
        words = {
            slot.name: "…"
            if at in open_
            else ""
            if values[at] is None
            else self.speaker.value(slot.type, values[at])
            for at, slot in enumerate(kind.slots)
        }
        return capitalised(self.speaker.notation(kind, words))

    def finish(self, making: Making, keys: list[str]) -> None:
        new, parts = (self.phrases[making.form.name], making.values()), self.asked.parts
        states = self._states(new) if making.form.is_on_board(list(making.given)[-1]) else []
        if there := next((part for part in states if part in parts), None):
            later = states[states.index(there) + 1 :]
            parts = [*(part for part in parts if part != there), *later[:1]]
        else:
            parts = self._with(parts, new)
        self._write(parts)
        self.mark.picks = keys if making.form.brush else []

    def _states(self, part: Part) -> list[Part]:
        """What more taps on one spot go through: the part, and then its piece with each flag in turn."""
        (phrase, values), found = part, [part]
        for at, slot in enumerate(phrase.kind.slots):
            piece = self.machine.ruleset.pieces.get(slot.type.name)
            for flag in (
                one for one in (piece.fields if piece else ()) if one.type == FLAG and not one.noted
            ):
                if piece and not self.machine.objection(
                    piece, new := with_item(values[at], flag.index, True)
                ):
                    found.append((phrase, tuple(with_item(values, at, new))))
        return found

    def _with(self, parts: list[Part], new: Part) -> list[Part]:
        """The new part takes the place of one that it overrules, or that can't share its cell."""
        ruleset, (phrase, _values) = self.machine.ruleset, new

        def cells(part: Part) -> list[str]:
            return [
                c
                for slot, v in zip(part[0].kind.slots, part[1], strict=True)
                for c in values_of(ruleset, slot.type, v, CELL)
            ]

        try:
            table = _contents(self._table([*parts, new]))
        except Unreadable:
            parts = [
                part for part in parts if part[0] is not phrase or not cells(new) or cells(part) != cells(new)
            ]
            table = _contents(self._table([*parts, new]))
        rest = [part for part in parts if part[0] is not phrase]
        with suppress(Unreadable):
            if _contents(self._table([*rest, new])) == table:
                return [*rest, new]
        return [*parts, new]

    def _write(self, parts: list[Part]) -> None:
        writer = Writer(self.speaker.setting, ENGLISH)
        text = (
            ", ".join(writer.move(phrase.kind, values) for phrase, values in parts)
            if any(v for _p, v in parts) or parts[1:]
            else ""
        )
        if text:
            asked = read_question(reader_for(self.machine, ()), text)
            self._table(asked.parts)
        self.mark.question = self.question.name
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
        with suppress(RefereeError):
            shared, first, *others = picture(self._table(self.asked.parts))
            blank = picture(set_table(self.speaker.setting, Asked(self.question, [])).state)[2:]
            others = [
                one for one, empty in zip(others, blank, strict=True) if repr(one.marks) != repr(empty.marks)
            ]
            return [panel._replace(facts=[]) for panel in (shared, first, *others)]
        return []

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
        ruled, speaker = self.ruling, self.speaker
        for name, ruling in self.machine.ruleset.rulings.items() if isinstance(ruled, Ruled) else ():
            assert isinstance(ruled, Ruled)
            if others := [(reading, other) for which, reading, other in ruled.others if which == name]:
                readings = [(ruled.setting.rulings[name], ruled), *others]
                yield (
                    speaker.text(ruling.sentence),
                    [
                        Side(
                            speaker.text(ruling.readings[reading]),
                            one,
                            [mat for mat in self._mats(one) if mat.drawing],
                        )
                        for reading, one in readings
                    ],
                )

    @property
    def rules(self) -> list[Citation]:
        return (
            [citation(self.speaker, rule) for rule in self.ruling.rules]
            if isinstance(self.ruling, Ruled)
            else []
        )


def from_link(link: str) -> Bookmark:
    keys = parse_qs(link)
    return Bookmark(
        "settle",
        games=keys.get("game", [""]),
        text=keys.get("ask", [""])[0],
        question=keys.get("question", [""])[0],
    )


def _setting(machine: Machine) -> Setting:
    return Setting(machine, player_names(machine.ruleset.players[0]))


def _words(speaker: Speaker, phrase: Phrase) -> str:
    """The ruleset's own for it, or else its notation."""
    if asked := State(speaker.setting).spoken(phrase.kind.asked, 0, ()):
        return speaker.say(asked)
    return capitalised(
        speaker.notation(phrase.kind, {slot.name: "" if slot.optional else "…" for slot in phrase.kind.slots})
    )


def _contents(state: State) -> str:
    return repr((state.game, state.players))
