"""Bring the program's catalogues, referee/locales/*.po, up to date with the texts in its code.

    python tools/catalogue.py

The texts are those in `_()`, `N_()` and `ngettext()`, in templates too, and the commands' docstrings,
`help=` texts and placeholders. New ones are added, obsolete ones dropped and translations kept. Two texts
that become the forms of one `ngettext()` keep theirs too. It lists what is still untranslated, and exits
with 1 if anything is. For a new language, start with an empty file, such as referee/locales/de.po.
"""

import argparse
import ast
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import polib
from jinja2 import Environment
from jinja2.ext import extract_from_ast

PACKAGE = Path(__file__).resolve().parent.parent / "referee"
# The functions that mark texts, with how many of their arguments are texts.
MARKERS = {"_": 1, "N_": 1, "ngettext": 2}
# As in English, even for Chinese: a text about one thing may be worded apart from one about several.
PLURAL_FORMS = "nplurals=2; plural=(n != 1);"
HEADER = """\
The texts of the referee program. A game's own words are in the catalogue beside its ruleset.
This translation is model-written, and no native speaker has reviewed it.
`python tools/catalogue.py` brings this file up to date with the code.
Keep every {field}. Commands, flags, YAML keys and the keywords of the rules language stay in English."""

# A message, or its singular and its plural.
Text = str | tuple[str, str]


def _in_template(source: str) -> Iterator[Text]:
    for _line, marker, arguments in extract_from_ast(Environment().parse(source), list(MARKERS)):
        yield from _marked(marker, arguments if isinstance(arguments, tuple) else [arguments])


def _in_python(source: str) -> Iterator[Text]:
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call | ast.FunctionDef)]
    for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
        if isinstance(node, ast.FunctionDef):
            yield from _command_help(node)
        elif isinstance(node.func, ast.Name) and node.func.id in MARKERS:
            values = [one.value if isinstance(one, ast.Constant) else None for one in node.args]
            yield from _marked(node.func.id, values)
        elif ast.unparse(node.func).endswith(("option", "argument")):
            yield from _parameter_help(node)


def _marked(marker: str, arguments: Sequence[str | None]) -> Iterator[Text]:
    """The text of one call, unless it is only known when the program runs."""
    if all(found := tuple(arguments[: MARKERS[marker]])):
        yield found if len(found) > 1 else found[0]


def _command_help(node: ast.FunctionDef) -> Iterator[str]:
    """A command's docstring, in the pieces that referee/cli/language.py looks up."""
    if any(ast.unparse(mark).startswith(("click.command", "click.group")) for mark in node.decorator_list):
        for paragraph in filter(None, (ast.get_docstring(node) or "").split("\n\n")):
            if paragraph.startswith("\b"):
                yield from (line for line in paragraph.splitlines()[1:] if not line.startswith(" "))
            else:
                yield " ".join(paragraph.split())


def _parameter_help(node: ast.Call) -> Iterator[str]:
    """The placeholders and the help of a command's option or argument."""
    given = {key.arg: key.value.value for key in node.keywords if isinstance(key.value, ast.Constant)}
    if ast.unparse(node.func) == "click.argument":
        given.setdefault("metavar", ast.literal_eval(node.args[0]).upper())
    yield from re.findall("[A-Z]{2,}", given.get("metavar", ""))
    if "help" in given:
        yield given["help"]


def texts(package: Path = PACKAGE) -> dict[Text, list[str]]:
    """Every text for people, with the files that use it, in the order of the code."""
    found: dict[Text, list[str]] = {}
    for path in (*sorted(package.rglob("*.py")), *sorted(package.rglob("*.html"))):
        name = path.relative_to(package.parent).as_posix()
        for text in (_in_python if path.suffix == ".py" else _in_template)(path.read_text("utf-8")):
            if name not in found.setdefault(text, []):
                found[text].append(name)
    # A catalogue has a singular only once, and `_()` finds it in its pair.
    for pair in [text for text in found if isinstance(text, tuple)]:
        found[pair] += [name for name in found.pop(pair[0], []) if name not in found[pair]]
    return found


def forms(entry: polib.POEntry) -> list[tuple[str, str]]:
    """An entry's text with its translation, or its singular and its plural with theirs."""
    if not entry.msgid_plural:
        return [(entry.msgid, entry.msgstr)]
    return [(entry.msgid, entry.msgstr_plural[0]), (entry.msgid_plural, entry.msgstr_plural.get(1, ""))]


def _entry(text: Text, known: dict[str, str]) -> polib.POEntry:
    """A new entry, with any translations that its forms have had."""
    if isinstance(text, str):
        return polib.POEntry(msgid=text, msgstr=known.get(text, ""))
    translations = {index: known.get(form, "") for index, form in enumerate(text)}
    return polib.POEntry(msgid=text[0], msgid_plural=text[1], msgstr_plural=translations)


def updated(path: Path, wanted: dict[Text, list[str]]) -> polib.POFile:
    """The catalogue at `path` as it should be: the wanted texts, with the translations that it has."""
    old = polib.pofile(path.read_text("utf-8"))
    entries = {(one.msgid, one.msgid_plural) if one.msgid_plural else one.msgid: one for one in old}
    known = dict(form for entry in old.translated_entries() for form in forms(entry))
    new = polib.POFile(wrapwidth=0)
    new.header = HEADER
    new.metadata = {
        "Language": path.stem.replace("-", "_"),
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": old.metadata.get("Plural-Forms", PLURAL_FORMS),
    }
    for text, files in wanted.items():
        entry = entries.get(text) or _entry(text, known)
        entry.obsolete = False
        # No line numbers, so that an edit to the code doesn't rewrite the catalogue.
        entry.occurrences = [(name, "") for name in files]
        new.append(entry)
    return new


def main(package: Path = PACKAGE) -> int:
    wanted = texts(package)
    untranslated = 0
    for path in sorted((package / "locales").glob("*.po")):
        catalogue = updated(path, wanted)
        path.write_text(str(catalogue), "utf-8", newline="\n")
        missing = [entry for entry in catalogue if not entry.translated()]
        for entry in missing:
            print(f"{entry.occurrences[0][0]}: {entry.msgid!r}")
        print(f"{path.name}: {len(catalogue)} texts, {len(missing)} untranslated")
        untranslated += len(missing)
    return 1 if untranslated else 0


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    sys.exit(main())
