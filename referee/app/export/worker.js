// Runs the referee's Python. No reply leaves until what it wrote is in the browser's storage.

import { FolderStorage } from "./storage.js";

/** @param {string} name */
const beside = (name) => new URL(name, import.meta.url).href;

/** @param {string} name */
async function fetched(name) {
  const response = await fetch(beside(name));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return response;
}

/**
 * WebAssembly's GC extension crashes iOS 18 (pyodide/pyodide#5428 and #5670). Pyodide has two small modules
 * that use it, and falls back on JavaScript for each that doesn't compile.
 */
function refuseWasmGc() {
  /** @param {BufferSource} bytes */
  function checked(bytes) {
    if (/trampoline_call|JsvError_Check/.test(new TextDecoder().decode(bytes))) throw new WebAssembly.CompileError();
    return bytes;
  }
  const { compile, Module } = WebAssembly;
  WebAssembly.compile = async (bytes) => compile(checked(bytes));
  WebAssembly.Module = new Proxy(Module, { construct: (_class, [bytes]) => new Module(checked(bytes)) });
}

async function startPython() {
  // A worker can't tell an iPad from a Mac, so this is for all of Apple's WebKit. Chromium says 537.
  if (/AppleWebKit\/6/.test(navigator.userAgent)) refuseWasmGc();
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    import(beside("pyodide.js")),
    import(beside("pyodide.asm.js")),
  ]);
  return loadPyodide({ indexURL: beside("."), createPyodideModule });
}

// The games' results are kept, as checking hundreds takes a minute. Only the version that wrote them reads them.
const RESULTS = "/results";

async function keptResults() {
  const kept = await caches.match(beside("../results"), { cacheName: "referee-results" });
  return kept?.headers.get("Version") === beside(".") ? kept.arrayBuffer() : undefined;
}

let resultsTime = 0;

/** Fails if there are none, or no room for them. @param {import("./storage.js").Files} files */
async function keepResults(files) {
  const time = Number(files.stat(RESULTS).mtime);
  if (time === resultsTime) return;
  resultsTime = time;
  const kept = new Response(files.readFile(RESULTS).slice(), { headers: { Version: beside(".") } });
  await (await caches.open("referee-results")).put(beside("../results"), kept);
}

async function start() {
  const [python, packed, results] = await Promise.all([
    startPython(),
    fetched("referee.bin").then((response) => response.arrayBuffer()),
    keptResults().catch(() => undefined),
  ]);
  if (results) python.FS.writeFile(RESULTS, new Uint8Array(results));
  python.FS.writeFile("/referee.bin", new Uint8Array(packed), { canOwn: true });
  // Imports and traces make many objects and little garbage, so it is seldom looked for.
  const answer = python.runPython(`
import gc, marshal, os, sys
from compression import zstd
from pathlib import Path
gc.disable()
with open("/referee.bin", "rb") as packed:
    files = marshal.loads(zstd.decompress(packed.read()))
for folder in {os.path.dirname(path) for path in files}:
    os.makedirs(folder, exist_ok=True)
while files:
    path, data = files.popitem()
    with open(path, "wb", buffering=0) as file:
        file.write(data)
sys.path.insert(0, "/app")
os.environ["XDG_CACHE_HOME"] = "/app/cache"
os.mkdir("/games")
from referee.app.controller import Controller
gc.freeze()
gc.set_threshold(20_000)
gc.enable()
Controller(Path("/games"), results_file=Path("${RESULTS}")).answer
`);
  const storage = new FolderStorage(python.FS, "/games");
  return { answer: /** @type {(request: string) => string} */ (answer), storage, files: python.FS };
}

const started = start();
started.catch(reportError);

/** @param {string} request @returns {Promise<{reply?: string, failure?: string, keepsFiles?: boolean}>} */
async function serve(request) {
  const ready = await started.catch(() => undefined);
  if (!ready) return { failure: "unstarted" };
  const { answer, storage, files } = ready;
  for (;;) {
    if (!(await storage.load())) return { failure: "shut" };
    const reply = answer(request);
    const saving = await storage.save();
    keepResults(files).catch(() => {});
    if (saving === "saved") return { reply, keepsFiles: !storage.isEmpty };
    // Where another tab got in first, the request is put again, to the games as they now are.
    if (saving === "failed") request = JSON.stringify({ ...JSON.parse(request), tap: "unsaved" });
  }
}

self.onmessage = (event) => {
  serve(event.data).then(postMessage, (error) => {
    console.error(error);
    postMessage({ failure: "failed" });
  });
};
