#!/usr/bin/env bash
# The page in a real browser; page.js has the checks. Usage: browser.sh chromium|firefox
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
if [[ $1 == chromium ]]; then
    need_command node "${CHROMIUM:-chromium}"
else
    need_command node "${FIREFOX:-$(type -P firefox-esr || echo firefox)}"
fi
[[ -d $TEST_SOURCE_DIR/node_modules/puppeteer-core ]] || skip "'npm ci' has not been run"

slow_run
report
source_run
report --source
ring_run small 4 8 "name=$HOSTILE_NAME"
report
ring_run big 4 1000 polls=97 jitter=1
report
ring_run wide 64 2
report
regions_run
report
make_trace killed 1 "rank 0" "Recv count=1 datatype=5 source=0 tag=1 comm=2 @unfinished"
dumpi report . -o page.html &>/dev/null
make_trace profile 3 "$(sed 's/ @in=[^ ]*//' "$TEST_DIR/../analysis/profile.script")"
dumpi report --ranks 0 . -o page.html >/dev/null

cd "$TEST_SCRATCH"
HOME=$TEST_SCRATCH node "$TEST_DIR/page.js" "$1" "$HOSTILE_NAME"

# The command for a detailed report works from another directory, and again.
enter_directory elsewhere
for _ in 1 2; do
    expect_equal "$(eval "$(<../command.txt)")" dumpi-detail.html
done
