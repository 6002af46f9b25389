// Finds the worst moment of a finding or a row, as a link to the timeline. Each answer is undefined where the
// timeline has nothing to show.

import { linkTo } from "./address.js";
import { longestOf } from "./timeline-model.js";

/** @import { Moment, Report } from "./data.js" */
/** @import { Timeline, Wait } from "./timeline-model.js" */

export class Moments {
  /**
   * @param {Report} report
   * @param {Timeline | undefined} timeline
   */
  constructor({ profile, waits }, timeline) {
    this.causes = waits?.causes ?? [];
    this.verdicts = waits?.findings.slice(0, waits.verdict_findings).map(({ text }) => text) ?? [];
    this.functions = profile.calls;
    this.timeline = timeline;
    this.rows = timeline?.rows ?? [];
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {number} [rank] none for all ranks
   */
  between(from, to, rank) {
    if (!this.timeline || to < this.timeline.start || from > this.timeline.end) return undefined;
    const mark = (rank === undefined ? [from, to] : [from, to, rank]).join();
    return linkTo("timeline", { mark, time: "", rows: "" });
  }

  /** @param {{worst?: Moment}} line */
  of({ worst }) {
    return worst && this.between(worst[1], worst[2], worst[0]);
  }

  /**
   * A finding without a moment of its own has that of the first function, or else rank, that it names.
   * @param {{text: string, worst?: Moment}} finding
   */
  ofFinding(finding) {
    if (this.verdicts.includes(finding.text)) return this.ofEnding();
    const [call] = finding.text.match(/\bMPI_\w+/) ?? [];
    const [, rank] = finding.text.match(/\brank (\d+)/) ?? [];
    return this.of(finding) ?? this.of(this.functions.find((line) => call && line.call === call) ?? {}) ??
      (rank ? this.ofRank(Number(rank)) : /\bwaiting\b/.test(finding.text) ? this.ofWaits(() => true) : undefined);
  }

  /** Where a job that did not finish stood: from when its first rank stopped. */
  ofEnding() {
    if (!this.timeline) return undefined;
    const { start, end } = this.timeline;
    const stops = this.rows.map((row) =>
      (row.captions.at(-1)?.unfinished ? row.starts[row.starts.length - 1] : row.end));
    return this.between(Math.max(start, Math.floor(Math.min(...stops, end - (end - start) / 100))), Math.floor(end));
  }

  /** @param {(wait: Wait) => boolean} isWanted */
  ofWaits(isWanted) {
    const wait = longestOf(this.timeline?.waits.filter(isWanted) ?? [], ({ start, end }) => end - start);
    return wait && this.between(wait.start, wait.end, wait.waiter.rank);
  }

  /**
   * The longest wait of that rank, or for it.
   * @param {number} rank
   */
  ofRank(rank) {
    return this.ofWaits(({ waiter, late }) => waiter.rank === rank || late.rank === rank) ??
      this.ofCalls(rank, () => true, true);
  }

  /**
   * @param {number} rank
   * @param {(caption: {call: string, activity: number}) => boolean} isWanted
   * @param {boolean} withGap whether the time before a call counts too
   */
  ofCalls(rank, isWanted, withGap) {
    const spans = this.rows.filter(({ owner }) => owner.rank === rank).flatMap(({ captions, starts, ends }) =>
      captions.flatMap((caption, call) =>
        (isWanted(caption) ? [[withGap && call ? ends[call - 1] : starts[call], ends[call]]] : [])));
    const span = longestOf(spans, ([from, to]) => to - from);
    return span && this.between(span[0], span[1], rank);
  }

  /** @param {{rank: number, call?: string}} step of the critical path */
  ofStep({ rank, call }) {
    return this.ofWaits(({ late, cause }) => late.rank === rank && cause.call === call) ??
      this.ofCalls(rank, (caption) => caption.call === call, true);
  }

  /**
   * The longest wait that a sampled function is blamed for.
   * @param {string} name
   */
  ofSampled(name) {
    return this.of(this.causes.find(({ sampled }) => sampled === name) ?? {});
  }

  /** @param {string | undefined} name */
  ofRegion(name) {
    const visits = this.rows.flatMap(({ owner, regions }) =>
      regions.filter((region) => region.name === name).map(({ start, end }) => [start, end, owner.rank]));
    const longest = longestOf(visits, ([from, to]) => to - from);
    return longest && this.between(longest[0], longest[1], longest[2]);
  }

  /**
   * The slowest message between such ranks, or else the longest wait of the second for the first.
   * @param {(from: number, to: number) => boolean} isWanted
   * @param {boolean} hasArrows whether the traffic is point to point
   */
  ofPair(isWanted, hasArrows) {
    return (hasArrows ? this.ofMessages(isWanted) : undefined) ??
      this.ofWaits(({ waiter, late }) => isWanted(late.rank, waiter.rank));
  }

  /**
   * The message that was under way for longest.
   * @param {(from: number, to: number, bytes: number) => boolean} isWanted
   */
  ofMessages(isWanted) {
    const rankOf = (/** @type {number} */ row) => this.rows[row].owner.rank;
    const wanted = this.timeline?.arrows.filter(({ from, to, bytes }) => isWanted(rankOf(from), rankOf(to), bytes));
    const arrow = longestOf(wanted ?? [], ({ sent, received }) => received - sent);
    return arrow && this.between(arrow.sent, arrow.received, rankOf(arrow.to));
  }
}
