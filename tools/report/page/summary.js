// What the reader sees first: the run, the findings and the headline figures. Also the facts at the end.

import { byId, element, fill, heading, meter, note } from "./dom.js";
import {
  capitalized, counted, formatBytes, formatCount, formatDuration, formatPercent, ratio,
} from "./format.js";

/** @import { Report, Run } from "./data.js" */

const MOST_OPEN_CAVEATS = 4;
const UNKNOWN_USERS = ["", "<none>"];

/** @param {Report} report */
export function showTitle({ run, placement, profile }) {
  document.title = `${run.title} – dumpi report`;
  byId("title").textContent = run.title;
  const ranks = (run.ranks < run.size ? `${formatCount(run.ranks)} of ` : "") + counted(run.size, "rank");
  byId("subtitle").textContent = [
    `${ranks} on ${counted(placement.host_count, "host")}`,
    counted(profile.all.count, "call"),
    `started ${run.started}${UNKNOWN_USERS.includes(run.user) ? "" : ` by ${run.user}`}`,
  ].join("  ·  ");
}

/**
 * Sets off the names of calls.
 * @param {string} text
 */
function sentence(text) {
  const parts = capitalized(/[.!?…]$/.test(text) ? text : `${text}.`).split(/(\bMPI_\w+)/);
  return parts.map((part, index) => (index % 2 ? element("code", "", part) : part));
}

/** @param {Report} report */
function warnings({ run, placement, damaged }) {
  const options = Object.entries(run.selection).map(([name, value]) => `--${name} ${value}`);
  return [
    ...(options.length ? [`This report covers only what ${options.join(" ")} selects`] : []),
    ...(run.missing ? [`There is no trace of ${run.missing}`] : []),
    ...(damaged ? ["The trace is damaged, and this is what could be read; 'dumpi check' says where"] : []),
    ...placement.shared.map(({ ranks, cores, host }) => `${ranks} share ${cores} on ${host}`),
  ];
}

/** @param {Report} report */
export function showFindings(report) {
  const { waits, profile, matrices } = report;
  const [lead, ...others] = new Set([waits, profile, matrices[0]].flatMap(({ findings }) => findings));
  /** @type {(classes: string, texts: string[]) => HTMLElement | false} */
  const list = (classes, texts) =>
    texts.length > 0 && element("ul", classes, ...texts.map((text) => element("li", "", ...sentence(text))));
  const caveats = [...new Set([waits, profile, ...matrices].flatMap((part) => part.caveats))];
  const limits = element("details", "", element("summary", "", "What the trace cannot tell"), list("", caveats));
  limits.open = caveats.length <= MOST_OPEN_CAVEATS;
  fill(byId("findings"), heading("Findings"), lead && element("p", "lead", ...sentence(lead)),
    list("findings", others), list("warnings", warnings(report)), caveats.length > 0 && limits);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} meaning
 * @param {HTMLElement} [bar]
 */
function figure(label, value, meaning, bar) {
  return element("div", "figure", element("span", "label", label), element("strong", "", value), bar, note(meaning));
}

/**
 * @param {string} label
 * @param {number} fraction
 * @param {string} meaning
 */
function efficiencyFigure(label, fraction, meaning) {
  const grade = fraction >= 0.8 ? "good" : fraction >= 0.6 ? "fair" : "poor";
  return figure(label, formatPercent(fraction), meaning, meter([fraction, grade]));
}

/** @param {Report} report */
export function showFigures({ profile, waits }) {
  const inMpi = ratio(profile.all.time_ns, profile.thread_ns);
  const setup = ratio(profile.setup_ns, profile.thread_ns);
  const { efficiency } = waits;
  byId("figures").hidden = !profile.timed;
  fill(byId("figures"),
    figure("Run time", formatDuration(profile.run_ns), `${formatDuration(waits.run_ns)} from Init to Finalize`,
      meter([ratio(waits.run_ns, profile.run_ns), "accent"])),
    figure("Time in MPI", formatPercent(inMpi), `${formatPercent(setup)} in Init and Finalize`,
      meter([inMpi - setup, "accent"], [setup, "other"])),
    efficiency && efficiencyFigure("Load balance", efficiency.load_balance, "mean over longest computing time"),
    efficiency && efficiencyFigure("Communication efficiency", efficiency.communication,
      "longest computing time over the run"),
    efficiency && efficiencyFigure("Parallel efficiency", efficiency.parallel, "the product of those two"));
}

/** @param {Run} run */
export function showRun(run) {
  const topics = run.topics.flatMap((topic) => [
    element("dt", "", topic.heading),
    element("dd", "",
      ...topic.lines.map(({ text, ranks }) => element("div", "", ranks ? `${ranks}: ${text}` : text)),
      topic.count > topic.lines.length && note(`and ${formatCount(topic.count - topic.lines.length)} more`)),
  ]);
  fill(byId("run"), heading("Run"), element("dl", "facts",
    element("dt", "", "Trace"), element("dd", "", `${run.trace} (${formatBytes(run.bytes)})`), ...topics,
    element("dt", "", "Report"), element("dd", "", `dumpi ${run.version}`)));
}
