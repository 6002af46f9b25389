// Canvases that stay sharp, and that follow the page's size and colours.

import { element } from "./dom.js";
import { formatMoment } from "./format.js";

/** @param {string} name of a colour in the style sheet */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/**
 * @param {string} name of a colour that the style sheet gives as #rrggbb
 * @returns {number[]} red, green and blue
 */
export function channelsOf(name) {
  const value = parseInt(colourOf(name).slice(1), 16);
  return [value >> 16, (value >> 8) & 255, value & 255];
}

/**
 * @param {string} classes
 * @param {string} description for those who cannot see it
 * @param {(pen: CanvasRenderingContext2D, width: number, height: number) => void} paint in CSS pixels
 * @returns {{canvas: HTMLCanvasElement, repaint: () => void}}
 */
export function paintedCanvas(classes, description, paint) {
  const canvas = element("canvas", classes);
  canvas.role = "img";
  canvas.ariaLabel = description;
  function paintNow() {
    const { clientWidth, clientHeight } = canvas;
    const pen = canvas.getContext("2d");
    if (!pen || !clientWidth || !clientHeight) return;
    canvas.width = Math.round(clientWidth * devicePixelRatio);
    canvas.height = Math.round(clientHeight * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    pen.textBaseline = "middle";
    paint(pen, clientWidth, clientHeight);
  }
  let frame = 0;
  function repaint() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(paintNow);
  }
  new ResizeObserver(paintNow).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint);
  return { canvas, repaint };
}

/**
 * The smallest of 1, 2, 5, 10, 20... that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * Every how many items to label, as a power of two.
 * @param {number} pitch of the items
 * @param {number} room that a label needs
 */
export function labelStep(pitch, room) {
  return 2 ** Math.max(0, Math.ceil(Math.log2(room / pitch)));
}

/**
 * Paints about `count` lines across a chart of times, each with its time at the left.
 * @param {CanvasRenderingContext2D} pen
 * @param {{left: number, width: number, floor: number, scale: number}} chart
 * @param {number} highest in nanoseconds
 * @param {number} count
 */
export function paintTimeLevels(pen, { left, width, floor, scale }, highest, count) {
  const step = roundStep(highest / count);
  pen.textAlign = "right";
  for (let ns = 0; ns <= highest; ns += step) {
    pen.fillStyle = colourOf("line");
    pen.fillRect(left, Math.round(floor - ns * scale), width - left, 1);
    pen.fillStyle = colourOf("muted");
    pen.fillText(formatMoment(ns, step, highest), left - 8, floor - ns * scale);
  }
}
