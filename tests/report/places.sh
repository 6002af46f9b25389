#!/usr/bin/env bash
# When and where the page says that things are: moments, waits, the call tree and samples. ring.awk has the times.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# shellcheck disable=SC2016 # jq's variables
frames='.tree as $tree | $tree.frames | map(.name |= $tree.names[.])'
# shellcheck disable=SC2016
longest_wait='.wait_log | .late_calls as $calls | [.waits | range(0; length; 7) as $at | .[$at:$at + 7]] |
    map(select(.[0] == 3)) | max_by(.[3]) | .[6] |= $calls[.].call'
slow_wait='[13400000,15900000]'

slow_run
report
expect_equal "$(data '.timeline | [.work_start_ns, .work_end_ns]')" '[999000,23000000]'
expect_equal "$(data '.waits.causes[0] | [.worst[1:], .delayed_in]')" "[$slow_wait,\"solve\"]"
expect_equal "$(data "$longest_wait")" '[3,0,15900000,2500000,2,0,"MPI_Allreduce"]'
expect_equal "$(data '.profile | [.calls[0].worst, .groups[0].lines[0].worst] | unique')" '[[0,13400000,16000000]]'
expect_equal "$(data "$frames"' | .[0] | [.count, .mpi_ns, .outside_ns, .longest_computing]')" \
    '[252,55200000,40800000,[2,13250000,15900000]]'
expect_equal "$(data "$frames"' | map(select(.computing_ns > 0) | [.name, .computing_ns]) | sort')" \
    '[["halo",800000],["main",800000],["solve",39200000]]'
expect_equal "$(data '[.. | .source? // empty]')" "[]"

# A moment is cut to the selected times, and one on a rank that is left out is not offered.
report --ranks 1-2 --from 14ms --to 15ms
expect_equal "$(data '[.profile.calls[0].worst, ([.. | .worst? // empty | .[0]] | unique)]')" '[[1,14000000,15000000],[1]]'
report --calls allreduce
expect_equal "$(data "$frames"' | .[0] | [.count, .mpi_ns, .outside_ns]')" '[80,44000000,0]'

# Waits and moments lie where the timeline has them, on hosts whose clocks are far apart too.
ring_run skewed 4 20 slow_step=13 skew_us=5000000000
report
expect_equal "$(data "[.waits.causes[0].worst[1:], ($longest_wait | .[2:4]), .profile.calls[0].worst[1:]]")" \
    "[$slow_wait,[15900000,2500000],[13400000,16000000]]"
expect_equal "$(data '.iterations | [.count, .usual_ns, (.slow[] | [.number, .start_ns, .time_ns])]')" \
    '[20,1000000,[13,13000000,3000000]]'

# The time between failed polls is no computing.
trace_with_paths polling 1 "rank 0" "Init @in=main" "Iprobe source=0 tag=0 comm=2 flag=0 @in=main+2/spin @gap=7000000" \
    "Iprobe source=0 tag=0 comm=2 flag=0 @in=main+2/spin @gap=300 @repeat=1000" "Finalize @in=main+3 @gap=100" "end finalize"
dumpi report . -o page.html >/dev/null
extract_data
expect_equal "$(data "$frames"' | map(select(.outside_ns) | [.name, .computing_ns, .polling_ns])')" \
    '[["all",0,null],["main",6999900,null],["spin",0,200000]]'

# A profile has a tree too, and no moments.
trace_with_paths profile 3 "$(<"$TEST_DIR/../analysis/profile.script")"
dumpi report . -o page.html >/dev/null
extract_data
expect_equal "$(data "$frames"' | [.[0].mpi_ns, map(select(.name == "MPI_Bcast") | [.count, .mpi_ns])]')" \
    "[$(data .profile.all.time_ns),[[6,56000]]]"
expect_equal "$(data '[.. | .worst? // .longest_call? // empty]')" "[]"

trace_with_paths sampled 1 "rank 0" "Init @in=main" "sample smooth @repeat=30" "sample refine @repeat=10" \
    "Finalize @in=main+2 @gap=40000000" "end finalize"
dumpi report . -o page.html >/dev/null
extract_data
expect_equal "$(data '.profile.sampled.functions | map([.name, .time_ns])')" '[["smooth",30000000],["refine",10000000]]'
expect_equal "$(data "$frames"' | map(select(.computing_ns > 1000) | [.name, (.computing_ns / 1e6 | round), .caller])')" \
    '[["smooth",30,1],["refine",10,1]]'

# Neither a wrapper nor a name with "MP" in it draws computing to itself, be that much or little.
trace_with_paths wrapped 1 "rank 0" "Init @in=main" "Wtime @in=main+2/LAMMPS_run+3/stamp @gap=100" \
    "Wtime @in=main+2/LAMMPS_run+2/stamp @gap=9000100" "Wtime @in=main+2/LAMMPS_run+4/stamp @gap=600" "end finalize"
dumpi report . -o page.html >/dev/null
extract_data
expect_equal "$(data "$frames"' | map(select(.computing_ns > 0) | [.name, .computing_ns])')" '[["LAMMPS_run",9000500]]'

# Two programs are two roles, each with its own sums, threads and memory.
make_trace roles 3 "$(for rank in 0 1 2; do
    printf '%s\n' "rank $rank" "property command $([[ $rank == 2 ]] && echo ice || echo ocean)" \
        "property process.use 1000000%20$((rank == 2 ? 1000000 : 3000000))%20$((rank == 2 ? 1 : 4))%20$((1024 << rank))" Init \
        "Barrier comm=2 @gap=$((100100 * (rank + 1))) @ns=$((400000 - 100100 * (rank + 1)))" "Finalize @gap=$((400000 - 100100 * (rank + 1)))" "end finalize"
done)"
dumpi report . -o page.html >/dev/null
extract_data
expect_equal "$(data '.profile.roles | map([.ranks, .name, .calls[0].mean_ns, (.process | .max_threads, .peak_memory_bytes)])')" \
    '[["ranks 0-1","ocean",249850,4,2048],["rank 2","ice",99700,1,4096]]'
