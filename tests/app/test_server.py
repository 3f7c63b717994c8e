"""What `referee app` lets in, and what it refuses."""

import json
import signal
import socket
import sys
from http.client import HTTPConnection

import pytest
from hosts import Server

from referee import limits

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    yield (found := Server(tmp_path_factory.mktemp("games")))
    found.stop()


def fetch(server, path="/", body=None, **headers):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("GET" if body is None else "POST", path, body, JSON | headers)
    response = connection.getresponse()
    response.text = response.read().decode(errors="replace")
    connection.close()
    return response


def test_the_page_and_its_taps_are_served(server):
    assert server.address == f"http://127.0.0.1:{server.port}/"
    assert "Keep a game" in fetch(server).text
    assert fetch(server, "/app.js").getheader("Content-Type").startswith("text/javascript")
    reply = fetch(server, "/tap", '{"tap": "go new"}', Origin=server.address[:-1])
    assert json.loads(reply.text)["mark"]["screen"] == "new"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost:1"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, headers):
    assert [fetch(server, **headers).status, fetch(server, "/tap", "{}", **headers).status] == [403, 403]


def test_only_json_of_a_stated_size_is_taken(server):
    assert fetch(server, "/tap", "{}", **{"Content-Type": "text/plain"}).status == 415
    assert fetch(server, "/tap", "nonsense").status == 400
    large = fetch(server, "/tap", " " * limits.REQUEST_BYTES + "{}")
    assert (large.status, f"{limits.REQUEST_BYTES:,} bytes" in large.text) == (413, True)


@pytest.mark.parametrize("path", ["/game.yaml", "/../game.yaml", "/%2e%2e/server.py", "//etc/passwd"])
def test_no_file_is_served_by_its_path(server, path):
    (server.folder / "game.yaml").write_text("game: othello")
    assert fetch(server, path).status == 404


def test_on_a_network_everything_needs_the_token(tmp_path):
    server = Server(tmp_path, "--lan")
    try:
        token = server.address.partition("?token=")[2]
        assert len(token) >= 20
        assert [fetch(server, path).status for path in ("/", "/app.js", "/?token=%C3%A9")] == [401] * 3
        assert fetch(server, "/tap", "{}").status == 401
        cookie = fetch(server, f"/?token={token}").getheader("Set-Cookie")
        assert "HttpOnly" in cookie
        assert fetch(server, "/tap", "{}", Cookie=cookie.partition(";")[0]).status == 200
    finally:
        server.stop()


def test_the_qr_code_is_of_the_address_with_its_token(capsys):
    import segno

    from referee.cli.app import _invite

    address = "http://192.0.2.1:8642/?token=abc"
    segno.make(address).terminal(compact=True, border=2)
    code = capsys.readouterr().out
    _invite([address])
    said = capsys.readouterr().out
    assert said.startswith(code) and address in said


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_stops_it_quietly(tmp_path):
    server = Server(tmp_path)
    fetch(server)
    server.process.send_signal(signal.SIGINT)
    server.process.communicate(timeout=30)
    assert server.process.returncode == 0


def test_a_port_in_use_is_said(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("app", tmp_path, "--no-open", "--port", taken.getsockname()[1])
    assert (result.exit_code, "give another with --port" in result.output) == (2, True)


def test_the_export_says_when_npm_is_missing_and_spares_another_site(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = run("app", "--export", tmp_path / "site")
    assert (result.exit_code, "needs npm" in result.output, (tmp_path / "site").exists()) == (2, True, False)
    (tmp_path / "index.html").write_text("mine")
    assert "has another site in it" in run("app", "--export", tmp_path).output
