import gc
import os
import sys
from contextlib import suppress
from pathlib import Path

import click

from referee.cli import common
from referee.errors import Unreadable
from referee.files import open_atomic, standard_input
from referee.i18n import _
from referee.language.loader import FAQ_SUFFIX, SUFFIX, TELLING_SUFFIX
from referee.logs.read import LOG_SUFFIXES, holds_chat
from referee.logs.resolve import Overrides, resolve_file


@click.command()
@click.argument("log", type=common.path_or_dash)
@common.output_option(
    required=True, metavar="FILE.html", help="Where to write the page; - is standard output."
)
@common.game_options
@common.override_options
def command(log: str, output: str, game: str | None, players: list[str], overrides: Overrides) -> None:
    """Write a replay to step through and share: one web page, which needs no network.

    The exit status is 0 once the page is written, whatever the verdict.

    \b
    Example:
      referee report game.yaml -o game.html
    """
    from referee.render.page.replay_page import check_length, render_replay
    from referee.replay.reordering import reordered

    if output != "-" and _is_log_or_ruleset(Path(output), log):
        message = _(
            "{file} is a log or a ruleset, and won't be overwritten; give the page a name like game.html"
        )
        raise Unreadable(message.format(file=output))
    # A page keeps all that it makes, so looking for garbage would only add a fifth to the time.
    gc.disable()
    click.get_current_context().call_on_close(gc.enable)
    common.warn_of_doubts(resolved := resolve_file(common.open_raw(log, game, players), overrides))
    # Reordering a sheet replays it, so refuse a long one first.
    check_length(resolved)
    page = render_replay(reordered(resolved)).encode(errors="replace")
    if output == "-":
        sys.stdout.buffer.write(page)
    else:
        with open_atomic(Path(output)) as out:
            out.write(page)
        common.say(_("wrote {file}").format(file=output))


def _is_log_or_ruleset(output: Path, log: str) -> bool:
    """Whether `output` is the same file as `log`, or an existing file that looks like a log or ruleset."""
    with suppress(OSError, ValueError):
        if holds_chat(output) or (
            output.resolve().suffix.lower() in (*LOG_SUFFIXES, SUFFIX, TELLING_SUFFIX, FAQ_SUFFIX, ".po")
            and output.is_file()
        ):
            return True
        return os.path.samestat(output.stat(), os.stat(standard_input().fileno() if log == "-" else log))
    return False
