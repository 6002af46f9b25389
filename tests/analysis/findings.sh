#!/usr/bin/env bash
# Findings are ranked by what they cost, and their figures are of what was selected.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# ---- Threads ----

# A balanced program, in which thread 1 of rank 0 sits in MPI_Recv until the end.
steps="Barrier @100-101 @cpu=100000; Barrier @200-201 @cpu=99000"
timed_run listener "$steps; Recv count=1 source=-1 status=1/0/1 @thread=1 @1-211; Barrier @212-213" \
    "$steps; Send count=1 dest=0 @210-211; Barrier @212-213"
expect_match "$(ask waits '.findings[0]')" "^no recorded call waits"
expect_answer waits '.by_thread | map([.rank, .thread, (.waited_ns | us), .role == "listener"])' \
    '[[0,0,0,false],[0,1,209,true],[1,0,0,false]]' --by thread
expect_caveats waits threads
expect_answer stats '.by_thread | map([.rank, .thread, (.time_ns | us)])' '[[0,0,3],[0,1,210],[1,0,4]]' --by thread
expect_contains "$(ask stats '.findings[0]')" "summed over 3 threads"

# The same receive is a wait if the rank has nothing else to do.
timed_run receiver "Recv count=1 source=-1 status=1/0/1 @thread=1 @1-211; Barrier @212-213" \
    "Send count=1 dest=0 @210-211; Barrier @212-213"
expect_answer waits '.findings[0]' "rank 1 sends late with MPI_Send and keeps rank 0 waiting for 209 us"

# ---- Kinds of cost ----

window="define win 1 - 90 2 0 0; Win_create size=64 disp_unit=1 info=0 comm=2 win=1 @0-1; Win_lock_all assert=0 win=1"
get="Get origin_count=4096 origin_datatype=5 target_disp=0 target_count=4096 target_datatype=5 win=1"
# one_sided NAME END_OF_FLUSH: rank 1 is 100 us late at the barrier.
one_sided() {
    timed_run "$1" "$window; $get target_rank=1; Win_flush rank=1 win=1 @1-$2; Barrier @900-1001" \
        "$window; $get target_rank=0; Win_flush rank=0 win=1 @1-$2; Barrier @1000-1001"
}
one_sided slow_flushes 801
expect_match "$(ask waits '.findings[0]')" "^one-sided calls take 1.60 ms with no late rank to blame.* of MPI_Win_flush$"
expect_answer stats '.sizes | map([.min_bytes, .transfers, .transfer_bytes])' '[[4096,2,8192]]'
expect_caveats matrix other-traffic
one_sided quick_flushes 31
expect_match "$(ask waits '.findings[0]')" "^rank 1 arrives late at MPI_Barrier"

# writes NAME BYTES
writes() {
    make_trace "$1" 1 "rank 0" Init "define file 1 out 91 2 0 0" "File_open comm=2 filename=out amode=1 info=0 fh=1" \
        "File_write fh=1 count=$2 datatype=5 @ns=900 @repeat=1000" Finalize "end finalize"
}
writes small_writes 8
expect_match "$(ask waits '.findings[0]')" "^1,000 small independent writes with MPI_File_write, of 8 B on average, take 900 us"
expect_contains "$(dumpi stats .)" "1,000 small independent writes"
expect_answer stats '.sizes | map([.min_bytes, .accesses, .access_bytes])' '[[8,1000,8000]]'
writes large_writes 1000000
expect_match "$(ask waits '.findings[0]')" "^calls on files take 900 us"
expect_lacks "$(dumpi stats .)" small

# A collective on one rank sends nothing.
timed_run alone "Allreduce count=100 op=3 comm=3; Bcast count=100 root=0 comm=3; Allreduce count=8 op=3" "Allreduce count=8 op=3"
expect_answer stats '.total | [.bytes_sent, .bytes_received]' '[16,16]'

# ---- Selections ----

timed_run window "Barrier @10-2000" "Barrier @1999-2000"
expect_answer stats '.total | [.run_ns, .thread_ns, .time_ns | us]' '[100,200,100]' --from 1000us --to 1100us
expect_match "$(ask stats '.findings[0]' --from 1000us --to 1100us)" " 100 us; MPI takes 50.0% of the time"
expect_answer stats '.total.time_ns | us' 1991

timed_run some_ranks "Barrier @0-100" "Barrier @100-100" "Barrier @100-100" "Barrier @100-100"
expect_contains "$(dumpi waits --ranks 0 .)" "100 us of waiting, or 100.0% of the selected ranks' time"
expect_contains "$(dumpi waits .)" "100 us of waiting, or 25.0% of the ranks' time"

timed_run filtered "skipped Send 12; Barrier @0-5"
expect_contains "$(ask stats '.findings[0]')" "holds 3 of the 15 calls"
