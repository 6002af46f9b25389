// Uses the pages that browser.sh has written, with a real mouse and keyboard. ring.awk has the expected values.

import assert from "node:assert/strict";
import { Browser } from "./browser.js";

const [hostileName] = process.argv.slice(2);
const AXIS_HEIGHT = 24;
const ROW_HEIGHT = 44;
const browser = await Browser.start();

/** @param {string} selector */
function textOf(selector) {
  return browser.evaluate((wanted) => document.querySelector(wanted).innerText.replace(/\s+/g, " "), selector);
}

/**
 * @param {string} selector
 * @returns {Promise<{x: number, y: number, width: number, height: number}>} once it is in sight
 */
async function boxOf(selector) {
  await browser.evaluate((wanted) => document.querySelector(wanted).scrollIntoView({ block: "center" }), selector);
  await browser.settle();
  return browser.evaluate((wanted) => document.querySelector(wanted).getBoundingClientRect().toJSON(), selector);
}

/** @param {{x: number, y: number}} point */
async function tipAt(point) {
  await browser.mouse("mouseMoved", point);
  return textOf("#tooltip");
}

/**
 * @param {{x: number, y: number}} from
 * @param {{x: number, y: number}} to
 */
async function drag(from, to) {
  await browser.mouse("mousePressed", from, { button: "left", clickCount: 1 });
  await browser.mouse("mouseMoved", to, { button: "left", buttons: 1 });
  await browser.mouse("mouseReleased", to, { button: "left", clickCount: 1 });
}

/** Gives the place of a fraction of the timeline's width, and of a number of rows down. */
async function timelinePlaces() {
  const plot = await boxOf(".plot");
  const { x, width } =
    await browser.evaluate(() => document.querySelector(".overview")?.getBoundingClientRect().toJSON());
  /** @type {(along: number, rows: number) => {x: number, y: number}} */
  return (along, rows) => ({ x: x + along * width, y: plot.y + AXIS_HEIGHT + rows * ROW_HEIGHT });
}

/**
 * The name in the style sheet of the colour that the timeline has there.
 * @param {{x: number, y: number}} point
 */
function colourAt(point) {
  return browser.evaluate(({ x, y }) => {
    const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector(".plot"));
    const box = canvas.getBoundingClientRect();
    const pixel = canvas.getContext("2d")?.getImageData(x - box.x, y - box.y, 1, 1).data.slice(0, 3) ?? [];
    const colour = `#${[...pixel].map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
    return ["computing", "message", "collective"]
      .find((name) => getComputedStyle(canvas).getPropertyValue(`--${name}`).trim() === colour) ?? colour;
  }, point);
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
  await browser.evaluate(() => document.querySelectorAll("button").forEach((button) => {
    if (button.textContent === "Communicator") button.click();
  }));
  assert.equal(await textOf("h1"), hostileName);
  assert.ok((await textOf("#profile")).includes(hostileName));
  assert.deepEqual(await browser.evaluate(() => [document.querySelector("b"), document.scripts.length]), [null, 2]);
}

async function checkTimeline() {
  const at = await timelinePlaces();
  assert.equal(await textOf(".sight"), "0.00 ms to 10.00 ms (10.0 ms), 32 arrows");
  assert.deepEqual([await colourAt(at(0.16, 0.2)), await colourAt(at(0.16, 2.2))], ["collective", "computing"]);
  assert.match(await tipAt(at(0.16, 2.5)), /^Rank 2 between calls Start 1\.250000 ms Duration 650 µs/);

  await browser.mouse("mouseWheel", at(0, 1.5), { deltaX: 0, deltaY: -600 });
  assert.match(await textOf(".sight"), /^0\.00\d ms to 1\.25\d ms \(1\.25 ms\)/);
  await drag(at(0.9, 1.5), at(0.1, 1.5));
  assert.match(await textOf(".sight"), /^(1\.00|0\.99)\d ms to 2\.2[45]\d ms/);
  const receive = await tipAt(at(0.19, 1.5));
  assert.match(receive, /^MPI_Recv on rank 1 Start 1\.220000 ms Duration 30\.0 µs/);
  assert.match(receive, /count=4096, .*source=0, tag=7, .*status={source=0, tag=7, bytes=1024}$/);
  assert.ok(receive.includes(`On ${hostileName}`));
  assert.equal(await tipAt(at(0.18, 1)),
    "Message from rank 0 to rank 1 Size 1 KiB Tag 7 Sent 1.200000 ms Received after 50.0 µs");

  await browser.press("-");
  assert.match(await textOf(".sight"), /\(2\.50 ms\)/);
  await browser.press("0");
  assert.match(await textOf(".sight"), /\(10\.0 ms\)/);
  await drag(at(0.5, -1), at(0.7, -1));
  assert.match(await textOf(".sight"), /^(5\.0|4\.9)\d+ ms to (7\.0|6\.9)\d+ ms/);
  assert.equal(await browser.evaluate(() => document.querySelector(".aggregated")), null);
}

async function checkAggregated() {
  const at = await timelinePlaces();
  assert.match(await textOf(".aggregated"), /^Aggregated\. Of 400,012 calls, the 12,012 that took at least/);
  // Rank 0 spends 60% of each step in the allreduce, and rank 2 only 10%.
  assert.deepEqual([await colourAt(at(0.5, 0.65)), await colourAt(at(0.5, 2.5))], ["collective", "computing"]);
  await browser.mouse("mouseWheel", at(0, 1.5), { deltaX: 0, deltaY: -1800 });
  assert.match(await textOf(".command"), /^dumpi report --from \d+ns --to \d+ns t\/t -o detail\.html$/);
  assert.match(await tipAt(at(0.535, 1.5)), /^(Summed calls of|MPI_\w+ on) rank 1/);
}

async function checkManyRanks() {
  const at = await timelinePlaces();
  assert.match(await tipAt(at(0.1, 4.2)), /^MPI_Init on rank 11 /);
  const shift = 8;
  await browser.mouse("mouseWheel", at(0.1, 0), { deltaX: 0, deltaY: -400, modifiers: shift });
  assert.match(await tipAt(at(0.1, 4.2)), /^MPI_Init on rank 2 /);
  await drag(at(0.1, 8), at(0.1, 8 - (3 * 64) / ROW_HEIGHT));
  assert.match(await tipAt(at(0.1, 4.2)), /^MPI_Init on rank 5 /);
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
  await browser.open("small/page.html");
  await checkSections();
  await checkTimeline();
  await checkHostileName();
  await browser.open("big/page.html", { scheme: "dark" });
  await checkAggregated();
  await browser.open("wide/page.html");
  await checkManyRanks();
  await browser.open("regions/page.html");
  const inRegions = await timelinePlaces();
  assert.equal(await tipAt(inRegions(0.5, 0.1)), "</script> on rank 0 Start 1.000 µs Duration 5.00 µs");
  assert.match(await tipAt(inRegions(0.5, 0.28)), /^inner on rank 0 /);
  await browser.open("profile/page.html");
  await checkProfile();
  await browser.open("killed/page.html", { width: 400 });
  assert.match(await tipAt((await timelinePlaces())(0.5, 0.5)), /^MPI_Recv on rank 0 .* never returned/);
  assert.equal(await browser.evaluate(() => document.documentElement.scrollWidth), 400);
  assert.deepEqual(browser.complaints, []);
  assert.deepEqual(browser.requests.filter((url) => !/^(data:,|file:.*\/page\.html)$/.test(url)), []);
} finally {
  await browser.close();
}
