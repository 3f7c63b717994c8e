"""The phrases that a comparison of two rulesets is made of."""

import re
from collections.abc import Iterable, Iterator, Sequence

from referee.explain.words.speaker import in_a_row
from referee.i18n import _
from referee.language.model import lines as ln
from referee.language.model.ruleset import PASS, MoveKind, Note, Phase
from referee.language.model.spans import Word
from referee.render.book import Book

NUMERAL = re.compile(r"(?<![\w-])\d+\b")

# A sentence, and the lines that go under it.
Point = list[str]


def was_now(was: str, now: str) -> list[str]:
    return [_("Was: {text}").format(text=was), _("Now: {text}").format(text=now)]


def changed(what: str, was: str, now: str) -> Iterator[Point]:
    if was != now:
        yield [_("{what}: was {was}, now {now}.").format(what=what, was=was, now=now)]


def new_notes(book: Book, old: Sequence[Note], new: Sequence[Note]) -> list[str]:
    return [book.writer.text(note.text) for note in new if note not in old]


def gist(lines: Iterable[tuple[int, ln.Line]]) -> list[str]:
    """What lines at these depths say, however they are spaced."""
    return [word for depth, line in lines for word in (f"at {depth}", *line.outline())]


def changed_numbers(old: Sequence[str], new: Sequence[str]) -> str | None:
    """The changed numbers in two gists, where nothing else has changed but quoted texts."""
    was, now = (
        [word for word in words if not (isinstance(word, Word) and word.quoted)] for words in (old, new)
    )
    pairs = [(a, b) for a, b in zip(was, now, strict=False) if a != b]
    if len(was) != len(now) or not all(a.isdigit() and b.isdigit() for a, b in pairs):
        return None
    pairs.sort(key=lambda pair: pair[1].place[1:3] if isinstance(pair[1], Word) else ())
    return (
        _("; ").join(_("was {was}, now {now}").format(was=a, now=b) for a, b in dict.fromkeys(pairs)) or None
    )


def how_played(book: Book, phase: Phase) -> str:
    occasion = book.occasion(phase)
    return in_a_row([_steps(book, phase), occasion and _("It is played {when}.").format(when=occasion)])


def _steps(book: Book, phase: Phase) -> str:
    if phase.again:
        return _("It is the {name} phase again.").format(name=book.writer.name(phase.again))
    if not phase.steps:
        return _("Nobody has a move to make.")
    forms = []
    for step in phase.steps:
        moves = [name for name in step.moves if name != PASS] or [PASS]
        listed = _(" or ").join(
            _("“{text}”").format(text=book.writer.notation(book.ruleset.moves[name])) for name in moves
        )
        form = _("may play {moves}") if PASS in step.moves else _("must play {moves}")
        forms.append(form.format(moves=listed) + (_(", any number of times") if step.repeats else ""))
    form = _("In turn, a player {steps}.") if phase.in_turn else _("All at once, a player {steps}.")
    form = _("Once for the table, somebody {steps}.") if phase.once else form
    return form.format(steps=_(", and then ").join(forms))


def how_written(book: Book, move: MoveKind) -> str:
    text, traits = _("“{text}”").format(text=book.writer.notation(move)), book.traits(move)
    return _("{member} ({facts})").format(member=text, facts=_("; ").join(traits)) if traits else text
