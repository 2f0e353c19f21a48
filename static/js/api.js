// Calls to the server. Addresses are relative, so that the page works under any path.

const PATIENCE_MS = 30_000;
const GATEWAY_FAILURES = [502, 503, 504];
const MOST_REMEMBERED = 64;

/** @typedef {Record<string, string | number | null>} Query */

export class ServerGone extends Error {}

/**
 * @param {string} path
 * @param {Query} query
 */
function address(path, query) {
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== "");
  const search = new URLSearchParams(given.map(([name, value]) => [name, `${value}`]));
  return `api/v1/${path}${given.length ? "?" : ""}${search}`;
}

/**
 * @param {string} url
 * @param {BodyInit} [body]
 * @returns {Promise<any>}
 */
export async function call(url, body) {
  const options = { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(url, options).catch(() => null);
  if (!response || GATEWAY_FAILURES.includes(response.status)) throw new ServerGone();
  const content = await response.json().catch(() => null);
  if (response.ok && content) return content;
  throw new Error(content?.detail ?? `The server answered with error ${response.status}.`);
}

/**
 * Gives a function that asks about `body`, and asks each question only once.
 * @param {BodyInit} [body]
 * @returns {(path: string, query: Query) => Promise<any>}
 */
export function enquirer(body) {
  const replies = new Map();
  return (path, query) => {
    const url = address(path, query);
    if (!replies.has(url)) {
      if (replies.size >= MOST_REMEMBERED) replies.delete(replies.keys().next().value);
      replies.set(url, call(url, body));
      replies.get(url).catch(() => replies.delete(url));
    }
    return replies.get(url);
  };
}
