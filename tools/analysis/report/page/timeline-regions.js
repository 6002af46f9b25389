// Regions, as bands along the top of a row, with the outermost first.

import { colourOf } from "./canvas.js";

/** @import { Region, Row } from "./timeline-model.js" */
/** @import { View } from "./timeline-view.js" */

const TALLEST_BAND = 12;
const LOWEST_NAMED_BAND = 8;

/**
 * The bands leave the middle of the row to the names of calls. 0 if they would be too thin to see.
 * @param {View} view
 */
function bandHeight({ rowHeight, timeline: { regionLevels } }) {
  const height = Math.min(TALLEST_BAND, (0.37 * rowHeight) / regionLevels);
  return height < 2 ? 0 : height;
}

/**
 * @param {View} view
 * @param {Row} row
 * @param {number} time
 * @param {number} below the top of the row, in pixels
 * @returns {Region | undefined}
 */
export function regionAt(view, row, time, below) {
  const level = Math.floor(below / bandHeight(view));
  return row.regions.find(({ depth, start, end }) => depth === level && start <= time && time <= end);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Row} row
 * @param {number} top
 */
export function paintRegions(pen, view, row, top) {
  const height = bandHeight(view);
  if (!height || !row.regions.length) return;
  const [band, text] = [colourOf("muted"), colourOf("card")];
  pen.save();
  pen.font = pen.font.replace(/[\d.]+px/, `${height - 1}px`);
  for (const { depth, start, end, name } of row.regions) {
    if (end < view.from || start > view.to) continue;
    const left = view.xOf(Math.max(start, view.from));
    const width = view.xOf(Math.min(end, view.to)) - left;
    pen.fillStyle = band;
    pen.fillRect(left, top + depth * height, Math.max(width - 1, width / 2), height - 0.5);
    if (height < LOWEST_NAMED_BAND || width < 20 || pen.measureText(name).width > width - 8) continue;
    pen.fillStyle = text;
    pen.fillText(name, left + 4, top + (depth + 0.5) * height);
  }
  pen.restore();
}
