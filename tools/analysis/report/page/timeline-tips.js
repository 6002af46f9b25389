// What lies under the pointer in the timeline.

import { ACTIVITIES } from "./activities.js";
import { element } from "./dom.js";
import {
  capitalized, clamp, formatBytes, formatCount, formatDuration, formatMoment, formatOwner, formatPercent,
} from "./format.js";
import { regionAt } from "./timeline-regions.js";
import { AXIS_HEIGHT } from "./timeline-view.js";

/** @import { Arrow, Region, Row } from "./timeline-model.js" */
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
 * @param {Row} row
 * @param {number} index
 * @returns {Tip}
 */
function callTip(row, index) {
  const { call, args, on, site, error, unfinished, folded } = row.captions[index];
  const pairs = timePairs(row.starts[index], row.ends[index]);
  const length = row.ends[index] - row.starts[index];
  if (unfinished) pairs[1] = ["Duration", "never returned"];
  if (folded) pairs.push(["Folded calls", formatCount(folded)], ["Mean", formatDuration(length / folded)]);
  if (on) pairs.push(["On", on]);
  if (site) pairs.push(["Called from", site]);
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
 * @returns {Tip | undefined}
 */
export function timelineTip(view, arrows, summed, { offsetX: x, offsetY: y }) {
  const row = view.timeline.rows[Math.floor(view.rowAt(y))];
  if (!row || x < view.left || y < AXIS_HEIGHT) return undefined;
  const time = view.timeAt(x);
  const region = regionAt(view, row, time, (view.rowAt(y) % 1) * view.rowHeight);
  if (region) return regionTip(row, region);
  const call = row.callAt(time, (POINTER_SLACK * view.span) / view.width);
  const central = Math.abs((view.rowAt(y) % 1) - 0.5) < 0.2;
  const arrow = arrows.find((one) => distanceFrom(view.endsOf(one), x, y) <= POINTER_SLACK);
  if (arrow && !(central && call >= 0)) return arrowTip(view, arrow);
  if (call >= 0) return callTip(row, call);
  return summed ? sliceTip(row, time) : gapTip(row, time);
}
