"""Somebody at an editor. In a text, ‸ is the cursor."""

import re
import shutil
from pathlib import Path

from benchmarks.client import Editor

# Every text is compiled with its base, so the usual base is a small one, which lies beside the text.
VARIANT = 'game "Mine" extends "castle.rules"\n'
BUNDLED_VARIANT = 'game "Mine" extends bad-bones\n'


def units(text):
    return len(text.encode("utf-16-le")) // 2


def covered(text, span):
    """The text in a range that is counted in UTF-16."""
    assert span["start"]["line"] == span["end"]["line"]
    line = re.split("\r\n?|\n", text)[span["start"]["line"]].encode("utf-16-le")
    return line[2 * span["start"]["character"] : 2 * span["end"]["character"]].decode("utf-16-le")


class Typist:
    def __init__(self, editor: Editor, folder):
        self.editor, self.folder = editor, folder
        shutil.copy(Path(__file__).with_name("castle.rules"), folder)

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def check(self, text, name="mine.rules", language=""):
        self.editor.put(self.uri(name), text, language)
        return self.editor.diagnostics(self.uri(name))

    def underlined(self, text, name="mine.rules"):
        return [covered(text, found["range"]) for found in self.check(text, name)]

    def ask(self, method, text, name="mine.rules", **params):
        if "‸" in text:
            lines = re.split("\r\n?|\n", text.partition("‸")[0])
            params["position"] = {"line": len(lines) - 1, "character": units(lines[-1])}
        self.editor.put(self.uri(name), text.replace("‸", ""))
        return self.editor.ask(f"textDocument/{method}", textDocument={"uri": self.uri(name)}, **params)

    def offered(self, text, name="mine.rules", **params):
        return [item["label"] for item in self.ask("completion", text, name, **params)["items"]]

    def hover(self, text):
        return (found := self.ask("hover", text)) and found["contents"]["value"]

    def colours(self, text):
        data, line, start, found = self.ask("semanticTokens/full", text)["data"], 0, 0, []
        legend = self.editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
        for down, across, length, kind, _modifiers in zip(*[iter(data)] * 5, strict=True):
            line, start = line + down, across if down else start + across
            span = {
                "start": {"line": line, "character": start},
                "end": {"line": line, "character": start + length},
            }
            found.append((covered(text, span), legend[kind]))
        return found
