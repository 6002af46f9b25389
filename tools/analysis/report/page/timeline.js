// The timeline's section: the canvases, their controls, and what is said about them.

import { ACTIVITIES, COMPUTING } from "./activities.js";
import { paintedCanvas } from "./canvas.js";
import { Coverage } from "./coverage.js";
import { button, byId, element, fill, heading, legend, note } from "./dom.js";
import { clamp, counted, formatCount, formatDuration, formatMoment, formatOwner } from "./format.js";
import { steerOverview, steerTimeline } from "./timeline-input.js";
import { readTimeline } from "./timeline-model.js";
import { paintOverview, paintTimeline } from "./timeline-paint.js";
import { timelineTip } from "./timeline-tips.js";
import { AXIS_HEIGHT, View } from "./timeline-view.js";
import { withTooltip } from "./tooltip.js";

/** @import { Run, TimelineData } from "./data.js" */
/** @import { Arrow, Timeline } from "./timeline-model.js" */

const ROW_HEIGHT = 44;
const TALLEST_PLOT = 512;
const LABEL_LETTER_WIDTH = 6.5;

/** @param {string} word */
function shellQuoted(word) {
  return /^[\w./,:+@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * The command for a report of only what is in sight.
 * @param {View} view
 * @param {Run} run
 */
function detailCommand({ timeline: { rows }, from, to, firstRow, rowCount }, run) {
  /** @type {Record<string, string>} */
  const options = { ...run.selection, from: `${Math.floor(from)}ns`, to: `${Math.ceil(to)}ns` };
  if (rowCount < rows.length) {
    const last = rows[Math.min(rows.length, Math.ceil(firstRow + rowCount)) - 1].owner;
    options.ranks = `${rows[Math.floor(firstRow)].owner.rank}-${last.last_rank ?? last.rank}`;
  }
  const words = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  const trace = run.trace.startsWith("-") ? `./${run.trace}` : run.trace;
  return ["dumpi", "report", ...words, trace, "-o", "detail.html"].map(shellQuoted).join(" ");
}

/** @param {TimelineData} data */
function aggregationText({ calls, calls_kept, captions, messages, arrows, threshold_ns, slice_ns, rows }) {
  const slices = `slices of ${formatDuration(slice_ns)}`;
  if (rows.some((row) => row.last_rank)) {
    return `Each row is the mean of several ranks, with their ${counted(calls, "call")} summed in ${slices}.`;
  }
  if (!calls_kept) return `The ${counted(calls, "call")} are summed in ${slices}.`;
  const drawn = captions.some(({ folded }) => folded) ? ", alone or in a fold, are drawn" : " are drawn one by one";
  return `Of ${counted(calls, "call")}, the ${formatCount(calls_kept)} that took at least ` +
    `${formatDuration(threshold_ns)}${drawn}, with the ${formatCount(arrows.length / 6)} of ` +
    `${counted(messages, "message")} that they received. The others are summed in ${slices}.`;
}

/**
 * @param {View} view
 * @param {{count: number, drawn: Arrow[]}} arrows
 */
function sightText({ from, to, span, showsArrows }, { count, drawn }) {
  const [first, last] = [from, to].map((time) => formatMoment(time, span / 1000, to));
  const crowded = showsArrows && count > drawn.length;
  return `${first} to ${last} (${formatDuration(span)}), ${counted(count, "arrow")}` +
    (crowded ? ": zoom in to see them" : "");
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
    control("+", "Zoom in", () => view.zoomTimes(2)), control("All", "Show the whole run", () => view.reset()));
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
 * @param {TimelineData} data
 * @param {Run} run
 */
export function showTimeline(data, run) {
  if (!data.calls) {
    fill(byId("timeline"), heading("Timeline"), note("There are no calls with wall times to draw."));
    return;
  }
  const view = new View(readTimeline(data));
  const { rows } = view.timeline;
  const summed = data.calls_kept < data.calls;
  const shortestRegion = data.regions?.shortest_ns ?? 0;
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
    command.textContent = detailCommand(view, run);
  });
  const overview = overviewCanvas(view);
  function repaint() {
    plot.repaint();
    overview.repaint();
  }
  view.left = Math.round(12 + LABEL_LETTER_WIDTH * Math.max(...rows.map(({ owner }) => formatOwner(owner).length)));
  plot.canvas.style.height = `${AXIS_HEIGHT + clamp(rows.length * ROW_HEIGHT, ROW_HEIGHT, TALLEST_PLOT)}px`;
  withTooltip(plot.canvas, (event) => timelineTip(view, drawn, summed, event));
  steerTimeline(plot.canvas, view, repaint);
  steerOverview(overview.canvas, view, repaint);
  const plots = element("div", "", overview.canvas, plot.canvas);
  plots.style.setProperty("--labels", `${view.left}px`);
  fill(byId("timeline"),
    heading("Timeline", timelineLegend(view.timeline, data, run), timelineControls(view, repaint)),
    summed && element("p", "aggregated", element("strong", "", "Aggregated. "), aggregationText(data),
      " For more detail of what is in sight:", command),
    plots,
    shortestRegion > 0 && note(`Regions shorter than ${formatDuration(shortestRegion)} are not drawn.`),
    element("div", "footer", sight, element("span", "", "Scroll to zoom, drag to pan, point for arguments." +
      (rows.length > 8 ? " Shift and scroll zooms the ranks." : ""))));
}
