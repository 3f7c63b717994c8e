"""Finding a ruleset's name from what was typed: the name itself, or its translation in any language."""

from collections.abc import Collection, Iterable

from referee.errors import Place, Unreadable, closest, suggest
from referee.language.model.ruleset import Ruleset
from referee.logs.notation.vocabulary import spellings
from referee.logs.notation.write import translate
from referee.text import fold, shorten


def match_name(ruleset: Ruleset, word: str, names: Collection[str], context: str) -> str | None:
    """The one of `names` that the word stands for. A name itself outranks another's translation."""
    key = fold(word)
    return next((name for name in names if fold(name) == key), None) or next(
        (name for name in names if key in map(fold, spellings(ruleset, name, context))), None
    )


def find_name(
    ruleset: Ruleset,
    word: str,
    names: Collection[str],
    context: str,
    missing: str,
    place: Place | None = None,
) -> str:
    """As `match_name`, but refuses any other word with the message `missing`, which has a {name}."""
    if found := match_name(ruleset, word, names, context):
        return found
    hint = suggest_name(ruleset, word, [(name, context) for name in names])
    raise Unreadable(missing.format(name=shorten(word)) + hint, place)


def suggest_name(ruleset: Ruleset, word: str, names: Iterable[tuple[str, str]]) -> str:
    """A "did you mean" in the reader's language, whichever was typed. Each name comes with its context."""
    shown = {
        form: translate(ruleset, name, context)
        for name, context in names
        for form in spellings(ruleset, name, context)
    }
    likely = closest(word, shown)
    return suggest(shown[likely] if likely else word, shown.values())
