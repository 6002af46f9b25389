// node tests/report/screenshot.js PAGE.html IMAGE.png [ZOOM] [light|dark]
// Says how long a report takes to open, and takes its picture down to the timeline, which it zooms ZOOM times.

import { Browser } from "./browser.js";

const [page, image, zoom = "1", scheme = "light"] = process.argv.slice(2);
const browser = await Browser.start();
try {
  await browser.open(page, { scheme });
  const { Timestamp, NavigationStart, ThreadTime } = await browser.metrics();
  console.log(`drawn after ${(Timestamp - NavigationStart).toFixed(2)} s, ${ThreadTime.toFixed(2)} s of it on the CPU`);
  const bottom = await browser.evaluate(() => document.querySelector("#timeline")?.getBoundingClientRect().bottom);
  await browser.open(page, { height: Math.ceil(bottom ?? 0) + 14, scheme });
  const plot = await browser.evaluate(() => document.querySelector(".plot")?.getBoundingClientRect().toJSON());
  const middle = { x: plot.x + plot.width * 0.6, y: plot.y + plot.height / 2 };
  await browser.mouse("mouseWheel", middle, { deltaX: 0, deltaY: -200 * Math.log2(Number(zoom)) });
  await browser.screenshot(image);
} finally {
  await browser.close();
}
