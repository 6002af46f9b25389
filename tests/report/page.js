// Uses the pages that browser.sh has written, with a real mouse and keyboard. ring.awk has the expected values.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { Visitor } from "./browser.js";

/** @import { Point } from "./browser.js" */

const [browserName, hostileName] = process.argv.slice(2);
const AXIS_HEIGHT = 24;
const ROW_HEIGHT = 44;
/** Between them, the browsers try both themes. */
const scheme = browserName === "firefox" ? "dark" : "light";
const visitor = await Visitor.start(browserName, scheme);
const { page } = visitor;

/** @param {string} selector */
function textOf(selector) {
  return page.$eval(selector, (found) => /** @type {HTMLElement} */ (found).innerText.replace(/\s+/g, " ").trim());
}

/**
 * @param {string} selector
 * @returns {Promise<Point & {width: number, height: number}>} once it is in sight
 */
async function boxOf(selector) {
  const box = await page.$eval(selector, (found) => {
    found.scrollIntoView({ block: "center" });
    return found.getBoundingClientRect().toJSON();
  });
  await visitor.settle();
  return box;
}

/** @param {string} selector */
async function clickOn(selector) {
  const { x, y, height } = await boxOf(selector);
  await visitor.click({ x: x + 10, y: y + Math.min(10, height / 2) });
}

/** @param {Point} point */
async function tipAt(point) {
  await visitor.point(point);
  return textOf("#tooltip");
}

/** @param {string} start of the timeline's footer, which it waits for */
function sight(start) {
  return page.waitForFunction((text) => document.querySelector(".sight")?.textContent?.startsWith(text), {}, start);
}

/** Gives the place of a fraction of the timeline's width, and of a number of rows down. */
async function timelinePlaces() {
  const plot = await boxOf(".plot");
  const { x, width } =
    await page.evaluate(() => document.querySelector(".overview")?.getBoundingClientRect().toJSON());
  /** @type {(along: number, rows: number) => {x: number, y: number}} */
  return (along, rows) => ({ x: x + along * width, y: plot.y + AXIS_HEIGHT + rows * ROW_HEIGHT });
}

/**
 * Red, green and blue of the timeline there.
 * @param {Point} point
 */
function pixelAt(point) {
  return page.evaluate(({ x, y }) => {
    const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector(".plot"));
    const box = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d")?.getImageData(x - box.x, y - box.y, 1, 1).data.slice(0, 3) ?? []];
  }, point);
}

/**
 * The name in the style sheet of the colour that the timeline has there.
 * @param {Point} point
 */
