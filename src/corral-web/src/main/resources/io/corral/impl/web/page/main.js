// Polls the node, and keeps what the user has chosen.

import * as api from "./api.js";
import { audits, auditsOf } from "./audit.js";
import { backlogs, cacheList, tiers } from "./caches.js";
import { showChart } from "./chart.js";
import { byId, el, note, onPick, show, text } from "./dom.js";
import { findingList, findingsOf, worstOf } from "./findings.js";
import { clock, nodeName, plural } from "./format.js";
import { History, POLL_MS, cacheNames } from "./history.js";
import { hotKeys } from "./hot.js";
import { inspect, typedKey } from "./inspect.js";
import { budgets } from "./memory.js";
import { differences, nodeList } from "./nodes.js";
import { closeSwitch, openSwitch } from "./switch.js";

/** A node gives the others less than this, so a later answer means that it is itself in trouble. */
const LATE_MS = 2_000;
const COMPLAINT_MS = 15_000;

const main = document.querySelector("main");
const past = new History();
let status = null;
let top = null;
let cache = null;
let key = null;
let paused = false;
let timer;

/** Counts polls, so that one which was overtaken neither shows its answer nor starts another. */
let polls = 0;
let topPoll = 0;

async function poll() {
  clearTimeout(timer);
  const turn = ++polls;
  const late = setTimeout(() => turn === polls && showLateness(), LATE_MS);
  const answer = await api.status().catch(failure => failure);
  clearTimeout(late);
  if (turn !== polls) return;
  if (answer.status === 401) {
    askForToken(api.hasToken() && "The node did not accept that token.");
    return;
  }
  if (!paused) timer = setTimeout(poll, POLL_MS);
  if (answer instanceof Error) {
    showOutage(answer);
    return;
  }
  // Until its cache is known, the address has not been followed to the end.
  const isFirst = status === null || !cacheNames(status).includes(cache);
  status = answer;
  past.add(status, Date.now());
  showFindings();
  show(byId("outage"));
  main.classList.remove("old");
  showPage(true);
  if (isFirst) followAddress();
  else draw();
  await pollTop();
}

async function pollTop() {
  const [of, turn] = [cache, polls];
  const answer = cacheNames(status).includes(of) ? await api.top(of).catch(failure => failure) : null;
  if (of === cache && turn >= topPoll) {
    [top, topPoll] = [answer, turn];
    drawHotKeys();
  }
}

function showFindings() {
  const findings = findingsOf(status, past);
  const [tone, words] = worstOf(findings);
  show(byId("findings"), findingList(findings));
  if (paused) showLight(tone === "bad" ? tone : "warn", `Paused at ${clock(past.time)}: ${words}`);
  else showLight(tone, `Live: ${words}`);
}

/** The tab's title has it too, for a page that is not in front. */
function showLight(tone, words) {
  byId("connection").className = `badge light ${tone}`;
  show(byId("connection"), words);
  document.title = [tone !== "good" && words, status?.options.namespace, "Corral"].filter(Boolean).join(" · ");
}

function showLateness() {
  if (!byId("connection").classList.contains("bad")) showLight("warn", "Waiting for the node");
}

function showOutage(failure) {
  showLight("bad", "No data");
  main.classList.add("old");
  show(byId("outage"), note("bad",
    el("b", {}, `No status: ${failure.message}.`),
    !main.hidden && ` What follows is from ${clock(past.time)}.`,
    !paused && " The page keeps trying.",
    " Other nodes may be fine, and each serves this page."));
}

function showPage(isOpen) {
  main.hidden = byId("pause").hidden = byId("switch-open").hidden = !isOpen;
  byId("login").hidden = isOpen;
  byId("forget").hidden = !api.hasToken();
}

function askForToken(complaint) {
  api.setToken(null);
  closeSwitch();
  showPage(false);
  showLight("dim", "Locked");
  show(byId("outage"));
  show(byId("login-error"), complaint && note("bad", complaint));
  byId("token").focus();
}

