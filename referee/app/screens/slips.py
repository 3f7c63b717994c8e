"""What follows from a table that differs: a slip in the log to mend, or play going on from the real table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from referee.app.player_view import DecisionPoint
from referee.app.real_table import AtRealTable, RealTable, too_soon
from referee.app.request import Notice, among
from referee.app.screens.trouble import move_text
from referee.errors import RefereeError
from referee.explain.repair.edits import Edit
from referee.explain.repair.search import find_slips
from referee.explain.words.owed import round_text
from referee.explain.words.problems import problem_text
from referee.explain.words.speaker import Speaker
from referee.i18n import _, language
from referee.language.model.terms import OVER
from referee.language.model.values import left_over
from referee.live.draft import Refusal
from referee.logs.entries import Entry, Round, WrittenMove
from referee.logs.impossible import already_over
from referee.logs.script import Script
from referee.replay.outcome import play
from referee.replay.problems import Impossible, Mismatch

_SECONDS = 2.0


class Reconciling(AtRealTable):
    """The bookmark holds "searched" once the log has been, as that takes a moment."""

    template = "slips.html"

    @property
    def changes(self) -> list[str]:
        speaker, found = self.speaker, []
        for (seat, field, real), (_seat, _field, kept) in zip(
            self.real.state.fields(), self.real.game.state.fields(), strict=True
        ):
            now, was, what = (
                real[field.index],
                kept[field.index],
                speaker.owned(seat, speaker.word_for(field.name)),
            )
            if repr(now) == repr(was):
                continue
            if type(now) is dict:
                now, was = (
                    {key: one[key] for key in now if repr(now[key]) != repr(was[key])} for one in (now, was)
                )
            elif field.type.is_list and type(now) is type(was) is list:
                now, was = left_over(now, was, repr), left_over(was, now, repr)
            form = _("{what}: {real} on the table, but {logged} by the log")
            words = {
                key: speaker.value(field.type, value) or _("nothing")
                for key, value in (("real", now), ("logged", was))
            }
            found.append(speaker.whole(form.format(what=what, **words)))
        return found

    @property
    def slips(self) -> dict[str, Edit]:
        return _slips(self.real.game, self.mark.text, language())

    def on_search(self, _word: str) -> None:
        self.mark.held = "searched"

    def on_edit(self, _word: str) -> None:
        self.mark.screen, self.mark.held = "table", ""

    def on_mend(self, words: str) -> None:
        edit = self.slips[among(words, self.slips)]
        self.journal.splice(edit.start, edit.stop, edit.entries)
        self.back_to_play()
        self.visit.notice = Notice(_("The log is mended, and agrees with the real table."), "good")

    @property
    def ends(self) -> bool:
        """Whether the real table is one on which a rule has ended the game."""
        state = self.real.state.copy()
        state.phase, state.begun, state.owed = state.setting.machine.first_phase, False, []
        return bool(already_over(state))

    def on_fix(self, word: str) -> None:
        draft = self.real.draft()
        try:
            draft.look("fix", self.real.keys | ({"phase": OVER} if word and self.ends else {}))
            lines = self.journal.append(draft)
        except Refusal as refusal:
            raise RefereeError(problem_text(self.speaker, refusal.problem)) from None
        except RefereeError:
            if draft.entries or not self.edition.at_decision.replay.waiting:
                raise
            raise too_soon() from None
        self.back_to_play()
        warnings = self.edition.at_decision.replay.stepper.warnings
        endings = self.speaker.ruleset.endings
        clashes = [
            one.about
            for one in warnings
            if one.line in lines and isinstance(one.about, Impossible) and one.rule not in endings
        ]
        remark = self.speaker.whole(problem_text(self.speaker, clashes[0])) if clashes else ""
        self.visit.notice = Notice(
            _("Play goes on from the real table."), "doubt" if clashes else "good", remark=remark
        )


@lru_cache(maxsize=2)
def _slips(game: DecisionPoint, text: str, _language: str) -> dict[str, Edit]:
    """By their words, likeliest first. Only what makes the whole log hold, and tells no secret."""
    script = game.edition.script
    looked = replace(script, entries=[*script.entries, RealTable(game, text).look])
    if not isinstance((outcome := play(looked)).problem, Mismatch):
        return {}
    found = {}
    for edits, _more, holds_to in find_slips(outcome, _SECONDS).suggestions:
        for edit in edits[:2] if holds_to is None else ():
            moves = [
                one
                for one in (*edit.entries, *looked.entries[edit.start : edit.stop])
                if isinstance(one, WrittenMove)
            ]
            if (
                moves
                and edit.stop <= len(script.entries)
                and not any(move.parses[0][0].secret for move in moves)
            ):
                found[_slip_text(looked, edit)] = edit
    return found


def _slip_text(script: Script, edit: Edit) -> str:
    """The script ends with the look at the real table."""
    speaker, entries = Speaker(script.setting), script.entries

    def said(some: Sequence[Entry]) -> str:
        return _("; ").join(move_text(speaker, one) for one in some if isinstance(one, WrittenMove))

    old, new = said(entries[edit.start : edit.stop]), said(edit.entries)
    if edit.start == len(entries) - 1:
        return _("“{new}” was played, and hasn't been tapped yet.").format(new=new)
    form = (
        _("it was “{new}”, and not “{old}”")
        if old and new
        else _("“{new}” is missing")
        if new
        else _("“{old}” wasn't played")
    )
    rounds = [one.number for one in entries[: edit.start] if isinstance(one, Round)]
    when = round_text(rounds[-1]) if rounds else _("line {line}").format(line=entries[edit.start].line)
    return speaker.whole(_("{what}: {value}").format(what=when, value=form.format(new=new, old=old)))
