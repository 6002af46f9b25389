// What the timeline singles out: the moment that a link has led to, and the wait under the pointer.

import { colourOf } from "./canvas.js";
import { clamp } from "./format.js";
import { AXIS_HEIGHT } from "./timeline-view.js";

/** @import { Wait } from "./timeline-model.js" */
/** @import { View } from "./timeline-view.js" */

/**
 * Draws a line that shows on any colour.
 * @param {CanvasRenderingContext2D} pen
 * @param {Path2D} path
 * @param {{colour: string, width: number, casing: number}} [line] `casing` is how opaque its rim is
 */
export function strokeCased(pen, path, { colour, width, casing } = { colour: "mark", width: 2.5, casing: 1 }) {
  pen.strokeStyle = colourOf("card");
  pen.lineWidth = width + 2;
  pen.globalAlpha = casing;
  pen.stroke(path);
  pen.strokeStyle = colourOf(colour);
  pen.lineWidth = width;
  pen.globalAlpha = 1;
  pen.stroke(path);
}

/**
 * @param {View} view
 * @param {number[]} times from and to
 * @param {number[]} rows the first, and the one after the last
 */
function outlineOf(view, times, rows) {
  const [left, right] = times.map((time) => clamp(view.xOf(time), -9, view.left + view.width + 9));
  const [top, bottom] = rows.map((row) => clamp(view.yOf(row), AXIS_HEIGHT, AXIS_HEIGHT + view.height));
  const path = new Path2D();
  if (bottom > top) path.rect(left - 1, top + 1, right - left + 2, Math.max(2, bottom - top - 2));
  return path;
}

/**
 * Frames the wait, and joins its end to the late rank's call.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Wait} wait
 */
function paintWait(pen, view, { start, end, row, lateRow }) {
  const path = outlineOf(view, [start, end], [row, row + 1]);
  if (lateRow >= 0) {
    const x = view.xOf(end) + 1;
    const y = view.yOf(lateRow + 0.5);
    path.moveTo(x, view.yOf(row + 0.5));
    path.lineTo(x, y);
    for (const radius of [4, 2]) {
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    }
  }
  strokeCased(pen, path);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 */
export function paintMarks(pen, view) {
  const { mark, pointedWait } = view;
  if (mark?.wait) paintWait(pen, view, mark.wait);
  else if (mark) strokeCased(pen, outlineOf(view, [mark.from, mark.to], mark.rows));
  if (pointedWait) paintWait(pen, view, pointedWait);
}
