// Every copy of one key.

import * as api from "./api.js";
import { UNSEEN, badge, byId, dim, el, escapeOf, note, show, table, text, toned } from "./dom.js";
import { NONE, bytes, clock, count, duration, nodeName, plural } from "./format.js";
import { verdict } from "./verdict.js";

const TONES = { fresh: "good", stale: "warn", expired: "dim", invalid: "dim", unusable: "bad" };
const TAGS_SHOWN = 12;
const PREVIEW_BYTES = 200;

const field = byId("key");
const output = byId("inspection");

/** Counts questions, so that a slow answer cannot replace a later one. */
let asked = 0;

/** The key in the field. In quotes it is JSON, since a field can hold no line break. */
export function typedKey() {
  try {
    return /^".+"$/s.test(field.value) ? JSON.parse(field.value) : field.value;
  } catch {
    return field.value;
  }
}

const spelling = key => (key.search(UNSEEN) >= 0 || /^[" ]| $/.test(key) ? JSON.stringify(key).replace(UNSEEN, escapeOf) : key);

/** A null key clears it. */
export async function inspect(cache, key) {
  const turn = ++asked;
  field.value = key === null ? "" : spelling(key);
  if (key === null) {
    show(output,
      dim("Type a key or choose a hot one, to see each node's copy and Redis's, and what last invalidated it."),
      dim("For control characters, write the key as a JSON string: ", text('"a\\nb"'), "."));
    return;
  }
  const heading = (...rest) => el("h3", {}, "Key ", text(key), toned("dim", " ", rest));
  show(output, heading("asking the nodes…"));
  const shown = await api.copies(cache, key).then(
    report => [heading(`at ${clock(Date.now())}`), verdict(report), el("div", { class: "scroll" }, copyList(report))],
    failure => [heading(), note("bad", `It was not inspected: ${failure.message}.`)]);
  if (turn === asked) show(output, shown);
}

function stateOf({ error, declared, copy, load }) {
  if (error) return [badge("bad", "unknown"), " ", error];
  if (declared === false) return toned("dim", "cache not declared");
  return [
    copy ? [badge(TONES[copy.state], copy.state), " ", copy.why] : toned("dim", "no copy"),
    load && dim(`${load.state}${load.leader ? " " + nodeName(load.leader) : ""} for ${duration(load.ageMs)}; ${plural(load.reads, "read")} waiting`),
  ];
}

function copyList(report) {
  const holders = [
    ...report.nodes.map(node => ({ ...node, name: nodeName(node.node) })).sort((a, b) => a.name.localeCompare(b.name)),
    ...report.redis.map(entry => ({ ...entry, name: "Redis" })),
  ];
  const ofCopy = cellOf => ({ copy }) => (copy ? cellOf(copy) : NONE);
  return table([
    ["Where", holder => el("code", { title: holder.address }, holder.name)],
    ["State", stateOf, holders.some(holder => holder.error || holder.copy?.why) ? "prose" : null],
    ["Version", holder => holder.version ?? NONE, "number"],
    ["Age", ofCopy(copy => duration(copy.ageMs)), "number"],
    ["Fresh for", ofCopy(copy => (copy.state === "fresh" ? duration(copy.remainingMs) : NONE)), "number"],
    ["Size", ofCopy(copy => bytes(copy.size)), "number"],
    ["Tags", ofCopy(({ tags }) => [
      tags.length === 0 && NONE,
      tags.slice(0, TAGS_SHOWN).map(tag => text(tag, "tag")),
      tags.length > TAGS_SHOWN && `and ${count(tags.length - TAGS_SHOWN)} more`,
    ]), holders.some(holder => holder.copy?.tags.length) ? "prose" : null],
    ["Value", ofCopy(copy => (copy.absent ? toned("dim", "absent") : [text(copy.preview), copy.size > PREVIEW_BYTES && "…"])), "prose"],
  ], holders);
}
