"""The conversation at the table: a typed line in, and what became of it out."""

import re
from collections.abc import Callable, Iterable, Iterator

from referee import limits
from referee.checking import Checked
from referee.engine import flow
from referee.errors import RefereeError, RulesetError, Unreadable
from referee.i18n import N_, _
from referee.live import owing, typed
from referee.live.ahead import next_decision
from referee.live.draft import Refused
from referee.live.game import Change, Recorder, Sheet
from referee.live.reasons import refusal_lines, why_lines, why_refused
from referee.notation.write import Writer, title
from referee.replay.outcome import Outcome, play
from referee.text import fold, printable, width
from referee.views.console import console
from referee.views.table import table_renderable
from referee.words.places import error_lines
from referee.words.report import report
from referee.words.verdict import verdict_lines

_LINE = r"[0-9]{1,9}"
# Each command with what may follow it. Anything else that begins with its word is a move.
_COMMANDS = {
    N_("next"): "",
    N_("undo"): f"(?:{_LINE})?",
    N_("mend"): f"(?:{_LINE}(?:[\\s:].*)?)?",
    N_("why"): ".*",
    N_("show"): "",
    N_("help"): "",
    N_("quit"): "",
}
_KEYS = (N_("note"), N_("fix"), "expect", "round")
_HELP = (
    (N_("NAME: MOVE; MOVE"), N_("write moves; any word may be cut short, and Tab completes it")),
    ("{next}", N_("move on: whoever may still act passes")),
    (N_("{undo} [LINE]"), N_("take back the last line, or the entry on that line")),
    (N_("{mend} LINE ENTRY"), N_("put another entry in place of the one on that line")),
    (N_("{why} [WORD]"), N_("the rules behind the last round, or behind a piece, player or rule")),
    ("{show}", N_("the table, and who is to do what")),
    (N_("{fix} [NAME] KEY VALUE"), N_("go on from what is on the real table")),
    (N_("{note} TEXT"), N_("keep a remark in the log")),
    ("{quit}", N_("stop; every line is already saved")),
)


def command_words() -> list[str]:
    return [_(word) for word in (*_COMMANDS, *_KEYS[:2])]


