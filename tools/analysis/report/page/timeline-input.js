// Moves the timeline by wheel, dragging, pinching and keys.

import { hideTooltip } from "./tooltip.js";

/** @import { View } from "./timeline-view.js" */

const WHEEL_PIXELS_PER_DOUBLING = 200;
const PIXELS_PER_WHEEL_LINE = 33;

/** @type {Record<string, (view: View) => void>} */
const KEY_MOVES = {
  "+": (view) => view.zoomTimes(2),
  "=": (view) => view.zoomTimes(2),
  "-": (view) => view.zoomTimes(1 / 2),
  "]": (view) => view.zoomRows(2),
  "[": (view) => view.zoomRows(1 / 2),
  "0": (view) => view.reset(),
  "w": (view) => view.showWork(),
  ArrowLeft: (view) => view.pan(view.width / 5, 0),
  ArrowRight: (view) => view.pan(-view.width / 5, 0),
  ArrowUp: (view) => view.pan(0, view.height / 5),
  ArrowDown: (view) => view.pan(0, -view.height / 5),
};

/**
 * The wheel alone is left to the page, which must scroll past the timeline both ways. A pinch comes with Ctrl.
 * @param {View} view
 * @param {WheelEvent} event
 * @returns {boolean} whether the turn was for the timeline
 */
function turnWheel(view, { deltaX, deltaY, deltaMode, offsetX, offsetY, shiftKey, ctrlKey, metaKey }) {
  const unit = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
  // Shift turns the wheel sideways in some browsers.
  const factor = 2 ** ((-(deltaY || deltaX) * unit) / WHEEL_PIXELS_PER_DOUBLING);
  const zooms = ctrlKey || metaKey;
  if (shiftKey || (zooms && offsetX < view.left)) view.zoomRows(factor, offsetY);
  else if (zooms) view.zoomTimes(factor, offsetX);
  else if (Math.abs(deltaX) > Math.abs(deltaY)) view.pan(-deltaX * unit, 0);
  else return false;
  return true;
}

/** @param {HTMLElement} canvas */
function isInSight(canvas) {
  const { top, bottom } = canvas.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/**
 * One pointer pans, and two also zoom.
 * @param {HTMLElement} canvas
 * @param {View} view
 * @param {() => void} moved
 */
function followPointers(canvas, view, moved) {
  /** @type {Map<number, {x: number, y: number}>} */
  const held = new Map();
  canvas.addEventListener("pointerdown", ({ button, pointerId, offsetX, offsetY }) => {
    if (button !== 0) return;
    canvas.setPointerCapture(pointerId);
    held.set(pointerId, { x: offsetX, y: offsetY });
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
    const before = held.get(pointerId);
    if (!before) return;
    const other = [...held.values()].find((point) => point !== before);
    const apart = (/** @type {number} */ at) => Math.max(20, Math.abs(at - (other?.x ?? 0)));
    if (other) view.zoomTimes(apart(x) / apart(before.x), other.x);
    else view.pan(x - before.x, y - before.y);
    held.set(pointerId, { x, y });
    moved();
  });
  for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(type, ({ pointerId }) => held.delete(pointerId));
  }
}

/**
 * @param {HTMLElement} canvas
 * @param {View} view
 * @param {() => void} repaint
 */
export function steerTimeline(canvas, view, repaint) {
  function moved() {
    hideTooltip();
    repaint();
  }
  const place = () => [view.from, view.span, view.firstRow, view.rowCount].join();
  canvas.tabIndex = 0;
  canvas.addEventListener("wheel", (event) => {
    if (!turnWheel(view, event)) return;
    event.preventDefault();
    moved();
  }, { passive: false });
  canvas.addEventListener("dblclick", ({ offsetX, offsetY }) => {
    view.zoomTimes(4, offsetX);
    view.zoomRows(4, offsetY);
    moved();
  });
  addEventListener("keydown", (event) => {
    // Brackets need Alt or AltGr on many keyboards; with an arrow, Alt goes through the history.
    const isBrowsers = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key.length > 1);
    if (!Object.hasOwn(KEY_MOVES, event.key) || isBrowsers || !isInSight(canvas)) return;
    const before = place();
    KEY_MOVES[event.key](view);
    // With no more ranks to pan to, the page scrolls on.
    if (place() === before) return;
    event.preventDefault();
    moved();
  });
  followPointers(canvas, view, moved);
}

/**
 * Dragging across the overview shows that time; a click moves there.
 * @param {HTMLElement} canvas
 * @param {View} view
 * @param {() => void} repaint
 */
export function steerOverview(canvas, view, repaint) {
  const { start, end } = view.timeline;
  const timeAt = (/** @type {number} */ x) => start + (x / canvas.clientWidth) * (end - start);
  let anchor = 0;
  canvas.addEventListener("pointerdown", ({ pointerId, offsetX }) => {
    canvas.setPointerCapture(pointerId);
    anchor = offsetX;
    view.showTimes(timeAt(offsetX) - view.span / 2, view.span);
    repaint();
  });
  canvas.addEventListener("pointermove", ({ pointerId, offsetX }) => {
    if (!canvas.hasPointerCapture(pointerId) || Math.abs(offsetX - anchor) < 3) return;
    view.showTimes(timeAt(Math.min(anchor, offsetX)), Math.abs(timeAt(offsetX) - timeAt(anchor)));
    repaint();
  });
}
