#!/usr/bin/env bash
# Real jobs whose ranks poll, hang or run out of time; see idle_ranks.c.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# trace HOW [DIRECTORY]
trace() {
    enter_directory "${2:-$1}"
    capture_allowing "${ENDS_WITH:-0}" dumpi_run --library "$TEST_TRACER" -- "$TEST_MPIEXEC" -n 2 idle_ranks "$1"
}

for setting in enable success; do
    echo "MPI_Default $setting" >"$TEST_SCRATCH/conf"
    DUMPI_CONF=$TEST_SCRATCH/conf trace poll "poll-$setting"
    gaps=$output
    expect_between "$gaps" 1 1500 "gaps between polls"
    expect_match "$(ask waits '.findings[0]')" "^rank 0 computes .* asleep.*; it sends late with MPI_Send and keeps rank 1 waiting"
    # On a busy machine much of the 300 ms passes inside the polls. The rank prints how often it slept 2 ms between two.
    expect_between "$(ask waits '.by_rank[1].polling_ns')" $((gaps * 1500000)) 3000000000 "polling with MPI_Default $setting"
    expect_between "$(ask waits '.by_rank[1] | .polling_ns + .mpi_ns')" 150000000 3000000000 "in and between the polls"
done

# Both MPIs have one handle for all requests with MPI_PROC_NULL.
trace leak
expect_match "$(dumpi check .)" "^leaked request: rank 0, call [34]: MPI_Isend on MPI_COMM_WORLD at [^;]*idle_ranks[^;]*; uncertain"

# Each thread computes for 200 ms, most of it while the other wants the core.
if [[ ! -e /proc/self/schedstat ]]; then
    leave_out "this kernel does not tell how long a thread waits for a core"
else
    trace crowd
    read -r _ queued others <<<"$(ask info '.traces[0].properties["cputime.queued"]')"
    expect_between "$queued" 100000000 30000000000 "waiting for a core"
    expect_between "$others" 190000000 300000000 "the other thread's CPU time"
fi

ENDS_WITH=$NONZERO trace stuck
if [[ $(ask info '.traces[1].properties["clock.died"]') == null ]]; then
    file_system=$(stat --file-system --format %T .)
    [[ $file_system != @(ext*|xfs|btrfs) ]] || fail "the rank's death has no date"
    skip "$file_system does not date a rank's death"
fi
expect_answer hang '[.verdict, .culprits]' '["held_up",[0]]'
expect_between "$(ask hang '.ranks[1].calls[0].waited_ns')" 1500000000 4000000000 "the last wait"
ENDS_WITH=$NONZERO trace behind
expect_match "$(dumpi hang .)" "^No hang: the job was making progress"
