// What lies under the pointer in the timeline.

import { ACTIVITIES } from "./activities.js";
import { element } from "./dom.js";
import {
  capitalized, clamp, formatBytes, formatCount, formatDuration, formatMoment, formatOwner, formatPercent,
} from "./format.js";
import { regionAt } from "./timeline-regions.js";
import { AXIS_HEIGHT } from "./timeline-view.js";

/** @import { Paths } from "./data.js" */
/** @import { Arrow, Region, Row, Timeline, Wait } from "./timeline-model.js" */
/** @import { View } from "./timeline-view.js" */
/** @import { Tip } from "./tooltip.js" */

/** How many pixels the pointer may be off. */
const POINTER_SLACK = 3;

const FOLD_NOTE = "These calls are drawn as one. They were spread over the time between the two single polls " +
  "around them.";

/**
 * @param {number} start
 * @param {number} end
 * @returns {[string, string][]}
 */
function timePairs(start, end) {
  return [["Start", formatMoment(start, 1)], ["Duration", formatDuration(end - start)]];
}

/**
 * The innermost function comes first.
 * @param {string} label
 * @param {Paths | undefined} paths
 * @param {{path?: number, site?: string}} call
 * @returns {[string, string][]}
 */
function pathPairs(label, paths, { path = -1, site }) {
  const places = site ? [site] : [];
  for (let step = path; paths && step >= 0; step = paths.steps[step][1]) {
    places.push(paths.places[paths.steps[step][0]]);
  }
  return places.length ? [[label, places.join(" < ")]] : [];
}

/**
 * As in "500 µs for rank 2 to enter MPI_Allreduce".
 * @param {Wait} wait
 */
export function waitText({ start, end, late, cause }) {
  return `${formatDuration(end - start)} for ${formatOwner(late)} to enter ${cause.call} (${cause.kind})`;
}

/**
 * @param {Timeline} timeline
 * @param {Tip | undefined} tip of what lies there
 * @param {Wait | undefined} wait
 * @returns {(Tip & {wait?: Wait}) | undefined}
 */
function withWait({ latePaths }, tip, wait) {
  if (!tip || !wait) return tip;
  /** @type {Tip["pairs"]} */
  const pairs = [...tip.pairs.slice(0, 2), ["Waited", waitText(wait)], ...tip.pairs.slice(2)];
  for (const [label, path] of pathPairs(`Rank ${wait.late.rank}'s call from`, latePaths, wait.cause)) {
    pairs.push([label, pairs.some(([, own]) => own === path) ? "the same path" : path]);
  }
  return { ...tip, pairs, wait };
}

/**
 * @param {Timeline} timeline
 * @param {Row} row
 * @param {number} index
 * @returns {Tip}
 */
function callTip({ data }, row, index) {
  const { call, args, on, error, unfinished, folded } = row.captions[index];
  const pairs = timePairs(row.starts[index], row.ends[index]);
  const length = row.ends[index] - row.starts[index];
  if (unfinished) pairs[1] = ["Duration", "never returned"];
  if (folded) pairs.push(["Folded calls", formatCount(folded)], ["Mean", formatDuration(length / folded)]);
  if (on) pairs.push(["On", on]);
  pairs.push(...pathPairs("Called from", data.paths, row.captions[index]));
  if (error) pairs.push(["Failed with", error]);
  const note = folded ? element("span", "", FOLD_NOTE) : args && element("code", "", args);
  return { title: `${call} on ${formatOwner(row.owner)}`, pairs, notes: [note] };
}

/**
 * @param {Row} row
 * @param {Region} region
 * @returns {Tip}
 */
function regionTip({ owner }, { name, start, end }) {
  return { title: `${name} on ${formatOwner(owner)}`, pairs: timePairs(start, end) };
}

/**
 * @param {Row} row
 * @param {number} time
 * @returns {Tip | undefined}
 */
function gapTip(row, time) {
  const next = row.firstCallFrom(time);
  if (next === 0 || next === row.starts.length) return undefined;
  const pairs = timePairs(row.ends[next - 1], row.starts[next]);
  pairs.push(["After", row.captions[next - 1].call], ["Before", row.captions[next].call]);
  return { title: `${capitalized(formatOwner(row.owner))} between calls`, pairs };
}

/**
 * @param {Row} row
 * @param {number} time
 * @returns {Tip}
 */
function sliceTip(row, time) {
  const slice = Math.floor(row.sliceAt(time));
  const start = row.slicesStart + slice * row.sliceWidth;
  const pairs = timePairs(start, start + row.sliceWidth);
  ACTIVITIES.forEach(({ name }, activity) => {
    if (row.share(activity, slice)) pairs.push([name, formatPercent(row.share(activity, slice))]);
  });
  return { title: `Summed calls of ${formatOwner(row.owner)}`, pairs };
}

/**
 * @param {View} view
 * @param {Arrow} arrow
 * @returns {Tip}
 */
function arrowTip({ timeline: { rows } }, { from, to, sent, received, bytes, tag }) {
  return {
    title: `Message from ${formatOwner(rows[from].owner)} to ${formatOwner(rows[to].owner)}`,
    pairs: [["Size", formatBytes(bytes)], ["Tag", String(tag)], ["Sent", formatMoment(sent, 1)],
      ["Received after", formatDuration(received - sent)]],
  };
}

/**
 * @param {number[]} ends of a line
 * @param {number} x
 * @param {number} y
 */
function distanceFrom([tailX, tailY, headX, headY], x, y) {
  const across = headX - tailX;
  const down = headY - tailY;
  const along = clamp(((x - tailX) * across + (y - tailY) * down) / (across ** 2 + down ** 2 || 1), 0, 1);
  return Math.hypot(tailX + along * across - x, tailY + along * down - y);
}

/**
 * An arrow comes first, except in the middle of a row, where arrows end and calls are pointed at.
 * @param {View} view
 * @param {Arrow[]} arrows those that are drawn
 * @param {boolean} summed whether some calls are only in slices
 * @param {MouseEvent} event
 * @returns {(Tip & {wait?: Wait}) | undefined}
 */
export function timelineTip(view, arrows, summed, { offsetX: x, offsetY: y }) {
  const { timeline } = view;
  const row = timeline.rows[Math.floor(view.rowAt(y))];
  if (!row || x < view.left || y < AXIS_HEIGHT) return undefined;
  const time = view.timeAt(x);
  const region = regionAt(view, row, time, (view.rowAt(y) % 1) * view.rowHeight);
  if (region) return regionTip(row, region);
  const call = row.callAt(time, (POINTER_SLACK * view.span) / view.width);
  const central = Math.abs((view.rowAt(y) % 1) - 0.5) < 0.2;
  const arrow = arrows.find((one) => distanceFrom(view.endsOf(one), x, y) <= POINTER_SLACK);
  if (arrow && !(central && call >= 0)) return arrowTip(view, arrow);
  // A row of several ranks has the waits of them all.
  const around = row.owner.last_rank ? undefined : row.waitIn(time, time);
  if (call < 0) return withWait(timeline, summed ? sliceTip(row, time) : gapTip(row, time), around);
  return withWait(timeline, callTip(timeline, row, call), row.waitIn(row.starts[call], row.ends[call]));
}
