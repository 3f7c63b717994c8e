"""What a reader calls a bundled ruleset, found without compiling it."""

from referee.i18n import language
from referee.language.loader import bundled_rulesets, translation_files


def known_as(name: str) -> str:
    """Its title in the reader's language, or else its name. A log's `game` takes either."""
    if file := translation_files(bundled_rulesets()[name]).get(language()):
        import polib

        return next((entry.msgstr for entry in polib.pofile(file) if entry.msgctxt == "title"), name)
    return name