class Dialogue:
    """`suggestion` is text for the next prompt to begin with, and `refusals` counts the lines not taken."""

    def __init__(self, recorder: Recorder, say: Callable[[str], None]) -> None:
        self.recorder = recorder
        self._say = say
        self.done = False
        self.refusals = 0
        self.suggestion = ""
        self._refusal: Refused | None = None

    @property
    def sheet(self) -> Sheet:
        return self.recorder.sheet

    def say(self, lines: str | Iterable[str]) -> None:
        if text := lines if isinstance(lines, str) else "\n".join(lines):
            self._say(text)

    def open(self) -> None:
        setting = self.sheet.script.setting
        words = {"file": self.recorder.file.name, "game": title(setting.ruleset)}
        greeting = _("{file}: {game}, with {players}. Type 'help' for the commands.")
        self.say(greeting.format(players=_(", ").join(setting.names), **words))
        self._status(table=True)

    def handle(self, text: str) -> None:
        """Whatever is refused, it is said why, and the log is as it was."""
        text, self.suggestion = text.strip(), ""
        if not text or text[0] in "#＃":
            return
        try:
            self._do(text)
        except RefereeError as error:
            self.refuse(error)

    def refuse(self, error: RefereeError) -> None:
        if isinstance(error, Refused):
            lines = list(refusal_lines(self.sheet, error))
        elif isinstance(error, Unreadable):
            # A place with no file is in what was just typed.
            placed = isinstance(error, RulesetError) or (error.place and error.place.file)
            lines = list(error_lines(error if placed else Unreadable(error.message), _("unreadable")))
        else:
            lines = [error.message]
        self.refusals += 1
        self._refusal = error if isinstance(error, Refused) else None
        self.say([*lines, _("Not written.")])

    def _do(self, text: str) -> None:
        if len(text) > limits.LINE_LENGTH:
            message = _("this line is longer than the limit of {limit:,} characters")
            raise Unreadable(message.format(limit=limits.LINE_LENGTH))
        if printable(text) != text.replace("\t", " ") or "\n" in text:
            raise Unreadable(_("this line holds a control character; type it again"))
        word, rest = self._parts(text)
        if word == "quit":
            self.done = True
        elif word == "help":
            self.say(self._help())
        else:
            if self.recorder.refresh():
                self._refusal = None
                self.say(
                    _("{file} has been changed, so I have read it again").format(file=self.recorder.file.name)
                )
                if word in ("undo", "mend", "next"):
                    self._status()
                    raise RefereeError(_("type that again if you still mean it"))
            self._dispatch(word, rest)

    def _parts(self, text: str) -> tuple[str | None, str]:
        """The command or the entry's key, in English, and the rest. A line of moves has none."""
        text = re.sub(r"^[-－]\s+", "", text.replace("\t", " "))
        found = re.fullmatch(r"([^\s:：{｛]+)\s*([:：]?)\s*(.*)", text, re.S)
        if not found or typed.named_in_full(self.sheet.script.setting, text):
            return None, text
        head, colon, rest = fold(found[1]), found[2], found[3]
        for word in _KEYS:
            if head in (word, fold(_(word))):
                return word, rest
        for word, follows in _COMMANDS.items():
            if head in (word, fold(_(word))) and not colon and re.fullmatch(follows, fold(rest)):
                return word, rest
        return {"?": "help", "exit": "quit"}.get(fold(text)), text

    def _dispatch(self, word: str | None, rest: str) -> None:
        before = self.sheet
        if word == "show":
            self._status(table=True)
        elif word == "why":
            problem = self._refusal or (before.stop and Refused(before.stop, before.table))
            self.say(why_refused(before, problem) if problem and not rest else why_lines(before, rest))
            self._refusal = None
        elif word == "undo":
            removed = self.recorder.undo(int(fold(rest)) if rest else None)
            self.say(_("taken back: {entry}").format(entry=entry) for entry in removed)
            self._changed(before)
        elif word == "mend":
            self._mend(rest)
        elif before.stop and word != "note":
            self.suggestion = self._mending(before.stop.line)
            message = _("nothing can be judged past line {line}; mend it or undo it first")
            raise RefereeError(message.format(line=before.stop.line))
        elif word == "next":
            self._next()
        else:
            (draft := self.recorder.draft()).add(word, rest)
            self._changed(before, self.recorder.append(draft))

    # ---- Commands

    def _help(self) -> Iterator[str]:
        words = {word: _(word) for word in (*_COMMANDS, *_KEYS)}
        forms = [_(form).format(**words) for form, _job in _HELP]
        for form, (_form, job) in zip(forms, _HELP, strict=True):
            yield f"  {form}{' ' * (max(map(width, forms)) - width(form))}  {_(job)}"

    def _mend(self, rest: str) -> None:
        before = self.sheet
        found = re.fullmatch(r"(\d+)[\s:：]*(.*)", rest)
        line = int(found[1]) if found else before.stop.line if before.stop else None
        if line is None:
            raise RefereeError(_("give the line's number after 'mend'"))
        if not (found and found[2]):
            self.recorder.entry_at(line)
            self.suggestion = self._mending(line)
            self.say(_("type the entry as it should be, like: {example}").format(example=self.suggestion))
            return
        key, text = self._parts(found[2])
        self._changed(before, self.recorder.mend(line, *((key, text) if key in _KEYS else (None, text))))

    def _mending(self, line: int | None) -> str:
        try:
            source = self.sheet.layout.source(self.recorder.entry_at(line or 0))
        except RefereeError:
            return ""
        return printable(f"{_('mend')} {line} {source}").replace("\n", " ")

    def _next(self) -> None:
        """Writes the passes of those who may pass now. Where there is none to write, it ends the round."""
        before, draft = self.sheet, self.recorder.draft()
        state = next_decision(before.fed).state
        movers = [] if flow.due(state) else flow.movers(state)
        for seat in movers:
            if offer := owing.may_pass(state, seat):
                draft.move(seat, Writer(state.setting).move(offer.kind, ()))
        if not draft.entries:
            if (outcome := play(before.script)).finished:
                self._result(outcome)
                return
            if not movers or not all(owing.may_skip(state, seat) for seat in movers):
                raise RefereeError(
                    _("nobody can pass here: {owed}").format(owed=owing.owed_lines(before.fed)[0])
                )
            draft.add("round", str(state.round + 1))
        self._changed(before, self.recorder.append(draft))

    # ---- What is said after a change

    def _changed(self, before: Sheet, change: Change | None = None) -> None:
        sheet, self._refusal = self.sheet, None
        if change:
            self.say(self._written(change))
            known = {warning[1:] for warning in before.table.warnings}
            for warning in sheet.table.warnings:
                if warning[1:] not in known or warning.line in change.lines:
                    where = _("line {line}").format(line=warning.line) + f", {warning.rule}" * bool(
                        warning.rule
                    )
                    self.say(
                        "  " + _("warning ({where}): {message}").format(where=where, message=warning.message)
                    )
            if all(entry.key == "note" for entry in change.entries) and before.stop is sheet.stop:
                return
        waited = [w.line.line for w in before.table.waiting] + [entry.line for entry in before.table.deferred]
        if sheet.stop and not before.stop and sheet.stop.line in waited:
            self.say(_("Line {line} was waiting, and can be judged only now:").format(line=sheet.stop.line))
        state = sheet.table.state
        one_board = state.current.in_turn and state.setting.ruleset.grid is not None
        self._status(table=one_board or state.round != before.table.state.round or state.ended is not None)

    def _written(self, change: Change) -> Iterator[str]:
        table, names = self.sheet.table, self.sheet.script.setting.names
        for number, entry in zip(change.lines, change.entries, strict=False):
            yield f"{number:>5} | {entry}"
        if change.passed:
            players = _(", ").join(names[seat] for seat in dict.fromkeys(change.passed))
            yield "  " + _("taken as passing: {players}").format(players=players)
        waiting = [w.line.text for w in table.waiting if w.line.line in change.lines]
        waiting += [type(entry).__name__.lower() for entry in table.deferred if entry.line in change.lines]
        if waiting and not self.sheet.stop:
            message = _("waits for the other players, and is judged again then: {moves}")
            yield "  " + message.format(moves="; ".join(waiting))

    def _status(self, table: bool = False) -> None:
        try:
            self._tell(table)
        except RulesetError as error:
            # Looking ahead or drawing has failed, which is no refusal of the line just written.
            self.say(error_lines(error, _("error")))

    def _tell(self, table: bool) -> None:
        sheet = self.sheet
        if table and not sheet.stop:
            console().print(table_renderable(sheet.table.state))
        if stop := sheet.stop:
            self.say(
                refusal_lines(sheet, Refused(stop, sheet.table), f"{self.recorder.file.name}:{stop.line}: ")
            )
            self.suggestion = self._mending(stop.line)
            if self.suggestion:
                advice = _(
                    "Type 'mend {line}' and the entry as it should be, or 'undo {line}'. Other lines stay."
                )
                self.say(advice.format(line=stop.line))
        elif sheet.table.state.ended is not None:
            self._result(play(sheet.script))
        else:
            self.say(owing.owed_lines(sheet.fed))

    def _result(self, outcome: Outcome) -> None:
        self.say(verdict_lines(Checked(report(outcome), outcome)))
