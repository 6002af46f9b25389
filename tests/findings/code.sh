#!/usr/bin/env bash
# Findings name the code, on runs whose times are known.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

in_relax="in relax(), between two calls of MPI_Allreduce"
causes='.causes[0] | [.rank, .code.function, .code.sampled] | join(" ")'

# The wrapper global_sum is not named. 100 steps of 1.5 ms more keep three ranks waiting.
lockstep slow_rank 4 100 "$RELAX" 'phase == 1 ? 0 : rank == 2 ? 2500 : 1000'
expect_first waits "rank 2 computes 150 ms longer than the others $in_relax; it arrives late at MPI_Allreduce and costs the others 450 ms"
expect_first stats "rank 2 computes 150 ms longer than the others $in_relax"
expect_answer waits "$causes" "2 relax "
expect_answer waits '.causes[0].code | keys | join(" ")' "after before function sampled"
expect_answer waits '.causes[0].code | [.after, .before] | map(.[:5]) | join(" ")' "relax relax"
# A step takes 2.52 ms.
expect_match "$(ask waits '.findings[0]' --to 100.8ms)" "^rank 2 computes 60.0 ms longer .* costs the others 180 ms$"
expect_match "$(ask stats '.findings[0]' --to 100.8ms)" "^rank 2 computes 60.0 ms longer"
expect_match "$(ask waits '.findings[0]' --ranks 0)" "keeps rank 0 waiting for 150 ms$"

# Rank 3 is always the last to come, but rank 1 has the same fault.
lockstep two_slow 4 100 "$RELAX" 'phase == 1 ? 0 : rank == 1 ? 2990 : rank == 3 ? 3010 : 1000'
expect_match "$(ask waits '.findings[0]')" "^ranks 1,3 compute 200 ms longer than the others in relax.*; they arrive late"
expect_answer waits '[.findings[] | select(test("longer"))] | length' 1

# The extra time is neither in the longest stretch, nor in the one before the late call.
lockstep earlier 2 100 "Wtime main+2/setup;Wtime main+2/setup+2;Wtime main+2/solve;Wtime main+2/solve+2;Allreduce main+2/solve+3" \
    'phase == 2 ? 100 + 900 * rank : phase == 4 ? 3000 : 50'
expect_first waits "rank 1 computes 90.0 ms longer than the others in setup(), between two calls of MPI_Wtime; it arrives late at MPI_Allreduce and keeps rank 0 waiting for 90.0 ms"
expect_answer waits "$causes" "1 setup "

# The last call of relax is a jump, so it seems to come from main.
lockstep tail_call 2 100 "Wtime main+2/relax;Allreduce main+2" 'phase == 2 ? 1000 + 1000 * rank : 0'
expect_first stats "rank 1 computes 100 ms longer than the others in relax(), between MPI_Wtime and the MPI_Allreduce at its end"
expect_answer waits "$causes" "1 relax "

# Two functions have one that watches the clock for them.
lockstep helper 2 100 "Wtime main+2/a/busy;Wtime main+2/a/busy+2;Wtime main+2/a/busy+2;Allreduce main+2/a+2;Wtime main+3/b/busy;Wtime main+3/b/busy+2;Wtime main+3/b/busy+2;Allreduce main+3/b+2" \
    'phase == 3 ? 1000 : phase == 7 ? 1000 + 1000 * rank : 0'
expect_answer waits "$causes" "1 b "

# The sums are equal, but each rank is the slower in one phase.
lockstep phases 2 100 "Wtime main+2/fluid;Allreduce main+2/fluid+2;Wtime main+2/solid;Allreduce main+2/solid+2" \
    'phase == 2 ? (rank ? 1000 : 3000) : phase == 4 ? (rank ? 2000 : 1000) : 0'
expect_answer waits '.findings[:2] | map(split(",")[0]) | join("; ")' \
    "rank 0 computes 200 ms longer than the others in fluid(); rank 1 computes 100 ms longer than the others in solid()"

