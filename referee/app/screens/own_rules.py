"""The screens of one's own rules: their list, and the text of one set."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from referee.app.backup import Backup
from referee.app.game_folder import GameFolder, RulesetInfo
from referee.app.request import Attachment, Notice, TapRefused, find_choice, look_up
from referee.app.rules_files import RulesFiles, RulesImporter, file_named
from referee.app.screens.backup import DeletedState, TextScreen, UndeletingScreen, deleted
from referee.errors import Mistake, Unreadable, mistakes_in
from referee.files import decode
from referee.i18n import _
from referee.language.loader import SUFFIX, is_bundled, is_path

# The stem of the rules in the box. No file can have it, so they are always named after their content.
_DRAFT = ".draft"


@dataclass
class RulesState(DeletedState):
    # The file whose text is shown.
    name: str = ""


class _RulesScreen(TextScreen[RulesState]):
    """Checks and saves the rules in the box. A file is never changed, as games may have been played by it."""

    state_type = RulesState

    def on_read(self, _word: str) -> None:
        if not self.restore():
            self._save(may_upgrade=False)

    def on_upgrade(self, _word: str) -> None:
        self._save(may_upgrade=True)

    def _save(self, may_upgrade: bool) -> None:
        old, here = self.state.name, RulesFiles.of(self.folder)
        try:
            parts = (here.parts(old) if old in here.files else {}) | {SUFFIX: self.submitted().encode()}
            name, is_new = self._add(here, {_DRAFT + end: data for end, data in parts.items()}, may_upgrade)
        except Unreadable as error:
            self.request.mistakes = mistakes_in(error)
            files = _("Your own rules are called: {files}").format(files=_(", ").join(here.rulesets))
            lacks_base = here.rulesets and any(SUFFIX in one.message for one in self.request.mistakes)
            message = _("These rules have mistakes, so they weren't saved.")
            raise TapRefused(Notice(message, "doubt", remark=files if lacks_base else "")) from None
        if is_new:
            said = _("“{title}” is saved. Pick it when you start a game.")
        else:
            said = _("You have these rules already, as “{title}”.")
        remark = ""
        if old in here.files and old != name:
            if _is_needed(self.folder, old):
                remark = _("The earlier version is kept too, as a game or other rules need it.")
            else:
                _remove(self.folder, old)
        title = next(info.title for info in self.folder.rulesets() if info.name == name)
        self.request.fields, self.request.state = {}, RulesState("rule", name=name)
        self.request.notice = Notice(said.format(title=title), "good", remark=remark)

    def _add(self, here: RulesFiles, draft: dict[str, bytes], may_upgrade: bool) -> tuple[str, bool]:
        """Adds rules that load. Gives their name, and whether they are new."""
        folder, name = self.folder, _DRAFT + SUFFIX
        if may_upgrade:
            # Imported late: it brings in the compiler.
            from referee.language.earlier import pin_ruleset

            texts = {file: decode(data, file) for file, data in draft.items()}
            pinning = pin_ruleset(folder.root / name, GameFolder(folder.root, texts).loader)
            draft |= {path.name: text.encode() for path, text in (pinning.files if pinning else {}).items()}
        importer = RulesImporter(folder, RulesFiles({**here.files, **draft}))
        try:
            folder.machine([name := importer.place(name)])
        except Unreadable:
            for added in importer.added:
                _remove(folder, added)
            raise
        return name, name in importer.added


class OwnRulesScreen(_RulesScreen, UndeletingScreen[RulesState]):
    """Lists the players' own rulesets, and adds one."""

    template = "own_rules.html"

    def about(self, info: RulesetInfo) -> str:
        game = next((one.title for one in self.rulesets if one.path == info.game), "")
        return _("A game of your own") if info.is_game else _("A house rule for {game}").format(game=game)

    @property
    def examples(self) -> dict[str, RulesetInfo]:
        return {info.name: info for info in self.rulesets if is_bundled(info.path) and not info.is_game}

    def on_example(self, name: str) -> None:
        self.request.fields["text"] = look_up(name, self.examples).path.read_text("utf-8")

    def on_show(self, name: str) -> None:
        self.request.fields = {}
        self.request.state = RulesState("rule", name=find_choice(name, [info.name for info in self.own]))


class RuleScreen(_RulesScreen):
    """One set of rules, to read, edit, download or delete."""

    template = "rule.html"

    @cached_property
    def info(self) -> RulesetInfo:
        return look_up(self.state.name, {info.name: info for info in self.own})

    @property
    def games(self) -> list[str]:
        return [self.info.name]

    @property
    def text(self) -> str:
        with suppress(Unreadable):
            return super().text or decode(self.folder.read_file(self.info.path), self.info.name)
        return ""

    @property
    def mistakes(self) -> list[Mistake]:
        """Those of the text that was just refused, or else the saved file's mistakes or warnings."""
        # Imported late: it brings in the compiler.
        from referee.authoring.lint import static_warnings

        try:
            return self.request.mistakes or static_warnings(self.folder.machine(self.games))
        except Unreadable as error:
            return mistakes_in(error)

    def on_download(self, _word: str) -> None:
        """Gives the rules' own file; or if they rest on others, all of them as a backup."""
        rules = RulesFiles.of(self.folder, self.games)
        name = rules.content_name(self.info.name)
        if len(rules.files) == 1:
            self.request.download = Attachment(name, rules.files[self.info.name])
        else:
            self.request.download = Attachment(name.replace(SUFFIX, ".json"), Backup({}, rules).write())

    def on_remove(self, _word: str) -> None:
        name, title = self.info[:2]
        if _is_needed(self.folder, name):
            message = _("“{title}” is kept, as a game or other rules need it.").format(title=title)
            raise TapRefused(Notice(message, "doubt"))
        kept = deleted(title, Backup({}, RulesFiles.of(self.folder, [name])))
        _remove(self.folder, name)
        self.request.fields, self.request.state = {}, RulesState("rules", deleted=kept)


def _is_needed(folder: GameFolder, name: str) -> bool:
    """Whether a game is played under these rules, or others extend them."""
    named = list[str]()
    for game in folder.games():
        with suppress(Unreadable):
            named += map(file_named, folder.own_rules_of(game))
    rules = RulesFiles.of(folder, [*folder.names((SUFFIX,)), *named])
    return name in named or any(name in rules.bases(one).values() for one in rules.rulesets)


def _remove(folder: GameFolder, name: str) -> None:
    """Deletes a ruleset with its side files."""
    for ending in RulesFiles.of(folder, [name]).parts(name):
        file = name if is_path(ending) else name[: -len(SUFFIX)] + ending
        folder.remove(file, (ending.lower(),))
