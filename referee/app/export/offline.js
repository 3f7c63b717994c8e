// The service worker. It keeps a whole version of the site, so that the app opens with no network.

/** The export writes `site` above this line. */
const worker = /** @type {ServiceWorkerGlobalScope & {site: {version: string, files: string[]}}} */ (
  /** @type {unknown} */ (self)
);
// Other sites may share this origin, and their caches.
const OURS = `referee ${worker.registration.scope} `;
const CURRENT = OURS + worker.site.version;

async function install() {
  const cache = await caches.open(CURRENT);
  const fresh = (/** @type {string} */ name) =>
    new Request(name, { cache: name.startsWith(worker.site.version) ? "default" : "reload" });
  await cache.addAll(worker.site.files.map(fresh));
  await worker.skipWaiting();
}

async function activate() {
  // The version before stays, for a page of it that is still starting.
  const older = (await caches.keys()).filter((name) => name.startsWith(OURS) && name !== CURRENT);
  const whole = await Promise.all(older.map((cacheName) => caches.match("./", { cacheName })));
  const last = older.filter((_name, at) => whole[at]).at(-1);
  await Promise.all(older.filter((name) => name !== last).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function answer(request) {
  const url = request.url.split(/[?#]/)[0].replace(/index\.html$/, "");
  return (
    (await caches.match(url, { cacheName: CURRENT, ignoreVary: true })) ??
    (await caches.match(url, { ignoreVary: true })) ??
    fetch(request)
  );
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
