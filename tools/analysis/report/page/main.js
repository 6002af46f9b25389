// Fills the page's sections from its data.

import { startAddress } from "./address.js";
import { balanceOf, readReport } from "./data.js";
import { byId } from "./dom.js";
import { showFlame } from "./flame.js";
import { showIterations } from "./iterations.js";
import { showMatrices } from "./matrix.js";
import { Moments } from "./moments.js";
import { showPlacement } from "./placement.js";
import { showProfile, showSizes } from "./profile.js";
import { showRoles } from "./roles.js";
import { showSeries } from "./series.js";
import { showFigures, showFindings, showRun, showTitle } from "./summary.js";
import { showTimeline } from "./timeline.js";
import { readTimeline } from "./timeline-model.js";
import { hideTooltip } from "./tooltip.js";
import { showRanks, showWaits } from "./waits.js";

const report = readReport();
const timeline = readTimeline(report);
const moments = new Moments(report, timeline);
showTitle(report);
showFindings(report, moments);
showFigures(report);
showRoles(report, moments);
if (report.waits) showWaits(report.waits, moments);
showRanks(balanceOf(report).ranks, moments);
showProfile(report.profile, moments);
showFlame(report, moments);
showMatrices(report.matrices, report.profile, moments);
showSizes(report.profile, moments);
showPlacement(report.placement, balanceOf(report).ranks, moments);
showSeries(report.series, report.run);
showIterations(report.iterations, moments);
showTimeline(report, timeline);
showRun(report.run);
byId("waits").hidden = byId("timeline").hidden = !report.waits;
for (const link of document.querySelectorAll("nav a")) {
  link.toggleAttribute("hidden", byId(link.getAttribute("href")?.slice(1) ?? "").hasAttribute("hidden"));
}
addEventListener("scroll", hideTooltip);
startAddress();
