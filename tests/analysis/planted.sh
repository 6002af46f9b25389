#!/usr/bin/env bash
# Real jobs with planted delays and known traffic give the planted rank, call and bytes.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

for plant in "send MPI_Ssend late_sender" "receive MPI_Recv late_receiver" "arrive MPI_Allreduce late_arrival"; do
    read -r how call kind <<<"$plant"
    enter_directory "$how"
    capture dumpi_run --library "$TEST_TRACER" -- "$TEST_MPIEXEC" -n 2 planted_delays "$how"
    expect_match "$errors" $'traced 2 ranks.*\ndumpi: rank 1 computes .* in meet.*\ndumpi: 2 ranks made [0-9]+ calls in .*\ndumpi: the time in MPI goes to '
    expect_answer waits '.causes[0] | "\(.rank) \(.call) \(.kind)"' "1 $call $kind"
    # A busy machine makes either rank late.
    expect_between "$(ask waits '.causes[0].wait_ns')" 150000000 3000000000 "the cost of $call"
    expect_match "$(ask waits '.causes[0].site')" 'planted_delays'
    expect_answer waits '.critical_path.steps[0] | "\(.rank) \(.call)"' "1 $call"
    expect_answer matrix '.edges | map([.from, .to, .bytes])' "[[0,1,200000],[1,0,200000]]"
    expect_answer stats '.by_region | map([.name, .visits, .count])' "[[\"$how\",6,12]]" --by region
    expect_answer stats '.calls.MPI_Sendrecv | [.count, .bytes_sent, .bytes_received]' "[50,400000,400000]"
    expect_caveats stats ""
    expect_sums_of_dump .
done

enter_directory quiet
capture dumpi_run --no-stats --library "$TEST_TRACER" -- "$TEST_MPIEXEC" -n 2 planted_delays
expect_match "$errors" 'traced 2 ranks.*\.meta$'
