#!/usr/bin/env bash
# Every command on scripted totals, whose sums are known. In profile.script all ranks spend 100 us between MPI_Init and
# MPI_Finalize, and compute for 80, 30 and 40 us of that.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

script=$(<"$TEST_DIR/profile.script")
pathless=$(sed 's/ @in=[^ ]*//' "$TEST_DIR/profile.script")
sums='map_values([.count, (.time_ns | us), .bytes_sent, .bytes_received])'
edges='.edges | map([.from, .to, .messages, .bytes])'
efficiency='.efficiency | [.load_balance, .communication, .parallel]'

# report_data FILTER [OPTION...]
report_data() {
    dumpi report --force "${@:2}" . -o ../page.html >/dev/null
    sed -n 's|^<script id="data" type="application/json">\(.*\)</script>$|\1|p' ../page.html | jq --compact-output "$1"
}

make_trace profile 3 "$pathless"
expect_answer stats ".calls | $sums | [.MPI_Send, .MPI_Recv, .MPI_Bcast, .MPI_Get]" \
    '[[5,14,400,0],[3,30,0,300],[6,56,16,32],[1,0,0,64]]'
expect_answer stats '.calls.MPI_Send | [.shortest_ns, .longest_ns, .before_ns, .cpu_ns, .failed, .counters.CYC[]]' \
    '[500,9000,40000,10000,1,70,900]'
expect_answer stats '[.calls.MPI_Iprobe.empty_polls, .calls.MPI_Scan.unsized, .calls.MPI_File_write.bytes_written]' '[100,1,1024]'
# The nested call counts in its function, and not again in its rank.
expect_answer stats '.by_rank | map([.count, (.run_ns, .time_ns, .setup_ns, .polling_ns | us)])' \
    '[[9,250,170,150,0],[9,250,220,150,0],[106,250,180,150,30]]' --by rank
expect_answer stats '.by_thread[1] | [.count, .time_ns, .role]' '[2,40000,"worker"]' --by thread --calls bcast
expect_answer stats '.sizes | map([.min_bytes, .messages, .collectives, .transfers, .accesses])' \
    '[[8,0,2,0,0],[64,4,0,1,0],[1024,0,0,0,1]]'
expect_answer stats "$efficiency" '[0.625,0.8,0.5]'
expect_answer stats "$efficiency" '[0.875,0.4,0.35]' --ranks 1-2
expect_answer stats .efficiency null --calls send
expect_contains "$(dumpi stats .)" "the load is uneven: rank 0 computes for 80.0 us, and the mean is 50.0 us"
expect_contains "$(dumpi stats .)" "Over 100 us: parallel efficiency 50.0% = load balance 62.5% x communication efficiency 80.0%"
expect_caveats stats no-sizes
expect_answer matrix "$edges" '[[0,1,3,300]]'
expect_answer matrix "$edges" '[[0,1,5,316],[0,2,2,16],[2,1,1,64]]' --traffic all
expect_answer matrix "$edges" '[[0,1,2,16],[0,2,2,16]]' --traffic all --calls bcast --ranks 0
expect_caveats matrix "no-sizes no-peers other-traffic no-placement" --traffic all
expect_answer info '[.calls_made, .calls_summed, .calls_recorded, .traces[0].profile]' '[124,124,0,"only"]'
expect_contains "$(dumpi info .)" $'Profile     totals of the whole run, and no single calls\n'
expect_answer hang .verdict none
capture dumpi check --strict .
expect_output 0 "matched: 0 messages, 0 collectives" "ok: 3 ranks, totals of 124 calls, no damage"
# Rank 0's samples count; those that repeat a moment or fall do not. A slice is 1.25 us.
expect_equal "$(report_data '[.waits, .timeline, .balance.efficiency.parallel, (.balance.ranks | map(.compute_ns))]')" \
    '[null,null,0.5,[80000,30000,40000]]'
expect_equal "$(report_data '.series | [.slice_ns, .mpi_ns[0, 120, 199], (.calls, .bytes_sent | add), .rows[0].shares[78:82]]' --ranks 0)" \
    '[1250,1250,250,1250,9,416,"//NN"]'

