// The timeline's section: the canvases, their controls, and what is said about them.

import { ACTIVITIES, COMPUTING } from "./activities.js";
import { addressNumbers, followAddress, steerAddress } from "./address.js";
import { paintedCanvas } from "./canvas.js";
import { Coverage } from "./coverage.js";
import { button, byId, element, fill, heading, legend, note } from "./dom.js";
import { clamp, counted, formatCount, formatDuration, formatMoment, formatOwner } from "./format.js";
import { steerOverview, steerTimeline } from "./timeline-input.js";
import { paintOverview, paintTimeline } from "./timeline-paint.js";
import { timelineTip, waitText } from "./timeline-tips.js";
import { AXIS_HEIGHT, View } from "./timeline-view.js";
import { withTooltip } from "./tooltip.js";

/** @import { Report, Run, TimelineData } from "./data.js" */
/** @import { Arrow, Timeline } from "./timeline-model.js" */

const ROW_HEIGHT = 44;
const TALLEST_PLOT = 512;
const LABEL_LETTER_WIDTH = 6.5;

/** @type {[string[], string][]} */
const TIMELINE_KEYS = [
  [["+", "−"], "or Ctrl and the wheel: zoom"], [["]", "["], "or Shift and the wheel: zoom the ranks"],
  [["←", "→", "↑", "↓"], "or drag: pan"], [["w"], "the work"], [["0"], "all"],
];

