// Fills the page's sections from its data.

import { balanceOf, readReport } from "./data.js";
import { byId } from "./dom.js";
import { showMatrices } from "./matrix.js";
import { showPlacement } from "./placement.js";
import { showProfile, showSizes } from "./profile.js";
import { showSeries } from "./series.js";
import { showFigures, showFindings, showRun, showTitle } from "./summary.js";
import { showTimeline } from "./timeline.js";
import { hideTooltip } from "./tooltip.js";
import { showRanks, showWaits } from "./waits.js";

const report = readReport();
showTitle(report);
showFindings(report);
showFigures(report);
if (report.waits) showWaits(report.waits);
showRanks(balanceOf(report).ranks);
showProfile(report.profile);
showMatrices(report.matrices, report.profile);
showSizes(report.profile);
showPlacement(report.placement, balanceOf(report).ranks);
showSeries(report.series, report.run);
if (report.timeline) showTimeline(report.timeline, report.run);
showRun(report.run);
byId("waits").hidden = byId("timeline").hidden = !report.waits;
for (const link of document.querySelectorAll("a")) link.hidden = byId(link.hash.slice(1)).hidden;
addEventListener("scroll", hideTooltip);
