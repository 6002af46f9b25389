// The timeline's calls, slices and messages, and the questions that drawing and pointing ask of them.

import { Coverage } from "./coverage.js";

/** @import { Caption, LateCall, Owner, Paths, Report, RowCalls, TimelineData, WaitLog } from "./data.js" */

/** @typedef {{from: number, to: number, sent: number, received: number, bytes: number, tag: number}} Arrow */

/** @typedef {{depth: number, start: number, end: number, name: string}} Region */

/**
 * @typedef {object} Wait
 * @property {number} start
 * @property {number} end
 * @property {Owner} waiter
 * @property {Owner} late
 * @property {number} row
 * @property {number} lateRow -1 if that rank is not selected
 * @property {LateCall} cause
 */

/**
 * @typedef {object} Timeline
 * @property {TimelineData} data
 * @property {number} start
 * @property {number} end
 * @property {number[]} work its start and end, without MPI's start-up and shutdown
 * @property {Row[]} rows by rank and thread
 * @property {Arrow[]} arrows
 * @property {Wait[]} waits
 * @property {Paths} [latePaths] those of the waits' causes
 * @property {number} regionLevels
 */

const DIGIT_SHARES = new Float32Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => {
  DIGIT_SHARES[digit.charCodeAt(0)] = value / 63;
});

/** @param {string} digit of a strip */
export function stripShare(digit) {
  return DIGIT_SHARES[digit.charCodeAt(0)];
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} length
 * @returns {Item | undefined}
 */
export function longestOf(items, length) {
  return items.length ? items.reduce((most, item) => (length(item) > length(most) ? item : most)) : undefined;
}

/** A call that never returned goes on past the last that did, by this part of the run. */
const UNFINISHED_OVERHANG = 0.05;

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
    /** @type {Region[]} */
    this.regions = [];
    /** @type {Wait[]} */
    this.waits = [];
    /** The part of each slice that single calls take. */
    this.taken = new Coverage(1, this.sliceCount);
    for (let call = 0, start = 0, reach = 0; call < count; call++) {
      const caption = data.captions[source.calls[3 * call + 2]];
      this.captions.push(caption);
      this.starts[call] = start += source.calls[3 * call];
      this.ends[call] = caption.unfinished ? end : start + source.calls[3 * call + 1];
      this.reaches[call] = reach = Math.max(reach, this.ends[call]);
      this.taken.add(0, this.sliceAt(start), this.sliceAt(this.ends[call]), 1);
    }
    this.taken.finish();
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
   * The longest wait that overlaps these times.
   * @param {number} from
   * @param {number} to
   */
  waitIn(from, to) {
    return longestOf(this.waits.filter(({ start, end }) => start < to && end > from), ({ start, end }) => end - start);
  }

  /**
   * Adds the time that each activity takes.
   * @param {Coverage} columns with a layer for each activity
   * @param {number} from the time at which the first column starts
   * @param {number} to and at which the last ends
   */
  measure(columns, from, to) {
    const scale = columns.cells / (to - from);
    /** @type {(activity: number, start: number, end: number, density: number) => void} */
    const add = (activity, start, end, density) =>
      columns.add(activity, (start - from) * scale, (end - from) * scale, density);
    let free = from;
    for (let call = this.firstCallFrom(from); call < this.starts.length && this.starts[call] < to; call++) {
      this.measureGap(add, free, this.starts[call]);
      add(this.captions[call].activity, this.starts[call], this.ends[call], 1);
      free = this.reaches[call];
    }
    this.measureGap(add, free, to);
  }

  /**
   * A slice's summed calls lie in what its single calls leave free.
   * @param {(activity: number, start: number, end: number, density: number) => void} add
   * @param {number} from
   * @param {number} to
   */
  measureGap(add, from, to) {
    const last = from < to ? Math.min(this.sliceAt(to), this.sliceCount) : 0;
    for (let slice = Math.max(0, Math.floor(this.sliceAt(from))); slice < last; slice++) {
      const start = this.slicesStart + slice * this.sliceWidth;
      for (let activity = 0; activity < this.strips.length; activity++) {
        const share = this.share(activity, slice);
        if (!share) continue;
        const density = share / Math.max(share, 1 - this.taken.at(0, slice));
        add(activity, Math.max(from, start), Math.min(to, start + this.sliceWidth), density);
      }
    }
  }
}

/**
 * The places of a rank's first row and of the one after its last; equal if it has none.
 * @param {Row[]} rows
 * @param {number} rank
 */
export function rowsOfRank(rows, rank) {
  let first = 0;
  for (let high = rows.length; first < high;) {
    const middle = (first + high) >> 1;
    if ((rows[middle].owner.last_rank ?? rows[middle].owner.rank) < rank) first = middle + 1;
    else high = middle;
  }
  let end = first;
  while (end < rows.length && rows[end].owner.rank <= rank) end++;
  return [first, end];
}

/**
 * A thread without a row of its own is in its rank's first.
 * @param {Row[]} rows
 * @param {Owner} owner
 */
function rowOfThread(rows, { rank, thread }) {
  const [first, end] = rowsOfRank(rows, rank);
  const own = rows.slice(first, end).findIndex(({ owner }) => (owner.thread ?? 0) === thread);
  return first === end ? -1 : first + Math.max(0, own);
}

/**
 * Also gives each row its own.
 * @param {WaitLog} log
 * @param {Row[]} rows
 * @returns {Wait[]}
 */
function readWaits({ waits = [], late_calls = [] }, rows) {
  const all = [];
  for (let at = 0; at < waits.length; at += 7) {
    const [rank, thread, end, length, lateRank, lateThread, cause] = waits.slice(at, at + 7);
    const [waiter, late] = [{ rank, thread }, { rank: lateRank, thread: lateThread }];
    const [row, lateRow] = [rowOfThread(rows, waiter), rowOfThread(rows, late)];
    if (row < 0) continue;
    all.push({ start: end - length, end, waiter, late, row, lateRow, cause: late_calls[cause] });
    rows[row].waits.push(all[all.length - 1]);
  }
  return all;
}

/**
 * @param {Report} report
 * @returns {Timeline | undefined} if there is anything to draw
 */
export function readTimeline({ timeline: data, wait_log = {} }) {
  if (!data?.calls) return undefined;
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
  const { names = [], visits = [] } = data.regions ?? {};
  let regionLevels = 0;
  for (let at = 0; at < visits.length; at += 5) {
    const [row, depth, start, duration, name] = visits.slice(at, at + 5);
    unsorted[row].regions.push({ depth, start, end: start + duration, name: names[name] ?? "A region" });
    regionLevels = Math.max(regionLevels, depth + 1);
  }
  const start = data.start_ns;
  // A job that hangs has ranks in MPI_Finalize while others still work.
  const work = [Math.max(start, data.work_start_ns ?? 0), overhang ? end : Math.min(end, data.work_end_ns ?? end)];
  return { data, start, end, work: work[0] < work[1] ? work : [start, end], rows, arrows,
    waits: readWaits(wait_log, rows), latePaths: wait_log.paths, regionLevels };
}
