// What an operator should see first. The node judges the cluster; a healthy one has no findings.

import { el, note, toned } from "./dom.js";
import { plural } from "./format.js";
import { cacheNames } from "./history.js";

const TONES = { problem: "bad", warning: "warn", info: "" };
const ORDER = Object.keys(TONES);

/** Behind a load balancer, the status may come from another node than the page did. */
const UNJUDGED = {
  level: "warning",
  summary: "the node that answered runs an earlier version of Corral",
  advice: "It does not say what is wrong. Look at the tables, or open another node's page.",
};

/** The worst first. */
export function findingsOf(status, history) {
  const unexplained = cacheNames(status).filter(name => history.failsUnexplained(name)).map(name => ({
    level: "problem",
    summary: `cache ${name} has failures on a node of an earlier version`,
    advice: "Such a node does not give their cause. A read of a missing key through it does.",
  }));
  return [...(status.findings ?? [UNJUDGED]), ...unexplained].sort((a, b) => ORDER.indexOf(a.level) - ORDER.indexOf(b.level));
}

/** The tone and the words of the header's light. */
export function worstOf(findings) {
  const counts = ["problem", "warning"]
    .map(level => [level, findings.filter(finding => finding.level === level).length])
    .filter(([, count]) => count > 0);
  return counts.length === 0
    ? ["good", "healthy"]
    : [TONES[counts[0][0]], counts.map(([level, count]) => plural(count, level)).join(", ")];
}

const sentence = clause => clause[0].toUpperCase() + clause.slice(1);

export const findingList = findings => findings.map(({ level, summary, cause, advice, missingNode }) =>
  note(`finding ${TONES[level]}`,
    el("p", {},
      el("b", {}, sentence(summary), cause ? ":" : "."), " ",
      cause && [cause, cause.endsWith(".") ? " " : ". "],
      toned("dim", advice)),
    missingNode && el("button", { type: "button", value: missingNode }, "Dismiss")));