async function colourAt(point) {
  const colour = `#${(await pixelAt(point)).map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
  return page.evaluate((wanted) => ["computing", "message", "collective"]
    .find((name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim() === wanted) ?? wanted, colour);
}

async function checkSections() {
  assert.equal(await textOf("main > section h2"), "FINDINGS");
  assert.match(await textOf(".lead"), /^Rank 2 .*MPI_Allreduce.* 12\.0 ms/);
  assert.match(await textOf("#profile tbody tr"),
    /^MPI_Allreduce .* 15\.2 ms 800 µs ?rank 2 3\.80 ms 4\.80 ms ?rank 0 32 /);
  assert.match(await textOf("#sizes"), /2 KiB to < 4 KiB 16 40 KiB/);
  assert.match(await textOf("#placement"), /node1 ranks 2-3 bound to cores 0-1/);
  const map = await boxOf(".heat-map");
  assert.equal(await tipAt({ x: map.x + map.width * 0.9, y: map.y + map.height * 0.66 }),
    "Rank 2 → rank 3 Messages 8 Bytes 24 KiB");
}

async function checkHostileName() {
  await page.evaluate(() => document.querySelectorAll("button").forEach((button) => {
    if (button.textContent === "Communicator") button.click();
  }));
  assert.equal(await textOf("h1"), hostileName);
  assert.ok((await textOf("#profile")).includes(hostileName));
  assert.deepEqual(await page.evaluate(() => [document.querySelector("b"), document.scripts.length]), [null, 2]);
}

/**
 * An arrow must differ clearly from the bar that it crosses there.
 * @param {Point} point
 */
async function checkArrowShows({ x, y }) {
  const line = await Promise.all([-3, -2, -1, 0, 1, 2, 3].map((step) => pixelAt({ x: x + step, y })));
  const greys = line.map(([red, green, blue]) => 0.2 * red + 0.7 * green + 0.1 * blue);
  assert.ok(Math.max(...greys) - Math.min(...greys) > 90, `an arrow has the greys ${greys}`);
}

async function checkTimeline() {
  const at = await timelinePlaces();
  assert.equal(await textOf(".sight"), "0.999 ms to 9.000 ms (8.00 ms), 32 messages");
  assert.match(await textOf(".keys"), /^\+ ?− or Ctrl and the wheel: zoom .* 0 all$/);
  await visitor.press("0");
  assert.equal(await textOf(".sight"), "0.00 ms to 10.00 ms (10.0 ms), 32 messages");
  assert.deepEqual([await colourAt(at(0.16, 0.2)), await colourAt(at(0.16, 2.2))], ["collective", "computing"]);
  assert.match(await tipAt(at(0.16, 2.5)), /^Rank 2 between calls Start 1\.250000 ms Duration 650 µs/);

  await visitor.wheel(at(0.001, 1.5), -600, "Control");
  assert.match(await textOf(".sight"), /^0\.0[01]\d ms to 1\.2[56]\d ms \(1\.25 ms\)/);
  await visitor.open("small/page.html", { fragment: "#timeline&time=0,1250000" });
  const on = await timelinePlaces();
  await visitor.drag(on(0.9, 1.5), on(0.1, 1.5));
  assert.match(await textOf(".sight"), /^(1\.00|0\.99)\d ms to 2\.2[45]\d ms/);
  const receive = await tipAt(on(0.19, 1.5));
  assert.match(receive, /^MPI_Recv on rank 1 Start 1\.220000 ms Duration 30\.0 µs/);
  assert.match(receive, /count=4096, .*source=0, tag=7, .*status={source=0, tag=7, bytes=1024}$/);
  assert.ok(receive.includes(`On ${hostileName}`));
  assert.equal(await tipAt(on(0.18, 1)),
    "Message from rank 0 to rank 1 Size 1 KiB Tag 7 Sent 1.200000 ms Received after 50.0 µs");
  await checkArrowShows(on(0.188, 1.2));

  await visitor.press("-");
  assert.match(await textOf(".sight"), /\(2\.50 ms\)/);
  await visitor.drag(on(0.5, -1), on(0.7, -1));
  assert.match(await textOf(".sight"), /^(5\.0|4\.9)\d+ ms to (7\.0|6\.9)\d+ ms/);
  assert.equal(await page.$(".aggregated"), null);

  const [before, top] = [await textOf(".sight"), await page.evaluate(() => scrollY)];
  await visitor.wheel(on(0.5, 1.5), -120);
  await page.waitForFunction((from) => scrollY < from, {}, top);
  assert.equal(await textOf(".sight"), before);
}

/** In the 13th step the others wait from 13.4 ms on, until rank 2 comes at 15.9 ms. */
async function checkMoments() {
  await clickOn("#waits tbody tr");
  await sight("10.900 ms to 18.400 ms");
  assert.match(await textOf(".marked"), /^Framed: rank [013] waits 2\.50 ms for rank 2 to enter MPI_Allreduce/);
  assert.ok(await page.$eval(".plot", (plot) => plot.getBoundingClientRect().bottom < innerHeight));
  const tip = await tipAt((await timelinePlaces())(0.5, 1.5));
  assert.equal(tip.replace(/^.* Waited | count=.*$/g, ""), "2.50 ms for rank 2 to enter MPI_Allreduce (late arrival) " +
    "Called from solve < main Rank 2's call from refine < solve < main");

  await visitor.press("+");
  await page.waitForFunction(() => location.hash.includes("time=12775000,16525000"));
  await page.reload();
  await sight("12.775 ms to 16.525 ms");
  await page.evaluate(() => history.back());
  await sight("10.900 ms to 18.400 ms");
  await page.evaluate(() => history.back());
  await sight("1.00 ms to 23.00 ms");

  await page.focus("#profile tbody tr a");
  await visitor.press("Enter");
  assert.equal(await textOf(".marked"),
    "Framed: rank 0 waits 2.50 ms for rank 2 to enter MPI_Allreduce (late arrival)");
  await visitor.press("w");
  await sight("1.00 ms to 23.00 ms");
  await clickOn(".lead");
  assert.match(await textOf(".sight"), /^1[01]\.\d+ ms to 18\.\d+ ms/);
  await clickOn("#sizes tbody tr");
  assert.equal(await textOf(".marked"), "Framed: 50.0 µs of rank 1");
}

async function checkIterations() {
  assert.equal(await textOf("#iterations .summary"), "20 iterations, of which a usual one takes 1.00 ms; 1 is slow.");
  assert.match(await textOf("#iterations tbody tr"), /^iteration 13 rank 2 .* in solve\(\).* 3\.00 ms 3\.0×/);
  await clickOn("#iterations tbody tr");
  assert.equal(await textOf(".marked"), "Framed: iteration 13, 3.00 ms");
  const { x, y, width, height } = await boxOf(".iteration-chart");
  await visitor.click({ x: x + 64 + (4.5 * (width - 64)) / 20, y: y + height / 2 });
  assert.equal(await textOf(".marked"), "Framed: iteration 5, 1.00 ms");
  await sight("4.000 ms to 7.000 ms");
}

/** Of the 96 ms of all ranks, 4 are in MPI_Finalize, and 2 in rank 2's MPI_Allreduce. */
async function checkFlame() {
  const frame = (/** @type {string} */ name) => `.flame button[aria-label^="${name},"]`;
  const shareOf = async (/** @type {string} */ name) =>
    Math.round((1000 * (await boxOf(frame(name))).width) / (await boxOf(".flame")).width) / 10;
  assert.deepEqual([await textOf(".zoomed"), await shareOf("MPI_Finalize")], ["all: 96.0 ms, 100.0%", 4.2]);
  await clickOn(frame("refine"));
  assert.match(await textOf(".zoomed"), /^refine: /);
  assert.equal(await shareOf("refine"), 100);
  assert.match(await tipAt(await boxOf(frame("MPI_Allreduce")).then(({ x, y }) => ({ x: x + 5, y: y + 5 }))),
    /^MPI_Allreduce Of all time 2\.1% In MPI 2\.00 ms MPI calls 20$/);
  await page.evaluate(() => history.back());
  await page.waitForSelector(frame("MPI_Finalize"));
}

async function checkAggregated() {
  const at = await timelinePlaces();
  assert.match(await textOf(".aggregated"), /^Aggregated\. Of 400,012 calls, the 12,012 that took at least/);
  // Rank 0 spends 60% of each step in the allreduce, and rank 2 only 10%.
  assert.deepEqual([await colourAt(at(0.5, 0.65)), await colourAt(at(0.5, 2.5))], ["collective", "computing"]);
  assert.match(await textOf(".sight"), /, 4,000 messages; zoom in to see the arrows$/);
  await visitor.wheel(at(0.01, 1.5), -1800, "Control");
  assert.match(await textOf(".command"), /^dumpi report --from \d+ns --to \d+ns /);
  writeFileSync("command.txt", await textOf(".command"));
  assert.match(await tipAt(at(0.535, 1.5)), /^(Summed calls of|MPI_\w+ on) rank 1/);
}

/** The rows are 8 pixels high at first. */
async function checkManyRanks() {
  const at = await timelinePlaces();
  assert.match(await tipAt(at(0.35, 4.2)), /^MPI_Allreduce on rank 23 /);
  await visitor.wheel(at(0.35, 0.01), -400, "Shift");
  assert.match(await tipAt(at(0.35, 4.2)), /^MPI_Allreduce on rank 5 /);
  await visitor.drag(at(0.35, 8), at(0.35, 8 - (3 * 32) / ROW_HEIGHT));
  assert.match(await tipAt(at(0.35, 4.2)), /^MPI_Allreduce on rank 8 /);

  const map = await boxOf(".heat-map");
  const pitch = (map.width - 50) / 64;
  const cell = { x: map.x + 50 + 31 * pitch, y: map.y + 50 + 30 * pitch };
  assert.ok(pitch > 10, `cells of ${pitch} pixels`);
  assert.match(await tipAt({ x: cell.x + 5, y: cell.y + 5 }), /^Rank 30 → rank 31 /);
  const { x, y } = await page.$eval(".cross .cell", (found) => found.getBoundingClientRect().toJSON());
  assert.ok(Math.hypot(x - cell.x, y - cell.y) < 1.5, `the highlight is at ${x}, ${y}`);
}

/** ../analysis/profile.script has the expected values. */
async function checkProfile() {
  assert.equal(await textOf("nav"), "Findings Profile Matrix Sizes Placement Over time Run");
  assert.match(await textOf("#figures"), /Communication efficiency 80\.0%/);
  assert.equal(await textOf("#ranks .legend"), "Computing In MPI or polling");
  for (const [selector, tip] of [[".series-chart", / In MPI 20\.0% /], [".series-rows", / Rank 0 79% computing$/]]) {
    const { x, y, width, height } = await boxOf(String(selector));
    assert.match(await tipAt({ x: x + 0.65 * width, y: y + height / 2 }), new RegExp(tip));
  }
}

try {
  await visitor.open("small/page.html");
  assert.ok(await page.evaluate((name) => matchMedia(`(prefers-color-scheme: ${name})`).matches, scheme));
  await checkSections();
  await checkTimeline();
  await checkHostileName();
  await visitor.open("slow/page.html");
  await checkMoments();
  await checkIterations();
  await checkFlame();
  await visitor.open("source/page.html");
  assert.equal(await textOf(".listing summary"), "Source: app.c:10 to app.c:12");
  assert.equal(await textOf(".excerpt .in"), `11 // ${hostileName}`);
  await visitor.open("big/page.html");
  await checkAggregated();
  await visitor.open("wide/page.html");
  await checkManyRanks();
  await visitor.open("regions/page.html", { fragment: "#timeline&time=0,8100" });
  const inRegions = await timelinePlaces();
  assert.equal(await tipAt(inRegions(0.5, 0.1)), "</script> on rank 0 Start 1.000 µs Duration 5.00 µs");
  assert.match(await tipAt(inRegions(0.5, 0.28)), /^inner on rank 0 /);
  await visitor.open("profile/page.html");
  await checkProfile();
  await visitor.open("killed/page.html", { width: 400 });
  assert.match(await tipAt((await timelinePlaces())(0.5, 0.5)), /^MPI_Recv on rank 0 .* never returned/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 400));
  await clickOn(".alarm");
  assert.equal(await textOf(".marked"), "Framed: 1 ns");
  assert.deepEqual(visitor.complaints, []);
  assert.deepEqual(visitor.requests.filter((url) => !/^(data:.*|file:.*\/page\.html(#.*)?)$/.test(url)), []);
} finally {
  await visitor.browser.close();
}
