"""The two hosts, running on this computer's loopback address."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from filelock import FileLock


class Server:
    """`referee app`, as a process."""

    def __init__(self, folder, *flags):
        self.folder, self.flags, self.port = folder, flags, 0
        self.start()

    def start(self):
        words = [
            sys.executable,
            "-m",
            "referee",
            "app",
            self.folder,
            "--no-open",
            "--port",
            self.port,
            *self.flags,
        ]
        self.process = subprocess.Popen([*map(str, words)], stdout=subprocess.PIPE, encoding="utf-8")
        self.address = re.search(r"http://\S+", self.process.stdout.readline())[0]
        self.port = int(re.search(r":(\d+)/", self.address)[1])

    def stop(self):
        self.process.kill()
        self.process.communicate()


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_words):
        pass


class StaticHost:
    """A copy of the export, some folders down."""

    def __init__(self, site, root):
        self.folder = shutil.copytree(site, root / "some" / "path")
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=root))
        self.address = f"http://127.0.0.1:{self._server.server_port}/some/path/"
        Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()


def exported(tmp_path_factory):
    """One export for all of a run's processes. Only CI insists on what it needs."""
    shared = tmp_path_factory.getbasetemp()
    site = (shared.parent if os.environ.get("PYTEST_XDIST_WORKER") else shared) / "site"
    with FileLock(f"{site}.lock"):
        if not (site / "offline.js").exists():
            done = subprocess.run(
                [sys.executable, "-m", "referee", "app", "--export", site], capture_output=True, text=True
            )
            if "needs npm" in done.stderr and not os.environ.get("CI"):
                pytest.skip("the export needs npm")
            assert done.returncode == 0, done.stderr
    return site
