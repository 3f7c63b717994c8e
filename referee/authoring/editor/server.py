"""The language server: it keeps the open texts, checks them when typing pauses, and answers requests."""

import asyncio
import gc
import logging
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from referee.authoring.editor.buffers import Buffer, Buffers, Underline, normalise, ruleset_underlines
from referee.authoring.editor.complete import complete_ruleset
from referee.authoring.editor.logs import complete_log, is_log, log_underlines
from referee.authoring.editor.protocol import LEGEND, Converter
from referee.authoring.editor.symbols import Symbols
from referee.errors import Place
from referee.i18n import _
from referee.language.loader import is_path, ruleset_of

# Seconds before a check: enough to read the edits queued during the last one, so that they share a check.
_PAUSE = 0.01
# Seconds with nothing to check, after which garbage is collected.
_IDLE = 1
_LANGUAGE = "referee"
_TITLE = re.compile('game +["“]')
# Colours, hover and completion all ask about the same text in turn.
_cached_symbols = lru_cache(maxsize=2)(Symbols)


class EditorServer(LanguageServer):
    """The language server. It has one thread, so a text never changes while a request is being answered."""

    def __init__(self) -> None:
        # Sync whole texts: pygls splits lines where editors don't, so it would misplace incremental edits.
        super().__init__("referee", metadata.version("referee"), types.TextDocumentSyncKind.Full)
        self.buffers = Buffers()
        self.status = 1
        self._due: list[str] = []
        self._timer: asyncio.TimerHandle | None = None
        self._on(types.TEXT_DOCUMENT_DID_OPEN, self._did_open)
        self._on(types.TEXT_DOCUMENT_DID_CHANGE, self._did_change)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, lambda _params: self._schedule(*self.buffers))
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, self._did_close)
        self._on(types.SHUTDOWN, self._shut_down)
        self._on(types.TEXT_DOCUMENT_COMPLETION, self._complete, types.CompletionOptions([".", "{", " "]))
        self._on_ruleset(types.TEXT_DOCUMENT_HOVER, Converter.hover)
        self._on_ruleset(types.TEXT_DOCUMENT_DEFINITION, Converter.definition)
        self._on_ruleset(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, Converter.outline)
        self._on_ruleset(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, Converter.tokens, LEGEND)

    def _on(self, method: str, handle: Callable[[Any], object], options: object = None) -> None:
        """Registers a handler. If that fails, the editor is told, and the server goes on."""

        def guarded(params: Any) -> object:
            try:
                return handle(params)
            except Exception as error:
                self.window_log_message(types.LogMessageParams(types.MessageType.Error, _failure_text(error)))
                return None

        self.feature(method, options)(guarded)

    # ---- Keeping the texts, and checking them

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        opened = params.text_document
        path = Path(to_fs_path(opened.uri) or "")
        if not path.name:
            # An unsaved document has no path, so treat it as being in the workspace's folder.
            path = Path(self.workspace.root_path or "").absolute() / re.sub(r"[/\\]", "", opened.uri)
        is_ruleset = (
            is_path(ruleset_of(opened.uri))
            or opened.language_id == _LANGUAGE
            or bool(_TITLE.match(opened.text))
        )
        self.buffers[opened.uri] = Buffer(opened.uri, path, opened.text, opened.version, is_ruleset)
        self._schedule(opened.uri, *(self.buffers if is_ruleset else ()))

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        old, text = self.buffers[uri], self.workspace.get_text_document(uri).source
        self.buffers[uri] = Buffer(uri, old.path, text, version, old.is_ruleset)
        self._schedule(uri, *(one.uri for one in self.buffers.values() if old.path.resolve() in one.needs))

    def _did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        closed = self.buffers.pop(params.text_document.uri)
        self._schedule(*(self.buffers if closed.is_ruleset else ()))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(closed.uri, []))

    def _shut_down(self, _params: None) -> None:
        self.status, self._due = 0, []
        self._schedule()

    def _schedule(self, *uris: str) -> None:
        """Moves these documents to the front of the queue for checking. Messages are read between checks."""
        self._due = [uri for uri in dict.fromkeys([*uris, *self._due]) if uri in self.buffers]
        if self._timer:
            self._timer.cancel()
        call_later = asyncio.get_running_loop().call_later
        self._timer = call_later(_PAUSE, self._publish) if self._due else call_later(_IDLE, gc.collect)

    def _publish(self) -> None:
        """Checks the first text that is due, and sends its diagnostics."""
        buffer = self.buffers[self._due.pop(0)]
        converter = self._converter(buffer)
        try:
            found = [converter.diagnostic(underline) for underline in self._underlines(buffer)]
        except Exception as error:
            found = [converter.diagnostic(Underline(_failure_text(error), Place(str(buffer.path), 1)))]
        params = types.PublishDiagnosticsParams(buffer.uri, found, buffer.version)
        self.text_document_publish_diagnostics(params)
        self._schedule()

    def _underlines(self, buffer: Buffer) -> list[Underline]:
        if buffer.is_ruleset:
            return list(ruleset_underlines(self.buffers.build(buffer, [buffer.ruleset]), str(buffer.path)))
        return list(log_underlines(self.buffers, buffer)) if is_log(buffer) else []

    # ---- Requests

    def _on_ruleset(
        self, method: str, answer: Callable[[Converter, Symbols, Any], object], options: object = None
    ) -> None:
        """Registers a request handler that answers None unless the document is an open ruleset."""

        def handle(params: Any) -> object:
            if (buffer := self.buffers.get(params.text_document.uri)) and buffer.is_ruleset:
                return answer(self._converter(buffer), self._symbols(buffer), params)
            return None

        self._on(method, handle, options)

    def _symbols(self, buffer: Buffer) -> Symbols:
        return _cached_symbols(buffer, self.buffers.build(buffer, [buffer.ruleset]))

    def _converter(self, buffer: Buffer) -> Converter:
        return Converter(self.buffers, buffer, self.workspace.position_codec)

    def _complete(self, params: types.CompletionParams) -> types.CompletionList | None:
        if not (buffer := self.buffers.get(params.text_document.uri)):
            return None
        converter, line = self._converter(buffer), params.position.line
        before = converter.before(params.position)
        if buffer.is_ruleset:
            known, column = self._symbols(buffer), len(normalise(before))
            after_space = bool(params.context and params.context.trigger_character == " ")
            length, symbols = complete_ruleset(buffer, known, line + 1, column, after_space)
        elif is_log(buffer):
            length, symbols = complete_log(self.buffers, buffer, line + 1, before)
        else:
            return None
        return converter.completions(line, before[: len(before) - length], before, symbols)


def _failure_text(error: Exception) -> str:
    return _("the referee failed on this file, which is no fault of yours: {cause}").format(cause=repr(error))


def serve() -> int:
    """Serves until the editor leaves. Gives the exit status: 0 if it asked the server to shut down."""
    # Silence pygls's traceback for an unreadable message, which it also reports to the editor.
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = EditorServer()
    # Collecting garbage would hold up a check, so it waits for a pause, and skips the protocol's classes.
    gc.freeze()
    gc.disable()
    # pygls closes its output stream, so give it one that leaves the real stdout open.
    with open(sys.stdout.fileno(), "wb", closefd=False) as output, redirect_stdout(sys.stderr):
        server.start_io(sys.stdin.buffer, output)
    gc.enable()
    return server.status
