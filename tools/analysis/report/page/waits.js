// Who makes whom wait, and how each rank spends its time.

import { activityColour, callName } from "./activities.js";
import { colourOf, labelStep, paintedCanvas, paintTimeLevels } from "./canvas.js";
import { byId, clickable, element, fill, fillWithViews, heading, legend, meter, note, table } from "./dom.js";
import { capitalized, counted, formatDuration, formatOwner, formatPercent, ratio } from "./format.js";
import { withTooltip } from "./tooltip.js";

/** @import { RankTimes, Waits } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Moments } from "./moments.js" */
/** @import { Tip } from "./tooltip.js" */

const WAIT_LINES = 4;
const RANK_CHART = { left: 58, top: 8, bottom: 20 };

/** @type {{name: string, colour: string, time: (rank: RankTimes) => number}[]} */
const RANK_PARTS = [
  { name: "Computing", colour: "work", time: (rank) => rank.compute_ns },
  { name: "Waiting for others", colour: "waiting", time: (rank) => rank.waited_ns ?? 0 },
  { name: "Rest of MPI and polling", colour: "other",
    time: (rank) => Math.max(0, rank.mpi_ns + rank.polling_ns - (rank.waited_ns ?? 0)) },
];

/**
 * Totals do not tell waiting from the rest of MPI.
 * @param {RankTimes} rank
 */
function rankPartsOf({ waited_ns }) {
  return waited_ns === undefined ? [RANK_PARTS[0], { ...RANK_PARTS[2], name: "In MPI or polling" }] : RANK_PARTS;
}

/**
 * @param {Waits} waits
 * @param {Moments} moments
 */
function causesView({ causes, cause_count, wait_ns, verdict, lacks_cores }, moments) {
  const limit = verdict ? note("Waits that never ended are not among these.")
    : lacks_cores && note("The ranks were often off their cores, so the scheduler decides much of this.");
  if (!causes.length) {
    return [note(verdict ? "No wait for another rank has ended." : "No rank is seen to wait for another.")];
  }
  return [table([
    { title: "Late", style: "name", cell: formatOwner },
    { title: "At", style: "name", cell: (cause) => element("div", "", callName(cause),
      cause.site && element("span", "note", ` in ${cause.site}`),
      note(`${cause.kind}; ${counted(cause.count, "wait")} of ${cause.victims ?? "others"}`),
      cause.delayed_in && note(`delayed in ${cause.delayed_in}`, cause.sampled && `, mostly in ${cause.sampled}`)) },
    { title: "", style: "bar", cell: (cause) => meter([ratio(cause.wait_ns, wait_ns), "waiting"]) },
    { title: "Cost", cell: (cause) => formatDuration(cause.wait_ns) },
  ], causes, WAIT_LINES, cause_count, (cause) => moments.of(cause) ?? moments.ofStep(cause)), limit];
}

/**
 * @param {NonNullable<Waits["path"]>} path
 * @param {Moments} moments
 */
function pathView(path, moments) {
  const length = path.compute_ns + path.mpi_ns;
  return [
    table([
      { title: "On", style: "name", cell: formatOwner },
      { title: "Up to and in", style: "name", cell: callName },
      { title: "", style: "bar", cell: (step) =>
        meter([ratio(step.compute_ns, length), "work"], [ratio(step.mpi_ns, length), activityColour(step)]) },
      { title: "Computing", cell: (step) => formatDuration(step.compute_ns) },
      { title: "In MPI", cell: (step) => formatDuration(step.mpi_ns) },
    ], path.steps, WAIT_LINES + 1, path.step_count, (step) => moments.ofStep(step)),
    note(`The chain of work that sets the run's length takes ${formatDuration(length)}, ` +
      `${formatPercent(ratio(path.compute_ns, length))} of it computing.`),
  ];
}

/**
 * @param {Waits} waits
 * @param {Moments} moments
 */
export function showWaits(waits, moments) {
  const { path } = waits;
  /** @type {[string, () => Child[]][]} */
  const views = [["Causes", () => causesView(waits, moments)]];
  if (path) views.push(["Critical path", () => pathView(path, moments)]);
  fillWithViews("waits", "Who is late", views);
}

