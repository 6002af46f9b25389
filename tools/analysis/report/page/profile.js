// Where the time goes, and how large the messages are.

import { activityColour, callName } from "./activities.js";
import { element, fillWithViews, meter, note, table } from "./dom.js";
import { counted, formatBytes, formatCount, formatDuration, formatPercent, ratio } from "./format.js";
import { roleTitle } from "./roles.js";

/** @import { CallSums, Profile, ProfileLine, SampledFunction, SizeClass } from "./data.js" */
/** @import { Child, Column } from "./dom.js" */
/** @import { Moments } from "./moments.js" */

const PROFILE_LINES = 6;
const LINES_OF_ROLE = 4;
const AXIS_NAMES = ["Communicator", "Call site", "Region"];

/** @type {[string, (line: ProfileLine) => number][]} */
const BYTE_COLUMNS = [
  ["Sent", (line) => line.bytes_sent],
  ["Received", (line) => line.bytes_received],
  ["Read", (line) => line.bytes_read],
  ["Written", (line) => line.bytes_written],
];

/**
 * @param {number} ns
 * @param {number} rank
 */
function extreme(ns, rank) {
  return element("span", "", formatDuration(ns), element("small", "", `rank ${rank}`));
}

/**
 * @param {number} wholeNs
 * @returns {Column<ProfileLine>[]}
 */
function timeColumns(wholeNs) {
  return [
    { title: "Share of the time in MPI", style: "bar",
      cell: (line) => meter([ratio(line.time_ns, wholeNs), activityColour(line)]) },
    { title: "", cell: (line) => formatPercent(ratio(line.time_ns, wholeNs)) },
    { title: "Time", cell: (line) => formatDuration(line.time_ns) },
    { title: "Least on a rank", cell: (line) => extreme(line.min_ns, line.min_rank) },
    { title: "Mean", cell: (line) => formatDuration(line.mean_ns) },
    { title: "Most on a rank", cell: (line) => extreme(line.max_ns, line.max_rank) },
  ];
}

/**
 * @param {Profile} profile
 * @param {string} title
 * @param {{count: number, lines: ProfileLine[]}} list
 * @param {Moments} moments
 * @param {number} [shown] how many at first
 */
function profileView(profile, title, { count, lines }, moments, shown = PROFILE_LINES) {
  /** @type {Column<ProfileLine>[]} */
  const columns = [
    { title, style: "name", cell: (line) => element("span", "", callName(line), line.name && ` ${line.name}`) },
    ...(profile.timed ? timeColumns(profile.all.time_ns) : []),
    { title: "Calls", cell: (line) => formatCount(line.count) },
  ];
  for (const [name, bytes] of BYTE_COLUMNS) {
    if (lines.some(bytes)) columns.push({ title: name, cell: (line) => bytes(line) !== 0 && formatBytes(bytes(line)) });
  }
  return [table(columns, lines, shown, count,
    (line) => (title === "Region" ? moments.ofRegion(line.name) : undefined) ?? moments.of(line))];
}

/**
 * Ranks with different roles get a table each.
 * @param {Profile} profile
 * @param {Moments} moments
 */
function functionsView(profile, moments) {
  /** @type {(sums: CallSums, shown?: number) => Child[]} */
  const viewOf = ({ all, calls, call_count }, shown) =>
    profileView({ ...profile, all }, "Function", { count: call_count, lines: calls }, moments, shown);
  if (!profile.roles.length) return viewOf(profile);
  return profile.roles.flatMap((role) => [element("h3", "", roleTitle(role)), ...viewOf(role, LINES_OF_ROLE)]);
}

/**
 * @param {NonNullable<Profile["sampled"]>} sampled
 * @param {Moments} moments
 */
