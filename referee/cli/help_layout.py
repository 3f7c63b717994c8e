"""Lays out help by columns on the screen. Click counts letters, and breaks lines only at spaces."""

import re
from collections.abc import Iterable

import click
from rich.cells import cell_len

from referee.i18n import _

# A line may end after a Latin word or any other letter, but doesn't begin with a stop or end with an opening.
_UNBROKEN = re.compile(r"[「（]*(?:[!-~]+|.)[，。、；：？」）]* *")


class _WideFormatter(click.HelpFormatter):
    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        self._wrap(_("Usage: {command}").format(command=prog) + " ", args)

    def write_heading(self, heading: str) -> None:
        self._wrap("", heading + _(": "))

    def write_text(self, text: str) -> None:
        for line in text.replace("\b\n", "").splitlines():
            # An indented line is a command to copy, and stays whole.
            head, rest = (line, "") if line.startswith(" ") else ("", line)
            self._wrap(head, rest)

    def write_dl(self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = 2) -> None:
        rows = list(rows)
        width = max(cell_len(term) for term, _text in rows) + col_spacing
        for term, text in rows:
            self._wrap(term + " " * (width - cell_len(term)), text)

    def _wrap(self, head: str, text: str) -> None:
        line = head = " " * self.current_indent + head
        for part in _UNBROKEN.findall(text):
            if line != head and cell_len(line + part.rstrip()) > self.width:
                self.write(line.rstrip() + "\n")
                line = " " * cell_len(head)
            line += part
        self.write(line.rstrip() + "\n")


class WideContext(click.Context):
    formatter_class = _WideFormatter
