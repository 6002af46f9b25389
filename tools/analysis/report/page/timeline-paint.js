// Draws the timeline. Each column of pixels is shared out among what happens in its time, so that calls too short
// to see still count for what they take.

import { ACTIVITIES, COMPUTING } from "./activities.js";
import { channelsOf, colourOf, labelStep, roundStep } from "./canvas.js";
import { Coverage } from "./coverage.js";
import { clamp, formatCount, formatMoment, formatOwner } from "./format.js";
import { paintMarks, strokeCased } from "./timeline-marks.js";
import { paintRegions } from "./timeline-regions.js";
import { AXIS_HEIGHT } from "./timeline-view.js";

/** @import { Arrow, Row } from "./timeline-model.js" */
/** @import { View } from "./timeline-view.js" */

const LABEL_HEIGHT = 14;
const ARROW_HEAD = 6;

/** @param {View} view */
function rowGap({ rowHeight }) {
  return rowHeight < 6 ? 0 : Math.min(8, Math.round(rowHeight / 6));
}

/**
 * Stacks each column's activities from the bottom of the band.
 * @param {ImageData} image
 * @param {{top: number, bottom: number, shares: Coverage, sharers: number}} band
 * @param {number[][]} colours of the activities, then of computing
 */
function paintBand({ data, width, height }, { top, bottom, shares, sharers }, colours) {
  const lines = bottom - top;
  const first = Math.max(0, bottom - height);
  const last = Math.min(lines, bottom);
  for (let x = 0; x < width; x++) {
    let activity = 0;
    let level = (shares.at(0, x) * lines) / sharers;
    for (let line = first; line < last; line++) {
      let red = 0, green = 0, blue = 0;
      for (let filled = line; filled < line + 1;) {
        while (level <= filled) {
          activity++;
          level = activity < ACTIVITIES.length ? level + (shares.at(activity, x) * lines) / sharers : Infinity;
        }
        const until = Math.min(level, line + 1);
        red += (until - filled) * colours[activity][0];
        green += (until - filled) * colours[activity][1];
        blue += (until - filled) * colours[activity][2];
        filled = until;
      }
      const at = 4 * ((bottom - 1 - line) * width + x);
      data[at] = red;
      data[at + 1] = green;
      data[at + 2] = blue;
      data[at + 3] = 255;
    }
  }
}

/**
 * Rows that are thinner than a pixel share one.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 */
function paintRows(pen, view) {
  const pixels = (/** @type {number} */ length) => Math.round(length * devicePixelRatio);
  const image = pen.createImageData(pixels(view.width), pixels(view.height));
  const colours = [...ACTIVITIES, COMPUTING].map(({ colour }) => channelsOf(colour));
  const shares = new Coverage(ACTIVITIES.length, image.width);
  const gap = pixels(rowGap(view) / 2);
  const edge = (/** @type {number} */ row) => pixels(view.yOf(row) - AXIS_HEIGHT);
  const { rows } = view.timeline;
  for (let row = Math.floor(view.firstRow); row < rows.length && edge(row) < image.height;) {
    const band = { top: edge(row) + gap, bottom: 0, shares, sharers: 0 };
    shares.clear();
    for (; row < rows.length && band.bottom <= Math.max(0, band.top); band.sharers++) {
      rows[row].measure(shares, view.from, view.to);
      band.bottom = edge(++row) - gap;
    }
    shares.finish();
    paintBand(image, band, colours);
  }
  pen.putImageData(image, pixels(view.left), pixels(AXIS_HEIGHT));
}

/**
 * Nothing is known of a row before its first call and after its last.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Row} row
 * @param {number} top
 */
function clearUnknown(pen, view, row, top) {
  const [start, end] = [row.start, row.end].map((time) => view.xOf(clamp(time, view.from, view.to)));
  pen.clearRect(0, top, Math.floor(start), view.rowHeight);
  pen.clearRect(Math.ceil(end), top, view.width, view.rowHeight);
}

/**
 * Names the calls that are wide enough, and parts them from their neighbours.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Row} row
 * @param {number} top
 * @param {{edge: string, text: string}} colours
 */
