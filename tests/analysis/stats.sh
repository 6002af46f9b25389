#!/usr/bin/env bash
# dumpi stats on scripted runs, whose sums are known.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

timed_run basic \
    "Send count=100 dest=1 @10-30; Isend count=3000 dest=1 request=2 @30-31; Wait request=2 @31-40; Send count=7 dest=-2; \
     Bcast count=8 root=0 @90-100" \
    "Recv count=500 source=0 status=0/0/100 @0-30; Irecv count=4000 source=0 request=2 @30-32; \
     Wait request=2 status=0/0/3000 @32-40; Bcast count=8 root=0 @40-100" \
    "Iprobe source=0 tag=0 flag=0 @0-1; Bcast count=8 root=0 @95-100"
expect_answer stats '.calls | map_values([.count, (.time_ns | us), .bytes_sent, .bytes_received])' \
    '{"MPI_Bcast":[3,75,8,16],"MPI_Recv":[1,30,0,100],"MPI_Send":[2,20,100,0],"MPI_Wait":[2,17,0,0],"MPI_Irecv":[1,2,0,3000],"MPI_Iprobe":[1,1,0,0],"MPI_Isend":[1,1,3000,0],"MPI_Finalize":[3,0,0,0],"MPI_Init":[3,0,0,0]}'
spread='[(.min_ns | us), .min_rank, .mean_ns, (.max_ns | us), .max_rank]'
expect_answer stats ".calls.MPI_Bcast | $spread" '[5,2,25000,60,1]'
expect_answer stats ".calls.MPI_Send | $spread" '[0,1,6666,20,0]'
expect_answer stats "[.ranks, (.total | .count, (.run_ns, .thread_ns, .time_ns | us), $spread)]" '[3,17,100,300,146,[6,2,48666,100,1]]'
expect_answer stats '.sizes | map([.[]][:6])' '[[8,15,0,0,1,8],[64,127,1,100,0,0],[2048,4095,1,3000,0,0]]'
expect_answer stats '.by_rank | map([.rank, (.time_ns | us), .bytes_sent, .bytes_received])' \
    '[[0,40,3108,0],[1,100,0,3108],[2,6,0,8]]' --by rank
expect_answer stats .calls.MPI_Iprobe.empty_polls 1
expect_caveats stats ""
expect_caveats stats "no-sites no-regions" --by site,region
for selection in "" "--ranks 1-2" "--calls send,wait"; do
    # shellcheck disable=SC2086
    expect_sums_of_dump . $selection
done
expect_answer stats '.calls | map_values(.time_ns | us)' '{"MPI_Wait":10,"MPI_Bcast":10,"MPI_Send":0}' --from 35us --to 50us
# Bytes go with the call that starts them, wherever they complete.
expect_answer stats '.total | [.bytes_sent, .bytes_received]' '[3100,3100]' --to 30us
expect_answer stats '.total | [.bytes_sent, .bytes_received]' '[3000,0]' --calls isend,wait

capture dumpi stats --calls bcast,send .
expect_output 0 "3 ranks made 5 selected calls in 100 us; they take 31.7% of the time" \
    "the time in MPI goes to MPI_Bcast (78.9%), MPI_Send (21.1%)" \
    "rank 1 spends 60.0 us in MPI and rank 2 only 5.00 us; 'dumpi waits' says who waits for whom" "" \
    "Function   Calls     Time  of MPI  of run      Min  rank     Mean      Max  rank   Sent  Received" \
    "MPI_Bcast      3  75.0 us   78.9%   25.0%  5.00 us     2  25.0 us  60.0 us     1    8 B      16 B" \
    "MPI_Send       2  20.0 us   21.1%    6.7%     0 ns     1  6.67 us  20.0 us     0  100 B" "" \
    "Size from  below  Messages  Bytes  Collectives  Bytes" \
    "      8 B   16 B                             1    8 B" \
    "     64 B  128 B         1  100 B"
expect_equal "$(dumpi stats --format csv --calls bcast . | cut -d , -f 1-3,10-11 | xargs)" \
    "call,count,time_ns,bytes_sent,bytes_received MPI_Bcast,3,75000,8,16"
expect_failure 2 "CSV holds one table" dumpi stats --format csv --by rank,call .
expect_failure 2 "--by takes comm|site|region|call|rank|size|thread|path|function|time, not 'host'" dumpi stats --by rank,host .
expect_failure 2 "--jobs takes a positive number, not '0'" dumpi stats --jobs 0 .

timed_run requests \
    "Send_init count=10 dest=1 request=2; Start request=2; Wait request=2; Start request=2; Wait request=2; \
     Irecv count=99 source=1 request=3; Cancel request=3; Wait request=3 status=-1/-1/0/0/1" \
    "Recv count=50 source=0 status=0/0/10; Recv count=64 source=0"
moved='.calls | map_values(select(.bytes_sent + .bytes_received > 0) | [.bytes_sent, .bytes_received, .at_most])'
expect_answer stats "$moved" '{"MPI_Recv":[0,74,1],"MPI_Start":[20,0,0]}'
expect_caveats stats no-statuses
expect_match "$(dumpi stats .)" 'MPI_Recv [^'$'\n'']*<=74 B'

make_trace probed 1 "rank 0" "Mprobe source=0 tag=0 comm=2 message=2 status=0/0/10" \
    "Mrecv_c count=50 datatype=5 message=2 status=0/0/10" "end finalize"
