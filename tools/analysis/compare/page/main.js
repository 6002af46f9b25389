// Fills the page's sections from its data.

import { startAddress } from "../../report/page/address.js";
import { byId } from "../../report/page/dom.js";
import { hideTooltip } from "../../report/page/tooltip.js";
import { showCards, showExplanation, showNames } from "./headline.js";
import { showPlots } from "./plots.js";
import { readStudy } from "./study.js";
import { showChanges, showGrowingCalls, showRuns } from "./tables.js";

const comparison = readStudy();
showNames(comparison);
showExplanation(comparison);
showCards(comparison);
if (comparison.scaling) showPlots(comparison);
showRuns(comparison);
showChanges(comparison);
showGrowingCalls(comparison);
for (const link of document.querySelectorAll("a")) link.hidden = byId(link.hash.slice(1)).hidden;
addEventListener("scroll", hideTooltip);
startAddress();
