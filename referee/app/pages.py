"""The templates of the screens, and the page that holds them."""

import sys
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, ModuleLoader
from rich.cells import cell_len

from referee import limits
from referee.app.request import upgrade_notice
from referee.errors import NeedsUpgrade
from referee.explain.faq import rule_statement
from referee.explain.words.rules import citation
from referee.i18n import LANGUAGES, _, language, use_language
from referee.logs.notation.vocabulary import translate
from referee.logs.notation.write import game_title
from referee.render.page import templating
from referee.render.page.steps import excerpt_of

_HOME = Path(__file__).parent
STATIC = _HOME / "static"
# The export has the templates here as byte code, since compiling them in a browser takes seconds.
COMPILED = _HOME / "compiled"


@cache
def environment(_language: str) -> Environment:
    """The Jinja environment. Translations are compiled into templates, so each language has its own."""
    sources = FileSystemLoader([_HOME / "templates", templating.FOLDER])
    found = templating.environment(ModuleLoader(COMPILED) if COMPILED.is_dir() else sources)
    found.globals.update(language=language(), excerpt_of=excerpt_of, tone=templating.verdict_class)
    found.globals["in_browser"] = sys.platform == "emscripten"
    helpers = (citation, game_title, rule_statement, translate, upgrade_notice)
    found.globals.update({helper.__name__: helper for helper in helpers})
    found.filters["width"] = cell_len
    found.tests["upgrade_advice"] = lambda mistake: isinstance(mistake, NeedsUpgrade)
    return found


def assets() -> dict[str, bytes]:
    """The static files that the page needs on either host, by name."""
    files = [templating.FOLDER / "table.css", *sorted(STATIC.glob("*.*"))]
    return {file.name: file.read_bytes() for file in files}


def shell(folder: str = "", in_browser: bool = False, token: str = "") -> str:
    """Renders the page, with its assets in a `folder`. It has the first screen in each language built in."""
    first, words = {}, {}
    for tag in LANGUAGES:
        with use_language(tag):
            home = environment(tag).get_template("home.html")
            first[tag] = home.render(screen=None, notice=None, in_browser=in_browser)
            words[tag] = _script_words()
    script = {"words": words, "mostBytes": limits.UPLOAD_BYTES}
    template = environment(language()).get_template("shell.html")
    return template.render(folder=folder, in_browser=in_browser, token=token, first=first, script=script)


def locked_page() -> str:
    """The page for a phone that has no token, in each language."""
    page = '<!doctype html><meta name="viewport" content="width=device-width"><title>referee</title>'
    for tag in LANGUAGES:
        with use_language(tag):
            sentence = _("This address lacks the referee's token. Scan its QR code.")
            page += f'<p lang="{tag}">{sentence}</p>'
    return page


def _script_words() -> dict[str, str]:
    """The translated messages that the page's script shows by itself, such as when no reply comes."""
    return {
        "unreached": _(
            "The referee isn't answering. See that it is running, and that this phone is on its network. "
            "The game is safe, and this page will catch up by itself."
        ),
        "locked": _(
            "That tap wasn't taken, as this address no longer works. Scan the referee's new QR code."
        ),
        "failed": _(
            "The referee has failed on that tap. The game is safe. Reload the page to see how it stands."
        ),
        "unstarted": _(
            "The referee couldn't start. Your games are safe. Reload the page, with the network on."
        ),
        "tooLarge": _("That is larger than the limit of {limit:,} bytes.").format(limit=limits.UPLOAD_BYTES),
        "overtaken": _("A later tap wasn't taken, as the screen had moved on. This is how the game stands."),
        "shut": _(
            "This browser won't open its storage, so that tap wasn't taken. Try again, or reload the page."
        ),
        "copied": _("The link is copied."),
        "copy": _("Copy this link:"),
        "unsavable": _(
            "{file} can't be saved from inside this app. Copy its text, and paste it somewhere safe, "
            "or into the referee in your browser."
        ),
        "copyText": _("Copy"),
        "copiedText": _("Copied"),
        "close": _("Close"),
        "old": _(
            "This browser is too old for the referee. Update it, or use one from 2024 or later. "
            "An iPhone or iPad needs iOS 16.4."
        ),
    }
