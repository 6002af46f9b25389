// What the reader sees first: the runs' names, the verdict, the findings and the headline figures.

import { byId, element, figure, fill, heading } from "../../report/page/dom.js";
import { counted, formatBytes, formatCount, formatDuration, formatPercent } from "../../report/page/format.js";
import { signedBytes, signedCount, signedDuration } from "./study.js";

/** @import { Study } from "./study.js" */

/** @param {Study} study */
export function showNames({ runs, scaling }) {
  const title = `${runs[0].name} → ${runs[runs.length - 1].name}`;
  document.title = `${title} – dumpi compare`;
  byId("title").textContent = title;
  byId("subtitle").textContent = scaling
    ? `${counted(runs.length, "run")}  ·  ${scaling} scaling from ${formatCount(runs[0].ranks)} to ` +
      counted(runs[runs.length - 1].ranks, "rank")
    : `${counted(runs.length, "run")} on ${counted(runs[0].ranks, "rank")}`;
}

/**
 * Sets off the names of calls and functions. A run's name keeps its case at the start.
 * @param {string} text
 * @param {Study} study
 */
function statement(text, { runs }) {
  const isName = runs.some(({ name }) => text.startsWith(`${name} `));
  const parts = `${isName ? text[0] : text[0].toUpperCase()}${text.slice(1)}.`.split(/(\bMPI_\w+|[\w:]+\(\))/);
  return parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/** @param {Study} study */
export function showExplanation(study) {
  const { findings: [lead, ...others], regressions, caveats } = study;
  /** @type {(classes: string, texts: string[]) => HTMLElement | false} */
  const list = (classes, texts) =>
    texts.length > 0 && element("ul", classes, ...texts.map((text) => element("li", "", ...statement(text, study))));
  const limits = element("details", "", element("summary", "", "What the traces cannot tell"),
    list("", caveats.map(({ text }) => text)));
  limits.open = true;
  const verdict = regressions &&
    (list("regressions", regressions.map(({ text }) => text)) || element("p", "passed", "No regression."));
  fill(byId("findings"), heading("Findings"), verdict,
    element("p", "lead", ...statement(lead, study)), list("findings", others), caveats.length > 0 && limits);
}

/** @param {Study} study */
export function showCards({ runs, scaling, total }) {
  const first = runs[0];
  const last = runs[runs.length - 1];
  const ideal = last.ranks / first.ranks;
  const times = first.run_ns === null || last.run_ns === null ? [] : [
    figure("Run time", signedDuration(last.run_ns - first.run_ns) || "Same",
      `from ${formatDuration(first.run_ns)} to ${formatDuration(last.run_ns)}, without MPI's start-up and shutdown`),
    ...(scaling && last.speedup ? [
      figure("Scaling efficiency", formatPercent(last.speedup / ideal),
        `a speedup of ${last.speedup.toFixed(2)}, where ${Number(ideal.toFixed(2))} is ideal`),
    ] : [
      figure("Computing", signedDuration(total.delta_computing_ns) || "Same", "with the waiting that it causes"),
      figure("In MPI", signedDuration(total.delta_mpi_ns) || "Same", "without that waiting"),
    ]),
  ];
  fill(byId("figures"), ...times,
    figure("Calls", signedCount(total.delta_count) || "Same",
      `from ${formatCount(first.count)} to ${formatCount(last.count)}, without polls`),
    figure("Bytes", signedBytes(total.delta_bytes) || "Same",
      `from ${formatBytes(first.bytes)} to ${formatBytes(last.bytes)}`));
}
