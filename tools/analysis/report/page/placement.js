// Which ranks ran on which host, each shaded by how long it computes.

import { byId, clickable, element, fill, heading, note } from "./dom.js";
import { counted, formatCount, ratio } from "./format.js";
import { withTooltip } from "./tooltip.js";
import { rankTip } from "./waits.js";

/** @import { Host, Placement, RankTimes } from "./data.js" */
/** @import { Moments } from "./moments.js" */

/** Tiles have room for a number up to this many ranks. */
const MOST_NUMBERED_TILES = 64;

/** @param {Host} host */
function bindingOf({ cores, packages, numa, unbound }) {
  if (!cores) return unbound ? "not bound to cores" : "binding not recorded";
  return [`bound to ${cores}`, packages, numa, unbound && `${unbound} not bound`].filter(Boolean).join(", ");
}

/**
 * @param {{rank: number, cores?: string}} seat
 * @param {RankTimes | undefined} times
 * @param {number} longestNs that any rank computes
 * @param {boolean} numbered
 */
function tile({ rank, cores }, times, longestNs, numbered) {
  const made = element("span", "", numbered && String(rank));
  const busy = ratio(times?.compute_ns ?? 0, longestNs);
  made.style.setProperty("--busy", `${100 * busy}%`);
  made.classList.toggle("busy", busy > 0.6);
  return withTooltip(made, () => {
    const tip = times ? rankTip(times) : { title: `Rank ${rank}`, pairs: [] };
    if (cores) tip.pairs.unshift(["Bound to", cores]);
    return tip;
  });
}

/**
 * @param {Placement} placement
 * @param {RankTimes[]} ranks
 * @param {Moments} moments
 */
export function showPlacement({ hosts, host_count, shared, shared_count }, ranks, moments) {
  const times = new Map(ranks.map((one) => [one.rank, one]));
  const seats = hosts.reduce((sum, host) => sum + (host.seats?.length ?? 0), 0);
  const longestNs = Math.max(...ranks.map((one) => one.compute_ns));
  const numbered = seats <= MOST_NUMBERED_TILES;
  /** @param {{rank: number, cores?: string}} seat */
  function seatTile(seat) {
    const made = tile(seat, times.get(seat.rank), longestNs, numbered);
    return moments.timeline ? clickable(made, () => moments.ofRank(seat.rank)) : made;
  }
  const cards = hosts.map((host) => element("div", "host",
    element("strong", "", host.name || "unknown host"), element("span", "note", ` ${host.ranks}`),
    note(bindingOf(host)),
    element("div", numbered ? "tiles numbered" : "tiles", ...(host.seats ?? []).map(seatTile))));
  fill(byId("placement"), heading("Placement", seats > 0 && note("the stronger the colour, the more a rank computes")),
    element("div", "hosts", ...cards),
    host_count > hosts.length && note(`These are the first ${hosts.length} of ${counted(host_count, "host")}.`),
    shared_count > shared.length &&
      note(`${formatCount(shared_count)} sets of ranks share cores; 'dumpi info --all' lists them.`));
}
