// The call tree as a flame graph, with the callers on top. A click zooms to a function.

import { ACTIVITIES } from "./activities.js";
import { addressNumbers, followAddress, linkTo, visit } from "./address.js";
import { byId, element, fill, heading, legend, momentLink, note, rememberedSwitcher } from "./dom.js";
import { formatCount, formatDuration, formatPercent, ratio } from "./format.js";
import { hideTooltip, withTooltip } from "./tooltip.js";

/** @import { CallTree, Frame, Report } from "./data.js" */
/** @import { Moments } from "./moments.js" */
/** @import { Tip } from "./tooltip.js" */

/** @typedef {{name: string, colour: string}} OwnTime */
/** @typedef {Omit<Frame, "name"> & {name: string, index: number, callees: Branch[], own?: OwnTime}} Branch */
/** @typedef {{name: string, of: (branch: Branch) => number, format: (value: number) => string}} FlameMeasure */

const FRAME_HEIGHT = 21;
/** Of the graph's width. */
const NARROWEST_FRAME = 0.001;
const FRAME_LETTER_WIDTH = 7;
const MOST_CALLERS_SHOWN = 6;

/** @type {OwnTime[]} */
const OWN_TIMES = [{ name: "Computing", colour: "work" }, { name: "Between polls", colour: "waiting" }];

/** @type {FlameMeasure[]} */
const FLAME_MEASURES = [
  { name: "All time", of: ({ mpi_ns, outside_ns = 0 }) => mpi_ns + outside_ns, format: formatDuration },
  { name: "Time in MPI", of: ({ mpi_ns }) => mpi_ns, format: formatDuration },
  { name: "Calls", of: ({ count }) => count, format: formatCount },
];

/**
 * A function's own times outside MPI become callees.
 * @param {CallTree} tree
 */
function branchesOf({ frames, names }) {
  /** @type {Branch[]} */
  const all = frames.map((frame, index) => ({ ...frame, name: names[frame.name], index, callees: [] }));
  for (const { index, caller, computing_ns, polling_ns } of all) {
    if (index) all[caller].callees.push(all[index]);
    [computing_ns, polling_ns].forEach((outside_ns, part) => {
      const own = OWN_TIMES[part];
      const leaf = { name: own.name.toLowerCase(), index, caller: index, count: 0, mpi_ns: 0, outside_ns };
      if (outside_ns) all[index].callees.push({ ...leaf, callees: [], own });
    });
  }
  return all;
}

/**
 * @param {Branch[]} all
 * @param {Branch} branch
 * @param {FlameMeasure} measure
 * @returns {Tip}
 */
function frameTip(all, branch, measure) {
  const { name, own, activity, mpi_ns, outside_ns = 0, count, caller } = branch;
  /** @type {Tip["pairs"]} */
  const pairs = [[`Of ${measure.name.toLowerCase()}`, formatPercent(ratio(measure.of(branch), measure.of(all[0])))]];
  if (activity === undefined && outside_ns) pairs.push(["Outside MPI", formatDuration(outside_ns)]);
  if (mpi_ns) pairs.push(["In MPI", formatDuration(mpi_ns)]);
  if (count) pairs.push(["MPI calls", formatCount(count)]);
  return { title: own ? `${own.name} in ${all[caller].name}` : name, pairs };
}

/**
 * Where room is short, a name loses its outer scopes first: they are what neighbours have in common.
 * @param {string} name
 * @param {number} letters that fit
 */
function frameLabel(name, letters) {
  const outermost = /^(\w+(<[^<>]*>)?::|MPI_)/;
  while (name.length > letters - 2 && outermost.test(name)) name = name.replace(outermost, "");
  return letters > 3 && name;
}

/**
 * @param {Branch[]} all
 * @param {Branch} top
 * @param {FlameMeasure} measure
 */