for command in dump waits replay "flatten -o ../flat/t" "convert --to chrome -o ../out.json"; do
    read -ra words <<<"$command"
    expect_failure 1 "is a profile, and this command needs single calls; use 'dumpi stats'" dumpi "${words[@]}" .
done
expect_failure 1 "is a profile, and --by region needs single calls" dumpi stats --by call,region .
expect_failure 1 "is a profile, and --from needs single calls" dumpi matrix --from 1 .
expect_failure 1 "is a profile, and --to needs single calls" dumpi report --to 1 . -o ../unwritten.html
expect_failure 2 "is a profile, and this command needs single calls" dumpi2ascii t-0000.bin
expect_contains "$(dumpi2ascii -F t-0000.bin)" "MPI_Send called 5 times and ignored 5 times"
expect_failure 1 "is a profile, and a filter needs single calls" dumpi2dumpi -p -M MPI_Send -i t-0000.bin -o ../copy-0000.bin
dumpi2dumpi -p -i t-0000.bin -o ../copy-0000.bin
expect_equal "$(dumpi stats --format json ../copy-0000.bin 2>/dev/null)" "$(dumpi stats --format json t-0000.bin 2>/dev/null)" "the copy"

# A fan-out starts at a member and leaves out the rank itself; a run of members may fall, or be unknown.
make_trace fan_outs 6 "rank 2" "property profile only" "total calls call=Scan 1" "total fan_out call=Scan @index=1 @extra=1 1 8" \
    "total members @index=1 3 4 -2" "total members @index=1 @extra=3 2 -1" "total peer call=Scan @variant=1 @index=2 1 8" "end finalize"
expect_equal "$(dumpi matrix --traffic collective --format json t-0002.bin 2>/dev/null | jq -c "[($edges), .caveats[0].text]")" \
    '[[[2,0,1,8]],"2 messages with 16 B went to another job or to an unknown rank"]'

make_trace untimed 3 "${pathless//property profile only/$'property profile only\nproperty setting.timestamp cpu'}"
expect_answer stats '[.efficiency, (.calls.MPI_Send | .time_ns, .shortest_ns, .cpu_ns, .untimed)]' '[null,null,null,10000,5]'
expect_equal "$(report_data .series)" null

make_trace filtered 3 "${pathless/end finalize/$'skipped Barrier 2\nend finalize'}"
expect_answer stats '[.unrecorded.MPI_Barrier.count, .efficiency]' '[2,null]'

# Totals show a surplus of messages or of bytes, unless some receive may have taken more than it counts.
# surplus LINE...: the faults if rank 0 has sent three messages with 300 bytes to a rank with these lines.
surplus() {
    make_trace "surplus$((++surpluses))" 2 "rank 0" "property profile only" "total calls call=Send 3" "total peer call=Send @index=1 3 300" \
        "end finalize" "rank 1" "property profile only" "$@"
    faults=$(ask check '[.faults[].text] | join(";")' 2>/dev/null)
}
surpluses=0
surplus "total calls call=Recv 2 0 0 300" "end finalize"
expect_equal "$faults" "unreceived messages: rank 1 was sent 3 messages, but posted only 2 receives"
expect_failure 1 "has no damage, but the program has faults" dumpi check --strict .
surplus "total calls call=Start 1 0 0 200" "end finalize"
expect_equal "$faults" "unreceived messages: rank 1 was sent 300 bytes, but received only 200"
for doubt in "total calls call=Request_free 1" "total doubts call=Irecv 1" "total calls call=Wait @variant=2 1" "skipped Recv 1" "end exit"; do
    surplus "total calls call=Irecv 3 0 0 200" "$doubt" "$([[ $doubt == end* ]] || echo end finalize)"
    expect_equal "$faults" "" "with $doubt"
done

# Killed in a call, whose bytes the totals have already.
make_trace killed 2 "rank 0" "property profile only" "total calls call=Send @least=1000 @most=1000 1 1000" \
    "total sizes call=Send @index=4 2 16 16" "total peer call=Send @index=1 2 16" "total thread @least=0 @most=1000 1 1000 16" \
    "Send count=8 datatype=77 dest=1 tag=0 comm=9 @unfinished @gap=5000 @site=4096" \
    "rank 1" "property profile only" "total calls call=Wtime 1" "total thread @index=1 @least=0 @most=10 1" \
    "Barrier comm=2 @unfinished @thread=3"