function sampledView({ count, ranks, time_ns: whole, functions }, moments) {
  /** @type {Column<SampledFunction>[]} */
  const columns = [
    { title: "Function", style: "name", cell: ({ name, file, line }) => element("span", "", element("code", "", name),
      file && element("span", "note", line ? ` busiest at ${file}:${line}` : ` in ${file}`)) },
    { title: "Share of the computing", style: "bar", cell: (one) => meter([ratio(one.time_ns, whole), "work"]) },
    { title: "", cell: (one) => formatPercent(ratio(one.time_ns, whole)) },
    { title: "CPU time", cell: (one) => formatDuration(one.time_ns) },
    { title: "Least on a rank", cell: (one) => formatDuration(one.min_ns) },
    { title: "Most on a rank", cell: (one) => extreme(one.max_ns, one.max_rank) },
  ];
  if (functions.some((one) => one.worker_ns)) {
    columns.push({ title: "Other threads", cell: (one) => formatDuration(one.worker_ns) });
  }
  return [table(columns, functions, PROFILE_LINES, count, ({ name }) => moments.ofSampled(name)),
    note(`The functions that ${counted(ranks, "sampled rank")} ran between the MPI calls.`)];
}

/** @param {Profile["counters"]} counters */
function countersView(counters) {
  return [table([
    { title: "Counter", style: "name", cell: ({ name }) => name },
    { title: "Share in MPI", style: "bar",
      cell: ({ inside, outside }) => meter([ratio(inside, inside + outside), "accent"]) },
    { title: "In MPI", cell: ({ inside }) => formatCount(inside) },
    { title: "Outside", cell: ({ outside }) => formatCount(outside) },
  ], counters, PROFILE_LINES)];
}

/**
 * @param {Profile} profile
 * @param {Moments} moments
 */
export function showProfile(profile, moments) {
  const { groups, counters, sampled } = profile;
  /** @type {[string, () => Child[]][]} */
  const views = [["Function", () => functionsView(profile, moments)]];
  groups.forEach((list, axis) => {
    if (list.count) views.push([AXIS_NAMES[axis], () => profileView(profile, AXIS_NAMES[axis], list, moments)]);
  });
  if (sampled) views.push(["Computing", () => sampledView(sampled, moments)]);
  if (counters.length) views.push(["Counters", () => countersView(counters)]);
  const computesMore = sampled && sampled.time_ns > profile.all.time_ns - profile.setup_ns;
  const first = computesMore ? views.findIndex(([name]) => name === "Computing") : 0;
  fillWithViews("profile", "Where the time goes", views, first);
}

/** @param {SizeClass} sizes */
function sizeRange({ bits }) {
  return bits < 2 ? `${bits} B` : `${formatBytes(2 ** (bits - 1))} to < ${formatBytes(2 ** bits)}`;
}

/**
 * @param {SizeClass[]} classes
 * @param {string} title of the counts
 * @param {Moments} [moments] if they are of messages
 */
function sizesView(classes, title, moments) {
  if (!classes.length) return [note("There are none.")];
  const count = Math.max(...classes.map((one) => one.count));
  const bytes = Math.max(...classes.map((one) => one.bytes));
  const made = table([
    { title: "Size", style: "name", cell: sizeRange },
    { title, cell: (one) => formatCount(one.count) },
    { title: "", style: "bar", cell: (one) => meter([ratio(one.count, count), "accent"]) },
    { title: "Bytes", cell: (one) => formatBytes(one.bytes) },
    { title: "", style: "bar", cell: (one) => meter([ratio(one.bytes, bytes), "message"]) },
  ], classes, classes.length, classes.length,
  ({ bits }) => moments?.ofMessages((_from, _to, size) => size < 2 ** bits && 2 * size + 1 >= 2 ** bits));
  made.classList.add("dense");
  return [made];
}

/**
 * @param {Profile} profile
 * @param {Moments} moments
 */
export function showSizes({ message_sizes, collective_sizes, transfer_sizes, access_sizes }, moments) {
  /** @type {[string, string, SizeClass[]][]} */
  const kinds = [
    ["Point to point", "Messages", message_sizes], ["Collective", "Collective calls", collective_sizes],
    ["One-sided", "Transfers", transfer_sizes], ["Files", "Reads and writes", access_sizes],
  ];
  const used = kinds.filter(([, , classes]) => classes.length);
  const shown = used.length ? used : kinds.slice(0, 1);
  const bytes = shown.map(([, , classes]) => classes.reduce((sum, one) => sum + one.bytes, 0));
  fillWithViews("sizes", "Message sizes", shown.map(([name, title, classes]) =>
    [name, () => sizesView(classes, title, classes === message_sizes ? moments : undefined)]),
  bytes.indexOf(Math.max(...bytes)));
}
