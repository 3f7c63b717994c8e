"""An editor's side of the protocol, for the benchmark and the tests of `referee lsp`.

It shares no code with the server, and fails on any output that isn't a message.
"""

import json
import subprocess
from itertools import count
from typing import Any

from benchmarks.measure import REFEREE


class Editor:
    def __init__(self, *flags: str, stderr: Any = None, **initial: Any) -> None:
        self.process = subprocess.Popen(
            [*REFEREE, "lsp", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=stderr
        )
        self.notices: list[dict[str, Any]] = []
        self.versions: dict[str, int] = {}
        self._numbers = count(1)
        self.capabilities = self.ask("initialize", **{"capabilities": {}} | initial)["capabilities"]
        self.tell("initialized")

    def write(self, body: bytes) -> None:
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def tell(self, method: str, id: int | None = None, **params: Any) -> None:
        message = {"jsonrpc": "2.0", "method": method} | ({"id": id} if id else {})
        self.write(
            json.dumps(message if method in ("shutdown", "exit") else message | {"params": params}).encode()
        )

    def read(self) -> dict[str, Any]:
        headers = dict(line.split(b": ") for line in iter(self.process.stdout.readline, b"\r\n"))
        return json.loads(self.process.stdout.read(int(headers[b"Content-Length"])))

    def ask(self, method: str, **params: Any) -> Any:
        self.tell(method, number := next(self._numbers), **params)
        while (message := self.read()).get("id") != number:
            self.notices.append(message)
        return message["result"]

    def put(self, uri: str, text: str, language: str = "") -> None:
        """Opens the text, or changes it."""
        document = {"uri": uri, "version": next(self._numbers)}
        if uri in self.versions:
            self.tell("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.tell("textDocument/didOpen", textDocument=document | {"languageId": language, "text": text})
        self.versions[uri] = document["version"]

    def close(self, uri: str) -> None:
        del self.versions[uri]
        self.tell("textDocument/didClose", textDocument={"uri": uri})

    def diagnostics(self, uri: str) -> list[dict[str, Any]]:
        """The next that come for the text as it now is."""
        while True:
            self.notices.append(message := self.read())
            params = message["params"]
            if (params.get("uri"), params.get("version")) == (uri, self.versions.get(uri)):
                return params["diagnostics"]

    def stop(self) -> int:
        self.ask("shutdown")
        self.tell("exit")
        self.process.communicate(timeout=60)
        return self.process.returncode
