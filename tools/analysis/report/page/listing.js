// The lines of source round a finding.

import { element, note } from "./dom.js";

/** @import { Excerpt } from "./data.js" */

/** @param {Excerpt} excerpt */
function excerptView({ file, after, before, fault, changed, first = 1, lines = [] }) {
  if (fault) return note(`${file}: ${fault}`);
  const isShort = first + lines.length <= Math.max(after, before);
  const indent = Math.min(...lines.map((text) => text.search(/\S/)).filter((column) => column >= 0));
  const rows = lines.map((text, index) => {
    const number = first + index;
    const kind = number === after || number === before ? "end" : after && number > after && number < before ? "in" : "";
    return element("div", kind, element("span", "", String(number)), text.slice(indent));
  });
  const doubt = isShort ? "the file has no such line, so it is not the one that was compiled"
    : changed && "changed since the run, so the lines may have moved";
  return element("div", "excerpt", note(file, doubt && element("strong", "", ` – ${doubt}`)),
    element("pre", "", ...rows));
}

/**
 * @param {Excerpt[]} excerpts
 * @param {boolean} isOpen
 */
export function listing(excerpts, isOpen) {
  const places = excerpts.flatMap(({ file, after, before }) =>
    [...new Set([after, before])].flatMap((line) => (line ? [`${file.replace(/.*\//, "")}:${line}`] : [])));
  const made = element("details", "listing", element("summary", "", `Source: ${places.join(" to ")}`),
    element("div", "", ...excerpts.map(excerptView)));
  made.open = isOpen;
  return made;
}
