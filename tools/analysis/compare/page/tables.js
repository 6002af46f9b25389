// The runs, and what has changed by path, by function and by MPI call.

import { byId, element, fill, fillWithViews, heading, legend, meter, note, table } from "../../report/page/dom.js";
import { counted, formatBytes, formatCount, formatDuration, formatPercent, ratio } from "../../report/page/format.js";
import { FACTORS, nameOfChange, signedBytes, signedCount, signedDuration } from "./study.js";

/** @import { Child, Column } from "../../report/page/dom.js" */
/** @import { Change, Delta, Group, Run, Study } from "./study.js" */

const FIRST_ROWS = 12;
const MOST_OPEN_FRAMES = 5;
const TIME_PARTS = [{ name: "Computing", colour: "work" }, { name: "In MPI", colour: "waiting" }];

/** @param {Study} study */
export function showRuns({ runs, scaling }) {
  const longest = Math.max(...runs.map((run) => run.run_ns ?? 0));
  /** @param {Run} run */
  function bar({ run_ns, computing_ns, mpi_ns }) {
    const scale = ratio(ratio(run_ns ?? 0, longest), computing_ns + mpi_ns);
    return meter([computing_ns * scale, "work"], [mpi_ns * scale, "waiting"]);
  }
  /** @type {Column<Run>[]} */
  const columns = [
    { title: "Run", style: "name", cell: (run) => element("code", "", run.name) },
    { title: "Ranks", cell: (run) => formatCount(run.ranks) },
    { title: "Run time", cell: (run) => (run.run_ns === null ? "?" : formatDuration(run.run_ns)) },
    { title: "", style: "bar", cell: bar },
    { title: "Calls", cell: (run) => formatCount(run.count) },
    { title: "Bytes", cell: (run) => formatBytes(run.bytes) },
    ...FACTORS.slice(scaling ? 0 : 2).map(([key, name]) => ({
      title: name.replace(/ (efficiency|scalability)$/, ""),
      cell: (/** @type {Run} */ { efficiency }) => (efficiency[key] === null ? "?" : formatPercent(efficiency[key])),
    })),
  ];
  fill(byId("runs"), heading("Runs", legend(TIME_PARTS)), table(columns, runs, runs.length));
}

/** @param {Change} change */
function pathCell(change) {
  const whole = change.frames.join(" › ");
  const inner = change.frames.slice(1 - MOST_OPEN_FRAMES).join(" › ");
  const callers = change.frames.length > MOST_OPEN_FRAMES
    ? element("details", "", element("summary", "", `… › ${inner}`), whole)
    : note(whole);
  return element("div", "", element("span", "", element("code", "", nameOfChange(change))), callers);
}

/** @type {Column<Change>} */
const PATH_COLUMN = { title: "Path", style: "name", cell: pathCell };

/** @param {[number, string][]} parts signed fractions, and their colours */
function balanceBar(parts) {
  /** @type {(sign: number) => [number, string][]} */
  const side = (sign) => parts.map(([fraction, colour]) => [sign * fraction, colour]);
  return element("span", "balance", meter(...side(-1)), meter(...side(1)));
}

/**
 * @template {Delta} Item
 * @param {Study} study
 * @param {Item[]} items
 * @param {Column<Item>} name
 * @param {number} [total]
 */
function deltaTable(study, items, name, total) {
  const widest =
    Math.max(...items.flatMap((one) => [one.delta_ns, one.delta_computing_ns, one.delta_mpi_ns].map(Math.abs)));
  /** @type {Column<Item>[]} */
  const columns = [
    name,
    { title: study.scaling ? "Lost" : "Run time", cell: (one) => signedDuration(one.delta_ns) },
    {
      title: "",
      style: "bar",
      cell: (one) =>
        balanceBar([[ratio(one.delta_computing_ns, widest), "work"], [ratio(one.delta_mpi_ns, widest), "waiting"]]),
    },
    { title: "Computing", cell: (one) => signedDuration(one.delta_computing_ns) },
    { title: "In MPI", cell: (one) => signedDuration(one.delta_mpi_ns) },
    { title: "Calls", cell: (one) => signedCount(one.delta_count) },
    { title: "Bytes", cell: (one) => signedBytes(one.delta_bytes) },
  ];
  const meaning = `What each adds to the run time${study.scaling ? " beyond ideal scaling" : ""}, with the waiting ` +
    "that it causes. The computing is that before the calls. Calls and bytes are of all ranks, without polls.";
  return items.length ? [table(columns, items, FIRST_ROWS, total), note(meaning)] : [note("Nothing has changed.")];
}

/** @param {NonNullable<Study["by_function"]>} functions */
function sampledTable(functions) {
  const widest = Math.max(...functions.map((one) => Math.abs(one.delta_ns)));
  return [
    table([
      { title: "Function", style: "name", cell: (one) => element("span", "", element("code", "", one.name)) },
      { title: "On a rank", cell: (one) => signedDuration(one.delta_ns) },
      { title: "", style: "bar", cell: (one) => balanceBar([[ratio(one.delta_ns, widest), "work"]]) },
      { title: "First run", cell: (one) => formatDuration(one.first_ns) },
      { title: "Last run", cell: (one) => formatDuration(one.last_ns) },
    ], functions, FIRST_ROWS),
    note("Sampled CPU time between the calls. That of each run is summed over its ranks."),
  ];
}

/** @param {Study} study */
export function showChanges(study) {
  const { changes, by_caller, by_call, by_function, total } = study;
  /** @type {(title: string) => Column<Group>} */
  const named = (title) =>
    ({ title, style: "name", cell: (one) => element("span", "", element("code", "", one.name ?? "(unknown)")) });
  /** @type {[string, () => Child[]][]} */
  const views = [
    ["By path", () => deltaTable(study, changes, PATH_COLUMN, total.changed_paths)],
    ["By caller", () => deltaTable(study, by_caller, named("Function that calls MPI"))],
    ["By MPI call", () => deltaTable(study, by_call, named("Call"))],
  ];
  if (by_function?.length) views.push(["Sampled", () => sampledTable(by_function)]);
  fillWithViews("changes", "Changes", views);
}

/** @param {Study} study */
export function showGrowingCalls({ growing_calls, runs }) {
  if (!growing_calls?.length) return;
  byId("growing").hidden = false;
  fill(byId("growing"), heading("Calls that grow faster than the ranks"), table([
    PATH_COLUMN,
    ...runs.map((run, index) => ({
      title: counted(run.ranks, "rank"),
      cell: (/** @type {Change} */ change) => formatCount(change.by_run?.[index].count ?? 0),
    })),
  ], growing_calls, FIRST_ROWS));
}
