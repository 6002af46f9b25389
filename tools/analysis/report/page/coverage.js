// How much of each cell of a line some intervals cover, for several layers. An interval costs the same however many
// cells it spans, which keeps thousands of rows quick to draw.

import { clamp } from "./format.js";

export class Coverage {
  /**
   * @param {number} layers
   * @param {number} cells
   */
  constructor(layers, cells) {
    this.cells = cells;
    /** An interval's end changes up to two cells past the last. */
    this.stride = cells + 2;
    /** Each cell's difference from the one before, until finish(). */
    this.values = new Float64Array(layers * this.stride);
  }

  clear() {
    this.values.fill(0);
  }

  /**
   * @param {number} layer
   * @param {number} from in cells, with a fraction
   * @param {number} to
   * @param {number} weight
   */
  add(layer, from, to, weight) {
    this.#step(layer, from, weight);
    this.#step(layer, to, -weight);
  }

  /**
   * @param {number} layer
   * @param {number} place
   * @param {number} rise
   */
  #step(layer, place, rise) {
    const inside = clamp(place, 0, this.cells);
    const cell = Math.floor(inside);
    this.values[layer * this.stride + cell] += rise * (cell + 1 - inside);
    this.values[layer * this.stride + cell + 1] += rise * (inside - cell);
  }

  /** Comes between the last add() and the first at(). Each layer sums to zero, so one pass does for all. */
  finish() {
    for (let index = 1; index < this.values.length; index++) this.values[index] += this.values[index - 1];
  }

  /**
   * @param {number} layer
   * @param {number} cell
   */
  at(layer, cell) {
    return this.values[layer * this.stride + cell];
  }
}
