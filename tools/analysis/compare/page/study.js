// The page's data, which is the JSON of docs/compare.md with its lists cut short.

import { byId } from "../../report/page/dom.js";
import { formatBytes, formatCount, formatDuration } from "../../report/page/format.js";

/**
 * @typedef {{computing_ns: number, mpi_ns: number, count: number, bytes: number}} Costs sums over the ranks
 * @typedef {Record<"global" | "computation_scalability" | "parallel" | "load_balance" | "communication",
 *   number | null>} Factors
 * @typedef {Costs & {name: string, ranks: number, run_ns: number | null, speedup: number | null,
 *   efficiency: Factors}} Run
 * @typedef {Record<"delta_ns" | "delta_computing_ns" | "delta_mpi_ns" | "delta_count" | "delta_bytes", number>} Delta
 * @typedef {Delta & {call: string, frames: string[], function: string | null, by_run?: Costs[]}} Change
 * @typedef {Delta & {name: string | null}} Group
 *
 * @typedef {object} Study
 * @property {string[]} findings
 * @property {{text: string}[]} [regressions]
 * @property {"strong" | "weak"} [scaling]
 * @property {Run[]} runs
 * @property {Delta & {changed_paths: number}} total
 * @property {Change[]} changes
 * @property {Change[]} [growing_calls]
 * @property {Group[]} by_caller
 * @property {Group[]} by_call
 * @property {{name: string, delta_ns: number, first_ns: number, last_ns: number}[]} [by_function]
 * @property {{text: string}[]} caveats
 */

/** @returns {Study} */
export function readStudy() {
  return JSON.parse(byId("data").textContent ?? "");
}

/** @param {(value: number) => string} format */
function withSign(format) {
  return (/** @type {number} */ value) => (value ? (value < 0 ? "−" : "+") + format(Math.abs(value)) : "");
}

export const signedDuration = withSign(formatDuration);
export const signedCount = withSign(formatCount);
export const signedBytes = withSign(formatBytes);

/** @param {Change} change */
export function nameOfChange(change) {
  return change.function ? `${change.call} in ${change.function}` : change.call;
}

/** @type {[keyof Factors, string, string][]} each with its name and colour */
export const FACTORS = [
  ["global", "Global efficiency", "ink"],
  ["computation_scalability", "Computation scalability", "io"],
  ["parallel", "Parallel efficiency", "work"],
  ["load_balance", "Load balance", "one-sided"],
  ["communication", "Communication efficiency", "waiting"],
];