/**
 * @param {RankTimes} rank
 * @returns {Tip}
 */
export function rankTip(rank) {
  /** @type {[string, string][]} */
  const pairs = rankPartsOf(rank).map(({ name, time }) => [name, formatDuration(time(rank))]);
  if (rank.compute_cpu_ns !== undefined) pairs.splice(1, 0, ["of that on a CPU", formatDuration(rank.compute_cpu_ns)]);
  if (rank.polling_ns) pairs.push(["Between failed polls", formatDuration(rank.polling_ns)]);
  if (rank.caused_ns !== undefined) pairs.push(["Others wait for it", formatDuration(rank.caused_ns)]);
  return { title: capitalized(formatOwner(rank)) + (rank.last_rank ? ", on average" : ""), pairs };
}

/**
 * Where there are more ranks than columns, each column shows its busiest, so that a straggler stays in sight.
 * @param {RankTimes[]} ranks
 * @param {number} width of the chart
 */
function rankColumns(ranks, width) {
  const step = Math.ceil(ranks.length / Math.max(1, (width - RANK_CHART.left) / 2));
  return Array.from({ length: Math.ceil(ranks.length / step) }, (_, column) =>
    ranks.slice(column * step, (column + 1) * step).reduce((a, b) => (b.compute_ns > a.compute_ns ? b : a)));
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {number} height
 * @param {RankTimes[]} ranks
 */
function paintRanks(pen, width, height, ranks) {
  const { left, top, bottom } = RANK_CHART;
  const floor = height - bottom;
  const longest = Math.max(1, ...ranks.map((rank) => rank.compute_ns + rank.mpi_ns + rank.polling_ns));
  const scale = (floor - top) / longest;
  paintTimeLevels(pen, { left, width, floor, scale }, longest, 5);
  const columns = rankColumns(ranks, width);
  const pitch = (width - left) / columns.length;
  const edge = (/** @type {number} */ index) => Math.round(left + index * pitch);
  const gap = pitch < 5 ? 0 : Math.max(1, Math.round(pitch * 0.2), Math.round(pitch - 72));
  const colours = RANK_PARTS.map(({ colour }) => colourOf(colour));
  columns.forEach((rank, index) => {
    let y = floor;
    RANK_PARTS.forEach(({ time }, part) => {
      pen.fillStyle = colours[part];
      y -= time(rank) * scale;
      pen.fillRect(edge(index) + (gap >> 1), y, edge(index + 1) - edge(index) - gap, time(rank) * scale);
    });
  });
  pen.textAlign = "center";
  pen.fillStyle = colourOf("muted");
  const stride = labelStep((width - left) / ranks.length, 44);
  for (let index = 0; index < ranks.length; index += stride) {
    pen.fillText(String(ranks[index].rank), left + ((index + 0.5) * (width - left)) / ranks.length, floor + 12);
  }
}

/**
 * @param {RankTimes[]} ranks
 * @param {Moments} moments
 */
export function showRanks(ranks, moments) {
  if (!ranks.some((rank) => rank.compute_ns + rank.mpi_ns > 0)) {
    fill(byId("ranks"), heading("Time by rank"), note("There are no times to show."));
    return;
  }
  const { canvas } = paintedCanvas("rank-chart", "Each rank's time computing, waiting and otherwise in MPI",
    (pen, width, height) => paintRanks(pen, width, height, ranks));
  /** @param {MouseEvent} event */
  function rankAt({ offsetX }) {
    const columns = rankColumns(ranks, canvas.clientWidth);
    const along = (offsetX - RANK_CHART.left) / (canvas.clientWidth - RANK_CHART.left);
    return columns[Math.floor(along * columns.length)];
  }
  withTooltip(canvas, (event) => rankAt(event) && rankTip(rankAt(event)));
  if (moments.timeline) clickable(canvas, (event) => rankAt(event) && moments.ofRank(rankAt(event).rank));
  fill(byId("ranks"), heading("Time by rank", legend(rankPartsOf(ranks[0]))), canvas,
    ranks.length > 128 && note("Where ranks share a column, it shows the one that computes longest."));
}