# A slower processor: 40% more in each of four places.
lockstep everywhere 2 100 "Wtime main+2/a;Wtime main+2/b;Wtime main+2/c;Allreduce main+2/d" '(phase == 2 ? 1100 : 1000) * (rank ? 1.1 : 1)'
expect_match "$(ask waits '.findings[0]')" "^no rank stands out"
lockstep all_over 2 100 "Wtime main+2/a;Wtime main+2/a+2;Allreduce main+2/a+3;Wtime main+2/b;Wtime main+2/b+2;Allreduce main+2/b+3;Wtime main+2/c;Wtime main+2/c+2;Allreduce main+2/c+3" \
    '(phase == 2 ? 1100 : 1000) * (rank ? 1.25 : 1)'
expect_match "$(ask waits '.findings[0]')" "^rank 1 computes 22[78] ms longer than the others in several places, of which 27.5 ms in a\(\)"

lockstep in_turn 4 100 "$RELAX" 'phase == 1 ? 0 : rank == step % 4 ? 3000 : 1000'
expect_first waits "the ranks take turns at computing longest $in_relax; they arrive late at MPI_Allreduce and keep each other waiting for a total of 600 ms"

lockstep slow_pass 2 100 "$RELAX" 'phase == 1 ? 0 : step == 36 ? 50000 : 1000'
expect_first waits "pass 37 of 100 $in_relax, takes 50.0 ms where a usual one takes 1.00 ms, on ranks 0-1"
expect_first stats "iteration 37 of 100, which begins at 36.7 ms, takes 50.0 ms and not the usual 1.02 ms; all ranks compute up to 49.0 ms longer $in_relax"
lockstep slow_pass_of_one 2 100 "$RELAX" 'phase == 1 ? 0 : step == 36 && rank ? 51000 : 1000'
expect_first stats "iteration 37 of 100, which begins at 36.7 ms, takes 51.0 ms and not the usual 1.02 ms; rank 1 computes 50.0 ms longer $in_relax"
expect_contains "$(ask waits '.findings[0]')" "rank 1 computes 50.0 ms longer than the others $in_relax, in pass 37 of 100"

# The slow pass ends in a copy of the call.
copied() {
    local step now=0 work place
    printf '%s\n' "rank $1" "Init @in=main"
    for ((step = 1; step <= 20; step++)); do
        work=$((step == 8 ? 30000 : 1000)) place=$((step == 8 ? 3 : 2))
        echo "Wtime @in=main+2/relax @$now-$now"
        echo "Barrier comm=2 @in=main+2/relax+$place @$((now + work))-$((now + work)) @cpu=$((work * 1000))"
        ((now += work))
    done
    printf '%s\n' "Finalize @in=main+4" "end finalize"
}
timed_paths copied 2 < <(copied 0; copied 1)
expect_first waits "1 of 20 passes in relax(), between MPI_Wtime and MPI_Barrier, takes 30.0 ms where a usual one takes 1.00 ms, on ranks 0-1"

# Noise of up to 8% accuses nobody.
lockstep balanced 4 100 "$RELAX" 'phase == 1 ? 0 : 1000 + (rank * 37 + step * step * 11) % 60 + rank * 7'
expect_match "$(ask waits '.findings[0]')" "^no rank stands out: there is .*; 100.0% of the computing is in relax"
expect_match "$(ask stats '.findings[0]')" "^4 ranks made"
expect_lacks "$(ask waits '.findings[]'; ask stats '.findings[]')" " late "

# The ranks meet only at the end, when their logs have long been coarsened. Rank 1 has 3 us more in each of 20,000 steps.
lockstep long 2 20000 "Wtime main+2/solve;Wtime main+2/solve+2;Wtime main+2/pack;Wtime main+2/pack+2" 'phase == 2 ? 8 : phase == 4 ? 5 + 3 * rank : 0'
expect_first waits "rank 1 computes 60.0 ms longer than the others in pack(), between two calls of MPI_Wtime; it arrives late at MPI_Allreduce and keeps rank 0 waiting for 60.0 ms"