/** @param {string} word */
function shellQuoted(word) {
  return /^[\w./,:+@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * Neighbours are joined, as in "0-3,8".
 * @param {Timeline["rows"]} rows
 */
function rankList(rows) {
  /** @type {number[][]} */
  const runs = [];
  for (const { owner: { rank, last_rank = rank } } of rows) {
    const last = runs.at(-1);
    if (last && rank <= last[1] + 1) last[1] = last_rank;
    else runs.push([rank, last_rank]);
  }
  return runs.map(([first, last]) => (first < last ? `${first}-${last}` : first)).join();
}

/**
 * The command for a report of only what is in sight. It works in any directory, and again for another part.
 * @param {View} view
 * @param {Report} report
 */
function detailCommand({ timeline: { rows }, from, to, firstRow, rowCount }, { run, with_source }) {
  /** @type {Record<string, string>} */
  const options = { ...run.selection, from: `${Math.floor(from)}ns`, to: `${Math.ceil(to)}ns` };
  const inSight = rows.slice(Math.floor(firstRow), Math.ceil(firstRow + rowCount));
  if (inSight.length < rows.length) options.ranks = rankList(inSight);
  const words = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  if (with_source) words.push("--source");
  return ["dumpi", "report", ...words, run.path, "--force", "-o", "dumpi-detail.html"].map(shellQuoted).join(" ");
}

/** @param {TimelineData} data */
function aggregationText({ calls, calls_kept, captions, messages, arrows, threshold_ns, slice_ns, rows }) {
  const slices = `slices of ${formatDuration(slice_ns)}`;
  if (rows.some((row) => row.last_rank)) {
    return `Each row is the mean of several ranks, with their ${counted(calls, "call")} summed in ${slices}.`;
  }
  const kept = arrows.length / 6;
  const arrowsText = kept === messages ? "" : !kept ? ` The ${counted(messages, "message")} have no arrows.`
    : ` Of ${counted(messages, "message")}, the ${formatCount(kept)} whose receives took longest have an arrow.`;
  if (!calls_kept) return `The ${counted(calls, "call")} are summed in ${slices}.${arrowsText}`;
  const drawn = captions.some(({ folded }) => folded) ? ", alone or in a fold, are drawn" : " are drawn one by one";
  return `Of ${counted(calls, "call")}, the ${formatCount(calls_kept)} that took at least ` +
    `${formatDuration(threshold_ns)}${drawn}. The others are summed in ${slices}.${arrowsText}`;
}

/**
 * @param {View} view
 * @param {{count: number, drawn: Arrow[]}} arrows
 */
function messagesText(view, { count, drawn }) {
  const hint = view.showsArrows && count > drawn.length ? "; zoom in to see the arrows" : "";
  const more = view.undrawnMessages();
  if (!more) return counted(count, "message") + hint;
  const kept = count ? `${formatCount(count)} with an arrow` : "summed without arrows";
  if (view.rowCount === view.timeline.rows.length) return `about ${counted(count + more, "message")}, ${kept}${hint}`;
  return `${count ? `${counted(count, "message")} with an arrow, and ` : ""}` +
    `about ${counted(more, "message")} of all ranks without${count ? "" : " arrows"}${hint}`;
}

/**
 * @param {View} view
 * @param {{count: number, drawn: Arrow[]}} arrows
 */
function sightText(view, arrows) {
  const { from, to, span } = view;
  const [first, last] = [from, to].map((time) => formatMoment(time, span / 1000, to));
  return `${first} to ${last} (${formatDuration(span)}), ${messagesText(view, arrows)}`;
}

/**
 * @param {View} view
 * @param {Report} report
 */
function markText({ mark }, { iterations }) {
  if (!mark) return "";
  const { from, to, rank, wait } = mark;
  if (wait) return `Framed: ${formatOwner(wait.waiter)} waits ${waitText(wait)}`;
  const known = [...iterations?.slow ?? [], ...iterations?.spans.map(({ longest }) => longest) ?? []];
  const iteration = known.find(({ start_ns, time_ns }) => start_ns === from && start_ns + time_ns === to);
  return `Framed: ${iteration ? `iteration ${formatCount(iteration.number)}, ` : ""}${formatDuration(to - from)}` +
    (rank === undefined ? "" : ` of rank ${rank}`);
}

/** @param {View} view */
function readViewAddress(view) {
  const [mark, time, rows] = ["mark", "time", "rows"].map(addressNumbers);
  view.mark = view.pointedWait = undefined;
  if (mark.length >= 2) view.showMark(mark[0], mark[1], mark[2]);
  else view.showWork();
  if (time.length === 2) view.showTimes(time[0], time[1] - time[0]);
  if (rows.length === 2) view.showRows(rows[0], rows[1] - rows[0]);
}

/** @param {View} view */
function writeViewAddress({ from, to, firstRow, rowCount }) {
  const rounded = (/** @type {number[]} */ numbers) => numbers.map((one) => Number(one.toFixed(2))).join();
  steerAddress("timeline", { time: [from, to].map(Math.round).join(), rows: rounded([firstRow, firstRow + rowCount]) });
}

function keysHelp() {
  return element("div", "keys", ...TIMELINE_KEYS.map(([keys, meaning]) =>
    element("span", "", ...keys.map((key) => element("kbd", "", key)), ` ${meaning}`)));
}

/** @param {View} view */
function overviewCanvas(view) {
  const { rows, start, end } = view.timeline;
  let shares = new Coverage(0, 0);
  return paintedCanvas("overview", "The whole run; drag across a part to show it", (pen) => {
    if (shares.cells !== pen.canvas.width) {
      shares = new Coverage(ACTIVITIES.length, pen.canvas.width);
      for (const row of rows) row.measure(shares, start, end);
      shares.finish();
    }
    paintOverview(pen, view, shares);
  });
}

/**
 * @param {View} view
 * @param {() => void} repaint
 */
function timelineControls(view, repaint) {
  /** @type {(label: string, hint: string, change: () => void) => HTMLElement} */
  const control = (label, hint, change) => button(label, () => {
    change();
    repaint();
  }, hint);
  const arrows = control("Arrows", "Show or hide the messages", () => {
    view.showsArrows = !view.showsArrows;
    arrows.setAttribute("aria-pressed", String(view.showsArrows));
  });
  arrows.setAttribute("aria-pressed", "true");
  return element("div", "switcher", arrows, control("−", "Zoom out", () => view.zoomTimes(1 / 2)),
    control("+", "Zoom in", () => view.zoomTimes(2)),
    control("Work", "Show the run without MPI's start-up and shutdown", () => view.showWork()),
    control("All", "Show the whole run", () => view.reset()));
}

/**
 * @param {Timeline} timeline
 * @param {TimelineData} data
 * @param {Run} run
 */
function timelineLegend({ rows }, { captions }, { selection }) {
  const used = (/** @type {number} */ activity) =>
    captions.some((caption) => caption.activity === activity) || rows.some(({ strips }) => strips[activity]);
  const rest = selection.calls ? { ...COMPUTING, name: "Outside the selected calls" } : COMPUTING;
  return legend([rest, ...ACTIVITIES.filter((_, activity) => used(activity))]);
}

/**
 * @param {Report} report
 * @param {Timeline | undefined} timeline
 */
export function showTimeline(report, timeline) {
  if (!timeline) {
    fill(byId("timeline"), heading("Timeline"), note("There are no calls with wall times to draw."));
    return;
  }
  const view = new View(timeline);
  const { rows, data } = timeline;
  const summed = data.calls_kept < data.calls;
  const shortestRegion = data.regions?.shortest_ns ?? 0;
  const droppedWait = report.wait_log?.dropped_ns ?? 0;
  const marked = element("span", "marked");
  const sight = element("span", "sight");
  const command = element("code", "command");
  /** @type {Arrow[]} */
  let drawn = [];
  const plot = paintedCanvas("plot", "The ranks' calls and messages over time", (pen, width, height) => {
    view.width = Math.max(1, width - view.left);
    view.height = height - AXIS_HEIGHT;
    const arrows = view.arrows();
    drawn = arrows.drawn;
    paintTimeline(pen, view, drawn);
    sight.textContent = sightText(view, arrows);
    command.textContent = detailCommand(view, report);
    marked.textContent = markText(view, report);
  });
  const overview = overviewCanvas(view);
  function repaint() {
    plot.repaint();
    overview.repaint();
  }
  function steered() {
    writeViewAddress(view);
    repaint();
  }
  /** @param {View["pointedWait"]} wait */
  function pointAt(wait) {
    if (wait !== view.pointedWait) plot.repaint();
    view.pointedWait = wait;
  }
  followAddress(() => {
    readViewAddress(view);
    repaint();
  });
  view.left = Math.round(12 + LABEL_LETTER_WIDTH * Math.max(...rows.map(({ owner }) => formatOwner(owner).length)));
  plot.canvas.style.height = `${AXIS_HEIGHT + clamp(rows.length * ROW_HEIGHT, ROW_HEIGHT, TALLEST_PLOT)}px`;
  withTooltip(plot.canvas, (event) => {
    const tip = timelineTip(view, drawn, summed, event);
    pointAt(tip?.wait);
    return tip;
  });
  plot.canvas.addEventListener("pointerleave", () => pointAt(undefined));
  steerTimeline(plot.canvas, view, steered);
  steerOverview(overview.canvas, view, steered);
  const plots = element("div", "", overview.canvas, plot.canvas);
  plots.style.setProperty("--labels", `${view.left}px`);
  fill(byId("timeline"),
    heading("Timeline", timelineLegend(timeline, data, report.run), timelineControls(view, steered)),
    summed && element("p", "aggregated", element("strong", "", "Aggregated. "), aggregationText(data),
      " For more detail of what is in sight:", command),
    plots,
    element("div", "footer", sight, marked), keysHelp(),
    shortestRegion > 0 && note(`Regions shorter than ${formatDuration(shortestRegion)} are not drawn.`),
    droppedWait > 0 && note(`Waits of up to ${formatDuration(droppedWait)} may not say whom they are for.`));
}
