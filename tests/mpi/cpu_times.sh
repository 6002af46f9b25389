#!/usr/bin/env bash
# CPU times are as fine as the manual says, or the trace says that they are not.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# Prints for how many calls the CPU time since the call before is over 150 us from what the program measured.
count_wrong() {
    query_calls . .cpu_start_ns --calls Wtick | paste - own | awk '
        NR > 1 { error = ($1 - traced) - ($2 - own); wrong += error > 150000 || error < -150000 }
        { traced = $1; own = $2 } END { print wrong + 0 }'
}

for limit in unlimited 1000; do
    enter_directory "$limit"
    (ulimit -t $limit && run_traced 1 mpi_cpu_times >own)
    # MPI's own threads wake now and then, and interrupts are charged to whoever runs.
    expect_between "$(count_wrong)" 0 30 "wrong CPU times of 300, with ulimit -t $limit"
    expect_lacks "$(dumpi info .)" coarse
done

enter_directory naps
run_traced 1 mpi_cpu_times naps >own
expect_between "$(count_wrong)" 0 30 "wrong CPU times of 300, a third of them after a sleep"

enter_directory busy
run_traced 1 mpi_cpu_times busy >own
expect_between "$(query_info . '.traces[0].properties["cputime.coarse"]')" 1000000 20000000 "the stated lag in ns"
expect_contains "$(dumpi info .)" "coarse"

# Ranks that take turns on a core overshoot between readings, and the CPU time then stands until it is right again.
# MPICH would spin instead.
if [[ $TEST_MPI_FAMILY == openmpi ]]; then
    enter_directory shared_core
    core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    run_traced 2 taskset -c "$core" call_loop pingpong 20000 >/dev/null
    expect_equal "$(query_calls . '.cpu_start_ns, .cpu_end_ns' --ranks 0 |
        awk '{ back += $1 < last; last = $1 } END { print back, (NR > 40000) }')" "0 1" "steps back, and enough readings"
fi