for state in unfinished recovered; do
    expect_answer stats '[(.calls.MPI_Send | .count, .untimed, .bytes_sent, .unsized), .total.run_ns]' '[2,1,16,0,5000]'
    expect_caveats stats "unfinished threads unreturned"
    expect_answer stats '.by_thread | map(.role)' '["worker",null,null]' --by thread
    expect_answer matrix "$edges" '[[0,1,2,16]]'
    expect_answer hang '[.verdict, (.ranks[].calls[] | [.thread, .call])]' '["unknown",[0,"MPI_Send"],[3,"MPI_Barrier"]]'
    expect_contains "$(dumpi info . 2>/dev/null)" $'In call     rank 0: MPI_Send at 0x1000\n            rank 1: thread 3: MPI_Barrier\n' "$state"
    dumpi recover . >/dev/null 2>&1
done
expect_contains "$(dumpi hang .)" "Finding the cause needs their last single calls"
expect_contains "$(report_data '.balance.findings[0]')" "the job was killed or crashed before MPI_Finalize"

# Rank 0 goes on as a profile with a receive, a broadcast and a write under way; rank 1 stays a trace.
# going_on KIND LINE...
going_on() {
    make_trace "$1$#" 2 "rank 0" "define datatype 5 - 1" "Init @gap=0 @ns=0" "Irecv count=90 datatype=5 source=1 tag=0 comm=2 request=2" \
        "Ibcast count=8 datatype=5 root=1 comm=2 request=3" "Send count=10 datatype=5 dest=1 tag=0 comm=2" "property profile $1" \
        "total calls call=Irecv 0 0 0 40" "total calls call=Waitall @least=900 @most=900 1 900" \
        "total calls call=Send @least=50 @most=50 1 50" "total sizes call=Send @index=5 1 20 20" "total peer call=Send @index=1 1 20" \
        "total calls call=Barrier 1" "total thread @least=4000 @most=9000 3 950 20" "${@:2}" \
        "rank 1" "define datatype 5 - 1" "Init @gap=0 @ns=0" "Send count=40 datatype=5 dest=0 tag=0 comm=2" \
        "Ibcast count=8 datatype=5 root=1 comm=2 request=3" "Wait request=3" "Recv count=10 datatype=5 source=0 tag=0 comm=2 status=0/0/10" \
        "Recv count=20 datatype=5 source=0 tag=0 comm=2 status=0/0/20" "Barrier comm=2" Finalize "end finalize"
}
going_on max_size "total calls call=Finalize 1" "end finalize"
expect_answer stats ".calls | $sums | [.MPI_Send, .MPI_Irecv, .MPI_Ibcast]" '[[3,0.25,70,0],[1,0.1,0,40],[2,0.2,8,8]]'
expect_answer stats '[.total.count, .total.run_ns, .unrecorded]' '[16,9000,{}]'
expect_answer matrix "$edges" '[[0,1,2,30],[1,0,1,40]]'
expect_caveats stats ""
expect_answer stats '.caveats[].text' "the single calls of rank 0 end after 4.00 us, where the trace reached max_size, so the figures \
by communicator and region lack all that only the totals have" --by comm
expect_answer stats .calls.MPI_Send.count 2 --from 0
expect_answer waits '[.total.run_ns, .verdict, .caveats[0].id]' '[4000,null,"profile"]'
expect_answer check '[.faults, .matched_messages]' '[[],2]'
capture dumpi dump --ranks 0 .
expect_contains "$errors" "the single calls of rank 0 end after 4.00 us, where the trace reached max_size"
expect_equal "$(report_data '[.timeline.calls, .series.start_ns, .profile.all.count]')" '[12,4000,16]'

