import click

from referee.cli.common import say, warn
from referee.cli.language import language_option
from referee.errors import RefereeError, Unreadable, suggest
from referee.i18n import _
from referee.language.loader import SUFFIX
from referee.logs.read import LOG_SUFFIXES, find_logs


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--release", metavar="VERSION", help="Play on this release's game even what loads today.")
@language_option
def command(paths: tuple[str, ...], release: str | None) -> None:
    """Mend the files of an earlier release.

    A variant or a log that no longer loads is made to play on its own release's game, which is written
    beside it. Its original is kept, and all other files are left alone.

    \b
    Example:
      referee upgrade my-games
    """
    from referee.language.earlier import releases
    from referee.upgrade import Upgrader

    known = [folder.name for folder in releases()]
    if release not in (None, *known):
        message = _("there is no earlier release {release}").format(release=release)
        raise Unreadable(message + suggest("", known))
    upgrader, has_failed = Upgrader(release=release), False
    for path in find_logs(paths, (SUFFIX, *LOG_SUFFIXES), may_be_empty=True):
        try:
            if not path.exists():
                raise Unreadable(_("there is no file {file}").format(file=path))
            upgrader.upgrade(path)
        except RefereeError as error:
            has_failed = True
            warn(error.message)
    message = _("{file} is left as it is: it has mistakes that no upgrade mends, which 'referee lint' shows.")
    lines = [*upgrader.done, *(message.format(file=path) for path in upgrader.broken)]
    if lines or not has_failed:
        say(lines or _("No file was changed, as none needs an upgrade."))
    raise SystemExit(2 if has_failed else 0)
