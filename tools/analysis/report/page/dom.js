// Builds elements. A string always becomes a text node, so nothing from a trace can be markup.

import { addressField, followAddress, steerAddress, visit } from "./address.js";
import { clamp, formatCount } from "./format.js";

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  fill(made, ...children);
  return made;
}

/**
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (child ? [child] : [])));
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} title
 * @param {...Child} controls
 */
export function heading(title, ...controls) {
  return element("div", "heading", element("h2", "", title), ...controls);
}

/** @param {...Child} children */
export function note(...children) {
  return element("p", "note", ...children);
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [hint] what it does, if the label does not say
 */
export function button(label, action, hint) {
  const made = element("button", "", label);
  if (hint) made.title = made.ariaLabel = hint;
  made.addEventListener("click", action);
  return made;
}

/**
 * Buttons of which one is pressed, and nothing if there is no choice. Calls `choose` at once.
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 * @param {number} [first]
 */
export function switcher(labels, choose, first = 0) {
  const buttons = labels.map((label, index) => button(label, () => press(index)));
  /** @param {number} chosen */
  function press(chosen) {
    buttons.forEach((one, index) => one.setAttribute("aria-pressed", String(index === chosen)));
    choose(chosen);
  }
  press(first);
  return labels.length > 1 && element("div", "switcher", ...buttons);
}

/**
 * As switcher(), and the address keeps the choice.
 * @param {string} name of the field: a section's id, and perhaps more after a hyphen
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 * @param {number} [first]
 */
export function rememberedSwitcher(name, labels, choose, first = 0) {
  const wanted = () => (labels.includes(addressField(name)) ? labels.indexOf(addressField(name)) : first);
  let chosen = wanted();
  const made = switcher(labels, (index) => {
    if (index !== wanted()) steerAddress(name.split("-")[0], { [name]: index === first ? "" : labels[index] });
    choose((chosen = index));
  }, chosen);
  followAddress(() => made && chosen !== wanted() && made.querySelectorAll("button")[wanted()].click());
  return made;
}

/**
 * @param {string} link to the timeline
 * @param {string} [text]
 */
export function momentLink(link, text) {
  const made = element("a", "moment", text ?? "Show");
  made.href = link;
  if (!text) made.title = made.ariaLabel = "Show the worst moment in the timeline";
  return made;
}

/**
 * Makes a click anywhere on `target` follow the link, unless it selects text or is for something else in it.
 * @template {HTMLElement} Target
 * @param {Target} target
 * @param {(event: MouseEvent) => string | undefined} linkAt
 */
export function clickable(target, linkAt) {
  target.classList.add("clickable");
  target.addEventListener("click", (event) => {
    const selection = getSelection();
    const selects = selection?.isCollapsed === false && target.contains(selection.anchorNode);
    const link = !selects && !(/** @type {Element} */ (event.target).closest("a, details")) && linkAt(event);
    if (link) visit(link);
  });
  return target;
}

/**
 * Fills a section with a heading and one of several views.
 * @param {string} id
 * @param {string} title
 * @param {[string, () => Child[]][]} views
 * @param {number} [first]
 */
export function fillWithViews(id, title, views, first = 0) {
  const body = element("div", "");
  const labels = views.map(([label]) => label);
  const choice = rememberedSwitcher(id, labels, (index) => fill(body, ...views[index][1]()), first);
  fill(byId(id), heading(title, choice), body);
}

/**
 * A bar of parts that lie side by side.
 * @param {...[number, string]} parts the fraction of the full length, and the colour's name
 */
export function meter(...parts) {
  return element("span", "meter", ...parts.map(([fraction, colour]) => {
    const part = element("span", "");
    part.style.width = `${100 * clamp(fraction, 0, 1)}%`;
    part.style.background = `var(--${colour})`;
    return part;
  }));
}

/** @param {string} colour its name */
export function swatch(colour) {
  const made = element("span", "swatch");
  made.style.background = `var(--${colour})`;
  return made;
}

/** @param {{name: string, colour: string}[]} entries */
export function legend(entries) {
  return element("div", "legend", ...entries.map(({ name, colour }) => element("span", "", swatch(colour), name)));
}

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {(item: Item) => Child} cell
 * @property {string} [style] "name" or "bar"; else it holds numbers
 */

/**
 * A table that shows its first lines, and the rest on request.
 * @template Item
 * @param {Column<Item>[]} columns
 * @param {Item[]} items
 * @param {number} shown how many at first
 * @param {number} [total] how many there were, before the report cut the list
 * @param {(item: Item) => string | undefined} [linkOf] where a click on a line goes
 */
export function table(columns, items, shown, total = items.length, linkOf = () => undefined) {
  const links = items.map(linkOf);
  const head = element("tr", "", ...columns.map(({ title, style }) => element("th", style ?? "", title)));
  const lines = items.map((item) =>
    element("tr", "", ...columns.map(({ cell, style }) => element("td", style ?? "", cell(item)))));
  if (links.some(Boolean)) {
    head.append(element("th", ""));
    links.forEach((link, index) => {
      lines[index].append(element("td", "go", link && momentLink(link)));
      if (link) clickable(lines[index], () => link);
    });
  }
  const body = element("tbody", "", ...lines.slice(0, shown));
  const rest = total > items.length ? note(`These are the first ${items.length} of ${formatCount(total)}.`) : "";
  const more = button(`Show ${items.length - shown} more`, () => {
    body.append(...lines.slice(shown));
    more.replaceWith(rest);
  });
  more.className = "more";
  const whole = element("table", "", element("thead", "", head), body);
  return element("div", "scroller", whole, items.length > shown ? more : rest);
}

/**
 * A headline figure.
 * @param {string} label
 * @param {string} value
 * @param {string} meaning
 * @param {HTMLElement} [bar]
 */
export function figure(label, value, meaning, bar) {
  return element("div", "figure", element("span", "label", label), element("strong", "", value), bar, note(meaning));
}
