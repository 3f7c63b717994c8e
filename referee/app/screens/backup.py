"""Making a backup, and the bases of the screens that restore one or bring back what was deleted."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TypeVar

from referee.app.backup import Backup, Merged, MergeOutcome, merge, not_backed_up, note_backed_up
from referee.app.game_folder import RulesetInfo
from referee.app.request import Attachment, ClientState, Notice, out_of_date
from referee.app.screens import S, Screen
from referee.errors import RefereeError, Unreadable
from referee.explain.words.speaker import join_sentences
from referee.files import decode
from referee.i18n import _, ngettext
from referee.language.loader import is_bundled

# A browser takes seconds to lay out a longer text.
_MOST_CORRECTED = 500_000


class TextScreen(Screen[S]):
    """A screen with a box for a file's text, which is typed, pasted or picked."""

    @property
    def text(self) -> str:
        """What is in the box. A picked file that is refused stays out of it, if it is too long to correct."""
        text, is_refused = self.request.fields.get("text", ""), self.request.upload and self.request.mistakes
        return "" if is_refused and len(text) > _MOST_CORRECTED else text

    @cached_property
    def own(self) -> list[RulesetInfo]:
        """The players' own rulesets."""
        return [info for info in self.rulesets if not is_bundled(info.path)]

    def submitted(self) -> str:
        """The submitted text. An uploaded file is also put in the box, to be corrected there."""
        if upload := self.request.upload:
            self.request.fields["text"] = decode(upload.data, upload.name)
        return decode(self.text.encode(errors="replace"), "")

    def restore(self) -> bool:
        """Restores what was submitted if it is a backup, and returns whether it was."""
        upload = self.request.upload
        if not (backup := Backup.read(upload.data if upload else self.text.encode(errors="replace"))):
            return False
        merged = merge(self.folder, backup)
        self.request.fields = {}
        if len(merged.games) == 1:
            self.open_game(*merged.games[0], remark=_rules_text(merged.rules))
        else:
            note_backed_up(self.folder, [name for name, _outcome in merged.games])
            self.request.state = ClientState("home" if merged.games else "rules")
            self.request.notice = Notice(_merged_text(merged), "good")
        return True

    def open_game(self, name: str, outcome: MergeOutcome, remark: str = "") -> None:
        """Goes to a game that has come from elsewhere, and says what became of it unless it is just new."""
        said = {
            MergeOutcome.HERE: _("You have this game already, so here it is."),
            MergeOutcome.FURTHER: _("You had the start of this game, and now have the rest."),
            MergeOutcome.FORKED: _("You have a copy of this game that differs, so both are kept."),
        }
        text = join_sentences([*filter(None, (said.get(outcome), remark))])
        self.request.state = ClientState("play", name)
        self.request.notice = Notice(text, "good") if text else None


def _rules_text(count: int) -> str:
    text = ngettext("{count} set of rules is added.", "{count} sets of rules are added.", count)
    return text.format(count=count) if count else ""


def _merged_text(merged: Merged) -> str:
    counts = Counter(outcome for _name, outcome in merged.games)
    here, further, forked = (
        counts[MergeOutcome.HERE],
        counts[MergeOutcome.FURTHER],
        counts[MergeOutcome.FORKED],
    )
    added = counts[MergeOutcome.ADDED] + forked
    if not (added or further or merged.rules):
        return _("You have all of this already, so nothing is added.")
    went_on = ngettext(
        "{count} game now has its later moves.", "{count} games now have their later moves.", further
    )
    differ = ngettext(
        "{count} game differs from your copy, so both are kept: delete the wrong one.",
        "{count} games differ from your copies, so all are kept: delete the wrong ones.",
        forked,
    )
    counted = (
        (added, ngettext("{count} game is added.", "{count} games are added.", added)),
        (merged.rules, _rules_text(merged.rules)),
        (further, went_on),
        (here, ngettext("{count} game was here already.", "{count} games were here already.", here)),
        (forked, differ),
    )
    return join_sentences([text.format(count=count) for count, text in counted if count])


# The page holds what was deleted, so that the storage is really freed.
_MOST_UNDELETED = 1_000_000


@dataclass
class DeletedState(ClientState):
    # What has just been deleted: its name for players, and its backup.
    deleted: list[str] = field(default_factory=list)


U = TypeVar("U", bound=DeletedState)


def deleted(label: str, backup: Backup) -> list[str]:
    """The value of `DeletedState.deleted`. It lacks a backup that is more than a page can hold."""
    with suppress(Unreadable):
        if len(data := backup.write()) <= _MOST_UNDELETED:
            return [label, data.decode()]
    return [label]


class UndeletingScreen(Screen[U]):
    """A list from which something may just have been deleted."""

    @property
    def notice(self) -> Notice | None:
        if self.request.notice or not self.state.deleted:
            return self.request.notice
        text = _("Deleted: {what}.").format(what=self.state.deleted[0])
        button = ("undelete", _("Bring it back")) if self.state.deleted[1:] else None
        return Notice(text, "good", button=button)

    def on_undelete(self, _word: str) -> None:
        if not (backup := Backup.read("".join(self.state.deleted[1:]).encode())):
            raise out_of_date()
        merge(self.folder, backup, among=backup.games)
        self.request.notice = Notice(_("Brought back: {what}.").format(what=self.state.deleted[0]), "good")
        self.state.deleted = []


class BackupScreen(TextScreen[ClientState]):
    """Makes a backup, or takes one in."""

    state_type = ClientState
    template = "backup.html"

    @property
    def counts(self) -> tuple[int, int, int]:
        """How many games there are, how many of them are in no backup, and how many sets of rules."""
        return len(self.folder.games()), len(not_backed_up(self.folder)), len(self.folder.own_rules())

    def on_save(self, _word: str) -> None:
        """Writes nothing to the folder, so that it works when the storage is full. `on_saved` follows."""
        self.request.download = Attachment(_file_name(), Backup.of(self.folder).write())

    def on_saved(self, _word: str) -> None:
        note_backed_up(self.folder, self.folder.games())
        message = _("The backup is {file}. Keep it somewhere other than this phone.")
        self.request.notice = Notice(message.format(file=_file_name()), "good")

    def on_read(self, _word: str) -> None:
        if not self.restore():
            message = _("That isn't a backup. A backup has a name like {file}.").format(file=_file_name())
            raise RefereeError(message)


def _file_name() -> str:
    return f"referee-backup-{date.today().isoformat()}.json"
