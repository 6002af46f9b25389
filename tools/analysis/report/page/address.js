// The view, kept in the page's address so that it can be reloaded, passed on and gone back to. The fragment is a
// section's id and then fields, as in #timeline&time=1000,2000.

/** @typedef {Record<string, string>} Fields an empty value stands for none */

/** Browsers refuse a page that changes its address at every frame. */
const ADDRESS_PAUSE_MS = 350;

/** @type {(() => void)[]} */
const addressListeners = [];
let address = parseAddress(location.hash);
/** The entry in the history was made by steering, and further steering changes it. */
let isSteered = false;
let isUnwritten = false;
let addressTimer = 0;

/** @param {string} fragment */
function parseAddress(fragment) {
  const [section, ...fields] = fragment.slice(1).split("&");
  return { section, fields: Object.fromEntries(new URLSearchParams(fields.join("&"))) };
}

/**
 * @param {string} section
 * @param {Fields} fields
 */
export function linkTo(section, fields) {
  const pairs = Object.entries(fields).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  return [`#${section}`, ...pairs].join("&").replaceAll("%2C", ",");
}

/** @param {"pushState" | "replaceState"} how */
function writeAddress(how) {
  const fields = Object.fromEntries(Object.entries(address.fields).filter(([, value]) => value));
  history[how]({ isVisited: true }, "", linkTo(address.section, fields));
  isUnwritten = false;
}

function pauseAddress() {
  addressTimer = window.setTimeout(() => {
    addressTimer = 0;
    if (!isUnwritten) return;
    writeAddress("replaceState");
    pauseAddress();
  }, ADDRESS_PAUSE_MS);
}

/** @param {string} name */
export function addressField(name) {
  return address.fields[name] ?? "";
}

/**
 * Empty unless the field is a list of finite numbers.
 * @param {string} name
 */
export function addressNumbers(name) {
  const numbers = addressField(name).split(",").map(parseFloat);
  return numbers.every(Number.isFinite) ? numbers : [];
}

/**
 * Calls `show` now, and whenever a link or the browser has changed the address.
 * @param {() => void} show
 */
export function followAddress(show) {
  addressListeners.push(show);
  show();
}

/**
 * Records a change that the caller shows itself. All such changes in a row are one step of the history.
 * @param {string} section
 * @param {Fields} fields
 */
export function steerAddress(section, fields) {
  address = { section, fields: { ...address.fields, ...fields } };
  isUnwritten = true;
  if (!isSteered || !addressTimer) writeAddress(isSteered ? "replaceState" : "pushState");
  if (!addressTimer) pauseAddress();
  isSteered = true;
}

function showAddress() {
  isSteered = isUnwritten = false;
  for (const show of addressListeners) show();
}

function scrollToSection() {
  const section = document.getElementById(address.section);
  section?.scrollIntoView();
  return section;
}

/**
 * Makes a step of the history. Fields that the link does not name stay.
 * @param {string} link
 * @param {boolean} [scrolls]
 */
export function visit(link, scrolls = true) {
  if (isUnwritten) writeAddress("replaceState");
  const { section, fields } = parseAddress(link);
  address = { section, fields: { ...address.fields, ...fields } };
  writeAddress("pushState");
  showAddress();
  const shown = scrolls && scrollToSection();
  if (!shown) return;
  shown.tabIndex = -1;
  shown.focus({ preventScroll: true });
}

/** For when all sections are filled. To an entry that the page has made, the browser scrolls by itself. */
export function startAddress() {
  addEventListener("popstate", ({ state }) => {
    address = parseAddress(location.hash);
    showAddress();
    if (!state) scrollToSection();
  });
  addEventListener("click", (event) => {
    const link = /** @type {Element} */ (event.target).closest("a");
    if (!link?.hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(link.hash);
  });
  if (!history.state) scrollToSection();
}