# A call that never returned comes long after the last single one, and must not meet rank 1's barrier.
going_on disk_full "skipped Allreduce 1" "Allreduce count=1 datatype=5 op=3 comm=2 @unfinished @gap=7000"
expect_answer check '.faults' '[]'
expect_answer stats '[.calls.MPI_Allreduce.count, .calls.MPI_Allreduce.bytes_sent, .unrecorded.MPI_Allreduce.count]' '[1,0,1]'
expect_lacks "$(ask waits '.caveats[].id' 2>/dev/null)" filtered
expect_answer hang '[.verdict, .ranks[0].calls[].call]' '["unknown","MPI_Allreduce"]'

# The flight recorder's totals have its calls too, and those that its dropped folds held.
make_trace ring 1 "rank 0 keep=16384" "property profile flight_recorder" "Barrier comm=2 @repeat=2000" \
    "total calls call=Barrier @recorded=2000 @least=100 @most=100 2000 200000" "total calls call=Iprobe @variant=1 500" \
    "total thread @least=1000 @most=2000100 2500 200000" "end finalize"
kept=$(ask info .calls_recorded)
expect_between "$kept" 1 1999
expect_answer stats '[.total.count, .total.time_ns, .by_comm[0].count, (.caveats[].id)]' "[2500,200000,$kept,\"flight-recorder\"]" --by comm
expect_caveats stats ""
expect_answer stats .total.count "$kept" --from 0
expect_lacks "$(ask waits '.caveats[].id')" filtered

# damaged MESSAGE LINE...
damaged() {
    make_trace "damaged$((++damages))" 1 "rank 0" "property profile only" "${@:2}" "end finalize"
    expect_failure 1 "$1" dumpi check t-0000.bin
}
damages=0
damaged "the totals are malformed" "totals %01%01%01%ff"
damaged "the totals name a rank that the job does not have" "total peer call=Send @index=1 1"
expect_failure 1 "the totals name a rank that the job does not have" dumpi matrix .
damaged "the totals name a rank that the job does not have" "total members 3 0 0x7fffffffffffffff"
damaged "the totals name a group of an impossible size" "total members 99999999 0"
damaged "the totals name a counter that the file does not have" "total counter call=Send 1"
damaged "the totals name a size class that does not exist" "total sizes call=Send @index=65 1"
damaged "the totals have 2 calls of MPI_Send, but the call counts leave room for 1" "total calls call=Send @recorded=1 2"
make_trace huge 1 "rank 0" "property profile only" "total members 16000000 0" "$(printf 'total fan_out call=Bcast @extra=%d 1 1\n' {1..20})"
expect_failure 1 "its collectives go to too many ranks to list them" dumpi matrix --traffic collective .

# Rank 1's clock runs at half the speed of rank 0's. Packing leaves its totals where they are in the run's time.
if have_feature zstd; then
    make_trace drifting 2 "rank 0" "property profile only" "total calls call=Wtime 1" "total thread @least=0 @most=400000 1" "end finalize" \
        "rank 1" "property profile only" "property clock.init 100000000000%200%200" "property clock.finalize 100000200000%20200000%200" \
        "total calls call=Wtime 8" "total thread @least=50000 @most=200000 8" "total sample @least=100000 6" "end finalize"
    course=$(report_data '.series | [.slice_ns, (.calls[:50], .calls[:100] | add), .rows[1].shares[48:52]]')
    expect_equal "$course" '[2000,0,6,"..AA"]'
    dumpi pack --time-resolution 1us . -o ../packed/t >/dev/null
    cd ../packed
    expect_equal "$(report_data '.series | [.slice_ns, (.calls[:50], .calls[:100] | add), .rows[1].shares[48:52]]')" "$course" "after packing"
fi

trace_with_paths paths 3 "$script"
expect_answer stats '.by_path | map(select(.call == "MPI_Bcast" or .call == "MPI_Comm_rank") | [.frames, .count, .time_ns, .shortest_ns])' \
    '[[["main","share"],6,56000,2000],[["main","share"],1,0,700]]' --by path
expect_answer stats '(.by_path | map(.time_ns) | add) == .total.time_ns' true --by path
expect_answer stats '.by_site[] | select(.call == "MPI_Recv") | [.name[:5], .longest_ns, .before_ns]' '["solve",20000,20000]' --by site
