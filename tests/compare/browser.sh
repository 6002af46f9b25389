#!/usr/bin/env bash
# The page in Chromium; page.js has the checks.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_command node "${CHROMIUM:-chromium}"
[[ -d $TEST_SOURCE_DIR/node_modules/puppeteer-core ]] || skip "'npm ci' has not been run"

write_scaling_runs
dumpi compare n2 n4 n8 -o scaling.html &>/dev/null
write_run slow 8 scaled 8 32 128 100
mv n8 '<b>old'
exits 1 dumpi compare --fail-on time '<b>old' slow -o change.html &>/dev/null
HOME=$TEST_SCRATCH node "$TEST_DIR/page.js"
