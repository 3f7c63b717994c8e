"""Fills each block between `<!-- rules: NAME -->` and `<!-- end -->` in docs/*.md from the ruleset NAME.

A game's block is its rulebook, and a variant's is how it differs from its base.
With --check nothing is written, and the exit status is 1 if a page is stale.
"""

import re
from pathlib import Path

import click

from referee.errors import RefereeError
from referee.logs.seating import load_machine
from referee.views.book import Book
from referee.views.diff import diff_blocks
from referee.views.document import markdown
from referee.views.rulebook import chapters

DOCS = Path(__file__).parent.parent / "docs"
_OPENING = re.compile(r"^<!-- rules: (\S+) -->\n", re.M)
_BLOCK = re.compile(rf"({_OPENING.pattern})(?:(?!<!-- rules:).)*?^(<!-- end -->)", re.M | re.S)


def tables(name: str) -> str:
    book = Book(load_machine([name]))
    base = book.ruleset.files[:-1]
    return markdown(diff_blocks(Book(load_machine(base)), book) if base else chapters(book), deeper=1)


def filled(page: str) -> str:
    text, count = _BLOCK.subn(lambda found: f"{found[1]}\n{tables(found[2])}\n\n{found[3]}", page)
    if count != len(re.findall(r"^<!-- *rules:", page, re.M)):
        raise RefereeError(
            "each '<!-- rules: NAME -->' needs a line of its own, and an '<!-- end -->' after it"
        )
    return text


@click.command(help=__doc__)
@click.argument("folder", default=DOCS, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Only say which pages are stale.")
def main(folder: Path, check: bool) -> None:
    stale = False
    for path in sorted(folder.glob("*.md")):
        old = path.read_text(encoding="utf-8")
        try:
            new = filled(old)
        except RefereeError as error:
            raise click.ClickException(f"{path.name}: {error.message}") from None
        if new != old:
            stale = True
            click.echo(f"{path.name}: {'stale; run tools/rule_tables.py' if check else 'filled'}")
            if not check:
                path.write_text(new, encoding="utf-8", newline="\n")
    raise SystemExit(1 if check and stale else 0)


if __name__ == "__main__":
    main()
