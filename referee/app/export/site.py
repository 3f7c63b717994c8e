"""Writes the static site: the page, a pinned Pyodide, and the referee as byte code for it."""

import base64
import gzip
import hashlib
import json
import re
import shutil
import subprocess
import tarfile
from importlib import metadata, util
from pathlib import Path
from tempfile import TemporaryDirectory

from referee.app import pages
from referee.errors import Unreadable
from referee.files import open_atomic
from referee.i18n import _
from referee.resources import bundled

PYODIDE = "pyodide@314.0.8"
_PYODIDE_DIGEST = "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
_RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
# The browser gets copies of the libraries installed here, without their compiled extensions.
_LIBRARIES = {
    "attrs": ("attr", "attrs"),
    "defusedxml": ("defusedxml",),
    "et_xmlfile": ("et_xmlfile",),
    "jinja2": ("jinja2",),
    "jsonschema": ("jsonschema",),
    "jsonschema-specifications": ("jsonschema_specifications",),
    "lark": ("lark",),
    "markupsafe": ("markupsafe",),
    "openpyxl": ("openpyxl",),
    "platformdirs": ("platformdirs",),
    "polib": ("polib",),
    "pyyaml": ("yaml",),
    "referencing": ("referencing",),
    "rich": ("rich",),
}
# rpds.py implements only what these versions of jsonschema and referencing need.
_TESTED_WITH_RPDS = {"jsonschema": ("4.26",), "referencing": ("0.37",)}
_LEFT_OUT = shutil.ignore_patterns(
    "__pycache__", "tests", "benchmarks", "bundled", "static", "*.so", "*.pyd", "*.pyi", "*.c"
)
_HERE = Path(__file__).parent
_VERSION = re.compile("v-[0-9a-f]{12}")
_SECONDS = 900


def export(site: Path) -> int:
    """Writes the site and returns its compressed size. An old site is replaced only after a full build."""
    has_site = any((site / name).exists() for name in ("index.html", "manifest.json"))
    if has_site and not (site / "offline.js").exists():
        raise Unreadable(_("{folder} has another site in it; give a folder of its own").format(folder=site))
    _check_users_of_rpds()
    with TemporaryDirectory() as scratch:
        files = _build(Path(scratch))
    # The page's HTML is in the digest too, because it contains the first screen.
    digest = hashlib.sha256(b"".join([pages.shell().encode(), *files.values()]))
    folder = f"v-{digest.hexdigest()[:12]}/"
    files = {folder + name: data for name, data in files.items()}
    files["manifest.json"] = json.dumps(_manifest(folder)).encode()
    kept = json.dumps({"version": folder, "files": ["./", *files]})
    files["index.html"] = pages.shell(folder, in_browser=True).encode()
    files["offline.js"] = f"self.site = {kept};\n".encode() + (_HERE / "offline.js").read_bytes()
    (site / folder).mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        with open_atomic(site / name) as out:
            out.write(data)
    for old in list(site.iterdir()):
        if _VERSION.fullmatch(old.name) and f"{old.name}/" != folder:
            shutil.rmtree(old)
    return sum(len(gzip.compress(data, 6)) for data in files.values())


def _check_users_of_rpds() -> None:
    for name, tested in _TESTED_WITH_RPDS.items():
        if ".".join((version := metadata.version(name)).split(".")[:2]) not in tested:
            message = _("the export hasn't been tested with {installed}; install {wanted}, and try again")
            raise Unreadable(message.format(installed=f"{name} {version}", wanted=f"{name}=={tested[-1]}.*"))


def _build(scratch: Path) -> dict[str, bytes]:
    """Builds the files of one version of the site, by name."""
    npm, node = shutil.which("npm"), shutil.which("node")
    if not (npm and node):
        raise Unreadable(
            _("the export needs npm and Node.js, to fetch and prepare Pyodide; install them, and try again")
        )
    _run([npm, "pack", PYODIDE, "--prefer-offline", "--silent"], scratch)
    runtime = _unpack_pyodide(next(scratch.glob("*.tgz")), scratch / "pyodide")
    _stage(scratch / "app")
    _run([node, str(_HERE / "build.mjs")], scratch)
    built = sorted((scratch / "built").iterdir())
    files = [*(runtime / name for name in _RUNTIME), *built, _HERE / "worker.js", _HERE / "storage.js"]
    # Some hosts serve .mjs as a type that browsers won't run.
    found = {file.name.replace(".mjs", ".js"): file.read_bytes() for file in files}
    return pages.assets() | found | {"licences.txt": _licences().encode()}


def _run(words: list[str], folder: Path) -> None:
    try:
        subprocess.run(
            words, cwd=folder, capture_output=True, check=True, timeout=_SECONDS, stdin=subprocess.DEVNULL
        )
    except subprocess.SubprocessError as error:
        output = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()[-1500:]
        message = _(
            "the export failed, as {program} did. It needs the network once, and Node.js 20 or later. {cause}"
        )
        raise Unreadable(message.format(program=Path(words[0]).stem, cause=output)) from None


def _unpack_pyodide(package: Path, folder: Path) -> Path:
    if base64.b64encode(hashlib.sha512(package.read_bytes()).digest()).decode() != _PYODIDE_DIGEST:
        raise Unreadable(_("npm gave another file than {package}, so it isn't used").format(package=PYODIDE))
    folder.mkdir()
    with tarfile.open(package) as archive:
        for name in (*_RUNTIME, "python_stdlib.zip"):
            member = archive.extractfile(f"package/{name}")
            assert member
            (folder / name).write_bytes(member.read())
    return folder


def _stage(folder: Path) -> None:
    """Copies the referee and its libraries into `folder`, without the parts that a browser doesn't need."""
    for name in ("referee", *(name for names in _LIBRARIES.values() for name in names)):
        spec = util.find_spec(name)
        assert spec and spec.origin
        if spec.submodule_search_locations:
            shutil.copytree(Path(spec.origin).parent, folder / name, ignore=_LEFT_OUT)
        else:
            shutil.copy(spec.origin, folder)
    for name in ("grammar", "rulesets"):
        shutil.copytree(bundled(name), folder / name)
    shutil.copy(_HERE / "rpds.py", folder)
    # The browser needs no command line, editor or simulator, and uses rich only for character widths.
    for name in ("cli", "authoring/editor", "simulation"):
        shutil.rmtree(folder / "referee" / name)
    for file in (folder / "rich").glob("*.py"):
        if file.stem not in ("__init__", "_extension", "cells", "_cell_widths"):
            file.unlink()


def _licences() -> str:
    texts = [
        f"{PYODIDE}\n\nMozilla Public License 2.0. "
        "Its source is at https://github.com/pyodide/pyodide, and has the licence of Python."
    ]
    for name in _LIBRARIES:
        files = [file for file in metadata.files(name) or () if re.match("LICEN[CS]E|COPYING", file.name)]
        licences = (file.read_text("utf-8") for file in files)
        texts.append("\n\n".join([f"{name} {metadata.version(name)}", *licences]))
    return "\n\n\n".join(texts)


def _manifest(folder: str) -> dict[str, object]:
    icons = [
        {"src": f"{folder}icon-{size}.png", "sizes": f"{size}x{size}", "type": "image/png", "purpose": use}
        for size in (192, 512)
        for use in ("any", "maskable")
    ]
    return {
        "name": _("Referee"),
        "start_url": "./",
        "scope": "./",
        "display": "standalone",
        "background_color": "#f5f3ee",
        "theme_color": "#f5f3ee",
        "icons": icons,
    }
