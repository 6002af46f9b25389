// The kinds of call that have a colour, in the order of activity.h.

import { element, swatch } from "./dom.js";

export const ACTIVITIES = [
  { name: "Send, receive", colour: "message" },
  { name: "Wait, test, probe", colour: "completion" },
  { name: "Collective", colour: "collective" },
  { name: "One-sided", colour: "one-sided" },
  { name: "I/O", colour: "io" },
  { name: "Other MPI", colour: "other" },
];

export const COMPUTING = { name: "Outside MPI", colour: "computing" };

/** @param {{activity?: number}} line */
export function activityColour({ activity }) {
  return activity === undefined ? "accent" : ACTIVITIES[activity].colour;
}

/** @param {{call?: string, activity?: number}} line */
export function callName(line) {
  return line.call !== undefined && element("code", "call", swatch(activityColour(line)), line.call);
}
