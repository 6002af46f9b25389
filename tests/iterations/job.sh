#!/usr/bin/env bash
# Iterations, roles, threads and memory of a real job, as a trace and as a profile.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature libdw

expect_roles_and_memory() {
    expect_answer stats '.roles | map([.ranks, .name])' '[[[0],"master()"],[[1],"worker()"]]'
    expect_answer stats '.by_rank[1].peak_memory_bytes - .by_rank[0].peak_memory_bytes | . > 50000000' true --by rank
}

# MPICH then has a thread that spins.
enter_directory trace
MPICH_ASYNC_PROGRESS=1 run_traced 2 hybrid_farm
expect_roles_and_memory
expect_answer stats '.process | [.hybrid, .max_threads]' "[false,1]"
expect_answer stats .iterations.count 30 --ranks 1

enter_directory profile
DUMPI_MODE=profile run_traced 2 hybrid_farm hybrid
expect_roles_and_memory
expect_answer stats '.by_rank | [.[0].busy_threads, .[1].busy_threads, .[1].process_cpu_ns >= 190000000]' "[1,2,true]" --by rank
expect_contains "$(dumpi stats .)" "the run is hybrid"
expect_contains "$(ask stats '[.caveats[].id] | join(" ")' --by time)" profile
expect_answer stats '[(.by_time | map(.count) | add), .iterations]' "[66,null]" --by time