expect_answer stats "$moved" '{"MPI_Mrecv_c":[0,10,0]}'

# Regions hold what their inner ones hold, recursion counts once, and an annotation is no region.
timed_run groups \
    "name 5 outer; name 6 in,%22ner%1b; name 7 ANNOTATION:%20x; define comm 4 %3c/script%3e 70 Comm_dup 2 0 0 1 0; \
     Comm_dup comm=2 newcomm=4; Function_enter fn=7; Function_exit fn=7; Function_enter fn=5 @10-10; \
     Barrier comm=4 @site=64 @10-12; Function_enter fn=6 @20-20; Function_enter fn=5 @20-20; \
     Isend count=8 dest=0 comm=4 request=2 @site=80 @20-23; Function_exit fn=5 @25-25; Function_exit fn=6 @30-30; \
     Irecv count=8 source=0 comm=4 request=3; Function_exit fn=5 @50-50; \
     Waitall count=2 array_of_requests=2,3 array_of_statuses=-1/-1/0,0/0/8 @50-57; Barrier comm=4 @site=64 @60-61"
expect_answer stats '.by_region | map([.name, .visits, .count, (.total_ns, .time_ns | us), .bytes_sent, .bytes_received])' \
    '[["outer",2,3,40,5,8,8],["in,\"ner\u001b",1,1,10,3,8,0]]' --by region
expect_answer stats '.by_site | map([.name, .call, .count, (.time_ns | us), .bytes_sent])' \
    '[["0x40","MPI_Barrier",2,3,0],["0x50","MPI_Isend",1,3,8]]' --by site
expect_answer stats '.by_comm | map([.name, .count, (.time_ns | us)])' \
    '[["comm 1 </script> (MPI_Comm_dup, 1 rank)",5,13],["(none)",2,0],["MPI_COMM_WORLD",1,0]]' --by comm
expect_contains "$(dumpi stats --by region --format csv .)" $'\n''"in,""ner\x1b",1,1,'
expect_lacks "$(dumpi stats --by region .)" $'\e'
expect_sums_of_dump .

# Each call reads 10 at its entry and 25 at its exit.
make_trace counters 1 "rank 0 counter=C" Init "Barrier comm=2 @repeat=2" "Comm_rank comm=2 rank=0 @depth=1" Finalize "end finalize"
expect_answer stats '[.total, .calls.MPI_Barrier, .by_rank[0] | .counters.C | [.inside, .outside]]' \
    '[[60,-45],[30,-30],[60,-45]]' --by rank
expect_answer stats '[.total.time_ns, .total.setup_ns, .calls.MPI_Comm_rank.time_ns]' '[400,200,100]'

timed_run filtered "skipped Send 12; Barrier @0-5"
expect_answer stats '[.unrecorded, .calls.MPI_Send]' '[{"MPI_Send":{"count":12}},null]'
expect_caveats stats unrecorded

timed_run killed "Isend count=5 dest=0 request=2; Recv count=9 source=0 tag=1 @unfinished @5-5!"
expect_answer stats '[.calls.MPI_Recv.untimed, .total.bytes_sent, .total.bytes_received]' '[1,5,0]' 2>/dev/null
expect_caveats stats "unfinished unreturned" 2>/dev/null

# As an importer leaves them.
make_trace bare 2 "rank 0" Init Send Allreduce Finalize "end finalize" "rank 1" Init Recv Allreduce Finalize "end finalize"
expect_answer stats '[.calls.MPI_Send.bytes_sent, .calls.MPI_Recv.bytes_received, .calls.MPI_Allreduce.bytes_sent]' '[null,null,null]'
expect_caveats stats no-sizes
expect_caveats matrix no-arguments
expect_answer matrix '.findings[0]' "the trace does not tell of any point-to-point message between ranks"
expect_match "$(ask waits '.findings[0]')" "^the trace cannot tell who is waited for in calls that take 400 ns"

rm t-0001.bin
capture dumpi stats --format json .
expect_equal "$status $(jq -c '[.ranks, .ranks_read, .caveats[0].id]' <<<"$output")" '1 [2,1,"missing-ranks"]'

make_trace ring 1 "rank 0 keep=8192" Init "Barrier comm=2 @repeat=5000" Finalize "end finalize"
expect_caveats stats "flight-recorder unrecorded"
expect_answer stats '.calls.MPI_Barrier.count + .unrecorded.MPI_Barrier.count' 5000

# MPICH tells no size for MPI_Isendrecv, so it is that of the matching send.
exchange="Isendrecv sendtype=9 recvtype=9 recvcount=8 sendtag=1 recvtag=1 comm=2"
make_trace exchanges 2 "rank 0" "$exchange sendcount=3 dest=1 source=1 request=2" "Wait request=2 status=1/1/-1" Finalize "end finalize" \
    "rank 1" "$exchange sendcount=5 dest=0 source=0 request=2" "Wait request=2 status=0/1/-1" Finalize "end finalize"
expect_answer stats '.by_rank | map([.bytes_sent, .bytes_received, .at_most])' '[[12,20,0],[20,12,0]]' --by rank

# Threads have their numbers without wall times too.
make_trace timed_threads 1 "rank 0" Wtime "Wtime @thread=2 @repeat=3" "end finalize"
enter_directory untimed_threads
dumpi2dumpi -W -i ../timed_threads/t-0000.bin -o t-0000.bin
expect_answer stats '.by_thread | map([.thread, .count])' '[[0,1],[2,3]]' --by thread
