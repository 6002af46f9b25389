// The scaling plots: speedup, the POP factors, and the paths that grow in time and in calls.

import { byId, fill, heading } from "../../report/page/dom.js";
import { formatCount, formatDuration } from "../../report/page/format.js";
import { lineChart } from "./line-chart.js";
import { FACTORS, nameOfChange } from "./study.js";

/** @import { Chart } from "./line-chart.js" */
/** @import { Change, Costs, Run, Study } from "./study.js" */

const PATH_COLOURS = ["collective", "message", "completion", "one-sided", "io"];

/**
 * @param {string} id
 * @param {Chart} chart
 */
function showPlot(id, chart) {
  const lines = chart.lines.filter(({ values }) => values.some((value) => value !== null));
  byId(id).hidden = lines.every(({ isIdeal }) => isIdeal);
  if (!byId(id).hidden) fill(byId(id), heading(chart.description), ...lineChart({ ...chart, lines }));
}

/**
 * Paths that end alike are told apart by the innermost caller in which they differ.
 * @param {Change} change
 * @param {Change[]} shown
 */
function distinctName(change, shown) {
  const name = nameOfChange(change);
  const alike = shown.filter((other) => other !== change && nameOfChange(other) === name);
  const callers = alike.map(({ frames }) =>
    change.frames.slice().reverse().find((frame, index) => frame !== frames[frames.length - 1 - index]));
  return [name, ...new Set(callers.flatMap((caller) => caller ?? []))].join(", via ");
}

/**
 * @param {Change[]} changes
 * @param {Run[]} runs
 * @param {(costs: Costs) => number} amountOf
 */
function linesOfPaths(changes, runs, amountOf) {
  const shown = changes.slice(0, PATH_COLOURS.length);
  return shown.map((change, index) => ({
    name: distinctName(change, shown),
    colour: PATH_COLOURS[index],
    values: (change.by_run ?? []).map((costs, run) => amountOf(costs) / runs[run].ranks),
  }));
}

/** @param {Study} study */
export function showPlots({ runs, scaling, changes, growing_calls }) {
  const ranks = runs.map((run) => run.ranks);
  showPlot("speedup", {
    description: scaling === "weak" ? "Scaled speedup" : "Speedup",
    ranks,
    format: (value) => `${Number(value.toPrecision(3))}×`,
    isLogarithmic: true,
    lines: [
      { name: "Measured", colour: "accent", values: runs.map((run) => run.speedup || null) },
      { name: "Ideal", colour: "other", values: ranks.map((count) => count / ranks[0]), isIdeal: true },
    ],
  });
  showPlot("factors", {
    description: "Efficiency",
    ranks,
    format: (value) => `${Number(value.toFixed(1))}%`,
    lines: FACTORS.map(([key, name, colour]) =>
      ({ name, colour, values: runs.map(({ efficiency }) => efficiency[key] && 100 * efficiency[key]) })),
  });
  showPlot("times", {
    description: "Time on each rank, of the paths that scale worst",
    ranks,
    format: formatDuration,
    lines: linesOfPaths(changes.filter((one) => one.delta_ns > 0), runs, (costs) => costs.computing_ns + costs.mpi_ns),
  });
  showPlot("calls", {
    description: "Calls on each rank, of the paths that grow fastest",
    ranks,
    format: (value) => formatCount(Math.round(value)),
    lines: linesOfPaths(growing_calls ?? [], runs, (costs) => costs.count),
  });
  byId("times").classList.toggle("half", !byId("calls").hidden);
  byId("calls").classList.toggle("half", !byId("times").hidden);
}
