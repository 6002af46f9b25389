#!/usr/bin/env bash
# Two waves of four threads make 150 rounds of nine calls each, with buffers so small that they flush all the time.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

DUMPI_MEMBUF_SIZE=16384 run_traced 1 mpi_threads
expect_sound .
expect_lines "$(dumpi dump --format jsonl . | jq --null-input --raw-output --from-file "$TEST_DIR/threads.jq")" \
    "1200 receives completed by another" \
    "2400 sends completed by their thread" \
    "2400 sends of the right type" \
    "calls by thread: [6,1350,1350,1350,1350,1350,1350,1350,1350]"
