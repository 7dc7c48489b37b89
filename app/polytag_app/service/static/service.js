// Calls the service, and says in plain words what went wrong.

import { byId } from "./dom.js";

const WRONG_KEY = "That key is wrong.";

/** `isPassing` says that the same call may well succeed later. */
export class Failure extends Error {
  constructor(message, isPassing = false) {
    super(message);
    this.isPassing = isPassing;
  }
}

export const needsKey = () => !byId("key-form").hidden;

// A header's value is a string of bytes, and the service expects the key's in UTF-8.
function headersFor(key) {
  if (/[\0-\x08\n-\x1f\x7f]/.test(key)) throw new Failure(WRONG_KEY); // no header can hold these
  const bytes = Array.from(new TextEncoder().encode(key), (byte) => String.fromCharCode(byte));
  return key ? { Authorization: `Bearer ${bytes.join("")}` } : {};
}

export async function call(path, options) {
  const key = byId("key").value.trim();
  const response = await fetch(path, { ...options, headers: headersFor(key) }).catch(() => {
    throw new Failure("The service cannot be reached.", true);
  });
  const { ok, status } = response;
  const body = await response.json().catch(() => null);
  if (ok && body) return body;
  if (status === 401) {
    byId("key-form").hidden = false;
    throw new Failure(key ? WRONG_KEY : "Enter the key to go on.");
  }
  if (typeof body?.detail === "string") throw new Failure(body.detail, [429, 503].includes(status));
  const isPassing = ok || status === 429 || status >= 500;
  throw new Failure(`Something other than polytag answered, with status ${status}.`, isPassing);
}
