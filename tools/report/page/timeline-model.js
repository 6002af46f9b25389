// The timeline's calls, slices and messages, and the questions that drawing and pointing ask of them.

import { ACTIVITIES } from "./activities.js";

/** @import { Caption, Owner, RowCalls, TimelineData } from "./data.js" */

/** @typedef {{from: number, to: number, sent: number, received: number, bytes: number, tag: number}} Arrow */

/**
 * @typedef {object} Timeline
 * @property {number} start
 * @property {number} end
 * @property {Row[]} rows by rank and thread
 * @property {Arrow[]} arrows
 */

const DIGIT_SHARES = new Float32Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => {
  DIGIT_SHARES[digit.charCodeAt(0)] = value / 63;
});

/** A call that never returned goes on past the last that did, by this part of the run. */
const UNFINISHED_OVERHANG = 0.05;

/**
 * Adds `weight` times the overlap of `from` to `to` with each of `count` unit cells, which start at `offset`.
 * @param {Float32Array} cells
 * @param {number} offset
 * @param {number} count
 * @param {number} from
 * @param {number} to
 * @param {number} weight
 */
function spread(cells, offset, count, from, to, weight) {
  for (let cell = Math.max(0, Math.floor(from)); cell < to && cell < count; cell++) {
    cells[offset + cell] += weight * (Math.min(to, cell + 1) - Math.max(from, cell));
  }
}

/** The calls of one thread, or the mean of several ranks. */
export class Row {
  /**
   * @param {Owner & RowCalls} source
   * @param {TimelineData} data
   * @param {number} end of the timeline
   */
  constructor(source, data, end) {
    const count = source.calls.length / 3;
    /** @type {Owner} */
    this.owner = source;
    this.start = source.start_ns;
    this.end = source.end_ns;
    this.strips = source.strips;
    this.sliceCount = Math.max(...source.strips.map((strip) => strip.length));
    this.slicesStart = data.slices_start_ns;
    this.sliceWidth = data.slice_ns;
    this.starts = new Float64Array(count);
    this.ends = new Float64Array(count);
    /** The latest end so far, which rises even where calls overlap. */
    this.reaches = new Float64Array(count);
    /** @type {Caption[]} */
    this.captions = [];
    /** The part of each slice that single calls take. */
    this.taken = new Float32Array(count && this.sliceCount);
    for (let call = 0, start = 0, reach = 0; call < count; call++) {
      const caption = data.captions[source.calls[3 * call + 2]];
      this.captions.push(caption);
      this.starts[call] = start += source.calls[3 * call];
      this.ends[call] = caption.unfinished ? end : start + source.calls[3 * call + 1];
      this.reaches[call] = reach = Math.max(reach, this.ends[call]);
      spread(this.taken, 0, this.sliceCount, this.sliceAt(start), this.sliceAt(this.ends[call]), 1);
    }
  }

  /** @param {number} time */
  sliceAt(time) {
    return (time - this.slicesStart) / this.sliceWidth;
  }

  /**
   * The part of a slice that the summed calls of one activity take.
   * @param {number} activity
   * @param {number} slice
   */
  share(activity, slice) {
    const strip = this.strips[activity];
    return slice >= 0 && slice < strip.length ? DIGIT_SHARES[strip.charCodeAt(slice)] : 0;
  }

  /**
   * The first call that ends at or after `time`; the number of calls if there is none.
   * @param {number} time
   */
  firstCallFrom(time) {
    let low = 0;
    for (let high = this.reaches.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.reaches[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The call at `time`, or else the nearest within `slack`, or else -1.
   * @param {number} time
   * @param {number} slack
   */
  callAt(time, slack) {
    const next = this.firstCallFrom(time);
    const ahead = next < this.starts.length ? this.starts[next] - time : Infinity;
    const behind = next > 0 ? time - this.ends[next - 1] : Infinity;
    return Math.min(ahead, behind) > slack ? -1 : ahead <= behind ? next : next - 1;
  }

  /**
   * Adds the part of each column that each activity takes.
   * @param {Float32Array} shares the columns of the first activity, then those of the second, and so on
   * @param {number} from the time at which the first column starts
   * @param {number} to and at which the last ends
   * @param {Float32Array} scratch of the same size
   */
  measure(shares, from, to, scratch) {
    const columns = shares.length / ACTIVITIES.length;
    const scale = columns / (to - from);
    const first = this.firstCallFrom(from);
    const hasCalls = first < this.starts.length && this.starts[first] < to;
    if (!hasCalls) {
      this.measureSlices(shares, from, to);
      return;
    }
    if (this.sliceCount) this.measureSlices(scratch.fill(0), from, to);
    for (let call = first; call < this.starts.length && this.starts[call] < to; call++) {
      const left = (this.starts[call] - from) * scale;
      const right = (this.ends[call] - from) * scale;
      spread(shares, this.captions[call].activity * columns, columns, left, right, 1);
      if (this.sliceCount) vacate(scratch, columns, left, right);
    }
    if (this.sliceCount) scratch.forEach((share, index) => (shares[index] += share));
  }

  /**
   * The same for the summed calls, as dense as they are between the single ones.
   * @param {Float32Array} shares
   * @param {number} from
   * @param {number} to
   */
  measureSlices(shares, from, to) {
    const columns = shares.length / ACTIVITIES.length;
    const first = this.sliceAt(from);
    const last = this.sliceAt(to);
    const scale = columns / (last - first);
    this.strips.forEach((strip, activity) => {
      for (let slice = Math.max(0, Math.floor(first)); slice < last && slice < strip.length; slice++) {
        const share = this.share(activity, slice);
        if (!share) continue;
        const density = share / Math.max(share, 1 - (this.taken.length ? this.taken[slice] : 0));
        spread(shares, activity * columns, columns, (slice - first) * scale, (slice + 1 - first) * scale, density);
      }
    });
  }
}

/**
 * Takes the summed calls out of the columns where a single call is.
 * @param {Float32Array} shares
 * @param {number} columns
 * @param {number} left
 * @param {number} right
 */
function vacate(shares, columns, left, right) {
  for (let column = Math.max(0, Math.floor(left)); column < right && column < columns; column++) {
    const free = 1 - (Math.min(right, column + 1) - Math.max(left, column));
    for (let index = column; index < shares.length; index += columns) shares[index] *= free;
  }
}

/**
 * @param {TimelineData} data
 * @returns {Timeline}
 */
export function readTimeline(data) {
  const length = Math.max(1, data.end_ns - data.start_ns);
  const overhang = data.captions.some(({ unfinished }) => unfinished) ? UNFINISHED_OVERHANG : 0;
  const end = data.start_ns + length * (1 + overhang);
  const unsorted = data.rows.map((source) => new Row(source, data, end));
  const rows = [...unsorted].sort(({ owner: a }, { owner: b }) => a.rank - b.rank || (a.thread ?? 0) - (b.thread ?? 0));
  const places = new Map(rows.map((row, place) => [row, place]));
  const arrows = [];
  for (let at = 0; at < data.arrows.length; at += 6) {
    const [from, to] = data.arrows.slice(at, at + 2).map((row) => places.get(unsorted[row]) ?? 0);
    const [sent, duration, bytes, tag] = data.arrows.slice(at + 2, at + 6);
    arrows.push({ from, to, sent, received: sent + duration, bytes, tag });
  }
  return { start: data.start_ns, end, rows, arrows };
}
