// What the reader sees first: the run, the findings and the headline figures. Also the facts at the end.

import { balanceOf } from "./data.js";
import { byId, clickable, element, figure, fill, heading, meter, momentLink, note } from "./dom.js";
import {
  capitalized, counted, formatBytes, formatCount, formatDuration, formatPercent, ratio,
} from "./format.js";
import { listing } from "./listing.js";
import { heaviestMatrix } from "./matrix.js";
import { hybridFigures } from "./roles.js";

/** @import { Balance, Efficiency, Finding, Remarks, Report, Run } from "./data.js" */
/** @import { Moments } from "./moments.js" */

const MOST_OPEN_CAVEATS = 4;
const UNKNOWN_USERS = ["", "<none>"];

/** @param {Report} report */
export function showTitle({ run, placement, profile }) {
  document.title = `${run.title} – dumpi report`;
  byId("title").textContent = run.title;
  const ranks = (run.ranks < run.size ? `${formatCount(run.ranks)} of ` : "") + counted(run.size, "rank");
  byId("subtitle").textContent = [
    `${ranks} on ${counted(placement.host_count, "host")}`,
    counted(profile.all.count, profile.unrecorded ? "recorded call" : "call"),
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

/**
 * What totals say of the whole run comes before the waits of a part, unless those tell how the job stopped.
 * @param {Report} report
 * @returns {Remarks[]}
 */
function remarksOf({ waits, balance, profile }) {
  if (!balance || !waits) return [balance ?? waits, profile].flatMap((part) => part ?? []);
  const caveats = waits.caveats.map((text) => `for the waits, ${text}`);
  if (waits.verdict) return [{ findings: waits.findings, caveats }, profile];
  const findings = waits.findings.map((one) => ({ ...one, text: `among the single calls, ${one.text}` }));
  return [profile, { findings, caveats }];
}

/**
 * @param {HTMLElement} holder
 * @param {Finding} finding
 * @param {Moments} moments
 */
function withFinding(holder, finding, moments) {
  const link = moments.ofFinding(finding);
  fill(holder, ...sentence(finding.text), link && " ", link && momentLink(link));
  return link ? clickable(holder, () => link) : holder;
}

/**
 * @param {Report} report
 * @param {Moments} moments
 */
export function showFindings(report, moments) {
  const { matrices } = report;
  const parts = remarksOf(report);
  const all = [...parts, heaviestMatrix(matrices)].flatMap(({ findings }) => findings);
  const [lead, ...others] = all.filter(({ text }, index) => all.findIndex((one) => one.text === text) === index);
  const sourced = all.find(({ source }) => source);
  const sourceOf = (/** @type {Finding} */ one) => (one.source ? [listing(one.source, one === sourced)] : []);
  const items = others.map((one) => element("li", "", withFinding(element("div", ""), one, moments), ...sourceOf(one)));
  /** @type {(classes: string, texts: string[]) => HTMLElement | false} */
  const list = (classes, texts) =>
    texts.length > 0 && element("ul", classes, ...texts.map((text) => element("li", "", ...sentence(text))));
  const caveats = [...new Set([...parts, ...matrices].flatMap((part) => part.caveats))];
  const limits = element("details", "", element("summary", "", "What the trace cannot tell"), list("", caveats));
  limits.open = caveats.length <= MOST_OPEN_CAVEATS;
  fill(byId("findings"), heading("Findings"),
    lead && withFinding(element("p", balanceOf(report).verdict ? "lead alarm" : "lead"), lead, moments),
    ...(lead ? sourceOf(lead) : []), items.length > 0 && element("ul", "findings", ...items),
    report.with_source && !sourced &&
      note("There is no source to show: no finding names a line. Lines need a program that was compiled with -g."),
    list("warnings", warnings(report)), caveats.length > 0 && limits);
}

/**
 * A job that did not finish or whose threads lacked cores gets no mark. A range gets that of its low end.
 * @param {Balance} balance
 * @param {keyof Efficiency} key
 * @param {string} label
 * @param {string} meaning
 */
function efficiencyFigure({ efficiency, most_efficiency, verdict, descheduled, lacks_cores }, key, label, meaning) {
  if (!efficiency) return undefined;
  const least = efficiency[key];
  const most = most_efficiency?.[key] ?? least;
  const isMoot = verdict || (lacks_cores && !descheduled);
  const grade = isMoot ? "other" : least >= 0.8 ? "good" : least >= 0.6 ? "fair" : "poor";
  const value = most - least < 0.01 ? formatPercent(least) : `${Math.round(100 * least)} to ${Math.round(100 * most)}%`;
  return figure(label, value, meaning, meter([least, grade], [most - least, "other"]));
}

/** @param {Report} report */
export function showFigures(report) {
  const { profile, run } = report;
  const balance = balanceOf(report);
  const inMpi = ratio(profile.all.time_ns, profile.thread_ns);
  const setup = ratio(profile.setup_ns, profile.thread_ns);
  const isWindow = "from" in run.selection || "to" in run.selection;
  const span = isWindow ? "Selected time" : balance.verdict ? "Time to the last call" : "Run time";
  const summed = profile.threads > run.ranks ? `; summed over ${counted(profile.threads, "thread")}` : "";
  const time = `${balance.descheduled ? "CPU" : "computing"} time`;
  const hybrid = profile.process?.hybrid ? profile.process : undefined;
  const alone = hybrid ? "; MPI's alone" : "";
  const ranks = "ranks" in run.selection && !report.balance ? ", of all ranks" : "";
  const whose = (profile.roles.length ? ", across the roles" : ranks) + alone;
  byId("figures").hidden = !profile.timed;
  fill(byId("figures"),
    figure(span, formatDuration(profile.run_ns),
      `${formatDuration(balance.run_ns)} ${balance.period}`, meter([ratio(balance.run_ns, profile.run_ns), "accent"])),
    figure("Time in MPI", formatPercent(inMpi), `${formatPercent(setup)} of all time is start-up and shutdown${summed}`,
      meter([inMpi - setup, "accent"], [setup, "other"])),
    efficiencyFigure(balance, "load_balance", "Load balance", `mean over longest ${time}${whose}`),
    efficiencyFigure(balance, "communication", "Communication efficiency", `longest ${time} over the run${whose}`),
    efficiencyFigure(balance, "parallel", "Parallel efficiency", `the product of those two${alone}`),
    ...(hybrid ? hybridFigures(hybrid) : []));
  byId("figures").classList.toggle("hybrid", Boolean(hybrid));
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