function draw() {
  const namespace = status.options.namespace;
  show(byId("place"), namespace && [el("b", {}, namespace), " · "],
    plural(status.nodes.length, "node"), status.missing?.length > 0 && ` and ${status.missing.length} missing`,
    `, as seen by ${nodeName(status.node)}`);
  const isKnown = cacheNames(status).includes(cache);
  show(byId("unknown-cache"), cache !== null && !isKnown && note("warn",
    el("b", {}, "No node that answered declares the cache ", text(cache), "."),
    cacheNames(status).length > 0 && " Choose one below."));
  show(byId("caches"), cacheList(status, past, cache));
  byId("audit-card").hidden = auditsOf(status).length === 0;
  show(byId("audits"), audits(status));
  show(byId("nodes"), nodeList(status));
  show(byId("memory"), budgets(status));
  show(byId("differences"), differences(status));
  show(byId("backlogs"), backlogs(status, past));
  document.querySelectorAll("[data-of-cache]").forEach(section => (section.hidden = !isKnown));
  if (isKnown) {
    document.querySelectorAll("[data-cache-name]").forEach(label => show(label, cache));
    show(byId("tiers"), tiers(status, past, cache));
    showChart(past.series(cache), past.time);
    drawHotKeys();
  }
}

function drawHotKeys() {
  show(byId("hot"), hotKeys(top, byId("ranking").querySelector(":checked").value, key));
}

/** The choice is kept after the #, which is never sent, so that a link to it can be shared. */
function choose(nextCache, nextKey) {
  const isOther = nextCache !== cache;
  [cache, key] = [nextCache, nextKey];
  if (cache !== null) history.replaceState(null, "", "#" + new URLSearchParams(key === null ? { cache } : { cache, key }));
  if (isOther) top = null;
  draw();
  inspect(cache, cacheNames(status).includes(cache) ? key : null);
  return isOther;
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  choose(wanted.get("cache") || (cacheNames(status)[0] ?? null), wanted.get("key") || null);
}

async function dismiss(node) {
  show(byId("complaint"));
  // A 404 means that it is back, or that someone else was quicker.
  const failure = await api.dismiss(node).then(() => null, cause => (cause.code === "ABSENT" ? null : cause));
  if (failure) {
    show(byId("complaint"), note("bad", `Node ${nodeName(node)} was not dismissed: ${failure.message}.`));
    setTimeout(() => show(byId("complaint")), COMPLAINT_MS);
  }
  poll();
}

onPick(byId("findings"), dismiss);
onPick(byId("caches"), name => choose(name, null) && pollTop());
onPick(byId("hot"), hot => {
  choose(cache, hot);
  byId("inspect").scrollIntoView({ block: "nearest" });
});
byId("ranking").addEventListener("change", drawHotKeys);
byId("inspect").addEventListener("submit", event => {
  event.preventDefault();
  choose(cache, typedKey());
});
byId("switch-open").addEventListener("click", () => openSwitch(status, past, cacheNames(status).includes(cache) ? cache : null, poll));
byId("pause").addEventListener("click", () => {
  paused = !paused;
  show(byId("pause"), paused ? "Resume" : "Pause");
  poll();
});
byId("login").addEventListener("submit", event => {
  event.preventDefault();
  const token = byId("token").value.trim();
  byId("token").value = "";
  if (/^[ -~]+$/.test(token)) {
    api.setToken(token);
    show(byId("login-error"));
    poll();
  } else {
    askForToken("A token has only printable ASCII characters.");
  }
});
byId("forget").addEventListener("click", () => {
  api.setToken(null);
  // Drops what was read with it, too.
  location.reload();
});
addEventListener("hashchange", () => {
  if (status) {
    followAddress();
    pollTop();
  }
});
// A browser slows the timers of a hidden tab, so what it shows may be a minute old.
document.addEventListener("visibilitychange", () => !document.hidden && !paused && !main.hidden && poll());
addEventListener("keydown", event => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && !event.target.closest("#key, #login, dialog")) {
    event.preventDefault();
    byId("key").select();
  }
});

poll();
