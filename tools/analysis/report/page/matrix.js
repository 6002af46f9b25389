// Who talks to whom, as a heat map.

import { ACTIVITIES } from "./activities.js";
import { channelsOf, colourOf, labelStep, paintedCanvas } from "./canvas.js";
import { byId, clickable, element, fill, heading, meter, note, rememberedSwitcher, table } from "./dom.js";
import { capitalized, counted, formatBytes, formatCount, formatOwner, formatPercent, ratio } from "./format.js";
import { withTooltip } from "./tooltip.js";

/** @import { Matrix, Profile, Traffic } from "./data.js" */
/** @import { Moments } from "./moments.js" */
/** @import { Tip } from "./tooltip.js" */

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(traffic: Traffic) => number} of
 * @property {(value: number) => string} format
 * @property {"heaviest" | "busiest"} pairs that have most of it
 */

/** @typedef {(isWanted: (from: number, to: number) => boolean) => string | undefined} PairLink */

const MAP_MARGIN = 50;
/** A map with more cells in a row takes the page's whole width. */
const MOST_CELLS_IN_HALF = 24;
const FILE_USER_LINES = 8;
export const HEAT_COLOURS = ["heat-low", "heat-middle", "heat-high"];
/** The scale is logarithmic where the largest cell is this many times the smallest. */
const LOGARITHMIC_SPREAD = 50;

/** @type {Measure[]} */
const MEASURES = [
  { name: "Bytes", of: (traffic) => traffic.bytes, format: formatBytes, pairs: "heaviest" },
  { name: "Messages", of: (traffic) => traffic.messages, format: formatCount, pairs: "busiest" },
];

/** @param {Matrix} matrix */
function cellsOf({ cells }) {
  /** @type {Map<number, Traffic>} */
  const found = new Map();
  for (let at = 0; at < cells.length; at += 3) found.set(cells[at], { messages: cells[at + 1], bytes: cells[at + 2] });
  return found;
}

/** @param {number[]} values */
function heatScale(values) {
  const high = Math.max(0, ...values);
  const least = Math.max(1, Math.min(...values));
  const logarithmic = high > LOGARITHMIC_SPREAD * least;
  /** @param {number} value */
  const heat = (value) =>
    logarithmic ? Math.log(Math.max(value, least) / least) / Math.log(high / least) : ratio(value, high);
  return { low: logarithmic ? least : 0, high, logarithmic, heat };
}

/**
 * @param {number[][]} stops
 * @param {number} heat from 0 to 1
 */
export function heatColour(stops, heat) {
  const place = Math.max(0, heat) * (stops.length - 1);
  const first = Math.min(Math.floor(place), stops.length - 2);
  return `rgb(${stops[first].map((low, channel) => low + (stops[first + 1][channel] - low) * (place - first)).join()})`;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Matrix} matrix
 * @param {number} pitch of the cells
 */