function flameGraph(all, top, measure) {
  const graph = element("div", "flame");
  const room = byId("tree").clientWidth;
  let levels = 0;
  /** @type {(branch: Branch, level: number, left: number, width: number, classes?: string) => void} */
  const place = (branch, level, left, width, classes = "") => {
    const { name, index, activity, own } = branch;
    const made = element("button", classes, frameLabel(name, (width * room) / FRAME_LETTER_WIDTH));
    const colour = own?.colour ?? (activity === undefined ? "frame" : ACTIVITIES[activity].colour);
    made.ariaLabel = `${name}, ${measure.format(measure.of(branch))}`;
    if (colour !== "frame") made.classList.add(colour === "work" ? "work" : "leaf");
    made.classList.toggle("top", branch === top);
    Object.assign(made.style, { top: `${level * FRAME_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%`,
      backgroundColor: `var(--${colour})` });
    made.addEventListener("click", () => zoomFlame(branch === top ? top.caller : index));
    graph.append(withTooltip(made, () => frameTip(all, branch, measure)));
    levels = Math.max(levels, level + 1);
  };
  const callers = [];
  for (let branch = top; branch.index; branch = all[branch.caller]) callers.unshift(all[branch.caller]);
  callers.splice(1, callers.length - MOST_CALLERS_SHOWN);
  callers.forEach((branch, level) => place(branch, level, 0, 1, "caller"));
  /** @type {(branch: Branch, level: number, left: number) => void} */
  const descend = (branch, level, left) => {
    const widthOf = (/** @type {Branch} */ one) => ratio(measure.of(one), measure.of(top));
    place(branch, level, left, branch === top ? 1 : widthOf(branch));
    for (const callee of [...branch.callees].sort((a, b) => measure.of(b) - measure.of(a))) {
      if (widthOf(callee) < NARROWEST_FRAME) break;
      descend(callee, level + 1, left);
      left += widthOf(callee);
    }
  };
  descend(top, callers.length, 0);
  graph.style.height = `${levels * FRAME_HEIGHT}px`;
  return graph;
}

/** @param {number} index */
function zoomFlame(index) {
  hideTooltip();
  visit(linkTo("tree", { frame: index ? String(index) : "" }), false);
  /** @type {HTMLElement | null} */ (document.querySelector(".flame .top"))?.focus({ preventScroll: true });
}

/** @param {Report} report */
function flameNote({ tree, balance, run, profile }) {
  const { frames = [], frame_count = 0 } = tree ?? {};
  const computing = run.selection.calls ? "Only the selected calls are shown, and no computing."
    : balance ? "Computing counts for the function that makes the next MPI call, thin wrappers aside."
      : "Computing counts for the innermost function that holds the MPI calls before and after it.";
  const sampled = profile.sampled && !run.selection.calls &&
    " Sampled functions are right below that one, whatever calls lie between.";
  return note(profile.timed && `Times are summed over the ranks. ${computing}`, sampled, frame_count > frames.length &&
    ` These are the ${formatCount(frames.length)} widest of ${formatCount(frame_count)} frames.`);
}

/**
 * @param {Report} report
 * @param {Moments} moments
 */
export function showFlame(report, moments) {
  const { tree, profile } = report;
  byId("tree").hidden = !tree;
  if (!tree) return;
  const all = branchesOf(tree);
  const measures = profile.timed ? FLAME_MEASURES : FLAME_MEASURES.slice(-1);
  const body = element("div", "");
  let measure = measures[0];
  let shown = "";
  function show() {
    const top = all[addressNumbers("frame")[0]] ?? all[0];
    if (shown === `${top.index} ${measure.name}`) return;
    shown = `${top.index} ${measure.name}`;
    const share = formatPercent(ratio(measure.of(top), measure.of(all[0])));
    const [call, computing] = [top.longest_call, top.longest_computing].map((worst) => moments.of({ worst }));
    fill(body, element("div", "flame-box", flameGraph(all, top, measure)), element("div", "footer",
      element("span", "zoomed", `${top.name}: ${measure.format(measure.of(top))}, ${share}`),
      call && momentLink(call, "Show its longest MPI call"),
      computing && momentLink(computing, "Show its longest computing"),
      element("span", "hint", "Click a function to zoom in, and a caller to zoom out.")));
  }
  const choice = rememberedSwitcher("tree", measures.map(({ name }) => name), (index) => {
    measure = measures[index];
    show();
  });
  followAddress(show);
  const own = OWN_TIMES.filter((time) => all.some(({ callees }) => callees.some((one) => one.own === time)));
  const used = ACTIVITIES.filter((_, activity) => all.some((branch) => branch.activity === activity));
  fill(byId("tree"), heading("Call tree", legend([...own, ...used]), choice), body,
    flameNote(report));
}
