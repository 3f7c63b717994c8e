"""What `lint` found, for a person."""

from collections.abc import Iterator

from referee.authoring.lint import Linted
from referee.authoring.playtest import Level
from referee.explain.words.excerpt import mistake_lines
from referee.i18n import _

_A_SCREEN = 40


def lint_lines(name: str, linted: Linted) -> Iterator[str]:
    for level, mistake, log in linted.findings:
        told = list(mistake_lines(mistake, _("error") if level is Level.ERROR else _("warning")))
        yield from told
        if log:
            yield "  " + _("This log leads to it; save it for 'referee check' or 'referee show':")
            yield from (f"    {line}" for line in log.splitlines())
            if log.count("\n") > _A_SCREEN:
                yield "  " + _("That was the log for this: {mistake}").format(mistake=told[0])
    errors, warnings = linted.count_of(Level.ERROR), linted.count_of(Level.WARNING)
    parts = [
        _("no errors")
        if not errors
        else _("1 error")
        if errors == 1
        else _("{count} errors").format(count=errors)
    ]
    if warnings:
        parts.append(_("1 warning") if warnings == 1 else _("{count} warnings").format(count=warnings))
    if linted.games:
        played = _("{finished} of {games} random games played to the end")
        parts.append(played.format(finished=linted.finished, games=linted.games))
        if linted.finished < linted.games and not linted.findings:
            parts.append(_("the rest were stopped for their length"))
    yield f"{name}: " + _("; ").join(parts)