function paintMapAxes(pen, { side, block }, pitch) {
  const middle = MAP_MARGIN + (side * pitch) / 2;
  pen.fillStyle = colourOf("muted");
  const step = labelStep(pitch, side * block > 1000 ? 44 : 30);
  for (let cell = 0; cell < side; cell += step) {
    const at = MAP_MARGIN + (cell + 0.5) * pitch;
    pen.textAlign = "center";
    pen.fillText(String(cell * block), at, MAP_MARGIN - 10);
    pen.textAlign = "right";
    pen.fillText(String(cell * block), MAP_MARGIN - 5, at);
  }
  pen.textAlign = "center";
  pen.fillText("to rank", middle, 20);
  pen.rotate(-Math.PI / 2);
  pen.fillText("from rank", -middle, 6);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {number} width
 * @param {Matrix} matrix
 * @param {(cell: number) => number | undefined} heatOf
 */
function paintMap(pen, width, matrix, heatOf) {
  const { side } = matrix;
  const pitch = (width - MAP_MARGIN) / side;
  const gap = pitch > 24 ? 2 : pitch > 6 ? 1 : 0;
  const edge = (/** @type {number} */ index) =>
    Math.round((MAP_MARGIN + index * pitch) * devicePixelRatio) / devicePixelRatio;
  const stops = HEAT_COLOURS.map(channelsOf);
  const empty = colourOf("track");
  pen.fillStyle = empty;
  if (!gap) pen.fillRect(edge(0), edge(0), edge(side) - edge(0), edge(side) - edge(0));
  for (let from = 0; from < side; from++) {
    for (let to = 0; to < side; to++) {
      const heat = heatOf(from * side + to);
      if (heat === undefined && !gap) continue;
      pen.fillStyle = heat === undefined ? empty : heatColour(stops, heat);
      pen.fillRect(edge(to), edge(from), edge(to + 1) - edge(to) - gap, edge(from + 1) - edge(from) - gap);
    }
  }
  paintMapAxes(pen, matrix, pitch);
}

/**
 * @param {Matrix} matrix
 * @param {Map<number, Traffic>} cells
 * @param {number[]} cell its row and column
 * @returns {Tip}
 */
function cellTip({ side, block, size }, cells, [from, to]) {
  const ranks = (/** @type {number} */ cell) =>
    formatOwner({ rank: cell * block, last_rank: Math.min(size, (cell + 1) * block) - 1 });
  const { messages, bytes } = cells.get(from * side + to) ?? { messages: 0, bytes: 0 };
  return {
    title: capitalized(`${ranks(from)} → ${ranks(to)}`),
    pairs: [["Messages", formatCount(messages)], ["Bytes", formatBytes(bytes)]],
  };
}

/**
 * Bands along the row and the column of the cell under the pointer, and a frame round it.
 * @param {HTMLElement} canvas
 * @param {number} side
 * @param {(event: MouseEvent) => number[] | undefined} cellAt
 */
function withHighlight(canvas, side, cellAt) {
  const cross = element("div", "cross", ...["row", "column", "cell"].map((part) => element("span", part)));
  cross.hidden = true;
  cross.style.inset = `${MAP_MARGIN}px 0 0 ${MAP_MARGIN}px`;
  cross.style.setProperty("--pitch", `${100 / side}%`);
  /** @param {number[]} [cell] */
  function highlight(cell) {
    cross.hidden = !cell;
    ["--row", "--column"].forEach((name, axis) => cross.style.setProperty(name, String(cell?.[axis] ?? 0)));
  }
  canvas.addEventListener("pointermove", (event) => highlight(cellAt(event)));
  canvas.addEventListener("pointerdown", (event) => highlight(cellAt(event)));
  canvas.addEventListener("pointerleave", () => highlight());
  return element("div", "highlighted", canvas, cross);
}

/**
 * @param {Matrix} matrix
 * @param {Measure} measure
 * @param {PairLink} [linkOf] if there is a timeline
 */
function heatMap(matrix, measure, linkOf) {
  const { side, block } = matrix;
  const cells = cellsOf(matrix);
  const scale = heatScale([...cells.values()].map(measure.of));
  const { canvas } = paintedCanvas("heat-map", `${measure.name} from each rank to each other`, (pen, width) =>
    paintMap(pen, width, matrix, (cell) => {
      const traffic = cells.get(cell);
      return traffic && scale.heat(measure.of(traffic));
    }));
  /** @param {MouseEvent} event */
  function cellAt({ offsetX, offsetY }) {
    const pitch = (canvas.clientWidth - MAP_MARGIN) / side;
    const cell = [offsetY, offsetX].map((at) => Math.floor((at - MAP_MARGIN) / pitch));
    return cell.every((index) => index >= 0 && index < side) ? cell : undefined;
  }
  withTooltip(canvas, (event) => {
    const cell = cellAt(event);
    return cell && cellTip(matrix, cells, cell);
  });
  if (linkOf) {
    clickable(canvas, (event) => {
      const [row, column] = cellAt(event) ?? [];
      return linkOf((from, to) => Math.floor(from / block) === row && Math.floor(to / block) === column);
    });
  }
  return element("div", "", withHighlight(canvas, side, cellAt), element("div", "ramp", measure.format(scale.low),
    element("span", ""), measure.format(scale.high), scale.logarithmic && " (logarithmic)"));
}

/**
 * @param {Matrix} matrix
 * @param {Measure} measure
 * @param {PairLink} [linkOf]
 */
function matrixFigures(matrix, measure, linkOf) {
  const pairs = matrix[measure.pairs];
  return element("div", "dense",
    table([
      { title: "Reach", style: "name", cell: (reach) => reach.name },
      { title: measure.name, cell: (reach) => formatPercent(ratio(measure.of(reach), measure.of(matrix))) },
    ], matrix.reaches, matrix.reaches.length),
    table([
      { title: "Heaviest pairs", style: "name", cell: ({ from, to }) => `${from} → ${to}` },
      { title: measure.name, cell: (pair) => measure.format(measure.of(pair)) },
    ], pairs, pairs.length, pairs.length,
    (pair) => linkOf?.((from, to) => from === pair.from && to === pair.to)));
}

/** @param {Matrix} matrix */
function matrixNote({ messages, bytes, pairs, block }) {
  return note(`${counted(messages, "message")} with ${formatBytes(bytes)}, between ${counted(pairs, "pair")} of ranks.`,
    block > 1 && ` Aggregated: a cell sums ${block} × ${block} pairs.`);
}

/** @param {Matrix[]} all */
export function heaviestMatrix(all) {
  return all.reduce((most, next) => (next.bytes > most.bytes ? next : most));
}

/**
 * @param {Profile} profile
 * @param {Moments} moments
 */
function filesView({ all, file_users, file_user_count }, moments) {
  const most = file_users[0].bytes_read + file_users[0].bytes_written;
  return [
    table([
      { title: "Rank", style: "name", cell: formatOwner },
      { title: "", style: "bar",
        cell: (user) => meter([ratio(user.bytes_read, most), "message"], [ratio(user.bytes_written, most), "io"]) },
      { title: "Read", cell: (user) => formatBytes(user.bytes_read) },
      { title: "Written", cell: (user) => formatBytes(user.bytes_written) },
    ], file_users, FILE_USER_LINES, file_user_count,
    ({ rank }) => moments.ofCalls(rank, ({ activity }) => ACTIVITIES[activity].colour === "io", false)),
    note(`${counted(file_user_count, "rank")} read ${formatBytes(all.bytes_read)} from files, ` +
      `and wrote ${formatBytes(all.bytes_written)}.`),
  ];
}

/**
 * It opens on the kind of traffic that has most bytes.
 * @param {Matrix[]} all
 * @param {Profile} profile
 * @param {Moments} moments
 */
export function showMatrices(all, profile, moments) {
  const matrices = all.filter(({ pairs }) => pairs);
  const kinds = matrices.map(({ name, bytes }) => ({ name, bytes }));
  if (profile.file_user_count) kinds.push({ name: "Files", bytes: profile.all.bytes_read + profile.all.bytes_written });
  if (!kinds.length) {
    fill(byId("matrix"), heading("Who talks to whom"), note("No rank is seen to send to another."));
    return;
  }
  byId("matrix").classList.toggle("wide", matrices.some(({ side }) => side > MOST_CELLS_IN_HALF));
  const body = element("div", "");
  const first = kinds.reduce((most, { bytes }, index) => (bytes > kinds[most].bytes ? index : most), 0);
  const chosen = { kind: first, measure: MEASURES[0] };
  const measures = element("div", "");
  /** @param {Partial<typeof chosen>} change */
  function choose(change) {
    const { kind, measure } = Object.assign(chosen, change);
    const matrix = matrices[kind];
    if (!matrix) {
      fill(body, ...filesView(profile, moments));
      return;
    }
    /** @type {PairLink | undefined} */
    const linkOf = moments.timeline && ((isWanted) => moments.ofPair(isWanted, matrix === all[0]));
    const beside = element("div", "", measures, matrixFigures(matrix, measure, linkOf));
    fill(body, element("div", "map-and-figures", heatMap(matrix, measure, linkOf), beside), matrixNote(matrix));
  }
  fill(measures, rememberedSwitcher("matrix-measure", MEASURES.map(({ name }) => name),
    (index) => choose({ measure: MEASURES[index] })));
  const choice = rememberedSwitcher("matrix", kinds.map(({ name }) => name), (kind) => choose({ kind }), first);
  fill(byId("matrix"), heading("Who talks to whom", choice || note(kinds[0].name)), body);
}
