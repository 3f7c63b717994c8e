"""What all screens share. A tap "verb word" calls a screen's `on_verb(word)`."""

from collections.abc import Callable
from functools import cached_property
from typing import ClassVar

from referee.app.drawing import Easel
from referee.app.forms import Making
from referee.app.picker import Picker
from referee.app.request import Request, among, out_of_date
from referee.errors import RefereeError
from referee.explain.words.speaker import Speaker
from referee.i18n import _
from referee.live.journal import Journal
from referee.live.log_version import LogVersion

_REMEMBERED = 30


class Screen:
    template: ClassVar[str]
    # Whether the page keeps the phone awake, and looks now and then for what another phone has written.
    is_live: ClassVar[bool] = False

    def __init__(self, visit: Request) -> None:
        self.visit, self.mark, self.shelf = visit, visit.mark, visit.shelf

    def tap(self, verb: str, word: str) -> None:
        act: Callable[[str], None] | None = getattr(self, f"on_{verb}", None)
        if act is None:
            raise out_of_date()
        act(word)

    @property
    def link(self) -> str:
        """What the page's address has after its #."""
        return ""


class Picking(Screen):
    """A screen on which taps fill in forms."""

    @property
    def picker(self) -> Picker:
        raise NotImplementedError

    def check(self, making: Making) -> None:
        """Raises Forbidden for a pick that can't be made."""

    def finish(self, making: Making, keys: list[str]) -> None:
        """`keys` are those of the picks before the last."""
        raise NotImplementedError

    def on_pick(self, key: str) -> None:
        keys, pick = self.picker.take(key)
        if pick:
            self.check(pick.making)
        if pick and not pick.making.open:
            self.finish(pick.making, keys)
        else:
            self.mark.picks = [*keys, key] if pick else keys

    def on_unpick(self, index: str) -> None:
        keys = self.picker.keys
        del keys[among(index, range(len(keys)))]
        self.mark.picks = keys


class Drafting(Picking):
    """Its taps change the bookmark's `text`, and can be undone."""

    def redraft(self, text: str) -> None:
        mark = self.mark
        mark.past, mark.text, mark.undone = [*mark.past, mark.text][-_REMEMBERED:], text, []

    def on_undo(self, _word: str) -> None:
        self._shift(self.mark.past, self.mark.undone, _("there is nothing to undo"))

    def on_redo(self, _word: str) -> None:
        self._shift(self.mark.undone, self.mark.past, _("there is nothing to redo"))

    def _shift(self, source: list[str], kept: list[str], refusal: str) -> None:
        if not source:
            raise RefereeError(refusal)
        kept.append(self.mark.text)
        self.mark.text, self.mark.held, self.mark.picks = source.pop(), "", []


class AtTable(Screen):
    """A screen of one log."""

    @cached_property
    def journal(self) -> Journal:
        return self.shelf.open(self.mark.file).journal

    @property
    def edition(self) -> LogVersion:
        return self.journal.edition

    @cached_property
    def speaker(self) -> Speaker:
        return Speaker(self.edition.script.setting)

    @cached_property
    def easel(self) -> Easel:
        return Easel(self.edition.script.setting)

    @property
    def names(self) -> list[str]:
        return self.edition.script.setting.names
