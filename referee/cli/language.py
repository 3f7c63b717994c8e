"""Help and usage errors in a language other than English, which never imports this module."""

import gettext
import inspect
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import TypeVar

import click
from click import core, exceptions, parser, types
from rich.cells import cell_len

from referee.i18n import N_, _

Command = TypeVar("Command", bound=click.Command)

# What click can say to a user of these commands, letter for letter. Of a pair, the plural serves for both.
CLICK_TEXTS = (
    *(N_("Options"), N_("Commands"), N_("default: {default}"), N_("required"), N_("Aborted!")),
    *(N_("Show this message and exit."), N_("Show the version and exit.")),
    *(N_("Error: {message}"), N_("Try '{command} {option}' for help.")),
    *(N_("Missing argument"), N_("Missing option"), N_("Missing command.")),
    *(N_("No such option {name!r}."), N_("No such command {name!r}.")),
    *(N_("(Did you mean one of: {possibilities}?)"), N_("Got unexpected extra arguments ({args})")),
    *(N_("Option {name!r} requires {nargs} arguments."), N_("Option {name!r} does not take a value.")),
    *(N_("Invalid value for {param_hint}: {message}"), N_("{value!r} is not one of {choices}.")),
    N_("{value} is not in the range {range}."),
)
# Click would fill these with an English word for the type.
REWORDED = {
    "{value!r} is not a valid {number_type}.": N_("{value!r} isn't a whole number."),
    "{name} {filename!r} does not exist.": N_("{filename!r} doesn't exist."),
    "{name} {filename!r} is not readable.": N_("{filename!r} can't be read."),
}
# The placeholders that click makes up, listed so that the catalogue has them.
_PLACEHOLDERS = (N_("OPTIONS"), N_("COMMAND"), N_("ARGS"), N_("TEXT"), N_("INTEGER"), N_("PATH"))


def _gettext(text: str) -> str:
    return _(REWORDED.get(text, text)) if text in (*CLICK_TEXTS, *REWORDED) else text


def _ngettext(one: str, many: str, count: int) -> str:
    return _(many) if many in CLICK_TEXTS else gettext.ngettext(one, many, count)


@contextmanager
def click_translated() -> Iterator[None]:
    """Click's modules each bind gettext's functions, which heed only the locale and compiled catalogues."""
    modules = [vars(module) for module in (core, exceptions, parser, types)]
    for names in modules:
        names.update(_=_gettext, ngettext=_ngettext)
    try:
        yield
    finally:
        for names in modules:
            names.update(_=gettext.gettext, ngettext=gettext.ngettext)


def translated(command: Command, parent: click.Context | None = None) -> Command:
    """A copy, since one process may run a command in several languages."""
    twin = deepcopy(command)
    twin.context_class = WideContext
    paragraphs = [_paragraph(text) for text in inspect.cleandoc(twin.help or "").split("\n\n")]
    twin.help, twin.short_help = "\n\n".join(paragraphs), paragraphs[0]
    twin.options_metavar = _placeholders(twin.options_metavar or "")
    if isinstance(twin, click.Group):
        twin.subcommand_metavar = _placeholders(twin.subcommand_metavar)
    ctx = click.Context(twin, parent, **twin.context_settings)
    for parameter in twin.get_params(ctx):
        parameter.metavar = _placeholders(parameter.make_metavar(ctx))
        if isinstance(parameter, click.Option) and parameter.help:
            parameter.help = _(parameter.help)
    return twin


def _paragraph(text: str) -> str:
    if text.startswith("\b"):
        # Click's mark for lines to keep as they are. An indented one is a command, and has no translation.
        return "\n".join(map(_, text.splitlines()))
    line = " ".join(text.split())
    return _(line)


def _placeholders(metavar: str) -> str:
    return re.sub("[A-Z]{2,}", lambda found: _(found[0]), metavar)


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
