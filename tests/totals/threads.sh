#!/usr/bin/env bash
# threads.sh [SEED...]: threads that run at once have all their calls in the totals, also when the records end under them.
source "$(dirname "$0")/helpers.sh"

for seed in "${@:-8}"; do
    for setting in MODE=profile MAX_SIZE=1MiB FLIGHT_RECORDER=1; do
        enter_directory "$setting-$seed"
        traced_alone env "DUMPI_$setting" poller -t 3 -p 100 "$seed" 200
        expect_success
        expect_sound . 2>check.txt
        expect_as_in_ledger unlike_counts
        expect_equal "$(info_of . '.calls_recorded < .calls_made')" true "some calls are only in the totals"
        expect_equal "$(jq '.total | .bytes_received - .bytes_sent' stats.json)" 0 "bytes received beyond those sent"
    done
done
