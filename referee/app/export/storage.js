// Keeps a folder of Python's in IndexedDB. Each save is one transaction, refused if another tab has saved since.

/**
 * @typedef {object} Files the part of Emscripten's file system that is used
 * @property {(path: string) => string[]} readdir
 * @property {(path: string) => {ino: number, size: number, mtime: Date}} stat
 * @property {(path: string) => Uint8Array} readFile
 * @property {(path: string, data: Uint8Array) => void} writeFile
 * @property {(path: string, accessed: number, changed: number) => void} utime
 * @property {(path: string) => void} unlink
 */

// Every later version of the app must open these.
const DATABASE = "referee";
const STORES = ["files", "revision"];

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class FolderStorage {
  /** @type {IDBDatabase | undefined} */
  #database;
  /** The storage's revision that the folder has, if it is known to have one. @type {string | undefined} */
  #revision;
  /** @type {Map<string, string>} */
  #stamps = new Map();
  #files;
  #folder;

  /** @param {Files} files @param {string} folder */
  constructor(files, folder) {
    this.#files = files;
    this.#folder = folder;
  }

  /** @param {IDBTransactionMode} mode */
  async #transaction(mode) {
    if (!this.#database) {
      const opening = indexedDB.open(DATABASE);
      opening.onupgradeneeded = () => STORES.forEach((name) => opening.result.createObjectStore(name));
      this.#database = await result(opening);
      this.#database.onclose = this.#database.onversionchange = () => this.#forget();
    }
    const transaction = this.#database.transaction(STORES, mode, { durability: "strict" });
    const [files, revisions] = STORES.map((name) => transaction.objectStore(name));
    // A revision is the last write's mark and the count of files, so that deleting needn't write anything.
    const [mark = "", count] = await Promise.all([result(revisions.get(0)), result(files.count())]);
    return { transaction, files, revisions, mark, revision: `${mark} ${count}` };
  }

  get isEmpty() {
    return !this.#stamps.size;
  }

  #forget() {
    this.#database?.close();
    this.#database = this.#revision = undefined;
  }

  #list() {
    const names = this.#files.readdir(this.#folder).filter((name) => !name.startsWith("."));
    return new Map(
      names.map((name) => [
        name,
        JSON.stringify(this.#files.stat(`${this.#folder}/${name}`), ["ino", "size", "mtime"]),
      ]),
    );
  }

  /** Makes the folder like the storage, and says whether that could be read. */
  async load() {
    try {
      const { files, revision } = await this.#transaction("readonly");
      if (revision === this.#revision && !this.#changed().length) return true;
      const kept = await result(files.getAll());
      for (const name of this.#list().keys()) this.#files.unlink(`${this.#folder}/${name}`);
      for (const { name, data, time } of kept) {
        this.#files.writeFile(`${this.#folder}/${name}`, data);
        this.#files.utime(`${this.#folder}/${name}`, time, time);
      }
      [this.#revision, this.#stamps] = [revision, this.#list()];
      return true;
    } catch {
      this.#forget();
      return false;
    }
  }

  #changed(now = this.#list()) {
    return [...new Set([...now.keys(), ...this.#stamps.keys()])].filter(
      (name) => now.get(name) !== this.#stamps.get(name),
    );
  }

  /** @returns {Promise<"saved" | "overtaken" | "failed">} */
  async save() {
    const now = this.#list();
    const changed = this.#changed(now);
    if (!changed.length) return "saved";
    try {
      const { transaction, files, revisions, mark, revision } = await this.#transaction("readwrite");
      if (revision !== this.#revision) return "overtaken";
      for (const name of changed) {
        if (now.has(name))
          files.put({ name, data: this.#files.readFile(`${this.#folder}/${name}`), time: Date.now() }, name);
        else files.delete(name);
      }
      // A full storage refuses any write, however much the same transaction deletes.
      const next = changed.some((name) => now.has(name)) ? `${Date.now()} ${Math.random()}` : mark;
      if (next !== mark) revisions.put(next, 0);
      await new Promise((resolve, reject) => ([transaction.oncomplete, transaction.onabort] = [resolve, reject]));
      [this.#revision, this.#stamps] = [`${next} ${now.size}`, now];
      return "saved";
    } catch {
      return "failed";
    }
  }
}
