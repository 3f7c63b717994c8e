"""The dialogue of `record`: turns each typed line into a call to the session, and prints the result."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import get_args

from referee.errors import RefereeError, RulesetError
from referee.explain.words.problems import error_lines, warning_text
from referee.i18n import N_, _
from referee.live.draft import EntryKind
from referee.live.log_version import Change, Line
from referee.live.reasons import Status, explain_error
from referee.live.session import Session
from referee.live.typed_line import checked_text
from referee.logs.notation.read import split_name
from referee.logs.notation.write import Writer, game_title
from referee.logs.spelling import DASHES, ENTRY_KEYS
from referee.render.console import beside, line_width, print_lines, width_of
from referee.render.text_table import draw_table
from referee.text import fold, one_line, plain, strip_invisible

_LINE = r"[0-9]{1,9}"
# Each command, with a regex for its arguments. Any other line that begins with its word is a move.
_COMMANDS = {
    N_("next"): "",
    N_("undo"): f"(?:{_LINE})?",
    N_("redo"): "",
    N_("list"): "",
    N_("skip"): "[^:;]+",
    N_("mend"): f"(?:{_LINE}(?:[\\s:].*)?)?",
    N_("why"): ".*",
    N_("show"): "",
    N_("help"): "",
    N_("quit"): "",
}
_KEYS = (N_("note"), N_("fix"))
_HELP = {
    N_("NAME: MOVE; MOVE"): N_("write moves; any word may be cut short, and Tab completes it"),
    "{next}": N_("move on: whoever may still act passes"),
    N_("{undo} [LINE]"): N_("take back the last change, or the entry on that line"),
    "{redo}": N_("make again the change that was taken back"),
    "{list}": N_("the log so far, with its line numbers"),
    N_("{skip} NAME"): N_("go on without a move that was forgotten at the table"),
    N_("{mend} LINE ENTRY"): N_("put another entry in place of the one on that line"),
    N_("{why} [WORD]"): N_("the rules behind the last round, or behind a piece, player or rule"),
    "{show}": N_("the table, and who is to do what"),
    N_("{fix} [NAME] KEY VALUE"): N_("go on from what is on the real table"),
    N_("{note} TEXT"): N_("keep a remark in the log"),
    "{quit}": N_("stop; every line is already saved"),
}


class Dialogue:
    """Carries out typed lines on a session. `suggestion` is text for the next prompt to begin with."""

    def __init__(self, session: Session, say: Callable[[str], None]) -> None:
        self._session, self._say = session, say
        self.done = False
        self.suggestion = ""
        self._has_refused = False

    @property
    def all_lines_accepted(self) -> bool:
        """Whether no line was refused or is still held, and the log has no problem."""
        return not (self._has_refused or self._session.held_moves or self._session.problem)

    def say(self, lines: str | Iterable[str]) -> None:
        if text := lines if isinstance(lines, str) else "\n".join(map(one_line, lines)):
            self._say(text)

    def open(self) -> None:
        """Greets the players, and shows the table."""
        greeting = _("{file}: {game}, with {players}. Type 'help' for the commands.")
        game, players = game_title(self._session.setting.ruleset), _(", ").join(self._session.setting.names)
        self.say(greeting.format(file=self._session.name, game=game, players=players))
        self._show()

    def completions(self, text: str) -> tuple[int, list[str]]:
        """How many characters at the end of the text to replace, and with what."""
        length, words = self._session.complete(text)
        if 0 < length == len(text.lstrip()):
            words += [f"{word} " for word in map(_, (*_COMMANDS, *_KEYS)) if word.startswith(plain(text))]
        return length, list(dict.fromkeys(words))

    def handle(self, text: str) -> None:
        """Carries out a line. If it is refused, says why, and the log is as it was."""
        text, self.suggestion = strip_invisible(text).strip(), ""
        if not text or text[0] in "#＃":
            return
        try:
            word, rest = self._split_command(checked_text(text))
            if word not in ("quit", "help"):
                self._refresh(word)
        except RefereeError as error:
            self.refuse(error)
            return
        try:
            self._run(word, rest)
        except RefereeError as error:
            self._say_refusal(*self._session.explain(error))

    def refuse(self, error: RefereeError) -> None:
        """Reports an error that was raised before the line reached the session."""
        self._say_refusal(explain_error(self._session.version, error))

    def _split_command(self, text: str) -> tuple[str | None, str]:
        """Splits a line into its command or entry key (in English; None for moves) and the rest."""
        text = re.sub(rf"^(?:-\s|[{DASHES[1:]}])\s*", "", text.replace("\t", " "))
        found = re.fullmatch(r"([^\s:：{｛]+)\s*([:：]?)\s*(.*)", text, re.S)
        name, _rest = split_name(players := self._session.setting.names, text)
        if not found or plain(name or "") in map(plain, players):
            return None, text
        head, colon, rest = fold(found[1]), found[2], found[3]
        if head in ENTRY_KEYS:
            return ENTRY_KEYS[head], rest
        # A game may have a move called "skip", so it is the command only if a player's name follows.
        names_a_player = any(plain(one).startswith(plain(rest)) for one in players)
        if head in ("skip", fold(_("skip"))) and not names_a_player:
            return None, text
        for word, follows in _COMMANDS.items():
            if head in (word, fold(_(word))) and not colon and re.fullmatch(follows, fold(rest)):
                return word, rest
        return {"?": "help", "exit": "quit"}.get(fold(text)), text

    def _refresh(self, word: str | None) -> None:
        """Reads a changed file again. A command that was meant for its old text is then refused."""
        if self._session.refresh():
            self.say(_("{file} has been changed, so I have read it again").format(file=self._session.name))
            if word in ("undo", "redo", "mend", "next", "skip"):
                self._say_status(self._session.status())
                raise RefereeError(_("type that again if you still mean it"))

    # ---- Commands

    def _run(self, word: str | None, rest: str) -> None:
        session = self._session
        match word:
            case "quit":
                self.done = True
            case "help":
                self.say(self._help())
            case "show":
                self._show()
            case "why":
                self.say(session.why(rest))
            case "list":
                self.say(_numbered(session.lines()) or _("nothing has been written yet"))
            case "skip":
                self._say_change(session.skip(rest))
            case "redo":
                self._say_change(session.redo())
            case "undo":
                self._say_change(session.remove(int(fold(rest))) if rest else session.undo())
            case "mend":
                self._mend(rest)
            case _:
                self._add(word, rest)

    def _help(self) -> list[str]:
        words = {word: _(word) for word in (*_COMMANDS, *_KEYS)}
        forms = ["  " + _(form).format(**words) for form in _HELP]
        return beside([forms, [*map(_, _HELP.values())]], [max(map(width_of, forms)), 0], "  ")

    def _show(self) -> None:
        self._draw(status := self._session.status())
        self._say_status(status)
        self._say_question()

    def _add(self, word: str | None, rest: str) -> None:
        self._suggest_mending(self._line_to_mend())
        if change := self._session.move_on() if word == "next" else self._session.add(_kind(word), rest):
            self._say_change(change)
        else:
            self.say(self._session.result())

    def _mend(self, rest: str) -> None:
        found = re.fullmatch(r"(\d+)[\s:：]*(.*)", rest)
        line = int(found[1]) if found else self._line_to_mend()
        if line is None:
            raise RefereeError(_("give the line's number after 'mend'"))
        if found and found[2]:
            word, text = self._split_command(found[2])
            self._say_change(self._session.mend(line, _kind(word), text))
        else:
            self.suggestion = self._mend_command(line)
            self.say(_("type the entry as it should be, like: {example}").format(example=self.suggestion))

    def _line_to_mend(self) -> int | None:
        return self._session.status().line_to_mend if self._session.problem else None

    def _mend_command(self, line: int) -> str:
        return one_line(f"{_('mend')} {line} {self._session.entry_text(line)}")

    def _suggest_mending(self, line: int | None) -> None:
        self.suggestion = ""
        # The line may have no entry of its own.
        with suppress(RefereeError):
            self.suggestion = self._mend_command(line) if line else ""

    # ---- Answers

    def _say_refusal(self, lines: list[str], asks: bool = False) -> None:
        self._has_refused = True
        self.say([*lines, _("Not written.")])
        if asks:
            self._say_question()

    def _say_change(self, change: Change) -> None:
        self.say(_change_lines(Writer(self._session.setting), change))
        if change.dropped:
            self._say_refusal(change.dropped)
        if change.affects_status:
            status = self._session.status()
            if status.has_one_board or status.is_over or change.changes_round:
                self._draw(status)
            # Once the game is over, the result already includes the latest news.
            with self._saying_mistakes():
                self.say([] if status.is_over else change.news)
            self._say_status(status)
        if moves := self._session.held_moves:
            message = _("not written yet, but kept until this is answered: {moves}")
            self.say(message.format(moves="; ".join(moves)))
        self._say_question()

    def _draw(self, status: Status) -> None:
        if status.table:
            with self._saying_mistakes():
                print_lines(draw_table(status.table, line_width(), side_by_side=True))

    def _say_status(self, status: Status) -> None:
        self.say(status.lines)
        self._suggest_mending(status.line_to_mend)
        if self.suggestion:
            advice = _(
                "Type 'mend {line}' and the entry as it should be, or 'undo {line}'. Other lines stay."
            )
            self.say(advice.format(line=status.line_to_mend))

    def _say_question(self) -> None:
        with self._saying_mistakes():
            self.say(self._session.question())

    @contextmanager
    def _saying_mistakes(self) -> Iterator[None]:
        """Prints any RulesetError raised while describing the game, without counting the line as refused."""
        try:
            yield
        except RulesetError as error:
            self.say(error_lines(error, _("error")))


def _kind(word: str | None) -> EntryKind:
    return next((key for key in get_args(EntryKind) if key == word), "play")


def _numbered(entries: list[Line]) -> list[str]:
    return [f"{number:>5} | {' '.join(text.splitlines())}" for number, text in entries]


def _change_lines(writer: Writer, change: Change) -> Iterator[str]:
    yield from (_("taken back: {entry}").format(entry=entry.text) for entry in change.removed)
    yield from _numbered(change.written)
    if change.passed:
        yield "  " + _("taken as passing: {players}").format(players=_(", ").join(change.passed))
    if waiting := change.waiting:
        message = _("waits for the other players, and is judged again then: {moves}")
        yield "  " + message.format(moves="; ".join(waiting))
    for warning in change.warnings:
        where = _("line {line}").format(line=warning.line)
        message = warning_text(writer, warning)
        yield "  " + _("warning ({where}): {message}").format(where=where, message=message)
    if line := change.overdue_line:
        yield _("Line {line} was waiting, and can be judged only now:").format(line=line)
