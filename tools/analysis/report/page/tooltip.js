// The one box that follows the pointer.

import { byId, element, fill } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @typedef {{title: string, pairs: [string, string][], notes?: Child[]}} Tip */

const TOOLTIP_GAP = 14;

export function hideTooltip() {
  byId("tooltip").hidden = true;
}

/**
 * @param {MouseEvent} event
 * @param {Tip | undefined} tip
 */
export function showTooltip(event, tip) {
  const box = byId("tooltip");
  box.hidden = !tip;
  if (!tip) return;
  const pairs = tip.pairs.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  fill(box, element("strong", "", tip.title), element("dl", "", ...pairs), ...(tip.notes ?? []));
  const { clientWidth, clientHeight } = document.documentElement;
  /** @type {(at: number, size: number, room: number) => number} */
  const beside = (at, size, room) =>
    at + TOOLTIP_GAP + size < room ? at + TOOLTIP_GAP : Math.max(0, at - TOOLTIP_GAP - size);
  const left = beside(event.clientX, box.offsetWidth, clientWidth);
  box.style.transform = `translate(${left}px, ${beside(event.clientY, box.offsetHeight, clientHeight)}px)`;
}

/**
 * @template {HTMLElement} Target
 * @param {Target} target
 * @param {(event: PointerEvent) => Tip | undefined} describe
 */
export function withTooltip(target, describe) {
  target.addEventListener("pointermove", (event) => showTooltip(event, describe(event)));
  target.addEventListener("pointerdown", (event) => showTooltip(event, describe(event)));
  target.addEventListener("pointerleave", hideTooltip);
  return target;
}
