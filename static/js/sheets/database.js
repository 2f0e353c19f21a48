// What this browser keeps, in IndexedDB. A key is a list, such as ["file", id].
// Files are kept as bytes, because Safari's private windows refuse a Blob.

/** @typedef {(string | number)[]} Key */

const NAME = `Inkwise ${new URL(".", location.href).pathname}`; // Servers may share an origin.
const STORE = "pile";
const FULL = "The browser has no room left, so that was not kept. Download and delete some sheets.";
const REFUSED =
  "The browser would not keep your sheets. Allow this site to store data, and reload.";

const otherTabs = new BroadcastChannel(NAME);

/** @type {Promise<IDBDatabase> | null} */
let connection = null;

/**
 * @param {Key} key
 * @returns {Promise<any>}
 */
export async function get(key) {
  return (await transact("readonly", (store) => store.get(key))).result;
}

/**
 * @param {Key} prefix
 * @returns {Promise<any[]>}
 */
export async function getAll(prefix) {
  return (await transact("readonly", (store) => store.getAll(startingWith(prefix)))).result;
}

/**
 * Deletes all under some prefixes and then stores some values, wholly or not at all.
 * @param {{remove?: Key[], put?: [Key, unknown][]}} changes
 */
export async function write({ remove = [], put = [] }) {
  await transact("readwrite", (store) => {
    for (const prefix of remove) store.delete(startingWith(prefix));
    for (const [key, value] of put) store.put(value, key);
  });
  otherTabs.postMessage("changed");
}

/** @param {() => void} listener */
export function onChangeElsewhere(listener) {
  otherTabs.addEventListener("message", listener);
}

/**
 * A list sorts after every number and string.
 * @param {Key} prefix
 */
function startingWith(prefix) {
  return IDBKeyRange.bound(prefix, [...prefix, []]);
}

/**
 * @template Result
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => Result} work
 */
async function transact(mode, work) {
  try {
    connection ??= connect();
    const transaction = (await connection).transaction(STORE, mode);
    const result = work(transaction.objectStore(STORE));
    // A committed write outlasts a reload that follows at once. A read must not be committed,
    // because Chromium then completes it before a large value has come from the disk.
    if (mode === "readwrite") transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return result;
  } catch (error) {
    connection = null; // Safari drops the connection of a tab in the background.
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    throw new Error(isFull ? FULL : REFUSED, { cause: error });
  }
}

/** @returns {Promise<IDBDatabase>} */
function connect() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(NAME);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
