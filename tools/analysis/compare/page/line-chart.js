// Lines over the number of ranks, which lies on a logarithmic axis.

import { colourOf, paintedCanvas, roundStep } from "../../report/page/canvas.js";
import { legend } from "../../report/page/dom.js";
import { counted, formatCount } from "../../report/page/format.js";
import { withTooltip } from "../../report/page/tooltip.js";

/**
 * @typedef {object} Line
 * @property {string} name
 * @property {string} colour its name
 * @property {(number | null)[]} values one for each run
 * @property {boolean} [isIdeal]
 *
 * @typedef {object} Chart
 * @property {string} description
 * @property {number[]} ranks of each run, rising
 * @property {Line[]} lines
 * @property {(value: number) => string} format
 * @property {boolean} [isLogarithmic] for values that are all above 0
 */

const CHART_MARGIN = { left: 64, right: 24, top: 10, bottom: 34 };
const LEAST_LABEL_PITCH = 40;

/**
 * @param {Chart} chart
 * @returns {{ticks: number[], fractionOf: (value: number) => number}}
 */
function valueAxis({ lines, isLogarithmic }) {
  const values = lines.flatMap((line) => line.values.flatMap((value) => value ?? []));
  const most = Math.max(...values, Number.MIN_VALUE);
  if (isLogarithmic) {
    const low = Math.floor(Math.log2(Math.min(...values)));
    const pitch = Math.ceil((Math.log2(most) - low) / 6) || 1;
    const steps = Math.ceil((Math.log2(most) - low) / pitch) || 1;
    return {
      ticks: Array.from({ length: steps + 1 }, (_, index) => 2 ** (low + index * pitch)),
      fractionOf: (value) => (Math.log2(value) - low) / (steps * pitch),
    };
  }
  const step = roundStep(most / 6);
  const steps = Math.ceil(most / step) || 1;
  return {
    ticks: Array.from({ length: steps + 1 }, (_, index) => index * step),
    fractionOf: (value) => value / (steps * step),
  };
}

/**
 * @param {number[]} ranks
 * @param {number} width
 */
function columnsOf(ranks, width) {
  const span = Math.log(ranks[ranks.length - 1] / ranks[0]);
  const room = width - CHART_MARGIN.left - CHART_MARGIN.right;
  return ranks.map((count) => CHART_MARGIN.left + (room * Math.log(count / ranks[0])) / span);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Line} line
 * @param {[number, number][]} points
 */
function paintLine(pen, line, points) {
  pen.strokeStyle = pen.fillStyle = colourOf(line.colour);
  pen.lineWidth = line.isIdeal ? 1.5 : 2;
  pen.setLineDash(line.isIdeal ? [5, 4] : []);
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
  for (const [x, y] of line.isIdeal ? [] : points) {
    pen.beginPath();
    pen.arc(x, y, 3.5, 0, 2 * Math.PI);
    pen.fill();
  }
}

/**
 * @param {Chart} chart
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} height
 */
function paintChart(chart, pen, width, height) {
  const { left, right, top, bottom } = CHART_MARGIN;
  const { ticks, fractionOf } = valueAxis(chart);
  const columns = columnsOf(chart.ranks, width);
  const rowOf = (/** @type {number} */ value) => height - bottom - (height - bottom - top) * fractionOf(value);
  pen.fillStyle = colourOf("line");
  for (const tick of ticks) pen.fillRect(left, Math.round(rowOf(tick)), width - left - right, 1);
  pen.fillStyle = colourOf("muted");
  pen.textAlign = "right";
  for (const tick of ticks) pen.fillText(tick ? chart.format(tick) : "0", left - 10, rowOf(tick));
  pen.textAlign = "center";
  pen.fillText("ranks", (left + width - right) / 2, height - 6);
  let labelled = -Infinity;
  columns.forEach((x, index) => {
    if (x - labelled < LEAST_LABEL_PITCH) return;
    pen.fillText(formatCount(chart.ranks[index]), x, height - bottom + 14);
    labelled = x;
  });
  for (const line of chart.lines.slice().reverse()) {
    paintLine(pen, line, line.values.flatMap((value, index) =>
      (value === null ? [] : [/** @type {[number, number]} */ ([columns[index], rowOf(value)])])));
  }
}

/**
 * The plot and its legend.
 * @param {Chart} chart
 */
export function lineChart(chart) {
  const { canvas } = paintedCanvas("line-chart", chart.description, (...to) => paintChart(chart, ...to));
  withTooltip(canvas, (event) => {
    const distances = columnsOf(chart.ranks, canvas.clientWidth).map((x) => Math.abs(x - event.offsetX));
    const run = distances.indexOf(Math.min(...distances));
    return {
      title: counted(chart.ranks[run], "rank"),
      pairs: chart.lines.map(({ name, values }) => [values[run] === null ? "?" : chart.format(values[run]), name]),
    };
  });
  return [canvas, legend(chart.lines)];
}
