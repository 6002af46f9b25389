#!/usr/bin/env bash
# Sends that are never completed cost no memory each, and those that are keep their own ids.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

run_traced 1 mpi_leaks 30000 complete >/dev/null
expect_equal "$(query_trace . '(map(select(.call == "MPI_Isend").args.request) | [.[-1], .[0]] + .[1:-1])
    == map(select(.call == "MPI_Wait").args.request)')" true "each send is completed once, the oldest first"
expect_equal "$(query_trace . 'map(.args.request) | unique | length' --calls Wait)" 30002

need_no_sanitizer "peak memory"
enter_directory few
few=$(run_traced 1 mpi_leaks 100000)
enter_directory many
expect_between "$(run_traced 1 mpi_leaks 2000000)" 0 $((few + 4096)) "peak memory in KiB"
expect_equal "$(query_info . '[.calls.MPI_Isend.recorded, .traces[0].properties.dropped]')" "[2000002,null]"
