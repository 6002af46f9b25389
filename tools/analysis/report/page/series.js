// The course of a run that has totals: all ranks together, and the share of its time that each rank computes.

import { channelsOf, colourOf, labelStep, paintedCanvas, roundStep } from "./canvas.js";
import { byId, element, fillWithViews, legend, note } from "./dom.js";
import {
  capitalized, clamp, formatBytes, formatCount, formatDuration, formatMoment, formatOwner, formatPercent, ratio,
} from "./format.js";
import { HEAT_COLOURS, heatColour } from "./matrix.js";
import { stripShare } from "./timeline-model.js";
import { withTooltip } from "./tooltip.js";

/** @import { Run, Series } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Tip } from "./tooltip.js" */

/**
 * @typedef {object} SeriesMeasure
 * @property {string} name
 * @property {{name: string, colour: string, of: (series: Series, slice: number) => number}[]} parts from the bottom up
 * @property {(highest: number) => number} step between the lines of the axis
 * @property {(value: number) => string} format
 */

const SERIES_CHART = { left: 84, top: 8, bottom: 22 };
const SERIES_ROW_HEIGHT = 22;
const TALLEST_SERIES_ROWS = 320;

/** @type {(series: Series, slice: number) => number} */
const shareInMpi = ({ mpi_ns, thread_ns }, slice) => Math.min(1, ratio(mpi_ns[slice], thread_ns[slice]));

/** @type {(series: Series, slice: number) => number} */
const sharePolling = (series, slice) =>
  Math.min(1 - shareInMpi(series, slice), ratio(series.polling_ns[slice], series.thread_ns[slice]));

/** @type {SeriesMeasure[]} */
const SERIES_MEASURES = [
  { name: "Time", step: () => 0.25, format: (share) => `${Math.round(100 * share)}%`, parts: [
    { name: "Computing", colour: "work", of: (series, slice) =>
      (series.thread_ns[slice] > 0 ? 1 - shareInMpi(series, slice) - sharePolling(series, slice) : 0) },
    { name: "Between failed polls", colour: "waiting", of: sharePolling },
    { name: "In MPI", colour: "other", of: shareInMpi }] },
  { name: "Calls", step: (highest) => roundStep(highest / 4), format: (rate) => `${formatCount(rate)}/s`, parts: [
    { name: "Calls a second", colour: "accent",
      of: ({ calls, slice_ns }, slice) => (1e9 * calls[slice]) / slice_ns }] },
  { name: "Bytes", step: (highest) => labelStep(1, highest / 4), format: (rate) => `${formatBytes(rate)}/s`, parts: [
    { name: "Bytes sent a second", colour: "message",
      of: ({ bytes_sent, slice_ns }, slice) => (1e9 * bytes_sent[slice]) / slice_ns }] },
];

/**
 * Where a slice begins, on a whole pixel.
 * @param {Series} series
 * @param {number} width of the canvas
 * @param {number} slice
 */
function sliceEdge({ calls }, width, slice) {
  return Math.round(SERIES_CHART.left + ((width - SERIES_CHART.left) * slice) / calls.length);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} y
 * @param {Series} series
 */
