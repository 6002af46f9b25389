#!/usr/bin/env bash
# Spawned jobs get traces of their own.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

program=$(type -P mpi_spawn)
status=0
allowing "$ANY_STATUS" dumpi_run -o trace -- "$TEST_MPIEXEC" -n 2 "$program" 2>errors || status=$?
if ((status != 0)) && ! allowing "$ANY_STATUS" run_untraced 2 "$program" &>/dev/null; then
    skip "this MPI cannot spawn, even untraced"
fi
expect_equal "$status" 0 "status of the job, which said '$(<errors)'"

# Names are taken in the order of time.
runs=(trace-*.meta)
expect_equal "${#runs[@]}" 3 runs
expect_records "${runs[0]}"
expect_records "${runs[1]}" first
expect_records "${runs[2]}" second
expect_equal "$(for run in "${runs[@]}"; do query_info "$run" '[.ranks, .traces[0].properties.parent]'; done | xargs)" \
    "[2,null] [1,spawned] [1,spawned]"
