"""The base of the screens that have a box for a file's text. Any of them takes a backup."""

from functools import cached_property

from referee.app.backup import Backup, note_backed_up
from referee.app.game_folder import RulesetInfo
from referee.app.merging import Merged, MergeOutcome, merge
from referee.app.request import ClientState, Notice
from referee.app.screens import S, Screen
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
        self.request.state, self.request.notice = (
            ClientState("play", name),
            Notice(text, "good") if text else None,
        )


def _rules_text(count: int) -> str:
    text = ngettext("{count} set of rules is added.", "{count} sets of rules are added.", count)
    return text.format(count=count) if count else ""


def _merged_text(merged: Merged) -> str:
    outcomes = merged.outcomes
    added, further, here, forked = (
        outcomes[one]
        for one in (MergeOutcome.ADDED, MergeOutcome.FURTHER, MergeOutcome.HERE, MergeOutcome.FORKED)
    )
    added += forked
    if not (added or further or merged.rules):
        return _("You have all of this already, so nothing is added.")
    counted = (
        (added, ngettext("{count} game is added.", "{count} games are added.", added)),
        (merged.rules, _rules_text(merged.rules)),
        (
            further,
            ngettext(
                "{count} game now has its later moves.", "{count} games now have their later moves.", further
            ),
        ),
        (here, ngettext("{count} game was here already.", "{count} games were here already.", here)),
        (
            forked,
            ngettext(
                "{count} game differs from your copy, so both are kept: delete the wrong one.",
                "{count} games differ from your copies, so all are kept: delete the wrong ones.",
                forked,
            ),
        ),
    )
    return join_sentences([text.format(count=count) for count, text in counted if count])
