// Uses the pages that browser.sh has written. scaling.sh works out the expected values.

import assert from "node:assert/strict";
import { Visitor } from "../report/browser.js";

const visitor = await Visitor.start("chromium", "dark");
const { page } = visitor;

/** @param {string} selector */
function textOf(selector) {
  return page.$eval(selector, (found) => /** @type {HTMLElement} */ (found).innerText.replace(/\s+/g, " ").trim());
}

/**
 * Points at the last run of a plot, which must have that colour somewhere.
 * @param {string} id
 * @param {number[]} colour
 */
async function tipOfPlot(id, colour) {
  const { right, y, isPainted } = await page.$eval(`#${id} canvas`, (canvas, [red, green, blue]) => {
    const data = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? new Uint8Array();
    return {
      ...canvas.getBoundingClientRect().toJSON(),
      isPainted: data.some((value, at) => value === red && data[at + 1] === green && data[at + 2] === blue),
    };
  }, colour);
  assert.ok(isPainted, id);
  await visitor.point({ x: right - 30, y: y + 50 });
  return textOf("#tooltip");
}

try {
  await visitor.open("scaling.html", { height: 1800 });
  assert.equal(await textOf("#subtitle"), "3 runs · strong scaling from 2 to 8 ranks");
  assert.equal(await tipOfPlot("speedup", [0x6a, 0xa2, 0xf7]), "8 ranks 0.954× Measured 4× Ideal");
  assert.match(await tipOfPlot("factors", [0x4c, 0xbf, 0x95]), /^8 ranks 22\.9% Global efficiency 90\.9% Computation/);
  assert.match(await tipOfPlot("times", [0xec, 0x74, 0x62]), /^8 ranks 128 ms MPI_Allgather in collect 40\.0 ms /);
  assert.equal(await tipOfPlot("calls", [0xec, 0x74, 0x62]), "8 ranks 32 MPI_Allgather in collect");
  assert.equal(await textOf("#growing tbody"), "MPI_Allgather in collect main › collect 8 56 256");

  await visitor.open("change.html", { width: 420 });
  assert.equal(await textOf("h1"), "<b>old → slow");
  assert.match(await textOf(".regressions"), /^Regression in time: slow has 278 ms against 218 ms in <b>old/);
  assert.match(await textOf(".lead"), /^slow takes 60\.0 ms longer .* rank 0 computes 60\.0 ms longer before MPI_Barr/);
  assert.equal(await textOf("nav"), "Findings Runs Changes");
  assert.equal(await textOf("#changes tbody"), "MPI_Barrier in output main › output +60.0 ms +60.0 ms");
  await page.click("#changes .switcher button:nth-child(2)");
  assert.equal(await textOf("#changes tbody"), "output +60.0 ms +60.0 ms");
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  assert.deepEqual(visitor.complaints, []);
  assert.deepEqual(visitor.requests.filter((url) => !/^(file|data):/.test(url)), []);
} finally {
  await visitor.browser.close();
}
