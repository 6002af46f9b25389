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
