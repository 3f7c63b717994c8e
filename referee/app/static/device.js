// The phone's storage, wake lock, files and sharing. A browser may lack or refuse any of them.

/** @typedef {import("./host.js").Attachment} Attachment */

/** @param {string} key @param {boolean} [ofTab] whether it is this tab's alone @returns {any} */
export function stored(key, ofTab) {
  try {
    return JSON.parse((ofTab ? sessionStorage : localStorage).getItem(`referee.${key}`) ?? "null");
  } catch {
    return null;
  }
}

/** Stores a convenience: no game is kept here.
 * @param {string} key @param {unknown} value @param {boolean} [ofTab] */
export function store(key, value, ofTab) {
  try {
    (ofTab ? sessionStorage : localStorage).setItem(`referee.${key}`, JSON.stringify(value));
  } catch {
    // The page opens at an earlier screen, then.
  }
}

/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let awake;

/** @param {boolean} wanted */
export function keepAwake(wanted) {
  if (wanted) awake ??= navigator.wakeLock?.request("screen").catch(() => undefined);
  else {
    awake?.then((lock) => lock?.release());
    awake = undefined;
  }
}

// A lock is lost when the page is hidden.
document.addEventListener("visibilitychange", () => {
  if (awake && !document.hidden) {
    awake = undefined;
    keepAwake(true);
  }
});

/** @param {File} file @returns {Promise<Attachment>} */
export async function readFile(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { name: file.name, data: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

/** @param {ShareData} data @returns {Promise<boolean>} whether the player was offered it */
async function share(data) {
  try {
    await navigator.share(data);
    return true;
  } catch (error) {
    return error instanceof DOMException && error.name === "AbortError";
  }
}

/** What can't be shared is downloaded. @param {Attachment} attachment @param {boolean} shares */
export async function shareOrDownload({ name, data }, shares) {
  const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  const file = new File([bytes], name, { type: name.endsWith(".html") ? "text/html" : "application/yaml" });
  if (shares && (await share({ files: [file] }))) return;
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} title @returns {Promise<string>} the key of the words to say of it */
export async function copyLink(title) {
  if (await share({ title, url: location.href })) return "";
  try {
    await navigator.clipboard.writeText(location.href);
    return "copied";
  } catch {
    return "copy";
  }
}
