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
  ArrowLeft: (view) => view.pan(view.width / 5, 0),
  ArrowRight: (view) => view.pan(-view.width / 5, 0),
  ArrowUp: (view) => view.pan(0, view.height / 5),
  ArrowDown: (view) => view.pan(0, -view.height / 5),
};

/**
 * @param {View} view
 * @param {WheelEvent} event
 */
function turnWheel(view, { deltaMode, deltaX, deltaY, offsetX, offsetY, shiftKey }) {
  const unit = deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
  // Shift turns the wheel sideways in some browsers.
  const factor = 2 ** ((-(deltaY || deltaX) * unit) / WHEEL_PIXELS_PER_DOUBLING);
  if (shiftKey || offsetX < view.left) view.zoomRows(factor, offsetY);
  else if (Math.abs(deltaX) > Math.abs(deltaY)) view.pan(-deltaX * unit, 0);
  else view.zoomTimes(factor, offsetX);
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
    const before = place();
    turnWheel(view, event);
    // With nothing left to zoom out of, the page scrolls on.
    if (place() !== before || event.deltaY < 0 || event.ctrlKey) event.preventDefault();
    moved();
  }, { passive: false });
  canvas.addEventListener("dblclick", ({ offsetX, offsetY }) => {
    view.zoomTimes(4, offsetX);
    view.zoomRows(4, offsetY);
    moved();
  });
  canvas.addEventListener("keydown", (event) => {
    if (!Object.hasOwn(KEY_MOVES, event.key) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    KEY_MOVES[event.key](view);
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