# Each of three ranks needs the one before it, and works for 10 ms.
send="Send count=1 datatype=9 tag=0 comm=2 @in=main+2/sweep+3" receive="Recv count=1 datatype=9 tag=0 comm=2 @in=main+2/sweep+2"
start="define datatype 9 - 4"$'\n'"Init @in=main"$'\n'"Barrier comm=2 @in=main+2/sweep @0-0" end="Finalize @in=main+3"$'\n'"end finalize"
meet="Barrier comm=2 @in=main+2/sweep+4"
timed_paths chain 3 < <(printf '%s\n' "rank 0" "$start" "$send dest=1 @10000-10000 @cpu=10000000" "$meet @10000-30000" "$end" \
    "rank 1" "$start" "$receive source=0 status=0/0/4 @0-10000" "$send dest=2 @20000-20000 @cpu=10000000" "$meet @20000-30000" "$end" \
    "rank 2" "$start" "$receive source=1 status=1/0/4 @0-20000" "$meet @30000-30000 @cpu=10000000" "$end")
expect_match "$(ask waits '.findings[0]')" "^ranks 0-2 compute one after another in sweep\(\).* keep each other waiting for a total of 60.0 ms$"

# Of two ranks, neither makes both calls of sweep. Both then work for 3 ms on the way to a barrier elsewhere.
start=${start/sweep/check} meet="Barrier comm=2 @in=main+3/check"
timed_paths short_chain 2 < <(printf '%s\n' "rank 0" "$start" "$send dest=1 @10000-10000 @cpu=10000000" "$meet @13000-23000 @cpu=3000000" "$end" \
    "rank 1" "$start" "$receive source=0 status=0/0/4 @0-10000" "$meet @23000-23000 @cpu=13000000" "$end")
expect_match "$(ask waits '.findings[0]')" "^ranks 0-1 compute one after another in sweep\(\), between MPI_Recv and MPI_Send; .* total of 20.0 ms$"

# overlapping CPU_MS: one pass in five is waited for, which the scheduler can bring about if the ranks lose their cores.
overlapping() {
    local at
    printf '%s\n' "rank 0" "$start" "$send dest=1 @0-0"
    for at in 10000 20000 30000 40000 50000; do echo "$send dest=1 @$at-$at @cpu=${1}000000"; done
    printf '%s\n' "$meet @50000-60000" "$end" "rank 1" "$start" "$receive source=0 status=0/0/4 @0-0" \
        "$receive source=0 status=0/0/4 @0-10000 @cpu_ns=10000000"
    for at in 20000 30000 40000 50000; do echo "$receive source=0 status=0/0/4 @$at-$at @cpu=${1}000000"; done
    printf '%s\n' "$meet @60000-60000 @cpu=${1}000000" "$end"
}
timed_paths pipeline 2 < <(overlapping 10)
expect_match "$(ask waits '.findings[0]')" "^rank 0 computes alone in sweep"
timed_paths preempted 2 < <(overlapping 8)
expect_lacks "$(ask waits '.findings[]')" "alone"

# 20,000 calls of 10 us on each rank.
lockstep tiny 2 20000 "Allreduce main+2/norms" 0
for command in waits stats; do
    expect_first $command "about 40,000 collective calls of 4 B on average, chiefly from MPI_Allreduce in norms(), take 400 ms, or 100.0% of the ranks' time; fewer and larger ones would cost less"
done
expect_lacks "$(dumpi waits .)" "no late rank to blame"

# Four ranks share two cores, so a call takes 100 us.
crowded() {
    printf '%s\n' "rank $1" "property placement.cpus 0-1" "define datatype 9 - 4" "Init @in=main" \
        "Allreduce count=1 datatype=9 op=3 comm=2 @in=main+2/norms @gap=100000 @ns=100000 @cpu=40000 @cpu_ns=40000 @repeat=6000" \
        "Finalize @in=main+3" "end finalize"
}
trace_with_paths crowded 4 "$(for rank in 0 1 2 3; do crowded $rank; done)"
expect_match "$(ask waits '.findings[:2] | join("; ")')" "^about 24,000 collective calls of 4 B .* in norms\(\), .*; too few cores"

# The sends take next to no time, which all goes to the calls that complete them.
swap() {
    printf '%s\n' "rank $1" "define datatype 9 - 4" "Init @in=main"
    awk -v peer=$((1 - $1)) 'BEGIN { for (i = 0; i < 2000; i++) {
        print "Isend count=1 datatype=9 dest=" peer " tag=0 comm=2 request=7 @in=main+2/chatter @gap=0 @ns=10"
        print "Recv count=1 datatype=9 source=" peer " tag=0 comm=2 status=" peer "/0/4 @in=main+2/chatter+2 @gap=10 @ns=10000"
        print "Wait request=7 @in=main+2/chatter+3 @gap=10000 @ns=0" } }'
    printf '%s\n' "Finalize @in=main+3" "end finalize"
}
trace_with_paths nonblocking 2 "$(swap 0)" "$(swap 1)"
expect_match "$(ask waits '.findings[0]')" "^about 4,000 messages of 4 B on average, chiefly from MPI_Isend in chatter"

