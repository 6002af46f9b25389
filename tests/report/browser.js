// Drives a headless Chromium over its debugging pipe, which needs no package and no port.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** @import { Readable, Writable } from "node:stream" */

const FLAGS = [
  "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
  "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
  "--remote-debugging-pipe", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export class Browser {
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {string | undefined} */
  #session;
  #onLoad = () => {};
  #profile = mkdtempSync(join(tmpdir(), "chromium-"));
  #process = spawn(process.env.CHROMIUM ?? "chromium", [...FLAGS, `--user-data-dir=${this.#profile}`, "about:blank"],
    { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
  // Chromium's helpers outlive it and write to the profile. They share its stderr, which closes with the last.
  #ended = once(this.#process, "close");

  /** @type {string[]} what the pages have thrown or logged */
  complaints = [];
  /** @type {string[]} all that they have asked for */
  requests = [];

  static async start() {
    const browser = new Browser();
    browser.#listen();
    const { targetId } = await browser.send("Target.createTarget", { url: "about:blank" });
    browser.#session = (await browser.send("Target.attachToTarget", { targetId, flatten: true })).sessionId;
    for (const domain of ["Page", "Runtime", "Log", "Network", "Performance"]) await browser.send(`${domain}.enable`);
    return browser;
  }

  #listen() {
    this.#process.stderr?.resume();
    let unread = "";
    /** @type {Readable} */ (this.#process.stdio[4]).setEncoding("utf8").on("data", (text) => {
      const messages = (unread + text).split("\0");
      unread = messages.pop() ?? "";
      for (const message of messages) this.#receive(JSON.parse(message));
    });
    this.#process.on("exit", (code) => {
      for (const { reject } of this.#pending.values()) reject(new Error(`Chromium has ended with status ${code}`));
    });
  }

  /** @param {{id?: number, result?: any, error?: {message: string}, method?: string, params?: any}} message */
  #receive({ id = 0, result, error, method, params }) {
    if (error) this.#pending.get(id)?.reject(new Error(error.message));
    else this.#pending.get(id)?.resolve(result);
    this.#pending.delete(id);
    if (method === "Page.loadEventFired") this.#onLoad();
    if (method === "Network.requestWillBeSent") this.requests.push(params.request.url);
    if (method === "Log.entryAdded" && params.entry.level === "error") this.complaints.push(params.entry.text);
    if (method === "Runtime.exceptionThrown") this.complaints.push(params.exceptionDetails.exception?.description);
  }

  /**
   * @param {string} method
   * @param {object} [params]
   * @returns {Promise<any>}
   */
  send(method, params = {}) {
    const id = ++this.#lastId;
    const pipe = /** @type {Writable} */ (this.#process.stdio[3]);
    pipe.write(`${JSON.stringify({ id, method, params, sessionId: this.#session })}\0`);
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  /**
   * Runs a function in the page.
   * @template Result
   * @param {(...args: any[]) => Result} action
   * @param {...unknown} args
   * @returns {Promise<Awaited<Result>>}
   */
  async evaluate(action, ...args) {
    const expression = `(${action})(...${JSON.stringify(args)})`;
    const { result, exceptionDetails } =
      await this.send("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result.value;
  }

  /** Waits until the page has drawn what it was asked to. */
  async settle() {
    await this.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }

  /**
   * @param {string} path
   * @param {{width?: number, height?: number, scale?: number, scheme?: string}} [screen]
   */
  async open(path, { width = 1200, height = 700, scale = 1, scheme = "light" } = {}) {
    await this.send("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: scale, mobile: false });
    await this.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
    const loaded = new Promise((done) => (this.#onLoad = () => done(undefined)));
    await this.send("Page.navigate", { url: pathToFileURL(path).href });
    await loaded;
    await this.settle();
  }

  /**
   * @param {"mouseMoved" | "mousePressed" | "mouseReleased" | "mouseWheel"} type
   * @param {{x: number, y: number}} point
   * @param {object} [details]
   */
  async mouse(type, point, details = {}) {
    await this.send("Input.dispatchMouseEvent", { type, ...point, ...details });
    await this.settle();
  }

  /** @param {string} key */
  async press(key) {
    await this.send("Input.dispatchKeyEvent", { type: "keyDown", key });
    await this.settle();
  }

  /** @returns {Promise<Record<string, number>>} Chromium's measurements of the page, with times in seconds */
  async metrics() {
    /** @type {{metrics: {name: string, value: number}[]}} */
    const { metrics } = await this.send("Performance.getMetrics");
    return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
  }

  /** @param {string} path */
  async screenshot(path) {
    writeFileSync(path, Buffer.from((await this.send("Page.captureScreenshot")).data, "base64"));
  }

  async close() {
    this.#process.kill();
    await this.#ended;
    rmSync(this.#profile, { recursive: true, force: true });
  }
}
