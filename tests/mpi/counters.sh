#!/usr/bin/env bash
# PAPI's counters have their exact values at entry and exit, thread by thread, and a missing one costs one warning.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_feature papi

printf '%s\n' "PAPI sde:::TEST::steps" "PAPI NO_SUCH_EVENT" "PAPI sde:::TEST::own" >dumpi.conf
run_traced 2 mpi_counters 2>errors
expect_match "$(said errors)" '^dumpi: the counter NO_SUCH_EVENT is left out: [^'$'\n'']*$'
expect_sound .
expect_equal "$(query_info . '.traces | map(.counters) | unique')" '[["sde:::TEST::steps","sde:::TEST::own"]]'
expect_lines "$(query_calls . '"\(.thread) \(.call) \(.counters["sde:::TEST::steps", "sde:::TEST::own"])"' --ranks 1 \
    --calls Wtime,Reduce_local,Wtick,Finalize | paste -d ' ' - - | cut -d ' ' -f 1-3,6)" \
    "0 MPI_Wtime [0,0] [0,0]" \
    "0 MPI_Reduce_local [5000000000,5000000007] [5000000000,5000000007]" \
    "0 MPI_Wtick [5000000008,5000000008] [5000000008,5000000008]" \
    "1 MPI_Wtime [5000000008,5000000008] [0,0]" \
    "1 MPI_Reduce_local [10000000008,10000000015] [5000000000,5000000007]" \
    "1 MPI_Wtick [10000000016,10000000016] [5000000008,5000000008]" \
    "0 MPI_Finalize [10000000016,10000000016] [5000000008,5000000008]"

enter_directory shut_down
DUMPI_PAPI=sde:::TEST::steps run_traced 1 mpi_counters "$(grep -aom1 'libpapi\.so[.0-9]*' "$TEST_TRACER_FILE" | sed -n 1p)" 2>errors
expect_contains "$(said errors)" "are left out: the program has shut PAPI down"
expect_sound .
expect_equal "$(query_trace . 'map(.counters != null)' --calls Wtick,Barrier,Finalize)" "[true,true,false,false]"
