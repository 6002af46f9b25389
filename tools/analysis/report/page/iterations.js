// The iterations of the main loop: what each takes, and which are slow.

import { colourOf, paintedCanvas, paintTimeLevels, roundStep } from "./canvas.js";
import { byId, clickable, element, fill, heading, legend, note, table } from "./dom.js";
import { counted, formatCount, formatDuration, formatMoment, ratio } from "./format.js";
import { withTooltip } from "./tooltip.js";

/** @import { Iterations, IterationSpan } from "./data.js" */
/** @import { Moments } from "./moments.js" */
/** @import { Tip } from "./tooltip.js" */

const ITERATION_CHART = { left: 64, top: 8, bottom: 20 };
const SLOW_LINES = 3;
/** A column is at least this wide, so that the pointer can hit a single slow iteration. */
const NARROWEST_COLUMN = 4;

/**
 * Joins neighbouring spans until each has room.
 * @param {IterationSpan[]} spans
 * @param {number} width of the chart
 */
function iterationColumns(spans, width) {
  const step = Math.ceil((spans.length * NARROWEST_COLUMN) / Math.max(NARROWEST_COLUMN, width - ITERATION_CHART.left));
  return Array.from({ length: Math.ceil(spans.length / step) }, (_, column) =>
    spans.slice(column * step, (column + 1) * step).reduce((sum, span) => ({
      ...sum, count: sum.count + span.count, time_ns: sum.time_ns + span.time_ns,
      longest: span.longest.time_ns > sum.longest.time_ns ? span.longest : sum.longest,
    })));
}

/**
 * The list has only the slowest, so any that is as long as one of those is slow too.
 * @param {Iterations} loop
 * @param {IterationSpan} column
 */
function hasSlow({ slow }, { longest }) {
  return slow.some(({ time_ns }) => longest.time_ns >= time_ns);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} height
 * @param {Iterations} loop
 */
function paintIterations(pen, width, height, loop) {
  const { left, top, bottom } = ITERATION_CHART;
  const floor = height - bottom;
  const columns = iterationColumns(loop.spans, width);
  const highest = Math.max(1.5 * loop.usual_ns, ...columns.map(({ longest }) => longest.time_ns), 1);
  const scale = (floor - top) / highest;
  paintTimeLevels(pen, { left, width, floor, scale }, highest, 4);
  const xOf = (/** @type {number} */ number) => Math.round(left + ((number - 1) * (width - left)) / loop.count);
  const [usual, slow] = ["work", "waiting"].map(colourOf);
  for (const column of columns) {
    const [x, wide] = [xOf(column.first), Math.max(1, xOf(column.first + column.count) - xOf(column.first) - 1)];
    const isSlow = hasSlow(loop, column);
    pen.fillStyle = isSlow ? slow : usual;
    for (const [ns, alpha] of [[column.longest.time_ns, isSlow ? 1 : 0.35], [column.time_ns / column.count, 1]]) {
      pen.globalAlpha = alpha;
      pen.fillRect(x, floor - ns * scale, wide, ns * scale);
    }
  }
  pen.fillStyle = colourOf("ink");
  for (let x = left; x < width; x += 8) pen.fillRect(x, Math.round(floor - loop.usual_ns * scale), 4, 1);
  pen.textAlign = "center";
  pen.fillStyle = colourOf("muted");
  const stride = roundStep((70 * loop.count) / Math.max(1, width - left));
  for (let number = stride; number <= loop.count; number += stride) {
    const x = xOf(number + 0.5);
    if (x < width - 20) pen.fillText(formatCount(number), x, floor + 12);
  }
}

/**
 * @param {IterationSpan} column
 * @returns {Tip}
 */
function iterationTip({ first, count, time_ns, longest }) {
  const start = formatMoment(longest.start_ns, longest.time_ns / 10);
  if (count === 1) {
    const title = `Iteration ${formatCount(first)}`;
    return { title, pairs: [["Start", start], ["Duration", formatDuration(time_ns)]] };
  }
  return {
    title: `Iterations ${formatCount(first)} to ${formatCount(first + count - 1)}`,
    pairs: [["Mean", formatDuration(time_ns / count)],
      ["Longest", `${formatDuration(longest.time_ns)}: number ${formatCount(longest.number)}, at ${start}`]],
  };
}

/** @param {Iterations} loop */
function iterationsText({ count, usual_ns, slow_count, slow_period, spans }) {
  const slow = !slow_count ? "none is slow"
    : `${spans.length < count ? "at least " : ""}${formatCount(slow_count)} ${slow_count > 1 ? "are" : "is"} slow`;
  return `${counted(count, "iteration")}, of which a usual one takes ${formatDuration(usual_ns)}; ${slow}` +
    (slow_period ? `, and one in every ${formatCount(slow_period)} takes longer.` : ".");
}

/**
 * @param {Iterations | undefined} loop
 * @param {Moments} moments
 */
export function showIterations(loop, moments) {
  byId("iterations").hidden = !loop;
  if (!loop) return;
  const { canvas } = paintedCanvas("iteration-chart", "The time of each iteration",
    (pen, width, height) => paintIterations(pen, width, height, loop));
  const columnAt = (/** @type {MouseEvent} */ { offsetX }) => {
    const number = 1 + (loop.count * (offsetX - ITERATION_CHART.left)) / (canvas.clientWidth - ITERATION_CHART.left);
    return iterationColumns(loop.spans, canvas.clientWidth)
      .find(({ first, count }) => first <= number && number < first + count);
  };
  /** @param {{start_ns: number, time_ns: number}} [one] */
  const linkOf = (one) => one && moments.between(one.start_ns, one.start_ns + one.time_ns);
  withTooltip(clickable(canvas, (event) => linkOf(columnAt(event)?.longest)), (event) => {
    const column = columnAt(event);
    return column && iterationTip(column);
  });
  const colours = [{ name: "Iteration", colour: "work" }, { name: "Among the slowest", colour: "waiting" }];
  fill(byId("iterations"), heading("Iterations", legend(colours.slice(0, loop.slow.length ? 2 : 1))),
    element("p", "summary", iterationsText(loop)), canvas,
    loop.slow.length > 0 && table([
      { title: "Slow", style: "name", cell: ({ number }) => `iteration ${formatCount(number)}` },
      { title: "Why", style: "name", cell: ({ cause }) => element("span", "", cause ?? "no one place explains it") },
      { title: "Start", cell: ({ start_ns }) => formatDuration(start_ns) },
      { title: "Duration", cell: ({ time_ns }) => formatDuration(time_ns) },
      { title: "Of the usual", cell: ({ time_ns }) => `${ratio(time_ns, loop.usual_ns).toFixed(1)}×` },
    ], loop.slow, SLOW_LINES, loop.slow_count, linkOf),
    note(`As rank ${loop.rank} goes through them. The dashes are at the usual time. Where iterations share a column, ` +
      "it shows their mean and their longest."));
}
