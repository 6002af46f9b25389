// Fills the page's sections from its data.

import { readReport } from "./data.js";
import { showMatrices } from "./matrix.js";
import { showPlacement } from "./placement.js";
import { showProfile, showSizes } from "./profile.js";
import { showFigures, showFindings, showRun, showTitle } from "./summary.js";
import { showTimeline } from "./timeline.js";
import { hideTooltip } from "./tooltip.js";
import { showRanks, showWaits } from "./waits.js";

const report = readReport();
showTitle(report);
showFindings(report);
showFigures(report);
showWaits(report.waits);
showRanks(report.waits.ranks);
showProfile(report.profile);
showMatrices(report.matrices, report.profile);
showSizes(report.profile);
showPlacement(report.placement, report.waits.ranks);
showTimeline(report.timeline, report.run);
showRun(report.run);
addEventListener("scroll", hideTooltip);
