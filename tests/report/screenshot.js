// node tests/report/screenshot.js PAGE.html[#VIEW] IMAGE.png [light|dark] [chromium|firefox]
// Takes a report's picture down to the timeline. In Chromium it also says how long the report takes to open.

import { Visitor } from "./browser.js";

const [address, image, scheme = "light", browser = "chromium"] = process.argv.slice(2);
const [path, fragment] = address.split(/(?=#)/);
const visitor = await Visitor.start(browser, scheme);
const { page } = visitor;
try {
  const session = browser === "chromium" ? await page.createCDPSession() : undefined;
  await session?.send("Performance.enable");
  await visitor.open(path, { fragment });
  if (session) {
    const { metrics } = await session.send("Performance.getMetrics");
    const { Timestamp, NavigationStart, ThreadTime } = Object.fromEntries(metrics.map((one) => [one.name, one.value]));
    const seconds = Timestamp - NavigationStart;
    console.log(`drawn after ${seconds.toFixed(2)} s, ${ThreadTime.toFixed(2)} s of it on the CPU`);
  }
  const height = await page.$eval("#run", (last) => Math.floor(last.getBoundingClientRect().top + scrollY));
  await page.setViewport({ width: 1200, height });
  await page.evaluate(() => scrollTo(0, 0));
  await visitor.settle();
  await page.screenshot({ path: image });
  for (const complaint of visitor.complaints) console.error(complaint);
} finally {
  await visitor.browser.close();
}
