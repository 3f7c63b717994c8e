"""Chooses the command line's language, and translates click's help and usage errors into it."""

import gettext
import inspect
import locale
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import dropwhile, pairwise, takewhile
from typing import Any, TypeVar

import click

from referee.i18n import ENGLISH, LANGUAGES, N_, _, find_language, language, language_of, use_language

Command = TypeVar("Command", bound=click.Command)


def _locale_language() -> str:
    # The variables are in gettext's order. Windows sets none of them, and names its locale in words.
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    chosen = next(filter(None, settings), None) or (os.name == "nt" and locale.getlocale()[0]) or ""
    return next(filter(None, map(find_language, chosen.split(":"))), ENGLISH)


def chosen_language(words: Sequence[str]) -> str:
    """The last --lang, or else that of a question's words, or else the locale's.

    It is needed before click parses, to word click's errors.
    """
    chosen, arguments = None, []
    for before, word in pairwise(["", *takewhile("--".__ne__, words)]):
        flag, _equals, value = (before, "", word) if before == "--lang" else word.partition("=")
        if flag == "--lang":
            chosen = find_language(value) or chosen
        elif not word.startswith("--") and before not in ("--rules", "--option", "--ruling"):
            arguments.append(word)
    arguments += dropwhile("--".__ne__, words)
    question = " ".join(arguments[2:]) if arguments[:1] in (["ask"], ["rules"]) else ""
    return chosen or language_of(question) or _locale_language()


class _LanguageChoice(click.Choice[str]):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(find_language(value) or value, param, ctx)


language_option = click.option(
    "--lang",
    type=_LanguageChoice(LANGUAGES, case_sensitive=False),
    expose_value=False,
    is_eager=True,
    help="The language to answer in. The locale's, if left out.",
)

# ---- Click's own messages

# The exact messages that click can show here. For a singular and plural pair, only the plural is listed.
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
# Reworded, because click would fill these in with an English name for the type.
REWORDED = {
    "{value!r} is not a valid {number_type}.": N_("{value!r} isn't a whole number."),
    "{name} {filename!r} does not exist.": N_("{filename!r} doesn't exist."),
    "{name} {filename!r} is not readable.": N_("{filename!r} can't be read."),
}
# The placeholders that click makes up, listed so that the catalogue has them.
_PLACEHOLDERS = (N_("OPTIONS"), N_("COMMAND"), N_("ARGS"), N_("TEXT"), N_("INTEGER"), N_("PATH"))


@contextmanager
def use_language_in_click(tag: str) -> Iterator[None]:
    """Sets the current language within a block, for click's messages too.

    Click uses gettext's default domain. Binding that would take the language from the environment, and
    need a catalogue file on disk, which a read-only install can't write. So gettext's look-ups are patched.
    """
    dgettext, dngettext = gettext.dgettext, gettext.dngettext

    def singular(domain: str, text: str) -> str:
        return _(REWORDED.get(text, text)) if text in (*CLICK_TEXTS, *REWORDED) else dgettext(domain, text)

    def plural(domain: str, one: str, many: str, count: int) -> str:
        return _(many) if many in CLICK_TEXTS else dngettext(domain, one, many, count)

    if tag != ENGLISH:
        vars(gettext).update(dgettext=singular, dngettext=plural)
    try:
        with use_language(tag):
            yield
    finally:
        vars(gettext).update(dgettext=dgettext, dngettext=dngettext)


# ---- Help


def translate_command(command: Command, parent: click.Context | None = None) -> Command:
    """The command with its help translated. It is a copy, as one process may use several languages."""
    if language() == ENGLISH:
        return command
    copy = deepcopy(command)
    copy.context_class = _WideContext
    paragraphs = [_translate_paragraph(text) for text in inspect.cleandoc(copy.help or "").split("\n\n")]
    copy.help, copy.short_help = "\n\n".join(paragraphs), paragraphs[0]
    copy.options_metavar = _translate_placeholders(copy.options_metavar or "")
    if isinstance(copy, click.Group):
        copy.subcommand_metavar = _translate_placeholders(copy.subcommand_metavar)
    ctx = click.Context(copy, parent, **copy.context_settings)
    for parameter in copy.get_params(ctx):
        parameter.metavar = _translate_placeholders(parameter.make_metavar(ctx))
        if isinstance(parameter, click.Option) and parameter.help:
            parameter.help = _(parameter.help)
    return copy


def _translate_paragraph(text: str) -> str:
    if text.startswith("\b"):
        # \b is click's mark for lines not to rewrap. An indented one is a command, with no translation.
        return "\n".join(map(_, text.splitlines()))
    return _(" ".join(text.split()))


def _translate_placeholders(metavar: str) -> str:
    return re.sub("[A-Z]{2,}", lambda found: _(found[0]), metavar)


# Unbreakable text: an ASCII word or one other character, with its opening brackets and closing punctuation.
_UNBROKEN = re.compile(r"[「（]*(?:[!-~]+|.)[，。、；：？」）]* *")


def _width(text: str) -> int:
    from rich.cells import cell_len

    return cell_len(text)


class _WideFormatter(click.HelpFormatter):
    """Wraps help by display width, since click counts characters and breaks lines only at spaces."""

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
        width = max(_width(term) for term, _text in rows) + col_spacing
        for term, text in rows:
            self._wrap(term + " " * (width - _width(term)), text)

    def _wrap(self, head: str, text: str) -> None:
        line = head = " " * self.current_indent + head
        for part in _UNBROKEN.findall(text):
            if line != head and _width(line + part.rstrip()) > self.width:
                self.write(line.rstrip() + "\n")
                line = " " * _width(head)
            line += part
        self.write(line.rstrip() + "\n")


class _WideContext(click.Context):
    formatter_class = _WideFormatter
