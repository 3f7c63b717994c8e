"""The conversation at the table: a typed line becomes a request, and its reply is said."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import get_args

from rich.cells import cell_len

from referee.errors import RefereeError
from referee.i18n import N_, _
from referee.live import typed_line
from referee.live.reasons import error_account
from referee.live.recorder import Recorder
from referee.live.requests import EntryKind, Reply, Request, Written
from referee.logs.notation.read import split_name
from referee.logs.spelling import DASHES, ENTRY_KEYS
from referee.render.console import console
from referee.render.table import table_renderable
from referee.text import fold, one_line, plain, visible

_LINE = r"[0-9]{1,9}"
# Each command with what may follow it. Anything else that begins with its word is a move.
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
_HELP = (
    (N_("NAME: MOVE; MOVE"), N_("write moves; any word may be cut short, and Tab completes it")),
    ("{next}", N_("move on: whoever may still act passes")),
    (N_("{undo} [LINE]"), N_("take back the last change, or the entry on that line")),
    ("{redo}", N_("make again the change that was taken back")),
    ("{list}", N_("the log so far, with its line numbers")),
    (N_("{skip} NAME"), N_("go on without a move that was forgotten at the table")),
    (N_("{mend} LINE ENTRY"), N_("put another entry in place of the one on that line")),
    (N_("{why} [WORD]"), N_("the rules behind the last round, or behind a piece, player or rule")),
    ("{show}", N_("the table, and who is to do what")),
    (N_("{fix} [NAME] KEY VALUE"), N_("go on from what is on the real table")),
    (N_("{note} TEXT"), N_("keep a remark in the log")),
    ("{quit}", N_("stop; every line is already saved")),
)


class Dialogue:
    """`suggestion` is text for the next prompt to begin with, and `refusals` counts the lines not taken.

    The `held` moves wait for the answer to a question.
    """

    def __init__(self, recorder: Recorder, say: Callable[[str], None]) -> None:
        self.recorder = recorder
        self._say = say
        self.done = False
        self.refusals = 0
        self.suggestion = ""
        self.held: list[str] = []
        self.status = self._ask({"do": "table"})["status"]

    def _ask(self, request: Request) -> Reply:
        return self.recorder.game.ask(request)

    def say(self, lines: str | Iterable[str]) -> None:
        if text := lines if isinstance(lines, str) else "\n".join(map(one_line, lines)):
            self._say(text)

    def open(self) -> None:
        greeting = _("{file}: {game}, with {players}. Type 'help' for the commands.")
        players = _(", ").join(self.status["players"])
        self.say(greeting.format(file=self.recorder.file.name, game=self.status["game"], players=players))
        self._show()

    def completions(self, text: str) -> tuple[int, list[str]]:
        """How many characters at the end of the text to replace, and with what."""
        reply = self._ask({"do": "complete", "text": text})
        length, words = reply["replace"], reply["words"]
        if 0 < length == len(text.lstrip()):
            words += [f"{word} " for word in map(_, (*_COMMANDS, *_KEYS)) if word.startswith(plain(text))]
        return length, list(dict.fromkeys(words))

    def handle(self, text: str) -> None:
        """Whatever is refused, it is said why, and the log is as it was."""
        text, self.suggestion = visible(text).strip(), ""
        if not text or text[0] in "#＃":
            return
        try:
            self._do(text)
        except RefereeError as error:
            self.refuse(error)

    def refuse(self, error: RefereeError) -> None:
        self._tell({"refusal": error_account(error)})

    def _do(self, text: str) -> None:
        typed_line.check_text(text)
        word, rest = self._parts(text)
        if word == "quit":
            self.done = True
        elif word == "help":
            self.say(self._help())
        else:
            if self.recorder.refresh():
                self.say(
                    _("{file} has been changed, so I have read it again").format(file=self.recorder.file.name)
                )
                self.status = self._ask({"do": "table"})["status"]
                if word in ("undo", "redo", "mend", "next", "skip"):
                    self._say_status()
                    raise RefereeError(_("type that again if you still mean it"))
            self._dispatch(word, rest)

    def _parts(self, text: str) -> tuple[str | None, str]:
        """The command or the entry's key, in English, and the rest. A line of moves has none."""
        text = re.sub(rf"^(?:-\s|[{DASHES[1:]}])\s*", "", text.replace("\t", " "))
        found = re.fullmatch(r"([^\s:：{｛]+)\s*([:：]?)\s*(.*)", text, re.S)
        name, _rest = split_name(self.status["players"], text)
        if not found or plain(name or "") in map(plain, self.status["players"]):
            return None, text
        head, colon, rest = fold(found[1]), found[2], found[3]
        if head in ENTRY_KEYS:
            return ENTRY_KEYS[head], rest
        # A game may have a move that begins with this word.
        if head in ("skip", fold(_("skip"))) and not any(
            plain(one).startswith(plain(rest)) for one in self.status["players"]
        ):
            return None, text
        for word, follows in _COMMANDS.items():
            if head in (word, fold(_(word))) and not colon and re.fullmatch(follows, fold(rest)):
                return word, rest
        return {"?": "help", "exit": "quit"}.get(fold(text)), text

    def _dispatch(self, word: str | None, rest: str) -> None:
        if word == "show":
            self._show()
        elif word == "why":
            self._tell(self._ask({"do": "why", "text": rest}))
        elif word == "skip":
            self._tell(self._ask({"do": "skip", "text": rest}))
        elif word == "list":
            self.say(_numbered(self._ask({"do": "list"})["entries"]) or _("nothing has been written yet"))
        elif word == "redo":
            self._tell(self._ask({"do": "redo"}))
        elif word == "undo":
            self._tell(self._ask({"do": "undo", "line": int(fold(rest)) if rest else None}))
        elif word == "mend":
            self._mend(rest)
        else:
            self._suggest_mending()
            self._tell(self._ask({"do": "next"} if word == "next" else {"do": _kind(word), "text": rest}))

    # ---- Commands

    def _help(self) -> Iterator[str]:
        words = {word: _(word) for word in (*_COMMANDS, *_KEYS)}
        forms = [_(form).format(**words) for form, _job in _HELP]
        for form, (_form, job) in zip(forms, _HELP, strict=True):
            yield f"  {form}{' ' * (max(map(cell_len, forms)) - cell_len(form))}  {_(job)}"

    def _mend(self, rest: str) -> None:
        found, problem = re.fullmatch(r"(\d+)[\s:：]*(.*)", rest), self.status["problem"]
        line = int(found[1]) if found else problem["line"] if problem else None
        if line is None:
            raise RefereeError(_("give the line's number after 'mend'"))
        if found and found[2]:
            word, text = self._parts(found[2])
            self._tell(self._ask({"do": "mend", "line": line, "kind": _kind(word), "text": text}))
        elif "refusal" in (reply := self._ask({"do": "entry", "line": line})):
            self._tell(reply)
        else:
            self.suggestion = _mending(line, reply["entry"])
            self.say(_("type the entry as it should be, like: {example}").format(example=self.suggestion))

    def _suggest_mending(self) -> None:
        if (problem := self.status["problem"]) and (line := problem["line"]):
            entry = self._ask({"do": "entry", "line": line}).get("entry")
            self.suggestion = "" if entry is None else _mending(line, entry)

    # ---- Replies

    def _tell(self, reply: Reply) -> None:
        self.say(_change_lines(reply))
        if refusal := reply.get("refusal") or reply.get("dropped"):
            self.refusals += 1
            self.say([*refusal["lines"], _("Not written.")])
        if status := reply.get("status"):
            new_round, self.status, self.suggestion = status["round"] != self.status["round"], status, ""
            if status["one_board"] or status["over"] or new_round:
                self._draw()
            # The result has the last news in it.
            self.say([] if status["over"] else reply.get("news", []))
            self._say_status()
        if "status" in reply or "held" in reply:
            self.held = reply.get("held", [])
        if moves := reply.get("held"):
            self.say(
                _("not written yet, but kept until this is answered: {moves}").format(moves="; ".join(moves))
            )
        self.say(reply.get("question", refusal.get("question", "") if refusal else ""))

    def _show(self) -> None:
        reply = self._draw()
        self._say_status()
        self.say(reply.get("question", ""))

    def _draw(self) -> Reply:
        reply = self._ask({"do": "table"})
        self.status = reply["status"]
        if "table" in reply and not self.status["problem"]:
            console().print(table_renderable(reply["table"], across=True))
        return reply

    def _say_status(self) -> None:
        if problem := self.status["problem"]:
            self.say(problem["lines"])
            self._suggest_mending()
            if self.suggestion:
                advice = _(
                    "Type 'mend {line}' and the entry as it should be, or 'undo {line}'. Other lines stay."
                )
                self.say(advice.format(line=problem["line"]))
        self.say(self.status["lines"])


def _kind(word: str | None) -> EntryKind:
    return next((key for key in get_args(EntryKind) if key == word), "play")


def _mending(line: int, entry: str) -> str:
    return one_line(f"{_('mend')} {line} {entry}")


def _numbered(entries: list[Written]) -> list[str]:
    return [f"{entry['line']:>5} | {' '.join(entry['text'].splitlines())}" for entry in entries]


def _change_lines(reply: Reply) -> Iterator[str]:
    yield from reply.get("lines", ())
    yield from (_("taken back: {entry}").format(entry=entry) for entry in reply.get("removed", ()))
    yield from _numbered(reply.get("written", []))
    if passed := reply.get("passed"):
        yield "  " + _("taken as passing: {players}").format(players=_(", ").join(passed))
    if waiting := reply.get("waiting"):
        yield "  " + _("waits for the other players, and is judged again then: {moves}").format(
            moves="; ".join(waiting)
        )
    for warning in reply.get("warnings", ()):
        where = _("line {line}").format(line=warning["line"])
        yield "  " + _("warning ({where}): {message}").format(where=where, message=warning["message"])
    if line := reply.get("overdue"):
        yield _("Line {line} was waiting, and can be judged only now:").format(line=line)
