// The node's HTTP API, and the token for it.

const STORED = "corral.token";
const READ_TIMEOUT = 5_000;
const SWITCH_TIMEOUT = 60_000;

/** Spring's Actuator has no PUT, and its servers refuse an encoded slash in a path. */
const IN_ACTUATOR = document.querySelector('meta[name="corral-actuator"]') !== null;

/** A call that failed. Its `status` is 0 if no answer came. */
class Failure extends Error {
  constructor(status, message, code) {
    super(message);
    Object.assign(this, { status, code });
  }
}

/** A browser may refuse storage. The token then lasts until the page is reloaded. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

let token = withStorage(storage => storage.getItem(STORED));

export const hasToken = () => token !== null;

/** Null forgets it. */
export function setToken(next) {
  token = next;
  withStorage(storage => (next === null ? storage.removeItem(STORED) : storage.setItem(STORED, next)));
}

export const status = () => call("v1/status");
export const top = async cache => call(`v1/caches/${segment("cache", cache)}/top`);
export const copies = async (cache, key) =>
  call(`v1/caches/${segment("cache", cache)}/copies${IN_ACTUATOR ? "?key=" : "/"}${segment("key", key)}`);

export const dismiss = async node => call(`v1/missing/${segment("node", node)}`, { method: "DELETE" });

/** Without a cache, for all. */
export const setMode = (mode, cache) =>
  call("v1/mode", { method: IN_ACTUATOR ? "POST" : "PUT", body: JSON.stringify({ mode, cache }) }, SWITCH_TIMEOUT);

function segment(what, name) {
  // A browser takes these for steps in the path, even when they are percent-encoded.
  if (name === "." || name === "..") {
    throw new Failure(400, `a browser cannot put the ${what} "${name}" in a URL; use curl --path-as-is, and write each dot as %2E`);
  }
  if (/\p{Surrogate}/u.test(name)) {
    throw new Failure(400, `the ${what} has half of a surrogate pair; it must be well-formed Unicode`);
  }
  return encodeURIComponent(name);
}

async function call(path, request = {}, timeout = READ_TIMEOUT) {
  const headers = {
    ...(request.body && { "Content-Type": "application/json" }),
    ...(hasToken() && { Authorization: `Bearer ${token}` }),
  };
  let response, body;
  try {
    response = await fetch(path, { ...request, headers, redirect: "error", signal: AbortSignal.timeout(timeout) });
    body = await response.text();
  } catch (cause) {
    throw new Failure(0, cause.name === "TypeError" ? "the node cannot be reached" : `the node did not answer in ${timeout / 1000} s`);
  }
  const json = parse(body);
  if (response.status === 204 || (response.ok && json)) return json;
  throw new Failure(response.status, json?.detail ?? `the answer was a ${response.status} that is not Corral's, perhaps a proxy's`, json?.code);
}

function parse(body) {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}
