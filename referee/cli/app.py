"""`referee app`: serves the app, or exports it as a static site."""

import os
import secrets
import socket
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from referee.cli.common import number_option, say
from referee.cli.language import language_option
from referee.errors import Unreadable
from referee.i18n import _

_USUAL_PORT = 8642


@click.command()
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
@number_option("--port", type=click.IntRange(0, 65535), help="The port to listen on; 0 is any free one.")
@click.option("--lan", is_flag=True, help="Let phones on this network in, by a QR code.")
@click.option("--no-open", is_flag=True, help="Don't open a browser.")
@click.option(
    "--export",
    "site",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a static site that works with no server. This needs npm.",
)
@language_option
def command(folder: Path | None, port: int | None, lan: bool, no_open: bool, site: Path | None) -> None:
    """Open the referee in a browser: keep a game by taps, or settle a dispute.

    Games are kept as logs in FOLDER, or in this one. Ctrl-C stops it.

    \b
    Example:
      referee app games --lan
    """
    if site is None:
        _serve(folder or Path(), port, lan, no_open)
        return
    if folder or lan or port is not None:
        raise click.UsageError(_("--export takes only the folder to write"))
    from referee.app.export.site import export

    size = _("{size:.1f} MB to download").format(size=export(site) / 1e6)
    say(_("wrote {file}").format(file=site) + _(" ({hint})").format(hint=size))


def _serve(folder: Path, port: int | None, lan: bool, no_open: bool) -> None:
    import uvicorn

    from referee.app.server import LOOPBACK, Server, lan_addresses

    folder.mkdir(parents=True, exist_ok=True)
    listener = _listen("" if lan else LOOPBACK, port)
    port, token = listener.getsockname()[1], secrets.token_urlsafe(16) if lan else None
    addresses = lan_addresses() if lan else []
    server = Server(folder.resolve(), port, addresses, token)
    own, *others = (
        f"http://{name}:{port}/" + (f"?token={token}" if token else "") for name in (LOOPBACK, *addresses)
    )
    say(_("The referee is at {address}").format(address=own))
    if lan:
        _invite(others)
    say(_("Games are kept in {folder}. Ctrl-C stops it.").format(folder=os.path.abspath(folder)))
    if not no_open:
        # Use a thread, because a text-mode browser would block until it is closed.
        Thread(target=webbrowser.open, args=[own], daemon=True).start()
    config = uvicorn.Config(
        server.app, log_level="error", lifespan="off", proxy_headers=False, timeout_graceful_shutdown=2
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _listen(address: str, port: int | None) -> socket.socket:
    """Opens a listening socket. The usual port is tried first, so that open pages survive a restart."""
    for number in (_USUAL_PORT, 0) if port is None else (port,):
        try:
            listener = socket.create_server((address, number))
        except OSError as error:
            cause = os.strerror(error.errno or 0)
        else:
            # Without this, each small reply waits 40 ms for the browser to acknowledge its first packet.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    message = _("port {port} can't be used: {cause}; give another with --port")
    raise Unreadable(message.format(port=port, cause=cause))


def _invite(addresses: list[str]) -> None:
    """Shows how a phone can reach the app."""
    import segno

    if not addresses:
        say(_("This computer is on no network, so no phone can reach it."))
        return
    segno.make(addresses[0], micro=False).terminal(compact=True, border=2)
    say(_("On a phone on the same Wi-Fi, scan this, or open {address}").format(address=addresses[0]))
    for address in addresses[1:]:
        say(_("On another of this computer's networks: {address}").format(address=address))
    say(_("Whoever has the address can read and change the games."))
