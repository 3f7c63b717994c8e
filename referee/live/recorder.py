"""A live game that is kept in a file."""

from referee.errors import NotSaved
from referee.i18n import _
from referee.live.log_version import Load
from referee.live.session import LiveGame
from referee.live.storage import LogFile
from referee.logs.script import machine_for


class Recorder:
    """The game always has the text that the file holds."""

    def __init__(self, file: LogFile, load: Load = machine_for) -> None:
        self.file, self._load = file, load
        self.game = self._read(file.data)

    def _read(self, data: bytes | None) -> LiveGame:
        file = self.file
        if data is None:
            raise NotSaved(_("there is no file {file}").format(file=file.name))
        return LiveGame(file.text(data), file.name, file.path.parent, file.save, self._load)

    def refresh(self) -> bool:
        """Reads the file again if something else has changed it, and says whether it had."""
        if (data := self.file.on_disk()) == self.file.data:
            return False
        self.game, self.file.data = self._read(data), data
        return True
