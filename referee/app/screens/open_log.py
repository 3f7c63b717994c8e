"""The screen that takes in a log, a sheet or a chat."""

from dataclasses import dataclass, field
from pathlib import Path

from referee.app.backup import PASTED, merge_games, with_rules
from referee.app.game_folder import RulesetInfo, digest_in, log_name, may_name_rules
from referee.app.request import ClientState, Notice, digest_of, find_choice
from referee.app.rules_files import RulesFiles, is_copy
from referee.app.screens.backup import TextScreen
from referee.errors import RefereeError, Unreadable, mistakes_in
from referee.files import decode
from referee.i18n import _
from referee.live.storage import sheet_as_log
from referee.logs.chats.remarks import doubt_lines, remark_lines
from referee.logs.read import NoGame, RawLog
from referee.logs.resolve import ResolvedLog, resolve_file
from referee.logs.sheets.rows import WORKBOOK_SUFFIX
from referee.logs.spelling import split_names
from referee.render.spreadsheet import csv_file
from referee.replay.outcome import place_of, play
from referee.replay.problems import Verdict

_LISTED = 100


class _WhichRules(RefereeError):
    """A log names its rules only by a file's name, which other rules may have on another phone."""


@dataclass
class OpenLogState(ClientState):
    # The name of the file whose text is in the box, and the folder's sheet that it came from, if any.
    name: str = ""
    sheet: str = ""
    # The game of a sheet that names none, and whether that is being asked for.
    game: str = ""
    asks_game: bool = False
    # For a chat: its players as they were read, and the digest of the reading that has been shown.
    is_chat: bool = False
    seated: list[str] = field(default_factory=list)
    reviewed: str = ""
    # The file of rules that is being asked about, and the folder's file for each that has been.
    asks_rules: str = ""
    rules: dict[str, str] = field(default_factory=dict)


class OpenLogScreen(TextScreen[OpenLogState]):
    """Adds a log to the folder. A sheet or a chat is first converted to a new log."""

    state_type = OpenLogState
    template = "open_log.html"

    def on_read(self, _word: str) -> None:
        if self.request.upload:
            self.state.sheet, self.state.rules = "", {}
        if not self.restore():
            self.open()

    @property
    def own_rules(self) -> list[RulesetInfo]:
        """The rules that the log may mean, with those of its name first."""
        return sorted(self.own, key=lambda info: info.name != self.state.asks_rules)

    def on_rules(self, name: str) -> None:
        self.state.rules[self.state.asks_rules] = find_choice(name, [info.name for info in self.own_rules])
        self.open()

    def on_upgrade(self, _word: str) -> None:
        if data := self.folder.upgrade().upgrade_text(raw := self._raw()):
            self.request.fields["text"] = decode(data, raw.file)
        self.open()

    def on_game(self, name: str) -> None:
        self.state.game = find_choice(name, [info.name for info in self.rulesets])
        self.open()

    def open(self) -> None:
        state, shown, resolved = self.state, self.state.reviewed, None
        state.asks_game, state.asks_rules, state.reviewed, state.seated = False, "", "", []
        try:
            raw = self._with_own_rules(self._raw())
            state.is_chat = bool(raw.chat())
            resolved = resolve_file(raw, loader=self.folder.loader)
            self.request.passed_over = resolved.passed_over
            text = sheet_as_log(resolved, state.sheet) if raw.is_converted() else decode(raw.data, raw.file)
            if state.is_chat:
                # A chat is kept only once its seating and its remarks have been seen.
                state.seated = list(resolved.setting.names)
                state.reviewed = digest_of(state.seated, resolved.passed_over)
            if not state.is_chat or state.reviewed == shown:
                self.folder.begin(text, raw.file)
                log = RawLog(text.encode(), log_name(raw.file), self.folder.root)
                self.open_game(*merge_games(self.folder, [log])[0])
                if raw.is_converted() and (cell := _cell_at_fault(resolved)):
                    self.request.notice = Notice(cell, "doubt")
        except _WhichRules as error:
            state.asks_rules = error.message
        except NoGame:
            state.asks_game = True
        except Unreadable as error:
            self.request.mistakes = mistakes_in(error)
            if state.is_chat and not resolved:
                # Under the wrong game, every move is a remark, so let another be picked.
                self.request.passed_over, state.asks_game = error.passed_over, bool(state.game)

    def _with_own_rules(self, raw: RawLog) -> RawLog:
        """The log with the folder's names for its rules, and never with others that share a name."""
        here = RulesFiles.of(self.folder)

        def place(name: str) -> str:
            if found := self.state.rules.get(name) or here.find(name):
                return found
            # A name outside the folder is refused as the log is read.
            if self.state.sheet or name == self.state.game or is_copy(name) or name.startswith(("../", "/")):
                return name
            if digest_in(name) or not here.rulesets:
                message = _(
                    "This game was played under rules that you don't have: {file}. "
                    "Ask for it to be shared with its rules, or add them to your own rules."
                )
                raise Unreadable(message.format(file=name))
            raise _WhichRules(name)

        try:
            if may_name_rules(raw):
                raw.parse()
        except Unreadable:
            return raw
        return with_rules(raw, place)

    @property
    def passed_over(self) -> list[tuple[list[str], str]]:
        """A chat's doubtful messages and its remarks: each list under its heading, with its tone."""
        remarks = [one._replace(line=0) for one in self.request.passed_over]
        return [([*doubt_lines(remarks, _LISTED)], "doubt"), ([*remark_lines(remarks, _LISTED)], "")]

    def _raw(self) -> RawLog:
        """Reads the uploaded file, or else the box. An upload is also put in the box, for correcting."""
        if upload := self.request.upload:
            self.state.name, self.state.game = Path(upload.name).stem, ""
            raw = RawLog(upload.data, upload.name, self.folder.root)
            rows = raw.rows()
            data = csv_file(rows or ()) if upload.name.lower().endswith(WORKBOOK_SUFFIX) else upload.data
            self.request.fields["text"] = decode(data, upload.name)
            return raw
        name, game = self.state.name or PASTED, self.state.game or None
        players = split_names(self.request.fields.get("players", ""))
        return RawLog(self.text.encode(errors="replace"), name, self.folder.root, game, players)


def _cell_at_fault(resolved: ResolvedLog) -> str:
    """Says where a sheet has its foul, since the log that is made of it has no cells."""
    problem = play(resolved).problem
    place = problem and problem.verdict != Verdict.UNDETERMINED and place_of(resolved, problem)
    return _("The problem is in {cell}.").format(cell=place.cell) if place and place.cell else ""