function paintSeriesTimes(pen, width, y, series) {
  const { start_ns, slice_ns, calls } = series;
  const end = start_ns + slice_ns * calls.length;
  const step = roundStep((90 * (end - start_ns)) / Math.max(1, width - SERIES_CHART.left));
  pen.textAlign = "center";
  pen.fillStyle = colourOf("muted");
  for (let tick = 0, first = Math.ceil(start_ns / step); tick * 30 < width; tick++) {
    const x = sliceEdge(series, width, ((first + tick) * step - start_ns) / slice_ns);
    if (x < width - 24) pen.fillText(formatMoment((first + tick) * step, step, end), x, y);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} height
 * @param {Series} series
 * @param {SeriesMeasure} measure
 */
function paintSeries(pen, width, height, series, { parts, step, format }) {
  const { left, top, bottom } = SERIES_CHART;
  const floor = height - bottom;
  const columns = series.calls.map((_, slice) => parts.map(({ of }) => Math.max(0, of(series, slice))));
  const highest = Math.max(1, ...columns.map((values) => values.reduce((sum, value) => sum + value)));
  const scale = (floor - top) / highest;
  pen.textAlign = "right";
  for (let value = 0; value <= highest; value += step(highest)) {
    pen.fillStyle = colourOf("line");
    pen.fillRect(left, Math.round(floor - value * scale), width - left, 1);
    pen.fillStyle = colourOf("muted");
    pen.fillText(format(value), left - 8, floor - value * scale);
  }
  const colours = parts.map(({ colour }) => colourOf(colour));
  columns.forEach((values, slice) => {
    const x = sliceEdge(series, width, slice);
    let y = floor;
    values.forEach((value, part) => {
      pen.fillStyle = colours[part];
      y -= value * scale;
      pen.fillRect(x, y, sliceEdge(series, width, slice + 1) - x, value * scale);
    });
  });
  paintSeriesTimes(pen, width, floor + 12, series);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} height
 * @param {Series} series
 */
function paintSeriesRows(pen, width, height, series) {
  const pitch = height / series.rows.length;
  const stops = HEAT_COLOURS.map(channelsOf);
  const stride = labelStep(pitch, 14);
  pen.textAlign = "right";
  series.rows.forEach((row, index) => {
    const y = Math.round(index * pitch);
    const tall = Math.round((index + 1) * pitch) - y - (pitch > 6 ? 1 : 0);
    [...row.shares].forEach((digit, slice) => {
      if (digit === ".") return;
      const x = sliceEdge(series, width, slice);
      pen.fillStyle = heatColour(stops, 1 - stripShare(digit));
      pen.fillRect(x, y, sliceEdge(series, width, slice + 1) - x, tall);
    });
    pen.fillStyle = colourOf("muted");
    if (index % stride === 0) pen.fillText(`rank ${row.rank}`, SERIES_CHART.left - 8, Math.max(6, y + pitch / 2));
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Series} series
 * @param {(slice: number, down: number) => Tip["pairs"] | undefined} describe `down` is from 0 to 1
 */
function withSliceTooltip(canvas, series, describe) {
  const { start_ns, slice_ns, calls } = series;
  return withTooltip(canvas, ({ offsetX, offsetY }) => {
    const slice = Math.floor((calls.length * (offsetX - SERIES_CHART.left)) / (canvas.clientWidth - SERIES_CHART.left));
    const pairs = slice >= 0 && slice < calls.length ? describe(slice, offsetY / canvas.clientHeight) : undefined;
    const end = start_ns + (slice + 1) * slice_ns;
    const title = `${formatMoment(end - slice_ns, slice_ns, end)} to ${formatMoment(end, slice_ns)}`;
    return pairs && { title, pairs };
  });
}

/**
 * @param {Series} series
 * @param {SeriesMeasure} measure
 */
function seriesChart(series, measure) {
  const { canvas } = paintedCanvas("series-chart", `${measure.name} of all ranks over the run`,
    (pen, width, height) => paintSeries(pen, width, height, series, measure));
  return withSliceTooltip(canvas, series, (slice) => [
    ["In MPI", formatPercent(shareInMpi(series, slice))],
    ["Between failed polls", formatPercent(sharePolling(series, slice))],
    ["Calls", formatCount(series.calls[slice])],
    ["Sent", formatBytes(series.bytes_sent[slice])],
  ]);
}

/** @param {Series} series */
function seriesRows(series) {
  const { rows } = series;
  const { canvas } = paintedCanvas("series-rows", "The share of its time that each rank computes, over the run",
    (pen, width, height) => paintSeriesRows(pen, width, height, series));
  canvas.style.height = `${Math.min(rows.length * SERIES_ROW_HEIGHT, TALLEST_SERIES_ROWS)}px`;
  return withSliceTooltip(canvas, series, (slice, down) => {
    const row = rows[clamp(Math.floor(down * rows.length), 0, rows.length - 1)];
    if (row.shares[slice] === ".") return undefined;
    return [[capitalized(formatOwner(row)), `${Math.round(100 - 100 * stripShare(row.shares[slice]))}% computing`]];
  });
}

/**
 * @param {Series | undefined} series
 * @param {Run} run
 */
export function showSeries(series, { selection }) {
  byId("series").hidden = !series;
  if (!series) return;
  const rows = seriesRows(series);
  const ramp = element("div", "ramp", "Computing: 0%", element("span", ""), "100%");
  const whose = "calls" in selection ? "all calls, selected or not," : "the calls";
  /** @type {[string, () => Child[]][]} */
  const views = SERIES_MEASURES.map((measure) => [measure.name, () => [
    legend(measure.parts), seriesChart(series, measure), rows, ramp,
    note(`The totals of ${whose} in slices of ${formatDuration(series.slice_ns)}.`),
  ]]);
  fillWithViews("series", "Over time", views);
}