function paintCallNames(pen, view, row, top, colours) {
  const shortest = (6 * view.span) / view.width;
  for (let call = row.firstCallFrom(view.from); call < row.starts.length && row.starts[call] < view.to; call++) {
    if (row.ends[call] - row.starts[call] < shortest) continue;
    const left = Math.max(view.xOf(row.starts[call]), view.left - 1);
    const room = Math.min(view.xOf(row.ends[call]), view.left + view.width) - left - 10;
    pen.fillStyle = colours.edge;
    pen.fillRect(left, top + rowGap(view) / 2, 0.5, view.rowHeight - rowGap(view));
    if (room < 16 || view.rowHeight < LABEL_HEIGHT) continue;
    const { call: name, unfinished, folded } = row.captions[call];
    const full = folded ? `${name} × ${formatCount(folded)}` : name;
    const text = [unfinished ? `${name}, never returned` : full, name, name.replace(/^MPI_/, "")]
      .find((candidate) => pen.measureText(candidate).width <= room);
    pen.fillStyle = colours.text;
    if (text) pen.fillText(text, left + 6, top + view.rowHeight / 2);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Arrow[]} arrows
 */
function paintArrows(pen, view, arrows) {
  const shafts = new Path2D();
  const heads = new Path2D();
  const size = Math.min(ARROW_HEAD, view.rowHeight / 2);
  for (const arrow of arrows) {
    const [tailX, tailY, x, y] = view.endsOf(arrow);
    const angle = Math.atan2(y - tailY, x - tailX);
    shafts.moveTo(tailX, tailY);
    shafts.lineTo(x, y);
    heads.moveTo(x, y);
    for (const turn of [-0.4, 0.4]) heads.lineTo(x - size * Math.cos(angle + turn), y - size * Math.sin(angle + turn));
    heads.closePath();
  }
  shafts.addPath(heads);
  strokeCased(pen, shafts, { colour: "ink", width: 1, casing: 0.6 });
  pen.fillStyle = colourOf("ink");
  pen.fill(heads);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 */
function paintTimeAxis(pen, view) {
  const step = roundStep((view.span * 110) / view.width);
  pen.fillStyle = colourOf("muted");
  pen.textAlign = "left";
  for (let tick = Math.ceil(view.from / step); tick <= view.to / step; tick++) {
    const x = Math.round(view.xOf(tick * step));
    const text = formatMoment(tick * step, step, view.to);
    pen.fillRect(x, 6, 1, AXIS_HEIGHT - 8);
    if (x + 5 + pen.measureText(text).width <= view.left + view.width) pen.fillText(text, x + 5, 12);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 */
function paintRowLabels(pen, view) {
  const step = view.rowHeight < LABEL_HEIGHT ? labelStep(view.rowHeight, 24) : 1;
  const { rows } = view.timeline;
  pen.fillStyle = colourOf("muted");
  pen.textAlign = "right";
  for (let row = Math.floor(view.firstRow / step) * step; row < rows.length; row += step) {
    const y = view.yOf(row + 0.5);
    if (y > AXIS_HEIGHT + view.height - 5) break;
    if (y >= AXIS_HEIGHT) pen.fillText(formatOwner(rows[row].owner), view.left - 8, y);
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Arrow[]} arrows
 */
export function paintTimeline(pen, view, arrows) {
  paintRows(pen, view);
  paintTimeAxis(pen, view);
  paintRowLabels(pen, view);
  pen.rect(view.left, AXIS_HEIGHT, view.width, view.height);
  pen.clip();
  pen.textAlign = "left";
  const colours = { edge: colourOf("card"), text: colourOf("on-activity") };
  const first = Math.floor(view.firstRow);
  view.timeline.rows.slice(first, Math.ceil(view.firstRow + view.rowCount)).forEach((row, index) => {
    if (view.rowHeight >= 1) clearUnknown(pen, view, row, view.yOf(first + index));
    if (rowGap(view)) paintCallNames(pen, view, row, view.yOf(first + index), colours);
    paintRegions(pen, view, row, view.yOf(first + index));
  });
  paintArrows(pen, view, arrows);
  paintMarks(pen, view);
}

/**
 * The whole run as one band, with what is out of sight dimmed.
 * @param {CanvasRenderingContext2D} pen
 * @param {View} view
 * @param {Coverage} shares summed over all rows, for each of the canvas's columns
 */
export function paintOverview(pen, view, shares) {
  const { start, end, rows } = view.timeline;
  const { width, height, clientWidth, clientHeight } = pen.canvas;
  const image = pen.createImageData(width, height);
  const colours = [...ACTIVITIES, COMPUTING].map(({ colour }) => channelsOf(colour));
  paintBand(image, { top: 0, bottom: height, shares, sharers: rows.length }, colours);
  pen.putImageData(image, 0, 0);
  const [left, right] = [view.from, view.to].map((time) => ((time - start) / (end - start)) * clientWidth);
  pen.fillStyle = colourOf("card");
  pen.globalAlpha = 0.55;
  pen.fillRect(0, 0, left, clientHeight);
  pen.fillRect(right, 0, clientWidth - right, clientHeight);
  pen.globalAlpha = 1;
  pen.strokeStyle = colourOf("ink");
  pen.lineWidth = 1.5;
  pen.strokeRect(left + 0.75, 0.75, Math.max(0.5, right - left - 1.5), clientHeight - 1.5);
}
