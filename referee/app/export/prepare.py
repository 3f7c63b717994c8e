"""Compiles the Python, the templates and the rulesets once, under Pyodide, so that no browser has to."""

import importlib
import json
import marshal
import re
import sys
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from referee.app import pages
from referee.app.controller import Controller
from referee.i18n import ENGLISH, LANGUAGES
from referee.language.loader import bundled_rulesets
from referee.logs.setting import load_machine

# The folder that is packed for the browser, cache included. build.mjs and worker.js name it too.
_APP = Path("/app")
_GAMES = Path("/games")
# The header of an unchecked .pyc file, which Python never compares with its source.
_UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
# Large parts of the standard library that the referee never uses.
_UNWANTED = re.compile(
    "_pyrepl/|doctest|multiprocessing/|pdb|pydoc|tarfile|unittest/|xmlrpc/|wsgiref/|http/|email/|argparse"
    "|importlib/metadata/|urllib/request|_pyio|_pydatetime|tomllib/|sqlite3/|plistlib|socketserver|wave"
    r"|bdb|trace\.py|pstats|profile|cProfile|modulefinder"
    "|(imap|smtp|ftp|pop)lib|mailbox|optparse|pickletools|logging/(handlers|config)"
    r"|configparser|compileall|tabnanny|timeit|symtable|fileinput|cmd\.py|ctypes/_aix"
    "|asyncio/(windows|proactor)|concurrent/futures/process"
    "|encodings/(cp(?!437)|iso|mac_|koi|euc|gb|big5|shift)"
)


def prepare(folder: str) -> None:
    """Writes referee.bin and Python's library to a new folder."""
    (built := Path(folder)).mkdir()
    pages.environment(ENGLISH).compile_templates(
        pages.COMPILED, extensions=["html"], zip=None, ignore_errors=False
    )
    pages.environment.cache_clear()
    for source in list(_APP.rglob("*.py")):
        source.with_suffix(".pyc").write_bytes(_compile(source.read_bytes(), str(source)))
        source.unlink()
    importlib.invalidate_caches()
    for name in bundled_rulesets():
        load_machine([name])
    _try_out()
    _pack(built)
    _pack_library(built / "python_stdlib.zip")


def _compile(source: bytes, name: str) -> bytes:
    """Compiles a module. A library loses its docstrings, for size, and the referee keeps its asserts."""
    optimize = 0 if Path(name).is_relative_to(_APP / "referee") else 2
    return _UNCHECKED + marshal.dumps(compile(source, name, "exec", dont_inherit=True, optimize=optimize))


def _try_out() -> None:
    """Plays a few taps, so that a broken site is never written. This also imports what a game needs."""
    _GAMES.mkdir()
    controller = Controller(_GAMES)
    for language in LANGUAGES:
        reply = {"mark": {"screen": "home"}, "html": ""}
        for tap in ("go new", "start", "pick", "fetch replay", "go rulebook", "go questions", "board"):
            found = re.search('data-tap="(pick [^"]*)"', str(reply["html"]))
            tapped = found[1] if found and tap == "pick" else tap
            request = {"mark": reply["mark"], "tap": tapped, "language": language}
            reply = json.loads(controller.answer(json.dumps(request)))
            assert 'class="notice' not in reply["html"], reply["html"]


def _pack(built: Path) -> None:
    """Compresses all the files together, since a game's variants are nearly alike. worker.js unpacks it."""
    files = {str(path): path.read_bytes() for path in sorted(_APP.rglob("*")) if path.is_file()}
    zstd = importlib.import_module("compression.zstd")
    (built / "referee.bin").write_bytes(zstd.compress(marshal.dumps(files), 19))


def _pack_library(file: Path) -> None:
    """Repacks Pyodide's library, with byte code for the modules that have been imported."""
    library = next(path for path in sys.path if path.endswith(".zip"))
    used = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    with ZipFile(library) as old, ZipFile(file, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if f"{library}/{name}" in used:
                name, data = f"{name}c", _compile(data, f"{library}/{name}")
            elif _UNWANTED.match(name):
                continue
            new.writestr(ZipInfo(name), data, ZIP_DEFLATED, 9)
