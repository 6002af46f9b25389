// Quantities in words, as the commands print them.

/** @import { Owner } from "./data.js" */

/** @type {[string, number][]} */
const TIME_UNITS = [["s", 1e9], ["ms", 1e6], ["µs", 1e3], ["ns", 1]];
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/** @param {number} ns */
function timeUnit(ns) {
  return TIME_UNITS.find(([, size]) => Math.abs(ns) >= size) ?? TIME_UNITS[TIME_UNITS.length - 1];
}

/** @param {number} count */
export function formatCount(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} ns */
export function formatDuration(ns) {
  const rounded = Math.abs(ns) / 0.9995; // what rounds up to the next power of ten is written like that
  const [name, size] = timeUnit(rounded);
  const value = rounded / size;
  return `${(ns / size).toFixed(size === 1 || value >= 100 ? 0 : value >= 10 ? 1 : 2)} ${name}`;
}

/**
 * A moment, with the digits that tell it from one `step` later.
 * @param {number} ns
 * @param {number} step
 * @param {number} [scale] a time whose unit to use
 */
export function formatMoment(ns, step, scale = ns) {
  const [name, size] = timeUnit(scale);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9));
  return `${(ns / size).toFixed(decimals)} ${name}`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), BYTE_UNITS.length - 1);
  return `${Number((bytes / 1024 ** unit).toFixed(1))} ${BYTE_UNITS[unit]}`;
}

/** @param {number} fraction */
export function formatPercent(fraction) {
  return fraction > 0 && fraction < 0.001 ? "< 0.1%" : `${(100 * fraction).toFixed(1)}%`;
}

/**
 * 0 for a whole of nothing.
 * @param {number} part
 * @param {number} whole
 */
export function ratio(part, whole) {
  return whole > 0 ? part / whole : 0;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** @param {Owner} owner */
export function formatOwner({ rank, last_rank, thread }) {
  if (last_rank !== undefined && last_rank !== rank) return `ranks ${rank}–${last_rank}`;
  return thread ? `rank ${rank}, thread ${thread}` : `rank ${rank}`;
}

/** @param {string} text */
export function capitalized(text) {
  return text.startsWith("sst-dumpi") ? text : text.charAt(0).toUpperCase() + text.slice(1);
}
