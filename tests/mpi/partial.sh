#!/usr/bin/env bash
# With "sync disable" the tracer sends nothing, so some ranks may run without it.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

export DUMPI_SYNC=disable
launch -n 1 mpi_barriers : -n 2 "${TRACED[@]}" mpi_barriers
run=$(echo ./*.meta)
expect_equal "$(query_info . '[.ranks, .missing_ranks, (.traces | map(.rank))]' 2>/dev/null || true)" "[3,[0],[1,2]]"
expect_equal "$(call_names "${run%.meta}-0002.bin" 2)" "MPI_Init MPI_Barrier MPI_Barrier MPI_Barrier MPI_Finalize"

# The next job's ranks agree on another name.
run_traced 2 mpi_barriers
rm "${run%.meta}"*
expect_sound .
expect_equal "$(query_info . '[.ranks, .calls_recorded, (.traces | map(select(.properties.topology)) | length)]')" \
    "[2,10,$(has_feature hwloc && echo 1 || echo 0)]"
