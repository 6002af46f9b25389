// Starts a headless Chromium or Firefox that stays off the network, with one page. CHROMIUM and FIREFOX name the
// programs, if they are not on the PATH under their usual names.

import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/** @import { Browser, KeyInput, LaunchOptions, Page } from "puppeteer-core" */

/** @typedef {{x: number, y: number}} Point */

/** @param {...string} names */
function programOf(...names) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(existsSync);
}

/** @type {Record<string, (scheme: string) => LaunchOptions>} */
const LAUNCHES = {
  chromium: (scheme) => ({
    executablePath: programOf(process.env.CHROMIUM ?? "chromium"),
    pipe: true,
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update",
      "--disable-sync", "--disable-smooth-scrolling", "--host-resolver-rules=MAP * ~NOTFOUND",
      `--blink-settings=preferredColorScheme=${scheme === "dark" ? 0 : 1}`,
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])],
  }),
  firefox: (scheme) => ({
    browser: "firefox",
    executablePath: programOf(process.env.FIREFOX ?? "firefox-esr", "firefox"),
    extraPrefsFirefox: {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.connectivity-service.enabled": false,
      "network.captive-portal-service.enabled": false,
      "general.smoothScroll": false,
      "layout.css.prefers-color-scheme.content-override": scheme === "dark" ? 0 : 1,
    },
  }),
};

export class Visitor {
  /** @type {string[]} what the pages have thrown or logged */
  complaints = [];
  /** @type {string[]} all that they have asked for */
  requests = [];

  /**
   * @param {Browser} browser
   * @param {Page} page
   */
  constructor(browser, page) {
    this.browser = browser;
    this.page = page;
    page.on("pageerror", (error) => this.complaints.push(String(error)));
    page.on("console", (message) => message.type() === "error" && this.complaints.push(message.text()));
    page.on("request", (request) => this.requests.push(request.url()));
  }

  /**
   * @param {string} name "chromium" or "firefox"
   * @param {string} scheme "light" or "dark"
   */
  static async start(name, scheme) {
    const browser = await puppeteer.launch({ timeout: 120000, ...LAUNCHES[name](scheme) });
    const page = await browser.newPage();
    page.setDefaultTimeout(120000);
    return new Visitor(browser, page);
  }

  /** Waits until the page has drawn what it was asked to. */
  async settle() {
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  /**
   * @param {string} path
   * @param {{width?: number, height?: number, fragment?: string}} [options]
   */
  async open(path, { width = 1200, height = 700, fragment = "" } = {}) {
    await this.page.setViewport({ width, height });
    await this.page.goto(pathToFileURL(path).href + fragment);
    await this.settle();
  }

  /** @param {Point} point */
  async point({ x, y }) {
    await this.page.mouse.move(Math.round(x), Math.round(y));
    await this.settle();
  }

  /** @param {Point} point */
  async click({ x, y }) {
    await this.page.mouse.click(Math.round(x), Math.round(y));
    await this.settle();
  }

  /**
   * @param {Point} from
   * @param {Point} to
   */
  async drag(from, to) {
    await this.point(from);
    await this.page.mouse.down();
    await this.point(to);
    await this.page.mouse.up();
  }

  /**
   * @param {Point} point
   * @param {number} deltaY
   * @param {KeyInput} [held]
   */
  async wheel(point, deltaY, held) {
    await this.point(point);
    if (held) await this.page.keyboard.down(held);
    await this.page.mouse.wheel({ deltaY: Math.round(deltaY) });
    if (held) await this.page.keyboard.up(held);
    await this.settle();
  }

  /** @param {KeyInput} key */
  async press(key) {
    await this.page.keyboard.press(key);
    await this.settle();
  }
}
