"""`referee app`: serves the app, or exports it as a static site."""

import io
import os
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
@click.option("--address", metavar="IP", help="With --lan, the address to put in the QR code.")
@click.option("--new-token", is_flag=True, help="With --lan, shut out the phones that scanned earlier codes.")
@click.option("--no-open", is_flag=True, help="Don't open a browser.")
@click.option(
    "--export",
    "site",
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write a static site that works with no server. This needs npm.",
)
@language_option
def command(
    folder: Path | None,
    port: int | None,
    lan: bool,
    address: str | None,
    new_token: bool,
    no_open: bool,
    site: Path | None,
) -> None:
    """Open the referee in a browser: keep a game by taps, or settle a dispute.

    Games are kept as logs in FOLDER, or in this one. Ctrl-C stops it.

    \b
    Example:
      referee app games --lan
    """
    if (address or new_token) and not lan:
        raise click.UsageError(_("--address and --new-token go with --lan"))
    if site is None:
        _serve(folder or Path(), port, _addresses(address) if lan else None, new_token, no_open)
        return
    if folder or lan or port is not None:
        raise click.UsageError(_("--export takes only the folder to write"))
    from referee.app.export.site import export

    size = _("{size:.1f} MB to download").format(size=export(site) / 1e6)
    say(_("wrote {file}").format(file=site) + _(" ({hint})").format(hint=size))


def _addresses(wanted: str | None) -> dict[str, str]:
    """The addresses at which phones are let in, with the one for the QR code first."""
    from referee.app.server import lan_addresses

    found = lan_addresses()
    if wanted and wanted not in found:
        message = _("{address} isn't one of this computer's addresses on a network, which are: {addresses}")
        raise Unreadable(message.format(address=wanted, addresses=_(", ").join(found) or _("none")))
    return {wanted: found[wanted]} | found if wanted else found


def _serve(
    folder: Path, port: int | None, lan: dict[str, str] | None, new_token: bool, no_open: bool
) -> None:
    import uvicorn

    from referee.app.server import LOOPBACK, Server, folder_token

    folder.mkdir(parents=True, exist_ok=True)
    listener = _listen(LOOPBACK if lan is None else "", port)
    port = listener.getsockname()[1]
    token = None if lan is None else folder_token(folder.resolve(), new_token)
    server = Server(folder.resolve(), port, lan or (), token)
    after_host = f":{port}/?token={token}" if token else f":{port}/"
    own = f"http://{LOOPBACK}{after_host}"
    say(_("The referee is at {address}").format(address=own))
    if lan is not None:
        _invite(lan, after_host)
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


def _invite(addresses: dict[str, str], after_host: str) -> None:
    """Shows how a phone can reach the app."""
    import segno

    if not addresses:
        say(_("This computer is on no network, so no phone can reach it."))
        return
    first, *others = addresses
    # This has LINE, whose scanner many use, open the phone's browser and not its own.
    link = f"http://{first}{after_host}&openExternalBrowser=1"
    segno.make(link, micro=False).terminal(code := io.StringIO(), compact=True, border=2)
    # The blocks are the code's light parts, so they are white on black whatever the terminal's theme.
    click.echo("\n".join(click.style(line, fg=231, bg=16) for line in code.getvalue().splitlines()))
    say(_("On a phone on the same Wi-Fi, scan this, or open {address}").format(address=link))
    for address in others:
        message = _("If the phones are on {adapter}, start again with --address {address} for its code.")
        say(message.format(adapter=addresses[address], address=address))
    say(_("Whoever has the address can read and change the games, until you start with --new-token."))
