#!/usr/bin/env bash
# The tracer sends nothing, so any ranks may run without it. The others agree on a name all the same.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

dated='dumpi-[0-9]{4}(\.[0-9]{2}){5}'

# expect_run NAME TRACED_RANKS: one run and nothing else is in this directory.
expect_run() {
    local status=1
    [[ $2 != "[0,1,2]" ]] || status=0
    expect_equal "$(exits $status query_info . '[.ranks, (.traces | map(.rank))]' 2>/dev/null)" "[3,$2]"
    expect_equal "$(find . -type f | matching -cvE "^\./$1(\.meta|\.names|-000[0-2]\.bin)\$")" 0 "other files in $(ls -A)"
}

# The program's first call is one that a message of the tracer's would be taken for.
for first in barrier bcast dup recv; do
    enter_directory "$first"
    expect_equal "$(launch -n 1 "${TRACED[@]}" mpi_opening "$first" : -n 2 mpi_opening "$first")" 126
    expect_run "$dated" "[0]"
done

enter_directory without_first
expect_equal "$(launch -n 1 mpi_opening bcast : -n 2 "${TRACED[@]}" mpi_opening bcast)" 126
expect_run "$dated" "[1,2]"
expect_equal "$(call_names ./*-0002.bin 2)" "MPI_Init MPI_Comm_rank MPI_Bcast MPI_Reduce MPI_Finalize"

enter_directory late
launch -n 2 "${TRACED[@]}" mpi_barriers : -n 1 sh -c 'sleep 1.2; exec "$@"' - "${TRACED[@]}" mpi_barriers
expect_run "$dated" "[0,1,2]"

# Variables that another launcher has left behind must not decide a rank.
if [[ $TEST_MPI_FAMILY == mpich ]]; then
    enter_directory misled
    run_traced 3 env OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=5 mpi_barriers
    expect_run "$dated" "[0,1,2]"
fi
enter_directory alone
SLURM_STEP_ID=0 SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4 with_job_limits "${TRACED[@]}" mpi_barriers
expect_equal "$(find . -type f | wc -l) $(query_info . '[.ranks, .calls_recorded]')" "2 [1,5]"

# Where ranks work in directories of their own, `dumpi run` and `sync enable` bring the files together.
apart=(-n 1 mpi_barriers : -n 2 sh -c 'mkdir -p elsewhere && cd elsewhere && exec mpi_barriers')
enter_directory gathered
dumpi_run --no-stats -- "$TEST_MPIEXEC" "${apart[@]}" 2>/dev/null
expect_run "$dated" "[0,1,2]"
enter_directory measured
DUMPI_SYNC=enable dumpi_run --no-stats -- "$TEST_MPIEXEC" "${apart[@]}" 2>/dev/null
expect_run "$dated" "[0,1,2]"

enter_directory disabled
export DUMPI_SYNC=disable
launch -n 1 mpi_barriers : -n 2 "${TRACED[@]}" mpi_barriers
expect_run 'dumpi-job\.[0-9a-f]{8}' "[1,2]"
run=$(echo ./*.meta)

# The next job's ranks agree on another name.
run_traced 2 mpi_barriers
rm "${run%.meta}"*
expect_sound .
expect_equal "$(query_info . '[.ranks, .calls_recorded, (.traces | map(select(.properties.topology)) | length)]')" \
    "[2,10,$(have_feature hwloc && echo 1 || echo 0)]"
