#!/usr/bin/env bash
# Ranks that lack cores are not blamed for being late, unless they have more to do.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# burn NAME CPUS WALL_MS/CPU_MS...: a rank for each, all of which then meet in a barrier at 800 ms.
burn() {
    local rank=0 times lines=()
    for times in "${@:3}"; do
        local wall=$((${times%/*} * 1000000)) cpu=$((${times#*/} * 1000000))
        lines+=("rank $((rank++))" "property placement.cpus $2" Init
            "Barrier comm=2 @gap=$wall @cpu=$cpu @ns=$((800001000 - wall))" "Finalize @gap=$((800002000 - wall))" "end finalize")
    done
    make_trace "$1" $rank "${lines[@]}"
}

milliseconds='map(. / 1e6 | round)'
burn crowded 0-1 500/400 600/400 800/400 700/400
expect_match "$(ask waits '.findings[0]')" "^too few cores: 4 ranks share 2 cores"
expect_lacks "$(dumpi waits .)" "arrives late"
expect_lacks "$(dumpi waits .)" "uneven"
expect_caveats waits descheduled
expect_caveats stats descheduled
expect_answer waits "[([.by_rank[] | .compute_ns, .compute_cpu_ns] | $milliseconds), (.efficiency.load_balance * 100 | round)]" \
    "[[500,400,600,400,800,400,700,400],100]"
if have_feature simgrid; then
    predicted='[(.predicted_ns / 1e6 | round), .clock, .caveats[].id]'
    expect_answer replay "$predicted" '[400,"cpu","descheduled"]'
    expect_answer replay "$predicted" '[800,"wall","descheduled"]' --clock wall
fi

burn roomy 0-3 500/500 600/600 800/800 700/700
expect_match "$(ask waits '.findings[0]')" "^rank 2 arrives late at MPI_Barrier and costs the others 600 ms"
expect_caveats waits ""

burn crowded_and_uneven 0-1 200/100 200/100 800/700 200/100
expect_match "$(ask waits '.findings[0]')" "^rank 2 arrives late"
expect_contains "$(dumpi waits .)" "rank 2 computes for 700 ms of CPU time, and the mean is 250 ms"

# A program that sleeps needs no cores.
burn asleep 0-1 500/0 600/0 800/0 700/0
expect_match "$(ask waits '.findings[0]')" "^rank 2 arrives late"
expect_caveats waits ""

# hybrid NAME QUEUED_MS OTHERS_MS: two ranks that have a core each, but perhaps not one for each thread.
hybrid() {
    local queue="property cputime.queued 800000000%20${2}000000%20${3}000000"
    make_trace "$1" 2 \
        "rank 0" "$queue" Init "Barrier comm=2 @gap=600000000 @cpu=600000000 @ns=200001000" Finalize "end finalize" \
        "rank 1" "$queue" Init "Barrier comm=2 @gap=800000000 @cpu=800000000 @ns=1000" Finalize "end finalize"
}
hybrid many_threads 400 400
for command in waits stats; do
    expect_match "$(ask $command '.findings[0]')" "^too few cores for the ranks' threads: .* 50.0% of the run"
    expect_caveats $command descheduled
done
# The threads have cores; or it is not they who take the core.
for times in "8 800" "400 1"; do
    hybrid "threads_${times/ /_}" "${times% *}" "${times#* }"
    expect_match "$(ask waits '.findings[0]')" "^rank 1 arrives late"
    expect_caveats waits ""
done
