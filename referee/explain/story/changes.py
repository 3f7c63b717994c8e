"""What a rule changed, in words, for a rule that doesn't say so itself."""

from collections.abc import Sequence
from itertools import groupby

from referee.engine.trace import Change, ChangeKind
from referee.explain.words.speaker import Speaker, listed
from referee.i18n import _
from referee.language.model.ruleset import Field, Ruleset
from referee.language.model.types import CELL, DIRECTION, FLAG, NUMBER, list_of
from referee.language.model.values import Value, identical


def is_bookkeeping(ruleset: Ruleset, change: Change) -> bool:
    if change.what is ChangeKind.PIECE:
        return not _altered(ruleset, change)
    field = ruleset.fields.get(change.name)
    return change.what in (ChangeKind.SET, ChangeKind.LIST) and bool(field and field.noted)


def _altered(ruleset: Ruleset, change: Change) -> list[Field]:
    parts = ruleset.pieces[change.name].fields
    return [f for f in parts if not f.noted and not identical(change.before[f.index], change.after[f.index])]


def changes_in_words(speaker: Speaker, changes: Sequence[Change], names: dict[int, str]) -> list[str]:
    """`names` has what pieces have been called so far, by their numbers, and gains the new ones."""
    shown = [
        one for one in changes if one.what is not ChangeKind.ASK and not is_bookkeeping(speaker.ruleset, one)
    ]
    found = []
    # Keys of one map that changed alike are named together.
    for _alike, run in groupby(shown, lambda c: id(c) if c.key is None else repr((c[:3], c.before, c.after))):
        found.append(_change(speaker, list(run), names))
    return found


def _change(speaker: Speaker, run: list[Change], names: dict[int, str]) -> str:
    change, type_ = run[0], run[0].type
    if change.what is ChangeKind.END:
        return _("the game ends")
    if type_ is None:
        return _("{player} is out").format(player=speaker.setting.names[change.seat or 0])
    before, after = (speaker.spoken(type_, value) for value in (change.before, change.after))
    if change.what is ChangeKind.PIECE:
        subject = speaker.owned(change.seat, names.setdefault(change.pieces[0], before))
        deeds = [_part(speaker, part, change.after[part.index]) for part in _altered(speaker.ruleset, change)]
        return _("{subject} {deeds}").format(subject=subject, deeds=listed(deeds))
    what = speaker.owned(change.seat, speaker.word_for(change.name))
    if change.key is not None:
        fields = speaker.ruleset.fields_of(change.seat)
        key = fields[change.name].type.key or CELL
        form = _("{what} at {keys}") if key == CELL else _("{what} for {keys}")
        what = form.format(what=what, keys=speaker.spoken(list_of(key), [one.key for one in run]))
    if change.what is ChangeKind.LIST:
        piece = speaker.ruleset.pieces.get(type_.core.name)
        if piece and piece.changeable and piece.spoken:
            before, after = (
                speaker.owned(None, text) if text[:1].islower() else text for text in (before, after)
            )
        if change.before and change.after:
            return _("this puts {after} in place of {before} in {what}").format(
                what=what, before=before, after=after
            )
        if change.before:
            return (
                _("{items} is taken from {what}")
                if len(change.before) == 1
                else _("{items} are taken from {what}")
            ).format(items=before, what=what)
        return (_("{items} goes to {what}") if len(change.after) == 1 else _("{items} go to {what}")).format(
            items=after, what=what
        )
    if change.after is None:
        return _("{what} is gone").format(what=what)
    if type_.name == NUMBER.name and type(change.before) is type(change.after) is int:
        return _("this takes {what} from {before} to {after}").format(what=what, before=before, after=after)
    if type_.name == FLAG.name and type(change.after) is bool:
        owner = _("the game") if change.seat is None else speaker.setting.names[change.seat]
        if change.key is None:
            return _("{subject} {deeds}").format(
                subject=owner, deeds=_flag(speaker.word_for(change.name), change.after)
            )
    holds = change.key is not None and type_.name != FLAG.name
    return (_("{what} now has {value}") if holds else _("{what} is now {value}")).format(
        what=what, value=after
    )


def _flag(word: str, value: bool) -> str:
    return (_("now counts as “{word}”") if value else _("no longer counts as “{word}”")).format(word=word)


def _part(speaker: Speaker, part: Field, value: Value) -> str:
    words = speaker.spoken(part.type, value)
    if part.type.name == FLAG.name and type(value) is bool:
        word = speaker.text(part.name, "word")
        return _flag(speaker.word_for(part.name) if word == part.name else word, value)
    if part.type.name == CELL.name and type(value) is str:
        return _("moves to {cell}").format(cell=words)
    if part.type.name == DIRECTION.name and type(value) is str:
        return _("turns to face {way}").format(way=words)
    return _("now has {value} for its {part}").format(value=words, part=speaker.word_for(part.name))
