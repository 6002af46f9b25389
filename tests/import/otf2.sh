#!/usr/bin/env bash
# OTF2 archives of our own, whose messages and collectives must survive.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature otf2

# rank_script RANK PEER
rank_script() {
    local data="count=3 datatype=9" blocks="sendcount=2 sendtype=9 recvcount=2 recvtype=9"
    printf '%s\n' "rank $1 host=n$1" "property clock.init 0%200%201" Init \
        "define comm 4 reversed 900 Comm_split 2 0 $2 2 1" "Comm_split comm=2 color=0 key=$2 newcomm=4" \
        "Irecv count=9 datatype=9 source=-1 tag=-1 comm=4 request=2" "Isend $data dest=$1 tag=6 comm=4 request=3" \
        "Test request=2 flag=0" "Waitall count=2 array_of_requests=2,3 array_of_statuses=$1/6/12,-1/-1/0" \
        "Sendrecv $blocks dest=$2 sendtag=1 source=$2 recvtag=1 comm=2 status=$2/1/8" \
        "Send $data dest=-2 tag=0 comm=2" "Send_init $data dest=$2 tag=2 comm=2 request=2" "Start request=2" \
        "Mprobe source=$2 tag=2 comm=2 message=2 status=$2/2/12" "Mrecv $data message=2 status=$2/2/12" \
        "Wait request=2" "Request_free request=2" "Bcast $data root=0 comm=4" "Reduce $data op=3 root=1 comm=2" \
        "Gather $blocks root=0 comm=2 commrank=$1" "Scatter $blocks root=0 comm=2 commrank=$1" "Allgather $blocks comm=2" \
        "Alltoall $blocks comm=2" "Scan $data op=3 comm=2" "Iallreduce $data op=3 comm=2 request=2" "Wait request=2" \
        "define win 1 - 90 4 900 0" "Win_create size=64 disp_unit=1 info=0 comm=4 win=1" "Win_fence assert=0 win=1" \
        "Put origin_count=5 origin_datatype=9 target_rank=$1 target_disp=0 target_count=5 target_datatype=9 win=1" \
        "Win_fence assert=0 win=1" "Win_free win=1" "Barrier comm=2 @gap=$((1000 + $1 * 50000))" Finalize "end finalize"
}

mkdir t
{ rank_script 0 1 && rank_script 1 0; } | scripted_trace t/t 2
dumpi convert --to otf2 t -o otf2
import otf2
expect_equal "$errors" "dumpi: imported 64 records of 2 ranks from OTF2, which does not tell: datatypes and operators"
dumpi check --strict back >/dev/null
expect_equal "$(edges back)" "0>1:3:32 1>0:3:32"
expect_equal "$(edges back --traffic one-sided)" "0>1:1:20 1>0:1:20"
expect_equal "$(edges back --traffic collective)" "$(edges t --traffic collective)"
expect_equal "$(query_calls back '.args | [.source, .tag, .count]' --ranks 0 --calls Irecv | sed -n 1p)" "[0,6,12]"
causes='.causes[0] | [.rank, .call, .wait_ns]'
expect_equal "$(dumpi waits --format json back | jq -c "$causes")" "$(dumpi waits --format json t | jq -c "$causes")"
dumpi flatten back -o flat/t
dumpi flatten t -o own/t
expect_equal "$(edges flat)" "$(edges own)"

import otf2/traces.otf2 --ranks 1
expect_equal "$(ls back)" $'t-0001.bin\nt.meta'
expect_failure 1 "it is in OTF2; import it first: dumpi convert --to dumpi otf2 -o" dumpi stats otf2

truncate --size 200 otf2/traces/1.evt
refused otf2 "rank 1"
rm otf2/traces.def
refused otf2 "its definitions cannot be read"

# What an export leaves out must not come back as a fault of the program, or as a wrong match.
# unknown_after_export WHY [OPTION...]: of ./t.
unknown_after_export() {
    dumpi convert --force --to otf2 t -o otf2 "${@:2}" 2>/dev/null
    import otf2
    expect_contains "$(dumpi check --strict back 2>&1)" "$1"
    expect_equal "$(dumpi check --strict back 2>/dev/null | grep -o '^matched: [0-9]*\|^faults')" "matched: 0"
}

# pair NAME LINE...: rank 0 has these lines, and rank 1 receives twice.
pair() {
    enter_directory "$1"
    mkdir t
    printf '%s\n' "rank 0" "define datatype 9 - 4" Init "${@:2}" "rank 1" "define datatype 9 - 4" Init \
        "Recv count=1 datatype=9 source=0 tag=0 comm=2 status=0/0/4 @repeat=2" Finalize "end finalize" | scripted_trace t/t 2
}

send="Send count=1 datatype=9 dest=1 tag=0 comm=2"
pair filtered "skipped Ssend 1" "$send" Finalize "end finalize"
unknown_after_export "not recorded"
expect_equal "$(dumpi info --format json back | jq -c .calls.MPI_Ssend)" '{"made":1,"recorded":0}'
pair late "$send @gap=5000" "$send" Finalize "end finalize"
unknown_after_export "no damage" --until 4us
expect_equal "$(query_calls back '.args.source' --calls Recv | xargs)" "null null"
pair killed "Finalize @unfinished" "end killed"
unknown_after_export "ends before"
expect_equal "$(spans --ranks 0)" "MPI_Init@0-100 MPI_Finalize@1000-"