# A loop that watches the clock is work, and each run of it is one pass. Rank 1 has one of 5,000 turns among 19 of 100.
spin() {
    local step
    printf '%s\n' "rank $1" "Init @in=main"
    for ((step = 1; step <= 20; step++)); do
        echo "Wtime @in=main+2/pause @gap=10000 @ns=5000 @cpu=5000 @repeat=$((step == 12 && $1 ? 5001 : 101))"
        echo "Wtick @in=main+3 @gap=5000 @ns=0"
    done
    printf '%s\n' "Finalize @in=main+4" "end finalize"
}
trace_with_paths spin 2 "$(spin 0)" "$(spin 1)"
expect_match "$(ask stats '.findings[0]')" "^iteration 12 of 20, .* rank 1 computes 49.0 ms longer in pause\(\) or its caller main\(\)"

# Rank 0 writes for 20 ms of each 30, off its CPU as file systems have it.
save() {
    printf '%s\n' "rank $1" "define datatype 9 - 4" "Init @in=main"
    for step in 0 1 2 3; do
        (($1)) || echo "File_write fh=5 count=100000 datatype=9 @in=main+2/save @$((step * 30000 + 10000))-$((step * 30000 + 30000)) @cpu=10000000"
        echo "Barrier comm=2 @in=main+3 @$((step * 30000 + ($1 ? 10000 : 30000)))-$((step * 30000 + 30000)) @cpu=$(($1 * 10000000)) @cpu_ns=$(($1 * 20000000))"
    done
    printf '%s\n' "Finalize @in=main+4" "end finalize"
}
timed_paths writer 2 < <(save 0; save 1)
expect_first waits "rank 0 spends 80.0 ms longer than the others in MPI_File_write, in save(); it arrives late at MPI_Barrier and keeps rank 1 waiting for 80.0 ms"
expect_answer waits '.causes[0].code | [.function, .after]' '["save",null]'

# A master hands out tasks, six short ones to rank 1 and three long ones to each of the others. That it waits is no loss.
ask_for() {
    echo "Send count=1 datatype=9 dest=0 tag=0 comm=2 @in=main+2/worker @$1-$1 @cpu=$2"
    echo "Recv count=1 datatype=9 source=0 tag=0 comm=2 status=0/0/4 @in=main+2/worker+2"
}
farm() {
    local rank task
    printf '%s\n' "rank 0" "define datatype 9 - 4" "Init @in=main"
    for task in 1 2 3 4 5 6; do
        for rank in 1 $( ((task % 2)) || echo 2 3); do
            echo "Recv count=1 datatype=9 source=$rank tag=0 comm=2 status=$rank/0/4 @in=main+3/master @$((rank > 1 ? task * 10000 : task * 10000 - 10000))-$((task * 10000))"
            echo "Send count=1 datatype=9 dest=$rank tag=0 comm=2 @in=main+3/master+2"
        done
    done
    for rank in 1 2 3; do
        printf '%s\n' "Finalize @in=main+4" "end finalize" "rank $rank" "define datatype 9 - 4" "Init @in=main"
        for task in 1 2 3 4 5 6; do
            ((rank > 1 && task % 2)) || ask_for $((task * 10000)) $((rank > 1 ? 20000000 : 10000000))
        done
    done
    printf '%s\n' "Finalize @in=main+4" "end finalize"
}
timed_paths farm 4 < <(farm)
expect_answer waits '[.roles[] | [.ranks, .name]]' '[[[0],"master()"],[[1,2,3],"worker()"]]'
expect_answer waits '[.roles[1].efficiency.load_balance, .by_rank[].role] | map(. * 100 | round)' "[100,0,100,100,100]"
expect_match "$(ask waits '.findings[0]')" "^no rank stands out: there is 60.0 ms of waiting"
expect_lacks "$(dumpi waits .)" "uneven"
