/**
 * Takes either alphabet, and a data URL too.
 * @param {string} text
 */
export function fromBase64(text) {
  const encoded = text.slice(text.indexOf(",") + 1);
  const binary = atob(encoded.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/**
 * In the alphabet that a URL need not escape.
 * @param {Uint8Array} bytes
 */
export function toBase64(bytes) {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
  return btoa(binary).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
