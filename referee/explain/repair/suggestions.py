"""Suggestions as plain data, for `Report.help`. docs/code/api.md describes the keys."""

from collections.abc import Sequence

from referee.errors import with_cell
from referee.explain.repair.edits import Edit, EditKind
from referee.explain.repair.search import Slips
from referee.explain.report import Record
from referee.i18n import _
from referee.logs.entries import Entry, Round, WrittenMove
from referee.logs.resolve import Script


def slip_help(script: Script, slips: Slips) -> Record:
    suggestions = []
    for edits, more, holds_to in slips.suggestions:
        records = [_edit(script, edit) for edit in edits]
        suggestions.append(Record(line=records[0].line, edits=records, more=more, holds_to=holds_to))
    return Record(suggestions=suggestions, search=Record(tried=slips.tried, out_of_time=slips.out_of_time))


def _edit(script: Script, edit: Edit) -> Record:
    entries, names = script.entries, script.setting.names
    old = entries[edit.start : edit.stop]
    words = {"old": _text(old, names), "new": _text(edit.entries, names)}
    line = (old or edit.entries)[0].line
    if edit.kind is EditKind.ADD:
        message = _added(script, edit, words["new"])
    elif edit.kind is EditKind.CHANGE:
        message = _("change '{old}' to '{new}'").format(old=_text(old), new=_text(edit.entries))
    elif edit.kind is EditKind.PLAYER:
        was, given = (
            names[entry.seat or 0] for entry in (old[0], edit.entries[0]) if isinstance(entry, WrittenMove)
        )
        message = _("give '{move}' to {player}, not to {other}").format(
            move=_text(old), player=given, other=was
        )
    elif edit.kind is EditKind.SWAP:
        message = _("swap it with line {line}").format(line=old[-1].line)
    elif edit.kind is EditKind.REMOVE:
        message = _("take out '{old}'").format(**words)
    elif edit.kind is EditKind.EXPECT:
        message = _("correct or take out this 'expect', if it was written down wrongly")
    else:
        message = _("change 'expect' to 'fix', if the table itself went wrong and played on")
    if old and isinstance(old[0], WrittenMove):
        message = with_cell(message, script.log.document.at(line, *old[0].stretch))
    return Record(
        kind=edit.kind.value, line=line, old=words["old"] or None, new=words["new"] or None, message=message
    )


def _added(script: Script, edit: Edit, new: str) -> str:
    if edit.start == len(script.entries):
        return _("add '{new}' at the end").format(new=new)
    following = script.entries[edit.start]
    if (
        edit.start
        and isinstance(following, WrittenMove)
        and script.entries[edit.start - 1].line == following.line
    ):
        if all(isinstance(entry, WrittenMove) and entry.seat == following.seat for entry in edit.entries):
            new = _text(edit.entries)
        return _("add '{new}' before '{move}'").format(new=new, move=following.text)
    return _("add '{new}' before this line").format(new=new)


def _text(entries: Sequence[Entry], names: Sequence[str] = ()) -> str:
    """As in a log. Without `names`, the moves alone."""
    parts, seat = [], None
    for entry in entries:
        if isinstance(entry, Round):
            parts.append(f"round: {entry.number}")
        elif isinstance(entry, WrittenMove):
            named = names and entry.seat is not None and entry.seat != seat
            parts.append(f"{names[entry.seat or 0]}: {entry.text}" if named else entry.text)
            seat = entry.seat
    return "; ".join(parts)
