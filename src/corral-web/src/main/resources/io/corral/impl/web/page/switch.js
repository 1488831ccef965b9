// The off switch. Nothing is sent until its dialog, which says what will follow, is confirmed.

import * as api from "./api.js";
import { modesOf } from "./caches.js";
import { byId, el, note, show } from "./dom.js";
import { rate } from "./format.js";
import { cacheNames, sum } from "./history.js";

/** No cache can have this name. */
const ALL = "*";

const dialog = byId("switch");
const form = dialog.querySelector("form");
const target = byId("switch-cache");
const confirm = byId("switch-confirm");
const error = byId("switch-error");
let seen = null;

/** `onThrown` is called once a change may have been made. */
export function openSwitch(status, history, cache, onThrown) {
  seen = { status, history, onThrown };
  show(target,
    cacheNames(status).map(name => el("option", { value: name }, `${name} (now ${modesOf(status, name).join(", ")})`)),
    el("option", { value: ALL }, "all caches"));
  target.value = cache ?? ALL;
  form.elements.mode.value = modesOf(status, cache).every(mode => mode === "normal") ? "bypass" : "normal";
  describe();
  dialog.showModal();
}

export const closeSwitch = () => dialog.close();

function describe() {
  const mode = form.elements.mode.value;
  const isAll = target.value === ALL;
  const recent = (isAll ? cacheNames(seen.status) : [target.value]).map(name => seen.history.recent(name));
  const reads = sum(recent, figures => figures.readRate);
  const loads = sum(recent, figures => figures.perSecond("key_loaded"));
  const effect = {
    "normal": "Going back is safe. A cache that leaves bypass starts empty.",
    "no-election": "A missing key may be loaded once on each node, instead of once in all.",
    "bypass": reads > 0
      ? `The origin may be asked for up to ${rate(reads)} keys a second, instead of ${rate(loads)}, within maxConcurrentLoads.`
      : "Every read will go to the origin, within maxConcurrentLoads.",
  }[mode];
  show(byId("switch-effect"), note(mode === "normal" ? "" : "warn",
    effect, isAll && " This replaces each cache's own mode.", " It lasts until it is changed, even through restarts."));
  show(error);
  show(confirm, `Set ${isAll ? "all caches" : target.value} to ${mode}`);
  confirm.className = mode === "normal" ? "primary" : "primary danger";
}

function explain({ status, code, message }) {
  if (status === 403 && api.hasToken()) {
    return "Nothing was changed: this token may only read. Cancel, choose Forget token, and enter the node's http.token.";
  }
  if (code === "UNCONFIRMED") return `Not every node has confirmed it, but it still spreads, and repeating is safe: ${message}.`;
  return status >= 400 && status < 500 ? `Nothing was changed: ${message}.` : `It may or may not have been changed: ${message}.`;
}

form.addEventListener("change", describe);
byId("switch-cancel").addEventListener("click", closeSwitch);
// Once it is sent, it cannot be cancelled, and its outcome must be seen.
dialog.addEventListener("cancel", event => confirm.disabled && event.preventDefault());
form.addEventListener("submit", async event => {
  event.preventDefault();
  const change = api.setMode(form.elements.mode.value, target.value === ALL ? undefined : target.value);
  const setBusy = busy => [...form.elements].forEach(control => (control.disabled = busy));
  setBusy(true);
  show(error, note("", "Waiting for every node to confirm…"));
  const failure = await change.then(() => null, cause => cause);
  setBusy(false);
  if (failure) {
    show(error, note("bad", explain(failure)));
    if (!dialog.open) dialog.showModal();
    byId("switch-cancel").focus();
  } else {
    closeSwitch();
  }
  seen.onThrown();
});
