#!/usr/bin/env bash
# A rank that idles between failed polls is waiting, and one that computes between them is not.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

int="count=1 datatype=9 tag=0 comm=2"
percent='map(. * 100 | round)'

# polled NAME LINE...: rank 0 computes for 100 ms and sends. Rank 1 has these lines.
polled() {
    make_trace "$1" 2 "rank 0" Init "Send $int dest=1 @gap=100000000 @cpu=100000000" Finalize "end finalize" \
        "rank 1" Init "${@:2}" Finalize "end finalize"
}

# tested NAME GAP_NS CPU_NS: rank 1 tests at that interval until the message has come. A test takes 100 ns.
tested() {
    polled "$1" "Irecv $int source=0 request=2" "Test request=2 flag=0 @gap=$2 @cpu=$3 @repeat=$((100000000 / $2 - 1))" \
        "Test request=2 flag=1 status=0/0/4 @gap=$2 @cpu=$3"
}

# expect_idle POLLING_NS
expect_idle() {
    expect_answer waits '[.by_rank[].polling_ns, .efficiency_range]' "[0,$1,null]"
    expect_answer stats .total.polling_ns "$1"
    expect_match "$(ask waits '.findings[0]')" "^rank 0 sends late with MPI_Send and keeps rank 1 waiting for (99.0|100.0|100) ms$"
    expect_answer waits '.critical_path.steps[0] | [.rank, .call, (.compute_ns / 1e6 | round)]' '[0,"MPI_Send",100]'
    expect_between "$(ask waits '.efficiency.parallel * 100 | round')" 50 51 "parallel efficiency"
}

tested sleeping 1000000 5000
expect_idle $((99 * 999900))
expect_answer waits '.by_rank[1].polling_ns / 1e6 | round' 20 --from 30ms --to 50ms
tested spinning 1000 1000
expect_idle $((99999 * 900))
polled probing "Iprobe source=0 tag=0 comm=2 flag=0 @gap=1000000 @repeat=99" \
    "Iprobe source=0 tag=0 comm=2 flag=1 status=0/0/4 @gap=1001000" "Recv $int source=0 status=0/0/4"
expect_idle $((99 * 999900 + 1000))

tested working 1000000 1000000
expect_answer waits "[.total.polling_ns, .efficiency_range, (.efficiency | $percent)]" '[0,null,[100,100,100]]'
expect_match "$(ask waits '.findings[0]')" "^no r(ank holds up the others much|ecorded call waits)"

# Gaps of 10 us on the CPU may be either.
tested brief 10000 10000
expect_answer waits "[(.total.doubtful_ns / 1e6 | round), (.efficiency_range.parallel | $percent)]" "[99,[50,99]]"
expect_contains "$(ask waits '.findings[0]')" "may keep rank 1 waiting for up to"
expect_caveats waits polling

# With `MPI_Default success`, only the CPU time tells.
polled unseen_sleep "skipped Test 99" "Irecv $int source=0 request=2" "Test request=2 flag=1 status=0/0/4 @gap=100000000 @cpu=500000"
expect_idle 99999900
polled unseen_work "skipped Test 99" "Irecv $int source=0 request=2" "Test request=2 flag=1 status=0/0/4 @gap=100000000 @cpu=100000000"
expect_answer waits '[.total.polling_ns, (.efficiency.parallel * 100 | round)]' '[0,100]'

# A local call belongs to the step before the next call that communicates.
timed_run local "Wtime @40-41; Comm_rank rank=0 @70-71; Barrier @100-110" "Barrier @10-110"
expect_answer waits '.critical_path.steps | map(.call) | unique' '["MPI_Barrier"]'
