// Ranks that do different jobs, and the threads and memory of a hybrid run.

import { balanceOf } from "./data.js";
import { byId, element, figure, fill, heading, meter, note, table } from "./dom.js";
import { capitalized, formatBytes, formatDuration, formatPercent, ratio } from "./format.js";

/** @import { Processes, Report, Role } from "./data.js" */
/** @import { Column } from "./dom.js" */
/** @import { Moments } from "./moments.js" */

const ROLE_LINES = 6;

/** @param {Processes} processes */
function threadsText({ min_threads, max_threads }) {
  return min_threads < max_threads ? `${min_threads} to ${max_threads}` : String(max_threads);
}

/** @param {Processes} processes */
function coresUsed({ cpu_ns, wall_ns }) {
  return ratio(cpu_ns, wall_ns);
}

/**
 * The headline figures of a hybrid run.
 * @param {Processes} processes
 */
export function hybridFigures(processes) {
  const cores = coresUsed(processes);
  const busy = ratio(cores, (processes.min_threads + processes.max_threads) / 2);
  return [
    figure("Busy threads", threadsText(processes), "of a rank, without MPI's own"),
    figure("CPU use", `${cores.toFixed(1)} cores`, "of a rank, on average", meter([busy, "accent"])),
    processes.peak_memory_bytes > 0 &&
      figure("Peak memory", formatBytes(processes.peak_memory_bytes), "of the rank that needs most"),
  ];
}

/** @param {Role} role */
export function roleTitle({ ranks, name }) {
  return capitalized(name ? `${ranks} in ${name}` : ranks);
}

/**
 * @param {Report} report
 * @param {Moments} moments
 */
export function showRoles(report, moments) {
  const { roles, timed } = report.profile;
  byId("roles").hidden = !roles.length;
  if (!roles.length) return;
  /** @param {Role} role */
  const inMpi = ({ all, setup_ns, thread_ns }) => ratio(all.time_ns - setup_ns, thread_ns - setup_ns);
  /** @type {Column<Role>[]} */
  const columns = [{ title: "Role", style: "name", cell: (role) => element("span", "", roleTitle(role)) }];
  if (timed) {
    columns.push({ title: "Time in MPI", style: "bar", cell: (role) => meter([inMpi(role), "accent"]) },
      { title: "", cell: (role) => formatPercent(inMpi(role)) },
      { title: "Mean", cell: ({ all }) => formatDuration(all.mean_ns) });
  }
  if (balanceOf(report).efficiency) {
    columns.push({ title: "Load balance",
      cell: ({ efficiency }) => efficiency && formatPercent(efficiency.load_balance) });
  }
  if (roles.some(({ process }) => process)) {
    columns.push({ title: "Busy threads", cell: ({ process }) => process ? threadsText(process) : "" },
      { title: "Cores used", cell: ({ process }) => process?.wall_ns ? coresUsed(process).toFixed(1) : "" },
      { title: "Peak memory", cell: ({ process }) => process ? formatBytes(process.peak_memory_bytes) : "" });
  }
  fill(byId("roles"), heading("Roles"),
    table(columns, roles, ROLE_LINES, roles.length, (role) => moments.of(role)),
    note("These groups of ranks run different code, so each is compared only with its like. " +
      "The times leave out MPI's start-up and shutdown."));
}
