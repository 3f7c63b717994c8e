"""Run under Pyodide by the export. It does once what every visit would otherwise do: all the compiling."""

import importlib
import json
import marshal
import re
import sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from referee.app import pages
from referee.app.export import browser
from referee.i18n import ENGLISH, LANGUAGES
from referee.language.loader import bundled_rulesets
from referee.logs.setting import load_machine

# Byte code that is never held against its source.
_UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
# The larger parts of the library that no referee has a use for.
_UNWANTED = re.compile(
    "_pyrepl/|doctest|multiprocessing/|pdb|pydoc|tarfile|unittest/|xmlrpc/|wsgiref/|http/(server|cookiejar)"
    "|(imap|smtp|ftp|pop)lib|mailbox|optparse|pickletools|logging/(handlers|config)"
    "|encodings/(cp(?!437)|iso|mac_|koi|euc|gb|big5|shift)"
)


def prepare(folder: str) -> None:
    (built := Path(folder)).mkdir()
    pages.environment(ENGLISH).compile_templates(
        pages.COMPILED, extensions=["html"], zip=None, ignore_errors=False
    )
    pages.environment.cache_clear()
    for source in list(browser.HOME.rglob("*.py")):
        source.with_suffix(".pyc").write_bytes(_compiled(source.read_bytes(), str(source)))
        source.unlink()
    importlib.invalidate_caches()
    browser.begin()
    for name in bundled_rulesets():
        load_machine([name])
    _try_out()
    _pack(built)
    _library(built / "python_stdlib.zip")


def _compiled(source: bytes, name: str) -> bytes:
    """A library loses its docstrings, which are much of its size. The referee keeps its asserts."""
    optimize = 0 if Path(name).is_relative_to(browser.HOME / "referee") else 2
    return _UNCHECKED + marshal.dumps(compile(source, name, "exec", dont_inherit=True, optimize=optimize))


def _try_out() -> None:
    """A site that can't keep a game is never written. This also imports what a game needs."""
    for language in LANGUAGES:
        reply = {"mark": {"screen": "home"}, "html": ""}
        for tap in ("go new", "start", "pick", "fetch replay", "go rulebook", "go questions"):
            found = re.search('data-tap="(pick [^"]*)"', str(reply["html"]))
            request = {
                "mark": reply["mark"],
                "tap": found[1] if found and tap == "pick" else tap,
                "language": language,
            }
            reply = json.loads(browser.answer(json.dumps(request)))
            assert 'class="notice' not in reply["html"], reply["html"]


def _pack(built: Path) -> None:
    """As one piece, since the compiled variants of a game are nearly alike. worker.js unpacks it."""
    files = {str(path): path.read_bytes() for path in sorted(browser.HOME.rglob("*")) if path.is_file()}
    zstd = importlib.import_module("compression.zstd")
    (built / "referee.bin").write_bytes(zstd.compress(marshal.dumps(files), 19))


def _library(file: Path) -> None:
    """Pyodide's library is source. The modules that have been imported become byte code."""
    library = next(path for path in sys.path if path.endswith(".zip"))
    used = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    with ZipFile(library) as old, ZipFile(file, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if f"{library}/{name}" in used:
                name, data = f"{name}c", _compiled(data, f"{library}/{name}")
            elif _UNWANTED.match(name):
                continue
            new.writestr(ZipInfo(name), data, ZIP_DEFLATED, 9)
