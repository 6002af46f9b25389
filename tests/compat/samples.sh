#!/usr/bin/env bash
# As traces.sh, for stored samples: a trace and a profile of computing.c.
source "$(dirname "$0")/../support/test.sh"

# counts TRACE: a line "FUNCTION CALLER_OF_NEXT_CALL IS_WORKER IS_SUMMED SAMPLES" for each function.
counts() {
    list_samples "$1"/*.bin | jq --raw-output --slurp \
        'group_by([.function, .next, .worker, .summed])[] | [(.[0] | .function, .next, .worker, .summed), (map(.count) | add)] | @tsv'
}

for trace in "$TEST_DIR"/v*/sampled; do
    dumpi check --strict "$trace" >/dev/null
    expect_equal "$(counts "$trace" | xargs)" \
        "(unknown) true false 4 assemble true false 42 own_cpu_ns true false 1 relax main false false 94"
    expect_equal "$(counts "${trace}_profile" | xargs)" "assemble true true 46 relax main false true 94"
done
