"""Where `record`'s lines come from: a terminal with editing and Tab, or a pipe."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import BinaryIO, TypeVar

from referee import limits
from referee.cli.common import say
from referee.cli.record_dialogue import Dialogue
from referee.errors import Unreadable, line_too_long
from referee.files import standard_input
from referee.i18n import _
from referee.render.console import print_wrapped
from referee.text import printable

Answer = TypeVar("Answer")
Complete = Callable[[str], tuple[int, list[str]]]
# No character takes more than four bytes.
_LINE_BYTES = 4 * limits.LINE_LENGTH + 8


class Pipe:
    """Reads piped lines, each only once the last is saved. After a wrong answer it can't ask again."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.say = stream, say

    def _read_line(self) -> str:
        if not (data := self._stream.readline(_LINE_BYTES)):
            raise EOFError
        if len(rest := data) == _LINE_BYTES:
            while rest and not rest.endswith(b"\n"):
                rest = self._stream.readline(_LINE_BYTES)
            raise Unreadable(line_too_long())
        try:
            return data.decode("utf-8-sig").strip()
        except UnicodeError:
            raise Unreadable(_("this line isn't UTF-8 text")) from None

    def ask(self, question: str, read: Callable[[str], Answer], words: Sequence[str] = ()) -> Answer:
        """Asks a question and returns `read(answer)`. `read` raises Unreadable to refuse the answer."""
        self.say(question)
        try:
            return read(self._read_line())
        except EOFError:
            raise Unreadable(_("a new log needs its game and players; give --game and --players")) from None

    def converse(self, dialogue: Dialogue) -> None:
        while not dialogue.done:
            try:
                text = self._read_line()
            except EOFError:
                return
            except Unreadable as error:
                dialogue.refuse(error)
            else:
                dialogue.handle(text)


class Terminal:
    """Reads lines with editing, history and Tab, and asks again after a wrong answer."""

    def __init__(self) -> None:
        from prompt_toolkit import PromptSession
        from prompt_toolkit.completion import CompleteEvent, Completer, Completion
        from prompt_toolkit.document import Document
        from prompt_toolkit.shortcuts import CompleteStyle

        terminal = self

        class Words(Completer):
            def get_completions(self, document: Document, _event: CompleteEvent) -> Iterator[Completion]:
                length, words = terminal._complete(document.text_before_cursor.rpartition("\n")[2])
                return (Completion(word, -length, printable(word.strip())) for word in words)

        self._complete: Complete = lambda _text: (0, [])
        self._session: PromptSession[str] = PromptSession(
            completer=Words(), complete_while_typing=False, complete_style=CompleteStyle.READLINE_LIKE
        )

    def say(self, text: str) -> None:
        print_wrapped(text.split("\n"))

    def ask(self, question: str, read: Callable[[str], Answer], words: Sequence[str] = ()) -> Answer:
        self._complete = lambda text: (len(text), [word for word in words if word.startswith(text)])
        self.say(question)
        while True:
            try:
                return read(self._session.prompt("> "))
            except Unreadable as error:
                self.say(error.message)
            except EOFError:
                raise KeyboardInterrupt from None

    def converse(self, dialogue: Dialogue) -> None:
        """Hands each line to the dialogue. Ctrl-C drops a half-typed line, and stops on an empty one."""
        self._complete = dialogue.completions
        while not dialogue.done:
            try:
                text = self._session.prompt("> ", default=dialogue.suggestion)
            except KeyboardInterrupt:
                dialogue.suggestion = ""
                dialogue.done = not self._session.default_buffer.text
            except EOFError:
                return
            else:
                # Several lines may have been pasted at once.
                for line in text.split("\n"):
                    if not dialogue.done:
                        dialogue.handle(line)


Keyboard = Pipe | Terminal


def open_keyboard() -> Keyboard:
    stream = standard_input()
    return Terminal() if stream.isatty() and sys.stdout.isatty() else Pipe(stream)
