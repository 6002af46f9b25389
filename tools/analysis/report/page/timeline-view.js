// Which part of the timeline is in sight, and where things then lie on the canvas.

import { clamp, ratio } from "./format.js";
import { rowsOfRank } from "./timeline-model.js";

/** @import { Arrow, Timeline, Wait } from "./timeline-model.js" */

/** @typedef {{from: number, to: number, rank?: number, rows: number[], wait?: Wait}} Mark */

export const AXIS_HEIGHT = 24;
const SHORTEST_SPAN_NS = 20;
const FEWEST_ROWS = 8;
const MOST_ARROWS = 1500;
/** At least so many are in sight round a mark. */
const MARK_ROWS = 32;
const MARK_SLICES = 12;

export class View {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.timeline = timeline;
    this.from = timeline.start;
    this.span = timeline.end - timeline.start;
    this.firstRow = 0;
    this.rowCount = timeline.rows.length;
    this.showsArrows = true;
    /** @type {Mark | undefined} */
    this.mark = undefined;
    /** @type {Wait | undefined} */
    this.pointedWait = undefined;
    /** The width of the rows' labels, and the size of the plot beside them. */
    this.left = 0;
    this.width = 1;
    this.height = 1;
  }

  get to() {
    return this.from + this.span;
  }

  get rowHeight() {
    return this.height / this.rowCount;
  }

  /** @param {number} time */
  xOf(time) {
    return this.left + ((time - this.from) / this.span) * this.width;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - this.left) / this.width) * this.span;
  }

  /** @param {number} row which may have a fraction */
  yOf(row) {
    return AXIS_HEIGHT + (row - this.firstRow) * this.rowHeight;
  }

  /** @param {number} y */
  rowAt(y) {
    return this.firstRow + (y - AXIS_HEIGHT) / this.rowHeight;
  }

  /**
   * @param {number} from
   * @param {number} span
   */
  showTimes(from, span) {
    const { start, end } = this.timeline;
    this.span = Math.min(Math.max(span, SHORTEST_SPAN_NS), end - start);
    this.from = clamp(from, start, end - this.span);
  }

  /**
   * @param {number} first
   * @param {number} count
   */
  showRows(first, count) {
    const all = this.timeline.rows.length;
    this.rowCount = Math.min(Math.max(count, FEWEST_ROWS), all);
    this.firstRow = clamp(first, 0, all - this.rowCount);
  }

  reset() {
    this.showTimes(0, Infinity);
    this.showRows(0, Infinity);
  }

  showWork() {
    const [from, to] = this.timeline.work;
    this.showTimes(from, to - from);
    this.showRows(0, Infinity);
  }

  /**
   * Marks a moment, and shows it with as much again before and after, and with the rank that it waits for.
   * @param {number} from
   * @param {number} to
   * @param {number} [rank] none for all ranks
   */
  showMark(from, to, rank) {
    const { rows, data } = this.timeline;
    const own = rank === undefined ? [0, rows.length] : rowsOfRank(rows, rank);
    const wait = rank === undefined ? undefined : rows.slice(own[0], own[1]).map((row) => row.waitIn(from, to))
      .find((one) => one && one.start >= from && one.end <= to && one.end - one.start > (to - from) / 2);
    this.mark = { from, to, rank, rows: own, wait };
    const isSummed = to - from < data.threshold_ns;
    const span = Math.max(3 * (to - from), isSummed ? MARK_SLICES * data.slice_ns : 0);
    this.showTimes((from + to - span) / 2, span);
    const edges = wait && wait.lateRow >= 0 ? [...own, wait.lateRow, wait.lateRow + 1] : own;
    const [first, end] = [Math.min(...edges), Math.max(...edges)];
    const count = Math.max(MARK_ROWS, end - first + 4);
    this.showRows(Math.floor((first + end - count) / 2), count);
  }

  /**
   * @param {number} factor above 1 to come closer
   * @param {number} [x] what stays in place
   */
  zoomTimes(factor, x = this.left + this.width / 2) {
    const anchor = this.timeAt(x);
    this.showTimes(this.from, this.span / factor);
    this.showTimes(anchor - ((x - this.left) / this.width) * this.span, this.span);
  }

  /**
   * @param {number} factor
   * @param {number} [y]
   */
  zoomRows(factor, y = AXIS_HEIGHT + this.height / 2) {
    const anchor = this.rowAt(y);
    this.showRows(this.firstRow, this.rowCount / factor);
    this.showRows(anchor - (y - AXIS_HEIGHT) / this.rowHeight, this.rowCount);
  }

  /**
   * Moves the picture by so many pixels.
   * @param {number} right
   * @param {number} down
   */
  pan(right, down) {
    this.showTimes(this.from - (right / this.width) * this.span, this.span);
    this.showRows(this.firstRow - down / this.rowHeight, this.rowCount);
  }

  /**
   * The messages in sight, and those of them to draw: none where they would hide the calls.
   * @returns {{count: number, drawn: Arrow[]}}
   */
  arrows() {
    const { from, to, firstRow, rowCount } = this;
    const shown = (/** @type {number} */ row) => row + 1 > firstRow && row < firstRow + rowCount;
    const inSight = this.timeline.arrows.filter((arrow) =>
      Math.max(arrow.sent, arrow.received) >= from && Math.min(arrow.sent, arrow.received) <= to &&
      (shown(arrow.from) || shown(arrow.to)));
    const room = this.rowHeight < 4 ? 0 : Math.min(MOST_ARROWS, (rowCount * this.width) / 22);
    return { count: inSight.length, drawn: this.showsArrows && inSight.length <= room ? inSight : [] };
  }

  /** About how many messages of all ranks, among those that have no arrow, are received in the times in sight. */
  undrawnMessages() {
    const { undrawn_messages: counts, slices_start_ns, slice_ns } = this.timeline.data;
    const [from, to] = [this.from, this.to].map((time) => (time - slices_start_ns) / slice_ns);
    const [start, end] = [this.timeline.start, this.timeline.end].map((time) => (time - slices_start_ns) / slice_ns);
    let sum = 0;
    for (let slice = Math.max(0, Math.floor(from)); slice < Math.min(to, counts.length); slice++) {
      const part = (/** @type {number} */ low, /** @type {number} */ high) =>
        Math.min(high, slice + 1) - Math.max(low, slice);
      sum += counts[slice] * ratio(part(from, to), part(start, end));
    }
    return Math.ceil(sum - 1e-6);
  }

  /**
   * @param {Arrow} arrow
   * @returns {number[]} x and y of its tail, then of its head
   */
  endsOf({ from, to, sent, received }) {
    return [this.xOf(sent), this.yOf(from + 0.5), this.xOf(received), this.yOf(to + 0.5)];
  }
}
