#!/usr/bin/env bash
# dumpi dump and dumpi2ascii on traces with known values.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

make_trace values 2 \
    "rank 0" \
    "Recv count=4 datatype=9 source=-1 tag=-1 comm=2 status=1/7/16" \
    "Isend count=1 datatype=200 dest=-2 tag=3 comm=5 request=8 @thread=2" \
    "Waitall count=2 array_of_requests=8,1 array_of_statuses=1/2/0/15/1,-1/-1/0 @error=18" \
    "Gather commrank=0 sendcount=2 sendtype=14 root=1 comm=2 @depth=1" \
    "Send_c count=5000000000 datatype=5 dest=1 tag=0 comm=2" \
    "Win_fence assert=3 win=1" \
    "Group_range_incl group=3 n=2 ranges=0,4,2,5,7,1 newgroup=4" \
    "name 4096 phase%20one" "Function_enter fn=4096" \
    "Ssend count=1 datatype=9 dest=1 tag=9 comm=2 @unfinished" \
    "end killed" \
    "rank 1 counter=CYCLES counter=MISSES" \
    "property clock.epoch 1700000000000000000" \
    "Barrier comm=2 @gap=500" \
    "end finalize"

capture dumpi dump .
expect_output 0 \
    "rank 0  0.000000500 +0.000000100  MPI_Recv(count=4, datatype=MPI_INT, source=MPI_ANY_SOURCE, tag=MPI_ANY_TAG, comm=MPI_COMM_WORLD, status={source=1, tag=7, bytes=16})" \
    "rank 0 thread 2  0.000001500 +0.000000100  MPI_Isend(count=1, datatype=200, dest=MPI_PROC_NULL, tag=3, comm=local:5, request=8)" \
    "rank 0  0.000002500 +0.000000100  MPI_Waitall(count=2, array_of_requests=[8, MPI_REQUEST_NULL], array_of_statuses=[{source=1, tag=2, bytes=0, cancelled=true, error=MPI_ERR_TRUNCATE}, {source=MPI_ANY_SOURCE, tag=MPI_ANY_TAG, bytes=0}]) error=MPI_ERR_IN_STATUS" \
    "rank 0  0.000003500 +0.000000100  MPI_Gather(sendcount=2, sendtype=MPI_DOUBLE, root=1, comm=MPI_COMM_WORLD) depth=1" \
    "rank 0  0.000004500 +0.000000100  MPI_Send_c(count=5000000000, datatype=MPI_BYTE, dest=1, tag=0, comm=MPI_COMM_WORLD)" \
    "rank 0  0.000005500 +0.000000100  MPI_Win_fence(assert=MPI_MODE_NOCHECK|MPI_MODE_NOSTORE, win=local:1)" \
    "rank 0  0.000006500 +0.000000100  MPI_Group_range_incl(group=3, n=2, ranges=[[0, 4, 2], [5, 7, 1]], newgroup=4)" \
    'rank 0  0.000007500 +0.000000100  Function_enter(fn=4096) "phase one"' \
    "rank 0  0.000008500 +0.000000000  MPI_Ssend(count=1, datatype=MPI_INT, dest=1, tag=9, comm=MPI_COMM_WORLD) unfinished" \
    "rank 1  0.000000000 +0.000000100  MPI_Barrier(comm=MPI_COMM_WORLD) CYCLES=10..25 MISSES=7..7"
expect_equal "$errors" ""

expect_equal "$(dumpi dump --format jsonl --calls recv .)" \
    '{"rank":0,"thread":0,"call":"MPI_Recv","start_ns":100000001000,"end_ns":100000001100,"cpu_start_ns":10,"cpu_end_ns":10,"args":{"count":4,"datatype":"MPI_INT","source":"MPI_ANY_SOURCE","tag":"MPI_ANY_TAG","comm":"MPI_COMM_WORLD","status":{"source":1,"tag":7,"bytes":16}}}'
expect_equal "$(query_calls . '[.error, .args.array_of_requests, .args.array_of_statuses[0]]' --calls Waitall)" \
    '["MPI_ERR_IN_STATUS",[8,"MPI_REQUEST_NULL"],{"source":1,"tag":2,"bytes":0,"cancelled":true,"error":"MPI_ERR_TRUNCATE"}]'
expect_equal "$(query_trace . 'map(.unfinished // .depth // .name // .counters // empty)')" \
    '[1,"phase one",true,{"CYCLES":[10,25],"MISSES":[7,7]}]'
expect_equal "$(TZ=UTC-1 query_calls . .start_time --ranks 1 --calendar)" 2023-11-14T23:15:00.000000500+01:00

capture dumpi dump --format csv --calls 'barrier,MPI_ssend' .
expect_output 0 "rank,thread,call,start_ns,end_ns,cpu_start_ns,cpu_end_ns,depth,error,unfinished,args,name,counters,site,folded,span_ns,longest_ns" \
    '0,0,MPI_Ssend,100000009000,100000009000,90,90,0,,1,"{""count"":1,""datatype"":""MPI_INT"",""dest"":1,""tag"":9,""comm"":""MPI_COMM_WORLD""}",,,,,,' \
    '1,0,MPI_Barrier,100000000500,100000000600,10,10,0,,0,"{""comm"":""MPI_COMM_WORLD""}",,"{""CYCLES"":[10,25],""MISSES"":[7,7]}",,,,'

selected() {
    query_trace . 'map(.call[4:]) | join(" ")' "$@"
}
expect_equal "$(selected --calls '*send*')" "Isend Send_c Ssend"
expect_equal "$(selected --ranks 1-5)" Barrier
expect_equal "$(selected --from 1.6us --to 0.0000035)" "Isend Waitall Gather"
expect_equal "$(selected --from 1601ns --to 3499ns --ranks 0)" Waitall
expect_equal "$(selected --from 1h)" Ssend "a call that never returned"
expect_failure 1 "has no rank 7: its last is 1" dumpi dump --ranks 7 .

# A newer call keeps the classic grammar.
expect_contains "$(dumpi2ascii t-0000.bin)" "MPI_Send_c entering at walltime 100.000005000, cputime 0.000000050 seconds in thread 0.
int count=5000000000
MPI_Datatype datatype=5 (MPI_BYTE)
int dest=1
int tag=0
MPI_Comm comm=2 (MPI_COMM_WORLD)
MPI_Send_c returning at walltime 100.000005100, cputime 0.000000050 seconds in thread 0."
expect_equal "$(dumpi2ascii t-0000.bin | tail -1)" "MPI_Ssend never returned in thread 0."

# Text stays text.
make_trace text 1 "rank 0" 'Comm_set_name comm=2 comm_name=a"\%1b[2J%0a%ff%c3%a9%e2%80%ae,' "end finalize"
expect_contains "$(dumpi dump .)" 'comm_name="a\"\\\x1b[2J\n\xffé\xe2\x80\xae,")'
expect_contains "$(dumpi dump --format jsonl .)" '"comm_name":"a\"\\\u001b[2J\n\ufffdé\u202e,"}'
expect_contains "$(dumpi dump --format csv .)" '""comm_name"":""a\""\\\u001b[2J\n\ufffdé\u202e,""}",'
expect_contains "$(dumpi2ascii t-0000.bin)" $'name="a"\\\e[2J\n\xff'
if have_command script; then
    expect_contains "$(script -qec 'dumpi2ascii t-0000.bin' /dev/null </dev/null)" 'name="a"\\x1b[2J\n\xff'
fi
